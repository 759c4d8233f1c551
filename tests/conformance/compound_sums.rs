//! Sums of arrays, and of the user's own structs.

use std::ops::Add;

use einkorn::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Value)]
struct Vec2<T> {
    x: T,
    y: T,
}

#[einkorn::function]
impl<T: Value + Add<Output = T>> Add for Vec2<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
struct Tally {
    hits: u32,
    force: Vec2<f64>,
    charge: i8,
}

/// Each run of three cancels but for its 1, which only an exact sum keeps.
#[einkorn::function]
fn term(i: usize) -> f64 {
    [1e30, 1.0, -1e30][i % 3]
}

on_every_space! {
    fn a_struct_is_summed_as_its_fields_are(space) {
        let whole = space.parallel_reduce("whole", 0..5000, Sum, kernel!(|i| Vec2 { x: (i as f64).sin(), y: 0.1 }))?;
        let (x, y) = space.parallel_reduce("fields", 0..5000, (Sum, Sum), kernel!(|i| ((i as f64).sin(), 0.1)))?;
        assert_eq!(whole, Vec2 { x, y });
        let none = space.parallel_reduce("none", 0..0, Sum, kernel!(|i| [Vec2 { x: i, y: 1 }; 2]))?;
        assert_eq!(none, [Vec2 { x: 0, y: 0 }; 2]);
        whole
    }

    fn atomics_add_each_field_exactly(space) {
        for bins in [2, 3000] {
            let zeros = View::<Tally, 1>::zeros(space, "tallies", [bins])?;
            for mut tallies in [zeros.to_soa()?, zeros] {
                space.parallel_for("tally", 0..9000, kernel!(|i| {
                    tallies.atomic_add(i / 3 % bins, Tally { hits: 2, force: Vec2 { x: term(i), y: 0.5 }, charge: 1 });
                    tallies.atomic_sub(i / 3 % bins, Tally { hits: 1, force: Vec2 { x: 0.0, y: term(i) }, charge: 2 });
                }))?;
                let runs = 3000 / bins;
                let force = Vec2 { x: runs as f64, y: 0.5 * runs as f64 };
                let expected = Tally { hits: 3 * runs as u32, force, charge: (3 * runs).wrapping_neg() as i8 };
                assert_eq!(tallies.to_vec()?, vec![expected; bins]);
            }
        }
    }

    fn atomics_add_arrays(space) {
        let mut short = View::<[f32; 3], 1>::zeros(space, "short", [2])?;
        let mut long = View::<[[f64; 2]; 40], 0>::zeros(space, "long", [])?;
        space.parallel_for("add", 0..600, kernel!(|i| {
            short.atomic_add(i / 300, [term(i) as f32, 1.0, -2.0]);
            long.atomic_add([], std::array::from_fn(|k| [term(i), k as f64]));
        }))?;
        assert_eq!(short.to_vec()?, [[100.0, 300.0, -600.0]; 2]);
        assert_eq!(long.to_vec()?, [std::array::from_fn(|k| [200.0, 600.0 * k as f64])]);

        let shared = Scratch::<(u32, [f64; 2]), 0>::per_team([]);
        let sums = space.parallel_map("teams", Team::new(2), kernel!(|team| {
            team.parallel_for(TeamThreadRange(0..90), |i| { shared.atomic_add([], (1, [term(i), 2.0])); });
            shared[[]]
        }))?;
        assert_eq!(sums.to_vec()?, [(90, [30.0, 180.0]); 2]);
    }

    fn an_atomic_gives_the_old_fields(space) {
        let mut next = View::from_slice(space, "next", [], &[(5u32, [1.0f32, 2.0])])?;
        let old = space.parallel_map("old", 0..1, kernel!(|_| next.atomic_add([], (1, [0.5, 0.25]))))?;
        assert_eq!((old.to_vec()?, next.to_vec()?), (vec![(5, [1.0, 2.0])], vec![(6, [1.5, 2.25])]));
    }

    fn an_update_is_never_lost(space) {
        let mut counts = View::from_slice(space, "counts", [2], &[0.0, f64::NAN])?;
        let tickets = space.parallel_reduce("count", 0..3000, Sum, kernel!(|_| {
            counts.atomic_update(1, |old| if old.is_nan() { 1.0 } else { (old + 1.0).min(77.0) });
            counts.atomic_update(0, |old| old + 1.0)
        }))?;
        assert_eq!((tickets, counts.to_vec()?), (1500.0 * 2999.0, vec![3000.0, 77.0]));
    }
}

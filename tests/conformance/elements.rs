//! Elements that are not numbers alone: `bool`s, enums, and what holds them.

use einkorn::algorithms::{gather, inclusive_scan, reduce_by_key, sort_by_key};
use einkorn::prelude::*;

use crate::support::assert_same;

#[derive(Clone, Copy, Debug, PartialEq, Value)]
#[repr(u8)]
enum Phase {
    Solid = 3,
    Liquid = 7,
    Gas = 200,
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
enum Boundary {
    Open,
    Fixed(f32),
    Mixed { weights: [f64; 2], is_outer: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
struct Cell {
    is_wet: bool,
    depth: f64,
    phase: Phase,
    sides: [Boundary; 2],
    neighbour: Option<(u16, Option<bool>)>,
}

#[einkorn::function]
impl Cell {
    fn numbered(i: usize) -> Self {
        let side = |k: usize| match k % 3 {
            0 => Boundary::Open,
            1 => Boundary::Fixed(k as f32),
            _ => Boundary::Mixed { weights: [0.5, k as f64], is_outer: k.is_multiple_of(2) },
        };
        Self {
            is_wet: i % 2 == 1,
            depth: i as f64,
            phase: [Phase::Gas, Phase::Solid, Phase::Liquid][i % 3],
            sides: [side(i), side(i / 3)],
            neighbour: (i % 4 != 1).then_some((i as u16, (i % 5 > 1).then_some(i.is_multiple_of(7)))),
        }
    }

    fn melt(&mut self) {
        if self.phase == Phase::Solid {
            (self.phase, self.is_wet) = (Phase::Liquid, true);
        }
    }
}

const LEN: usize = 200;

on_every_space! {
    fn any_value_goes_in_and_comes_out(space) {
        let expected: Vec<_> = (0..LEN).map(Cell::numbered).collect();
        let made = space.parallel_map("made", 0..LEN, kernel!(|i| Cell::numbered(i)))?;
        assert_eq!(made.to_vec()?, expected);
        let mut given = View::from_vec(space, "given", [LEN / 2, 2], expected.clone())?.to_layout(Layout::Left)?;
        assert_eq!(given.try_clone()?.to_soa()?.to_space(&einkorn::cpu())?.to_vec()?, expected);
        given.slice_mut((.., 1))?.fill(expected[5])?;
        given.with_host_mut(|host| host[[3, 0]].phase = Phase::Liquid)?;
        assert_eq!(given.slice((3, ..))?.to_vec()?, [Cell { phase: Phase::Liquid, ..expected[6] }, expected[5]]);
        let blank = Cell { is_wet: false, depth: 0.0, phase: Phase::Solid, sides: [Boundary::Open; 2], neighbour: None };
        assert_eq!(View::<Cell, 1>::zeros(space, "zeros", [2])?.to_vec()?, [blank; 2]);
        assert_eq!(View::<Option<Phase>, 0>::zeros(space, "zeros", [])?.to_vec()?, [None]);
    }

    fn parts_are_read_and_changed(space) {
        macro_rules! change {
            ($cells:ident, $i:ident, $kernel:ident) => {
                $kernel!(|$i: usize| {
                    $cells[$i].is_wet ^= $cells[$i].neighbour.is_some();
                    (&mut $cells[$i]).melt();
                    match &mut $cells[$i].sides[$i % 2] {
                        Boundary::Fixed(value) => *value += 1.0,
                        Boundary::Mixed { weights, is_outer: true } => weights[$i % 2] = -1.0,
                        other => *other = Boundary::Fixed(0.25),
                    }
                    if let Some((number, Some(true))) = $cells[$i].neighbour {
                        $cells[$i].neighbour = Some((number + 1, None));
                    }
                    $cells[$i].depth += $cells[$i].phase as u8 as f64;
                })
            };
        }
        macro_rules! closure {
            ($closure:expr) => { $closure };
        }
        let mut expected: Vec<_> = (0..LEN).map(Cell::numbered).collect();
        let start = View::from_slice(space, "cells", [LEN], &expected)?;
        (0..LEN).for_each(change!(expected, i, closure));
        for mut cells in [start.to_soa()?, start] {
            space.parallel_for("change", 0..LEN, change!(cells, i, kernel))?;
            assert_same(&cells.to_vec()?, expected.iter().copied(), "cells");
        }
    }

    fn scratch_holds_them(space) {
        let marks = Scratch::<Option<(bool, u32)>, 1>::per_team([5]);
        let totals = space.parallel_map("totals", Team::new(3), kernel!(|team| {
            team.parallel_for(TeamThreadRange(1..5usize), |k| marks[k] = Some((k > team.league_rank(), k as u32)));
            team.parallel_reduce(TeamThreadRange(0..5usize), Sum, |k| match marks[k] {
                None => 100,
                Some((is_counted, number)) => is_counted as u32 * number,
            })
        }))?;
        assert_eq!(totals.to_vec()?, [110, 109, 107]);
    }

    fn a_race_leaves_a_valid_value(space) {
        let mut one = View::<Boundary, 0>::zeros(space, "one", [])?;
        let seen = space.parallel_map("seen", 0..5000usize, kernel!(|i| {
            one[[]] = Cell::numbered(i).sides[0];
            match one[[]] {
                Boundary::Mixed { is_outer, .. } => is_outer as u8,
                _ => 1,
            }
        }))?;
        assert!(seen.to_vec()?.iter().all(|&flag| flag < 2));
    }

    fn algorithms_take_them(space) {
        let keys = View::from_slice(space, "keys", [5], &[1u32, 1, 1, 4, 4])?;
        let values = View::from_slice(space, "values", [5], &[2.0, -1.0, 5.0, 3.0, 3.5])?;
        assert_eq!(reduce_by_key(&keys, &values, MinMax)?.1.to_vec()?, [(-1.0, 5.0), (3.0, 3.5)]);
        let mut pairs = space.parallel_map("pairs", 0..5, kernel!(|i| (values[i], keys[i] < 3)))?;
        inclusive_scan(&mut pairs, (Sum, All))?;
        assert_eq!(pairs.to_vec()?, [(2.0, true), (1.0, true), (6.0, true), (9.0, false), (12.5, false)]);
        let mut order = View::from_fn(space, "order", [LEN], |[i]| LEN - 1 - i)?;
        let mut cells = gather(&View::from_fn(space, "cells", [LEN], |[i]| Cell::numbered(i))?, &order)?;
        sort_by_key(&mut order, &mut cells)?;
        assert_same(&cells.to_vec()?, (0..LEN).map(Cell::numbered), "sorted");
    }
}

//! Making views, and giving them other shapes.

use einkorn::prelude::*;

use crate::support::{SIZES, assert_invalid, assert_same, indices, random::Random};

pub const LAYOUTS: [Layout; 2] = [Layout::Right, Layout::Left];

/// A view whose elements count up from 1, in row-major order.
pub fn numbered<const N: usize>(space: &Space, shape: [usize; N], layout: Layout) -> einkorn::Result<View<u32, N>> {
    let mut count = 0;
    let rows = View::from_fn(space, "numbered", shape, |_| {
        count += 1;
        count
    })?;
    if layout == Layout::Right { Ok(rows) } else { rows.to_layout(layout) }
}

fn round_trips<const N: usize>(space: &Space, shape: [usize; N]) -> einkorn::Result<()> {
    let data: Vec<u32> = (1..=indices(shape).count() as u32).collect();
    for view in [View::from_slice(space, "v", shape, &data)?, View::from_vec(space, "v", shape, data.clone())?] {
        assert_eq!((view.shape(), view.len(), view.is_empty()), (shape, data.len(), data.is_empty()));
        assert_eq!((view.label(), view.space().name(), view.layout()), ("v", space.name(), Layout::Right));
        assert_same(&view.to_vec()?, data.clone(), shape);
    }
    for layout in LAYOUTS {
        assert_same(&numbered(space, shape, layout)?.to_vec()?, data.clone(), (shape, layout));
        let mut view = View::<u32, N>::zeros_with_layout(space, "v", shape, layout)?;
        assert!(view.is_contiguous(layout) && view.layout() == layout);
        assert_same(&view.to_vec()?, vec![0; data.len()], (shape, layout));
        view.fill(9)?;
        assert_same(&view.to_vec()?, vec![9; data.len()], (shape, layout));
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Value, bytemuck::AnyBitPattern)]
struct Padded {
    tag: u8,
    position: [f64; 3],
    charge: i16,
}

#[einkorn::function]
fn dot(a: Row<'_, u32>, b: Row<'_, u32>) -> u32 {
    let mut sum = 0;
    for j in 0..a.len() {
        sum += a[j] * b.at(j);
    }
    sum
}

on_every_space! {
    fn every_rank_round_trips(space) {
        round_trips(space, [])?;
        SIZES.into_iter().try_for_each(|n| round_trips(space, [n]))?;
        round_trips(space, [33, 65])?;
        round_trips(space, [3, 1, 5])?;
        round_trips(space, [2, 3, 4, 5])?;
        round_trips(space, [2, 3, 1, 2, 3])?;
        round_trips(space, [2, 3, 2, 1, 4, 3])?;
    }

    fn zero_extents(space) {
        for shape in [[0, 0, 0], [0, 4, 5], [4, 0, 5], [4, 5, 0], [usize::MAX, usize::MAX, 0], [0, usize::MAX, 7]] {
            round_trips(space, shape)?;
            let mut view = numbered(space, shape, Layout::Left)?;
            assert_eq!(view.slice((.., shape[1].., ..))?.len(), 0);
            assert_eq!(view.reshape([0, 9])?.to_space(&einkorn::cpu())?.shape(), [0, 9]);
            assert_eq!(space.parallel_reduce("len", 0..1, Sum, kernel!(|_| view.len()))?, 0);
            view.resize([1, 2, 1])?;
            assert_eq!(view.to_vec()?, [0, 0]);
        }
    }

    fn memory_that_is_used_again_is_zeros(space) {
        for _ in 0..20 {
            let mut x = View::<u32, 1>::zeros(space, "x", [3001])?;
            assert_same(&x.to_vec()?, [0; 3001], ());
            x.fill(u32::MAX)?;
        }
    }

    fn from_fn_goes_in_row_major_order(space) {
        let mut calls = Vec::new();
        let view = View::from_fn(space, "v", [2, 3, 2], |at| {
            calls.push(at);
            at
        })?;
        assert_same(&calls, indices([2, 3, 2]), ());
        assert_eq!(view.to_vec()?, calls);
    }

    fn debug_shows_label_space_and_shape(space) {
        let mut a = View::<f32, 2>::zeros(space, "grid", [3, 4])?;
        let text = |shape: &str| format!(r#"View {{ label: "grid", space: "{}", shape: {shape} }}"#, space.name());
        assert_eq!(format!("{a:?}"), text("[3, 4]"));
        assert_eq!(format!("{:?}", a.slice((1, ..))?), text("[4]"));
        assert_eq!(format!("{:?}", a.slice_mut((1, 2))?), text("[]"));
    }

    fn the_preferred_layout_suits_the_space(space) {
        assert_eq!(space.preferred_layout(), if space.name() == "cpu" { Layout::Right } else { Layout::Left });
    }

    fn elements_are_structs_with_padding(space) {
        let one = Padded { tag: 1, position: [0.5, 1.5, 2.5], charge: -3 };
        let mut p = View::<Padded, 1>::zeros(space, "p", [70])?;
        p.fill(one)?;
        space.parallel_for("move", 0..35, kernel!(|i| {
            p[2 * i].position[i % 3] += p[2 * i + 1].charge as f64;
            p[2 * i + 1].tag = i as u8;
        }))?;
        let expected = (0..35).flat_map(|i| {
            let mut moved = one;
            moved.position[i % 3] -= 3.0;
            [moved, Padded { tag: i as u8, ..one }]
        });
        assert_same(&p.to_vec()?, expected, ());
    }

    fn resize_keeps_the_indices_in_both_shapes(space) {
        let mut random = Random(18);
        for _ in 0..40 {
            let [old, new] = [(); 2].map(|()| [(); 3].map(|()| random.below(6)));
            let layout = random.pick(&LAYOUTS);
            let mut view = numbered(space, old, layout)?;
            view.resize(new)?;
            assert!(view.shape() == new && view.layout() == layout && view.is_contiguous(layout) && view.label() == "numbered");
            let expected = indices(new).map(|at| indices(old).position(|was| was == at).map_or(0, |place| place as u32 + 1));
            assert_same(&view.to_vec()?, expected, (old, new, layout));
        }
    }

    fn a_resize_that_fails_changes_nothing(space) {
        let mut view = numbered(space, [2, 2], Layout::Right)?;
        assert_invalid(view.resize([usize::MAX, 2]), &["`numbered`", "too large"]);
        assert_eq!(view.to_vec()?, [1, 2, 3, 4]);
    }

    // A reshape must work exactly when each new dimension steps evenly through memory.
    fn reshape_keeps_row_major_order(space) {
        let (mut random, mut outcomes) = (Random(19), [0; 2]);
        for round in 0..150 {
            let layout = LAYOUTS[round % 2];
            let parent = numbered(space, [4, 6, 4], layout)?;
            let [a, b, c] = [4, 6, 4].map(|extent| Strided(..random.pick(&[1, 2, extent, extent]), random.pick(&[1, 1, 2])));
            let part = parent.slice((a, b, c))?;
            let mut shape = [1; 3];
            for prime in [2, 2, 2, 2, 2, 3] {
                if (part.len() / shape.iter().product::<usize>()).is_multiple_of(prime) {
                    shape[random.below(3)] *= prime;
                }
            }
            let elements = part.to_vec()?;
            let address = |[i, j, k]: [usize; 3]| {
                let n = i64::from(elements[(i * shape[1] + j) * shape[2] + k]) - 1;
                if layout == Layout::Right { n } else { n / 24 + n / 4 % 6 * 4 + n % 4 * 24 }
            };
            let step = |d: usize| address(std::array::from_fn(|e| usize::from(e == d && shape[d] > 1))) - address([0; 3]);
            let is_even = indices(shape).all(|at| address(at) == address([0; 3]) + (0..3).map(|d| at[d] as i64 * step(d)).sum::<i64>());
            if is_even {
                assert_same(&part.reshape(shape)?.to_vec()?, elements.clone(), (a, b, c, shape, layout));
            } else {
                assert_invalid(part.reshape(shape), &["`numbered`", "evenly spaced"]);
            }
            outcomes[usize::from(is_even)] += 1;
        }
        assert!(outcomes[0] > 20 && outcomes[1] > 20, "{outcomes:?}");
    }

    fn a_reshaped_view_shares_its_elements(space) {
        let mut a = View::<u32, 2>::zeros(space, "a", [3, 3])?;
        a.reshape_mut([9])?.slice_mut(Strided(.., 4))?.fill(1)?;
        assert_eq!(a.to_vec()?, [1, 0, 0, 0, 1, 0, 0, 0, 1]);
        assert_eq!(a.slice((1..2, 1..2))?.reshape([])?.to_vec()?, [1]);
        assert_invalid(a.reshape([2, 4]), &["`a`", "[3, 3]", "[2, 4]"]);
        assert_invalid(a.reshape([usize::MAX, usize::MAX, 9]), &["`a`"]);
    }

    fn into_shape_takes_either_layout(space) {
        for layout in LAYOUTS {
            let view = numbered(space, [4, 6], layout)?.into_shape([2, 3, 4])?;
            assert_eq!((view.shape(), view.layout(), view.label()), ([2, 3, 4], Layout::Right, "numbered"));
            assert_same(&view.to_vec()?, 1..=24, layout);
            assert_invalid(view.into_shape([25]), &["`numbered`", "[25]"]);
        }
    }

    fn kernels_read_rows(space) {
        for layout in LAYOUTS {
            let parent = numbered(space, [5, 8], layout)?;
            let a = parent.slice((1.., Strided(.., 3)))?;
            let last = a.row(3);
            let dots = space.parallel_map("dots", 0..4, kernel!(|r| dot(a.row(r), last)))?;
            assert_same(&dots.to_vec()?, (1..5).map(|r| [1, 4, 7].map(|j| (8 * r + j) * (32 + j)).iter().sum()), layout);
            let outcome = space.parallel_map("past", 0..5, kernel!(|r| a.row(r).at(1)));
            crate::support::assert_faults(space, outcome, &["`past`", "views.rs", "`numbered`", "[4, 1]", "[4, 3]"]);
        }
    }
}

//! Copies between any spaces, layouts and strides.

use einkorn::prelude::*;

use crate::subviews::{Cut, taken};
use crate::support::{assert_invalid, assert_same, random::Random};
use crate::views::{LAYOUTS, numbered};

/// The shape of a parent, and the cuts that take `shape` from it. A third are the whole parent.
fn around(random: &mut Random, shape: [usize; 3]) -> ([usize; 3], (Cut, Cut, Cut)) {
    let is_whole = random.below(3) == 0;
    let cuts = shape.map(|extent| {
        let (start, step) = if is_whole { (0, 1) } else { (random.below(2), 1 + random.below(2)) };
        Strided(start..start + extent * step, step)
    });
    (cuts.each_ref().map(|Strided(range, _)| range.end), cuts.into())
}

on_every_space! {
    fn any_two_spaces_layouts_and_strides(space) {
        let (mut random, places) = (Random(21), [space.clone(), space.new_stream()?, einkorn::cpu()]);
        for round in 0..108 {
            let shape = [(); 3].map(|()| random.pick(&[0, 1, 1, 2, 2, 3, 3, 4, 5, 5]));
            let ((from_shape, from_cuts), (to_shape, to_cuts)) = (around(&mut random, shape), around(&mut random, shape));
            let from = numbered(&places[round % 3], from_shape, LAYOUTS[round / 9 % 2])?;
            let mut to = numbered(&places[round / 3 % 3], to_shape, LAYOUTS[round / 18 % 2])?;
            let (source, mut expected) = (taken(&from.to_vec()?, from_shape, &from_cuts), to.to_vec()?);
            for (number, &value) in taken(&expected, to_shape, &to_cuts).into_iter().zip(&source) {
                expected[number as usize - 1] = value;
            }

            let part = from.slice(from_cuts)?;
            to.slice_mut(to_cuts)?.copy_from(&part)?;
            assert_same(&to.to_vec()?, expected, round);
            let moved = part.to_space(to.space())?;
            assert_eq!((moved.label(), moved.space().name()), ("numbered", to.space().name()));
            assert_same(&moved.to_vec()?, source, round);
        }
    }

    fn layouts_change_across_many_tiles(space) {
        for shape in [[515, 259], [3, 40_000], [40_000, 3], [64, 64]] {
            let left = numbered(space, shape, Layout::Left)?;
            assert_same(&left.to_vec()?, 1..=left.len() as u32, shape);
            assert_eq!(left.to_space(&einkorn::cpu())?.layout(), Layout::Left);
        }
    }

    // Large transfers are staged in pieces.
    fn a_large_transfer_at_an_odd_address(space) {
        let n = (40 << 20) + 13;
        let data = &(0..251).collect::<Vec<u8>>().repeat(n / 251 + 1)[..n];
        let mut x = View::<u8, 1>::zeros(space, "x", [n + 4])?;
        x.slice_mut(3..n + 3)?.copy_from_slice(data)?;
        let back = x.to_space(space)?.slice(1..)?.to_vec()?;
        assert!(back[..2] == [0, 0] && back[2..n + 2] == *data && back[n + 2] == 0);
    }

    fn the_source_can_change_right_after(space) {
        let mut source = numbered(&einkorn::cpu(), [100_000], Layout::Right)?;
        let mut x = View::<u32, 1>::zeros(space, "x", [100_000])?;
        x.copy_from(&source)?;
        source.fill(0)?;
        assert_same(&x.to_vec()?, 1..=100_000, ());
    }

    fn parts_of_one_view_copy_to_each_other(space) {
        let mut a = numbered(space, [2, 4], Layout::Right)?;
        let (left, mut right) = a.split_at_mut(1, 2)?;
        right.copy_from(&left)?;
        let (mut top, bottom) = a.split_at_mut(0, 1)?;
        top.copy_from(&bottom)?;
        assert_eq!(a.to_vec()?, [5, 6, 5, 6, 5, 6, 5, 6]);
    }

    fn a_slice_is_row_major_whatever_the_layout(space) {
        for layout in LAYOUTS {
            let mut a = View::<u32, 2>::zeros_with_layout(space, "a", [2, 3], layout)?;
            a.copy_from_slice(&[1, 2, 3, 4, 5, 6])?;
            a.slice_mut((.., 1..))?.copy_from_slice(&[7, 8, 9, 10])?;
            assert_eq!(a.to_vec()?, [1, 7, 8, 4, 9, 10]);
        }
    }

    fn unequal_shapes_are_an_error(space) {
        let mut a = View::<u32, 2>::zeros(space, "a", [2, 3])?;
        assert_invalid(a.copy_from(&numbered(space, [3, 2], Layout::Right)?), &["`a`", "[2, 3]", "`numbered`", "[3, 2]"]);
        assert_invalid(a.copy_from_slice(&[1; 5]), &["`a`", "6 elements", "has 5"]);
        assert_eq!(a.to_vec()?, [0; 6]);
    }
}

//! Subviews that run backwards.

use std::iter::{Rev, StepBy};
use std::ops::Range;

use einkorn::prelude::*;

use crate::support::{assert_faults, assert_invalid, assert_same, indices, random::Random};
use crate::views::{LAYOUTS, numbered};

fn random_range(random: &mut Random, extent: usize) -> StepBy<Rev<Range<usize>>> {
    let start = random.below(extent / 2 + 1);
    (start..extent - random.below((extent - start) / 2 + 1)).rev().step_by(random.pick(&[1, 1, 2, 3, usize::MAX]))
}

on_every_space! {
    fn a_part_has_its_ranges_order(space) {
        let x = numbered(space, [6], Layout::Right)?;
        assert_eq!(x.slice((0..6).rev())?.to_vec()?, [6, 5, 4, 3, 2, 1]);
        assert_eq!(x.slice((1..=5).rev().step_by(2))?.to_vec()?, [6, 4, 2]);
        assert_eq!(x.slice((0..6).step_by(4).rev())?.with_host(|host| [host[0], host[1]])?, [5, 1]);
        assert_eq!(x.slice((0..6).rev())?.slice((1..4).rev())?.to_vec()?, [3, 4, 5]);
        assert_eq!(x.slice((0..6).rev())?.slice(1)?.to_vec()?, [5]);
        assert_eq!(x.slice((0..6).rev())?.slice(6..)?.shape(), [0]);
        assert_eq!(x.slice((3..3).rev())?.shape(), [0]);
        assert_invalid(x.slice((2..7).rev()), &["2..=6", "out of bounds"]);
        assert_invalid(x.slice((0..=usize::MAX).rev()), &["out of bounds"]);
    }

    fn parts_of_parts_are_read_and_written(space) {
        let mut random = Random(21);
        for round in 0..30 {
            let shape = [(); 2].map(|()| 1 + random.below(40));
            let mut parent = numbered(space, shape, LAYOUTS[round % 2])?;
            let outer = shape.map(|extent| random_range(&mut random, extent));
            let mut middle = parent.slice_mut(outer.clone())?;
            let (rows, columns) = (random_range(&mut random, middle.extent(0)), (0..middle.extent(1)).step_by(2));
            let [outer_rows, outer_columns] = outer.map(Iterator::collect::<Vec<_>>);
            let places = rows.clone().flat_map(|i| columns.clone().map(move |j| (i, j)));
            let chosen: Vec<_> = places.map(|(i, j)| (outer_rows[i] * shape[1] + outer_columns[j] + 1) as u32).collect();

            let mut part = middle.slice_mut((rows, columns))?;
            assert_same(&part.to_vec()?, chosen.clone(), round);
            part.copy_from_slice(&(0..chosen.len() as u32).map(|position| !position).collect::<Vec<_>>())?;
            let changed = |number| chosen.iter().position(|&own| own == number).map_or(number, |position| !(position as u32));
            assert_same(&parent.to_vec()?, (1..=parent.len() as u32).map(changed), round);
        }
    }

    fn the_shape_can_change(space) {
        let a = numbered(space, [2, 3], Layout::Right)?;
        let (flipped, turned) = (a.slice((.., (0..3).rev()))?, a.slice([(0..2).rev(), (0..3).rev()])?);
        assert_eq!(flipped.permute([1, 0])?.to_vec()?, [3, 6, 2, 5, 1, 4]);
        assert_eq!(turned.reshape([3, 1, 2])?.slice((1.., 0, ..))?.to_vec()?, [4, 3, 2, 1]);
        assert_invalid(flipped.reshape([6]), &["not evenly spaced"]);
    }

    fn patterns_and_algorithms_take_one(space) {
        let mut x = numbered(space, [1000], Layout::Right)?;
        let mut backward = x.slice_mut((0..1000).rev())?;
        einkorn::algorithms::sort(&mut backward)?;
        assert_same(&x.to_vec()?, (1..=1000).rev(), "sorted");

        let mut pairs = View::<[f64; 2], 1>::zeros_soa(space, "pairs", [7])?;
        let mut backward = pairs.slice_mut((0..7).rev().step_by(2))?;
        space.parallel_for("add", 0..12usize, kernel!(|i| {
            backward.atomic_add(i % 4, [[1e30, i as f64, -1e30][i / 4], 1.0]);
        }))?;
        assert_eq!(pairs.to_vec()?, [[7.0, 3.0], [0.0; 2], [6.0, 3.0], [0.0; 2], [5.0, 3.0], [0.0; 2], [4.0, 3.0]]);
    }

    fn a_kernel_takes_one(space) {
        let (a, mut b) = (numbered(space, [3, 5], Layout::Right)?, View::zeros(space, "b", [3, 3])?);
        let upturned = a.slice(((0..3).rev(), ..))?;
        space.parallel_for("turn", 0..3, kernel!(|i| {
            let (from, mut to) = (upturned.slice((i, (0..5).rev().step_by(2))).unwrap(), b.slice_mut(((0..3).rev(), i)).unwrap());
            for k in 0..from.len() {
                to[k] = from.slice((0..3).rev()).unwrap()[k];
            }
        }))?;
        assert_same(&b.to_vec()?, indices([3, 3]).map(|[k, i]| (5 * (2 - i) + 2 * (2 - k) + 1) as u32), "turned");
    }

    fn a_fault_gives_the_kernels_own_indices(space) {
        let a = numbered(space, [4, 3], Layout::Right)?;
        let part = a.slice(((0..4).rev(), ..))?;
        let outcome = space.parallel_reduce("past", 0..4, Sum, kernel!(move |j| part[[1, j]]));
        assert_faults(space, outcome, &["[1, 3]", "`numbered`", "[4, 3]"])
    }
}

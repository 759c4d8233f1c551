//! Slices and splits.

use einkorn::prelude::*;

use crate::support::{assert_faults, assert_invalid, assert_same, indices, random::Random};
use crate::views::{LAYOUTS, numbered};

pub type Cut = Strided<std::ops::Range<usize>>;

pub fn random_cut(random: &mut Random, extent: usize) -> Cut {
    let start = random.below(extent / 2 + 1);
    Strided(start..extent - random.below((extent - start) / 2 + 1), random.pick(&[1, 1, 2, 3, usize::MAX]))
}

/// The numbers that `cuts` take from `numbers`, which have `shape`.
pub fn taken(numbers: &[u32], shape: [usize; 3], cuts: &(Cut, Cut, Cut)) -> Vec<u32> {
    let has = |Strided(range, step): &Cut, index: usize| range.clone().step_by(*step).any(|own| own == index);
    let kept =
        indices(shape).zip(numbers).filter(|&([i, j, k], _)| has(&cuts.0, i) && has(&cuts.1, j) && has(&cuts.2, k));
    kept.map(|(_, &number)| number).collect()
}

fn negate(x: &mut ViewRef<u32, 3>) -> einkorn::Result<()> {
    x.space().clone().parallel_for("negate", x.shape().map(|extent| 0..extent), kernel!(|at| x[at] = !x[at]))
}

#[derive(Capture)]
struct Halves<'a> {
    from: Subview<'a, u32, 1>,
    to: SubviewMut<'a, u32, 1>,
}

#[einkorn::function]
impl Halves<'_> {
    fn add(&mut self, i: usize) {
        self.to[i] += self.from[i];
    }
}

on_every_space! {
    fn every_kind_of_range(space) {
        let x = numbered(space, [6], Layout::Right)?;
        assert_eq!(x.slice(..)?.to_vec()?, [1, 2, 3, 4, 5, 6]);
        assert_eq!(x.slice(1..3)?.to_vec()?, [2, 3]);
        assert_eq!(x.slice(1..=3)?.to_vec()?, [2, 3, 4]);
        assert_eq!(x.slice(4..)?.to_vec()?, [5, 6]);
        assert_eq!(x.slice(..2)?.to_vec()?, [1, 2]);
        assert_eq!(x.slice((..=2,))?.to_vec()?, [1, 2, 3]);
        assert_eq!(x.slice(Strided(1..=5, 2))?.to_vec()?, [2, 4, 6]);
        assert_eq!(x.slice(Strided(..5, 5))?.to_vec()?, [1]);
        assert_eq!(x.slice(6..)?.shape(), [0]);
        assert_eq!(x.slice(Strided(3..3, 2))?.shape(), [0]);
        assert_eq!(x.slice(5)?.slice(())?.to_vec()?, [6]);
    }

    fn an_index_drops_its_dimension(space) {
        for layout in LAYOUTS {
            let u = numbered(space, [2, 3, 2, 3, 2, 3], layout)?;
            assert_eq!(u.slice((1, 2, 1, 2, 1, 2))?.to_vec()?, [216]);
            assert_eq!(u.slice((0, .., 0, 0, 0, 1))?.to_vec()?, [2, 38, 74]);
            assert_eq!(u.slice((.., 0, 0, 1, 0, 1..))?.to_vec()?, [8, 9, 116, 117]);
            let five = u.slice((.., .., .., 1, .., ..))?;
            let four = five.slice((.., 1.., 0, .., ..))?;
            let three = four.slice((1, .., .., ..2))?;
            assert_eq!((five.shape(), four.shape(), three.shape()), ([2, 3, 2, 2, 3], [2, 2, 2, 3], [2, 2, 2]));
            assert_eq!(three.to_vec()?, [151, 152, 154, 155, 187, 188, 190, 191]);
            assert_eq!(three.label(), "numbered");
        }
    }

    fn slices_of_slices_are_read_and_written(space) {
        let mut random = Random(20);
        for round in 0..60 {
            let shape = [(); 3].map(|()| 1 + random.below(12));
            let mut parent = numbered(space, shape, LAYOUTS[round % 2])?;
            let all: Vec<u32> = (1..=parent.len() as u32).collect();
            let outer: (Cut, Cut, Cut) = shape.map(|extent| random_cut(&mut random, extent)).into();
            let mut middle = parent.slice_mut(outer.clone())?;
            let inner: (Cut, Cut, Cut) = middle.shape().map(|extent| random_cut(&mut random, extent)).into();
            let chosen = taken(&taken(&all, shape, &outer), middle.shape(), &inner);
            let context = (shape, &outer, &inner);

            assert_same(&middle.slice(inner.clone())?.to_vec()?, chosen.clone(), context);
            let fills = round % 4 < 2;
            let mut part = middle.slice_mut(inner.clone())?;
            if fills { part.fill(0)? } else { negate(&mut part)? }
            let changed = |&number: &u32| if !chosen.contains(&number) { number } else if fills { 0 } else { !number };
            assert_same(&parent.to_vec()?, all.iter().map(changed), context);
        }
    }

    fn a_bad_slice_is_an_error(space) {
        let mut a = View::<u32, 2>::zeros(space, "a", [3, 4])?;
        let (low, high) = (1, 2);
        assert_invalid(a.slice((3, ..)), &["`a`", "[3, 4]", "dimension 0", "index 3"]);
        assert_invalid(a.slice((.., 1..5)), &["dimension 1", "1..5", "out of bounds"]);
        assert_invalid(a.slice((4.., ..)), &["4..", "out of bounds"]);
        assert_invalid(a.slice((..=3, ..)), &["0..=3"]);
        assert_invalid(a.slice((..=usize::MAX, ..)), &["out of bounds"]);
        assert_invalid(a.slice((usize::MAX, usize::MAX)), &["out of bounds"]);
        assert_invalid(a.slice_mut((high..low, ..)), &["2..1", "ends before it starts"]);
        assert_invalid(a.slice_mut((0, Strided(.., 0))), &["step is zero"]);
        assert_invalid(a.slice((0..0, ..))?.slice((0, 0)), &["[0, 4]", "index 0"]);
        assert_invalid(a.split_at_mut(2, 0), &["`a`", "no dimension 2"]);
        assert_invalid(a.split_at_mut(1, 5), &["dimension 1", "index 5"]);
        assert_invalid(a.chunks_mut(0, 0), &["chunk size is zero"]);
        assert_invalid(a.slice_mut((0, 0))?.chunks_mut(0, 1), &["no dimension 0"]);
    }

    fn a_kernel_is_held_to_the_bounds_of_the_part(space) {
        let x = numbered(space, [10], Layout::Right)?;
        let part = x.slice(2..5)?;
        let outcome = space.parallel_reduce("past", 0..4, Sum, kernel!(move |i| part[i]));
        assert_faults(space, outcome, &["index 3", "`numbered`", "extent 3"])
    }

    fn one_kernel_writes_both_parts(space) {
        for (layout, dimension, index) in [(Layout::Right, 0, 3), (Layout::Right, 1, 3), (Layout::Left, 0, 3), (Layout::Left, 1, 0), (Layout::Right, 0, 6)] {
            let mut a = numbered(space, [6, 6], layout)?;
            let (mut low, mut high) = a.split_at_mut(dimension, index)?;
            space.parallel_for("both", [0..6, 0..6], kernel!(|[i, j]| {
                if i < low.extent(0) && j < low.extent(1) {
                    low[[i, j]] += 100;
                }
                if i < high.extent(0) && j < high.extent(1) {
                    high[[i, j]] += 200;
                }
            }))?;
            let expected = indices([6, 6]).zip(1..).map(|(at, number)| number + if at[dimension] < index { 100 } else { 200 });
            assert_same(&a.to_vec()?, expected, (layout, dimension, index));
        }
    }

    fn a_struct_holds_parts(space) {
        let mut a = numbered(space, [4, 2], Layout::Right)?;
        let (left, mut right) = a.split_at_mut(1, 1)?;
        let mut halves = Halves { from: left.slice((.., 0))?, to: right.slice_mut((.., 0))? };
        space.parallel_for("add", 0..4, kernel!(|i| (&mut halves).add(i)))?;
        assert_eq!(a.to_vec()?, [1, 3, 3, 7, 5, 11, 7, 15]);
    }

    fn chunks_go_to_different_threads(space) {
        for (dimension, size) in [(0, 2), (1, 7), (2, 1), (2, usize::MAX)] {
            let mut a = numbered(space, [5, 30, 3], Layout::Right)?;
            let chunks = a.chunks_mut(dimension, size)?;
            assert_eq!(chunks.len(), [5usize, 30, 3][dimension].div_ceil(size));
            std::thread::scope(|scope| {
                for mut chunk in chunks.step_by(2) {
                    scope.spawn(move || negate(&mut chunk).unwrap());
                }
            });
            let expected = indices([5, 30, 3]).zip(1u32..).map(|(at, number)| if at[dimension] / size % 2 == 0 { !number } else { number });
            assert_same(&a.to_vec()?, expected, (dimension, size));
        }
    }
}

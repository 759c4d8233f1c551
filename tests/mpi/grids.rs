//! The distributed grid. Each cell holds its own global number, so each ghost shows where it came from.

use std::array::from_fn;

use einkorn::mpi::{Axis, Grid, Ranks};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

use crate::mpirun::Mpirun;
use crate::support::{assert_fails, assert_invalid, assert_same, indices, random::Random};

on_every_rank! {
    ghosts_of_any_width_are_filled,
    the_blocks_tile_the_grid,
    a_stencil_overlaps_its_exchange,
    exchanges_finish_in_any_order_or_never,
    narrow_and_padded_elements_travel,
    bad_axes_are_an_error_on_every_rank,
    a_bad_field_is_an_error_for_its_neighbours,
    a_bad_gather_or_scatter_is_an_error_on_every_rank,
}

const POINTERS: &str = "EINKORN_MPI_DEVICE_POINTERS";
const UNSET: usize = 7;

/// The emulator's device memory is the host's, so any MPI library takes it. The last rank copies through the host.
#[test]
#[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
fn device_pointers_in_the_emulator() {
    let program = |ranks: &Ranks| {
        let space = ranks.space(if ranks.rank() < 2 { "cuda-emulator" } else { "cpu" })?;
        assert_eq!(ring(ranks, &space)?.passes_device_pointers(), ranks.rank() < 2);
        exchanges_finish_in_any_order_or_never(ranks, &space)?;
        narrow_and_padded_elements_travel(ranks, &space)?;
        a_bad_field_is_an_error_for_its_neighbours(ranks, &space)
    };
    Mpirun::new(3).variable(POINTERS, "1").run(|| einkorn::mpi::run(program).unwrap()).assert_succeeded();
}

/// Its ghosts reach every rank of a job of up to four.
fn ring<'a>(ranks: &'a Ranks, space: &Space) -> Result<Grid<'a, 1>> {
    ranks.grid(space, [Axis::periodic(2 * ranks.size()).ghosts(5)])
}

fn number(component: usize, cell: &[usize]) -> usize {
    cell.iter().fold(component + 1, |number, index| 100 * number + index)
}

/// What a field holds at `index`, before an exchange or after it.
fn held<const N: usize>(grid: &Grid<'_, N>, wraps: [bool; N], index: &[usize], has_ghosts: bool) -> usize {
    let (components, local) = index.split_at(index.len() - N);
    let (shape, owned, ghosts) = (grid.shape(), grid.owned(), grid.ghosts());
    let global = |axis: usize| {
        let (cell, cells) = ((owned[axis].start + local[axis]) as isize - ghosts[axis] as isize, shape[axis] as isize);
        let is_known = match has_ghosts {
            true => wraps[axis] || (0..cells).contains(&cell),
            false => owned[axis].contains(&(cell as usize)),
        };
        is_known.then(|| cell.rem_euclid(cells) as usize)
    };
    (0..N).map(global).collect::<Option<Vec<_>>>().map_or(UNSET, |cell| number(number(0, components), &cell))
}

/// Scatters, exchanges and gathers a field of `M - N` dimensions of components, on a random grid.
fn round_trip<const N: usize, const M: usize>(ranks: &Ranks, space: &Space, random: &mut Random) -> Result<()> {
    let wraps = from_fn(|_| random.pick(&[true, true, false]));
    let shape: [usize; N] = from_fn(|axis| random.below(7) + if axis == 0 { ranks.size() } else { 1 });
    let mut axes = from_fn(|axis| {
        let plain = if wraps[axis] { Axis::periodic(shape[axis]) } else { Axis::bounded(shape[axis]) };
        plain.ghosts(random.pick(&[0, 1, 1, 2, 3, 9 / N]))
    });
    match random.below(3) {
        0 => axes[0] = axes[0].clone().block_sizes((1..ranks.size()).map(|_| 1).chain([shape[0] + 1 - ranks.size()])),
        1 if N > 1 && ranks.size() == 4 && shape[N - 1] > 1 => axes[N - 1] = axes[N - 1].clone().blocks(2),
        _ => {}
    }
    let grid = ranks.grid(space, axes.clone())?;
    let with_components =
        |axes: [usize; N]| -> [usize; M] { from_fn(|d| if d < M - N { 2 + d } else { axes[d + N - M] }) };
    let (local, global) = (with_components(grid.local_shape()), with_components(shape));
    let in_whole = |index: [usize; M]| number(number(0, &index[..M - N]), &index[M - N..]);
    let expected = |has_ghosts| indices(local).map(|index| held(&grid, wraps, &index, has_ghosts)).collect::<Vec<_>>();

    let whole = (ranks.rank() == 0).then(|| View::from_fn(space, "whole", global, in_whole)).transpose()?;
    let mut field = View::from_fn(space, "field", local, |_| UNSET)?;
    grid.scatter(whole.as_deref(), &mut field)?;
    assert_same(&field.to_vec()?, expected(false), &axes);
    grid.exchange(&mut field)?;
    assert_same(&field.to_vec()?, expected(true), &axes);
    let gathered = grid.gather(&field)?.map(|whole| whole.to_vec()).transpose()?;
    assert_eq!(gathered, (ranks.rank() == 0).then(|| indices(global).map(in_whole).collect()), "{axes:?}");
    Ok(())
}

fn ghosts_of_any_width_are_filled(ranks: &Ranks, space: &Space) -> Result<()> {
    let mut random = Random(ranks.size() as u64);
    for _ in 0..12 {
        round_trip::<1, 3>(ranks, space, &mut random)?;
        round_trip::<2, 2>(ranks, space, &mut random)?;
        if space.name() != "cuda-emulator" {
            round_trip::<3, 4>(ranks, space, &mut random)?;
        }
    }
    Ok(())
}

fn the_blocks_tile_the_grid(ranks: &Ranks, space: &Space) -> Result<()> {
    let grid = ranks.grid(space, [Axis::bounded(13).ghosts(2), Axis::periodic(11).ghosts(1), Axis::bounded(3)])?;
    let has =
        |ranges: &[std::ops::Range<usize>; 3], cell: [usize; 3]| (0..3).all(|axis| ranges[axis].contains(&cell[axis]));
    let blocks: Vec<_> = (0..).map_while(|rank| grid.owned_by(rank)).collect();
    assert_eq!((blocks.len(), &blocks[ranks.rank()]), (ranks.size(), &grid.owned()));
    assert!(indices([13, 11, 3]).all(|cell| blocks.iter().filter(|block| has(block, cell)).count() == 1));
    let parts = [grid.rim(), vec![grid.inner()]].concat();
    for cell in indices(grid.local_shape()) {
        assert_eq!(parts.iter().filter(|part| has(part, cell)).count(), usize::from(has(&grid.interior(), cell)));
    }
    let [rows, columns, layers] = grid.owned();
    let owner = |cell| blocks.iter().position(|block| has(block, cell));
    assert_eq!(grid.neighbour([1, -1, 0]), owner([rows.end, (columns.start + 10) % 11, layers.start]));
    assert_eq!(grid.neighbour([0; 3]), Some(ranks.rank()));
    Ok(())
}

fn a_stencil_overlaps_its_exchange(ranks: &Ranks, space: &Space) -> Result<()> {
    let grid = ranks.grid(space, [Axis::periodic(9).ghosts(1), Axis::periodic(10).ghosts(1)])?;
    let [rows, columns] = grid.owned();
    let own = |[i, j]: [usize; 2]| number(1, &[(rows.start + i + 8) % 9, (columns.start + j + 9) % 10]);
    let mut u = View::from_fn(space, "u", grid.local_shape(), |cell| held(&grid, [true; 2], &cell, false))?;
    let mut v = View::<usize, 2>::zeros(space, "v", grid.local_shape())?;
    let mut add_corners = |u: &ViewRef<usize, 2>, cells| {
        space.parallel_for(
            "corners",
            MdRange::new(cells),
            kernel!(|[i, j]| v[[i, j]] += u[[i - 1, j - 1]] + u[[i + 1, j + 1]]),
        )
    };
    let ghosts = grid.start_exchange(&u)?;
    add_corners(&u, grid.inner())?;
    while !ghosts.is_ready() {
        std::thread::yield_now();
    }
    ghosts.finish(&mut u)?;
    grid.rim().into_iter().try_for_each(|cells| add_corners(&u, cells))?;
    let expected = indices([rows.len(), columns.len()]).map(|[i, j]| own([i, j]) + own([i + 2, j + 2]));
    let bare = v.slice(grid.interior())?;
    assert_same(&bare.to_vec()?, expected, "the stencil");
    let first = grid.gather(&bare)?.map(|whole| whole.with_host(|whole| whole[[8, 9]])).transpose()?;
    assert_eq!(first, (ranks.rank() == 0).then(|| number(1, &[7, 8]) + number(1, &[0, 0])));
    Ok(())
}

fn exchanges_finish_in_any_order_or_never(ranks: &Ranks, space: &Space) -> Result<()> {
    let grid = ring(ranks, space)?;
    // The messages are too long to be sent before they are asked for.
    let shape = [2, 700, 12];
    let field = |mark| View::from_fn(space, "field", shape, |index| mark + held(&grid, [true], &index, false));
    let mut fields = [field(0)?, field(1)?];
    for _ in 0..2 {
        drop(grid.start_exchange(&fields[1])?);
        std::mem::forget(grid.start_exchange(&fields[1])?);
        let mut started = [(0, grid.start_exchange(&fields[0])?), (1, grid.start_exchange(&fields[1])?)];
        started.rotate_left(ranks.rank() % 2);
        for (mark, exchange) in started {
            exchange.finish(&mut fields[mark])?;
            assert_eq!(ranks.reduce(Sum, 1usize)?, ranks.size());
            assert_same(
                &fields[mark].to_vec()?,
                indices(shape).map(|index| mark + held(&grid, [true], &index, true)),
                mark,
            );
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Value, bytemuck::AnyBitPattern)]
struct Padded {
    small: u8,
    large: u32,
}

fn narrow_and_padded_elements_travel(ranks: &Ranks, space: &Space) -> Result<()> {
    fn check<T: einkorn::Element + PartialEq + std::fmt::Debug>(grid: &Grid<'_, 1>, of: fn(usize) -> T) -> Result<()> {
        let mut field = View::from_fn(grid.space(), "field", [12], |index| of(held(grid, [true], &index, false)))?;
        grid.exchange(&mut field)?;
        assert_same(&field.to_vec()?, indices([12]).map(|index| of(held(grid, [true], &index, true))), "elements");
        Ok(())
    }
    let grid = ring(ranks, space)?;
    check(&grid, |number| number as u8)?;
    check(&grid, |number| Padded { small: number as u8, large: number as u32 })
}

fn bad_axes_are_an_error_on_every_rank(ranks: &Ranks, space: &Space) -> Result<()> {
    let size = ranks.size();
    let with = |axis: Axis| ranks.grid(space, [Axis::bounded(1), axis]);
    assert_invalid(with(Axis::periodic(0)), &["cannot make the grid [Axis::bounded(1)", "axis 1 has no cells"]);
    assert_invalid(with(Axis::bounded(9).blocks(0)), &["cannot have 0 blocks in 9 cells"]);
    assert_invalid(with(Axis::bounded(9).blocks(size + 1)), &[&format!("cannot be cut into {size} blocks")]);
    assert_invalid(with(Axis::bounded(9).block_sizes([9, 0])), &["a block of no cells"]);
    assert_invalid(with(Axis::bounded(9).block_sizes([4, 4])), &["has 9 cells, and its blocks add up to 8"]);
    assert_invalid(with(Axis::periodic(9).ghosts(usize::MAX)), &["with its ghosts has over 4294967295 cells"]);
    assert_invalid(ranks.grid(space, [1 << 30; 3].map(|cells| Axis::periodic(cells).ghosts(1))), &["the most is 2^30"]);
    assert_invalid(with(Axis::periodic(size).ghosts(1 << 30)), &["the most is 2^30"]);
    if size > 1 {
        assert_invalid(with(Axis::bounded(size - 1)), &["of at least one cell"]);
        let last = format!("but rank {} makes the grid", size - 1);
        assert_invalid(with(Axis::bounded(9).ghosts(usize::from(ranks.rank() == size - 1))), &[&last, "ghosts(1)"]);
    }
    Ok(())
}

fn a_bad_field_is_an_error_for_its_neighbours(ranks: &Ranks, space: &Space) -> Result<()> {
    let (grid, last) = (ring(ranks, space)?, ranks.size() - 1);
    let (is_last, culprit) = (ranks.rank() == last, format!("rank {last} cannot exchange ghosts"));
    let mut short = View::<u8, 1>::zeros(space, "short", [if is_last { 11 } else { 12 }])?;
    assert_invalid(grid.exchange(&mut short), &[&culprit, "view `short` has the shape [11]", "has [12]"]);

    let mut x = grid.zeros::<u8>("x")?;
    let count = if is_last { 13 } else { 12 };
    let overrun = space.parallel_for("overrun", 0..count, kernel!(|i| x[i] = 1)).and_then(|()| space.fence());
    assert_eq!(overrun.is_err(), is_last);
    assert_fails(grid.exchange(&mut x).and_then(|()| space.fence()), ErrorKind::Fault, &["launch `overrun`"]);
    x.fill(1)?;

    let mut wider = View::<usize, 3>::zeros(space, "wider", [1, 1 + ranks.rank(), 12])?;
    assert_invalid(grid.start_exchange(&x)?.finish(&mut View::zeros(space, "two", [2, 12])?), &["it started with"]);
    if last > 0 {
        assert_invalid(grid.exchange(&mut wider), &["fills the ghosts of view `wider`", "components [1, 1]"]);
        let other = ring(ranks, space)?;
        assert_invalid(if is_last { &other } else { &grid }.exchange(&mut x), &["sent view `x` of type `u8` on grid"]);
    }
    grid.exchange(&mut x)?;
    assert_eq!(x.to_vec()?, [1; 12]);
    Ok(())
}

fn a_bad_gather_or_scatter_is_an_error_on_every_rank(ranks: &Ranks, space: &Space) -> Result<()> {
    let (grid, last) = (ring(ranks, space)?, ranks.size() - 1);
    let odd = View::<u8, 1>::zeros(space, "odd", [if ranks.rank() == last { 3 } else { 2 }])?;
    assert_invalid(grid.gather(&odd), &[&format!("on rank {last}: view `odd` has the shape [3]"), "[2], or [12]"]);
    let mut x = grid.zeros::<u8>("x")?;
    assert_invalid(grid.scatter(None, &mut x), &["on rank 0: a scatter needs a view", "it has `None`"]);
    assert_invalid(grid.scatter(Some(&grid.zeros("own")?), &mut x), &["view `own` has [12]"]);
    if last > 0 {
        let mixed = if ranks.rank() == last { grid.scatter(None, &mut x) } else { grid.gather(&x).map(drop) };
        assert_invalid(mixed, &["gathers a field of type `u8`", &format!("but rank {last} scatters")]);
    }
    Ok(())
}

//! CG over a grid that the ranks of an MPI job share.
//!
//! The solver's vectors are a rank's own cells, in row-major order. Every sum is exact, so none depends on the blocks.

use std::ops::Range;

use einkorn_core::{All, Arithmetic, Body, Kernel, Result, Space, Sum, View, ViewRef};
use einkorn_extras::mpi::Grid;
use einkorn_macros::kernel;

use crate::error::{numerical, require_shape};
use crate::operator::Operator;
use crate::preconditioner::{Chebyshev, Jacobi, invert, noise};
use crate::scalar::Scalar;
use crate::solver::{Report, SolveError, Solver};
use crate::sums::Sums;

impl<T: Scalar> Solver<'_, T> {
    /// Solves `A x = b` by CG, for fields of a grid. Every rank calls it, and gets the same report.
    ///
    /// `stencil(u, v)` sets the interior of `v` to `A u`. The ghosts of `u` have been exchanged. Those beyond a bounded
    /// axis are zero, unless `stencil` sets them for another boundary condition. The ghosts of `b` and `x` are not used.
    ///
    /// Plain, or with [`Jacobi::on_grid`] or [`Chebyshev::on_grid`], the bits are the same on any number of ranks. Any
    /// other preconditioner is given each rank's own cells, in row-major order.
    ///
    /// ```no_run
    /// use einkorn::linalg::{Chebyshev, Solver};
    /// use einkorn::mpi::Axis;
    /// use einkorn::prelude::*;
    ///
    /// einkorn::mpi::run(|ranks| -> einkorn::Result<()> {
    ///     let space = ranks.default_space()?;
    ///     let grid = ranks.grid(&space, [Axis::bounded(300).ghosts(1), Axis::periodic(400).ghosts(1)])?;
    ///     let poisson = |u: &mut ViewRef<f64, 2>, v: &mut ViewRef<f64, 2>| {
    ///         space.parallel_for("poisson", grid.interior(), kernel!(|[i, j]| {
    ///             v[[i, j]] = 4.0 * u[[i, j]] - u[[i - 1, j]] - u[[i + 1, j]] - u[[i, j - 1]] - u[[i, j + 1]];
    ///         }))
    ///     };
    ///     let (mut b, mut x, mut diagonal) = (grid.zeros("b")?, grid.zeros("x")?, grid.zeros("diagonal")?);
    ///     b.fill(1.0)?;
    ///     diagonal.fill(4.0)?;
    ///     let mut chebyshev = Chebyshev::on_grid(&grid, poisson, &diagonal, 4)?;
    ///     println!("{}", Solver::cg().preconditioner(&mut chebyshev).solve_on_grid(&grid, poisson, &b, &mut x)?);
    ///     Ok(())
    /// })?;
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`solve`](Self::solve), or if the method is not CG, or a field lacks the grid's local shape.
    pub fn solve_on_grid<const N: usize>(
        &mut self,
        grid: &Grid<'_, N>,
        stencil: impl FnMut(&mut ViewRef<T, N>, &mut ViewRef<T, N>) -> Result<()>,
        b: &ViewRef<T, N>,
        x: &mut ViewRef<T, N>,
    ) -> Result<Report, SolveError> {
        let (b, mut cells) = on_all_ranks(grid, own_cells(grid, b).and_then(|b| Ok((b, own_cells(grid, x)?))))?;
        let outcome = self.solve_shared(grid, &mut Stencil::new(grid, stencil)?, &b, &mut cells);
        if !matches!(outcome, Err(SolveError::Other(_))) {
            x.slice_mut(grid.interior())?.copy_from(&cells.reshape(block_shape(grid))?)?;
        }
        outcome
    }
}

impl<T: Scalar> Jacobi<T> {
    /// Takes a field that holds a stencil's diagonal, for [`Solver::solve_on_grid`]. Every rank calls it.
    ///
    /// # Errors
    ///
    /// On every rank, if any has a field of the wrong shape, or a cell that is zero or not finite.
    pub fn on_grid<const N: usize>(grid: &Grid<'_, N>, diagonal: &ViewRef<T, N>) -> Result<Self> {
        let place = |number| format!("cell {:?}", cell(&grid.owned(), number));
        let inverse = own_cells(grid, diagonal).and_then(|cells| invert("make a preconditioner", &cells, place));
        Ok(Self { inverse: on_all_ranks(grid, inverse)? })
    }
}

impl<'a, T: Scalar> Chebyshev<'a, T> {
    /// Takes a stencil and a field that holds its diagonal. Every rank calls it. [`Solver::solve_on_grid`] has an example.
    ///
    /// # Errors
    ///
    /// As for [`Jacobi::on_grid`] and [`from_operator`](Self::from_operator).
    pub fn on_grid<const N: usize>(
        grid: &'a Grid<'a, N>,
        stencil: impl FnMut(&mut ViewRef<T, N>, &mut ViewRef<T, N>) -> Result<()> + 'a,
        diagonal: &ViewRef<T, N>,
        degree: usize,
    ) -> Result<Self> {
        let (inverse, owned, shape) = (Jacobi::on_grid(grid, diagonal)?.inverse, grid.owned(), grid.shape());
        let global =
            |number| cell(&owned, number).into_iter().zip(shape).fold(0, |sum, (index, len)| sum * len + index);
        let start = View::from_fn(grid.space(), "noise", inverse.shape(), |[number]| noise(global(number)))?;
        Self::with_sums(grid, Box::new(Stencil::new(grid, stencil)?), inverse, start, degree)
    }
}

/// A stencil as a map of a rank's own cells.
struct Stencil<'a, T, F, const N: usize> {
    grid: &'a Grid<'a, N>,
    apply: F,
    from: View<T, N>,
    to: View<T, N>,
}

impl<'a, T: Scalar, F, const N: usize> Stencil<'a, T, F, N> {
    fn new(grid: &'a Grid<'a, N>, apply: F) -> Result<Self> {
        Ok(Self { grid, apply, from: grid.zeros("stencil's input")?, to: grid.zeros("stencil's output")? })
    }
}

impl<T: Scalar, F: FnMut(&mut ViewRef<T, N>, &mut ViewRef<T, N>) -> Result<()>, const N: usize> Operator<T>
    for Stencil<'_, T, F, N>
{
    fn apply(&mut self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        let Self { grid, apply, from, to } = self;
        from.slice_mut(grid.interior())?.copy_from(&x.reshape(block_shape(grid))?)?;
        grid.exchange(from)?;
        apply(from, to)?;
        y.reshape_mut(block_shape(grid))?.copy_from(&to.slice(grid.interior())?)
    }
}

impl<const N: usize> Sums for Grid<'_, N> {
    fn space(&self) -> &Space {
        Grid::space(self)
    }

    fn sum<V: Arithmetic>(&self, label: &str, len: usize, term: Kernel<usize, V, impl Body>) -> Result<V> {
        self.ranks().parallel_reduce(self.space(), label, 0..len, Sum, term)
    }

    fn sum_then<V: Arithmetic>(
        &self,
        label: &str,
        len: usize,
        term: Kernel<usize, V, impl Body>,
        then: Kernel<V, (), impl Body>,
    ) -> Result<()> {
        let sum = self.sum(label, len, term)?;
        self.space().parallel_for(label, 0..1usize, kernel!(|_| then.call(sum)))
    }
}

fn block_shape<const N: usize>(grid: &Grid<'_, N>) -> [usize; N] {
    grid.interior().map(|range| range.len())
}

/// The global index of a block's cell of this number.
fn cell<const N: usize>(block: &[Range<usize>; N], number: usize) -> [usize; N] {
    std::array::from_fn(|axis| {
        block[axis].start + number / block[axis + 1..].iter().map(Range::len).product::<usize>() % block[axis].len()
    })
}

fn own_cells<T: Scalar, const N: usize>(grid: &Grid<'_, N>, field: &ViewRef<T, N>) -> Result<View<T, 1>> {
    require_shape("use a field of the grid", field, grid.local_shape())?;
    let shape = block_shape(grid);
    let mut cells = View::zeros(grid.space(), field.label(), [shape.iter().product()])?;
    cells.reshape_mut(shape)?.copy_from(&field.slice(grid.interior())?)?;
    Ok(cells)
}

/// Fails on every rank if `own` has failed on any, so that none goes on to wait for the others.
fn on_all_ranks<T, const N: usize>(grid: &Grid<'_, N>, own: Result<T>) -> Result<T> {
    let is_numerical = |error: &einkorn_core::Error| error.kind() == einkorn_core::ErrorKind::Numerical;
    let [all_passed, all_valid] = [own.is_ok(), own.as_ref().err().is_none_or(is_numerical)];
    match grid.ranks().reduce((All, All), (all_passed, all_valid))? {
        (false, true) if own.is_ok() => Err(numerical("go on", "another rank has a zero or a NaN on its diagonal")),
        (false, false) if own.is_ok() => Err(crate::error::invalid("go on", "another rank could not use its field")),
        _ => own,
    }
}

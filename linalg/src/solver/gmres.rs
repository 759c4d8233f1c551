//! GMRES, preconditioned on the right. Each new vector goes through classical Gram-Schmidt twice.

use einkorn_core::{Result, Space, Sum, View, ViewRef};
use einkorn_macros::{Capture, function, kernel};

use super::cycles::{Iteration, System, preconditioned, times};
use super::status::{NOT_FINITE, SINGULAR, Status, is_running, record, stop_if};
use crate::dense::{gemv, root_of_squares, squares};
use crate::scalar::Scalar;

pub(super) struct Gmres<T: Scalar> {
    /// A row for each vector.
    basis: View<T, 2>,
    /// The newest vector preconditioned, and the product of that with the matrix.
    z: View<T, 1>,
    w: View<T, 1>,
    /// What each pass of Gram-Schmidt takes off `w`, in a row each.
    projections: View<T, 2>,
    problem: LeastSquares<T>,
}

/// The Hessenberg problem, which rotations keep triangular.
#[derive(Capture)]
struct LeastSquares<T: Scalar> {
    /// Row `j` is column `j` of the triangle.
    triangle: View<T, 2>,
    /// The cosine, and the sine, which is real.
    rotations: View<[T; 2], 1>,
    /// The right side, and at last the solution.
    side: View<T, 1>,
    /// The inverse of the norm of `w`, or zero once the cycle has stopped. Then the largest norm of a column.
    sizes: View<f64, 1>,
}

impl<T: Scalar> Gmres<T> {
    pub(super) fn new(space: &Space, len: usize, restart: usize) -> Result<Self> {
        Ok(Self {
            basis: View::zeros(space, "basis", [restart, len])?,
            z: View::zeros(space, "z", [len])?,
            w: View::zeros(space, "w", [len])?,
            projections: View::zeros(space, "projections", [2, restart])?,
            problem: LeastSquares {
                triangle: View::zeros(space, "triangle", [restart, restart])?,
                rotations: View::zeros(space, "rotations", [restart])?,
                side: View::zeros(space, "side", [restart + 1])?,
                sizes: View::zeros(space, "sizes", [2])?,
            },
        })
    }
}

impl<T: Scalar> Iteration<T> for Gmres<T> {
    fn start(&mut self, system: &mut System<'_, T>, norm: f64) -> Result<()> {
        self.problem.side.slice_mut(..1)?.copy_from_slice(&[T::from_parts(norm, 0.0)])?;
        self.problem.sizes.copy_from_slice(&[1.0 / norm, 0.0])?;
        self.w.copy_from(&system.r)
    }

    fn step(&mut self, System { a, preconditioner, r, status, .. }: &mut System<'_, T>, number: usize) -> Result<()> {
        let Self { basis, z, w, projections, problem } = self;
        let (space, all) = (w.space().clone(), 0..w.len());
        space.parallel_for(
            "gmres basis",
            all.clone(),
            kernel!(|i| basis[[number, i]] = times(w[i], problem.sizes[0])),
        )?;
        let known = basis.slice((..=number, ..))?;
        a.apply(preconditioned(preconditioner, &known.slice((number, ..))?, z)?, w)?;
        for pass in 0..2 {
            let mut projection = projections.slice_mut((pass, ..=number))?;
            if T::IS_COMPLEX {
                // `gemv` conjugates nothing, so this takes the conjugate of the product with `w`'s conjugate.
                space.parallel_for("conjugate", all.clone(), kernel!(|i| r[i] = w[i].conjugate()))?;
                gemv(T::ONE, &known, r, T::ZERO, &mut projection)?;
                space.parallel_for("conjugate", 0..=number, kernel!(|j| projection[j] = projection[j].conjugate()))?;
            } else {
                gemv(T::ONE, &known, w, T::ZERO, &mut projection)?;
            }
            add_rows(&known, &projection, -T::ONE, w)?;
        }
        let then = kernel!(|sums: [f64; 3]| {
            if is_running(status) {
                (&mut problem).add_column(number, projections, root_of_squares(sums), &mut *status);
            }
        });
        space.parallel_reduce_then("gmres rotate", all, Sum, kernel!(|i| squares(w[i])), then)
    }

    fn finish(&mut self, System { preconditioner, d, .. }: &mut System<'_, T>, iterations: usize) -> Result<()> {
        let Self { basis, z, w, problem, .. } = self;
        d.space().parallel_for("gmres solve", 0..1, kernel!(|_| (&mut problem).solve(iterations)))?;
        w.fill(T::ZERO)?;
        add_rows(&basis.slice((..iterations, ..))?, &problem.side, T::ONE, w)?;
        d.copy_from(preconditioned(preconditioner, w, z)?)
    }

    fn longest_cycle(&self) -> usize {
        self.basis.extent(0)
    }
}

/// Adds `sign` times the weighted sum of `rows` to `w`.
fn add_rows<T: Scalar>(rows: &ViewRef<T, 2>, weights: &ViewRef<T, 1>, sign: T, w: &mut ViewRef<T, 1>) -> Result<()> {
    let add =
        kernel!(|i: usize| w[i] += sign * (0..rows.extent(0)).fold(T::ZERO, |sum, j| sum + weights[j] * rows[[j, i]]));
    rows.space().parallel_for("gmres combine", 0..rows.extent(1), add)
}

#[function]
fn length<T: Scalar>(x: T) -> f64 {
    let [re, im] = x.parts();
    if T::IS_COMPLEX { re.hypot(im) } else { re.abs() }
}

#[function]
impl<T: Scalar> LeastSquares<T> {
    /// Takes column `j`, whose element below the diagonal is `below`.
    fn add_column(&mut self, j: usize, projections: &ViewRef<T, 2>, below: f64, status: &mut ViewRef<Status, 0>) {
        let (mut upper, mut largest) = (projections[[0, 0]] + projections[[1, 0]], self.sizes[1]);
        for i in 0..j {
            let ([cosine, sine], lower) = (self.rotations[i], projections[[0, i + 1]] + projections[[1, i + 1]]);
            let element = cosine.conjugate() * upper + sine * lower;
            self.triangle[[j, i]] = element;
            largest = largest.max(length(element));
            upper = cosine * lower - sine * upper;
        }
        let diagonal = length(upper).hypot(below);
        stop_if(status, !diagonal.is_finite(), NOT_FINITE);
        stop_if(status, diagonal <= T::PRECISION * largest, SINGULAR);
        if is_running(status) {
            let (cosine, sine, side) =
                (times(upper, 1.0 / diagonal), T::from_parts(below / diagonal, 0.0), self.side[j]);
            self.triangle[[j, j]] = T::from_parts(diagonal, 0.0);
            self.rotations[j] = [cosine, sine];
            self.side[j] = cosine.conjugate() * side;
            self.side[j + 1] = -sine * side;
            record(status, length(sine * side));
        }
        self.sizes[0] = if is_running(status) { 1.0 / below } else { 0.0 };
        self.sizes[1] = largest.max(diagonal);
    }

    fn solve(&mut self, count: usize) {
        for j in (0..count).rev() {
            let known = self.side[j].divided_by(self.triangle[[j, j]]);
            self.side[j] = known;
            for i in 0..j {
                self.side[i] = self.side[i] - self.triangle[[j, i]] * known;
            }
        }
    }
}

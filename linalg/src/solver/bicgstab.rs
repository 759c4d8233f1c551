//! BiCGStab, preconditioned on the right.

use einkorn_core::{Result, Space, Sum, View};
use einkorn_macros::kernel;

use super::cycles::{Iteration, System, preconditioned, times};
use super::status::{BREAKDOWN, NOT_FINITE, is_running, record, stop_if};
use crate::dense::{root_of_squares, squares};
use crate::scalar::{Scalar, is_finite, magnitude, real_product};

pub(super) struct BiCgStab<T> {
    /// The cycle's first residual.
    shadow: View<T, 1>,
    /// The direction, that preconditioned, and its product with the matrix.
    p: View<T, 1>,
    y: View<T, 1>,
    v: View<T, 1>,
    /// The residual after half a step, that preconditioned, and its product with the matrix.
    s: View<T, 1>,
    z: View<T, 1>,
    t: View<T, 1>,
    /// `shadow · r`.
    rho: View<T, 0>,
    /// These are zero once the cycle has stopped.
    alpha: View<T, 0>,
    omega: View<T, 0>,
    beta: View<T, 0>,
}

impl<T: Scalar> BiCgStab<T> {
    pub(super) fn new(space: &Space, len: usize, is_preconditioned: bool) -> Result<Self> {
        let (vector, scalar) = (|label| View::zeros(space, label, [len]), |label| View::zeros(space, label, []));
        let optional = |label| View::zeros(space, label, [if is_preconditioned { len } else { 0 }]);
        Ok(Self {
            shadow: vector("shadow")?,
            p: vector("p")?,
            y: optional("y")?,
            v: vector("v")?,
            s: vector("s")?,
            z: optional("z")?,
            t: vector("t")?,
            rho: scalar("rho")?,
            alpha: scalar("alpha")?,
            omega: scalar("omega")?,
            beta: scalar("beta")?,
        })
    }
}

impl<T: Scalar> Iteration<T> for BiCgStab<T> {
    fn start(&mut self, system: &mut System<'_, T>, norm: f64) -> Result<()> {
        self.shadow.copy_from(&system.r)?;
        self.p.copy_from(&system.r)?;
        self.rho.copy_from_slice(&[T::from_parts(norm * norm, 0.0)])
    }

    fn step(&mut self, System { a, preconditioner, r, d, status }: &mut System<'_, T>, _number: usize) -> Result<()> {
        let Self { shadow, p, y, v, s, z, t, rho, alpha, omega, beta } = self;
        let (space, all) = (shadow.space(), 0..shadow.len());
        let y = preconditioned(preconditioner, p, y)?;
        a.apply(y, v)?;
        space.parallel_reduce_then(
            "bicgstab alpha",
            all.clone(),
            Sum,
            kernel!(|i| shadow[i].conjugate() * v[i]),
            kernel!(|sum: T| {
                let quotient = rho[[]].divided_by(sum);
                stop_if(&mut *status, !is_finite(sum), NOT_FINITE);
                stop_if(&mut *status, !is_finite(quotient), BREAKDOWN);
                alpha[[]] = if is_running(status) { quotient } else { T::ZERO };
            }),
        )?;
        space.parallel_for("bicgstab half", all.clone(), kernel!(|i| s[i] = r[i] - alpha[[]] * v[i]))?;
        let z = preconditioned(preconditioner, s, z)?;
        a.apply(z, t)?;
        space.parallel_reduce_then(
            "bicgstab omega",
            all.clone(),
            (Sum, Sum),
            kernel!(|i| (t[i].conjugate() * s[i], squares(t[i]))),
            kernel!(|sums: (T, [f64; 3])| {
                let norm = root_of_squares(sums.1);
                let is_wanted = is_running(status) && norm != 0.0;
                omega[[]] = if is_wanted { times(times(sums.0, 1.0 / norm), 1.0 / norm) } else { T::ZERO };
            }),
        )?;
        space.parallel_reduce_then(
            "bicgstab residual",
            all.clone(),
            (Sum, Sum),
            kernel!(|i| {
                let (alpha, omega, old) = (alpha[[]], omega[[]], d[i]);
                let (new, residual) = (old + alpha * y[i] + omega * z[i], s[i] - omega * t[i]);
                let terms = (shadow[i].conjugate() * residual, real_product(residual, residual));
                d[i] = if alpha == T::ZERO { old } else { new };
                r[i] = residual;
                terms
            }),
            kernel!(|sums: (T, f64)| {
                let (new_rho, norm) = (sums.0, sums.1.sqrt());
                let quotient = new_rho.divided_by(rho[[]]) * alpha[[]].divided_by(omega[[]]);
                record(&mut *status, norm);
                stop_if(
                    &mut *status,
                    !is_finite(quotient) || magnitude(new_rho) <= T::PRECISION * T::PRECISION * norm,
                    BREAKDOWN,
                );
                beta[[]] = if is_running(status) { quotient } else { T::ZERO };
                rho[[]] = new_rho;
            }),
        )?;
        space.parallel_for("bicgstab direction", all, kernel!(|i| p[i] = r[i] + beta[[]] * (p[i] - omega[[]] * v[i])))
    }
}

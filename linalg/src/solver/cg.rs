//! Conjugate gradients.

use bytemuck::AnyBitPattern;
use einkorn_core::{Result, View, ViewRef};
use einkorn_macros::{Value, function, kernel};

use super::cycles::{Iteration, System};
use super::status::{INDEFINITE, NOT_FINITE, SINGULAR, Status, is_running, record, stop_if};
use crate::scalar::{Scalar, narrow, real_product};
use crate::sums::Sums;

pub(super) struct Cg<'a, T: Scalar, S> {
    sums: &'a S,
    /// The direction, its product with the matrix, and the preconditioned residual.
    p: View<T, 1>,
    q: View<T, 1>,
    z: View<T, 1>,
    /// Both are zero once the cycle has stopped.
    alpha: View<T::Real, 0>,
    beta: View<T::Real, 0>,
    recurrence: View<Recurrence, 0>,
}

#[derive(Clone, Copy, Value, AnyBitPattern)]
struct Recurrence {
    /// `r · z`. It is zero before the first.
    rho: f64,
    /// `p · M p`, where the preconditioner applies `M⁻¹`.
    length: f64,
    /// Of the Rayleigh quotients `p · A p / length`, the one that is farthest from zero.
    largest: f64,
}

impl<'a, T: Scalar, S: Sums> Cg<'a, T, S> {
    pub(super) fn new(sums: &'a S, len: usize, is_preconditioned: bool) -> Result<Self> {
        let space = sums.space();
        Ok(Self {
            sums,
            p: View::zeros(space, "p", [len])?,
            q: View::zeros(space, "q", [len])?,
            z: View::zeros(space, "z", [if is_preconditioned { len } else { 0 }])?,
            alpha: View::zeros(space, "alpha", [])?,
            beta: View::zeros(space, "beta", [])?,
            recurrence: View::zeros(space, "recurrence", [])?,
        })
    }

    /// Sets `z` and `beta` from the residual.
    fn precondition(&mut self, System { preconditioner, r, status, .. }: &mut System<'_, T>) -> Result<()> {
        let Self { sums, z, beta, recurrence, .. } = self;
        let z = super::cycles::preconditioned(preconditioner, r, z)?;
        let then = kernel!(|rho: f64| beta[[]] = narrow(next_beta(&mut *recurrence, &mut *status, rho)));
        sums.sum_then("cg beta", r.len(), kernel!(|i| real_product(r[i], z[i])), then)
    }
}

impl<T: Scalar, S: Sums> Iteration<T> for Cg<'_, T, S> {
    fn start(&mut self, system: &mut System<'_, T>, _norm: f64) -> Result<()> {
        self.recurrence.copy_from_slice(&[Recurrence { rho: 0.0, length: 0.0, largest: 0.0 }])?;
        self.precondition(system)?;
        self.p.copy_from(if system.preconditioner.is_some() { &self.z } else { &system.r })
    }

    fn step(&mut self, system: &mut System<'_, T>, _number: usize) -> Result<()> {
        let (len, is_plain) = (self.p.len(), system.preconditioner.is_none());
        let (Self { sums, p, q, alpha, beta, recurrence, .. }, System { a, r, status, .. }) =
            (&mut *self, &mut *system);
        a.apply(p, q)?;
        sums.sum_then(
            "cg alpha",
            len,
            kernel!(|i| real_product(p[i], q[i])),
            kernel!(|pq: f64| alpha[[]] = narrow(next_alpha(&mut *recurrence, &mut *status, pq, T::PRECISION))),
        )?;
        sums.sum_then(
            "cg residual",
            len,
            kernel!(|i| {
                let new = r[i] - q[i].scaled(alpha[[]]);
                r[i] = new;
                real_product(new, new)
            }),
            kernel!(|square: f64| {
                record(&mut *status, square.sqrt());
                if is_plain {
                    beta[[]] = narrow(next_beta(&mut *recurrence, &mut *status, square));
                }
            }),
        )?;
        if !is_plain {
            self.precondition(system)?;
        }
        let (Self { sums, p, z, alpha, beta, .. }, System { r, d, .. }) = (self, system);
        let z: &ViewRef<T, 1> = if is_plain { r } else { z };
        sums.space().parallel_for(
            "cg direction",
            0..len,
            kernel!(|i| {
                let (alpha, beta, old, direction, z) = (alpha[[]], beta[[]], d[i], p[i], z[i]);
                let new = old + direction.scaled(alpha);
                d[i] = if alpha == narrow(0.0) { old } else { new };
                p[i] = z + direction.scaled(beta);
            }),
        )
    }
}

/// The length of the step, from `p · A p`.
#[function]
fn next_alpha(
    recurrence: &mut ViewRef<Recurrence, 0>,
    status: &mut ViewRef<Status, 0>,
    pq: f64,
    precision: f64,
) -> f64 {
    let Recurrence { rho, length, largest } = recurrence[[]];
    let quotient = pq / length;
    stop_if(status, !quotient.is_finite(), NOT_FINITE);
    stop_if(status, quotient.abs() <= precision * largest.abs(), SINGULAR);
    stop_if(status, largest != 0.0 && (quotient < 0.0) != (largest < 0.0), INDEFINITE);
    if quotient.abs() > largest.abs() {
        recurrence[[]].largest = quotient;
    }
    if is_running(status) { rho / pq } else { 0.0 }
}

/// The share of the old direction in the new, from `r · z`.
#[function]
fn next_beta(recurrence: &mut ViewRef<Recurrence, 0>, status: &mut ViewRef<Status, 0>, rho: f64) -> f64 {
    let old = recurrence[[]];
    let beta = if old.rho == 0.0 { 0.0 } else { rho / old.rho };
    stop_if(status, !rho.is_finite(), NOT_FINITE);
    stop_if(status, rho == 0.0 || beta < 0.0, INDEFINITE);
    recurrence[[]] = Recurrence { rho, length: rho + beta * beta * old.length, largest: old.largest };
    if is_running(status) { beta } else { 0.0 }
}

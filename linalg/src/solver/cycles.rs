//! What all methods share: the true residual, the restarts, and the verdict.
//!
//! A *cycle* scales the true residual to a norm near 1, and has a method solve for the correction from zero. The host
//! queues iterations in batches, and those after the cycle's stop change nothing, so the batches decide no bit. If a cycle
//! ends short of the tolerance, for whatever reason, another follows as long as the true residual falls.

use einkorn_core::{Result, View, ViewRef};
use einkorn_macros::{function, kernel};

use super::status::{LONGEST_BATCH, Status};
use super::{Method, Outcome, Report, SolveError, Solver};
use crate::error::{invalid, require_shape};
use crate::operator::Operator;
use crate::scalar::Scalar;
use crate::sums::Sums;

/// A cycle that leaves more than this share of the residual has made no progress.
const STALLED: f64 = 0.999;

/// `A d = r`, as a method sees it.
pub(super) struct System<'a, T> {
    pub(super) a: &'a mut dyn Operator<T>,
    pub(super) preconditioner: Option<&'a mut dyn Operator<T>>,
    /// The residual, which the method may overwrite.
    pub(super) r: View<T, 1>,
    /// The correction, which starts as zeros.
    pub(super) d: View<T, 1>,
    pub(super) status: View<Status, 0>,
}

/// None of these waits.
pub(super) trait Iteration<T> {
    /// Begins a cycle, whose residual has the norm `norm`.
    fn start(&mut self, system: &mut System<'_, T>, norm: f64) -> Result<()>;

    /// Queues the cycle's iteration of this number.
    fn step(&mut self, system: &mut System<'_, T>, number: usize) -> Result<()>;

    /// Completes the correction, after this many iterations.
    fn finish(&mut self, _system: &mut System<'_, T>, _iterations: usize) -> Result<()> {
        Ok(())
    }

    fn longest_cycle(&self) -> usize {
        usize::MAX
    }
}

/// `M⁻¹ x` in `room`, or `x` itself if there is no preconditioner.
pub(super) fn preconditioned<'v, T: Scalar>(
    preconditioner: &mut Option<&mut dyn Operator<T>>,
    x: &'v ViewRef<T, 1>,
    room: &'v mut ViewRef<T, 1>,
) -> Result<&'v ViewRef<T, 1>> {
    let Some(preconditioner) = preconditioner else { return Ok(x) };
    preconditioner.apply(x, room)?;
    Ok(room)
}

impl<T: Scalar> Solver<'_, T> {
    pub(super) fn run(
        &mut self,
        sums: &impl Sums,
        method: &mut dyn Iteration<T>,
        a: &mut dyn Operator<T>,
        b: &ViewRef<T, 1>,
        x: &mut ViewRef<T, 1>,
    ) -> Result<Report, SolveError> {
        require_shape("solve", x, b.shape())?;
        if let Some(bad) =
            [self.tolerance, self.absolute_tolerance].into_iter().find(|t| !(0.0..f64::INFINITY).contains(t))
        {
            return Err(invalid("solve", format_args!("a tolerance of {bad} is not a finite number from 0 up")).into());
        }
        let (space, len) = (sums.space(), b.len());
        let mut system = System {
            a,
            preconditioner: self.preconditioner.as_deref_mut().map(|preconditioner| preconditioner as _),
            r: View::zeros(space, "residual", [len])?,
            d: View::zeros(space, "correction", [len])?,
            status: View::zeros(space, "status", [])?,
        };
        let b_norm = sums.norm(b)?;
        let mut norm = residual(sums, system.a, b, x, &mut system.r)?;
        if b_norm == 0.0 && norm.is_finite() {
            x.fill(T::ZERO)?;
            return Ok(Report { outcome: Outcome::Converged, iterations: 0, residual: 0.0, history: vec![0.0] });
        }
        let (mut history, mut failure) = (vec![norm / b_norm], None);
        let outcome = loop {
            let remaining = self.max_iterations - (history.len() - 1);
            if !(norm.is_finite() && b_norm.is_finite()) {
                break Outcome::NotFinite;
            } else if norm / b_norm <= self.tolerance || norm <= self.absolute_tolerance {
                break Outcome::Converged;
            } else if let Some(outcome) = failure.or((remaining == 0).then_some(Outcome::IterationLimit)) {
                break outcome;
            }

            let unit = power_of_two_near(norm);
            let (System { r, d, .. }, inverse) = (&mut system, 1.0 / unit);
            space.parallel_for("begin cycle", 0..len, kernel!(|i| (r[i], d[i]) = (times(r[i], inverse), T::ZERO)))?;
            let goal = (self.tolerance * b_norm).max(self.absolute_tolerance) / unit;
            let most = remaining.min(method.longest_cycle());
            let stop = cycle(method, &mut system, norm / unit, goal, most, &mut |residuals| {
                history.extend(residuals.iter().map(|residual| residual * unit / b_norm));
                if let Some(show) = &mut self.on_progress {
                    show(history.len() - 1, history[history.len() - 1]);
                }
            })?;

            let System { a, r, d, .. } = &mut system;
            space.parallel_for("end cycle", 0..len, kernel!(|i| d[i] = x[i] + times(d[i], unit)))?;
            let new_norm = residual(sums, *a, b, d, r)?;
            let ran_out = stop.is_none() && most == remaining;
            failure = match stop {
                Some(Outcome::Indefinite | Outcome::NotFinite) => stop,
                _ if !new_norm.is_finite() => Some(Outcome::NotFinite),
                _ if ran_out || new_norm < STALLED * norm => None,
                _ => stop.or(Some(Outcome::Stagnated)),
            };
            // CG lowers the error while the residual may rise, so a caller who limits the iterations gets the last iterate.
            if new_norm < norm || (self.method == Method::Cg && ran_out && new_norm.is_finite()) {
                x.copy_from(d)?;
                norm = new_norm;
            }
        };
        let report = Report { outcome, iterations: history.len() - 1, residual: norm / b_norm, history };
        if report.converged() { Ok(report) } else { Err(SolveError::NotConverged(report)) }
    }
}

/// Sets `r` to `b - A x`, and gives its norm. That is NaN if `x` is not finite, even where `A` ignores it.
fn residual<T: Scalar>(
    sums: &impl Sums,
    a: &mut dyn Operator<T>,
    b: &ViewRef<T, 1>,
    x: &ViewRef<T, 1>,
    r: &mut ViewRef<T, 1>,
) -> Result<f64> {
    a.apply(x, r)?;
    sums.space().parallel_for("residual", 0..b.len(), kernel!(|i| r[i] = b[i] - r[i] + x[i] * T::ZERO))?;
    sums.norm(r)
}

/// Iterates up to `most` times, and passes each batch's residuals to `take`. Gives the status's failure.
fn cycle<T: Scalar>(
    method: &mut dyn Iteration<T>,
    system: &mut System<'_, T>,
    norm: f64,
    goal: f64,
    most: usize,
    take: &mut dyn FnMut(&[f64]),
) -> Result<Option<Outcome>> {
    // Far below the precision, the method's estimate means nothing, and its squares would underflow.
    let goal = goal.max(norm * T::PRECISION / 4.0);
    let mut status = Status::new(goal, norm / T::PRECISION);
    system.status.copy_from_slice(&[status])?;
    method.start(system, norm)?;
    let mut latest = norm;
    while status.failure().is_none() && status.iterations < most {
        let done = status.iterations;
        for number in done..most.min(done + batch_len(done, norm, latest, goal)) {
            method.step(system, number)?;
        }
        status = system.status.to_vec()?[0];
        let residuals: Vec<_> =
            (done..status.iterations).map(|number| status.residuals[number % LONGEST_BATCH]).collect();
        latest = residuals.last().copied().unwrap_or(latest);
        take(&residuals);
    }
    method.finish(system, status.iterations)?;
    Ok(status.failure())
}

/// Batches double, but aim to end where the rate so far would meet the goal. The attribute makes `ln` einkorn's own, so that
/// ranks on different machines agree.
#[function]
fn batch_len(done: usize, first: f64, latest: f64, goal: f64) -> usize {
    let expected = if latest < first { done as f64 * (goal / latest).ln() / (latest / first).ln() } else { f64::MAX };
    (expected.ceil() as usize).min(done).max(done / 16).clamp(2, LONGEST_BATCH)
}

/// Scaling by a power of two rounds nothing. The limits keep its inverse finite.
fn power_of_two_near(x: f64) -> f64 {
    f64::from_bits(x.clamp(1e-300, 1e300).to_bits() >> 52 << 52)
}

/// A product with a factor that `T` itself may be too narrow to hold.
#[function]
pub(super) fn times<T: Scalar>(x: T, factor: f64) -> T {
    let [re, im] = x.parts();
    T::from_parts(re * factor, im * factor)
}

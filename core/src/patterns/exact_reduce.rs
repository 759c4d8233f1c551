//! A reduction for the host whose sums are rounded once, and which other processes may take part in.
//!
//! One launch estimates every sum. Each part that this leaves in doubt gets one more launch, which sums it exactly. A
//! kernel that has no effects just runs again. Any other keeps its terms in a view, so that it runs only once.

use einkorn_frontend::{Argument, NonFinite, ParallelPattern};
use einkorn_ir::{Program, Statement};

use super::launch::plan_of;
use crate::capture::blank;
use crate::library::accumulator::{Accumulator, SumOfF64};
use crate::policy::{Numbering, Ordinal, Point, Resolved};
use crate::reducer::{Unfinished, folding};
use crate::space::order::LANES;
use crate::space::{AllocInit, Domain, Usage};
use crate::{
    All, Body, Error, ErrorKind, ExactSum, Join, Kernel, Layout, Policy, Reducer, Result, Space, View, kernel,
};

/// No more than a long number can absorb. It changes no result.
const TERMS_PER_ITERATION: usize = 128;

/// A larger estimate, of a long array, may not fit a GPU thread where the array's plain sum does. The reducer then takes
/// the estimator's place, and every part is in doubt.
const SMALL_ESTIMATE: usize = 256;

/// The processes that share a reduction.
pub trait Peers {
    /// Joins one state from each process. All get the same state, or an error.
    fn join<T, R: Reducer<T>>(&self, reducer: R, own: Result<R::State>) -> Result<R::State>;
}

pub(super) struct Alone;

impl Peers for Alone {
    fn join<T, R: Reducer<T>>(&self, _reducer: R, own: Result<R::State>) -> Result<R::State> {
        own
    }
}

/// The terms of an estimate, by part and item, if its kernel cannot run again.
type KeptTerms = Option<View<f64, 2>>;

impl Space {
    /// [`parallel_reduce`](Self::parallel_reduce), over the items of all `peers`. Each part that the reducer's
    /// estimator has is rounded once.
    #[doc(hidden)]
    pub fn parallel_reduce_among<P: Policy, T, R: Reducer<T>, E: Reducer<T, Output = R::Output>>(
        &self,
        peers: &impl Peers,
        label: &str,
        policy: P,
        (reducer, estimator): (R, E),
        kernel: Kernel<P::Index, T, impl Body>,
    ) -> Result<R::Output> {
        let kernel = policy.numbered(kernel);
        if const { E::DOUBTFUL_PARTS == 0 } {
            let own = self.reduce_once(label, policy, Unfinished(reducer), kernel);
            return peers.join(reducer, own).map(|state| reducer.finish(state));
        }
        let domain = policy.domain().map_err(|reason| Error::invalid(format!("cannot launch `{label}`: {reason}")));
        let mut kept = None;
        let (mut result, estimate) = if const { size_of::<E::State>() > SMALL_ESTIMATE }
            && !peers.join(All, Ok(can_lower(estimator, kernel)))?
        {
            let own = domain
                .clone()
                .and_then(|domain| self.first_pass(label, domain, (reducer, estimator), kernel, &mut kept));
            (reducer.finish(peers.join(reducer, own)?), None)
        } else {
            let own = domain
                .clone()
                .and_then(|domain| self.first_pass(label, domain, (estimator, estimator), kernel, &mut kept));
            let state = peers.join(estimator, own)?;
            (estimator.finish(state), Some(state))
        };
        let is_in_doubt = |&part: &usize| estimate.as_ref().is_none_or(|state| !estimator.is_certain(state, part));
        let domain = domain?;
        for part in (0..E::DOUBTFUL_PARTS).filter(is_in_doubt) {
            let own = match &kept {
                Some(terms) => self.sum_terms(label, terms.extent(1), kernel!(|item| terms[[part, item]])),
                None => self.sum_points(label, domain, kernel!(|index| estimator.part_of(&kernel.call(index), part))),
            };
            estimator.mend(&mut result, part, &peers.join::<f64, _>(ExactSum, own)?);
        }
        Ok(result)
    }

    /// A `parallel_reduce_then` by way of the host. That wait costs far less than a long number for every item.
    pub(super) fn reduce_exactly_then<P: Policy, T, R: Reducer<T>>(
        &self,
        label: &str,
        policy: P,
        reducer: R,
        kernel: Kernel<P::Index, T, impl Body>,
        then: Kernel<R::Output, (), impl Body>,
    ) -> Result<()> {
        let with = |result: R::Output| kernel!(move |_: usize| then.call(result));
        let stand_in = (with(blank()),);
        let second = self.prepare(label, 0..1usize, &stand_in, ParallelPattern::For)?;
        let result = self.parallel_reduce(label, policy, reducer, kernel).inspect_err(|error| {
            if error.kind() == ErrorKind::Fault {
                let written = second.statuses().filter(|&(_, usage)| usage != Usage::Read);
                written.for_each(|(status, _)| self.backend().poison(status, error));
            }
        })?;
        self.parallel_for(label, 0..1usize, with(result))
    }

    /// Runs the kernel once with `reducer`, and keeps the parts that `estimator` has if it cannot run again.
    fn first_pass<I: Point, T, R: Reducer<T>, E: Reducer<T>>(
        &self,
        label: &str,
        domain: Domain,
        (reducer, estimator): (R, E),
        kernel: Kernel<I, T, impl Body>,
        kept: &mut KeptTerms,
    ) -> Result<R::State> {
        let (policy, reducer) = (|| Resolved::<I>::new(domain), Unfinished(reducer));
        let pattern = ParallelPattern::Reduce(folding::<Unfinished<R>, T>());
        if !has_effects(&self.prepare(label, policy(), &(kernel, reducer, ()), pattern)?.plan.program) {
            return self.reduce_once(label, policy(), reducer, kernel);
        }
        let (terms, numbering) =
            (kept.insert(self.room_for_terms(label, E::DOUBTFUL_PARTS, &domain)?), Numbering::of(&domain));
        let keeping = kernel!(|index: I| {
            let (item, ordinal) = (kernel.call(index), Ordinal::ordinal(index, numbering));
            for part in 0..E::DOUBTFUL_PARTS {
                terms[[part, ordinal]] = estimator.part_of(&item, part);
            }
            item
        });
        self.reduce_once(label, policy(), reducer, keeping)
    }

    fn room_for_terms(&self, label: &str, parts: usize, domain: &Domain) -> Result<View<f64, 2>> {
        let shape = [parts, domain.count as usize];
        View::allocate(self, &format!("terms of {label}"), shape, Layout::Right, AllocInit::Uninitialised).map_err(
            |cause| {
                let advice =
                    "an exact sum keeps the terms of a kernel that writes or prints; do that in a launch of its own";
                let kind = cause.kind();
                match kind {
                    ErrorKind::OutOfMemory | ErrorKind::InvalidInput => {
                        Error::new(kind, format!("cannot launch `{label}`: {cause}: {advice}"))
                    }
                    _ => cause,
                }
            },
        )
    }

    fn sum_points<I: Point>(&self, label: &str, domain: Domain, term: Kernel<I, f64, impl Body>) -> Result<SumOfF64> {
        if const { matches!(I::ARGUMENT, Argument::Team) } {
            self.reduce_once(label, Resolved::new(domain), Unfinished(ExactSum), term)
        } else {
            let numbering = Numbering::of(&domain);
            self.sum_terms(label, domain.count as usize, kernel!(|item| term.call(I::with_ordinal(item, numbering))))
        }
    }

    /// A join of long numbers is slow, so each iteration adds many terms to one in place. Neighbouring iterations take
    /// neighbouring terms, as a GPU's loads need.
    fn sum_terms(&self, label: &str, count: usize, term: Kernel<usize, f64, impl Body>) -> Result<SumOfF64> {
        let partial_sum = kernel!(|iteration: usize| {
            let first = iteration / LANES * (LANES * TERMS_PER_ITERATION) + iteration % LANES;
            let mut sum = <SumOfF64 as Accumulator<f64>>::of_nothing();
            for step in 0..count.saturating_sub(first).div_ceil(LANES).min(TERMS_PER_ITERATION) {
                sum.absorb(term.call(first + step * LANES));
            }
            sum
        });
        let merge = kernel!(|left: SumOfF64, right: SumOfF64| <SumOfF64 as Accumulator<f64>>::merged(left, right));
        let reducer = Join::new(Reducer::<f64>::identity(&ExactSum), merge);
        self.reduce_once(label, 0..count.div_ceil(LANES * TERMS_PER_ITERATION) * LANES, reducer, partial_sum)
    }
}

fn can_lower<I: Point, T, R: Reducer<T>>(reducer: R, kernel: Kernel<I, T, impl Body>) -> bool {
    plan_of::<I, _>(
        &(kernel, Unfinished(reducer), ()),
        ParallelPattern::Reduce(folding::<Unfinished<R>, T>()),
        NonFinite::Allowed,
    )
    .is_ok()
}

/// Whether a second run would show. Scratch does not outlive a launch.
fn has_effects(program: &Program) -> bool {
    let mut prints = false;
    program.walk(&mut |statement| prints |= matches!(statement, Statement::Print { .. }));
    prints || program.views.iter().any(|view| view.written && !view.scratch)
}

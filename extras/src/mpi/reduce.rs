//! Reductions across ranks.

use einkorn_core::backend::fault;

use super::{Ranks, tree, type_names};
use crate::{Body, Error, ErrorKind, Kernel, Peers, Policy, Reducer, Result, Space};

impl Ranks {
    /// What `reducer` makes of one `item` from each rank. Every rank calls it, and gets the same bits.
    ///
    /// Neighbouring ranks are joined first, then neighbouring pairs, and so on, with the lower ranks on
    /// the left. So the order depends on the number of ranks alone.
    ///
    /// ```no_run
    /// use einkorn::prelude::*;
    ///
    /// einkorn::mpi::run(|ranks| -> einkorn::Result<()> {
    ///     let seconds: f64 = 1.0 + ranks.rank() as f64;
    ///     let (total, slowest) = ranks.reduce((Sum, MaxLoc), (seconds, (seconds, ranks.rank())))?;
    ///     println!("{total} s in all, and the most was {slowest:?}");
    ///     Ok(())
    /// })?;
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the ranks differ in their reducers or types, or if the operator of a `Join` faults or captures
    /// a view. Every rank gets the same error.
    pub fn reduce<T, R: Reducer<T>>(&self, reducer: R, item: T) -> Result<R::Output> {
        let reduction = Reduction { ranks: self, label: "reduce", doing: description::<T, R>() };
        reduction.join(reducer, Ok(reducer.lift(item))).map(|state| reducer.finish(state))
    }

    /// [`Space::parallel_reduce`] over the items of all ranks. Every rank calls it, with a space, a policy
    /// and a kernel of its own, and gets the same bits.
    ///
    /// Each rank reduces its items, of which it may have none, and the ranks are then joined as in
    /// [`reduce`](Self::reduce). Here a `Sum` of `f32`s or `f64`s, or of arrays of them, is an [`ExactSum`](crate::ExactSum), so
    /// it is the same on any number of ranks, however they split the items. It can differ from what a `Space` gives for `Sum`.
    ///
    /// ```no_run
    /// use einkorn::prelude::*;
    ///
    /// einkorn::mpi::run(|ranks| -> einkorn::Result<()> {
    ///     let (space, first) = (ranks.default_space()?, 100 * ranks.rank());
    ///     let height = kernel!(|i: usize| ((i as f64).sin(), i));
    ///     let lowest = ranks.parallel_reduce(&space, "lowest", first..first + 100, MinLoc, height)?;
    ///     println!("{lowest:?}");
    ///     Ok(())
    /// })?;
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `reduce`, or if the launch fails on any rank. Every rank gets the same error.
    pub fn parallel_reduce<P: Policy, T, R: Reducer<T>, B: Body>(
        &self,
        space: &Space,
        label: &str,
        policy: P,
        reducer: R,
        kernel: Kernel<P::Index, T, B>,
    ) -> Result<R::Output> {
        let is_exact = <R::Exact as Reducer<T>>::Estimator::DOUBTFUL_PARTS != 0;
        let doing = description::<T, R>() + if is_exact { ", rounding once" } else { "" };
        space.parallel_reduce_among(
            &Reduction { ranks: self, label, doing },
            label,
            policy,
            (reducer, reducer.exact().estimator()),
            kernel,
        )
    }
}

/// What a reduction does, in words that ranks compare.
fn description<T, R: Reducer<T>>() -> String {
    format!("reduces by `{}` to `{}`", type_names::of_reducer::<R>(), type_names::of_value::<R::Output>())
}

/// One call of a reduction, on every rank.
struct Reduction<'a> {
    ranks: &'a Ranks,
    label: &'a str,
    doing: String,
}

impl Peers for Reduction<'_> {
    fn join<T, R: Reducer<T>>(&self, reducer: R, mut own: Result<R::State>) -> Result<R::State> {
        if R::HOLDS_VIEWS {
            let message = "ranks are joined on the host, so a `Join` cannot capture a view; capture an array";
            own = Err(Error::new(ErrorKind::InvalidInput, message.to_owned()));
        }
        let join = |mut left: R::State, right: R::State| -> Result<R::State> {
            fault::catch(|| left = reducer.join(left, right))
                .map_err(|payload| fault::to_error(self.label, &*payload))?;
            Ok(left)
        };
        tree::combine(&self.ranks.engine, &self.doing, own, join)
    }
}

//! `parallel_for`.

use std::ops::Range;

use einkorn_frontend::ParallelPattern;

use super::native::Native;
use super::scatter;
use crate::capture::written_views;
use crate::policy::{Point, run_at, runs};
use crate::space::{CaptureStore, Domain, ForCode, NativeCode, NativeFor, ScatterCopy, Usage};
use crate::{Body, Kernel, Layout, Policy, Result, Space};

impl Space {
    /// Runs `kernel` once for each index of `policy`, in parallel. `label` names it in errors.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::cpu();
    /// let mut squares = View::<usize, 1>::zeros(&space, "squares", [4])?;
    /// space.parallel_for("square", 0..4, kernel!(|i| squares[i] = i * i))?;
    /// assert_eq!(squares.to_vec()?, [0, 1, 4, 9]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the policy is illegal, if a captured view is in other memory or is poisoned, or if the
    /// kernel faults. On a GPU, a fault comes from the next call that waits.
    pub fn parallel_for<P: Policy, B: Body>(
        &self,
        label: &str,
        policy: P,
        kernel: Kernel<P::Index, (), B>,
    ) -> Result<()> {
        self.parallel_for_with_usage(label, policy, Usage::Write, kernel)
    }

    /// A `parallel_for` that says how the kernel uses the views that it writes.
    #[inline(never)]
    pub(crate) fn parallel_for_with_usage<P: Policy, B: Body>(
        &self,
        label: &str,
        policy: P,
        write_usage: Usage,
        kernel: Kernel<P::Index, (), B>,
    ) -> Result<()> {
        let captures = (policy.numbered(kernel),);
        let mut launch = self.prepare(label, policy, &captures, ParallelPattern::For)?;
        (launch.write_usage, launch.domain.reversed) = (write_usage, launch.first_index_is_fastest());
        let takes_copies = scatter::allows_copies(&launch, &|| written_views(&captures));
        let native = Loop { native: Native::new(&launch, &captures), takes_copies };
        // SAFETY: the kernel holds the borrows, and `prepare` has checked where its views are.
        unsafe { self.dispatch(&launch, NativeCode::For(&native)) }
    }
}

struct Loop<'a, P, B> {
    native: Native<'a, (Kernel<P, (), B>,)>,
    takes_copies: bool,
}

impl<P: Point, B: Body> ForCode for Loop<'_, P, B> {
    unsafe fn run(&self, part: &Domain, items: Range<u64>, copies: &[ScatterCopy]) {
        // SAFETY: the caller's promise, and `allows_copies` has checked that any copies fit. The kernel cannot
        // keep its argument.
        unsafe {
            self.native.run::<P>(
                copies,
                #[inline(always)]
                |(kernel,), team| {
                    runs::<P>(
                        part,
                        if part.reversed { Layout::Left } else { Layout::Right },
                        items,
                        #[inline(always)]
                        |run| {
                            run.for_each(
                                team,
                                #[inline(always)]
                                |point| run_at(point, kernel),
                            )
                        },
                    );
                },
            );
        }
    }
}

impl<P: Point, B: Body> NativeFor for Loop<'_, P, B> {
    fn takes_copies(&self) -> bool {
        self.takes_copies
    }

    fn store_in<'a>(&'a self, store: &mut CaptureStore<'a>) -> &'a dyn NativeFor {
        store.heap.alloc(Loop { native: self.native.with_stored_captures(store), takes_copies: self.takes_copies })
    }
}

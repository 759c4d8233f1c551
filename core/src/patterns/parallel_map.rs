//! `parallel_map`, which is a `parallel_for` that stores what its kernel returns.

use std::array::from_fn;

use crate::library::cast;
use crate::policy::{Index, Point, Resolved};
use crate::space::AllocInit;
use crate::{Body, Element, Error, Kernel, Layout, Policy, Result, Space, TeamHandle, View, function, kernel};

impl Space {
    /// Runs `kernel` once for each index of `policy`, and gathers what it returns in a new row-major
    /// view with the policy's extents and the label `label`. Over a `Team`, each team returns one value.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let halves: View<f32, 1> = einkorn::cpu().parallel_map("halves", 1..4, kernel!(|i| i as f32 * 0.5))?;
    /// assert_eq!(halves.to_vec()?, [0.5, 1.0, 1.5]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`parallel_for`](Self::parallel_for) and [`View::zeros`].
    pub fn parallel_map<P: Policy, T: Element, B: Body, const N: usize>(
        &self,
        label: &str,
        policy: P,
        kernel: Kernel<P::Index, T, B>,
    ) -> Result<View<T, N>>
    where
        P::Index: Position<N>,
    {
        let kernel = policy.numbered(kernel);
        let domain = policy.domain().map_err(|reason| Error::invalid(format!("cannot launch `{label}`: {reason}")))?;
        let first = from_fn(|dimension| domain.first[dimension] as i64);
        let shape = from_fn(|dimension| domain.extents[dimension] as usize);
        let mut results = View::allocate(self, label, shape, Layout::Right, AllocInit::Uninitialised)?;
        let policy = Resolved::new(domain);
        self.parallel_for(label, policy, kernel!(|index| results[index.position(first)] = kernel.call(index)))?;
        Ok(results)
    }
}

/// A point whose results fill a view of rank `N`.
#[function(builtin)]
pub trait Position<const N: usize>: Point {
    /// The point's position in a domain that starts at `first`.
    fn position(self, first: [i64; N]) -> [usize; N];
}

#[function(builtin)]
impl<I: Index> Position<1> for I {
    fn position(self, first: [i64; 1]) -> [usize; 1] {
        [cast::<i64, I>(self).wrapping_sub(first[0]) as usize]
    }
}

#[function(builtin)]
impl<I: Index, const N: usize> Position<N> for [I; N] {
    fn position(self, first: [i64; N]) -> [usize; N] {
        from_fn(|dimension| self[dimension].position([first[dimension]])[0])
    }
}

#[function(builtin)]
impl Position<1> for &'static TeamHandle {
    fn position(self, _first: [i64; 1]) -> [usize; 1] {
        [self.league_rank()]
    }
}

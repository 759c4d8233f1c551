//! Code that draws no warning outside a kernel, and so draws none in one.

use grain::prelude::*;

/// A point in phase space.
#[derive(Clone, Copy, Debug, Value)]
pub struct State {
    p: f64,
    q: f64,
    /// The number of steps so far.
    pub steps: u32,
}

/// Patterns that leave fields out.
///
/// # Errors
///
/// If the states are not in `space`.
pub fn energy(space: &Space, s: &ViewRef<State, 1>) -> grain::Result<f64> {
    let of_one = kernel!(|e: usize| {
        let State { p, q, .. } = s[e];
        let State { steps, .. } = &s[e];
        match s[e] {
            State { p: mass, steps: 0, .. } => mass,
            State { mut p, .. } if *steps > 9 => {
                p += q;
                p
            }
            State { .. } => p * p + q * q,
        }
    });
    space.parallel_reduce("energy", 0..s.len(), Sum, of_one)
}

/// The same in a function.
#[grain::function]
#[must_use]
pub fn action(s: &ViewRef<State, 1>, e: usize) -> f64 {
    let State { p, q, .. } = s[e];
    p * q
}

mod helpers {
    #[grain::function]
    pub(super) fn half(x: f64) -> f64 {
        x / 2.0
    }

    #[grain::function]
    pub(super) fn third(x: f64) -> f64 {
        x / 3.0
    }

    #[grain::function]
    pub(super) trait Cubed: Copy {
        fn cubed(self) -> Self;
    }

    #[grain::function]
    impl Cubed for f64 {
        fn cubed(self) -> f64 {
            self * self * self
        }
    }

    pub(super) const TWO: f64 = 2.0;
}

/// Each import is used only in a kernel.
#[must_use]
pub fn imports() -> Kernel<f64, f64, impl Body> {
    use std::array::from_fn;
    use std::cmp::{self, Ordering};
    use std::f64::consts::PI;
    use std::mem::{self, swap};
    use std::ops::{Add, Neg};

    use helpers::{half, third, Cubed, TWO};
    use num_traits::{FloatConst, One, ToPrimitive, Zero};

    kernel!(|x: f64| {
        let [mut a, mut b]: [f64; 2] = from_fn(|_| half(x).cubed() * TWO * PI).map(third);
        swap(&mut a, &mut b);
        let old = mem::replace(&mut a, f64::one() + f64::E());
        let count = cmp::max(1, x.to_i32().unwrap_or(0));
        if a.total_cmp(&b) == Ordering::Less || x.is_zero() {
            old.add(a).neg()
        } else {
            f64::from(count)
        }
    })
}

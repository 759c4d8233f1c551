//! The traits of std and num-traits whose methods kernels have. Probes import them, to find out whether a name that
//! is spelled like one of them, or like one of their methods, means something else.

pub use std::clone::Clone;
pub use std::cmp::{Ord, PartialEq, PartialOrd};
pub use std::convert::{From, Into};
pub use std::default::Default;
pub use std::iter::{Product, Sum};
pub use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign, Index, IndexMut,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

pub use num_traits::{Float, FloatConst, One, ToPrimitive, Zero};

/// Only kernels have these methods, so any other method of such a name is the user's.
pub trait SpecialFunctions<T>: Sized {
    fn erf(self) -> T {
        unreachable!("probes never run")
    }

    fn erfc(self) -> T {
        unreachable!("probes never run")
    }

    fn gamma(self) -> T {
        unreachable!("probes never run")
    }

    fn ln_gamma(self) -> (T, i32) {
        unreachable!("probes never run")
    }
}

impl<T: super::Real> SpecialFunctions<T> for T {}
impl<T: super::Real> SpecialFunctions<T> for &T {}

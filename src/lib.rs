#![doc = include_str!("../README.md")]

#[doc = include_str!("../docs/algorithms.md")]
pub mod algorithms {
    pub use einkorn_extras::algorithms::*;
}
#[doc = include_str!("../docs/collections.md")]
pub mod collections {
    pub use einkorn_extras::collections::*;
}
#[doc = include_str!("../docs/flow.md")]
pub mod flow {
    pub use einkorn_extras::flow::*;
}
#[cfg(feature = "io")]
#[doc = include_str!("../docs/files.md")]
pub mod io {
    pub use einkorn_io::*;
}
#[doc = include_str!("../docs/iterators.md")]
pub mod iter {
    pub use einkorn_extras::iter::*;
}
#[cfg(feature = "linalg")]
#[doc = include_str!("../docs/linalg.md")]
pub mod linalg {
    pub use einkorn_linalg::*;
}
#[cfg(feature = "mpi")]
pub mod mpi;
pub mod parity;
#[cfg(feature = "python")]
pub mod python;
mod spaces;

#[doc(inline)]
pub use einkorn_core::reflect;
pub use einkorn_core::{
    All, Any, Arithmetic, BitAnd, BitOr, BitXor, Body, Capture, DeviceInfo, Dual, Element, Error, ErrorKind, ExactSum,
    Index, Join, Kernel, Layout, Max, MaxLoc, MdRange, Min, MinLoc, MinMax, NestedPolicy, Policy, Prefix, Product,
    Range, ReadOnly, Real, Reducer, Result, Scratch, Space, Sum, Team, TeamHandle, TeamThreadRange, TeamVectorRange,
    ThreadVectorRange, Value, View, ViewIndex, ViewRef, on_device,
};
pub use einkorn_core::{
    Deferred, ForeignView, HostView, OffsetView, Parameter, RawStream, Recording, Row, Selection, Strided, Subview,
    SubviewMut, ViewList,
};
#[cfg(feature = "ndarray")]
#[doc(inline)]
pub use einkorn_extras::ndarray;
#[doc(inline)]
pub use einkorn_extras::random;
/// Lets a kernel borrow a struct of views and values whole.
///
/// ```
/// use einkorn::prelude::*;
///
/// #[derive(Capture)]
/// struct Csr {
///     ptr: View<u32, 1>,
/// }
///
/// #[einkorn::function]
/// impl Csr {
///     fn row_len(&self, r: usize) -> u32 {
///         self.ptr[r + 1] - self.ptr[r]
///     }
/// }
///
/// let space = einkorn::cpu();
/// let matrix = Csr { ptr: View::from_slice(&space, "ptr", [3], &[0, 2, 7])? };
/// assert_eq!(space.parallel_reduce("widest", 0..2, Max, kernel!(|r| matrix.row_len(r)))?, 5);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub use einkorn_macros::Capture;
/// Makes a `Copy` struct or enum of values a [`Value`](trait@Value), which kernels can make, capture and return.
///
/// ```
/// use einkorn::prelude::*;
///
/// #[derive(Clone, Copy, Value)]
/// struct Gas {
///     gamma: f64,
/// }
///
/// let gas = Gas { gamma: 1.5 };
/// assert_eq!(einkorn::cpu().parallel_reduce("sum", 0..4, Sum, kernel!(|_| gas.gamma))?, 6.0);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub use einkorn_macros::Value;
/// Lets kernels call a function, the methods of an `impl` block, or those of a trait.
///
/// The code stays callable from ordinary Rust, and gives the same bits there.
///
/// ```
/// use einkorn::prelude::*;
///
/// #[einkorn::function]
/// fn cube<T: Real>(x: T) -> T {
///     x * x * x
/// }
///
/// assert_eq!(einkorn::cpu().parallel_reduce("cubes", 0..3, Sum, kernel!(|i| cube(i as f64)))?, 9.0);
/// assert_eq!(cube(2.0f32), 8.0);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub use einkorn_macros::function;
/// Makes a [`Kernel`], which runs on any space, from a closure.
///
/// Captures are implicit, and go by field. A view is borrowed mutably if the body assigns through it,
/// puts it under `&mut`, or calls an `atomic_*` method on it. All else is borrowed shared, and is
/// copied by each launch.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let mut y = View::<f64, 1>::zeros(&space, "y", [3])?;
/// let a = 2.0;
/// space.parallel_for("ramp", 0..3, kernel!(|i| y[i] = a * i as f64))?;
/// assert_eq!(y.to_vec()?, [0.0, 2.0, 4.0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub use einkorn_macros::kernel;
/// Tells kernels about a type of another crate, or about methods that such a type has.
///
#[doc = include_str!("../docs/remote.md")]
pub use einkorn_macros::remote;
pub use spaces::{cpu, cpu_with_code, cpu_with_threads, cuda, default_space, opencl, space, spaces};

#[doc(hidden)]
pub use einkorn_core::support as __private;
#[doc(hidden)]
pub use einkorn_rayon::CpuCode;

/// What most programs need: spaces, views, `kernel!`, the derives, policies and reducers.
pub mod prelude {
    pub use crate::flow::Spawn as _;
    pub use crate::iter::{RangeParIter as _, ViewParIter as _};
    pub use crate::{
        All, Any, BitAnd, BitOr, BitXor, Body, Capture, ExactSum, Join, Kernel, Layout, Max, MaxLoc, MdRange, Min,
        MinLoc, MinMax, Product, Range, Real, Scratch, Space, Sum, Team, TeamHandle, TeamThreadRange, TeamVectorRange,
        ThreadVectorRange, Value, View, ViewRef, kernel,
    };
    pub use crate::{Row, Strided, Subview, SubviewMut};
}

/// A kernel cannot make a value that has a `Drop`:
///
/// ```compile_fail,E0080
/// use einkorn::prelude::*;
///
/// #[derive(Capture)]
/// struct Guard(usize);
///
/// impl Drop for Guard {
///     fn drop(&mut self) {}
/// }
///
/// einkorn::cpu().parallel_for("guard", 0..1, kernel!(|i| { let _guard = Guard(i); })).unwrap();
/// ```
///
/// A type that kernels can use cannot have a `Deref`:
///
/// ```compile_fail,E0119
/// #[derive(Clone, Copy, einkorn::Value)]
/// struct Metres(f64);
///
/// impl std::ops::Deref for Metres {
///     type Target = f64;
///
///     fn deref(&self) -> &f64 {
///         &self.0
///     }
/// }
/// ```
///
/// A dual number has no atomic that would need all its parts at once:
///
/// ```compile_fail,E0080
/// use einkorn::prelude::*;
///
/// let mut x = View::<einkorn::Dual<f64, 1>, 1>::zeros(&einkorn::cpu(), "x", [1]).unwrap();
/// einkorn::cpu().parallel_for("max", 0..1, kernel!(|i| _ = x.atomic_max(i, einkorn::Dual::constant(1.0)))).unwrap();
/// ```
///
/// The fields of another crate's type must be in their order:
///
/// ```compile_fail,E0080
/// #[einkorn::remote(num_complex::Complex<f64>)]
/// struct Swapped {
///     im: f64,
///     re: f64,
/// }
///
/// Swapped::from_fields(1.0, 2.0);
/// ```
///
/// Its methods must have their signatures:
///
/// ```compile_fail,E0308
/// #[einkorn::remote(trait MoreMethods)]
/// impl u32 {
///     fn checked_ilog2(self) -> u32 {
///         self
///     }
/// }
/// ```
#[cfg(doctest)]
mod refusals {}

/// The manual's examples are tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/derivatives.md")]
    mod derivatives {}
    #[doc = include_str!("../docs/ecosystem.md")]
    mod ecosystem {}
    #[cfg(all(feature = "glam", feature = "half", feature = "nalgebra"))]
    #[doc = include_str!("../docs/numbers.md")]
    mod numbers {}
    #[doc = include_str!("../docs/recording.md")]
    mod recording {}
    #[doc = include_str!("../docs/faults.md")]
    mod faults {}
    #[doc = include_str!("../docs/kokkos.md")]
    mod kokkos {}
    #[doc = include_str!("../docs/tutorial.md")]
    mod tutorial {}
    #[doc = include_str!("../docs/language.md")]
    mod language {}
    #[doc = include_str!("../docs/patterns.md")]
    mod patterns {}
    #[doc = include_str!("../docs/views.md")]
    mod views {}
}

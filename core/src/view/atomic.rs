//! Atomic operations on the elements of views and scratch.

use einkorn_frontend::Intrinsic;
use einkorn_ir::{AtomicOp, BinaryOp};
use num_complex::Complex;

use super::relaxed_copy::Shared;
use super::{Element, OfValue, ViewAccess, ViewIndex, ViewRef};
use crate::fault::Site;
use crate::library::{Integer, Number, NumberMethods, Real};
use crate::{exact, function};

/// A number, or a complex number, whose parts are then added one at a time.
#[function(builtin)]
#[diagnostic::on_unimplemented(message = "`atomic_add` takes numbers and complex numbers, not `{Self}`")]
pub trait Addend: Element {
    fn opposite(self) -> Self;
}

pub trait AddInPlace: Copy {
    /// Gives `addend` to the exact sums of the view that starts at `data`, if it has them now.
    ///
    /// # Safety
    ///
    /// `place` is in an element of that view, and may be written.
    unsafe fn add_exactly(data: *mut u8, place: Shared, addend: Self) -> bool;

    /// # Safety
    ///
    /// `place` is valid and aligned. If `shared`, other threads reach it only through atomics, and otherwise not at
    /// all.
    unsafe fn add_in_place(place: Shared, addend: Self, shared: bool) -> Self;
}

#[function(builtin)]
impl<T: Number> Addend for T {
    fn opposite(self) -> T {
        crate::library::wrapping_sub(crate::library::cast::<T, f64>(-0.0), self)
    }
}

#[function(builtin)]
impl<T: Real> Addend for Complex<T> {
    fn opposite(self) -> Self {
        -self
    }
}

impl<T: Number> AddInPlace for T {
    #[inline(always)]
    unsafe fn add_exactly(data: *mut u8, place: Shared, addend: T) -> bool {
        let offset = (place.at(0).addr() - data.addr()) / size_of::<T>();
        // SAFETY: the caller's promise.
        !T::IS_INTEGER && unsafe { exact::add(data, T::SCALAR, offset, addend.cast_to()) }
    }

    #[inline(always)]
    unsafe fn add_in_place(place: Shared, addend: T, shared: bool) -> T {
        let place = place.at(0).cast::<T>();
        // SAFETY: the caller's promise.
        unsafe {
            if shared && T::IS_INTEGER {
                T::add_integer_relaxed(place, addend)
            } else {
                update(place, shared, |old| old.operation(BinaryOp::Add, addend))
            }
        }
    }
}

impl<T: Real> AddInPlace for Complex<T> {
    #[inline(always)]
    unsafe fn add_exactly(data: *mut u8, place: Shared, addend: Self) -> bool {
        // SAFETY: the caller's promise covers both parts.
        unsafe { T::add_exactly(data, place, addend.re) && T::add_exactly(data, place.after::<T>(), addend.im) }
    }

    #[inline(always)]
    unsafe fn add_in_place(place: Shared, addend: Self, shared: bool) -> Self {
        // SAFETY: the caller's promise covers both parts.
        unsafe {
            Self::new(T::add_in_place(place, addend.re, shared), T::add_in_place(place.after::<T>(), addend.im, shared))
        }
    }
}

/// # Safety
///
/// The requirements of `AddInPlace::add_in_place` hold.
#[inline(always)]
unsafe fn update<T: Number>(place: *mut T, shared: bool, change: impl Fn(T) -> T) -> T {
    // SAFETY: the caller's promise.
    unsafe { if shared { T::update_relaxed(place, change) } else { place.replace(change(place.read())) } }
}

impl<T: Number, const N: usize> ViewRef<T, N> {
    #[inline(always)]
    fn update(&mut self, site: Site, index: impl ViewIndex<N>, change: impl Fn(T) -> T) -> T {
        // SAFETY: invariants 1 and 5.
        unsafe { update(self.raw.locate(site, index.into_array()), self.raw.access.is_atomic(), change) }
    }
}

/// Atomic operations work in kernels only, and are relaxed: they order no other access. Each gives the element's old
/// value. Integer arithmetic wraps.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let mut bins = View::<u32, 1>::zeros(&space, "bins", [3])?;
/// space.parallel_for("bin", 0..100, kernel!(|i| { bins.atomic_add(i % 3, 1); }))?;
/// assert_eq!(bins.to_vec()?, [34, 33, 33]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[function]
impl<T: Element, const N: usize> ViewRef<T, N> {
    /// Adds to an element. The two parts of a complex number are added separately.
    ///
    /// If a launch only adds to a view of floats, and ignores the old values, each element ends as the exact sum of its
    /// first value and its terms, rounded once. So does scratch that a nested loop only adds to.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::Add))]
    pub fn atomic_add(&mut self, index: impl ViewIndex<N>, value: T) -> T
    where
        T: AddInPlace,
    {
        let place = Shared::element(self.raw.locate::<T>(site, index.into_array()), self.raw.pitch::<T>());
        // SAFETY: invariants 1 and 3.
        if unsafe { T::add_exactly(self.raw.data, place, value) } {
            // Sums are exact only where the old value is ignored.
            value
        } else {
            let (element, shared) = match self.raw.access {
                ViewAccess::Atomic { scatter_copy: Some(copy) } => {
                    (copy.as_ptr().wrapping_add(place.element.addr() - self.raw.data.addr()), false)
                }
                access => (place.element, access.is_atomic()),
            };
            // SAFETY: invariants 1, 5 and 6.
            unsafe { T::add_in_place(Shared { element, ..place }, value, shared) }
        }
    }

    /// Subtracts from an element.
    #[track_caller]
    pub fn atomic_sub(&mut self, index: impl ViewIndex<N>, value: T) -> T
    where
        T: AddInPlace + Addend,
    {
        self.atomic_add(index, value.opposite())
    }
}

#[function]
impl<T: Number, const N: usize> ViewRef<T, N> {
    /// Keeps the lower of an element and `value`, by the rules of `Min`.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::Min))]
    pub fn atomic_min(&mut self, index: impl ViewIndex<N>, value: T) -> T {
        self.update(site, index, |old| old.operation(BinaryOp::Min, value))
    }

    /// Keeps the higher of an element and `value`, by the rules of `Max`.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::Max))]
    pub fn atomic_max(&mut self, index: impl ViewIndex<N>, value: T) -> T {
        self.update(site, index, |old| old.operation(BinaryOp::Max, value))
    }

    /// Replaces an element.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::Swap))]
    pub fn atomic_swap(&mut self, index: impl ViewIndex<N>, value: T) -> T {
        self.update(site, index, |_| value)
    }

    /// Replaces an element by `new` if it has the bits of `expected`. Gives the old value, which has those bits if the
    /// element was replaced.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::CompareExchange))]
    pub fn atomic_compare_exchange(&mut self, index: impl ViewIndex<N>, expected: T, new: T) -> T {
        self.update(site, index, |old| if old.has_bits_of(expected) { new } else { old })
    }

    /// Reads an element that other iterations may be changing.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::Load))]
    pub fn atomic_load(&mut self, index: impl ViewIndex<N>) -> T {
        *self.__at(site, index).read(OfValue)
    }

    /// Writes an element that other iterations may be using.
    #[track_caller]
    pub fn atomic_store(&mut self, index: impl ViewIndex<N>, value: T) {
        self.atomic_swap(index, value);
    }
}

#[function]
impl<T: Integer, const N: usize> ViewRef<T, N> {
    /// Keeps the bits that both an element and `value` have.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::And))]
    pub fn atomic_and(&mut self, index: impl ViewIndex<N>, value: T) -> T {
        self.update(site, index, |old| old & value)
    }

    /// Sets the bits of `value` in an element.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::Or))]
    pub fn atomic_or(&mut self, index: impl ViewIndex<N>, value: T) -> T {
        self.update(site, index, |old| old | value)
    }

    /// Flips the bits of `value` in an element.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::Xor))]
    pub fn atomic_xor(&mut self, index: impl ViewIndex<N>, value: T) -> T {
        self.update(site, index, |old| old ^ value)
    }
}

//! Atomic operations on the elements of views and scratch.

use std::marker::PhantomData;

use einkorn_frontend::Intrinsic;
use einkorn_ir::{AtomicOp, BinaryOp};
use num_complex::Complex;

use super::relaxed_copy::Shared;
use super::{Element, OfValue, ViewAccess, ViewIndex, ViewRef};
use crate::capture::{Relaxed, ScalarVisitor};
use crate::fault::Site;
use crate::library::{Integer, Number, NumberMethods};
use crate::{exact, function};

/// A value that is made of numbers alone, which are added one at a time.
#[diagnostic::on_unimplemented(
    message = "`atomic_add` cannot add a `{Self}`",
    note = "it takes numbers, and arrays, tuples and structs of numbers"
)]
pub trait Addend: Element {}

#[diagnostic::do_not_recommend]
impl<T: Number> Addend for T {}
impl<T: Addend> Addend for Complex<T> {}
impl<T: Addend, const N: usize> Addend for [T; N] {}
impl<T: ?Sized + Send + Sync + 'static> Addend for PhantomData<T> {}

macro_rules! tuples {
    ($(($($part:ident)*))*) => { $(impl<$($part: Addend),*> Addend for ($($part,)*) {})* };
}

tuples!((A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

/// Changes each number of a plain value on the stack.
trait ChangeNumbers {
    fn change<T: Number>(&self, offset: usize, number: T) -> T;
}

#[inline(always)]
fn changed<T: Addend>(mut value: T, change: impl ChangeNumbers) -> T {
    struct Walk<C>(*mut u8, C);

    impl<C: ChangeNumbers> Walk<C> {
        #[inline(always)]
        fn visit_as<T: Number>(&self, offset: usize) {
            let place = self.0.wrapping_add(offset).cast::<T>();
            // SAFETY: the value has a number of this size here, and any bits are a valid one.
            unsafe { place.write(self.1.change(offset, place.read())) };
        }
    }

    /// Integers wrap, so their signs make no difference.
    impl<C: ChangeNumbers> ScalarVisitor for Walk<C> {
        #[inline(always)]
        fn visit<S: Relaxed>(&mut self, offset: usize) {
            match const { (S::IS_FLOAT, size_of::<S>()) } {
                (true, 4) => self.visit_as::<f32>(offset),
                (true, _) => self.visit_as::<f64>(offset),
                (_, 1) => self.visit_as::<u8>(offset),
                (_, 2) => self.visit_as::<u16>(offset),
                (_, 4) => self.visit_as::<u32>(offset),
                _ => self.visit_as::<u64>(offset),
            }
        }
    }

    const { assert!(T::ENCODING.is_plain, "only numbers can be added") };
    T::each_scalar(0, &mut Walk((&raw mut value).cast(), change));
    value
}

struct Negate;

impl ChangeNumbers for Negate {
    #[inline(always)]
    fn change<T: Number>(&self, _: usize, number: T) -> T {
        T::cast_f64(-0.0).operation(BinaryOp::Sub, number)
    }
}

#[function(builtin)]
#[intrinsic(Intrinsic::Opposite)]
fn opposite<T: Addend>(value: T) -> T {
    changed(value, Negate)
}

/// Adds each number to an element that may be written, and puts the old one in its place.
struct AddTo {
    element: Shared,
    /// The start of the view as the launch has it.
    start: *mut u8,
    access: ViewAccess,
}

impl ChangeNumbers for AddTo {
    #[inline(always)]
    fn change<T: Number>(&self, offset: usize, addend: T) -> T {
        let place = self.element.at(offset);
        let byte = place.addr() - self.start.addr();
        // SAFETY: invariants 1 and 3.
        if !T::IS_INTEGER && unsafe { exact::add(self.start, T::SCALAR, byte / size_of::<T>(), addend.cast_to()) } {
            // Sums are exact only where the old value is ignored.
            return addend;
        }
        let (place, shared) = match self.access {
            ViewAccess::Atomic { scatter_copy: Some(copy) } => (copy.as_ptr().wrapping_add(byte), false),
            access => (place, access.is_atomic()),
        };
        // SAFETY: invariants 1, 5 and 6.
        unsafe {
            if shared && T::IS_INTEGER {
                T::add_integer_relaxed(place.cast(), addend)
            } else {
                update(place.cast(), shared, |old: T| old.operation(BinaryOp::Add, addend))
            }
        }
    }
}

#[function(builtin)]
#[intrinsic(Intrinsic::SameBits)]
fn have_same_bits<T: Number>(a: T, b: T) -> bool {
    a.has_bits_of(b)
}

/// # Safety
///
/// `place` is valid and aligned. If `shared`, other threads reach it only through atomics, and otherwise not at all.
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
    /// Adds to an element. An array, a tuple, a struct or a complex number is added a number at a time.
    ///
    /// If a launch only adds to a view of floats, and ignores the old values, each element ends as the exact sum of its
    /// first value and its terms, rounded once. So does scratch that a nested loop only adds to.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::Add))]
    pub fn atomic_add(&mut self, index: impl ViewIndex<N>, value: T) -> T
    where
        T: Addend,
    {
        let element = Shared::element(self.raw.locate::<T>(site, index.into_array()), self.raw.pitch::<T>());
        changed(value, AddTo { element, start: self.raw.data.wrapping_sub(self.raw.skipped), access: self.raw.access })
    }

    /// Subtracts from an element.
    #[track_caller]
    pub fn atomic_sub(&mut self, index: impl ViewIndex<N>, value: T) -> T
    where
        T: Addend,
    {
        self.atomic_add(index, opposite(value))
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

    /// Replaces an element by what `change` makes of it, and gives the old value. If another iteration gets there first,
    /// `change` runs again.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::cpu();
    /// let mut product = View::from_slice(&space, "product", [], &[1u64])?;
    /// space.parallel_for("multiply", 1..6u64, kernel!(|k| { product.atomic_update([], |old| old * k); }))?;
    /// assert_eq!(product.to_vec()?, [120]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    #[track_caller]
    pub fn atomic_update(&mut self, index: impl ViewIndex<N>, change: impl Fn(T) -> T) -> T {
        let mut old = self.atomic_load(index);
        loop {
            let found = self.atomic_compare_exchange(index, old, change(old));
            if have_same_bits(found, old) {
                return old;
            }
            old = found;
        }
    }

    /// Reads an element that other iterations may be changing.
    #[intrinsic(Intrinsic::Atomic(AtomicOp::Load))]
    pub fn atomic_load(&mut self, index: impl ViewIndex<N>) -> T {
        *self.__at(site, index, PhantomData).read(OfValue::<T>(PhantomData))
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

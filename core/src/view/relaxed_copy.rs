//! Copies out of and into a view that other threads may write, a number at a time, with relaxed atomics.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::ops::Range;

use super::encoded;
use super::soa::part_bytes;
use crate::Value;
use crate::capture::{Relaxed, ScalarVisitor};

/// Finds the numbers in a `T`, which is a part of a plain `Element`.
pub trait Numbers<T>: Copy {
    type Element: Value;

    fn each(self, visitor: &mut impl ScalarVisitor);
}

/// Asks the type itself.
#[derive(Clone, Copy)]
pub struct OfValue<E>(pub(crate) PhantomData<E>);

impl<T: Value, E: Value> Numbers<T> for OfValue<E> {
    type Element = E;

    #[inline(always)]
    fn each(self, visitor: &mut impl ScalarVisitor) {
        T::each_scalar(0, visitor);
    }
}

/// Goes through all the numbers of an `E`, for those of the part that is `offset` bytes into it.
#[derive(Clone, Copy)]
pub struct OfElement<E> {
    pub(super) offset: usize,
    pub(super) element: PhantomData<E>,
}

impl<T, E: Value> Numbers<T> for OfElement<E> {
    type Element = E;

    #[inline(always)]
    fn each(self, visitor: &mut impl ScalarVisitor) {
        E::each_scalar(0, &mut Within { bytes: self.offset..self.offset + size_of::<T>(), visitor });
    }
}

struct Within<'a, V> {
    bytes: Range<usize>,
    visitor: &'a mut V,
}

impl<V: ScalarVisitor> ScalarVisitor for Within<'_, V> {
    #[inline(always)]
    fn visit<S: Relaxed>(&mut self, offset: usize) {
        if self.bytes.contains(&offset) {
            self.visitor.visit::<S>(offset - self.bytes.start);
        }
    }
}

/// A value in a view: an element, or something inside one.
#[derive(Clone, Copy)]
pub struct Shared {
    /// The element's first byte.
    pub(super) element: *mut u8,
    /// The bytes before the value in an element as Rust lays it out.
    pub(super) offset: usize,
    /// The size of the element's parts, and the distance from each to the next.
    pub(super) part_bytes: usize,
    pub(super) pitch: usize,
}

impl Shared {
    /// The element at `first`, of a view with this pitch.
    #[inline(always)]
    pub(super) fn element<T: Value>(first: *mut T, pitch: Option<NonZero<usize>>) -> Self {
        let part_bytes = const { part_bytes::<T>() };
        let pitch = if let Some(pitch) = pitch { pitch.get() } else { part_bytes };
        Self { element: first.cast(), offset: 0, part_bytes, pitch }
    }

    /// The byte at `offset` in the value.
    #[inline(always)]
    pub(super) fn at(self, offset: usize) -> *mut u8 {
        let byte = self.offset.wrapping_add(offset);
        let before = (byte / self.part_bytes).wrapping_mul(self.pitch);
        self.element.wrapping_add(before.wrapping_add(byte % self.part_bytes))
    }
}

/// Copies numbers between an element in a view and one on the stack.
struct RelaxedCopy {
    shared: Shared,
    local: *mut u8,
    stores: bool,
    /// If given, only numbers that differ from these are stored, so other fields are left alone.
    before: Option<*const u8>,
}

impl ScalarVisitor for RelaxedCopy {
    #[inline(always)]
    fn visit<S: Relaxed>(&mut self, offset: usize) {
        // SAFETY: each pointer is to the same type, which has an `S` at this offset; and invariant 5.
        unsafe {
            let (shared, local): (*mut S, *mut S) = (self.shared.at(offset).cast(), self.local.add(offset).cast());
            match self.before {
                _ if !self.stores => local.write(S::load_relaxed(shared)),
                Some(before) if before.add(offset).cast::<S>().read().has_bits_of(local.read()) => {}
                _ => S::store_relaxed(shared, local.read()),
            }
        }
    }
}

/// # Safety
///
/// `shared` is a `T` in a view that is borrowed, and `numbers` are its own.
#[inline(always)]
pub(super) unsafe fn load<T, N: Numbers<T>>(shared: Shared, numbers: N) -> T {
    if const { !N::Element::ENCODING.is_plain } {
        // SAFETY: the caller's promise.
        return unsafe { encoded::load::<N::Element, T>(shared) };
    }
    let mut local: MaybeUninit<T> = MaybeUninit::uninit();
    numbers.each(&mut RelaxedCopy { shared, local: local.as_mut_ptr().cast(), stores: false, before: None });
    // SAFETY: every number in `local` has been written, and by invariant 4 any bits are valid.
    unsafe { local.assume_init() }
}

/// # Safety
///
/// The requirement of `load` holds, and the view is borrowed mutably.
#[inline(always)]
pub(super) unsafe fn store<T, N: Numbers<T>>(shared: Shared, numbers: N, mut local: T, before: Option<&T>) {
    if const { !N::Element::ENCODING.is_plain } {
        // SAFETY: the caller's promise.
        return unsafe { encoded::store::<N::Element, T>(shared, &local, before) };
    }
    let before = before.map(|before| std::ptr::from_ref(before).cast());
    numbers.each(&mut RelaxedCopy { shared, local: (&raw mut local).cast(), stores: true, before });
}

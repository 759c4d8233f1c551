//! `start..` in a kernel.

use std::ops::{Bound, RangeBounds};

use einkorn_frontend::{Intrinsic, ItemsOp, Type};

use super::Integer;
use crate::capture::{Capture, fields};
use crate::fault::{self, Site};
use crate::function;
use crate::space::Arguments;

/// A kernel's `RangeFrom`. Overflow is a fault at the range's site, if overflow checks are on.
pub struct OpenRange<T> {
    next: T,
    site: Site,
}

impl<T> OpenRange<T> {
    #[inline(always)]
    pub fn new(start: T, site: Site) -> Self {
        Self { next: start, site }
    }
}

#[function(builtin)]
impl<T: Integer> OpenRange<T> {
    /// Its start, its step, and a number that means nothing.
    #[intrinsic(Intrinsic::Items(ItemsOp::Progression))]
    pub(crate) fn terms(self) -> (T, T, usize) {
        (self.next, T::UNIT, 0)
    }
}

// SAFETY: the start is its one word. No code outside a kernel can make one, so this only lets a struct hold it.
#[allow(unsafe_code)]
unsafe impl<T: Integer> Capture for OpenRange<T> {
    const WORDS: usize = 1;

    fn ty() -> Type {
        Type::Record(fields(&[("start", 0, T::ty)]))
    }

    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        self.next.gather(into);
    }
}

impl<T> RangeBounds<T> for OpenRange<T> {
    fn start_bound(&self) -> Bound<&T> {
        Bound::Included(&self.next)
    }

    fn end_bound(&self) -> Bound<&T> {
        Bound::Unbounded
    }
}

impl<T: Integer> Iterator for OpenRange<T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        self.nth(0)
    }

    /// Like std's `RangeFrom`, this computes the next number before it gives one, and so overflows one item early.
    #[inline(always)]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        let start = self.next.cast_to::<u64>();
        if self.site.checks_overflow && skipped as u64 >= T::HIGHEST.cast_to::<u64>().wrapping_sub(start) {
            fault::raise(self.site.location, fault::ADD_OVERFLOW);
        }
        let item = start.wrapping_add(skipped as u64);
        self.next = T::cast_u64(item.wrapping_add(1));
        Some(T::cast_u64(item))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

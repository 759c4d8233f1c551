//! Elements that are not plain. A view holds their [encoding](crate::capture::Encoding), which each load decodes, so
//! no race and no fresh memory can make an invalid value.

use std::mem::MaybeUninit;

use einkorn_frontend::Type;
use smallvec::SmallVec;

use super::relaxed_copy::Shared;
use super::transfer::room_on_host;
use crate::capture::{
    NumberSink, NumberSource, Part, PartVisitor, Relaxed, blank, decode, encode, narrow, stored_layout,
};
use crate::{Result, Value};

/// The type of a view of `T`s, with the offsets that they are stored with.
pub(super) fn view_type<T: Value>(rank: usize, scratch: bool) -> Type {
    let (element_bytes, mut element) = (stored_layout::<T>().size(), T::ty());
    if !T::ENCODING.is_plain {
        let (encoded, bytes, _) = element.encoded();
        assert_eq!(bytes, element_bytes, "a value's type and its encoding have the same numbers");
        element = encoded;
    }
    Type::View { element: Box::new(element), element_bytes, rank, scratch }
}

/// The numbers of an element that the thread may reach, from the byte `next` on.
struct Numbers<'a> {
    element: Shared,
    next: usize,
    /// What the numbers were. Those that have not changed are left alone, since other threads may be writing them.
    before: &'a [u64],
}

impl Numbers<'_> {
    #[inline(always)]
    fn advance(&mut self, bytes: usize) -> *mut u8 {
        self.next += bytes;
        self.element.at(self.next - bytes)
    }
}

impl NumberSource for Numbers<'_> {
    #[inline(always)]
    fn take(&mut self, bytes: usize) -> u64 {
        let place = self.advance(bytes);
        // SAFETY: the encoding has a number of this size here; and invariants 1 and 5.
        unsafe {
            match bytes {
                1 => u8::load_relaxed(place).into(),
                2 => u16::load_relaxed(place.cast()).into(),
                4 => u32::load_relaxed(place.cast()).into(),
                _ => u64::load_relaxed(place.cast()),
            }
        }
    }

    #[inline(always)]
    fn align(&mut self, align: usize) {
        self.next = self.next.next_multiple_of(align);
    }
}

impl NumberSink for Numbers<'_> {
    #[inline(always)]
    fn put(&mut self, bytes: usize, word: u64) {
        let place = self.advance(bytes);
        // SAFETY: as for `take`, and only code that borrows the view mutably encodes into it.
        unsafe {
            match bytes {
                _ if self.before.split_off_first() == Some(&word) => {}
                1 => u8::store_relaxed(place, word as u8),
                2 => u16::store_relaxed(place.cast(), word as u16),
                4 => u32::store_relaxed(place.cast(), word as u32),
                _ => u64::store_relaxed(place.cast(), word),
            }
        }
    }

    #[inline(always)]
    fn align(&mut self, align: usize) {
        NumberSource::align(self, align);
    }
}

#[derive(Default)]
struct Listed(SmallVec<[u64; 16]>);

impl NumberSink for Listed {
    #[inline(always)]
    fn put(&mut self, _: usize, word: u64) {
        self.0.push(word);
    }
}

/// Copies a part of an element, or of a blank one if there is none, to the bytes at `into`.
struct Load {
    element: Option<Shared>,
    into: *mut u8,
}

impl PartVisitor for Load {
    #[inline(always)]
    fn visit<Whole: Value>(self, Part { offset, size, start }: Part) {
        let whole: Whole = match self.element {
            Some(element) => decode(&mut Numbers { element, next: start, before: &[] }),
            None => blank(),
        };
        // SAFETY: the part lies in `whole`, and `into` has room for it.
        unsafe { self.into.copy_from_nonoverlapping((&raw const whole).cast::<u8>().add(offset), size) };
    }
}

/// Sets a part of an element to the bytes at `value`. `before` is what it was loaded as, if only changes count.
struct Store {
    element: Shared,
    value: *const u8,
    before: Option<*const u8>,
}

impl PartVisitor for Store {
    #[inline(always)]
    fn visit<Whole: Value>(self, Part { offset, size, start }: Part) {
        let numbers = |before| Numbers { element: self.element, next: start, before };
        let is_all = size == size_of::<Whole>();
        let around: Whole = if is_all { blank() } else { decode(&mut numbers(&[])) };
        let with = |part: *const u8| {
            let mut whole = around;
            // SAFETY: the part is a field of `whole`, at any depth, and these bytes are a value of its type.
            unsafe { (&raw mut whole).cast::<u8>().add(offset).copy_from_nonoverlapping(part, size) };
            whole
        };
        let mut before = Listed::default();
        self.before.map(with).or((!is_all).then_some(around)).inspect(|whole| encode(whole, &mut before));
        encode(&with(self.value), &mut numbers(&before.0));
    }
}

#[inline(always)]
fn part_at<T>(place: Shared) -> (Part, Shared) {
    (Part { offset: place.offset, size: size_of::<T>(), start: 0 }, Shared { offset: 0, ..place })
}

/// # Safety
///
/// `place` is a `T` in an element of type `E`, by the offset that Rust gives it, in a view that is borrowed.
#[inline(always)]
pub(super) unsafe fn load<E: Value, T>(place: Shared) -> T {
    let ((part, element), mut value) = (part_at::<T>(place), MaybeUninit::<T>::uninit());
    narrow::<E>(part, Load { element: Some(element), into: value.as_mut_ptr().cast() });
    // SAFETY: these are the bytes of a `T` in a valid value.
    unsafe { value.assume_init() }
}

/// Some value of the type `T`, which is at `offset` in an `E`.
///
/// # Safety
///
/// An `E` has such a part.
#[inline(always)]
pub(super) unsafe fn sample<E: Value, T>(offset: usize) -> MaybeUninit<T> {
    // Zeros are a valid part of a plain value, by invariant 4.
    let mut value = MaybeUninit::<T>::zeroed();
    if const { !E::ENCODING.is_plain } {
        narrow::<E>(
            Part { offset, size: size_of::<T>(), start: 0 },
            Load { element: None, into: value.as_mut_ptr().cast() },
        );
    }
    value
}

/// # Safety
///
/// The requirement of `load` holds, and the view is borrowed mutably.
#[inline(always)]
pub(super) unsafe fn store<E: Value, T>(place: Shared, value: &T, before: Option<&T>) {
    let (part, element) = part_at::<T>(place);
    let address = |part: &T| std::ptr::from_ref(part).cast();
    narrow::<E>(part, Store { element, value: address(value), before: before.map(address) });
}

/// The encodings of some elements, in a row, in host memory.
pub(super) struct Encodings(Vec<u64>);

impl Encodings {
    /// Room for the `count` elements of the view `label`.
    pub(super) fn zeros<T: Value>(label: &str, count: usize) -> Result<Self> {
        let len = (count * stored_layout::<T>().size()).div_ceil(size_of::<u64>());
        let mut words = room_on_host(label, len)?;
        words.resize(len, 0);
        Ok(Self(words))
    }

    pub(super) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }

    /// The numbers of the element at `index`.
    fn element<T: Value>(&mut self, index: usize) -> Numbers<'_> {
        let size = stored_layout::<T>().size();
        assert!((index + 1) * size <= size_of_val(&*self.0));
        Numbers {
            element: Shared::element(self.as_mut_ptr().wrapping_add(index * size).cast::<T>(), None),
            next: 0,
            before: &[],
        }
    }

    pub(super) fn get<T: Value>(&mut self, index: usize) -> T {
        decode(&mut self.element::<T>(index))
    }

    pub(super) fn set<T: Value>(&mut self, index: usize, value: &T) {
        encode(value, &mut self.element::<T>(index));
    }
}

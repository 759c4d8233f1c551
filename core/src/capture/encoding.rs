//! A value as a row of numbers, for which any bits are valid.
//!
//! A `bool` is a byte, which is true unless it is zero. An enum is the position of its variant, followed by the fields
//! of every variant in turn. Those of the variants that it does not hold are zeros, and a position past the last
//! variant means the first. This is the order of a value's words, of its packed bytes, and of its bytes in a view
//! unless it is *plain*: made of numbers alone.

use std::alloc::Layout;

use einkorn_frontend::Variant;

use super::Value;
use crate::space::Words;

/// The room that the numbers of a value take, if each number and each part of the value is aligned.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub(crate) size: usize,
    pub(crate) align: usize,
    pub(crate) is_plain: bool,
}

impl Encoding {
    pub const fn number(bytes: usize) -> Self {
        Self { size: bytes, align: bytes, is_plain: true }
    }

    /// That of a `bool`, or of the position of one of `count` variants.
    pub const fn choice(count: usize) -> Self {
        Self { is_plain: false, ..Self::number(Variant::tag(count).bytes()) }
    }

    /// That of parts which follow each other.
    pub const fn record(parts: &[Self]) -> Self {
        let (mut whole, mut parts) = (Self { size: 0, align: 1, is_plain: true }, parts);
        while let [part, rest @ ..] = parts {
            whole.size = whole.size.next_multiple_of(part.align) + part.size;
            whole.align = if part.align > whole.align { part.align } else { whole.align };
            (whole.is_plain, parts) = (whole.is_plain && part.is_plain, rest);
        }
        Self { size: whole.size.next_multiple_of(whole.align), ..whole }
    }

    pub const fn repeated(self, len: usize) -> Self {
        Self { size: self.size.saturating_mul(len), ..self }
    }
}

/// The size and the alignment of a `T` in a view. A plain one is stored as Rust lays it out.
#[inline(always)]
pub(crate) const fn stored_layout<T: Value>() -> Layout {
    const {
        match Layout::from_size_align(T::ENCODING.size, T::ENCODING.align) {
            Ok(encoded) if !T::ENCODING.is_plain => encoded,
            _ => Layout::new::<T>(),
        }
    }
}

pub trait NumberSource {
    /// The next number, of this size, in the low bits.
    fn take(&mut self, bytes: usize) -> u64;

    /// A part with this alignment starts or ends.
    #[inline(always)]
    fn align(&mut self, _align: usize) {}

    /// The position of one of `count` variants. It may be past the last.
    #[inline(always)]
    fn take_variant(&mut self, count: usize) -> u64 {
        self.take(Encoding::choice(count).size)
    }
}

pub trait NumberSink {
    /// Takes a number of this size, from the low bits of `word`.
    fn put(&mut self, bytes: usize, word: u64);

    /// A part with this alignment starts or ends.
    #[inline(always)]
    fn align(&mut self, _align: usize) {}

    #[inline(always)]
    fn put_variant(&mut self, count: usize, position: u64) {
        self.put(Encoding::choice(count).size, position);
    }
}

#[inline(always)]
pub fn decode<T: Value>(numbers: &mut impl NumberSource) -> T {
    numbers.align(T::ENCODING.align);
    let value = T::decode(numbers);
    numbers.align(T::ENCODING.align);
    value
}

#[inline(always)]
pub fn encode<T: Value>(value: &T, numbers: &mut impl NumberSink) {
    numbers.align(T::ENCODING.align);
    value.encode(numbers);
    numbers.align(T::ENCODING.align);
}

impl NumberSource for Words<'_> {
    fn take(&mut self, _: usize) -> u64 {
        *self.0.split_off_first().expect("there is a word for each number")
    }
}

struct Zeros;

impl NumberSource for Zeros {
    #[inline(always)]
    fn take(&mut self, _: usize) -> u64 {
        0
    }
}

/// The `T` whose numbers are all zero.
#[inline(always)]
pub fn blank<T: Value>() -> T {
    T::decode(&mut Zeros)
}

/// Some bytes of a value as Rust lays it out, and where that value's encoding starts.
#[derive(Clone, Copy)]
pub struct Part {
    pub(crate) offset: usize,
    pub(crate) size: usize,
    pub(crate) start: usize,
}

impl Part {
    /// For each field of a value in turn: the same bytes, if they lie in this field, which Rust puts at `offset`.
    #[inline(always)]
    pub fn in_next_field<Field: Value>(&mut self, offset: usize) -> Option<Self> {
        let start = self.start.next_multiple_of(Field::ENCODING.align);
        self.start = start + Field::ENCODING.size;
        let offset = self.offset.checked_sub(offset)?;
        (offset + self.size <= size_of::<Field>()).then_some(Self { offset, size: self.size, start })
    }
}

pub trait PartVisitor {
    /// `part` lies in a `Whole`.
    fn visit<Whole: Value>(self, part: Part);
}

/// Visits a small value around `part` of a `T`.
#[inline(always)]
pub fn narrow<T: Value>(part: Part, visitor: impl PartVisitor) {
    if part.size == size_of::<T>() { visitor.visit::<T>(part) } else { T::narrow(part, visitor) }
}

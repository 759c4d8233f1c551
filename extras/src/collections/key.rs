//! Keys, which one atomic can claim a slot for.

use std::array::from_fn;

use crate::{Value, function};

/// A key of a [`HashMap`](super::HashMap) or a [`HashSet`](super::HashSet): an integer, or an array or a pair of keys
/// with at most 64 bits in all. Implement it for any other type that packs into a word.
///
/// ```
/// use einkorn::collections::HashKey;
///
/// #[derive(Clone, Copy, einkorn::Value)]
/// struct Cell([u32; 3]);
///
/// #[einkorn::function]
/// impl HashKey for Cell {
///     fn to_word(self) -> u64 {
///         assert!(self.0.iter().all(|&index| index < 1 << 21));
///         (self.0[0] as u64) << 42 | (self.0[1] as u64) << 21 | self.0[2] as u64
///     }
///
///     fn from_word(word: u64) -> Self {
///         Cell([word >> 42, word >> 21, word].map(|bits| bits as u32 & 0x1f_ffff))
///     }
/// }
///
/// assert_eq!(Cell::from_word(Cell([7, 8, 9]).to_word()).0, [7, 8, 9]);
/// ```
#[function]
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a hash map or a hash set",
    note = "a key is an integer, or an array or a pair of keys; for another type that packs into 64 bits, implement `HashKey`"
)]
pub trait HashKey: Value {
    /// How many low bits of the word a key can use.
    const WORD_BITS: u32 = 64;

    /// Packs the key. Two keys are the same if their words are, and they are listed in the order of their words.
    fn to_word(self) -> u64;

    /// The inverse of [`to_word`](Self::to_word).
    fn from_word(word: u64) -> Self;
}

macro_rules! integers {
    ($($ty:ident $unsigned:ident)*) => {$(
        #[function]
        #[allow(clippy::unnecessary_cast)]
        impl HashKey for $ty {
            const WORD_BITS: u32 = $ty::BITS;

            fn to_word(self) -> u64 {
                (self ^ $ty::MIN) as $unsigned as u64
            }

            fn from_word(word: u64) -> Self {
                word as $ty ^ $ty::MIN
            }
        }
    )*};
}

integers!(u8 u8 u16 u16 u32 u32 u64 u64 usize usize i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

const fn fitting(bits: u32) -> u32 {
    assert!(
        bits <= 64,
        "a key has at most 64 bits; use narrower integers, or implement `HashKey` for a type of your own"
    );
    bits
}

/// The `width` bits of `word` that start at `shift`.
#[function]
fn bits(word: u64, shift: u32, width: u32) -> u64 {
    (word >> shift) & (u64::MAX >> (64 - width))
}

#[function]
impl<K: HashKey, const N: usize> HashKey for [K; N] {
    const WORD_BITS: u32 = fitting(K::WORD_BITS * N as u32);

    fn to_word(self) -> u64 {
        (0..N).fold(0, |word, index| {
            word | self[index].to_word() << (Self::WORD_BITS - K::WORD_BITS * (index as u32 + 1))
        })
    }

    fn from_word(word: u64) -> Self {
        from_fn(|index| K::from_word(bits(word, Self::WORD_BITS - K::WORD_BITS * (index as u32 + 1), K::WORD_BITS)))
    }
}

#[function]
impl<A: HashKey, B: HashKey> HashKey for (A, B) {
    const WORD_BITS: u32 = fitting(A::WORD_BITS + B::WORD_BITS);

    fn to_word(self) -> u64 {
        self.0.to_word() << (Self::WORD_BITS - A::WORD_BITS) | self.1.to_word()
    }

    fn from_word(word: u64) -> Self {
        (A::from_word(word >> (Self::WORD_BITS - A::WORD_BITS)), B::from_word(bits(word, 0, B::WORD_BITS)))
    }
}

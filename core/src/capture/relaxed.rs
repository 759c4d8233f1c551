//! Relaxed atomic access to one number in memory.

use std::sync::atomic::Ordering::Relaxed as RELAXED;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// Each method needs a pointer that is valid and aligned, to a number that every other thread
/// reaches through these methods too.
#[allow(clippy::missing_safety_doc)]
pub trait Relaxed: Copy {
    const IS_FLOAT: bool;

    unsafe fn load_relaxed(place: *mut Self) -> Self;

    unsafe fn store_relaxed(place: *mut Self, value: Self);

    /// Stores `change` of the old value, and gives the old value.
    unsafe fn update_relaxed(place: *mut Self, change: impl Fn(Self) -> Self) -> Self;

    /// Adds with wrapping, and gives the old value. Integers have an instruction for this.
    unsafe fn add_integer_relaxed(place: *mut Self, addend: Self) -> Self;

    fn has_bits_of(self, other: Self) -> bool;
}

macro_rules! relaxed {
    ($($atomic:ident $word:ident: $($ty:ident)*;)*) => {$($(
        #[allow(clippy::useless_transmute, clippy::transmute_int_to_bool, unnecessary_transmutes)]
        impl Relaxed for $ty {
            const IS_FLOAT: bool = stringify!($ty).as_bytes()[0] == b'f';

            #[inline(always)]
            unsafe fn load_relaxed(place: *mut Self) -> Self {
                // SAFETY: the trait's requirement. The bits are those of a `Self` that was stored.
                unsafe { std::mem::transmute::<$word, Self>($atomic::from_ptr(place.cast()).load(RELAXED)) }
            }

            #[inline(always)]
            unsafe fn store_relaxed(place: *mut Self, value: Self) {
                // SAFETY: the trait's requirement.
                unsafe { $atomic::from_ptr(place.cast()) }.store(bytemuck::cast(value), RELAXED);
            }

            #[inline(always)]
            unsafe fn update_relaxed(place: *mut Self, change: impl Fn(Self) -> Self) -> Self {
                // SAFETY: the trait's requirement. The old bits are those of a `Self` that was stored.
                unsafe {
                    let step = |old: $word| Some(bytemuck::cast(change(std::mem::transmute::<$word, Self>(old))));
                    let (Ok(old) | Err(old)) = $atomic::from_ptr(place.cast()).fetch_update(RELAXED, RELAXED, step);
                    std::mem::transmute::<$word, Self>(old)
                }
            }

            #[inline(always)]
            unsafe fn add_integer_relaxed(place: *mut Self, addend: Self) -> Self {
                // SAFETY: the trait's requirement. The old bits are those of a `Self` that was stored.
                unsafe { std::mem::transmute::<$word, Self>($atomic::from_ptr(place.cast()).fetch_add(bytemuck::cast(addend), RELAXED)) }
            }

            #[inline(always)]
            fn has_bits_of(self, other: Self) -> bool {
                bytemuck::cast::<Self, $word>(self) == bytemuck::cast::<Self, $word>(other)
            }
        }
    )*)*};
}

relaxed! {
    AtomicU8 u8: bool i8 u8;
    AtomicU16 u16: i16 u16;
    AtomicU32 u32: i32 u32 f32;
    AtomicU64 u64: i64 u64 isize usize f64;
}

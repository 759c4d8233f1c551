//! Every operator, cast and method of every integer type and of `bool`, on pairs of edge values.
//! What can fault is tried where it does not; `faults` has the rest.

use crate::edges::{integer_edges, pairs};

macro_rules! operations {
    ($name:ident, $ty:ident, |$a:ident, $b:ident| $($own:expr),* $(,)?) => {
        on_every_space! {
            fn $name(space) {
                const NONE: $ty = 99;
                each_like_rust!(space, pairs(&integer_edges!($ty)), u64, |[$a, $b]| [
                    if $a.checked_add($b).is_some() { $a + $b } else { NONE },
                    if $a.checked_sub($b).is_some() { $a - $b } else { NONE },
                    if $a.checked_mul($b).is_some() { $a * $b } else { NONE },
                    if $a.checked_div($b).is_some() { $a / $b } else { NONE },
                    if $a.checked_rem($b).is_some() { $a % $b } else { NONE },
                    $a & $b, $a | $b, $a ^ $b, !$a, $a << ($b as u32 % $ty::BITS), $a >> ($b as u8 % $ty::BITS as u8),
                    $a == $b, $a != $b, $a < $b, $a <= $b, $a > $b, $a >= $b, $a.cmp(&$b), $a.partial_cmp(&$b).unwrap(),
                    {
                        let mut c = $a;
                        c >>= 3; c += 5; c -= 2; c *= 3; c /= 2; c %= 101; c <<= 1u8; c ^= $b; c |= 16; c &= !$a;
                        c
                    },
                    (&$a & &$b) ^ (&$a / 2 + &1), &$a < &$b,

                    $a as i8, $a as i16, $a as i32, $a as i64, $a as isize, $a as u8, $a as u16, $a as u32, $a as usize,
                    ($a as f32).to_bits(), ($a as f64).to_bits(),

                    $a.wrapping_add($b), $a.wrapping_sub($b), $ty::wrapping_mul($a, $b), $a.wrapping_neg(),
                    $a.wrapping_shl($b as u32), $a.wrapping_shr($b as u32), $a.wrapping_pow($b as u32),
                    if $b != 0 { $a.wrapping_div($b) } else { NONE }, if $b != 0 { $a.wrapping_rem($b) } else { NONE },
                    $a.checked_add($b).unwrap_or(NONE), $a.checked_sub($b).unwrap_or(NONE), $a.checked_mul($b).unwrap_or(NONE),
                    $a.checked_div($b).unwrap_or(NONE), $a.checked_rem($b).unwrap_or(NONE), $a.checked_neg().unwrap_or(NONE),
                    $a.checked_shl($b as u32).unwrap_or(NONE), $a.checked_shr($b as u32).unwrap_or(NONE),
                    $a.checked_pow($b as u32).unwrap_or(NONE),
                    $a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b), $a.saturating_pow($b as u32),
                    if $b != 0 { $a.saturating_div($b) } else { NONE },
                    $a.overflowing_add($b).0, $a.overflowing_add($b).1, $a.overflowing_sub($b).0, $a.overflowing_sub($b).1,
                    $a.overflowing_mul($b).0, $a.overflowing_mul($b).1, $a.overflowing_pow($b as u32).1,
                    if $a.checked_pow($b as u32).is_some() { $a.pow($b as u32) } else { NONE },
                    if $a.checked_div($b).is_some() { $a.div_euclid($b) } else { NONE },
                    if $a.checked_rem($b).is_some() { $a.rem_euclid($b) } else { NONE },
                    $a.abs_diff($b), $a.midpoint($b), $a.min($b), $ty::max($a, $b), $a.clamp($b.min(5), $b.max(5)),
                    $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.leading_ones(), $a.trailing_zeros(),
                    $a.trailing_ones(), $a.rotate_left($b as u32), $a.rotate_right($b as u32), $a.reverse_bits(),
                    $a.swap_bytes(), $a.max(1).ilog2(), $a.max(1).ilog10(), $a.max(0).isqrt(), $ty::MIN, $ty::MAX,
                    $($own),*
                ])
            }
        }
    };
}

macro_rules! signed {
    ($($name:ident $ty:ident)*) => {$(
        operations!($name, $ty, |a, b|
            -a.max(-$ty::MAX), a.max(-$ty::MAX).abs(), a.wrapping_abs(), a.unsigned_abs(), a.checked_abs().unwrap_or(NONE),
            a.saturating_abs(), a.saturating_neg(), a.signum(), a.is_positive(), a.is_negative(), a.cast_unsigned(),
        );
    )*};
}

macro_rules! unsigned {
    ($($name:ident $ty:ident)*) => {$(
        operations!($name, $ty, |a, b|
            a.div_ceil(b.max(1)), (a / 2).next_multiple_of(b / 2 + 1), a.is_multiple_of(b), a.is_power_of_two(),
            (a / 2).next_power_of_two(), a.cast_signed(), a.wrapping_add_signed(b as _),
            a.checked_add_signed(b as _).unwrap_or(NONE), a.saturating_add_signed(b as _),
        );
    )*};
}

signed!(of_i8 i8 of_i16 i16 of_i32 i32 of_i64 i64 of_isize isize);
unsigned!(of_u8 u8 of_u16 u16 of_u32 u32 of_u64 u64 of_usize usize);

on_every_space! {
    fn of_bool(space) {
        like_rust!(space, pairs(&[0u8, 1]), |[a, b]| {
            let (a, b) = (a == 1, b == 1);
            let mut c = a;
            c ^= b;
            c |= a & b;
            c &= !b;
            [a & b, a | b, a ^ b, !a, a && b, a || b, a == b, a != b, a < b, a <= b, a > b, a >= b, c, a as i8 == 1]
                .map(|truth| truth as u64)
        })
    }
}

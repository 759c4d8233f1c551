//! The edge values that programs start from.

use einkorn::Value;

#[derive(Clone, Copy, Debug, Value)]
pub struct Input {
    /// Programs cast these to every integer type.
    pub words: [u64; 4],
    pub f64s: [f64; 2],
    pub f32s: [f32; 2],
    /// With these, a view holds an input as its encoding.
    pub choices: [Option<(bool, Option<i16>)>; 2],
}

const WORDS: [i64; 23] = [
    0,
    1,
    2,
    3,
    5,
    6,
    8,
    31,
    64,
    -1,
    -2,
    -7,
    0x7f,
    -0x80,
    0x7fff,
    -0x8000,
    0x7fff_ffff,
    -0x8000_0000,
    0xffff_ffff,
    i64::MAX,
    i64::MIN,
    0x5a3c_96e1_0f87_d24b,
    0x1000_0010_0000_0001,
];

macro_rules! floats {
    ($ty:ident) => {
        [
            0.0,
            -0.0,
            1.0,
            -1.5,
            0.1,
            2.5,
            -129.0,
            65_535.5,
            2_147_483_648.0,
            -9.3e18,
            1.9e19,
            $ty::from_bits(1),
            -$ty::MIN_POSITIVE,
            $ty::MAX,
            $ty::INFINITY,
            $ty::NEG_INFINITY,
            $ty::NAN,
        ]
    };
}

/// Each field steps through its list at a pace of its own, and the lists' lengths are prime. So each
/// field takes every value, in changing company.
pub fn inputs() -> Vec<Input> {
    fn stepped<T: Copy, const N: usize>(values: &[T], n: usize, pace: usize) -> [T; N] {
        std::array::from_fn(|field| values[(n * (pace + field) + n / values.len() * field) % values.len()])
    }
    let input = |n| Input {
        words: stepped(&WORDS, n, 1).map(i64::cast_unsigned),
        f64s: stepped(&floats!(f64), n, 1),
        f32s: stepped(&floats!(f32), n, 3),
        choices: stepped(&[None, Some((true, None)), Some((false, Some(-3))), Some((true, Some(0))), None], n, 1),
    };
    (0..2 * WORDS.len()).map(input).collect()
}

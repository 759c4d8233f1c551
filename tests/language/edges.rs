//! The values at which arithmetic goes wrong.

/// Around zero, the widths of the types, the square roots of their ends, and their ends.
macro_rules! integer_edges {
    ($ty:ty) => {{
        let root = <$ty>::MAX.isqrt();
        let small = [0, 1, 2, 3, 7, 8, 31, 32, 63, 64, -1, -2, -7].map(|value: i8| value as $ty);
        let large = [<$ty>::MIN, <$ty>::MIN + 1, <$ty>::MAX, <$ty>::MAX - 1, <$ty>::MAX / 2, <$ty>::MAX / 2 + 1];
        // The last is rounded wrongly on its way to an `f32` through an `f64`.
        let odd = [root, root + 1, root * root, 0x5a3c_96e1_0f87_d24b_u64 as $ty, 0x1000_0010_0000_0001_u64 as $ty];
        [&small[..], &large, &odd].concat()
    }};
}

/// Zeros, subnormals, halves, the ends of the integers and of the type, and NaN, with both signs.
macro_rules! float_edges {
    ($ty:ty) => {{
        let ends = [7, 8, 15, 16, 31, 32, 63, 64].map(|bits| (1u128 << bits) as $ty);
        let whole = 1.0 / <$ty>::EPSILON;
        let others = [
            0.0,
            <$ty>::from_bits(1),
            <$ty>::MIN_POSITIVE,
            0.1,
            (0.5 as $ty).next_down(),
            0.5,
            1.0,
            1.5,
            2.5,
            3.0,
            255.9,
            whole - 0.5,
            whole + 1.0,
            ends[4].next_down(),
            ends[6].next_down(),
            ends[7].next_down(),
            1e-40,
            <$ty>::MAX,
            <$ty>::INFINITY,
        ];
        let signed = ends.into_iter().chain(others).flat_map(|value| [value, -value]);
        signed.chain([<$ty>::NAN]).collect::<Vec<$ty>>()
    }};
}

pub(crate) use {float_edges, integer_edges};

pub fn pairs<T: Copy>(values: &[T]) -> Vec<[T; 2]> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect()
}

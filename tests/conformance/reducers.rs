//! Every reducer, at top level.

use einkorn::prelude::*;
use num_complex::Complex;

use crate::support::{SIZES, assert_same, bits, random::Random};

#[derive(Clone, Copy, Debug, PartialEq, Value)]
struct Census {
    any_odd: bool,
    total: u64,
    lowest: i16,
    span: (f32, f32),
}

/// The lowest and the highest of `items`, each with its first place. NaN is skipped, and -0 is below +0.
fn extremes(items: &[f64]) -> [Option<(f64, usize)>; 2] {
    let numbers = || items.iter().copied().zip(0..).filter(|(item, _)| !item.is_nan());
    [numbers().min_by(|a, b| a.0.total_cmp(&b.0)), numbers().min_by(|a, b| b.0.total_cmp(&a.0))]
}

macro_rules! integers_reduce {
    ($space:ident: $($ty:ty)*) => {$(
        for n in SIZES {
            let items: Vec<$ty> = Random(n as u64).words(n).into_iter().map(|word| word as $ty).collect();
            let x = View::from_slice($space, "x", [n], &items)?;
            let reducers = ((Sum, Product, Min, Max), (BitAnd, BitOr, BitXor), (MinMax, MinLoc, MaxLoc));
            let found = $space.parallel_reduce("all", 0..n, reducers, kernel!(|i| {
                let v = x[i];
                ((v, v | 1, v, v), (v | 0x55, v & 0x33, v), (v, (v, i), (v, i)))
            }))?;
            let fold = |identity: $ty, step: fn($ty, $ty) -> $ty| items.iter().copied().fold(identity, step);
            let (low, high) = (fold(<$ty>::MAX, Ord::min), fold(<$ty>::MIN, Ord::max));
            let first = |value: $ty| items.iter().position(|&item| item == value).map(|place| (value, place));
            let expected = (
                (fold(0, <$ty>::wrapping_add), fold(1, |a, v| a.wrapping_mul(v | 1)), low, high),
                (fold(!0, |a, v| a & (v | 0x55)), fold(0, |a, v| a | (v & 0x33)), fold(0, |a, v| a ^ v)),
                ((low, high), first(low), first(high)),
            );
            assert_eq!(found, expected, "{n} of {}", stringify!($ty));
        }
    )*};
}

macro_rules! float_extremes {
    ($space:ident: $($ty:ident)*) => {$({
        let tiny = $ty::from_bits(1);
        let alphabets: [&[$ty]; 9] = [
            &[$ty::NAN],
            &[$ty::INFINITY, $ty::NAN],
            &[$ty::NEG_INFINITY, -$ty::NAN],
            &[0.0, -0.0, $ty::NAN],
            &[0.0],
            &[tiny, -tiny, 0.0],
            &[$ty::MAX, $ty::MIN, $ty::MIN_POSITIVE],
            &[-3.0, -2.0, -1.0],
            &[1.0, 2.0, 1.0, $ty::INFINITY, $ty::NEG_INFINITY, $ty::NAN],
        ];
        let mut random = Random(5);
        for (alphabet, n) in alphabets.into_iter().flat_map(|alphabet| [0, 1, 2, 33, 4099].map(|n| (alphabet, n))) {
            let items: Vec<$ty> = (0..n).map(|_| random.pick(alphabet)).collect();
            let x = View::from_slice($space, "x", [n], &items)?;
            let reducers = (Min, Max, MinMax, MinLoc, MaxLoc);
            let found = $space.parallel_reduce("extremes", 0..n, reducers, kernel!(|i| (x[i], x[i], x[i], (x[i], i), (x[i], i))))?;
            let wide: Vec<f64> = items.iter().map(|&item| item.into()).collect();
            let [lowest, highest] = extremes(&wide).map(|extreme| extreme.map(|(_, place)| (items[place], place)));
            let low = lowest.map_or($ty::INFINITY, |(value, _)| value);
            let high = highest.map_or($ty::NEG_INFINITY, |(value, _)| value);
            let expected = (low, high, (low, high), lowest, highest);
            assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{n} of {alphabet:?}");
        }
    })*};
}

/// Sums a state of `WORDS` words, element by element.
fn sums_an_array<const WORDS: usize>(space: &Space) -> einkorn::Result<()> {
    for n in [0, 1, 33, 300] {
        let found = space.parallel_reduce(
            "histogram",
            0..n,
            Sum,
            kernel!(|i| {
                let mut counts = [1u64; WORDS];
                counts[i * 7 % WORDS] += i as u64;
                counts
            }),
        )?;
        let expected = (0..WORDS).map(|bin| (n + (0..n).filter(|i| i * 7 % WORDS == bin).sum::<usize>()) as u64);
        assert_same(&found, expected, (WORDS, n));
    }
    Ok(())
}

on_every_space! {
    fn unsigned_integers(space) {
        integers_reduce!(space: u8 u16 u32 u64);
    }

    fn signed_integers(space) {
        integers_reduce!(space: i8 i16 i32 i64);
    }

    fn infinities_nan_zeros_and_ties(space) {
        float_extremes!(space: f32 f64);
    }

    fn an_item_that_equals_the_identity_is_found(space) {
        let found = space.parallel_reduce("limits", 0..100, (MinLoc, MaxLoc), kernel!(|_| ((i64::MAX, u8::MAX), (0u64, i32::MAX))))?;
        assert_eq!(found, (Some((i64::MAX, u8::MAX)), Some((0, i32::MAX))));
    }

    fn ties_go_to_the_lowest_location_not_the_first_item(space) {
        let found = space.parallel_reduce("ties", [0..40, 0..50], (MinLoc, MaxLoc), kernel!(|[i, j]| {
            ((1.5, -(50 * i + j)), ((i + j) % 7, [j, i]))
        }))?;
        assert_eq!(found, (Some((1.5, -1999)), Some((6, [0, 6]))));
    }

    fn all_and_any_see_every_item(space) {
        for n in SIZES {
            for odd_one in [0, n / 2, n.saturating_sub(1), n] {
                let found = space.parallel_reduce("truths", 0..n, (All, Any), kernel!(|i| (i != odd_one, i == odd_one)))?;
                assert_eq!(found, (odd_one >= n, odd_one < n), "{odd_one} of {n}");
            }
        }
    }

    fn very_small_and_very_large_sums(space) {
        let tiny = f64::from_bits(1);
        let cases = [(tiny, f64::from_bits(5000)), (f64::MAX, f64::INFINITY), (f64::MIN, f64::NEG_INFINITY), (-0.0, 0.0)];
        for (item, sum) in cases {
            let small = f32::from_bits(1);
            let found = space.parallel_reduce("sum", 0..5000, (Sum, Sum), kernel!(|_| (item, small)))?;
            assert_eq!((bits(&[found.0]), found.1.to_bits()), (bits(&[sum]), 5000), "{item:?}");
        }
        let opposed = space.parallel_reduce("opposed", 0..100, Sum, kernel!(|i| if i == 3 { f64::INFINITY } else { f64::NEG_INFINITY }))?;
        assert!(opposed.is_nan());
    }

    fn float_and_complex_products(space) {
        SIZES.into_iter().map(|n| {
            let factors: Vec<f64> = Random(7).words(n).iter().map(|word| 0.99 + (word % 2001) as f64 * 1e-5).collect();
            let x = View::from_slice(space, "x", [n], &factors)?;
            let (real, turn, sum) = space.parallel_reduce("product", 0..n, (Product, Product, Sum), kernel!(|i| {
                (x[i], Complex::new(0.0f32, 1.0), Complex::new(1.0, i as f64))
            }))?;
            assert!((real / factors.iter().product::<f64>() - 1.0).abs() < 1e-11, "{n}");
            assert_eq!(turn, Complex::<f32>::i().powu(n as u32 % 4));
            assert_eq!(sum, Complex::new(n as f64, (0..n).sum::<usize>() as f64));
            Ok(real)
        }).collect::<einkorn::Result<Vec<f64>>>()?
    }

    fn arrays_reduce_element_by_element(space) {
        for n in SIZES {
            let found = space.parallel_reduce("arrays", 0..n as i32, (Sum, Product, Min, Max), kernel!(|i| {
                ([[1, i], [-i, 2]], [3u8, 1, 255], [i as f32, -i as f32], [i as i16, -1, 5])
            }))?;
            let (count, sum, last) = (n as i32, (0..n as i32).sum::<i32>(), n as i32 - 1);
            let products = [3u8, 1, 255].map(|factor| factor.wrapping_pow(n as u32));
            let lowest = if n == 0 { [f32::INFINITY; 2] } else { [0.0, -last as f32] };
            let highest = if n == 0 { [i16::MIN; 3] } else { [last as i16, -1, 5] };
            assert_eq!(found, ([[count, sum], [-sum, 2 * count]], products, lowest, highest));
        }
    }

    fn states_of_one_and_three_bytes(space) {
        for n in SIZES {
            assert_eq!(space.parallel_reduce("byte", 0..n, Sum, kernel!(|_| 3u8))?, (3 * n) as u8);
            let found = space.parallel_reduce("bytes", 0..n, Sum, kernel!(|i| [1, i as u8, 7]))?;
            assert_eq!(found, [n as u8, (0..n).sum::<usize>() as u8, (7 * n) as u8]);
        }
    }

    fn a_state_of_hundreds_of_bytes(space) {
        sums_an_array::<37>(space)?
    }

    fn a_state_of_several_kibibytes(space) {
        sums_an_array::<600>(space)?
    }

    fn join_takes_a_struct(space) {
        let nobody = Census { any_odd: false, total: 0, lowest: i16::MAX, span: (f32::INFINITY, f32::NEG_INFINITY) };
        let merge = kernel!(|a: Census, b: Census| Census {
            any_odd: a.any_odd || b.any_odd,
            total: a.total + b.total,
            lowest: a.lowest.min(b.lowest),
            span: (a.span.0.min(b.span.0), a.span.1.max(b.span.1)),
        });
        for n in SIZES {
            let found = space.parallel_reduce("census", 0..n, Join::new(nobody, merge), kernel!(|i| {
                Census { any_odd: i % 2 == 1, total: i as u64, lowest: -(i as i16), span: (i as f32, i as f32) }
            }))?;
            let everybody = |last: usize| {
                Census { any_odd: n > 1, total: (n * last / 2) as u64, lowest: -(last as i16), span: (0.0, last as f32) }
            };
            assert_eq!(found, n.checked_sub(1).map_or(nobody, everybody));
        }
    }

    fn join_takes_an_option(space) {
        let higher = Join::new(None, kernel!(|a: Option<u16>, b: Option<u16>| match (a, b) {
            (Some(a), Some(b)) => Some(a.max(b)),
            (None, other) | (other, None) => other,
        }));
        for n in SIZES {
            let found = space.parallel_reduce("last", 0..n, higher, kernel!(|i| if i % 40 == 32 { Some(i as u16) } else { None }))?;
            assert_eq!(found, (0..n as u16).rfind(|i| i % 40 == 32));
        }
    }

    fn an_operator_captures_values_and_views(space) {
        let heights: Vec<u64> = Random(8).words(3000);
        let height = View::from_slice(space, "height", [3000], &heights)?;
        for modulus in [7u64, 1_000_003] {
            let modular = Join::new(0, kernel!(|a: u64, b: u64| (a + b) % modulus));
            let tallest = Join::new(usize::MAX, kernel!(|a: usize, b: usize| {
                if a == usize::MAX || (b != usize::MAX && height[b] > height[a]) { b } else { a }
            }));
            let found = space.parallel_reduce("both", 0..3000, (modular, tallest), kernel!(|i| (i as u64 % modulus, i)))?;
            assert_eq!(found, ((0..3000).sum::<u64>() % modulus, (0..3000).max_by_key(|&i| heights[i]).unwrap()));
        }
    }

    fn a_result_stays_in_the_space(space) {
        for n in SIZES {
            let mut x = View::from_fn(space, "x", [n], |[i]| i as i64 + 1)?;
            let mut found = View::from_slice(space, "found", [3], &[-1i64, -1, 0])?;
            space.parallel_reduce_then("sum", 0..n, (Sum, MaxLoc), kernel!(|i| (x[i], (x[i], i))), kernel!(|(sum, top)| {
                found[0] = sum;
                found[1] = match top { Some((_, place)) => place as i64, None => -7 };
                found[2] += 1;
            }))?;
            space.parallel_for("shift", 0..n, kernel!(|i| x[i] -= found[0]))?;
            let (n, sum) = (n as i64, (1..=n as i64).sum::<i64>());
            assert_eq!(found.to_vec()?, [sum, if n == 0 { -7 } else { n - 1 }, 1]);
            assert_same(&x.to_vec()?, (1..=n).map(|item| item - sum), n);
        }
    }

    fn many_results_are_waited_for_at_once(space) {
        let mut sums = View::<usize, 1>::zeros(space, "sums", [40])?;
        for round in 0..40 {
            space.parallel_reduce_then("sum", 0..round * 37 % 40 * 150, Sum, kernel!(|i| i), kernel!(|sum| sums[round] = sum))?;
        }
        assert_same(&sums.to_vec()?, (0..40).map(|round| (0..round * 37 % 40 * 150).sum()), ());
    }
}

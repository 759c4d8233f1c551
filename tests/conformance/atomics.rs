//! Every atomic operation at every width, on views and on scratch.

use einkorn::prelude::*;
use num_complex::Complex;

use crate::shapes::league;
use crate::support::{SIZES, assert_same, bits, random::Random};

/// Items contend for cells 1, 2 and 4 of each row. The rest share words with those, and must not change.
const TARGETS: [usize; 3] = [1, 2, 4];
const WIDTH: usize = 7;
const ITEMS: usize = 700;

macro_rules! integer_cases {
    ($($module:ident $ty:ident)*) => {$(
        mod $module {
            use super::*;

            #[einkorn::function]
            fn contend(cells: &mut ViewRef<$ty, 2>, i: usize, value: $ty) {
                let cell = TARGETS[i % 3];
                cells.atomic_add([0, cell], value);
                cells.atomic_sub([1, cell], value);
                cells.atomic_min([2, cell], value);
                cells.atomic_max([3, cell], value);
                cells.atomic_and([4, cell], value | 0x35);
                cells.atomic_or([5, cell], value & 0x53);
                cells.atomic_xor([6, cell], value);
                let mut seen = cells.atomic_load([7, cell]);
                loop {
                    let old = cells.atomic_compare_exchange([7, cell], seen, seen.wrapping_mul(value | 1));
                    if old == seen {
                        break;
                    }
                    seen = old;
                }
                // Nothing that is swapped in is lost: it is either in row 8 or added to row 9.
                let old = cells.atomic_swap([8, cell], value);
                cells.atomic_add([9, cell], old);
            }

            fn check_contended(mut found: Vec<$ty>, values: &[$ty]) {
                let steps: [fn($ty, $ty) -> $ty; 9] = [
                    $ty::wrapping_add,
                    $ty::wrapping_sub,
                    Ord::min,
                    Ord::max,
                    |cell, value| cell & (value | 0x35),
                    |cell, value| cell | (value & 0x53),
                    |cell, value| cell ^ value,
                    |cell, value| cell.wrapping_mul(value | 1),
                    $ty::wrapping_add,
                ];
                let mut expected = [[0x6d; WIDTH]; 9];
                for (i, &value) in values.iter().enumerate() {
                    for (row, step) in expected.iter_mut().zip(steps) {
                        row[TARGETS[i % 3]] = step(row[TARGETS[i % 3]], value);
                    }
                }
                for (cell, swapped_out) in found.split_off(9 * WIDTH).into_iter().enumerate() {
                    found[8 * WIDTH + cell] = found[8 * WIDTH + cell].wrapping_add(swapped_out).wrapping_sub(0x6d);
                }
                assert_same(&found, expected.into_iter().flatten(), stringify!($ty));
            }

            on_every_space! {
                fn under_contention(space) {
                    let values: Vec<$ty> = Random(15).words(ITEMS).into_iter().map(|word| word as $ty).collect();
                    let x = View::from_slice(space, "x", [ITEMS], &values)?;
                    let mut cells = View::from_fn(space, "cells", [10, WIDTH], |_| 0x6d)?;
                    let mut copied = View::<$ty, 2>::zeros(space, "copied", [10, WIDTH])?;
                    let local = Scratch::<$ty, 2>::per_team([10, WIDTH]);
                    // All teams contend for the view, and the lanes of the first for its scratch too.
                    space.parallel_for("contend", league(7, (19, 4)), kernel!(|team| {
                        let first = team.league_rank() * 100;
                        team.parallel_for(TeamVectorRange(first..first + 100), |i| contend(&mut cells, i, x[i]));
                        if first == 0 {
                            team.parallel_for(TeamVectorRange([0..10, 0..WIDTH]), |at| local.atomic_store(at, 0x6d));
                            team.parallel_for(TeamVectorRange(0..ITEMS), |i| contend(&mut local, i, x[i]));
                            team.parallel_for(TeamVectorRange([0..10, 0..WIDTH]), |at| copied[at] = local[at]);
                        }
                    }))?;
                    check_contended(cells.to_vec()?, &values);
                    check_contended(copied.to_vec()?, &values);
                }

                fn each_gives_the_old_value(space) {
                    let starts: Vec<$ty> = Random(16).words(67).into_iter().map(|word| word as $ty).collect();
                    let mut own = View::from_slice(space, "own", [67], &starts)?;
                    let olds = space.parallel_map("olds", 0..67, kernel!(|i| [
                        own.atomic_add(i, $ty::MAX),
                        own.atomic_sub(i, 100),
                        own.atomic_min(i, 90),
                        own.atomic_max(i, 20),
                        own.atomic_and(i, 0x3c),
                        own.atomic_or(i, $ty::MIN | 1),
                        own.atomic_xor(i, !0),
                        own.atomic_swap(i, !7),
                        own.atomic_compare_exchange(i, 7, 1),
                        own.atomic_compare_exchange(i, !7, i as $ty),
                        own.atomic_load(i),
                    ]))?;
                    let expected = starts.iter().enumerate().map(|(i, &start)| {
                        let added = start.wrapping_add($ty::MAX);
                        let lowered = added.wrapping_sub(100).min(90);
                        let masked = lowered.max(20) & 0x3c;
                        let set = masked | $ty::MIN | 1;
                        [start, added, added.wrapping_sub(100), lowered, lowered.max(20), masked, set, !set, !7, !7, i as $ty]
                    });
                    assert_same(&olds.to_vec()?, expected, ());
                    assert_same(&own.to_vec()?, 0..67, ());
                }
            }
        }
    )*};
}

integer_cases!(of_u8 u8 of_i8 i8 of_u16 u16 of_i16 i16 of_u32 u32 of_i32 i32 of_u64 u64 of_i64 i64);

macro_rules! float_cases {
    ($($module:ident $ty:ident)*) => {$(
        mod $module {
            use super::*;

            /// Every sum is exact, so the order does not matter.
            #[einkorn::function]
            fn contend(cells: &mut ViewRef<$ty, 1>, i: usize) {
                let value = i as $ty - 300.5;
                cells.atomic_add(0, value);
                cells.atomic_sub(1, value);
                cells.atomic_min(2, if i % 5 == 0 { $ty::NAN } else { value });
                cells.atomic_max(3, if i % 5 == 4 { $ty::NAN } else { value });
                let mut seen = cells.atomic_load(4);
                loop {
                    let old = cells.atomic_compare_exchange(4, seen, seen + 0.5);
                    if old == seen {
                        break;
                    }
                    seen = old;
                }
            }

            on_every_space! {
                fn under_contention(space) {
                    let mut cells = View::<$ty, 1>::zeros(space, "cells", [5])?;
                    let local = Scratch::<$ty, 1>::per_team([5]);
                    let locals = space.parallel_map("contend", league(7, (19, 4)), kernel!(|team| {
                        let first = team.league_rank() * 100;
                        team.parallel_for(TeamVectorRange(first..first + 100), |i| contend(&mut cells, i));
                        team.parallel_for(TeamVectorRange(0..ITEMS), |i| contend(&mut local, i));
                        [local[0], local[1], local[2], local[3], local[4]]
                    }))?;
                    let expected = [34_300.0, -34_300.0, -299.5, 397.5, 350.0];
                    assert_eq!(cells.to_vec()?, expected);
                    assert_eq!(locals.to_vec()?, [expected; 7]);
                }

                fn special_values(space) {
                    let specials = [0.0, -0.0, 1.5, -1.5, $ty::INFINITY, $ty::NEG_INFINITY, $ty::MAX, $ty::NAN];
                    let x = View::from_slice(space, "x", [8], &specials)?;
                    let mut cells = View::<$ty, 3>::zeros(space, "cells", [8, 8, 6])?;
                    let olds_are_right = space.parallel_reduce("specials", [0..8, 0..8], All, kernel!(|[a, b]| {
                        for k in 0..6 {
                            cells.atomic_store([a, b, k], x[a]);
                        }
                        let olds = [
                            cells.atomic_add([a, b, 0], x[b]),
                            cells.atomic_sub([a, b, 1], x[b]),
                            cells.atomic_min([a, b, 2], x[b]),
                            cells.atomic_max([a, b, 3], x[b]),
                            cells.atomic_swap([a, b, 4], x[b]),
                            cells.atomic_compare_exchange([a, b, 5], x[b], 9.0),
                        ];
                        (0..6).all(|k| olds[k].to_bits() == x[a].to_bits())
                    }))?;
                    assert!(olds_are_right);
                    let expected = specials.into_iter().flat_map(|a| specials.into_iter().flat_map(move |b| {
                        let numbers = || [a, b].into_iter().filter(|value| !value.is_nan());
                        let [low, high] = [numbers().min_by($ty::total_cmp), numbers().max_by($ty::total_cmp)];
                        [a + b, a - b, low.unwrap_or(a), high.unwrap_or(a), b, if a.to_bits() == b.to_bits() { 9.0 } else { a }]
                    }));
                    let text = |value: $ty| format!("{value:?}");
                    assert_same(&cells.to_vec()?.into_iter().map(text).collect::<Vec<String>>(), expected.map(text), ());
                }
            }
        }
    )*};
}

float_cases!(of_f32 f32 of_f64 f64);

on_every_space! {
    fn tickets_are_unique(space) {
        for n in SIZES {
            let mut next = View::<usize, 0>::zeros(space, "next", [])?;
            let mut low = View::<isize, 0>::zeros(space, "low", [])?;
            let mut tickets = space.parallel_map("tickets", 0..n, kernel!(|i| {
                low.atomic_min([], -(i as isize) - 1);
                next.atomic_add([], 1)
            }))?.to_vec()?;
            tickets.sort();
            assert_same(&tickets, 0..n, n);
            assert_eq!((next.to_vec()?, low.to_vec()?), (vec![n], vec![-(n as isize)]));
        }
    }

    // A backend may add into private copies, which depends on the number of bins and of items.
    fn histograms(space) {
        let mut random = Random(17);
        for (n, count) in [(0, 4), (1, 1), (1025, 3), (60_013, 1), (60_013, 256), (60_013, 5000), (20_011, 70_001)] {
            let keys: Vec<usize> = (0..n).map(|_| random.below(count)).collect();
            let key = View::from_slice(space, "key", [n], &keys)?;
            let mut bins = View::from_fn(space, "bins", [count], |[bin]| bin as u32)?;
            let mut wrapping = View::<u8, 1>::zeros(space, "wrapping", [count])?;
            space.parallel_for("bin", 0..n, kernel!(|i| {
                bins.atomic_add(key[i], 2);
                wrapping.atomic_sub(key[i], 1);
            }))?;
            let mut counts = vec![0u32; count];
            keys.iter().for_each(|&key| counts[key] += 1);
            assert_same(&bins.to_vec()?, counts.iter().zip(0..).map(|(count, bin)| bin + 2 * count), (n, count));
            assert_same(&wrapping.to_vec()?, counts.iter().map(|&count| (count as u8).wrapping_neg()), (n, count));
        }
    }

    fn forces_accumulate_in_a_strided_part(space) {
        let mut all = View::from_fn(space, "forces", [24, 5], |_| -0.0f64)?;
        let mut forces = all.slice_mut((Strided(.., 2), 1..4))?;
        let count = space.parallel_reduce("pairs", 0..33_000, Sum, kernel!(|pair| {
            forces.atomic_add([pair % 11, pair % 3], 0.25);
            1
        }))?;
        assert_eq!(count, 33_000);
        // An element that nothing is added to keeps even its sign.
        let expected = |e: usize| if (e / 5).is_multiple_of(2) && e / 5 < 22 && (1..4).contains(&(e % 5)) { 250.0 } else { -0.0 };
        assert_same(&bits(&all.to_vec()?), bits(&(0..120).map(expected).collect::<Vec<f64>>()), ());
    }

    fn an_iteration_sees_its_own_additions(space) {
        let mut bins = View::<u32, 1>::zeros(space, "bins", [4])?;
        let seen = space.parallel_reduce("add and load", 0..20_000, All, kernel!(|i| {
            bins.atomic_add(i % 4, 1);
            bins.atomic_load(i % 4) > 0
        }))?;
        assert!(seen);
        assert_eq!(bins.to_vec()?, [5000; 4]);
    }

    fn complex_numbers_add(space) {
        let mut sums = View::<Complex<f64>, 1>::zeros(space, "sums", [2])?;
        space.parallel_for("add", 0..5000, kernel!(|i| {
            sums.atomic_add(0, Complex::new(1.0, i as f64));
            sums.atomic_sub(1, Complex::new(0.5, 2.0));
        }))?;
        assert_eq!(sums.to_vec()?, [Complex::new(5000.0, 12_497_500.0), Complex::new(-2500.0, -10_000.0)]);
    }

    fn plain_stores_land_beside_narrow_atomics(space) {
        let mut bytes = View::<u8, 1>::zeros(space, "bytes", [2001])?;
        let mut shifted = bytes.slice_mut(1..)?;
        space.parallel_for("beside", 0..8000, kernel!(|i| {
            if i % 8 == 3 {
                shifted[i / 8 * 2 + 1] = 200;
            } else {
                shifted.atomic_add(i / 8 * 2, 50);
            }
        }))?;
        assert_same(&bytes.to_vec()?, [0].into_iter().chain([(7 * 50u32) as u8, 200].repeat(1000)), ());
    }
}

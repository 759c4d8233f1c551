//! Kernels whose neighbouring items part ways, or break what compiled CPU code assumes of a gang of them.

use einkorn::CpuCode;
use einkorn::prelude::*;

use crate::shapes::league;
use crate::support::{assert_faults, assert_same, bits, indices, random::Random};

/// A gang has one vector at the first length, and up to four at the second. Each leaves some items over.
const LENS: [usize; 2] = [123, 1003];

const PRIMES: [u16; 7] = [2, 3, 5, 7, 11, 13, 65_521];

#[derive(Clone, Copy, Debug, PartialEq, Value, bytemuck::AnyBitPattern)]
struct Particle {
    tag: u8,
    position: [f64; 3],
    charge: i16,
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
enum Seen {
    Nothing,
    Only(u8),
    Several { has_odd: bool, bounds: [u8; 2] },
}

#[einkorn::function]
fn merge(a: Seen, b: Seen) -> Seen {
    let summary = |seen| match seen {
        Seen::Nothing => None,
        Seen::Only(value) => Some((value % 2 == 1, [value; 2])),
        Seen::Several { has_odd, bounds } => Some((has_odd, bounds)),
    };
    let Some((a_odd, [a_low, a_high])) = summary(a) else { return b };
    let Some((b_odd, [b_low, b_high])) = summary(b) else { return a };
    Seen::Several { has_odd: a_odd || b_odd, bounds: [a_low.min(b_low), a_high.max(b_high)] }
}

/// One number for a kernel to return. A gang that stores an array has only one vector.
#[einkorn::function]
fn digest<const N: usize>(parts: [i64; N]) -> i64 {
    parts.into_iter().fold(0, |digest, part| digest.wrapping_mul(1_000_003).wrapping_add(part))
}

/// Maps a range by a kernel, and by the same closure in plain Rust. Each input is a `Vec`, and in the kernel a view.
macro_rules! maps_as_rust {
    ($space:ident, [$($input:ident),*], $range:expr, |$i:ident| $body:expr) => {{
        let (range, plain) = ($range, |$i| $body);
        let expected: Vec<_> = range.clone().map(plain).collect();
        $(let $input = View::from_slice($space, stringify!($input), [$input.len()], &$input)?;)*
        let found = $space.parallel_map("lanes", range.clone(), kernel!(|$i| $body))?.to_vec()?;
        assert_same(&found, expected, range);
    }};
}

/// The same for a kernel that updates `$y`. Once it has, its gang cannot leave its items to scalar code.
macro_rules! updates_as_rust {
    ($space:ident, $y:ident, [$($input:ident),*], $range:expr, |$i:ident| $body:expr) => {{
        let mut view = View::from_slice($space, "y", [$y.len()], &$y)?;
        $range.for_each(|$i| $body);
        let expected = $y;
        $(let $input = View::from_slice($space, stringify!($input), [$input.len()], &$input)?;)*
        let $y = &mut *view;
        $space.parallel_for("lanes", $range, kernel!(|$i| $body))?;
        assert_same(&view.to_vec()?, expected, $range);
    }};
}

fn below(bound: usize, count: usize) -> Vec<usize> {
    let mut random = Random(bound as u64);
    (0..count).map(|_| random.below(bound)).collect()
}

/// Every pair of `values`, as two lists.
fn pairs<T: Copy>(values: &[T]) -> (Vec<T>, Vec<T>) {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).unzip()
}

macro_rules! integers_act_as_in_rust {
    ($space:ident: $($ty:ident)*) => {$({
        let (a, b) = pairs(&[0, 1, 2, 7, 100, !0, !6, $ty::MAX, $ty::MAX - 1, $ty::MIN, $ty::MIN + 1]);
        maps_as_rust!($space, [a, b], 0..a.len(), |i| {
            let (a, b): ($ty, $ty) = (a[i], b[i]);
            let flags = (a < b) as $ty | ((a.checked_mul(b).is_none() > (a == 1)) as $ty) << 1;
            let own = [
                a.saturating_add(b), a.saturating_sub(b), a.wrapping_mul(b) / 3, a.wrapping_neg() % 5, (!a).max(b), flags,
                a.checked_div(b).unwrap_or(9), a.checked_rem(b).unwrap_or(9), a.wrapping_shl(b as u32) >> 1,
                a.wrapping_shr(b as u32), a.reverse_bits(),
            ];
            let mut words = [a as i8 as i64, a as u16 as i64, (a as f32) as i64, (a.leading_zeros() + 99 * b.count_ones()) as i64];
            for (n, value) in own.into_iter().enumerate() {
                words[n % 4] = words[n % 4].wrapping_mul(1_000_003).wrapping_add(value as i64);
            }
            words
        });
    })*};
}

macro_rules! floats_act_as_in_rust {
    ($space:ident: $($ty:ident)*) => {$({
        let (a, b) = pairs(&[0.0, -0.0, 0.5, -2.5, 255.5, -129.0, 2_147_483_648.0, 1.9e19, -9.3e18, $ty::INFINITY, $ty::NAN]);
        maps_as_rust!($space, [a, b], 0..a.len(), |i| {
            let (a, b): ($ty, $ty) = (a[i], b[i]);
            let rounded = [a.floor(), a.ceil(), a.trunc(), a.round_ties_even(), a.sqrt(), a % b, a.mul_add(b, -a), -a.abs()];
            let words = rounded.map(|value| if value.is_nan() { 1 } else { (value as f64).to_bits() });
            [words, [a as u8 as u64, a as i8 as u64, a as i16 as u64, a as u32 as u64, a as i32 as u64, a as u64, a as i64 as u64, (a != b) as u64]]
        });

        // Rust leaves the order of the zeros open.
        let (x, y) = (View::from_slice($space, "x", [a.len()], &a)?, View::from_slice($space, "y", [b.len()], &b)?);
        let found = $space.parallel_map("extremes", 0..a.len(), kernel!(|i| [x[i].min(y[i]), x[i].max(y[i])]))?.to_vec()?;
        let expected = a.iter().zip(&b).map(|(&a, &b)| {
            let numbers = [a, b].into_iter().filter(|value| !value.is_nan());
            [numbers.clone().min_by($ty::total_cmp), numbers.max_by($ty::total_cmp)].map(|value| value.unwrap_or($ty::NAN))
        });
        assert_eq!(format!("{found:?}"), format!("{:?}", expected.collect::<Vec<_>>()));
    })*};
}

/// Item `i` counts itself, and has a fault at step `steps[i]`, if there is such a step. Step 0 comes before the count.
fn launch_with_faults(space: &Space, steps: &[usize]) -> einkorn::Result<()> {
    let (n, lookup) = (steps.len(), [1u32, 2, 3]);
    let (steps, mut counts) =
        (View::from_slice(space, "steps", [n], steps)?, View::<u32, 1>::zeros(space, "counts", [n])?);
    space.parallel_for(
        "faults",
        0..n,
        kernel!(|i| {
            let step = steps[i];
            assert!(step != 0, "item {i} is early");
            counts[i] += 1;
            assert!(counts[i] == 1, "item {i} ran twice");
            for turn in 0..i % 3 + 1 {
                if turn == i % 3 && step == 1 {
                    counts[i] += steps[i + n] as u32;
                }
            }
            counts[i] += lookup[if step == 2 { i + 3 } else { i % 3 }];
            assert!(step != 3, "item {i} has {:?}", [step, n]);
            counts[i] /= (step != 4) as u32;
        }),
    )
}

fn cause(step: usize, i: usize, n: usize) -> String {
    match step {
        0 => format!("item {i} is early"),
        1 => format!("index {} is out of bounds for view `steps` of extent {n}", i + n),
        2 => format!("the len is 3 but the index is {}", i + 3),
        3 => format!("item {i} has [3, {n}]"),
        _ => "attempt to divide by zero".to_owned(),
    }
}

#[test]
fn on_one_thread_the_lowest_item_faults_even_if_a_later_one_would_sooner() {
    for code in [CpuCode::Closure, CpuCode::Compiled] {
        let space = einkorn::cpu_with_code(1, code).unwrap();
        // A late fault comes last, since the items before it may teach the CPU to prefer scalar code.
        for (n, (i, gap)) in LENS.into_iter().flat_map(|n| [(0, 1), (33, 2), (34, 13), (n - 2, 1)].map(|at| (n, at))) {
            for [first, second] in indices([5, 5]) {
                let mut steps = vec![9; n];
                (steps[i], steps[i + gap]) = (first, second);
                assert_faults(&space, launch_with_faults(&space, &steps), &[&cause(first, i, n)]);
            }
        }
    }
}

/// A lane of a `bool` is as wide as the kernel's widest number, so this array takes far more room in lanes than in Rust.
#[test]
fn a_local_array_of_narrow_elements_fits_a_small_stack() {
    let launch = || {
        let sieve = kernel!(|i: usize| {
            let mut is_multiple = [false; 1000];
            for factor in 0..4 {
                is_multiple[factor * i] = true;
            }
            is_multiple[120] as u64
        });
        einkorn::cpu_with_code(1, CpuCode::Compiled)?.parallel_map("sieve", 0..200, sieve)?.to_vec()
    };
    // The first launch compiles the kernel, which takes a stack of its own.
    launch().unwrap();
    let found = std::thread::Builder::new().stack_size(128 << 10).spawn(launch).unwrap().join().unwrap();
    assert_same(&found.unwrap(), (0..200).map(|i| u64::from([40, 60, 120].contains(&i))), "sieve");
}

on_every_space! {
    fn items_leave_loops_and_blocks_at_different_times(space) {
        for n in LENS {
            // With no 64-bit numbers in lanes, a vector has twice as many.
            let x: Vec<_> = below(40, n).into_iter().map(|k| k as u32).collect();
            maps_as_rust!(space, [x], 0..n, |i| {
                let (mut total, mut shared, mut last) = (0, 0, None);
                'outer: for a in x[i] % 3..x[i] / 4 {
                    shared += 1;
                    let mut b = 0;
                    while b < 5 {
                        b += 1;
                        match (x[i] + a * b) % 13 {
                            0 => continue 'outer,
                            1 => break 'outer,
                            2 => return a + 10 * b + 100 * total,
                            3 | 4 => continue,
                            5 => break,
                            _ => last = Some(a + i as u32),
                        }
                        total += b;
                    }
                    total += 100 * b;
                }
                total ^ shared << 12 ^ last.unwrap_or(7) << 16
            });
        }
    }

    fn local_arrays_tables_and_captured_arrays_are_indexed_by_lane(space) {
        let (captured, flags) = ([-3i8, 5, -128, 127], [true, false, true]);
        for n in LENS {
            let x = below(12, n);
            maps_as_rust!(space, [x], 0..n, |i| {
                let (k, mut bytes, mut marks, mut shared) = (x[i], [1i8; 5], [false; 4], [10, 20, 30]);
                shared[n % 3] = n;
                if k < 4 {
                    bytes[k] = captured[k];
                    marks[3 - k] = true;
                } else if k < 7 {
                    bytes[n % 5] = PRIMES[k] as i8;
                    marks[0] = flags[k - 4];
                }
                digest([bytes[i % 5] as i64, marks[i % 4] as i64, shared[k % 3] as i64])
            });
        }
    }

    fn an_index_wraps_inside_a_gang(space) {
        for (start, shift) in [(-70, 101), (i32::MAX - 200, 170), (i32::MAX - 200, 30), (i32::MIN, -20)] {
            maps_as_rust!(space, [], start..start + 200, |i| {
                let i: i32 = i;
                let (moved, falling) = (i.wrapping_add(shift), i.wrapping_neg().wrapping_mul(1 << 24));
                digest([moved as i64, i as u32 as i64, falling as i64, i.wrapping_mul(shift) as i64])
            });
        }
    }

    fn periods_and_clamps_end_inside_a_gang(space) {
        for (period, start) in [(1, 0), (37, -100), (200, -333), (-50, 5), (64, i64::MAX - 1003)] {
            maps_as_rust!(space, [], start..start + 1003, |i| {
                let i: i64 = i;
                let next = if i == period { 0 } else { i.wrapping_add(1) };
                digest([i % period, i / period, i & 127, i >> 7, i.min(700).max(period), next])
            });
        }
    }

    fn windows_and_steps_follow_the_index(space) {
        for (n, step) in [(123, 0), (1003, 3)] {
            let x = below(1000, 3 * n + 3);
            maps_as_rust!(space, [x], 0..n, |i| {
                let (mut sum, mut at) = (x[n - 1 - i] + x[2 * i], 0);
                for j in i..i + 3 {
                    sum = 3 * sum + x[j] + x[at];
                    at = i * step + j - i;
                }
                for j in usize::max(i, 2) - 2..n.min(i + 2) {
                    sum += x[j] + x[j + 1];
                }
                sum
            });
        }
    }

    fn items_that_skip_an_access_or_a_division_do_not_make_it(space) {
        for (n, divisor) in [(123, 0), (1003, 3)] {
            let (mut y, far) = (below(9, n - 20), below(3, n).into_iter().map(|k| k << 40).collect::<Vec<_>>());
            let (bytes, empty) = (vec![7u8; 5], Vec::<usize>::new());
            updates_as_rust!(space, y, [far, bytes, empty], 0..n, |i| {
                if i < 10 || i >= n - 10 {
                    return;
                }
                y[i - 10] += 1;
                if far[i] < 5 {
                    y[i - 10] += bytes[far[i]] as usize + 100 / (1 - far[i]);
                }
                if i < 15 {
                    y[i - 10] += bytes[i - 10] as usize;
                }
                if far[i] == 1 {
                    y[i - 10] = empty[0] + empty[i] + n / divisor;
                }
            });
        }
    }

    fn an_update_is_made_once_when_an_assumption_fails(space) {
        for n in LENS {
            let (mut y, x) = (below(9, n), below(100, n));
            updates_as_rust!(space, y, [x], 0..n, |i| {
                y[i] += x[(i + 50) % n];
                y[i] += x[(i + 7) % n] * x[i.max(45) - 45];
            });
            let mut counts = View::<u32, 1>::zeros(space, "counts", [5])?;
            space.parallel_for("count", 0..n, kernel!(|i| if i % 50 != 3 { counts.atomic_add(i / 40 % 5, 1); }))?;
            let expected = (0..5).map(|bin| (0..n).filter(|i| i % 50 != 3 && i / 40 % 5 == bin).count() as u32);
            assert_same(&counts.to_vec()?, expected, n);
        }
    }

    fn integers(space) {
        integers_act_as_in_rust!(space: i8 u16 i32 u64);
    }

    fn integers_become_the_nearest_floats(space) {
        // Ties, and their neighbours, at each size.
        let near_ties = (0..11).flat_map(|shift| [1u64, 3].map(|last| ((1 << 53) + last) << shift)).flat_map(|tie| [tie - 1, tie, tie + 1]);
        let words: Vec<u64> = near_ties.chain([0, 1, 1 << 31, 1 << 63]).chain(Random(1).words(99)).flat_map(|word| [word, !word]).collect();
        maps_as_rust!(space, [words], 0..words.len(), |i| {
            let word = words[i];
            [word as f64, word as i64 as f64, word as u32 as f64, word as u16 as f64, (word as u8 as f32) as f64].map(f64::to_bits)
        });
    }

    fn a_float_stays_rounded_when_it_is_widened_again(space) {
        let x: Vec<[f64; 2]> = (1..100).map(|k| [0.1 * f64::from(k), 1.0 / f64::from(k)]).collect();
        maps_as_rust!(space, [x], 0..x.len(), |i| { let pair: [f64; 2] = x[i]; pair.map(|part| part as f32 as f64) });
    }

    fn floats(space) {
        floats_act_as_in_rust!(space: f32 f64);
    }

    fn one_item_faults(space) {
        for (n, step) in LENS.into_iter().flat_map(|n| (0..5).map(move |step| (n, step))) {
            let mut steps = vec![9; n];
            steps[37] = step;
            assert_faults(space, launch_with_faults(space, &steps), &[&cause(step, 37, n)]);
        }
    }

    fn fields_of_structs_are_updated_alone(space) {
        let mut y: Vec<_> =
            below(256, 123).into_iter().map(|k| Particle { tag: k as u8, position: [k as f64; 3], charge: -(k as i16) }).collect();
        updates_as_rust!(space, y, [], 0..123usize, |i| {
            let tag = y[i].tag;
            y[i].charge += tag as i8 as i16;
            if tag % 4 != 3 {
                y[i].position[tag as usize % 4] = -0.5;
            }
        });
    }

    fn strided_and_column_major_views_keep_their_gaps(space) {
        for layout in [Layout::Right, Layout::Left] {
            let x = View::from_fn(space, "x", [21, 150], |[r, c]| (150 * r + c) as f32)?;
            let mut whole = View::<f32, 2>::zeros_with_layout(space, "whole", [23, 300], layout)?;
            let mut part = whole.slice_mut((1..22, Strided(.., 2)))?;
            space.parallel_for("part", [0..21, 0..150], kernel!(|[r, c]| if (r + c) % 5 != 0 { part[[r, c]] = x[[20 - r, c]] }))?;
            let expected = indices([23, 300]).map(|[r, c]| {
                let is_set = (1..22).contains(&r) && c % 2 == 0 && (r - 1 + c / 2) % 5 != 0;
                if is_set { (150 * (21 - r) + c / 2) as f32 } else { 0.0 }
            });
            assert_same(&whole.to_vec()?, expected, layout);
        }
    }

    fn states_are_arrays_tuples_and_enums(space) {
        let reducers = (Sum, MinLoc, Join::new(Seen::Nothing, kernel!(|a, b| merge(a, b))));
        // The last shape is reduced in bands.
        for (shape, layout) in [([1, 1, 1003], Layout::Right), ([7, 9, 75], Layout::Right), ([150, 7, 31], Layout::Left)] {
            let items = below(200, shape.iter().product());
            let x = View::from_slice(space, "x", shape, &items)?.to_layout(layout)?;
            let found = space.parallel_reduce("states", shape.map(|extent| 0..extent), reducers, kernel!(|at| {
                let (item, mut counts) = (x[at], [0u16; 3]);
                if item % 7 == 0 {
                    return (counts, (200, at), Seen::Nothing);
                }
                counts[item % 3] = 1;
                (counts, (item, at), Seen::Only(item as u8))
            }))?;
            let kept = || items.iter().copied().zip(indices(shape)).filter(|(item, _)| item % 7 != 0);
            let counts = [0, 1, 2].map(|rest| kept().filter(|(item, _)| item % 3 == rest).count() as u16);
            let seen = kept().map(|(item, _)| Seen::Only(item as u8)).fold(Seen::Nothing, merge);
            assert_eq!(found, (counts, kept().min(), seen), "{shape:?}");
        }
    }

    fn a_float_sum_keeps_its_order_when_gangs_give_up(space) {
        let mut sums = Vec::new();
        for ([rows, columns], layout) in [([3, 45], Layout::Right), ([31, 211], Layout::Right), ([150, 211], Layout::Left)] {
            let items = Random(7).floats(rows * columns);
            let x = View::from_slice(space, "x", [rows, columns], &items)?.to_layout(layout)?;
            let sum = space.parallel_reduce("turned", [0..rows, 0..columns], Sum, kernel!(|[r, c]| x[[(r + 9) % rows, (c + 9) % columns]]))?;
            let size: f64 = items.iter().map(|item| item.abs()).sum();
            assert!((sum - items.iter().sum::<f64>()).abs() < 1e-12 * size, "{rows} by {columns}");
            sums.push(sum);
        }
        bits(&sums)
    }

    fn teams_deal_items_to_lanes(space) {
        let n = 77;
        let row = Scratch::<usize, 1>::per_team([n]);
        for shape in [(12, 1), (64, 1), (3, 8), (2, 32)] {
            let found = space.parallel_map("shared", league(3, shape), kernel!(|team| {
                let t = team.league_rank();
                team.parallel_for(TeamVectorRange(0..n), |j| if j % 3 != t { row[j] += (j + 40) % n });
                team.parallel_reduce(TeamThreadRange(0..n), Sum, |j| j * row[n - 1 - j])
            }))?;
            let expected = (0..3).map(|t| (0..n).filter(|j| j % 3 != t).map(|j| (n - 1 - j) * ((j + 40) % n)).sum());
            assert_same(&found.to_vec()?, expected, shape);
        }

        let own = Scratch::<usize, 1>::per_thread([n]);
        let found = space.parallel_map("own", league(2, (4, 16)), kernel!(|team| {
            team.parallel_for(TeamThreadRange(0..10), |item| {
                team.parallel_for(ThreadVectorRange(item..n), |slot| own[slot] = 2 * own[slot] + item);
            });
            team.parallel_reduce(TeamThreadRange(0..4), Sum, |rank| {
                (rank + 1) * team.parallel_reduce(ThreadVectorRange(0..n), Sum, |slot| own[slot])
            })
        }))?;
        let held = |rank, slot: usize| (rank..10.min(slot + 1)).step_by(4).fold(0, |held, item| 2 * held + item);
        assert_eq!(found.to_vec()?, [indices([4, n]).map(|[rank, slot]| (rank + 1) * held(rank, slot)).sum::<usize>(); 2]);
    }

    // The items of one thread run in order, so they may pass a value on.
    fn two_items_of_one_thread_are_never_in_one_gang(space) {
        for size in [4, 12] {
            let mut y = View::<usize, 1>::zeros(space, "y", [100 + size])?;
            space.parallel_for("chains", league(1, (size, 1)), kernel!(|team| {
                team.parallel_for(TeamThreadRange(0..100), |k| y[k + size] = y[k] + 1);
            }))?;
            assert_same(&y.to_vec()?, (0..100 + size).map(|k| k / size), size);
        }
    }

    fn a_racy_index_is_checked_as_it_is_used(space) {
        let (n, x) = (5000, View::from_slice(space, "x", [3], &[1, 2, 3])?);
        let mut racy = View::<usize, 1>::zeros(space, "racy", [n])?;
        let most = space.parallel_reduce("racy", 0..n, Max, kernel!(|i| {
            racy[i * 7 % n] = (i % 2) << 40;
            let at = racy[i];
            if at < 3 { x[at] } else { 1 }
        }))?;
        assert_eq!(most, 1);
    }
}

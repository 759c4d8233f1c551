//! Float `atomic_add` and `atomic_sub` leave the exact sum, rounded once.

use std::fmt::Debug;
use std::str::FromStr;

use einkorn::Real;
use einkorn::prelude::*;
use num_complex::Complex;

use crate::hard_sums::{correctly_rounded, hard_sums};
use crate::shapes::league;
use crate::support::{assert_faults, assert_same, random::Random};

/// The hard sums, as a cell for each. A sum's first term is its cell's first value, and the others are shuffled.
struct Scatter<T> {
    firsts: Vec<T>,
    cells: Vec<usize>,
    terms: Vec<T>,
    totals: Vec<T>,
}

impl<T: Real + FromStr> Scatter<T> {
    fn new(seed: u64, longest: usize) -> Self {
        let sums: Vec<_> = hard_sums::<T>(seed).into_iter().filter(|sum| (1..=longest).contains(&sum.len())).collect();
        let mut adds: Vec<_> =
            sums.iter().enumerate().flat_map(|(cell, sum)| sum[1..].iter().map(move |&term| (cell, term))).collect();
        let mut random = Random(seed);
        (1..adds.len()).for_each(|last| adds.swap(last, random.below(last + 1)));
        let (cells, terms) = adds.into_iter().unzip();
        let (firsts, totals) = sums.iter().map(|sum| (sum[0], correctly_rounded(sum))).unzip();
        Self { firsts, cells, terms, totals }
    }

    fn on(&self, space: &Space) -> einkorn::Result<(View<T, 1>, View<usize, 1>, View<T, 1>)> {
        Ok((
            View::from_slice(space, "sums", [self.firsts.len()], &self.firsts)?,
            View::from_slice(space, "cell", [self.cells.len()], &self.cells)?,
            View::from_slice(space, "term", [self.terms.len()], &self.terms)?,
        ))
    }
}

/// Tells -0 from +0, and no NaN from another.
#[track_caller]
fn assert_prints_same<T: Debug>(found: &[T], expected: &[T]) {
    let text = |value| format!("{value:?}");
    assert_same(&found.iter().map(text).collect::<Vec<_>>(), expected.iter().map(text), ());
}

macro_rules! float_cases {
    ($($module:ident $ty:ident)*) => {$(
        mod $module {
            use super::*;

            on_every_space! {
                // Spaces settle a view in one way if few of its cells get terms, and in another if many do.
                fn in_a_range(space) {
                    for (longest, gap) in [(usize::MAX, 1), (33, 4000), (500, 1)] {
                        let scatter = Scatter::<$ty>::new(gap as u64, longest);
                        let (_, cell, term) = scatter.on(space)?;
                        let spread = |values: &[$ty]| -> Vec<$ty> {
                            (0..values.len() * gap).map(|k| if k % gap == 0 { values[k / gap] } else { -0.0 }).collect()
                        };
                        let mut sums = View::from_slice(space, "sums", [scatter.firsts.len() * gap], &spread(&scatter.firsts))?;
                        space.parallel_for("add", 0..term.len(), kernel!(|k| _ = sums.atomic_add(cell[k] * gap, term[k])))?;
                        let found = sums.to_vec()?;
                        assert_prints_same(&found.iter().copied().step_by(gap).collect::<Vec<_>>(), &scatter.totals);
                        assert!(found.iter().enumerate().all(|(k, sum)| k % gap == 0 || sum.to_bits() == (-0.0 as $ty).to_bits()));
                    }
                }

                // With this many items for each cell, threads and blocks add to words of their own first.
                fn in_private_copies(space) {
                    let scatter = Scatter::<$ty>::new(3, 500);
                    let (mut sums, cell, term) = scatter.on(space)?;
                    space.parallel_for("add", 0..term.len() * 40, kernel!(|k| {
                        if k % 40 == 0 {
                            sums.atomic_sub(cell[k / 40], -term[k / 40]);
                        }
                    }))?;
                    assert_prints_same(&sums.to_vec()?, &scatter.totals);
                }

                fn in_teams_and_their_scratch(space) {
                    let scatter = Scatter::<$ty>::new(4, 70);
                    let (mut sums, cell, term) = scatter.on(space)?;
                    let (first, count) = (sums.to_space(space)?, sums.len());
                    let mut copies = View::<$ty, 2>::zeros(space, "copies", [3, count])?;
                    // The second is too large for a GPU's shared memory.
                    for (shape, len) in [((3, 1), count), ((19, 4), 9000)] {
                        let local = Scratch::<$ty, 1>::per_team([len]);
                        sums.copy_from(&first)?;
                        space.parallel_for("add", league(3, shape), kernel!(|team| {
                            let rank = team.league_rank();
                            team.parallel_for(TeamVectorRange(0..count), |c| local[c] = first[c]);
                            team.parallel_for(TeamVectorRange(0..term.len()), |k| {
                                local.atomic_add(cell[k], term[k]);
                                if k % 3 == rank {
                                    sums.atomic_add(cell[k], term[k]);
                                }
                            });
                            team.parallel_for(TeamVectorRange(0..count), |c| copies[[rank, c]] = local[c]);
                        }))?;
                        assert_prints_same(&sums.to_vec()?, &scatter.totals);
                        assert_prints_same(&copies.to_vec()?, &scatter.totals.repeat(3));
                    }
                }
            }
        }
    )*};
}

float_cases!(of_f32 f32 of_f64 f64);

/// The terms cancel but for `1`, which a plain sum loses in nearly every order.
const CANCELLING: [f64; 7] = [1e300, 1e150, 1.0, 1e75, -1e300, -1e150, -1e75];

on_every_space! {
    // Huge terms take slots of a GPU's pool. Those that scratch frees let one cell of the view take a second.
    fn a_view_is_added_to_before_and_after_scratch_settles(space) {
        let (local, mut sums) = (Scratch::<f64, 1>::per_team([200]), View::<f64, 1>::zeros(space, "sums", [200])?);
        let mut kept = View::<f64, 1>::zeros(space, "kept", [200])?;
        space.parallel_for("add", league(1, (1, 1)), kernel!(|team| {
            team.parallel_for(TeamThreadRange(0..400), |k| {
                if k < 200 {
                    local.atomic_add(k, 1e300);
                } else {
                    sums.atomic_add(k - 200, 1e300);
                }
            });
            team.parallel_for(TeamThreadRange(0..200), |k| {
                kept[k] = local[k];
                sums.atomic_add(k, -1e300);
                sums.atomic_add(k, 1.0);
            });
        }))?;
        assert_eq!((sums.to_vec()?, kept.to_vec()?), (vec![1.0; 200], vec![1e300; 200]));
    }

    fn complex_cells_with_gaps_in_a_reduction(space) {
        let scatter = Scatter::<f64>::new(5, 70);
        let (_, cell, term) = scatter.on(space)?;
        let first = |[c, _]: [usize; 2]| Complex::new(scatter.firsts[c], 0.5);
        let mut all = View::from_fn(space, "all", [scatter.firsts.len(), 2], first)?;
        let mut sums = all.slice_mut((.., 1))?;
        let count = space.parallel_reduce("add", 0..term.len(), Sum, kernel!(|k| {
            sums.atomic_add(cell[k], Complex::new(term[k], 1.0));
            1
        }))?;
        assert_eq!(count, scatter.terms.len());
        let adds = |c| scatter.cells.iter().filter(|&&cell| cell == c).count() as f64;
        let rows = scatter.totals.iter().enumerate().map(|(c, &total)| [first([c, 0]), Complex::new(total, 0.5 + adds(c))]);
        assert_prints_same(&all.to_vec()?, &rows.flatten().collect::<Vec<_>>());
    }

    // A block on a GPU sums in fixed point, on the scale of its first term. These go to both ends of it, and past them.
    fn few_cells_take_many_terms(space) {
        let (mut random, len) = (Random(6), 30_000);
        let mut sized = |k: usize| {
            let exponent = [0, 47, 47, random.below(110) as i32 - 55][if k == 0 { 0 } else { k % 4 }];
            let sign = if k % 4 == 1 || (k % 4 != 2 && random.below(2) == 0) { 1.0 } else { -1.0 };
            sign * f64::from_bits(1f64.to_bits() | random.word() >> 12) * 2f64.powi(exponent)
        };
        let terms: Vec<_> = (0..len).map(&mut sized).collect();
        let term = View::from_slice(space, "term", [len], &terms)?;
        let (mut wide, mut narrow) = (View::<f64, 1>::zeros(space, "wide", [4])?, View::<f32, 1>::zeros(space, "narrow", [4])?);
        space.parallel_for("add", 0..len, kernel!(|k| {
            // The first term of a thread is the first of its block too.
            wide.atomic_add(0, 1.0);
            narrow.atomic_add(0, 1.0);
            for _ in 0..16 {
                wide.atomic_add(k % 4, term[k]);
                narrow.atomic_add(k % 4, term[k] as f32 * 2f32.powi(if k % 4 == 1 { 32 } else { 0 }));
            }
        }))?;
        let of_cell = |cell: usize| {
            let own = terms[cell..].iter().step_by(4).map(|term| 16.0 * term);
            own.chain((cell == 0).then_some(len as f64))
        };
        let expected = [0, 1, 2, 3].map(|cell| correctly_rounded(&of_cell(cell).collect::<Vec<_>>()));
        assert_eq!(wide.to_vec()?, expected);
        let scale = |cell| 2f32.powi(if cell == 1 { 32 } else { 0 });
        let narrowed = |cell| of_cell(cell).map(|term| term as f32 * scale(cell)).collect::<Vec<_>>();
        assert_eq!(narrow.to_vec()?, [0, 1, 2, 3].map(|cell| correctly_rounded(&narrowed(cell))));
    }

    // A thread of the CPU sums in fixed point, on a scale that grows with its terms a few times.
    fn terms_grow_and_zeros_keep_their_signs(space) {
        let (mut random, len) = (Random(7), 12_000);
        let terms: Vec<_> = (0..len).map(|k| random.word() as i64 as f64 * 2f64.powi(k as i32 / 200 - 80)).collect();
        let (term, mut sums) = (View::from_slice(space, "term", [len], &terms)?, View::from_fn(space, "sums", [5], |_| -0.0)?);
        space.parallel_for("add", 0..len, kernel!(|k| {
            sums.atomic_add(0, term[k]);
            sums.atomic_add(1, term[k] * 1e-9);
            sums.atomic_add(2, -0.0 * term[k].abs());
            sums.atomic_add(3, if k % 2 == 0 { 1.0 } else { -1.0 });
        }))?;
        let small: Vec<_> = terms.iter().map(|term| term * 1e-9).collect();
        assert_prints_same(&sums.to_vec()?, &[correctly_rounded(&terms), correctly_rounded(&small), -0.0, 0.0, -0.0]);
    }

    fn in_a_scan(space) {
        let mut sum = View::<f64, 0>::zeros(space, "sum", [])?;
        space.parallel_scan("add", 0..7000, Sum, kernel!(|_| 1usize), kernel!(|_, before| {
            sum.atomic_add([], CANCELLING[before.exclusive % 7]);
        }))?;
        assert_eq!(sum.to_vec()?, [1000.0]);
    }

    fn in_each_replay(space) {
        let mut sums = View::<f64, 1>::zeros(space, "sums", [5000])?;
        let mut step = space.record("step", &mut sums, |sums| {
            for cells in [3, 2] {
                space.parallel_for("add", 0..cells * 70, kernel!(|k| _ = sums.atomic_add(k / 70, CANCELLING[k % 7])))?;
            }
            Ok(())
        })?;
        (0..3).try_for_each(|_| step.replay(&mut sums))?;
        assert_eq!(sums.to_vec()?[..4], [60.0, 60.0, 30.0, 0.0]);
    }

    fn a_threads_lanes_add_to_its_scratch(space) {
        let own = Scratch::<Complex<f64>, 1>::per_thread([2]);
        let totals = space.parallel_map("add", league(2, (5, 8)), kernel!(|team| {
            team.parallel_reduce(TeamThreadRange(0..5usize), Sum, |row| {
                own.atomic_add(1, Complex::new(0.0, 0.5));
                team.parallel_for(ThreadVectorRange(0..7 * row), |k| _ = own.atomic_add(1, Complex::new(CANCELLING[k % 7], 1.0)));
                own[1] * (row + 1) as f64
            })
        }))?;
        assert_eq!(totals.to_vec()?, [Complex::new(40.0, 287.5); 2]);
    }

    fn a_fault_leaves_no_term_for_a_later_launch(space) {
        let mut sums = View::<f64, 1>::zeros(space, "sums", [2])?;
        let local = Scratch::<f64, 1>::per_team([2]);
        for cells in [3, 2] {
            sums.fill(0.0)?;
            let outcome = space.parallel_for("add", league(2, (3, 1)), kernel!(|team| {
                team.parallel_for(TeamThreadRange(0..cells * 7), |k| {
                    sums.atomic_add(k / 7 % 2, CANCELLING[k % 7]);
                    local.atomic_add(k / 7, CANCELLING[k % 7]);
                });
                sums.atomic_add(1, local[0] + local[1]);
            }));
            if cells == 3 {
                assert_faults(space, outcome, &["index 2 is out of bounds"]);
            }
        }
        assert_eq!(sums.to_vec()?, [2.0, 6.0]);
    }

    fn an_add_whose_old_value_is_used_keeps_subnormals(space) {
        let tiny = 1e-40f32;
        let mut cells = View::from_slice(space, "cells", [4], &[0.0, tiny, f32::MIN_POSITIVE, tiny])?;
        let terms = View::from_slice(space, "terms", [4], &[tiny, tiny, -tiny, 1.0])?;
        let olds = space.parallel_map("add", 0..4, kernel!(|i| cells.atomic_add(i, terms[i])))?;
        assert_eq!(olds.to_vec()?, [0.0, tiny, f32::MIN_POSITIVE, tiny]);
        assert_eq!(cells.to_vec()?, [tiny, 2.0 * tiny, f32::MIN_POSITIVE - tiny, 1.0]);
    }

    fn a_later_loop_gets_the_old_values_of_scratch(space) {
        let (shared, own) = (Scratch::<f64, 1>::per_team([2]), Scratch::<f64, 1>::per_thread([2]));
        let mut seen = View::<[f64; 2], 2>::zeros(space, "seen", [2, 2])?;
        space.parallel_for("add", league(1, (3, 2)), kernel!(|team| {
            team.parallel_for(TeamThreadRange(0..20), |k| _ = shared.atomic_add(k / 10, 1.0));
            team.parallel_for(TeamThreadRange(0..2), |k| seen[[0, k]] = [shared.atomic_add(k, 2.0), shared[k]]);
            team.parallel_for(TeamThreadRange(0..1), |_| {
                team.parallel_for(ThreadVectorRange(0..20), |k| _ = own.atomic_add(k / 10, 1.0));
                team.parallel_for(ThreadVectorRange(0..2), |k| seen[[1, k]] = [own.atomic_add(k, 2.0), own[k]]);
            });
        }))?;
        assert_eq!(seen.to_vec()?, [[10.0, 12.0]; 4]);
    }

    fn an_old_value_is_ignored_if_its_branchs_value_is(space) {
        let (mut sums, mut read) = (View::<f64, 1>::zeros(space, "sums", [2])?, View::from_fn(space, "read", [70], |_| 3.0)?);
        let olds = space.parallel_reduce("add", 0..70, Sum, kernel!(|k| {
            let term = CANCELLING[k % 7];
            match k % 2 {
                0 => sums.atomic_add(0, term),
                _ => sums.atomic_sub(0, -term),
            };
            _ = if k < 30 { sums.atomic_add(1, term) } else { 2.0 * sums.atomic_sub(1, -term) };
            if k < 30 { read.atomic_add(k, 1.0) } else { read.atomic_sub(k, 1.0) }
        }))?;
        assert_eq!((sums.to_vec()?, olds), (vec![10.0; 2], 210.0));
    }

    fn fast_math_rounds_each_term(space) {
        let sum = |space: &Space| {
            let mut sum = View::from_slice(space, "sum", [], &[1e20])?;
            space.parallel_for("add", 0..1, kernel!(|_| for term in [1.0, -1e20] { sum.atomic_add([], term); }))?;
            sum.to_vec()
        };
        assert_eq!([sum(space)?, sum(&space.with_fast_math())?], [[1.0], [0.0]]);
    }
}

/// A GPU's pool has a wide integer for 2^20 of these cells, and each of them needs one.
fn past_the_pool(space: &Space) -> einkorn::Result<()> {
    let cells = (1 << 20) + 3000;
    let mut sums = View::<f64, 1>::zeros(space, "sums", [cells])?;
    for undone in [0.0, 1.0, 0.0] {
        sums.fill(0.0)?;
        let outcome = space.parallel_for(
            "add",
            0..cells,
            kernel!(|c| for term in [1e90, 1e60, 1e30, 1.0, -1e90 * undone, -1e60 * undone, -1e30 * undone] {
                sums.atomic_add(c, term);
            }),
        );
        if undone == 0.0 {
            assert_same(&sums.to_vec()?, vec![1e90; cells], ());
        } else {
            assert_faults(space, outcome, &["out of memory", "exact_atomics.rs", "with_fast_math"]);
        }
    }
    space.release_memory()
}

#[test]
#[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
fn emulator_faults_only_where_a_lost_term_could_show() -> einkorn::Result<()> {
    past_the_pool(&einkorn::space("cuda-emulator")?)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_faults_only_where_a_lost_term_could_show() -> einkorn::Result<()> {
    past_the_pool(&crate::support::gpu()?)
}

/// The terms are just under the bound that the first one sets, and there are more than a thread's fixed point can carry.
#[test]
fn a_threads_sums_are_emptied_before_they_overflow() -> einkorn::Result<()> {
    let space = einkorn::cpu_with_code(1, einkorn::CpuCode::Compiled)?;
    let (mut sum, term, len) = (View::<f64, 0>::zeros(&space, "sum", [])?, 16.0 - 2f64.powi(-20), 3usize << 23);
    space.parallel_for("add", 0..=len, kernel!(|k| _ = sum.atomic_add([], if k == 0 { 1.0 } else { term })))?;
    assert_eq!(sum.to_vec()?, [1.0 + len as f64 * term]);
    Ok(())
}

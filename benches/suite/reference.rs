//! The right answer of each row, worked out from the generator alone.

use std::ops::Range;

use rayon::prelude::*;

use super::Outcome;
use super::answer::{Answer, positions};
use super::data::{BINS, NEIGHBOURS, key, neighbour, uniform};
use super::row::{Case, Row};

/// The relative error allowed in a sum, which each side may take in its own order.
const F64_TOLERANCE: f64 = 1e-11;
const F32_TOLERANCE: f64 = 1e-4;

pub struct Reference {
    row: Row,
    values: Vec<f64>,
    tolerance: f64,
}

impl Reference {
    pub fn new(case: Case) -> Reference {
        let n: usize = case.size;
        let values: Vec<f64> = match case.row {
            Row::Triad | Row::Launch => sample(n, |i| uniform(1, i) + 0.4 * uniform(2, i)),
            Row::Dot | Row::DotCached | Row::SmallReduce => {
                vec![sum(0..n, |i| uniform(1, i) * uniform(2, i))]
            }
            Row::Minloc => minloc(n),
            Row::ScanF64 => exclusive_sums(n, |i| uniform(1, i)),
            Row::ScanU32 => exclusive_sums(n, |i| f64::from(key(i) & 15)),
            Row::Histogram => histogram(n),
            Row::Sort => sorted(n),
            Row::Stencil => sample(n * n * n, |at| stencil(n, at)),
            Row::TeamMatvec => sample(n, |r| sum(0..n, |j| uniform(1, r * n + j) * uniform(2, j))),
            Row::TeamSpmv => sample(n * n * n, |r| {
                let entries: Range<usize> = r * NEIGHBOURS..(r + 1) * NEIGHBOURS;
                sum(entries, |e| uniform(1, e) * uniform(2, neighbour(n, e)))
            }),
            Row::TeamTranspose => sample(n * n, |at| uniform(1, at % n * n + at / n)),
            Row::TeamNbody => sample(n, |i| sum(0..n, |j| potential(i, j))),
        };
        let tolerance: f64 = match case.row {
            Row::Minloc | Row::ScanU32 | Row::Histogram | Row::Sort | Row::TeamTranspose => 0.0,
            Row::TeamNbody => F32_TOLERANCE,
            _ => F64_TOLERANCE,
        };
        Reference { row: case.row, values, tolerance }
    }

    /// Fails unless `answer`, which came from `side`, is right.
    pub fn check(&self, side: &str, answer: &Answer) -> Outcome<()> {
        let wrong =
            |detail: String| -> Outcome<()> { Err(format!("{side} got {} wrong: {detail}", self.row.name()).into()) };
        let (given, wanted): (usize, usize) = (answer.0.len(), self.values.len());
        if given != wanted {
            return wrong(format!("{given} values in place of {wanted}"));
        }
        for (sample, (got, right)) in answer.0.iter().zip(&self.values).enumerate() {
            let close: bool = (got - right).abs() <= self.tolerance * right.abs();
            if !close {
                return wrong(format!("sample {sample} is {got}, and should be {right}"));
            }
        }
        Ok(())
    }
}

fn sample(len: usize, element: impl Fn(usize) -> f64 + Send + Sync) -> Vec<f64> {
    positions(len).into_par_iter().map(element).collect()
}

fn sum(range: Range<usize>, term: impl Fn(usize) -> f64 + Send + Sync) -> f64 {
    range.into_par_iter().with_min_len(4_096).map(term).sum()
}

fn exclusive_sums(n: usize, term: impl Fn(usize) -> f64 + Send + Sync) -> Vec<f64> {
    let (mut reached, mut total): (usize, f64) = (0, 0.0);
    let advance = |at: usize| -> f64 {
        total += sum(reached..at, &term);
        reached = at;
        total
    };
    positions(n).into_iter().map(advance).collect()
}

fn minloc(n: usize) -> Vec<f64> {
    let (value, index): (f64, usize) = ((0..n).into_par_iter().map(|i| (uniform(1, i), i)))
        .reduce(|| (f64::INFINITY, 0), |a, b| if b < a { b } else { a });
    vec![value, index as f64]
}

fn histogram(n: usize) -> Vec<f64> {
    let mut bins: Vec<f64> = vec![0.0; BINS];
    for i in 0..n {
        bins[key(i) as usize % BINS] += 1.0;
    }
    bins
}

fn sorted(n: usize) -> Vec<f64> {
    let mut keys: Vec<u32> = (0..n).into_par_iter().map(key).collect();
    keys.par_sort_unstable();
    sample(n, |i| f64::from(keys[i]))
}

/// The output starts as zeros, and its boundary stays so.
fn stencil(n: usize, at: usize) -> f64 {
    let strides: [usize; 3] = [n * n, n, 1];
    if !strides.iter().all(|s| (1..n - 1).contains(&(at / s % n))) {
        return 0.0;
    }
    let pairs: [f64; 3] = strides.map(|s| uniform(1, at - s) + uniform(1, at + s));
    0.4 * uniform(1, at) + 0.1 * pairs.iter().sum::<f64>()
}

fn potential(i: usize, j: usize) -> f64 {
    let gap = |axis: u64| -> f64 { f64::from(uniform(axis, i) as f32 - uniform(axis, j) as f32) };
    1.0 / (gap(1).powi(2) + gap(2).powi(2) + gap(3).powi(2) + 0.001).sqrt()
}

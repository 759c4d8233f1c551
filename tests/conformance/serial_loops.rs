//! Loops inside a kernel, which a GPU runs in batches, and kernels that it compiles again once they are hot.

use einkorn::prelude::*;

use crate::batches::filling;
use crate::support::{assert_faults, assert_same, bits, random::Random};

/// Rows of up to 19 entries, as their starts, columns and values.
fn matrix(rows: usize) -> (Vec<u32>, Vec<u32>, Vec<f64>) {
    let starts: Vec<u32> =
        (0..=rows as u32).scan(0, |end, row| Some(std::mem::replace(end, *end + row * 7 % 20))).collect();
    let entries = starts[rows] as usize;
    (starts, (0..entries).map(|at| (at * 31 % rows) as u32).collect(), Random(31).floats(entries))
}

fn product(
    space: &Space,
    (starts, columns, values): &(Vec<u32>, Vec<u32>, Vec<f64>),
    x: &[f64],
) -> einkorn::Result<Vec<f64>> {
    let [starts, columns] =
        [("starts", starts), ("columns", columns)].map(|(label, all)| View::from_slice(space, label, [all.len()], all));
    let (starts, columns) = (starts?, columns?);
    let (values, x) =
        (View::from_slice(space, "values", [values.len()], values)?, View::from_slice(space, "x", [x.len()], x)?);
    let row = kernel!(|row: usize| {
        let mut sum = 0.0;
        for entry in starts[row] as usize..starts[row + 1] as usize {
            sum += values[entry] * x[columns[entry] as usize];
        }
        sum
    });
    space.parallel_map("product", 0..starts.len() - 1, row)?.to_vec()
}

on_every_space! {
    fn rows_of_any_length_keep_their_order(space) {
        let (matrix, x) = (matrix(300), Random(32).floats(300));
        let (starts, columns, values) = &matrix;
        let row = |row: usize| (starts[row] as usize..starts[row + 1] as usize).fold(0.0, |sum, at| sum + values[at] * x[columns[at] as usize]);
        assert_same(&bits(&product(space, &matrix, &x)?), (0..300).map(|at| row(at).to_bits()), ());
    }

    fn the_first_fault_of_a_loop_is_the_one_reported(space) {
        let (sound, x) = (matrix(300), Random(32).floats(300));
        let first = sound.0[297] as usize;
        let mut columns = sound.clone();
        (columns.1[first + 2], columns.1[first + 5]) = (777, 888);
        assert_faults(space, product(space, &columns, &x), &["index 777", "`x`"]);
        // The last row now runs past the end of the entries, but meets a bad column before that.
        let mut both = sound.clone();
        (both.0[300], both.1[sound.0[300] as usize - 1]) = (u32::MAX, 999);
        assert_faults(space, product(space, &both, &x), &["index 999", "`x`"]);
        both.1 = sound.1.clone();
        assert_faults(space, product(space, &both, &x), &[&format!("index {}", sound.2.len()), "`values`"]);
    }

    fn a_turn_sees_what_the_last_one_stored(space) {
        let lens = View::from_fn(space, "lens", [40], |[row]| row as u32)?;
        let steps = View::from_fn(space, "steps", [40], |[k]| k * k)?;
        let mut sums = View::<usize, 2>::zeros(space, "sums", [40, 40])?;
        let last = space.parallel_reduce("running", 0..40, Sum, kernel!(|row| {
            let mut at = 0;
            for k in 1..lens[row] as usize {
                sums[[row, k]] = sums[[row, k - 1]] + steps[k] + 100 / (lens[row] as usize - k);
                at = steps[(at + k) % 40];
            }
            at
        }))?;
        let running = |row: usize, k: usize| if k < row { (1..=k).map(|j| j * j + 100 / (row - j)).sum() } else { 0 };
        assert_same(&sums.to_vec()?, (0..1600).map(|at| running(at / 40, at % 40)), ());
        assert_eq!(last, (0..40).map(|row| (1..row).fold(0, |at, k| ((at + k) % 40usize).pow(2))).sum::<usize>());
    }

    fn few_items_with_long_loops_keep_their_order(space) {
        let items = Random(33).floats(3 * 1001);
        let a = View::from_slice(space, "a", [1001, 3], &items)?;
        let sums = space.parallel_map("columns", [0..3usize, 0..2], kernel!(|[j, skip]| (skip..a.extent(0)).map(|i| a[[i, j]]).sum::<f64>()))?;
        let sum = |j: usize, skip: usize| items[j..].iter().step_by(3).skip(skip).sum::<f64>().to_bits();
        assert_same(&bits(&sums.to_vec()?), (0..6).map(|at| sum(at / 2, at % 2)), ());
    }

    // The second and the third pair of launches are compiled again, and the last has more numbers than are kept.
    fn a_hot_kernel_follows_its_numbers(space) {
        let n = filling(space) / 8;
        let x = View::from_fn(space, "x", [n, 3], |[i, j]| (3 * i + j) as u64)?;
        for (divisor, taps, shift) in [(7, 3, -5), (7, 3, -5), (9, 2, 1 << 40), (9, 2, 1 << 40), (7, 3, 1 << 40), (7, 3, 1 << 40), (7, 3, 4)] {
            let last = n as i64 - 1;
            let value = kernel!(|i: usize| {
                let near = (i as i64 - shift).max(0).min(last) as usize;
                (0..taps).map(|j| x[[near, j]]).sum::<u64>() + (i % divisor + i / divisor) as u64
            });
            let near = |i: usize| (i as i64 - shift).clamp(0, last) as usize;
            let expected = |i| ((0..taps).map(|j| 3 * near(i) + j).sum::<usize>() + i % divisor + i / divisor) as u64;
            assert_same(&space.parallel_map("hot", 0..n, value)?.to_vec()?, (0..n).map(expected), (divisor, shift));
        }
    }
}

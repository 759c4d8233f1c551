//! Assembly, and the sparse products.

use std::collections::BTreeMap;

use einkorn::linalg::{Complex, Csr, Scalar, scale, sprs::CsMatI};
use einkorn::prelude::*;
use einkorn::{Result, cpu};

use crate::problems::{Entries, fractions, poisson, product, square, vector, whole};
use crate::support::random::Random;
use crate::support::{assert_invalid, assert_same};

/// Rows of these lengths, less the places that repeat.
fn scattered<T: Scalar>(random: &mut Random, lengths: impl IntoIterator<Item = usize>, columns: usize) -> Entries<T> {
    let rows: Vec<_> = lengths.into_iter().enumerate().flat_map(|(row, len)| std::iter::repeat_n(row, len)).collect();
    rows.into_iter().rev().map(|row| (row, random.below(columns), whole(random, 1)[0])).collect()
}

fn summed<T: Scalar>(entries: impl IntoIterator<Item = (usize, usize, T)>) -> Entries<T> {
    let mut sums = BTreeMap::new();
    entries.into_iter().for_each(|(row, column, value)| *sums.entry((row, column)).or_insert(T::ZERO) += value);
    sums.into_iter().map(|((row, column), value)| (row, column, value)).collect()
}

/// No entries, a stencil, rows that need sorting, and long rows among short ones.
fn samples<T: Scalar>(random: &mut Random) -> Vec<([usize; 2], Entries<T>)> {
    let stencil = poisson(&[7, 19]).into_iter().map(|(row, column, _)| (row, column, whole(random, 1)[0])).collect();
    vec![
        ([0, 0], vec![]),
        ([3, 0], vec![]),
        ([133, 133], stencil),
        ([301, 50], scattered(random, (0..301).map(|row| row * 7 % 23), 50)),
        ([70, 9000], scattered(random, (0..70).map(|row| [1, 127, 0, 135, 3, 2500][row % 6] / (1 + row / 12)), 9000)),
    ]
}

fn check_products<T: Scalar>(space: &Space) -> Result<Vec<Vec<T>>> {
    let (random, mut rounded) = (&mut Random(5), Vec::new());
    for (shape @ [rows, columns], entries) in samples::<T>(random) {
        let mut a = Csr::from_entries(space, shape, entries.clone())?;
        assert_same(&a.to_entries()?, summed(entries.clone()), shape);
        let (x, old) = (whole(random, columns), whole(random, rows));
        let (expected, mut y) =
            (product(&entries, rows, &x), View::from_fn(space, "y", [rows], |_| T::from_parts(f64::NAN, 0.0))?);
        a.multiply(&vector(space, &x)?, &mut y)?;
        assert_same(&y.to_vec()?, expected.clone(), shape);

        let (xs, mut ys) = (
            View::from_fn(space, "xs", [columns, 2], |[i, j]| if j == 0 { x[i] } else { -x[i] })?,
            View::zeros(space, "ys", [rows, 2])?,
        );
        a.multiply_columns(&xs, &mut ys)?;
        assert_same(&ys.to_vec()?, expected.iter().flat_map(|&sum| [sum, -sum]), shape);

        // Each product that follows a change of the values must see it.
        let (mut y, mut z, alpha) = (vector(space, &old)?, vector(space, &x)?, T::from_parts(2.0, 1.0));
        a.multiply_transposed(&y, &mut z)?;
        scale(-T::ONE, a.values_mut())?;
        a.multiply_transposed(&y, &mut z)?;
        let flipped = entries.iter().map(|&(row, column, value)| (column, row, -value)).collect();
        assert_same(&z.to_vec()?, product(&flipped, columns, &old), shape);
        a.multiply_add(alpha, &vector(space, &x)?, T::ONE, &mut y)?;
        assert_same(&y.to_vec()?, old.iter().zip(&expected).map(|(&old, &sum)| old - alpha * sum), shape);

        a.multiply(&vector(space, &fractions(random, columns))?, &mut y)?;
        rounded.push(y.to_vec()?);
    }
    Ok(rounded)
}

fn check_matrix_product<T: Scalar>(
    space: &Space,
    [rows, inner, columns]: [usize; 3],
    a: Entries<T>,
    b: Entries<T>,
) -> Result<()> {
    let found = Csr::from_entries(space, [rows, inner], a.clone())?.multiply_matrix(&Csr::from_entries(
        space,
        [inner, columns],
        b.clone(),
    )?)?;
    let mut rows_of_b = vec![Vec::new(); inner];
    b.into_iter().for_each(|(k, column, value)| rows_of_b[k].push((column, value)));
    let terms = a
        .iter()
        .flat_map(|&(row, k, left)| rows_of_b[k].iter().map(move |&(column, right)| (row, column, left * right)));
    assert_eq!(found.shape(), [rows, columns]);
    assert_same(&found.to_entries()?, summed(terms), [rows, inner, columns]);
    Ok(())
}

on_every_space! {
    fn products_with_vectors_are_right(space) {
        check_products::<f64>(space)?
    }

    fn a_nan_reaches_only_the_rows_that_have_its_column(space) {
        for ([rows, columns], entries) in samples::<f64>(&mut Random(6)).into_iter().skip(2) {
            let (entries, mut x, mut y) = (summed(entries), vec![1.0; columns], View::zeros(space, "y", [rows])?);
            (x[0], x[37]) = (f64::NAN, f64::INFINITY);
            Csr::from_entries(space, [rows, columns], entries.clone())?.multiply(&vector(space, &x)?, &mut y)?;
            assert_eq!(format!("{:?}", y.to_vec()?), format!("{:?}", product(&entries, rows, &x)));
        }
    }

    fn products_of_matrices_are_right(space) {
        let random = &mut Random(7);
        check_matrix_product::<f64>(space, [0, 2, 3], vec![], vec![(1, 1, 1.0)])?;
        check_matrix_product::<f64>(space, [2, 0, 3], vec![], vec![])?;
        let (a, b) = (scattered(random, (0..40).map(|row| row % 9), 30), scattered(random, (0..30).map(|row| row % 7 * 5), 99));
        check_matrix_product::<f64>(space, [40, 30, 99], a, b)?;
        // The second row has so many terms that it is cut.
        let (a, b) = (scattered(random, [2, 900, 0, 1], 300), scattered(random, [70; 300], 500));
        check_matrix_product::<f64>(space, [4, 300, 500], a, b)?;
    }
}

#[test]
fn complex_products_are_right() -> Result<()> {
    check_products::<Complex<f32>>(&cpu())?;
    let entries = scattered::<Complex<f32>>(&mut Random(8), [5; 9], 9);
    let adjoint = summed(entries.iter().map(|&(row, column, value)| (column, row, value.conj())));
    assert_eq!(square(&cpu(), &entries)?.adjoint()?.to_entries()?, adjoint);
    check_matrix_product(&cpu(), [9, 9, 9], entries, adjoint)
}

#[test]
fn a_product_of_matrices_can_take_several_batches() -> Result<()> {
    // Each of the 70,000 rows has 100 terms, and so a table of 128 slots.
    let (rows, inner) = (70_000, 10);
    let a = Csr::from_entries(
        &cpu(),
        [rows, inner],
        (0..rows * inner).map(|k| (k / inner, k % inner, (k / inner) as f64)),
    )?;
    let b = Csr::from_entries(&cpu(), [inner, 100], (0..100).map(|k| (k / 10, k % 10 * 10, (k % 10) as f64)))?;
    let expected = (0..rows * 10).map(|k| (k / 10, k % 10 * 10, (k / 10 * inner * (k % 10)) as f64));
    assert_same(&a.multiply_matrix(&b)?.to_entries()?, expected, "batches");
    Ok(())
}

#[test]
fn sprs_gives_and_takes_matrices() -> Result<()> {
    let theirs = CsMatI::<f64, u16>::new_csc((3, 2), vec![0, 2, 3], vec![0, 2, 1], vec![1.0, 2.0, 3.0]);
    let ours = Csr::from_sprs(&cpu(), &theirs)?;
    assert_eq!(ours.to_entries()?, [(0, 0, 1.0), (1, 1, 3.0), (2, 0, 2.0)]);
    assert_eq!(Csr::from_sprs(&cpu(), &ours.to_sprs()?.slice_outer(1..))?.to_entries()?, [(0, 1, 3.0), (1, 0, 2.0)]);
    Ok(())
}

#[test]
fn bad_matrices_are_refused() -> Result<()> {
    let indices = |list: &[u32]| View::from_slice(&cpu(), "indices", [list.len()], list).unwrap();
    let ones = |len| vector(&cpu(), &vec![1.0; len]).unwrap();
    assert_invalid(
        Csr::from_triplets([2, 2], &indices(&[0, 1]), &indices(&[1, 2]), &ones(2)),
        &["entry 1 is at [1, 2]"],
    );
    assert_invalid(Csr::from_triplets([2, 2], &indices(&[0]), &indices(&[1, 1]), &ones(2)), &["needs [2]"]);
    assert_invalid(Csr::from_entries(&cpu(), [2, 2], [(1 << 32, 0, 1.0)]), &["entry 0 is at [4294967296, 0]"]);
    assert_invalid(Csr::<f64>::from_entries(&cpu(), [1 << 40, 2], []), &["rows, and the most is"]);
    let parts = |starts: &[u32], columns: &[u32]| {
        Csr::from_parts([2, 3], indices(starts), indices(columns), ones(columns.len()))
    };
    assert_eq!(parts(&[0, 2, 3], &[1, 2, 0])?.to_entries()?, [(0, 1, 1.0), (0, 2, 1.0), (1, 0, 1.0)]);
    assert_invalid(parts(&[1, 2, 3], &[1, 2, 0]), &["row start 0 is 1"]);
    assert_invalid(parts(&[0, 9, 3], &[1, 2, 0]), &["row start 2 is 3"]);
    assert_invalid(parts(&[0, 2, 2], &[1, 2, 0]), &["rise from 0 to 3"]);
    assert_invalid(parts(&[0, 2, 3], &[1, 1, 0]), &["entry 1", "ascend"]);
    assert_invalid(parts(&[0, 2, 3], &[1, 2, 3]), &["entry 2 is in column 3"]);
    let a = parts(&[0, 0, 0], &[])?;
    assert_invalid(a.multiply(&ones(2), &mut ones(2)), &["has shape [2], and needs [3]"]);
    assert_invalid(a.multiply_matrix(&a), &["[2, 3] and [2, 3]"]);
    Ok(())
}

use std::fs;

use einkorn::io::{read_npy, write_npy};
use einkorn::linalg::Csr;
use einkorn::{Element, cpu};

use super::*;
use methods::Method;

/// Runs the program on a matrix's text, after the banner's first three words, and gives the solution that it wrote.
fn solved<B: Element, X: Element, const N: usize>(matrix: &str, shape: [usize; N], b: &[B]) -> Result<Vec<X>> {
    let folder = tempfile::tempdir()?;
    let [a_path, b_path, x_path] = ["a.mtx", "b.npy", "x.npy"].map(|name| folder.path().join(name));
    fs::write(&a_path, format!("%%MatrixMarket matrix coordinate {matrix}"))?;
    write_npy(&b_path, &View::from_slice(&cpu(), "b", shape, b)?)?;
    let outcome =
        run(&cpu(), &Options { matrix: a_path, rhs: Some(b_path), out: Some(x_path.clone()), max_iterations: 100 });
    assert_eq!(x_path.exists(), outcome.is_ok());
    outcome?;
    Ok(read_npy::<X, 1>(&cpu(), x_path)?.to_vec()?)
}

#[test]
fn the_right_side_may_have_any_type_and_be_a_column() -> Result<()> {
    let diagonal = "real general\n2 2 2\n1 1 2\n2 2 4";
    assert_eq!(solved::<f64, f64, 1>(diagonal, [2], &[2.0, 2.0])?, [1.0, 0.5]);
    assert_eq!(solved::<i64, f64, 2>(diagonal, [2, 1], &[2, 2])?, [1.0, 0.5]);
    let i = Complex::<f32>::I;
    assert_eq!(solved::<_, Complex<f64>, 1>(diagonal, [2], &[i, i])?, [Complex::I / 2.0, Complex::I / 4.0]);
    Ok(())
}

#[test]
fn the_method_suits_the_matrix() -> Result<()> {
    for (dense, expected) in [
        ([2.0, -1.0, -1.0, 2.0], Method::CgWithMultigrid),
        ([-2.0, 1.0, 1.0, -2.0], Method::CgWithMultigrid),
        ([2.0, -1.0, 0.5, 2.0], Method::BiCgStabWithIlu),
        ([0.0, 1.0, 2.0, 0.0], Method::GmresWithReorderedIlu),
    ] {
        let a = Csr::from_entries(&cpu(), [2, 2], (0..4).map(|k| (k / 2, k % 2, dense[k])))?;
        assert_eq!(methods::solve(&a, &View::from_slice(&cpu(), "b", [2], &[1.0, 3.0])?, 100)?.0, expected);
    }
    Ok(())
}

#[test]
fn the_reordered_diagonal_has_the_largest_product() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let dense: [[f64; 4]; 4] =
            [(); 4].map(|()| [(); 4].map(|()| f64::from(random.u8(..2)) * 2f64.powi(random.i32(-9..9))));
        let product = |rows: &[usize]| (0..4).map(|column| dense[rows[column]][column]).product::<f64>();
        let choices = (0..256).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
        let best =
            choices.filter(|rows| (0..4).all(|row| rows.contains(&row))).map(|rows| product(&rows)).fold(0.0, f64::max);
        let a = Csr::from_entries(&cpu(), [4, 4], (0..16).map(|k| (k / 4, k % 4, dense[k / 4][k % 4])))?;
        assert_eq!(matching::heavy_diagonal(&a.to_sprs()?).map(|rows| product(&rows)), (best > 0.0).then_some(best));
    }
    Ok(())
}

#[test]
fn a_failure_names_its_cause_and_writes_nothing() {
    for (matrix, b, cause) in [
        ("pattern symmetric\n2 2 3\n1 1\n2 1\n2 2", &[1.0, 0.0][..], "singular"),
        ("real general\n2 2 2\n1 1 1\n2 2 nan", &[1.0, 1.0], "row 2 and column 2"),
        ("real general\n2 2 2\n1 1 1\n2 2 1", &[1.0, f64::NAN], "index 1"),
        ("real general\n2 2 2\n1 1 1\n2 2 1", &[1.0], "needs a vector of 2"),
        ("real general\n1 2 1\n1 1 1", &[1.0], "must be square"),
    ] {
        let message = solved::<f64, f64, 1>(matrix, [b.len()], b).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

//! Reads the right side, of whatever type its file has.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use einkorn::linalg::{Complex, MatrixMarket};
use einkorn::{Element, ErrorKind, View};

type Vector = Vec<Complex<f64>>;

/// A vector of `len` finite numbers. It may be saved as one row or one column.
pub fn read(path: &Path, len: usize) -> Result<Vector> {
    let name = path.display();
    let require_vector = |shape: [usize; 2]| {
        ensure!(
            shape == [len, 1] || shape == [1, len],
            "`{name}` is {} by {}, and the matrix needs a vector of {len}",
            shape[0],
            shape[1]
        );
        Ok(())
    };
    let b = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
        let (shape, b) = read_npy(path)?;
        require_vector(shape)?;
        b
    } else {
        let file = MatrixMarket::read(path)?;
        require_vector(file.shape())?;
        file.to_dense(&einkorn::cpu())?.to_vec()?
    };
    if let Some(at) = b.iter().position(|value| !value.is_finite()) {
        bail!("`{name}` has a NaN or an infinity at index {at}");
    }
    Ok(b)
}

fn read_npy(path: &Path) -> Result<([usize; 2], Vector)> {
    let as_f64 = read_as(path, |x: f64| x.into());
    if !as_f64.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidData) {
        return Ok(as_f64?);
    }
    let other = read_as(path, |z| z)
        .or_else(|_| read_as(path, |x: f32| f64::from(x).into()))
        .or_else(|_| read_as(path, |z: Complex<f32>| Complex::new(z.re.into(), z.im.into())))
        .or_else(|_| read_as(path, |x: i64| (x as f64).into()))
        .or_else(|_| read_as(path, |x: i32| f64::from(x).into()));
    Ok(other.or(as_f64)?)
}

fn read_as<T: Element>(path: &Path, widen: fn(T) -> Complex<f64>) -> einkorn::Result<([usize; 2], Vector)> {
    let space = einkorn::cpu();
    let (shape, values) = match einkorn::io::read_npy(&space, path) {
        Ok::<View<T, 1>, _>(vector) => ([vector.len(), 1], vector.to_vec()?),
        Err(error) => {
            let matrix: View<T, 2> = einkorn::io::read_npy(&space, path).map_err(|_| error)?;
            (matrix.shape(), matrix.to_vec()?)
        }
    };
    Ok((shape, values.into_iter().map(widen).collect()))
}

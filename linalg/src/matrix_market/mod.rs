//! Matrix Market files.

mod banner;
mod lines;
mod parse;

use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use einkorn_core::{Error, Result, Space, View};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use num_complex::Complex;

use crate::error::invalid;
use crate::scalar::{Scalar, is_finite};
use crate::sparse::Csr;
use lines::from_io;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The contents of a Matrix Market file, on the host. A triangle has been mirrored, and indices count from 0.
///
/// ```
/// use einkorn::linalg::MatrixMarket;
///
/// let text = "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 -1\n";
/// let file = MatrixMarket::from_reader(text.as_bytes())?;
/// assert_eq!((file.shape(), file.entry_count(), file.is_complex()), ([2, 2], 3, false));
///
/// let space = einkorn::default_space()?;
/// assert_eq!(file.to_csr(&space)?.to_entries()?, [(0, 0, 4.0), (0, 1, -1.0), (1, 0, -1.0)]);
/// assert_eq!(file.to_dense::<f32>(&space)?.to_vec()?, [4.0, -1.0, -1.0, 0.0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct MatrixMarket {
    shape: [usize; 2],
    is_complex: bool,
    entries: Vec<([u32; 2], Complex<f64>)>,
}

impl MatrixMarket {
    /// Reads a file, which may be compressed with gzip. Its memory grows with what the file holds, not with what it claims.
    ///
    /// # Errors
    ///
    /// `Io` if the file cannot be read. `InvalidData`, with the line, if it is malformed, truncated or beyond the limits.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = File::open(path).map_err(from_io).and_then(Self::from_reader);
        read.map_err(|error| Error::new(error.kind(), format!("cannot read `{}`: {error}", path.display())))
    }

    /// As [`read`](Self::read), from any source of bytes.
    ///
    /// # Errors
    ///
    /// As for `read`.
    pub fn from_reader(mut reader: impl Read) -> Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut start).map_err(from_io)?;
        let bytes = BufReader::new(start.as_slice().chain(reader));
        let plain: Box<dyn Read> =
            if start == GZIP_MAGIC { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) };
        parse::parse(&mut BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(plain)))
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The number of entries, with mirrored and repeated ones. Of a dense file, it counts those that are not zero.
    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Whether the file's field is `complex`.
    pub fn is_complex(&self) -> bool {
        self.is_complex
    }

    /// The matrix as a sparse one. Repeated entries are summed, and those of a `pattern` file are ones.
    ///
    /// # Errors
    ///
    /// If `T` is real and the file complex, a number is too large for `T`, or the space has no room.
    pub fn to_csr<T: Scalar>(&self, space: &Space) -> Result<Csr<T>> {
        Csr::from_entries(space, self.shape, self.entries_as()?)
    }

    /// The matrix as a dense, row-major view.
    ///
    /// # Errors
    ///
    /// As for [`to_csr`](Self::to_csr).
    pub fn to_dense<T: Scalar>(&self, space: &Space) -> Result<View<T, 2>> {
        let (entries, mut dense) = (self.entries_as::<T>()?, View::zeros(space, "matrix", self.shape)?);
        dense.with_host_mut(|host| entries.for_each(|(row, column, value)| host[[row, column]] += value))?;
        Ok(dense)
    }

    fn entries_as<T: Scalar>(&self) -> Result<impl Iterator<Item = (usize, usize, T)>> {
        let refuse = |why: String| invalid(&format!("make a matrix of `{}`", std::any::type_name::<T>()), why);
        let convert = |value: Complex<f64>| T::from_parts(value.re, value.im);
        if self.is_complex && !T::IS_COMPLEX {
            return Err(refuse("the file is complex".to_owned()));
        }
        if let Some(([row, column], _)) =
            self.entries.iter().find(|entry| entry.1.is_finite() && !is_finite(convert(entry.1)))
        {
            return Err(refuse(format!("the file's entry at row {} and column {} is too large", row + 1, column + 1)));
        }
        Ok(self.entries.iter().map(move |&([row, column], value)| (row as usize, column as usize, convert(value))))
    }
}

impl fmt::Debug for MatrixMarket {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("MatrixMarket");
        fields.field("shape", &self.shape).field("entries", &self.entries.len()).finish_non_exhaustive()
    }
}

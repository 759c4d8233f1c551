//! Rows of a matrix, inside kernels.

use std::marker::PhantomData;

use super::{Cursor, Element, ViewRef};
use crate::fault::Site;
use crate::function;
use crate::library::indexing::InView;

/// One row of a view of rank 2, which a kernel can read and pass to functions.
///
/// ```
/// use einkorn::prelude::*;
///
/// #[einkorn::function]
/// fn dot(a: Row<'_, f64>, b: Row<'_, f64>) -> f64 {
///     (0..a.len()).map(|j| a[j] * b[j]).sum()
/// }
///
/// let space = einkorn::cpu();
/// let a = View::from_slice(&space, "a", [2, 2], &[1.0, 2.0, 3.0, 4.0])?;
/// let norms = space.parallel_map("norms", 0..2, kernel!(|r| dot(a.row(r), a.row(r))))?;
/// assert_eq!(norms.to_vec()?, [5.0, 25.0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, crate::macros::Capture)]
pub struct Row<'a, T> {
    matrix: &'a ViewRef<T, 2>,
    row: usize,
}

#[function]
impl<T: Element> ViewRef<T, 2> {
    /// The elements `[row, j]`, for every `j`. The index is checked when one of them is read.
    pub fn row(&self, row: usize) -> Row<'_, T> {
        Row { matrix: self, row }
    }
}

#[function]
impl<'a, T: Element> Row<'a, T> {
    /// The element in `column`. An index that is out of bounds is a fault.
    #[track_caller]
    pub fn at(&self, column: usize) -> T {
        self.matrix[[self.row, column]]
    }

    /// The number of columns.
    pub fn len(&self) -> usize {
        self.matrix.extent(1)
    }

    /// Whether there are no columns.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// What `row[column]` becomes in a kernel.
pub trait IndexRow<'a, T> {
    fn __at(&self, site: Site, column: usize, via: PhantomData<InView>) -> Cursor<'a, T>;
}

impl<'a, T: Element> IndexRow<'a, T> for Row<'a, T> {
    #[inline(always)]
    fn __at(&self, site: Site, column: usize, via: PhantomData<InView>) -> Cursor<'a, T> {
        self.matrix.__at(site, [self.row, column], via)
    }
}

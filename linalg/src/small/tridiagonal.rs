//! Gaussian elimination with partial pivoting, on three diagonals.

use einkorn_core::ViewRef;
use einkorn_macros::function;

use crate::scalar::{Scalar, is_finite, is_usable_pivot, magnitude};

/// Arrays and views share no trait through which a kernel can index both.
macro_rules! eliminate {
    ($(#[$attribute:meta])* $visibility:vis fn $name:ident[$($generics:tt)*]($storage:ty)) => {
        $(#[$attribute])*
        #[function]
        $visibility fn $name<$($generics)*>(lower: &mut $storage, diagonal: &mut $storage, upper: &mut $storage, b: &mut $storage) -> Option<()> {
            let len = b.len();
            assert!(lower.len() == len && diagonal.len() == len && upper.len() == len, "the diagonals and `b` differ in length");
            // An exchange of rows fills a second upper diagonal, which takes the place of `lower`.
            let (mut is_regular, mut subtracted) = (true, 0.0);
            for i in 1..len {
                let next_upper = if i + 1 < len { upper[i] } else { T::ZERO };
                let above = [diagonal[i - 1], upper[i - 1], T::ZERO, b[i - 1]];
                let below = [lower[i], diagonal[i], next_upper, b[i]];
                let exchanges = magnitude(below[0]) > magnitude(above[0]);
                let (pivot, other) = if exchanges { (below, above) } else { (above, below) };
                is_regular &= is_usable_pivot(above[0], subtracted, len) || (exchanges && is_usable_pivot(below[0], subtracted, len));
                let multiplier = other[0].divided_by(pivot[0]);
                (diagonal[i - 1], upper[i - 1], lower[i - 1], b[i - 1]) = (pivot[0], pivot[1], pivot[2], pivot[3]);
                diagonal[i] = other[1] - multiplier * pivot[1];
                upper[i] = other[2] - multiplier * pivot[2];
                b[i] = other[3] - multiplier * pivot[3];
                subtracted = magnitude(multiplier * pivot[1]);
            }
            is_regular &= len == 0 || is_usable_pivot(diagonal[len - 1], subtracted, len);
            let (mut next, mut after) = (T::ZERO, T::ZERO);
            for i in (0..len).rev() {
                let known = if i + 1 < len { upper[i] * next + lower[i] * after } else { T::ZERO };
                (next, after) = ((b[i] - known).divided_by(diagonal[i]), next);
                b[i] = next;
                is_regular &= is_finite(next);
            }
            is_regular.then_some(())
        }
    };
}

eliminate!(fn solve_arrays[T: Scalar, const N: usize]([T; N]));

eliminate! {
    /// As [`solve_tridiagonal`], for a system whose length is known only at run time, such as a column of a grid.
    /// It leaves the solution in `b`, and overwrites the diagonals. Views of unequal lengths are a fault.
    ///
    /// ```
    /// use einkorn::linalg::solve_tridiagonal_in_place;
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::default_space()?;
    /// let filled = |value: f64| View::from_fn(&space, "columns", [3, 2], |_| value);
    /// let (mut lower, mut diagonal, mut upper, mut b) = (filled(-1.0)?, filled(2.0)?, filled(0.0)?, filled(8.0)?);
    /// space.parallel_for("solve each column", 0..2, kernel!(|j| {
    ///     solve_tridiagonal_in_place(
    ///         &mut lower.slice_mut((.., j)).unwrap(),
    ///         &mut diagonal.slice_mut((.., j)).unwrap(),
    ///         &mut upper.slice_mut((.., j)).unwrap(),
    ///         &mut b.slice_mut((.., j)).unwrap(),
    ///     )
    ///     .expect("the system is singular");
    /// }))?;
    /// assert_eq!(b.to_vec()?, [4.0, 4.0, 6.0, 6.0, 7.0, 7.0]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn solve_tridiagonal_in_place[T: Scalar](ViewRef<T, 1>)
}

/// Solves the system whose row `i` is `lower[i] x[i - 1] + diagonal[i] x[i] + upper[i] x[i + 1] = b[i]`, with partial
/// pivoting. It ignores the first of `lower` and the last of `upper`. Gives `None` if the system is singular to working
/// precision, or the solution is not finite.
///
/// ```
/// use einkorn::linalg::solve_tridiagonal;
/// use einkorn::prelude::*;
///
/// let column = kernel!(|i: usize| solve_tridiagonal([1.0; 2], [0.0, 3.0], [1.0; 2], [i as f64, 4.0]).unwrap());
/// assert_eq!(einkorn::default_space()?.parallel_map("columns", 0..2, column)?.to_vec()?, [[4.0, 0.0], [1.0, 1.0]]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[function]
pub fn solve_tridiagonal<T: Scalar, const N: usize>(
    mut lower: [T; N],
    mut diagonal: [T; N],
    mut upper: [T; N],
    mut b: [T; N],
) -> Option<[T; N]> {
    solve_arrays(&mut lower, &mut diagonal, &mut upper, &mut b)?;
    Some(b)
}

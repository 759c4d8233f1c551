//! A view of memory that another library lends, with that library's strides.

use std::fmt;
use std::iter::zip;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use super::foreign::checked_address;
use super::raw::{Direction, RawView};
use super::{Element, Layout, Storage, ViewAccess, ViewRef};
use crate::space::Usage;
use crate::{Error, Result, Space};

/// A view of memory that another library lends, with any strides. It dereferences to [`ViewRef`].
///
/// Dropping it waits for all queued work, and after that einkorn never touches the memory.
/// [`View::from_raw_parts`](super::View::from_raw_parts) is for contiguous memory that einkorn is to own.
///
/// ```
/// use einkorn::ForeignView;
///
/// let mut memory = [1, 2, 3, 4, 5];
/// // SAFETY: the array has these three elements, and nothing else reaches them until `finish`.
/// let mut even = unsafe { ForeignView::new(&einkorn::cpu(), "even", [3], [2], memory.as_mut_ptr())? };
/// assert_eq!(even.to_vec()?, [1, 3, 5]);
/// // SAFETY: the array can be written, and no other view has it.
/// unsafe { even.as_mut()? }.fill(0)?;
/// even.finish()?;
/// assert_eq!(memory, [0, 2, 0, 4, 0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct ForeignView<T, const N: usize> {
    raw: RawView<N>,
    /// A recording may keep this beyond the borrow. Only this view could be given to its replay.
    storage: Arc<Storage>,
    element: PhantomData<T>,
}

impl<T: Element, const N: usize> ForeignView<T, N> {
    /// A view whose first element is at `data`. The strides count elements, and may give one element several indices,
    /// as a stride of zero does. Work on it, in any stream, comes after all that `space` has queued or
    /// [follows](Space::follow_raw_stream) now.
    ///
    /// # Safety
    ///
    /// - Each index inside `shape` locates an initialised element in the memory of `space`. On a GPU that is its
    ///   primary context's, and the allocation also has the rest of any 4-byte word that an element touches.
    /// - Any work that writes the elements is done, or `space` has queued it or follows it.
    /// - Until the view has been dropped, the memory stays allocated, and nothing else writes the elements.
    ///
    /// # Errors
    ///
    /// If the size or an offset overflows, if `data` is null or misaligned and there are elements, if an element holds a
    /// `bool` or an enum, or if the driver fails.
    pub unsafe fn new(
        space: &Space,
        label: &str,
        shape: [usize; N],
        strides: [usize; N],
        data: *mut T,
    ) -> Result<Self> {
        const { assert!(N <= crate::space::MAX_RANK, "a view has at most 6 dimensions") };
        space.require_pointers(label)?;
        let data = checked_address(label, &shape, data)?;
        let strides = if shape.contains(&0) { Layout::Right.strides(shape) } else { strides };
        let steps = zip(shape, strides).map(|(extent, stride)| extent.saturating_sub(1).saturating_mul(stride));
        if !shape.contains(&0) && std::alloc::Layout::array::<T>(steps.fold(1, usize::saturating_add)).is_err() {
            let reason = format!("the offsets of shape {shape:?} with strides {strides:?} overflow");
            return Err(Error::invalid(format!("view `{label}` is too large: {reason}")));
        }
        let storage = Storage::adopt(space, label, &shape, data, Box::new(()));
        // Another stream waits for a view's last write, so the lender's work counts as one.
        space.backend().order_foreign_work(&[(&storage.status, Usage::Write)])?;
        let raw = RawView {
            data: data.cast(),
            shape,
            strides,
            direction: Direction::forward(strides),
            pitch: None,
            storage: Arc::as_ptr(&storage),
            access: ViewAccess::Host,
            skipped: 0,
        };
        Ok(Self { raw, storage, element: PhantomData })
    }

    /// The view, for writing.
    ///
    /// # Safety
    ///
    /// The memory can be written. From now until the view has been dropped, nothing else reads the elements.
    ///
    /// # Errors
    ///
    /// Unless each stride steps over all the dimensions of smaller strides. That keeps two indices from sharing an
    /// element, and holds for every slice and transpose of a contiguous array.
    pub unsafe fn as_mut(&mut self) -> Result<&mut ViewRef<T, N>> {
        if !self.is_empty() && !is_nested(self.raw.shape, self.raw.strides) {
            let reason = format!("with strides {:?}, several of its indices may share an element", self.raw.strides);
            return Err(self.refuse("write", &reason));
        }
        Ok(self.raw.as_view_mut())
    }

    /// Ends the borrow as a drop does, and tells whether the elements can be trusted.
    ///
    /// # Errors
    ///
    /// If the view is poisoned.
    pub fn finish(self) -> Result<()> {
        let status = self.storage.status.clone();
        drop(self);
        status.poison().map_or(Ok(()), Err)
    }
}

/// Whether each stride is larger than any offset within the dimensions of smaller strides. No offset overflows.
fn is_nested<const N: usize>(shape: [usize; N], strides: [usize; N]) -> bool {
    let mut dimensions: [_; N] = std::array::from_fn(|dimension| (strides[dimension], shape[dimension]));
    dimensions.sort_unstable();
    let mut moving = dimensions.into_iter().filter(|&(_, extent)| extent > 1);
    moving.try_fold(0, |last, (stride, extent)| (stride > last).then(|| last + stride * (extent - 1))).is_some()
}

impl<T, const N: usize> Deref for ForeignView<T, N> {
    type Target = ViewRef<T, N>;

    fn deref(&self) -> &Self::Target {
        self.raw.as_view()
    }
}

impl<T, const N: usize> Drop for ForeignView<T, N> {
    fn drop(&mut self) {
        self.storage.space.backend().wait_idle();
    }
}

impl<T, const N: usize> fmt::Debug for ForeignView<T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

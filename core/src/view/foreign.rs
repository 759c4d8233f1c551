//! Views of memory that something else allocated.

use super::{Element, Layout, Storage, View};
use crate::{Error, Result, Space};

impl<T: Element, const N: usize> View<T, N> {
    /// A view of contiguous memory that another library allocated. `owner` is dropped once the view has been dropped
    /// and all queued work is done.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut memory = vec![1.0f32, 2.0, 3.0, 4.0];
    /// // SAFETY: the vector has four elements, and only the view reaches them from now on.
    /// let a = unsafe { View::from_raw_parts(&einkorn::cpu(), "a", [2, 2], Layout::Left, memory.as_mut_ptr(), memory)? };
    /// assert_eq!(a.to_vec()?, [1.0, 3.0, 2.0, 4.0]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// - `data` points to as many initialised elements as `shape` has, in the memory of `space`. On a GPU
    ///   that is its primary context's, and the allocation also has the rest of any 4-byte word that they touch.
    /// - Any work that writes them is done.
    /// - Until `owner` is dropped, the memory stays allocated, and nothing reaches it except through this view.
    ///
    /// # Errors
    ///
    /// If the size overflows, if `data` is null or misaligned and there are elements, or if an element holds a `bool` or
    /// an enum.
    pub unsafe fn from_raw_parts(
        space: &Space,
        label: &str,
        shape: [usize; N],
        layout: Layout,
        data: *mut T,
        owner: impl Send + Sync + 'static,
    ) -> Result<Self> {
        space.require_pointers(label)?;
        let data = checked_address(label, &shape, data)?;
        Ok(Self::over(Storage::adopt(space, label, &shape, data, Box::new(owner)), shape, layout))
    }
}

/// The address for a view of `shape` at `data`, which dangles if the view has no bytes. Its size does not overflow.
pub(super) fn checked_address<T: Element>(label: &str, shape: &[usize], data: *mut T) -> Result<*mut T> {
    require_plain::<T>(label)?;
    let bytes = Storage::layout_for(label, shape, std::alloc::Layout::new::<T>())?.size();
    let data = if bytes == 0 { std::ptr::dangling_mut() } else { data };
    if data.is_null() || !data.is_aligned() {
        let align = align_of::<T>();
        return Err(Error::invalid(format!("view `{label}` needs an address aligned to {align}, not {data:p}")));
    }
    Ok(data)
}

/// Other code can share the memory of a view only if its elements are stored as Rust lays them out.
pub(crate) fn require_plain<T: Element>(label: &str) -> Result<()> {
    if T::ENCODING.is_plain {
        return Ok(());
    }
    let reason =
        "its elements hold a `bool` or an enum, which views store in a form of their own; use numbers, such as `u8`";
    Err(Error::invalid(format!("view `{label}` cannot share its memory with other code: {reason}")))
}

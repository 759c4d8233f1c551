//! Copies into, out of and between views.
//!
//! Backends move contiguous bytes only. Any other copy is a kernel, in the memory where it happens.

use std::array::from_fn;
use std::ops::Range;

use super::encoded::Encodings;
use super::owned::require_count;
use super::{Element, Layout, View, ViewRef};
use crate::capture::stored_layout;
use crate::space::{AllocInit, Memory, Region, observe, recording};
use crate::{Error, ErrorKind, MdRange, Result, Space, kernel};

impl<T: Element, const N: usize> ViewRef<T, N> {
    fn region(&self) -> Region<'_> {
        Region { storage: self.storage(), data: self.raw.data, bytes: self.len() * stored_layout::<T>().size() }
    }

    fn indices(&self) -> [Range<usize>; N] {
        from_fn(|dimension| 0..self.raw.shape[dimension])
    }

    fn dense_layout(&self) -> Option<Layout> {
        [Layout::Right, Layout::Left].into_iter().find(|&layout| self.is_contiguous(layout))
    }

    /// Overwrites a contiguous view with as many elements, in its own order.
    pub(super) fn upload(&mut self, data: &[T]) -> Result<()> {
        assert!(data.len() == self.len() && self.dense_layout().is_some());
        let mut encodings = self.room_for_encodings()?;
        let bytes = encodings.as_mut().map_or(data.as_ptr().cast(), |encodings| {
            data.iter().enumerate().for_each(|(index, element)| encodings.set(index, element));
            encodings.as_mut_ptr().cast_const()
        });
        // SAFETY: both sides have the region's size, and `self` is borrowed mutably.
        let upload = || unsafe { self.space().backend().upload(self.region(), bytes) };
        transfer([None, Some(self.space())], self.region(), &upload)
    }

    /// Where the elements wait between the host and the view, unless they are plain.
    fn room_for_encodings(&self) -> Result<Option<Encodings>> {
        (!T::ENCODING.is_plain).then(|| Encodings::zeros::<T>(self.label(), self.len())).transpose()
    }

    /// A contiguous copy of the view, in `space`.
    fn staged(&self, space: &Space, layout: Layout) -> Result<View<T, N>> {
        let mut copy = View::allocate(space, self.label(), self.shape(), layout, AllocInit::Uninitialised)?;
        copy.copy_from(self)?;
        Ok(copy)
    }

    /// The view's elements, in row-major order whatever its layout. This waits for queued work.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// assert_eq!(View::from_slice(&einkorn::cpu(), "x", [3], &[1, 2, 3])?.to_vec()?, [1, 2, 3]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the view is poisoned, if a queued launch has faulted, or if the host has no room.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.require_storage()?;
        if !self.is_contiguous(Layout::Right) {
            return self.staged(self.space(), Layout::Right)?.to_vec();
        }
        let mut elements: Vec<T> = room_on_host(self.label(), self.len())?;
        let mut encodings = self.room_for_encodings()?;
        let room = encodings.as_mut().map_or(elements.as_mut_ptr().cast(), Encodings::as_mut_ptr);
        // SAFETY: the memory has room for the region.
        let download = || unsafe { self.space().backend().download(room, self.region()) };
        transfer([Some(self.space()), None], self.region(), &download)?;
        match encodings {
            Some(mut encodings) => elements.extend((0..self.len()).map(|index| encodings.get::<T>(index))),
            // SAFETY: the download has filled the vector, with numbers that by invariant 1 are initialised.
            None => unsafe { elements.set_len(self.len()) },
        }
        Ok(elements)
    }

    /// A copy in `space`, with the same label. The copy is column-major, or a struct of arrays, if this view is.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let x = View::from_slice(&einkorn::cpu(), "x", [3], &[1, 2, 3])?;
    /// assert_eq!(x.slice(1..)?.to_space(&einkorn::default_space()?)?.to_vec()?, [2, 3]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`copy_from`](Self::copy_from), or if `space` has no room.
    pub fn to_space(&self, space: &Space) -> Result<View<T, N>> {
        self.require_storage()?;
        if self.is_soa() { self.soa_in(space) } else { self.staged(space, self.dense_layout().unwrap_or_default()) }
    }

    /// A copy with `layout`, in the same space and with the same label. It is never a struct of arrays.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::cpu();
    /// let a = View::from_slice(&space, "a", [2, 2], &[1, 2, 3, 4])?.to_layout(Layout::Left)?;
    /// assert_eq!((a.layout(), a.to_vec()?), (Layout::Left, vec![1, 2, 3, 4]));
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`to_space`](Self::to_space).
    pub fn to_layout(&self, layout: Layout) -> Result<View<T, N>> {
        self.require_storage()?;
        self.staged(self.space(), layout)
    }

    /// Sets every element. If that is all of the view's memory, it is no longer poisoned.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut x = View::from_slice(&einkorn::cpu(), "x", [3], &[1, 2, 3])?;
    /// x.fill(7)?;
    /// assert_eq!(x.to_vec()?, [7; 3]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If this is a part of a poisoned view.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.require_storage()?;
        let (space, usage) = (self.space().clone(), self.region().write_usage());
        if self.dense_layout().is_none() {
            return space.parallel_for_with_usage("fill", self.indices(), usage, kernel!(|index| self[index] = value));
        }
        let mut header = self.raw.flattened(self.len());
        let flat = header.as_view_mut();
        space.parallel_for_with_usage("fill", flat.indices(), usage, kernel!(|index| flat[index] = value))
    }

    /// Copies `source`, from any space, layout and strides. If that overwrites all of this view's
    /// memory, it is no longer poisoned.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let x = View::from_slice(&einkorn::cpu(), "x", [3], &[1, 2, 3])?;
    /// let mut a = View::<i32, 2>::zeros(&einkorn::default_space()?, "a", [3, 2])?;
    /// a.slice_mut((.., 1))?.copy_from(&x)?;
    /// assert_eq!(a.to_vec()?, [0, 1, 0, 2, 0, 3]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shapes differ, if `source` is poisoned, or if this is a part of a poisoned view.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.require_storage().and(source.require_storage())?;
        if self.shape() != source.shape() {
            return Err(Error::invalid(format!(
                "cannot copy view `{}` of shape {:?} into view `{}` of shape {:?}",
                source.label(),
                source.shape(),
                self.label(),
                self.shape()
            )));
        }
        let (space, usage) = (self.space().clone(), self.region().write_usage());
        let is_within = space.backend().memory() == source.space().backend().memory();
        let is_alike = |layout: Layout| self.is_contiguous(layout) && source.is_contiguous(layout);
        // A recording holds only kernels.
        if (is_alike(Layout::Right) || is_alike(Layout::Left)) && !(is_within && recording::is_on()) {
            // SAFETY: the regions have one size, and by invariant 3 do not overlap.
            let copy = || unsafe { copy_bytes(self.region(), source.region()) };
            return transfer([Some(source.space()), Some(&space)], self.region(), &copy);
        }
        if is_within {
            let mut policy = MdRange::new(self.indices());
            if let Some(tile) = tile_for_copy(&space, self.shape(), [self.raw.strides, source.raw.strides]) {
                policy = policy.tiles(tile);
            }
            return space.parallel_for_with_usage("copy", policy, usage, kernel!(|index| self[index] = source[index]));
        }
        let staged = match source.dense_layout() {
            Some(layout) => source.staged(&space, layout),
            None => source.staged(source.space(), self.dense_layout().unwrap_or_default()),
        };
        let staged = staged.inspect_err(|error| self.region().poison_if_fault(error))?;
        self.copy_from(&staged)
    }

    /// Copies `data`, which is in row-major order whatever the view's layout. If that overwrites all
    /// of the view's memory, it is no longer poisoned.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut a = View::<i32, 2>::zeros(&einkorn::cpu(), "a", [2, 2])?;
    /// a.slice_mut((.., 1))?.copy_from_slice(&[5, 6])?;
    /// assert_eq!(a.to_vec()?, [0, 5, 0, 6]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `data` does not have as many elements, or if this is a part of a poisoned view.
    pub fn copy_from_slice(&mut self, data: &[T]) -> Result<()> {
        self.require_storage()?;
        require_count(self.label(), &self.shape(), data.len())?;
        if self.is_contiguous(Layout::Right) {
            return self.upload(data);
        }
        let rows = View::from_slice(self.space(), self.label(), self.shape(), data)?;
        self.copy_from(&rows)
    }
}

/// Runs `copy`, which moves the bytes of `region` from the first side to the second.
fn transfer(sides: [Option<&Space>; 2], region: Region<'_>, copy: &dyn Fn() -> Result<()>) -> Result<()> {
    let label = &region.storage.status.label;
    recording::forbid(|| format!("the transfer of view `{label}`"))?;
    observe::copy(sides, label, region.bytes, copy)
}

/// An empty vector with room for the `count` elements of a view.
pub(super) fn room_on_host<T>(label: &str, count: usize) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    elements.try_reserve_exact(count).map_err(|_| {
        Error::new(ErrorKind::OutOfMemory, format!("out of memory: the host has no room for a copy of view `{label}`"))
    })?;
    Ok(elements)
}

/// A tile in which both sides of a copy use whole cache lines, or `None` if the sides have the same fastest dimension.
fn tile_for_copy<const N: usize>(space: &Space, shape: [usize; N], strides: [[usize; N]; 2]) -> Option<[usize; N]> {
    // Each step doubles the box. A CPU's prefetcher needs longer rows than a GPU's block can hold.
    let steps = if space.backend().memory() == Memory::Host { 16 } else { 12 };
    let mut tile = [1; N];
    let fastest_left = |side: usize, tile: &[usize; N]| {
        (0..N).filter(|&dimension| tile[dimension] < shape[dimension]).min_by_key(|&dimension| strides[side][dimension])
    };
    if fastest_left(0, &tile) == fastest_left(1, &tile) {
        return None;
    }
    for step in 0..steps {
        if let Some(dimension) = fastest_left(step % 2, &tile) {
            tile[dimension] = shape[dimension].min(2 * tile[dimension]);
        }
    }
    Some(tile)
}

/// # Safety
///
/// The regions have one size and do not overlap, and the caller may write `to` and read `from`.
unsafe fn copy_bytes(to: Region<'_>, from: Region<'_>) -> Result<()> {
    let (target, source) = (to.storage.space.backend(), from.storage.space.backend());
    // SAFETY: the caller's promise. A region in host memory is its own host pointer.
    unsafe {
        if target.memory() == source.memory() {
            return target.copy(to, from);
        }
        if source.memory() == Memory::Host {
            from.storage.status.poison().map_or(Ok(()), Err).inspect_err(|error| to.poison_if_fault(error))?;
            return target.upload(to, from.data);
        }
        if target.memory() == Memory::Host {
            return to.overwritten_by(|| source.download(to.data, from));
        }
        let mut bytes = room_on_host(&from.storage.status.label, from.bytes)?;
        source.download(bytes.as_mut_ptr(), from).inspect_err(|error| to.poison_if_fault(error))?;
        target.upload(to, bytes.as_ptr())
    }
}

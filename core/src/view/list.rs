//! A list of views, whose length is set at run time.

use std::marker::PhantomData;

use einkorn_frontend::{Describe, Description, Intrinsic, Type};

use super::{Element, Layout, Storage, Subview, SubviewMut, View, ViewRef};
use crate::capture::{CopyContext, Writable, fields, stored_layout};
use crate::fault::Site;
use crate::space::Arguments;
use crate::{Capture, Error, Result, Space, function};

/// Any number of row-major views of rank `N`, each with a shape of its own, which a kernel captures as one.
///
/// In a kernel, `list[k]` is a [`ViewRef`]. The members share one allocation and one label, and are poisoned together.
///
/// ```
/// use einkorn::ViewList;
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let mut levels = ViewList::<usize, 1>::zeros(&space, "levels", &[[4], [2], [1]])?;
/// space.parallel_for("number", 0..levels.len(), kernel!(|k| {
///     for i in 0..levels[k].len() {
///         levels[k][i] = 10 * k + i;
///     }
/// }))?;
/// assert_eq!(levels.get(1)?.to_vec()?, [10, 11]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Debug)]
pub struct ViewList<T, const N: usize> {
    stored: Stored<T, N>,
    /// The host's copy of the places.
    places: Vec<Place<N>>,
}

/// Invariant: each place lies in `elements`, and no two overlap.
#[derive(Debug, crate::macros::Capture)]
struct Stored<T, const N: usize> {
    elements: View<T, 1>,
    places: View<Place<N>, 1>,
}

#[derive(Clone, Copy, Debug, crate::macros::Value)]
struct Place<const N: usize> {
    start: usize,
    shape: [usize; N],
}

impl<T: Element, const N: usize> ViewList<T, N> {
    /// A view of zeros for each shape.
    ///
    /// # Errors
    ///
    /// If their size overflows, or the space has no room for them.
    pub fn zeros(space: &Space, label: &str, shapes: &[[usize; N]]) -> Result<Self> {
        const { assert!(N <= crate::space::MAX_RANK, "a view has at most 6 dimensions") };
        let (mut places, mut len) = (Vec::new(), 0usize);
        for &shape in shapes {
            Storage::layout_for(label, &shape, stored_layout::<T>())?;
            places.push(Place { start: len, shape });
            len = (len.checked_add(crate::space::count(&shape).expect("its size does not overflow")))
                .ok_or_else(|| Error::invalid(format!("list `{label}` is too large: its size overflows")))?;
        }
        let elements = View::zeros(space, label, [len])?;
        Ok(Self {
            stored: Stored { elements, places: View::from_slice(space, label, [places.len()], &places)? },
            places,
        })
    }

    /// A copy of each view, from any space.
    ///
    /// ```
    /// use einkorn::ViewList;
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::cpu();
    /// let views = [View::from_slice(&space, "a", [1], &[5])?, View::from_slice(&space, "b", [2], &[6, 7])?];
    /// let list = ViewList::from_views(&space, "both", &views)?;
    /// assert_eq!(space.parallel_reduce("firsts", 0..list.len(), Sum, kernel!(|k| list[k][0]))?, 11);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`zeros`](Self::zeros), or if a view is poisoned.
    pub fn from_views(
        space: &Space,
        label: &str,
        views: &[impl std::ops::Deref<Target = ViewRef<T, N>>],
    ) -> Result<Self> {
        let mut list = Self::zeros(space, label, &views.iter().map(|view| view.shape()).collect::<Vec<_>>())?;
        views.iter().enumerate().try_for_each(|(index, view)| list.get_mut(index)?.copy_from(view))?;
        Ok(list)
    }

    /// A member, for the host.
    ///
    /// # Errors
    ///
    /// If `index` is out of bounds.
    pub fn get(&self, index: usize) -> Result<Subview<'_, T, N>> {
        Ok(Subview::new(self.place(index)?.within(&self.stored.elements)))
    }

    /// A member, for the host to write.
    ///
    /// # Errors
    ///
    /// If `index` is out of bounds.
    pub fn get_mut(&mut self, index: usize) -> Result<SubviewMut<'_, T, N>> {
        Ok(SubviewMut::new(self.place(index)?.within(&self.stored.elements)))
    }

    /// Sets every element of every member, which ends any poison.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.stored.elements.fill(value)
    }

    fn place(&self, index: usize) -> Result<Place<N>> {
        let (label, len) = (self.stored.elements.label(), self.places.len());
        let missing = || Error::invalid(format!("index {index} is out of bounds for list `{label}` of {len} views"));
        self.places.get(index).copied().ok_or_else(missing)
    }
}

#[function]
impl<T: Element, const N: usize> ViewList<T, N> {
    /// The number of views.
    pub fn len(&self) -> usize {
        self.stored.places.len()
    }

    /// Whether there are no views.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<const N: usize> Place<N> {
    #[inline(always)]
    fn within<T: Element>(self, elements: &ViewRef<T, 1>) -> super::raw::RawView<N> {
        elements.starting_at(self.start, self.shape, Layout::Right.strides(self.shape))
    }
}

#[function(builtin)]
impl<T: Element, const N: usize> ViewList<T, N> {
    fn member(&self, index: usize) -> Subview<'_, T, N> {
        let Place { start, shape } = self.stored.places[index];
        folded(&self.stored.elements, start, shape)
    }
}

#[function(builtin)]
#[intrinsic(Intrinsic::Folded)]
fn folded<'a, T: Element, const N: usize>(
    elements: &'a ViewRef<T, 1>,
    start: usize,
    shape: [usize; N],
) -> Subview<'a, T, N> {
    Subview::new(Place { start, shape }.within(elements))
}

/// What `list[index]` calls.
pub struct Member<T, const N: usize>(PhantomData<T>);

impl<T: Element, const N: usize> Describe for Member<T, N> {
    const BYTES: usize = 0;

    fn describe() -> Description {
        ViewList::<T, N>::__member(&einkorn_frontend::Site::NOWHERE, None).description()
    }
}

#[doc(hidden)]
impl<T: Element, const N: usize> ViewList<T, N> {
    #[inline]
    pub fn __at(&self, site: Site, index: usize, _: PhantomData<Member<T, N>>) -> Subview<'_, T, N> {
        Self::__member(site, Some((((), self), index))).value()
    }

    #[inline]
    pub fn __at_mut(&mut self, site: Site, index: usize, via: PhantomData<Member<T, N>>) -> SubviewMut<'_, T, N> {
        SubviewMut::new((*self.__at(site, index, via)).raw)
    }
}

// SAFETY: every item delegates to the views. Kernels never reach the host's copy of the places.
unsafe impl<T: Element, const N: usize> Capture for ViewList<T, N> {
    const WORDS: usize = 0;
    const HOLDS_VIEWS: bool = true;

    fn ty() -> Type {
        Type::Record(fields(&[("stored", 0, Stored::<T, N>::ty)]))
    }

    #[inline]
    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        self.stored.gather(into);
    }

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        // SAFETY: the caller's promise covers the views.
        unsafe { self.stored.privatise(context) };
    }
}

impl<T, const N: usize> Writable for ViewList<T, N> {}

//! What an index in a kernel calls. The last argument of each way to index tells the description which it was.

use std::marker::PhantomData;

use einkorn_frontend::{Describe, Description, Intrinsic, Site};

use super::mirrors;

/// An element of a view, which the lowering finds for itself.
pub enum InView {}

impl Describe for InView {
    const BYTES: usize = 0;

    fn describe() -> Description {
        Description::Intrinsic(Intrinsic::Element)
    }
}

/// The `index` of a `T`.
pub struct ByIndex<T: ?Sized, I>(PhantomData<fn(&T, I)>);

impl<T: mirrors::Index<I> + ?Sized, I> Describe for ByIndex<T, I> {
    const BYTES: usize = 0;

    fn describe() -> Description {
        T::__index(&Site::NOWHERE, None).description()
    }
}

/// The `index_mut` of a `T`.
pub struct ByIndexMut<T: ?Sized, I>(PhantomData<fn(&T, I)>);

impl<T: mirrors::IndexMut<I> + ?Sized, I> Describe for ByIndexMut<T, I> {
    const BYTES: usize = 0;

    fn describe() -> Description {
        T::__index_mut(&Site::NOWHERE, None).description()
    }
}

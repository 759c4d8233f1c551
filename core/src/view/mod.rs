//! Views: labelled arrays in a space's memory.
//!
//! # Invariants
//!
//! The unsafe code here rests on the following invariants, which `View::over` and `ForeignView::new` establish, and
//! which slicing, splitting and reshaping keep.
//!
//! 1. For every index inside a view's shape, the element at `data` plus the index times the strides
//!    lies in the view's storage, is aligned, and holds initialised numbers. If the view has a `pitch`, strides count
//!    parts and not elements, that place has the element's first part, and each later part is `pitch` bytes further on.
//!    A dimension that runs backward has the same elements, in the opposite order.
//! 2. No two such indices give the same element, unless the view is never borrowed mutably.
//! 3. The storage lives as long as the view, and Rust's borrowing rules hold for the elements: while
//!    a `&mut ViewRef` lives, no other `ViewRef` reaches them.
//! 4. Any bits are a valid element, so an element that a race has torn is one too. A type that has invalid bits is
//!    stored in an [encoding](encoded) that has none.
//! 5. Only a thread's own copy of a view, made by `privatise` for a launch in host memory, has a `ViewAccess` other
//!    than `Host`. Unless that is `Atomic`, no other thread writes an element that this one touches, or touches one
//!    that this one writes.
//! 6. A thread's scatter copy of a view has room for an element at each offset that the view has, is aligned for them,
//!    and is used by no other thread.
//!
//! None of these rests on the IR. Every index is checked, and the types of the captures decide each view's access.

mod atomic;
mod cursor;
mod element;
mod encoded;
mod foreign;
mod foreign_view;
mod host;
mod in_kernel;
mod list;
mod offset;
mod owned;
mod permute;
mod raw;
mod relaxed_copy;
mod reshape;
mod row;
mod scratch;
mod selection;
mod soa;
mod split;
mod subview;
mod transfer;
mod view_ref;

pub use atomic::Addend;
pub use cursor::{Borrowed, Cursor, CursorMut, Loaded, WriteBack};
pub use element::ViewIndex;
pub(crate) use foreign::require_plain;
pub use foreign_view::ForeignView;
pub use host::HostView;
pub use list::ViewList;
pub use offset::OffsetView;
pub use owned::View;
pub use relaxed_copy::{OfElement, OfValue};
pub use row::{IndexRow, Row};
pub(crate) use scratch::NO_IDENTITY;
pub use scratch::{Scratch, scratch_layout, scratch_offset};
pub use selection::{Selection, Strided};
pub use subview::{Subview, SubviewMut};
pub use view_ref::ViewRef;

use crate::Layout;
use crate::capture::ViewAccess;
use crate::space::Storage;

/// What a view can hold: any [`Value`](crate::Value).
///
/// ```
/// use einkorn::prelude::*;
///
/// fn last<T: einkorn::Element>(x: &ViewRef<T, 1>) -> einkorn::Result<T> {
///     x.slice(x.len() - 1)?.with_host(|host| host[[]])
/// }
///
/// assert_eq!(last(&View::from_slice(&einkorn::cpu(), "x", [2], &[[1, 2], [3, 4]])?)?, [3, 4]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub trait Element: crate::Value {}

impl<T: crate::Value> Element for T {}

//! The radix sort, which each backend has its own code for.

use std::sync::Arc;

use crate::backend::{Region, Scalar, Status};
use crate::capture::Type;
use crate::{Element, Error, ErrorKind, Layout, Result, ViewRef, observe, recording};

/// Keys to sort in place, and values to move with them. The two do not overlap.
pub struct Sort<'a> {
    pub len: usize,
    /// It is a number.
    pub key: Scalar,
    pub keys: Region<'a>,
    /// As many as there are keys, and of a size that is not zero.
    pub values: Option<Region<'a>>,
}

impl<'a> Sort<'a> {
    /// The status of each view, and that it is written.
    pub fn statuses(&self) -> impl Iterator<Item = (&'a Arc<Status>, bool)> + Clone {
        std::iter::once(self.keys).chain(self.values).map(|region| (&region.storage.status, true))
    }

    /// The size of a value, or zero if there are none.
    pub fn value_bytes(&self) -> usize {
        self.values.and_then(|values| values.bytes.checked_div(self.len)).unwrap_or(0)
    }

    pub fn out_of_memory(&self) -> Error {
        let (space, label): (&str, &str) = (self.keys.storage.space.name(), &self.keys.storage.status.label);
        let message: String = format!("out of memory: `{space}` has no room for the copy that sorts view `{label}`");
        Error::new(ErrorKind::OutOfMemory, message)
    }
}

impl<K: Element> ViewRef<K, 1> {
    /// Sorts contiguous numbers, with as many contiguous `values` from the same memory.
    #[doc(hidden)]
    pub fn sort_in_place<V: Element>(&mut self, values: Option<&mut ViewRef<V, 1>>) -> Result<()> {
        let Type::Scalar(key) = K::ty() else { panic!("keys are numbers") };
        let values: Option<Region<'_>> = values.as_deref().filter(|_| size_of::<V>() != 0).map(|values| {
            assert!(values.len() == self.len() && values.space().backend().memory() == self.space().backend().memory());
            values.contiguous_region()
        });
        let sort: Sort<'_> = Sort { len: self.len(), key, keys: self.contiguous_region(), values };
        recording::forbid(|| format!("the sort of view `{}`", self.label()))?;
        // SAFETY: both views are borrowed mutably, and are in this memory.
        let run = || unsafe { self.space().backend().sort(&sort) };
        observe::launch(self.space(), "sort", self.label(), sort.len as u64, run)
    }

    fn contiguous_region(&self) -> Region<'_> {
        assert!(self.is_contiguous(Layout::Right));
        Region { storage: self.storage(), data: self.raw.data, bytes: self.len() * size_of::<K>() }
    }
}

//! The radix sort, which each backend has its own code for.

use einkorn_frontend::Type;

use crate::capture::stored_layout;
use crate::space::{Region, Sort, observe, recording};
use crate::{Element, Layout, Result, ViewRef};

impl<K: Element> ViewRef<K, 1> {
    /// Sorts contiguous numbers, with as many contiguous `values` from the same memory.
    #[doc(hidden)]
    pub fn sort_in_place<V: Element>(&mut self, values: Option<&mut ViewRef<V, 1>>) -> Result<()> {
        let Type::Scalar(key) = K::ty() else { panic!("keys are numbers") };
        let values = values.as_deref().filter(|_| stored_layout::<V>().size() != 0).map(|values| {
            assert!(values.len() == self.len() && values.space().backend().memory() == self.space().backend().memory());
            values.contiguous_region()
        });
        let sort = Sort { len: self.len(), key, keys: self.contiguous_region(), values };
        recording::forbid(|| format!("the sort of view `{}`", self.label()))?;
        // SAFETY: both views are borrowed mutably, and are in this memory.
        let run = || unsafe { self.space().backend().sort(&sort) };
        observe::launch(self.space(), "sort", self.label(), sort.len as u64, run)
    }

    fn contiguous_region(&self) -> Region<'_> {
        assert!(self.is_contiguous(Layout::Right));
        Region { storage: self.storage(), data: self.raw.data, bytes: self.len() * stored_layout::<K>().size() }
    }
}

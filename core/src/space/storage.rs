//! One allocation, which a view and its subviews share.

use std::alloc::Layout;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::{AllocInit, Soa, profile, recording};
use crate::{Error, ErrorKind, Result, Space};

pub struct Storage {
    pub space: Space,
    /// The first byte, in the space's memory. The pointer dangles if the size is zero.
    pub data: *mut u8,
    pub layout: Layout,
    /// The number of elements.
    pub(crate) count: usize,
    /// How the elements are cut up, if they are stored as a struct of arrays.
    pub soa: Option<Soa>,
    pub status: Arc<Status>,
    /// What owns the memory, if the backend does not.
    adopted: Option<Box<dyn Send + Sync>>,
    this: Weak<Self>,
}

// SAFETY: the pointer is only an address here. Views guard what it points to.
unsafe impl Send for Storage {}
// SAFETY: a shared `Storage` never reads or writes through the pointer.
unsafe impl Sync for Storage {}

/// What a backend must remember of an allocation while work on it is queued.
pub struct Status {
    pub label: String,
    is_poisoned: AtomicBool,
    poison: Mutex<Option<Error>>,
    /// The backend's own record of the queues that last wrote and read the allocation.
    pub queues: [AtomicU64; 2],
    /// The backend's own record of the queued launches whose faults would poison the allocation.
    pub fault_flags: [AtomicU64; 2],
}

impl Status {
    fn new(label: &str) -> Arc<Self> {
        Arc::new(Self {
            label: label.to_owned(),
            is_poisoned: AtomicBool::new(false),
            poison: Mutex::new(None),
            queues: Default::default(),
            fault_flags: Default::default(),
        })
    }

    /// The fault that left the contents unusable, if there was one.
    #[inline]
    pub fn poison(&self) -> Option<Error> {
        if !self.is_poisoned.load(Ordering::Acquire) {
            return None;
        }
        self.poison.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_poison(&self, error: Option<Error>) {
        let mut poison = self.poison.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_poisoned.store(error.is_some(), Ordering::Release);
        *poison = error;
    }
}

impl Storage {
    pub(crate) fn allocate(
        space: &Space,
        label: &str,
        shape: &[usize],
        element: Layout,
        soa: Option<Soa>,
        init: AllocInit,
    ) -> Result<Arc<Self>> {
        recording::forbid(|| format!("the making of view `{label}`"))?;
        let layout = match soa {
            Some(Soa { parts, pitch, .. }) => Self::layout_for(label, &[parts, pitch], Layout::new::<u8>())?,
            None => Self::layout_for(label, shape, element)?,
        };
        let status = Status::new(label);
        let data = match layout.size() {
            0 => std::ptr::without_provenance_mut(layout.align()),
            bytes => space.backend().allocate(layout, init, &status)?.ok_or_else(|| {
                let message =
                    format!("out of memory: `{}` has no room for the {bytes} bytes of view `{label}`", space.name());
                Error::new(ErrorKind::OutOfMemory, message)
            })?,
        };
        let count = count(shape).expect("`layout_for` has checked the size");
        Ok(Self::new(space, data, layout, count, soa, status, None))
    }

    /// Takes over `owner`, which keeps the elements of `shape` at `data`. Their size does not overflow.
    pub(crate) fn adopt<T>(
        space: &Space,
        label: &str,
        shape: &[usize],
        data: *mut T,
        owner: Box<dyn Send + Sync>,
    ) -> Arc<Self> {
        let count = count(shape).expect("its size does not overflow");
        let (layout, status) = (Layout::array::<T>(count).expect("its size does not overflow"), Status::new(label));
        Self::new(space, data.cast(), layout, count, None, status, Some(owner))
    }

    fn new(
        space: &Space,
        data: *mut u8,
        layout: Layout,
        count: usize,
        soa: Option<Soa>,
        status: Arc<Status>,
        adopted: Option<Box<dyn Send + Sync>>,
    ) -> Arc<Self> {
        profile::allocated(space.name(), layout.size());
        let space = space.clone();
        Arc::new_cyclic(|this| Self { space, data, layout, count, soa, status, adopted, this: this.clone() })
    }

    /// The bytes of all its elements, without the gaps between the arrays of a struct of arrays.
    pub(crate) fn used_bytes(&self) -> usize {
        self.soa.map_or(self.layout.size(), |soa| self.count * soa.parts * soa.part_bytes)
    }

    /// Another `Arc` of this storage.
    pub(crate) fn share(&self) -> Arc<Self> {
        self.this.upgrade().expect("a borrowed storage has an owner")
    }

    pub(crate) fn layout_for(label: &str, shape: &[usize], element: Layout) -> Result<Layout> {
        let bytes = count(shape).and_then(|count| count.checked_mul(element.size()));
        bytes.and_then(|bytes| Layout::from_size_align(bytes, element.align().max(64)).ok()).ok_or_else(|| {
            Error::invalid(format!(
                "view `{label}` is too large: the size of {shape:?} elements of {} bytes overflows",
                element.size()
            ))
        })
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        profile::freed(self.space.name(), self.layout.size());
        if self.adopted.is_some() {
            self.space.backend().wait_idle();
            // An owner such as cust's buffer frees through the current context. If that is broken, the owner is
            // dropped with the other fields.
            self.space.backend().in_context(&mut || drop(self.adopted.take())).ok();
        } else if self.layout.size() != 0 {
            // SAFETY: this backend allocated it, and no view of it is left.
            unsafe { self.space.backend().free(self) };
        }
    }
}

/// The number of elements in `shape`, or `None` if it overflows.
pub(crate) fn count(shape: &[usize]) -> Option<usize> {
    if shape.contains(&0) {
        Some(0)
    } else {
        shape.iter().try_fold(1, |count: usize, &extent| count.checked_mul(extent))
    }
}

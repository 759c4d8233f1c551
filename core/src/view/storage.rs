//! One allocation, which a view and its subviews share.

use std::alloc::Layout;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::Element;
use crate::{Error, ErrorKind, Result, Space};

pub struct Storage {
    pub space: Space,
    /// In the space's memory. It dangles if the size is zero.
    pub data: *mut u8,
    pub layout: Layout,
    pub status: Arc<Status>,
    /// The vector that owns the memory, if the backend does not.
    adopted: Option<Box<dyn Send + Sync>>,
}

// SAFETY: the pointer is only an address here. Views guard what it points to.
unsafe impl Send for Storage {}
// SAFETY: as above.
unsafe impl Sync for Storage {}

/// What a backend must remember of an allocation while work on it is queued.
pub struct Status {
    pub label: String,
    is_poisoned: AtomicBool,
    poison: Mutex<Option<Error>>,
    /// The backend's own record of the queues that last wrote and read it.
    pub queues: [AtomicU64; 2],
    /// Its record of the queued launches whose faults would poison it.
    pub risks: [AtomicU64; 2],
}

impl Status {
    fn new(label: &str) -> Arc<Self> {
        Arc::new(Self {
            label: label.to_owned(),
            is_poisoned: AtomicBool::new(false),
            poison: Mutex::new(None),
            queues: Default::default(),
            risks: Default::default(),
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
    /// With `zeroed` false, the caller overwrites it whole before anything reads it.
    pub(crate) fn allocate(
        space: &Space,
        label: &str,
        shape: &[usize],
        element: Layout,
        zeroed: bool,
    ) -> Result<Arc<Self>> {
        let layout: Layout = Self::layout_for(label, shape, element)?;
        let status: Arc<Status> = Status::new(label);
        let data: *mut u8 = match layout.size() {
            0 => std::ptr::without_provenance_mut(layout.align()),
            bytes => space.backend().allocate(layout, zeroed, &status)?.ok_or_else(|| {
                let message: String =
                    format!("out of memory: `{}` has no room for the {bytes} bytes of view `{label}`", space.name());
                Error::new(ErrorKind::OutOfMemory, message)
            })?,
        };
        Ok(Arc::new(Self { space: space.clone(), data, layout, status, adopted: None }))
    }

    /// Takes over the memory of `elements`. The space's memory is the host's.
    pub(super) fn adopt<T: Element>(space: &Space, label: &str, mut elements: Vec<T>) -> Arc<Self> {
        let (layout, data): (Layout, *mut u8) = (Layout::for_value(elements.as_slice()), elements.as_mut_ptr().cast());
        Arc::new(Self {
            space: space.clone(),
            data,
            layout,
            status: Status::new(label),
            adopted: Some(Box::new(elements)),
        })
    }

    pub(super) fn layout_for(label: &str, shape: &[usize], element: Layout) -> Result<Layout> {
        let bytes: Option<usize> = super::layout::count(shape).and_then(|count| count.checked_mul(element.size()));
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
        if self.layout.size() != 0 && self.adopted.is_none() {
            // SAFETY: this backend allocated it, and no view of it is left.
            unsafe { self.space.backend().free(self) };
        }
    }
}

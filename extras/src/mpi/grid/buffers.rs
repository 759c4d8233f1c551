//! The buffers of exchanges, and whether MPI is given a GPU's own.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use einkorn_core::backend::env_flag;

use crate::mpi::progress::ProgressEngine;
use crate::mpi::transfer::DeviceWords;
use crate::{Element, Error, ErrorKind, Layout, Result, Space, View};

const SETTING: &str = "EINKORN_MPI_DEVICE_POINTERS";
const LABEL: &str = "ghosts in transit";

/// The cells of one exchange, by slot and component.
pub(super) struct Buffer<T> {
    /// The engine shares a buffer that MPI is using, so that an exchange can be dropped.
    view: Rc<View<T, 2>>,
    /// Its address on the GPU, if MPI is given that.
    lent: Option<*mut T>,
}

pub(super) struct Buffers {
    are_lent: bool,
    /// Buffers for MPI that no exchange is using. They are slow to allocate, and MPI registers each address once.
    spare: RefCell<Vec<Box<dyn Any>>>,
}

impl Buffers {
    pub(super) fn new(engine: &ProgressEngine, space: &Space, has_neighbours: bool) -> Result<Self> {
        let is_set = std::env::var_os(SETTING).is_some_and(|value| !value.is_empty());
        let takes_pointers = if is_set { env_flag(SETTING)? } else { library_takes_device_pointers() };
        let is_device = space.device_info().is_some_and(|device| device.has_pointers);
        let are_lent = takes_pointers && is_device && has_neighbours && engine.bind_device(space);
        Ok(Self { are_lent, spare: RefCell::default() })
    }

    pub(super) fn are_lent_to_mpi(&self) -> bool {
        self.are_lent
    }

    pub(super) fn take<T: Element>(&self, space: &Space, shape: [usize; 2]) -> Result<Buffer<T>> {
        // A message has no padding, so elements that have some, or that are encoded, must be packed on the host.
        if !self.are_lent || !einkorn_core::reflect::is_packed::<T>() || shape.contains(&0) {
            return Ok(Buffer { view: Rc::new(View::zeros(space, LABEL, shape)?), lent: None });
        }
        let spare = &mut *self.spare.borrow_mut();
        let fits = |any: &dyn Any| any.downcast_ref::<Buffer<T>>().is_some_and(|buffer| buffer.view.shape() == shape);
        match spare.iter().position(|any| fits(any.as_ref())) {
            Some(place) => Ok(*spare.swap_remove(place).downcast().expect("it has this type")),
            None => Buffer::for_mpi(space, shape),
        }
    }

    /// Keeps a buffer that MPI is done with, for a later exchange.
    pub(super) fn put_back<T: Element>(&self, buffer: Buffer<T>) {
        if buffer.lent.is_some() {
            self.spare.borrow_mut().push(Box::new(buffer));
        }
    }
}

impl<T: Element> Buffer<T> {
    /// MPI shares a buffer with other processes by CUDA's IPC handles, which the memory of a pool cannot have.
    fn for_mpi(space: &Space, shape: [usize; 2]) -> Result<Self> {
        let bytes = shape[0].saturating_mul(shape[1]).saturating_mul(size_of::<T>());
        let (data, owner) = space.backend().allocate_unpooled(bytes)?.ok_or_else(|| {
            Error::new(ErrorKind::OutOfMemory, format!("`{}` has no room for {bytes} bytes of ghosts", space.name()))
        })?;
        // SAFETY: the memory is fresh, is in the space, and has room for whole words of elements, of which any bits
        // are valid. MPI reaches it only while no work on the view is queued.
        let view = unsafe { View::from_raw_parts(space, LABEL, shape, Layout::Right, data.cast(), owner)? };
        Ok(Self { view: Rc::new(view), lent: Some(data.cast()) })
    }

    pub(super) fn view(&self) -> &View<T, 2> {
        &self.view
    }

    pub(super) fn view_mut(&mut self) -> &mut View<T, 2> {
        Rc::get_mut(&mut self.view).expect("MPI is not using the buffer")
    }

    pub(super) fn is_lent(&self) -> bool {
        self.lent.is_some()
    }

    /// Some slots on the GPU, which are whole words, or `None` if MPI must be given a copy.
    ///
    /// # Safety
    ///
    /// No work on the view is queued until MPI is done with the slots, and no other transfer has them.
    pub(super) unsafe fn lend(&self, slots: &Range<usize>) -> Option<DeviceWords> {
        let components = self.view.extent(1);
        let data = self.lent?.wrapping_add(slots.start * components).cast();
        let len = slots.len() * components * size_of::<T>() / size_of::<u64>();
        // SAFETY: the caller's promise, and the view keeps the memory.
        Some(unsafe { DeviceWords::new(data, len, self.view.clone()) })
    }
}

/// Asks Open MPI's extension, which some other libraries have too. Linking to it would fail with those that lack it.
fn library_takes_device_pointers() -> bool {
    cfg_select! {
        unix => {
            // SAFETY: the name ends in a zero.
            let query = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"MPIX_Query_cuda_support".as_ptr()) };
            // SAFETY: the function has this type in every library, and MPI is running.
            !query.is_null() && unsafe { std::mem::transmute::<*mut libc::c_void, extern "C" fn() -> libc::c_int>(query)() == 1 }
        }
        _ => false,
    }
}

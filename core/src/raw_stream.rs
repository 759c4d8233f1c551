//! Queueing other libraries' work on a space, and waiting for the work in their own streams.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use crate::space::{Status, Storage, Usage, recording};
use crate::view::require_plain;
use crate::{Element, Error, Result, Space, ViewRef};

/// A space's CUDA stream, and the way to its views' device pointers: see [`Space::with_raw_stream`].
///
/// Taking a pointer is safe. Using it is `unsafe`, and is sound if:
///
/// - it is used only by work that is put in [this stream](Self::as_raw), or that is done, before the closure returns, or
///   else after a [fence](Space::fence), by work that is done before the view is next used or dropped;
/// - only the view's own elements are touched, which [`ViewRef::strides`] locates;
/// - a pointer from [`read`](Self::read) is not written through.
///
/// On the CPU and in the emulator the stream is null, the pointers are the host's, and the closure uses them itself.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let x = View::from_slice(&space, "x", [2], &[1, 2])?;
/// let mut y = View::<i32, 1>::zeros(&space, "y", [2])?;
/// space.with_raw_stream(|stream| {
///     let (from, to) = (stream.read(&x)?, stream.write(&mut y)?);
///     // SAFETY: these are host pointers, to two elements each.
///     unsafe { to.copy_from_nonoverlapping(from, 2) };
///     Ok(())
/// })?;
/// assert_eq!(y.to_vec()?, [1, 2]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct RawStream<'a> {
    space: &'a Space,
    raw: *mut c_void,
    /// Each view that was asked for, and how it may be used.
    views: Vec<(&'a Arc<Status>, Usage)>,
}

impl Space {
    /// Lets `queue` put work of another CUDA library in this space's stream, with the GPU's context current
    /// until it returns. That work takes effect in call order with einkorn's own. [`RawStream`] has an example.
    ///
    /// # Errors
    ///
    /// An error of `queue`, or of the driver.
    pub fn with_raw_stream<'a, R>(&'a self, queue: impl FnOnce(&mut RawStream<'a>) -> Result<R>) -> Result<R> {
        recording::forbid(|| "work on a raw stream".to_owned())?;
        let raw = self.backend().order_foreign_work(&[])?;
        let (mut queue, mut outcome) = (Some(queue), None);
        self.backend().in_context(&mut || {
            outcome = queue.take().map(|queue| queue(&mut RawStream { space: self, raw, views: Vec::new() }));
        })?;
        outcome.expect("a backend calls the work once")
    }

    /// Makes this space's later work wait for the work now in another library's `stream`. The host does not wait.
    /// On the CPU and in the emulator this does nothing.
    ///
    /// ```
    /// let space = einkorn::default_space()?;
    /// // SAFETY: null is CUDA's default stream.
    /// unsafe { space.follow_raw_stream(std::ptr::null_mut())? };
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// On a GPU, `stream` is a live `CUstream` of its primary context, or null for the legacy default stream.
    ///
    /// # Errors
    ///
    /// If the driver fails, or this thread is recording.
    pub unsafe fn follow_raw_stream(&self, stream: *mut c_void) -> Result<()> {
        recording::forbid(|| "a wait for a raw stream".to_owned())?;
        // SAFETY: the caller's promise.
        unsafe { self.backend().follow_foreign_stream(stream) }
    }

    /// Waits for all work on this space's GPU, in every stream of every library. Call it before you drop a view that
    /// another library may still be using in a stream of its own. A fault stays for the next fence.
    ///
    /// ```
    /// einkorn::default_space()?.wait_for_device()?;
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn wait_for_device(&self) -> Result<()> {
        self.backend().wait_for_device()
    }
}

impl<'a> RawStream<'a> {
    /// The `CUstream`, which is also a `cudaStream_t`. It belongs to the GPU's primary context. On OpenCL it is
    /// the `cl_command_queue`.
    pub fn as_raw(&self) -> *mut c_void {
        self.raw
    }

    /// The address of the view's first element. What is put in the stream from now on sees all earlier writes. If one
    /// of those writes could fault, this waits for it, so that the other library never works on garbage.
    ///
    /// # Errors
    ///
    /// If the view is in other memory, is poisoned, is a struct of arrays, is reversed, or holds a `bool` or an enum.
    pub fn read<T: Element, const N: usize>(&mut self, view: &'a ViewRef<T, N>) -> Result<*const T> {
        self.register(view, Usage::Read).map(<*mut T>::cast_const)
    }

    /// The address of the view's first element, for reading and writing. It waits as [`read`](Self::read) does.
    ///
    /// # Errors
    ///
    /// If the view is in other memory, is poisoned, is a struct of arrays, is reversed, or holds a `bool` or an enum.
    pub fn write<T: Element, const N: usize>(&mut self, view: &'a mut ViewRef<T, N>) -> Result<*mut T> {
        self.register(view, Usage::Write)
    }

    fn register<T: Element, const N: usize>(&mut self, view: &'a ViewRef<T, N>, usage: Usage) -> Result<*mut T> {
        view.require_storage()?;
        let Storage { space, status, .. } = view.storage();
        if space.backend().memory() != self.space.backend().memory() {
            let (label, there, here) = (&status.label, space.name(), self.space.name());
            return Err(Error::invalid(format!("view `{label}` is on `{there}`, and the stream is on `{here}`")));
        }
        require_plain::<T>(&status.label)?;
        if view.is_soa() || view.raw.direction.backward != 0 {
            let (label, kind) = (&status.label, if view.is_soa() { "a struct of arrays" } else { "reversed" });
            return Err(Error::invalid(format!("view `{label}` is {kind}; copy it with `to_layout` first")));
        }
        space.require_pointers(&status.label)?;
        self.space.backend().order_foreign_work(&[(status, usage)])?;
        self.views.push((status, usage));
        Ok(view.raw.data.cast())
    }
}

impl Drop for RawStream<'_> {
    /// Later work on the views must follow what was queued.
    fn drop(&mut self) {
        // The views were not poisoned, and have been borrowed since. Only a broken context can fail here, and the next
        // wait reports that.
        self.space.backend().order_foreign_work(&self.views).ok();
    }
}

impl fmt::Debug for RawStream<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("RawStream").field("space", &self.space.name()).field("raw", &self.raw).finish()
    }
}

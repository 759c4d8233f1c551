//! Device memory, from the driver's stream-ordered pool.

use std::ptr;

use cust::device::Device;
use cust::memory::{DevicePointer, cuda_free_async, cuda_malloc_async, mem_get_info};
use cust::stream::Stream;
use cust::sys::CUmemoryPool;

use super::raw;
use super::status::Check;
use crate::driver::{Address, DriverError, DriverResult};

/// The driver takes all free memory before it refuses a request, and meanwhile others' requests fail. So one
/// of this size is first compared with what is left.
const CHECKED_FROM_BYTES: usize = 1 << 30;

/// Every method needs the context to be current.
pub(super) struct Pool(CUmemoryPool);

// SAFETY: any thread may use a driver handle.
unsafe impl Send for Pool {}
// SAFETY: the driver serialises calls on one pool.
unsafe impl Sync for Pool {}

impl Pool {
    pub(super) fn of(device: Device) -> DriverResult<Pool> {
        let mut pool: CUmemoryPool = ptr::null_mut();
        raw::cuDeviceGetMemPool(&mut pool, device.as_raw()).check("find the memory pool")?;
        // By default each wait gives all free memory back to the system, and taking it again is slow.
        let mut threshold: u64 = u64::MAX;
        // SAFETY: the pool is live, and this attribute is a `u64`.
        unsafe { raw::cuMemPoolSetAttribute(pool, raw::POOL_RELEASE_THRESHOLD, (&raw mut threshold).cast()) }
            .check("configure the memory pool")?;
        Ok(Pool(pool))
    }

    pub(super) fn allocate(&self, stream: &Stream, bytes: usize) -> DriverResult<Address> {
        if bytes >= CHECKED_FROM_BYTES && bytes > self.most_bytes()? {
            return Err(DriverError::OutOfMemory);
        }
        let attempt = || -> DriverResult<Address> {
            // SAFETY: only the address is handed out, and every use of it is unsafe.
            let memory: DevicePointer<u8> = unsafe { cuda_malloc_async(stream, bytes) }.check("allocate memory")?;
            Ok(memory.as_raw())
        };
        match attempt() {
            Err(DriverError::OutOfMemory) => self.release_unused()?,
            outcome => return outcome,
        }
        let outcome: DriverResult<Address> = attempt();
        if outcome.is_err() {
            // What the attempt reserved would starve module loads and other processes.
            self.release_unused()?;
        }
        outcome
    }

    /// # Safety
    ///
    /// `address` came from `allocate`, and no work after that now in `stream` uses it.
    pub(super) unsafe fn free(&self, stream: &Stream, address: Address) -> DriverResult<()> {
        // SAFETY: the caller vouches for the address.
        unsafe { cuda_free_async(stream, DevicePointer::<u8>::from_raw(address)) }.check("free memory")
    }

    /// The card's free memory, and all that the pool holds, since queued frees may release any of it.
    fn most_bytes(&self) -> DriverResult<usize> {
        let mut reserved: u64 = 0;
        // SAFETY: the pool is live, and this attribute is a `u64`.
        unsafe { raw::cuMemPoolGetAttribute(self.0, raw::POOL_RESERVED_BYTES, (&raw mut reserved).cast()) }
            .check("query the memory pool")?;
        Ok(mem_get_info().check("read the GPU's free memory")?.0 + reserved as usize)
    }

    /// Lets the frees that any stream has queued take effect, and empties the pool's reserve.
    fn release_unused(&self) -> DriverResult<()> {
        raw::cuCtxSynchronize().check("wait for the GPU")?;
        // SAFETY: the pool is live.
        unsafe { raw::cuMemPoolTrimTo(self.0, 0) }.check("trim the memory pool")
    }
}

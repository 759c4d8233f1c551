//! Buffers, behind addresses.
//!
//! OpenCL 1.2 has no pointers into a device's memory. So an address is the number of a buffer and an offset, and a launch
//! gives a kernel the buffer of each address in its parameter. Buffer 0 stands for null, and for views with no elements.

use std::collections::HashMap;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;

use einkorn_core::DeviceInfo;
use einkorn_gpu::driver::{Address, DriverError, DriverResult};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::cl_mem;

use crate::limits::OFFSET_BITS;
use crate::result::Check;

/// Sizes are rounded up to this many leading bits, so that a freed buffer suits requests of nearly its size.
const SIZE_BITS: u32 = 6;
const SMALLEST_BYTES: usize = 256;
/// Unused buffers are kept until they take this much more than the most that has been in use at once.
const SPARE_BYTES: u64 = 64 << 20;

type Bytes = Buffer<MaybeUninit<u8>>;

pub(super) struct Memory {
    /// Each buffer and its size, by its number.
    buffers: Vec<Option<(Bytes, usize)>>,
    vacant: Vec<usize>,
    /// The buffers that nothing uses, by their size. The queue is in order, so later work may have one at once.
    unused: HashMap<usize, Vec<usize>>,
    held_bytes: u64,
    used_bytes: u64,
    most_used_bytes: u64,
    memory_bytes: u64,
    max_buffer_bytes: usize,
}

fn create(context: &Context, bytes: usize) -> DriverResult<Bytes> {
    // SAFETY: no memory of the host's is given.
    unsafe { Buffer::create(context, CL_MEM_READ_WRITE, bytes, ptr::null_mut()) }.check("allocate memory")
}

impl Memory {
    pub(super) fn new(context: &Context, info: &DeviceInfo) -> DriverResult<Self> {
        Ok(Self {
            buffers: vec![Some((create(context, SMALLEST_BYTES)?, SMALLEST_BYTES))],
            vacant: Vec::new(),
            unused: HashMap::new(),
            held_bytes: 0,
            used_bytes: 0,
            most_used_bytes: 0,
            memory_bytes: info.memory_bytes,
            max_buffer_bytes: info.max_view_bytes as usize,
        })
    }

    /// A handle to an address's buffer, which is valid until that is freed, and the offset.
    pub(super) fn resolve(&self, address: Address) -> (ManuallyDrop<Bytes>, usize) {
        let (buffer, _) = self.buffer(address);
        (ManuallyDrop::new(Buffer::new(buffer.get())), (address % (1 << OFFSET_BITS)) as usize)
    }

    /// What a kernel is given for an address. Null costs a launch less than a buffer does.
    pub(super) fn argument(&self, address: Address) -> cl_mem {
        if address == 0 { ptr::null_mut() } else { self.buffer(address).0.get() }
    }

    fn buffer(&self, address: Address) -> &(Bytes, usize) {
        let named = self.buffers.get((address >> OFFSET_BITS) as usize).and_then(Option::as_ref);
        named.or(self.buffers[0].as_ref()).expect("buffer 0 is never freed")
    }

    pub(super) fn allocate(&mut self, context: &Context, queue: &CommandQueue, bytes: usize) -> DriverResult<Address> {
        if bytes > self.max_buffer_bytes {
            return Err(DriverError::OutOfMemory);
        }
        let bytes = bytes.max(SMALLEST_BYTES);
        let bytes = bytes.next_multiple_of(1 << (bytes.ilog2() + 1 - SIZE_BITS)).min(self.max_buffer_bytes);
        let number = match self.unused.get_mut(&bytes).and_then(Vec::pop) {
            Some(number) => number,
            None => {
                if self.held_bytes - self.used_bytes > self.most_used_bytes + SPARE_BYTES {
                    self.release_unused(queue)?;
                }
                match self.add(context, queue, bytes) {
                    Err(DriverError::OutOfMemory) => {
                        self.release_unused(queue).and_then(|()| self.add(context, queue, bytes))
                    }
                    outcome => outcome,
                }?
            }
        };
        self.used_bytes += bytes as u64;
        self.most_used_bytes = self.most_used_bytes.max(self.used_bytes);
        Ok((number as Address) << OFFSET_BITS)
    }

    fn add(&mut self, context: &Context, queue: &CommandQueue, bytes: usize) -> DriverResult<usize> {
        let is_full = self.vacant.is_empty() && self.buffers.len() >> (Address::BITS - OFFSET_BITS) != 0;
        if is_full || self.held_bytes + bytes as u64 > self.memory_bytes {
            return Err(DriverError::OutOfMemory);
        }
        let mut buffer = create(context, bytes)?;
        // A driver may take the memory only at its first use, which is too late to report that there is none.
        // SAFETY: the buffer has more than these bytes.
        unsafe { queue.enqueue_fill_buffer(&mut buffer, &[MaybeUninit::new(0); 16], 0, 16, &[]) }
            .check("allocate memory")?;
        let number = self.vacant.pop().unwrap_or_else(|| {
            self.buffers.push(None);
            self.buffers.len() - 1
        });
        self.buffers[number] = Some((buffer, bytes));
        self.held_bytes += bytes as u64;
        Ok(number)
    }

    pub(super) fn free(&mut self, address: Address) {
        let &(_, bytes) = self.buffer(address);
        self.used_bytes -= bytes as u64;
        self.unused.entry(bytes).or_default().push((address >> OFFSET_BITS) as usize);
    }

    pub(super) fn release_unused(&mut self, queue: &CommandQueue) -> DriverResult<()> {
        queue.finish().check("finish the device's work")?;
        for number in self.unused.drain().flat_map(|(_, numbers)| numbers) {
            self.buffers[number] = None;
            self.vacant.push(number);
        }
        (self.held_bytes, self.most_used_bytes) = (self.used_bytes, self.used_bytes);
        Ok(())
    }
}

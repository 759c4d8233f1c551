//! What a space can tell of its device.

/// The device behind a space, with its limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// The name of the product.
    pub model: String,
    /// Whether it is a GPU, and not the emulator or a processor behind OpenCL.
    pub is_gpu: bool,
    /// The number of its multiprocessors, or compute units.
    pub multiprocessors: u32,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// The size of the largest view.
    pub max_view_bytes: u64,
    /// The most threads that einkorn runs in one block, or work-group. A larger team takes turns on them.
    pub max_threads: u32,
    /// The fast memory of one block. Scratch that does not fit there goes to the device's memory.
    pub shared_bytes: u32,
    /// Whether its views have addresses that other libraries can use.
    pub has_pointers: bool,
    /// What it lacks to give the CPU's bits, such as "`f64`". A kernel that needs one of these is refused.
    pub lacks: Vec<&'static str>,
}

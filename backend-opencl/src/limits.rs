//! What a device says of itself, and what follows from that for the code and for the driver.

use einkorn_core::DeviceInfo;
use einkorn_gpu::driver::Properties;
use einkorn_gpu::tuning::THREADS;

/// An address is the number of a buffer, and then this many bits of offset.
pub(crate) const OFFSET_BITS: u32 = 40;
/// A kernel's arguments start with its parameter, its local memory and its tables. Its buffers follow.
pub(crate) const FIXED_ARGUMENTS: usize = 3;

/// The local memory that is left for a group's votes, and for the compiler.
const RESERVED_LOCAL_BYTES: u64 = 256;
/// A processor reports its whole cache as local memory.
const MAX_LOCAL_BYTES: u64 = 64 << 10;
/// OpenCL does not say what a compute unit holds at once. These only size grids.
const RESIDENT_THREADS: u32 = 2048;
const RESIDENT_BLOCKS: u32 = 32;

pub(crate) const F64: &str = "`f64`";
pub(crate) const SUBNORMALS: &str = "subnormal `f32`s";
pub(crate) const EXACT_DIVISION: &str = "correctly rounded `f32` division and square roots";

/// The kinds of device, from the most wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// A processor, a simulator or anything else.
    Other,
}

/// The facts about a device.
#[derive(Clone, Debug)]
pub struct Limits {
    pub model: String,
    /// The name and the version of its platform and its driver.
    pub driver: String,
    pub kind: Kind,
    pub is_nvidia: bool,
    pub compute_units: u32,
    pub memory_bytes: u64,
    pub max_allocation_bytes: u64,
    pub local_bytes: u64,
    pub max_work_group: usize,
    pub max_argument_bytes: usize,
    pub has_f64: bool,
    pub has_subnormals: bool,
    pub has_exact_division: bool,
    /// What it lacks to run any kernel at all.
    pub fatal_lack: Option<&'static str>,
}

impl Limits {
    /// Whether it is a GPU on which every kernel gives the CPU's bits.
    fn can_be_default(&self) -> bool {
        self.kind != Kind::Other && self.fatal_lack.is_none() && self.lacks().is_empty()
    }

    /// Devices are numbered in the order of this.
    pub(crate) fn place_in_order(&self) -> impl Ord + use<> {
        (!self.can_be_default(), self.fatal_lack.is_some(), self.kind)
    }

    pub(crate) fn lacks(&self) -> Vec<&'static str> {
        let all = [
            (self.has_f64, F64),
            (self.has_subnormals, SUBNORMALS),
            (self.has_exact_division || self.has_f64, EXACT_DIVISION),
        ];
        all.into_iter().filter_map(|(has, what)| (!has).then_some(what)).collect()
    }

    /// A larger group could need more registers than a compute unit has.
    pub(crate) fn max_threads(&self) -> u32 {
        1 << self.max_work_group.clamp(1, THREADS as usize).ilog2()
    }

    /// Whether a parameter of `words` fits in a kernel's arguments, beside its buffers. If not, it goes in a buffer.
    pub(crate) fn passes_by_value(&self, words: usize, buffers: usize) -> bool {
        words + buffers <= self.max_buffers()
    }

    pub(crate) fn max_buffers(&self) -> usize {
        (self.max_argument_bytes / size_of::<u64>()).saturating_sub(FIXED_ARGUMENTS)
    }

    pub(crate) fn properties(&self) -> Properties {
        let info = DeviceInfo {
            model: self.model.clone(),
            is_gpu: self.kind != Kind::Other,
            multiprocessors: self.compute_units,
            memory_bytes: self.memory_bytes,
            max_view_bytes: self.max_allocation_bytes.min(1 << (OFFSET_BITS - 1)),
            max_threads: self.max_threads(),
            shared_bytes: self.local_bytes.min(MAX_LOCAL_BYTES).saturating_sub(RESERVED_LOCAL_BYTES) as u32,
            has_pointers: false,
            lacks: self.lacks(),
        };
        Properties { info, resident_threads: RESIDENT_THREADS, resident_blocks: RESIDENT_BLOCKS, runs_eagerly: false }
    }
}

/// As `crate::listed`, for devices in their order.
pub(crate) fn listed<'a>(devices: impl Iterator<Item = &'a Limits>, has_cuda: bool) -> Vec<(usize, bool)> {
    let mut kept = devices.enumerate().filter(|(_, limits)| !(has_cuda && limits.is_nvidia)).peekable();
    let best = kept.peek().map(|(_, limits)| limits.kind);
    kept.map(|(ordinal, limits)| (ordinal, limits.can_be_default() && Some(limits.kind) == best)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(model: &str, kind: Kind) -> Limits {
        Limits {
            model: model.to_owned(),
            driver: String::new(),
            kind,
            is_nvidia: model == "nvidia",
            compute_units: 1,
            memory_bytes: 1 << 30,
            max_allocation_bytes: 1 << 28,
            local_bytes: 32 << 10,
            max_work_group: 256,
            max_argument_bytes: 1024,
            has_f64: model != "no f64",
            has_subnormals: true,
            has_exact_division: true,
            fatal_lack: None,
        }
    }

    #[test]
    fn only_the_best_gpus_that_keep_every_promise_can_be_the_default() {
        let mut all = [
            device("processor", Kind::Other),
            device("no f64", Kind::DiscreteGpu),
            device("integrated", Kind::IntegratedGpu),
            device("nvidia", Kind::DiscreteGpu),
            device("amd", Kind::DiscreteGpu),
        ];
        all.sort_by_key(Limits::place_in_order);
        assert_eq!(all.each_ref().map(|each| &each.model), ["nvidia", "amd", "integrated", "no f64", "processor"]);
        assert_eq!(listed(all.iter(), false), [(0, true), (1, true), (2, false), (3, false), (4, false)]);
        assert_eq!(listed(all.iter(), true), [(1, true), (2, false), (3, false), (4, false)]);
        assert_eq!(listed(all[2..].iter(), false), [(0, true), (1, false), (2, false)]);
        assert_eq!(listed(all[3..].iter(), false), [(0, false), (1, false)]);
    }
}

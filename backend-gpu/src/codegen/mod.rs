//! What a backend's code generator implements, and what it is told about a kernel.

#![forbid(unsafe_code)]

mod addressing;
mod behaviour;
mod hot;
mod kept;
mod kernel_info;
mod serial;
mod sort_config;
mod specialization;
mod stages;
mod unrolling;
mod wide;

pub use addressing::{Addressing, view_name};
pub use behaviour::Behaviour;
use einkorn_core::backend::Launch;
use einkorn_ir::{Program, passes};
pub use hot::{Hot, Supplied};
pub use kernel_info::{KernelInfo, state_bytes};
pub use serial::Batched;
pub use sort_config::SortConfig;
pub(crate) use sort_config::{DIGITS, STARTS_BYTES, STATUS_ROW_BYTES};
pub use specialization::{Packing, Placement, ScratchLayout, Specialization, Spread, ViewSpecialization};
pub use stages::{Check, Stages, stages};
pub use unrolling::items_per_lane;
pub use wide::{Span, Wide, WideElements};

use crate::driver::{DriverResult, Source};

/// The arithmetic of exact sums, which every backend's kernels include.
pub const TALLIES: &str = include_str!("tallies.c");

/// Writes kernels in the language that a driver compiles. It is called only when a module is not yet loaded.
///
/// A kernel has one parameter, a struct of 64-bit words. For a user's kernel those are, in order: the words for
/// reporting faults, the pattern's words, each view's address, shape and strides, the captured values, and the
/// memory for any exact sums. einkorn-cuda's `.cu` files are the reference for these structs, and this crate's comments name them as `ek::Reports`
/// and so on.
pub trait Codegen: Sync {
    /// The extension of the files that `EINKORN_DUMP` gets.
    fn extension(&self) -> &str;

    /// Which patterns its kernels are written for.
    fn patterns(&self) -> Patterns;

    /// The module of a user's kernel. The error is for a kernel that the device cannot run.
    fn kernel(&self, request: &KernelRequest<'_, '_>) -> DriverResult<KernelSource>;

    /// A built-in module, which defines its [`Builtin::entries`].
    fn builtin(&self, builtin: Builtin) -> Source;
}

/// How folds, teams and the sort are laid out on a device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patterns {
    /// They rely on warps of 32 that can shuffle, and on blocks that can wait for earlier ones. A grid has up to
    /// `i32::MAX` blocks, each of up to 1,024 threads and at least 48 KiB of shared memory.
    Warps,
    /// They rely only on barriers that a whole block reaches, and keep to the device's limits. A grid has at most 2^31
    /// threads. einkorn-opencl's `work.cl` is the reference for their words.
    Portable,
}

/// A kernel whose module is needed.
pub struct KernelRequest<'a, 'b> {
    /// The first launch that needs it.
    pub launch: &'a Launch<'b>,
    /// The choices to compile in.
    pub specialization: &'a Specialization,
    /// The size of its parameter.
    pub parameter_words: usize,
    /// The size of each of its fault records.
    pub record_words: usize,
    /// Whether profilers should be able to tie its code to lines of Rust.
    pub line_info: bool,
}

impl KernelRequest<'_, '_> {
    /// The kernel, with any arithmetic narrowed that its launches allow.
    pub fn program(&self) -> Program {
        let mut program = self.launch.plan.program.clone();
        if let Some(hot) = self.specialization.hot {
            passes::narrow(&mut program, &hot.narrowed);
        }
        program
    }
}

/// The number of a report, with that of its part in the high half. Only a fused launch has parts, which count from 1.
/// `later_parts` is its plan's.
pub fn report_word(later_parts: &[usize], report: usize) -> u64 {
    let part = if later_parts.is_empty() { 0 } else { 1 + later_parts.partition_point(|&first| first <= report) };
    (part as u64) << 32 | report as u64
}

/// The text of a kernel's module, and what the host must know to launch it. Entry points may share a name.
pub struct KernelSource {
    /// The module.
    pub source: Source,
    /// The entry point for a launch whose indices are proved to be in bounds.
    pub proved: EntrySource,
    /// The entry point that checks every index.
    pub checked: EntrySource,
    /// The name of the entry point that joins the states which the main one leaves, if it leaves any.
    pub gather: String,
    /// The name of the entry point that settles exact sums, after the kernel's own.
    pub settle: String,
    /// How the entry points take their parameter.
    pub passing: Passing,
}

/// An entry point of a [`KernelSource`].
pub struct EntrySource {
    /// Its name in the text.
    pub name: String,
    /// Whether it can write a fault record.
    pub can_fault: bool,
}

/// How a kernel takes its parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// The launch carries the words.
    ByValue,
    /// The words are too many for that, so the launch carries the address of a copy in device memory.
    ByAddress,
}

/// A module that holds no user's kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// The radix sort.
    Sort(SortConfig),
    /// The kernels that carry faults into and out of a graph.
    Replay,
}

impl Builtin {
    /// The names of its entry points.
    pub fn entries(self) -> &'static [&'static str] {
        match self {
            Self::Sort(_) => &["sort_count", "sort_starts", "sort_pass"],
            Self::Replay => &["replay_start", "replay_end"],
        }
    }
}

//! Where a team's scratch goes.

use einkorn_core::backend::{Backing, Launch};
use smallvec::SmallVec;

use super::launch::LaunchBuilder;
use super::sums::TALLY_BYTES;
use crate::codegen::{KernelInfo, Placement, ScratchLayout};
use crate::tuning;

/// Each array of scratch starts at a multiple of this, because the device clears scratch in pieces of this size.
const GRAIN: usize = 16;

/// A team's part of shared memory or of device memory: `ek::TeamMemory`.
#[derive(Clone, Copy, Default)]
pub(super) struct TeamMemory {
    pub(super) bytes: usize,
    pub(super) scratch_bytes: usize,
}

/// Where a kernel gets the shapes of its scratch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shapes {
    CompiledIn,
    Parameters,
}

/// Places each scratch of the launch: in a thread's registers, in shared memory if it fits there, or else in device
/// memory. Returns a team's part of shared memory and of device memory, one of which ends with `exchange` bytes for
/// the values that its threads exchange.
pub(super) fn place(builder: &mut LaunchBuilder<'_, '_>, exchange: usize) -> (TeamMemory, TeamMemory) {
    let (launch, info) = (builder.launch, KernelInfo::of(builder.launch.plan));
    let parts = arrange(builder, exchange, Shapes::CompiledIn);
    let scratch = (launch.arguments.views.iter().enumerate()).filter(|(_, view)| view.storage().is_none());
    let layouts: SmallVec<[ScratchLayout; 4]> = scratch
        .map(|(view, scratch)| ScratchLayout { view, shape: scratch.shape.into(), offset: builder.places[view] })
        .collect();
    match info.compiled_in(&layouts) {
        Some(layouts) => {
            builder.specialization.scratch_layouts = layouts;
            parts
        }
        None => arrange(builder, exchange, Shapes::Parameters),
    }
}

/// Only scratch whose shape is compiled in can be in registers.
fn arrange(builder: &mut LaunchBuilder<'_, '_>, exchange: usize, shapes: Shapes) -> (TeamMemory, TeamMemory) {
    let (Launch { domain, plan, arguments, .. }, card) = (builder.launch, builder.handle.device.driver.properties());
    let (info, room) = (KernelInfo::of(plan), card.info.shared_bytes as usize);
    let exchange = exchange.next_multiple_of(GRAIN);
    let (mut shared, mut spilled): (TeamMemory, TeamMemory) = Default::default();
    if exchange <= room / 2 {
        shared.bytes = exchange;
    } else {
        (spilled.bytes, builder.specialization.exchange) = (exchange, Placement::Spill);
    }
    for (number, view) in arguments.views.iter().enumerate() {
        let Backing::Scratch { per_thread, element, .. } = view.backing else { continue };
        let bytes = view.count() * element.size();
        let is_private =
            per_thread && !builder.is_portable() && domain.team.vector_length == 1 && !info.has_atomics[number];
        if shapes == Shapes::CompiledIn && is_private && (1..=tuning::MAX_LOCAL_BYTES).contains(&bytes) {
            (builder.specialization.views[number].placement, builder.places[number]) = (Placement::Local, 0);
            continue;
        }
        let bytes = (bytes * if per_thread { domain.team.team_size } else { 1 }).next_multiple_of(GRAIN);
        let sum = builder.launch.sum(number);
        let bytes = bytes + sum.map_or(0, |sum| sum.len * TALLY_BYTES);
        // Portable code has no pointer that reaches both memories, so it keeps all exact sums in the device's.
        let fits = shared.bytes + bytes <= room && !(builder.is_portable() && sum.is_some());
        let part = if fits { &mut shared } else { &mut spilled };
        builder.specialization.views[number].placement = if fits { Placement::Shared } else { Placement::Spill };
        builder.places[number] = part.scratch_bytes as u64;
        (part.bytes, part.scratch_bytes) = (part.bytes + bytes, part.scratch_bytes + bytes);
    }
    (shared, spilled)
}

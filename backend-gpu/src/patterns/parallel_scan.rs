//! `parallel_scan`.

use einkorn_core::backend::Launch;
use einkorn_core::backend::order::{LANES, RUNS};
use einkorn_core::{Error, ErrorKind, Result};

use super::launch::{LaunchBuilder, Launcher};
use super::{MAX_BLOCKS, portable};
use crate::codegen::{KernelInfo, Patterns};
use crate::driver::DriverResult;
use crate::queue::Handle;
use crate::tuning;

/// The states in `parallel_scan.cu`'s `Shared`, with one more to make room for its tile number.
const SHARED_STATES: usize = RUNS / LANES + 4;
/// For states larger than this, `Shared` has only `MIN_STATES` of them, after a tile number of up to a word.
const LARGE_STATE_BYTES: usize = 4 << 10;
const MIN_STATES: usize = RUNS / LANES - 1;

/// # Safety
///
/// The launch's views are in the handle's memory, and it has items.
pub(crate) unsafe fn parallel_scan(
    handle: &Handle,
    launch: &Launch<'_>,
    run_len: u64,
    deliver: impl FnOnce(&[u64]),
) -> Result<()> {
    if handle.device.patterns == Patterns::Portable {
        // SAFETY: the caller's promise.
        return unsafe { portable::parallel_scan(handle, launch, run_len, deliver) };
    }
    let (info, domain) = (KernelInfo::of(launch.plan), &launch.domain);
    let state = info.state_bytes;
    let tiles = domain.count.div_ceil(run_len * RUNS as u64);
    if tiles > MAX_BLOCKS {
        let message = format!("cannot launch `{}`: a scan of {} items is too long", launch.label, domain.count);
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    let shared_bytes = match run_len {
        1 if state > LARGE_STATE_BYTES => size_of::<u64>() + state * MIN_STATES,
        1 => state * SHARED_STATES,
        _ => state * (SHARED_STATES + RUNS * (run_len as usize + 1)),
    };
    let room = handle.device.driver.properties().info.shared_bytes;
    if shared_bytes > room as usize {
        let message = format!(
            "cannot launch `{}`: a scan of values of {state} bytes, with their padding, needs {shared_bytes} bytes of \
             shared memory, and the GPU has {room}",
            launch.label
        );
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    // An `ek::Posted` is twice the size of its state.
    let status_bytes = size_of::<u64>() + 2 * state * (tiles + 2 * tiles.div_ceil(LANES as u64)) as usize;
    let start = |launcher: &mut Launcher<'_, '_>| -> DriverResult<()> {
        let statuses = launcher.encoder.workspace(status_bytes)?;
        let words = [domain.first[0], domain.count, statuses, launcher.result];
        launcher.work()[..words.len()].copy_from_slice(&words);
        // SAFETY: the caller's promise, and there is a block for each tile.
        unsafe {
            launcher.encoder.driver.zero(launcher.encoder.stream, statuses, status_bytes)?;
            launcher.launch(launcher.module.main, tiles, RUNS as u32, shared_bytes)
        }
    };
    let mut builder = LaunchBuilder::new(handle, launch, RUNS as u32, run_len as usize);
    if info.is_light {
        let wanted = if state == 4 { tuning::NARROW_SCAN_BLOCKS } else { tuning::SCAN_BLOCKS };
        builder.specialization.resident_blocks = Some(wanted.min(builder.resident_blocks(RUNS as u32)));
    }
    builder.run(None, &[0; 4], start, deliver)
}

//! The native code that folds a reduction over column-major views.
//!
//! The reduction's joins are in row-major order, whatever the layout, but the order in which its items are *computed*
//! is free. A *slab* is the items that share a first index. Neighbouring slabs are folded side by side, each in lanes
//! of its own, so the inner loop runs along the first index.

use super::joins;
use crate::policy::{Point, Run, run_at};
use crate::space::order::LANES;
use crate::space::{Band, BandTiles, Domain};
use crate::{Body, Kernel, Reducer, TeamHandle};

/// Writes the state of each tile of `band`.
///
/// # Safety
///
/// `band` is in `domain`, and `states` has room for all the domain's tiles. No other thread has this band.
#[inline(always)]
pub(super) unsafe fn fold<P: Point, T, R: Reducer<T>>(
    kernel: &Kernel<P, T, impl Body>,
    reducer: &R,
    team: &TeamHandle,
    domain: &Domain,
    band: &Band,
    states: *mut R::State,
) {
    let tiles = BandTiles::new(domain, band);
    let (width, tile_len) = (tiles.starts.len(), band.tile_len);
    let mut lanes = vec![reducer.identity(); LANES * width];
    let row_of = |position: u64| -> usize { position as usize % LANES * width };
    let mut position = tiles.starts[tiles.by_start[0]];
    for step in 0..tiles.most_tiles * width {
        let slab = tiles.by_start[step % width];
        let first = tiles.starts[slab] + (step / width) as u64 * tile_len;
        let len = (tiles.starts[slab] + tiles.lens[slab]).saturating_sub(first).min(tile_len);
        while len != 0 && position < first + len {
            let run = Run::across::<P>(domain, band.slabs.start, position);
            let is_shared = tiles.shared.contains(&position);
            let row = &mut lanes[row_of(position)..][..width];
            for (offset, ((state, &start), &len)) in row.iter_mut().zip(&tiles.starts).zip(&tiles.lens).enumerate() {
                if is_shared || position.wrapping_sub(start) < len {
                    // SAFETY: the item is in one of this slab's tiles, and the kernel cannot keep its argument.
                    *state = reducer.join(*state, reducer.lift(run_at(unsafe { P::at(&run, offset, team) }, kernel)));
                }
            }
            position += 1;
        }
        if len != 0 {
            let mut own = [reducer.identity(); LANES];
            for (state, position) in own.iter_mut().zip(first..) {
                std::mem::swap(state, &mut lanes[row_of(position) + slab]);
            }
            let total = joins::join_lanes(reducer, &mut own[..LANES.min(len as usize)]);
            let tile = ((band.slabs.start + slab as u64) * tiles.slab_len + first) / tile_len;
            // SAFETY: the caller gave room for a state for each tile, and this one is in no other band.
            unsafe { states.add(tile as usize).write(total) };
        }
    }
}

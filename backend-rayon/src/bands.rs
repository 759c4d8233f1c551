//! A reduction over column-major views, shared out in bands. Their shape changes no result.

use einkorn_core::backend::{Band, Domain, Launch, NativeReduce, fault};

use crate::states::States;
use crate::tuning::{BANDS_PER_THREAD, NARROWEST_BAND, TILES_PER_WINDOW, WIDEST_BAND};
use crate::{Cpu, Outcome};

/// A grid of bands that covers a domain.
pub(crate) struct Bands {
    slabs: u64,
    slab_len: u64,
    tile_len: u64,
    width: u64,
    windows: u64,
}

impl Bands {
    /// `None` if the slabs are too few to go round, or if most are too short to start a tile. The domain has items.
    pub(crate) fn of(domain: &Domain, tile_len: u64, threads: u64) -> Option<Self> {
        let (slabs, slab_len): (u64, u64) = (domain.extents[0], domain.count / domain.extents[0]);
        let windows: u64 = slab_len.div_ceil(TILES_PER_WINDOW * tile_len);
        let widest: u64 = (slabs * windows / (BANDS_PER_THREAD * threads)).min(slabs).min(WIDEST_BAND);
        (widest >= NARROWEST_BAND && 2 * slab_len >= tile_len).then(|| {
            let width: u64 = slabs.div_ceil(slabs.div_ceil(widest)).next_multiple_of(NARROWEST_BAND / 2);
            Self { slabs, slab_len, tile_len, width, windows }
        })
    }

    fn band(&self, number: u64) -> Band {
        let window_len: u64 = TILES_PER_WINDOW * self.tile_len;
        let (slab, position): (u64, u64) = (number / self.windows * self.width, number % self.windows * window_len);
        Band {
            slabs: slab..self.slabs.min(slab + self.width),
            window: position..self.slab_len.min(position + window_len),
            tile_len: self.tile_len,
        }
    }

    /// # Safety
    ///
    /// The launch's views are in host memory, these are its bands, and its code takes them.
    pub(crate) unsafe fn reduce(&self, cpu: &Cpu, launch: &Launch<'_>, native: &dyn NativeReduce) -> Outcome {
        let count: u64 = launch.domain.count.div_ceil(self.tile_len);
        let tiles: States = States::new(native.state_layout(), count);
        cpu.share(launch, self.slabs.div_ceil(self.width) * self.windows, 1, |numbers| {
            // SAFETY: the caller's promise, and each tile is in one band.
            numbers.for_each(|number| unsafe { native.fold_band(&self.band(number), tiles.at(0)) });
        })?;
        // SAFETY: the caller's promise, and every tile has its state by now.
        fault::catch(|| unsafe {
            native.join(tiles.at(0), count as usize, false);
            native.finish(tiles.at(0));
        })
    }
}

//! The memory for a launch's exact sums, which is all zeros between launches.

use einkorn_core::backend::Sum;
use smallvec::SmallVec;

use super::PatternWords;
use super::launch::LaunchBuilder;
use crate::driver::Address;
use crate::tuning;

/// The size of a `Tally`.
pub(super) const TALLY_BYTES: usize = 32;
/// The size of a wide integer in a `Pool`, without its key.
const WIDE_BYTES: u64 = 34 * WORD;
const WORD: u64 = size_of::<u64>() as u64;

/// The numbers of a view, and how many of them its list of touched numbers has room for.
struct Tallies {
    count: u64,
    room: u64,
}

pub(super) struct Sums {
    views: SmallVec<[Tallies; 4]>,
    slots: u64,
    /// The blocks of the launch that settles.
    pub(super) blocks: u64,
}

impl Sums {
    /// `None` if the launch has no exact sums.
    pub(super) fn of(builder: &LaunchBuilder<'_, '_>) -> Option<Self> {
        builder.launch.sums().next()?;
        let (domain, resident) = (&builder.launch.domain, builder.resident_threads());
        let teams = domain.count.min(resident.div_ceil(domain.team.threads() as u64));
        let (mut views, mut of_scratch) = (SmallVec::<[_; 4]>::new(), 0u64);
        for Sum { depth, len, .. } in builder.launch.sums() {
            let (count, few) = (len as u64, len as u64 / tuning::LISTED_SHARE);
            if depth == 0 {
                views.push(Tallies { count, room: if domain.lanes() < few { few } else { 0 } });
            } else {
                of_scratch = of_scratch.saturating_add(count.saturating_mul(teams));
            }
        }
        let numbers: u64 = views.iter().map(|view| view.count).sum();
        // Scratch takes slots at random, so it needs some to be free.
        let wanted = numbers.saturating_add(of_scratch.saturating_mul(4)).max(1);
        let slots = wanted.min(tuning::WIDE_SLOTS.max(numbers / tuning::NUMBERS_PER_WIDE_SLOT));
        let threads = u64::from(tuning::THREADS);
        let most = views.iter().map(|view| view.count).fold(slots, u64::max).min(resident);
        Some(Self { views, slots, blocks: most.div_ceil(threads) })
    }

    /// The words of the `Pool` and of each `Sum`, for memory that starts at `start`, and where that memory ends.
    pub(super) fn words(&self, start: Address) -> (PatternWords, Address) {
        let mut end = start;
        let mut take = |bytes: u64| {
            let part = end;
            end += bytes;
            part
        };
        let tallies: PatternWords = self.views.iter().map(|view| take(view.count * TALLY_BYTES as u64)).collect();
        let pool = [take(2 * WORD), take(self.slots * WORD), take(self.slots * WIDE_BYTES), self.slots];
        let mut words = PatternWords::from_slice(&pool);
        for (&Tallies { count, room }, tallies) in self.views.iter().zip(tallies) {
            words.extend([tallies, count, take((1 + room) * WORD), room]);
        }
        (words, end)
    }
}

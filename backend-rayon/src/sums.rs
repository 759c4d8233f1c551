//! The exact sums of one launch: which pairs each thread adds to, and settling them at the end.

use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use einkorn_core::Result;
use einkorn_core::backend::exact::{Home, Ledger, Pairs, Tally};
use einkorn_core::backend::{Launch, Sum, fault, scratch_offset};

use crate::memory::ask_for_huge_pages;
use crate::pool::{Pool, UnitCost};
use crate::tuning::{
    ITEMS_PER_COPIED_NUMBER, KEPT_PAIRS, MOST_COPIED_PAIRS, PAIRS_PER_ITEM_IF_DENSE, REMAINDER_MAPS_PER_THREAD,
    SETTLED_BLOCK,
};

/// The pairs of recent launches, oldest first. Zeroing new ones would take a time that grows with the view.
static KEPT: Mutex<Vec<Pairs>> = Mutex::new(Vec::new());

/// One thread's tally for each view that needs one.
type Tallies = Vec<Option<Box<Tally>>>;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn release_memory() {
    lock(&KEPT).clear();
}

pub(crate) struct Sums {
    threads: usize,
    /// What each of the launch's views needs, if its sums are exact.
    views: Vec<Option<Target>>,
    /// Tallies that no thread is using, and whether a fault stopped each part way.
    idle: Mutex<Vec<(Tallies, bool)>>,
}

struct Target {
    sum: Sum,
    home: Home,
    /// A scratch has none here, since each thread makes its own.
    ledger: Option<Arc<Ledger>>,
    is_worth_copying: bool,
}

impl Target {
    fn new(launch: &Launch<'_>, sum @ Sum { view, ty, depth, len }: Sum, threads: usize) -> Result<Self> {
        let (views, domain) = (&launch.arguments.views, &launch.domain);
        if depth != 0 {
            let offset = scratch_offset(&views[..view], domain.team.team_size);
            return Ok(Self { sum, home: Home::Scratch { offset, depth }, ledger: None, is_worth_copying: false });
        }
        let pairs = pairs(launch, len).ok_or_else(|| launch.no_room_for_sums())?;
        let ledger = Some(Arc::new(Ledger::new(ty, len, pairs, maps(threads))));
        let is_worth_copying =
            len <= MOST_COPIED_PAIRS && (len * threads) as u64 * ITEMS_PER_COPIED_NUMBER <= domain.lanes();
        Ok(Self { sum, home: Home::View(views[view].data), ledger, is_worth_copying })
    }

    /// `None` if there is no memory.
    fn tally(&self, threads: usize) -> Option<Tally> {
        let Some(ledger) = &self.ledger else {
            let ledger = Ledger::new(self.sum.ty, self.sum.len, Pairs::new(self.sum.len)?, 1);
            return Some(Tally::new(Arc::new(ledger), self.home, 1));
        };
        let tally = Tally::new(ledger.clone(), self.home, threads);
        if self.is_worth_copying { tally.with_own_pairs() } else { Some(tally) }
    }
}

impl Sums {
    /// `None` if the launch has no exact sums.
    pub(crate) fn of(launch: &Launch<'_>, threads: usize) -> Result<Option<Self>> {
        if launch.sums().next().is_none() {
            return Ok(None);
        }
        let target = |view| launch.sum(view).map(|sum| Target::new(launch, sum, threads)).transpose();
        let views = (0..launch.arguments.views.len()).map(target).collect::<Result<_>>()?;
        Ok(Some(Self { threads, views, idle: Mutex::default() }))
    }

    /// Runs some of the launch's items, with tallies that no other thread has meanwhile.
    pub(crate) fn run(&self, items: impl FnOnce()) {
        let taken = lock(&self.idle).extract_if(.., |(_, has_faulted)| !*has_faulted).next();
        let Some(mut tallies) = taken.map(|(tallies, _)| tallies).or_else(|| self.tallies()) else {
            fault::raise("its start", &format!("out of memory: {}", Sum::ADVICE))
        };
        // SAFETY: the tallies are this launch's, and every launch on the CPU sets its own.
        let outcome = fault::catch(|| unsafe { Tally::with(&mut tallies, items) });
        lock(&self.idle).push((tallies, outcome.is_err()));
        outcome.unwrap_or_else(|payload| std::panic::resume_unwind(payload));
    }

    fn tallies(&self) -> Option<Tallies> {
        let boxed = |target: &Target| Some(Some(Box::new(target.tally(self.threads)?)));
        self.views.iter().map(|target| target.as_ref().map_or(Some(None), boxed)).collect()
    }

    /// Adds the terms to their views.
    ///
    /// # Safety
    ///
    /// The launch's views are in host memory, and its threads are done.
    pub(crate) unsafe fn settle(self, launch: &Launch<'_>, pool: &Pool) -> Result<()> {
        let mut all = self.idle.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut is_incomplete = false;
        for Target { sum, ledger, .. } in self.views.into_iter().flatten() {
            let mut tallies = all.iter_mut().filter_map(|(tallies, _)| tallies[sum.view].take());
            let Some(ledger) = ledger else {
                is_incomplete |= tallies.any(|tally| tally.ledger().is_incomplete());
                continue;
            };
            let lists: Vec<_> = tallies.map(|tally| tally.finish()).collect();
            let touched = lists.into_iter().collect::<Option<Vec<_>>>().map(|lists| lists.concat());
            // SAFETY: the caller's promise.
            unsafe { settle_view(pool, &ledger, launch.arguments.views[sum.view].data, sum.len, touched.as_deref()) };
            is_incomplete |= ledger.is_incomplete();
            let mut kept = lock(&KEPT);
            kept.extend(Arc::into_inner(ledger).map(|ledger| ledger.pairs));
            if kept.len() > KEPT_PAIRS {
                kept.remove(0);
            }
        }
        if is_incomplete { Err(launch.no_room_for_sums()) } else { Ok(()) }
    }
}

fn maps(threads: usize) -> usize {
    (threads - 1) * REMAINDER_MAPS_PER_THREAD + 1
}

/// At least `len` empty pairs. The kept ones that are too few are dropped before more memory is asked for.
fn pairs(launch: &Launch<'_>, len: usize) -> Option<Pairs> {
    let mut kept = lock(&KEPT);
    if let Some(best) = (0..kept.len()).filter(|&k| kept[k].len() >= len).min_by_key(|&k| kept[k].len()) {
        return Some(kept.remove(best));
    }
    kept.clear();
    drop(kept);
    let pairs = Pairs::new(len)?;
    if launch.domain.lanes().saturating_mul(PAIRS_PER_ITEM_IF_DENSE) >= len as u64 {
        ask_for_huge_pages(pairs.as_ptr().cast_mut().cast(), size_of_val(&pairs[..]));
    }
    Some(pairs)
}

/// # Safety
///
/// As for `Ledger::settle`. Any `touched` has each number whose pair holds a term, once.
unsafe fn settle_view(pool: &Pool, ledger: &Ledger, data: *mut u8, len: usize, touched: Option<&[usize]>) {
    static COSTS: LazyLock<[UnitCost; 3]> = LazyLock::new(Default::default);
    let address = data.expose_provenance();
    let share = |units: usize, grain: u64, cost: &UnitCost, task: &(dyn Fn(*mut u8, Range<usize>) + Sync)| {
        let task = |range: Range<u64>| {
            task(std::ptr::with_exposed_provenance_mut(address), range.start as usize..range.end as usize);
        };
        pool.run(units as u64, grain, cost, &task).expect("settling does not unwind");
    };
    // SAFETY: the caller's promise, and each number is in one map and in one range.
    unsafe {
        if ledger.has_remainders() {
            share(maps(pool.threads()), 1, &COSTS[0], &|data, maps| {
                maps.for_each(|map| ledger.settle_remainders(data, map))
            });
        }
        match touched {
            Some(touched) => share(touched.len(), SETTLED_BLOCK, &COSTS[1], &|data, part| {
                ledger.settle(data, touched[part].iter().copied());
            }),
            None => share(len, SETTLED_BLOCK, &COSTS[2], &|data, numbers| ledger.settle(data, numbers)),
        }
    }
}

//! One thread's way into a ledger, for its closures and its compiled kernels.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;

use einkorn_ir::Scalar;

use super::fixed_point::{FixedPoint, Scale};
use super::ledger::{HUGE, Ledger, Pairs, Word};
use super::rounding::error;

/// Reading every pair in order is quicker than visiting more than this share of them at random.
const LISTED_SHARE: usize = 16;

/// Where the numbers of a tally are.
#[derive(Clone, Copy)]
pub enum Home {
    /// In the view that starts here.
    View(*mut u8),
    /// In a team's scratch, from the byte at `offset`. They are settled after each loop that is `depth` loops deep.
    Scratch { offset: usize, depth: usize },
}

// SAFETY: the pointer is only an address here.
unsafe impl Sync for Home {}

#[repr(C)]
#[derive(Clone, Copy)]
struct Add {
    number: usize,
    term: f64,
}

/// What one thread adds to one view or scratch. `sums.c` in einkorn-rayon has the same first fields.
#[repr(C)]
pub struct Tally {
    pairs: NonNull<[Word; 2]>,
    /// Whether other threads add to the same pairs.
    is_shared: bool,
    /// Whether `touched` has every number whose pair this thread was the first to add to.
    is_listing: bool,
    add: extern "C" fn(&mut Self, usize, f64),
    add_to_second: extern "C" fn(&mut Self, usize, f64),
    list: extern "C" fn(&mut Self, usize),
    settle: unsafe extern "C" fn(&mut Self, *mut u8),
    rescale: extern "C" fn(&mut Self, f64),
    scale: Scale,
    /// Compiled code puts off its last few adds to shared pairs, in a ring, and counts them.
    adds: u64,
    waiting: [Add; 16],
    // C does not see the fields below.
    ledger: Arc<Ledger>,
    /// Pairs that stand in for the ledger's.
    own: Option<Pairs>,
    fixed_point: Option<FixedPoint>,
    touched: Vec<usize>,
    most_touched: usize,
    home: Home,
    /// The first number, while the closure's adds belong here.
    open: Option<*mut u8>,
}

// SAFETY: the pairs are atomics that `ledger` or `own` keeps alive, and `fixed_point` owns what `scale` points to.
// The other pointers are used only by unsafe methods.
unsafe impl Send for Tally {}

thread_local! {
    static CURRENT: Cell<*mut [Option<Box<Tally>>]> = const { Cell::new(&mut []) };
    /// The memory of the scratch of the closure that is running.
    static SCRATCH: Cell<*mut u8> = const { Cell::new(std::ptr::null_mut()) };
}

impl Tally {
    /// A tally that adds to the ledger's pairs, as do those of up to `threads` threads in all.
    pub fn new(ledger: Arc<Ledger>, home: Home, threads: usize) -> Self {
        Self {
            pairs: NonNull::from(&ledger.pairs[..ledger.len]).cast(),
            is_shared: threads > 1,
            is_listing: true,
            add: Self::add,
            add_to_second: Self::add_to_second,
            list: Self::list,
            settle: Self::settle,
            rescale: Self::rescale,
            scale: Scale::NONE,
            adds: 0,
            waiting: [Add { number: 0, term: -0.0 }; _],
            own: None,
            fixed_point: None,
            touched: Vec::new(),
            most_touched: ledger.len / LISTED_SHARE / threads,
            ledger,
            home,
            open: if let Home::View(data) = home { Some(data) } else { None },
        }
    }

    /// This tally with pairs and fixed-point sums of its own, which need no atomics, unless there is no memory.
    pub fn with_own_pairs(mut self) -> Option<Self> {
        // The spare pairs keep two threads' words off one cache line.
        let (own, fixed_point) = (Pairs::new(self.ledger.len + 8)?, FixedPoint::new(self.ledger.len)?);
        (self.pairs, self.is_shared, self.is_listing) = (NonNull::from(&own[..]).cast(), false, false);
        (self.own, self.scale) = (Some(own), self.fixed_point.insert(fixed_point).scale_for(0.0));
        Some(self)
    }

    /// Runs `work` with these as the thread's tallies, one for each of a launch's views that has any.
    ///
    /// # Safety
    ///
    /// `work` runs only that launch's kernel, and launches that call this themselves.
    #[inline]
    pub unsafe fn with<R>(tallies: &mut [Option<Box<Self>>], work: impl FnOnce() -> R) -> R {
        struct Outer(*mut [Option<Box<Tally>>], *mut u8);

        impl Drop for Outer {
            #[inline]
            fn drop(&mut self) {
                CURRENT.set(self.0);
                SCRATCH.set(self.1);
            }
        }

        let _outer = Outer(CURRENT.replace(tallies), SCRATCH.get());
        work()
    }

    /// The thread's tallies, for a compiled kernel: an array of pointers.
    pub fn current() -> *mut Option<Box<Self>> {
        CURRENT.get().cast()
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Moves all its terms to the ledger. Gives the numbers that it was the first to add to, unless those are many. No
    /// other thread may be adding.
    pub fn finish(mut self) -> Option<Vec<usize>> {
        if self.adds != 0 {
            self.waiting.into_iter().for_each(|Add { number, term }| self.add(number, term));
        }
        if let Some(own) = self.own.take() {
            self.pairs = NonNull::from(&self.ledger.pairs[..]).cast();
            for number in 0..self.ledger.len {
                own.take(number).into_iter().flatten().for_each(|term| self.add(number, term));
            }
        }
        if let Some(mut fixed_point) = self.fixed_point.take() {
            fixed_point.drain(|number, term| self.add(number, term));
        }
        self.is_listing.then_some(self.touched)
    }

    #[inline]
    fn pair(&self, number: usize) -> &[Word; 2] {
        assert!(number < self.ledger.len);
        // SAFETY: there is a pair for each of the ledger's numbers.
        unsafe { self.pairs.add(number).as_ref() }
    }

    #[inline]
    extern "C" fn add(&mut self, number: usize, term: f64) {
        if (HUGE..=f64::MAX).contains(&term.abs()) {
            return self.ledger.add_remainder(number, term);
        }
        let old = self.pair(number)[0].add(term, self.is_shared);
        let is_empty = |word: f64| word.to_bits() == (-0f64).to_bits();
        if self.is_listing && is_empty(old) && !is_empty(term) {
            self.list(number);
        }
        self.add_to_second(number, error(old, term));
    }

    /// `lost` is NaN once the first word is not finite, and the second then does not count.
    #[inline]
    extern "C" fn add_to_second(&mut self, number: usize, lost: f64) {
        if lost.abs() > 0.0 {
            let remainder = error(self.pair(number)[1].add(lost, self.is_shared), lost);
            if remainder != 0.0 {
                self.ledger.add_remainder(number, remainder);
            }
        }
    }

    /// Moves the fixed-point sums to the pairs, if they are full, or if their scale should grow for `term`.
    extern "C" fn rescale(&mut self, term: f64) {
        let is_spent = self.scale.is_spent();
        let Some(mut fixed_point) = self.fixed_point.take_if(|sums| is_spent || sums.is_outgrown_by(term)) else {
            return;
        };
        fixed_point.drain(|number, term| self.add(number, term));
        self.scale = self.fixed_point.insert(fixed_point).scale_for(term);
    }

    extern "C" fn list(&mut self, number: usize) {
        self.is_listing = self.touched.len() < self.most_touched && self.touched.try_reserve(1).is_ok();
        self.touched.extend(self.is_listing.then_some(number));
    }

    /// # Safety
    ///
    /// The ledger is this thread's own and has one map, and `data` is the first number of the scratch.
    unsafe extern "C" fn settle(&mut self, data: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.ledger.has_remainders() {
                self.ledger.settle_remainders(data, 0);
            }
            if self.is_listing {
                self.ledger.settle(data, self.touched.iter().copied());
            } else {
                self.ledger.settle(data, 0..self.ledger.len);
            }
        }
        self.touched.clear();
        self.is_listing = true;
    }
}

/// # Safety
///
/// The caller is done with the tallies before it runs any of the kernel's code.
#[inline]
unsafe fn current<'a>() -> impl Iterator<Item = &'a mut Tally> {
    // SAFETY: `Tally::with` holds their borrow, and by the caller's promise nothing else is using them.
    unsafe { &mut *CURRENT.get() }.iter_mut().flatten().map(|tally| &mut **tally)
}

/// Takes a closure's term for a number of the view that starts at `data`, if that view's sums are exact now.
///
/// # Safety
///
/// The number is one of the view's, has the type `ty`, and may be written.
#[inline]
pub(crate) unsafe fn add(data: *mut u8, ty: Scalar, number: usize, term: f64) -> bool {
    // SAFETY: adding runs none of the kernel's code.
    let mut tallies = unsafe { current() };
    let found = tallies.find(|tally| tally.open == Some(data) && tally.ledger.ty == ty && number < tally.ledger.len);
    found.map(|tally| tally.add(number, term)).is_some()
}

/// Says where the scratch is for the teams that a closure is about to run.
#[inline]
pub(crate) fn place_scratch(memory: *mut u8) {
    SCRATCH.set(memory);
}

/// A closure starts a parallel loop that is this deep in its team.
#[inline]
pub(crate) fn open_loop(this_depth: usize) {
    // SAFETY: this runs none of the kernel's code.
    for tally in unsafe { current() } {
        if let Home::Scratch { offset, depth } = tally.home
            && depth == this_depth
        {
            tally.open = Some(SCRATCH.get().wrapping_add(offset));
        }
    }
}

/// That loop ends.
#[inline]
pub(crate) fn close_loop(this_depth: usize) {
    // SAFETY: this runs none of the kernel's code.
    for tally in unsafe { current() } {
        if matches!(tally.home, Home::Scratch { depth, .. } if depth == this_depth)
            && let Some(data) = tally.open.take()
        {
            // SAFETY: only terms for this scratch's own numbers were taken, since it was opened.
            unsafe { tally.settle(data) };
        }
    }
}

//! A table of keys, with linear probing.
//!
//! The table is cut into *segments*, and a key's search wraps around within its own. So an insert fails exactly if a
//! segment has more keys than slots, which no order of the inserts can change. The slot that a key gets does depend on
//! that order, and never leaves this module and the map's.

use std::fmt;
use std::marker::PhantomData;

use super::HashKey;
use crate::algorithms::sort;
use crate::iter::{RangeParIter, Stage, ViewParIter};
use crate::{Capture, Element, Error, ErrorKind, Kernel, Result, Space, Value, View, function, kernel};

/// In a table that is half full, the chance that a segment of this length overflows is below 2^-280.
const LONGEST_SEGMENT: usize = 1024;
/// After this many probes, an insert gives up if another has. That keeps a flood of keys from taking long.
const PATIENCE: usize = 64;
/// The word of a slot without a key. The key that has this word has the table's last slot, where it is written as 1.
const VACANT: u64 = 0;

/// What became of an insert.
///
/// Which of several iterations with one key is told `New` depends on the schedule, but how many are does not.
///
/// ```
/// use einkorn::collections::{HashSet, Insertion};
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let mut set = HashSet::with_capacity(&space, "set", 10)?;
/// let new = space.parallel_reduce("new", 0..100, Sum, kernel!(|i| (set.atomic_insert(i % 3) == Insertion::New) as u32))?;
/// assert_eq!(new, 3);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Value)]
pub enum Insertion {
    /// The key was not there before.
    New,
    /// The key was there already.
    Existing,
    /// There is no room. The set or the map stays full until it is cleared.
    Full,
}

/// A set of keys that kernels can insert into and look in.
///
/// Besides the errors that they list, its methods fail if it is poisoned or its space has no room.
///
/// ```
/// use einkorn::collections::HashSet;
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let mut squares = HashSet::with_capacity(&space, "squares", 10)?;
/// space.parallel_for("fill", 0..100, kernel!(|i| { squares.atomic_insert(i * i % 10); }))?;
/// assert_eq!(squares.keys()?.to_vec()?, [0, 1, 4, 5, 6, 9]);
/// assert!(!space.parallel_reduce("look", 2..4, Any, kernel!(|i| squares.contains(i)))?);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Capture)]
pub struct HashSet<K: HashKey> {
    pub(super) slots: View<u64, 1>,
    /// Not zero once an insert has failed.
    overflowed: View<u32, 0>,
    /// A power of two.
    segment_len: usize,
    segments: u32,
    capacity: usize,
    key: PhantomData<K>,
}

impl<K: HashKey> HashSet<K> {
    /// An empty set with room for at least `capacity` keys. It takes 16 bytes for each.
    ///
    /// # Errors
    ///
    /// If the space has no room.
    pub fn with_capacity(space: &Space, label: &str, capacity: usize) -> Result<Self> {
        let wanted = capacity.saturating_mul(2).max(1);
        let segment_len = wanted.min(LONGEST_SEGMENT).next_power_of_two();
        let segments = u32::try_from(wanted.div_ceil(segment_len)).map_err(|_| {
            Error::new(ErrorKind::OutOfMemory, format!("out of memory: `{label}` cannot have room for {capacity} keys"))
        })?;
        let slots = View::zeros(space, label, [segments as usize * segment_len + 1])?;
        Ok(Self {
            slots,
            overflowed: View::zeros(space, label, [])?,
            segment_len,
            segments,
            capacity,
            key: PhantomData,
        })
    }

    /// The number of keys that it was made for. It usually takes more before it is full.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether an insert has failed. That depends only on which keys were inserted.
    pub fn is_full(&self) -> Result<bool> {
        Ok(self.overflowed.to_vec()? != [0])
    }

    /// The number of keys.
    ///
    /// # Errors
    ///
    /// `OutOfMemory` if it [is full](Self::is_full).
    pub fn len(&self) -> Result<usize> {
        self.require_complete()?;
        self.slots.par_iter().filter(kernel!(|word: u64| word != VACANT)).count()
    }

    /// Whether it has no keys.
    ///
    /// # Errors
    ///
    /// As for [`len`](Self::len).
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// A view of the keys, in ascending order.
    ///
    /// # Errors
    ///
    /// As for [`len`](Self::len).
    pub fn keys(&self) -> Result<View<K, 1>>
    where
        K: Element,
    {
        self.sorted_words()?.par_iter().map(kernel!(|word: u64| K::from_word(word))).collect()
    }

    /// Removes all keys. The set is then no longer full.
    pub fn clear(&mut self) -> Result<()> {
        self.slots.fill(VACANT)?;
        self.overflowed.fill(0)
    }

    /// Makes room for at least `additional` more keys than it has.
    ///
    /// # Errors
    ///
    /// As for [`len`](Self::len). The set is then as it was.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        let needed = self.len()?.saturating_add(additional);
        if needed > self.capacity { self.rebuild(needed, kernel!(|_: K| true)) } else { Ok(()) }
    }

    /// Removes the keys that `keep` is false for.
    ///
    /// # Errors
    ///
    /// As for [`len`](Self::len), and if `keep` faults. The set is then as it was.
    pub fn retain(&mut self, keep: Kernel<K, bool, impl Stage>) -> Result<()> {
        self.require_complete()?;
        self.rebuild(self.capacity, keep)
    }

    fn rebuild(&mut self, capacity: usize, keep: Kernel<K, bool, impl Stage>) -> Result<()> {
        let (space, old) = (self.slots.space(), &*self);
        let mut new = Self::with_capacity(space, self.slots.label(), capacity)?;
        let transfer = kernel!(|slot: usize| {
            if let Some(key) = old.key_in(slot)
                && keep.call(key)
            {
                new.atomic_insert(key);
            }
        });
        space.parallel_for("rehash", 0..self.slots.len(), transfer)?;
        new.require_complete()?;
        *self = new;
        Ok(())
    }

    pub(super) fn sorted_words(&self) -> Result<View<u64, 1>> {
        self.require_complete()?;
        let slots = (0..self.slots.len()).par_iter(self.slots.space()).label(self.slots.label());
        let mut words =
            slots.filter_map(kernel!(|slot: usize| self.key_in(slot).map(|key| key.to_word()))).collect()?;
        sort(&mut words)?;
        Ok(words)
    }

    pub(super) fn require_complete(&self) -> Result<()> {
        if !self.is_full()? {
            return Ok(());
        }
        let message = format!(
            "`{}` is full, and has lost keys: it was made for {}. Make one with a greater capacity, and insert again",
            self.slots.label(),
            self.capacity
        );
        Err(Error::new(ErrorKind::OutOfMemory, message))
    }
}

/// These work in kernels only.
#[function]
impl<K: HashKey> HashSet<K> {
    /// Adds a key.
    #[track_caller]
    pub fn atomic_insert(&mut self, key: K) -> Insertion {
        self.atomic_claim(key).0
    }

    /// Whether the set has this key. Asking in a launch that inserts is a data race.
    ///
    /// # Panics
    ///
    /// If the set is full, since it is then open which keys it has. In a launch that is a fault.
    #[track_caller]
    pub fn contains(&self, key: K) -> bool {
        self.slot_of(key).is_some()
    }

    /// Finds the key's slot, or gives it one.
    #[track_caller]
    pub(super) fn atomic_claim(&mut self, key: K) -> (Insertion, usize) {
        let (mut slot, word) = self.first_probe(key);
        for probe in 0..self.segment_len {
            // A key that is there already needs no exchange.
            let mut seen = self.slots.atomic_load(slot);
            if seen == VACANT {
                seen = self.slots.atomic_compare_exchange(slot, VACANT, word);
            }
            if seen == VACANT || seen == word {
                return (if seen == word { Insertion::Existing } else { Insertion::New }, slot);
            }
            if probe == PATIENCE && self.overflowed.atomic_load([]) != 0 {
                return (Insertion::Full, 0);
            }
            slot = self.next_probe(slot);
        }
        self.overflowed.atomic_store([], 1);
        (Insertion::Full, 0)
    }

    #[track_caller]
    pub(super) fn slot_of(&self, key: K) -> Option<usize> {
        assert!(self.overflowed[[]] == 0, "the hash map or set is full, and has lost keys");
        let (mut slot, word) = self.first_probe(key);
        for _ in 0..self.segment_len {
            let seen = self.slots[slot];
            if seen == VACANT || seen == word {
                return (seen == word).then_some(slot);
            }
            slot = self.next_probe(slot);
        }
        None
    }

    pub(super) fn key_in(&self, slot: usize) -> Option<K> {
        let word = self.slots[slot];
        (word != VACANT).then(|| K::from_word(if slot + 1 == self.slots.len() { VACANT } else { word }))
    }

    /// Where the search for a key starts, and what it looks for.
    fn first_probe(&self, key: K) -> (usize, u64) {
        let word = key.to_word();
        let hash = scramble(word);
        let segment = ((hash >> 32).wrapping_mul(self.segments as u64) >> 32) as usize;
        let slot = segment.wrapping_mul(self.segment_len) | hash as usize & self.segment_len.wrapping_sub(1);
        if word == VACANT { (self.slots.len().wrapping_sub(1), 1) } else { (slot, word) }
    }

    fn next_probe(&self, slot: usize) -> usize {
        let within = self.segment_len.wrapping_sub(1);
        slot & !within | slot.wrapping_add(1) & within
    }
}

impl<K: HashKey> fmt::Debug for HashSet<K> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HashSet").field("label", &self.slots.label()).field("capacity", &self.capacity).finish()
    }
}

/// The finaliser of MurmurHash3, in which each bit of the word reaches each bit of the result.
#[function]
fn scramble(word: u64) -> u64 {
    let first = (word ^ word >> 33).wrapping_mul(0xff51_afd7_ed55_8ccd);
    let second = (first ^ first >> 33).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    second ^ second >> 33
}

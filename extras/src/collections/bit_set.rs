//! A set of small integers, with a bit for each.

use crate::iter::ViewParIter;
use crate::{Capture, Prefix, Result, Space, Sum, View, function, kernel};

const WORD_BITS: usize = u32::BITS as usize;

/// A set of the integers below a bound, which kernels can change and look in.
///
/// Its methods fail if it is poisoned or its space has no room.
///
/// ```
/// use einkorn::collections::BitSet;
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let mut squares = BitSet::with_capacity(&space, "squares", 10)?;
/// space.parallel_for("fill", 0..100, kernel!(|i| { squares.atomic_insert(i * i % 10); }))?;
/// assert_eq!(squares.indices()?.to_vec()?, [0, 1, 4, 5, 6, 9]);
/// assert!(!space.parallel_reduce("look", 2..4, Any, kernel!(|i| squares.contains(i)))?);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Capture, Debug)]
pub struct BitSet {
    /// The bits from `capacity` on are zero.
    words: View<u32, 1>,
    capacity: usize,
}

impl BitSet {
    /// An empty set that can hold the integers below `capacity`.
    pub fn with_capacity(space: &Space, label: &str, capacity: usize) -> Result<Self> {
        Ok(Self { words: View::zeros(space, label, [capacity.div_ceil(WORD_BITS)])?, capacity })
    }

    /// How many integers it has.
    pub fn len(&self) -> Result<usize> {
        self.words.par_iter().map(kernel!(|word: u32| word.count_ones() as usize)).sum()
    }

    /// Whether it has no integers.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// A view of its integers, in ascending order.
    pub fn indices(&self) -> Result<View<usize, 1>> {
        let (space, words) = (self.words.space(), &self.words);
        let mut indices = View::zeros(space, words.label(), [self.len()?])?;
        let count = kernel!(|word: usize| words[word].count_ones() as usize);
        let list = kernel!(|word: usize, places: Prefix<usize>| {
            let mut rest = words[word];
            for place in places.exclusive..places.inclusive {
                indices[place] = word * WORD_BITS + rest.trailing_zeros() as usize;
                rest &= rest - 1;
            }
        });
        space.parallel_scan(words.label(), 0..words.len(), Sum, count, list)?;
        Ok(indices)
    }

    /// Removes all integers.
    pub fn clear(&mut self) -> Result<()> {
        self.words.fill(0)
    }

    /// Inserts all integers below its capacity.
    pub fn insert_all(&mut self) -> Result<()> {
        self.words.fill(u32::MAX)?;
        self.words.slice_mut(self.capacity / WORD_BITS..)?.fill((1 << (self.capacity % WORD_BITS)) - 1)
    }
}

/// But for `capacity`, these work in kernels only. An integer that is not below the capacity is a fault.
#[function]
impl BitSet {
    /// The bound of its integers.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Adds an integer, and gives whether it is new.
    #[track_caller]
    pub fn atomic_insert(&mut self, index: usize) -> bool {
        let (word, bit) = self.locate(index);
        self.words.atomic_or(word, bit) & bit == 0
    }

    /// Removes an integer, and gives whether it was there.
    #[track_caller]
    pub fn atomic_remove(&mut self, index: usize) -> bool {
        let (word, bit) = self.locate(index);
        self.words.atomic_and(word, !bit) & bit != 0
    }

    /// As [`contains`](Self::contains), for a launch that changes the set.
    #[track_caller]
    pub fn atomic_contains(&mut self, index: usize) -> bool {
        let (word, bit) = self.locate(index);
        self.words.atomic_load(word) & bit != 0
    }

    /// Whether the set has this integer.
    #[track_caller]
    pub fn contains(&self, index: usize) -> bool {
        let (word, bit) = self.locate(index);
        self.words[word] & bit != 0
    }

    #[track_caller]
    fn locate(&self, index: usize) -> (usize, u32) {
        let capacity = self.capacity;
        assert!(index < capacity, "index {index} is out of bounds for a bit set of capacity {capacity}");
        (index / WORD_BITS, 1 << (index % WORD_BITS))
    }
}

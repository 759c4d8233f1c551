//! A set of keys, with a value beside each slot.

use std::fmt;
use std::marker::PhantomData;

use super::{HashKey, HashSet, Insertion, Merge};
use crate::iter::{Stage, ViewParIter};
use crate::{Capture, Element, Kernel, Result, Space, View, function, kernel};

/// A map that kernels can insert into and look in. `M` [merges](Merge) the values of a key.
///
/// Besides the errors that they list, its methods fail if it is poisoned or its space has no room.
///
/// ```
/// use einkorn::collections::HashMap;
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let mut first = HashMap::with_capacity(&space, "first", 10, Min)?;
/// space.parallel_for("fill", 0..100u32, kernel!(|i| { first.atomic_insert(i / 40, i); }))?;
/// let (keys, values) = first.entries()?;
/// assert_eq!((keys.to_vec()?, values.to_vec()?), (vec![0, 1, 2], vec![0, 40, 80]));
/// assert_eq!(space.parallel_reduce("look", 0..9, Sum, kernel!(|key| first.get(key).unwrap_or(0)))?, 120);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Capture)]
pub struct HashMap<K: HashKey, V: Element, M: Merge<V>> {
    keys: HashSet<K>,
    values: View<V, 1>,
    merge: PhantomData<M>,
}

impl<K: HashKey, V: Element, M: Merge<V>> HashMap<K, V, M> {
    /// An empty map with room for at least `capacity` keys. It takes 16 bytes and two values for each.
    ///
    /// # Errors
    ///
    /// If the space has no room.
    pub fn with_capacity(space: &Space, label: &str, capacity: usize, _merge: M) -> Result<Self> {
        Self::empty(space, label, capacity)
    }

    /// The number of keys that it was made for. It usually takes more before it is full.
    pub fn capacity(&self) -> usize {
        self.keys.capacity()
    }

    /// Whether an insert has failed. That depends only on which keys were inserted.
    pub fn is_full(&self) -> Result<bool> {
        self.keys.is_full()
    }

    /// The number of keys.
    ///
    /// # Errors
    ///
    /// `OutOfMemory` if it [is full](Self::is_full).
    pub fn len(&self) -> Result<usize> {
        self.keys.len()
    }

    /// Whether it has no keys.
    ///
    /// # Errors
    ///
    /// As for [`len`](Self::len).
    pub fn is_empty(&self) -> Result<bool> {
        self.keys.is_empty()
    }

    /// Views of the keys, in ascending order, and of their values.
    ///
    /// # Errors
    ///
    /// As for [`len`](Self::len).
    pub fn entries(&self) -> Result<(View<K, 1>, View<V, 1>)>
    where
        K: Element,
    {
        let keys = self.keys.keys()?;
        let values = keys.par_iter().map(kernel!(|key: K| self.get(key).unwrap())).collect()?;
        Ok((keys, values))
    }

    /// Removes all keys. The map is then no longer full.
    pub fn clear(&mut self) -> Result<()> {
        self.keys.clear()?;
        self.values.fill(M::START.unwrap_or_else(einkorn_core::support::blank))
    }

    /// Makes room for at least `additional` more keys than it has.
    ///
    /// # Errors
    ///
    /// As for [`len`](Self::len). The map is then as it was.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        let needed = self.len()?.saturating_add(additional);
        if needed > self.capacity() { self.rebuild(needed, kernel!(|_: K, _: V| true)) } else { Ok(()) }
    }

    /// Removes the keys and values that `keep` is false for.
    ///
    /// # Errors
    ///
    /// As for [`len`](Self::len), and if `keep` faults. The map is then as it was.
    pub fn retain(&mut self, keep: Kernel<(K, V), bool, impl Stage>) -> Result<()> {
        self.keys.require_complete()?;
        self.rebuild(self.capacity(), keep)
    }

    fn empty(space: &Space, label: &str, capacity: usize) -> Result<Self> {
        let keys = HashSet::with_capacity(space, label, capacity)?;
        let mut values = View::zeros(space, label, keys.slots.shape())?;
        M::START.map_or(Ok(()), |start| values.fill(start))?;
        Ok(Self { keys, values, merge: PhantomData })
    }

    fn rebuild(&mut self, capacity: usize, keep: Kernel<(K, V), bool, impl Stage>) -> Result<()> {
        let (space, old) = (self.values.space(), &*self);
        let mut new = Self::empty(space, self.values.label(), capacity)?;
        let transfer = kernel!(|slot: usize| {
            if let Some(key) = old.keys.key_in(slot)
                && keep.call(key, old.values[slot])
                && let (Insertion::New, place) = new.keys.atomic_claim(key)
            {
                new.values[place] = old.values[slot];
            }
        });
        space.parallel_for("rehash", 0..self.values.len(), transfer)?;
        new.keys.require_complete()?;
        *self = new;
        Ok(())
    }
}

/// These work in kernels only. Looking a key up in a launch that inserts is a data race. In a map that is full it is a
/// fault, since it is then open which keys the map has.
#[function]
impl<K: HashKey, V: Element, M: Merge<V>> HashMap<K, V, M> {
    /// Adds the key, and merges `value` into its value.
    #[track_caller]
    pub fn atomic_insert(&mut self, key: K, value: V) -> Insertion {
        let (insertion, slot) = self.keys.atomic_claim(key);
        if insertion != Insertion::Full {
            M::merge_into(&mut self.values, slot, value, insertion == Insertion::New);
        }
        insertion
    }

    /// Whether the map has this key.
    #[track_caller]
    pub fn contains_key(&self, key: K) -> bool {
        self.keys.contains(key)
    }

    /// The key's value.
    #[track_caller]
    pub fn get(&self, key: K) -> Option<V> {
        Some(self.values[self.keys.slot_of(key)?])
    }

    /// If the map has this key, replaces its value and gives the old one. As with an element of a view, it is a data race
    /// if another iteration uses that value.
    #[track_caller]
    pub fn replace(&mut self, key: K, value: V) -> Option<V> {
        let slot = self.keys.slot_of(key)?;
        let old = self.values[slot];
        self.values[slot] = value;
        Some(old)
    }
}

impl<K: HashKey, V: Element, M: Merge<V>> fmt::Debug for HashMap<K, V, M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (label, capacity) = (self.values.label(), self.capacity());
        formatter.debug_struct("HashMap").field("label", &label).field("capacity", &capacity).finish()
    }
}

//! The hash map, the hash set and the bit set.

use std::collections::BTreeMap;

use einkorn::collections::{BitSet, HashMap, HashSet, Insertion, Unique};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

use crate::inputs::{inputs, view};
use crate::support::{assert_fails, assert_faults};

/// Inserts `count` keys, which differ only in their high bits, and gives how many inserts failed.
fn flood(space: &Space, set: &mut HashSet<u64>, count: u64) -> Result<u32> {
    space.parallel_reduce("flood", 0..count, Sum, kernel!(|i| (set.atomic_insert(i << 40) == Insertion::Full) as u32))
}

on_every_space! {
    fn a_map_has_each_key_once_and_in_order(space) {
        for items in inputs::<i64>(&[0, 1, 3000]) {
            let mut expected = BTreeMap::new();
            items.iter().zip(0u32..).for_each(|(&key, i)| _ = expected.entry(key).or_insert(i));
            let (keys, mut map) = (view(space, &items)?, HashMap::with_capacity(space, "map", expected.len(), Min)?);
            let insert = kernel!(|i: usize| (map.atomic_insert(keys[i], i as u32) == Insertion::New) as usize);
            assert_eq!(space.parallel_reduce("insert", 0..items.len(), Sum, insert)?, expected.len());
            let entries = map.entries()?;
            assert_eq!((entries.0.to_vec()?, entries.1.to_vec()?), expected.iter().map(|(&key, &i)| (key, i)).unzip());
            let look = kernel!(|i: usize| [map.get(keys[i]).unwrap(), map.contains_key(keys[i] ^ 1) as u32]);
            let answers = items.iter().map(|key| [expected[key], expected.contains_key(&(key ^ 1)) as u32]);
            assert_eq!(space.parallel_map("look", 0..items.len(), look)?.to_vec()?, answers.collect::<Vec<_>>());
            assert_eq!(map.len()?, expected.len());
        }
    }

    fn sums_of_floats_are_exact(space) {
        let mut map = HashMap::with_capacity(space, "sums", 6, Sum)?;
        let terms = [1e30, 0.25, -1e30];
        for _ in 0..2 {
            map.clear()?;
            space.parallel_for("add", 0..1800i32, kernel!(|i| {
                map.atomic_insert([i % 2 - 1, 1 - i / 2 % 3], terms[i as usize / 6 % 3]);
            }))?;
        }
        let (keys, sums) = map.entries()?;
        assert_eq!(keys.to_vec()?, [[-1, -1], [-1, 0], [-1, 1], [0, -1], [0, 0], [0, 1]]);
        assert_eq!(sums.to_vec()?, [25.0; 6]);
    }

    fn a_map_grows_shrinks_and_changes(space) {
        let mut map = HashMap::with_capacity(space, "map", 10, Max)?;
        for range in [0..10i16, -900..10] {
            map.reserve(range.len())?;
            space.parallel_for("insert", range.start as i32..range.end as i32, kernel!(|i| {
                map.atomic_insert((i as i16, 7u8), -1.0 - i.abs() as f32);
            }))?;
        }
        map.retain(kernel!(|key: (i16, u8), value: f32| key.0 % 2 == 0 && value > -4.0))?;
        let swap = kernel!(|i: i32| (&mut map).replace((i as i16, 7), 0.5).unwrap_or(9.0));
        let old = [9.0, 9.0, -3.0, 9.0, -1.0, 9.0, -3.0, 9.0];
        assert_eq!(space.parallel_map("swap", -4..4, swap)?.to_vec()?, old);
        let total = space.parallel_reduce("get", -900..10, Sum, kernel!(|i: i32| map.get((i as i16, 7)).unwrap_or(0.0)))?;
        assert_eq!((map.len()?, map.capacity(), total), (3, 920, 1.5));
    }

    fn a_unique_key_cannot_come_twice(space) {
        let mut map = HashMap::with_capacity(space, "map", 100, Unique)?;
        let mut insert = |range| space.parallel_for("insert", range, kernel!(|i: u32| { map.atomic_insert(i, [i; 3]); }));
        insert(0..50)?;
        insert(50..100)?;
        assert_eq!(map.entries()?.1.to_vec()?, (0..100).map(|i| [i; 3]).collect::<Vec<_>>());
        let again = space.parallel_for("again", 99..100u32, kernel!(|i| { map.atomic_insert(i, [0; 3]); }));
        assert_faults(space, again, &["inserted twice", file!()]);
    }

    // Whether each set is full is returned, and so must be the same on every space.
    fn a_full_set_says_so(space) {
        let mut outcomes = Vec::new();
        for (capacity, count) in [(0, 3), (4, 100), (1500, 1500), (1500, 2900), (1500, 3000), (1500, 3073)] {
            let mut set = HashSet::with_capacity(space, "set", capacity)?;
            let is_full = flood(space, &mut set, count)? != 0;
            assert_eq!(set.is_full()?, is_full);
            assert!(if is_full { count as usize > capacity } else { set.len()? == count as usize });
            outcomes.push(is_full);
        }
        assert!(outcomes[0] && outcomes[1] && outcomes[5]);
        let mut set = HashSet::with_capacity(space, "set", 4)?;
        flood(space, &mut set, 100)?;
        assert_fails(set.keys(), ErrorKind::OutOfMemory, &["`set` is full", "made for 4"]);
        assert_fails(set.reserve(100), ErrorKind::OutOfMemory, &["`set` is full"]);
        assert_faults(space, space.parallel_reduce("look", 0..1u64, Any, kernel!(|i| set.contains(i))), &["is full", file!()]);
        set.clear()?;
        flood(space, &mut set, 3)?;
        set.reserve(50)?;
        set.retain(kernel!(|key: u64| key != 1 << 40))?;
        assert_eq!(set.keys()?.to_vec()?, [0, 2 << 40]);
        outcomes
    }

    fn a_bit_set_lists_its_integers(space) {
        for capacity in [0, 1, 31, 32, 33, 1000] {
            let mut set = BitSet::with_capacity(space, "bits", capacity)?;
            let insert = kernel!(|i: usize| (set.atomic_insert(i / 6 * 3) & set.atomic_contains(i / 6 * 3)) as usize);
            assert_eq!(space.parallel_reduce("insert", 0..2 * capacity, Sum, insert)?, capacity.div_ceil(3));
            assert_eq!(set.indices()?.to_vec()?, (0..capacity).step_by(3).collect::<Vec<_>>());
            assert!(space.parallel_reduce("look", 0..capacity, All, kernel!(|i| set.contains(i) == (i % 3 == 0)))?);
            set.insert_all()?;
            assert_eq!(set.len()?, capacity);
            let remove = kernel!(|i: usize| set.atomic_remove(i / 2 * 2) as usize);
            assert_eq!(space.parallel_reduce("remove", 0..capacity, Sum, remove)?, capacity.div_ceil(2));
            assert_eq!(set.indices()?.to_vec()?, (1..capacity).step_by(2).collect::<Vec<_>>());
            set.clear()?;
            assert!(set.is_empty()?);
            let beyond = space.parallel_reduce("look", 0..capacity + 1, All, kernel!(|i| set.contains(i) == (i % 3 == 0)));
            assert_faults(space, beyond, &[&format!("index {capacity} is out of bounds for a bit set"), file!()]);
        }
    }
}

#[test]
fn inserts_do_not_race() -> Result<()> {
    let space = einkorn::space("cpu-checked")?;
    assert_ne!(flood(&space, &mut HashSet::with_capacity(&space, "set", 100)?, 400)?, 0);
    Ok(())
}

#[test]
fn a_capacity_beyond_any_memory_is_an_error() {
    assert_fails(HashSet::<u8>::with_capacity(&einkorn::cpu(), "set", usize::MAX), ErrorKind::OutOfMemory, &["`set`"]);
}

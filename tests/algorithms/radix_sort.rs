//! `sort` and `sort_by_key`, against std's stable sort.

use std::fmt::Debug;

use einkorn::algorithms::{sort, sort_by_key};
use einkorn::prelude::*;
use einkorn::{Element, Result};
use fastrand::Rng;

use crate::inputs::{Number, assert_fails, assert_holds, inputs, random, view};

fn check<K: Number>(space: &Space, all: Vec<Vec<K>>) -> Result<()> {
    for mut items in all {
        let mut keys = view(space, &items)?;
        sort(&mut keys)?;
        items.sort_by(K::order);
        assert_holds(&keys, &items);
    }
    Ok(())
}

fn check_pairs<K: Number, V: Element + bytemuck::Pod + Debug>(space: &Space, all: Vec<Vec<K>>) -> Result<()> {
    for items in all {
        let payload = random::<V>(&mut Rng::with_seed(1), items.len());
        let (mut keys, mut values) = (view(space, &items)?, view(space, &payload)?);
        sort_by_key(&mut keys, &mut values)?;
        let mut pairs: Vec<(K, V)> = items.into_iter().zip(payload).collect();
        pairs.sort_by(|a, b| a.0.order(&b.0));
        let (items, payload): (Vec<K>, Vec<V>) = pairs.into_iter().unzip();
        assert_holds(&keys, &items);
        assert_holds(&values, &payload);
    }
    Ok(())
}

/// One block of a GPU sorts all but the last by itself.
const SHORT: &[usize] = &[0, 1, 2, 1000, 4097];

on_every_space! {
    fn integers(space) {
        check::<u32>(space, inputs(&[0, 1, 2, 31, 8191, 8192, 8193]))?;
        check::<i32>(space, inputs(SHORT))?;
        check::<i8>(space, inputs(SHORT))?;
        check::<u16>(space, inputs(SHORT))?;
        check::<isize>(space, inputs(&[2, 4097]))?
    }

    fn floats_with_signed_zeros_and_nans(space) {
        check::<f32>(space, inputs(SHORT))?;
        check::<f64>(space, inputs(SHORT))?
    }

    // These span several of a CPU's stretches, and several portions of a GPU's pass.
    fn long_inputs(space) {
        check::<u32>(space, vec![random(&mut Rng::with_seed(2), 140_001)])?;
        check::<i8>(space, inputs(&[70_000]))?
    }

    fn keys_that_differ_in_some_bytes_only(space) {
        let masked = |mask: u32| random::<u32>(&mut Rng::with_seed(3), 500).iter().map(|key| key & mask).collect();
        check_pairs::<u32, u32>(space, [0xff, 0xff00_0000, 0x00ff_00ff, 0x0101_0100].map(masked).into())?
    }

    fn values_follow_their_keys_in_a_stable_order(space) {
        check_pairs::<u32, u32>(space, inputs(&[0, 1, 4096, 9001]))?;
        check_pairs::<f64, u64>(space, inputs(SHORT))?;
        check_pairs::<i16, [f64; 3]>(space, inputs(&[3000, 5000]))?;
        check_pairs::<u8, [u8; 3]>(space, inputs(&[4095, 70_000]))?
    }

    fn subviews_leave_their_neighbours_alone(space) {
        let mut items = random::<u32>(&mut Rng::with_seed(4), 600);
        let mut keys = view(space, &items)?;
        sort(&mut keys.slice_mut(1..598)?)?;
        items[1..598].sort();
        assert_holds(&keys, &items);

        let mut table = View::from_slice(space, "table", [3, 3], &[9u32, 1, 10, 4, 2, 20, 7, 3, 30])?;
        let (mut left, mut right) = table.split_at_mut(1, 1)?;
        sort_by_key(&mut left.slice_mut((.., 0))?, &mut right.slice_mut((.., 1))?)?;
        assert_eq!(table.to_vec()?, [4, 1, 20, 7, 2, 30, 9, 3, 10]);
    }

    fn values_of_no_size(space) {
        let mut keys = view(space, &[2u32, 1])?;
        sort_by_key(&mut keys, &mut view(space, &[(); 2])?)?;
        assert_eq!(keys.to_vec()?, [1, 2]);
    }

    fn misuse_and_poison_are_errors(space) {
        let (mut keys, mut values) = (view(space, &[2u32, 1])?, view(space, &[5u32, 6])?);
        assert_fails(sort_by_key(&mut keys, &mut view(space, &[0u32; 3])?), &["sort_by_key", "2 elements", "has 3"]);
        if space.name() != "cpu" {
            assert_fails(sort_by_key(&mut keys, &mut view(&einkorn::cpu(), &[0u32; 2])?), &["is on `cpu`"]);
        }
        assert!(space.parallel_for("spoil", 0..3, kernel!(|i| keys[i] = 0)).and_then(|()| space.fence()).is_err());
        assert_fails(sort_by_key(&mut keys, &mut values), &["spoil"]);
        assert_fails(values.to_vec(), &["spoil"]);
    }
}

/// With thousands of blocks in flight, which the emulator never has.
#[test]
#[ignore = "needs a GPU"]
fn many_tiles_on_a_gpu() -> Result<()> {
    let space = crate::support::gpu()?;
    check::<u32>(&space, inputs(&[1_500_001]))?;
    check::<f64>(&space, inputs(&[600_001]))?;
    check_pairs::<i16, u64>(&space, inputs(&[600_001]))
}

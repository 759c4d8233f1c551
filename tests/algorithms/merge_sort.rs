//! `sort_by`.

use einkorn::ErrorKind;
use einkorn::algorithms::{is_sorted_by, sort_by, sort_by_key_by};
use einkorn::prelude::*;

use crate::inputs::{assert_fails, assert_holds, inputs, view};

const LENS: &[usize] = &[0, 1, 2, 16, 17, 32, 33, 64, 100, 1025];

on_every_space! {
    fn it_is_stable(space) {
        let descending = kernel!(|a: [i32; 2], b: [i32; 2]| a[0] > b[0]);
        for keys in inputs::<i32>(LENS) {
            let mut items: Vec<[i32; 2]> = keys.into_iter().zip(0..).map(Into::into).collect();
            let mut pairs = view(space, &items)?;
            assert_eq!(is_sorted_by(&pairs, descending)?, items.is_sorted_by(|a, b| a[0] >= b[0]));
            sort_by(&mut pairs, descending)?;
            items.sort_by_key(|pair| std::cmp::Reverse(pair[0]));
            assert_holds(&pairs, &items);
        }
    }

    fn values_move_with_their_keys(space) {
        let descending = kernel!(|a: i32, b: i32| b.cmp(&a));
        for items in inputs::<i32>(&[0, 1, 17, 300]) {
            let mut pairs: Vec<(i32, f64)> = items.iter().copied().zip((0..).map(f64::from)).collect();
            let (mut keys, mut values) = (view(space, &items)?, View::from_fn(space, "values", [items.len()], |[i]| i as f64)?);
            sort_by_key_by(&mut keys, &mut values, descending)?;
            pairs.sort_by_key(|pair| std::cmp::Reverse(pair.0));
            assert_eq!((keys.to_vec()?, values.to_vec()?), pairs.into_iter().unzip());
        }
        assert_fails(sort_by_key_by(&mut view(space, &[1])?, &mut view(space, &[1.0, 2.0])?, descending), &["has 1 elements"]);
    }

    fn an_ordering_on_a_strided_subview(space) {
        for mut items in inputs::<f64>(&[0, 1, 301]) {
            let mut all = view(space, &items)?;
            sort_by(&mut all.slice_mut(Strided(0..items.len(), 2))?, kernel!(|a, b| a.total_cmp(&b)))?;
            let mut even: Vec<f64> = items.iter().copied().step_by(2).collect();
            even.sort_by(f64::total_cmp);
            items.iter_mut().step_by(2).zip(even).for_each(|(item, sorted)| *item = sorted);
            assert_holds(&all, &items);
        }
    }

    // The outcomes are returned, and so must be the same on every space.
    fn a_comparator_that_is_no_order_leaves_a_permutation(space) {
        let mut outcomes = Vec::new();
        for (mut items, rule) in inputs::<u32>(&[20, 100, 700]).into_iter().flat_map(|items| (0..4).map(move |rule| (items.clone(), rule))) {
            let mut keys = view(space, &items)?;
            let outcome = sort_by(&mut keys, kernel!(|a: u32, b: u32| match rule {
                0 => true,
                1 => (a ^ b.rotate_left(7)).count_ones() % 2 == 0,
                2 => (a % 3 + 1) % 3 == b % 3,
                _ => f32::from_bits(a | 0x7f00_0000) < f32::from_bits(b | 0x7f00_0000),
            }));
            assert!(outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::InvalidInput));
            let mut found = keys.to_vec()?;
            outcomes.push((outcome.is_ok(), found.clone()));
            found.sort();
            items.sort();
            assert_eq!(found, items);
        }
        assert!(outcomes.iter().any(|(is_ok, _)| !is_ok));
        outcomes
    }

    fn a_fault_in_the_comparator_is_an_error(space) {
        let by_share = kernel!(|a: u32, b: u32| 1000 / a < 1000 / b);
        for len in [5, 100] {
            let mut keys = view(space, &(0..len).collect::<Vec<u32>>())?;
            assert_fails(sort_by(&mut keys, by_share), &["sort_by", "divide by zero"]);
        }
    }
}

//! Random inputs that lean towards the hard cases, and std's word on them.

use std::cmp::Ordering;
use std::fmt::Debug;

use einkorn::algorithms::Key;
use einkorn::prelude::*;
use einkorn::{Element, Result};
use fastrand::Rng;

pub trait Number: Key + bytemuck::Pod + PartialEq + Debug {
    fn extremes() -> Vec<Self>;

    /// The order that `Key` promises.
    fn order(&self, other: &Self) -> Ordering;
}

macro_rules! numbers {
    ($($integer:ident)*; $($float:ident)*) => {
        $(impl Number for $integer {
            fn extremes() -> Vec<Self> {
                vec![Self::MIN, Self::MIN + 1, 0, 1, !0, Self::MAX / 2, Self::MAX - 1, Self::MAX]
            }

            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }
        })*
        $(impl Number for $float {
            fn extremes() -> Vec<Self> {
                let least_nan = Self::from_bits(Self::INFINITY.to_bits() + 1);
                [0.0, Self::from_bits(1), 1.0, Self::MAX, Self::INFINITY, least_nan, Self::NAN].into_iter().flat_map(|x| [x, -x]).collect()
            }

            fn order(&self, other: &Self) -> Ordering {
                if self.is_nan() || other.is_nan() { self.is_nan().cmp(&other.is_nan()) } else { self.total_cmp(other) }
            }
        })*
    };
}

numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize; f32 f64);

pub fn random<T: bytemuck::Pod>(rng: &mut Rng, len: usize) -> Vec<T> {
    let mut items = vec![T::zeroed(); len];
    rng.fill(bytemuck::cast_slice_mut(&mut items));
    items
}

/// For each length: any bits, extremes only, a few keys in runs, and one key.
pub fn inputs<K: Number>(lens: &[usize]) -> Vec<Vec<K>> {
    let (mut rng, extremes) = (Rng::with_seed(size_of::<K>() as u64), K::extremes());
    let mut all = Vec::new();
    for &len in lens {
        all.push(random(&mut rng, len));
        all.push((0..len).map(|_| *rng.choice(&extremes).unwrap()).collect());
        let few = random::<K>(&mut rng, 5);
        let runs = std::iter::repeat_with(|| vec![few[rng.usize(..5)]; rng.usize(1..2 + len / 4)]);
        all.push(runs.flatten().take(len).collect());
        all.push(vec![*rng.choice(&extremes).unwrap(); len]);
    }
    all
}

/// Around the sizes of a warp and of a scan's tile.
pub const LENS: &[usize] = &[0, 1, 2, 3, 33, 1000, 9001];

pub fn view<T: Element>(space: &Space, items: &[T]) -> Result<View<T, 1>> {
    View::from_slice(space, "items", [items.len()], items)
}

/// Compares bits, so that zeros and NaNs are told apart.
#[track_caller]
pub fn assert_holds<T: Element + bytemuck::Pod + Debug>(view: &ViewRef<T, 1>, expected: &[T]) {
    let found = view.to_vec().unwrap();
    assert_eq!(found.len(), expected.len());
    if bytemuck::cast_slice::<T, u8>(&found) != bytemuck::cast_slice::<T, u8>(expected) {
        let differs = |&i: &usize| bytemuck::bytes_of(&found[i]) != bytemuck::bytes_of(&expected[i]);
        let i = (0..found.len()).find(differs).unwrap();
        panic!("element {i} of {} is {:?}, not {:?}", found.len(), found[i], expected[i]);
    }
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, parts: &[&str]) {
    let text = result.err().expect("it should fail").to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

//! What a map does with several values for one key.

use einkorn_core::support::{Addend, Number};

use crate::{Element, Max, Min, Sum, ViewRef, function};

/// What a [`HashMap`](super::HashMap) makes of the values that are inserted under one key: their [`Sum`], their [`Min`]
/// or their [`Max`], or a fault, with [`Unique`]. None depends on the order of the inserts.
///
/// ```
/// use einkorn::collections::{HashMap, Merge};
///
/// fn table<M: Merge<f64>>(merge: M) -> einkorn::Result<HashMap<u32, f64, M>> {
///     HashMap::with_capacity(&einkorn::cpu(), "table", 100, merge)
/// }
///
/// assert!(table(einkorn::Max)?.is_empty()?);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[function]
#[diagnostic::on_unimplemented(
    message = "a hash map cannot merge values of type `{V}` by `{Self}`",
    note = "`Sum` takes what `atomic_add` does, `Min` and `Max` take numbers, and `Unique` takes any value"
)]
pub trait Merge<V: Element>: Copy + Send + Sync + 'static {
    /// What a slot holds before its first value, if that is not zero.
    #[doc(hidden)]
    const START: Option<V> = None;

    #[doc(hidden)]
    fn merge_into(values: &mut ViewRef<V, 1>, slot: usize, value: V, is_new: bool);
}

/// For a map in which each key is inserted once, with a value of any type. Inserting a key again is a fault.
///
/// ```
/// use einkorn::collections::{HashMap, Unique};
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let mut map = HashMap::with_capacity(&space, "map", 10, Unique)?;
/// assert!(space.parallel_for("twice", 0..2, kernel!(|i| { map.atomic_insert(7u32, [i; 3]); })).is_err());
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Unique;

#[function]
impl<V: Element> Merge<V> for Unique {
    #[track_caller]
    fn merge_into(values: &mut ViewRef<V, 1>, slot: usize, value: V, is_new: bool) {
        assert!(is_new, "a key was inserted twice into a hash map of `Unique` keys");
        values[slot] = value;
    }
}

#[function]
impl<V: Addend> Merge<V> for Sum {
    #[track_caller]
    fn merge_into(values: &mut ViewRef<V, 1>, slot: usize, value: V, _: bool) {
        values.atomic_add(slot, value);
    }
}

#[function]
impl<V: Number> Merge<V> for Min {
    const START: Option<V> = Some(V::HIGHEST);

    #[track_caller]
    fn merge_into(values: &mut ViewRef<V, 1>, slot: usize, value: V, _: bool) {
        values.atomic_min(slot, value);
    }
}

#[function]
impl<V: Number> Merge<V> for Max {
    const START: Option<V> = Some(V::LOWEST);

    #[track_caller]
    fn merge_into(values: &mut ViewRef<V, 1>, slot: usize, value: V, _: bool) {
        values.atomic_max(slot, value);
    }
}

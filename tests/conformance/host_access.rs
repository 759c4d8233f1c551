//! Reading and writing a view's elements on the host.

use std::panic::{AssertUnwindSafe, catch_unwind};

use einkorn::prelude::*;

use crate::support::{assert_same, indices};
use crate::views::{LAYOUTS, numbered};

#[einkorn::function]
fn first(x: &ViewRef<u32, 1>) -> u32 {
    x[0]
}

fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    *catch_unwind(AssertUnwindSafe(work)).err().expect("it did not panic").downcast().unwrap()
}

#[test]
fn the_cpu_copies_nothing() -> einkorn::Result<()> {
    let data: Vec<u32> = (0..24).collect();
    let start = data.as_ptr();
    let mut a = View::from_vec(&einkorn::cpu(), "a", [24], data)?.into_shape([4, 6])?;
    assert_eq!(a.with_host(|host| host.as_slice().unwrap().as_ptr())?, start);
    let mut part = a.slice_mut((Strided(1.., 2), 3))?;
    assert_eq!(part.with_host_mut(|host| &raw const host[1])?, start.wrapping_add(21));
    assert!(part.with_host_mut(|host| host.as_mut_slice().is_none())?);
    Ok(())
}

on_every_space! {
    fn the_host_reads_and_writes_between_launches(space) {
        for layout in LAYOUTS {
            let mut a = numbered(space, [4, 5], layout)?;
            let mut part = a.slice_mut((1..3, Strided(.., 2)))?;
            space.parallel_for("double", [0..2, 0..3], kernel!(|at| part[at] *= 2))?;
            let old = part.with_host_mut(|host| std::mem::replace(&mut host[[1, 2]], 99))?;
            assert_eq!(old, 30);
            assert_eq!(part.to_vec()?, [12, 16, 20, 22, 26, 99]);
            let seen: Vec<u32> = a.with_host(|host| indices(host.shape()).map(|at| host[at]).collect())?;
            assert_same(&seen, [1, 2, 3, 4, 5, 12, 7, 16, 9, 20, 22, 12, 26, 14, 99, 16, 17, 18, 19, 20], layout);
        }
    }

    fn a_row_major_view_is_a_slice(space) {
        for rows in [0, 3] {
            let mut a = numbered(space, [rows, 2], Layout::Right)?;
            a.with_host_mut(|host| host.as_mut_slice().unwrap().reverse())?;
            assert_same(&a.with_host(|host| host.as_slice().unwrap().to_vec())?, (1..=2 * rows as u32).rev(), rows);
        }
    }

    fn a_bad_index_panics_as_for_a_slice(space) {
        let a = numbered(space, [2, 3], Layout::Right)?;
        let text = panic_of(|| a.with_host(|host| host[[0, 3]]));
        assert_eq!(text, "index [0, 3] is out of bounds for view `numbered` of extents [2, 3]");
    }

    fn a_helper_outside_a_launch_panics(space) {
        let x = numbered(space, [3], Layout::Right)?;
        assert!(panic_of(|| first(&x)).contains("outside a launch"));
        assert!(panic_of(|| kernel!(|i: usize| x[i]).call(0)).contains("outside a launch"));
    }
}

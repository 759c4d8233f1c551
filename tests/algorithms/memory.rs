//! The extra memory of a sort on the CPU.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::inputs::{random, view};

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(bytes: isize) {
    let (held, most) = HELD.get();
    HELD.set((held + bytes, most.max(held + bytes)));
}

// SAFETY: it passes everything on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, data: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(data, layout) }
    }
}

#[test]
fn a_sort_takes_one_copy_and_five_percent() -> einkorn::Result<()> {
    let (space, len) = (einkorn::cpu_with_threads(7)?, 1 << 20);
    let mut keys = view(&space, &random::<u8>(&mut fastrand::Rng::with_seed(1), len))?;
    HELD.set((0, 0));
    einkorn::algorithms::sort(&mut keys)?;
    let extra = HELD.get().1 as usize;
    assert!((len..=len + len / 20).contains(&extra), "{extra}");
    Ok(())
}

//! One thread's private copy of a kernel's captures.
//!
//! The copy sits on the thread's stack, where the optimiser can see that no store to a view changes
//! it. So shapes and pointers stay in registers, and each view's [`Access`] is a constant, in
//! helpers too.

use std::alloc::Layout;
use std::cell::Cell;
use std::mem::MaybeUninit;

use crate::backend::PrivateCopy;
use crate::view::Access;

/// Room for the copies of what captured references point to.
#[repr(align(64))]
pub(crate) struct Arena(MaybeUninit<[u8; Self::BYTES]>);

impl Arena {
    pub(crate) const BYTES: usize = 32 << 10;
}

pub struct Locality<'a> {
    /// What a view that the kernel may write is given. Other views are never atomic.
    pub(crate) access: Access,
    /// Every view's last stride is 1.
    pub(crate) dense: bool,
    pub(crate) writable: bool,
    pub(crate) copies: &'a [PrivateCopy],
    /// The team's scratch memory, and how much of it has been handed out.
    pub(crate) scratch: *mut u8,
    pub(crate) scratch_used: usize,
    pub(crate) team_size: usize,
    /// The thread of the team whose item is running.
    pub(crate) thread: &'a Cell<usize>,
    arena: *mut u8,
    arena_used: usize,
}

impl<'a> Locality<'a> {
    #[inline(always)]
    pub(crate) fn with<R>(
        access: Access,
        dense: bool,
        copies: &'a [PrivateCopy],
        team: &'a crate::TeamHandle,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let mut arena: Arena = Arena(MaybeUninit::uninit());
        work(&mut Self {
            access,
            dense,
            writable: false,
            copies,
            scratch: team.scratch,
            scratch_used: 0,
            team_size: team.shape.team_size,
            thread: &team.thread,
            arena: arena.0.as_mut_ptr().cast(),
            arena_used: 0,
        })
    }

    /// Room for a `T`, if there is any left.
    #[inline(always)]
    pub(crate) fn reserve<T>(&mut self) -> Option<*mut T> {
        let layout: Layout = Layout::new::<T>();
        let start: usize = self.arena_used.next_multiple_of(layout.align());
        if layout.align() > align_of::<Arena>() || start + layout.size() > Arena::BYTES {
            return None;
        }
        self.arena_used = start + layout.size();
        Some(self.arena.wrapping_add(start).cast())
    }

    #[inline(always)]
    pub(crate) fn reserve_for_views<T>(&mut self) -> *mut T {
        match self.reserve() {
            Some(room) => room,
            None => crate::fault::raise("its captures", "structs of views take more than 32 KiB; capture their fields"),
        }
    }
}

//! One thread's private copy of a kernel's captures.
//!
//! The copy sits on the thread's stack, where the optimiser can see that no store to a view changes it. Shapes and
//! pointers therefore stay in registers, and each view's [`ViewAccess`] is a constant wherever the code is inlined.

use std::alloc::Layout;
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use bumpalo::Bump;

use super::{Capture, Value, stored_layout};
use crate::space::{CaptureStore, Reading, ScatterCopy};

/// The value of a team's current thread outside any item of a `TeamThreadRange`.
pub(crate) const NO_THREAD: usize = usize::MAX;

/// How one thread may reach the elements of a view.
#[derive(Clone, Copy)]
pub(crate) enum ViewAccess {
    /// Not at all: a view can be indexed only inside a launch.
    Host,
    /// With plain loads and stores, since nothing writes the view or it is a team's scratch.
    Plain,
    /// With relaxed atomics. `atomic_add` goes to this thread's private copy of the elements, if it has one.
    Atomic { scatter_copy: Option<NonNull<u8>> },
    /// With plain loads and stores, in the running `thread`'s part of a scratch. Parts are `stride` elements apart.
    PerThread { thread: *const Cell<usize>, stride: usize },
}

impl ViewAccess {
    #[inline(always)]
    pub(crate) fn is_atomic(&self) -> bool {
        matches!(self, Self::Atomic { .. })
    }
}

/// The scratch memory that one CPU thread uses for the teams that it runs.
#[derive(Clone, Copy)]
pub(crate) struct TeamMemory<'a> {
    pub(crate) scratch: *mut u8,
    pub(crate) team_size: usize,
    /// The thread of the team whose item is running.
    pub(crate) thread: &'a Cell<usize>,
}

/// What a copy to the heap comes across.
#[derive(Default)]
pub(super) struct Found {
    written: Vec<WrittenView>,
    pub(super) parameters: Vec<Reading>,
}

/// A view that some captures borrow mutably.
pub(crate) struct WrittenView {
    pub(crate) data: *mut u8,
    pub(crate) element: Layout,
}

/// Room for the copies of what captured references point to.
#[repr(align(64))]
struct ArenaBuffer<const BYTES: usize>(MaybeUninit<[u8; BYTES]>);

#[derive(Clone, Copy, Default)]
struct Arena {
    start: *mut u8,
    bytes: usize,
    used: usize,
}

impl Arena {
    #[inline(always)]
    fn of<const BYTES: usize>(memory: &mut ArenaBuffer<BYTES>) -> Self {
        Self { start: memory.0.as_mut_ptr().cast(), bytes: BYTES, used: 0 }
    }

    #[inline(always)]
    fn reserve<T>(&mut self) -> Option<*mut T> {
        let start = self.used.next_multiple_of(align_of::<T>());
        if align_of::<T>() > align_of::<ArenaBuffer<0>>() || start + size_of::<T>() > self.bytes {
            return None;
        }
        self.used = start + size_of::<T>();
        Some(self.start.wrapping_add(start).cast())
    }
}

/// What `Capture::privatise` needs: how views may be accessed, and room for the targets of references.
pub struct CopyContext<'a> {
    /// Whether the capture being copied is borrowed mutably.
    pub(crate) writable: bool,
    copies: &'a [ScatterCopy],
    /// Without a team, scratch cannot be indexed.
    pub(crate) team: Option<TeamMemory<'a>>,
    /// How many bytes of the team's scratch memory have been handed out.
    pub(crate) scratch_used: usize,
    /// The optimiser keeps in memory any variable that holds its own address. Each depth of references therefore has an
    /// arena of its own. The first arena is that of the current depth.
    arenas: (Arena, Arena, Arena, Arena, Arena, Arena),
    /// Room for views that do not fit in the arena of their depth.
    overflow: Arena,
    /// Set if the copy must outlive its launch. Everything is then copied to this heap, and the arenas are unused.
    pub(crate) heap: Option<&'a Bump>,
    /// `Some` for a copy to the heap.
    pub(super) found: Option<&'a mut Found>,
}

impl<'a> CopyContext<'a> {
    #[inline(always)]
    pub(crate) fn with<R>(
        copies: &'a [ScatterCopy],
        team: Option<TeamMemory<'a>>,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        const SMALL: ArenaBuffer<2048> = ArenaBuffer(MaybeUninit::uninit());
        let (mut a, mut b, mut c, mut d, mut e, mut f) = (SMALL, SMALL, SMALL, SMALL, SMALL, SMALL);
        let mut large: ArenaBuffer<{ 64 << 10 }> = ArenaBuffer(MaybeUninit::uninit());
        work(&mut Self {
            writable: false,
            copies,
            team,
            scratch_used: 0,
            arenas: (
                Arena::of(&mut a),
                Arena::of(&mut b),
                Arena::of(&mut c),
                Arena::of(&mut d),
                Arena::of(&mut e),
                Arena::of(&mut f),
            ),
            overflow: Arena::of(&mut large),
            heap: None,
            found: None,
        })
    }

    #[inline(always)]
    fn on_heap(heap: &'a Bump, found: &'a mut Found) -> Self {
        Self {
            writable: false,
            copies: &[],
            team: None,
            scratch_used: 0,
            arenas: Default::default(),
            overflow: Arena::default(),
            heap: Some(heap),
            found: Some(found),
        }
    }

    /// The access for the copy of a view of `T`s that start at `data`. Only the captures' types decide it.
    #[inline(always)]
    pub(crate) fn access<T: Value>(&mut self, data: *mut u8) -> ViewAccess {
        if let (true, Some(found)) = (self.writable, &mut self.found) {
            note(&mut found.written, WrittenView { data, element: stored_layout::<T>() });
        }
        match (self.heap, self.writable) {
            (Some(_), _) => ViewAccess::Host,
            (None, false) => ViewAccess::Plain,
            (None, true) => ViewAccess::Atomic { scatter_copy: find_copy(self.copies, data) },
        }
    }

    /// Runs `work` with the arena for the next depth of references.
    #[inline(always)]
    pub(crate) fn behind_reference(&mut self, work: impl FnOnce(&mut Self)) {
        let (a, b, c, d, e, f) = self.arenas;
        self.arenas = (b, c, d, e, f, a);
        work(self);
        let (b, c, d, e, f, a) = self.arenas;
        self.arenas = (a, b, c, d, e, f);
    }

    /// Room for a `T`, if there is any left.
    #[inline(always)]
    pub(crate) fn reserve<T>(&mut self) -> Option<*mut T> {
        match self.heap {
            Some(heap) => Some(allocate(heap, Layout::new::<T>()).cast()),
            None => self.arenas.0.reserve(),
        }
    }

    #[inline(always)]
    pub(crate) fn reserve_for_views<T>(&mut self) -> *mut T {
        match if let Some(room) = self.reserve() { Some(room) } else { self.overflow.reserve() } {
            Some(room) => room,
            None => crate::fault::raise("its captures", "structs of views take more than 64 KiB; capture their fields"),
        }
    }
}

#[inline(never)]
fn allocate(heap: &Bump, layout: Layout) -> *mut u8 {
    heap.alloc_layout(layout).as_ptr()
}

#[inline(never)]
fn note(written: &mut Vec<WrittenView>, view: WrittenView) {
    written.push(view);
}

#[inline]
fn find_copy(copies: &[ScatterCopy], original: *mut u8) -> Option<NonNull<u8>> {
    NonNull::new(copies.iter().find(|scatter| scatter.original == original)?.copy)
}

/// A copy of `captures` in `heap`, which drops nothing.
#[inline(never)]
fn copy_to_heap<'a, C: Capture>(captures: &C, heap: &'a Bump, found: &mut Found) -> &'a C {
    let copy = allocate(heap, Layout::new::<C>()).cast::<C>();
    // SAFETY: the room is fresh and fits a `C`. The copy is only gathered, or copied and privatised again.
    unsafe {
        copy.write(std::ptr::read(captures));
        (*copy).privatise(&mut CopyContext::on_heap(heap, found));
        &*copy
    }
}

/// The views that `captures` borrow mutably.
pub(crate) fn written_views(captures: &impl Capture) -> Vec<WrittenView> {
    let mut found = Found::default();
    copy_to_heap(captures, &Bump::new(), &mut found);
    found.written
}

impl<'a> CaptureStore<'a> {
    /// A copy of `captures`, and of all that they refer to apart from the storages of views.
    pub(crate) fn copy<C: Capture>(&mut self, captures: &C) -> &'a C {
        let mut found = Found::default();
        let copy = copy_to_heap(captures, self.heap, &mut found);
        self.parameters.append(&mut found.parameters);
        copy.gather(&mut self.arguments);
        copy
    }
}

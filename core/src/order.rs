//! The order in which reductions join their items. It is the same on every backend, and that is
//! what makes float sums agree to the bit.
//!
//! **Over a range.** The items are cut into *tiles*, of a length that depends on their count alone.
//! A tile is folded in [`LANES`] lanes. The tiles' results are joined *pairwise*: neighbours first,
//! then neighbouring pairs, and so on, with an odd one out passed up as it is. So a backend may
//! hand any aligned group of 2^k tiles to one thread or block.
//!
//! **Over a league.** Each team is a tile of one item.
//!
//! **Inside a team.** The whole loop is folded in one lane for each thread or lane that shares it.
//!
//! **Folding in `L` lanes.** Lane `l` starts from the identity and takes items `l`, `l + L`, and so
//! on. Lanes that got no item take no part. Each of the first 32 lanes then takes the lanes 32, 64,
//! and so on above it, in turn. Last, lane `l` takes lane `l + 16`, then `l + 8`, and so on to `l + 1`.
//!
//! **A scan over a range.** The items are cut into *runs* of [`run_len`], each folded in order from
//! the identity. 32 runs make a *row*, 8 rows a *tile*, and 32 tiles a *group*. The runs of a row, and
//! the tiles of a group, are *spread*. The rows of a tile, and the groups, are folded in order from the
//! identity. A run starts from the state before its tile, joined with the state before it in its tile.
//!
//! **A scan inside a team** takes one item for each lane at a time, and spreads those.
//!
//! **Spreading.** For each gap of 1, 2, 4 and so on, each state whose index has that bit is joined onto
//! the last state of the block of that size before it. Each then holds itself and all before it.

use std::mem::MaybeUninit;

use crate::{Reducer, Value};

pub const LANES: usize = 32;
/// The runs in a scan's tile.
pub const RUNS: usize = 8 * LANES;

/// The items in a scan's run, which hold at most 128 bytes between them unless there is one.
pub(crate) const fn run_len<State: Value>() -> usize {
    match State::WORDS {
        1 if size_of::<State>() <= 4 => 32,
        0 | 1 => 16,
        words @ 2..=8 => 16 / words.next_power_of_two(),
        _ => 1,
    }
}

#[inline(always)]
pub(crate) fn spread<T, R: Reducer<T>>(reducer: &R, states: &mut [R::State]) {
    let mut gap: usize = 1;
    while gap < states.len() {
        for block in states.chunks_mut(2 * gap).filter(|block| block.len() > gap) {
            let before: R::State = block[gap - 1];
            block[gap..].iter_mut().for_each(|state| *state = reducer.join(before, *state));
        }
        gap *= 2;
    }
}

/// Spreads `states`, and replaces each by what comes before it, from `before` on. Gives what comes after.
#[inline(always)]
pub(crate) fn prefixes<T, R: Reducer<T>>(reducer: &R, states: &mut [R::State], before: R::State) -> R::State {
    // With its length known, a whole row is unrolled.
    match <&mut [R::State; LANES]>::try_from(&mut *states) {
        Ok(row) => spread(reducer, row),
        Err(_) => spread(reducer, states),
    }
    let mut next: R::State = before;
    for state in states {
        next = reducer.join(before, std::mem::replace(state, next));
    }
    next
}

/// The length of a tile in a reduction of `count` items.
pub fn tile_len(count: u64) -> u64 {
    // Short tiles keep small reductions parallel, and long ones keep large ones cheap to finish.
    let steps: u64 = match count {
        0..=0x1000 => 1,
        0x1001..=0x10_0000 => 4,
        _ => (count.div_ceil(1 << 18).min(32)).max(count.div_ceil(1 << 22)).next_power_of_two(),
    };
    steps * LANES as u64
}

/// Joins the lanes that took items, and of which there is at least one.
#[inline(always)]
pub(crate) fn join_lanes<T, R: Reducer<T>>(reducer: &R, lanes: &mut [R::State]) -> R::State {
    if let Some((first, rest)) = lanes.split_first_chunk_mut::<LANES>() {
        for row in rest.chunks(LANES) {
            for (lane, &other) in first.iter_mut().zip(row) {
                *lane = reducer.join(*lane, other);
            }
        }
        return halve(reducer, first, LANES);
    }
    let count: usize = lanes.len();
    halve(reducer, lanes, count)
}

#[inline(always)]
pub(crate) fn halve<T, R: Reducer<T>>(reducer: &R, lanes: &mut [R::State], count: usize) -> R::State {
    let mut count: usize = count;
    for half in [16, 8, 4, 2, 1] {
        for lane in half..count {
            lanes[lane - half] = reducer.join(lanes[lane - half], lanes[lane]);
        }
        count = count.min(half);
    }
    lanes[0]
}

/// Joins `states`, of which there is at least one, pairwise.
#[inline(always)]
pub(crate) fn join_pairwise<T, R: Reducer<T>>(reducer: &R, states: &mut [R::State]) -> R::State {
    let mut count: usize = states.len();
    while count > 1 {
        for pair in 0..count / 2 {
            states[pair] = reducer.join(states[2 * pair], states[2 * pair + 1]);
        }
        states[count / 2] = states[count - 1];
        count = count.div_ceil(2);
    }
    states[0]
}

/// Gives `work` room for `count` lanes, each set to `identity`. Large states go to the heap.
#[inline(always)]
pub(crate) fn with_lanes<S: Copy, R>(count: usize, identity: S, work: impl FnOnce(&mut [S]) -> R) -> R {
    #[repr(align(64))]
    struct Stack([MaybeUninit<u8>; 32 * crate::Team::MAX_THREADS]);

    let mut stack: Stack = Stack([MaybeUninit::uninit(); 32 * crate::Team::MAX_THREADS]);
    let mut heap: Vec<S> = Vec::new();
    let fits: bool =
        size_of::<S>() * crate::Team::MAX_THREADS <= size_of::<Stack>() && align_of::<S>() <= align_of::<Stack>();
    assert!(count <= crate::Team::MAX_THREADS);
    let lanes: *mut S = if fits {
        stack.0.as_mut_ptr().cast()
    } else {
        heap.reserve(count);
        heap.as_mut_ptr()
    };
    // SAFETY: either place has room for `count` states, and each is written before the slice is made.
    work(unsafe {
        (0..count).for_each(|lane| lanes.add(lane).write(identity));
        std::slice::from_raw_parts_mut(lanes, count)
    })
}

//! Which cells an exchange moves, and where each waits in its buffer.
//!
//! The buffer has a *slot* for each cell: first those that go to other ranks, then those that this rank sends to
//! itself, then those that arrive. So one kernel packs all of it, and one unpacks all of it.

use std::array::from_fn;
use std::collections::BTreeSet;
use std::ops::Range;

use super::cuts::{Cuts, Piece};
use super::topology::Topology;
use crate::{Error, ErrorKind, Result, Space, View};

/// The local indices of a cell, in as many places as the grid has axes, and last its slot.
pub(super) type Entry = [u32; 4];
pub(super) const SLOT: usize = 3;

/// Each message has a multiple of this many slots, so it is whole, aligned words, whatever its elements are.
const SLOT_GRAIN: usize = size_of::<u64>();

/// The most cells that a rank sends, and the most that it receives, so that a slot fits an entry.
const MOST_GHOSTS: u128 = 1 << 30;

/// Another rank, with the slots that go to it and those that come from it.
pub(super) struct Neighbour {
    pub(super) rank: usize,
    pub(super) sent: Range<usize>,
    pub(super) received: Range<usize>,
}

pub(super) struct Routes {
    pub(super) neighbours: Vec<Neighbour>,
    pub(super) slots: usize,
    pub(super) packed: View<Entry, 1>,
    pub(super) unpacked: View<Entry, 1>,
}

impl Routes {
    pub(super) fn new<const N: usize>(space: &Space, cuts: &[Cuts; N], topology: &Topology<N>) -> Result<Self> {
        let own = topology.own_block();
        // This refuses a grid before any walk over its pieces, of which wide ghosts on a short axis have many.
        let mut unpacked = room_for_entries(arriving_count(cuts, own))?;
        let others: Vec<_> = owners(cuts, own).into_iter().filter(|&block| block != own).collect();
        let leaving = others.iter().chain([&own]).map(|&holder| ghost_count(cuts, own, holder));
        let (mut packed, mut slots) = (room_for_entries(leaving.fold(0, u128::saturating_add))?, 0);
        // The owner and the holder list the same cells in the same order.
        let mut route = |owner: [usize; N], holder: [usize; N]| {
            let start = slots;
            for pieces in ghost_boxes(cuts, owner, holder) {
                let shape = pieces.map(|piece| piece.len);
                if owner == own {
                    packed.extend(entries(pieces.map(|piece| piece.owned_at), shape, slots));
                }
                if holder == own {
                    unpacked.extend(entries(pieces.map(|piece| piece.held_at), shape, slots));
                }
                slots += shape.iter().product::<usize>();
            }
            slots = slots.next_multiple_of(SLOT_GRAIN);
            start..slots
        };
        let sent: Vec<_> = others.iter().map(|&other| route(own, other)).collect();
        route(own, own);
        let neighbour = |(&other, sent)| Neighbour { rank: topology.rank_at(other), sent, received: route(other, own) };
        let neighbours = others.iter().zip(sent).map(neighbour).collect();
        let table = |label, entries: Vec<Entry>| View::from_vec(space, label, [entries.len()], entries);
        Ok(Self {
            neighbours,
            slots,
            packed: table("cells to send", packed)?,
            unpacked: table("ghost cells", unpacked)?,
        })
    }

    /// The slots of all that goes to other ranks.
    pub(super) fn sent(&self) -> Range<usize> {
        0..self.neighbours.last().map_or(0, |last| last.sent.end)
    }

    /// The slots of all that comes from other ranks.
    pub(super) fn received(&self) -> Range<usize> {
        self.neighbours.first().map_or(self.slots, |first| first.received.start)..self.slots
    }
}

/// The blocks that own a cell which `holder` holds. Ghosts are as wide on both sides, so they hold its cells too.
fn owners<const N: usize>(cuts: &[Cuts; N], holder: [usize; N]) -> Vec<[usize; N]> {
    combinations(from_fn(|axis| {
        let owners: BTreeSet<_> = cuts[axis].pieces(holder[axis]).map(|piece| piece.owner).collect();
        Vec::from_iter(owners)
    }))
    .collect()
}

/// The boxes of `owner`'s cells that `holder` has as ghosts.
fn ghost_boxes<const N: usize>(
    cuts: &[Cuts; N],
    owner: [usize; N],
    holder: [usize; N],
) -> impl Iterator<Item = [Piece; N]> {
    let is_ghost = |pieces: &[Piece; N]| (0..N).any(|axis| pieces[axis].held_at != cuts[axis].ghosts);
    combinations(from_fn(|axis| pieces_along(cuts, axis, owner, holder).collect())).filter(is_ghost)
}

/// The cells in those boxes, without a walk over them.
fn ghost_count<const N: usize>(cuts: &[Cuts; N], owner: [usize; N], holder: [usize; N]) -> u128 {
    let held = |axis| pieces_along(cuts, axis, owner, holder).map(|piece| piece.len as u128).sum::<u128>();
    let interior = |axis: usize| cuts[axis].owned(holder[axis]).len() as u128;
    (0..N).map(held).product::<u128>() - if owner == holder { (0..N).map(interior).product() } else { 0 }
}

/// All the ghosts that `holder` receives.
fn arriving_count<const N: usize>(cuts: &[Cuts; N], holder: [usize; N]) -> u128 {
    let interior = |axis: usize| cuts[axis].owned(holder[axis]).len() as u128;
    let held = |axis: usize| interior(axis) + cuts[axis].owned_ghosts(holder[axis]).iter().sum::<usize>() as u128;
    (0..N).map(held).product::<u128>() - (0..N).map(interior).product::<u128>()
}

fn pieces_along<const N: usize>(
    cuts: &[Cuts; N],
    axis: usize,
    owner: [usize; N],
    holder: [usize; N],
) -> impl Iterator<Item = Piece> {
    cuts[axis].pieces(holder[axis]).filter(move |piece| piece.owner == owner[axis])
}

fn room_for_entries(count: u128) -> Result<Vec<Entry>> {
    if count > MOST_GHOSTS {
        return Err(Error::new(
            ErrorKind::InvalidInput,
            format!("a rank would exchange {count} cells, and the most is 2^30"),
        ));
    }
    let mut table = Vec::new();
    table.try_reserve_exact(count as usize).map_err(|_| {
        Error::new(ErrorKind::OutOfMemory, format!("the host has no room for a table of {count} ghosts"))
    })?;
    Ok(table)
}

fn entries<const N: usize>(corner: [usize; N], shape: [usize; N], first_slot: usize) -> impl Iterator<Item = Entry> {
    points(shape).zip(first_slot..).map(move |(point, slot)| {
        let mut entry = from_fn(|axis| if axis < N { (corner[axis] + point[axis]) as u32 } else { 0 });
        entry[SLOT] = slot as u32;
        entry
    })
}

/// Each way to take one item from each list.
fn combinations<T: Copy, const N: usize>(lists: [Vec<T>; N]) -> impl Iterator<Item = [T; N]> {
    points(lists.each_ref().map(Vec::len)).map(move |point| from_fn(|axis| lists[axis][point[axis]]))
}

/// The indices of a box that is not empty, in row-major order.
fn points<const N: usize>(shape: [usize; N]) -> impl Iterator<Item = [usize; N]> {
    std::iter::successors(Some([0; N]), move |&point| {
        let axis = (0..N).rfind(|&axis| point[axis] + 1 < shape[axis])?;
        Some(from_fn(|other| if other > axis { 0 } else { point[other] + usize::from(other == axis) }))
    })
}

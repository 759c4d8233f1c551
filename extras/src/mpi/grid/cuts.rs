//! Where a grid is cut into blocks, one for each rank.

use std::array::from_fn;
use std::ops::Range;

use super::axis::{Axis, Split};

/// The most cells in a block's axis, with its ghosts. The tables of an exchange hold indices in 32 bits.
const MOST_CELLS: usize = u32::MAX as usize;

/// An axis that has been cut. A *local* index counts from a block's first ghost.
#[derive(Debug)]
pub(super) struct Cuts {
    /// The first cell of each block, and then the number of cells.
    starts: Vec<usize>,
    pub(super) ghosts: usize,
    pub(super) is_periodic: bool,
}

/// Neighbouring cells that one block holds, and one block owns.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) owner: usize,
    /// The local index of the first cell, in the block that owns it and in the block that holds it.
    pub(super) owned_at: usize,
    pub(super) held_at: usize,
    pub(super) len: usize,
}

impl Cuts {
    /// Cuts the axes into as many blocks as there are ranks, or says why that cannot be done.
    pub(super) fn of<const N: usize>(axes: &[Axis; N], ranks: usize) -> Result<[Self; N], String> {
        axes.iter()
            .enumerate()
            .try_for_each(|(number, axis)| check(axis).map_err(|why| format!("axis {number} {why}")))?;
        // Where ghosts leave a tie, the blocks are as square as they can be.
        let by = |least_ghosts, a: &[usize], b: &[usize]| {
            surface(axes, a, least_ghosts).total_cmp(&surface(axes, b, least_ghosts))
        };
        let counts = choices(axes, ranks).into_iter().min_by(|a, b| by(0, a, b).then(by(1, a, b)));
        let counts = counts.ok_or_else(|| {
            format!("it cannot be cut into {ranks} blocks of at least one cell, which is one block for each rank")
        })?;
        let all = from_fn(|number| Self::new(&axes[number], counts[number]));
        match all.iter().position(|cuts| cuts.longest_held() > MOST_CELLS) {
            Some(number) => Err(format!("a block with its ghosts has over {MOST_CELLS} cells along axis {number}")),
            None => Ok(all),
        }
    }

    fn new(axis: &Axis, count: usize) -> Self {
        let start = |block: usize| match &axis.split {
            Split::Sizes(sizes) => sizes[..block].iter().sum(),
            _ => (axis.cells as u128 * block as u128 / count as u128) as usize,
        };
        Self { starts: (0..=count).map(start).collect(), ghosts: axis.ghosts, is_periodic: axis.is_periodic }
    }

    fn longest_held(&self) -> usize {
        let longest = (0..self.blocks()).map(|block| self.owned(block).len()).max().unwrap_or(0);
        longest.saturating_add(self.ghosts.saturating_mul(2))
    }

    pub(super) fn blocks(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn cells(&self) -> usize {
        self.starts[self.blocks()]
    }

    pub(super) fn owned(&self, block: usize) -> Range<usize> {
        self.starts[block]..self.starts[block + 1]
    }

    /// How many of a block's ghosts some block owns, before its cells and after them.
    pub(super) fn owned_ghosts(&self, block: usize) -> [usize; 2] {
        let owned = self.owned(block);
        [owned.start, self.cells() - owned.end]
            .map(|cells| if self.is_periodic { self.ghosts } else { self.ghosts.min(cells) })
    }

    /// All that a block holds and some block owns, in order. The block's own cells are one piece.
    pub(super) fn pieces(&self, block: usize) -> impl Iterator<Item = Piece> {
        let (owned, cells, [before, after]) = (self.owned(block), self.cells(), self.owned_ghosts(block));
        let (mut held_at, end) = (self.ghosts - before, self.ghosts + owned.len() + after);
        let mut cell = (owned.start as i128 - before as i128).rem_euclid(cells as i128) as usize;
        std::iter::from_fn(move || {
            let left = Some(end - held_at).filter(|&left| left != 0)?;
            let owner = self.starts.partition_point(|&start| start <= cell) - 1;
            let len = (self.starts[owner + 1] - cell).min(left);
            let piece = Piece { owner, owned_at: self.ghosts + (cell - self.starts[owner]), held_at, len };
            (held_at, cell) = (held_at + len, (cell + len) % cells);
            Some(piece)
        })
    }
}

fn check(axis: &Axis) -> Result<(), String> {
    let cells = axis.cells;
    let total = |sizes: &[usize]| sizes.iter().map(|&size| size as u128).sum::<u128>();
    match &axis.split {
        _ if cells == 0 => Err("has no cells".to_owned()),
        Split::Even(count) if !(1..=cells).contains(count) => {
            Err(format!("cannot have {count} blocks in {cells} cells"))
        }
        Split::Sizes(sizes) if sizes.contains(&0) => Err("has a block of no cells".to_owned()),
        Split::Sizes(sizes) if total(sizes) != cells as u128 => {
            Err(format!("has {cells} cells, and its blocks add up to {}", total(sizes)))
        }
        _ => Ok(()),
    }
}

/// Each list of the axes' numbers of blocks whose product is `ranks`. Those that cut the first axes most come first,
/// since their faces are contiguous in a row-major view.
fn choices(axes: &[Axis], ranks: usize) -> Vec<Vec<usize>> {
    let Some((axis, rest)) = axes.split_first() else {
        return if ranks == 1 { vec![Vec::new()] } else { Vec::new() };
    };
    let allowed = match &axis.split {
        Split::Free => 1..=axis.cells.min(ranks),
        Split::Even(count) => *count..=*count,
        Split::Sizes(sizes) => sizes.len()..=sizes.len(),
    };
    let with =
        |count: usize| choices(rest, ranks / count).into_iter().map(move |others| [vec![count], others].concat());
    allowed.rev().filter(|&count| ranks.is_multiple_of(count)).flat_map(with).collect()
}

/// The cells that cross between ranks in an exchange, in proportion, if each axis had at least `least_ghosts`.
fn surface(axes: &[Axis], counts: &[usize], least_ghosts: usize) -> f64 {
    let of_axis = |(axis, &count): (&Axis, &usize)| {
        let faces = if axis.is_periodic && count > 1 { count } else { count - 1 };
        faces as f64 * axis.ghosts.max(least_ghosts) as f64 / axis.cells as f64
    };
    axes.iter().zip(counts).map(of_axis).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks<const N: usize>(axes: [Axis; N], ranks: usize) -> [usize; N] {
        Cuts::of(&axes, ranks).unwrap().map(|cuts| cuts.blocks())
    }

    #[test]
    fn blocks_have_the_least_surface() {
        assert_eq!(blocks([64, 64, 64].map(Axis::periodic), 64), [4, 4, 4]);
        assert_eq!(blocks([100, 100].map(Axis::bounded), 12), [4, 3]);
        assert_eq!(blocks([10, 1000].map(Axis::bounded), 12), [1, 12]);
        assert_eq!(blocks([Axis::bounded(100).ghosts(9), Axis::bounded(100).ghosts(1)], 4), [1, 4]);
        assert_eq!(blocks([Axis::bounded(1000).ghosts(1), Axis::bounded(100)], 2), [1, 2]);
        assert_eq!(blocks([Axis::bounded(10).blocks(2), Axis::bounded(5), Axis::bounded(9)], 14), [2, 1, 7]);
    }
}

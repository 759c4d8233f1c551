//! The numbers that differ from one launch of a program to the next.

use crate::statement::Level;

/// What the analysis and the interpreter know of one launch.
#[derive(Clone, Copy, Debug)]
pub struct Inputs<'a> {
    /// A word for each captured number.
    pub words: &'a [u64],
    /// The layout of each of the program's views.
    pub views: &'a [ViewLayout<'a>],
    /// The word of the outer loop's first index along each axis. A league has one axis, which starts at zero.
    pub first: &'a [u64],
    /// The number of indices along each axis. Their product is below 2^64.
    pub extents: &'a [u64],
    /// The shape of each team.
    pub team: TeamShape,
}

/// Where the elements of a view lie.
#[derive(Clone, Copy, Debug)]
pub struct ViewLayout<'a> {
    /// The extent along each axis.
    pub shape: &'a [usize],
    /// The distance between neighbours along each axis, in elements.
    pub strides: &'a [usize],
    /// Whether it is a scratch of which each thread has its own copy.
    pub per_thread: bool,
}

/// The threads of a team, and their lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TeamShape {
    /// The number of threads.
    pub team_size: usize,
    /// The number of lanes in each thread.
    pub vector_length: usize,
}

impl TeamShape {
    /// The shape for a launch that has no teams.
    pub const SERIAL: Self = Self { team_size: 1, vector_length: 1 };

    /// The lanes of the whole team, each of which is a thread on a GPU.
    #[inline]
    pub fn threads(self) -> usize {
        self.team_size * self.vector_length
    }

    /// How many share out a nested loop.
    #[inline]
    pub fn lanes(self, level: Level) -> usize {
        match level {
            Level::Thread => self.team_size,
            Level::Vector => self.vector_length,
            Level::TeamVector => self.threads(),
        }
    }

    /// The lanes of the team that each of those has.
    pub fn lanes_in_each(self, level: Level) -> usize {
        if level == Level::Thread { self.vector_length } else { 1 }
    }
}

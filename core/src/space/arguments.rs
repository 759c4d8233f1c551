//! A launch's captures, flattened into words and views.

use std::alloc::Layout;

use smallvec::SmallVec;

use super::{Soa, Storage};

#[derive(Clone, Default)]
pub struct Arguments<'a> {
    /// One word for each number. Signed integers are sign-extended, and floats are their bits.
    pub words: SmallVec<[u64; 16]>,
    pub views: SmallVec<[ViewArgument<'a>; 6]>,
}

impl Arguments<'_> {
    #[inline]
    pub fn push(&mut self, word: u64) {
        self.words.push(word);
    }

    /// Appends the pitch of each struct of arrays, which is where a plan for those views looks for it.
    #[inline]
    pub(crate) fn push_pitches(&mut self) {
        self.words.extend(self.views.iter().filter_map(|view| Some(view.soa()?.pitch as u64)));
    }

    /// The position of a view's pitch among the words, if it is a struct of arrays.
    pub(crate) fn pitch_word(&self, view: usize) -> Option<usize> {
        self.views[view].soa()?;
        Some(self.words.len() - self.views[view..].iter().filter(|view| view.soa().is_some()).count())
    }

    /// Appends zeros in place of the fields of a variant that an enum does not hold.
    #[inline]
    pub fn pad(&mut self, words: usize) {
        self.words.extend(std::iter::repeat_n(0, words));
    }
}

#[derive(Clone, Copy)]
pub struct ViewArgument<'a> {
    /// The element that comes first in the memory of the storage's space.
    pub data: *mut u8,
    pub shape: &'a [usize],
    /// The strides, in elements.
    pub strides: &'a [usize],
    /// A bit for each axis that the kernel counts from its far end. The plan has that in its indices, so a backend sees a
    /// view that runs forwards.
    pub backward: u8,
    pub backing: Backing<'a>,
}

#[derive(Clone, Copy)]
pub enum Backing<'a> {
    Storage(&'a Storage),
    Scratch { identity: u64, per_thread: bool, element: Layout },
}

impl<'a> ViewArgument<'a> {
    pub fn storage(&self) -> Option<&'a Storage> {
        match self.backing {
            Backing::Storage(storage) => Some(storage),
            Backing::Scratch { .. } => None,
        }
    }

    pub fn soa(&self) -> Option<Soa> {
        self.storage()?.soa
    }

    /// Turns an index along an axis from the kernel's into the plan's, or back.
    pub fn mirrored(&self, axis: usize, index: usize) -> usize {
        if self.backward >> axis & 1 == 1 { self.shape[axis] - 1 - index } else { index }
    }

    /// The distance from `data` to a byte of the element at `offset`. `element_bytes` counts unless it is a struct of
    /// arrays.
    pub fn byte_at(&self, element_bytes: usize, offset: usize, byte: usize) -> usize {
        match self.soa() {
            Some(Soa { part_bytes, pitch, .. }) => offset * part_bytes + byte / part_bytes * pitch + byte % part_bytes,
            None => offset * element_bytes + byte,
        }
    }

    /// The bytes from the first to the last, with any gaps.
    pub fn span_bytes(&self, element_bytes: usize) -> usize {
        match self.soa() {
            Some(soa) if self.span() != 0 => self.span() * soa.part_bytes + (soa.parts - 1) * soa.pitch,
            _ => self.span() * element_bytes,
        }
    }

    /// The number of elements, saturating: a scratch's shape is not checked until it is launched.
    pub fn count(&self) -> usize {
        self.shape.iter().fold(1, |count: usize, &extent| count.saturating_mul(extent))
    }

    /// The number of elements from the first to the last, with any gaps.
    pub fn span(&self) -> usize {
        let steps = self.shape.iter().zip(self.strides).map(|(&extent, &stride)| (extent - 1) * stride);
        if self.shape.contains(&0) { 0 } else { steps.sum::<usize>() + 1 }
    }
}

/// Reads words in order.
pub struct Words<'a>(pub &'a [u64]);

//! Where the bytes of a struct of arrays are.

/// Each array starts at a multiple of this, so that warps and vectors load whole lines.
const LINE_BYTES: usize = 128;

/// Elements that are cut into *parts* of one size. The first parts of all elements are one array, the second parts
/// another, and so on.
#[derive(Clone, Copy, Debug)]
pub struct Soa {
    pub parts: usize,
    pub part_bytes: usize,
    /// The distance in bytes from each array to the next.
    pub pitch: usize,
}

impl Soa {
    /// For elements of `element_bytes` each, which take `bytes` in all.
    pub(crate) fn new(bytes: usize, element_bytes: usize, part_bytes: usize) -> Self {
        let parts = element_bytes / part_bytes;
        // With an odd number of lines, the parts of an element fall in different sets of a cache.
        Self { parts, part_bytes, pitch: ((bytes / parts).div_ceil(LINE_BYTES) | 1) * LINE_BYTES }
    }
}

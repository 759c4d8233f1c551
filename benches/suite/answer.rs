//! A result cut down to a size that can be passed between programs and checked quickly.

use super::data;

/// `peers/common.hpp` samples the same positions.
const SAMPLES: usize = 1_024;

/// The whole of a short output, or both ends and a random sample of a long one.
#[derive(Clone, Debug)]
pub struct Answer(pub Vec<f64>);

impl Answer {
    /// The sample of a row-major output.
    pub fn of<T: Copy + Into<f64>>(output: &[T]) -> Answer {
        let sample = positions(output.len()).into_iter();
        Answer(sample.map(|at| output[at].into()).collect())
    }
}

/// The positions at which an output of `len` elements is sampled, in ascending order.
pub fn positions(len: usize) -> Vec<usize> {
    if len <= SAMPLES {
        return (0..len).collect();
    }
    let random = (2..SAMPLES).map(|sample| (data::bits(0, sample) % len as u64) as usize);
    let mut positions: Vec<usize> = [0, len - 1].into_iter().chain(random).collect();
    positions.sort_unstable();
    positions
}

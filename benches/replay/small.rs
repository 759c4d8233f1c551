//! Small kernels that cannot fuse, since each reads what other iterations of the last one wrote.

use Indexing::{Direct, Gathered};
use einkorn::Result;
use einkorn::prelude::*;

use crate::timing;

const N: usize = 1024;
/// The kernels in one timed run, which ends in a fence.
const KERNELS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Indexing {
    Direct,
    /// Indices that come from memory are checked at each use, so a kernel that uses them can fault.
    Gathered,
}

#[derive(Capture)]
struct Pair {
    a: View<f64, 1>,
    b: View<f64, 1>,
    order: View<u32, 1>,
}

impl Pair {
    fn new(space: &Space) -> Result<Pair> {
        Ok(Pair {
            a: View::zeros(space, "a", [N])?,
            b: View::from_fn(space, "b", [N], |[i]| 1.0 / (1 + i) as f64)?,
            order: View::from_fn(space, "order", [N], |[i]| (N - 1 - i) as u32)?,
        })
    }

    fn launch(&mut self, space: &Space, kernels: usize, indexing: Indexing) -> Result<()> {
        let Pair { a, b, order } = self;
        let mix = |to: &mut View<f64, 1>, from: &View<f64, 1>| match indexing {
            Direct => space.parallel_for("mix", 0..N, kernel!(|i| to[i] = 0.6 * to[i] + 0.4 * from[N - 1 - i])),
            Gathered => {
                space.parallel_for("mix", 0..N, kernel!(|i| to[i] = 0.6 * to[i] + 0.4 * from[order[i] as usize]))
            }
        };
        (0..kernels / 2).try_for_each(|_| mix(a, b).and_then(|()| mix(b, a)))
    }
}

pub fn report(space: &Space) -> Result<()> {
    println!("| Kernels in a recording, on {} | Can fault | Launched, µs | Replayed, µs |", space.name());
    println!("|--:|---|--:|--:|");
    for (recorded, indexing) in [(10, Direct), (10, Gathered), (100, Direct), (100, Gathered)] {
        let (mut launched, mut replayed) = (Pair::new(space)?, Pair::new(space)?);
        let mut recording = space.record("mixes", &mut replayed, |pair| pair.launch(space, recorded, indexing))?;
        let mut launch = || launched.launch(space, KERNELS, indexing).and_then(|()| space.fence());
        let mut replay =
            || (0..KERNELS / recorded).try_for_each(|_| recording.replay(&mut replayed)).and_then(|()| space.fence());
        let [each_launch, each_replay] =
            timing::medians([&mut launch, &mut replay])?.map(|seconds| seconds * 1e6 / KERNELS as f64);
        let found = replayed.a.to_vec()?;
        assert!(found == launched.a.to_vec()? && found.iter().all(|&sum| sum > 0.0), "the two ways differ");
        println!(
            "| {recorded} | {} | {each_launch:.2} | {each_replay:.2} |",
            if indexing == Gathered { "yes" } else { "no" }
        );
    }
    Ok(())
}

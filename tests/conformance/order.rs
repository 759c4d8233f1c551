//! The order of float sums, against a plain model of the documented one.

use einkorn::prelude::*;

use crate::shapes::{self, league};
use crate::support::{SIZES, assert_same, bits, random::Random};

pub fn in_lanes(items: &[f64], lanes: usize) -> f64 {
    let of_lane = |lane: usize| items[lane..].iter().step_by(lanes).fold(0.0, |sum, item| sum + item);
    let used = lanes.min(items.len());
    let gathered = |lane: usize| (lane..used).step_by(32).map(of_lane).reduce(|sum, next| sum + next);
    // What `lane` holds after it has taken the lane `distance` above it.
    fn held(lane: usize, distance: usize, first: &dyn Fn(usize) -> Option<f64>) -> Option<f64> {
        if distance == 32 {
            return first(lane);
        }
        let own = held(lane, 2 * distance, first)?;
        Some(held(lane + distance, 2 * distance, first).map_or(own, |other| own + other))
    }
    held(0, 1, &gathered).unwrap_or(0.0)
}

pub fn pairwise(sums: &[f64]) -> f64 {
    match sums {
        [] => 0.0,
        [only] => *only,
        _ => {
            let (left, right) = sums.split_at(sums.len().next_power_of_two() / 2);
            pairwise(left) + pairwise(right)
        }
    }
}

fn over_a_range(items: &[f64]) -> f64 {
    let limits = [(1 << 12, 32), (1 << 20, 128), (1 << 21, 256), (1 << 22, 512), (1 << 27, 1024), (1 << 28, 2048)];
    let (_, tile) = limits.into_iter().find(|&(most, _)| items.len() <= most).unwrap();
    pairwise(&items.chunks(tile).map(|tile| in_lanes(tile, 32)).collect::<Vec<f64>>())
}

pub fn check_range(space: &Space, n: usize) -> einkorn::Result<()> {
    let items = Random(n as u64).floats(n);
    let expected = over_a_range(&items);
    let x = View::from_vec(space, "x", [n], items)?;
    assert_eq!(space.parallel_reduce("sum", 0..n, Sum, kernel!(|i| x[i]))?.to_bits(), expected.to_bits(), "{n} items");
    Ok(())
}

/// Two orders can agree on one sum by chance, so each case below checks many.
#[test]
fn the_data_tells_orders_apart() {
    let others: [fn(&[f64]) -> f64; 3] = [pairwise, |items| in_lanes(items, 1), |items| in_lanes(items, 32)];
    for other in others {
        let samples = (0..40).map(|seed| Random(seed).floats(5000));
        assert!(samples.filter(|items| other(items) != over_a_range(items)).count() > 20);
    }
}

on_every_space! {
    fn a_range(space) {
        let mut random = Random(9);
        for n in SIZES.into_iter().chain([4096, 4097, 131_073]).chain((0..12).map(|_| random.below(9000))) {
            check_range(space, n)?;
        }
    }

    fn a_range_with_longer_tiles(space) {
        check_range(space, (1 << 20) + 7)?
    }

    fn the_start_and_the_index_type_do_not_matter(space) {
        let items = Random(10).floats(5001);
        let x = View::from_slice(space, "x", [5001], &items)?;
        let sum = space.parallel_reduce("sum", -77..5001 - 77, Sum, kernel!(|i: i32| x[(i + 77) as usize]))?;
        assert_eq!(sum, over_a_range(&items));
    }

    fn a_box_is_its_points_in_row_major_order(space) {
        for shape in [[5, 7], [33, 130], [1500, 3], [2, 4000]] {
            let items = Random(11).floats(shape[0] * shape[1]);
            for layout in [Layout::Right, Layout::Left] {
                let x = View::from_slice(space, "x", shape, &items)?.to_layout(layout)?;
                let policy = MdRange::new([0..shape[0], 0..shape[1]]);
                for policy in [policy, policy.tiles([4, 8])] {
                    let sum = space.parallel_reduce("sum", policy, Sum, kernel!(|at| x[at]))?;
                    assert_eq!(sum, over_a_range(&items), "{policy:?} {layout:?}");
                }
            }
        }
    }

    fn a_large_column_major_box(space) {
        // Rows that are shorter than a tile, as long, and longer by many windows. Some last tiles lack lanes.
        let shapes = [[701, 67], [512, 128], [259, 131], [450, 257], [17, 9001], [48, 4608], [70, 896]];
        let larger = shapes.map(|[rows, columns]| [17 * rows, columns]).into_iter().filter(|_| crate::support::is_gpu(space));
        for shape in shapes.into_iter().chain(larger) {
            let items = Random(14).floats(shape[0] * shape[1]);
            let x = View::from_slice(space, "x", shape, &items)?.to_layout(Layout::Left)?;
            let mut visits = View::<u8, 2>::zeros_with_layout(space, "visits", shape, Layout::Left)?;
            let sum = space.parallel_reduce("sum", [0..shape[0], 0..shape[1]], Sum, kernel!(|[i, j]| {
                visits[[i, j]] += 1;
                x[[i, j]]
            }))?;
            assert_eq!(sum, over_a_range(&items), "{shape:?}");
            assert_same(&visits.to_vec()?, vec![1; items.len()], shape);
        }
    }

    fn the_interior_of_a_column_major_cube(space) {
        for [a, b, c] in [[130, 9, 41], [35, 66, 75], [if crate::support::is_gpu(space) { 350 } else { 19 }, 66, 75]] {
            let x = View::from_vec(space, "x", [a, b, c], Random(15).floats(a * b * c))?.to_layout(Layout::Left)?;
            let items = x.slice((1..a - 1, 2..b, 0..c - 3))?.to_vec()?;
            let (sum, lowest) = space.parallel_reduce("sum", [1..a - 1, 2..b, 0..c - 3], (Sum, Min), kernel!(|[i, j, k]| {
                (x[[i, j, k]], x[[i, j, k]])
            }))?;
            assert_eq!((sum, lowest), (over_a_range(&items), items.iter().copied().fold(f64::INFINITY, f64::min)));
        }
    }

    fn a_league(space) {
        for (shape, n) in shapes::FEW.into_iter().flat_map(|shape| [0, 1, 2, 7, 33, 300, 1025].map(|n| (shape, n))) {
            let items = Random(12).floats(n);
            let x = View::from_slice(space, "x", [n], &items)?;
            let sum = space.parallel_reduce("sum", league(n, shape), Sum, kernel!(|team| x[team.league_rank()]))?;
            assert_eq!(sum, pairwise(&items), "{n} teams of {shape:?}");
        }
    }

    fn inside_a_team(space) {
        let lengths = [0, 1, 2, 3, 5, 7, 8, 9, 14, 16, 19, 25, 31, 33, 128, 1025, 2500];
        let length = View::from_slice(space, "length", [lengths.len()], &lengths)?;
        let items = Random(13).floats(2500);
        let x = View::from_slice(space, "x", [2500], &items)?;
        for (threads, lanes) in shapes::MANY {
            let mut sums = View::<f64, 2>::zeros(space, "sums", [lengths.len(), 5])?;
            space.parallel_for("sums", league(lengths.len(), (threads, lanes)), kernel!(|team| {
                let t = team.league_rank();
                let n = length[t];
                sums[[t, 0]] = team.parallel_reduce(TeamThreadRange(0..n), Sum, |i| x[i]);
                sums[[t, 1]] = team.parallel_reduce(TeamVectorRange(0..n), Sum, |i| x[i]);
                sums[[t, 2]] = team.parallel_reduce(ThreadVectorRange(0..n), Sum, |i| x[i]);
                team.parallel_for(TeamThreadRange(0..1), |_| {
                    sums[[t, 3]] = team.parallel_reduce(ThreadVectorRange(0..n), Sum, |i| x[i]);
                    sums[[t, 4]] = team.parallel_reduce(TeamThreadRange(0..n), Sum, |i| x[i]);
                });
            }))?;
            let expected = lengths.map(|n| [threads, threads * lanes, lanes, lanes, 1].map(|lanes| in_lanes(&items[..n], lanes)));
            assert_same(&bits(&sums.to_vec()?), bits(expected.as_flattened()), (threads, lanes));
        }
    }
}

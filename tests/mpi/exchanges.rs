//! Views between ranks. Each element says where it came from.

use einkorn::mpi::Ranks;
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

use crate::mpirun::Mpirun;
use crate::neighbours;
use crate::support::{assert_fails, assert_invalid, assert_same, indices};

on_every_rank! {
    parts_of_views_go_between_layouts_and_spaces,
    halos_are_exchanged_while_a_kernel_runs,
    the_ends_of_a_line_have_no_neighbour,
    a_rank_sends_to_itself,
    exchanges_finish_in_any_order,
    a_send_meets_a_receiver_that_is_in_a_reduction,
    padded_empty_and_rank_0_views_travel,
    a_dropped_or_forgotten_exchange_keeps_the_order,
    a_mismatch_names_both_sides,
    a_poisoned_view_is_an_error_at_both_ends,
    bad_arguments_send_nothing,
}

/// Too many to be sent before they are asked for.
const LONG: usize = 200_003;

fn long(space: &Space, mark: usize) -> Result<View<usize, 1>> {
    View::from_vec(space, "long", [LONG], (mark..mark + LONG).collect())
}

fn number(rank: usize, [i, j]: [usize; 2]) -> usize {
    1000 * (rank + 1) + 10 * i + j
}

fn parts_of_views_go_between_layouts_and_spaces(ranks: &Ranks, space: &Space) -> Result<()> {
    if ranks.rank() != 0 {
        let a = View::from_fn(space, "a", [4, 6], |index| number(ranks.rank(), index))?;
        ranks.send(0, &a.slice((1.., Strided(1..6, 2)))?)?;
        return ranks.send(0, &a.to_layout(Layout::Left)?);
    }
    for from in (1..ranks.size()).rev() {
        let mut part = View::<usize, 2>::zeros_with_layout(space, "part", [5, 4], Layout::Left)?;
        ranks.receive(from, &mut part.slice_mut((1..4, 1..))?)?;
        let expected = |[i, j]: [usize; 2]| if (1..4).contains(&i) && j > 0 { number(from, [i, 2 * j - 1]) } else { 0 };
        assert_same(&part.to_vec()?, indices([5, 4]).map(expected), from);

        let mut whole = View::<usize, 2>::zeros(&einkorn::cpu(), "whole", [4, 6])?;
        ranks.receive(from, &mut whole)?;
        assert_same(&whole.to_vec()?, indices([4, 6]).map(|index| number(from, index)), from);
    }
    Ok(())
}

fn halos_are_exchanged_while_a_kernel_runs(ranks: &Ranks, space: &Space) -> Result<()> {
    let ((left, right), rank) = (neighbours(ranks), ranks.rank());
    let mut u = View::from_fn(space, "u", [3, 8], |index| number(rank, index))?;
    let leftward = ranks.start_exchange(left, &u.slice((.., 2..4))?, right)?;
    let rightward = ranks.start_exchange(right, &u.slice((.., 4..6))?, left)?;
    space.parallel_for("inside", [0..3, 2..6], kernel!(|[i, j]| u[[i, j]] *= 2))?;
    leftward.finish(&mut u.slice_mut((.., 6..))?)?;
    rightward.finish(&mut u.slice_mut((.., ..2))?)?;
    let expected = |[i, j]: [usize; 2]| match j {
        0..2 => number(left, [i, j + 4]),
        2..6 => 2 * number(rank, [i, j]),
        _ => number(right, [i, j - 4]),
    };
    assert_same(&u.to_vec()?, indices([3, 8]).map(expected), rank);
    Ok(())
}

fn the_ends_of_a_line_have_no_neighbour(ranks: &Ranks, space: &Space) -> Result<()> {
    let rank = ranks.rank();
    let mut x = View::from_slice(space, "x", [1], &[10 + rank])?;
    let next = Some(rank + 1).filter(|&next| next < ranks.size());
    ranks.start_exchange(next, &x, rank.checked_sub(1))?.finish(&mut x)?;
    assert_eq!(x.to_vec()?, [10 + rank.saturating_sub(1)]);
    Ok(())
}

fn a_rank_sends_to_itself(ranks: &Ranks, space: &Space) -> Result<()> {
    let mut x = long(space, 0)?;
    ranks.send(ranks.rank(), &long(space, 5)?)?;
    ranks.receive(ranks.rank(), &mut x)?;
    assert_same(&x.to_vec()?, 5..5 + LONG, ranks.rank());
    Ok(())
}

fn exchanges_finish_in_any_order(ranks: &Ranks, space: &Space) -> Result<()> {
    let ((left, right), rank) = (neighbours(ranks), ranks.rank());
    let mut pending = Vec::new();
    for turn in 0..3 {
        pending.push((turn, ranks.start_exchange(right, &long(space, 10 * rank + turn)?, left)?));
    }
    pending.rotate_left((rank + 1) % 3);
    while !pending[0].1.is_ready() {}
    for (turn, exchange) in pending {
        let mut x = long(space, 99)?;
        exchange.finish(&mut x)?;
        assert_same(&x.to_vec()?, (0..LONG).map(|i| 10 * left + turn + i), turn);
    }
    Ok(())
}

fn a_send_meets_a_receiver_that_is_in_a_reduction(ranks: &Ranks, space: &Space) -> Result<()> {
    let (left, right) = neighbours(ranks);
    let mut x = long(space, ranks.rank())?;
    let arrival = ranks.start_exchange(None, &x, left)?;
    assert!(ranks.reduce(All, !arrival.is_ready())?, "nothing has been sent yet");
    ranks.send(right, &x)?;
    assert_eq!(ranks.reduce(Sum, 1usize)?, ranks.size());
    arrival.finish(&mut x)?;
    assert_same(&x.to_vec()?, left..left + LONG, left);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Value, bytemuck::AnyBitPattern)]
struct Particle {
    kind: u8,
    mass: f64,
    cell: [u16; 3],
}

fn padded_empty_and_rank_0_views_travel(ranks: &Ranks, space: &Space) -> Result<()> {
    let (left, right) = neighbours(ranks);
    let particle = |rank: usize, i: usize| Particle { kind: rank as u8, mass: i as f64 + 0.5, cell: [i as u16, 7, 9] };
    let mut p = View::from_fn(space, "p", [5], |[i]| particle(ranks.rank(), i))?;
    ranks.start_exchange(right, &p.slice(2..)?, left)?.finish(&mut p.slice_mut(..3)?)?;
    let expected = [(left, 2), (left, 3), (left, 4), (ranks.rank(), 3), (ranks.rank(), 4)];
    assert_eq!(p.to_vec()?, expected.map(|(rank, i)| particle(rank, i)));

    let mut empty = View::<f32, 2>::zeros(space, "empty", [3, 0])?;
    ranks.start_exchange(right, &empty, left)?.finish(&mut empty)?;
    let mut one = View::from_slice(space, "one", [], &[ranks.rank() as u8])?;
    ranks.start_exchange(right, &one, left)?.finish(&mut one)?;
    assert_eq!(one.to_vec()?, [left as u8]);
    Ok(())
}

fn a_dropped_or_forgotten_exchange_keeps_the_order(ranks: &Ranks, space: &Space) -> Result<()> {
    let (left, right) = neighbours(ranks);
    let (first, second) = (long(space, 1)?, long(space, 2)?);
    let forgotten = ranks.start_exchange(right, &first, left)?;
    let kept_by_odd_ranks = ranks.start_exchange(right, &second, left)?;
    std::mem::forget(forgotten);
    drop((first, second));

    let mut x = long(space, 3)?;
    let last = ranks.start_exchange(right, &x, left)?;
    if ranks.rank() % 2 == 1 {
        kept_by_odd_ranks.finish(&mut x)?;
        assert_same(&x.to_vec()?, 2..2 + LONG, "second");
    } else {
        drop(kept_by_odd_ranks);
    }
    last.finish(&mut x)?;
    assert_same(&x.to_vec()?, 3..3 + LONG, "last");
    // This one is still under way when the cases end.
    std::mem::forget(ranks.start_exchange(right, &x, left)?);
    Ok(())
}

fn a_mismatch_names_both_sides(ranks: &Ranks, space: &Space) -> Result<()> {
    let (left, right) = neighbours(ranks);
    let sent = View::<f64, 2>::zeros(space, "edge", [2, 3])?;
    let start = || ranks.start_exchange(right, &sent, left);
    let sender = format!("rank {left} sent view `edge` of shape [2, 3] and type `f64`");
    let receiver = format!("but rank {} receives into view `ghost` of shape [3, 2] and type `f64`", ranks.rank());

    let mut ghost = View::from_slice(space, "ghost", [3, 2], &[1.0; 6])?;
    assert_invalid(start()?.finish(&mut ghost), &[&sender, &receiver]);
    assert_invalid(start()?.finish(&mut ghost.reshape_mut([6])?), &[&sender, "shape [6]"]);
    assert_invalid(start()?.finish(&mut View::<u64, 2>::zeros(space, "u", [2, 3])?), &[&sender, "type `u64`"]);
    let fields = "type `{ kind: u8, mass: f64, cell: [u16; 3] }`";
    assert_invalid(start()?.finish(&mut View::<Particle, 2>::zeros(space, "p", [2, 3])?), &[&sender, fields]);
    let too_long = ranks.start_exchange(right, &long(space, 0)?, left)?;
    assert_invalid(too_long.finish(&mut ghost), &["shape [200003]", &receiver]);
    assert_eq!(ghost.to_vec()?, [1.0; 6]);

    start()?.finish(&mut ghost.reshape_mut([2, 3])?)?;
    assert_eq!(ghost.to_vec()?, [0.0; 6]);
    Ok(())
}

fn a_poisoned_view_is_an_error_at_both_ends(ranks: &Ranks, space: &Space) -> Result<()> {
    let mut x = View::<i32, 1>::zeros(space, "x", [4])?;
    let words = ["rank 0 cannot send a view to rank", "launch `overrun`", "index 4"];
    if ranks.rank() != 0 {
        assert_fails(ranks.receive(0, &mut x), ErrorKind::Fault, &words);
        return Ok(());
    }
    let launched = space.parallel_for("overrun", 0..5, kernel!(|i| x[i] = 1));
    assert_fails(launched.and_then(|()| space.fence()), ErrorKind::Fault, &["overrun"]);
    (1..ranks.size()).for_each(|to| drop(assert_fails(ranks.send(to, &x), ErrorKind::Fault, &words)));
    Ok(())
}

fn bad_arguments_send_nothing(ranks: &Ranks, space: &Space) -> Result<()> {
    let (rank, size) = (ranks.rank(), ranks.size());
    let mut x = View::<i32, 1>::zeros(space, "x", [4])?;
    let last = format!("the last rank is {}", size - 1);
    assert_invalid(ranks.send(size, &x), &[&format!("cannot send to rank {size}"), &last]);
    assert_invalid(ranks.receive(usize::MAX, &mut x), &["cannot receive from rank", &last]);
    assert_invalid(ranks.start_exchange(0, &x, size), &["cannot receive from rank", &last]);
    assert_invalid(ranks.start_exchange(rank, &Scratch::<i32, 1>::per_team([4]), rank), &["a scratch"]);
    Ok(())
}

#[test]
#[ignore = "needs 9 GB of memory, and 16 GiB more that it never touches"]
fn over_2_gib_travels_and_16_gib_is_refused() {
    let program = |ranks: &Ranks| -> Result<()> {
        let (cpu, count) = (einkorn::cpu(), (1 << 31) + 13);
        let marks = [0, (1 << 31) - 1, 1 << 31, count - 1];
        let mut x = View::<u8, 1>::zeros(&cpu, "x", [count])?;
        let words = ["17179869184 bytes", "send it in parts"];
        if ranks.rank() == 0 {
            marks.into_iter().try_for_each(|at| x.slice_mut(at)?.fill(7))?;
            ranks.send(1, &x)?;
            assert_invalid(ranks.send(1, &View::from_vec(&cpu, "huge", [1 << 34], vec![0u8; 1 << 34])?), &words);
        } else {
            ranks.receive(0, &mut x)?;
            assert_eq!(x.with_host(|x| marks.map(|at| x[at]))?, [7; 4]);
            assert_invalid(ranks.receive(0, &mut x), &words);
        }
        Ok(())
    };
    Mpirun::new(2).run(|| einkorn::mpi::run(program).unwrap()).assert_succeeded();
}

//! What a faulty launch could write is poisoned, and so is what is computed from that.

use einkorn::prelude::*;
use einkorn::{Error, ErrorKind, Result};

use crate::faults::fault_at;
use crate::support::{assert_fails, assert_faults};

fn poisoned(space: &Space) -> Result<(View<u32, 1>, Error)> {
    let mut x = View::zeros(space, "x", [4])?;
    let error = assert_faults(space, fault_at(space, "origin", &mut x, 9), &["`origin`"]);
    Ok((x, error))
}

fn healthy(space: &Space) -> Result<View<u32, 1>> {
    View::from_slice(space, "healthy", [4], &[1, 2, 3, 4])
}

fn add(space: &Space, to: &mut ViewRef<u32, 1>, from: &ViewRef<u32, 1>) -> Result<()> {
    space.parallel_for("add", 0..4, kernel!(|i| to[i] += from[i]))
}

#[track_caller]
fn assert_poisoned<const N: usize>(x: &ViewRef<u32, N>) {
    assert_fails(x.to_vec(), ErrorKind::Fault, &["`origin`", "index 9"]);
}

on_every_space! {
    fn every_use_gives_the_same_error(space) {
        let (mut x, error) = poisoned(space)?;
        let text = error.to_string();
        assert_fails(x.to_vec(), ErrorKind::Fault, &[&text]);
        assert_fails(x.slice(Strided(.., 2))?.to_vec(), ErrorKind::Fault, &[&text]);
        assert_fails(x.to_space(&einkorn::cpu()), ErrorKind::Fault, &[&text]);
        assert_fails(x.with_host(|_| unreachable!()), ErrorKind::Fault, &[&text]);
        assert_fails(x.with_host_mut(|_| unreachable!()), ErrorKind::Fault, &[&text]);
        assert_fails(space.parallel_reduce("sum", 0..4, Sum, kernel!(|i| x[i])), ErrorKind::Fault, &[&text]);
        assert_faults(space, add(space, &mut x, &healthy(space)?), &[&text]);
        assert_faults(space, x.resize([9]), &[&text]);
        std::thread::scope(|scope| drop(scope.spawn(|| assert_poisoned(&x))));
        assert_poisoned(&x.into_shape([2, 2])?);
    }

    fn only_views_that_could_be_written_are_poisoned(space) {
        let (read, mut written, mut spared) = (healthy(space)?, healthy(space)?, healthy(space)?);
        let outcome = space.parallel_for("origin", 0..1, kernel!(|i| {
            written[i] = read[i + 9];
            if read[i] == 0 {
                spared[i] = 0;
            }
        }));
        assert_faults(space, outcome, &["`origin`"]);
        assert_poisoned(&written);
        assert_poisoned(&spared);
        assert_eq!(read.to_vec()?, [1, 2, 3, 4]);
    }

    // Nothing waits between the calls, so on a GPU the fault is not known when they are queued.
    fn it_spreads_through_queued_work(space) {
        for other in [space.clone(), space.new_stream()?] {
            let [mut x, mut y, mut z, mut total, mut apart] = [(); 5].map(|()| healthy(space).unwrap());
            let (mut copy, clean) = (healthy(&other)?, healthy(space)?);
            let _ = fault_at(space, "origin", &mut x, 9);
            let _ = add(&other, &mut y, &x);
            add(space, &mut apart, &clean)?;
            let _ = add(space, &mut z, &y);
            let _ = copy.copy_from(&z);
            let _ = other.parallel_reduce_then("total", 0..4, Sum, kernel!(|i| copy[i]), kernel!(|sum| total[0] = sum));
            for view in [&total, &copy, &z, &y, &x] {
                assert_poisoned(view);
            }
            assert_eq!(apart.to_vec()?, [2, 4, 6, 8]);
            other.fence()?;
        }
    }

    fn it_spreads_across_spaces(space) {
        for (from, to) in [(space, &einkorn::cpu()), (&einkorn::cpu(), space)] {
            let (x, _) = poisoned(from)?;
            let (mut whole, mut strided) = (healthy(to)?, View::<u32, 1>::zeros(to, "strided", [8])?);
            assert_faults(to, whole.copy_from(&x), &["`origin`"]);
            assert_faults(to, strided.slice_mut(Strided(.., 2))?.copy_from(&x), &["`origin`"]);
            assert_poisoned(&whole);
            assert_poisoned(&strided);
        }
    }

    fn poison_from_another_space_comes_after_queued_work(space) {
        let (x, _) = poisoned(&einkorn::cpu())?;
        let (mut y, mut earlier) = (healthy(space)?, healthy(space)?);
        let stream = space.new_stream()?;
        y.fill(10)?;
        add(&stream, &mut earlier, &y)?;
        add(space, &mut earlier, &y)?;
        assert_faults(space, y.copy_from(&x), &["`origin`"]);
        assert_eq!(earlier.to_vec()?, [21, 22, 23, 24]);
        assert_poisoned(&y);
    }

    fn a_fault_in_a_part_poisons_its_parent(space) {
        let mut x = healthy(space)?;
        let (mut low, high) = x.split_at_mut(0, 2)?;
        assert_faults(space, fault_at(space, "origin", &mut low, 9), &["`origin`"]);
        assert_poisoned(&high);
        assert_poisoned(&x);
    }

    fn overwriting_it_whole_heals_it(space) {
        for way in 0..6 {
            let (mut x, _) = poisoned(space)?;
            match way {
                0 => x.fill(7)?,
                1 => x.slice_mut(..)?.fill(7)?,
                2 => x.copy_from_slice(&[7; 4])?,
                3 => x.copy_from(&View::from_slice(space, "sevens", [4], &[7; 4])?)?,
                4 => x.copy_from(&View::from_slice(&einkorn::cpu(), "sevens", [4], &[7; 4])?)?,
                _ => x.copy_from(&View::from_slice(space, "sevens", [8], &[7; 8])?.slice(Strided(.., 2))?)?,
            }
            add(space, &mut x, &healthy(space)?)?;
            assert_eq!(x.to_vec()?, [8, 9, 10, 11], "way {way}");
        }
    }

    fn overwriting_a_part_does_not(space) {
        let (mut x, _) = poisoned(space)?;
        assert_faults(space, x.slice_mut(1..)?.fill(7), &["`origin`"]);
        assert_faults(space, x.slice_mut(..3)?.copy_from_slice(&[7; 3]), &["`origin`"]);
        assert_faults(space, x.slice_mut(Strided(.., 2))?.copy_from(&healthy(space)?.slice(..2)?), &["`origin`"]);
        assert_poisoned(&x);
    }

    fn it_heals_before_its_fault_is_collected(space) {
        let (mut x, mut early, mut late) = (healthy(space)?, healthy(space)?, healthy(space)?);
        // If another thread's wait has found the fault by then, the second call returns it.
        let outcome = fault_at(space, "origin", &mut x, 9).and(add(space, &mut early, &x));
        x.fill(10)?;
        add(space, &mut late, &x)?;
        assert_faults(space, outcome, &["`origin`"]);
        assert_poisoned(&early);
        assert_eq!((x.to_vec()?, late.to_vec()?), (vec![10; 4], vec![11, 12, 13, 14]));
    }

    fn it_does_not_pass_to_the_next_owner_of_the_memory(space) {
        let mut x = healthy(space)?;
        let outcome = fault_at(space, "origin", &mut x, 9);
        drop(x);
        let successor = healthy(space)?;
        assert_faults(space, outcome, &["`origin`"]);
        assert_eq!(successor.to_vec()?, [1, 2, 3, 4]);
    }
}

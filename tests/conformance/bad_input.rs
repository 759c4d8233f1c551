//! Misuse on the host is an error that names its cause, and leaves the space usable.

use einkorn::ErrorKind;
use einkorn::prelude::*;

use crate::shapes::league;
use crate::support::{assert_fails, assert_invalid};

pub fn assert_usable(space: &Space) -> einkorn::Result<()> {
    let x = View::from_slice(space, "x", [3], &[1u32, 2, 3])?;
    assert_eq!(space.parallel_reduce("usable", 0..3, Sum, kernel!(|i| x[i]))?, 6);
    space.fence()
}

on_every_space! {
    fn a_shape_that_does_not_match_its_data(space) {
        assert_invalid(View::from_slice(space, "short", [2, 3], &[0u8; 5]), &["`short`", "[2, 3]", "6", "5"]);
        assert_invalid(View::from_vec(space, "long", [], vec![0u8; 2]), &["`long`", "[]", "2"]);
        assert_invalid(View::from_vec(space, "wraps", [1 << 32, 1 << 32], Vec::<u8>::new()), &["`wraps`", "overflows"]);
        assert_usable(space)?
    }

    fn a_size_that_overflows(space) {
        assert_invalid(View::<u8, 2>::zeros(space, "count", [1 << 32, 1 << 32]), &["`count`", "too large"]);
        assert_invalid(View::<f64, 1>::zeros(space, "bytes", [1 << 61]), &["`bytes`", "too large"]);
        assert_invalid(View::<u8, 1>::zeros(space, "signed", [usize::MAX]), &["`signed`", "too large"]);
        assert_invalid(View::from_fn(space, "made", [usize::MAX, 2], |_| 0u8), &["`made`", "too large"]);
        assert_invalid(space.parallel_map("mapped", 0..u64::MAX, kernel!(|i| i)), &["`mapped`", "too large"]);
        assert_usable(space)?
    }

    fn a_size_that_exceeds_memory(space) {
        assert_fails(View::<u8, 1>::zeros(space, "vast", [1 << 60]), ErrorKind::OutOfMemory, &["`vast`", space.name()]);
        assert_fails(View::from_fn(space, "made", [1 << 60], |_| 0u8), ErrorKind::OutOfMemory, &["`made`"]);
        assert_usable(space)?
    }

    fn a_view_from_another_space(space) {
        let here = View::from_slice(space, "here", [1], &[1u32])?;
        let there = View::from_slice(&einkorn::cpu(), "there", [1], &[2u32])?;
        let add = kernel!(|i| here[i] + there[i]);
        for (launcher, stranger) in [(space, "`there`"), (&einkorn::cpu(), "`here`")] {
            let outcome = launcher.parallel_reduce("mixed", 0..1, Sum, add);
            if space.name() == "cpu" {
                assert_eq!(outcome?, 3);
            } else {
                assert_invalid(outcome, &["`mixed`", stranger, "`cpu`", space.name(), "to_space"]);
            }
        }
        assert_usable(space)?
    }

    fn a_team_shape_out_of_range(space) {
        let sizes = [(0, 1), (1025, 1), (33, 32), (usize::MAX, 2)].map(|shape| (shape, format!("team size is {}", shape.0)));
        let lengths = [0, 3, 64, usize::MAX].map(|length| ((1, length), format!("vector length is {length}")));
        for (shape, cause) in sizes.into_iter().chain(lengths) {
            for teams in [0, 2] {
                assert_invalid(space.parallel_for("odd", league(teams, shape), kernel!(|_| ())), &["`odd`", &cause]);
            }
        }
        assert_usable(space)?
    }

    fn a_policy_that_cannot_run(space) {
        assert_invalid(space.parallel_for("chunks", Range::new(0, 5).chunk_size(0), kernel!(|_| ())), &["`chunks`", "zero"]);
        let (nothing, all) = (kernel!(|_| ()), 0..u64::MAX);
        assert_invalid(space.parallel_for("tiles", MdRange::new([0..2, 0..2]).tiles([4, 0]), nothing), &["`tiles`", "[4, 0]"]);
        assert_invalid(space.parallel_for("vast", [all.clone(), all], nothing), &["`vast`", "2^64"]);
        assert_invalid(space.parallel_for("closed", 0..=u64::MAX, kernel!(|_| ())), &["`closed`", "2^64"]);
        assert_usable(space)?
    }

    fn scratch_without_a_team(space) {
        let tile = Scratch::<u32, 1>::per_team([4]);
        let outcome = space.parallel_for("lone", 0..4, kernel!(|i| tile[i] = 1));
        assert_fails(outcome, ErrorKind::Unsupported, &["`lone`", "Scratch", "Team"]);
        assert_usable(space)?
    }

    fn one_written_view_under_two_names(space) {
        let mut x = View::<u32, 1>::zeros(space, "x", [4])?;
        let bump = kernel!(|i: usize| x[i] += 1);
        let twin = bump;
        assert_invalid(space.parallel_for("twice", 0..3, kernel!(|i| { bump.call(i); twin.call(i + 1) })), &["`twice`", "two captures"]);
        assert_eq!(x.to_vec()?, [0; 4]);
    }

    fn any_text_is_a_label(space) {
        for label in ["", "9 lives", "*/ \"quoted\" \\ \n#error", "ζ → 🌾", "int", "nul\0"] {
            let x = View::from_slice(space, label, [1], &[7u16])?;
            assert_eq!(space.parallel_reduce(label, 0..1, Sum, kernel!(|i| x[i]))?, 7);
        }
    }
}

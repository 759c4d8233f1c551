//! What the parity tools report.

use einkorn::parity::{self, Fields, Parity, first_divergence};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

/// On the CPU fast math changes nothing, so it serves to tell two spaces apart.
fn two_cpus() -> Parity {
    Parity::on([einkorn::cpu(), einkorn::cpu().with_fast_math()])
}

fn passes<T: parity::Comparable + Clone>(parity: &Parity, first: T, second: T) -> bool {
    parity.check(|space| Ok(if space.has_fast_math() { second.clone() } else { first.clone() })).is_ok()
}

/// It has padding, whose bytes must not count.
#[derive(Clone, Copy, Debug, Value, bytemuck::AnyBitPattern)]
struct Particle {
    kind: u8,
    position: [f64; 2],
}

/// Five steps, each a launch and a sum. From `wrong_step` on, `culprit` errs on a space with fast math.
fn drift(space: &Space, culprit: &str, wrong_step: u32) -> Result<(View<f64, 2>, f64)> {
    let layout = if space.has_fast_math() { Layout::Left } else { Layout::Right };
    let (mut u, mut total) = (View::<f64, 2>::zeros_with_layout(space, "u", [4, 5], layout)?, 0.0);
    for step in 1..=5 {
        let error = |label| if space.has_fast_math() && label == culprit && step >= wrong_step { 0.5 } else { 0.0 };
        let (in_step, in_sum) = (error("step"), error("sum"));
        let advance =
            kernel!(|[i, j]: [usize; 2]| u[[i, j]] += j as f64 + if i >= 2 && j == 3 { in_step } else { 0.0 });
        space.parallel_for("step", [0..4, 0..5], advance)?;
        total += space.parallel_reduce("sum", [0..4usize, 0..5], Sum, kernel!(|[i, j]| u[[i, j]] + in_sum))?;
        // For the column-major view alone, this is a launch.
        u.to_vec()?;
    }
    Ok((u, total))
}

on_every_space! {
    fn borrowed_views_compare_as_their_elements(space) {
        let mut u = View::from_fn(space, "u", [3, 4], |[i, j]| 10 * i + j)?;
        let column = parity::digest(&vec![1usize, 11, 21])?;
        assert_eq!(parity::digest(&u.slice((.., 1))?)?, column);
        assert_eq!(parity::digest(&*u.slice_mut((.., 1))?)?, column);
        assert_eq!(parity::digest(&(&mut u.slice_mut((.., 1))?,))?, column);
        let error = two_cpus().check(|space| u.slice((.., space.has_fast_math() as usize))).unwrap_err();
        assert!(error.to_string().contains("view `u` (`result`) differs in 3 of 3 elements"), "{error}");
        two_cpus().check(|_| Ok((&u, &*u)))?;
    }

    fn the_first_launch_that_differs_is_named(space) {
        let find = |culprit, step| first_divergence(&einkorn::cpu(), &space.with_fast_math(), |on| drift(on, culprit, step));
        let found = [find("step", 3)?, find("sum", 2)?].map(Option::unwrap).map(|at| (at.label, at.launch, at.call, at.view));
        assert_eq!(found, [("step".into(), 5, 3, Some("u".into())), ("sum".into(), 4, 2, None)]);
        assert_eq!(find("nobody", 1)?, None);
    }

    fn a_scan_on_a_stream_is_traced(space) {
        let run = |space: &Space| {
            let last = if space.has_fast_math() { 1u32 } else { 2 };
            space.new_stream()?.parallel_scan("offsets", 0..9u32, Sum, kernel!(|i| i * last), kernel!(|_, _| ()))
        };
        let found = first_divergence(&einkorn::cpu(), &space.with_fast_math(), run)?.unwrap();
        assert_eq!(found.to_string(), "the bits first differ after launch 1, which is call 1 of `offsets`, in its result");
    }

    fn a_view_of_structs_is_compared_field_by_field(space) {
        let parity = Parity::on([einkorn::cpu(), space.with_fast_math()]);
        let particles = |space: &Space, y: f64| {
            space.parallel_map("particles", 0..6u32, kernel!(|i| Particle { kind: i as u8, position: [f64::NAN, if i > 3 { y } else { 0.0 }] }))
        };
        parity.check(|space| particles(space, 1.0))?;
        let text = parity.check(|space| particles(space, space.has_fast_math().into())).unwrap_err().to_string();
        assert!(text.contains("in 2 of 6 elements, first at index 4 in `.position[1]`: 0.0 on `cpu`, and 1.0 on"), "{text}");
        parity::digest(&particles(space, 1.0)?)?
    }
}

#[test]
fn a_failure_says_where_and_by_how_much() {
    let error = two_cpus().check(|space| drift(space, "step", 5)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert_eq!(
        error.to_string(),
        "`cpu (fast math)` differs from `cpu`:
  view `u` (`result.0`) differs in 2 of 20 elements, first at index [2, 3]: 15.0 on `cpu`, and 15.5 on `cpu (fast math)`, 281474976710656 ULP apart
  `result.1` differs: 600.0 on `cpu`, and 601.0 on `cpu (fast math)`, 8796093022208 ULP apart
  the bits first differ after launch 9, which is call 5 of `step`, in view `u`
it ran on `cpu`, `cpu (fast math)`; no real GPU took part"
    );
}

#[test]
fn bits_tell_zeros_apart_and_not_nans() {
    assert!(!passes(&two_cpus(), 0.0, -0.0) && passes(&two_cpus(), f32::NAN, -f32::NAN));
    assert!(!passes(&two_cpus(), Some(0), None) && !passes(&two_cpus(), vec![1], vec![1, 1]));
    assert!(!passes(&two_cpus(), [(1, true); 2], [(1, true), (1, false)]));
}

#[test]
fn a_tolerance_is_for_finite_floats_only() {
    let (loose, tiny) = (two_cpus().within_ulps(2), f32::from_bits(1));
    assert!(passes(&loose, 1.0, 1.0 + 2.0 * f64::EPSILON) && !passes(&loose, 1.0, 1.0 + 3.0 * f64::EPSILON));
    assert!(passes(&loose, -tiny, tiny) && !passes(&loose, -tiny, 2.0 * tiny) && passes(&loose, 0.0, -0.0));
    assert!(!passes(&loose, 1, 2) && !passes(&loose, f64::MAX, f64::INFINITY));
    assert!(!passes(&two_cpus().within_ulps(u64::MAX), 1.0, f64::NAN));
}

#[test]
fn a_struct_of_views_is_taken_apart() {
    #[derive(Capture, Debug)]
    struct Mesh {
        cells: View<u16, 1>,
        time: f32,
        weights: View<i8, 1>,
    }
    let run = |space: &Space| {
        let weights = View::from_slice(space, "w", [2], &[-1, -i8::from(space.has_fast_math())])?;
        Ok(Fields(Mesh { cells: View::zeros(space, "cells", [0])?, time: 1.0, weights }))
    };
    let text = two_cpus().check(run).unwrap_err().to_string();
    assert!(
        text.contains("view `w` (`result.weights`) differs in 1 of 2 elements, first at index 1: 0 on `cpu`, and -1")
    );
    assert!(text.contains("no launch differed") && text.lines().count() == 4, "{text}");
}

#[test]
fn it_says_which_spaces_ran_and_can_insist_on_a_gpu() -> Result<()> {
    let agreement = parity::same_bits(|_| Ok(3))?;
    assert_eq!(agreement.spaces, einkorn::spaces().iter().map(Space::name).collect::<Vec<_>>());
    assert_eq!(agreement.ran_on_gpu, einkorn::cuda(0).is_ok());
    assert_eq!(Parity::new().require_gpu().check(|_| Ok(3)).is_ok(), agreement.ran_on_gpu);

    let no_gpu = Parity::on(einkorn::space("cuda-emulator")).also_on(einkorn::cpu());
    assert_eq!(no_gpu.require_gpu().check(|_| Ok(3)).unwrap_err().kind(), ErrorKind::Unavailable);
    assert_eq!(Parity::on([]).check(|_| Ok(3)).unwrap_err().kind(), ErrorKind::Unavailable);
    Ok(())
}

#[test]
fn an_error_names_its_space() {
    let run = |space: &Space| {
        let divisor = i32::from(!space.has_fast_math());
        space.parallel_reduce("divide", 0..4, Sum, kernel!(|i: i32| i / divisor))
    };
    let error = two_cpus().check(run).unwrap_err();
    assert!(error.kind() == ErrorKind::Fault && error.to_string().starts_with("on `cpu (fast math)`: launch `divide`"));
}

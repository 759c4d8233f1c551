//! A space with fast math gives nearly the same results, and leaves other spaces alone.

use einkorn::prelude::*;

use crate::math::every_function;

fn table<T: Real + einkorn::Element>(space: &Space) -> einkorn::Result<Vec<T>> {
    let x = View::from_vec(space, "x", [99], (1..100).map(|i| T::from(i as f64 / 100.0).unwrap()).collect())?;
    Ok(space.parallel_map("table", 0..99, kernel!(|i| every_function(x[i])))?.to_vec()?.concat())
}

fn check<T: Real + einkorn::Element>(space: &Space) -> einkorn::Result<Vec<T>> {
    let (fast, ours) = (table::<T>(&space.with_fast_math().new_stream()?)?, table::<T>(space)?);
    for (place, (&fast, &ours)) in fast.iter().zip(&ours).enumerate() {
        let most = ours.abs() * T::epsilon() * T::from(8).unwrap();
        assert!((fast - ours).abs() <= most, "function {}: {fast:e} against {ours:e}", place % 29);
    }
    // Two libraries never round 2,871 results alike, so this shows whose functions ran.
    assert_eq!(fast == ours, space.name() == "cpu");
    Ok(ours)
}

on_every_space! {
    fn it_is_close_in_f64(space) {
        check::<f64>(space)?
    }

    fn it_is_close_in_f32(space) {
        check::<f32>(space)?
    }

    fn only_a_device_fuses_and_only_when_asked(space) {
        let x = View::from_slice(space, "x", [2], &[1.0 + f64::EPSILON, 1.0 - f64::EPSILON])?;
        let residue = |space: &Space| space.parallel_reduce("residue", 0..1, Sum, kernel!(|_| x[0] * x[1] - 1.0));
        let fused = if space.name() == "cuda" { -f64::EPSILON * f64::EPSILON } else { 0.0 };
        assert_eq!((residue(&space.with_fast_math())?, residue(space)?), (fused, 0.0));
    }
}

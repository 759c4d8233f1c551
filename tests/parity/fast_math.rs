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
        assert!((fast - ours).abs() <= most, "function {}: {fast:e} against {ours:e}", place % 31);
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

    fn nothing_fuses_unless_asked(space) {
        assert_eq!(residue(space)?, 0.0);
    }
}

const FUSED: f64 = -f64::EPSILON * f64::EPSILON;

/// `FUSED` if a multiply and an add are fused, and 0 if not.
fn residue(space: &Space) -> einkorn::Result<f64> {
    let x = View::from_slice(space, "x", [2], &[1.0 + f64::EPSILON, 1.0 - f64::EPSILON])?;
    space.parallel_reduce("residue", 0..1, Sum, kernel!(|_| x[0] * x[1] - 1.0))
}

#[test]
fn a_closure_never_fuses() -> einkorn::Result<()> {
    assert_eq!(residue(&einkorn::cpu_with_code(1, einkorn::CpuCode::Closure)?.with_fast_math())?, 0.0);
    Ok(())
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_compiled_kernel_fuses_where_its_instructions_can() -> einkorn::Result<()> {
    let is_narrowed = std::env::var_os("EINKORN_VECTOR_BITS").is_some_and(|bits| bits == "128");
    let can_fuse = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && !is_narrowed;
    let space = einkorn::cpu_with_code(1, einkorn::CpuCode::Compiled)?.with_fast_math();
    assert_eq!(residue(&space)?, if can_fuse { FUSED } else { 0.0 });
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_fuses() -> einkorn::Result<()> {
    assert_eq!(residue(&einkorn::cuda(0)?.with_fast_math())?, FUSED);
    Ok(())
}

//! The math functions have the same bits on every space, over their whole domain.

use einkorn::prelude::*;
use einkorn::random::Philox;

#[einkorn::function]
pub fn every_function<T: Real>(x: T) -> [T; 31] {
    let (y, pair) = (x + T::one(), x.sin_cos());
    [
        x.exp(),
        x.exp2(),
        x.exp_m1(),
        x.ln(),
        x.log2(),
        x.log10(),
        x.ln_1p(),
        x.log(y),
        x.powf(y),
        x.powi(7),
        x.cbrt(),
        x.hypot(y),
        x.sin(),
        x.cos(),
        pair.0,
        pair.1,
        x.tan(),
        x.asin(),
        x.acos(),
        x.atan(),
        x.atan2(y),
        x.sinh(),
        x.cosh(),
        x.tanh(),
        y.asinh(),
        y.acosh(),
        x.atanh(),
        x.erf(),
        x.erfc(),
        x.gamma(),
        x.ln_gamma().0,
    ]
}

/// The digest of every function of special, ordinary and arbitrary arguments, which the host agrees with.
fn digest<T: Real + einkorn::Element>(space: &Space, any: fn(&mut Philox) -> T) -> einkorn::Result<u64> {
    let (mut rng, special) = (Philox::new(1, 0), [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]);
    let mut arguments: Vec<T> = special.iter().filter_map(|&x| T::from(x)).collect();
    arguments.extend((0..600).filter_map(|k| T::from(rng.normal::<f64>() * [1.0, 30.0, 500.0][k % 3])));
    arguments.extend((0..600).map(|_| any(&mut rng)));
    let x = View::from_slice(space, "x", [arguments.len()], &arguments)?;
    let found =
        einkorn::parity::digest(&space.parallel_map("table", 0..x.len(), kernel!(|i| every_function(x[i])))?)?;
    assert_eq!(found, einkorn::parity::digest(&arguments.into_iter().map(every_function).collect::<Vec<_>>())?);
    Ok(found)
}

on_every_space! {
    fn in_f64(space) {
        digest(space, |rng| f64::from_bits(rng.next_u64()))?
    }

    fn in_f32(space) {
        digest(space, |rng| f32::from_bits(rng.next_u32()))?
    }
}

//! What `cpu-checked:finite` stops at, and what it lets pass.

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use num_complex::Complex;

use crate::support::assert_fails;

fn finite() -> Space {
    einkorn::space("cpu-checked:finite").unwrap()
}

#[test]
fn the_first_is_named_with_its_line_and_iteration() -> Result<()> {
    let x = View::from_fn(&finite(), "x", [100], |[i]| (i % 40) as f64 - 37.0)?;
    let mut y = View::<f64, 1>::zeros(&finite(), "y", [100])?;
    let (line, invert) = (line!(), kernel!(|i: usize| y[i] = (1.0 / x[i]).min(5.0)));
    // The plan of another space must not be taken for this one's.
    einkorn::cpu().parallel_for("invert", 0..100, invert)?;
    let words = [&format!("{}:{line}, in iteration 37: ", file!()), "`/` made inf from 1.0 and 0.0"];
    assert_fails(finite().parallel_for("invert", 0..100, invert), ErrorKind::Fault, &words);
    assert!(y.to_vec().is_err());
    Ok(())
}

#[test]
fn each_way_to_make_one_is_found() {
    let causes = [
        "`sqrt` made NaN from -1.0",
        "`ln` made -inf from 0.0",
        "`exp` made inf from 1e300",
        "`-` made NaN from inf and inf",
        "`*` made inf from 1e300 and 1e300",
        "`as` made inf from 1e300",
        "`%` made NaN from 1e300 and 0.0",
        "`mul_add` made inf",
        "`+` made inf",
        "`powi` made inf from 0.0",
        "`div` made NaN from 1.0 and 0.0 and 0.0 and 0.0",
        "`asin` made NaN from 2.0",
    ];
    let (zero, huge) = (0.0f64, 1e300f64);
    for (case, cause) in causes.into_iter().enumerate() {
        let made = finite().parallel_reduce(
            "make",
            0..1,
            Max,
            kernel!(|_| match case {
                0 => (zero - 1.0).sqrt(),
                1 => zero.ln(),
                2 => huge.exp(),
                3 => f64::INFINITY - f64::INFINITY,
                4 => {
                    let mut product = huge;
                    product *= huge;
                    product
                }
                5 => huge as f32 as f64,
                6 => huge % zero,
                7 => huge.mul_add(huge, zero),
                8 => [f64::MAX; 2].iter().sum(),
                9 => zero.powi(-1),
                10 => (Complex::new(1.0, zero) / Complex::new(zero, zero)).re,
                _ => 2f32.asin() as f64,
            }),
        );
        assert_fails(made, ErrorKind::Fault, &[cause, file!()]);
    }
}

#[test]
fn teams_and_second_kernels_are_checked() -> Result<()> {
    let (space, mut ratio) = (finite(), View::<f64, 0>::zeros(&finite(), "ratio", [])?);
    let then = space.parallel_reduce_then("cg", 0..4, Sum, kernel!(|_| 0.0), kernel!(|sum: f64| ratio[[]] = sum / sum));
    assert_fails(then, ErrorKind::Fault, &["`/` made NaN from 0.0 and 0.0"]);
    let nested =
        kernel!(|team: &TeamHandle| team.parallel_reduce(TeamThreadRange(0..9), Sum, |j| (5.0 - j as f64).sqrt()));
    assert_fails(
        space.parallel_reduce("team", Team::new(2), Sum, nested),
        ErrorKind::Fault,
        &["`sqrt` made NaN from -1.0"],
    );
    let mut y = View::<i32, 1>::zeros(&space, "y", [1])?;
    assert_fails(space.parallel_for("race", 0..2, kernel!(|i| y[0] = i)), ErrorKind::Fault, &["data race"]);
    Ok(())
}

#[test]
fn what_is_only_passed_on_or_never_computed_is_no_fault() -> Result<()> {
    let run = |space: &Space| {
        let x = View::from_slice(space, "x", [6], &[0.0, -3.0, 1e308, 1e308, f64::INFINITY, f64::NAN])?;
        let passed = space.parallel_map(
            "pass",
            0..6,
            kernel!(|i| {
                let guarded = if x[i] != 0.0 { 1.0 / x[i] } else { f64::INFINITY };
                // These overflow inside, in values that they do not use.
                [
                    guarded,
                    x[i] + 1.0,
                    x[i].tanh(),
                    x[i].erfc(),
                    (-x[i].abs()).exp(),
                    x[i].abs().powf(0.5),
                    f64::from_bits(!0),
                ]
            }),
        )?;
        let cancelled =
            space.parallel_reduce("exact", 0..4, ExactSum, kernel!(|i| if i < 2 { x[2] } else { -x[3] }))?;
        Ok((passed, cancelled))
    };
    einkorn::parity::Parity::on([einkorn::cpu(), finite()]).check(run).map(drop)
}

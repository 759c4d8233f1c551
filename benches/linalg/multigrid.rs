//! CG with multigrid on Poisson's equation, to a relative residual of 1e-8.

use std::process::Command;
use std::time::Instant;

use einkorn::linalg::{Multigrid, Solver};
use einkorn::prelude::*;

use crate::common::Outcome;
use crate::common::scale::Scale;
use crate::harness::markdown;
use crate::harness::method::Method;
use crate::harness::native::output_of;
use crate::matrices::Pattern;
use crate::rows::vectors;

const METHOD: Method = Method { warm_ups: 1, runs: 3 };
const MOST_ITERATIONS: usize = 25;

/// On the CPU, `space` has one thread, and pyamg runs beside it.
pub fn table(space: &Space, scale: Scale, title: &str) -> Outcome<()> {
    let edges: &[usize] = match scale {
        Scale::Gpu => &[32, 64, 128, 256],
        Scale::Cpu => &[32, 64, 100],
        Scale::Small => &[12],
    };
    let has_peer = space.name() == "cpu";
    let columns = ["Edge", "Iterations", "Set-up", "In all", "pyamg's iterations", "pyamg in all", "÷ pyamg"];
    markdown::begin(title, METHOD, scale, &columns[..if has_peer { 7 } else { 4 }]);
    for &edge in edges {
        let (mut iterations, mut set_up) = (0, f64::MAX);
        let seconds = METHOD.median(|| {
            let a = Pattern::Star { edge }.matrix(space)?;
            let (b, mut x) = vectors(&a)?;
            space.fence()?;
            let started = Instant::now();
            let mut multigrid = Multigrid::new(&a)?;
            set_up = set_up.min(started.elapsed().as_secs_f64());
            iterations = Solver::cg().preconditioner(&mut multigrid).solve(&a, &b, &mut x)?.iterations;
            space.fence()?;
            Ok(started.elapsed().as_secs_f64())
        })?;
        let verdict = if iterations <= MOST_ITERATIONS { "met" } else { "**missed**" };
        let iterations = format!("{iterations} (bar {MOST_ITERATIONS}: {verdict})");
        let mut cells = vec![edge.to_string(), iterations, markdown::time(set_up), markdown::time(seconds)];
        if has_peer {
            let (iterations, peer) = pyamg(edge)?;
            cells.extend([iterations.to_string(), markdown::time(peer), markdown::verdict(seconds / peer, 1.0)]);
        }
        markdown::line(&cells);
    }
    println!();
    Ok(())
}

/// Its iterations and its seconds. `PYTHON` names the interpreter.
fn pyamg(edge: usize) -> Outcome<(usize, f64)> {
    let mut python = Command::new(std::env::var_os("PYTHON").unwrap_or_else(|| "python3".into()));
    python.args(["-c", include_str!("../peers/linalg/multigrid.py"), &edge.to_string(), &METHOD.runs.to_string()]);
    let output = String::from_utf8(output_of(python.envs([("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1")]))?)?;
    let (iterations, seconds) = output.trim().split_once(' ').ok_or("pyamg's script printed no result")?;
    Ok((iterations.parse()?, seconds.parse()?))
}

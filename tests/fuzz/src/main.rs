//! Differential testing: random programs must do on each space what they do in plain Rust.
//!
//! The programs are made at build time, one for each seed. The arguments name the spaces.
//!
//! ```sh
//! EINKORN_FUZZ_SEEDS=1000..1500 cargo run -p einkorn-fuzz --features cuda -- cpu cuda
//! ```

mod compare;
#[macro_use]
mod helpers;
mod input;
// A short range of seeds leaves some of them unused.
#[allow(dead_code)]
mod items;
mod launches;
mod programs;

use std::process::ExitCode;

fn main() -> einkorn::Result<ExitCode> {
    let named = std::env::args().skip(1).map(|name| einkorn::space(&name)).collect::<Result<Vec<_>, _>>()?;
    silence_programs();
    let mut status = ExitCode::SUCCESS;
    for space in if named.is_empty() { einkorn::spaces() } else { named } {
        for way in compare::Way::all_of(space)? {
            let tally = compare::compare(&way);
            println!("{}: {tally}", way.name);
            if !tally.differences.is_empty() {
                println!("The programs are in plain.rs and launches.rs, in {}", env!("OUT_DIR"));
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

/// Many programs panic on purpose, and a backtrace for each would take most of the time.
fn silence_programs() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // An open range overflows inside std.
        let files = ["plain.rs", "programs.rs", "range.rs"];
        if !panic.location().is_some_and(|at| files.iter().any(|file| at.file().ends_with(file))) {
            report(panic);
        }
    }));
}

#[cfg(test)]
mod tests {
    fn agrees_with_rust(space: &str) {
        super::silence_programs();
        for way in crate::compare::Way::all_of(einkorn::space(space).unwrap()).unwrap() {
            let tally = crate::compare::compare(&way);
            assert!(tally.differences.is_empty() && tally.results > 0 && tally.launches > 0, "{}: {tally}", way.name);
        }
    }

    #[test]
    fn the_default_seeds_have_every_kind() {
        let census = include!(concat!(env!("OUT_DIR"), "/census.rs"));
        let missing = census.iter().filter(|(_, count)| *count == 0).map(|(kind, _)| kind).collect::<Vec<_>>();
        assert!(missing.is_empty(), "no default seed writes {missing:?}");
    }

    #[test]
    fn cpu() {
        agrees_with_rust("cpu");
    }

    #[test]
    #[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
    fn emulator() {
        agrees_with_rust("cuda-emulator");
    }

    #[test]
    #[ignore = "needs an OpenCL device"]
    fn opencl() {
        agrees_with_rust("opencl");
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn gpu() {
        agrees_with_rust("cuda");
    }
}

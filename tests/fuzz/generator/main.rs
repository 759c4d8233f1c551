//! Writes a random well-typed program for each seed in `EINKORN_FUZZ_SEEDS`, once for kernels and
//! once as plain Rust.

mod arithmetic;
mod expression;
mod pattern;
mod program;
mod random;
mod statement;
mod types;

use std::path::PathBuf;
use std::{env, fs};

const VARIABLE: &str = "EINKORN_FUZZ_SEEDS";
const DEFAULT_SEEDS: &str = "0..200";
/// A kernel holds this many programs, which shares out the fixed cost of compiling one.
const GROUP: usize = 10;
/// The elements of a view that each run of a program has to itself.
const COLUMNS: usize = 3;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    let text = env::var(VARIABLE).unwrap_or_else(|_| DEFAULT_SEEDS.to_owned());
    let bounds = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    let seeds: Vec<u64> = bounds.unwrap_or_else(|| panic!("{VARIABLE} must be a range, such as `0..500`")).collect();

    let (mut marked, mut plain) = (String::new(), String::new());
    let mut groups = format!("pub const COLUMNS: usize = {COLUMNS};\npub const GROUPS: &[Group] = &[\n");
    for group in seeds.chunks(GROUP) {
        // rustc compiles modules in parallel.
        let opening = format!("pub mod from_{} {{\nuse super::*;\n", group[0]);
        (marked, plain) = (marked + &opening, plain + &opening);
        for function in group.iter().flat_map(|&seed| program::generate(seed)) {
            marked += &format!("#[einkorn::function]\n{function}\n");
            plain += &format!("{function}\n");
        }
        (marked, plain) = (marked + "}\n", plain + "}\n");
        let programs: String = group.iter().map(|seed| format!(" {seed} program_{seed}")).collect();
        groups += &format!("    group!(from_{}:{programs}),\n", group[0]);
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(folder.join("marked.rs"), marked)?;
    fs::write(folder.join("plain.rs"), plain)?;
    fs::write(folder.join("groups.rs"), groups + "];\n")
}

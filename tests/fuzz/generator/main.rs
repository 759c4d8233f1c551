//! Writes a random well-typed program for each seed in `EINKORN_FUZZ_SEEDS`, and a random launch for some. Each is
//! compiled once for kernels, and once as plain Rust.

mod adaptors;
mod arithmetic;
mod expression;
mod fragments;
mod hygiene;
mod items;
mod kind;
mod launch;
mod names;
mod namesakes;
mod order;
mod pattern;
mod program;
mod random;
mod references;
mod refused;
mod statement;
mod types;

use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs};

const VARIABLE: &str = "EINKORN_FUZZ_SEEDS";
const DEFAULT_SEEDS: Range<u64> = 0..100;
/// A kernel holds this many programs, which shares out the fixed cost of compiling one.
const GROUP: usize = 10;
/// One seed in this many also makes a launch, which has a kernel to itself.
const SEEDS_PER_LAUNCH: usize = 7;
/// The elements of a view that each run of a program has to itself.
const COLUMNS: usize = 3;

fn parse_range(text: &str) -> Range<u64> {
    let bounds = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    bounds.unwrap_or_else(|| panic!("{VARIABLE} must be a range, such as `0..500`"))
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    let seeds = env::var(VARIABLE).map_or(DEFAULT_SEEDS, |text| parse_range(&text)).collect::<Vec<_>>();

    let mut marked = names::crossed_module();
    let mut groups = format!("pub const COLUMNS: usize = {COLUMNS};\npub const GROUPS: &[Group] = &[\n");
    for group in seeds.chunks(GROUP) {
        // rustc compiles modules in parallel.
        marked += &format!("pub mod from_{} {{\nuse super::*;\n", group[0]);
        marked.extend(group.iter().map(|&seed| program::generate(seed)));
        marked += "}\n";
        let programs = group.iter().map(|seed| format!(" {seed} program_{seed}")).collect::<String>();
        groups += &format!("    group!(from_{}:{programs}),\n", group[0]);
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let launches = seeds.iter().step_by(SEEDS_PER_LAUNCH);
    let listed = launches.clone().map(|seed| format!("({seed}, launch_{seed}), ")).collect::<String>();
    let launches = launches.map(|&seed| launch::generate(seed)).collect::<String>();
    fs::write(
        folder.join("launches.rs"),
        format!("{launches}pub const ALL: &[(u64, Launch<Shared>)] = &[{listed}];\n"),
    )?;

    let defaults =
        DEFAULT_SEEDS.map(program::generate).chain(DEFAULT_SEEDS.step_by(SEEDS_PER_LAUNCH).map(launch::generate));
    let census = kind::census(&defaults.collect::<String>());
    fs::write(folder.join("census.rs"), format!("{census:?}"))?;
    fs::write(folder.join("plain.rs"), marked.replace(program::MARK, ""))?;
    fs::write(folder.join("marked.rs"), marked)?;
    fs::write(folder.join("groups.rs"), groups + "];\n")
}

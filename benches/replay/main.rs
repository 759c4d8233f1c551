//! What recording saves: the cost of small launches, and the memory traffic of large ones that fuse. It runs on the
//! space that it is given, or on the default one.
//!
//! ```sh
//! cargo bench --bench replay --features cuda
//! ```

mod chain;
mod small;
#[path = "../timing/mod.rs"]
mod timing;

fn main() -> einkorn::Result<()> {
    let space = timing::chosen_space()?;
    small::report(&space)?;
    println!();
    chain::report(&space)
}

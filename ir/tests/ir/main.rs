//! The IR's tests. `UPDATE_EXPECT=1 cargo test -p einkorn-ir` rewrites the snapshots in them.

mod analysis;
mod c;
mod interpret;
mod lanes;
mod launch_passes;
mod operations;
mod passes;
mod print;
mod programs;
mod verify;
mod work;

//! The modules that hold no user's kernel.

use einkorn_gpu::codegen::SortConfig;
use einkorn_gpu::tuning::{PRINT_WORDS, THREADS};

pub(super) fn sort(config: SortConfig) -> String {
    let unsigned = |bytes: usize| ["char", "short", "int", "long long"][bytes.max(1).ilog2() as usize];
    let (items, blocks) = config.items_and_blocks();
    format!(
        "typedef unsigned {} Key;\ntypedef unsigned {} Word;\n\
             constexpr bool IS_SIGNED = {}, IS_FLOAT = {}, HAS_VALUES = {}, IS_SMALL = {};\n\
             constexpr unsigned THREADS = {}, ITEMS = {items}, BLOCKS = {blocks}, SHARED_BYTES = {};\n{}\n{}",
        unsigned(config.key.bytes()),
        unsigned(config.word_bytes),
        config.key.is_signed(),
        config.key.is_float(),
        config.word_bytes != 0,
        config.is_small,
        config.threads(),
        config.shared_bytes(),
        include_str!("../device/start.cu"),
        include_str!("../device/sort.cu"),
    )
}

pub(super) fn replay() -> String {
    let constants = format!("constexpr unsigned THREADS = {THREADS}, PRINT_WORDS = {PRINT_WORDS}, RECORD_WORDS = 0;\n");
    let files = [
        include_str!("../device/start.cu"),
        include_str!("../device/numbers.cu"),
        include_str!("../device/reports.cu"),
        include_str!("../device/replay.cu"),
    ];
    constants + &files.join("\n")
}

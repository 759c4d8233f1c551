//! The start of every module, and the modules that hold no user's kernel.

use einkorn_gpu::codegen::SortConfig;
use einkorn_gpu::driver::Source;

use crate::limits::{Limits, OFFSET_BITS};

/// The definitions of some constants, and then `numbers.cl`.
pub(super) fn prelude(limits: &Limits, fast_math: bool, constants: &[(&str, &dyn ToString)]) -> String {
    let common: &[(&str, &dyn ToString)] =
        &[("HAS_F64", &u8::from(limits.has_f64)), ("FAST_MATH", &u8::from(fast_math)), ("OFFSET_BITS", &OFFSET_BITS)];
    let lines = common.iter().chain(constants).map(|(name, value)| format!("#define {name} {}\n", value.to_string()));
    lines.chain(["\n".to_owned(), include_str!("../device/numbers.cl").to_owned(), "\n".to_owned()]).collect()
}

pub(super) fn sort(limits: &Limits, config: SortConfig) -> Source {
    let unsigned = |bytes: usize| format!("u{}", 8 * bytes.max(1));
    let constants: &[(&str, &dyn ToString)] = &[
        ("Key", &unsigned(config.key.bytes())),
        ("Word", &unsigned(config.word_bytes)),
        ("KEY_IS_SIGNED", &config.key.is_signed()),
        ("KEY_IS_FLOAT", &config.key.is_float()),
        ("HAS_VALUES", &u8::from(config.word_bytes != 0)),
        ("THREADS", &limits.max_threads()),
        ("ITEMS", &config.portable_items()),
    ];
    let text = prelude(limits, false, constants) + include_str!("../device/sort.cl");
    Source { text, addresses: vec![0, 1, 2, 3, 4], tables: Vec::new() }
}

pub(super) fn replay(limits: &Limits) -> Source {
    let unused = ["RECORD_WORDS", "PRINT_WORDS", "LOOPS", "FAULTS", "IS_FUSED"].map(|name| (name, &0 as &dyn ToString));
    let threads = limits.max_threads();
    let text = prelude(limits, false, &[&unused[..], &[("THREADS", &threads)]].concat())
        + include_str!("../device/reports.cl")
        + include_str!("../device/replay.cl");
    Source { text, addresses: vec![1, 2, 4, 7, 9], tables: Vec::new() }
}

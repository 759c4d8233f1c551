//! Choosing a space.

use std::sync::LazyLock;

use einkorn_extras::checked;
use einkorn_rayon::CpuCode;

use crate::{Error, ErrorKind, Result, Space};

const VARIABLE: &str = "EINKORN_SPACE";

/// The CPU, on rayon's global threads.
///
/// ```
/// assert_eq!(einkorn::cpu().name(), "cpu");
/// ```
pub fn cpu() -> Space {
    einkorn_rayon::global()
}

/// The CPU, on a pool of its own. The thread that launches is one of the `threads`.
///
/// # Errors
///
/// If `threads` is zero or over 4,095, or if the system cannot start that many.
pub fn cpu_with_threads(threads: usize) -> Result<Space> {
    einkorn_rayon::with_threads(threads, None)
}

/// A CPU space that runs every kernel in one way, for einkorn's own tests.
#[doc(hidden)]
pub fn cpu_with_code(threads: usize, code: CpuCode) -> Result<Space> {
    einkorn_rayon::with_threads(threads, Some(code))
}

fn cpu_checked() -> Result<Space> {
    static SPACE: LazyLock<Result<Space>> =
        LazyLock::new(|| Ok(checked::space(&cpu_with_code(1, CpuCode::Closure)?, &cpu_with_code(1, CpuCode::DryRun)?)));
    SPACE.clone()
}

fn cpu_checked_finite() -> Result<Space> {
    static SPACE: LazyLock<Result<Space>> =
        LazyLock::new(|| Ok(checked::finite_space(&cpu_with_code(1, CpuCode::Compiled)?)));
    SPACE.clone()
}

/// The NVIDIA GPU with this number, from 0. All handles to one GPU share its memory.
///
/// # Errors
///
/// Without the `cuda` feature, a driver, such a GPU, or NVRTC.
pub fn cuda(ordinal: usize) -> Result<Space> {
    cfg_select! {
        feature = "cuda" => einkorn_cuda::gpu(ordinal),
        _ => Err(lacks_feature(&format!("GPU {ordinal}"), "cuda")),
    }
}

fn emulator() -> Result<Space> {
    cfg_select! {
        feature = "cuda-emulator" => einkorn_emulator::space(),
        _ => Err(lacks_feature("the emulator", "cuda-emulator")),
    }
}

/// The number of GPUs. The error is for a driver that is there and does not work.
pub(crate) fn gpu_count() -> Result<usize> {
    cfg_select! {
        feature = "cuda" => einkorn_cuda::gpu_count(),
        _ => Ok(0),
    }
}

#[cfg(not(all(feature = "cuda", feature = "cuda-emulator")))]
fn lacks_feature(space: &str, feature: &str) -> Error {
    let message = format!("{space} needs einkorn's `{feature}` feature, and this program was built without it");
    Error::new(ErrorKind::Unavailable, message)
}

/// The space with this name: `cpu`, `cuda`, `cuda:1` and so on, `cuda-emulator`, `cpu-checked` or `cpu-checked:finite`.
///
/// `cpu-checked` is a slow CPU space on which a data race is a fault, and on which a kernel's closure and its compiled
/// code must agree. On `cpu-checked:finite` a race is a fault, and so is making a NaN or an infinity.
///
/// ```
/// assert_eq!(einkorn::space("cpu")?.name(), "cpu");
/// assert!(einkorn::space("gpu").is_err());
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If no space is spelt so, or if that one cannot be used here.
pub fn space(name: &str) -> Result<Space> {
    match (name, name.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse::<usize>().ok())) {
        ("cpu", _) => Ok(cpu()),
        (checked::NAME, _) => cpu_checked(),
        (checked::FINITE_NAME, _) => cpu_checked_finite(),
        ("cuda", _) => cuda(0),
        ("cuda-emulator", _) => emulator(),
        (_, Some(ordinal)) => cuda(ordinal),
        _ => Err(Error::new(
            ErrorKind::InvalidInput,
            format!(
                "no space is called `{name}`; write `cpu`, `cuda`, `cuda:1` and so on, `cuda-emulator`, `cpu-checked` or \
                 `cpu-checked:finite`"
            ),
        )),
    }
}

/// The space that `EINKORN_SPACE` names, if it is set and not empty; else the first GPU, if there is
/// one; else the CPU.
///
/// # Errors
///
/// If the variable names no usable space, or if a GPU is present and cannot be used.
pub fn default_space() -> Result<Space> {
    match std::env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
        Some(name) => space(&name.to_string_lossy())
            .map_err(|error| Error::new(error.kind(), format!("{VARIABLE} is `{}`, but {error}", name.display()))),
        None if gpu_count()? > 0 => cuda(0),
        None => Ok(cpu()),
    }
}

/// Every space that can be used here: the CPU, then each GPU, then the emulator if the
/// `cuda-emulator` feature is on. [`cuda`] tells why a GPU is not among them.
pub fn spaces() -> Vec<Space> {
    let gpus = (0..gpu_count().unwrap_or(0)).filter_map(|ordinal| cuda(ordinal).ok());
    std::iter::once(cpu()).chain(gpus).chain(emulator().ok()).collect()
}

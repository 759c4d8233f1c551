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

/// The OpenCL device with this number, from 0. GPUs come first, and all handles to one device share its memory.
///
/// # Errors
///
/// Without the `opencl` feature, a driver, or such a device.
pub fn opencl(ordinal: usize) -> Result<Space> {
    cfg_select! {
        feature = "opencl" => einkorn_opencl::space(ordinal),
        _ => Err(lacks_feature(&format!("OpenCL device {ordinal}"), "opencl")),
    }
}

fn emulator() -> Result<Space> {
    cfg_select! {
        feature = "cuda-emulator" => einkorn_emulator::space(),
        _ => Err(lacks_feature("the emulator", "cuda-emulator")),
    }
}

/// The number of CUDA's GPUs. The error is for a driver that is there and does not work.
fn cuda_count() -> Result<usize> {
    cfg_select! {
        feature = "cuda" => einkorn_cuda::gpu_count(),
        _ => Ok(0),
    }
}

/// The numbers of the OpenCL devices that CUDA does not reach, and whether each is as good a default as the first.
fn opencl_devices() -> Vec<(usize, bool)> {
    cfg_select! {
        feature = "opencl" => einkorn_opencl::listed(cuda_count().is_ok_and(|count| count > 0)),
        _ => Vec::new(),
    }
}

/// The names of the GPUs that the ranks of a node take in turn, given that `EINKORN_SPACE` or the program says `name`.
/// There are none if the name holds as it is.
pub(crate) fn gpus(name: Option<&str>) -> Result<Vec<String>> {
    let of_cuda = || Ok((0..cuda_count()?).map(|ordinal| format!("cuda:{ordinal}")).collect::<Vec<_>>());
    let of_opencl = || {
        let fit = opencl_devices().into_iter().filter(|&(_, is_fit)| is_fit);
        Ok(fit.map(|(ordinal, _)| format!("opencl:{ordinal}")).collect())
    };
    match name {
        Some("cuda") => of_cuda(),
        // With CUDA, the first OpenCL device may be one that `opencl_devices` leaves out.
        Some("opencl") if opencl_devices().first().is_some_and(|&(ordinal, _)| ordinal == 0) => of_opencl(),
        Some(_) => Ok(Vec::new()),
        None => of_cuda().and_then(|gpus| if gpus.is_empty() { of_opencl() } else { Ok(gpus) }),
    }
}

#[cfg(not(all(feature = "cuda", feature = "cuda-emulator", feature = "opencl")))]
fn lacks_feature(space: &str, feature: &str) -> Error {
    let message = format!("{space} needs einkorn's `{feature}` feature, and this program was built without it");
    Error::new(ErrorKind::Unavailable, message)
}

/// The space with this name: `cpu`; `cuda`, `cuda:1` and so on; `opencl`, `opencl:1` and so on; `cuda-emulator`,
/// `cpu-checked` or `cpu-checked:finite`.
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
    let numbered = name.split_once(':').and_then(|(kind, ordinal)| Some((kind, ordinal.parse().ok()?)));
    match (name, numbered.unwrap_or((name, 0))) {
        ("cpu", _) => Ok(cpu()),
        (checked::NAME, _) => cpu_checked(),
        (checked::FINITE_NAME, _) => cpu_checked_finite(),
        ("cuda-emulator", _) => emulator(),
        (_, ("cuda", ordinal)) => cuda(ordinal),
        (_, ("opencl", ordinal)) => opencl(ordinal),
        _ => Err(Error::new(
            ErrorKind::InvalidInput,
            format!(
                "no space is called `{name}`; write `cpu`, `cuda`, `cuda:1` and so on, `opencl`, `opencl:1` and so on, \
                 `cuda-emulator`, `cpu-checked` or `cpu-checked:finite`"
            ),
        )),
    }
}

/// The space that `EINKORN_SPACE` names, if it is set and not empty; else CUDA's first GPU; else OpenCL's first GPU
/// that can give the CPU's bits; else the CPU.
///
/// # Errors
///
/// If the variable names no usable space, or if a GPU is present and cannot be used.
pub fn default_space() -> Result<Space> {
    match std::env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
        Some(name) => space(&name.to_string_lossy())
            .map_err(|error| Error::new(error.kind(), format!("{VARIABLE} is `{}`, but {error}", name.display()))),
        None => gpus(None)?.first().map_or_else(|| Ok(cpu()), |name| space(name)),
    }
}

/// Every space that can be used here: the CPU, CUDA's GPUs, the other OpenCL devices, and then the emulator if the
/// `cuda-emulator` feature is on. [`cuda`] and [`opencl`] tell why a device is not among them.
pub fn spaces() -> Vec<Space> {
    let of_cuda = (0..cuda_count().unwrap_or(0)).map(cuda);
    let of_opencl = opencl_devices().into_iter().map(|(ordinal, _)| opencl(ordinal));
    std::iter::once(cpu()).chain(of_cuda.chain(of_opencl).chain([emulator()]).flatten()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn ranks_take_any_other_name_as_it_is() {
        for name in ["cpu", "cuda:0", "cuda:1", "opencl:0", "cuda-emulator", "nonsense"] {
            assert_eq!(super::gpus(Some(name)).unwrap(), [""; 0]);
        }
    }
}

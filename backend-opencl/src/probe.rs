//! Finding the devices of every platform.

use std::sync::LazyLock;

use einkorn_gpu::driver::{DriverError, DriverResult};
use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, CL_FP_DENORM,
    CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST, Device,
};
use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::platform::{Platform, get_platforms};

use crate::limits::{Kind, Limits};

const NVIDIA: u32 = 0x10de;
/// The order of joins has 32 lanes, and the sort needs OpenCL 1.2's least local memory.
const FEWEST_THREADS: usize = 32;
const LEAST_LOCAL_BYTES: u64 = 32 << 10;
/// Larger arguments are slower than a buffer.
const MAX_ARGUMENT_BYTES: usize = 4096;

#[derive(Clone)]
pub(crate) struct Found {
    pub(crate) device: Device,
    pub(crate) limits: Limits,
}

/// The devices that answer, and what went wrong with any others. One stale driver must not hide the rest.
struct Survey {
    devices: Vec<Found>,
    failures: String,
}

static SURVEY: LazyLock<Survey> = LazyLock::new(|| {
    let mut failures = String::new();
    let mut note = |action: &str, error: ClError| failures += &format!(". OpenCL could not {action}: {error}");
    let platforms = match get_platforms() {
        Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED | CL_PLATFORM_NOT_FOUND_KHR)) => Vec::new(),
        platforms => platforms.map_err(|error| note("list its platforms", error)).unwrap_or_default(),
    };
    let mut devices = Vec::new();
    for platform in platforms {
        let ids = platform.get_devices(CL_DEVICE_TYPE_ALL).map_err(|error| note("list a platform's devices", error));
        for device in ids.into_iter().flatten().map(Device::new) {
            let limits = limits(platform, device).map_err(|error| note("query a device", error));
            devices.extend(limits.map(|limits| Found { device, limits }));
        }
    }
    devices.sort_by_key(|found| found.limits.place_in_order());
    Survey { devices, failures }
});

/// There are none without OpenCL's loader, or without a driver.
pub(crate) fn devices() -> &'static [Found] {
    &SURVEY.devices
}

pub(crate) fn device(ordinal: usize) -> DriverResult<&'static Found> {
    let Survey { devices, failures } = &*SURVEY;
    let Some(found) = devices.get(ordinal) else {
        return Err(DriverError::Absent(match devices.len() {
            0 => format!(
                "OpenCL found no device; install your GPU's OpenCL driver, and see if `clinfo` lists it{failures}"
            ),
            count => {
                format!("there is no OpenCL device {ordinal}: the drivers found {count}, numbered from 0{failures}")
            }
        }));
    };
    let Limits { model, fatal_lack, .. } = &found.limits;
    fatal_lack.map_or(Ok(found), |lack| {
        Err(DriverError::Unusable(format!("OpenCL device {ordinal}, {model}, lacks {lack}, which einkorn needs")))
    })
}

fn limits(platform: Platform, device: Device) -> Result<Limits, ClError> {
    let (extensions, types, single) = (device.extensions()?, device.dev_type()?, device.single_fp_config()?);
    let has = |extension: &str| extensions.split(' ').any(|listed| listed == extension);
    let max_work_group =
        device.max_work_item_sizes()?.into_iter().take(1).fold(device.max_work_group_size()?, usize::min);
    let (local_bytes, version) = (device.local_mem_size()?, device.version()?);
    let needs = [
        (device.available()? && device.compiler_available()?, "a compiler"),
        (!version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1"), "OpenCL 1.2"),
        (device.endian_little()?, "little-endian numbers"),
        (has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics"), "64-bit atomics"),
        (single & CL_FP_ROUND_TO_NEAREST != 0 && single & CL_FP_INF_NAN != 0, "IEEE rounding, infinities and NaN"),
        (max_work_group >= FEWEST_THREADS, "work-groups of 32"),
        (local_bytes >= LEAST_LOCAL_BYTES, "32 KiB of local memory"),
    ];
    Ok(Limits {
        model: device.name()?.trim().to_owned(),
        driver: format!("{} {} {}", platform.name()?, platform.version()?, device.driver_version()?),
        kind: match types & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU) {
            CL_DEVICE_TYPE_GPU if device.host_unified_memory()? => Kind::IntegratedGpu,
            CL_DEVICE_TYPE_GPU => Kind::DiscreteGpu,
            _ => Kind::Other,
        },
        is_nvidia: device.vendor_id()? == NVIDIA,
        compute_units: device.max_compute_units()?,
        memory_bytes: device.global_mem_size()?,
        max_allocation_bytes: device.max_mem_alloc_size()?,
        local_bytes,
        max_work_group,
        max_argument_bytes: device.max_parameter_size()?.min(MAX_ARGUMENT_BYTES),
        has_f64: has("cl_khr_fp64"),
        has_subnormals: single & CL_FP_DENORM != 0,
        has_exact_division: single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
        fatal_lack: needs.into_iter().find_map(|(has, what)| (!has).then_some(what)),
    })
}

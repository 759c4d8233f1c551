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
use crate::result::Check;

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

/// There are none without OpenCL's loader, or without a driver.
pub(crate) fn devices() -> DriverResult<&'static [Found]> {
    static ALL: LazyLock<DriverResult<Vec<Found>>> = LazyLock::new(|| {
        let platforms = match get_platforms() {
            Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED | CL_PLATFORM_NOT_FOUND_KHR)) => Vec::new(),
            platforms => platforms.check("list its platforms")?,
        };
        let mut all = Vec::new();
        for platform in platforms {
            for id in platform.get_devices(CL_DEVICE_TYPE_ALL).check("list a platform's devices")? {
                let device = Device::new(id);
                all.push(Found { device, limits: limits(platform, device).check("query a device")? });
            }
        }
        all.sort_by_key(|found| found.limits.place_in_order());
        Ok(all)
    });
    ALL.as_deref().map_err(|error| match error {
        DriverError::Failed(cause) => DriverError::Unusable(cause.clone()),
        other => other.clone(),
    })
}

pub(crate) fn device(ordinal: usize) -> DriverResult<&'static Found> {
    let all = devices()?;
    if all.is_empty() {
        let cause =
            "OpenCL found no device; install your GPU's OpenCL driver and the ICD loader, and see if `clinfo` lists it";
        return Err(DriverError::Absent(cause.to_owned()));
    }
    let Some(found) = all.get(ordinal) else {
        let cause = format!("there is no OpenCL device {ordinal}: the drivers found {}, numbered from 0", all.len());
        return Err(DriverError::Unusable(cause));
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

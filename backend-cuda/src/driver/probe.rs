//! Finding GPUs, and checking that one can run einkorn's kernels.

use cust::CudaApiVersion;
use cust::device::{Device, DeviceAttribute};
use einkorn_core::DeviceInfo;
use einkorn_gpu::driver::{DriverError, DriverResult, Properties};
use einkorn_gpu::tuning::MAX_THREADS;

use super::raw;
use super::result::Check;
use crate::nvrtc::{self, Nvrtc, Target};

/// Kernels rely on the independent thread scheduling that came with Volta.
const OLDEST_ARCH: u32 = 70;

/// The number of GPUs. Having none is the error `Absent`.
pub(super) fn count() -> DriverResult<usize> {
    raw::cuInit(0).check("start CUDA").map_err(unusable)?;
    match Device::num_devices().check("count the GPUs").map_err(unusable)? {
        0 => Err(DriverError::Absent("the CUDA driver found no GPU".into())),
        count => Ok(count as usize),
    }
}

/// Any failure while a GPU is being opened means that it cannot be used.
pub(super) fn unusable(error: DriverError) -> DriverError {
    match error {
        DriverError::Failed(text) => DriverError::Unusable(text),
        DriverError::OutOfMemory => {
            DriverError::Unusable("too little memory is free to start CUDA; `nvidia-smi` shows what holds it".into())
        }
        other => other,
    }
}

pub(super) fn device(ordinal: usize) -> DriverResult<Device> {
    let count = count()?;
    if ordinal >= count {
        return Err(DriverError::Unusable(format!(
            "there is no GPU {ordinal}: the driver found {count}, numbered from 0"
        )));
    }
    let device = Device::get_device(ordinal as u32).check("find the GPU")?;
    let arch = arch(device)?;
    if arch < OLDEST_ARCH {
        return Err(DriverError::Unusable(format!(
            "GPU {ordinal} is an sm_{arch}, and einkorn needs sm_{OLDEST_ARCH} or newer"
        )));
    }
    if attribute(device, raw::DEVICE_HAS_MEMORY_POOLS)? == 0 {
        return Err(DriverError::Unusable(format!(
            "the driver has no stream-ordered memory pool for GPU {ordinal}, and einkorn needs one"
        )));
    }
    Ok(device)
}

pub(super) fn properties(device: Device) -> DriverResult<Properties> {
    let memory_bytes = device.total_memory().check("read the GPU's memory size")? as u64;
    Ok(Properties {
        info: DeviceInfo {
            model: device.name().check("read the GPU's name")?,
            is_gpu: true,
            multiprocessors: attribute(device, DeviceAttribute::MultiprocessorCount as i32)?,
            memory_bytes,
            max_view_bytes: memory_bytes,
            max_threads: MAX_THREADS,
            shared_bytes: attribute(device, raw::DEVICE_SHARED_BYTES_OPT_IN)?,
            has_pointers: true,
            lacks: Vec::new(),
        },
        resident_threads: attribute(device, DeviceAttribute::MaxThreadsPerMultiprocessor as i32)?,
        resident_blocks: attribute(device, raw::DEVICE_RESIDENT_BLOCKS)?,
        runs_eagerly: true,
    })
}

/// An NVRTC whose output both `device` and its driver can run.
pub(super) fn compiler(device: Device) -> DriverResult<(Nvrtc, Target)> {
    let arch = arch(device)?;
    let driver = CudaApiVersion::get().check("read the driver's version")?;
    let suits = |nvrtc: &Nvrtc| -> Result<(), String> {
        let (major, minor) = nvrtc.version;
        // A driver loads cubins from any release of its own major version, or an earlier one.
        if major > driver.major() as u32 {
            return Err(format!(
                "NVRTC {major}.{minor} is too new for a driver of CUDA {}.{}",
                driver.major(),
                driver.minor()
            ));
        }
        nvrtc.target_for(arch).map(drop)
    };
    let advise = |tried| DriverError::Unusable(format!("{tried}{}", nvrtc::advice(driver.major() as u32, arch)));
    let nvrtc = nvrtc::find(&suits).map_err(advise)?;
    let target = nvrtc.target_for(arch).map_err(DriverError::Unusable)?;
    Ok((nvrtc, target))
}

fn arch(device: Device) -> DriverResult<u32> {
    let major = attribute(device, DeviceAttribute::ComputeCapabilityMajor as i32)?;
    let minor = attribute(device, DeviceAttribute::ComputeCapabilityMinor as i32)?;
    Ok(major * 10 + minor)
}

fn attribute(device: Device, attribute: i32) -> DriverResult<u32> {
    let mut value: i32 = 0;
    raw::cuDeviceGetAttribute(&mut value, attribute, device.as_raw()).check("query the GPU")?;
    Ok(value as u32)
}

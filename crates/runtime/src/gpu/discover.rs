//! Finds the driver and the cards, or the reason that there are none.

use std::ffi::{CStr, c_int};
use std::fmt;
use std::mem::ManuallyDrop;

use cust::device::{Device, DeviceAttribute};
use cust::error::{CudaError, CudaResult};
use cust::sys;
use warpsmith_device::kernel::Arch;

use super::{describe, describe_raw, driver_error};
use crate::{Bytes, Error, NoGpu, Result};

/// The version of the driver API that cust is built against.
const OLDEST_DRIVER: Version = Version { major: 11, minor: 4 };

const DRIVER_LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// A compute capability, or the CUDA version of a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The number before the point.
    pub major: u32,
    /// The number after it.
    pub minor: u32,
}

impl Version {
    /// 8.6 for `sm_86`.
    pub const fn from_sm(sm: u32) -> Self {
        Self { major: sm / 10, minor: sm % 10 }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// What a card is and has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuInfo {
    /// Its number on this machine.
    pub ordinal: u32,
    /// Its product name.
    pub name: String,
    /// Its compute capability.
    pub capability: Version,
    /// Its streaming multiprocessors.
    pub sms: u32,
    /// The most threads that one of them can hold.
    pub threads_per_sm: u32,
    /// Its L2 cache.
    pub cache: Bytes,
    /// Its memory.
    pub memory: Bytes,
    /// The most shared memory that one block can have.
    pub shared_bytes: u32,
    /// The CUDA version of its driver.
    pub driver: Version,
}

impl GpuInfo {
    /// Checks that the card and its driver can run `kernel`, which needs `arch`.
    pub fn check_runs(&self, kernel: &'static str, arch: Arch) -> Result<()> {
        let has = self.capability;
        if !arch.runs_on(has.major * 10 + has.minor) {
            return Err(Error::WrongCard { kernel, arch, gpu: self.to_string(), has });
        }
        let needs =
            if arch == Arch::Sm90a { Version { major: 12, minor: 0 } } else { OLDEST_DRIVER };
        if self.driver < needs {
            return Err(Error::DriverTooOldFor { kernel, needs, has: self.driver });
        }
        Ok(())
    }
}

impl fmt::Display for GpuInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "GPU {} ({})", self.ordinal, self.name)
    }
}

/// Every card of this machine. If there is none, the error says why.
pub fn list_gpus() -> Result<Vec<GpuInfo>> {
    let (_, count) = start_driver()?;
    (0..count).map(|ordinal| find(ordinal).map(|(_, info)| info)).collect()
}

pub fn find(ordinal: u32) -> Result<(Device, GpuInfo)> {
    let (driver, count) = start_driver()?;
    if ordinal >= count {
        return Err(Error::NoSuchGpu { ordinal, count });
    }
    inspect(ordinal, driver).map_err(|error| driver_error("describe the GPU", error))
}

/// The driver's version and its number of cards, which is at least one.
fn start_driver() -> Result<(Version, u32), NoGpu> {
    // The bindings panic over a missing library or function, so look before the first call.
    let has = driver_version().ok_or(NoGpu::NoDriver)?;
    if has < OLDEST_DRIVER {
        return Err(NoGpu::DriverTooOld { has, needs: OLDEST_DRIVER });
    }
    match cust::init(cust::CudaFlags::empty()).and_then(|()| Device::num_devices()) {
        Ok(0) | Err(CudaError::NoDevice) => Err(NoGpu::NoDevice),
        Ok(count) => Ok((has, count)),
        Err(CudaError::UnknownError) => Err(NoGpu::DriverFailed(explain_start())),
        Err(error) => Err(NoGpu::DriverFailed(describe(error))),
    }
}

/// cust has no names for the commonest reasons, such as a kernel module of another version.
fn explain_start() -> String {
    // SAFETY: the driver is loaded, and starting it again is harmless.
    describe_raw(unsafe { sys::cuInit(0) })
}

/// A function of the driver, by its name.
///
/// # Safety
/// `F` must be its signature.
pub unsafe fn driver_call<F: Copy>(name: &CStr) -> Option<F> {
    // SAFETY: the driver's library is fit to be loaded at any time. The rest is the caller's promise.
    unsafe {
        // It stays loaded: unloading a driver is neither quick nor well tested.
        let library = ManuallyDrop::new(libloading::Library::new(DRIVER_LIBRARY).ok()?);
        library.get(name).ok().map(|call| *call)
    }
}

fn driver_version() -> Option<Version> {
    let mut version: c_int = 0;
    // SAFETY: that is the function's signature.
    unsafe {
        driver_call::<unsafe extern "system" fn(&mut c_int) -> c_int>(c"cuDriverGetVersion")?(
            &mut version,
        )
    };
    let version = u32::try_from(version).ok().filter(|&version| version > 0)?;
    Some(Version { major: version / 1000, minor: version % 1000 / 10 })
}

fn inspect(ordinal: u32, driver: Version) -> CudaResult<(Device, GpuInfo)> {
    let device = Device::get_device(ordinal)?;
    let attribute = |attribute| device.get_attribute(attribute).map(i32::unsigned_abs);
    let mut opt_in_bytes = 0;
    let opt_in = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
    // SAFETY: the pointer is valid. cust lacks this attribute; if the call fails, it stays zero.
    unsafe { sys::cuDeviceGetAttribute(&mut opt_in_bytes, opt_in, device.as_raw()) };
    let info = GpuInfo {
        ordinal,
        name: device.name()?,
        capability: Version {
            major: attribute(DeviceAttribute::ComputeCapabilityMajor)?,
            minor: attribute(DeviceAttribute::ComputeCapabilityMinor)?,
        },
        sms: attribute(DeviceAttribute::MultiprocessorCount)?,
        threads_per_sm: attribute(DeviceAttribute::MaxThreadsPerMultiprocessor)?,
        cache: Bytes(attribute(DeviceAttribute::L2CacheSize)?.into()),
        memory: Bytes(device.total_memory()? as u128),
        shared_bytes: attribute(DeviceAttribute::MaxSharedMemoryPerBlock)?
            .max(opt_in_bytes.unsigned_abs()),
        driver,
    };
    Ok((device, info))
}

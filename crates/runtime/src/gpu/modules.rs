//! Hands PTX to the driver, which compiles it for the card, and launches its kernels.

use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

use cust::error::CudaError;
use cust::module::Module;
use cust::sys::{self, CUfunction_attribute, CUjit_option};
use warpsmith_device::Launch;
use warpsmith_device::kernel::{Arch, KernelInfo};

use super::{Gpu, describe_raw};
use crate::{Error, Ptx, Result};

/// A kernel must ask for any shared memory beyond this.
const DEFAULT_SHARED_BYTES: u32 = 48 << 10;

/// Compiling a module takes tenths of a second, so each waits for its first launch.
pub struct Modules {
    ptx: Option<Ptx>,
    loaded: Mutex<Vec<(Arch, Arc<Module>)>>,
}

impl Modules {
    pub fn new(ptx: Ptx) -> Self {
        Self { ptx: Some(ptx), loaded: Mutex::default() }
    }

    pub fn foreign(gpu: &Gpu, arch: Arch, ptx: &str) -> Result<Self> {
        Ok(Self { ptx: None, loaded: Mutex::new(vec![(arch, load(gpu, arch, ptx)?.into())]) })
    }

    pub fn module_of(&self, gpu: &Gpu, kernel: &KernelInfo) -> Result<Arc<Module>> {
        let &KernelInfo { name, arch, .. } = kernel;
        gpu.info.check_runs(name, arch)?;
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, module)) = loaded.iter().find(|(other, _)| *other == arch) {
            return Ok(module.clone());
        }
        let ptx = self.ptx.and_then(|ptx| ptx.module(arch));
        let module = Arc::new(load(gpu, arch, ptx.ok_or(Error::NoPtx { kernel: name, arch })?)?);
        loaded.push((arch, module.clone()));
        Ok(module)
    }

    /// # Safety
    /// `args` must point to the kernel's parameters, and meet its conditions.
    pub unsafe fn launch(
        &self,
        gpu: &Gpu,
        kernel: &KernelInfo,
        Launch { grid, block }: Launch,
        args: &[*mut c_void],
    ) -> Result<()> {
        let &KernelInfo { name, arch, .. } = kernel;
        let module = self.module_of(gpu, kernel)?;
        let launched = gpu.call("launch a kernel", || {
            let function = match module.get_function(name) {
                Err(CudaError::NotFound) => return Ok(false),
                other => other?,
            };
            let shared_bytes = kernel.shared_bytes();
            if shared_bytes > DEFAULT_SHARED_BYTES {
                let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                // SAFETY: the function is loaded. If this fails, so does the launch.
                unsafe { sys::cuFuncSetAttribute(function.to_raw(), limit, shared_bytes as i32) };
            }
            let (grid, block) = ((grid.x, grid.y, grid.z), (block.x, block.y, block.z));
            // SAFETY: the caller's promise.
            unsafe { gpu.stream.launch(&function, grid, block, shared_bytes, args) }.map(|()| true)
        })?;
        if launched { Ok(()) } else { Err(Error::NoPtx { kernel: name, arch }) }
    }
}

fn load(gpu: &Gpu, arch: Arch, ptx: &str) -> Result<Module> {
    let rejected = |(reason, log)| Error::PtxRejected { arch, reason, log };
    let ptx = CString::new(ptx).map_err(|error| rejected((error.to_string(), String::new())))?;
    let module = gpu.call("load a module", || match Module::from_ptx_cstr(&ptx, &[]) {
        Ok(module) => gpu.panic_slot.connect(&module).map(|()| Ok(module)),
        // cust has no name for PTX that is too new for the driver.
        Err(CudaError::InvalidPtx | CudaError::InvalidImage | CudaError::NoBinaryForGpu)
        | Err(CudaError::UnknownError) => Ok(Err(explain_rejection(&ptx))),
        Err(error) => Err(error),
    })?;
    module.map_err(rejected)
}

/// cust cannot ask for the compiler's log, so this has the driver fail once more, with one.
fn explain_rejection(ptx: &CStr) -> (String, String) {
    let mut log = vec![0u8; 8 << 10];
    let mut options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len() - 1)];
    let (options, values, mut module) =
        (options.as_mut_ptr(), values.as_mut_ptr(), ptr::null_mut());
    // SAFETY: both arrays have two entries, and the log is as long as the second value says.
    let result =
        unsafe { sys::cuModuleLoadDataEx(&mut module, ptx.as_ptr().cast(), 2, options, values) };
    let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
    let lines: Vec<_> = log.lines().map(|line| format!("  log: {line}")).collect();
    (describe_raw(result), lines.join("\n"))
}

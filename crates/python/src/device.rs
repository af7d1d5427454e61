//! Devices and plans. Whatever may wait lets go of the GIL.

use std::sync::{Arc, Mutex, PoisonError};
use std::{array, mem, process, ptr};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use warpsmith::{Arithmetic, Card, Workspace};
use warpsmith_base::with_value_type;

use crate::error::exception;
use crate::product::{Addresses, Memory, Product};

/// A GPU, the emulator or the CPU.
#[pyclass(frozen, module = "warpsmith._native")]
pub struct Device(warpsmith::Device);

#[pymethods]
impl Device {
    #[staticmethod]
    fn gpu(py: Python, ordinal: u32) -> PyResult<Self> {
        py.detach(|| warpsmith::Device::gpu(ordinal)).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn auto(py: Python) -> PyResult<Self> {
        py.detach(warpsmith::Device::auto).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn cpu() -> Self {
        Self(warpsmith::Device::cpu())
    }

    #[staticmethod]
    fn emulator() -> Self {
        Self(warpsmith::Device::emulator_as(Card::H100))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// Computes a product whose operands are in the host's memory, and waits for it.
    fn compute(
        &self,
        py: Python,
        product: Product,
        addresses: Addresses,
        max_memory: Option<usize>,
    ) -> PyResult<()> {
        let device = self.0.with_max_memory(max_memory.unwrap_or(usize::MAX));
        let compute = || {
            with_value_type!(product.dtype, T => {
                // SAFETY: the caller holds the arrays.
                let (gemm, d) = unsafe { product.views::<T>(Memory::Host, addresses) }?;
                device.compute(gemm, d)
            })
        };
        // A device's pipeline has threads of its own, which would starve a pool that they were part of.
        let cores = (device.name() == "CPU").then(cores_of_this_process).transpose()?;
        py.detach(|| cores.map_or_else(compute, |cores| cores.install(compute))).map_err(exception)
    }

    /// For operands in the GPU's memory, each so many bytes past a multiple of 16. One that `is_lean` neither
    /// splits the operands nor takes their remainders, and so needs next to no workspace.
    fn plan(
        &self,
        py: Python,
        product: Product,
        offsets: Addresses,
        is_lean: bool,
    ) -> PyResult<Plan> {
        let arithmetic = if is_lean { Arithmetic::Fma } else { Arithmetic::Fastest };
        let far_apart = array::from_fn(|nth| ((nth + 1) << 56) + offsets[nth]);
        let plan = py.detach(|| {
            with_value_type!(product.dtype, T => {
                // SAFETY: a plan reads no memory.
                let (gemm, d) = unsafe { product.views::<T>(Memory::Gpu, far_apart) }?;
                self.0.with_arithmetic(arithmetic).plan(gemm, &d)
            })
        });
        Ok(Plan { plan: plan.map_err(exception)?, product, device: self.0.clone() })
    }
}

/// The launches of one product.
#[pyclass(frozen, module = "warpsmith._native")]
pub struct Plan {
    plan: warpsmith::Plan,
    product: Product,
    device: warpsmith::Device,
}

#[pymethods]
impl Plan {
    #[getter]
    fn kernel(&self) -> &str {
        self.plan.kernel()
    }

    #[getter]
    fn workspace_bytes(&self) -> usize {
        self.plan.workspace_bytes()
    }

    /// Queues it on a `stream`. With none, it runs on the device's own, and is waited for.
    fn run(
        &self,
        py: Python,
        addresses: Addresses,
        workspace: u64,
        stream: Option<usize>,
    ) -> PyResult<()> {
        let run = || {
            // SAFETY: the caller holds the arrays, whose allocator frees them in the order of that stream.
            with_value_type!(self.product.dtype, T => unsafe {
                let (gemm, d) = self.product.views::<T>(Memory::Gpu, addresses)?;
                let workspace = &mut Workspace::from_raw(workspace, self.workspace_bytes())?;
                match stream.map(ptr::with_exposed_provenance_mut) {
                    Some(stream) => self.plan.run_on(stream, gemm, d, workspace),
                    None => self.plan.run(gemm, d, workspace).and(self.device.synchronize()),
                }
            })
        };
        py.detach(run).map_err(exception)
    }
}

/// `multiprocessing` forks, and a child has none of its parent's threads. In rayon's global pool it would
/// wait for them for ever.
fn cores_of_this_process() -> PyResult<Arc<ThreadPool>> {
    // Only a holder of the GIL locks it, so it is never locked during a fork.
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, own)) = pool.as_ref().filter(|(owner, _)| *owner == process::id()) {
        return Ok(own.clone());
    }
    let no_threads = |error| PyRuntimeError::new_err(format!("cannot start threads: {error}"));
    let own = Arc::new(ThreadPoolBuilder::new().build().map_err(no_threads)?);
    mem::forget(pool.replace((process::id(), own.clone())));
    Ok(own)
}

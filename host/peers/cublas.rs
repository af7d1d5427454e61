//! cuBLAS SGEMM, in its default mode: f32 arithmetic throughout.

use std::ffi::{c_int, c_void};
use std::ptr;

use libloading::Library;
use warpsmith_device::Launch;
use warpsmith_runtime::Device;

use super::Peer;
use crate::Result;
use crate::job::Operands;

type Handle = *mut c_void;
type Create = unsafe extern "system" fn(*mut Handle) -> c_int;
type Destroy = unsafe extern "system" fn(Handle) -> c_int;
type SetStream = unsafe extern "system" fn(Handle, *mut c_void) -> c_int;
#[rustfmt::skip]
type Sgemm = unsafe extern "system" fn(
    Handle, c_int, c_int,          // whether to transpose A and B
    c_int, c_int, c_int,           // m, n, k
    &f32, usize, c_int, usize, c_int, // alpha, A and its stride, B and its stride
    &f32, usize, c_int,            // beta, C and its stride
) -> c_int;

pub struct Cublas {
    handle: Handle,
    sgemm: Sgemm,
    destroy: Destroy,
    /// Keeps the handle's context and stream alive.
    device: Device,
}

// SAFETY: a handle may be used from any thread.
unsafe impl Send for Cublas {}

pub fn library() -> Option<&'static Library> {
    super::open_library(if cfg!(windows) {
        &["cublas64_13.dll", "cublas64_12.dll", "cublas64_11.dll"]
    } else {
        &["libcublas.so.13", "libcublas.so.12", "libcublas.so.11"]
    })
}

impl Cublas {
    pub fn open(device: &Device) -> Option<Self> {
        let (library, stream) = (library()?, device.raw_stream().ok()??);
        // SAFETY: these are the functions' signatures, and the GPU's context is current.
        unsafe {
            let create = library.get::<Create>(c"cublasCreate_v2").ok()?;
            let set_stream = library.get::<SetStream>(c"cublasSetStream_v2").ok()?;
            let sgemm = *library.get(c"cublasSgemm_v2").ok()?;
            let destroy = *library.get(c"cublasDestroy_v2").ok()?;
            let mut handle = ptr::null_mut();
            if create(&mut handle) != 0 {
                return None;
            }
            let cublas = Self { handle, sgemm, destroy, device: device.clone() };
            (set_stream(handle, stream) == 0).then_some(cublas)
        }
    }
}

impl Peer for Cublas {
    fn name(&self) -> &'static str {
        "cuBLAS SGEMM"
    }

    fn queue(&self, Operands { a, b, c }: &mut Operands, _: Launch) -> Result<()> {
        let [m, n, k] = [c.rows(), c.cols(), a.cols()].map(|side| side as c_int);
        let [a, b, c] = [a, b, c].map(|matrix| matrix.buffer().address());
        self.device.raw_stream()?;
        // cuBLAS is column-major, so it sees each matrix transposed, and computes C' = B' * A'.
        // SAFETY: the buffers hold matrices of these sizes, and the handle uses their queue.
        match unsafe { (self.sgemm)(self.handle, 0, 0, n, m, k, &1.0, b, n, a, k, &0.0, c, n) } {
            0 => Ok(()),
            status => {
                let reason = format!("status {status}");
                Err(warpsmith_runtime::Error::Driver { action: "run cuBLAS", reason }.into())
            }
        }
    }
}

impl Drop for Cublas {
    fn drop(&mut self) {
        if self.device.raw_stream().is_ok() {
            // SAFETY: the handle is live, and its context is current.
            unsafe { (self.destroy)(self.handle) };
        }
    }
}

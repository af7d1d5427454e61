//! cuBLAS in its default mode: SGEMM for f32, and for 16 bits GemmEx with sums in f32. And
//! GemmEx with leave to round f32 inputs to TF32, which is what people turn on for speed.

use std::ffi::{c_int, c_void};
use std::ptr;

use libloading::Library;
use warpsmith_base::Dtype;
use warpsmith_ops::Shape;
use warpsmith_runtime::{Buffer, Device};

use super::baseline::Baseline;
use crate::error::Result;
use crate::operands::Operands;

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
#[rustfmt::skip]
type GemmEx = unsafe extern "system" fn(
    Handle, c_int, c_int, c_int, c_int, c_int, &f32, // as for SGEMM, up to alpha
    usize, c_int, c_int, usize, c_int, c_int,        // A and B, each with its type and stride
    &f32, usize, c_int, c_int,                       // beta, and C with its type and stride
    c_int, c_int,                                    // the type of the sums, and the algorithm
) -> c_int;

pub const SGEMM: &str = "cuBLAS SGEMM";
pub const TF32: &str = "cuBLAS TF32";

const F32: c_int = 0;
const F16: c_int = 2;
const BF16: c_int = 14;
const SUMS_IN_F32: c_int = 68;
const PRODUCTS_IN_TF32: c_int = 77;
const BEST_ALGORITHM: c_int = -1;

pub struct Cublas {
    shape: Shape,
    dtype: Dtype,
    rounds_to_tf32: bool,
    gemm_ex: GemmEx,
    handle: Handle,
    sgemm: Sgemm,
    destroy: Destroy,
    /// Keeps the handle's context and stream alive.
    device: Device,
}

// SAFETY: a handle may be used from any thread.
unsafe impl Send for Cublas {}

pub fn library() -> Option<&'static Library> {
    super::libraries::open(if cfg!(windows) {
        &["cublas64_13.dll", "cublas64_12.dll", "cublas64_11.dll"]
    } else {
        &["libcublas.so.13", "libcublas.so.12", "libcublas.so.11"]
    })
}

pub fn name(dtype: Dtype) -> &'static str {
    if dtype == Dtype::F32 { SGEMM } else { "cuBLAS GemmEx" }
}

impl Cublas {
    pub fn open(device: &Device, shape: Shape, dtype: Dtype) -> Option<Self> {
        let (library, stream) = (library()?, device.raw_stream().ok()??);
        // SAFETY: these are the functions' signatures, and the GPU's context is current.
        unsafe {
            let create = library.get::<Create>(c"cublasCreate_v2").ok()?;
            let set_stream = library.get::<SetStream>(c"cublasSetStream_v2").ok()?;
            let sgemm = *library.get(c"cublasSgemm_v2").ok()?;
            let gemm_ex = *library.get(c"cublasGemmEx").ok()?;
            let destroy = *library.get(c"cublasDestroy_v2").ok()?;
            let mut handle = ptr::null_mut();
            if create(&mut handle) != 0 {
                return None;
            }
            let cublas = Self {
                shape,
                dtype,
                rounds_to_tf32: false,
                gemm_ex,
                handle,
                sgemm,
                destroy,
                device: device.clone(),
            };
            (set_stream(handle, stream) == 0).then_some(cublas)
        }
    }

    pub fn in_tf32(mut self) -> Self {
        self.rounds_to_tf32 = true;
        self
    }
}

impl Baseline for Cublas {
    fn name(&self) -> &'static str {
        if self.rounds_to_tf32 { TF32 } else { name(self.dtype) }
    }

    fn queue(&mut self, operands: &mut Operands) -> Result<()> {
        let [m, n, k] = [self.shape.m, self.shape.n, self.shape.k].map(|side| side as c_int);
        let ([a, b, c], handle) =
            ([&operands.a, &operands.b, &operands.c].map(Buffer::address), self.handle);
        let (element, arithmetic) = match self.dtype {
            Dtype::F32 => (F32, PRODUCTS_IN_TF32),
            Dtype::F16 => (F16, SUMS_IN_F32),
            Dtype::Bf16 => (BF16, SUMS_IN_F32),
        };
        self.device.raw_stream()?;
        // cuBLAS is column-major, so it sees each matrix transposed, and computes C' = B' * A'.
        #[rustfmt::skip]
        // SAFETY: the buffers hold matrices of these sizes and types, and the handle uses their
        // queue.
        let status = unsafe {
            if self.name() == SGEMM {
                (self.sgemm)(handle, 0, 0, n, m, k, &1.0, b, n, a, k, &0.0, c, n)
            } else {
                (self.gemm_ex)(
                    handle, 0, 0, n, m, k, &1.0, b, element, n, a, element, k, &0.0, c, element, n,
                    arithmetic, BEST_ALGORITHM,
                )
            }
        };
        match status {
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

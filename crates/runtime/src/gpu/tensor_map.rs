//! Has the driver encode a tensor map. The call is newer than cust, so it is looked up by name.

use std::ffi::c_int;
use std::sync::{Arc, LazyLock};

use super::Gpu;
use super::driver::driver_call;
use crate::{Error, Result};

/// The driver's form of a tensor map, which only the copy engine reads.
pub type Descriptor = [u64; 16];

#[repr(C, align(128))]
struct Aligned(Descriptor);

#[rustfmt::skip]
type Encode = unsafe extern "system" fn(
    &mut Aligned, c_int, u32, usize, // the result, the elements' type, the rank, the address
    &[u64; 2], &[u64; 1],            // the sides, columns first, and the bytes from row to row
    &[u32; 2], &[u32; 2],            // the tile's sides, and the steps between its elements
    c_int, c_int, c_int, c_int,      // interleave, swizzle, L2 promotion, fill
) -> c_int;

// SAFETY: that is the function's signature.
static ENCODE: LazyLock<Option<Encode>> =
    LazyLock::new(|| unsafe { driver_call(c"cuTensorMapEncodeTiled") });

/// Both sizes are (rows, columns).
pub struct TileLayout {
    pub size: (usize, usize),
    pub tile: (usize, usize),
    pub element_bytes: usize,
    pub swizzle: usize,
}

impl TileLayout {
    pub fn describe(&self, gpu: &Arc<Gpu>, address: usize) -> Result<Descriptor> {
        let failed = |reason| Error::Driver { action: "make a tensor map", reason };
        let Self { size: (rows, cols), tile, element_bytes, swizzle } = *self;
        // The driver's codes for unsigned integers of that size, and for the swizzles.
        let element = if element_bytes == 8 { 4 } else { element_bytes.ilog2() as c_int };
        let swizzle = (swizzle / 16).max(1).ilog2() as c_int;
        let (sides, pitch) = ([cols as u64, rows as u64], [(cols * element_bytes) as u64]);
        let (tile, mut result) = ([tile.1 as u32, tile.0 as u32], Aligned([0; _]));
        let _entered = gpu.enter()?;
        let encode = ENCODE.ok_or_else(|| failed("that takes CUDA 12.0".into()))?;
        #[rustfmt::skip]
        // SAFETY: the driver checks every argument.
        let status = unsafe {
            encode(&mut result, element, 2, address, &sides, &pitch, &tile, &[1; 2], 0, swizzle, 0, 0)
        };
        if status == 0 { Ok(result.0) } else { Err(failed(format!("error {status}"))) }
    }
}

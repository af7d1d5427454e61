//! The host's side of a kernel's `TensorMap`.

use bytemuck::Pod;
use warpsmith_device::Matrix;
use warpsmith_device::hopper::tensor_map::TensorMap;
use warpsmith_device::kernel::RawTensorMap;

use crate::args::Loan;
use crate::gpu::{Descriptor, TileLayout};
use crate::{Arg, Device, DeviceMatrix, Error, Result};

/// A matrix, described to the copy engine. Pass a reference to it for a `TensorMap`. It borrows the
/// matrix, whose memory in turn is freed only after the work that is queued on it.
pub struct DeviceTensorMap<'a, T, const ROWS: usize, const COLS: usize, const SWIZZLE: usize> {
    matrix: &'a DeviceMatrix<T>,
    /// The emulator reads none.
    descriptor: Descriptor,
}

impl Device {
    /// Describes `matrix`, whose rows must be a multiple of 16 bytes long, for copies of tiles.
    /// That is quick, and does not wait for the device.
    pub fn tensor_map<'a, T: Pod, const ROWS: usize, const COLS: usize, const SWIZZLE: usize>(
        &self,
        matrix: &'a DeviceMatrix<T>,
    ) -> Result<DeviceTensorMap<'a, T, ROWS, COLS, SWIZZLE>> {
        const {
            let row_bytes = COLS * size_of::<T>();
            assert!(matches!(size_of::<T>(), 1 | 2 | 4 | 8), "elements have 1, 2, 4 or 8 bytes");
            assert!(matches!((ROWS, COLS), (1..=256, 1..=256)), "a tile's sides are 1 to 256");
            assert!(row_bytes.is_multiple_of(16), "a tile's rows are multiples of 16 bytes");
            let is_row = matches!(SWIZZLE, 32 | 64 | 128) && SWIZZLE == row_bytes;
            assert!(SWIZZLE == 0 || is_row, "a swizzle spans a row of 32, 64 or 128 bytes");
        }
        let (rows, cols, element_bytes) = (matrix.rows(), matrix.cols(), size_of::<T>());
        let is_fit = |side| (1..=i32::MAX as usize).contains(&side);
        if !(is_fit(rows) && is_fit(cols) && (cols * element_bytes).is_multiple_of(16)) {
            return Err(Error::UnfitForTensorMap { rows, cols, element_bytes });
        }
        if !matrix.buffer().is_on(self) {
            return Err(Error::ForeignMemory);
        }
        let layout =
            TileLayout { size: (rows, cols), tile: (ROWS, COLS), element_bytes, swizzle: SWIZZLE };
        let describe = |gpu| layout.describe(gpu, matrix.buffer().address());
        Ok(DeviceTensorMap { matrix, descriptor: self.as_gpu().map_or(Ok([0; _]), describe)? })
    }
}

// SAFETY: it borrows its matrix as a `Matrix` argument would, and the descriptor is that matrix's.
unsafe impl<T: Pod, const ROWS: usize, const COLS: usize, const SWIZZLE: usize>
    Arg<TensorMap<T, ROWS, COLS, SWIZZLE>> for &DeviceTensorMap<'_, T, ROWS, COLS, SWIZZLE>
{
    fn to_raw(&self) -> RawTensorMap {
        let matrix = Arg::<Matrix<T>>::to_raw(&self.matrix);
        RawTensorMap { descriptor: self.descriptor, address: 0, matrix }
    }

    fn loan(&self) -> Option<Loan<'_>> {
        Arg::<Matrix<T>>::loan(&self.matrix)
    }
}

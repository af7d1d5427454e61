//! Where the slices of a product leave their sums.

use warpsmith_device::Launch;
use warpsmith_kernels::matmul::block_sliced::{ADDING_BLOCK, Slices, add_layers};
use warpsmith_runtime::{Bytes, Device, DeviceMatrix, Result};

use crate::matrix::Size;
use crate::problem::Shape;

/// A row for each layer, if there are several. A single layer is C itself.
pub struct Layers(Option<DeviceMatrix<f32>>);

impl Layers {
    fn size(Shape { m, n, .. }: Shape, slices: Slices) -> Option<Size> {
        (slices.count > 1).then(|| Size::new(slices.count, m * n))
    }

    pub fn bytes(shape: Shape, slices: Slices) -> Bytes {
        Self::size(shape, slices).map_or(Bytes(0), Size::bytes)
    }

    pub fn alloc(device: &Device, shape: Shape, slices: Slices) -> Result<Self> {
        let alloc = |size: Size| device.alloc_matrix(size.rows, size.cols);
        Ok(Self(Self::size(shape, slices).map(alloc).transpose()?))
    }

    /// Queues `fill`, and then what it takes to have the sum of the layers in `c`.
    pub fn gather(
        &mut self,
        device: &Device,
        c: &mut DeviceMatrix<f32>,
        fill: impl FnOnce(&mut DeviceMatrix<f32>) -> Result<()>,
    ) -> Result<()> {
        let Some(layers) = &mut self.0 else { return fill(c) };
        fill(layers)?;
        device.launch::<add_layers>(Launch::per_element(layers.cols(), ADDING_BLOCK), (&*layers, c))
    }
}

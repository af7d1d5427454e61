//! Where the slices of a split-K product leave their partial results.

use warpsmith_base::Size;
use warpsmith_device::Launch;
use warpsmith_kernels::matmul::collective::split_k::{REDUCTION_BLOCK, Slices, add_layers};
use warpsmith_runtime::{Device, DeviceMatrix, Result};

use crate::task::Shape;
use crate::workspace::{Reservations, Slot, Workspace};

/// A row for each partial result, if there are several. A single one is C itself.
#[derive(Clone, Copy)]
pub struct Partials(Option<(Slot<f32>, Size)>);

impl Partials {
    pub fn reserve(
        Shape { m, n, .. }: Shape,
        slices: Slices,
        workspace: &mut Reservations,
    ) -> Self {
        let size = (slices.count > 1).then(|| Size::new(slices.count, m * n));
        Self(size.map(|size| (workspace.reserve(size.cells()), size)))
    }

    /// Queues `fill`, and then what it takes to have the sum of the partial results in `c`.
    pub fn reduce(
        self,
        (device, workspace): (&Device, Workspace),
        c: &mut DeviceMatrix<f32>,
        fill: impl FnOnce(&mut DeviceMatrix<f32>) -> Result<()>,
    ) -> Result<()> {
        let Some((slot, size)) = self.0 else { return fill(c) };
        let mut partials = workspace.matrix(slot, size)?;
        fill(&mut partials)?;
        let launch = Launch::per_element(size.cols, REDUCTION_BLOCK);
        device.launch::<add_layers>(launch, (&partials, c))
    }
}

//! What `split_prepare` fills: in the workspace of a product, or in the memory of a prepared operand.

use warpsmith_base::Size;
use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_kernels::matmul::split::format::{Format, Fp16x3};
use warpsmith_kernels::matmul::split::lines::{DetailWords, SummaryWords};
use warpsmith_kernels::matmul::split::mma::SPLIT_K;
use warpsmith_kernels::matmul::split::packed::{Layout, TILE};
use warpsmith_kernels::matmul::split::prepare::{self, split_prepare, split_prepare_short};
use warpsmith_kernels::matmul::split::slice::Partition;
use warpsmith_kernels::matmul::split::{status, zero_steps};
use warpsmith_runtime::{Buffer, Bytes, Device, Result};

use super::batches::{Input, input};
use crate::layout::MatrixLayout;
use crate::workspace::{Reservations, Slot, Workspace};

/// The slots of the lines of one partition.
#[derive(Clone, Copy)]
pub struct PackedLines {
    pub partition: Partition,
    pub packed: Slot<Octet>,
    pub summaries: Slot<SummaryWords>,
    pub details: Slot<DetailWords>,
    pub zero_steps: Slot<u32>,
    pub status: Slot<u32>,
}

/// What a product reads of a prepared operand. All are empty if it has none.
pub struct Prepared {
    pub packed: Buffer<Octet>,
    summaries: Buffer<SummaryWords>,
    details: Buffer<DetailWords>,
}

impl PackedLines {
    /// With room for pieces in format `F`.
    pub fn reserve<F: Format>(partition: Partition, from: &mut Reservations) -> Self {
        let (lines, depth) = (partition.lines.saturating_mul(partition.products), partition.depth);
        Self {
            partition,
            packed: from.reserve(Layout::<F>::new(depth).len(lines) as u128),
            summaries: from.reserve(lines as u128),
            details: from.reserve(2 * lines as u128),
            zero_steps: from
                .reserve((lines / TILE) as u128 * zero_steps::words_per_tile(depth) as u128),
            status: from.reserve(status::WORDS as u128),
        }
    }

    /// Those of a prepared operand, which is packed as the A of a product with no B, and their size.
    pub fn of_prepared(Size { rows, cols }: Size) -> (Self, Bytes) {
        let (partition, mut memory) =
            (Partition::new(1, (rows, 0), SPLIT_K.slices(cols, 1)), Reservations::default());
        (Self::reserve::<Fp16x3>(partition, &mut memory), memory.bytes())
    }

    /// Fills the `memory` of a prepared operand from its `values`.
    ///
    /// # Safety
    /// The memory must be as long as [`of_prepared`](Self::of_prepared) says.
    pub unsafe fn prepare_alone(
        (device, memory): (&Device, Workspace),
        values: &Buffer<f32>,
        layout: MatrixLayout,
    ) -> Result<()> {
        let no_columns = MatrixLayout::dense(Size::new(layout.size.cols, 0), layout.dtype);
        let inputs = (input(values, layout)?, input(values, no_columns)?);
        // SAFETY: the partition is that of these two.
        unsafe {
            Self::of_prepared(layout.size).0.prepare(
                (device, memory),
                inputs,
                &Prepared::none(memory),
            )
        }
    }

    /// The function that fills them.
    pub fn function(&self) -> KernelInfo {
        if prepare::is_short(self.partition) {
            split_prepare_short::INFO
        } else {
            split_prepare::INFO
        }
    }

    /// Queues that.
    ///
    /// # Safety
    /// The partition must be that of `a` and `b`, and of what is `prepared`.
    pub unsafe fn prepare(
        &self,
        (device, memory): (&Device, Workspace),
        (a, b): (Input, Input),
        prepared: &Prepared,
    ) -> Result<()> {
        let launch = prepare::launch(self.partition);
        let args = (
            a,
            b,
            self.partition,
            &prepared.summaries,
            &prepared.details,
            &mut memory.get(self.packed),
            &mut memory.get(self.summaries),
            &mut memory.get(self.details),
            &mut memory.get(self.zero_steps),
            &mut memory.get(self.status),
        );
        // SAFETY: the caller's promise.
        unsafe {
            match prepare::is_short(self.partition) {
                true => device.launch_unchecked::<split_prepare_short>(launch, args),
                false => device.launch_unchecked::<split_prepare>(launch, args),
            }
        }
    }

    /// Views the `memory` that these slots are in.
    pub fn in_memory(&self, memory: Workspace) -> Prepared {
        Prepared {
            packed: memory.get(self.packed),
            summaries: memory.get(self.summaries),
            details: memory.get(self.details),
        }
    }
}

impl Prepared {
    /// Empty buffers on the device that `any` memory is on.
    pub fn none(any: Workspace) -> Self {
        Self {
            packed: any.get(Slot::EMPTY),
            summaries: any.get(Slot::EMPTY),
            details: any.get(Slot::EMPTY),
        }
    }
}

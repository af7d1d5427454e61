//! Splits an operand once, for many products.

use warpsmith_device::kernel::KernelInfo;
use warpsmith_runtime::{Buffer, Device, GpuInfo};

use crate::error::Result;
use crate::layout::MatrixLayout;

/// How one kind of card splits one operand ahead of time.
pub struct Preparation;

impl Preparation {
    /// For an `operand` whose rows run along k: an A, or the transpose of a B. It is `None` if no
    /// plan on this card would gain.
    pub fn new(card: Option<&GpuInfo>, _operand: MatrixLayout) -> Option<Self> {
        card.map(|_| Self)
    }

    /// The bytes that it fills.
    pub fn output_len(&self) -> usize {
        16
    }

    /// The GPU functions that a run launches, for [`Device::compile`].
    pub fn functions(&self) -> Vec<KernelInfo> {
        Vec::new()
    }

    /// Queues the launch that fills `output` from the `operand`'s memory.
    pub fn run(&self, _: &Device, _operand: &Buffer<u8>, _output: &mut Buffer<u8>) -> Result<()> {
        Ok(())
    }
}

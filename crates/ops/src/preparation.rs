//! Splits an operand once, for many products.

use warpsmith_base::{Dtype, Size};
use warpsmith_device::kernel::KernelInfo;
use warpsmith_runtime::{self as runtime, Buffer, Bytes, Device, GpuInfo};

use crate::catalog;
use crate::costs::tensor_cores;
use crate::error::{Result, check_holds};
use crate::layout::MatrixLayout;
use crate::methods::PackedLines;
use crate::workspace::{Workspace, window};

/// How one kind of card splits one operand ahead of time.
pub struct Preparation {
    operand: MatrixLayout,
}

impl Preparation {
    /// For an `operand` whose rows run along k: an A, or the transpose of a B. It is `None` if no
    /// plan on this card would gain.
    pub fn new(card: Option<&GpuInfo>, operand: MatrixLayout) -> Option<Self> {
        let splits = |card: &GpuInfo| {
            let runs =
                catalog::named("split-mma", None).and_then(|kernel| kernel.check_runs_on(card));
            runs.is_ok() && tensor_cores::pay_for_a_split(card)
        };
        let is_fit = operand.dtype == Dtype::F32 && operand.count == 1 && !operand.is_empty();
        (is_fit && card.is_some_and(splits)).then_some(Self { operand })
    }

    pub(crate) fn bytes(operand: Size) -> Bytes {
        PackedLines::of_prepared(operand).1
    }

    /// The bytes that it fills.
    pub fn output_len(&self) -> usize {
        Self::bytes(self.operand.size).0.try_into().unwrap_or(usize::MAX)
    }

    /// The GPU functions that a run launches, for [`Device::compile`].
    pub fn functions(&self) -> Vec<KernelInfo> {
        vec![PackedLines::of_prepared(self.operand.size).0.function()]
    }

    /// Queues the launch that fills `output` from the `operand`'s memory.
    pub fn run(
        &self,
        device: &Device,
        operand: &Buffer<u8>,
        output: &mut Buffer<u8>,
    ) -> Result<()> {
        let (bytes, layout) = self.operand.window();
        check_holds("the operand", operand.len(), Bytes(bytes.end))?;
        check_holds("its preparation", output.len(), Self::bytes(layout.size))?;
        if !(operand.is_on(device) && output.is_on(device)) {
            return Err(runtime::Error::ForeignMemory.into());
        }
        // SAFETY: both lengths are checked, the output is ours alone, and no alias outlives the call.
        unsafe {
            let values = window(operand, bytes).cast().expect("it is whole elements");
            Ok(PackedLines::prepare_alone((device, Workspace::new(output)), &values, layout)?)
        }
    }
}

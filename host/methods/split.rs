//! `split-mma` and `split-wgmma`: the preparation, the survey, and the tiers.

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_device::{Dim3, Launch};
use warpsmith_kernels::matmul::block_sliced::{Slices, add_layers};
use warpsmith_kernels::matmul::split::format::{Bf16x6, Format, Fp16x3, Tier};
use warpsmith_kernels::matmul::split::lines::{DetailWords, SummaryWords};
use warpsmith_kernels::matmul::split::mma::{self, split_mma, split_mma_bf16};
use warpsmith_kernels::matmul::split::packed::{Layout, STEP, TILE};
use warpsmith_kernels::matmul::split::prepare::{self, split_prepare};
use warpsmith_kernels::matmul::split::repair::{self, split_repair};
use warpsmith_kernels::matmul::split::slice::Partition;
use warpsmith_kernels::matmul::split::status::{self, Survey, Uncertified, Verdict};
use warpsmith_kernels::matmul::split::survey::{self, split_survey};
use warpsmith_kernels::matmul::split::wgmma::{self, split_wgmma, split_wgmma_bf16};
use warpsmith_kernels::matmul::split::zero_steps;
use warpsmith_runtime::{Buffer, Bytes, Device, DeviceMatrix, Result};

use super::layers::Layers;
use super::{Call, Method, shape_of, sms};
use crate::breakdown::Breakdown;
use crate::costs::Costs;
use crate::operands::{AnyOperands, Operands};
use crate::problem::{Shape, Task};

/// Which kernels multiply the pieces.
#[derive(Clone, Copy)]
pub enum Split {
    Mma,
    Wgmma,
}

impl Split {
    fn costs(self) -> &'static Costs {
        Costs::of(match self {
            Self::Mma => "split-mma",
            Self::Wgmma => "split-wgmma",
        })
    }

    fn slices(self, task: Task, sms: u32) -> Slices {
        self.costs().best_slices(shape_of(task), sms)
    }
}

impl Method for Split {
    fn info(&self) -> KernelInfo {
        match self {
            Self::Mma => split_mma::INFO,
            Self::Wgmma => split_wgmma::INFO,
        }
    }

    fn helpers(&self) -> &[KernelInfo] {
        const fn with(second_tier: KernelInfo) -> [KernelInfo; 5] {
            [
                split_prepare::INFO,
                split_survey::INFO,
                split_repair::INFO,
                second_tier,
                add_layers::INFO,
            ]
        }
        match self {
            Self::Mma => const { &with(split_mma_bf16::INFO) },
            Self::Wgmma => const { &with(split_wgmma_bf16::INFO) },
        }
    }

    fn launch(&self, task: Task, sms: u32, _: Option<Dim3>) -> Launch {
        let (Shape { m, n, .. }, slices) = (shape_of(task), self.slices(task, sms));
        match self {
            Self::Mma => mma::SLICING.launch(m, n, slices),
            Self::Wgmma => wgmma::launch(m, n, slices, sms),
        }
    }

    fn scratch_bytes(&self, task: Task, sms: u32) -> Bytes {
        let (shape, slices) = (shape_of(task), self.slices(task, sms));
        Lengths::new(shape, slices).bytes() + Layers::bytes(shape, slices)
    }

    fn prepare(&self, device: &Device, task: Task) -> Result<Box<dyn Call>> {
        let (shape, slices) = (shape_of(task), self.slices(task, sms(device)));
        Ok(Box::new(SplitCall {
            product: *self,
            shape,
            partition: Partition::new(shape.m, shape.n, slices),
            layers: Layers::alloc(device, shape, slices)?,
            workspace: Lengths::new(shape, slices).alloc(device)?,
        }))
    }
}

/// What the kernels of one call pass to each other.
struct Workspace {
    packed: Buffer<Octet>,
    summaries: Buffer<SummaryWords>,
    details: Buffer<DetailWords>,
    zero_steps: Buffer<u32>,
    status: Buffer<u32>,
    uncertified: Buffer<Uncertified>,
}

/// The lengths of the buffers of a [`Workspace`].
struct Lengths {
    packed: usize,
    lines: usize,
    zero_steps: usize,
    uncertified: usize,
}

impl Lengths {
    fn new(Shape { m, n, .. }: Shape, slices: Slices) -> Self {
        let lines = Partition::new(m, n, slices).lines.saturating_mul(slices.count);
        Self {
            // The bf16 pieces, which are more, take the place of the fp16 ones.
            packed: Layout::<Bf16x6>::new(slices.depth).len(lines),
            lines,
            zero_steps: (lines / TILE).saturating_mul(zero_steps::words_per_tile(slices.depth)),
            uncertified: status::most_repairs(m.saturating_mul(n).saturating_mul(slices.count)),
        }
    }

    fn bytes(&self) -> Bytes {
        Bytes::of::<Octet>(self.packed as u128)
            + Bytes::of::<(SummaryWords, [DetailWords; 2])>(self.lines as u128)
            + Bytes::of::<u32>(self.zero_steps as u128 + status::WORDS as u128)
            + Bytes::of::<Uncertified>(self.uncertified as u128)
    }

    fn alloc(&self, device: &Device) -> Result<Workspace> {
        Ok(Workspace {
            packed: device.alloc(self.packed)?,
            summaries: device.alloc(self.lines)?,
            details: device.alloc(self.lines.saturating_mul(2))?,
            zero_steps: device.alloc(self.zero_steps)?,
            status: device.alloc(status::WORDS)?,
            uncertified: device.alloc(self.uncertified)?,
        })
    }
}

struct SplitCall {
    product: Split,
    shape: Shape,
    partition: Partition,
    layers: Layers,
    workspace: Workspace,
}

impl Call for SplitCall {
    fn queue(&mut self, device: &Device, launch: Launch, operands: &mut AnyOperands) -> Result<()> {
        if launch.grid.count() == 0 {
            return Ok(());
        }
        let (Shape { m, n, k }, Operands { a, b, c }) = (self.shape, operands.typed::<f32>());
        assert_eq!((c.rows(), c.cols(), a.cols()), (m, n, k));
        let Self { product, partition, layers, workspace, .. } = self;
        layers.gather(device, c, |layers| {
            // SAFETY: `prepare` gave every buffer its length for these sides, and the launch is its own.
            unsafe { workspace.fill(layers, device, (*product, launch), (a, b, *partition)) }
        })
    }

    fn breakdown(&self) -> Result<Option<Breakdown>> {
        let (Shape { m, n, k }, Partition { slices, depth, .. }) = (self.shape, self.partition);
        let (kernel, tile) =
            (self.product.costs().kernel, (self.product.costs().slicing)(k).tiling.tile);
        if m == 0 {
            return Ok(Some(Breakdown { kernel, ..Breakdown::of_nothing() }));
        }
        let Workspace { status, uncertified, .. } = &self.workspace;
        let words = status.to_vec()?;
        let word = |nth: usize| words[nth];
        let Verdict { tier, uncertified: count } = Verdict::read(word, uncertified.len());
        let skipped = |step: usize| {
            // The last slice may have steps beyond K, which are no part of the product.
            let (tiles, depth_used) =
                (m.div_ceil(tile.0) * n.div_ceil(tile.1), k.next_multiple_of(STEP).max(STEP));
            let beyond = tiles * (slices * depth - depth_used) / step;
            let skipped = status::skipped_steps(word, tier).saturating_sub(beyond);
            skipped as f64 / (tiles * depth_used / step) as f64
        };
        let base = Breakdown { kernel, ..Breakdown::default() };
        Ok(Some(match tier {
            Tier::Fp16x3 => {
                let skipped = skipped(Fp16x3::STEP);
                let fma = (1.0 - skipped) * count as f64 / (slices * m * n) as f64;
                let repaired = first_cells(uncertified, count)?;
                Breakdown { fp16x3: 1.0 - skipped - fma, fma, skipped, repaired, ..base }
            }
            Tier::Bf16x6 => {
                let skipped = skipped(Bf16x6::STEP);
                let is_second_attempt = Survey::read(word).first_tier() != tier;
                Breakdown { bf16x6: 1.0 - skipped, skipped, is_second_attempt, ..base }
            }
            Tier::Fma => {
                Breakdown::of_plain(if slices > 1 { "block-sliced" } else { "pipelined" }, false)
            }
        }))
    }
}

/// The first so many cells of a `list`, in order.
fn first_cells(list: &Buffer<Uncertified>, count: usize) -> Result<Vec<(usize, usize)>> {
    let mut entries = vec![Uncertified::default(); count];
    list.read_start(&mut entries)?;
    let cell = |[_, row, col, _]: Uncertified| (row as usize, col as usize);
    let mut cells = Vec::from_iter(entries.into_iter().map(cell));
    cells.sort_unstable();
    Ok(cells)
}

impl Workspace {
    /// Queues all that it takes to fill the `layers`.
    ///
    /// # Safety
    /// The buffers and the `launch` must be those for this `partition` of A and B.
    unsafe fn fill(
        &mut self,
        layers: &mut DeviceMatrix<f32>,
        device: &Device,
        (product, launch): (Split, Launch),
        (a, b, partition): (&DeviceMatrix<f32>, &DeviceMatrix<f32>, Partition),
    ) -> Result<()> {
        let Self { packed, summaries, details, zero_steps, status, uncertified } = self;
        let (words, sms) = (partition.to_words(), sms(device));
        let args = (
            a,
            b,
            words,
            &mut *packed,
            &mut *summaries,
            &mut *details,
            &mut *zero_steps,
            &mut *status,
        );
        // SAFETY: the caller's promise.
        unsafe { device.launch_unchecked::<split_prepare>(prepare::launch(partition), args) }?;

        let (summaries, details) = (&*summaries, &*details);
        macro_rules! multiply {
            ($mma:ident, $wgmma:ident) => {{
                let (status, list, layers) = (&mut *status, &mut *uncertified, &mut *layers);
                let args =
                    (a, b, words, &*packed, summaries, details, &*zero_steps, status, list, layers);
                match product {
                    Split::Mma => device.launch_unchecked::<$mma>(launch, args),
                    Split::Wgmma => device.launch_unchecked::<$wgmma>(launch, args),
                }
            }};
        }
        // SAFETY: the caller's promise, and each kernel comes after those that fill what it reads.
        unsafe {
            let args = (a, b, words, &*packed, summaries, details, &mut *zero_steps, &mut *status);
            device.launch_unchecked::<split_survey>(survey::launch(sms), args)?;
            multiply!(split_mma, split_wgmma)?;
            let args = (
                a,
                b,
                words,
                &mut *packed,
                summaries,
                details,
                &*status,
                &*uncertified,
                &mut *layers,
            );
            device.launch_unchecked::<split_repair>(repair::launch(sms), args)?;
            multiply!(split_mma_bf16, split_wgmma_bf16)
        }
    }
}

//! `split-mma` and `split-wgmma`: the preparation, the survey, and the tiers.

use warpsmith_device::Launch;
use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_kernels::matmul::collective::split_k::add_layers;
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
use warpsmith_runtime::{Buffer, Device, DeviceMatrix, Result};

use super::method::{Call, Method, Request};
use super::partials::Partials;
use crate::breakdown::Breakdown;
use crate::costs::Costs;
use crate::task::Shape;
use crate::workspace::{Reservations, Slot, Workspace};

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

    fn plan(&self, request: &Request, workspace: &mut Reservations) -> Call {
        let (shape @ Shape { m, n, .. }, sms, task) = (request.shape(), request.sms, request.task);
        let slices = self.costs().best_slices(shape, sms);
        let launch = match self {
            Self::Mma => mma::SPLIT_K.launch(m, n, slices),
            Self::Wgmma => wgmma::launch(m, n, slices, sms),
        };
        let partition = Partition::new(m, n, slices);
        let slots = Slots::reserve(shape, partition, workspace);
        let call = SplitCall { product: *self, shape, partition, launch, sms, slots };
        let partials = Partials::reserve(shape, slices, workspace);
        Call::new(launch, move |device, operands, workspace| {
            if launch.grid.count() == 0 {
                return Ok(());
            }
            let [a, b, mut c] = operands.matrices(task)?;
            // SAFETY: the operands and the partial results are those of this shape.
            let fill = |to: &mut _| unsafe { call.fill((device, workspace), (&a, &b), to) };
            partials.reduce((device, workspace), &mut c, fill)
        })
        .with_tiers(move |workspace| call.breakdown(workspace))
    }
}

/// What the kernels of one call pass to each other.
#[derive(Clone, Copy)]
struct Slots {
    packed: Slot<Octet>,
    summaries: Slot<SummaryWords>,
    details: Slot<DetailWords>,
    zero_steps: Slot<u32>,
    status: Slot<u32>,
    uncertified: Slot<Uncertified>,
}

impl Slots {
    fn reserve(Shape { m, n, .. }: Shape, partition: Partition, from: &mut Reservations) -> Self {
        let Partition { slices, depth, .. } = partition;
        let lines = partition.lines.saturating_mul(slices);
        let repairs = status::most_repairs(m.saturating_mul(n).saturating_mul(slices));
        Self {
            // The bf16 pieces, which are more, take the place of the fp16 ones.
            packed: from.reserve(Layout::<Bf16x6>::new(depth).len(lines) as u128),
            summaries: from.reserve(lines as u128),
            details: from.reserve(2 * lines as u128),
            zero_steps: from
                .reserve((lines / TILE) as u128 * zero_steps::words_per_tile(depth) as u128),
            status: from.reserve(status::WORDS as u128),
            uncertified: from.reserve(repairs as u128),
        }
    }
}

#[derive(Clone, Copy)]
struct SplitCall {
    product: Split,
    shape: Shape,
    partition: Partition,
    launch: Launch,
    sms: u32,
    slots: Slots,
}

impl SplitCall {
    /// Queues all that it takes to fill the partial results.
    ///
    /// # Safety
    /// A, B and `partials` must have the sizes that this call was planned for.
    unsafe fn fill(
        &self,
        (device, workspace): (&Device, Workspace),
        (a, b): (&DeviceMatrix<f32>, &DeviceMatrix<f32>),
        partials: &mut DeviceMatrix<f32>,
    ) -> Result<()> {
        let &Self { product, partition, launch, sms, slots, .. } = self;
        let (mut packed, mut zero_steps) =
            (workspace.get(slots.packed), workspace.get(slots.zero_steps));
        let (mut summaries, mut details) =
            (workspace.get(slots.summaries), workspace.get(slots.details));
        let (mut status, mut list) =
            (workspace.get(slots.status), workspace.get(slots.uncertified));
        let args = (
            a,
            b,
            partition,
            &mut packed,
            &mut summaries,
            &mut details,
            &mut zero_steps,
            &mut status,
        );
        // SAFETY: the caller's promise.
        unsafe { device.launch_unchecked::<split_prepare>(prepare::launch(partition), args) }?;

        let (summaries, details) = (&summaries, &details);
        macro_rules! multiply {
            ($mma:ident, $wgmma:ident) => {{
                let (status, list, to) = (&mut status, &mut list, &mut *partials);
                let args =
                    (a, b, partition, &packed, summaries, details, &zero_steps, status, list, to);
                match product {
                    Split::Mma => device.launch_unchecked::<$mma>(launch, args),
                    Split::Wgmma => device.launch_unchecked::<$wgmma>(launch, args),
                }
            }};
        }
        // SAFETY: the caller's promise, and each kernel comes after those that fill what it reads.
        unsafe {
            let args = (a, b, partition, &packed, summaries, details, &mut zero_steps, &mut status);
            device.launch_unchecked::<split_survey>(survey::launch(sms), args)?;
            multiply!(split_mma, split_wgmma)?;
            let args =
                (a, b, partition, &mut packed, summaries, details, &status, &list, &mut *partials);
            device.launch_unchecked::<split_repair>(repair::launch(sms), args)?;
            multiply!(split_mma_bf16, split_wgmma_bf16)
        }
    }

    fn breakdown(&self, workspace: Workspace) -> Result<Breakdown> {
        let (Shape { m, n, k }, Partition { slices, depth, .. }) = (self.shape, self.partition);
        let costs = self.product.costs();
        let (kernel, tile) = (costs.kernel, (costs.split_k)(k).tiling.tile);
        if m == 0 {
            return Ok(Breakdown { kernel, ..Breakdown::of_nothing() });
        }
        let (status, uncertified) =
            (workspace.get(self.slots.status), workspace.get(self.slots.uncertified));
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
        Ok(match tier {
            Tier::Fp16x3 => {
                let skipped = skipped(Fp16x3::STEP);
                let fma = (1.0 - skipped) * count as f64 / (slices * m * n) as f64;
                let repaired = first_cells(&uncertified, count)?;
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
        })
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

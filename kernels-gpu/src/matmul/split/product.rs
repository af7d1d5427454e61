//! What the product kernels share: their arguments, and what those say of a tile's work.

use warpsmith_device::prelude::*;
use warpsmith_device::{BatchMut, ReadOnly, ReadWrite};

use super::format::{Format, Tier};
use super::lines::Lines;
use super::operands::Operands;
use super::packed::TILE;
use super::slice::Slice;
use super::status::{Status, Uncertified};
use super::zero_steps::{LiveSteps, ZeroSteps};
use crate::matmul::collective::output::Outputs;

/// The product of one slice, in format `F`.
#[derive(Clone, Copy)]
pub struct Product<F> {
    /// The values as they were given.
    pub slice: Slice,
    /// Their pieces.
    pub operands: Operands<F>,
    /// What is known of their lines.
    pub lines: Lines<ReadOnly>,
    /// Where they are all zeros.
    pub zero_steps: Vector<u32>,
    /// What the kernels have found.
    pub status: Status<ReadWrite>,
    /// The list of the cells to repair.
    pub uncertified: VectorMut<Uncertified>,
    /// Where each slice's result goes.
    pub outputs: Outputs,
    /// Where C is [saved](super::epilogue), if D is about to overwrite it. If not, it is empty.
    pub saved: BatchMut<f32>,
}

impl<F: Format> Product<F> {
    /// The same for the `nth` slice.
    #[inline(always)]
    pub fn of_slice(self, nth: usize) -> Self {
        Self { slice: Slice { nth, ..self.slice }, ..self }
    }

    /// Whether the call needs this product at all.
    ///
    /// # Safety
    /// The status must have all its words.
    #[inline(always)]
    pub unsafe fn is_wanted(self) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            match F::TIER {
                Tier::Fp16x3 => self.status.survey().first_tier() == Tier::Fp16x3,
                tier => self.status.verdict(self.uncertified.len()).tier == tier,
            }
        }
    }

    /// For a whole block, whose tile takes so many `steps`: counts the others.
    ///
    /// # Safety
    /// The status must have all its words.
    #[inline(always)]
    pub unsafe fn count_skipped(self, steps: u32) {
        let skipped = self.operands.layout.steps as u32 - steps;
        if skipped > 0 && thread::thread_idx_x() == 0 {
            // SAFETY: the caller's promise.
            unsafe { self.status.count_skipped(F::TIER, skipped) };
        }
    }

    /// The steps to take for up to `N` tiles of lines, so many `down` A and `across` B, whose first cell is
    /// (`top`, `left`). A tile that lies outside those, or outside C, counts as the last one that does not.
    #[inline(always)]
    pub fn live_steps<const N: usize>(
        self,
        has_zero_steps: bool,
        (top, left): (usize, usize),
        (down, across): (usize, usize),
    ) -> LiveSteps<F, N> {
        let Self { slice, zero_steps, .. } = self;
        let tile_of = |line: usize| (line / TILE) as u32;
        let tiles = |first_line: usize, from: usize, side: usize, count: usize| {
            let last = tile_of(side.wrapping_sub(1));
            core::array::from_fn(|nth| {
                tile_of(first_line) + last.min(tile_of(from) + nth.min(count - 1) as u32)
            })
        };
        let of_a = tiles(slice.row_line(0), top, slice.a.rows(), down);
        let of_b = tiles(slice.col_line(0), left, slice.b.cols(), across);
        let zero_steps =
            has_zero_steps.then_some(ZeroSteps::new(zero_steps, slice.partition.depth));
        LiveSteps { zero_steps, layout: self.operands.layout, tiles: [of_a, of_b] }
    }
}

/// Defines a product kernel for each format. It calls `run` with its [`Product`] of the first
/// slice, and its shared memory.
macro_rules! product_kernels {
    (#[$kernel:meta] $run:expr, $shared:tt; $($name:ident: $format:ident;)*) => {
        $(product_kernels!(@one #[$kernel] $run, $shared $name $format);)*
    };
    (@one #[$kernel:meta] $run:expr, ($($shared:ident: $type:ty),*) $name:ident $format:ident) => {
        /// Gives each slice its result, if the call needs this tier.
        ///
        /// # Safety
        /// The buffers must be those that the kernels before it have filled for this `partition`,
        /// and the launch its own.
        #[$kernel]
        pub unsafe fn $name(
            a: warpsmith_device::Batch<f32>,
            b: warpsmith_device::Batch<f32>,
            partition: super::slice::Partition,
            packed: Vector<Octet>,
            prepared: Vector<Octet>,
            summaries: Vector<super::lines::SummaryWords>,
            details: Vector<super::lines::DetailWords>,
            zero_steps: Vector<u32>,
            status: VectorMut<u32>,
            uncertified: VectorMut<super::status::Uncertified>,
            saved: warpsmith_device::BatchMut<f32>,
            d: warpsmith_device::BatchMut<f32>,
            c: warpsmith_device::Batch<f32>,
            bias: warpsmith_device::Batch<f32>,
            coefficients: $crate::matmul::collective::output::Coefficients,
            $(#[shared] $shared: $type,)*
        ) {
            let slice = super::slice::Slice::first(a, b, partition);
            let product = Product {
                slice,
                operands: super::operands::Operands::<super::format::$format>::new(packed, prepared, partition),
                lines: super::lines::Lines { summaries, details },
                zero_steps,
                status: super::status::Status(status),
                uncertified,
                outputs: $crate::matmul::collective::output::Outputs { d, c, bias, coefficients },
                saved,
            };
            // SAFETY: the caller's promise.
            unsafe { $run(product, $($shared),*) }
        }
    };
}
pub(super) use product_kernels;

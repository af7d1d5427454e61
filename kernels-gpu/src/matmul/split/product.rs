//! What the four product kernels share: their arguments, and what those say of a tile's work.

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;
use warpsmith_device::{ReadOnly, ReadWrite};

use super::format::{Format, Tier};
use super::lines::Lines;
use super::packed::{Layout, TILE};
use super::slice::Slice;
use super::status::{Status, Uncertified};
use super::zero_steps::{LiveSteps, ZeroSteps};

/// The product of one slice, in format `F`.
#[derive(Clone, Copy)]
pub struct Product<F> {
    /// The values as they were given.
    pub slice: Slice,
    /// Their pieces.
    pub packed: Vector<Octet>,
    /// How those lie.
    pub layout: Layout<F>,
    /// What is known of their lines.
    pub lines: Lines<ReadOnly>,
    /// Where they are all zeros.
    pub zero_steps: Vector<u32>,
    /// What the kernels have found.
    pub status: Status<ReadWrite>,
    /// The list of the cells to repair.
    pub uncertified: VectorMut<Uncertified>,
    /// A matrix like C for each slice. A single one is C itself.
    pub partials: VectorMut<f32>,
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
        let skipped = self.layout.steps as u32 - steps;
        if skipped > 0 && thread::thread_idx_x() == 0 {
            // SAFETY: the caller's promise.
            unsafe { self.status.count_skipped(F::TIER, skipped) };
        }
    }

    /// The steps to take for a square of `N` by `N` tiles of lines, whose first cell is (`top`,
    /// `left`). A tile that lies outside C counts as the last one that does not.
    #[inline(always)]
    pub fn live_steps<const N: usize>(
        self,
        has_zero_steps: bool,
        (top, left): (usize, usize),
    ) -> LiveSteps<F, N> {
        let Self { slice, zero_steps, .. } = self;
        let tile_of = |line: usize| (line / TILE) as u32;
        let tiles = |first_line: usize, from: usize, side: usize| {
            let last = tile_of(side.wrapping_sub(1));
            core::array::from_fn(|nth| tile_of(first_line) + last.min(tile_of(from) + nth as u32))
        };
        let of_a = tiles(slice.row_line(0), top, slice.a.rows());
        let of_b = tiles(slice.col_line(0), left, slice.b.cols());
        let zero_steps =
            has_zero_steps.then_some(ZeroSteps::new(zero_steps, slice.partition.depth));
        LiveSteps { zero_steps, layout: self.layout, tiles: [of_a, of_b] }
    }
}

/// Defines a product kernel for each format. It calls `run` with its [`Product`] of the first
/// slice, and its shared memory.
macro_rules! product_kernels {
    (#[$kernel:meta] $run:ident $shared:tt; $($name:ident: $format:ident;)*) => {
        $(product_kernels!(@one #[$kernel] $run $shared $name $format);)*
    };
    (@one #[$kernel:meta] $run:ident($($shared:ident: $type:ty),*) $name:ident $format:ident) => {
        /// Gives each slice its partial result, if the call needs this tier.
        ///
        /// # Safety
        /// The buffers must be those that the kernels before it have filled for this `partition`,
        /// and the launch its own.
        #[$kernel]
        pub unsafe fn $name(
            a: Matrix<f32>,
            b: Matrix<f32>,
            partition: super::slice::Partition,
            packed: Vector<Octet>,
            summaries: Vector<super::lines::SummaryWords>,
            details: Vector<super::lines::DetailWords>,
            zero_steps: Vector<u32>,
            status: VectorMut<u32>,
            uncertified: VectorMut<super::status::Uncertified>,
            partials: VectorMut<f32>,
            $(#[shared] $shared: $type,)*
        ) {
            let slice = super::slice::Slice::first(a, b, partition);
            let product = Product {
                slice,
                packed,
                layout: super::packed::Layout::<super::format::$format>::new(slice.partition.depth),
                lines: super::lines::Lines { summaries, details },
                zero_steps,
                status: super::status::Status(status),
                uncertified,
                partials,
            };
            // SAFETY: the caller's promise.
            unsafe { $run(product, $($shared),*) }
        }
    };
}
pub(super) use product_kernels;

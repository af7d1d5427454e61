//! Multiplies the planes of remainders, which is nearly all of the work.
//!
//! A sum is stored as its own remainder, a byte. Those lie as the accumulators do, so that a warp's
//! stores have no gaps, and [`join`](super::join) finds all remainders of a cell in one thread.

use core::array;

use warpsmith_device::prelude::*;

use super::layout::{Layout, RUNS, Run};
use super::mainloop::{self, Planes};
use super::moduli::{self, Modulus};
use super::verdicts::is_certified;
use crate::matmul::collective::pipeline::{StageBarriers, Stages};
use crate::matmul::collective::tile_shape::{BLOCK, CLUSTER};

/// Fills the `remainders` of the certified tiles.
///
/// # Safety
/// All must have the lengths that the `layout` gives, and the launch must be that of its tiles.
#[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1, cluster = CLUSTER)]
pub unsafe fn ozaki_product(
    planes: Planes,
    layout: Layout,
    verdicts: Vector<u32>,
    remainders: VectorMut<Run>,
    #[shared] stages: Stages,
    #[shared] full: StageBarriers,
    #[shared] empty: StageBarriers,
) {
    // SAFETY: the caller's promise, and the verdict is on a whole cluster tile.
    unsafe {
        mainloop::multiply(
            (planes, layout),
            (0, moduli::COUNT),
            (stages, full, empty),
            #[inline(always)]
            |tile| is_certified(layout, tile, |nth| verdicts.get_run_unchecked(4 * nth)),
            #[inline(always)]
            |tile, plane, sums| {
                let modulus = Modulus::nth(plane);
                for run in 0..RUNS {
                    let byte = |nth| modulus.reduce(sums.integer(run * size_of::<Run>() + nth));
                    let word = |i| u32::from_le_bytes(array::from_fn(|j| byte(4 * i + j)));
                    remainders.set_unchecked(
                        layout.my_remainders(tile, plane, run),
                        array::from_fn(word),
                    );
                }
            },
        );
    }
}

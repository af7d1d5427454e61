//! The halves on Hopper's tensor cores: the fastest f32 product here.
//!
//! This is [`wgmma`](crate::matmul::wgmma)'s factory, fed from the planes. What is new is how the
//! promotions of [`split_mma`](super::mma) fit beside products that take half of a thread's
//! registers at a time: see [`Sums`].
//!
//! ```text
//! block: 128 x 256 tiles of C, one after another      consumer: 64 x 256 of each
//! ```
//!
//! While one consumer waits for a stage or adds up its sums, the other has the tensor cores.
//! Try it: `cargo run --release -- matmul 4000`, or `check split-wgmma`

use warpsmith_device::hopper::copy;
use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::pin;
use warpsmith_device::prelude::*;

use super::output::Output;
use super::planes::{ColPlanes, LEAST_DEPTH, OCTETS, RowPlanes, STEP, Sides};
use super::scaling::LineStats;
use super::status::{Doubt, Notes};
use super::sums::Sums;
use super::trays::{self, Trays};
use crate::Tiling;
use crate::matmul::block_sliced::{Slices, Slicing};
use crate::matmul::parts::ring::{BLOCK, OCTETS_PER_LINE, Ring, StageBarriers, Stages};
use crate::matmul::parts::tiles::{BM, BN, CLUSTER, Tiles};

const SHARE_OF_B: usize = ColPlanes::SLAB / CLUSTER as usize;
const _: () = assert!(2 * OCTETS == OCTETS_PER_LINE, "a step of hi and lo fills a stage");

/// The tiles and steps.
pub const SLICING: Slicing = Slicing {
    tiling: Tiling { tile: (BM, BN), block: BLOCK },
    step: STEP,
    least_depth: LEAST_DEPTH,
};

/// The launch on a card with so many SMs. Each slice has a row of blocks. Rows that each filled
/// the card would only wait for each other, so if there are several, a block takes a single tile.
pub fn launch(m: usize, n: usize, slices: Slices, sms: u32) -> Launch {
    let sms = if slices.count > 1 { u32::MAX } else { sms };
    let Launch { grid, block } = Tiles::new(m, n).launch(sms);
    Launch { grid: Dim3::xy(grid.x, slices.count as u32), block }
}

/// Gives each slice its layer of A * B, from the planes `a` and `b`.
///
/// # Safety
/// The planes, statistics and layers must have the lengths that [`planes`](super::planes) gives for
/// these `sides` and the slices of the [`launch`]. `status` must be whole.
#[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1, cluster = CLUSTER)]
pub unsafe fn split_wgmma(
    a: Vector<Octet>,
    b: Vector<Octet>,
    rows: Vector<LineStats>,
    cols: Vector<LineStats>,
    sides: Sides,
    layers: VectorMut<f32>,
    status: VectorMut<u32>,
    doubts: VectorMut<Doubt>,
    #[shared] stages: Stages,
    #[shared] trays: Trays,
    #[shared] full: StageBarriers,
    #[shared] empty: StageBarriers,
) {
    let ([m, n, depth], slice) = (sides, thread::block_idx_y());
    let (tiles, steps) = (Tiles::new(m, n), depth.div_ceil(STEP) as u32);
    // SAFETY: both roles go through the same tiles and steps. The rest is the caller's promise.
    unsafe {
        Ring::run(
            (stages, full, empty),
            #[inline(always)]
            |ring| produce(ring, (a, b), slice as usize, sides),
            #[inline(always)]
            |ring, first_row| {
                Notes::new(status).settle_ceilings();
                for (tile_row, tile_col) in tiles.of_this_block() {
                    let totals = Sums::gather(ring, first_row, steps);
                    // Pinned, this is worked out again for each tile: the sums leave it no registers.
                    let layer = (layers, pin(slice) as usize, sides);
                    let output = Output::new(layer, (rows, cols), (status, doubts));
                    trays::carry(&totals, trays, output, (tile_row * BM, tile_col * BN));
                }
            },
        );
    }
}

/// # Safety
/// For the ring's producer, with the planes of a product of this shape.
#[inline(always)]
unsafe fn produce(
    ring: &mut Ring,
    (a, b): (Vector<Octet>, Vector<Octet>),
    slice: usize,
    [m, n, depth]: Sides,
) {
    let (a_layout, b_layout) = (RowPlanes::new(slice, m, depth), ColPlanes::new(slice, n, depth));
    let share = (thread::block_idx_x() % CLUSTER) as usize * SHARE_OF_B;
    for (tile_row, tile_col) in Tiles::new(m, n).of_this_block() {
        // A block whose tile lies below C still owes its cluster a share of B. Any A will do.
        let tile_row = tile_row.min((m - 1) / BM);
        for step in 0..a_layout.steps {
            let from_a = a_layout.slab(tile_row, step);
            let from_b = b_layout.slab(tile_col, step) + share;
            // SAFETY: both tiles exist, and the tiles of a stack have the same column.
            unsafe {
                let (stage, full) = ring.fill();
                let (to_a, to_b) = ((stage.array, stage.a), (stage.array, stage.b + share as u32));
                copy::to_shared(to_a, (a, from_a..from_a + RowPlanes::SLAB), full);
                copy::to_cluster(to_b, (b, from_b..from_b + SHARE_OF_B), full, CLUSTER);
            }
        }
    }
}

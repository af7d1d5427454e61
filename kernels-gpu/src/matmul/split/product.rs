//! Multiplies the halves on the tensor cores.
//!
//! ```text
//! block: 128 x 256 tiles of C, one after another
//!   warpgroups 0 and 1, the consumers: 64 x 256 of the tile each, kept in `Sums`
//!   warpgroup 2, the producer: one thread of it keeps the `Ring` filled
//! ```
//!
//! While one consumer waits for a stage or adds up its sums, the other has the tensor cores.
//!
//! Nothing in this kernel can panic: one call to the panic handler would stop ptxas from moving
//! registers between the warpgroups.

use warpsmith_device::hopper::warpgroup;
use warpsmith_device::hopper::wgmma::{self, Octet};
use warpsmith_device::prelude::*;

use super::finish::{Output, Trays};
use super::planes::{ColPlanes, RowPlanes};
use super::ring::{Ring, StageBarriers, Stages};
use super::scaling::LineStats;
use super::status::{Doubt, Status};
use super::sums::Sums;
use super::tiles::{CLUSTER, Tiles};

const BM: usize = RowPlanes::TILE;
const BN: usize = ColPlanes::TILE;
const CONSUMERS: u32 = (BM / wgmma::M) as u32;
const BLOCK: Dim3 = Dim3::x((CONSUMERS + 1) * warpgroup::THREADS);

/// An SM has 512 registers for each thread of a warpgroup. The producer needs next to none.
const PRODUCER_REGISTERS: u32 = 40;
const CONSUMER_REGISTERS: u32 = 232;

/// The launch for an m x n result, on a card with so many SMs.
pub fn launch(m: usize, n: usize, sms: u32) -> Launch {
    let clusters = Tiles::new(m, n).stacks().min(sms.div_ceil(CLUSTER));
    Launch { grid: Dim3::x(clusters * CLUSTER), block: BLOCK }
}

/// C = A * B, from the planes `a` and `b` of lines of length `k`.
///
/// # Safety
/// The planes and statistics must have the lengths that [`planes`](super::planes) gives for C's
/// size and `k`. `status` must not be empty, and the grid must be a line.
#[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1, cluster = CLUSTER)]
pub unsafe fn split_product(
    a: Vector<Octet>,
    b: Vector<Octet>,
    rows: Vector<LineStats>,
    cols: Vector<LineStats>,
    k: usize,
    c: MatrixMut<f32>,
    status: VectorMut<Status>,
    doubts: VectorMut<Doubt>,
    #[shared] stages: Stages,
    #[shared] trays: Trays,
    #[shared] full: StageBarriers,
    #[shared] empty: StageBarriers,
) {
    // SAFETY: each role is played by whole warpgroups, and both go through the same tiles and
    // steps. The rest is the caller's promise.
    unsafe {
        let ring = Ring::new(stages, full, empty, CONSUMERS * warpgroup::THREADS / 32);
        let group = warpgroup::index();
        if group < CONSUMERS {
            warpgroup::claim_registers::<CONSUMER_REGISTERS>();
            consume(ring, Output { rows, cols, c, status, doubts, trays }, k, group);
        } else {
            warpgroup::release_registers::<PRODUCER_REGISTERS>();
            if thread::thread_idx_x() == CONSUMERS * warpgroup::THREADS {
                produce(ring, a, b, (c.rows(), c.cols(), k));
            }
        }
    }
}

/// # Safety
/// For the ring's producer, with the planes of a product of this shape.
#[inline(always)]
unsafe fn produce(
    mut ring: Ring,
    a: Vector<Octet>,
    b: Vector<Octet>,
    (m, n, k): (usize, usize, usize),
) {
    let (a_layout, b_layout) = (RowPlanes::new(k), ColPlanes::new(k));
    for (tile_row, tile_col) in Tiles::new(m, n).of_this_block() {
        // A block whose tile lies below C still owes its cluster a share of B. Any A will do.
        let tile_row = tile_row.min((m - 1) / BM);
        for step in 0..a_layout.steps {
            let (from_a, from_b) = (a_layout.slab(tile_row, step), b_layout.slab(tile_col, step));
            // SAFETY: both tiles exist, and the tiles of a stack have the same column.
            unsafe { ring.fill((a, from_a), (b, from_b)) };
        }
    }
    ring.drain();
}

/// # Safety
/// For a whole warpgroup of the ring's consumers, with an output as [`split_product()`] demands.
#[inline(always)]
unsafe fn consume(mut ring: Ring, output: Output, k: usize, group: u32) {
    let steps = RowPlanes::new(k).steps as u32;
    for (tile_row, tile_col) in Tiles::new(output.c.rows(), output.c.cols()).of_this_block() {
        // SAFETY: the whole warpgroup is here, and the statistics are padded to whole tiles.
        unsafe {
            let totals = Sums::gather(&mut ring, group * wgmma::M as u32, steps);
            output.finish(&totals, tile_row * BM, tile_col * BN);
        }
    }
}

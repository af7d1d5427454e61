//! Multiplies the halves on the tensor cores.
//!
//! ```text
//! block: 128 x 256 tiles of C, one after another ([`tiles`](super::tiles))
//!   warpgroups 0 and 1, the consumers: 64 x 256 of the tile each
//!   warpgroup 2, the producer: one thread of it keeps the [`Ring`] filled
//! ```
//!
//! A tensor core adds by cutting off, not by rounding, so the error of a long sum would all lean
//! one way, and end up ten times that of plain f32. Here it only ever sums one step of 32 k, small
//! terms first. An ordinary f32 addition, which rounds, then *promotes* that part into the total.
//! While one consumer promotes, the other has the tensor cores.
//!
//! Nothing in this kernel can panic: one call to the panic handler would stop ptxas from moving
//! registers between the warpgroups.

use warpsmith_device::hopper::warpgroup;
use warpsmith_device::hopper::wgmma::{self, Accumulator, Fragment, Octet, Operand};
use warpsmith_device::prelude::*;

use super::finish::{Output, Trays};
use super::planes::{ColPlanes, RowPlanes, STEP};
use super::ring::{Ring, StageBarriers, Stages};
use super::scaling::LineStats;
use super::status::{Doubt, Status};
use super::tiles::{CLUSTER, Tiles};

const BM: usize = RowPlanes::TILE;
const BN: usize = ColPlanes::TILE;
const CONSUMERS: u32 = (BM / wgmma::M) as u32;
const BLOCK: Dim3 = Dim3::x((CONSUMERS + 1) * warpgroup::THREADS);

/// A consumer's rows are this many accumulators wide. They take turns at one more, for the part.
const PANELS: usize = BN / wgmma::N;
/// Tensor-core products that it takes to cover a step.
const SLICES: usize = STEP / wgmma::K;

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
    let first_row = group * wgmma::M as u32;
    for (tile_row, tile_col) in Tiles::new(output.c.rows(), output.c.cols()).of_this_block() {
        let mut totals: [Accumulator; PANELS] = [[0.0; _]; _];
        for _ in 0..RowPlanes::new(k).steps as u32 {
            let (a, b) = ring.acquire();
            // SAFETY: the whole warpgroup is here, and the stage is ours until it is released.
            unsafe {
                let a = StepOfA::load(a.offset(first_row));
                for (panel, total) in totals.iter_mut().enumerate() {
                    let part = a.times(b.offset((panel * wgmma::N) as u32));
                    if panel == PANELS - 1 {
                        ring.release();
                    }
                    for (total, part) in total.iter_mut().zip(&part) {
                        *total += part;
                    }
                }
            }
        }
        for (panel, total) in totals.iter().enumerate() {
            // SAFETY: the whole warp is here, and the statistics are padded to whole tiles.
            unsafe { output.finish(total, tile_row * BM, tile_col * BN + panel * wgmma::N) };
        }
    }
}

/// One step of a consumer's rows of A. Each fragment serves several products, so it is read from
/// shared memory once and kept in registers.
struct StepOfA {
    hi: [Fragment; SLICES],
    lo: [Fragment; SLICES],
}

impl StepOfA {
    /// # Safety
    /// For a whole warpgroup, with `a` at 64 rows of a slab of [`RowPlanes`].
    #[inline(always)]
    unsafe fn load(a: Operand) -> Self {
        // SAFETY: the caller's promise.
        let slices =
            |half: Operand| core::array::from_fn(|i| unsafe { Fragment::load(half.slice(i)) });
        Self { hi: slices(a), lo: slices(a.offset(RowPlanes::LO as u32)) }
    }

    /// The three products that stand in for one, with the small ones first.
    ///
    /// # Safety
    /// For a whole warpgroup, with `b` at 128 columns of a slab of [`ColPlanes`].
    #[inline(always)]
    unsafe fn times(&self, b: Operand) -> Accumulator {
        let (b_hi, b_lo) = (b, b.offset(ColPlanes::LO as u32));
        let mut part = [0.0; _];
        // SAFETY: the caller's promise, and `part` is not touched between `begin` and `wait`.
        unsafe {
            wgmma::begin();
            for (term, &(a, b)) in
                [(&self.lo, b_hi), (&self.hi, b_lo), (&self.hi, b_hi)].iter().enumerate()
            {
                for (i, &a) in a.iter().enumerate() {
                    wgmma::multiply(&mut part, a, b.slice(i), (term, i) != (0, 0));
                }
            }
            wgmma::commit();
            wgmma::wait(&mut part);
        }
        part
    }
}

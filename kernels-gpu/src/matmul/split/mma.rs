//! The halves on the tensor cores of any card from Ampere on.
//!
//! This is [`mma`](crate::matmul::mma), fed from the planes, with three products in place of one.
//! But a tensor core adds by cutting off, not by rounding, so the errors of a long sum would all
//! lean one way, and end up ten times those of plain f32. Here it only ever sums one step, from
//! zero. An ordinary f32 addition, which rounds, then *promotes* that *part* into the total.
//!
//! ```text
//! block: a 128 x 128 tile of C      warp: 64 x 32 of that tile
//! ```
//!
//! Still slow: the threads spend instructions on every byte that they move. `split-wgmma` fixes that.
//! Try it: `cargo run --release -- check split-mma`

use core::array;

use warpsmith_device::F16;
use warpsmith_device::ampere::{copy, mma};
use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::output::Output;
use super::planes::{ColPlanes, LEAST_DEPTH, OCTETS, Planes, RowPlanes, STEP, Sides};
use super::scaling::{Line, LineStats};
use super::status::{Doubt, Notes};
use crate::Tiling;
use crate::matmul::block_sliced::Slicing;
use crate::matmul::mma::{Patch, position};
use crate::matmul::parts::fetch::Team;
use crate::matmul::pipelined::{STAGES, pipeline};
use crate::matmul::vectorized::{THREADS, my_cells};

/// The side of a tile.
const TILE: usize = 128;
/// A warp's share of it is so many products down and across.
const DOWN: usize = 4;
const ACROSS: usize = 4;
const PRODUCTS_PER_STEP: usize = STEP / mma::K;

/// A block for each tile of each slice.
pub const SLICING: Slicing = Slicing {
    tiling: Tiling { tile: (TILE, TILE), block: Dim3::x(THREADS as u32) },
    step: STEP,
    least_depth: LEAST_DEPTH,
};

/// A stage lies as in the planes: a row for each octet of hi, then of lo, and a column for each line.
type Stages = SharedTile<Octet, { STAGES * ROWS_PER_STAGE }, TILE>;
const ROWS_PER_STAGE: usize = 2 * OCTETS;
const HI: usize = 0;
const LO: usize = 1;

/// Gives each slice its layer of A * B, from the planes `a` and `b`.
///
/// # Safety
/// The planes, statistics and layers must have the lengths that [`planes`](super::planes) gives for
/// these `sides` and the slices of the launch, which is that of [`SLICING`]. `status` must be whole.
#[kernel(arch = "sm_80", block = SLICING.tiling.block, blocks_per_sm = 1)]
pub unsafe fn split_mma(
    a: Vector<Octet>,
    b: Vector<Octet>,
    rows: Vector<LineStats>,
    cols: Vector<LineStats>,
    sides: Sides,
    layers: VectorMut<f32>,
    status: VectorMut<u32>,
    doubts: VectorMut<Doubt>,
    #[shared] a_stages: Stages,
    #[shared] b_stages: Stages,
) {
    let [m, n, depth] = sides;
    let slices = layers.len() / (m * n).max(1);
    let (slice, top, left) = SLICING.place_of_this_block(m, slices - 1);
    if top >= m {
        return; // A very tall grid may overhang.
    }
    let (a_layout, b_layout) = (RowPlanes::new(slice, m, depth), ColPlanes::new(slice, n, depth));
    let patch = Patch::of_this_warp((DOWN, ACROSS));
    let mut totals = [[[0.0; 4]; ACROSS]; DOWN];
    // SAFETY: the planes are padded to whole tiles, all warps take the same steps, and `pipeline`
    // waits for the copies. The rest is the caller's promise.
    unsafe {
        Notes::new(status).settle_ceilings();
        pipeline(
            Team::Block,
            (0..a_layout.steps, 1),
            #[inline(always)]
            |step, stage| {
                fetch((a, a_layout, top), step, (a_stages, stage));
                fetch((b, b_layout, left), step, (b_stages, stage));
            },
            #[inline(always)]
            |stage| add_step(&mut totals, patch, (a_stages, b_stages), stage),
        );
        let output = Output::new((layers, slice, sides), (rows, cols), (status, doubts));
        store(&totals, output, (top + patch.top, left + patch.left));
    }
}

/// # Safety
/// The thread must wait for the copies before it ends.
#[inline(always)]
unsafe fn fetch<const LINES: usize>(
    (planes, layout, first_line): (Vector<Octet>, Planes<LINES>, usize),
    step: usize,
    (stages, stage): (Stages, usize),
) {
    let first = layout.slab(first_line / LINES, step) + first_line % LINES;
    for (row, line) in my_cells(ROWS_PER_STAGE, TILE) {
        let to = (stages, stage * ROWS_PER_STAGE + row, line);
        // SAFETY: the cell is inside the stage, and the caller waits.
        unsafe { copy::start(to, (planes, first + row * LINES + line)) };
    }
}

type Totals = [[[f32; 4]; ACROSS]; DOWN];

/// # Safety
/// For a whole warp.
#[inline(always)]
unsafe fn add_step(totals: &mut Totals, patch: Patch, (a, b): (Stages, Stages), stage: usize) {
    let lane = thread::thread_idx_x() as usize % 32;
    let row_of = |half: usize, octet: usize| stage * ROWS_PER_STAGE + half * OCTETS + octet;
    // SAFETY: the whole warp is here, and every octet is inside the stage.
    unsafe {
        // For each product's 8 columns and each half: all four octets of the step.
        let b: [[[u32; 4]; 2]; ACROSS] = array::from_fn(|j| {
            let col = patch.left + j * mma::N + lane % 8;
            array::from_fn(|half| mma::load_matrices((b, row_of(half, lane / 8), col)))
        });
        for (i, totals) in totals.iter_mut().enumerate() {
            let row = patch.top + i * mma::M + lane % 16;
            let a: [[[u32; 4]; PRODUCTS_PER_STEP]; 2] = array::from_fn(|half| {
                array::from_fn(|nth| {
                    mma::load_matrices((a, row_of(half, 2 * nth + lane / 16), row))
                })
            });
            let mut parts = [[0.0; 4]; ACROSS];
            // The small products go first, so that they are not cut off against the large one.
            for &(of_a, of_b) in &[(LO, HI), (HI, LO), (HI, HI)] {
                for (nth, &a) in a[of_a].iter().enumerate() {
                    for (part, b) in parts.iter_mut().zip(&b) {
                        *part = mma::multiply::<F16>(a, b[of_b].as_chunks().0[nth], *part);
                    }
                }
            }
            for (total, part) in totals.as_flattened_mut().iter_mut().zip(parts.as_flattened()) {
                *total += part;
            }
        }
    }
}

/// # Safety
/// The warp's patch, whose first cell is (`top`, `left`), must lie inside the planes.
#[inline(always)]
unsafe fn store(totals: &Totals, output: Output, (top, left): (usize, usize)) {
    let row_at = |i| top + position((i, 0), 0).0;
    let col_at = |j| left + position((0, j / 2), 0).1 + j % 2;
    // SAFETY: the caller's promise.
    let (rows, cols): ([[Line; 2]; DOWN], [Line; 2 * ACROSS]) = unsafe {
        (
            array::from_fn(|i| output.of_rows(row_at(i), 8)),
            array::from_fn(|j| output.of_col(col_at(j))),
        )
    };
    for (i, totals) in totals.iter().enumerate() {
        let sums = array::from_fn(|half| array::from_fn(|j| totals[j / 2][2 * half + j % 2]));
        output.store::<2, _, _>((&rows[i], row_at(i), 8), (&cols, col_at), &sums);
    }
}

//! The pieces on the tensor cores of any card from Ampere on.
//!
//! This is [`mma`](crate::matmul::mma), fed from the packed operands, with several products in
//! place of one. But a tensor core adds by cutting off, not by rounding, so the errors of a long
//! sum would all lean one way, and end up ten times those of plain f32. Here it only ever sums one
//! step, in a *partial* accumulator. An ordinary f32 addition, which rounds, then *promotes* that
//! into the total.
//!
//! ```text
//! block: a 128 x 128 tile of C      warp: 64 x 32 of that tile
//! ```
//!
//! Still slow: the threads spend instructions on every byte that they move. `split-wgmma` fixes
//! that.
//! Try it: `cargo run --release -- check split-mma`

use core::array;

use warpsmith_device::Lattice;
use warpsmith_device::ampere::{copy, mma};
use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::epilogue::Epilogue;
use super::format::{Format, Fp16x3, HI, MOST_PIECES};
use super::lines::Summary;
use super::packed::{LEAST_DEPTH, Layout, STEP, TILE};
use super::product::{Product, product_kernels};
use super::suspects::examine;
use crate::Tiling;
use crate::matmul::collective::multistage::{STAGES, pipeline};
use crate::matmul::collective::split_k::SplitK;
use crate::matmul::collective::thread_map::THREADS;
use crate::matmul::collective::tile_loader::Team;
use crate::matmul::collective::warp_tile::{WarpTile, position, position_in};

/// A warp's share of a tile is so many products down and across.
const DOWN: usize = 4;
const ACROSS: usize = 4;

/// A block for each tile of each slice.
pub const SPLIT_K: SplitK = SplitK {
    tiling: Tiling { tile: (TILE, TILE), block: Dim3::x(THREADS as u32) },
    step: STEP,
    least_depth: LEAST_DEPTH,
};

/// A stage is a slab: a row for each octet of each piece, and a column for each line.
type Stages = SharedTile<Octet, { STAGES * ROWS_PER_STAGE }, TILE>;
/// Those of fp16, whose slabs are the larger.
const ROWS_PER_STAGE: usize = Layout::<Fp16x3>::SLAB / TILE;

product_kernels! {
    #[kernel(arch = "sm_80", block = SPLIT_K.tiling.block, blocks_per_sm = 1, dependent_launch)]
    run, (a_stages: Stages, b_stages: Stages);
    split_mma: Fp16x3;
    split_mma_bf16: Bf16x6;
}

/// # Safety
/// As for [`split_mma()`].
#[inline(always)]
unsafe fn run<F: Format>(product: Product<F>, a_stages: Stages, b_stages: Stages) {
    let m = product.slice.a.rows();
    let (nth, top, left) = SPLIT_K.place_of_this_block(m, product.slice.partition.products - 1);
    let product = product.of_slice(nth);
    // SAFETY: the caller's promise.
    let (survey, is_wanted) = unsafe { (product.status.survey(), product.is_wanted()) };
    // A very tall grid may overhang.
    if top >= m || !is_wanted {
        return;
    }
    let live = product.live_steps(survey.has_zero_steps, (top, left), (1, 1));
    let ([[of_a], [of_b]], warp_tile) = (live.tiles, WarpTile::of_this_warp((DOWN, ACROSS)));
    let (mut totals, mut next) = ([[[0.0; 4]; ACROSS]; DOWN], 0);
    // SAFETY: the lines are padded to whole tiles, all warps take the same steps, and `pipeline`
    // waits for the copies. The rest is the caller's promise.
    unsafe {
        let (steps, [of_a, of_b]) =
            (live.count(), [of_a, of_b].map(|tile| product.operands.slabs(tile)));
        product.count_skipped(steps);
        pipeline(
            Team::Block,
            (0..steps as usize, 1),
            0,
            #[inline(always)]
            |_, stage, _| {
                let step = live.first_from(next);
                // The steps that are fetched beyond the last are never used, so any slab will do.
                fetch::<F>((of_a, step.min(live.end() - 1)), (a_stages, stage));
                fetch::<F>((of_b, step.min(live.end() - 1)), (b_stages, stage));
                next = step + 1;
            },
            #[inline(always)]
            |stage| add_step::<F>(&mut totals, warp_tile, (a_stages, b_stages), stage),
        );
        let epilogue = Epilogue::new(product, F::STEP, survey.may_redo(), steps > 0);
        store(&totals, epilogue, (top + warp_tile.top, left + warp_tile.left));
    }
}

/// # Safety
/// The `slabs` must have the `step`, and the thread must wait for the copies before it ends.
#[inline(always)]
unsafe fn fetch<F: Format>((slabs, step): (Matrix<Octet>, u32), (stages, stage): (Stages, usize)) {
    let (me, rows) = (thread::thread_idx_x() as usize % THREADS, Layout::<F>::SLAB / TILE);
    let (row, line, apart) = (me / TILE, me % TILE, THREADS / TILE);
    let to = |nth| (stages, stage * ROWS_PER_STAGE + row + nth * apart, line);
    let from = (slabs.into(), step as usize * rows + row, line);
    // SAFETY: the caller's promise, and the places are inside the stage.
    unsafe { copy::start_runs_unchecked::<_, 1, _>(to, from, (rows / apart, apart)) };
}

type Totals = [[[f32; 4]; ACROSS]; DOWN];

/// # Safety
/// For a whole warp.
#[inline(always)]
unsafe fn add_step<F: Format>(
    totals: &mut Totals,
    warp_tile: WarpTile,
    (a, b): (Stages, Stages),
    stage: usize,
) {
    let (lane, products) = (thread::thread_idx_x() as usize % 32, F::STEP / mma::K);
    // Of some lines, by piece and then along k. The lane points at one of two octets of one line.
    let load = |stages: Stages, line: usize, octet: usize| {
        let mut fragments = [[[0; 4]; STEP / mma::K]; MOST_PIECES];
        for (piece, fragments) in fragments[..F::PIECES].iter_mut().enumerate() {
            for (nth, fragment) in fragments[..F::STEP / mma::K].iter_mut().enumerate() {
                let row = stage * ROWS_PER_STAGE + 2 * (piece * products + nth) + octet;
                // SAFETY: the whole warp is here, and the octet is inside the stage.
                *fragment = unsafe { mma::load_matrices((stages, row, line)) };
            }
        }
        fragments
    };
    // A load of B serves two products that lie side by side.
    let b: [_; ACROSS / 2] = array::from_fn(|j| {
        load(b, warp_tile.left + (2 * j + lane / 16) * mma::N + lane % 8, lane / 8 % 2)
    });
    for (i, totals) in totals.iter_mut().enumerate() {
        let a = load(a, warp_tile.top + i * mma::M + lane % 16, lane / 16);
        let mut partials = [[0.0; 4]; ACROSS];
        let mut multiply = |(of_a, of_b): (usize, usize)| {
            for (nth, &a) in a[of_a][..F::STEP / mma::K].iter().enumerate() {
                for (j, partial) in partials.iter_mut().enumerate() {
                    let b = b[j / 2][of_b][nth].as_chunks().0[j % 2];
                    // SAFETY: the whole warp is here.
                    *partial = unsafe { mma::multiply::<F::Piece>(a, b, *partial) };
                }
            }
        };
        // The small products go first, so that they are not cut off against the large one.
        F::SMALL_PRODUCTS.iter().for_each(|&pieces| multiply(pieces));
        multiply((HI, HI));
        for (total, partial) in totals.as_flattened_mut().iter_mut().zip(partials.as_flattened()) {
            *total += partial;
        }
    }
}

/// # Safety
/// The warp's tile, whose first cell is (`top`, `left`), must lie in a tile of C.
#[inline(always)]
unsafe fn store<F: Format>(totals: &Totals, epilogue: Epilogue<F>, (top, left): (usize, usize)) {
    const COLS: usize = 2 * ACROSS;
    let row_at = |i| top + position((i, 0), 0).0;
    let col_at = |j| left + position((0, j / 2), 0).1 + j % 2;
    // SAFETY: the caller's promise.
    let (rows, cols): ([[Summary; 2]; DOWN], [Summary; COLS]) = unsafe {
        (
            array::from_fn(|i| epilogue.of_rows(row_at(i), 8)),
            array::from_fn(|j| epilogue.of_col(col_at(j))),
        )
    };
    let mut suspects = [0; DOWN];
    for (i, totals) in totals.iter().enumerate() {
        let sums = array::from_fn(|half| array::from_fn(|j| totals[j / 2][2 * half + j % 2]));
        let cells =
            Lattice::<2, COLS, 2> { corner: (row_at(i), col_at(0)), apart: (8, mma::N as u16) };
        suspects[i] = epilogue.store(cells, (&rows[i], &cols), &sums);
    }
    let cell_at = |lane: u32, i: usize, bit: usize| {
        let (down, across) = position_in(lane as usize, (i, bit % COLS / 2), bit / COLS);
        (top + down, left + across + bit % 2)
    };
    // SAFETY: the caller's promise.
    unsafe { examine::<F, 2, COLS, _>(epilogue, suspects, cell_at) };
}

crate::deprecated::aliases!(SPLIT_K);

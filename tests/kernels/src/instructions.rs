//! One small kernel for each instruction that the emulator models, to hold it against a real GPU.

use warpsmith_device::ampere::{copy, mma};
use warpsmith_device::hopper::mbarrier::Barriers;
use warpsmith_device::hopper::tensor_map::TensorMap;
use warpsmith_device::hopper::wgmma::{self, Accumulator, Fragment, Octet, Operand};
use warpsmith_device::prelude::*;
use warpsmith_device::{Bf16, F16};

/// Each thread writes a row: its four shuffles of `100 + thread`, then its votes, then its lane.
#[kernel]
pub fn shuffles_and_votes(operand: u32, out: MatrixMut<u32>) {
    let me = grid::col();
    let value = 100 + me as u32;
    out.set(me, 0, warp::shuffle_idx(value, operand));
    out.set(me, 1, warp::shuffle_up(value, operand));
    out.set(me, 2, warp::shuffle_down(value, operand));
    out.set(me, 3, warp::shuffle_xor(value, operand));
    out.set(me, 4, warp::vote_ballot(me.is_multiple_of(3)));
    out.set(me, 5, warp::vote_any(me == 40).into());
    out.set(me, 6, warp::vote_all(me != 40).into());
    out.set(me, 7, warp::lane_id());
}

/// The bins of [`histogram()`].
pub const BINS: usize = 8;

/// Counts `values` modulo [`BINS`], first within each block, and adds them all to `sum[0]`.
#[kernel]
pub fn histogram(
    values: Vector<u32>,
    bins: VectorMut<u32>,
    sum: VectorMut<f32>,
    #[shared] counts: SharedArray<u32, BINS>,
) {
    let me = thread::thread_idx_x() as usize;
    if me < BINS {
        counts.set(me, 0);
    }
    thread::sync_threads();
    for i in grid::stride(values.len()) {
        counts.atomic_add(values.get(i) as usize % BINS, 1);
        sum.atomic_add(0, values.get(i) as f32);
    }
    thread::sync_threads();
    if me < BINS {
        bins.atomic_add(me, counts.get(me));
    }
}

/// Reverses 32 quads and then 32 single values of `from`, taking zeros where it ends.
#[kernel(arch = "sm_80", block = Dim3::x(32))]
pub fn reverses_through_async_copies(
    from: Vector<u32>,
    to: VectorMut<u32>,
    #[shared] quads: SharedArray<[u32; 4], 32>,
    #[shared] singles: SharedArray<u32, 32>,
) {
    let me = thread::thread_idx_x() as usize;
    // SAFETY: each thread has a slot in both arrays, and waits for both copies.
    unsafe {
        copy::start((quads, me as u32), (from.cast::<[u32; 4]>(), me));
        copy::commit();
        copy::start((singles, me as u32), (from, 4 * me + 1));
        copy::commit();
    }
    copy::wait::<1>();
    warp::sync_warp();
    to.cast().set(me, quads.get(31 - me));
    copy::wait::<0>();
    warp::sync_warp();
    to.set(128 + me, singles.get(31 - me));
}

/// C = A * B, all 16 x 16 and row-major, with A and B in bf16 or else fp16.
#[kernel(arch = "sm_80", block = Dim3::x(32))]
pub fn multiplies_with_mma(
    a: Vector<Octet>,
    b: Vector<Octet>,
    is_bf16: u32,
    c: MatrixMut<f32>,
    #[shared] a_tile: SharedArray<Octet, 32>,
    #[shared] b_tile: SharedArray<Octet, 32>,
) {
    let lane = warp::lane_id() as usize;
    a_tile.set(lane, a.get(lane));
    b_tile.set(lane, b.get(lane));
    warp::sync_warp();
    let row_of_lane = (lane % 16 * 2 + lane / 16) as u32;
    // SAFETY: the block is one whole warp, and each lane points at one of the 32 octets.
    let (a, b) = unsafe {
        (
            mma::load_matrices((a_tile, row_of_lane)),
            mma::load_matrices_transposed((b_tile, row_of_lane)),
        )
    };
    for half in 0..2 {
        let b = [b[2 * half], b[2 * half + 1]];
        // SAFETY: the block is one whole warp, and the branch is the same for all of it.
        let sums = unsafe {
            if is_bf16 == 0 {
                mma::multiply::<F16>(a, b, [0.0; 4])
            } else {
                mma::multiply::<Bf16>(a, b, [0.0; 4])
            }
        };
        for (i, &sum) in sums.iter().enumerate() {
            c.set(lane / 4 + i / 2 * 8, 8 * half + lane % 4 * 2 + i % 2, sum);
        }
    }
}

/// Room for a tile of 128 rows of 128 bytes.
type Stage = SharedArray<Octet, 1024>;

/// Fetches the tile at `corner`, for the whole block.
#[inline(always)]
fn fetch<const ROWS: usize, const COLS: usize, const SWIZZLE: usize>(
    map: TensorMap<u16, ROWS, COLS, SWIZZLE>,
    corner: (i32, i32),
    (stage, full): (Stage, Barriers<1>),
) {
    // SAFETY: one thread sets the barrier up before the block meets. The stage is the kernel's first
    // shared parameter and has room, and nobody reads it before the wait.
    unsafe {
        if thread::thread_idx_x() == 0 {
            full.init(1);
            full.at(0).arrive_expecting(TensorMap::<u16, ROWS, COLS, SWIZZLE>::TILE_BYTES);
            map.copy_tile(corner, (stage, 0), full.at(0));
        }
        thread::sync_threads();
        full.at(0).wait(0);
    }
}

/// The rows of the tiles that the `copies_a_tile` kernels fetch.
pub const TILE_ROWS: usize = 16;

macro_rules! tile_copies {
    ($($name:ident: $cols:literal $swizzle:literal;)*) => {$(
        /// Writes out a tile just as it lies in shared memory.
        #[kernel(arch = "sm_90a")]
        pub fn $name(
            map: TensorMap<u16, TILE_ROWS, $cols, $swizzle>,
            top: i32,
            left: i32,
            out: VectorMut<u16>,
            #[shared] stage: Stage,
            #[shared] full: Barriers<1>,
        ) {
            fetch(map, (top, left), (stage, full));
            for i in grid::stride(out.len() / 8) {
                out.cast().set(i, stage.get(i));
            }
        }
    )*};
}

tile_copies! {
    copies_a_tile: 24 0;
    copies_a_tile_in_32s: 16 32;
    copies_a_tile_in_64s: 32 64;
    copies_a_tile_in_128s: 64 128;
}

macro_rules! swizzled_products {
    ($($name:ident: $k:literal $swizzle:literal;)*) => {$(
        /// C (64 x 128) = A * B in fp16, from A and the transpose of B, both row-major.
        #[kernel(arch = "sm_90a", block = Dim3::x(128))]
        pub fn $name(
            a: Vector<Octet>,
            b: TensorMap<u16, 128, $k, $swizzle>,
            c: MatrixMut<f32>,
            #[shared] stage: Stage,
            #[shared] a_tile: SharedArray<Octet, { 64 * $k / 8 }>,
            #[shared] full: Barriers<1>,
        ) {
            for i in grid::stride(a.len()) {
                a_tile.set(i % ($k / 8) * 64 + i / ($k / 8), a.get(i));
            }
            fetch(b, (0, 0), (stage, full));
            let (a, b) = (Operand::new(a_tile, 0, 64), Operand::swizzled::<$swizzle, _>(stage, 0));
            let mut sums = Accumulator::ZERO;
            for slice in 0..$k / wgmma::K {
                // SAFETY: the block is one whole warpgroup, and both operands have landed.
                unsafe {
                    let a = Fragment::load(a.slice(slice));
                    wgmma::begin();
                    wgmma::multiply(&mut sums, a, b.slice(slice), true);
                    wgmma::commit();
                    wgmma::wait(&mut sums);
                }
            }
            for (index, &sum) in sums.registers().iter().enumerate() {
                let (row, col) = wgmma::position(grid::col(), index);
                c.set_if_inside(row, col, sum);
            }
        }
    )*};
}

swizzled_products! {
    multiplies_in_32s: 16 32;
    multiplies_in_64s: 32 64;
    multiplies_in_128s: 64 128;
}

macro_rules! strided_reads {
    ($($name:ident: $element:ty;)*) => {$(
        /// Lane l reads element `l * stride` of shared memory. The stride may be up to 33.
        #[kernel(block = Dim3::x(32))]
        pub fn $name(stride: usize, out: VectorMut<$element>, #[shared] table: SharedArray<$element, 1024>) {
            let lane = warp::lane_id() as usize;
            for i in grid::steps(lane, 1024, 32) {
                table.set(i, [i as u32; _]);
            }
            warp::sync_warp();
            out.set(grid::col(), table.get(lane * stride));
        }
    )*};
}

strided_reads! {
    strides_over_words: [u32; 1];
    strides_over_pairs: [u32; 2];
    strides_over_quads: [u32; 4];
}

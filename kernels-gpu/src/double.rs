//! [`vectorized`](crate::vectorized) and [`sum::shuffle`](crate::sum::shuffle) in f64, where the widest
//! access moves a *pair*.
//!
//! Try it: `cargo run --release -- sum 1000000 --dtype f64`

use core::array;

use warpsmith_device::math::fma_f64;
use warpsmith_device::prelude::*;

use crate::sum::shuffle::{BLOCK, ELEMENTS_PER_BLOCK, THREADS};

/// The elements that a thread of the first two takes at a time.
pub const PAIR: usize = 2;
type Pair = [f64; PAIR];

const LANES: usize = warp::LANES as usize;
/// The pairs that a thread of the sum fetches at a time. With all of its own, an SM would hold only one block.
const AT_A_TIME: usize = 8;

/// c = a + b
#[kernel]
pub fn vecadd_f64(a: Vector<f64>, b: Vector<f64>, c: VectorMut<f64>) {
    for nth in grid::stride(c.len().div_ceil(PAIR)) {
        let (a, b): (Pair, Pair) = (a.get_run_or_zero(nth), b.get_run_or_zero(nth));
        c.set_run_if_inside::<PAIR>(nth, array::from_fn(|i| a[i] + b[i]));
    }
}

/// y = a * x + y
#[kernel]
pub fn saxpy_f64(a: f64, x: Vector<f64>, y: VectorMut<f64>) {
    for nth in grid::stride(y.len().div_ceil(PAIR)) {
        let (x, old): (Pair, Pair) = (x.get_run_or_zero(nth), y.get_run_or_zero(nth));
        y.set_run_if_inside::<PAIR>(nth, array::from_fn(|i| fma_f64(a, x[i], old[i])));
    }
}

/// Gives each block's share of `x` a sum in `sums`. Its launch is that for f32.
#[kernel(block = BLOCK)]
pub fn sum_f64(x: Vector<f64>, sums: VectorMut<f64>, #[shared] warp_sums: SharedArray<f64, LANES>) {
    let (me, add) = (thread::thread_idx_x() as usize, |a, b| a + b);
    let first = grid::block_col() * (ELEMENTS_PER_BLOCK / PAIR) + me;
    let mut mine = 0.0;
    for first in grid::steps(first, first + ELEMENTS_PER_BLOCK / PAIR, AT_A_TIME * THREADS) {
        let pairs: [Pair; AT_A_TIME] =
            array::from_fn(|nth| x.get_run_or_zero(first + nth * THREADS));
        mine += pairs.iter().map(|[a, b]| a + b).sum::<f64>();
    }
    let sum = warp::reduce(mine, add);
    if me.is_multiple_of(LANES) {
        warp_sums.set(me / LANES, sum);
    }
    thread::sync_threads(); // Nobody reads the warps' sums until all are written.
    let sum = warp::reduce(if me < THREADS / LANES { warp_sums.get(me) } else { 0.0 }, add);
    if me == 0 {
        sums.set(grid::block_col(), sum);
    }
}

//! Arithmetic and nothing else: the ceilings of `roofline`.
//!
//! Each thread keeps several accumulators that do not depend on each other, so that a unit never waits for
//! its last result. In each round a sum grows by the products that went into it, all of them
//! `one * one`. So a thread's `count` is the multiply-adds that it really did.
//!
//! Try it: `cargo run --release -- roofline`

use core::array;

use warpsmith_device::F16;
use warpsmith_device::ampere::mma;
use warpsmith_device::hopper::copy;
use warpsmith_device::hopper::mbarrier::Barriers;
use warpsmith_device::hopper::wgmma::{self, Accumulator, Octet, Operand, RowMajor};
use warpsmith_device::math::{fma_f64, pack_f16};
use warpsmith_device::prelude::*;

/// Two warpgroups. The launch has a thread for each count.
pub const BLOCK: Dim3 = Dim3::x(256);

const SUMS: usize = 16;
/// Steps in a round. They make the loop's own instructions count for little.
const STEPS: usize = 16;

/// Fused multiply-adds in f32.
#[kernel(block = BLOCK)]
pub fn peak_f32(one: f32, rounds: u32, counts: VectorMut<f32>) {
    counts.set(grid::col(), count(rounds, |sum| fma(one, one, sum)));
}

/// Fused multiply-adds in f64.
#[kernel(block = BLOCK)]
pub fn peak_f64(one: f32, rounds: u32, counts: VectorMut<f32>) {
    counts.set(grid::col(), count(rounds, |sum| fma_f64(one.into(), one.into(), sum)) as f32);
}

#[inline(always)]
fn count<T>(rounds: u32, step: impl Fn(T) -> T) -> T
where
    T: Copy + From<u8> + core::iter::Sum + core::ops::Sub<Output = T>,
{
    // They start out different, or the compiler would keep only one.
    let starts: [T; SUMS] = array::from_fn(|nth| T::from(nth as u8));
    let mut acc = starts;
    for _ in 0..rounds {
        for _ in 0..STEPS {
            acc.iter_mut().for_each(|sum| *sum = step(*sum));
        }
    }
    acc.iter().zip(&starts).map(|(&sum, &start)| sum - start).sum()
}

/// fp16 products on the tensor cores, by warps.
#[kernel(arch = "sm_80", block = BLOCK)]
pub fn peak_mma(one: f32, rounds: u32, counts: VectorMut<f32>) {
    let ones = pack_f16([one; 2]);
    let starts: [[f32; 4]; SUMS] = array::from_fn(|nth| [nth as f32; 4]);
    let mut acc = starts;
    for _ in 0..rounds {
        for acc in &mut acc {
            // SAFETY: the block is whole warps, and all take the same rounds.
            *acc = unsafe { mma::multiply::<F16>([ones; 4], [ones; 2], *acc) };
        }
    }
    let total = |acc: &[[f32; 4]]| acc.as_flattened().iter().sum::<f32>();
    counts.set(grid::col(), total(&acc) - total(&starts));
}

/// The octets of a B of [`peak_wgmma()`], which serve as its A too.
pub const OPERAND: usize = wgmma::K * wgmma::WIDE_N / 8;

/// fp16 products on the tensor cores, by warpgroups, of an operand of [`OPERAND`] octets of `ones`.
///
/// # Safety
/// `ones` must be that long, and there must be a count for each thread.
#[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1)]
pub unsafe fn peak_wgmma(
    ones: Vector<Octet>,
    rounds: u32,
    counts: VectorMut<f32>,
    #[shared] operand: SharedArray<Octet, OPERAND>,
    #[shared] landed: Barriers<1>,
) {
    // SAFETY: the caller's promise. One thread sets up and copies, before anybody waits. The block
    // is whole warpgroups, and all take the same rounds.
    unsafe {
        if thread::thread_idx_x() == 0 {
            landed.init(1);
            landed.at(0).arrive_expecting(size_of::<[Octet; OPERAND]>() as u32);
            copy::to_shared((operand, 0), (ones, 0..OPERAND), landed.at(0));
        }
        thread::sync_threads();
        landed.at(0).wait(0);
        let a = Operand::new(operand, 0, wgmma::M as u32);
        let (b, mut acc) = (RowMajor::new(operand, 0, wgmma::K as u32), Accumulator::ZERO);
        for _ in 0..rounds {
            wgmma::begin();
            (0..4).for_each(|_| wgmma::multiply_wide::<F16>(&mut acc, a, b, true));
            wgmma::commit();
            wgmma::wait(&mut acc);
        }
        counts.set_unchecked(grid::col(), acc.registers().iter().sum());
    }
}

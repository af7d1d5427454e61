//! Packs A and B again, as bf16 pieces, where the fp16 ones were.
//!
//! bf16 has f32's exponents, so lines need no scales of their own, and nothing is lost. Each matrix
//! is only *lifted*, by one power of two, so that no piece is subnormal.
//!
//! ```text
//! warp: 256 k of 8 lines at a time      thread: every fourth octet of one of them
//! ```

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::format::{Bf16x6, Format, power_of_two};
use super::packed::Layout;
use super::slice::{Partition, Slice};

const LINES: usize = 8;
const LANES: usize = warp::LANES as usize;
const APART: usize = LANES / LINES;
/// The octets that a thread fetches at a time.
const HELD: usize = 8;

/// The exponent of the least lift for a value. Its last bit is 2^-23 of its first, and must not be
/// subnormal.
#[inline(always)]
pub fn least_lift(magnitude: f32) -> u32 {
    24u32.saturating_sub((magnitude.to_bits() >> 23).max(1))
}

/// For the whole grid. `lifts` are the exponents for A and for B.
///
/// # Safety
/// `packed` must have room for all the lines.
#[inline(always)]
pub unsafe fn repack(first_slice: Slice, lifts: [i32; 2], packed: VectorMut<Octet>) {
    let Partition { products, depth, lines, .. } = first_slice.partition;
    let (lane, octets) = (warp::lane_id() as usize, depth / 8);
    let layout = Layout::<Bf16x6>::new(depth);
    // Neighbouring warps take neighbouring lines, which in B lie side by side.
    let (groups, runs) = ((lines / LINES).max(1), octets.div_ceil(HELD * APART).max(1));
    for work in grid::stride(products * runs * groups * LANES).map(|lane| lane / LANES) {
        let (group, run) = (work % groups, work / groups);
        let slice = Slice { nth: run / runs, ..first_slice };
        let (place, first) =
            (group * LINES + lane % LINES, run % runs * HELD * APART + lane / LINES);
        let hi = layout.hi(slice.line(place), first);
        let scale = power_of_two(slice.factor_at(place).pick(lifts));
        for (nth, &values) in
            slice.values(place).octets::<HELD>(first as u32, APART as u32).iter().enumerate()
        {
            let octet = first + nth * APART;
            if octet < octets {
                let pieces = if values.iter().fold(true, |are, x| are & x.is_finite()) {
                    Bf16x6::split(values.map(|x| x * scale))
                } else {
                    Bf16x6::split_any(values, scale)
                };
                // SAFETY: the caller's promise.
                unsafe {
                    Layout::<Bf16x6>::store(
                        packed,
                        hi + Layout::<Bf16x6>::distance((nth * APART) as u32),
                        &pieces,
                    )
                };
            }
        }
    }
}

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
use super::survey::of_this_warp;

const LINES: usize = 8;
const APART: usize = warp::LANES as usize / LINES;
/// The octets that a thread fetches at a time.
const HELD: usize = 8;

/// For the whole grid. `lifts` are the exponents for A and for B.
#[inline(always)]
pub fn repack(first_slice: Slice, lifts: [i32; 2], packed: VectorMut<Octet>) {
    let Partition { slices, depth, lines, .. } = first_slice.partition;
    let (lane, octets) = (warp::lane_id() as usize, depth / 8);
    let layout = Layout::<Bf16x6>::new(depth);
    // Neighbouring warps take neighbouring lines, which in B lie side by side.
    let (groups, runs) = ((lines / LINES).max(1), octets.div_ceil(HELD * APART).max(1));
    for work in of_this_warp(slices * runs * groups) {
        let (group, run) = (work % groups, work / groups);
        let slice = Slice { nth: run / runs, ..first_slice };
        let (place, first) =
            (group * LINES + lane % LINES, run % runs * HELD * APART + lane / LINES);
        let scale = power_of_two(slice.factor_at(place).pick(lifts));
        for (nth, &values) in slice.octets::<HELD>(place, first, APART).iter().enumerate() {
            let octet = first + nth * APART;
            if octet < octets {
                let pieces = Bf16x6::split_any(values, scale);
                layout.store(packed, (slice.line(place), octet), &pieces);
            }
        }
    }
}

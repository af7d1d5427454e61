//! The GPU's instructions, as `warpsmith-device` calls them. Their documentation and their safety
//! contracts stand there, on the items that wrap them.
#![allow(missing_docs, clippy::missing_safety_doc)]

pub(crate) mod mbarrier;
mod memory;
pub(crate) mod wgmma;

use std::panic::Location;

use half::f16;

use crate::machine::with_thread;
pub use mbarrier::*;
pub use memory::*;
pub use wgmma::*;

#[inline]
pub fn thread_idx() -> [u32; 3] {
    with_thread(|thread| thread.index)
}

#[inline]
pub fn block_idx() -> [u32; 3] {
    with_thread(|thread| thread.block.index)
}

#[inline]
pub fn block_dim() -> [u32; 3] {
    with_thread(|thread| thread.cluster.grid.threads)
}

#[inline]
pub fn grid_dim() -> [u32; 3] {
    with_thread(|thread| thread.cluster.grid.blocks)
}

#[track_caller]
pub fn sync_threads() {
    let at = Location::caller();
    with_thread(|thread| thread.meet(&thread.block.barrier, at));
}

#[track_caller]
pub unsafe fn sync_cluster() {
    let at = Location::caller();
    with_thread(|thread| thread.meet(&thread.cluster.barrier, at));
}

#[track_caller]
pub unsafe fn from_first_lane(value: u32) -> u32 {
    let at = Location::caller();
    with_thread(|thread| thread.exchange([value; 4], at, |lanes| lanes[0][0]))
}

#[track_caller]
pub unsafe fn sync_warp() {
    let at = Location::caller();
    with_thread(|thread| thread.meet_warp(at));
}

/// An emulated thread has as many registers as it likes.
pub unsafe fn release_registers<const COUNT: u32>() {}
pub use release_registers as claim_registers;

#[inline]
pub fn fma(a: f32, b: f32, c: f32) -> f32 {
    a.mul_add(b, c)
}

#[inline]
pub fn pack_f16(values: [f32; 2]) -> u32 {
    let [low, high] = values.map(|value| u32::from(f16::from_f32(value).to_bits()));
    low | high << 16
}

#[inline]
pub fn unpack_f16(packed: u32) -> [f32; 2] {
    [packed, packed >> 16].map(|bits| f16::from_bits(bits as u16).to_f32())
}

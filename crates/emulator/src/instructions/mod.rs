//! The GPU's instructions, as `warpsmith-device` calls them. Their documentation and their safety
//! contracts stand there, on the items that wrap them.
//!
//! Layouts and swizzles follow the PTX manual, and share no code with any kernel's helpers.
#![allow(missing_docs, clippy::missing_safety_doc)]

mod bulk;
pub(crate) mod copy;
mod descriptor;
pub(crate) mod mbarrier;
mod memory;
mod mma;
mod tensor_core;
mod warp;
pub(crate) mod wgmma;

use std::panic::Location;

pub use bulk::*;
pub use copy::*;
use half::{bf16, f16};
pub use mbarrier::*;
pub use memory::*;
pub use mma::*;
pub use warp::*;
pub use wgmma::*;

use crate::machine::{instruction, try_with_thread, with_thread};
use crate::profile::Operation;
use crate::rendezvous::Scope;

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
    with_thread(|thread| thread.cluster.launch.threads)
}

#[inline]
pub fn grid_dim() -> [u32; 3] {
    with_thread(|thread| thread.cluster.launch.blocks)
}

#[track_caller]
pub fn sync_threads() {
    instruction(|thread, at| thread.barrier(Scope::Block, at));
}

#[track_caller]
pub unsafe fn sync_cluster() {
    instruction(|thread, at| thread.barrier(Scope::Cluster, at));
}

/// An emulated thread has as many registers as it likes.
pub unsafe fn release_registers<const COUNT: u32>() {}
pub use release_registers as claim_registers;

/// Host code may call a kernel's arithmetic too, so this needs no thread.
#[inline]
#[track_caller]
pub fn fma(a: f32, b: f32, c: f32) -> f32 {
    let at = Location::caller();
    try_with_thread(|thread| thread.record_flops(Operation::Fma, 2, at));
    a.mul_add(b, c)
}

#[inline]
pub fn fma_f64(a: f64, b: f64, c: f64) -> f64 {
    a.mul_add(b, c)
}

#[inline]
pub fn pack_bf16(values: [f32; 2]) -> u32 {
    let [low, high] = values.map(|value| u32::from(bf16::from_f32(value).to_bits()));
    low | high << 16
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

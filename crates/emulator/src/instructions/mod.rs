//! The GPU's instructions, as `warpsmith-device` calls them. Their documentation and their safety
//! contracts stand there, on the items that wrap them.
//!
//! Layouts and swizzles follow the PTX manual, and share no code with any kernel's helpers.
#![allow(missing_docs, clippy::missing_safety_doc)]

mod arithmetic;
mod atomic;
mod bulk;
mod copy;
mod hooks;
mod lanes;
mod mbarrier;
mod memory;
mod mma;
mod tensor_core;
mod warp;
mod wgmma;

pub use arithmetic::*;
pub use atomic::*;
pub use bulk::*;
pub use copy::*;
pub use hooks::*;
pub use lanes::*;
pub use mbarrier::*;
pub use memory::*;
pub use mma::*;
pub use warp::*;
pub use wgmma::*;

use crate::machine::{instruction, with_thread};
use crate::pause::Scope;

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
pub fn sync_threads_count(vote: bool) -> u32 {
    instruction(|thread, at| {
        let rendezvous = &thread.block.rendezvous;
        // A fast thread may vote again before a slow one has read the count.
        let round = rendezvous.block.round.get();
        let votes = &rendezvous.votes[round as usize % 2];
        votes.update(|(of, count)| (round, if of == round { count } else { 0 } + u32::from(vote)));
        thread.barrier(Scope::Block, at);
        votes.get().1
    })
}

#[track_caller]
pub unsafe fn sync_warpgroup(_: u32) {
    instruction(|thread, at| {
        thread.require_whole(Scope::Warpgroup, at);
        thread.barrier(Scope::Warpgroup, at);
    });
}

#[track_caller]
pub unsafe fn sync_cluster() {
    instruction(|thread, at| thread.barrier(Scope::Cluster, at));
}

/// An emulated thread has as many registers as it likes.
pub unsafe fn release_registers<const COUNT: u32>() {}
pub use release_registers as claim_registers;

//! Warpgroups: four consecutive warps, the first at a multiple of 128 threads, acting as one.

use crate::{target, thread, warp};

/// Threads in a warpgroup.
pub const THREADS: u32 = 128;

/// This warpgroup's place in a one-dimensional block.
///
/// It is `thread_idx_x / 128`, but ptxas can see that it is the same across a warp. In a branch on
/// it, ptxas may then keep loop counters and operands in the warp's uniform registers.
/// The whole warp must call it together.
#[inline(always)]
#[track_caller]
pub fn index() -> u32 {
    warp::shuffle_idx(thread::thread_idx_x() / THREADS, 0)
}

/// Waits until the whole warpgroup is here. What its threads wrote before is then visible to all of
/// them.
///
/// # Safety
/// The whole warpgroup must call it together.
#[inline(always)]
#[track_caller]
pub unsafe fn sync() {
    // SAFETY: the caller's promise.
    unsafe { target::sync_warpgroup(index()) }
}

/// Lowers this warpgroup's registers to `COUNT` a thread, leaving the rest to the block.
///
/// # Safety
/// The whole warpgroup must call it. The kernel must state `block` and `blocks_per_sm`, and
/// `COUNT` must be a multiple of 8 from 24 up to what the threads hold now.
#[inline(always)]
pub unsafe fn release_registers<const COUNT: u32>() {
    // SAFETY: the caller's promise.
    unsafe { target::release_registers::<COUNT>() }
}

/// Raises this warpgroup's registers to `COUNT` a thread, once others have released enough.
///
/// # Safety
/// As for [`release_registers`], with `COUNT` from what the threads hold now up to 256.
#[inline(always)]
pub unsafe fn claim_registers<const COUNT: u32>() {
    // SAFETY: the caller's promise.
    unsafe { target::claim_registers::<COUNT>() }
}

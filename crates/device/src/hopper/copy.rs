//! Bulk copies: one thread asks, and the copy engine (TMA) moves the data in the background.

use core::ops::Range;

use super::mbarrier::Barrier;
use crate::{Pod, SharedArray, Vector, target};

/// Starts copying `from[range]` to `to[index..]`. The bytes count towards `done` as they land.
///
/// # Safety
/// Both ranges must be in bounds, and start and end on multiples of 16 bytes. Nothing may touch
/// the destination until `done` has ended its phase.
#[inline(always)]
#[track_caller]
pub unsafe fn to_shared<T: Pod, const LEN: usize>(
    (to, index): (SharedArray<T, LEN>, u32),
    (from, range): (Vector<T>, Range<usize>),
    done: Barrier,
) {
    let len = range.end - range.start;
    let (to, from) = (to.address_of_run(index, len), from.address_of_run(range.start, len));
    let bytes = (len * size_of::<T>()) as u32;
    // SAFETY: the caller's promise.
    unsafe { target::bulk_copy(to, from, bytes, done.address) }
}

/// Like [`to_shared`], but one read of global memory fills the same place, and signals the same
/// barrier, in each of the cluster's `blocks` blocks.
///
/// # Safety
/// As for [`to_shared`], in every one of those blocks. All must still be running.
#[inline(always)]
#[track_caller]
pub unsafe fn to_cluster<T: Pod, const LEN: usize>(
    (to, index): (SharedArray<T, LEN>, u32),
    (from, range): (Vector<T>, Range<usize>),
    done: Barrier,
    blocks: u32,
) {
    let len = range.end - range.start;
    let (to, from) = (to.address_of_run(index, len), from.address_of_run(range.start, len));
    let bytes = (len * size_of::<T>()) as u32;
    // SAFETY: the caller's promise.
    unsafe { target::bulk_copy_multicast(to, from, bytes, done.address, (1 << blocks) - 1) }
}

//! Where a thread is, and how it waits for its block. The names are Rust-CUDA's.

use crate::{Dim3, target};

macro_rules! coordinates {
    ($($doc:literal $source:ident: $x:ident $y:ident $z:ident;)*) => {$(
        #[doc = concat!($doc, ".")]
        #[inline(always)]
        pub fn $source() -> Dim3 {
            Dim3::xyz($x(), $y(), $z())
        }
        coordinates!(@axis $doc "x" $source 0 $x);
        coordinates!(@axis $doc "y" $source 1 $y);
        coordinates!(@axis $doc "z" $source 2 $z);
    )*};
    (@axis $doc:literal $axis:literal $source:ident $index:literal $name:ident) => {
        #[doc = concat!($doc, ", along ", $axis, ".")]
        #[inline(always)]
        pub fn $name() -> u32 {
            target::$source()[$index]
        }
    };
}

coordinates! {
    "This thread's place in its block" thread_idx: thread_idx_x thread_idx_y thread_idx_z;
    "This block's place in the grid" block_idx: block_idx_x block_idx_y block_idx_z;
    "The number of threads in a block" block_dim: block_dim_x block_dim_y block_dim_z;
    "The number of blocks in the grid" grid_dim: grid_dim_x grid_dim_y grid_dim_z;
}

/// This thread's place in the whole grid, along x. It wraps at 2^32 threads;
/// [`grid::col`](crate::grid::col) is the same number as a `usize`.
#[inline(always)]
pub fn index_1d() -> u32 {
    block_idx_x().wrapping_mul(block_dim_x()).wrapping_add(thread_idx_x())
}

/// A place in a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UVec2 {
    /// Along the rows.
    pub x: u32,
    /// Down the columns.
    pub y: u32,
}

/// This thread's place in the whole grid, along x and y.
#[inline(always)]
pub fn index_2d() -> UVec2 {
    UVec2 { x: index_1d(), y: block_idx_y() * block_dim_y() + thread_idx_y() }
}

/// This thread's place in the whole grid, along all three axes.
#[inline(always)]
pub fn index_3d() -> Dim3 {
    let UVec2 { x, y } = index_2d();
    Dim3::xyz(x, y, block_idx_z() * block_dim_z() + thread_idx_z())
}

/// This thread's number in a grid of any shape, counted block by block. It wraps at 2^32 threads.
#[inline(always)]
pub fn index() -> u32 {
    let rank = |at: Dim3, of: Dim3| (at.z * of.y + at.y).wrapping_mul(of.x).wrapping_add(at.x);
    let before = rank(block_idx(), grid_dim()).wrapping_mul(block_dim().count() as u32);
    before.wrapping_add(rank(thread_idx(), block_dim()))
}

/// Waits until every thread of the block is here. What they wrote before is then visible to all.
///
/// Every thread of the block must reach the same call. On a GPU a barrier that only some reach is
/// undefined behaviour, even in a safe kernel; the emulator reports it.
#[inline(always)]
#[track_caller]
pub fn sync_threads() {
    target::sync_threads();
}

/// As [`sync_threads`], and gives every thread the number of those that `vote` yes.
#[inline(always)]
#[track_caller]
pub fn sync_threads_count(vote: bool) -> u32 {
    target::sync_threads_count(vote)
}

/// As [`sync_threads`], and tells every thread whether all `vote` yes.
#[inline(always)]
#[track_caller]
pub fn sync_threads_and(vote: bool) -> bool {
    !sync_threads_or(!vote)
}

/// As [`sync_threads`], and tells every thread whether any does.
#[inline(always)]
#[track_caller]
pub fn sync_threads_or(vote: bool) -> bool {
    sync_threads_count(vote) != 0
}

/// Keeps this thread's accesses in order, as the whole device sees them: none moves across it.
///
/// It waits for no other thread. To hand data to another block, write it, call this, and raise a flag
/// with an atomic. The reader waits for the flag with atomics, calls this too, and only then reads.
#[inline(always)]
#[track_caller]
pub fn device_fence() {
    target::device_fence();
}

/// As [`device_fence`], for the threads of this block alone, which is quicker.
#[inline(always)]
#[track_caller]
pub fn block_fence() {
    target::block_fence();
}

/// As [`device_fence`], for the host and other devices too.
#[inline(always)]
#[track_caller]
pub fn system_fence() {
    target::system_fence();
}

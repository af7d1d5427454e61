//! Where a thread is, and how it waits for others.

use glam::{UVec2, UVec3};
use warpsmith_device::thread as ours;
pub use warpsmith_device::thread::{
    block_dim_x, block_dim_y, block_dim_z, block_idx_x, block_idx_y, block_idx_z, device_fence,
    device_fence as grid_fence, grid_dim_x, grid_dim_y, grid_dim_z, index, index_1d, sync_threads,
    system_fence, thread_idx_x, thread_idx_y, thread_idx_z,
};

macro_rules! vectors {
    ($($doc:literal $name:ident;)*) => {$(
        #[doc = $doc]
        #[inline(always)]
        pub fn $name() -> UVec3 {
            UVec3::from_array(ours::$name().into())
        }
    )*};
}

vectors! {
    "This thread's place in its block." thread_idx;
    "This block's place in the grid." block_idx;
    "The number of threads in a block." block_dim;
    "The number of blocks in the grid." grid_dim;
    "This thread's place in the whole grid." index_3d;
}

/// This thread's place in the whole grid, along x and y.
#[inline(always)]
pub fn index_2d() -> UVec2 {
    index_3d().truncate()
}

/// Whether this is the first thread of the first block.
#[inline(always)]
pub fn first() -> bool {
    index_3d() == UVec3::ZERO
}

/// The lanes of a warp.
#[inline(always)]
pub fn warp_size() -> u32 {
    warpsmith_device::warp::LANES
}

macro_rules! votes {
    ($($doc:literal $name:ident;)*) => {$(
        #[doc = concat!("As [`sync_threads`], and returns ", $doc, ".")]
        #[inline(always)]
        #[track_caller]
        pub fn $name(predicate: u32) -> u32 {
            #[allow(clippy::useless_conversion, reason = "two of the three give a `bool`")]
            ours::$name(predicate != 0).into()
        }
    )*};
}

votes! {
    "the number of threads whose `predicate` is not zero" sync_threads_count;
    "1 if no thread's `predicate` is zero" sync_threads_and;
    "1 if any thread's `predicate` is not zero" sync_threads_or;
}

/// A GPU may sleep for no time at all, and here it always does.
#[inline(always)]
pub fn nanosleep(_nanos: u32) {}

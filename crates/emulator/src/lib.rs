//! Runs GPU kernels on the CPU.
//!
//! Each GPU thread is a coroutine that runs until it has to wait for another. The threads of a
//! block take turns on one CPU thread, always in the same order; blocks run in parallel.
//! `warpsmith-device` turns a kernel's instructions into calls to [`instructions`].

mod fault;
#[doc(hidden)]
pub mod instructions;
mod machine;
mod panics;
mod schedule;

use std::sync::LazyLock;

use rayon::prelude::*;

pub use fault::{Cause, Fault, SourceLine};

/// The shape of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Blocks along x, y and z.
    pub blocks: [u32; 3],
    /// Threads in a block, along x, y and z.
    pub threads: [u32; 3],
    /// Neighbouring blocks along x that form a cluster. It divides their number.
    pub cluster: u32,
    /// Shared memory for each block.
    pub shared_bytes: u32,
}

impl Grid {
    /// The number of clusters, which is the number of blocks if the kernel asks for none.
    pub fn clusters(&self) -> u64 {
        volume(self.blocks) / u64::from(self.cluster)
    }
}

/// Runs `kernel` once for each thread of `count` clusters, and calls `on_cluster` as each ends.
/// `choose` gives the number of the nth of them, counted through the grid with x changing fastest.
///
/// Of several faults it returns the one in the first cluster, so it is the same on every run.
pub fn run(
    grid: &Grid,
    (count, choose): (u64, &(dyn Fn(u64) -> u64 + Sync)),
    kernel: &(dyn Fn() + Sync),
    on_cluster: &(dyn Fn() + Sync),
) -> Result<(), Fault> {
    let run_one =
        |nth| schedule::run_cluster(grid, choose(nth), kernel).inspect(|()| on_cluster()).err();
    let run_all = || (0..count).into_par_iter().find_map_first(run_one);
    panics::install_hook();
    WORKERS.as_ref().map_or_else(run_all, |workers| workers.install(run_all)).map_or(Ok(()), Err)
}

/// Every worker keeps up to 1024 stacks of two memory mappings each, and Linux allows a process
/// 65,530 mappings. So the emulator has a pool of its own, of bounded size.
static WORKERS: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let threads = rayon::current_num_threads().min(16);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok()
});

fn volume(sides: [u32; 3]) -> u64 {
    sides.into_iter().map(u64::from).product()
}

/// The (x, y, z) of the `nth` cell of a box, with x changing fastest.
fn coordinates(nth: u64, sides: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = sides.map(u64::from);
    [nth % width, nth / width % height, nth / width / height].map(|axis| axis as u32)
}

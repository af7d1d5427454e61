//! Counts bytes. Atomics in global memory would queue at 256 addresses, so each block counts in shared
//! memory, and adds its counts to the grid's at the end.

use warpsmith_device::prelude::*;

const LANES: usize = warp::LANES as usize;
/// One for each value of a byte.
pub const BINS: usize = 256;
/// The threads of a block.
pub const BLOCK: Dim3 = Dim3::x(1024);

/// Adds to each of `counts` how often its byte occurs, in a grid of any length.
#[kernel(block = BLOCK, blocks_per_sm = 2)]
pub fn histogram(
    bytes: Vector<u8>,
    counts: VectorMut<u32>,
    // Each lane has its own count of each bin, in a bank of its own, so a warp's atomics never clash.
    #[shared] bins: SharedArray<u32, { BINS * LANES }>,
) {
    let me = thread::thread_idx_x() as usize;
    for nth in grid::steps(me, BINS * LANES, BLOCK.x as usize) {
        bins.set(nth, 0);
    }
    thread::sync_threads();

    let count = |byte: u8| _ = bins.atomic_add(usize::from(byte) * LANES + me % LANES, 1);
    let runs = bytes.cast::<[u32; 4]>();
    for nth in grid::stride(runs.len()) {
        for word in &runs.get(nth) {
            (0..4).for_each(|byte| count((word >> (8 * byte)) as u8));
        }
    }
    if grid::col() < bytes.len() % 16 {
        count(bytes.get(16 * runs.len() + grid::col()));
    }
    thread::sync_threads();

    if me < BINS {
        // Each thread starts in another bank.
        counts
            .atomic_add(me, (0..LANES).map(|nth| bins.get(me * LANES + (me + nth) % LANES)).sum());
    }
}

//! Packs A and B as fp16 pieces, and notes what that costs each line.
//!
//! A line (a row of A, or a column of B) cannot be scaled until its largest value is known, and
//! memory sets the speed here, so it should not be read twice. A block therefore takes a few whole
//! lines, and *holds* them in its registers while it finds their peaks. Only the part of a long
//! line that does not fit is read again.
//!
//! ```text
//! block: some neighbouring lines      thread: every so-many-th octet (8 values) of one of them
//! ```

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::format::Fp16x3;
use super::lines::{DetailWords, Lines, SummaryWords};
use super::packed::{Layout, TILE};
use super::slice::{Partition, PartitionWords, Slice};
use super::status::Status;
use super::tally::{LineTally, Tallies, Tally, peak_of};
use super::zero_steps::ZeroSteps;

const THREADS: usize = 512;
const BLOCK: Dim3 = Dim3::x(THREADS as u32);

/// The octets that a thread holds.
const HELD: usize = 8;
const HELD_BY_BLOCK: usize = THREADS * HELD * 8;

/// With fewer, a block would use only a part of each 32-byte sector that it reads of B.
const FEWEST_LINES: usize = 8;

/// The launch of [`split_prepare()`]. Each slice has a row of blocks.
pub fn launch(Partition { slices, depth, lines, .. }: Partition) -> Launch {
    let lines_per_block = 1 << log_of_lines_per_block(depth);
    Launch::per_tile((slices, lines), (1, lines_per_block), BLOCK)
}

/// Scales and splits A and B, which also transposes B. It wipes what the later kernels add to, so
/// scratch memory may hold anything before.
#[kernel(arch = "sm_80", block = BLOCK, blocks_per_sm = 1)]
pub fn split_prepare(
    a: Matrix<f32>,
    b: Matrix<f32>,
    partition: PartitionWords,
    packed: VectorMut<Octet>,
    summaries: VectorMut<SummaryWords>,
    details: VectorMut<DetailWords>,
    zero_steps: VectorMut<u32>,
    status: VectorMut<u32>,
    #[shared] tallies: Tallies,
) {
    let slice = Slice { nth: grid::block_row(), ..Slice::first(a, b, partition) };
    let depth = slice.partition.depth;
    let (me, shift) = (thread::thread_idx_x() as usize, log_of_lines_per_block(depth));
    let (slot, first, apart) = (me % (1 << shift), me >> shift, THREADS >> shift);
    let place = (grid::block_col() << shift) + slot;
    let held = slice.octets::<HELD>(place, first, apart);
    let the_rest = || grid::steps(first + HELD * apart, depth / 8, apart);
    let read = |octet| slice.octets::<1>(place, octet, 0)[0];

    let (line, of_line) = (slice.line(place), LineTally { tallies, slot, depth });
    if line.is_multiple_of(TILE) {
        ZeroSteps::new(zero_steps, depth).wipe(line / TILE, first, apart);
    }
    if line == 0 && first == 0 {
        Status(status).wipe();
    }
    if first == 0 {
        of_line.start();
    }
    thread::sync_threads(); // The tallies are zero before anybody raises them.
    let mut own_peak = peak_of(held.as_flattened());
    for octet in the_rest() {
        own_peak = own_peak.max(peak_of(&read(octet)));
    }
    of_line.raise_peak(own_peak);
    thread::sync_threads(); // Everybody has raised the peaks before anybody reads them.

    let (layout, mut tally) = (Layout::<Fp16x3>::new(depth), Tally::new(of_line.peak(), own_peak));
    for (nth, &values) in held.iter().enumerate() {
        let octet = first + nth * apart;
        if octet < depth / 8 {
            layout.store(packed, (line, octet), &tally.split(values, 8 * octet as u32));
        }
    }
    for octet in the_rest() {
        layout.store(packed, (line, octet), &tally.split(read(octet), 8 * octet as u32));
    }
    of_line.merge(&tally);
    thread::sync_threads(); // Everybody has merged before anybody reads the result.
    if first == 0 {
        Lines { summaries, details }.set(line, of_line.finish());
    }
}

/// A block takes as many lines as it can hold, up to a tile. That is a power of two, so that
/// threads find their places by shifts: a GPU has no instruction for dividing integers.
#[inline(always)]
fn log_of_lines_per_block(depth: usize) -> u32 {
    let log_of_length = depth.clamp(1, HELD_BY_BLOCK).next_power_of_two().trailing_zeros();
    (HELD_BY_BLOCK.ilog2() - log_of_length).clamp(FEWEST_LINES.ilog2(), TILE.ilog2())
}

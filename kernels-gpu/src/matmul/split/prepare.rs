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
use warpsmith_device::{Batch, ReadOnly, ReadWrite, pin};

use super::format::Fp16x3;
use super::lines::{DetailWords, Details, Lines, Summary, SummaryWords};
use super::packed::{Layout, STEP, TILE};
use super::peak::Peak;
use super::signature::Signature;
use super::slice::{Factor, Partition, Slice, Values};
use super::status;
use super::tally::{LineTally, Tallies, Tally};
use super::zero_steps::ZeroSteps;

/// The threads that an SM has registers for.
const THREADS: u32 = 512;

/// The octets that a thread holds.
const HELD: usize = 8;

/// Those that it fetches at a time of the rest.
const AT_A_TIME: usize = 4;

/// With fewer, a block would use only a part of each 32-byte sector that it reads of B.
const FEWEST_LINES: usize = 8;

/// Whether half an SM can hold enough lines. Two such blocks then cover for each other's waits, and
/// leave less of the card idle at the end.
pub fn is_short(Partition { depth, .. }: Partition) -> bool {
    depth <= THREADS as usize / 2 * HELD * 8 / FEWEST_LINES
}

/// The launch of [`split_prepare()`], or of [`split_prepare_short()`] if the partition [`is_short`].
/// Each slice has a row of blocks.
pub fn launch(partition @ Partition { products, depth, lines, .. }: Partition) -> Launch {
    let threads = if is_short(partition) { THREADS / 2 } else { THREADS };
    let per_block = 1 << log_of_lines_per_block(threads, depth as u32);
    Launch::per_tile((products, lines), (1, per_block), Dim3::x(threads))
}

macro_rules! kernels {
    ($($name:ident: $blocks:literal to an SM;)*) => {$(
        /// Scales and splits A and B, whatever their layouts. Of lines that were prepared, it only
        /// copies what is known. It wipes what the later kernels add to, so scratch memory may hold
        /// anything before.
        ///
        /// # Safety
        /// The `partition` must be that of A and B, with the [`launch`], and `packed` must have room
        /// for all its lines.
        #[kernel(arch = "sm_80", block = Dim3::x(THREADS / $blocks), blocks_per_sm = $blocks)]
        pub unsafe fn $name(
            a: Batch<f32>,
            b: Batch<f32>,
            partition: Partition,
            prepared_summaries: Vector<SummaryWords>,
            prepared_details: Vector<DetailWords>,
            packed: VectorMut<Octet>,
            summaries: VectorMut<SummaryWords>,
            details: VectorMut<DetailWords>,
            zero_steps: VectorMut<u32>,
            status: VectorMut<u32>,
            #[shared] tallies: Tallies,
        ) {
            let slice = Slice { nth: grid::block_row(), ..Slice::first(a, b, partition) };
            let known = Lines { summaries: prepared_summaries, details: prepared_details };
            let to = (packed, Lines { summaries, details });
            // SAFETY: the caller's promise.
            unsafe { prepare(THREADS / $blocks, slice, known, to, [zero_steps, status], tallies) }
        }
    )*};
}

kernels! {
    split_prepare: 1 to an SM;
    split_prepare_short: 2 to an SM;
}

/// # Safety
/// As for [`split_prepare()`], in a block of so many `threads`.
#[inline(always)]
unsafe fn prepare(
    threads: u32,
    slice @ Slice { partition, .. }: Slice,
    known: Lines<ReadOnly>,
    (packed, lines): (VectorMut<Octet>, Lines<ReadWrite>),
    [zero_steps, status]: [VectorMut<u32>; 2],
    tallies: Tallies,
) {
    let (me, depth) = (thread::thread_idx_x(), slice.partition.depth);
    let shift = log_of_lines_per_block(threads, depth as u32);
    let (slot, first, apart) = ((me % (1 << shift)) as usize % TILE, me >> shift, threads >> shift);
    let place = (grid::block_col() << shift) + slot;
    // A very tall grid may overhang.
    if slice.nth >= partition.products {
        return;
    }
    let (line, of_line) = (slice.line(place), LineTally { tallies, slot, depth });
    let wipe = || {
        if slice.nth == 0 && grid::col() < status::WORDS {
            status.set(grid::col(), 0);
        }
        if line.is_multiple_of(TILE) {
            ZeroSteps::new(zero_steps, depth).wipe(line / TILE, first as usize, apart as usize);
        }
    };
    if let Some(tile) =
        partition.among_prepared((grid::block_col() << shift >> TILE.ilog2()) as u32)
    {
        wipe();
        if first == 0 {
            // SAFETY: the caller's promise.
            let known = unsafe {
                known_of(known, tile as usize * TILE + place % TILE, slice.factor_at(place))
            };
            lines.set(line, known);
        }
        return;
    }

    let share = Share { values: slice.values(place), octets: depth as u32 / 8, first, apart };
    let mut peak = if threads == THREADS { share.peak_of_rest() } else { Peak::NONE };
    let held = share.read();
    wipe(); // While the loads are under way.
    if first == 0 {
        of_line.start();
    }
    thread::sync_threads(); // The tallies are zero before anybody raises them.
    peak.raise(&held, |nth| share.octet_at(nth as u32));
    of_line.raise_peak(peak);
    thread::sync_threads(); // Everybody has raised the peaks before anybody reads them.
    let mut tally = Tally::new(of_line);
    // SAFETY: the caller's promise.
    unsafe { share.split((&held, peak.are_finite), &mut tally, (packed, line)) };
    of_line.merge(&tally, peak);
    thread::sync_threads(); // Everybody has merged before anybody reads the result.
    if first == 0 {
        lines.set(line, of_line.finish(slice.factor_at(place), share.values.len as usize));
    }
}

/// What is `known` of a `line` that was prepared as a row of A, now that it is of this `factor`.
///
/// # Safety
/// There must be such a line.
#[inline(always)]
unsafe fn known_of(known: Lines<ReadOnly>, line: usize, factor: Factor) -> (Summary, Details) {
    // SAFETY: the caller's promise.
    let (summary, details) = unsafe { (known.summary(line), known.details(line)) };
    let of_row = Signature(summary.signature());
    (summary.with_signature(factor.pick([of_row, of_row.of_other_factor()]).0), details)
}

/// One thread's share of the `octets` of a line: the `first`, and those that follow so far `apart`.
#[derive(Clone, Copy)]
struct Share {
    values: Values,
    octets: u32,
    first: u32,
    apart: u32,
}

impl Share {
    #[inline(always)]
    fn octet_at(self, nth: u32) -> u32 {
        self.first + nth * self.apart
    }

    /// Its first `N`.
    #[inline(always)]
    fn read<const N: usize>(self) -> [[f32; 8]; N] {
        self.values.octets(self.first, self.apart)
    }

    /// That of the octets that are not held. Short lines have none.
    #[inline(always)]
    fn peak_of_rest(self) -> Peak {
        let (start, step) = (self.octet_at(HELD as u32), AT_A_TIME * self.apart as usize);
        let mut peak = Peak::NONE;
        for first in grid::steps(start as usize, self.octets as usize, step) {
            let part = Self { first: first as u32, ..self };
            peak.raise(&part.read::<AT_A_TIME>(), |nth| part.octet_at(nth as u32));
        }
        peak
    }

    /// Tallies them all, and splits them. For a whole warp, with the first ones `held`.
    ///
    /// # Safety
    /// `packed` must have the line.
    #[inline(always)]
    unsafe fn split(
        self,
        (held, are_finite): (&[[f32; 8]; HELD], bool),
        tally: &mut Tally,
        (packed, line): (VectorMut<Octet>, usize),
    ) {
        let layout = Layout::<Fp16x3>::new(8 * self.octets as usize);
        let (mut octet, mut hi) = (self.first, layout.hi(line, self.first as usize));
        let mut store_next = |pieces| {
            // SAFETY: the caller's promise, and `apart` is whole steps.
            unsafe { Layout::<Fp16x3>::store(packed, hi, &pieces) };
            hi += Layout::<Fp16x3>::distance(self.apart);
        };
        // With a NaN or an infinity the held values are read again, which keeps this code short.
        if warp::vote_all(are_finite) {
            // Registers cannot be indexed at run time, so the halves take turns. Unrolled any further,
            // the code would outgrow the instruction cache; the pins prevent that.
            let (mut held, mut turn) = (*held, pin(0));
            while turn < 2 {
                for nth in 0..HELD / 2 {
                    if octet >= self.octets {
                        return;
                    }
                    store_next(tally.split_finite(held[nth], octet));
                    held[nth] = held[nth + HELD / 2];
                    held[nth + HELD / 2] = held[nth].map(|x| f32::from_bits(pin(x.to_bits())));
                    octet += self.apart;
                }
                turn = pin(turn + 1);
            }
        }
        if octet >= self.octets {
            return;
        }
        // Each octet is asked for while the one before it is split.
        let read = |octet| self.values.octets::<1>(octet, self.apart)[0];
        let mut values = read(octet);
        while octet < self.octets {
            let ahead = read(octet + self.apart);
            store_next(tally.split(values, octet));
            (octet, values) = (octet + self.apart, ahead);
        }
    }
}

/// A block takes as many lines as it can hold, as long as each has a thread for every octet of a step.
/// That is a power of two, so that threads find their places by shifts: a GPU has no instruction for
/// dividing integers.
#[inline(always)]
fn log_of_lines_per_block(threads: u32, depth: u32) -> u32 {
    let (held, most) = (threads * HELD as u32 * 8, threads * 8 / STEP as u32);
    let log_of_length = depth.clamp(1, held).next_power_of_two().trailing_zeros();
    (held.ilog2() - log_of_length).clamp(FEWEST_LINES.ilog2(), most.ilog2())
}

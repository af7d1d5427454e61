//! A quick look at the packed operands, so that no product starts that is bound to fail.
//!
//! It has three jobs, each with its own row of blocks. On dense values of an ordinary range, each
//! is done after a load or two.

use core::array;

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;
use warpsmith_device::{Batch, ReadOnly, ReadWrite};

use super::format::{Format, Fp16x3};
use super::guard::Guard;
use super::lines::{DetailWords, Lines, Span, SummaryWords, TOP};
use super::operands::Operands;
use super::packed::{Layout, STEP, TILE};
use super::signature::Signature;
use super::slice::{Partition, Slice};
use super::status::{Finding, PROBES_FOR_DIFFERENCES, Status, most_repairs};
use super::warps::of_this_warp;
use super::zero_steps::ZeroSteps;

const BLOCK: Dim3 = Dim3::x(256);
const LANES: usize = warp::LANES as usize;

/// The octets that a lane fetches at a time.
const AT_A_TIME: usize = 8;
/// The slabs that a warp glances at together. It then reads the likely ones in turn, so they are
/// few.
const SLABS_PER_WARP: usize = u8::BITS as usize;

/// Those of a pair of fp16.
const SIGNS: u32 = 0x8000_8000;

/// The launch, on a card with so many SMs.
pub fn launch(sms: u32) -> Launch {
    Launch { grid: Dim3::xy(sms, 3), block: BLOCK }
}

/// Fills in the `status` and the `zero_steps`, which the preparation has wiped.
///
/// # Safety
/// `summaries` and `details` must have every line of every slice.
#[kernel(arch = "sm_80", block = BLOCK, blocks_per_sm = 3, dependent_launch)]
pub unsafe fn split_survey(
    a: Batch<f32>,
    b: Batch<f32>,
    partition: Partition,
    packed: Vector<Octet>,
    prepared: Vector<Octet>,
    summaries: Vector<SummaryWords>,
    details: Vector<DetailWords>,
    zero_steps: VectorMut<u32>,
    status: VectorMut<u32>,
) {
    let survey = Surveyor {
        first_slice: Slice::first(a, b, partition),
        operands: Operands::new(packed, prepared, partition),
        lines: Lines { summaries, details },
        zero_steps: ZeroSteps::new(zero_steps, partition.depth),
        status: Status(status),
    };
    // SAFETY: the caller's promise.
    unsafe {
        match thread::block_idx_y() {
            0 => survey.probe_cells(),
            1 => survey.find_zero_steps(),
            _ => survey.find_ranges(),
        }
    }
}

/// The slice, row and column of the `nth` probe. The fractions of the multiples of these three
/// numbers fill a cube evenly, and fall in with no band or stripe of a matrix.
#[inline(always)]
fn probe(nth: usize, sides: [usize; 3]) -> [usize; 3] {
    const STRIDES: [u32; 3] = [0x8cb9_2ba7, 0xabc9_8389, 0xd1b5_4a33];
    array::from_fn(|i| ((nth as u32 + 1).wrapping_mul(STRIDES[i]) as usize * sides[i]) >> 32)
}

/// How many are probed, of so many `cells` in all partial results. If repairs could just cope with
/// the uncertified ones, a single probe would fail.
#[inline(always)]
fn probes(cells: usize) -> usize {
    (cells as f32 / most_repairs(cells) as f32) as usize
}

#[derive(Clone, Copy)]
struct Surveyor {
    first_slice: Slice,
    operands: Operands<Fp16x3>,
    lines: Lines<ReadOnly>,
    zero_steps: ZeroSteps<ReadWrite>,
    status: Status<ReadWrite>,
}

impl Surveyor {
    /// Puts a sample of the cells to the guard. If it fails those, it would fail too many of the
    /// rest. A smaller sample shows whether the product is one of differences.
    ///
    /// # Safety
    /// Every line must be there.
    #[inline(always)]
    unsafe fn probe_cells(self) {
        let Self { first_slice, lines, .. } = self;
        let products = first_slice.partition.products;
        let (m, n) = (first_slice.a.rows(), first_slice.b.cols());
        let for_the_guard = probes(products * m * n);
        let for_differences = if products * m * n > 0 { PROBES_FOR_DIFFERENCES } else { 0 };
        for nth in of_this_warp(for_the_guard + for_differences) {
            let [product, mut row, mut col] = probe(nth, [products, m, n]);
            let (slice, is_for_guard) =
                (Slice { nth: product, ..first_slice }, nth < for_the_guard);
            // A matrix times its inverse has all its norm on the diagonal, and differences elsewhere.
            if !is_for_guard && nth % 3 == 0 {
                row = if m < n { row } else { col };
                col = row;
            }
            let (guard, is_first_lane) = (Guard { slice, lines }, warp::lane_id() == 0);
            // SAFETY: the cell is inside C. All lanes take the same way through the guard.
            unsafe {
                let sum = || self.rough_sum([slice.row_line(row), slice.col_line(col)]).abs();
                if is_for_guard {
                    if !guard.certifies((row, col), |_, _| sum()) && is_first_lane {
                        self.status.count_failed_probe();
                    }
                } else if guard.is_difference((row, col), sum) && is_first_lane {
                    self.status.count_difference();
                }
            }
        }
    }

    /// The scaled sum of two lines, from their hi pieces alone. For a whole warp.
    ///
    /// # Safety
    /// Both must be there.
    #[inline(always)]
    unsafe fn rough_sum(self, lines: [usize; 2]) -> f32 {
        let octets = self.first_slice.partition.depth / 8;
        // SAFETY: the caller's promise.
        let slabs = lines.map(|line| unsafe { self.operands.slabs((line / TILE) as u32) });
        let hi = |side: usize, octet: usize| {
            let place = self.operands.layout.hi(lines[side] % TILE, octet);
            slabs[side].get_or_zero(place / TILE, place % TILE)
        };
        let mut sum = 0.0;
        for first in grid::steps(warp::lane_id() as usize, octets, AT_A_TIME * LANES) {
            let [xs, ys]: [[Octet; AT_A_TIME]; 2] =
                array::from_fn(|side| array::from_fn(|nth| hi(side, first + nth * LANES)));
            for (&x, &y) in xs.as_flattened().iter().zip(ys.as_flattened()) {
                let (x, y) = (Fp16x3::unpack(x), Fp16x3::unpack(y));
                sum = fma(x[0], y[0], fma(x[1], y[1], sum));
            }
        }
        warp::reduce(sum, |a, b| a + b)
    }

    /// Marks the slabs whose hi pieces, and so whose values, are all zero.
    ///
    /// # Safety
    /// The lines must be whole tiles.
    #[inline(always)]
    unsafe fn find_zero_steps(self) {
        let (steps, lane) = (self.operands.layout.steps as u32, warp::lane_id() as usize);
        // No memory holds 2^32 slabs.
        let place_of =
            |slab: usize| (slab as u32 / steps.max(1), (slab as u32 % steps.max(1)) as usize);
        let slabs = self.lines.summaries.len() / TILE * steps as usize;
        for first in of_this_warp(slabs.div_ceil(SLABS_PER_WARP)).map(|nth| nth * SLABS_PER_WARP) {
            let has_slab = lane < SLABS_PER_WARP && first + lane < slabs;
            let mut likely =
                warp::vote_ballot(has_slab && self.are_zero::<1>(place_of(first + lane), 0));
            if likely != 0 {
                // One octet of a sparse matrix is often zero. So all lanes share a closer look.
                let (nth, part) = (lane % SLABS_PER_WARP, lane / SLABS_PER_WARP);
                let are_zero = warp::vote_ballot(
                    likely >> nth & 1 != 0
                        && self.are_zero::<AT_A_TIME>(place_of(first + nth), part),
                );
                likely =
                    are_zero.to_le_bytes().iter().fold(likely, |all, &bits| all & u32::from(bits));
            }
            while likely != 0 {
                let (tile, step) = place_of(first + likely.trailing_zeros() as usize);
                likely &= likely - 1;
                let are_zero =
                    |first| warp::vote_all(self.are_zero::<AT_A_TIME>((tile, step), first));
                // SAFETY: the caller's promise.
                let is_zero = unsafe { self.misses_supports((tile, step)) }
                    || grid::steps(lane, Layout::<Fp16x3>::PIECE, AT_A_TIME * LANES).all(are_zero);
                if is_zero && lane == 0 {
                    self.zero_steps.mark_zero(tile as usize, step);
                    self.status.note(Finding::ZeroStep);
                }
            }
        }
    }

    /// Whether `N` hi octets of a slab are: the `first`, and those that follow a warp apart.
    #[inline(always)]
    fn are_zero<const N: usize>(self, (tile, step): (u32, usize), first: usize) -> bool {
        let (memory, start) = self.operands.slab(tile, step);
        let octets: [Octet; N] =
            array::from_fn(|nth| memory.get_or_zero(start + first + nth * LANES));
        octets.as_flattened().iter().fold(0, |a, b| a | b) & !SIGNS == 0
    }

    /// Whether a slab lies before or after the nonzeros of each of its lines, as most zeros do. It need
    /// not be read then. For a whole warp.
    ///
    /// # Safety
    /// The tile must have its lines.
    #[inline(always)]
    unsafe fn misses_supports(self, (tile, step): (u32, usize)) -> bool {
        let terms = Span { start: (step * STEP) as u32, end: ((step + 1) * STEP) as u32 };
        let first = tile as usize * TILE + warp::lane_id() as usize;
        // SAFETY: the caller's promise.
        let supports: [_; TILE / LANES] =
            array::from_fn(|nth| unsafe { self.lines.details(first + nth * LANES).support });
        warp::vote_all(supports.iter().fold(true, |all, it| all & it.overlap(terms).is_empty()))
    }

    /// Finds how large and how small the values of A and of B get, whether the guard is needed, and
    /// which tiles are not finite.
    ///
    /// # Safety
    /// The lines must be whole tiles.
    #[inline(always)]
    unsafe fn find_ranges(self) {
        // A sum over all slices may be as many times that of one.
        let for_all_slices = (self.first_slice.partition.slices as f32).sqrt() / TOP;
        for line in grid::stride(self.lines.summaries.len()) {
            // SAFETY: it is one of the lines.
            let (summary, details) =
                unsafe { (self.lines.summary(line), self.lines.details(line)) };
            if details.non_finite > 0 {
                self.zero_steps.mark_non_finite(line / TILE);
            }
            let norm = warp::reduce(
                summary.norms.euclidean() * for_all_slices * summary.ceiling().0,
                f32::max,
            );
            let lift = warp::reduce(details.least_lift, u32::max);
            let is_lossy = warp::vote_any(details.underflows > 0);
            let is_sparse = !warp::vote_all(Signature(summary.signature()).is_dense());
            if warp::lane_id() == 0 {
                if is_lossy {
                    self.status.note(Finding::LossyLine);
                }
                if is_sparse {
                    self.status.note(Finding::SparseLine);
                }
                let place = line % self.first_slice.partition.lines.max(1);
                self.status.note_range(self.first_slice.factor_at(place), norm, lift);
            }
        }
    }
}

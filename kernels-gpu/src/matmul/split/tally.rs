//! How the threads that split a line find out what there is to know of it.
//!
//! Each keeps a tally of its own octets, and merges it into the line's with atomics in shared
//! memory. Those are all on integers, so the order in which the threads come changes nothing.

use core::array;

use warpsmith_device::prelude::*;

use super::drift::Census;
use super::format::{Format, Fp16x3, Pieces, power_of_two};
use super::lines::{
    Ceiling, Details, LEAST_LOSS, MOST_LOSS, Norms, Span, Summary, TOP, UNDERFLOW_BELOW,
};
use super::packed::TILE;
use super::peak::Peak;
use super::repack::least_lift;
use super::signature::{self, Signature};
use super::slice::Factor;

/// More than the roundings of a thread's sums can take from a norm.
const ROUNDING_MARGIN: f32 = 1.0 + power_of_two(-6);

/// The words of a line's tally. All start at zero, so a minimum is kept as the maximum of the
/// complements.
#[derive(Clone, Copy)]
enum Word {
    Peak,
    PeakAt,
    LeastLift,
    LargeSamples,
    Squares,
    Magnitudes,
    LostSquares,
    SupportStart,
    SupportEnd,
    UnderflowingStart,
    UnderflowingEnd,
    Underflows,
    NonFinite,
    Nonzeros,
    Negatives,
    Residues,
    Bits,
}
const WORDS: usize = Word::Bits as usize + 1;

/// Each word, for each line of a block.
pub type Tallies = SharedArray<u32, { WORDS * TILE }>;

/// The tally of one line, which all its threads share.
#[derive(Clone, Copy)]
pub struct LineTally {
    /// Those of the whole block.
    pub tallies: Tallies,
    /// The line's place in the block.
    pub slot: usize,
    /// Its length.
    pub depth: usize,
}

impl LineTally {
    /// For one thread, before any other comes.
    #[inline(always)]
    pub fn start(self) {
        (0..WORDS).for_each(|word| self.tallies.set(word * TILE + self.slot, 0));
    }

    /// Tells of the peak of a thread's values.
    #[inline(always)]
    pub fn raise_peak(self, peak: Peak) {
        self.raise(Word::Peak, peak.magnitude.to_bits());
    }

    /// The peak of the line, once all threads have told of theirs.
    #[inline(always)]
    pub fn peak(self) -> f32 {
        f32::from_bits(self.get(Word::Peak))
    }

    /// Adds what a thread has found, whose `own` peak may be the line's.
    #[inline(always)]
    pub fn merge(self, tally: &Tally, own: Peak) {
        let units = |sum: f32, most: f32| {
            (sum * (1.0 / most) * power_of_two(self.log_of_units())).ceil() as u32
        };
        self.add(Word::Squares, units(tally.squares, TOP * TOP));
        self.add(Word::Magnitudes, units(tally.magnitudes, TOP));
        self.add(Word::Nonzeros, tally.nonzeros);
        self.add(Word::Negatives, tally.negatives);
        self.set_bits(Word::Residues, tally.residues);
        self.set_bits(Word::Bits, tally.bits);
        self.raise(Word::SupportStart, !tally.support.start);
        self.raise(Word::SupportEnd, tally.support.end);
        self.add(Word::LargeSamples, tally.large_samples);
        // The rest is for few threads.
        if own.magnitude == self.peak() {
            self.raise(Word::PeakAt, own.k);
        }
        if least_lift(tally.least) > 0 {
            self.raise(Word::LeastLift, least_lift(tally.least));
        }
        if tally.underflows + tally.non_finite > 0 {
            self.add(Word::LostSquares, units(tally.lost_squares, MOST_LOSS * MOST_LOSS));
            self.add(Word::Underflows, tally.underflows);
            self.add(Word::NonFinite, tally.non_finite);
            self.raise(Word::UnderflowingStart, !tally.underflowing.start);
            self.raise(Word::UnderflowingEnd, tally.underflowing.end);
        }
    }

    /// All that is known of the line, which has `len` values, once every thread has merged its tally.
    #[inline(always)]
    pub fn finish(self, of: Factor, len: usize) -> (Summary, Details) {
        let span = |start, end| Span { start: !self.get(start), end: self.get(end) };
        let sum = |word, most: f32| {
            self.get(word) as f32 * power_of_two(-self.log_of_units()) * (ROUNDING_MARGIN * most)
        };
        let support = span(Word::SupportStart, Word::SupportEnd);
        let census = Census {
            extent: support.end.saturating_sub(support.start),
            nonzeros: self.get(Word::Nonzeros),
            negatives: self.get(Word::Negatives),
            digits: f32::MANTISSA_DIGITS.saturating_sub(self.get(Word::Bits).trailing_zeros()),
        };
        // With a NaN or an infinity no sum is finite, and unscaling must only not multiply by zero.
        let non_finite = self.get(Word::NonFinite);
        let ceiling = Ceiling::above(self.peak().max(if non_finite > 0 { 1.0 } else { 0.0 }));
        let norm = |squares, most: f32| root_or_more(sum(squares, most * most));
        let (euclidean, lost) = (norm(Word::Squares, TOP), norm(Word::LostSquares, MOST_LOSS));
        let norms = Norms::new(euclidean, sum(Word::Magnitudes, TOP), lost);
        let samples = (self.get(Word::LargeSamples), len);
        let signature = Signature::new(of, norms, samples, self.get(Word::Residues));
        let details = Details {
            support,
            peak: self.get(Word::PeakAt),
            non_finite,
            underflowing: span(Word::UnderflowingStart, Word::UnderflowingEnd),
            underflows: self.get(Word::Underflows),
            least_lift: self.get(Word::LeastLift),
        };
        (Summary::new(ceiling, (census.drift(), census.is_rounded()), signature.0, norms), details)
    }

    /// Sums are merged in fixed point. The most that a term can be has this many units, as a power
    /// of two, which gives a whole line at most 2^31.
    #[inline(always)]
    fn log_of_units(self) -> i32 {
        (self.depth as u32 - 1).leading_zeros() as i32 - 1
    }

    #[inline(always)]
    fn get(self, word: Word) -> u32 {
        self.tallies.get(word as usize * TILE + self.slot)
    }

    #[inline(always)]
    fn add(self, word: Word, value: u32) {
        self.tallies.atomic_add(word as usize * TILE + self.slot, value);
    }

    #[inline(always)]
    fn raise(self, word: Word, value: u32) {
        self.tallies.atomic_max(word as usize * TILE + self.slot, value);
    }

    #[inline(always)]
    fn set_bits(self, word: Word, bits: u32) {
        self.tallies.atomic_or(word as usize * TILE + self.slot, bits);
    }
}

/// At most 6% above the square root. Halving an f32's bits halves its exponent, and takes two
/// instructions where the whole block waits for one thread.
#[inline(always)]
fn root_or_more(square: f32) -> f32 {
    if square == 0.0 {
        0.0
    } else {
        f32::from_bits((square.to_bits() + 1f32.to_bits()).div_ceil(2))
    }
}

/// What one thread has found in its octets of a line.
pub struct Tally {
    scale: f32,
    /// The smallest magnitude but zero, unscaled.
    least: f32,
    large_samples: u32,
    squares: f32,
    magnitudes: f32,
    lost_squares: f32,
    support: Span,
    underflowing: Span,
    underflows: u32,
    non_finite: u32,
    nonzeros: u32,
    negatives: u32,
    /// Bit k % 32 for each value that is not zero.
    residues: u32,
    /// Those of all values, ORed.
    bits: u32,
}

impl Tally {
    /// An empty one, once the `line` has its peak.
    #[inline(always)]
    pub fn new(line: LineTally) -> Self {
        Self {
            scale: Ceiling::above(line.peak()).scale(),
            least: f32::INFINITY,
            large_samples: 0,
            squares: 0.0,
            magnitudes: 0.0,
            lost_squares: 0.0,
            support: Span::EMPTY,
            underflowing: Span::EMPTY,
            underflows: 0,
            non_finite: 0,
            nonzeros: 0,
            negatives: 0,
            residues: 0,
            bits: 0,
        }
    }

    /// Scales and splits the `values` of an `octet`, and counts them. For a whole warp.
    #[inline(always)]
    pub fn split(&mut self, values: [f32; 8], octet: u32) -> Pieces {
        if warp::vote_all(values.iter().fold(true, |are, x| are & x.is_finite())) {
            return self.split_finite(values, octet);
        }
        let pieces = Fp16x3::split_any(values, self.scale);
        let finite = |i: usize| if values[i].is_finite() { values[i] * self.scale } else { 0.0 };
        self.count_finite(&values, &array::from_fn(finite));
        self.count_nonzeros(&values, octet);
        self.count_losses(&values, &pieces, octet);
        self.non_finite += values.iter().map(|x| u32::from(!x.is_finite())).sum::<u32>();
        pieces
    }

    /// The same, if the values of every lane are finite. Instructions limit the packing nearly as much
    /// as memory does, so a warp pays for zeros and for underflow only where it has some.
    #[inline(always)]
    pub fn split_finite(&mut self, values: [f32; 8], octet: u32) -> Pieces {
        let scale = self.scale;
        let are_ordinary = |least: f32| warp::vote_all(least * scale >= UNDERFLOW_BELOW);
        let least = values.iter().fold(f32::INFINITY, |least, x| least.min(x.abs()));
        let scaled = array::from_fn(|i| values[i] * scale);
        self.count_finite(&values, &scaled);
        if are_ordinary(least) {
            self.least = self.least.min(least);
            self.support.cover(8 * octet, 8);
            self.nonzeros += 8;
            self.residues |= 0xff << (8 * octet % 32);
            self.negatives += values.iter().map(|x| x.to_bits() >> 31).sum::<u32>();
        } else {
            self.count_nonzeros(&values, octet);
            if !are_ordinary(least_but_zero(&values)) {
                let pieces = Fp16x3::split_finite(values, scale);
                self.count_losses(&values, &pieces, octet);
                return pieces;
            }
        }
        Fp16x3::split(scaled)
    }

    #[inline(always)]
    fn count_losses(&mut self, values: &[f32; 8], pieces: &Pieces, octet: u32) {
        let (mut underflowing, mut lost_squares) = (0, 0.0);
        for (i, &value) in values.iter().enumerate() {
            if (value != 0.0) & ((value * self.scale).abs() < UNDERFLOW_BELOW) {
                let lost = pieces.rest[i].abs() + LEAST_LOSS;
                underflowing |= 1 << i;
                lost_squares = fma(lost, lost, lost_squares);
            }
        }
        self.lost_squares += lost_squares;
        self.underflows += count(underflowing, 8 * octet, &mut self.underflowing);
    }

    #[inline(always)]
    fn count_nonzeros(&mut self, values: &[f32; 8], octet: u32) {
        let nonzero = values.iter().rfold(0, |marks, &x| marks << 1 | u32::from(x != 0.0));
        self.least = self.least.min(least_but_zero(values));
        self.nonzeros += count(nonzero, 8 * octet, &mut self.support);
        self.residues |= nonzero << (8 * octet % 32);
        self.negatives += values.iter().map(|&x| u32::from(x < 0.0)).sum::<u32>();
    }

    /// `scaled` has zeros for the `values` that are not finite.
    #[inline(always)]
    fn count_finite(&mut self, values: &[f32; 8], scaled: &[f32; 8]) {
        self.bits = values.iter().fold(self.bits, |bits, x| bits | x.to_bits());
        self.squares += scaled.iter().fold(0.0, |sum, &x| fma(x, x, sum));
        self.magnitudes += scaled.iter().map(|x| x.abs()).sum::<f32>();
        self.large_samples += u32::from(signature::has_large_sample(scaled));
    }
}

/// The smallest magnitude that is not zero, or infinity.
#[inline(always)]
fn least_but_zero(values: &[f32; 8]) -> f32 {
    // The shift drops the sign, and the subtraction wraps zero round to the top.
    let key = |x: &f32| (x.to_bits() << 1).wrapping_sub(1);
    f32::from_bits((values.iter().map(key).fold(key(&f32::INFINITY), u32::min) + 1) >> 1)
}

/// Counts the values from `k` on that have a bit in `marks`, and has `span` cover them.
#[inline(always)]
fn count(marks: u32, k: u32, span: &mut Span) -> u32 {
    if let Some(last) = marks.checked_ilog2() {
        span.cover(k + marks.trailing_zeros(), last + 1 - marks.trailing_zeros());
    }
    marks.count_ones()
}

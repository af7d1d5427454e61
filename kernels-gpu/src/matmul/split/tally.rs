//! How the threads that split a line find out what there is to know of it.
//!
//! Each keeps a tally of its own octets, and merges it into the line's with atomics in shared
//! memory. Those are all on integers, so the order in which the threads come changes nothing.

use core::array;

use warpsmith_device::prelude::*;

use super::drift::Census;
use super::format::{Format, Fp16x3, Pieces, power_of_two};
use super::lines::{Ceiling, Details, Norms, Span, Summary, TOP, UNDERFLOW_BELOW};
use super::packed::TILE;

/// What an underflowing value costs even if its pieces hold all of it: its lo * lo is not small
/// beside it, and the tensor cores line a subnormal up as if it were 2^-14.
const LEAST_LOSS: f32 = power_of_two(-32);
/// No value loses more.
const MOST_LOSS: f32 = power_of_two(-25) + LEAST_LOSS;

/// More than the roundings of a thread's sum of squares can take from a norm.
const ROUNDING_MARGIN: f32 = 1.0 + power_of_two(-6);

/// The bits that an f32 has beyond those of an fp16.
const LOW_BITS: u32 = (1 << 13) - 1;

/// The words of a line's tally. All start at zero, so a minimum is kept as the maximum of the
/// complements.
#[derive(Clone, Copy)]
enum Word {
    Peak,
    PeakAt,
    Least,
    Squares,
    LostSquares,
    SupportStart,
    SupportEnd,
    UnderflowingStart,
    UnderflowingEnd,
    Underflows,
    NonFinite,
    Nonzeros,
    Negatives,
    LowBits,
}
const WORDS: usize = Word::LowBits as usize + 1;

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

/// The largest finite magnitude among `values`.
#[inline(always)]
pub fn peak_of(values: &[f32]) -> f32 {
    // The shift drops the sign, and one more in the exponent wraps NaN and infinity round to zero.
    const ONE_MORE: u32 = 1 << 24;
    let key = |value: &f32| (value.to_bits() << 1).wrapping_add(ONE_MORE);
    f32::from_bits((values.iter().map(key).fold(ONE_MORE, u32::max) - ONE_MORE) >> 1)
}

impl LineTally {
    /// For one thread, before any other comes.
    #[inline(always)]
    pub fn start(self) {
        (0..WORDS).for_each(|word| self.tallies.set(word * TILE + self.slot, 0));
    }

    /// Tells of a thread's [`peak_of`] its values.
    #[inline(always)]
    pub fn raise_peak(self, peak: f32) {
        self.raise(Word::Peak, peak.to_bits());
    }

    /// The peak of the line, once all threads have told of theirs.
    #[inline(always)]
    pub fn peak(self) -> f32 {
        f32::from_bits(self.get(Word::Peak))
    }

    /// Adds what a thread has found.
    #[inline(always)]
    pub fn merge(self, tally: &Tally) {
        let units = |squares: f32, most| (squares * self.units_per_square(most)).ceil() as u32;
        self.add(Word::Squares, units(tally.squares, TOP));
        self.add(Word::Nonzeros, tally.nonzeros);
        self.add(Word::Negatives, tally.negatives);
        self.raise(Word::LowBits, tally.bits & LOW_BITS);
        self.raise(Word::Least, !tally.least.to_bits());
        self.raise(Word::SupportStart, !tally.support.start);
        self.raise(Word::SupportEnd, tally.support.end);
        if tally.holds_peak {
            self.raise(Word::PeakAt, tally.peak_at);
        }
        if tally.underflows + tally.non_finite > 0 {
            self.add(Word::LostSquares, units(tally.lost_squares, MOST_LOSS));
            self.add(Word::Underflows, tally.underflows);
            self.add(Word::NonFinite, tally.non_finite);
            self.raise(Word::UnderflowingStart, !tally.underflowing.start);
            self.raise(Word::UnderflowingEnd, tally.underflowing.end);
        }
    }

    /// All that is known of the line, once every thread has merged its tally.
    #[inline(always)]
    pub fn finish(self) -> (Summary, Details) {
        let span = |start, end| Span { start: !self.get(start), end: self.get(end) };
        let norm = |squares, most| {
            ROUNDING_MARGIN * (self.get(squares) as f32 / self.units_per_square(most)).sqrt()
        };
        let support = span(Word::SupportStart, Word::SupportEnd);
        let census = Census {
            extent: support.end.saturating_sub(support.start),
            nonzeros: self.get(Word::Nonzeros),
            negatives: self.get(Word::Negatives),
            has_long_values: self.get(Word::LowBits) != 0,
        };
        // With a NaN or an infinity no sum is finite, and unscaling must only not multiply by zero.
        let non_finite = self.get(Word::NonFinite);
        let ceiling = Ceiling::above(self.peak().max(if non_finite > 0 { 1.0 } else { 0.0 }));
        let norms = Norms::new(norm(Word::Squares, TOP), norm(Word::LostSquares, MOST_LOSS));
        let details = Details {
            support,
            peak: self.get(Word::PeakAt),
            non_finite,
            underflowing: span(Word::UnderflowingStart, Word::UnderflowingEnd),
            underflows: self.get(Word::Underflows),
            least: f32::from_bits(!self.get(Word::Least)),
        };
        (Summary::new(ceiling, census.drift(), norms), details)
    }

    /// Squares are added in fixed point. A line full of the `most` that a value can be has 2^31 units.
    #[inline(always)]
    fn units_per_square(self, most: f32) -> f32 {
        power_of_two(31 - self.depth.next_power_of_two().trailing_zeros() as i32)
            * (1.0 / (most * most))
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
}

/// What one thread has found in its octets of a line.
pub struct Tally {
    peak: f32,
    scale: f32,
    holds_peak: bool,
    peak_at: u32,
    least: f32,
    squares: f32,
    lost_squares: f32,
    support: Span,
    underflowing: Span,
    underflows: u32,
    non_finite: u32,
    nonzeros: u32,
    negatives: u32,
    /// Those of all values, ORed.
    bits: u32,
}

impl Tally {
    /// An empty one, for a thread whose `own` peak may be the line's.
    #[inline(always)]
    pub fn new(peak: f32, own: f32) -> Self {
        Self {
            peak,
            scale: Ceiling::above(peak).scale(),
            holds_peak: own == peak,
            peak_at: 0,
            least: f32::INFINITY,
            squares: 0.0,
            lost_squares: 0.0,
            support: Span::EMPTY,
            underflowing: Span::EMPTY,
            underflows: 0,
            non_finite: 0,
            nonzeros: 0,
            negatives: 0,
            bits: 0,
        }
    }

    /// Scales and splits the `values` from `k` on, and counts them.
    #[inline(always)]
    pub fn split(&mut self, values: [f32; 8], k: u32) -> Pieces {
        for (k, value) in (k..).zip(&values) {
            self.bits |= value.to_bits();
            if value.abs() == self.peak {
                self.peak_at = k;
            }
        }
        let scaled: [f32; 8] = array::from_fn(|i| values[i] * self.scale);
        let squares = scaled.iter().fold(0.0, |sum, &x| fma(x, x, sum));
        let least = values.iter().fold(f32::INFINITY, |least, x| least.min(x.abs()));
        // Most octets hold only ordinary values, and memory should set their pace.
        if !(squares.is_finite() && least * self.scale >= UNDERFLOW_BELOW) {
            return self.split_one_by_one(values, k);
        }
        self.squares += squares;
        self.least = self.least.min(least);
        self.support.cover(k, 8);
        self.nonzeros += 8;
        self.negatives += values.iter().map(|x| x.to_bits() >> 31).sum::<u32>();
        Fp16x3::split(scaled)
    }

    #[inline(always)]
    fn split_one_by_one(&mut self, values: [f32; 8], k: u32) -> Pieces {
        if values.iter().fold(0, |bits, x| bits | x.to_bits()) << 1 == 0 {
            return Fp16x3::split([0.0; 8]);
        }
        let pieces = Fp16x3::split_any(values, self.scale);
        // A bit for each value.
        let (mut nonzero, mut underflowing) = (0, 0);
        let (mut squares, mut lost_squares) = (0.0, 0.0);
        for (i, &value) in values.iter().enumerate() {
            let (is_nonzero, size) = (value != 0.0, value.abs() * self.scale);
            let underflows = is_nonzero && size < UNDERFLOW_BELOW;
            let lost = if underflows { pieces.rest[i].abs() + LEAST_LOSS } else { 0.0 };
            let size = if value.is_finite() { size } else { 0.0 };
            nonzero |= u32::from(is_nonzero) << i;
            underflowing |= u32::from(underflows) << i;
            (squares, lost_squares) = (fma(size, size, squares), fma(lost, lost, lost_squares));
            self.least = self.least.min(if is_nonzero { value.abs() } else { f32::INFINITY });
            self.non_finite += u32::from(!value.is_finite());
            self.negatives += u32::from(value < 0.0);
        }
        self.squares += squares;
        self.lost_squares += lost_squares;
        self.nonzeros += count(nonzero, k, &mut self.support);
        self.underflows += count(underflowing, k, &mut self.underflowing);
        pieces
    }
}

/// Counts the values from `k` on that have a bit in `marks`, and has `span` cover them.
#[inline(always)]
fn count(marks: u32, k: u32, span: &mut Span) -> u32 {
    if let Some(last) = marks.checked_ilog2() {
        span.cover(k + marks.trailing_zeros(), last + 1 - marks.trailing_zeros());
    }
    marks.count_ones()
}

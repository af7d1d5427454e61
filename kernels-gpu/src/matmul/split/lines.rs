//! What is known of each line (a row of A, or a column of B), once it has been fitted into fp16.
//!
//! A line is multiplied by the power of two that puts its largest finite value, its *peak*, just
//! under 2^15. That is exact, and is undone in C. What it leaves to the split:
//!
//! ```text
//!  2^15 |  ordinary: hi + lo is x, to within 2^-23 of it, or 2^-21 at the very bottom
//!  2^-4 |---------------------------------------------------------------------------
//!       |  underflowing: lo runs out of exponents, and up to 2^-25 is lost, perhaps all of x
//!     0 |
//! ```
//!
//! Underflowing values are no rarity: a Gaussian 4000 x 4000 matrix has a hundred, and a softmax
//! output has millions. Whether they matter is for the [`guard`](super::guard) to say.

use warpsmith_device::{Access, ReadWrite, VectorView};

use super::format::power_of_two;

/// Scaled values stay below this, so that rounding cannot take them past fp16's 65,504.
pub const TOP: f32 = power_of_two(15);

/// Scaled values below this underflow, unless they are zero.
pub const UNDERFLOW_BELOW: f32 = power_of_two(-4);

/// A power of two above every finite magnitude in a line. It is infinite if f32 has none.
#[derive(Clone, Copy)]
pub struct Ceiling(pub f32);

impl Ceiling {
    /// Any lower, and the scale would not be an f32.
    const LOWEST: f32 = power_of_two(-111);

    /// The ceiling of a line, from the magnitude of its `peak`.
    #[inline(always)]
    pub fn above(peak: f32) -> Self {
        let next_power = (peak.to_bits() & f32::INFINITY.to_bits()) + f32::MIN_POSITIVE.to_bits();
        Self(f32::from_bits(next_power.max(Self::LOWEST.to_bits())))
    }

    /// `TOP / self`: dividing powers of two is subtracting their exponents.
    #[inline(always)]
    pub fn scale(self) -> f32 {
        f32::from_bits(TOP.to_bits() + 1f32.to_bits() - self.0.to_bits())
    }
}

/// What every cell of C needs of its two lines. A thread of the product holds sixteen, and has
/// registers for two words of each.
#[derive(Clone, Copy)]
pub struct Summary {
    /// The upper halves of those two f32.
    ceiling_and_drift: u32,
    /// How large the line is, and how much of it was lost.
    pub norms: Norms,
}

impl Summary {
    /// The `drift` is rounded up to 8 bits.
    #[inline(always)]
    pub fn new(ceiling: Ceiling, drift: f32, norms: Norms) -> Self {
        Self { ceiling_and_drift: ceiling.0.to_bits() | upper_half(drift), norms }
    }

    /// It gives the scale.
    #[inline(always)]
    pub fn ceiling(self) -> Ceiling {
        Ceiling(f32::from_bits(self.ceiling_and_drift & !LOWER_HALF))
    }

    /// The [`drift`](super::drift) of its sums.
    #[inline(always)]
    pub fn drift(self) -> f32 {
        f32::from_bits(self.ceiling_and_drift << 16)
    }
}

const LOWER_HALF: u32 = 0xffff;

/// The bits of the least bf16 that is no smaller.
#[inline(always)]
fn upper_half(value: f32) -> u32 {
    value.to_bits().div_ceil(1 << 16)
}

/// Upper bounds on two Euclidean norms of a scaled line, each a bf16.
#[derive(Clone, Copy)]
pub struct Norms(u32);

impl Norms {
    /// Rounds both up.
    #[inline(always)]
    pub fn new(whole: f32, lost: f32) -> Self {
        Self(upper_half(whole) << 16 | upper_half(lost))
    }

    /// That of the finite values. The other's bits only make it a little larger.
    #[inline(always)]
    pub fn whole(self) -> f32 {
        f32::from_bits(self.0)
    }

    /// That of what the underflowing values lost.
    #[inline(always)]
    pub fn lost(self) -> f32 {
        f32::from_bits(self.0 << 16)
    }

    /// The largest of each among some `lines`.
    #[inline(always)]
    pub fn worst_of(lines: &[Summary]) -> Self {
        let largest = |mask: u32| lines.iter().fold(0, |most, line| most.max(line.norms.0 & mask));
        Self(largest(u32::MAX) & !LOWER_HALF | largest(LOWER_HALF))
    }
}

/// Where in a line its notable values are. Few cells need that.
#[derive(Clone, Copy)]
pub struct Details {
    /// From the first value that is not zero to the last.
    pub support: Span,
    /// The k of the peak.
    pub peak: u32,
    /// How many values are NaN or infinite.
    pub non_finite: u32,
    /// From the first underflowing value to the last.
    pub underflowing: Span,
    /// How many values underflow.
    pub underflows: u32,
    /// The smallest finite magnitude but zero, unscaled.
    pub least: f32,
}

/// Some neighbouring k of a line. It is empty unless `start < end`.
#[derive(Clone, Copy)]
pub struct Span {
    /// The first.
    pub start: u32,
    /// The one after the last.
    pub end: u32,
}

impl Span {
    /// No k at all.
    pub const EMPTY: Self = Self { start: u32::MAX, end: 0 };

    /// Widens it to hold `len` values from `k` on.
    #[inline(always)]
    pub fn cover(&mut self, k: u32, len: u32) {
        *self = Self { start: self.start.min(k), end: self.end.max(k + len) };
    }

    /// The k that are in both.
    #[inline(always)]
    pub fn overlap(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    /// Whether it has no k.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }
}

/// A [`Summary`] in memory.
pub type SummaryWords = [u32; 2];
/// Half of a line's [`Details`] in memory.
pub type DetailWords = [u32; 4];

/// What is known of all lines, in global memory.
#[derive(Clone, Copy)]
pub struct Lines<A> {
    /// One for each.
    pub summaries: VectorView<SummaryWords, A>,
    /// Two for each.
    pub details: VectorView<DetailWords, A>,
}

impl<A: Access> Lines<A> {
    /// The summary of a line.
    ///
    /// # Safety
    /// There must be such a line.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn summary(self, line: usize) -> Summary {
        // SAFETY: the caller's promise.
        let [ceiling_and_drift, norms] = unsafe { self.summaries.get_unchecked(line) };
        Summary { ceiling_and_drift, norms: Norms(norms) }
    }

    /// The details of a line.
    ///
    /// # Safety
    /// There must be such a line.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn details(self, line: usize) -> Details {
        // SAFETY: the caller's promise.
        let half = |nth: usize| unsafe { self.details.get_unchecked(2 * line + nth) };
        let [start, end, peak, non_finite] = half(0);
        let support = Span { start, end };
        let [start, end, underflows, least] = half(1);
        let (underflowing, least) = (Span { start, end }, f32::from_bits(least));
        Details { support, peak, non_finite, underflowing, underflows, least }
    }
}

impl Lines<ReadWrite> {
    /// Stores what is known of a line.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, line: usize, (summary, details): (Summary, Details)) {
        let Details { support, peak, non_finite, underflowing, underflows, least } = details;
        let Span { start, end } = underflowing;
        self.summaries.set(line, [summary.ceiling_and_drift, summary.norms.0]);
        self.details.set(2 * line, [support.start, support.end, peak, non_finite]);
        self.details.set(2 * line + 1, [start, end, underflows, least.to_bits()]);
    }
}

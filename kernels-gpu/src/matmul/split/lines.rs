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

/// What an underflowing value costs even if its pieces hold all of it: its lo * lo is not small
/// beside it, and the tensor cores line a subnormal up as if it were 2^-14.
pub const LEAST_LOSS: f32 = power_of_two(-32);
/// No value loses more.
pub const MOST_LOSS: f32 = power_of_two(-25) + LEAST_LOSS;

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
    /// The ceiling's exponent where an f32 has it, then 7 bits of drift, a flag, and the signature.
    word: u32,
    /// How large the line is, and how much of it was lost.
    pub norms: Norms,
}

impl Summary {
    const IS_ROUNDED: u32 = 1 << 15;
    const DRIFT: u32 = 0x7f << 16;
    /// Those bits alone are a subnormal, and this makes their last one 2^-29.
    const DRIFT_SCALE: f32 = power_of_two(133 - 29);

    /// The `drift` must be below 2^-22, and the `signature` below 2^15.
    #[inline(always)]
    pub fn new(
        ceiling: Ceiling,
        (drift, is_rounded): (f32, bool),
        signature: u16,
        norms: Norms,
    ) -> Self {
        // One last bit changes no sum. With none, an infinite sum would be multiplied by zero.
        let drift = ((drift / Self::DRIFT_SCALE).to_bits() & Self::DRIFT).max(1 << 16);
        let flag = if is_rounded { Self::IS_ROUNDED } else { 0 };
        Self { word: ceiling.0.to_bits() | drift | flag | u32::from(signature), norms }
    }

    /// It gives the scale.
    #[inline(always)]
    pub fn ceiling(self) -> Ceiling {
        Ceiling(f32::from_bits(self.word & f32::INFINITY.to_bits()))
    }

    /// The [`drift`](super::drift) of its sums.
    #[inline(always)]
    pub fn drift(self) -> f32 {
        f32::from_bits(self.word & Self::DRIFT) * Self::DRIFT_SCALE
    }

    /// Whether it or its `partner` [is rounded](super::drift::Census::is_rounded).
    #[inline(always)]
    pub fn either_is_rounded(self, partner: Self) -> bool {
        (self.word | partner.word) & Self::IS_ROUNDED != 0
    }

    /// The bits of its [`Signature`](super::signature::Signature).
    #[inline(always)]
    pub fn signature(self) -> u16 {
        (self.word % Self::IS_ROUNDED) as u16
    }

    /// The same with another `signature`.
    #[inline(always)]
    pub fn with_signature(self, signature: u16) -> Self {
        Self { word: self.word ^ u32::from(self.signature() ^ signature), ..self }
    }
}

/// Upper bounds on three norms of a scaled line. Each is an f32's exponent and its next two bits.
#[derive(Clone, Copy)]
pub struct Norms(u32);

impl Norms {
    const BITS: u32 = 10;
    const LAST: u32 = (1 << Self::BITS) - 1;
    /// An f32's bits that are dropped.
    const DROPPED: u32 = 31 - Self::BITS;

    /// Rounds them up.
    #[inline(always)]
    pub fn new(euclidean: f32, absolute: f32, lost: f32) -> Self {
        let field =
            |norm: f32, nth| norm.to_bits().div_ceil(1 << Self::DROPPED) << (nth * Self::BITS);
        Self(field(euclidean, 2) | field(absolute, 1) | field(lost, 0))
    }

    /// The Euclidean norm of the finite values.
    #[inline(always)]
    pub fn euclidean(self) -> f32 {
        self.field(2)
    }

    /// The sum of their magnitudes.
    #[inline(always)]
    pub fn absolute(self) -> f32 {
        self.field(1)
    }

    /// The Euclidean norm of what the underflowing values lost.
    #[inline(always)]
    pub fn lost(self) -> f32 {
        self.field(0)
    }

    /// The largest of each among some `lines`.
    #[inline(always)]
    pub fn above(lines: &[Summary]) -> Self {
        let largest = |nth: u32| {
            let mask = Self::LAST << (nth * Self::BITS);
            lines.iter().fold(0, |most, line| most.max(line.norms.0 & mask))
        };
        Self(largest(2) | largest(1) | largest(0))
    }

    #[inline(always)]
    fn field(self, nth: u32) -> f32 {
        f32::from_bits((self.0 >> (nth * Self::BITS) & Self::LAST) << Self::DROPPED)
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
    /// The least [`lift`](super::repack) that it needs.
    pub least_lift: u32,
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
        let [word, norms] = unsafe { self.summaries.get_unchecked(line) };
        Summary { word, norms: Norms(norms) }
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
        let [start, end, underflows, least_lift] = half(1);
        let underflowing = Span { start, end };
        Details { support, peak, non_finite, underflowing, underflows, least_lift }
    }
}

impl Lines<ReadWrite> {
    /// Stores what is known of a line.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, line: usize, (summary, details): (Summary, Details)) {
        let Details { support, peak, non_finite, underflowing, underflows, least_lift } = details;
        let Span { start, end } = underflowing;
        self.summaries.set(line, [summary.word, summary.norms.0]);
        self.details.set(2 * line, [support.start, support.end, peak, non_finite]);
        self.details.set(2 * line + 1, [start, end, underflows, least_lift]);
    }
}

//! Fits a line (a row of A, or a column of B) into fp16, and says what that can cost.
//!
//! A line is multiplied by the power of two that puts its largest value just under 2^15. That is
//! exact, and is undone in C. What it leaves to the split:
//!
//! ```text
//!  2^15 |  ordinary: hi + lo is x, to within the last bit of an f32
//!  2^-2 |---------------------------------------------------------------------------
//!       |  faint: lo runs out of exponents, and up to 2^-25 is lost, perhaps all of x
//!     0 |
//! ```
//!
//! Faint values are no rarity: a Gaussian 4000 x 4000 matrix has hundreds. Nor do they matter, as a
//! rule, beside the other terms of a sum. So they are only counted, and each cell of C is then
//! held against what its two lines can have lost.

use warpsmith_device::math::{pack_f16, unpack_f16};
use warpsmith_device::prelude::*;

/// What is known of a line: the bits of its [`Ceiling`], and its number of faint values.
pub type LineStats = [u32; 2];

/// The number of faint values in a line of zeros. Its sums are exact whatever they meet, and this
/// count outweighs any other.
const ALL_ZEROS: i32 = i32::MIN;

/// Scaled values stay below this, so that rounding cannot take them past fp16's 65,504.
const TOP: f32 = power_of_two(15);

const FAINT_BELOW: f32 = power_of_two(-2);

/// A faint value is off by 2^-25 at most and meets a partner below 2^15, so it costs a sum 2^-10.
/// Beside a sum of this size that is 2^-22, no more than the split loses anyway.
const SUM_PER_FAINT_VALUE: f32 = power_of_two(12);

/// The bits of the largest magnitude among `values`. Bits are ordered as the magnitudes are, with
/// NaN on top, so an integer maximum merges two.
#[inline(always)]
pub fn largest(values: &[f32]) -> u32 {
    values.iter().fold(0, |largest, value| largest.max(value.abs().to_bits()))
}

/// The bits of a power of two above every magnitude in a line. It is infinite if f32 has none, or
/// if the line holds a NaN.
#[derive(Clone, Copy)]
pub struct Ceiling(pub u32);

impl Ceiling {
    /// Any lower, and the scale would not be an f32.
    const LOWEST: Self = Self(power_of_two(-111).to_bits());

    /// The ceiling of a line, from its [`largest`].
    #[inline(always)]
    pub fn above(largest: u32) -> Self {
        const EXPONENT: u32 = f32::INFINITY.to_bits();
        let next_power = (largest & EXPONENT) + f32::MIN_POSITIVE.to_bits();
        Self(next_power.clamp(Self::LOWEST.0, EXPONENT))
    }

    /// The number itself.
    #[inline(always)]
    pub fn value(self) -> f32 {
        f32::from_bits(self.0)
    }

    /// `TOP / self`: dividing powers of two is subtracting their exponents.
    #[inline(always)]
    pub fn scale(self) -> f32 {
        f32::from_bits(TOP.to_bits() + 1f32.to_bits() - self.0)
    }
}

/// Eight values of a line, split.
pub struct Halves {
    /// The nearest fp16 of each, packed in pairs.
    pub hi: [u32; 4],
    /// The nearest fp16 of what that left over.
    pub lo: [u32; 4],
    /// How many of the values are faint.
    pub faint: u32,
}

/// Scales and splits eight values.
#[inline(always)]
pub fn split(values: [f32; 8], scale: f32) -> Halves {
    let mut halves = Halves { hi: [0; 4], lo: [0; 4], faint: 0 };
    for (i, pair) in values.as_chunks::<2>().0.iter().enumerate() {
        let scaled = [pair[0] * scale, pair[1] * scale];
        halves.hi[i] = pack_f16(scaled);
        let rounded = unpack_f16(halves.hi[i]);
        halves.lo[i] = pack_f16([scaled[0] - rounded[0], scaled[1] - rounded[1]]);
    }
    for &value in &values {
        halves.faint += u32::from(value != 0.0 && (value * scale).abs() < FAINT_BELOW);
    }
    halves
}

/// A line's [`LineStats`], as the product uses them.
#[derive(Clone, Copy)]
pub struct Line {
    ceiling: f32,
    least_trusted_sum: f32,
}

impl Line {
    /// Reads the statistics.
    #[inline(always)]
    pub fn new([ceiling, faint]: LineStats) -> Self {
        let least_trusted_sum = faint.cast_signed() as f32 * SUM_PER_FAINT_VALUE;
        Self { ceiling: Ceiling(ceiling).value(), least_trusted_sum }
    }

    /// A line with as many faint values as the worst of `lines`.
    #[inline(always)]
    pub fn faintest<const N: usize>(lines: &[Self; N]) -> Self {
        let sums = lines.iter().map(|line| line.least_trusted_sum);
        Self { least_trusted_sum: sums.fold(f32::NEG_INFINITY, f32::max), ..lines[0] }
    }
}

/// Whether the faint values of `row` and `col` could have spoilt their scaled `sum`.
#[inline(always)]
pub fn is_doubtful(sum: f32, row: Line, col: Line) -> bool {
    sum.abs() < row.least_trusted_sum + col.least_trusted_sum
}

/// Undoes the scaling. If the ceilings' product underflows, so does every term of the true sum.
#[inline(always)]
pub fn unscale(sum: f32, row: Line, col: Line) -> f32 {
    sum * (1.0 / (TOP * TOP)) * (row.ceiling * col.ceiling)
}

/// The statistics of many lines, while they are being gathered.
#[derive(Clone, Copy)]
pub struct Tally(VectorMut<u32>);

impl Tally {
    /// Views `stats` word by word.
    #[inline(always)]
    pub fn new(stats: VectorMut<LineStats>) -> Self {
        Self(stats.cast())
    }

    /// Starts the count of a line's faint values.
    #[inline(always)]
    #[track_caller]
    pub fn start(self, line: usize) {
        self.0.set(2 * line + 1, 0);
    }

    /// Notes what follows from the [`largest`] of a line.
    #[inline(always)]
    #[track_caller]
    pub fn note_largest(self, line: usize, largest: u32) {
        self.0.set(2 * line, Ceiling::above(largest).0);
        if largest == 0 {
            self.0.set(2 * line + 1, ALL_ZEROS.cast_unsigned());
        }
    }

    /// Counts faint values of a line.
    #[inline(always)]
    #[track_caller]
    pub fn add_faint(self, line: usize, count: u32) {
        if count > 0 {
            self.0.atomic_add(2 * line + 1, count);
        }
    }
}

const fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((127 + exponent) as u32) << 23)
}

//! The moduli, and the arithmetic that takes a whole number to its remainders and back.

use warpsmith_device::math::fma_f64;

/// The largest numbers up to 256 of which no two have a common factor.
pub const MODULI: [u32; 14] =
    [256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199];
/// How many there are.
pub const COUNT: usize = MODULI.len();

/// Their product, about 2^110.
const PRODUCT: u128 = {
    let (mut product, mut nth) = (1, 0);
    while nth < COUNT {
        (product, nth) = (product * MODULI[nth] as u128, nth + 1);
    }
    product
};

/// The remainders tell apart all numbers up to half the product. The rest is room for roundings.
pub const LARGEST_SUM: f64 = 0.49 * PRODUCT as f64;

/// The most terms in a sum of bytes, which then stays within 2^30.
pub const MOST_TERMS: usize = 1 << 16;

/// A whole number in three signed digits of base 2^19, whose remainders take only 32-bit arithmetic.
#[derive(Clone, Copy)]
pub struct Whole([i32; 3]);

impl Whole {
    const BITS: u32 = 19;
    /// Over five times the typical magnitude.
    const OUTLIER: u32 = 256;

    /// The nearest to `value`. It is garbage unless that lies within 2^56 of zero.
    #[inline(always)]
    pub fn nearest(mut value: f64) -> Self {
        // Adding this rounds to a whole number, and leaves that in the low word. A conversion is slower.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let mut digits = [0; 3];
        for nth in (0..3).rev() {
            let weight = (1_u64 << (Self::BITS * nth as u32)) as f64;
            let rounded = fma_f64(value, 1.0 / weight, ROUNDER);
            (digits[nth], value) =
                (rounded.to_bits() as i32, fma_f64(rounded - ROUNDER, -weight, value));
        }
        Self(digits)
    }

    /// The remainder that is nearest to zero. With a constant `modulus`, this takes no division.
    #[inline(always)]
    pub fn remainder(self, modulus: u32) -> i8 {
        let (half, weight) = (modulus / 2, |nth: usize| {
            ((1 << (Self::BITS * nth as u32)) % u64::from(modulus)) as i32
        });
        let start = (1_u32 << 28).next_multiple_of(modulus) + half;
        let positive = (0..3)
            .fold(start, |sum, nth| sum.wrapping_add_signed(self.0[nth].wrapping_mul(weight(nth))));
        (positive % modulus).wrapping_sub(half) as i8
    }

    /// No more than the magnitude of the value that it was made of, in units of 2 to this power of at least 38.
    ///
    /// An outlier counts for nothing. In a loop two such terms may cancel exactly, and leave it far better than
    /// its bound, so a cell is to be certified by its ordinary terms alone.
    #[inline(always)]
    pub fn magnitude(self, exponent: i32) -> i8 {
        let units =
            self.0[2].unsigned_abs().saturating_sub(1) >> (exponent as u32 - 2 * Self::BITS);
        if units < Self::OUTLIER { units.min(i8::MAX as u32) as i8 } else { 0 }
    }
}

/// A modulus that is chosen at run time.
#[derive(Clone, Copy)]
pub struct Modulus {
    value: u32,
    /// 2^39 over it, rounded up. That gives the exact quotient of anything up to 2^31 + 256.
    reciprocal: u32,
    /// A multiple of it that makes every sum positive.
    offset: u32,
}

impl Modulus {
    /// Each has a branch of its own, as a division would be a call.
    #[inline(always)]
    pub fn nth(nth: usize) -> Self {
        let of = |value: u32| Self {
            value,
            reciprocal: (1_u64 << 39).div_ceil(value.into()) as u32,
            offset: (1_u32 << 30).next_multiple_of(value),
        };
        (1..COUNT).fold(of(MODULI[0]), |found, i| if i == nth { of(MODULI[i]) } else { found })
    }

    /// The remainder, from 0 on, of a `sum` that lies within 2^30 of zero.
    #[inline(always)]
    pub fn reduce(self, sum: i32) -> u8 {
        let positive = self.offset.wrapping_add_signed(sum);
        let quotient = ((u64::from(positive) * u64::from(self.reciprocal)) >> 39) as u32;
        (positive - quotient * self.value) as u8
    }
}

/// For each modulus, the number below the product whose remainder is 1 by that one, and 0 by the others.
const WEIGHTS: [u128; COUNT] = {
    let (mut weights, mut nth) = ([0; COUNT], 0);
    while nth < COUNT {
        let modulus = MODULI[nth] as u128;
        while weights[nth] % modulus != 1 {
            weights[nth] += PRODUCT / modulus;
        }
        nth += 1;
    }
    weights
};

/// Each weight over the product, with [`POINT`] bits after the point.
const FRACTIONS: [u32; COUNT] = {
    let (mut fractions, mut nth) = ([0; COUNT], 0);
    while nth < COUNT {
        (fractions[nth], nth) = ((WEIGHTS[nth] / (PRODUCT >> POINT)) as u32, nth + 1);
    }
    fractions
};
const POINT: u32 = 20;

/// The number within [`LARGEST_SUM`] of zero that has these `remainders`. It is exact if an f64 holds it,
/// and otherwise rounded twice.
#[inline(always)]
pub fn join(remainders: [u8; COUNT]) -> f64 {
    // The weighted sum is right but for a multiple of the product. Its fractions say which.
    let (mut columns, mut products) = ([0_u64; 4], 1_u32 << (POINT - 1));
    for nth in 0..COUNT {
        let (remainder, weight) = (remainders[nth], WEIGHTS[nth]);
        for (i, column) in columns.iter_mut().enumerate() {
            *column += u64::from(remainder) * u64::from((weight >> (32 * i)) as u32);
        }
        products += u32::from(remainder) * FRACTIONS[nth];
    }
    let weighted = (0..4).map(|i| u128::from(columns[i]) << (32 * i)).sum::<u128>();
    let sum = weighted.wrapping_sub(u128::from(products >> POINT) * PRODUCT).cast_signed();
    let size = sum.unsigned_abs();
    let size = (size >> 64) as u64 as f64 * (1_u128 << 64) as f64 + size as u64 as f64;
    if sum < 0 { -size } else { size }
}

//! The arithmetic of an H100's tensor cores.

use std::array;

use half::bf16;

use super::arithmetic::unpack_f16;

/// Sixteen factors, each with the power of two that its exponent field stands for.
pub struct Factors {
    values: [f64; 16],
    magnitudes: [f64; 16],
}

impl Factors {
    pub fn of_f16(pairs: [u32; 8]) -> Self {
        Self::new(pairs.map(unpack_f16), half::f16::MIN_POSITIVE.to_f32())
    }

    pub fn of_bf16(pairs: [u32; 8]) -> Self {
        let unpack =
            |pair: u32| [pair, pair >> 16].map(|bits| bf16::from_bits(bits as u16).to_f32());
        Self::new(pairs.map(unpack), f32::MIN_POSITIVE)
    }

    #[inline]
    fn new(pairs: [[f32; 2]; 8], smallest_normal: f32) -> Self {
        let values: [f32; 16] = array::from_fn(|k| pairs[k / 2][k % 2]);
        let magnitude = |x: f32| if x == 0.0 { 0.0 } else { binade(x).max(smallest_normal) };
        Self { values: values.map(f64::from), magnitudes: values.map(|x| magnitude(x).into()) }
    }

    /// One step. It aligns the exact products and the running sum to the largest exponent among
    /// them, keeps 25 bits after the point, and never rounds up.
    pub fn dot(&self, other: &Self, sum: f32) -> f32 {
        let products: [f64; 16] = array::from_fn(|k| self.values[k] * other.values[k]);
        let magnitudes = (0..16).map(|k| self.magnitudes[k] * other.magnitudes[k]);
        let largest = magnitudes.fold(binade(sum).into(), |a, b| if b > a { b } else { a });
        let plain = products.iter().sum::<f64>() + f64::from(sum);
        if largest == 0.0 || !plain.is_finite() {
            return plain as f32;
        }
        let units_per_one = f64::from(1 << 25) / largest;
        let units = |term: f64| (term * units_per_one) as i64;
        let exact = (products.into_iter().map(units).sum::<i64>() + units(sum.into())) as f64
            / units_per_one;
        let beyond_f32 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
        f64::from_bits(exact.to_bits() & !beyond_f32) as f32
    }
}

/// The power of two at or below `|x|`.
fn binade(x: f32) -> f32 {
    f32::from_bits(x.to_bits() & f32::INFINITY.to_bits())
}

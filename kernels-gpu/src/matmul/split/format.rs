//! The two ways to write an f32 as a sum of 16-bit *pieces*, each what the ones before left over.
//!
//! | format | pieces | products | range |
//! |---|---|---|---|
//! | fp16x3 | hi and lo, of 11 bits | 3 | 2^19 below the largest value of a line |
//! | bf16x6 | hi, mid and lo, of 8 bits | 6 | that of f32 |
//!
//! NaN and infinity need no tier of their own. They go in the last piece, which meets only the
//! partner's hi. That has the partner's sign, and is zero only if the partner is. So the tensor
//! cores give what IEEE arithmetic gives, where infinity times a lo of zero would be a false NaN.

use core::array;

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::math::unpack_f16;
use warpsmith_device::{Bf16, F16, Half};

/// The piece that holds the leading bits.
pub const HI: usize = 0;
/// No format has more pieces.
pub const MOST_PIECES: usize = 3;

/// What computes a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// The tensor cores, in [`Fp16x3`].
    Fp16x3,
    /// The tensor cores, in [`Bf16x6`].
    Bf16x6,
    /// Fused multiply-adds.
    Fma,
}

/// How values are split.
pub trait Format: Copy {
    /// The type of a piece.
    type Piece: Half;
    /// The tier that it is for.
    const TIER: Tier;
    /// The pieces of a value.
    const PIECES: usize;
    /// A product moves along k by this much. In either format, that is as much work.
    const STEP: usize;
    /// The pieces of A and of B that are multiplied besides hi and hi. Those with A's hi come last.
    const SMALL_PRODUCTS: &[(usize, usize)];
    /// The hi of a value that is not zero is at least this.
    const LEAST_HI: f32;

    /// The values of two packed pieces.
    fn unpack(pair: u32) -> [f32; 2];

    /// Splits eight values that are finite, and not so small that a hi rounds to zero.
    #[inline(always)]
    fn split(values: [f32; 8]) -> Pieces {
        let mut pieces = Pieces { octets: [[0; 4]; MOST_PIECES], rest: values };
        for piece in 0..Self::PIECES {
            pieces.take::<Self>(piece, pieces.rest);
        }
        pieces
    }

    /// Splits eight finite values, each multiplied by `scale`, which must leave them in range.
    #[inline(always)]
    fn split_finite(values: [f32; 8], scale: f32) -> Pieces {
        Pieces::of::<Self>(values, scale, |_| true)
    }

    /// The same for any values.
    #[inline(always)]
    fn split_any(values: [f32; 8], scale: f32) -> Pieces {
        Pieces::of::<Self>(values, scale, f32::is_finite)
    }
}

/// Two fp16, and three products.
#[derive(Clone, Copy)]
pub struct Fp16x3;

impl Format for Fp16x3 {
    type Piece = F16;
    const TIER: Tier = Tier::Fp16x3;
    const PIECES: usize = 2;
    const STEP: usize = 32;
    const SMALL_PRODUCTS: &[(usize, usize)] = &[(1, HI), (HI, 1)];
    const LEAST_HI: f32 = power_of_two(-24);

    #[inline(always)]
    fn unpack(pair: u32) -> [f32; 2] {
        unpack_f16(pair)
    }
}

/// Three bf16, and six products.
#[derive(Clone, Copy)]
pub struct Bf16x6;

impl Format for Bf16x6 {
    type Piece = Bf16;
    const TIER: Tier = Tier::Bf16x6;
    const PIECES: usize = 3;
    const STEP: usize = 16;
    const SMALL_PRODUCTS: &[(usize, usize)] = &[(2, HI), (1, 1), (1, HI), (HI, 2), (HI, 1)];
    const LEAST_HI: f32 = f32::MIN_POSITIVE;

    /// A bf16 is the upper half of an f32.
    #[inline(always)]
    fn unpack(pair: u32) -> [f32; 2] {
        [f32::from_bits(pair << 16), f32::from_bits(pair >> 16 << 16)]
    }
}

/// Eight values, split.
pub struct Pieces {
    /// Each piece of all eight.
    pub octets: [Octet; MOST_PIECES],
    /// What those leave over.
    pub rest: [f32; 8],
}

impl Pieces {
    #[inline(always)]
    fn of<F: Format>(values: [f32; 8], scale: f32, is_finite: impl Fn(f32) -> bool) -> Self {
        let rest = array::from_fn(|i| values[i] * scale);
        let mut pieces = Self { octets: [[0; 4]; MOST_PIECES], rest };
        let finite = |rest: [f32; 8], i: usize| if is_finite(values[i]) { rest[i] } else { 0.0 };
        let hi = |i: usize| finite(rest, i).abs().max(F::LEAST_HI).copysign(values[i]);
        pieces.take::<F>(HI, array::from_fn(|i| if values[i] == 0.0 { 0.0 } else { hi(i) }));
        for piece in 1..F::PIECES - 1 {
            pieces.take::<F>(piece, array::from_fn(|i| finite(pieces.rest, i)));
        }
        pieces.take::<F>(F::PIECES - 1, pieces.rest);
        pieces
    }

    /// Makes a piece of `values`, rounded.
    #[inline(always)]
    fn take<F: Format>(&mut self, piece: usize, values: [f32; 8]) {
        for (nth, &pair) in values.as_chunks::<2>().0.iter().enumerate() {
            self.octets[piece][nth] = F::Piece::pack(pair);
            let rounded = F::unpack(self.octets[piece][nth]);
            self.rest[2 * nth] -= rounded[0];
            self.rest[2 * nth + 1] -= rounded[1];
        }
    }
}

/// 2 to an `exponent` from -126 to 127.
#[inline(always)]
pub const fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((127 + exponent) as u32) << 23)
}

//! The split of values whose lines nobody has seen.
//!
//! Three bf16 hold any f32 exactly, unless a piece is subnormal. So every value is *lifted* by 2^24,
//! which makes even the last bit of a subnormal a normal number. That moves all risk to the other end,
//! where it shows: a sum of more than 2^80 overflows, and stays infinite or NaN.
//!
//! It takes a *large* value for that. So if a warp's tile had one, and a sum is not finite, the warp
//! computes its cells again by fused multiply-adds. With no large value, such a sum is the true result of
//! a NaN or an infinity.

use core::array;

use warpsmith_device::prelude::*;

use crate::matmul::split::format::{Bf16x6, Format, Pieces, power_of_two};

const LIFT: f32 = power_of_two(24);
/// Without a value of this size, fewer than 2^31 terms cannot overflow.
const LARGE: f32 = power_of_two(24);

/// Lifts and splits some octets, and says whether any finite value is large. For a whole warp.
#[inline(always)]
pub fn split<const N: usize>(octets: &[[f32; 8]; N]) -> ([Pieces; N], bool) {
    let lifted: [[f32; 8]; N] = array::from_fn(
        #[inline(always)]
        |nth| array::from_fn(|i| octets[nth][i] * LIFT),
    );
    // One sum finds both large values and NaN.
    let squares = lifted.iter().map(|octet| octet.iter().fold(0.0, |sum, &x| fma(x, x, sum)));
    if warp::vote_all(squares.sum::<f32>() < (LARGE * LIFT) * (LARGE * LIFT)) {
        return (
            array::from_fn(
                #[inline(always)]
                |nth| Bf16x6::split(lifted[nth]),
            ),
            false,
        );
    }
    let is_large = |x: &f32| x.is_finite() & (x.abs() >= LARGE);
    let has_large =
        warp::vote_any(octets.as_flattened().iter().fold(false, |has, x| has | is_large(x)));
    (
        array::from_fn(
            #[inline(always)]
            |nth| Bf16x6::split_any(octets[nth], LIFT),
        ),
        has_large,
    )
}

/// The value of a `sum` of lifted terms, with its [drift](crate::matmul::split::drift) added back.
///
/// Nothing is known of the lines, so the sum must speak for itself. One that ends in two zeros may be
/// exact, and so may a whole number. Any other gets one unit in its last place, which makes three
/// quarters on average: what the two large products of a step lose.
#[inline(always)]
pub fn lower(sum: f32) -> f32 {
    const WHOLE_AND_FULL: core::ops::Range<f32> =
        power_of_two(22) * LIFT * LIFT..power_of_two(24) * LIFT * LIFT;
    let is_cut = !sum.to_bits().is_multiple_of(4)
        & !WHOLE_AND_FULL.contains(&sum.abs())
        & (sum.abs() < f32::MAX);
    f32::from_bits(sum.to_bits() + u32::from(is_cut)) * (1.0 / (LIFT * LIFT))
}

//! Finds the largest finite value among some of a line's, and where it is.
//!
//! The bits of magnitudes are ordered as the magnitudes are. So with a value's place in its last
//! few bits, one integer maximum finds both. A scale needs only the exponent.

use warpsmith_device::pin;

/// The bits that give way to the place.
const PLACE: u32 = 63;

/// The largest finite value so far.
#[derive(Clone, Copy)]
pub struct Peak {
    /// Less its last few bits.
    pub magnitude: f32,
    /// Where it is in the line. If the magnitude is zero, that may be beyond its end.
    pub k: u32,
    /// Whether all the values were finite.
    pub are_finite: bool,
}

#[inline(always)]
fn key(value: f32, place: usize) -> u32 {
    value.to_bits() & (u32::MAX >> 1) & !PLACE | place as u32
}

impl Peak {
    /// That of no values.
    pub const NONE: Self = Self { magnitude: 0.0, k: 0, are_finite: true };

    /// Takes some `octets` into account. `octet_at` says which each is.
    #[inline(always)]
    pub fn raise<const N: usize>(
        &mut self,
        octets: &[[f32; 8]; N],
        octet_at: impl Fn(usize) -> u32,
    ) {
        const { assert!(8 * N <= PLACE as usize + 1) };
        let values = || octets.as_flattened().iter().enumerate();
        let mut most = values().map(|(place, &value)| key(value, place)).fold(0, u32::max);
        if most >= f32::INFINITY.to_bits() {
            // Unpinned, the keys above would all be kept for this.
            let finite =
                |value: f32| Some(f32::from_bits(pin(value.to_bits()))).filter(|it| it.is_finite());
            most = values()
                .map(|(place, &value)| finite(value).map_or(0, |it| key(it, place)))
                .fold(0, u32::max);
            self.are_finite = false;
        }
        let magnitude = f32::from_bits(most & !PLACE);
        if magnitude > self.magnitude {
            (self.magnitude, self.k) =
                (magnitude, 8 * octet_at((most & PLACE) as usize / 8) + most % 8);
        }
    }
}

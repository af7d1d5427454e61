//! Finds the largest finite value among some of a line's, and where it is.
//!
//! The bits of magnitudes are ordered as the magnitudes are. So with a value's place in its last
//! few bits, one integer maximum finds both. A scale needs only the exponent.

/// The bits that give way to the place.
const PLACE: u32 = 63;

/// The largest finite value so far.
#[derive(Clone, Copy)]
pub struct Peak {
    /// Less its last few bits.
    pub magnitude: f32,
    /// Where it is in the line. If the magnitude is zero, that may be beyond its end.
    pub k: u32,
}

#[inline(always)]
fn key(value: f32, place: usize) -> u32 {
    value.abs().to_bits() & !PLACE | place as u32
}

impl Peak {
    /// That of no values.
    pub const NONE: Self = Self { magnitude: 0.0, k: 0 };

    /// The peak of some octets, unless a value is not finite. `octet_at` says which each is.
    #[inline(always)]
    pub fn of_held<const N: usize>(
        held: &[[f32; 8]; N],
        octet_at: impl Fn(usize) -> u32,
    ) -> Option<Self> {
        const { assert!(8 * N <= PLACE as usize + 1) };
        let keys = held.as_flattened().iter().enumerate().map(|(place, &value)| key(value, place));
        let most = keys.fold(0, u32::max);
        let peak = Self::of_key(most, octet_at((most & PLACE) as usize / 8));
        peak.magnitude.is_finite().then_some(peak)
    }

    /// Takes the `values` of one more `octet` into account.
    #[inline(always)]
    pub fn raise(&mut self, values: &[f32; 8], octet: u32) {
        let finite = |(i, &value): (usize, &f32)| if value.is_finite() { key(value, i) } else { 0 };
        let peak = Self::of_key(values.iter().enumerate().map(finite).fold(0, u32::max), octet);
        if peak.magnitude > self.magnitude {
            *self = peak;
        }
    }

    #[inline(always)]
    fn of_key(key: u32, octet: u32) -> Self {
        Self { magnitude: f32::from_bits(key & !PLACE), k: 8 * octet + key % 8 }
    }
}

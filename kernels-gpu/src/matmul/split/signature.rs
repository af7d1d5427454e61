//! A few bits for each line, such that a cell is certified if its two lines share one.
//!
//! | bit | is set for | because |
//! |---|---|---|
//! | lossless | a line in which nothing underflows | the cell lost nothing |
//! | dense | a line most of whose values are large | the two are large together in many terms |
//! | row, column | every row, or every column; a line of zeros has all bits | the cell is an exact zero |
//! | ten stripes | a row with values only inside that set of k, or a column with values only outside | likewise |
//!
//! Every eighth value of a line is a *sample*, and the line is dense if five eighths of those are
//! large. Two dense lines are then both large at a quarter of the samples, which makes |A||B| at
//! least 2^14 for each sample. The eight terms that go with it can lose about 2^-7, and the
//! [`guard`](super::guard) allows at least four times that.

use super::format::power_of_two;
use super::lines::{Norms, Summary};
use super::slice::Factor;

/// Scaled values from this on are large, as nearly all of a Gaussian line are.
const LARGE: f32 = power_of_two(8);

const LOSSLESS: u16 = 1;
const DENSE: u16 = 2;
const SIDES: [u16; 2] = [4, 8];
const FIRST_STRIPE: u16 = 16;
const ALL: u16 = (FIRST_STRIPE << (2 * STRIPES.len())) - 1;

/// Of every 32 k, those in which one bit of k is set. Each is a stripe, and so is its complement.
/// They part any two lines that interleave with a stride of 2, 4, 8, 16 or 32.
const STRIPES: [u32; 5] = [0xaaaa_aaaa, 0xcccc_cccc, 0xf0f0_f0f0, 0xff00_ff00, 0xffff_0000];

/// Whether the sample of an octet of `scaled` values is large.
#[inline(always)]
pub fn has_large_sample(scaled: &[f32; 8]) -> bool {
    scaled[0].abs() >= LARGE
}

/// The bits of one line.
#[derive(Clone, Copy)]
pub struct Signature(pub u16);

impl Signature {
    /// That of a line with so many `large_samples` among its `len` values. Its `residues` have bit
    /// k % 32 for each that is not zero.
    #[inline(always)]
    pub fn new(
        of: Factor,
        norms: Norms,
        (large_samples, len): (u32, usize),
        residues: u32,
    ) -> Self {
        let is_dense = 8 * large_samples as usize >= 5 * len.div_ceil(8);
        let bit_if = |is_set: bool, bit: u16| if is_set { bit } else { 0 };
        let mut bits =
            of.pick(SIDES) | bit_if(norms.lost() == 0.0, LOSSLESS) | bit_if(is_dense, DENSE);
        // The whole block waits for this, and most lines are in no stripe.
        if residues != u32::MAX {
            for (nth, &stripe) in STRIPES.iter().enumerate() {
                let (own, bit) = (of.pick([stripe, !stripe]), FIRST_STRIPE << (2 * nth));
                bits |= bit_if(residues & !own == 0, bit) | bit_if(residues & own == 0, bit << 1);
            }
        }
        Self(bits | bit_if(norms.absolute() == 0.0, ALL))
    }

    /// That of the same values, were they a line of the other matrix. The bits of the sides and
    /// of the stripes come in pairs, which trade places.
    #[inline(always)]
    pub fn of_other_factor(self) -> Self {
        const LOWER: u16 = 0x5555 & ALL & !LOSSLESS;
        Self(self.0 & (LOSSLESS | DENSE) | (self.0 & LOWER) << 1 | self.0 >> 1 & LOWER)
    }

    /// Whether the line is dense, or all zeros.
    #[inline(always)]
    pub fn is_dense(self) -> bool {
        self.0 & DENSE != 0
    }

    /// Whether those of its two lines certify a cell.
    #[inline(always)]
    pub fn certify(row: Summary, col: Summary) -> bool {
        row.signature() & col.signature() != 0
    }
}

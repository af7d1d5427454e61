//! The few words in which the kernels of one call tell each other what they found, and the tier
//! that follows from them. Each kernel works that out for itself, so the host need not wait.
//!
//! Only the fp16 tier can fail, and the others are known to be safe before it starts. So no call
//! pays for the FMA tier after another.

use warpsmith_device::{Access, ReadWrite, VectorView};

use super::format::{Tier, power_of_two};
use super::slice::Factor;

/// The words of a status.
pub const WORDS: usize = 16;

/// For A and then for B, the fields of the [`Survey`].
const NORMS: usize = 0;
const LEAST_LIFTS: usize = 2;
const FAILED_PROBES: usize = 4;
/// A word for each [`Finding`].
const FINDINGS: usize = 5;
/// These are of 64 bits: the uncertified cells, and the steps that each format's product skipped.
const UNCERTIFIED: usize = 8;
const SKIPPED: usize = 10;
const DIFFERENCES: usize = 14;

/// No sum and no value may pass this power of two, so that nothing overflows as it is rounded or
/// unscaled.
const MOST_EXPONENT: i32 = 126;

/// One failure among the probes may be bad luck, in a product that a few repairs would mend.
const TOO_MANY_FAILED_PROBES: u32 = 2;

/// So many more cells are probed for [differences](super::guard::Guard::is_difference).
pub const PROBES_FOR_DIFFERENCES: usize = 32;
/// If even a quarter of the cells are none, those make up the result's norm, and its error is small.
const TOO_MANY_DIFFERENCES: u32 = PROBES_FOR_DIFFERENCES as u32 / 4 * 3;

/// The slice, row and column of a cell that must be computed again.
pub type Uncertified = [u32; 4];

/// How many cells are worth repairing one by one, of so many `cells` in all partial results. More
/// would take longer than the bf16 tier.
pub const fn most_repairs(cells: usize) -> usize {
    cells / 1024 + 64
}

/// Something that A or B has somewhere. Without it, the products have less to do.
#[derive(Clone, Copy)]
pub enum Finding {
    /// A step in which a tile holds only zeros.
    ZeroStep,
    /// A line in which values underflow.
    LossyLine,
    /// A line that is not [dense](super::signature::Signature::is_dense).
    SparseLine,
}

/// What is known before any product.
#[derive(Clone, Copy)]
pub struct Survey {
    /// Of A and of B. No sum of magnitudes is larger than their product.
    norms: [f32; 2],
    /// The powers of two that A and B must be multiplied by, for bf16 to hold all their bits.
    least_lifts: [u32; 2],
    /// Whether the probes have ruled fp16 out.
    needs_bf16: bool,
    /// Whether any tile has a step of zeros.
    pub has_zero_steps: bool,
    /// If not, the signatures certify every cell.
    pub needs_guard: bool,
}

impl Survey {
    /// Reads it from a status, whose `word`s are given by their index.
    #[inline(always)]
    pub fn read(word: impl Fn(usize) -> u32) -> Self {
        let has = |finding: Finding| word(FINDINGS + finding as usize) != 0;
        Self {
            norms: [f32::from_bits(word(NORMS)), f32::from_bits(word(NORMS + 1))],
            least_lifts: [word(LEAST_LIFTS), word(LEAST_LIFTS + 1)],
            needs_bf16: (word(FAILED_PROBES) >= TOO_MANY_FAILED_PROBES)
                | (word(DIFFERENCES) >= TOO_MANY_DIFFERENCES),
            has_zero_steps: has(Finding::ZeroStep),
            needs_guard: has(Finding::LossyLine) & has(Finding::SparseLine),
        }
    }

    /// The tier to start with. If a sum might overflow, where it does depends on the order of the
    /// additions, so only a plain loop will do.
    #[inline(always)]
    pub fn first_tier(self) -> Tier {
        let ([a, b], most) = (self.lifted_norms(), power_of_two(MOST_EXPONENT));
        if a.max(b).max(a * b) >= most {
            Tier::Fma
        } else if self.needs_bf16 {
            Tier::Bf16x6
        } else {
            Tier::Fp16x3
        }
    }

    /// Whether the fp16 product runs, and may leave cells to be computed again.
    #[inline(always)]
    pub fn may_redo(self) -> bool {
        self.needs_guard & (self.first_tier() == Tier::Fp16x3)
    }

    /// The exponents of the powers of two by which the bf16 tier multiplies A and B. They are as
    /// large as is safe, which keeps small sums out of the subnormals.
    #[inline(always)]
    pub fn lifts(self) -> [i32; 2] {
        let exponent_above = |norm: f32| (norm.to_bits() >> 23) as i32 - 126;
        let [a, b] = self.lifted_norms();
        let [a, b] = [exponent_above(a), exponent_above(b)];
        let spare = ((MOST_EXPONENT - a - b) / 2).max(0);
        let lift = |least: u32, exponent: i32| {
            (least as i32 + spare.min(MOST_EXPONENT - exponent)).min(MOST_EXPONENT)
        };
        [lift(self.least_lifts[0], a), lift(self.least_lifts[1], b)]
    }

    #[inline(always)]
    fn lifted_norms(self) -> [f32; 2] {
        core::array::from_fn(|side| self.norms[side] * power_of_two(self.least_lifts[side] as i32))
    }
}

/// What is known once the fp16 product has ended, or has been passed over.
#[derive(Clone, Copy)]
pub struct Verdict {
    /// The tier that gives the result.
    pub tier: Tier,
    /// The cells that the fp16 product could not certify. Once the list is full, not all are
    /// counted.
    pub uncertified: usize,
}

impl Verdict {
    /// As [`Survey::read`], where the list of uncertified cells has so much `room`.
    #[inline(always)]
    pub fn read(word: impl Fn(usize) -> u32, room: usize) -> Self {
        let uncertified = long(&word, UNCERTIFIED);
        let tier = match Survey::read(word).first_tier() {
            Tier::Fp16x3 if uncertified > room => Tier::Bf16x6,
            first => first,
        };
        Self { tier, uncertified }
    }
}

/// The steps that the product of a `tier` skipped, over all its tiles, once the call has ended.
pub fn skipped_steps(word: impl Fn(usize) -> u32, tier: Tier) -> usize {
    long(word, SKIPPED + 2 * tier as usize)
}

#[inline(always)]
fn long(word: impl Fn(usize) -> u32, first: usize) -> usize {
    word(first) as usize | (word(first + 1) as usize) << 32
}

/// The [`WORDS`] in global memory.
#[derive(Clone, Copy)]
pub struct Status<A>(pub VectorView<u32, A>);

impl<A: Access> Status<A> {
    /// For any kernel after the survey.
    ///
    /// # Safety
    /// The status must have all its words.
    #[inline(always)]
    pub unsafe fn survey(self) -> Survey {
        // Unpinned, the addresses would be held from one reading to the next, through a mainloop.
        let first = warpsmith_device::pin(0) as usize;
        // SAFETY: the caller's promise. The count of uncertified cells may be changing, and is not
        // read.
        Survey::read(|nth| unsafe { self.0.get_unchecked(first + nth) })
    }

    /// For any kernel after the fp16 product.
    ///
    /// # Safety
    /// The status must have all its words.
    #[inline(always)]
    pub unsafe fn verdict(self, room: usize) -> Verdict {
        // SAFETY: the caller's promise.
        Verdict::read(|nth| unsafe { self.0.get_unchecked(nth) }, room)
    }
}

impl Status<ReadWrite> {
    /// For the survey, with the largest `norm` of some lines of a matrix, and the lift that they
    /// need.
    #[inline(always)]
    pub fn note_range(self, of: Factor, norm: f32, least_lift: u32) {
        self.0.atomic_max(NORMS + of as usize, norm.to_bits());
        if least_lift > 0 {
            self.0.atomic_max(LEAST_LIFTS + of as usize, least_lift);
        }
    }

    /// For the survey, when a cell that it probed is uncertified.
    #[inline(always)]
    pub fn count_failed_probe(self) {
        self.0.atomic_add(FAILED_PROBES, 1);
    }

    /// For the survey, when a cell that it probed is a difference.
    #[inline(always)]
    pub fn count_difference(self) {
        self.0.atomic_add(DIFFERENCES, 1);
    }

    /// For the survey.
    #[inline(always)]
    pub fn note(self, finding: Finding) {
        self.0.atomic_max(FINDINGS + finding as usize, 1);
    }

    /// Counts an uncertified cell, and returns its place in a list with so much `room`, if it has
    /// one.
    ///
    /// # Safety
    /// The status must have all its words.
    #[inline(always)]
    pub unsafe fn count_uncertified(self, room: usize) -> Option<usize> {
        // SAFETY: the caller's promise.
        Some(unsafe { self.add_long(UNCERTIFIED, 1) }).filter(|&place| place < room)
    }

    /// Counts the `steps` that the product of a `tier` skips in one tile.
    ///
    /// # Safety
    /// The status must have all its words.
    #[inline(always)]
    pub unsafe fn count_skipped(self, tier: Tier, steps: u32) {
        // SAFETY: the caller's promise.
        unsafe { self.add_long(SKIPPED + 2 * tier as usize, steps as usize) };
    }

    #[inline(always)]
    unsafe fn add_long(self, first: usize, amount: usize) -> usize {
        let longs = self.0.cast::<u64>();
        // SAFETY: the callers are promised a whole status. With no check, nothing can panic.
        unsafe { core::hint::assert_unchecked(first / 2 < longs.len()) };
        longs.atomic_add(first / 2, amount as u64) as usize
    }
}

//! The notes that the kernels of one call leave for each other, and the verdict that follows.
//!
//! Every kernel works the verdict out for itself, so the host need not wait to learn it.

use super::scaling::Ceiling;

/// The notes. The constants below say what its words hold.
pub type Status = [u32; 4];

/// The highest [`Ceiling`] in A.
pub const CEILING_OF_A: usize = 0;
/// The highest [`Ceiling`] in B.
pub const CEILING_OF_B: usize = 1;
/// The number of doubtful cells, as an index among the `u64`s.
pub const DOUBTS: usize = 1;

/// The row and column of a cell of C that must be computed again.
pub type Doubt = [u64; 2];

/// The status before any kernel has run.
pub const INITIAL: Status = [Ceiling::LOWEST.0, Ceiling::LOWEST.0, 0, 0];

/// Repairing a cell costs about as much as 500 cells of a whole f32 product, which share loads.
const CELLS_PER_REPAIR: usize = 512;

/// How many doubtful cells are worth repairing one by one, in a result of so many `cells`.
pub const fn max_doubts(cells: usize) -> usize {
    cells / CELLS_PER_REPAIR + 64
}

/// What becomes of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The tensor cores' result stands, once this many cells are repaired.
    Repair(usize),
    /// The inputs hold NaN or infinity, or a sum might overflow. Where those land depends on the
    /// order of the additions, so only a kernel that adds in `naive`'s order will do.
    OutOfRange,
    /// Too many cells are doubtful.
    TooManyDoubts,
}

impl Verdict {
    /// The verdict for sums of `k` terms, and a list with room for `max_doubts`.
    #[inline(always)]
    pub fn new(status: Status, k: usize, max_doubts: usize) -> Self {
        let doubts = status[2 * DOUBTS] as usize | (status[2 * DOUBTS + 1] as usize) << 32;
        let ceiling = |word: usize| Ceiling(status[word]).value();
        let largest_sum = ceiling(CEILING_OF_A) * ceiling(CEILING_OF_B) * k as f32;
        if largest_sum > f32::MAX / 2.0 {
            Self::OutOfRange
        } else if doubts > max_doubts {
            Self::TooManyDoubts
        } else {
            Self::Repair(doubts)
        }
    }
}

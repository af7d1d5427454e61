//! The notes that the kernels of one call leave for each other, and the verdict that follows.
//!
//! The repair works the verdict out for itself, so the host need not wait to learn it.

use warpsmith_device::prelude::*;

use super::scaling::Ceiling;

/// The words that hold the notes. Before the first call they are zeros.
pub type Status = [u32; 6];

/// The number of doubtful cells, each once for every slice that doubts it.
/// It takes the first two words, as a `u64`.
const DOUBTS: usize = 0;
/// The highest [`Ceiling`] in A, and then in B.
const CEILINGS: usize = 2;
/// The same, while they are being found. They are left at zero for the next call, which so
/// needs no launch to wipe them.
const RISING: usize = 4;

/// The row and column of a cell of C that must be computed again.
pub type Doubt = [u64; 2];

/// One of the two matrices.
#[derive(Clone, Copy)]
pub enum Factor {
    /// The left one.
    A,
    /// The right one.
    B,
}

/// A [`Status`] in global memory, for the kernels that write it.
#[derive(Clone, Copy)]
pub struct Notes(VectorMut<u32>);

impl Notes {
    /// Views the words.
    #[inline(always)]
    pub fn new(status: VectorMut<u32>) -> Self {
        Self(status)
    }

    /// For one thread of the preparation.
    #[inline(always)]
    #[track_caller]
    pub fn forget_doubts(self) {
        self.0.cast::<u64>().set(DOUBTS, 0);
    }

    /// For the preparation, with the ceiling of each line.
    #[inline(always)]
    #[track_caller]
    pub fn raise_ceiling(self, of: Factor, ceiling: Ceiling) {
        self.0.atomic_max(RISING + of as usize, ceiling.0);
    }

    /// Has one thread of the product put the ceilings where the verdict reads them.
    ///
    /// # Safety
    /// The status must have all its words.
    #[inline(always)]
    pub unsafe fn settle_ceilings(self) {
        if grid::row() == 0 && grid::col() == 0 {
            let pairs = self.0.cast::<[u32; 2]>();
            // SAFETY: the caller's promise.
            unsafe {
                pairs.set_unchecked(CEILINGS / 2, pairs.get_unchecked(RISING / 2));
                pairs.set_unchecked(RISING / 2, [0; 2]);
            }
        }
    }

    /// Counts a doubtful sum, and returns its place in a list with so much `room`, if it has one.
    ///
    /// # Safety
    /// The status must have all its words.
    #[inline(always)]
    pub unsafe fn count_doubt(self, room: usize) -> Option<usize> {
        let counts = self.0.cast::<u64>();
        // SAFETY: the caller's promise.
        unsafe { core::hint::assert_unchecked(DOUBTS < counts.len()) };
        // Once the list has overflowed the count no longer matters, and atomics are slow.
        if counts.atomic_get(DOUBTS) as usize > room {
            return None;
        }
        Some(counts.atomic_add(DOUBTS, 1) as usize).filter(|&place| place < room)
    }
}

/// Repairing a cell costs about as much as 500 cells of a whole f32 product, which share loads.
const CELLS_PER_REPAIR: usize = 512;

/// How many doubtful cells are worth repairing one by one, in a result of so many `cells`.
pub const fn max_doubts(cells: usize) -> usize {
    cells / CELLS_PER_REPAIR + 64
}

/// What becomes of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The tensor cores' result stands, after this many repairs of a cell.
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
        let doubts = status[DOUBTS] as usize | (status[DOUBTS + 1] as usize) << 32;
        let ceiling = |of: Factor| Ceiling(status[CEILINGS + of as usize]).value();
        let largest_sum = ceiling(Factor::A) * ceiling(Factor::B) * k as f32;
        if largest_sum > f32::MAX / 2.0 {
            Self::OutOfRange
        } else if doubts > max_doubts {
            Self::TooManyDoubts
        } else {
            Self::Repair(doubts)
        }
    }
}

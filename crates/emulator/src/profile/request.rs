//! What one request costs.

use smallvec::SmallVec;

use super::Counts;
use crate::{Space, WARP_SIZE};

/// Global memory moves in pieces of this many bytes.
pub const SECTOR_BYTES: usize = crate::SECTOR;
/// Shared memory is dealt out to this many banks, each of which serves one word in a pass.
pub const BANKS: usize = 32;
/// The size of that word.
pub const BANK_BYTES: usize = 4;

pub(super) const CACHE_LINE_BYTES: usize = 128;

/// One warp's part in one access.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The memory that it goes to.
    pub space: Space,
    /// The block's place in the grid.
    pub block: [u32; 3],
    /// The warp's number in the block.
    pub warp: usize,
    /// The bytes that each lane accesses.
    pub width: usize,
    /// Where, for each lane that takes part: in bytes from the start of the 128-byte line, or the row
    /// of banks, in which the variable starts. A whole buffer and a shared variable start with it.
    pub offsets: [Option<usize>; WARP_SIZE],
}

impl Request {
    /// Its counts alone.
    pub fn counts(&self) -> Counts {
        let lanes = self.offsets.iter().flatten().count() as u64;
        let offsets = distinct(&self.offsets, 1);
        let pieces = |size| offsets.chunk_by(|a, b| a / size == b / size).count() as u64;
        let bytes_used = (offsets.len() * self.width) as u64;
        let counts = Counts { requests: lanes.min(1), lanes, bytes_used, ..Counts::default() };
        if self.space == Space::Global {
            let (sectors, passes) = (pieces(SECTOR_BYTES), pieces(CACHE_LINE_BYTES));
            return Counts {
                sectors,
                passes,
                bytes_moved: sectors * SECTOR_BYTES as u64,
                ..counts
            };
        }
        let groups = self.offsets.chunks(self.lanes_per_pass()).map(passes_of_group);
        let (passes, bank_conflicts) =
            groups.fold((0, 0), |(all, extra), passes| (all + passes, extra + passes.max(1) - 1));
        Counts { passes, bank_conflicts, bytes_moved: bytes_used, ..counts }
    }

    /// A pass through shared memory carries 128 bytes, so wide accesses go half a warp or a quarter
    /// at a time. Lanes of different groups do not conflict.
    pub fn lanes_per_pass(&self) -> usize {
        BANKS * BANK_BYTES / self.width.max(BANK_BYTES)
    }

    pub(super) fn cost(&self) -> (u64, u64) {
        cost(self.counts())
    }
}

/// Of two requests that waste as much, the fuller one shows the pattern better.
pub(super) fn cost(counts: Counts) -> (u64, u64) {
    (counts.sectors + counts.bank_conflicts, counts.lanes)
}

/// The most words that any bank must serve. Lanes that want the same word get it together. A wide
/// access is aligned, so where two collide in their first words, they do in all.
fn passes_of_group(offsets: &[Option<usize>]) -> u64 {
    let mut words_in_bank = [0; BANKS];
    distinct(offsets, BANK_BYTES).iter().for_each(|word| words_in_bank[word % BANKS] += 1);
    words_in_bank.into_iter().max().unwrap_or(0)
}

/// The pieces of `size` bytes that the offsets lie in, in order.
fn distinct(offsets: &[Option<usize>], size: usize) -> SmallVec<[usize; WARP_SIZE]> {
    let mut pieces: SmallVec<_> = offsets.iter().flatten().map(|offset| offset / size).collect();
    pieces.sort_unstable();
    pieces.dedup();
    pieces
}

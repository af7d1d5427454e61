//! The copy engine (TMA): runs of bytes, and tiles of a matrix.

use crate::machine::{BulkCopy, Thread, instruction, swizzle};
use crate::{At, Cause, Space};

/// Sizes and addresses are multiples of this, and a swizzle moves pieces of this size.
const CHUNK: usize = 16;

/// What a tensor map holds.
#[derive(Clone, Copy)]
pub struct TensorMap {
    pub address: usize,
    /// The (rows, columns) of the matrix, and of a tile.
    pub size: (usize, usize),
    pub tile: (usize, usize),
    pub element_bytes: usize,
    /// 32, 64 or 128; or 0 for none.
    pub swizzle_bytes: usize,
}

#[track_caller]
pub unsafe fn bulk_copy(to: u32, from: usize, bytes: u32, barrier: u32) {
    instruction(|thread, at| {
        let copy = thread.prepare_run(to, from, bytes as usize, at);
        thread.start_bulk_copy(thread.block, copy, barrier, at);
    });
}

#[track_caller]
pub unsafe fn bulk_copy_multicast(to: u32, from: usize, bytes: u32, barrier: u32, blocks: u16) {
    instruction(|thread, at| {
        thread.multicast(thread.prepare_run(to, from, bytes as usize, at), barrier, blocks, at);
    });
}

/// Cells outside the matrix arrive as zeros, and count towards the barrier like any others.
#[track_caller]
pub unsafe fn copy_tile_of(
    to: u32,
    map: TensorMap,
    (top, left): (i32, i32),
    barrier: u32,
    blocks: Option<u16>,
) {
    instruction(|thread, at| {
        let TensorMap { address, size: (rows, cols), tile, element_bytes, swizzle_bytes } = map;
        let to = thread.shared_range(to, tile.0 * tile.1 * element_bytes, at);
        thread.require_aligned(Space::Shared, to.start, (8 * swizzle_bytes).max(128), at);
        if !(left.unsigned_abs() as usize * element_bytes).is_multiple_of(CHUNK) {
            thread.fail(
                Cause::Illegal("a tile whose first column is not at a multiple of 16 bytes"),
                at,
            );
        }
        let matrix = thread.argument(address, 1, at);
        let inside = |first: i32, nth: usize, len| {
            nth.checked_add_signed(first as isize).filter(|&at| at < len)
        };
        let (mut bytes, mut fetched) = (vec![0; to.len()], 0);
        for nth in 0..tile.0 * tile.1 {
            let cell = inside(top, nth / tile.1, rows).zip(inside(left, nth % tile.1, cols));
            let Some(offset) = cell.map(|(row, col)| (row * cols + col) * element_bytes) else {
                continue;
            };
            thread.check_input(matrix, address + offset..address + offset + element_bytes, at);
            let place = swizzle(nth * element_bytes, swizzle_bytes);
            matrix.read(address + offset, &mut bytes[place..][..element_bytes]);
            fetched += element_bytes;
        }
        thread.record_bulk_copy(&matrix.variable, fetched, at);
        let copy = BulkCopy { starter: thread.id, to, bytes };
        match blocks {
            None => thread.start_bulk_copy(thread.block, copy, barrier, at),
            Some(blocks) => thread.multicast(copy, barrier, blocks, at),
        }
    });
}

impl Thread<'_> {
    /// Starts the copy in each block whose bit is set in `blocks`.
    fn multicast(&self, copy: BulkCopy, barrier: u32, blocks: u16, at: At) {
        for rank in (0..u16::BITS).filter(|rank| blocks >> rank & 1 == 1) {
            self.start_bulk_copy(self.peer(rank, at), copy.clone(), barrier, at);
        }
    }

    /// The source is an input, which nothing writes, so it may as well be read at once.
    fn prepare_run(&self, to: u32, from: usize, len: usize, at: At) -> BulkCopy {
        if len == 0 || !len.is_multiple_of(CHUNK) {
            self.fail(
                Cause::Illegal("a bulk copy whose size is no positive multiple of 16 bytes"),
                at,
            );
        }
        let (input, mut bytes) = (self.argument(from, len, at), vec![0; len]);
        self.require_aligned(Space::Global, from, CHUNK, at);
        self.check_input(input, from..from + len, at);
        self.record_bulk_copy(&input.variable, len, at);
        input.read(from, &mut bytes);
        BulkCopy { starter: self.id, to: self.shared_range(to, len, at), bytes }
    }
}

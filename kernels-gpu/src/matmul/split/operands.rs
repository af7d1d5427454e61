//! The packed pieces of a call: in its workspace, or for a prepared operand in memory of its own.

use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::prelude::*;

use super::format::{Format, Tier};
use super::packed::{Layout, TILE};
use super::slice::Partition;

/// The pieces of all lines, in format `F`.
#[derive(Clone, Copy)]
pub struct Operands<F> {
    packed: Vector<Octet>,
    prepared: Vector<Octet>,
    partition: Partition,
    /// How they lie.
    pub layout: Layout<F>,
}

impl<F: Format> Operands<F> {
    /// The `partition` says which tiles are `prepared`.
    #[inline(always)]
    pub fn new(packed: Vector<Octet>, prepared: Vector<Octet>, partition: Partition) -> Self {
        Self { packed, prepared, partition, layout: Layout::new(partition.depth) }
    }

    /// The memory of a `tile` of lines, and where the slab of a `step` starts in that.
    #[inline(always)]
    pub fn slab(self, tile: u32, step: usize) -> (Vector<Octet>, usize) {
        // Only the fp16 pieces are prepared.
        let (memory, tile) = match self.partition.among_prepared(tile) {
            Some(nth) if F::TIER == Tier::Fp16x3 => (self.prepared, nth),
            _ => (self.packed, tile),
        };
        (memory, self.layout.slab(tile as usize, step))
    }

    /// The hi pieces of an `octet` of a `line`, or zeros beyond its end.
    #[inline(always)]
    pub fn hi(self, line: usize, octet: usize) -> Octet {
        let (memory, start) = self.slab((line / TILE) as u32, 0);
        let is_inside = octet < self.partition.depth / 8;
        memory.get_or_zero(if is_inside {
            start + self.layout.hi(line % TILE, octet)
        } else {
            usize::MAX
        })
    }
}

//! Counts keys in a hash table with linear probing. A thread claims a slot by compare-and-swap.

use warpsmith_device::prelude::*;

/// What a free slot holds, so no key may be this.
pub const FREE: u32 = u32::MAX;

/// The slots in which a `key` may be, in turn. Their number is a power of two.
#[inline(always)]
fn probes(key: u32, slots: usize) -> impl Iterator<Item = usize> {
    let first = (u64::from(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
    (0..slots).map(move |nth| (first + nth) & (slots - 1))
}

/// Adds each of `keys` to the table. Panics if that is full.
#[kernel]
pub fn insert(keys: Vector<u32>, slots: VectorMut<u32>, counts: VectorMut<u32>) {
    for key in grid::stride(keys.len()).map(|nth| keys.get(nth)) {
        // Of the threads that come to a free slot one wins, and the others learn with which key.
        let claims =
            |&slot: &usize| [FREE, key].contains(&slots.atomic_compare_and_swap(slot, FREE, key));
        let Some(slot) = probes(key, slots.len()).find(claims) else { panic!("the table is full") };
        counts.atomic_add(slot, 1);
    }
}

/// Says how often each of `keys` was inserted.
#[kernel]
pub fn look_up(keys: Vector<u32>, slots: Vector<u32>, counts: Vector<u32>, found: VectorMut<u32>) {
    for nth in grid::stride(keys.len()) {
        let key = keys.get(nth);
        // A free slot has a count of zero.
        let slot = probes(key, slots.len()).find(|&slot| [FREE, key].contains(&slots.get(slot)));
        found.set(nth, slot.map_or(0, |slot| counts.get(slot)));
    }
}

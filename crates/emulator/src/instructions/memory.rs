//! Global and shared memory.
//!
//! Global memory is host memory, which blocks on other CPU threads use at the same time. Relaxed
//! atomics make a race there what it is on a GPU: a wrong number.

use std::ops::Range;
use std::panic::Location;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::Cause;
use crate::machine::{Thread, with_thread};

#[inline]
pub unsafe fn read_global(address: usize, into: &mut [u8]) {
    let (words, bytes) = into.as_chunks_mut::<4>();
    // SAFETY: the caller vouches for the range, and for its alignment to its own size.
    unsafe {
        for (i, word) in words.iter_mut().enumerate() {
            *word = AtomicU32::from_ptr((address + 4 * i) as _).load(Relaxed).to_ne_bytes();
        }
        for (i, byte) in bytes.iter_mut().enumerate() {
            *byte = AtomicU8::from_ptr((address + i) as _).load(Relaxed);
        }
    }
}

#[inline]
pub unsafe fn write_global(address: usize, from: &[u8]) {
    let (words, bytes) = from.as_chunks::<4>();
    // SAFETY: as in `read_global`.
    unsafe {
        for (i, word) in words.iter().enumerate() {
            AtomicU32::from_ptr((address + 4 * i) as _).store(u32::from_ne_bytes(*word), Relaxed);
        }
        for (i, byte) in bytes.iter().enumerate() {
            AtomicU8::from_ptr((address + i) as _).store(*byte, Relaxed);
        }
    }
}

pub unsafe fn atomic_add_global_u32(address: usize, value: u32) -> u32 {
    // SAFETY: as in `read_global`.
    unsafe { AtomicU32::from_ptr(address as _) }.fetch_add(value, Relaxed)
}

pub unsafe fn atomic_add_global_u64(address: usize, value: u64) -> u64 {
    // SAFETY: as in `read_global`.
    unsafe { AtomicU64::from_ptr(address as _) }.fetch_add(value, Relaxed)
}

pub unsafe fn atomic_max_global_u32(address: usize, value: u32) -> u32 {
    // SAFETY: as in `read_global`.
    unsafe { AtomicU32::from_ptr(address as _) }.fetch_max(value, Relaxed)
}

/// Shared addresses are offsets into the block's own memory.
#[inline]
pub fn shared_base() -> u32 {
    0
}

#[inline]
#[track_caller]
pub unsafe fn read_shared(address: u32, into: &mut [u8]) {
    let at = Location::caller();
    with_thread(|thread| {
        let range = thread.shared_range(address, into.len(), at);
        into.copy_from_slice(&thread.block.shared.borrow()[range]);
    });
}

#[inline]
#[track_caller]
pub unsafe fn write_shared(address: u32, from: &[u8]) {
    let at = Location::caller();
    with_thread(|thread| {
        let range = thread.shared_range(address, from.len(), at);
        thread.block.shared.borrow_mut()[range].copy_from_slice(from);
    });
}

#[track_caller]
pub unsafe fn atomic_max_shared_u32(address: u32, value: u32) -> u32 {
    let mut bytes = [0; 4];
    // SAFETY: both calls check the address. No other thread runs between them.
    unsafe {
        read_shared(address, &mut bytes);
        write_shared(address, &u32::from_ne_bytes(bytes).max(value).to_ne_bytes());
    }
    u32::from_ne_bytes(bytes)
}

impl Thread<'_> {
    /// The bytes of an access to shared memory, if the hardware would allow it.
    #[inline]
    pub(crate) fn shared_range(
        &self,
        address: u32,
        len: usize,
        at: &'static Location<'static>,
    ) -> Range<usize> {
        let range = address as usize..address as usize + len;
        if range.end > self.cluster.grid.shared_bytes as usize {
            self.fail(Cause::Illegal("an address outside shared memory"), at);
        }
        if !range.start.is_multiple_of(len.min(16)) {
            self.fail(Cause::Illegal("a misaligned address in shared memory"), at);
        }
        range
    }
}

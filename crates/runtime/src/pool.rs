//! Keeps short-lived allocations for the next taker: the driver's own take long, and wait for the GPU.
//!
//! A pool never holds more allocations than were once in use together, and each only grows. So under
//! any mix of sizes its memory soon stops rising.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::memory::Memory;
use crate::{Bytes, Result};

#[derive(Default)]
pub struct Pool {
    /// The smallest first.
    idle: Mutex<Vec<Memory>>,
}

/// An allocation that goes back to its pool when this is dropped. That needs no wait: whoever has it
/// next queues their work behind ours.
pub struct Lease {
    whole: Option<Memory>,
    pool: Arc<Pool>,
}

impl Pool {
    /// The first `needed` bytes of an idle allocation, or else of one from `allocate`.
    ///
    /// # Safety
    /// The memory must not outlive the lease.
    pub unsafe fn lend(
        self: &Arc<Self>,
        needed: Bytes,
        allocate: impl FnOnce() -> Result<Memory>,
    ) -> Result<(Memory, Lease)> {
        let fits = |memory: &Memory| memory.len() as u128 >= needed.0;
        let mut idle = self.idle();
        let spare = match idle.iter().position(fits) {
            Some(smallest) => Some(idle.remove(smallest)),
            None => idle.pop(),
        };
        drop(idle);
        // One that will not do is freed first, and so makes room for its successor.
        let spare = spare.filter(fits).and_then(|mut spare| spare.discard().ok().map(|()| spare));
        let whole = spare.map_or_else(allocate, Ok)?;
        // SAFETY: the bytes are inside, and the rest is the caller's promise.
        let start = unsafe { whole.alias(0..needed.0 as usize) };
        Ok((start, Lease { whole: Some(whole), pool: self.clone() }))
    }

    pub fn free_idle(&self) {
        let idle = std::mem::take(&mut *self.idle());
        drop(idle);
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Memory>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut idle = self.pool.idle();
        idle.extend(self.whole.take());
        idle.sort_by_key(Memory::len);
    }
}

//! `cp.async`: a thread copies one element to shared memory in the background, past its registers.
//!
//! A thread [`start`]s some copies, [`commit`]s them as a group, and later [`wait`]s. Other threads
//! see the data only after that and a barrier.
//!
//! Turing has no such copies, so with `arch = "sm_75"` each is a load and a store, done at once.

use crate::{Pod, SharedPlace, StridedMatrix, Vector, target};

/// Starts copying `from[index]` to `to`, or zero if `from` ends before that. `T` has 4, 8 or
/// 16 bytes.
///
/// # Safety
/// `to` must be in bounds, and the thread must wait for the copy before it ends.
#[inline(always)]
#[track_caller]
pub unsafe fn start<T: Pod>(to: impl SharedPlace, (from, index): (Vector<T>, usize)) {
    let addresses = (from.address_of(0), from.address_of(index));
    // SAFETY: the source is checked, and the rest is the caller's promise.
    unsafe { start_at::<T>(to, addresses, (0, u32::from(index < from.len()))) }
}

/// Starts `count` copies, each of `N` neighbours in a row of `from`, or of zeros if they are outside
/// the matrix. The first run is at (`row`, `col`), each other lies so many rows `apart` from the
/// last, and `to` says where the nth goes. A run has 4, 8 or 16 bytes.
///
/// # Safety
/// As for [`start`]. Unless `N` is 1, `from` must [have such runs](StridedMatrix::has_runs), and
/// `N` must divide `col`. Each place must be aligned to a run.
#[inline(always)]
#[track_caller]
pub unsafe fn start_runs<T: Pod, const N: usize, P: SharedPlace>(
    to: impl Fn(usize) -> P,
    (from, row, col): (impl Into<StridedMatrix<T>>, usize, usize),
    (count, apart): (usize, usize),
) {
    let from = from.into();
    let rows_inside = from.rows_inside(row, col, count * apart);
    let mut address = from.address_of(row, col);
    for nth in 0..count {
        let (addresses, down) = ((from.address_of(0, 0), address), (nth * apart) as u32);
        // SAFETY: a run that starts inside such a row ends inside it. The rest is the caller's promise.
        unsafe { start_at::<[T; N]>(to(nth), addresses, (down, rows_inside)) };
        address = from.below(address, apart);
    }
}

/// The same for runs that are all inside the matrix, which takes half the instructions.
///
/// # Safety
/// As for [`start_runs`], and they must be inside.
#[inline(always)]
#[track_caller]
pub unsafe fn start_runs_unchecked<T: Pod, const N: usize, P: SharedPlace>(
    to: impl Fn(usize) -> P,
    (from, row, col): (StridedMatrix<T>, usize, usize),
    (count, apart): (usize, usize),
) {
    let mut address = from.address_of(row, col);
    for nth in 0..count {
        debug_assert!(from.contains(row + nth * apart, col + N - 1), "a run is outside the matrix");
        // SAFETY: the caller's promise.
        unsafe { start_at::<[T; N]>(to(nth), (address, address), (0, 1)) };
        address = from.below(address, apart);
    }
}

/// Copies zeros unless `index < limit`. That reads nothing, so a GPU takes any address, but the
/// emulator wants the `start` of the view.
#[inline(always)]
#[track_caller]
unsafe fn start_at<T>(
    to: impl SharedPlace,
    (start, address): (usize, usize),
    (index, limit): (u32, u32),
) {
    const { assert!(matches!(size_of::<T>(), 4 | 8 | 16), "a copy moves 4, 8 or 16 bytes") };
    let from = if target::IS_EMULATED && index >= limit { start } else { address };
    // SAFETY: the caller's promise.
    unsafe { target::async_copy::<T>(to.address(size_of::<T>()), from, (index, limit)) }
}

/// Makes a group of the copies that this thread has started since the last one.
#[inline(always)]
#[track_caller]
pub fn commit() {
    target::async_copy_commit();
}

/// Waits until at most the `PENDING` latest of this thread's groups are still under way.
#[inline(always)]
#[track_caller]
pub fn wait<const PENDING: usize>() {
    target::async_copy_wait::<PENDING>();
}

//! `cp.async`: a thread copies one element to shared memory in the background, past its registers.
//!
//! A thread [`start`]s some copies, [`commit`]s them as a group, and later [`wait`]s. Other threads
//! see the data only after that and a barrier.

use crate::{Matrix, Pod, SharedArray, SharedTile, Vector, target};

/// Starts `to[to_index] = from[from_index]`, or zero if `from` ends before that. `T` has 4, 8 or
/// 16 bytes.
///
/// # Safety
/// `to_index` must be in bounds, and the thread must wait for the copy before it ends.
#[inline(always)]
#[track_caller]
pub unsafe fn start<T: Pod, const LEN: usize>(
    (to, to_index): (SharedArray<T, LEN>, u32),
    (from, from_index): (Vector<T>, usize),
) {
    const { assert!(matches!(size_of::<T>(), 4 | 8 | 16), "a copy moves 4, 8 or 16 bytes") };
    let (to, is_inside) = (to.address_of_run(to_index, 1), from_index < from.len());
    let from = from.address_of(if is_inside { from_index } else { 0 });
    // SAFETY: the source is checked, and the rest is the caller's promise.
    unsafe { target::async_copy::<T>(to, from, is_inside) }
}

/// Starts copying `N` neighbours in a row of `from` to `to`, or zeros if they are outside the
/// matrix. Together they have 4, 8 or 16 bytes.
///
/// # Safety
/// As for [`start`]. `N` must divide both columns, and the widths of both `from` and `to`.
#[inline(always)]
#[track_caller]
pub unsafe fn start_run<T: Pod, const N: usize, const ROWS: usize, const COLS: usize>(
    (to, to_row, to_col): (SharedTile<T, ROWS, COLS>, usize, usize),
    (from, row, col): (Matrix<T>, usize, usize),
) {
    const { assert!(matches!(size_of::<[T; N]>(), 4 | 8 | 16), "a copy moves 4, 8 or 16 bytes") };
    let (to, is_inside) = (to.expected_address(to_row, to_col), from.contains(row, col));
    let from = if is_inside { from.address_of(row, col) } else { from.address_of(0, 0) };
    // SAFETY: a run that starts inside such a row ends inside it. The rest is the caller's promise.
    unsafe { target::async_copy::<[T; N]>(to, from, is_inside) }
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

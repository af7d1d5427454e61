//! The bounds checks of every view.

use crate::target;

/// Panics, at the kernel's source line, unless `index < len` in the view at address `start`.
#[inline(always)]
#[track_caller]
pub fn check_bounds(start: usize, axis: &'static str, index: usize, len: usize) {
    if index >= len {
        target::out_of_bounds(start, axis, index, len);
    }
}

/// For accesses whose bounds are the caller's promise: the emulator checks them all the same.
#[inline(always)]
#[track_caller]
pub fn expect_bounds(start: usize, axis: &'static str, index: usize, len: usize) {
    if target::IS_EMULATED {
        check_bounds(start, axis, index, len);
    }
}

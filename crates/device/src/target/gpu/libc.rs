//! The functions of C's library that `core` calls. A GPU has no such library, and LLVM expands only
//! the copies and fills by itself. These are weak, so that a kernel crate may bring its own.

use core::ffi::{c_char, c_int};

/// Behind the comparisons of slices and strings.
#[unsafe(no_mangle)]
#[linkage = "weak"]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> c_int {
    let mut differences = (0..len).map(|i| c_int::from(*a.add(i)) - c_int::from(*b.add(i)));
    differences.find(|&difference| difference != 0).unwrap_or(0)
}

/// Behind `CStr::from_ptr`.
#[unsafe(no_mangle)]
#[linkage = "weak"]
unsafe extern "C" fn strlen(text: *const c_char) -> usize {
    let mut len = 0;
    // With a plain read, LLVM could take the loop for `strlen`, and call that.
    while text.add(len).read_volatile() != 0 {
        len += 1;
    }
    len
}

/// LLVM's own `%` of floats is inexact where the quotient is large, so the builder puts these in its place.
#[unsafe(no_mangle)]
extern "C" fn warpsmith_remainder_f32(x: f32, y: f32) -> f32 {
    libm::fmodf(x, y)
}

#[unsafe(no_mangle)]
extern "C" fn warpsmith_remainder_f64(x: f64, y: f64) -> f64 {
    libm::fmod(x, y)
}

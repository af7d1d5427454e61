//! The one switch between GPU and CPU. Both sides offer the same functions.

#[cfg(not(target_arch = "nvptx64"))]
mod cpu;
#[cfg(target_arch = "nvptx64")]
mod gpu;

#[cfg(not(target_arch = "nvptx64"))]
pub use cpu::*;
#[cfg(target_arch = "nvptx64")]
pub use gpu::*;

/// Refuses, at compile time, a type that no single load or store can move.
const fn assert_one_access<T>() {
    assert!(matches!(size_of::<T>(), 1 | 2 | 4 | 8 | 16), "elements have 1, 2, 4, 8 or 16 bytes");
}

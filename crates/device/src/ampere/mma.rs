//! Tensor-core products by one warp: C (16 x 8, f32) += A (16 x 16) * B (16 x 8).
//!
//! The operands are spread over the warp's registers in *matrices* of 8 x 8 16-bit values, one
//! register of each lane to a matrix. Lane l holds row l / 4, columns 2 (l % 4) and the next.
//!
//! | operand | its registers |
//! |---|---|
//! | A | top left, bottom left, top right, bottom right |
//! | B | the transposes of its top half and of its bottom half |
//! | C | the lane's two cells in the top half, then its two in the bottom half |

use crate::{Pod, SharedArray, target};

macro_rules! loads {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        /// A whole warp of 32 must call it together. Each lane's 16 bytes must be inside `array`,
        /// and start on a multiple of 16.
        #[inline(always)]
        #[track_caller]
        pub unsafe fn $name<T: Pod, const LEN: usize>(array: SharedArray<T, LEN>, index: u32) -> [u32; 4] {
            // SAFETY: the caller's promise.
            unsafe { target::$name(array.address_of_run(index, 16 / size_of::<T>())) }
        }
    )*};
}

loads! {
    /// Loads four matrices. Lane l gives the `index` at which row l % 8 of matrix l / 8 starts.
    load_matrices;
    /// Like [`load_matrices`], and transposes each.
    load_matrices_transposed;
}

macro_rules! products {
    ($($(#[$doc:meta])* $name:ident = $instruction:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        /// A whole warp of 32 must call it together.
        #[inline(always)]
        #[track_caller]
        pub unsafe fn $name(a: [u32; 4], b: [u32; 2], c: [f32; 4]) -> [f32; 4] {
            // SAFETY: the caller's promise.
            unsafe { target::$instruction(a, b, c) }
        }
    )*};
}

products! {
    /// `a * b + c`, with A and B in fp16.
    multiply_f16 = mma_f16;
    /// `a * b + c`, with A and B in bf16.
    multiply_bf16 = mma_bf16;
}

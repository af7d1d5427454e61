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

use crate::{Half, SharedPlace, target};

/// Rows of C.
pub const M: usize = 16;
/// Columns of C.
pub const N: usize = 8;
/// The length of the sums in one product.
pub const K: usize = 16;

macro_rules! loads {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        /// A whole warp of 32 must call it together. Each lane's 16 bytes must be in bounds, and
        /// start on a multiple of 16.
        #[inline(always)]
        #[track_caller]
        pub unsafe fn $name(row: impl SharedPlace) -> [u32; 4] {
            // SAFETY: the caller's promise.
            unsafe { target::$name(row.address(16)) }
        }
    )*};
}

loads! {
    /// Loads four matrices. Lane l says where row l % 8 of matrix l / 8 starts.
    load_matrices;
    /// Like [`load_matrices`], and transposes each.
    load_matrices_transposed;
}

/// `a * b + c`, where A and B hold values of type `T`.
///
/// # Safety
/// A whole warp of 32 must call it together.
#[inline(always)]
#[track_caller]
pub unsafe fn multiply<T: Half>(a: [u32; 4], b: [u32; 2], c: [f32; 4]) -> [f32; 4] {
    // SAFETY: the caller's promise.
    unsafe { if T::IS_BF16 { target::mma_bf16(a, b, c) } else { target::mma_f16(a, b, c) } }
}

/// The length of the sums in one product of f64.
pub const K_OF_F64: usize = 8;

/// `a * b + c` in f64, where A is 16 x 8 and B 8 x 8. Each term is rounded as by a fused multiply-add.
///
/// Lane l holds k = l % 4, and then 4 more: of rows l / 4 and 8 more of A, and of column l / 4 of B. C lies as
/// above. This is one instruction with `arch = "sm_90a"`. With `"sm_80"` it is four, each for 8 rows and 4 k.
///
/// # Safety
/// A whole warp of 32 must call it together.
#[inline(always)]
#[track_caller]
pub unsafe fn multiply_f64(a: [[f64; 2]; 2], b: [f64; 2], c: [f64; 4]) -> [f64; 4] {
    // SAFETY: the caller's promise.
    unsafe { target::mma_f64(a, b, c) }
}

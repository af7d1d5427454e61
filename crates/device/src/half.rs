//! The 16-bit floats that tensor cores multiply. Kernels only move and make them: all arithmetic on
//! them is the tensor cores'.

use bytemuck::Zeroable;

use crate::kernel::Plain;
use crate::{Pod, target};

/// The bits of an IEEE fp16: 11 significant bits, and values up to 65,504.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct F16(pub u16);

/// The bits of a bfloat16: 8 significant bits, and the range of an f32.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Bf16(pub u16);

/// [`F16`] or [`Bf16`].
pub trait Half: Pod + sealed::Format {
    /// Rounds two values to the nearest and packs them, the first in the low half. For [`Bf16`]
    /// that takes `arch = "sm_80"`.
    #[inline(always)]
    fn pack(values: [f32; 2]) -> u32 {
        if Self::IS_BF16 { target::pack_bf16(values) } else { target::pack_f16(values) }
    }

    /// The same as [`pack`](Self::pack), as two elements.
    #[inline(always)]
    fn pair(values: [f32; 2]) -> [Self; 2] {
        bytemuck::cast(Self::pack(values))
    }

    /// Four packed pairs, as eight elements.
    #[inline(always)]
    fn octet(pairs: [u32; 4]) -> [Self; 8] {
        bytemuck::cast(pairs)
    }
}

pub(crate) mod sealed {
    pub trait Format {
        const IS_BF16: bool;
    }
}

macro_rules! formats {
    ($($format:ident: $is_bf16:literal;)*) => {$(
        // SAFETY: it is a `u16`.
        unsafe impl Zeroable for $format {}
        // SAFETY: it is a `u16`.
        unsafe impl Pod for $format {}
        // SAFETY: it is a `u16`.
        unsafe impl Plain for $format {}
        impl Half for $format {}
        impl sealed::Format for $format {
            const IS_BF16: bool = $is_bf16;
        }
    )*};
}

formats! {
    F16: false;
    Bf16: true;
}

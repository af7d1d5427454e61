//! The types that a matrix can hold.

use half::{bf16, f16};
use warpsmith_base::Dtype;
use warpsmith_runtime::cust::memory::DeviceCopy;

/// `f32`, [`f16`](struct@f16) or [`bf16`]. All arithmetic is in f32, and a result is rounded once.
pub trait Element: sealed::Number {
    /// What a cust buffer of it holds: `f32`, or for the others their bits, as `u16`.
    type Bits: DeviceCopy;
}

pub(crate) mod sealed {
    pub trait Number: bytemuck::Pod + Send + Sync + Into<f32> {
        const DTYPE: super::Dtype;

        fn nearest(value: f32) -> Self;
    }
}

macro_rules! elements {
    ($($element:ty: $dtype:ident, $bits:ty, $nearest:expr;)*) => {$(
        impl Element for $element {
            type Bits = $bits;
        }

        impl sealed::Number for $element {
            const DTYPE: Dtype = Dtype::$dtype;

            fn nearest(value: f32) -> Self {
                $nearest(value)
            }
        }
    )*};
}

elements! {
    f32: F32, f32, f32::from;
    f16: F16, u16, f16::from_f32;
    bf16: Bf16, u16, bf16::from_f32;
}

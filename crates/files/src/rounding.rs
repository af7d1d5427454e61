//! The one way in which a number from any file becomes a value of the run's type.

use warpsmith_base::Dtype;

/// The nearest `dtype`, or `None` if `value` is finite but beyond it.
///
/// Text and integers come here as f64 too. Rounding them straight to f32 would now and then give
/// another value than the same number gives from a .npy file of f64.
pub fn round(value: f64, dtype: Dtype) -> Option<f32> {
    // A NaN loses its payload, which might be the one that marks a cell as never written.
    let rounded = if value.is_nan() { f32::NAN } else { dtype.round(value as f32) };
    (rounded.is_finite() == value.is_finite()).then_some(rounded)
}

/// Whether rounding `value` left it as it was.
pub fn is_exact(value: f64, rounded: f32) -> bool {
    value.is_nan() || f64::from(rounded) == value
}

pub fn help_with_range(dtype: Dtype) -> &'static str {
    match dtype {
        Dtype::F16 => "use `--dtype bf16`, or scale the matrix so that its values stay below 65504",
        Dtype::F32 | Dtype::Bf16 => "scale the matrix so that its values stay below 3.3e38",
    }
}

//! The code that runs on the CPU, and launches the kernels.

use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::{Device, Ptx, Result, include_ptx};

/// The kernels, for a GPU.
pub const PTX: Ptx = include_ptx!();

/// The first GPU, or else the emulator.
pub fn device() -> Device {
    warpsmith_tools::device(PTX)
}

/// Uploads the points, launches a thread for each, and downloads the result.
pub fn distance(device: &Device, x: &[f32], y: &[f32]) -> Result<Vec<f32>> {
    let (x, y) = (device.upload(x)?, device.upload(y)?);
    let mut out = device.alloc(x.len())?;
    let launch = Launch::per_element(x.len(), Dim3::x(256));
    device.launch::<kernels::distance>(launch, (&x, &y, &mut out))?;
    out.to_vec()
}

/// What [`distance`] should give.
pub fn distance_on_cpu(x: &[f32], y: &[f32]) -> Vec<f32> {
    let one = |(x, y): (&f32, &f32)| (x * x + y * y).sqrt();
    x.iter().zip(y).map(one).collect()
}

/// Values between -1 and 1, with no pattern that could hide a wrong index.
pub fn random(len: usize, seed: u32) -> Vec<f32> {
    let mut state = seed;
    let next = |_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state as i32 as f32 / i32::MAX as f32
    };
    (0..len).map(next).collect()
}

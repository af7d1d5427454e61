//! What one call costs its caller, by the host's clock: until the device is done, and until the
//! call returns.
//!
//! `cargo run --release --example timing [N]`

use std::error::Error;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use warpsmith::{Arithmetic, Device, Gemm};

fn main() -> Result<(), Box<dyn Error>> {
    let n: usize = std::env::args().nth(1).map_or(Ok(4000), |n| n.parse())?;
    let device = Device::auto()?;
    // Tensor cores run faster on zeros than on real data.
    let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0);
    let mut random = || {
        let values: Vec<f32> = (0..n * n).map(|_| rng.random_range(-1.0..1.0_f64) as f32).collect();
        device.upload(n, n, &values)
    };
    let (a, b, mut c) = (random()?, random()?, random()?);

    let plain = device.with_arithmetic(Arithmetic::Fma);
    println!("{n} x {n} on {}", device.name());
    for (what, device, a, beta) in [
        ("A * B", &device, a.view(), 0.0),
        ("A' * B + C", &device, a.t(), 1.0),
        ("A * B by fused multiply-adds", &plain, a.view(), 0.0),
    ] {
        let time = median(device, || {
            device.gemm(1.0, a, &b, beta, &mut c)?;
            device.synchronize()
        })?;
        println!("{:9.3} ms  {what}", time.as_secs_f64() * 1e3);
    }

    // Few enough that the GPU's queue never fills, which would make a launch wait.
    let calls = if device.name() == "CPU" { 1 } else { 20 };
    println!("The host's time for a call that it does not wait for");
    for side in [n.min(256), n] {
        let [a, b] = [a.view().strided(side, side, side)?, b.view().strided(side, side, side)?];
        let mut c = c.view_mut().strided(side, side, side)?;
        let plan = device.plan(Gemm::new(a, b), &c)?;
        let workspace = &mut device.workspace(plan.workspace_bytes())?;
        let planned = median(&device, || {
            (0..calls).try_for_each(|_| plan.run(Gemm::new(a, b), &mut c, workspace))
        })?;
        let direct =
            median(&device, || (0..calls).try_for_each(|_| device.gemm(1.0, a, b, 0.0, &mut c)))?;
        for (what, time) in [("a kept plan", planned), ("gemm", direct)] {
            println!("{:9.1} µs  {what}, at {side}", (time / calls).as_secs_f64() * 1e6);
        }
    }
    Ok(())
}

/// The time that `work` takes to return, from an idle device.
fn median(
    device: &Device,
    mut work: impl FnMut() -> warpsmith::Result<()>,
) -> warpsmith::Result<Duration> {
    let mut times = [Duration::ZERO; 11];
    // The first call compiles kernels and allocates scratch memory; the median leaves it out.
    for time in &mut times {
        device.synchronize()?;
        let start = Instant::now();
        work()?;
        *time = start.elapsed();
    }
    times.sort();
    Ok(times[times.len() / 2])
}

//! `bench`

use std::io::Write;
use std::time::Duration;

use warpsmith_runtime::{Device, Ptx};

use crate::case::{Case, Outcome};

/// One more comes first, and is not timed: in it the driver compiles the kernels.
const RUNS: usize = 7;

/// Times each launch of a case. Copies to and from the host are left out.
pub fn run(out: &mut impl Write, ptx: Ptx, (name, case): Case, len: usize) -> Outcome {
    let (device, stopwatch) = Device::gpu(0, ptx)?.with_stopwatch();
    case(&device, len)?;
    let launches = stopwatch.take_laps();
    let mut times = vec![Vec::<Duration>::new(); launches.len()];
    for _ in 0..RUNS {
        case(&device, len)?;
        for (times, lap) in times.iter_mut().zip(stopwatch.take_laps()) {
            times.push(lap.timing.wait()?);
        }
    }
    let card = device.gpu_info().map_or("", |gpu| &gpu.name);
    writeln!(out, "{name}: {len} elements on the {card}, all right; medians of {RUNS} runs")?;
    for (lap, times) in launches.iter().zip(&mut times).filter(|(_, times)| !times.is_empty()) {
        times.sort();
        let [least, median, most] =
            [0, times.len() / 2, times.len() - 1].map(|nth| times[nth].as_secs_f64() * 1e6);
        let (kernel, rate) = (lap.kernel.name, lap.bytes.0 as f64 / median / 1e3);
        writeln!(
            out,
            "  {kernel}: {median:.1} µs ({least:.1} to {most:.1}), or {rate:.0} GB/s of its buffers"
        )?;
    }
    Ok(())
}

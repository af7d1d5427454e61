//! The entries on the GPU: the naive kernel in CUDA C and in Rust, and the kernel that `auto`
//! picks.

use warpsmith_base::Progress;
use warpsmith_ops::catalog::{self, Kernel};

use super::entry::{Entry, Run};
use crate::baselines;
use crate::error::Result;
use crate::job::Job;
use crate::measure::{BaselineFigure, Bench, Times};
use crate::verify::{self, Accuracy};
use crate::workload::Workload;

const NAMES: [&str; 3] = ["CUDA C", "Rust on the GPU", "our best kernel"];

/// The three entries. `gpu` is the card, or why there is none.
pub fn entries(gpu: Result<Bench, String>, workload: &Workload) -> Result<Vec<Entry>> {
    let naive = catalog::named("naive", None)?;
    let ready = gpu.and_then(|bench| match bench.check(naive, workload.task()) {
        Ok(()) => Ok(bench),
        Err(reason) => Err(reason.to_string()),
    });
    let outcomes = match ready {
        Ok(mut bench) => measure(&mut bench, naive, workload)?,
        Err(reason) => NAMES.map(|_| Err(reason.clone())),
    };
    Ok(NAMES.into_iter().zip(outcomes).map(|(name, outcome)| Entry { name, outcome }).collect())
}

fn measure(
    bench: &mut Bench,
    naive: &'static Kernel,
    workload: &Workload,
) -> Result<[Result<Run, String>; 3]> {
    let best = bench.candidates(workload.task()).first().copied().unwrap_or(naive);
    let of_naive = bench.measure(naive, workload, &Progress::default())?;
    let of_best = bench.measure(best, workload, &Progress::default())?;
    let run = |kernel: &Kernel, accuracy: Accuracy, times: Option<Times>| Run {
        with: format!("{} on {}", kernel.name, bench.gpu().name),
        slice: workload.task().output(),
        accuracy,
        time: times.filter(|_| accuracy.mismatch.is_none()).map(|times| times.median),
    };

    // The kernel in C is the last baseline of `naive`, so it has been timed, but not yet verified.
    let &BaselineFigure { name: twin, times: twin_times, .. } =
        of_naive.baselines.last().expect("`naive` has baselines");
    let in_c = match (twin_times, accuracy_of_baseline(bench, naive, twin, workload)?) {
        (Some(times), Some(accuracy)) => Ok(run(naive, accuracy, Some(times))),
        (_, None) => Err("NVRTC, of the CUDA toolkit, is not installed or cannot build it".into()),
        (None, Some(_)) => Err("it is timed beside `naive`, which was not timed".into()),
    };
    let [naive, best] = [(naive, of_naive), (best, of_best)]
        .map(|(kernel, measured)| Ok(run(kernel, measured.accuracy, measured.times)));
    Ok([in_c, naive, best])
}

/// Runs the baseline of this `name` once, if it is installed.
fn accuracy_of_baseline(
    bench: &Bench,
    kernel: &'static Kernel,
    name: &str,
    workload: &Workload,
) -> Result<Option<Accuracy>> {
    let (device, task) = (bench.device(), workload.task());
    let found = baselines::load(device, kernel, None, task)
        .into_iter()
        .find(|baseline| baseline.name() == name);
    let Some(mut baseline) = found else { return Ok(None) };
    let mut job = Job::new(device, kernel, None, workload)?;
    job.upload()?;
    baseline.queue(&mut job.operands)?;
    Ok(Some(verify::check_in(kernel.order, workload, &job.output()?)))
}

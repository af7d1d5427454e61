//! The entries on the GPU: the naive kernel in CUDA C and in Rust, and the kernel that `auto` picks.

use super::{Entry, Run};
use crate::catalog::{self, Kernel};
use crate::error::Result;
use crate::job::Job;
use crate::matrix::Matrix;
use crate::measure::{Bench, PeerFigure, Times};
use crate::problem::Problem;
use crate::verify::{self, Accuracy};
use crate::{Progress, peers};

const NAMES: [&str; 3] = ["CUDA C", "Rust on the GPU", "our best kernel"];

/// The three entries. `gpu` is the card, or why there is none.
pub fn entries(gpu: Result<Bench, String>, problem: &Problem) -> Result<Vec<Entry>> {
    let naive = catalog::named("naive", None)?;
    let ready = gpu.and_then(|bench| match bench.check(naive, problem.task()) {
        Ok(()) => Ok(bench),
        Err(reason) => Err(reason.to_string()),
    });
    let outcomes = match ready {
        Ok(mut bench) => measure(&mut bench, naive, problem)?,
        Err(reason) => NAMES.map(|_| Err(reason.clone())),
    };
    Ok(NAMES.into_iter().zip(outcomes).map(|(name, outcome)| Entry { name, outcome }).collect())
}

fn measure(
    bench: &mut Bench,
    naive: &'static Kernel,
    problem: &Problem,
) -> Result<[Result<Run, String>; 3]> {
    let best = bench.candidates(problem.task()).first().copied().unwrap_or(naive);
    let of_naive = bench.measure(naive, problem, &Progress::default())?;
    let of_best = bench.measure(best, problem, &Progress::default())?;
    let run = |kernel: &Kernel, accuracy: Accuracy, times: Option<Times>| Run {
        with: format!("{} on {}", kernel.name, bench.gpu().name),
        slice: problem.task().output(),
        accuracy,
        time: times.filter(|_| accuracy.mismatch.is_none()).map(|times| times.median),
    };

    // The kernel in C is the last peer of `naive`, so it has been timed, but not yet verified.
    let &PeerFigure { name: twin, times: twin_times, .. } =
        of_naive.peers.last().expect("`naive` has peers");
    let in_c = match (twin_times, accuracy_of_peer(bench, naive, twin, problem)?) {
        (Some(times), Some(accuracy)) => Ok(run(naive, accuracy, Some(times))),
        (_, None) => Err("NVRTC, of the CUDA toolkit, is not installed or cannot build it".into()),
        (None, Some(_)) => Err("it is timed beside `naive`, which was not timed".into()),
    };
    let [naive, best] = [(naive, of_naive), (best, of_best)]
        .map(|(kernel, measured)| Ok(run(kernel, measured.accuracy, measured.times)));
    Ok([in_c, naive, best])
}

/// Runs the peer of this `name` once, if it is installed.
fn accuracy_of_peer(
    bench: &Bench,
    kernel: &Kernel,
    name: &str,
    problem: &Problem,
) -> Result<Option<Accuracy>> {
    let (device, task) = (bench.device(), problem.task());
    let found = peers::load(device, kernel, task).into_iter().find(|peer| peer.name() == name);
    let Some(mut peer) = found else { return Ok(None) };
    let mut job = Job::new(device, kernel, None, problem)?;
    let (launch, mut output) = (job.launch(), Matrix::zeros(task.output())?);
    job.upload()?;
    peer.queue(&mut *job.operands, launch)?;
    job.download(&mut output)?;
    Ok(Some(verify::check_in(kernel.order, problem, &output)))
}

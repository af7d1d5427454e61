//! A run on a GPU, or wholly in the emulator.

use std::time::Duration;
use std::{panic, thread};

use warpsmith_runtime::Bytes;

use super::plan::{Options, Placement};
use super::{DeviceRun, PeerRun, Report};
use crate::error::Result;
use crate::job::Job;
use crate::matrix::Matrix;
use crate::peers::{self, Peer};
use crate::problem::{Problem, Task};
use crate::timing::{self, Effort, Times};
use crate::verify::{self, HeadStart};
use crate::{cpu, memory};

const EFFORT: Effort =
    Effort { least_rounds: 1, most_rounds: 21, budget: Duration::from_millis(700) };

pub fn run(
    placement: Placement,
    task: Task,
    load: impl FnOnce() -> Result<Problem>,
    options: &Options,
) -> Result<(Report, Matrix)> {
    let Placement { device, kernel, too_large } = &placement;
    let Ready { problem, mut peers, head_start } = get_ready(&placement, task, load, options)?;
    let is_gpu = device.gpu_info().is_some();
    let mut output = Matrix::zeros(task.output())?;
    let cpu = is_gpu.then(|| cpu::time(&problem, &mut output, &options.progress));

    let mut job = Job::new(device, kernel, options.block, &problem)?;
    let upload = timing::on_host(|| job.upload())?;
    let first_call = device.time(|| job.queue())?.wait()?;
    let download = timing::on_host(|| job.download(&mut output))?;
    let breakdown = job.breakdown()?;

    let peer_outputs = try_peers(&mut peers, &mut job, task, options);
    let times = if is_gpu {
        let calls = (1 + peers.len(), |nth| job.queue_in_turn(nth, &mut peers));
        timing::in_turns(device, calls, EFFORT, || Ok(()), &options.progress)?
    } else {
        vec![Times::of(vec![first_call])]
    };

    let outputs: Vec<_> = [&output].into_iter().chain(&peer_outputs).collect();
    let check = || {
        head_start.check(&problem, kernel.order, &outputs, &verify::whole(task), &options.progress)
    };
    let accuracies = if options.skip_verification { Vec::new() } else { check() };

    let peer_run = |nth: usize| PeerRun {
        name: peers[nth].name(),
        time: times[nth + 1].median,
        relative_error: accuracies.get(nth + 1).map(|accuracy| accuracy.relative_error),
    };
    let run = DeviceRun {
        gpu: device.gpu_info().cloned(),
        launched: kernel,
        too_large: *too_large,
        breakdown,
        launch: job.launch(),
        upload,
        kernel_time: times[0].median,
        calls: times[0].calls,
        download,
        peers: (0..peers.len()).map(peer_run).collect(),
    };
    let accuracy = accuracies.first().copied();
    Ok((Report { task, on_device: Some(run), cpu, no_gpu: None, sample: None, accuracy }, output))
}

struct Ready {
    problem: Problem,
    peers: Vec<Box<dyn Peer>>,
    head_start: HeadStart,
}

/// Loading the data, compiling the PTX and loading the peers each take a while, and none needs
/// another. The first time, compiling takes the longest by far, and leaves the cores to the reference.
fn get_ready(
    Placement { device, kernel, .. }: &Placement,
    task: Task,
    load: impl FnOnce() -> Result<Problem>,
    options: &Options,
) -> Result<Ready> {
    fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
    thread::scope(|scope| {
        let compiled = scope.spawn(|| device.compile(&kernel.functions()));
        let peers = scope.spawn(|| peers::load(device, kernel, task));
        let problem = load()?;
        options.progress.report("compiling for this GPU", 0, 0);
        let is_compiling = || !compiled.is_finished();
        let needed = memory::on_host(task) + Bytes(HeadStart::BYTES as u128);
        let head_start =
            if !options.skip_verification && is_compiling() && memory::check_host(needed).is_ok() {
                HeadStart::new(&problem, kernel.order, is_compiling)
            } else {
                HeadStart::default()
            };
        join(compiled)?;
        Ok(Ready { problem, peers: join(peers), head_start })
    })
}

/// Runs each peer once and drops those that fail, as a peer must not cost the user their result.
/// Returns the outputs of the first few: as many as are wanted and fit.
fn try_peers(
    peers: &mut Vec<Box<dyn Peer>>,
    job: &mut Job,
    task: Task,
    options: &Options,
) -> Vec<Matrix> {
    let (mut outputs, mut keeps_outputs) = (Vec::new(), !options.skip_verification);
    peers.retain_mut(|peer| {
        let launch = job.launch();
        let ran = job.poison_output().and_then(|()| peer.queue(&mut *job.operands, launch)).is_ok();
        if ran && keeps_outputs {
            let output =
                memory::check_host(task.output().bytes()).ok().and_then(|()| job.output().ok());
            keeps_outputs = output.is_some();
            outputs.extend(output);
        }
        ran
    });
    outputs
}

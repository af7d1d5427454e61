//! One figure of a benchmark: a kernel that is verified, warmed up, and timed beside its peers.

use std::time::Duration;

use warpsmith_device::Launch;
use warpsmith_kernels::sum::shuffle::{self, sum_shuffle};
use warpsmith_runtime::{Buffer, Bytes, Device, GpuInfo};

use crate::catalog::Kernel;
use crate::error::Result;
use crate::job::Job;
use crate::matrix::Matrix;
use crate::peers::{self, DeviceCopy, Peer};
use crate::problem::{Op, Problem, Task};
pub use crate::timing::Times;
use crate::timing::{self, Effort};
use crate::verify::{self, Accuracy};
use crate::{PTX, Progress, choose, memory};

/// Long enough for the clocks to rise from idling.
const WARM_UP: Effort =
    Effort { least_rounds: 1, most_rounds: 100, budget: Duration::from_millis(20) };
const TIMED: Effort =
    Effort { least_rounds: 3, most_rounds: 61, budget: Duration::from_millis(200) };

/// A GPU, ready for measurements.
pub struct Bench {
    device: Device,
    gpu: GpuInfo,
    /// Several times the L2 cache. Reading it leaves nothing else there, and nothing to write back.
    ballast: Buffer<f32>,
    ballast_sums: Buffer<f32>,
}

/// What was measured of one kernel.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// Its main launch.
    pub launch: Launch,
    /// How its result compares with the reference.
    pub accuracy: Accuracy,
    /// All the device work of one call. A wrong result is not timed.
    pub times: Option<Times>,
    /// Its peers, installed or not, the main one first.
    pub peers: Vec<PeerFigure>,
}

/// What was measured of a peer.
#[derive(Clone, Copy, Debug)]
pub struct PeerFigure {
    /// Who.
    pub name: &'static str,
    /// If it is installed and works.
    pub times: Option<Times>,
    /// As [`Accuracy::relative_error`], where errors are compared too.
    pub relative_error: Option<f64>,
}

impl Bench {
    /// Opens GPU number `ordinal`.
    pub fn open(ordinal: u32) -> Result<Self> {
        let device = Device::gpu(ordinal, PTX)?;
        let gpu = device.gpu_info().expect("it is a GPU").clone();
        let len = (4 * gpu.cache.0 / size_of::<f32>() as u128) as usize;
        let (mut ballast, ballast_sums) =
            (device.alloc(len)?, device.alloc(shuffle::sums_of(len))?);
        ballast.fill(0.0)?;
        Ok(Self { device, gpu, ballast, ballast_sums })
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The card.
    pub fn gpu(&self) -> &GpuInfo {
        &self.gpu
    }

    /// Checks that the card runs `kernel`, and that both sides have room to measure it on `task`.
    pub fn check(&self, kernel: &Kernel, task: Task) -> Result<()> {
        self.gpu.check_runs(kernel.name, kernel.info().arch)?;
        let for_peer = if kernel.op == Op::Matmul { Bytes(0) } else { task.bytes() };
        let on_host = memory::on_host(task) + for_peer;
        memory::check_host(on_host)?;
        let on_device = Job::bytes(&self.device, kernel, task) + for_peer;
        Ok(memory::check_device(&self.device, on_device, on_host)?)
    }

    /// The kernels that `auto` would consider for `task` on this card, its choice first.
    pub fn candidates(&self, task: Task) -> Vec<&'static Kernel> {
        let mut candidates = choose::ranking(task, Some((&self.gpu).into()));
        candidates.retain(|kernel| self.check(kernel, task).is_ok());
        candidates
    }

    /// Measures `kernel`, which must be of the problem's operation and type. Every call, a peer's
    /// too, starts with none of its data in the L2 cache.
    pub fn measure(
        &mut self,
        kernel: &Kernel,
        problem: &Problem,
        progress: &Progress,
    ) -> Result<Measurement> {
        let (device, task) = (self.device.clone(), problem.task());
        let mut job = Job::new(&device, kernel, None, problem)?;
        let accuracy = check(problem, kernel, &job.compute()?, progress);
        let (launch, names) = (job.launch(), peers::names(kernel).into_iter());
        let figure = |name, times| PeerFigure { name, times, relative_error: None };
        if accuracy.mismatch.is_some() {
            let peers = names.map(|name| figure(name, None)).collect();
            return Ok(Measurement { launch, accuracy, times: None, peers });
        }

        let mut peers: Vec<Box<dyn Peer>> = match kernel.op {
            Op::Matmul => peers::load(&device, kernel, task),
            _ => vec![Box::new(DeviceCopy::like(task, &device)?)],
        };
        peers.retain_mut(|peer| peer.queue(&mut *job.operands, launch).is_ok());
        let times =
            self.time(1 + peers.len(), |nth| job.queue_in_turn(nth, &mut peers), progress)?;
        let times_of = |name| Some(times[1 + peers.iter().position(|peer| peer.name() == name)?]);
        let peers = names.map(|name| figure(name, times_of(name))).collect();
        Ok(Measurement { launch, accuracy, times: Some(times[0]), peers })
    }

    /// Warms up so many contenders, the nth of which `queue` calls, and times them in turns.
    pub(crate) fn time(
        &mut self,
        count: usize,
        mut queue: impl FnMut(usize) -> Result<()>,
        progress: &Progress,
    ) -> Result<Vec<Times>> {
        let device = self.device.clone();
        let mut time = |effort| {
            timing::in_turns(&device, (count, &mut queue), effort, || self.evict(), progress)
        };
        time(WARM_UP)?;
        time(TIMED)
    }

    /// This also keeps the GPU busy while the next call is queued, so that the host's share of a
    /// launch is in nobody's time.
    fn evict(&mut self) -> Result<()> {
        let launch = shuffle::launch(self.ballast.len());
        Ok(self.device.launch::<sum_shuffle>(launch, (&self.ballast, &mut self.ballast_sums))?)
    }
}

fn check(problem: &Problem, kernel: &Kernel, output: &Matrix, progress: &Progress) -> Accuracy {
    let regions = verify::whole(problem.task());
    verify::check_regions(problem, kernel.order, &[output], &regions, progress)[0]
}

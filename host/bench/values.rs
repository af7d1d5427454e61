//! The library on real kinds of values: its speed, its error, and what that grows to over repeated
//! products.

use warpsmith_device::Launch;
use warpsmith_runtime::Device;
use warpsmith_runtime::cust::memory::{DevicePointer, DeviceSlice};

use super::Figure;
use crate::catalog::Kernel;
use crate::error::{Error, Result};
use crate::generate::{Class, Distribution};
use crate::job::Job;
use crate::matrix::Matrix;
use crate::measure::{Bench, Measurement, PeerFigure};
use crate::operands::{AnyOperands, Operands};
use crate::peers::{self, Peer};
use crate::problem::{Problem, Shape, Task};
use crate::{Arithmetic, Breakdown, MatrixMut, MatrixRef, Progress, verify};

/// What the library is held against on hostile values.
const OUR_FMA: &str = "our FMA kernel";

/// Measures the library on `task`, for which it is expected to choose `kernel`. With several
/// `products`, the errors are those after so many, each of the last result and B.
pub fn measure(
    bench: &mut Bench,
    (kernel, task): (&'static Kernel, Task),
    data: Distribution,
    products: usize,
) -> Result<Figure> {
    let Task::Matmul(shape, _) = task else { unreachable!("only products have kinds of values") };
    let (device, progress) = (bench.device().clone(), Progress::default());
    let problem = Problem::random(task, data, 0, &progress)?;
    // The job only holds the operands, so it gets a kernel that needs no scratch memory.
    let plainest = crate::catalog::plainest(task.op(), task.dtype())?;
    let mut job = Job::new(&device, plainest, None, &problem)?;
    let launch = Job::launch_of(&device, kernel, None, task);

    let library = |name, arithmetic| Library::new(name, &device, arithmetic, shape);
    let ours = library(kernel.name, Arithmetic::Fastest)?;
    job.upload()?;
    let breakdown = ours.breakdown(&mut *job.operands)?;
    let mut contenders: Vec<Box<dyn Peer>> = vec![Box::new(ours)];
    let mut names = Vec::from(peers::SGEMM_AND_TF32);
    if data.class() == Class::Hostile {
        contenders.push(Box::new(library(OUR_FMA, Arithmetic::Fma)?));
        names.insert(0, OUR_FMA);
    }
    contenders.extend(peers::sgemm_and_tf32(&device, shape));

    let mut outputs_after = |products| -> Result<Vec<Matrix>> {
        contenders.iter_mut().map(|it| repeat(&mut **it, &mut job, launch, products)).collect()
    };
    let outputs = outputs_after(1)?;
    let (outputs, regions) = (Vec::from_iter(&outputs), verify::whole(task));
    let mut accuracies =
        verify::check_regions(&problem, kernel.order, &outputs, &regions, &progress);
    if products > 1 {
        let errors = verify::errors_after(products, &problem, &outputs_after(products)?);
        accuracies.iter_mut().zip(errors).for_each(|(of, error)| of.relative_error = error);
    }

    job.upload()?;
    let is_right = accuracies[0].mismatch.is_none();
    let count = contenders.len();
    let queue = |nth: usize| contenders[nth].queue(&mut *job.operands, launch);
    let times = is_right.then(|| bench.time(count, queue, &progress)).transpose()?;
    let times_of = |nth: usize| Some(times.as_ref()?[nth]);
    let peer = |name| {
        let nth = contenders.iter().position(|peer| peer.name() == name);
        let relative_error = nth.map(|nth| accuracies[nth].relative_error);
        PeerFigure { name, times: nth.and_then(times_of), relative_error }
    };
    let peers = names.into_iter().map(peer).collect();
    let measurement = Measurement { launch, accuracy: accuracies[0], times: times_of(0), peers };
    Ok(Figure { kernel, measurement, breakdown: Some(Box::new(breakdown)) })
}

/// A times B, so many times over.
fn repeat(by: &mut dyn Peer, job: &mut Job, launch: Launch, products: usize) -> Result<Matrix> {
    job.upload()?;
    for done in 0..products {
        if done > 0 {
            let Operands { a, c, .. } = job.operands.typed::<f32>();
            std::mem::swap(a, c);
        }
        by.queue(&mut *job.operands, launch)?;
    }
    job.output()
}

/// [`crate::Device::gemm`], called as any program would that has its own buffers.
struct Library {
    name: &'static str,
    device: crate::Device,
    shape: Shape,
}

impl Library {
    fn new(name: &'static str, on: &Device, arithmetic: Arithmetic, shape: Shape) -> Result<Self> {
        let device = crate::Device::on(Ok(on.clone())).map_err(Error::Library)?;
        Ok(Self { name, device: device.with_arithmetic(arithmetic), shape })
    }

    fn breakdown(&self, operands: &mut AnyOperands) -> Result<Breakdown> {
        self.with_views(operands, |a, b, c| self.device.gemm_with_breakdown(1.0, a, b, 0.0, c))
    }

    fn with_views<T>(
        &self,
        operands: &mut AnyOperands,
        call: impl for<'a> FnOnce(MatrixRef<'a>, MatrixRef<'a>, MatrixMut<'a>) -> crate::Result<T>,
    ) -> Result<T> {
        let (Shape { m, n, k }, [a, b, c]) = (self.shape, operands.addresses());
        // SAFETY: the operands are f32 matrices of these sizes on the GPU, and stay borrowed.
        let [a, b, mut c] = [(a, m * k), (b, k * n), (c, m * n)].map(|(address, len)| unsafe {
            DeviceSlice::<f32>::from_raw_parts(DevicePointer::from_raw(address as u64), len)
        });
        let outcome = || {
            let (a, b) = (MatrixRef::from_cust(&a, m, k, k)?, MatrixRef::from_cust(&b, k, n, n)?);
            call(a, b, MatrixMut::from_cust(&mut c, m, n, n)?)
        };
        outcome().map_err(Error::Library)
    }
}

impl Peer for Library {
    fn name(&self) -> &'static str {
        self.name
    }

    fn queue(&mut self, operands: &mut AnyOperands, _: Launch) -> Result<()> {
        self.with_views(operands, |a, b, c| self.device.gemm(1.0, a, b, 0.0, c))
    }
}

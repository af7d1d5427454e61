//! The operations, as callers see them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use warpsmith_base::Size;
use warpsmith_ops::{Arithmetic, Breakdown, Executor, MatrixLayout, Options, Problem, catalog};
use warpsmith_runtime::{self as runtime, Card, cust};

use crate::backend::{Backend, Outcome};
use crate::element::Element;
use crate::error::{Error, Result};
use crate::matrix::{Matrix, check_length};
use crate::ptx::PTX;
use crate::view::{Foreign, MatrixMut, MatrixRef, Source};

/// Where matrices live and operations run: a GPU, the emulator or the CPU.
///
/// On a GPU an operation only queues its work, and a download waits for it. Clones share the queue,
/// the matrices and the scratch memory, and any number of threads may use them at once.
#[derive(Clone)]
pub struct Device {
    backend: Backend,
    options: Options,
}

impl Device {
    /// The first GPU, or the CPU if there is none that can run the kernels.
    pub fn auto() -> Result<Self> {
        match Self::gpu(0) {
            Err(Error::NoGpu(_)) => Ok(Self::cpu()),
            other => other,
        }
    }

    /// GPU number `ordinal`, counted from 0.
    pub fn gpu(ordinal: u32) -> Result<Self> {
        Self::on(runtime::Device::gpu(ordinal, PTX))
    }

    /// Like [`gpu`](Self::gpu), with all work queued on the caller's `stream`, in order with
    /// theirs.
    pub fn gpu_on_stream(ordinal: u32, stream: Arc<cust::stream::Stream>) -> Result<Self> {
        Self::on(runtime::Device::gpu_on_stream(ordinal, stream, PTX))
    }

    /// The GPU's kernels, run thread by thread on the CPU. It is slow, and meant for tests.
    pub fn emulator() -> Self {
        Self::with(Backend::Device(Executor::new(runtime::Device::emulator())))
    }

    /// Like [`emulator`](Self::emulator), which takes the plainest kernels, but with the very
    /// kernels and launches that this card would get.
    pub fn emulator_as(card: Card) -> Self {
        Self::with(Backend::Device(Executor::new(runtime::Device::emulator_as(card))))
    }

    /// All the CPU's cores, with no kernel.
    pub fn cpu() -> Self {
        Self::with(Backend::Cpu)
    }

    fn on(gpu: runtime::Result<runtime::Device>) -> Result<Self> {
        let gpu = gpu.map_err(Error::of_ops)?;
        let plainest = catalog::REARRANGE.info().arch;
        let runs = gpu.card().map_or(Ok(()), |card| card.check_runs("warpsmith", plainest));
        runs.map(|()| Self::with(Backend::Device(Executor::new(gpu)))).map_err(Error::of_ops)
    }

    fn with(backend: Backend) -> Self {
        Self { backend, options: Options::default() }
    }

    /// A clone that computes its products so.
    #[must_use]
    pub fn with_arithmetic(&self, arithmetic: Arithmetic) -> Self {
        Self { backend: self.backend.clone(), options: Options { arithmetic, ..self.options } }
    }

    /// The card's name, or `emulator`, or one such as `emulated H100`, or `CPU`.
    pub fn name(&self) -> &str {
        let Some(executor) = self.backend.executor() else { return "CPU" };
        executor.device().card().map_or("emulator", |card| &card.name)
    }

    /// A matrix of zeros.
    pub fn zeros<T: Element>(&self, rows: usize, cols: usize) -> Result<Matrix<T>> {
        let size = Size::new(rows, cols);
        Ok(Matrix::new(self.backend.zeros(size, T::DTYPE).map_err(Error::of_ops)?, size))
    }

    /// A matrix with a copy of `values`, which go row by row.
    pub fn upload<T: Element>(&self, rows: usize, cols: usize, values: &[T]) -> Result<Matrix<T>> {
        check_length(Size::new(rows, cols), values.len())?;
        let mut matrix = self.zeros(rows, cols)?;
        matrix.write(values)?;
        Ok(matrix)
    }

    /// A * B, in a new matrix. In a loop, [`gemm`](Self::gemm) saves the allocation.
    pub fn matmul<'a, T: Element>(
        &self,
        a: impl Into<MatrixRef<'a, T>>,
        b: impl Into<MatrixRef<'a, T>>,
    ) -> Result<Matrix<T>> {
        let (a, b) = (a.into(), b.into());
        if a.cols() != b.rows() {
            return Err(misfit("matmul", &[a.layout, b.layout]));
        }
        let mut c = self.zeros(a.rows(), b.cols())?;
        self.gemm(1.0, a, b, 0.0, &mut c)?;
        Ok(c)
    }

    /// C = alpha * A * B + beta * C
    ///
    /// As in BLAS, C is not read if `beta` is zero, nor A and B if `alpha` is, so a NaN there does
    /// not count. Transposes and leading dimensions belong to the [views](MatrixRef).
    pub fn gemm<'a, T: Element>(
        &self,
        alpha: f32,
        a: impl Into<MatrixRef<'a, T>>,
        b: impl Into<MatrixRef<'a, T>>,
        beta: f32,
        c: impl Into<MatrixMut<'a, T>>,
    ) -> Result<()> {
        self.multiply((alpha, beta), [a.into(), b.into()], c.into()).map(drop)
    }

    /// Like [`gemm`](Self::gemm), and says which tier computed how much, and what was repaired. The
    /// device decides that by the values, so this waits for it.
    pub fn gemm_with_breakdown<'a, T: Element>(
        &self,
        alpha: f32,
        a: impl Into<MatrixRef<'a, T>>,
        b: impl Into<MatrixRef<'a, T>>,
        beta: f32,
        c: impl Into<MatrixMut<'a, T>>,
    ) -> Result<Breakdown> {
        let outcome = self.multiply((alpha, beta), [a.into(), b.into()], c.into())?;
        outcome.breakdown().map_err(Error::of_ops)
    }

    fn multiply<T: Element>(
        &self,
        (alpha, beta): (f32, f32),
        [a, b]: [MatrixRef<T>; 2],
        c: MatrixMut<T>,
    ) -> Result<Outcome> {
        let layouts = [a.layout, b.layout, c.layout];
        let problem =
            Problem::gemm(alpha, beta, layouts).ok_or_else(|| misfit("gemm", &layouts))?;
        self.run(&problem, [a, b], c)
    }

    /// y = alpha * x + y, cell by cell. If `alpha` is zero, x is not read.
    pub fn saxpy<'a, T: Element>(
        &self,
        alpha: f32,
        x: impl Into<MatrixRef<'a, T>>,
        y: impl Into<MatrixMut<'a, T>>,
    ) -> Result<()> {
        let (x, y) = (x.into(), y.into());
        let problem = Problem::saxpy(alpha, x.layout, y.layout);
        self.run(&problem.ok_or_else(|| misfit("saxpy", &[x.layout, y.layout]))?, [x, x], y)
            .map(drop)
    }

    /// c = a + b, cell by cell.
    pub fn vecadd<'a, T: Element>(
        &self,
        a: impl Into<MatrixRef<'a, T>>,
        b: impl Into<MatrixRef<'a, T>>,
        c: impl Into<MatrixMut<'a, T>>,
    ) -> Result<()> {
        let (a, b, c) = (a.into(), b.into(), c.into());
        let layouts = [a.layout, b.layout, c.layout];
        let problem = Problem::vecadd(layouts).ok_or_else(|| misfit("vecadd", &layouts))?;
        self.run(&problem, [a, b], c).map(drop)
    }

    /// t = the transpose of a. With `a.t()` for `a`, it copies.
    pub fn transpose<'a, T: Element>(
        &self,
        a: impl Into<MatrixRef<'a, T>>,
        t: impl Into<MatrixMut<'a, T>>,
    ) -> Result<()> {
        let (a, t) = (a.into(), t.into());
        let problem = Problem::transpose(a.layout, t.layout);
        self.run(&problem.ok_or_else(|| misfit("transpose", &[a.layout, t.layout]))?, [a, a], t)
            .map(drop)
    }

    /// The sum of all cells, with the same bits on every run. It waits for the device.
    pub fn sum<'a, T: Element>(&self, x: impl Into<MatrixRef<'a, T>>) -> Result<f32> {
        let x = x.into();
        let problem = Problem::sum(x.layout).ok_or_else(|| misfit("sum", &[x.layout]))?;
        self.backend.sum(&problem, x.memory).map_err(Error::of_ops)
    }

    /// Waits until all queued work is done.
    pub fn synchronize(&self) -> Result<()> {
        let wait = |executor: &Executor| executor.device().synchronize().map_err(Error::of_ops);
        self.backend.executor().map_or(Ok(()), wait)
    }

    /// Frees the scratch memory that is kept from call to call. The device does so by itself before
    /// it reports [`Error::OutOfMemory`].
    pub fn free_scratch(&self) {
        self.backend.executor().into_iter().for_each(Executor::free_scratch);
    }

    /// An operation that has one input passes it twice.
    fn run<T: Element>(
        &self,
        problem: &Problem,
        inputs: [MatrixRef<T>; 2],
        output: MatrixMut<T>,
    ) -> Result<Outcome> {
        demand_apart(inputs, MatrixRef::from(&output))?;
        let inputs = inputs.map(|input| input.memory);
        self.backend.run(problem, self.options, inputs, output.memory).map_err(Error::of_ops)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Device({})", self.name())
    }
}

fn misfit(operation: &'static str, layouts: &[MatrixLayout]) -> Error {
    let sizes = layouts.iter().map(|layout| (layout.size.rows, layout.size.cols)).collect();
    Error::ShapesDoNotFit { operation, sizes }
}

/// The borrow checker sees to this for our own matrices, but cust hands out slices that overlap.
fn demand_apart<T: Element>(inputs: [MatrixRef<T>; 2], output: MatrixRef<T>) -> Result<()> {
    let addresses = |view: MatrixRef<T>| {
        let Source::Foreign(Foreign { address, .. }) = view.memory else { return 0..0 };
        let (span, width) = (view.layout.span(), size_of::<T>());
        address + span.start * width..address + span.end * width
    };
    let written = addresses(output);
    let overlaps = |read: &Range<usize>| read.start.max(written.start) < read.end.min(written.end);
    if inputs.map(addresses).iter().any(overlaps) {
        return Err(Error::BadView("the output overlaps an input".into()));
    }
    Ok(())
}

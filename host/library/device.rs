//! The operations, as callers see them.

use std::fmt;
use std::sync::Arc;

use warpsmith_runtime::{self as runtime, cust};

use super::matrix::{Storage, check_length, zeroed};
use super::on_device::{Kernels, Queued};
use super::region::Region;
use super::view::{Foreign, Source, Target};
use super::{Element, Error, Matrix, MatrixMut, MatrixRef, Result, on_cpu};
use crate::PTX;
use crate::breakdown::Breakdown;
use crate::matrix::Size;

/// Where matrices live and operations run: a GPU, the emulator or the CPU.
///
/// On a GPU an operation only queues its work, and a download waits for it. Clones share the queue,
/// the matrices and the scratch memory, and any number of threads may use them at once.
#[derive(Clone)]
pub struct Device {
    /// The CPU has none.
    kernels: Option<Kernels>,
    arithmetic: Arithmetic,
}

/// How a product may be computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arithmetic {
    /// By the fastest kernel whose error is in the class of an f32 loop's. That may be one for the
    /// tensor cores, after which A times the identity may differ from A in the last bit.
    #[default]
    Fastest,
    /// By fused multiply-adds and additions in f32, and nothing else.
    Fma,
}

/// A matrix that is read, with its type erased.
pub(super) type Input<'a> = (Source<'a>, Region);
/// A matrix that is written.
pub(super) type Output<'a> = (Target<'a>, Region);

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

    /// Like [`gpu`](Self::gpu), with all work queued on the caller's `stream`, in order with theirs.
    pub fn gpu_on_stream(ordinal: u32, stream: Arc<cust::stream::Stream>) -> Result<Self> {
        Self::on(runtime::Device::gpu_on_stream(ordinal, stream, PTX))
    }

    /// The GPU's kernels, run thread by thread on the CPU. It is slow, and meant for tests.
    pub fn emulator() -> Self {
        Self::with(Some(Kernels::new(runtime::Device::emulator())))
    }

    /// All the CPU's cores, with no kernel.
    pub fn cpu() -> Self {
        Self::with(None)
    }

    pub(crate) fn on(gpu: runtime::Result<runtime::Device>) -> Result<Self> {
        Ok(Self::with(Some(gpu.and_then(Kernels::on_gpu).map_err(Error::of_runtime)?)))
    }

    fn with(kernels: Option<Kernels>) -> Self {
        Self { kernels, arithmetic: Arithmetic::default() }
    }

    /// A clone that computes its products so.
    #[must_use]
    pub fn with_arithmetic(&self, arithmetic: Arithmetic) -> Self {
        Self { arithmetic, ..self.clone() }
    }

    /// The card's name, or `emulator` or `CPU`.
    pub fn name(&self) -> &str {
        self.kernels.as_ref().map_or("CPU", Kernels::name)
    }

    /// A matrix of zeros.
    pub fn zeros<T: Element>(&self, rows: usize, cols: usize) -> Result<Matrix<T>> {
        let size = Size::new(rows, cols);
        let storage = match &self.kernels {
            Some(kernels) => {
                Storage::Device(kernels.zeros(size, T::DTYPE).map_err(Error::of_runtime)?)
            }
            None => Storage::Host(zeroed(size.cells())?),
        };
        Ok(Matrix::new(storage, size))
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
        demand(a.cols() == b.rows(), "matmul", &[a.region, b.region])?;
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
        self.multiply((alpha, beta), [input(a), input(b)], output(c)).map(drop)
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
        let queued = self.multiply((alpha, beta), [input(a), input(b)], output(c))?;
        queued.breakdown().map_err(Error::of_runtime)
    }

    fn multiply(&self, (alpha, beta): (f32, f32), [a, b]: [Input; 2], c: Output) -> Result<Queued> {
        let (left, right) = (a.1.size, b.1.size);
        let fits = left.cols == right.rows && c.1.size == Size::new(left.rows, right.cols);
        demand(fits, "gemm", &[a.1, b.1, c.1])?;
        demand_apart(&[a, b], &c)?;
        // A sum of no terms is zero, even times infinity.
        let factors = (if left.cols == 0 { 0.0 } else { alpha }, beta);
        match &self.kernels {
            Some(kernels) => {
                kernels.gemm(factors, [a, b], c, self.arithmetic).map_err(Error::of_runtime)
            }
            None => {
                let is_empty = factors.0 == 0.0 || c.1.is_empty();
                on_cpu::gemm(factors, [a, b], c)?;
                Ok(Queued::known(if is_empty {
                    Breakdown::of_nothing()
                } else {
                    Breakdown::of_plain("cpu", false)
                }))
            }
        }
    }

    /// y = alpha * x + y, cell by cell. If `alpha` is zero, x is not read.
    pub fn saxpy<'a, T: Element>(
        &self,
        alpha: f32,
        x: impl Into<MatrixRef<'a, T>>,
        y: impl Into<MatrixMut<'a, T>>,
    ) -> Result<()> {
        let (x, y) = (input(x), output(y));
        demand(x.1.size == y.1.size, "saxpy", &[x.1, y.1])?;
        self.blend((alpha, 1.0), x, y)
    }

    /// c = a + b, cell by cell.
    pub fn vecadd<'a, T: Element>(
        &self,
        a: impl Into<MatrixRef<'a, T>>,
        b: impl Into<MatrixRef<'a, T>>,
        c: impl Into<MatrixMut<'a, T>>,
    ) -> Result<()> {
        let (a, b, c) = (input(a), input(b), output(c));
        demand(a.1.size == c.1.size && b.1.size == c.1.size, "vecadd", &[a.1, b.1, c.1])?;
        demand_apart(&[a, b], &c)?;
        match &self.kernels {
            Some(kernels) => kernels.vecadd([a, b], c).map_err(Error::of_runtime),
            None => on_cpu::vecadd([a, b], c),
        }
    }

    /// t = the transpose of a. With `a.t()` for `a`, it copies.
    pub fn transpose<'a, T: Element>(
        &self,
        a: impl Into<MatrixRef<'a, T>>,
        t: impl Into<MatrixMut<'a, T>>,
    ) -> Result<()> {
        let ((source, region), t) = (input(a), output(t));
        demand(region.transposed().size == t.1.size, "transpose", &[region, t.1])?;
        self.blend((1.0, 0.0), (source, region.transposed()), t)
    }

    /// The sum of all cells, with the same bits on every run. It waits for the device.
    pub fn sum<'a, T: Element>(&self, x: impl Into<MatrixRef<'a, T>>) -> Result<f32> {
        match &self.kernels {
            Some(kernels) => kernels.sum(input(x)).map_err(Error::of_runtime),
            None => on_cpu::sum(input(x)),
        }
    }

    /// Waits until all queued work is done.
    pub fn synchronize(&self) -> Result<()> {
        self.kernels.as_ref().map_or(Ok(()), Kernels::synchronize).map_err(Error::of_runtime)
    }

    /// Frees the scratch memory that is kept from call to call. The device does so by itself before
    /// it reports [`Error::OutOfMemory`].
    pub fn free_scratch(&self) {
        self.kernels.iter().for_each(Kernels::free_scratch);
    }

    fn blend(&self, factors: (f32, f32), from: Input, to: Output) -> Result<()> {
        demand_apart(&[from], &to)?;
        match &self.kernels {
            Some(kernels) => kernels.blend(factors, from, to).map_err(Error::of_runtime),
            None => on_cpu::blend(factors, from, to),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Device({})", self.name())
    }
}

fn input<'a, T: Element>(view: impl Into<MatrixRef<'a, T>>) -> Input<'a> {
    let MatrixRef { memory, region, .. } = view.into();
    (memory, region)
}

fn output<'a, T: Element>(view: impl Into<MatrixMut<'a, T>>) -> Output<'a> {
    let MatrixMut { memory, region, .. } = view.into();
    (memory, region)
}

fn demand(fits: bool, operation: &'static str, regions: &[Region]) -> Result<()> {
    let sizes = || regions.iter().map(|region| (region.size.rows, region.size.cols)).collect();
    if fits { Ok(()) } else { Err(Error::ShapesDoNotFit { operation, sizes: sizes() }) }
}

/// The borrow checker sees to this for our own matrices, but cust hands out slices that overlap.
fn demand_apart(inputs: &[Input], (target, region): &Output) -> Result<()> {
    let addresses = |(source, region): Input| {
        let Source::Foreign(Foreign { address, .. }) = source else { return 0..0 };
        let (span, width) = (region.span(), region.dtype.bytes(Size::new(1, 1)).0 as usize);
        address + span.start * width..address + span.end * width
    };
    let written = addresses((target.as_source(), *region));
    let mut read = inputs.iter().copied().map(addresses);
    if read.any(|read| read.start.max(written.start) < read.end.min(written.end)) {
        return Err(Error::BadView("the output overlaps an input".into()));
    }
    Ok(())
}

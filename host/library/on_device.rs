//! The operations on a GPU or in the emulator. Their shapes have been checked.
//!
//! The tuned kernels take dense, aligned, row-major matrices. Any other input is first packed into
//! scratch memory, and any other output is blended in from there, both by `rearrange`.

use warpsmith_device::Launch;
use warpsmith_device::kernel::Kernel as _;
use warpsmith_kernels::rearrange::{self, Format, Layout};
use warpsmith_kernels::vectorized::{self, saxpy_vectorized, vecadd_vectorized};
use warpsmith_runtime::{Buffer, Device, Error, Result};

use super::Arithmetic;
use super::device::{Input, Output};
use super::region::Region;
use super::view::{Foreign, Source};
use crate::breakdown::Breakdown;
use crate::catalog::Kernel;
use crate::choose::{self, Card};
use crate::dtype::Dtype;
use crate::matrix::Size;
use crate::methods::{Call, Method, ShuffleSum, sms};
use crate::operands::AnyOperands;
use crate::problem::{Shape, Task};

/// Kernels need this of every address.
const ALIGNMENT: usize = 16;

#[derive(Clone)]
pub struct Kernels {
    device: Device,
    /// The same device, whose buffers go back to a pool.
    scratch: Device,
}

/// A matrix for the length of one call. Its memory is scratch, or an alias of the caller's.
struct Operand {
    words: Buffer<u16>,
    region: Region,
}

/// A product that has been queued. It holds its scratch memory, where the device says what it did.
pub struct Queued {
    /// What it did, unless the `call` knows better.
    plain: Breakdown,
    call: Option<Box<dyn Call>>,
    is_transposed: bool,
}

impl Queued {
    pub fn known(breakdown: Breakdown) -> Self {
        Self { plain: breakdown, call: None, is_transposed: false }
    }

    pub fn breakdown(self) -> Result<Breakdown> {
        let decided = self.call.map(|call| call.breakdown()).transpose()?.flatten();
        let breakdown = decided.unwrap_or(self.plain);
        Ok(if self.is_transposed { breakdown.transposed() } else { breakdown })
    }
}

impl Kernels {
    pub fn new(device: Device) -> Self {
        Self { scratch: device.with_pool(), device }
    }

    pub fn on_gpu(device: Device) -> Result<Self> {
        let plainest = rearrange::rearrange::INFO;
        device.gpu_info().map_or(Ok(()), |gpu| gpu.check_runs("warpsmith", plainest.arch))?;
        Ok(Self::new(device))
    }

    pub fn name(&self) -> &str {
        self.device.gpu_info().map_or("emulator", |gpu| &gpu.name)
    }

    pub fn synchronize(&self) -> Result<()> {
        self.device.synchronize()
    }

    pub fn free_scratch(&self) {
        self.scratch.empty_pool();
    }

    pub fn zeros(&self, size: Size, dtype: Dtype) -> Result<Buffer<u16>> {
        let mut words = self.alloc_on(&self.device, size, dtype)?;
        words.fill(0)?;
        Ok(words)
    }

    pub fn gemm(
        &self,
        factors: (f32, f32),
        [a, b]: [Input; 2],
        c: Output,
        arithmetic: Arithmetic,
    ) -> Result<Queued> {
        let (mut a, mut b, mut c) = (self.input(a)?, self.input(b)?, self.output(c)?);
        if factors.0 == 0.0 || c.region.is_empty() {
            self.rearrange((0.0, factors.1), &a, &mut c)?;
            return Ok(Queued::known(Breakdown::of_nothing()));
        }
        let is_transposed = c.region.strides[0] < c.region.strides[1];
        if is_transposed {
            // A column-major C is a row-major transpose: that of B times that of A.
            (a, b, c) = (b.transposed(), a.transposed(), c.transposed());
        }
        // A first attempt may tie up a large piece of idle scratch in a small copy.
        let queued = self.with_room(|| self.multiply(factors, [&a, &b], &mut c, arithmetic))?;
        Ok(Queued { is_transposed, ..queued })
    }

    fn multiply(
        &self,
        factors: (f32, f32),
        [a, b]: [&Operand; 2],
        c: &mut Operand,
        arithmetic: Arithmetic,
    ) -> Result<Queued> {
        let shape = Shape { m: a.region.size.rows, n: b.region.size.cols, k: a.region.size.cols };
        // The 16-bit kernels round their sums at once, which is too early if anything is to follow.
        let is_plain = factors == (1.0, 0.0);
        let own = Some(Task::Matmul(shape, c.region.dtype)).filter(|_| is_plain);
        let (task, kernels) = own
            .map(|task| (task, self.kernels_for(task, arithmetic)))
            .filter(|(_, kernels)| !kernels.is_empty())
            .unwrap_or_else(|| {
                let task = Task::Matmul(shape, Dtype::F32);
                (task, self.kernels_for(task, arithmetic))
            });
        let methods = kernels.iter().map(|kernel| kernel.method);
        let (a, b) = (self.dense(a, task.dtype())?, self.dense(b, task.dtype())?);
        let run = |c| {
            let (nth, call) = self.run(methods, task, [a, b, c])?;
            let plain = Breakdown::of_plain(kernels[nth].name, kernels[nth].uses_tensor_cores);
            Ok(Queued { call: Some(call), ..Queued::known(plain) })
        };
        if is_plain && let Some(c) = c.as_dense(task.dtype()) {
            return run(c);
        }
        let product = self.temporary(c.region.size, task.dtype())?;
        let queued = run(product.whole())?;
        self.rearrange(factors, &product, c).map(|()| queued)
    }

    pub fn blend(&self, (alpha, beta): (f32, f32), from: Input, to: Output) -> Result<()> {
        let (from, mut to) = (self.input(from)?, self.output(to)?);
        match (from.as_floats(), to.as_floats()) {
            (Some(x), Some(mut y)) if alpha != 0.0 && beta == 1.0 => {
                self.device.launch::<saxpy_vectorized>(per_quad(&x), (alpha, &x, &mut y))
            }
            _ => self.rearrange((alpha, beta), &from, &mut to),
        }
    }

    pub fn vecadd(&self, [a, b]: [Input; 2], c: Output) -> Result<()> {
        let (a, b, mut c) = (self.input(a)?, self.input(b)?, self.output(c)?);
        if let (Some(a), Some(b), Some(mut c)) = (a.as_floats(), b.as_floats(), c.as_floats()) {
            return self.device.launch::<vecadd_vectorized>(per_quad(&a), (&a, &b, &mut c));
        }
        self.rearrange((1.0, 0.0), &a, &mut c)?;
        self.rearrange((1.0, 1.0), &b, &mut c)
    }

    pub fn sum(&self, x: Input) -> Result<f32> {
        let x = self.dense(&self.input(x)?, Dtype::F32)?;
        let (task, mut value) = (Task::Sum(x.len() / 2), [0f32]);
        let total = self.temporary(task.output(), Dtype::F32)?;
        self.run([&ShuffleSum as &dyn Method], task, [x, self.device.alloc(0)?, total.whole()])?;
        total.words.read(bytemuck::cast_slice_mut(&mut value))?;
        Ok(value[0])
    }

    /// Those that this card runs and `arithmetic` allows, the fastest first.
    fn kernels_for(&self, task: Task, arithmetic: Arithmetic) -> Vec<&'static Kernel> {
        let gpu = self.device.gpu_info();
        let mut kernels = choose::ranking(task, gpu.map(Card::from));
        kernels.retain(|kernel| {
            gpu.is_none_or(|gpu| gpu.check_runs(kernel.name, kernel.info().arch).is_ok())
                && (arithmetic == Arithmetic::Fastest || !kernel.uses_tensor_cores)
        });
        kernels
    }

    /// Calls the first of `methods` whose scratch memory there is room for, and says which that was.
    fn run(
        &self,
        methods: impl IntoIterator<Item = &'static dyn Method>,
        task: Task,
        words: [Buffer<u16>; 3],
    ) -> Result<(usize, Box<dyn Call>)> {
        let (mut operands, mut no_room) = (AnyOperands::over(words, task)?, None);
        for (nth, method) in methods.into_iter().enumerate() {
            // Code takes memory too, and a call must not fail between two of its launches.
            let prepare = || {
                self.device.compile(&method.functions())?;
                method.prepare(&self.scratch, task)
            };
            match self.with_room(prepare) {
                Ok(mut call) => {
                    let launch = method.launch(task, sms(&self.device), None);
                    return call.queue(&self.device, launch, &mut *operands).map(|()| (nth, call));
                }
                Err(error) if is_out_of_memory(&error) => no_room = Some(error),
                Err(error) => return Err(error),
            }
        }
        Err(no_room.expect("every card that opens runs the plainest kernel"))
    }

    /// If `allocate` finds no room, frees the idle scratch memory and tries again.
    fn with_room<T>(&self, mut allocate: impl FnMut() -> Result<T>) -> Result<T> {
        let mut attempt = || allocate().inspect_err(|_| self.free_scratch());
        attempt().or_else(|error| if is_out_of_memory(&error) { attempt() } else { Err(error) })
    }

    fn alloc_on(&self, device: &Device, size: Size, dtype: Dtype) -> Result<Buffer<u16>> {
        let words = usize::try_from(dtype.bytes(size).0 / 2).unwrap_or(usize::MAX);
        self.with_room(|| device.alloc(words))
    }

    fn temporary(&self, size: Size, dtype: Dtype) -> Result<Operand> {
        let words = self.alloc_on(&self.scratch, size, dtype)?;
        Ok(Operand { words, region: Region::dense(size, dtype) })
    }

    /// Its values as the tuned kernels take them: the very ones if they lie so, or else a copy.
    fn dense(&self, operand: &Operand, dtype: Dtype) -> Result<Buffer<u16>> {
        if let Some(words) = operand.as_dense(dtype) {
            return Ok(words);
        }
        let mut copy = self.temporary(operand.region.size, dtype)?;
        self.rearrange((1.0, 0.0), operand, &mut copy)?;
        Ok(copy.words)
    }

    fn rearrange(&self, (alpha, beta): (f32, f32), from: &Operand, to: &mut Operand) -> Result<()> {
        for [source, target] in pieces([from.region, to.region]) {
            let (Size { rows, cols }, [read, written]) =
                (target.size, [source, target].map(layout));
            let args = (rows, cols, alpha, &from.words, read, beta, &mut to.words, written);
            self.device
                .launch::<rearrange::rearrange>(rearrange::TILING.launch(rows, cols), args)?;
        }
        Ok(())
    }

    fn output(&self, (target, region): Output) -> Result<Operand> {
        self.input((target.as_source(), region))
    }

    fn input(&self, (source, mut region): Input) -> Result<Operand> {
        // SAFETY: the call holds the view, and so its memory, for longer than any operand. Work that
        // is still queued after that is waited for by whatever frees the memory, ours or cust's.
        // Only an output is written, and its view is the only one of its cells.
        let words = unsafe {
            match source {
                Source::Device(words) if words.is_on(&self.device) => words.alias(0..words.len()),
                Source::Foreign(Foreign { address, bytes }) => {
                    // An allocation is aligned, so the bytes just before a slice belong to it too.
                    let before = address % ALIGNMENT;
                    region.start += before / 2 / words_per_element(region.dtype);
                    Some(self.device.borrow(address - before, (before + bytes) / 2)?)
                }
                Source::Device(_) | Source::Host(_) => None,
            }
        };
        Ok(Operand { words: words.ok_or(Error::ForeignMemory)?, region })
    }
}

impl Operand {
    fn transposed(self) -> Self {
        Self { region: self.region.transposed(), ..self }
    }

    /// Its own memory, if the tuned kernels can take that as a matrix of `dtype`.
    fn as_dense(&self, dtype: Dtype) -> Option<Buffer<u16>> {
        let run = self.region.as_run().filter(|_| self.region.dtype == dtype)?;
        let width = words_per_element(dtype);
        // SAFETY: as in `input`. A launch gets either an operand or an alias of it, never both, and
        // a temporary is kept until its last launch is queued.
        unsafe { self.words.alias(run.start * width..run.end * width) }
    }

    fn as_floats(&self) -> Option<Buffer<f32>> {
        self.as_dense(Dtype::F32)?.cast()
    }

    /// For a temporary.
    fn whole(&self) -> Buffer<u16> {
        self.as_dense(self.region.dtype).expect("it is dense and aligned")
    }
}

/// A vector would fill one line of each square tile of `rearrange`, so a long one is folded.
fn pieces(regions @ [from, to]: [Region; 2]) -> Vec<[Region; 2]> {
    let (Size { rows, cols }, side) = (to.size, rearrange::TILING.tile.1);
    let is_thin = rows.min(cols) < side && rows.max(cols) > side * side && from.size == to.size;
    match regions.map(|region| region.folded(side)) {
        [Some(from), Some(to)] if is_thin => vec![[from[0], to[0]], [from[1], to[1]]],
        _ => vec![regions],
    }
}

fn layout(Region { start, strides, dtype, .. }: Region) -> [usize; 4] {
    let format = match dtype {
        Dtype::F32 => Format::F32,
        Dtype::F16 => Format::F16,
        Dtype::Bf16 => Format::Bf16,
    };
    Layout { start, strides, format }.to_words()
}

fn is_out_of_memory(error: &Error) -> bool {
    matches!(error, Error::OutOfMemory { .. } | Error::DriverOutOfMemory { .. })
}

fn words_per_element(dtype: Dtype) -> usize {
    if dtype == Dtype::F32 { 2 } else { 1 }
}

fn per_quad(vector: &Buffer<f32>) -> Launch {
    Launch::per_element(vector.len().div_ceil(vectorized::QUAD), vectorized::BLOCK)
}

//! The place where kernels run.

use std::ffi::c_void;
use std::sync::Arc;

use bytemuck::Pod;
use cust::stream::Stream;
use cust::sys::CUstream;
use warpsmith_device::kernel::{Arch, Kernel, KernelInfo, SafeKernel};
use warpsmith_device::{Dim3, Launch};

use crate::args::Loan;
use crate::emulator::HostMemory;
use crate::gpu::{Arguments, BusTimes, Gpu, GpuMemory, Modules, Occupancy};
use crate::memory::Memory;
use crate::pool::Pool;
use crate::{
    Args, Buffer, Bytes, Card, DeviceMatrix, EmulatorOptions, Error, Event, GpuInfo, Lap, Ptx,
    Result, Stopwatch, Timing,
};
use crate::{emulator, limits};

/// A GPU or the emulator. Work on it runs in the order in which it was queued.
///
/// Every call but [`raw_stream`](Self::raw_stream) leaves the thread's CUDA context as it was.
#[derive(Clone)]
pub struct Device {
    pool: Option<Arc<Pool>>,
    stopwatch: Option<Stopwatch>,
    backend: Backend,
}

#[derive(Clone)]
enum Backend {
    Gpu { modules: Arc<Modules>, gpu: Arc<Gpu> },
    Emulator(EmulatorOptions),
}

impl Device {
    /// Opens GPU number `ordinal` to run the kernels in `ptx`. Each is compiled for the card when
    /// it is first needed.
    pub fn gpu(ordinal: u32, ptx: Ptx) -> Result<Self> {
        Self::open(ordinal, None, ptx)
    }

    /// Like [`gpu`](Self::gpu), with all work queued on the caller's `stream`.
    pub fn gpu_on_stream(ordinal: u32, stream: Arc<Stream>, ptx: Ptx) -> Result<Self> {
        Self::open(ordinal, Some(stream), ptx)
    }

    fn open(ordinal: u32, stream: Option<Arc<Stream>>, ptx: Ptx) -> Result<Self> {
        ptx.check_can_run()?;
        let gpu = Arc::new(Gpu::open(ordinal, stream)?);
        Ok(Self::of(&gpu, Modules::new(&gpu, ptx)))
    }

    fn of(gpu: &Arc<Gpu>, modules: Modules) -> Self {
        Self {
            pool: None,
            stopwatch: None,
            backend: Backend::Gpu { modules: Arc::new(modules), gpu: gpu.clone() },
        }
    }

    /// The same device, for short-lived buffers. The memory of one that is dropped is kept for the
    /// next, which on a GPU spares both a wait and a call to the driver.
    pub fn with_pool(&self) -> Self {
        Self { pool: Some(Arc::default()), ..self.clone() }
    }

    /// The same device, with each launch timed.
    pub fn with_stopwatch(&self) -> (Self, Stopwatch) {
        let stopwatch = Stopwatch::default();
        (Self { stopwatch: Some(stopwatch.clone()), ..self.clone() }, stopwatch)
    }

    /// Another stream of the same GPU, whose work may run beside this one's. A buffer belongs to one
    /// stream at a time, so no two can race for it: see [`Buffer::move_to`].
    pub fn new_stream(&self) -> Result<Self> {
        let Backend::Gpu { modules, gpu } = &self.backend else { return Ok(self.clone()) };
        let gpu = Arc::new(Gpu::open(gpu.info.ordinal, None)?);
        Ok(Self { stopwatch: self.stopwatch.clone(), ..Self::of(&gpu, modules.for_another(&gpu)) })
    }

    /// Frees what [`with_pool`](Self::with_pool) has kept.
    pub fn empty_pool(&self) {
        if let Some(pool) = &self.pool {
            pool.free_idle();
        }
    }

    /// The emulator, which needs no PTX.
    pub fn emulator() -> Self {
        Self::emulator_with(EmulatorOptions::default())
    }

    /// The emulator, playing a card.
    pub fn emulator_as(card: Card) -> Self {
        Self::emulator_with(EmulatorOptions::default().playing(card.info()))
    }

    /// The emulator, set up otherwise than by default.
    pub fn emulator_with(options: EmulatorOptions) -> Self {
        Self { pool: None, stopwatch: None, backend: Backend::Emulator(options) }
    }

    /// This GPU, with the same buffers and queue, running `ptx`, which is for `arch`, as its
    /// kernels. The emulator runs no PTX, so it gives `None`.
    ///
    /// # Safety
    /// Each entry point that is launched must take the parameters of the kernel of its name, and
    /// be as safe.
    pub unsafe fn with_foreign_ptx(&self, arch: Arch, ptx: &str) -> Option<Result<Self>> {
        let gpu = self.as_gpu()?;
        Some(Modules::foreign(gpu, arch, ptx).map(|modules| Self::of(gpu, modules)))
    }

    /// The card, or `None` for the emulator.
    pub fn gpu_info(&self) -> Option<&GpuInfo> {
        self.as_gpu().map(|gpu| &gpu.info)
    }

    /// The card, or the one that the emulator plays, if any.
    pub fn card(&self) -> Option<&GpuInfo> {
        match &self.backend {
            Backend::Gpu { gpu, .. } => Some(&gpu.info),
            Backend::Emulator(options) => options.card.as_ref().map(|card| &card.info),
        }
    }

    /// The free memory of the card, or `None` for the emulator, which uses the host's.
    pub fn free_memory(&self) -> Result<Option<Bytes>> {
        self.as_gpu().map(|gpu| gpu.free_memory()).transpose()
    }

    /// Makes the GPU's context current on this thread and returns its `CUstream`, so that another
    /// library can queue work in order with ours. The emulator has none.
    pub fn raw_stream(&self) -> Result<Option<*mut c_void>> {
        self.as_gpu().map(|gpu| gpu.raw_stream()).transpose()
    }

    /// Calls `queue` in the GPU's context, so that its calls need not each switch to that and back.
    pub fn in_context<T, E: From<Error>>(
        &self,
        queue: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let _entered = self.as_gpu().map(|gpu| gpu.enter()).transpose()?;
        queue()
    }

    /// Like [`in_context`](Self::in_context), with the launches, fills and copies between buffers
    /// that `queue` makes on this thread going to `stream`. The emulator refuses: it has none.
    ///
    /// # Safety
    /// `stream` must be live and of this GPU's primary context, or a default stream. Nothing of
    /// ours waits for it, so until its work has ended, the device and every buffer of that work
    /// must live, and no other work may write those buffers, or read those that it writes.
    pub unsafe fn on_stream<T, E: From<Error>>(
        &self,
        stream: CUstream,
        queue: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let gpu = self.as_gpu().ok_or(Error::ForeignStream { ordinal: 0 })?;
        // SAFETY: the caller's promise.
        self.in_context(|| unsafe { gpu.diverted(stream, queue) })
    }

    /// A buffer of `len` elements, which hold leftovers.
    pub fn alloc<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = Bytes::of::<T>(len as u128);
        let allocate = || match &self.backend {
            Backend::Gpu { gpu, .. } => GpuMemory::new(gpu, bytes).map(Memory::Gpu),
            Backend::Emulator(options) => HostMemory::new(options, bytes).map(Memory::Emulator),
        };
        let Some(pool) = &self.pool else { return Ok(Buffer::over(allocate()?, None, len)) };
        // SAFETY: a buffer keeps the two together.
        let (memory, lease) = unsafe { pool.lend(bytes, allocate) }?;
        Ok(Buffer::over(memory, Some(lease), len))
    }

    /// A matrix whose elements hold leftovers.
    pub fn alloc_matrix<T: Pod>(&self, rows: usize, cols: usize) -> Result<DeviceMatrix<T>> {
        self.alloc(rows.saturating_mul(cols))?.into_matrix(rows, cols)
    }

    /// A buffer over `len` elements that somebody else allocated on this GPU, and will free.
    ///
    /// # Safety
    /// `address` must be a multiple of 16. The memory must stay allocated while work on it is
    /// queued, and no launch may both write it and read it through another buffer.
    pub unsafe fn borrow<T: Pod>(&self, address: usize, len: usize) -> Result<Buffer<T>> {
        let gpu = self.as_gpu().ok_or(Error::ForeignMemory)?;
        // SAFETY: the caller's promise.
        let memory = unsafe { GpuMemory::borrowed(gpu, address, len * size_of::<T>()) }?;
        Ok(Buffer::over(Memory::Gpu(memory.ok_or(Error::ForeignMemory)?), None, len))
    }

    /// A buffer with a copy of `values`.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.alloc(values.len())?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// A matrix with a copy of `values`, which go row by row.
    pub fn upload_matrix<T: Pod>(
        &self,
        rows: usize,
        cols: usize,
        values: &[T],
    ) -> Result<DeviceMatrix<T>> {
        self.upload(values)?.into_matrix(rows, cols)
    }

    /// Has the driver compile `kernels` now, side by side. Each can take half a second, which its
    /// first launch would otherwise spend.
    pub fn compile(&self, kernels: &[KernelInfo]) -> Result<()> {
        match &self.backend {
            Backend::Gpu { modules, .. } => modules.compile(kernels),
            Backend::Emulator(_) => Ok(()),
        }
    }

    /// Readies a chain of `kernels` for [`launch_together`](Self::launch_together), on up to four
    /// streams more than have launched it so far.
    pub fn compile_together(&self, kernels: &[KernelInfo]) -> Result<()> {
        match &self.backend {
            Backend::Gpu { modules, .. } => modules.compile_together(kernels),
            Backend::Emulator(_) => Ok(()),
        }
    }

    /// What `kernel` takes of an SM, in blocks of this shape. The emulator has no SMs.
    pub fn occupancy(&self, kernel: &KernelInfo, block: Dim3) -> Result<Option<Occupancy>> {
        match &self.backend {
            Backend::Gpu { modules, .. } => modules.occupancy(kernel, block).map(Some),
            Backend::Emulator(_) => Ok(None),
        }
    }

    /// Times copies of so many `bytes` between the host and the GPU. The emulator has no bus.
    pub fn time_bus(&self, bytes: usize) -> Result<Option<BusTimes>> {
        self.as_gpu().map(|gpu| BusTimes::measure(gpu, bytes)).transpose()
    }

    /// Queues the kernel `K`. On a GPU it returns at once, so a fault in the kernel is the error
    /// of a later call that waits.
    pub fn launch<K: SafeKernel>(
        &self,
        launch: Launch,
        args: impl Args<K::Params, Raw = K::Raw>,
    ) -> Result<()> {
        // SAFETY: a safe kernel demands nothing.
        unsafe { self.launch_unchecked::<K>(launch, args) }
    }

    /// Like [`launch`](Self::launch), for a kernel that is an `unsafe fn`.
    ///
    /// # Safety
    /// The launch and the arguments must meet the kernel's own conditions.
    pub unsafe fn launch_unchecked<K: Kernel>(
        &self,
        launch: Launch,
        args: impl Args<K::Params, Raw = K::Raw>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_with_shared::<K>(launch, 0, args) }
    }

    /// Like [`launch_unchecked`](Self::launch_unchecked), with so many `bytes` of
    /// [dynamic shared memory](warpsmith_device::raw::dynamic_shared) for each block.
    ///
    /// # Safety
    /// As for that.
    pub unsafe fn launch_with_shared<K: Kernel>(
        &self,
        launch: Launch,
        bytes: u32,
        args: impl Args<K::Params, Raw = K::Raw>,
    ) -> Result<()> {
        fn pointers_of<P, A: Args<P>>(_: &A) -> fn(&mut A::Raw) -> Vec<*mut c_void> {
            A::pointers
        }
        let pointers = pointers_of(&args);
        let (raw, loans) = (args.to_raw(), args.loans());
        self.check_launch(&K::INFO, (launch, bytes), &loans)?;
        if launch.grid.count() == 0 {
            return Ok(());
        }
        // SAFETY: `Args` vouches for the raw forms, and the caller for the kernel's conditions.
        let queue = || unsafe {
            match &self.backend {
                Backend::Gpu { modules, .. } => modules.launch(
                    &K::INFO,
                    (launch, bytes),
                    Arguments::new(raw, pointers).with_slices(K::SLICES),
                ),
                Backend::Emulator(options) => {
                    let buffers = loans.iter().map(|loan| loan.as_ref()?.on_host());
                    emulator::launch::<K>(options, (launch, bytes), (raw, pointers), buffers)
                }
            }
        };
        let Some(stopwatch) = &self.stopwatch else { return queue() };
        let bytes = Bytes(loans.iter().flatten().map(|loan| loan.memory.len() as u128).sum());
        stopwatch.add(Lap { kernel: K::INFO, launch, bytes, timing: self.time(queue)? });
        Ok(())
    }

    /// Calls `queue`, and only then hands its launches to the driver. If they were
    /// [compiled together](Self::compile_together), they go as one CUDA graph, which from three
    /// launches on takes the host less time.
    ///
    /// # Safety
    /// `queue` may do nothing on any device but launch kernels on this one, and their memory must
    /// outlive this call.
    pub unsafe fn launch_together(&self, queue: impl FnOnce() -> Result<()>) -> Result<()> {
        match &self.backend {
            // SAFETY: the caller's promise.
            Backend::Gpu { modules, .. } => unsafe { modules.launch_together(queue) },
            Backend::Emulator(_) => queue(),
        }
    }

    fn check_launch(
        &self,
        kernel: &KernelInfo,
        (launch, dynamic_bytes): (Launch, u32),
        loans: &[Option<Loan>],
    ) -> Result<()> {
        for (name, loan) in kernel.params.iter().zip(loans) {
            let Some(loan) = loan else { continue };
            if !self.has(loan.memory) {
                return Err(Error::ForeignBuffer { kernel: kernel.name });
            }
            if !loan.is_aligned {
                return Err(Error::Misaligned { kernel: kernel.name, parameter: name });
            }
        }
        let card = self.card();
        card.map_or(Ok(()), |card| card.check_runs(kernel.name, kernel.arch))?;
        limits::check_launch(kernel, (launch, dynamic_bytes), card).inspect_err(|error| {
            if let Backend::Emulator(options) = &self.backend {
                options.note_refusal(error);
            }
        })
    }

    /// Waits until all queued work is done.
    pub fn synchronize(&self) -> Result<()> {
        self.as_gpu().map_or(Ok(()), |gpu| gpu.synchronize())
    }

    /// An event that happens once the work queued so far is done.
    pub fn record(&self) -> Result<Event> {
        Event::record(self.as_gpu())
    }

    /// Has the work that is queued from now on wait for an `event` of another stream. On a GPU, the host
    /// does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        match (self.as_gpu(), event.marker()) {
            (Some(gpu), Some(marker)) => marker.hold_up(gpu),
            _ => event.wait(),
        }
    }

    /// Times the work that `queue` queues: by the GPU's own clock, or for the emulator the host's.
    /// It does not wait, so several timings can be queued with no idle GPU between them.
    pub fn time<E: From<Error>>(&self, queue: impl FnOnce() -> Result<(), E>) -> Result<Timing, E> {
        let start = self.record()?;
        queue()?;
        Ok(Timing { start, end: self.record()? })
    }

    fn has(&self, memory: &Memory) -> bool {
        match (memory, &self.backend) {
            (Memory::Gpu(memory), Backend::Gpu { gpu, .. }) => memory.is_on(gpu),
            (Memory::Emulator(_), Backend::Emulator(_)) => true,
            _ => false,
        }
    }

    pub(crate) fn as_gpu(&self) -> Option<&Arc<Gpu>> {
        match &self.backend {
            Backend::Gpu { gpu, .. } => Some(gpu),
            Backend::Emulator(_) => None,
        }
    }
}

impl<T: Pod> Buffer<T> {
    /// Whether it can be passed to the kernels of `device`.
    pub fn is_on(&self, device: &Device) -> bool {
        device.has(&self.memory)
    }

    /// Hands it to another [stream](Device::new_stream), whose later work waits for all that its own has
    /// queued. One that is pooled or borrowed, or is for another card, is copied through the host.
    pub fn move_to(mut self, device: &Device) -> Result<Self> {
        let has_moved = match (&mut self.memory, device.as_gpu()) {
            (Memory::Gpu(memory), Some(gpu)) => memory.move_to(gpu)?,
            (memory, _) => device.has(memory),
        };
        if has_moved { Ok(self) } else { device.upload(&self.to_vec()?) }
    }
}

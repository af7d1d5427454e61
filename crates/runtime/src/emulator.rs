//! The emulator as a device.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use warpsmith_device::Launch;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_emulator::{self as emulator, Argument, Role, Settings, Space, Variable};

use crate::args::Loan;
use crate::buffer::Memory;
use crate::inspector::Log;
use crate::{Bytes, Cause, Error, Finding, GpuInfo, Result};

/// As much as an H100 allows.
pub const MAX_SHARED_BYTES: u32 = 232_448;

/// How [`Device::emulator_with`](crate::Device::emulator_with) runs kernels.
#[derive(Clone, Default)]
pub struct EmulatorOptions {
    pub(crate) settings: Settings,
    pub(crate) log: Option<Log>,
    pub(crate) card: Option<Arc<GpuInfo>>,
}

impl EmulatorOptions {
    /// Runs only these blocks of each launch (clusters, if the kernel has them), numbered with x
    /// changing fastest. What the others would write stays unwritten.
    pub fn only_blocks(mut self, blocks: &[u64]) -> Self {
        self.settings.only = Some(blocks.into());
        self
    }

    /// Plays this card: plans are made for it, and a launch that it would refuse is refused.
    /// [`Card::info`](crate::Card::info) has some.
    pub fn playing(mut self, card: GpuInfo) -> Self {
        self.card = Some(Arc::new(card));
        self
    }

    /// Calls `progress` with the blocks done and the blocks in all, as each one ends.
    pub fn on_progress(mut self, progress: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.settings.progress = Some(Arc::new(progress));
        self
    }

    /// Fails a launch once one of its blocks has run for this long.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.settings.deadline = Some(deadline);
        self
    }

    /// # Safety
    /// As for [`Kernel::run_thread`]. `loans` must have an entry for each parameter.
    pub(crate) unsafe fn launch<K: Kernel>(
        &self,
        launch: Launch,
        raw: K::Raw,
        loans: &[Option<Loan>],
    ) -> Result<()> {
        let info = K::INFO;
        let named = info.params.iter().zip(loans);
        let arguments: Vec<_> =
            named.filter_map(|(name, loan)| argument(info.name, name, loan.as_ref()?)).collect();
        if let Some(log) = &self.log {
            log.note_arguments(info.name, &arguments);
        }
        let launch = emulator::Launch {
            kernel: info.name,
            // SAFETY: the caller's promise. The launch holds its buffers, and has the shared
            // memory.
            body: Box::new(move || unsafe { K::run_thread(raw) }),
            blocks: launch.grid.into(),
            threads: launch.block.into(),
            cluster: info.cluster,
            shared: shared_variables(&info),
            arguments,
        };
        let outcome = emulator::run(launch, &self.settings);
        let fault = outcome.fault.clone();
        if let Some(log) = &self.log {
            log.note_outcome(outcome);
        }
        fault.map_or(Ok(()), |fault| Err(Error::Fault(Box::new(fault))))
    }

    pub(crate) fn note_refusal(&self, error: &Error) {
        if let (Some(log), Error::BadLaunch { kernel, reason }) = (&self.log, error) {
            log.note_finding(Finding::new(*kernel, Cause::BadLaunch(reason.clone())));
        }
    }
}

fn argument(kernel: &'static str, name: &'static str, loan: &Loan) -> Option<Argument> {
    let &Loan { memory: Memory::Emulator(host), element_bytes, cols, strided, role } = loan else {
        return None;
    };
    let (skipped, bytes) = strided.map_or((0, host.range.len()), |(first, strides)| {
        (first * element_bytes, strides.span() * element_bytes)
    });
    let (start, strides) = (host.address() + skipped, strided.map(|(_, strides)| strides));
    let variable = Variable { name, space: Space::Global, start, bytes, element_bytes, cols };
    let argument = Argument { variable, strides, memory: host.memory.clone(), role };
    if role == Role::Output {
        *host.last_writer() = Some((kernel, argument.clone()));
    }
    Some(argument)
}

fn shared_variables(kernel: &KernelInfo) -> Vec<Variable> {
    let variables = kernel.shared.iter().enumerate().map(|(index, shared)| Variable {
        name: shared.name,
        space: Space::Shared,
        start: kernel.shared_offset(index) as usize,
        bytes: shared.bytes as usize,
        element_bytes: shared.element_bytes,
        cols: shared.cols,
    });
    variables.collect()
}

/// A buffer of the emulator's.
pub struct HostMemory {
    memory: Arc<emulator::Memory>,
    /// Its bytes of that memory.
    range: Range<usize>,
    /// The last kernel that had it as an output, and what it was there.
    last_writer: Mutex<Option<(&'static str, Argument)>>,
    log: Option<Log>,
}

impl HostMemory {
    pub fn new(options: &EmulatorOptions, bytes: Bytes) -> Result<Self> {
        let memory = usize::try_from(bytes.0).ok().and_then(emulator::Memory::new);
        let memory = Arc::new(memory.ok_or(Error::HostAllocation(bytes))?);
        let log = options.log.clone().filter(|_| options.settings.checks);
        Ok(Self { memory, range: 0..bytes.0 as usize, last_writer: Mutex::default(), log })
    }

    /// The `bytes` lie inside this.
    pub fn alias(&self, bytes: Range<usize>) -> Self {
        let range = self.range.start + bytes.start..self.range.start + bytes.end;
        let (memory, log) = (self.memory.clone(), self.log.clone());
        Self { memory, range, last_writer: Mutex::default(), log }
    }

    pub fn address(&self) -> usize {
        self.memory.address() + self.range.start
    }

    /// Only here does it show that the host expects all of an output to have been written.
    pub fn read(&self, into: &mut [u8]) {
        let end = self.range.start + into.len();
        into.copy_from_slice(self.memory.range(self.range.start..end));
        if let Some((log, (kernel, output))) = self.log.as_ref().zip(self.last_writer().as_ref())
            && let Some((element, count)) = output.unwritten(end)
        {
            let mut finding = Finding::new(*kernel, Cause::NeverWritten(element));
            finding.count = count as u64;
            log.note_finding(finding);
        }
    }

    pub fn overwrite(&mut self, write: impl FnOnce(&mut [u8])) {
        // SAFETY: `&mut` keeps other users of the buffer away, and no launch on it is under way.
        unsafe { self.memory.overwrite_range(self.range.clone(), write) }
    }

    pub fn discard(&mut self) {
        *self.last_writer() = None;
        // SAFETY: as in `overwrite`.
        unsafe { self.memory.discard(self.range.clone()) }
    }

    fn last_writer(&self) -> MutexGuard<'_, Option<(&'static str, Argument)>> {
        self.last_writer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! Tells the emulator about a kernel and its arguments.

use warpsmith_device::Launch;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_emulator::{self as emulator, Argument, Role, Space, Strides, Variable};

use super::{EmulatorOptions, HostMemory};
use crate::{Error, Result};

/// How a kernel is to see a buffer.
#[derive(Clone, Copy)]
pub struct View {
    pub element_bytes: usize,
    pub cols: Option<usize>,
    /// For a strided view: its first element, and where its cells lie from there.
    pub strided: Option<(usize, Strides)>,
    pub role: Role,
}

/// `buffers` has an entry for each parameter.
///
/// # Safety
/// As for [`Kernel::run_thread`]. `buffers` must be all the memory that `raw` names.
pub unsafe fn launch<'a, K: Kernel>(
    options: &EmulatorOptions,
    launch: Launch,
    raw: K::Raw,
    buffers: impl Iterator<Item = Option<(&'a HostMemory, View)>>,
) -> Result<()> {
    let info = K::INFO;
    let named = info.params.iter().zip(buffers);
    let arguments = named.filter_map(|(name, buffer)| Some(argument(info.name, name, buffer?)));
    let arguments: Vec<_> = arguments.collect::<Result<_>>()?;
    if let Some(log) = &options.log {
        log.note_arguments(info.name, &arguments);
    }
    let launch = emulator::Launch {
        kernel: info.name,
        // SAFETY: the caller's promise. The launch holds its buffers, and has the shared memory.
        body: Box::new(move || unsafe { K::run_thread(raw) }),
        blocks: launch.grid.into(),
        threads: launch.block.into(),
        cluster: info.cluster,
        shared: shared_variables(&info),
        arguments,
    };
    let outcome = emulator::run(launch, &options.settings);
    let fault = outcome.fault.clone();
    if let Some(log) = &options.log {
        log.note_outcome(outcome);
    }
    fault.map_or(Ok(()), |fault| Err(Error::Fault(Box::new(fault))))
}

fn argument(
    kernel: &'static str,
    name: &'static str,
    (memory, View { element_bytes, cols, strided, role }): (&HostMemory, View),
) -> Result<Argument> {
    let (skipped, bytes) = strided.map_or((0, memory.len()), |(first, strides)| {
        (first * element_bytes, strides.span() * element_bytes)
    });
    let (start, strides) = (memory.address() + skipped, strided.map(|(_, strides)| strides));
    let variable = Variable { name, space: Space::Global, start, bytes, element_bytes, cols };
    let memory_for_role = match role {
        Role::Input | Role::UnseenInput => memory.readable(),
        Role::Output | Role::UnseenOutput => memory.writable(),
    };
    let argument = Argument { variable, strides, memory: memory_for_role?.clone(), role };
    if role == Role::Output {
        memory.note_writer(kernel, &argument);
    }
    Ok(argument)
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

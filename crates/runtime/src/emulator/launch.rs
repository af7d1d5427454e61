//! Tells the emulator about a kernel and its arguments.

use std::ffi::c_void;
use std::mem;

use warpsmith_device::Launch;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_emulator::{self as emulator, Argument, Role, Space, Strides, Variable};

use super::{EmulatorOptions, HostMemory};
use crate::{Bytes, Cause, Error, Finding, Result};

/// How a kernel is to see a buffer.
#[derive(Clone, Copy)]
pub struct View {
    pub element_bytes: usize,
    pub cols: Option<usize>,
    /// For a strided view: its first element, and where its cells lie from there.
    pub strided: Option<(usize, Strides)>,
    pub role: Role,
}

/// `buffers` has an entry for each parameter, and `pointers` gives where `raw` has each.
///
/// # Safety
/// As for [`Kernel::run_thread`]. `buffers` must be all the memory that `raw` names.
pub unsafe fn launch<'a, K: Kernel>(
    options: &EmulatorOptions,
    (launch, dynamic_shared_bytes): (Launch, u32),
    (mut raw, pointers): (K::Raw, impl FnOnce(&mut K::Raw) -> Vec<*mut c_void>),
    buffers: impl Iterator<Item = Option<(&'a HostMemory, View)>>,
) -> Result<()> {
    let (info, mut arguments, mut copied_outputs) = (K::INFO, Vec::new(), Vec::new());
    for ((name, buffer), pointer) in info.params.iter().zip(buffers).zip(pointers(&mut raw)) {
        let Some(mut argument) = buffer.map(|it| argument(info.name, name, it)) else { continue };
        if argument.role.is_unseen() {
            let no_room = Error::HostAllocation(Bytes(argument.variable.bytes as u128));
            let copy = argument.isolated_copy().ok_or(no_room)?;
            // SAFETY: the raw forms of slices and pointers start with their address.
            unsafe { pointer.cast::<usize>().write(copy.variable.start) };
            let original = mem::replace(&mut argument, copy.clone());
            copied_outputs.extend((copy.role == Role::UnseenOutput).then_some((original, copy)));
            options.log.iter().for_each(|log| log.note_unseen(info.name, name));
        }
        arguments.push(argument);
    }
    let launch = emulator::Launch {
        kernel: info.name,
        at: K::location(),
        // SAFETY: the caller's promise. The launch holds its buffers, and has the shared memory.
        body: Box::new(move || unsafe { K::run_thread(raw) }),
        blocks: launch.grid.into(),
        threads: launch.block.into(),
        cluster: info.cluster,
        shared: shared_variables(&info),
        dynamic_shared_bytes: dynamic_shared_bytes as usize,
        arguments,
    };
    let outcome = emulator::run(launch, &options.settings);
    let fault = outcome.fault.clone();
    // A thread that was given up on may still be writing to its copies.
    if !matches!(fault, Some(Finding { cause: Cause::EndlessLoop { .. }, .. })) {
        // SAFETY: the launch had these buffers to itself, and has ended.
        copied_outputs
            .iter()
            .for_each(|(original, copy)| unsafe { original.overwrite(copy.contents()) });
    }
    if let Some(log) = &options.log {
        log.note_outcome(info.name, outcome);
    }
    fault.map_or(Ok(()), |fault| Err(Error::Fault(Box::new(fault))))
}

fn argument(
    kernel: &'static str,
    name: &'static str,
    (memory, View { element_bytes, cols, strided, role }): (&HostMemory, View),
) -> Argument {
    let (skipped, bytes) = strided.map_or((0, memory.len()), |(first, strides)| {
        (first * element_bytes, strides.span() * element_bytes)
    });
    let (start, strides) = (memory.address() + skipped, strided.map(|(_, strides)| strides));
    let variable = Variable { name, space: Space::Global, start, bytes, element_bytes, cols };
    let argument = Argument { variable, strides, memory: memory.whole().clone(), role };
    if role == Role::Output {
        memory.note_writer(kernel, &argument);
    }
    argument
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

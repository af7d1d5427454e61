//! What can go wrong, and what to do about it.

use std::ops::Range;

use warpsmith_device::kernel::Arch;

use crate::{Bytes, Finding, Version};

/// A result with the runtime's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error of the runtime. Its `Display` gives the cause, and [`Error::help`] the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Error {
    #[error(transparent)]
    NoGpu(#[from] NoGpu),
    #[error("there is no GPU {ordinal}: this machine has {count}, numbered from 0")]
    NoSuchGpu { ordinal: u32, count: u32 },
    #[error(
        "`{kernel}` needs compute capability {}{}, but {gpu} has {has}",
        Version::from_sm(arch.min_sm()),
        if arch.runs_on(u32::MAX) { " or later" } else { "" },
    )]
    WrongCard { kernel: &'static str, arch: Arch, gpu: String, has: Version },
    #[error("`{kernel}` needs a driver for CUDA {needs}, but this one is for CUDA {has}")]
    DriverTooOldFor { kernel: &'static str, needs: Version, has: Version },
    #[error("the driver rejected the {} PTX: {reason}\n{log}", arch.name())]
    PtxRejected { arch: Arch, reason: String, log: String },
    #[error("this program has no {} PTX for the kernel `{kernel}`", arch.name())]
    NoPtx { kernel: &'static str, arch: Arch },
    #[error("this program's GPU code was {origin}")]
    PtxLeftOut { origin: &'static str, help: &'static str },
    #[error("PTX from `Ptx::new` cannot be run, as nothing vouches for it")]
    UntrustedPtx,
    #[error("not enough memory on {place}: {needed} needed, {free} free")]
    OutOfMemory { place: String, needed: Bytes, free: Bytes },
    #[error("the driver has no memory left to {action}")]
    DriverOutOfMemory { action: &'static str },
    #[error("the host has no room for {0} more")]
    HostAllocation(Bytes),
    #[error("cannot launch `{kernel}`: {reason}")]
    BadLaunch { kernel: &'static str, reason: String },
    #[error("a buffer of {buffer} elements does not fit {other} elements")]
    WrongLength { buffer: usize, other: u128 },
    #[error("a matrix of {layout} ends beyond its buffer of {len} elements")]
    LayoutOutside { layout: String, len: usize },
    #[error("in an output of {layout}, the cells {:?} and {:?} are one element", cells[0], cells[1])]
    CellsCoincide { layout: String, cells: [(usize, usize); 2] },
    #[error("a matrix of {} x {} has no rows {rows:?} and columns {cols:?}", size.0, size.1)]
    BlockOutside { rows: Range<usize>, cols: Range<usize>, size: (usize, usize) },
    #[error("no tensor map fits a matrix of {rows} x {cols} elements of {element_bytes} bytes")]
    UnfitForTensorMap { rows: usize, cols: usize, element_bytes: usize },
    #[error("`{kernel}` was given a buffer of another device")]
    ForeignBuffer { kernel: &'static str },
    #[error("the buffer for `{parameter}` of `{kernel}` is not aligned for its elements")]
    Misaligned { kernel: &'static str, parameter: &'static str },
    #[error("the memory is not that of this device")]
    ForeignMemory,
    #[error("the stream is not one of the primary context of GPU {ordinal}")]
    ForeignStream { ordinal: u32 },
    #[error("one event is of a GPU, and the other of the emulator")]
    ForeignEvent,
    #[error(transparent)]
    Fault(#[from] Box<Finding>),
    /// The GPU stopped a kernel that did not panic, for instance at an illegal address.
    #[error("a kernel crashed on the GPU: {0}")]
    Crash(String),
    #[error("the driver could not {action}: {reason}")]
    Driver { action: &'static str, reason: String },
}

impl Error {
    /// The next step, in a line.
    pub fn help(&self) -> &'static str {
        match self {
            Self::NoGpu(reason) => reason.help(),
            Self::NoSuchGpu { .. } => {
                "choose one that `warpsmith doctor` lists; `nvidia-smi -L` may count in another \
                 order, so name a card from there by its UUID, in CUDA_VISIBLE_DEVICES"
            }
            Self::WrongCard { .. } => "choose another kernel, or run this one in the emulator",
            Self::DriverTooOldFor { .. } => "update the NVIDIA driver, or choose another kernel",
            Self::PtxRejected { .. } => {
                "if the log speaks of a version, update the NVIDIA driver; if not, fix what it names"
            }
            Self::NoPtx { .. } => "build the kernel's crate and `arch` in build.rs",
            Self::PtxLeftOut { help, .. } => help,
            Self::UntrustedPtx => "use `include_ptx!`, or the unsafe `Ptx::new_unchecked`",
            Self::OutOfMemory { .. } | Self::DriverOutOfMemory { .. } | Self::HostAllocation(_) => {
                "use a smaller problem, or stop other programs that hold memory there"
            }
            Self::BadLaunch { .. } => "choose a block and a grid within those limits",
            Self::WrongLength { .. } => "make the two the same length",
            Self::LayoutOutside { .. } => "check the offset and the strides, which count elements",
            Self::CellsCoincide { .. } => "give each cell of an output an element of its own",
            Self::BlockOutside { .. } => "keep both ranges inside the matrix",
            Self::UnfitForTensorMap { .. } => {
                "pad its rows to a multiple of 16 bytes, and keep each side from 1 to 2^31 - 1"
            }
            Self::ForeignBuffer { .. } | Self::ForeignMemory => {
                "allocate the buffer on the device that launches"
            }
            Self::Misaligned { .. } => "use elements that are aligned to 16 bytes at most",
            Self::ForeignStream { .. } => {
                "make the stream after `cust::context::Context::new` for that GPU"
            }
            Self::ForeignEvent => "record both on streams of one device",
            Self::Fault(fault) => fault.cause.help(),
            Self::Crash(_) => {
                "run it in the emulator, or under compute-sanitizer, to find the line"
            }
            Self::Driver { .. } => "check the GPU with `nvidia-smi`, then start the program again",
        }
    }
}

/// Why this machine has no GPU to offer.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum NoGpu {
    #[error("no NVIDIA driver is installed")]
    NoDriver,
    #[error("the NVIDIA driver finds no device")]
    NoDevice,
    #[error("the NVIDIA driver is too old: it is for CUDA {has}, and {needs} is needed")]
    DriverTooOld { has: Version, needs: Version },
    #[error("the NVIDIA driver does not start: {0}")]
    DriverFailed(String),
    #[error("the `libcuda.so.1` that was found is the toolkit's stub, and no driver")]
    Stub,
}

impl NoGpu {
    /// The next step, in a line.
    pub fn help(&self) -> &'static str {
        match self {
            Self::NoDriver => "if this machine has an NVIDIA card, install its driver",
            Self::NoDevice => "check `nvidia-smi`, and that CUDA_VISIBLE_DEVICES hides no card",
            Self::DriverTooOld { .. } => "update the NVIDIA driver to version 470 or later",
            Self::DriverFailed(_) => "check `nvidia-smi`; after a driver update, reboot",
            Self::Stub => "take its folder off LD_LIBRARY_PATH: it is only for linking",
        }
    }
}

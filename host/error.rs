//! What a call of the library can fail with.

use warpsmith_ops as ops;
use warpsmith_runtime::{self as runtime, Bytes};

/// A result with the library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Its `Display` gives the cause, and [`help`](Self::help) the next step.
///
/// After any error but [`Device`](Self::Device), nothing has been written, and the device works on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no driver, no such card, or only one that is too old.
    #[error(transparent)]
    NoGpu(Cause),
    /// The GPU or the host has no room.
    #[error("not enough memory{}", for_bytes(*needed))]
    #[non_exhaustive]
    OutOfMemory {
        /// The bytes of the allocation that failed, or 0 if that was the driver's own.
        needed: u128,
    },
    /// The matrices of an operation do not fit together.
    #[error("`{operation}` cannot take matrices of {}", listed(sizes))]
    #[non_exhaustive]
    ShapesDoNotFit {
        /// The method's name.
        operation: &'static str,
        /// The (rows, columns) of its matrices, in the order of its arguments.
        sizes: Vec<(usize, usize)>,
    },
    /// A slice does not have one value for each cell.
    #[error("a matrix of {} x {} does not have {len} values", size.0, size.1)]
    #[non_exhaustive]
    WrongLength {
        /// The matrix's (rows, columns).
        size: (usize, usize),
        /// The slice's length.
        len: usize,
    },
    /// A view would reach beyond its memory, or overlap itself or, as an output, an input.
    #[error("there is no such view: {0}")]
    BadView(String),
    /// A matrix, a buffer or a stream belongs to another device.
    #[error("a matrix, a buffer or a stream belongs to another device")]
    WrongDevice,
    /// The driver or a kernel failed. The GPU may be of no more use to this process.
    #[error(transparent)]
    Device(Cause),
}

/// What the driver or the emulator said.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Cause(runtime::Error);

impl Error {
    /// The next step, in a line.
    pub fn help(&self) -> &'static str {
        match self {
            Self::NoGpu(Cause(cause)) | Self::Device(Cause(cause)) => cause.help(),
            Self::OutOfMemory { .. } => {
                "drop matrices that are done with, or work in smaller blocks"
            }
            Self::ShapesDoNotFit { operation: "gemm" | "matmul", .. } => {
                "A must be M x K, B K x N and C M x N; `t` transposes a view"
            }
            Self::ShapesDoNotFit { operation: "transpose", .. } => {
                "the result of an M x N matrix must be N x M"
            }
            Self::ShapesDoNotFit { .. } => "give them all the same rows and columns",
            Self::WrongLength { .. } => "give rows * columns values, row by row",
            Self::BadView(_) => {
                "keep it inside memory of its own, with a stride of at least its columns"
            }
            Self::WrongDevice => {
                "use one `Device` or its clones throughout, and make cust's objects on that GPU"
            }
        }
    }

    /// Not `From`, which would put those errors into the public API.
    pub(crate) fn of_ops(error: impl Into<ops::Error>) -> Self {
        use runtime::Error::*;
        let error = match error.into() {
            ops::Error::Runtime(error) => error,
            ops::Error::BadView(reason) => return Self::BadView(reason),
            // The library names no kernel, and has checked the sizes.
            other => return Self::BadView(other.to_string()),
        };
        match error {
            NoGpu(_) | NoSuchGpu { .. } | WrongCard { .. } => Self::NoGpu(Cause(error)),
            OutOfMemory { needed, .. } | HostAllocation(needed) => {
                Self::OutOfMemory { needed: needed.0 }
            }
            DriverOutOfMemory { .. } => Self::OutOfMemory { needed: 0 },
            ForeignBuffer { .. } | ForeignMemory | ForeignStream { .. } => Self::WrongDevice,
            _ => Self::Device(Cause(error)),
        }
    }
}

fn for_bytes(needed: u128) -> String {
    if needed > 0 { format!(": {} needed", Bytes(needed)) } else { String::new() }
}

fn listed(sizes: &[(usize, usize)]) -> String {
    Vec::from_iter(sizes.iter().map(|(rows, cols)| format!("{rows} x {cols}"))).join(", ")
}

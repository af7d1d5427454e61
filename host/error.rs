//! What can go wrong in a run, whose fault it is, and what to do about it.

use std::path::PathBuf;

use warpsmith_device::Dim3;
use warpsmith_runtime::{self as runtime, NoGpu};

use crate::bench::cases::LADDER_SIDE;
use crate::catalog::{self, Kernel};
use crate::dtype::Dtype;
use crate::files::{Dims, FileProblem};
use crate::matrix::Size;
use crate::problem::Op;
use crate::verify::Mismatch;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error. Its `Display` gives the cause, and [`Error::help`] the remedy.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Error {
    #[error(transparent)]
    Runtime(#[from] runtime::Error),
    #[error(transparent)]
    Library(crate::Error),
    #[error("cannot multiply A ({a}) by B ({b}): A has {} columns, but B has {} rows", a.cols, b.rows)]
    ShapesDoNotFit { a: Size, b: Size },
    #[error("cannot add arrays of different shapes: the first is {a}, and the second {b}")]
    ShapesDiffer { a: Dims, b: Dims },
    #[error("there is no {}kernel named `{name}`", op.map(|op| format!("{op} ")).unwrap_or_default())]
    UnknownKernel { op: Option<Op>, name: String },
    #[error("`{kernel}` cannot take {count} sizes")]
    WrongSizes { kernel: &'static str, count: usize },
    #[error("no {op} kernel takes {dtype}")]
    UnsupportedDtype { op: Op, dtype: Dtype },
    #[error("`{}` does not take {dtype}", entries[0].name)]
    WrongDtype { entries: &'static [Kernel], dtype: Dtype },
    #[error("`{kernel}` works only in blocks of {block}")]
    FixedBlock { op: Op, kernel: &'static str, block: Dim3 },
    #[error("`{kernel}` needs a one-dimensional block, not {block}")]
    BlockNotFlat { kernel: &'static str, block: Dim3 },
    #[error("`{option}` means nothing with `--backend {backend}`")]
    OptionUnused { option: &'static str, backend: &'static str },
    #[error("`{kernel}` needs a GPU, but {reason}")]
    NeedsGpu { kernel: &'static str, reason: String },
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: FileProblem },
    #[error("there is already something in {}", .0.display())]
    FolderInUse(PathBuf),
    #[error("wrong result from {by}: {mismatch}")]
    WrongResult { by: String, mismatch: Mismatch },
    #[error("the emulator found {count} {} in `{kernel}`", if *count == 1 { "bug" } else { "bugs" })]
    Findings { kernel: &'static str, count: usize },
    #[error("there is no GPU to measure: {0}")]
    CannotMeasure(runtime::Error),
    #[error("no case has `{filter}` in its label")]
    NoSuchCase { filter: String },
    #[error("`{option}` took `{word}` for its file, but that looks like a filter")]
    FilterAsFile { option: &'static str, word: String },
    #[error("`{}` and `{}` would both print to stdout", .0[0], .0[1])]
    BothPrint([&'static str; 2]),
    #[error("the chart is of the f32 rungs at {LADDER_SIDE} cubed, and this run has none")]
    NoRungs,
    #[error("{}: this is not the JSON of a `{command}` run: {reason}", path.display())]
    NotASavedRun { path: PathBuf, command: &'static str, reason: String },
    #[error("every case was skipped")]
    AllSkipped,
    #[error("wrong results:{}", listed(.0))]
    WrongResults(Vec<String>),
    #[error("a thread of `{kernel}` counted {count} multiply-adds, not {expected}")]
    Miscount { kernel: &'static str, count: f32, expected: u32 },
    #[error("slower than the baseline:{}", listed(.0))]
    Regressions(Vec<String>),
    #[error("{cause}")]
    CannotGrade { cause: String, help: &'static str, blame: Blame },
    #[error("`{0}` is not done yet")]
    ExerciseFails(String),
    #[error("{failed} of {graded} answers do not pass")]
    AnswersFail { failed: usize, graded: usize },
}

/// Where the fault for an error lies. The values are the command's exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// A wrong result, a fault in a kernel, or a kernel that has become slower.
    Kernel = 1,
    /// Bad arguments or input.
    Input = 2,
    /// This machine cannot do it.
    Machine = 3,
}

impl Error {
    /// The next step, in a line.
    pub fn help(&self) -> String {
        const EMULATE: &str = "add `--backend emulator` to run it in the emulator";
        match self {
            Self::Runtime(runtime::Error::NoGpu(reason)) => {
                format!("{}; or use `--backend cpu` or `--backend emulator`", NoGpu::help(reason))
            }
            Self::Runtime(runtime::Error::WrongCard { .. }) | Self::NeedsGpu { .. } => {
                EMULATE.into()
            }
            Self::Runtime(error) => error.help().into(),
            Self::ShapesDoNotFit { .. } => {
                "A must be M x K and B K x N; are the two swapped, or is one transposed?".into()
            }
            Self::ShapesDiffer { .. } => {
                "give two of one shape; is one transposed, or has it a row of numbers as a header?".into()
            }
            Self::Library(error) => error.help().into(),
            Self::UnknownKernel { op: None, .. } => {
                format!("choose one of {}", kernel_names(|_| true))
            }
            Self::WrongSizes { .. } => "give N; or M N K for a matmul, or M N for a transpose; or none".into(),
            Self::Findings { .. } => "mend the first, as it may cause the others".into(),
            Self::UnknownKernel { op: Some(op), .. } => {
                format!("choose one of auto, {}", kernel_names(|kernel| kernel.op == *op))
            }
            Self::UnsupportedDtype { .. } => "use `--dtype f32`".into(),
            Self::WrongDtype { entries, dtype } => {
                let own: Vec<_> = entries.iter().map(|kernel| format!("`--dtype {}`", kernel.dtype)).collect();
                match kernel_names(|kernel| kernel.op == entries[0].op && kernel.dtype == *dtype) {
                    others if others.is_empty() => format!("use {}", own.join(" or ")),
                    others => format!("use {}, or one of {others}", own.join(" or ")),
                }
            }
            Self::FixedBlock { op, .. } => {
                let others = kernel_names(|kernel| kernel.op == *op && kernel.info().block.is_none());
                format!("leave out `--block`, or use a kernel that takes any: {others}")
            }
            Self::BlockNotFlat { .. } => "give one number, as in `--block 256`".into(),
            Self::OptionUnused { option, .. } => {
                format!("leave out `{option}`, or change the backend")
            }
            Self::File { problem, .. } => problem.help().into(),
            Self::FolderInUse(_) => "name a folder that is empty, or not there yet".into(),
            Self::CannotMeasure(cause) => {
                let remedy = match cause {
                    runtime::Error::NoGpu(reason) => reason.help(),
                    _ => "choose a newer card with `--device`",
                };
                format!("{remedy}; or show a run from another machine with `--from FILE`")
            }
            Self::NoSuchCase { .. } => {
                "labels read `matmul tiled f32 4000x4000x4000`; try `sum`, `wgmma`, `auto`, `library` or `4096`".into()
            }
            Self::FilterAsFile { option, word } => {
                format!("put the filter first, as in `bench {word} {option}`; or name the file `./{word}`")
            }
            Self::BothPrint(_) => "leave one out; `--csv` and `--svg` can write to a FILE instead".into(),
            Self::NoRungs => format!("leave out `--svg`, or use a filter that keeps them, such as `{LADDER_SIDE}`"),
            Self::NotASavedRun { command, .. } => format!("make one with `warpsmith {command} --json > FILE`"),
            Self::AllSkipped => "choose other cases, or another card with `--device`".into(),
            Self::Miscount { .. } => "if you did not change the kernel, report this as a bug".into(),
            Self::Regressions(_) => {
                "run it again on an idle GPU; if the change is meant, save a new baseline with `--json`".into()
            }
            Self::CannotGrade { help, .. } => (*help).into(),
            Self::ExerciseFails(name) => format!("if you are stuck, try `warpsmith learn hint {name}`"),
            Self::AnswersFail { .. } => "with `--json`, the report says in full what is wrong with each".into(),
            Self::WrongResult { .. } | Self::WrongResults(_) => {
                "if you changed the kernel, debug it with `warpsmith check`; if not, report this as a bug"
                    .into()
            }
        }
    }

    /// Whose fault it is.
    pub fn blame(&self) -> Blame {
        use runtime::Error::{BadLaunch, Crash, Fault};
        match self {
            Self::WrongResult { .. }
            | Self::WrongResults(_)
            | Self::Miscount { .. }
            | Self::Regressions(_)
            | Self::Findings { .. }
            | Self::ExerciseFails(_)
            | Self::AnswersFail { .. }
            | Self::Runtime(Fault(_) | Crash(_)) => Blame::Kernel,
            Self::Runtime(BadLaunch { .. }) => Blame::Input,
            Self::Runtime(_)
            | Self::Library(_)
            | Self::NeedsGpu { .. }
            | Self::CannotMeasure(_)
            | Self::AllSkipped => Blame::Machine,
            Self::CannotGrade { blame, .. } => *blame,
            _ => Blame::Input,
        }
    }
}

/// Each item on an indented line of its own.
fn listed(items: &[String]) -> String {
    items.iter().map(|item| format!("\n    {item}")).collect()
}

fn kernel_names(is_wanted: impl Fn(&Kernel) -> bool) -> String {
    let wanted = catalog::by_name().filter(|entries| entries.iter().any(&is_wanted));
    wanted.map(|entries| entries[0].name).collect::<Vec<_>>().join(", ")
}

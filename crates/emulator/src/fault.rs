//! What can go wrong in a kernel.

use std::fmt;
use std::panic::Location;

/// Why a kernel stopped, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}\n  in: block {}, thread {}, at {at}", Point(.block), Point(.thread))]
pub struct Fault {
    /// What happened.
    pub cause: Cause,
    /// The block's place in the grid.
    pub block: [u32; 3],
    /// The thread's place in the block.
    pub thread: [u32; 3],
    /// The source line that the thread had reached.
    pub at: SourceLine,
}

/// The kinds of [`Fault`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The kernel panicked with this message.
    #[error("panic: {0}")]
    Panic(String),
    /// Only some of the threads that must meet at an instruction reached it.
    #[error("only {arrived} of {expected} threads reached this barrier")]
    DivergentBarrier {
        /// Threads waiting there.
        arrived: u32,
        /// Threads that it waits for.
        expected: u32,
    },
    /// Every thread still running waits for something that none of them will do.
    #[error("deadlock: this wait can never end")]
    Deadlock,
    /// An instruction was given operands that the hardware rejects.
    #[error("illegal instruction: {0}")]
    Illegal(&'static str),
    /// The host had no memory left for a thread's stack.
    #[error("the emulator could not allocate a stack for this thread")]
    NoStack,
}

impl Cause {
    /// The usual cure.
    pub fn help(&self) -> &'static str {
        match self {
            Self::Panic(_) => "check that line against the sizes of the kernel's arguments",
            Self::DivergentBarrier { .. } => {
                "move the barrier out of the branch, and let no thread return before it"
            }
            Self::Deadlock => "check the barrier's arrival count, byte count and parity",
            Self::Illegal(_) => "see the Safety section of the function called there",
            Self::NoStack => "free some memory, or set RAYON_NUM_THREADS=1",
        }
    }
}

/// A place in a kernel's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The file's path.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
}

impl From<&Location<'_>> for SourceLine {
    fn from(location: &Location) -> Self {
        Self { file: location.file().to_owned(), line: location.line() }
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

struct Point<'a>(&'a [u32; 3]);

impl fmt::Display for Point<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            [x, y, 0] => write!(f, "({x}, {y})"),
            [x, y, z] => write!(f, "({x}, {y}, {z})"),
        }
    }
}

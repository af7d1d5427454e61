//! What an exercise consists of.

use crate::Case;
use crate::budget::Budget;
use crate::problems::Problem;

/// A file to start from, and what it has to become.
pub struct Exercise {
    /// The name of its kernel, and of its file.
    pub kernel: &'static str,
    /// What the learner has to do.
    pub kind: Kind,
    /// The lesson that prepares for it.
    pub chapter: Chapter,
    /// A nudge that stops short of the answer.
    pub hint: &'static str,
    /// The file as the learner gets it. Its header sets the task.
    pub starter: &'static str,
    pub(crate) problem: Problem,
    pub(crate) budgets: &'static [Budget],
}

/// What the learner has to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Write the kernel.
    Write,
    /// Find the bug.
    Bug,
    /// Make it fast.
    Fast,
}

/// A chapter of the course. The values are their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "`name` describes the variants")]
pub enum Chapter {
    CpuAndGpu = 1,
    Threads,
    Copies,
    Roofline,
    Matmul,
    Coalescing,
    SharedMemory,
    Reductions,
    Registers,
    TensorCores,
    Ptx,
}

impl Exercise {
    /// Its name on the command line.
    pub fn name(&self) -> String {
        self.kernel.replace('_', "-")
    }

    /// The name of its file.
    pub fn file_name(&self) -> String {
        format!("{}.rs", self.kernel)
    }

    /// The task in a sentence: the first line of the starter.
    pub fn task(&self) -> &'static str {
        self.starter.lines().next().unwrap_or_default().trim_start_matches("//! ")
    }

    /// What an answer is tried on. The seed changes the data, and not the sizes.
    pub fn cases(&self, seed: u64) -> Vec<Case> {
        self.problem.cases(seed)
    }
}

impl Kind {
    /// In a word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Bug => "bug",
            Self::Fast => "fast",
        }
    }
}

impl Chapter {
    /// Its place in the course, counted from 1.
    pub fn number(self) -> u8 {
        self as u8
    }

    /// Its short title.
    pub fn name(self) -> &'static str {
        match self {
            Self::CpuAndGpu => "cpu-and-gpu",
            Self::Threads => "threads",
            Self::Copies => "copies",
            Self::Roofline => "roofline",
            Self::Matmul => "matmul",
            Self::Coalescing => "coalescing",
            Self::SharedMemory => "shared-memory",
            Self::Reductions => "reductions",
            Self::Registers => "registers",
            Self::TensorCores => "tensor-cores",
            Self::Ptx => "ptx",
        }
    }
}

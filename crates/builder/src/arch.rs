//! The instruction sets, and how rustc is told about each.

/// An instruction set to build a module for. The module holds the kernels that name it in
/// `#[kernel(arch = ...)]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arch {
    /// Turing and everything since; the default for a kernel.
    Sm75,
    /// Ampere and everything since.
    Sm80,
    /// Hopper alone.
    Sm90a,
}

impl Arch {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Sm75 => "sm_75",
            Self::Sm80 => "sm_80",
            Self::Sm90a => "sm_90a",
        }
    }

    /// The oldest PTX that has its instructions, so that the oldest drivers accept it.
    pub(crate) fn ptx_version(self) -> (u32, u32) {
        match self {
            Self::Sm75 => (6, 3),
            Self::Sm80 => (7, 4),
            Self::Sm90a => (8, 0),
        }
    }

    /// The flags that shape the PTX. They reach every crate, `core` included.
    pub(crate) fn flags(self) -> Vec<String> {
        let (major, minor) = self.ptx_version();
        vec![
            format!("-Ctarget-cpu={}", self.name()),
            format!("-Ctarget-feature=+ptx{major}{minor}"),
            format!("--cfg=warpsmith_arch=\"{}\"", self.name()),
            // This pass copies a barrier into both arms of a divergent branch (rust-lang/rust#137086).
            "-Zmir-enable-passes=-JumpThreading".into(),
            // An array stays in registers only if every loop that indexes it is fully unrolled.
            "-Cllvm-args=-unroll-threshold=20000".into(),
            // Casts from 128-bit integers to floats would be calls, which stop LLVM.
            "-Cllvm-args=-expand-fp-convert-bits=64".into(),
            // An incremental build turns this off, and would get other instructions.
            "-Zinline-mir=yes".into(),
            // cargo's configuration may ask for line tables, which hold the paths of this machine.
            "-Cdebuginfo=0".into(),
        ]
    }
}

//! Instructions of the A100, the RTX 30 series and all since, for kernels with `arch = "sm_80"`.

pub mod copy;
pub mod mma;

//! x
pub const PTX: warpsmith_runtime::Ptx = warpsmith_runtime::include_ptx!();

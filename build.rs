//! Compiles the kernels to the PTX that `host/lib.rs` embeds, and gathers the crates that
//! `host/cli/carried.rs` does.

use warpsmith_builder::{Arch, Builder};

fn main() {
    Builder::from_dependency("warpsmith-kernels")
        .arch(Arch::Sm75)
        .arch(Arch::Sm80)
        .arch(Arch::Sm90a)
        .build();
    if cfg!(feature = "cli") {
        warpsmith_builder::carry(&[
            "warpsmith-builder",
            "warpsmith-device",
            "warpsmith-emulator",
            "warpsmith-learn",
            "warpsmith-macros",
            "warpsmith-runtime",
            "warpsmith-tools",
            "cust_raw",
            "find_cuda_helper",
        ]);
    }
}

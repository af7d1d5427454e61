//! Compiles the test kernels, just as a user's build script would, and the fake driver.

use std::env;
use std::path::Path;
use std::process::Command;

use warpsmith_builder::{Arch, Builder};

fn main() {
    Builder::new("../kernels").arch(Arch::Sm75).build();
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        compile_fake_driver();
    }
}

/// Stable cargo cannot hand one package the shared library of another.
fn compile_fake_driver() {
    const SOURCE: &str = "../fake-driver/src/lib.rs";
    println!("cargo::rerun-if-changed={SOURCE}");
    let variable = |name| env::var_os(name).expect("cargo sets it for build scripts");
    let status = Command::new(variable("RUSTC"))
        .args(["--edition=2024", "--crate-type=cdylib", "-Cstrip=symbols", SOURCE, "-o"])
        .arg(Path::new(&variable("OUT_DIR")).join("libcuda.so"))
        .status();
    assert!(status.is_ok_and(|status| status.success()), "cannot compile {SOURCE}");
}

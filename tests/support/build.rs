//! Compiles the test kernels, just as a user's build script would, and makes the other props.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use warpsmith_builder::{Arch, Builder};

fn main() {
    Builder::new("../kernels").arch(Arch::Sm75).arch(Arch::Sm80).arch(Arch::Sm90a).build();
    break_tiled();
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        compile_fake_driver();
    }
}

fn variable(name: &str) -> PathBuf {
    env::var_os(name).expect("cargo sets it for build scripts").into()
}

/// Copies the real `tiled` twice, each time less one barrier, with every line where it was.
fn break_tiled() {
    const SOURCE: &str = "../../kernels-gpu/src/matmul/tiled.rs";
    const BARRIER: &str = "thread::sync_threads();";
    println!("cargo::rerun-if-changed={SOURCE}");
    // An included file cannot have a module's documentation.
    let source = fs::read_to_string(SOURCE).expect(SOURCE).replace("//!", "//");
    for (nth, (start, _)) in source.match_indices(BARRIER).enumerate() {
        let (before, after) = (&source[..start], &source[start + BARRIER.len()..]);
        let broken =
            format!("{before}{after}/// This copy's path.\npub const FILE: &str = file!();\n");
        fs::write(variable("OUT_DIR").join(format!("tiled_{nth}.rs")), broken)
            .expect("OUT_DIR is writable");
    }
}

/// Stable cargo cannot hand one package the shared library of another.
fn compile_fake_driver() {
    const SOURCE: &str = "../fake-driver/src/lib.rs";
    println!("cargo::rerun-if-changed={SOURCE}");
    let status = Command::new(variable("RUSTC"))
        .args(["--edition=2024", "--crate-type=cdylib", "-Cstrip=symbols", SOURCE, "-o"])
        .arg(variable("OUT_DIR").join("libcuda.so"))
        .status();
    assert!(status.is_ok_and(|status| status.success()), "cannot compile {SOURCE}");
}

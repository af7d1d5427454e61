//! Compiles `core` for the GPU, from `rust-src`.
//!
//! cargo's `-Zbuild-std=core` would do it too, but first downloads the dependencies of all of
//! `std`. No lock file of the user's names those, so an offline or vendored build would fail.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, at};
use crate::toolchain::{self, TARGET};

/// rustc demands a crate of this name. None of its code would reach the PTX, because it takes no
/// part in link-time optimisation, so it may as well be empty.
const COMPILER_BUILTINS: &str = "#![feature(compiler_builtins)] #![compiler_builtins] #![no_std]";

/// What cargo would pass for the wrapper's profile.
const PROFILE: [&str; 7] = [
    "--edition=2024",
    "--crate-type=rlib",
    "--cap-lints=allow",
    "-Copt-level=3",
    "-Cpanic=abort",
    "-Ccodegen-units=1",
    "-Clinker-plugin-lto",
];

/// Returns a sysroot in `target_dir`. If there is none with these flags, that folder starts afresh.
pub fn build(target_dir: &Path, rust_src: &Path, rustflags: &[String]) -> Result<PathBuf, Error> {
    let sysroot = target_dir.join("sysroot");
    let (receipt, recipe) = (sysroot.join("receipt"), format!("{PROFILE:?} {rustflags:?}"));
    if fs::read_to_string(&receipt).is_ok_and(|old| old == recipe) {
        return Ok(sysroot);
    }
    // cargo does not watch the sysroot, and would keep crates that link to the old one.
    if target_dir.exists() {
        fs::remove_dir_all(target_dir).map_err(at(target_dir))?;
    }
    let libraries = sysroot.join("lib/rustlib").join(TARGET).join("lib");
    fs::create_dir_all(&libraries).map_err(at(&libraries))?;
    let builtins = sysroot.join("compiler_builtins.rs");
    fs::write(&builtins, COMPILER_BUILTINS).map_err(at(&builtins))?;

    let core = rust_src.join("library/core/src/lib.rs");
    for (name, source) in [("core", core), ("compiler_builtins", builtins)] {
        let mut rustc = toolchain::rustc();
        rustc.arg(source).args(["--crate-name", name, "--target", TARGET]);
        rustc.args(PROFILE).args(rustflags).arg("-Zforce-unstable-if-unmarked");
        toolchain::compile(rustc.arg("--sysroot").arg(&sysroot).arg("--out-dir").arg(&libraries))?;
    }
    fs::write(&receipt, recipe).map_err(at(&receipt))?;
    Ok(sysroot)
}

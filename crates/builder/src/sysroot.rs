//! Compiles `core` for the GPU, from `rust-src`.
//!
//! cargo's `-Zbuild-std=core` would do it too, but first downloads the dependencies of all of
//! `std`. No lock file of the user's names those, so an offline or vendored build would fail.

use std::path::{Path, PathBuf};

use crate::Arch;
use crate::cache::Cache;
use crate::error::Error;
use crate::files::{create_folder, write_if_changed};
use crate::hash::Hash;
use crate::toolchain::{self, TARGET};

/// rustc demands a crate of this name. None of its code would reach the PTX, because it takes no
/// part in link-time optimisation, so it may as well be empty.
const COMPILER_BUILTINS: &str = "#![feature(compiler_builtins)] #![compiler_builtins] #![no_std]";

/// What cargo would pass for the wrapper's profile.
const PROFILE: [&str; 8] = [
    "--edition=2024",
    "--crate-type=rlib",
    "--cap-lints=allow",
    "-Copt-level=3",
    "-Cpanic=abort",
    "-Ccodegen-units=1",
    "-Clinker-plugin-lto",
    "-Zforce-unstable-if-unmarked",
];

/// What panics call the folder of `rust-src`.
pub const SHORT_PATH: &str = "rust";

/// One sysroot serves every arch: it holds bitcode, and the link chooses the instructions.
pub fn build(cache: &Cache, rust_src: &Path) -> Result<PathBuf, Error> {
    let flags = Arch::Sm75.flags();
    // cargo does not watch the sysroot, so another one needs another path.
    let compiler = toolchain::ask_rustc("-vV").unwrap_or_default();
    let recipe =
        Hash::default().with(format!("{compiler} {PROFILE:?} {flags:?} {COMPILER_BUILTINS}"));
    let claim = cache.claim(&format!("sysroots/{}", recipe.short()))?;
    let (sysroot, receipt) = (&claim.folder, claim.folder.join("complete"));
    if receipt.exists() {
        return Ok(claim.folder);
    }
    let libraries = sysroot.join("lib/rustlib").join(TARGET).join("lib");
    create_folder(&libraries)?;
    let builtins = sysroot.join("compiler_builtins.rs");
    write_if_changed(&builtins, COMPILER_BUILTINS)?;

    let core = rust_src.join("library/core/src/lib.rs");
    for (name, source) in [("core", core), ("compiler_builtins", builtins)] {
        let mut rustc = toolchain::rustc();
        rustc.arg(source).args(["--crate-name", name, "--target", TARGET]);
        rustc.args(PROFILE).args(&flags).arg(toolchain::remap(rust_src, SHORT_PATH));
        toolchain::compile(rustc.arg("--sysroot").arg(sysroot).arg("--out-dir").arg(&libraries))?;
    }
    write_if_changed(&receipt, "")?;
    Ok(claim.folder)
}

//! Whether this machine can compile kernels, and a cargo that is fit to do it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::Error;
use crate::obstacle::{Obstacle, RUSTC_VERSION};

pub const TARGET: &str = "nvptx64-nvidia-cuda";

/// The folder of the library's sources, if this is the right compiler and it has them.
pub fn rust_src() -> Result<PathBuf, Obstacle> {
    let version = ask_rustc("--version").unwrap_or_else(|| "an unknown compiler".to_owned());
    let name_and_number = version.split(' ').take(2).collect::<Vec<_>>().join(" ");
    if name_and_number != format!("rustc {RUSTC_VERSION}") {
        return Err(Obstacle::OtherRustc(name_and_number));
    }
    let sysroot = ask_rustc("--print=sysroot").ok_or(Obstacle::NoRustSrc)?;
    let components = Path::new(&sysroot).join("lib/rustlib");
    let rust_src = components.join("src/rust");
    if rust_src.join("library/core").is_dir() {
        return Ok(rust_src);
    }
    // Otherwise cargo would go on repeating that rust-src is missing, once it is installed.
    println!("cargo::rerun-if-changed={}", components.display());
    Err(Obstacle::NoRustSrc)
}

/// Runs a rustc or a cargo that compiles for the GPU, and returns what it prints.
pub fn compile(command: &mut Command) -> Result<String, Error> {
    // The back end's features are unstable; this unlocks them on the pinned stable compiler.
    let output = command.env("RUSTC_BOOTSTRAP", "1").output();
    let output = output.map_err(|error| Error::Io(command.get_program().into(), error))?;
    if !output.status.success() {
        return Err(Error::Compile(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The flag that has rustc write `to` for `from` in every path.
pub fn remap(from: &Path, to: &str) -> String {
    format!("--remap-path-prefix={}={to}", from.display())
}

pub fn rustc() -> Command {
    Command::new(tool("RUSTC", "rustc"))
}

pub fn ask_rustc(question: &str) -> Option<String> {
    let output = rustc().arg(question).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn tool(variable: &str, default: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| default.into())
}

/// A cargo that has forgotten the outer build. A build script inherits that build's flags, its
/// profile, its target folder and clippy's wrapper, and none of them suits the GPU.
pub fn cargo(folder: &Path) -> Command {
    const OUTER: [&str; 10] = [
        "CARGO_BUILD_",
        "CARGO_ENCODED_RUSTFLAGS",
        "CARGO_INCREMENTAL",
        "CARGO_PROFILE_",
        "CARGO_TARGET_DIR",
        "CARGO_UNSTABLE_",
        "CLIPPY_",
        "RUSTC_WORKSPACE_WRAPPER",
        "RUSTC_WRAPPER",
        "RUSTFLAGS",
    ];
    let mut cargo = Command::new(tool("CARGO", "cargo"));
    for (name, _) in env::vars_os() {
        if OUTER.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(folder).env("CARGO_TERM_COLOR", "never");
    cargo
}

//! Writes the Rust expression that `warpsmith_runtime::include_ptx!` includes.

use std::path::Path;

use crate::Arch;
use crate::error::Error;
use crate::files::write_if_changed;
use crate::obstacle::{Obstacle, RUSTC_VERSION};
use crate::sources::rust_files;

const FILE: &str = "warpsmith_ptx.rs";

pub struct Module {
    pub arch: Arch,
    pub ptx: String,
}

pub enum Origin {
    Compiled,
    CheckedIn(Obstacle),
    LeftOut(Obstacle),
}

pub fn write_modules(
    out_dir: &Path,
    kernel_crate: &Path,
    modules: &[Module],
    origin: &Origin,
) -> Result<(), Error> {
    let mut entries = String::new();
    for Module { arch, ptx } in modules {
        let name = arch.name();
        write_if_changed(&out_dir.join(format!("{name}.ptx")), ptx)?;
        entries += &format!(r#"("{name}", include_str!("{name}.ptx")),"#);
    }
    let (origin, help) = match origin {
        Origin::Compiled => (format!("compiled from source by rustc {RUSTC_VERSION}"), None),
        Origin::CheckedIn(obstacle) => {
            (format!("checked in, because {obstacle}"), Some(obstacle.help()))
        }
        Origin::LeftOut(obstacle) => {
            (format!("left out, because {obstacle}"), Some(obstacle.help()))
        }
    };
    let mut files = String::new();
    for (name, path) in rust_files(kernel_crate)? {
        files += &format!("({name:?}, include_str!({path:?})),");
    }
    let expression = format!("(&[{entries}], &[{files}], {origin:?}, {help:?})");
    write_if_changed(&out_dir.join(FILE), &expression)
}

/// Names no source either: nothing would bring that list up to date when a file is removed.
pub fn write_nothing(out_dir: &Path, because: &str, help: &str) -> Result<(), Error> {
    let origin = format!("left out, because {because}");
    write_if_changed(&out_dir.join(FILE), &format!("(&[], &[], {origin:?}, Some({help:?}))"))
}

/// Lets the build script succeed, and fails the crate that includes its output instead.
///
/// Most errors in a kernel also stop the CPU build of the kernel crate, which comes first. Then the
/// user sees rustc's message once and as usual, and not again inside a build script's log.
pub fn write_compile_error(out_dir: &Path, diagnostics: &str) -> Result<(), Error> {
    // A file that is never there: the failure may not be the sources' fault, so always try again.
    println!("cargo::rerun-if-changed={}", out_dir.join("retry").display());
    // cargo hides a message that reads like one of its own summaries, so those lines must go.
    let is_summary = |line: &&str| line.contains("aborting due to") || line.ends_with(" emitted");
    let lines: Vec<_> = diagnostics.trim().lines().filter(|line| !is_summary(line)).collect();
    let message = format!("the kernels do not compile for the GPU:\n\n{}", lines.join("\n"));
    write_if_changed(&out_dir.join("errors.txt"), &message)?;
    write_if_changed(&out_dir.join(FILE), r#"compile_error!(include_str!("errors.txt"))"#)
}

//! Runs rustc's NVPTX back end, through a nested cargo.

use std::path::Path;
use std::{fs, thread};

use crate::embed::Module;
use crate::error::{Error, at};
use crate::sources::Sources;
use crate::toolchain::{self, TARGET};
use crate::wrapper::{self, Wrapper};
use crate::{Arch, ptx, sysroot};

/// The flags that shape the PTX. They reach every crate, `core` included.
pub fn flags(arch: Arch) -> Vec<String> {
    let (major, minor) = arch.ptx_version();
    vec![
        format!("-Ctarget-cpu={}", arch.name()),
        format!("-Ctarget-feature=+ptx{major}{minor}"),
        format!("--cfg=warpsmith_arch=\"{}\"", arch.name()),
        // This pass copies a barrier into both arms of a divergent branch (rust-lang/rust#137086).
        "-Zmir-enable-passes=-JumpThreading".into(),
        // An array stays in registers only if every loop that indexes it is fully unrolled.
        "-Cllvm-args=-unroll-threshold=20000".into(),
    ]
}

pub fn modules(
    wrapper: &Wrapper,
    sources: &Sources,
    rust_src: &Path,
    arches: &[Arch],
) -> Result<Vec<Module>, Error> {
    // Most of a cold build is `core`, which keeps one CPU core busy.
    thread::scope(|scope| {
        let start = |&arch| scope.spawn(move || module(wrapper, sources, rust_src, arch));
        let builds: Vec<_> = arches.iter().map(start).collect();
        let finish = |build: thread::ScopedJoinHandle<_>| {
            build.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        builds.into_iter().map(finish).collect()
    })
}

fn module(
    wrapper: &Wrapper,
    sources: &Sources,
    rust_src: &Path,
    arch: Arch,
) -> Result<Module, Error> {
    let target_dir = wrapper.folder.join(arch.name());
    let assembly = wrapper.folder.join(format!("{}.s", arch.name()));
    let mut rustflags = flags(arch);
    rustflags.extend(short_paths(wrapper, sources, rust_src));
    // They would only bury an error: every crate is warned that the PTX version is unstable.
    rustflags.push("-Awarnings".into());
    let sysroot = sysroot::build(&target_dir, rust_src, &rustflags)?;
    rustflags.push(format!("--sysroot={}", sysroot.display()));

    toolchain::compile(
        toolchain::cargo(&wrapper.folder)
            .args(["rustc", "--quiet", "--release", "--target", TARGET])
            .args(["--", &format!("--emit=asm={}", assembly.display())])
            .env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"))
            .env("CARGO_TARGET_DIR", &target_dir)
            // In a `build-dir` from the user's configuration, it would wait for the outer cargo.
            .env("CARGO_BUILD_BUILD_DIR", &target_dir),
    )?;
    let ptx = fs::read_to_string(&assembly).map_err(at(&assembly))?;
    Ok(Module { arch, ptx: ptx::Module::from_compiler(&ptx).text(arch) })
}

/// Panic locations put source paths into the PTX. These flags make them the same on any machine.
fn short_paths(
    wrapper: &Wrapper,
    sources: &Sources,
    rust_src: &Path,
) -> impl Iterator<Item = String> {
    // rustc applies the last rule that matches, so the general ones come first.
    let mut rules = vec![(wrapper.workspace.clone(), String::new())];
    rules.push((rust_src.to_owned(), "rust".into()));
    rules.push((wrapper.folder.clone(), wrapper::NAME.into()));
    let foreign = sources.packages.iter().filter(|p| !p.folder.starts_with(&wrapper.workspace));
    rules.extend(foreign.map(|package| (package.folder.clone(), package.name.clone())));
    rules.into_iter().map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display()))
}

//! The real rustc, and stand-ins for one that cannot compile kernels.
//!
//! A stand-in is this very executable. It lies to the builder about its version or sysroot and hands
//! all else to the real rustc, so cargo sees the same compiler and rebuilds nothing.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

const REAL_RUSTC: &str = "WARPSMITH_TEST_REAL_RUSTC";
const VERSION: &str = "WARPSMITH_TEST_VERSION";
const SYSROOT: &str = "WARPSMITH_TEST_SYSROOT";

#[derive(Clone, Copy)]
pub enum Rustc {
    Real,
    OfVersion(&'static str),
    WithoutRustSrc,
}

impl Rustc {
    pub fn give_to(self, cargo: &mut Command) {
        let (version, sysroot) = match self {
            Self::Real => return,
            Self::OfVersion(version) => (version, ask("--print=sysroot").into()),
            Self::WithoutRustSrc => (pinned_version(), bare_sysroot()),
        };
        cargo.env("RUSTC", env::current_exe().unwrap()).env(REAL_RUSTC, real());
        cargo.env(VERSION, format!("rustc {version} (0123456 2026-01-01)")).env(SYSROOT, sysroot);
    }
}

fn bare_sysroot() -> PathBuf {
    let sysroot = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bare-sysroot");
    fs::create_dir_all(sysroot.join("lib/rustlib")).unwrap();
    sysroot
}

/// Does to the sysroot of [`Rustc::WithoutRustSrc`] what installing a component would.
pub fn touch_bare_sysroot() {
    fs::write(bare_sysroot().join("lib/rustlib/components"), "rust-src").unwrap();
}

/// Plays rustc, if this process was started as a stand-in.
pub fn impersonate() -> Option<ExitCode> {
    let real = env::var_os(REAL_RUSTC)?;
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.join(" ").as_str() {
        "--version" => println!("{}", env::var(VERSION).unwrap()),
        "--print=sysroot" => println!("{}", env::var(SYSROOT).unwrap()),
        _ if Command::new(real).args(&arguments).status().unwrap().success() => {}
        _ => return Some(ExitCode::FAILURE),
    }
    Some(ExitCode::SUCCESS)
}

/// Read from rust-toolchain.toml, so that the tests fail if the builder wants another.
pub fn pinned_version() -> &'static str {
    let mut lines = include_str!("../../../../rust-toolchain.toml").lines();
    lines.find_map(|line| line.strip_prefix("channel = ")).unwrap().trim_matches('"')
}

pub fn can_compile_kernels() -> bool {
    let core = Path::new(&ask("--print=sysroot")).join("lib/rustlib/src/rust/library/core");
    ask("--version").starts_with(&format!("rustc {} ", pinned_version())) && core.is_dir()
}

fn ask(question: &str) -> String {
    let output = Command::new(real()).arg(question).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn real() -> OsString {
    env::var_os("RUSTC").unwrap_or_else(|| "rustc".into())
}

//! Compiles a crate of Rust kernels to PTX, from a build script. It needs no CUDA toolkit.
//!
//! ```no_run
//! // In build.rs:
//! use warpsmith_builder::{Arch, Builder};
//!
//! Builder::new("kernels").arch(Arch::Sm75).build();
//! ```
//!
//! The program then embeds the result with `warpsmith_runtime::include_ptx!()`.
//!
//! Compiling takes one exact rustc and its `rust-src`. Without them the builder uses the PTX that
//! is checked in under the kernel crate's `ptx/`, if its hash shows that it came from the same
//! sources. The environment variable `WARPSMITH_PTX` overrides that choice:
//!
//! | value | effect |
//! |---|---|
//! | `update` | compile, and rewrite the checked-in PTX |
//! | `check` | compile, and fail if the checked-in PTX is stale |
//! | `checked-in` | do not compile |
//! | `none` | embed no PTX, and do not run again when a kernel changes: only the emulator works |
//!
//! On docs.rs, which has no network for the nested cargo, it embeds no PTX.

mod arch;
mod cache;
mod carry;
mod checked_in;
mod compile;
mod diagnosis;
mod embed;
mod error;
mod files;
mod hash;
mod kernel_crate;
mod link;
mod manifest;
mod metadata;
mod obstacle;
mod ptx;
mod sources;
mod sysroot;
mod toolchain;
mod vendored;
mod wrapper;

use std::env;
use std::path::{Path, PathBuf};

pub use arch::Arch;
use cache::Cache;
use checked_in::CheckedIn;
use embed::{Module, Origin};
use error::Error;
use kernel_crate::{KernelCrate, Location};
use sources::Sources;
use wrapper::Wrapper;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Auto,
    Update,
    Check,
    CheckedIn,
}

impl Mode {
    /// `None` if no PTX is wanted.
    fn from_env() -> Result<Option<Self>, Error> {
        println!("cargo::rerun-if-env-changed=WARPSMITH_PTX");
        match &*env::var_os("WARPSMITH_PTX").unwrap_or_default().to_string_lossy() {
            "" => Ok(Some(Self::Auto)),
            "update" => Ok(Some(Self::Update)),
            "check" => Ok(Some(Self::Check)),
            "checked-in" => Ok(Some(Self::CheckedIn)),
            "none" => Ok(None),
            other => Err(Error::UnknownMode(other.to_owned())),
        }
    }
}

/// Builds the PTX of one kernel crate.
#[derive(Debug)]
#[must_use = "call `build`"]
pub struct Builder {
    kernel_crate: Location,
    arches: Vec<Arch>,
    is_optional: bool,
}

impl Builder {
    /// `kernel_crate` is the folder with its Cargo.toml, relative to the build script.
    pub fn new(kernel_crate: impl AsRef<Path>) -> Self {
        Self::of(Location::Folder(kernel_crate.as_ref().to_owned()))
    }

    /// The kernel crate is the dependency with this package name, wherever cargo has it.
    ///
    /// A program that is to be published needs this, as `cargo package` leaves out every folder
    /// that has a Cargo.toml of its own.
    pub fn from_dependency(name: &str) -> Self {
        Self::of(Location::Dependency(name.to_owned()))
    }

    fn of(kernel_crate: Location) -> Self {
        Self { kernel_crate, arches: Vec::new(), is_optional: false }
    }

    /// Adds a module.
    pub fn arch(mut self, arch: Arch) -> Self {
        self.arches.push(arch);
        self
    }

    /// Lets the build go on with no PTX, where it can neither be compiled nor is checked in. The
    /// program can then use the emulator, and its error on opening a GPU says what to install.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Writes the modules to `OUT_DIR`, or fails the build with a message that says what to do.
    pub fn build(self) {
        self.try_build().unwrap_or_else(|error| report(&error));
    }

    /// Returns the text of each module, for a program that loads PTX by itself.
    pub fn compile(self) -> Result<Vec<String>, Box<dyn std::error::Error + Send + Sync>> {
        let cache = Cache::near(&folder_in("OUT_DIR")?);
        let wrapper = Wrapper::generate(&KernelCrate::find(&self.kernel_crate)?, &cache)?;
        let Some(mode) = Mode::from_env()? else {
            return Ok(vec![String::new(); self.arches.len()]);
        };
        let (modules, _) = self.modules(&cache, &wrapper, mode)?;
        Ok(modules.into_iter().map(|module| module.ptx).collect())
    }

    fn try_build(&self) -> Result<(), Error> {
        let out_dir = folder_in("OUT_DIR")?;
        println!("cargo::rerun-if-env-changed=DOCS_RS");
        if env::var_os("DOCS_RS").is_some() {
            return embed::write_nothing(&out_dir, "DOCS_RS is set", "unset DOCS_RS");
        }
        let Some(mode) = Mode::from_env()? else {
            return embed::write_nothing(
                &out_dir,
                "WARPSMITH_PTX is `none`",
                "unset WARPSMITH_PTX, and build again",
            );
        };
        let cache = Cache::near(&out_dir);
        let wrapper = Wrapper::generate(&KernelCrate::find(&self.kernel_crate)?, &cache)?;
        match self.modules(&cache, &wrapper, mode) {
            Ok((modules, origin)) => {
                embed::write_modules(&out_dir, &wrapper.kernel_crate, &modules, &origin)
            }
            Err(Error::Compile(diagnostics)) => embed::write_compile_error(&out_dir, &diagnostics),
            Err(error) => Err(error),
        }
    }

    fn modules(
        &self,
        cache: &Cache,
        wrapper: &Wrapper,
        mode: Mode,
    ) -> Result<(Vec<Module>, Origin), Error> {
        let sources = Sources::find(wrapper)?;
        sources.watch();
        let checked_in = || sources.hash().map(|hash| CheckedIn::new(&wrapper.kernel_crate, hash));

        let rust_src = match mode {
            Mode::CheckedIn => Err(obstacle::Obstacle::Unwanted),
            _ => toolchain::rust_src(),
        };
        match (rust_src, mode) {
            (Ok(rust_src), _) => {
                let modules = compile::modules(cache, wrapper, &sources, &rust_src, &self.arches)?;
                if mode == Mode::Update {
                    let checked_in = checked_in()?;
                    modules.iter().try_for_each(|module| checked_in.write(module))?;
                } else if mode == Mode::Check {
                    let checked_in = checked_in()?;
                    self.arches.iter().try_for_each(|&arch| checked_in.check(arch))?;
                }
                Ok((modules, Origin::Compiled))
            }
            (Err(obstacle), Mode::Update | Mode::Check) => Err(Error::CannotCompile(obstacle)),
            (Err(obstacle), Mode::Auto | Mode::CheckedIn) => {
                let checked_in = checked_in()?;
                match self.arches.iter().map(|&arch| checked_in.read(arch)).collect() {
                    Ok(modules) => {
                        println!("cargo::warning=using the checked-in PTX, because {obstacle}");
                        Ok((modules, Origin::CheckedIn(obstacle)))
                    }
                    Err(_) if self.is_optional => {
                        println!(
                            "cargo::warning=building for the emulator only, because {obstacle}"
                        );
                        Ok((Vec::new(), Origin::LeftOut(obstacle)))
                    }
                    Err(stale) => Err(Error::NoUsablePtx { stale, obstacle }),
                }
            }
        }
    }
}

/// Gathers the sources of these packages, for a program that writes out projects which need them,
/// as `warpsmith new` does. Each must be in the program's workspace or among its dependencies.
///
/// The program gets each file's path, which starts with the name of its package, and its bytes:
///
/// ```text
/// const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/carried.rs"));
/// ```
///
/// Tests and hidden files are left out. Each Cargo.toml is rewritten to inherit nothing from a
/// workspace, and to find the `warpsmith-` packages in the folders beside its own. Any other
/// package is skipped if it comes from a registry, where a project can download it.
pub fn carry(packages: &[&str]) {
    let write =
        || carry::write(packages, &folder_in("CARGO_MANIFEST_DIR")?, &folder_in("OUT_DIR")?);
    write().unwrap_or_else(|error| report(&error));
}

fn folder_in(variable: &str) -> Result<PathBuf, Error> {
    env::var_os(variable).map(PathBuf::from).ok_or(Error::NotInBuildScript)
}

fn report(error: &Error) {
    for line in error.to_string().lines() {
        println!("cargo::error={line}");
    }
}

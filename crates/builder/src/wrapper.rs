//! The generated crate that links a kernel crate into a whole GPU program.
//!
//! It holds all that an ordinary library cannot: the panic handler and the profile. cargo builds its
//! dependencies, under an empty library, and [`link`](crate::link) compiles its real source.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::{Cache, Claim};
use crate::error::Error;
use crate::files::{create_folder, write_if_changed};
use crate::hash::Hash;
use crate::kernel_crate::KernelCrate;
use crate::manifest::{
    Dependencies, Dependency, Lib, Manifest, Package, PackageProfile, Profile, Table, Workspace,
};
use crate::{metadata, toolchain, vendored};

pub const NAME: &str = "gpu_program";

const CUDA_STD: &str = "warpsmith-cuda-std";
/// The folder of [`stand_in`], in the wrapper's.
const STAND_IN: &str = "kernels";

pub const PROFILE: Profile =
    Profile { opt_level: 3, lto: "fat", codegen_units: 1, panic: "abort", package: Table::new() };

pub const SOURCE: &str = "#![no_std]
extern crate kernels;

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    device::report_panic(info)
}
";

pub struct Wrapper {
    claim: Claim,
    pub kernel_crate: PathBuf,
    /// Paths in the PTX are relative to it.
    pub workspace: PathBuf,
    pub is_for_cuda_std: bool,
}

impl Wrapper {
    pub fn generate(kernels: &KernelCrate, cache: &Cache) -> Result<Self, Error> {
        let manifest = manifest(kernels)?.to_toml()?;
        let key = Hash::default()
            .with(&manifest)
            .with(kernels.folder().to_string_lossy())
            .with(kernels.workspace.to_string_lossy())
            .short();
        let claim = cache.claim(&format!("wrappers/{}-{key}", kernels.package.name))?;
        let file = |name| claim.folder.join(name);
        write_if_changed(&file("Cargo.toml"), &manifest)?;
        if let Some(stand_in) = stand_in(&kernels.package) {
            create_folder(&file(STAND_IN))?;
            write_if_changed(&file(STAND_IN).join("Cargo.toml"), &stand_in.to_toml()?)?;
        }
        write_if_changed(&file("lib.rs"), "#![no_std]\n")?;
        // With the outer build's versions there is nothing new to download. cargo prunes its copy,
        // so a second one shows whether there is anything new to copy.
        if let Ok(lock) = fs::read_to_string(kernels.workspace.join("Cargo.lock"))
            && !fs::read_to_string(file("outer.lock")).is_ok_and(|old| old == lock)
        {
            write_if_changed(&file("Cargo.lock"), &lock)?;
            write_if_changed(&file("outer.lock"), &lock)?;
        }
        let is_for_cuda_std = kernels.package.dependency(CUDA_STD).is_some();
        Ok(Self {
            claim,
            kernel_crate: kernels.folder(),
            workspace: kernels.workspace.clone(),
            is_for_cuda_std,
        })
    }

    /// Where the sources are of the package that cargo sees in `folder`.
    pub fn sources_of<'a>(&'a self, folder: &'a Path) -> &'a Path {
        if folder == self.folder().join(STAND_IN) { &self.kernel_crate } else { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.claim.folder
    }

    /// A cargo that works on it. cargo finds its configuration around the current folder, and the
    /// target folder may lie outside the workspace, which would hide that its crates are vendored.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let replaces_sources = |file| {
            let text = fs::read_to_string(self.workspace.join(".cargo").join(file));
            text.is_ok_and(|text| text.contains("replace-with"))
        };
        let has_own_sources = ["config.toml", "config"].into_iter().any(replaces_sources);
        let mut cargo =
            toolchain::cargo(if has_own_sources { &self.workspace } else { self.folder() });
        cargo.arg(subcommand).arg("--manifest-path").arg(self.folder().join("Cargo.toml"));
        cargo
    }
}

/// cargo would link a `cdylib` by itself, which fails for want of a panic handler. So such a kernel crate
/// is built from a manifest that makes it a plain library.
fn stand_in(package: &metadata::Package) -> Option<Manifest> {
    let path = Some(package.target("cdylib")?.src_path.clone());
    let mut manifest = Manifest::standalone(package, Dependency::as_in);
    manifest.lib = Some(Lib { path, ..Lib::default() });
    manifest.package.build = package.target("custom-build").map(|it| it.src_path.clone());
    Some(manifest)
}

fn manifest(kernels: &KernelCrate) -> Result<Manifest, Error> {
    let device =
        ["warpsmith-device", CUDA_STD].iter().find_map(|it| kernels.package.dependency(it));
    let device = device.ok_or_else(|| Error::NoKernelCrate(kernels.folder()))?;
    let kernels_source = if stand_in(&kernels.package).is_some() {
        Dependency::at(Path::new(STAND_IN))
    } else if vendored::is_copy(&kernels.folder()) {
        let version = format!("={}", kernels.package.version);
        Dependency::from_source(kernels.package.source.as_deref(), &version)
    } else {
        Dependency::at(&kernels.folder())
    };
    let renamed = |key: &str, name: &str, source| {
        (key.to_owned(), Dependency { package: Some(name.to_owned()), ..source })
    };
    let normal = [
        renamed("kernels", &kernels.package.name, kernels_source),
        renamed("device", &device.name, Dependency::as_in(device)),
    ];
    let patches = kernels.patches.iter().map(|it| (it.name.clone(), Dependency::at(it.folder())));
    // rustc then keeps the bitcode of an arch whose kernels an edit has not touched.
    let incremental = (kernels.package.name.clone(), PackageProfile { incremental: true });
    let profile = Profile { package: [incremental].into(), ..PROFILE };
    Ok(Manifest {
        package: Package { name: NAME.into(), edition: "2024".into(), ..Package::default() },
        lib: Some(Lib { path: Some("lib.rs".into()), ..Lib::default() }),
        dependencies: Dependencies { normal: normal.into(), ..Dependencies::default() },
        patch: [("crates-io".into(), patches.collect())].into(),
        workspace: Some(Workspace {}),
        profile: [("release".into(), profile)].into(),
        ..Manifest::default()
    })
}

//! The generated crate that links a kernel crate into a whole GPU program.
//!
//! It holds all that an ordinary library cannot: the crate type, the panic handler and the profile.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, at};
use crate::files::write_if_changed;
use crate::kernel_crate::KernelCrate;
use crate::manifest::{Dependencies, Dependency, Lib, Manifest, Package, Profile, Workspace};

pub const NAME: &str = "gpu_program";

pub const PROFILE: Profile = Profile { lto: "fat", codegen_units: 1, panic: "abort" };

pub const SOURCE: &str = "#![no_std]
extern crate kernels;

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    device::report_panic(info)
}
";

pub struct Wrapper {
    pub folder: PathBuf,
    pub kernel_crate: PathBuf,
    /// Paths in the PTX are relative to it.
    pub workspace: PathBuf,
}

impl Wrapper {
    pub fn generate(kernels: &KernelCrate, out_dir: &Path) -> Result<Self, Error> {
        let folder = out_dir.join(NAME);
        fs::create_dir_all(&folder).map_err(at(&folder))?;
        write_if_changed(&folder.join("Cargo.toml"), &manifest(kernels)?.to_toml()?)?;
        write_if_changed(&folder.join("lib.rs"), SOURCE)?;
        // With the outer build's versions there is nothing new to download.
        if let Ok(lock) = fs::read_to_string(kernels.workspace.join("Cargo.lock")) {
            write_if_changed(&folder.join("Cargo.lock"), &lock)?;
        }
        Ok(Self { folder, kernel_crate: kernels.folder(), workspace: kernels.workspace.clone() })
    }
}

fn manifest(kernels: &KernelCrate) -> Result<Manifest, Error> {
    let device = kernels.package.dependency("warpsmith-device");
    let device = device.ok_or_else(|| Error::NoKernelCrate(kernels.folder()))?;
    let git = device.source.as_deref().and_then(|source| source.strip_prefix("git+"));
    let device_source = match (&device.path, git) {
        (Some(folder), _) => Dependency::at(folder),
        (None, Some(url)) => Dependency::in_git(url),
        (None, None) => Dependency { version: Some(device.req.clone()), ..Dependency::default() },
    };
    let renamed = |key: &str, name: &str, source| {
        (key.to_owned(), Dependency { package: Some(name.to_owned()), ..source })
    };
    let normal = [
        renamed("kernels", &kernels.package.name, Dependency::at(&kernels.folder())),
        renamed("device", &device.name, device_source),
    ];
    let patches = kernels.patches.iter().map(|it| (it.name.clone(), Dependency::at(it.folder())));
    Ok(Manifest {
        package: Package { name: NAME.into(), edition: "2024".into(), ..Package::default() },
        lib: Some(Lib { path: Some("lib.rs"), crate_type: Some(["staticlib"]), ..Lib::default() }),
        dependencies: Dependencies { normal: normal.into(), ..Dependencies::default() },
        patch: [("crates-io".into(), patches.collect())].into(),
        workspace: Some(Workspace {}),
        profile: [("release".into(), PROFILE)].into(),
        ..Manifest::default()
    })
}

//! The generated crate that links a kernel crate into a whole GPU program.
//!
//! It holds all that an ordinary library cannot: the crate type, the panic handler and the profile.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::error::{Error, at};
use crate::toolchain;

pub const NAME: &str = "gpu_program";

pub const PROFILE: &str = r#"
[profile.release]
lto = "fat"
codegen-units = 1
panic = "abort"
"#;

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
    /// The root of the kernel crate's workspace. Paths in the PTX are relative to it.
    pub workspace: PathBuf,
}

impl Wrapper {
    pub fn generate(kernel_crate: &Path, out_dir: &Path) -> Result<Self, Error> {
        let kernel_crate = path::absolute(kernel_crate).map_err(at(kernel_crate))?;
        if !kernel_crate.join("Cargo.toml").is_file() {
            return Err(Error::NoKernelCrate(kernel_crate));
        }
        let metadata = metadata(toolchain::cargo(&kernel_crate).args(["metadata", "--no-deps"]))?;
        let is_kernels = |package: &&Value| same_folder(&package_folder(package), &kernel_crate);
        let package = list(&metadata["packages"]).iter().find(is_kernels);
        let package = package.ok_or_else(|| Error::NoKernelCrate(kernel_crate.clone()))?;
        let wrapper = Self {
            folder: out_dir.join(NAME),
            kernel_crate: package_folder(package),
            workspace: text(&metadata["workspace_root"]).into(),
        };

        fs::create_dir_all(&wrapper.folder).map_err(at(&wrapper.folder))?;
        write_if_changed(&wrapper.folder.join("Cargo.toml"), &wrapper.manifest(package)?)?;
        write_if_changed(&wrapper.folder.join("lib.rs"), SOURCE)?;
        // With the outer build's versions there is nothing new to download.
        if let Ok(lock) = fs::read_to_string(wrapper.workspace.join("Cargo.lock")) {
            write_if_changed(&wrapper.folder.join("Cargo.lock"), &lock)?;
        }
        Ok(wrapper)
    }

    fn manifest(&self, kernels: &Value) -> Result<String, Error> {
        let is_device = |dependency: &&Value| dependency["name"] == "warpsmith-device";
        let device = list(&kernels["dependencies"]).iter().find(is_device);
        let device = device.ok_or_else(|| Error::NoKernelCrate(self.kernel_crate.clone()))?;
        // A JSON string is a TOML string too, with the backslashes of a Windows path escaped.
        let quoted = |text: &str| Value::from(text).to_string();
        let device_source = match (device["path"].as_str(), text(&device["source"])) {
            (Some(path), _) => format!("path = {}", quoted(path)),
            (None, source) => match source.strip_prefix("git+") {
                Some(url) => git_source(url, quoted),
                None => format!("version = {}", device["req"]),
            },
        };
        let (name, path) = (&kernels["name"], quoted(&self.kernel_crate.to_string_lossy()));
        Ok(format!(
            r#"[package]
name = "{NAME}"
edition = "2024"

[lib]
path = "lib.rs"
crate-type = ["staticlib"]

[dependencies]
kernels = {{ package = {name}, path = {path} }}
device = {{ package = "warpsmith-device", {device_source} }}

[workspace]
{PROFILE}"#
        ))
    }
}

/// Turns cargo's `URL?branch=main` back into `git = "URL", branch = "main"`.
fn git_source(url: &str, quoted: impl Fn(&str) -> String) -> String {
    match url.split_once('?').and_then(|(url, query)| Some((url, query.split_once('=')?))) {
        Some((url, (key, value))) => format!("git = {}, {key} = {}", quoted(url), quoted(value)),
        None => format!("git = {}", quoted(url)),
    }
}

fn same_folder(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// Leaves an unchanged file's date alone, so that cargo does not rebuild for it.
pub fn write_if_changed(path: &Path, contents: &str) -> Result<(), Error> {
    if fs::read_to_string(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    fs::write(path, contents).map_err(at(path))
}

/// Runs a `cargo metadata` command.
pub fn metadata(command: &mut Command) -> Result<Value, Error> {
    let failure = |reason: &dyn ToString| Error::Metadata(reason.to_string());
    let output = command.arg("--format-version=1").output().map_err(|error| failure(&error))?;
    if !output.status.success() {
        return Err(failure(&String::from_utf8_lossy(&output.stderr)));
    }
    serde_json::from_slice(&output.stdout).map_err(|error| failure(&error))
}

pub fn package_folder(package: &Value) -> PathBuf {
    Path::new(text(&package["manifest_path"])).parent().map(Path::to_owned).unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

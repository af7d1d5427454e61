//! Everything that the PTX is made from, and a hash of it.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::error::{Error, at};
use crate::metadata;
use crate::toolchain::{RUSTC_VERSION, TARGET};
use crate::wrapper::{self, Wrapper};

pub struct Sources {
    pub packages: Vec<Package>,
    hasher: Sha256,
}

pub struct Package {
    pub name: String,
    pub folder: PathBuf,
    /// Whether it comes from a path or from git, and not from a registry.
    is_local: bool,
    features: String,
}

impl Sources {
    /// Asks cargo which packages reach the GPU. That works with any rustc, and without `rust-src`.
    pub fn find(wrapper: &Wrapper) -> Result<Self, Error> {
        let metadata = metadata::read(&wrapper.folder, &["--filter-platform", TARGET])?;
        let package = |package: &metadata::Package| Package {
            name: package.name.clone(),
            folder: package.folder().to_owned(),
            is_local: !package.is_from_registry(),
            features: metadata.enabled_features(package).join(","),
        };
        let mut packages: Vec<_> = metadata.packages.iter().map(package).collect();
        packages.retain(|package| package.name != wrapper::NAME);
        packages.sort_by(|a, b| a.name.cmp(&b.name));

        let mut hasher = Sha256::new();
        for setting in [RUSTC_VERSION, wrapper::SOURCE, &format!("{:?}", wrapper::PROFILE)] {
            add_text(&mut hasher, setting.as_bytes());
        }
        // Crates from a registry are left out: `cargo install` ignores the lock file, and takes
        // whichever of their compatible versions is newest.
        for package in &packages {
            if package.is_ours() {
                add_text(&mut hasher, format!("{} {}", package.name, package.features).as_bytes());
                for (name, path) in rust_files(&package.folder)? {
                    add_text(&mut hasher, name.as_bytes());
                    add_text(&mut hasher, &fs::read(&path).map_err(at(&path))?);
                }
            }
        }
        Ok(Self { packages, hasher })
    }

    /// Has cargo run the build script again when a source changes.
    pub fn watch(&self) {
        for package in self.packages.iter().filter(|package| package.is_local) {
            for part in ["Cargo.toml", "src"] {
                println!("cargo::rerun-if-changed={}", package.folder.join(part).display());
            }
        }
    }

    /// A hash of the sources together with `extra`.
    pub fn hash_with(&self, extra: &[&str]) -> String {
        let mut hasher = self.hasher.clone();
        for text in extra {
            add_text(&mut hasher, text.as_bytes());
        }
        hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl Package {
    fn is_ours(&self) -> bool {
        self.is_local || self.name.starts_with("warpsmith-")
    }
}

/// The Rust files of the package in `folder`, each with its path from there. Editors' backups and
/// the like do not count.
pub fn rust_files(folder: &Path) -> Result<Vec<(String, PathBuf)>, Error> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder.join("src")).sort_by_file_name() {
        let entry = entry.map_err(|error| at(folder)(error.into()))?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        if name.ends_with(".rs") && !name.starts_with('.') && path.is_file() {
            let relative = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
            files.push((relative.replace('\\', "/"), path.to_owned()));
        }
    }
    Ok(files)
}

/// Ignores carriage returns, which git may add on Windows.
fn add_text(hasher: &mut Sha256, text: &[u8]) {
    text.split(|&byte| byte == b'\r').for_each(|piece| hasher.update(piece));
    hasher.update([0]);
}

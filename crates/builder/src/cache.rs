//! A folder that all build scripts under one target folder share.
//!
//! cargo gives a build script a new `OUT_DIR` for each profile and set of features, and the GPU's
//! code is the same in all of them.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::{Error, at};
use crate::files::create_folder;

const NAME: &str = "warpsmith-gpu";

pub struct Cache {
    pub folder: PathBuf,
}

/// A folder in the cache, which no other build uses until this is dropped.
///
/// So that builds cannot wait for each other in a circle, they take their kernel crate's folder
/// first, and then one more at a time in each thread.
pub struct Claim {
    pub folder: PathBuf,
    _lock: File,
}

impl Cache {
    /// cargo's `OUT_DIR` is under `TARGET/PROFILE/build`. Anywhere else, nothing is shared.
    pub fn near(out_dir: &Path) -> Self {
        let build = out_dir.ancestors().take(4).find(|folder| folder.ends_with("build"));
        let profile = build.and_then(Path::parent).filter(|it| it.join(".fingerprint").is_dir());
        Self { folder: profile.and_then(Path::parent).unwrap_or(out_dir).join(NAME) }
    }

    /// Waits until the folder is free. The system frees that of a build that is killed.
    pub fn claim(&self, name: &str) -> Result<Claim, Error> {
        let folder = self.folder.join(name);
        create_folder(&folder)?;
        let path = folder.join("lock");
        let lock = File::create(&path).map_err(at(&path))?;
        match lock.lock() {
            // On a file system with no locks, cargo goes on too.
            Err(error) if error.kind() != ErrorKind::Unsupported => Err(at(&path)(error)),
            _ => Ok(Claim { folder, _lock: lock }),
        }
    }
}

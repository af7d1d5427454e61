//! File operations whose errors name the file.

use std::fs;
use std::path::Path;

use crate::error::{Error, at};

/// Leaves an unchanged file's date alone, so that cargo does not rebuild for it.
pub fn write_if_changed(path: &Path, contents: &str) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|old| old == contents.as_bytes()) {
        return Ok(());
    }
    fs::write(path, contents).map_err(at(path))
}

pub fn create_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(at(path))
}

pub fn remove_if_there(path: &Path) -> Result<(), Error> {
    if path.exists() { fs::remove_file(path).map_err(at(path)) } else { Ok(()) }
}

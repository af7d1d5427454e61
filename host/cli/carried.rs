//! Our crates are not published, so the command carries their sources, for `new` and `learn`.

use std::path::Path;
use std::{fs, io};

/// Each file's path, which starts with the name of its package, and its bytes.
pub const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/carried.rs"));

/// The versions that they were tested with. cargo drops whatever a project does not need.
pub const LOCK: &str = include_str!("../../Cargo.lock");

/// Writes each crate to `folder/PACKAGE`, in place of all that is there.
pub fn write(folder: &Path) -> io::Result<()> {
    // A file that only another release has would break the build.
    if folder.exists() && !FILES.iter().all(|(path, bytes)| holds(&folder.join(path), bytes)) {
        fs::remove_dir_all(folder)?;
    }
    FILES.iter().try_for_each(|(path, bytes)| write_file(&folder.join(path), bytes))
}

/// Whether `folder` is not there, or holds nothing but a fresh repository.
pub fn is_vacant(folder: &Path) -> io::Result<bool> {
    match fs::read_dir(folder) {
        Ok(mut entries) => Ok(entries.all(|entry| entry.is_ok_and(|it| it.file_name() == ".git"))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(true),
        Err(error) => Err(error),
    }
}

/// Makes its folder too. A file that is already right keeps its date, so cargo rebuilds nothing.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if holds(path, bytes) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, bytes)
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::read(path).is_ok_and(|old| old == bytes)
}

/// The section of a root manifest that puts the shims in `folder` to use.
pub fn patches(folder: &str) -> String {
    let packages = FILES.iter().filter_map(|(path, _)| path.strip_suffix("/Cargo.toml"));
    let shims = packages.filter(|name| !name.starts_with("warpsmith-"));
    let lines = shims.map(|name| format!("{name} = {{ path = \"{folder}/{name}\" }}\n"));
    "# These let cust build with no CUDA toolkit and start with no driver.\n[patch.crates-io]\n"
        .to_owned()
        + &String::from_iter(lines)
}

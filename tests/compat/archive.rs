//! A folder in one text file, where cargo and rustfmt cannot take its files for ours.
//!
//! Each file starts with a line such as `==> src/lib.rs <==`.

use std::fs;
use std::path::Path;

/// Each file's path and text.
pub fn files(archive: &str) -> Vec<(&str, String)> {
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in archive.lines() {
        match line.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <==")) {
            Some(path) => files.push((path, String::new())),
            None => files.last_mut().expect("a path comes first").1.extend([line, "\n"]),
        }
    }
    files
}

/// Makes the file's folder too.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

//! `new`: a project of one's own, from the files in `template`.

use std::io;
use std::path::{self, Path};

use serde_json::json;
use warpsmith_files::FileProblem;

use crate::carried;
use crate::error::{Error, Result};
use crate::output::Output;

/// Where a project keeps its copy of our crates.
const CRATES: &str = "warpsmith";

/// `cargo package` would leave out a folder with a Cargo.toml, and git would obey a .gitignore, so
/// those have other names here.
const TEMPLATE: &[(&str, &str)] = &[
    (".gitignore", "/target/\n"),
    ("Cargo.toml", include_str!("template/Cargo.toml.in")),
    ("README.md", include_str!("template/README.md")),
    ("build.rs", include_str!("template/build.rs")),
    ("kernels/Cargo.toml", include_str!("template/kernels/Cargo.toml.in")),
    ("kernels/src/lib.rs", include_str!("template/kernels/src/lib.rs")),
    ("rust-toolchain.toml", include_str!("../../../rust-toolchain.toml")),
    ("src/lib.rs", include_str!("template/src/lib.rs")),
    ("src/main.rs", include_str!("template/src/main.rs")),
    ("tests/distance.rs", include_str!("template/tests/distance.rs")),
];

pub fn create(folder: &Path) -> Result<Output> {
    let unwritable = |error| Error::from(FileProblem::Unwritable(error).at(folder));
    match carried::is_vacant(folder) {
        Ok(true) => {}
        Err(error) if error.kind() != io::ErrorKind::NotADirectory => {
            return Err(unwritable(error));
        }
        _ => return Err(Error::FolderInUse(folder.to_owned())),
    }
    let name = package_name(&path::absolute(folder).map_err(unwritable)?);
    write(folder, &name).map_err(unwritable)?;

    let text = format!(
        "created `{name}` in {folder}\nnext: in that folder, `cargo run` and `cargo test`; \
         then edit kernels/src/lib.rs\n",
        folder = folder.display()
    );
    let json = json!({ "folder": folder.to_string_lossy(), "package": name });
    Ok(Output { text, json, error: None })
}

fn write(folder: &Path, name: &str) -> io::Result<()> {
    for (path, text) in TEMPLATE {
        let text = text.replace("@NAME@", name).replace("@PATCHES@", &carried::patches(CRATES));
        carried::write_file(&folder.join(path), text.as_bytes())?;
    }
    carried::write_file(&folder.join("Cargo.lock"), carried::LOCK.as_bytes())?;
    let mut files = carried::FILES.iter().filter(|(path, _)| !path.starts_with("warpsmith-learn/"));
    files.try_for_each(|(path, bytes)| carried::write_file(&folder.join(CRATES).join(path), bytes))
}

/// The folder's name, as far as cargo allows it for a package and its program.
fn package_name(folder: &Path) -> String {
    const TAKEN: [&str; 4] = ["build", "deps", "examples", "incremental"];
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = name.split(|char: char| !char.is_ascii_alphanumeric());
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    let is_taken = TAKEN.contains(&&*name) || name.starts_with("warpsmith");
    match name.chars().next() {
        None => "project".into(),
        Some(first) if first.is_ascii_digit() || is_taken => format!("my-{name}"),
        Some(_) => name,
    }
}

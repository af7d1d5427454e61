//! Embeds whole crates in a program, which can then write them out for a project to build on.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::error::{Error, at};
use crate::files::write_if_changed;
use crate::kernel_crate;
use crate::manifest::{self, Manifest};
use crate::metadata::{self, Dependency, Package};
use crate::vendored;

/// Writes `carried.rs`: a slice with each file's path, which starts with its package, and its bytes.
pub fn write(names: &[&str], program: &Path, out_dir: &Path) -> Result<(), Error> {
    let members = (!vendored::is_copy(program)).then(|| metadata::read(program, &["--no-deps"]));
    let metadata = match members.transpose()? {
        Some(members) if names.iter().all(|name| members.named(name).is_some()) => members,
        _ => kernel_crate::resolve(program, names[0])?,
    };
    // A shim that is not patched in is somebody else's crate, which a project can download.
    let is_carried = |package: &&Package| {
        names.contains(&&*package.name) && (package.is_warpsmith() || !package.is_from_registry())
    };
    let mut files = String::new();
    for package in metadata.packages.iter().filter(is_carried) {
        let (name, folder) = (&package.name, package.folder());
        println!("cargo::rerun-if-changed={}", folder.display());
        let (path, manifest) =
            (format!("{name}/Cargo.toml"), Manifest::standalone(package, locate).to_toml()?);
        files += &format!("({path:?}, {manifest:?}.as_bytes()),\n");
        let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(is_source) {
            let source = entry.map_err(|error| at(folder)(error.into()))?.into_path();
            if let Some(inside) = source.strip_prefix(folder).ok().filter(|_| source.is_file()) {
                let path = format!("{name}/{}", inside.to_string_lossy().replace('\\', "/"));
                files += &format!("({path:?}, include_bytes!({source:?})),\n");
            }
        }
    }
    write_if_changed(&out_dir.join("carried.rs"), &format!("&[\n{files}]"))
}

fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_cargos = name.starts_with("Cargo.") || name == "target" || name == "tests";
    !(name.starts_with('.') || (entry.depth() == 1 && is_cargos))
}

/// Our other crates are in the folders beside a carried one.
fn locate(dependency: &Dependency) -> manifest::Dependency {
    match dependency.name.starts_with("warpsmith-") {
        true => manifest::Dependency::at(Path::new(&format!("../{}", dependency.name))),
        false => manifest::Dependency::from_source(None, &dependency.req),
    }
}

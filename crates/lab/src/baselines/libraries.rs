//! Finds NVIDIA's libraries at run time.

use std::env;
use std::path::PathBuf;

use libloading::Library;

/// The first of `names` that is on the loader's path or in a CUDA toolkit.
///
/// It stays loaded until the process ends: these libraries register handlers for that moment.
pub fn open(names: &[&str]) -> Option<&'static Library> {
    let toolkits =
        ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let toolkits = toolkits.chain(["/usr/local/cuda".into()]);
    let folders = toolkits.map(|toolkit| toolkit.join(if cfg!(windows) { "bin" } else { "lib64" }));
    let mut paths = [PathBuf::new()]
        .into_iter()
        .chain(folders)
        .flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    // SAFETY: NVIDIA's libraries are fit to be loaded at any time.
    let library = paths.find_map(|path| unsafe { Library::new(path) }.ok())?;
    Some(Box::leak(Box::new(library)))
}

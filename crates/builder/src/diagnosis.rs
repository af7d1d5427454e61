//! Finds the line of the source behind what cannot be compiled, or would not do what its author means.

use std::fs;
use std::path::Path;

use crate::error::Error;
use crate::ptx::Module;
use crate::sources::rust_files;

/// What LLVM says, and all that it says, of a cast from a float to a 128-bit integer.
pub const NO_LIBRARY_CALL: &str = "unsupported library call operation";

/// The place of the first such cast in some `mir` that has spans.
pub fn wide_cast_in(mir: &str) -> Option<&str> {
    let is_it = |line: &&str| {
        ["i128", "u128"].iter().any(|it| line.contains(&format!("as {it} (FloatToInt)")))
    };
    mir.lines().find(is_it)?.rsplit_once(" at ")?.1.split(": ").next()
}

/// Refuses a `static mut` that a kernel uses, unless it says where it lives. `#[kernel]` does that for
/// those inside it, but cannot see the others.
pub fn check_statics(module: &Module, kernel_crate: &Path) -> Result<(), Error> {
    let used = module.statics();
    for (file, path) in rust_files(kernel_crate)? {
        let (text, mut is_placed) = (fs::read_to_string(path).unwrap_or_default(), false);
        if !text.contains("static mut ") {
            continue;
        }
        for (line, code) in (1..).zip(text.lines().map(|it| it.split("//").next().unwrap_or(it))) {
            is_placed |= code.contains("address_space(");
            if let Some((_, rest)) = code.split_once("static mut ") {
                let name = rest.split(':').next().unwrap_or(rest).trim();
                if !is_placed && used.iter().any(|path| path.ends_with(&format!("_{name}"))) {
                    return Err(Error::StaticMut {
                        place: format!("{file}:{line}"),
                        name: name.to_owned(),
                    });
                }
            }
            is_placed &= !code.contains("static ");
        }
    }
    Ok(())
}

//! Declares the statics in shared memory, which `#[address_space(shared)]` can only leave as comments.

use std::collections::BTreeSet;

/// It goes on with the register for the address, the alignment, the size, and a path.
const COMMENT: &str = "// warpsmith-shared ";

pub fn declare(ptx: &str) -> String {
    let (mut parts, mut declarations) = (ptx.split(COMMENT), BTreeSet::new());
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (line, rest) = part.split_once('\n').unwrap_or((part, ""));
        if let [register, align, bytes, path] = Vec::from_iter(line.split(' '))[..] {
            let name =
                path.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_") + "_" + bytes;
            // An array of no size would be the dynamic shared memory.
            let bytes = if bytes == "0" { "1" } else { bytes };
            declarations.insert(format!(".visible .shared .align {align} .b8 {name}[{bytes}];\n"));
            text += &format!("cvta.shared.u64 {register}, {name};");
        }
        text.extend(["\n", rest]);
    }
    text.extend(declarations);
    text
}

//! Moves launch bounds to where PTX wants them.
//!
//! `#[kernel(block = ...)]` can only leave a comment in the entry's body. The directive belongs
//! between the parameters and the opening brace.

const MARK: &str = "// warpsmith-directive ";

pub fn hoist(ptx: &str) -> String {
    let mut lines = Vec::new();
    let mut opening_brace = 0;
    for line in ptx.lines() {
        match line.trim() {
            "// begin inline asm" | "// end inline asm" => {}
            trimmed => match trimmed.strip_prefix(MARK) {
                Some(directive) => {
                    lines.insert(opening_brace, directive);
                    opening_brace += 1;
                }
                None => {
                    // Only a function's own brace stands in the first column.
                    if line == "{" {
                        opening_brace = lines.len();
                    }
                    lines.push(line);
                }
            },
        }
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn directives_move_to_the_head_of_their_own_entry() {
        let ptx = ".entry a()\n{\n}\n.entry b()\n{\n\t{\n\t}\n\
            \t// warpsmith-directive .maxntid 384\n\t// warpsmith-directive .minnctapersm 1\n}\n";
        let hoisted =
            ".entry a()\n{\n}\n.entry b()\n.maxntid 384\n.minnctapersm 1\n{\n\t{\n\t}\n}\n";
        assert_eq!(super::hoist(ptx), hoisted);
    }
}

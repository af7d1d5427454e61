//! Applies to the head of each entry what `#[kernel]` can only leave as comments in its body.
//!
//! Launch bounds belong between the parameters and the opening brace, and the alignment of a tensor
//! map in its parameter's declaration. LLVM's own comments are dropped on the way.

const DIRECTIVE: &str = "// warpsmith-directive ";
const ALIGN: &str = "// warpsmith-align ";
const CALL: &str = " // callseq ";

pub fn hoist(ptx: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    let mut opening_brace = 0;
    for line in ptx.lines() {
        let trimmed = line.trim();
        if let Some(directive) = trimmed.strip_prefix(DIRECTIVE) {
            lines.insert(opening_brace, directive.to_owned());
            opening_brace += 1;
        } else if let Some(param) = trimmed.strip_prefix(ALIGN) {
            let declared = |alignment| format!(".align {alignment} .b8 {param}[");
            if let Some(line) = lines.iter_mut().rfind(|line| line.contains(&declared(8))) {
                *line = line.replace(&declared(8), &declared(64));
            }
        } else if matches!(trimmed.get(1..).and_then(|rest| rest.get(..CALL.len())), Some(CALL)) {
            // This comment counts the calls of the whole module.
            lines.push(format!("\t{}", &trimmed[..1]));
        } else if !matches!(trimmed, "// begin inline asm" | "// end inline asm") {
            // Only a function's own brace stands in the first column.
            if line == "{" {
                opening_brace = lines.len();
            }
            lines.push(line.to_owned());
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

    #[test]
    fn only_a_marked_parameter_is_aligned() {
        let entry = |alignment, body| {
            format!(
                ".entry a(\n.param .align 8 .b8 a_param_0[24],\n\
                 .param .align {alignment} .b8 a_param_1[160]\n)\n{{\n{body}}}\n"
            )
        };
        assert_eq!(super::hoist(&entry(8, "\t// warpsmith-align a_param_1\n")), entry(64, ""));
    }
}

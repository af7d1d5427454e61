//! Makes `%` of floats exact.
//!
//! LLVM turns `x % y` into `fma(-trunc(x / y), y, x)`, which is wrong once the quotient has been
//! rounded. No other `trunc` is bare, as the device crate's has a comment. So each `fma` of a bare one
//! becomes a call of the device crate's remainder, and ptxas drops what led up to it.

use std::collections::HashSet;

pub fn make_exact(ptx: &str) -> String {
    // Looking at every line is slow in a build script.
    if !ptx.contains("cvt.rzi.f") {
        return ptx.to_owned();
    }
    let (mut text, mut quotients) = (String::with_capacity(ptx.len()), HashSet::new());
    let mut tests_for_infinity = HashSet::new();
    for line in ptx.split_inclusive('\n') {
        let instruction = line.trim().strip_suffix(';').unwrap_or_default();
        let words = Vec::from_iter(instruction.split([' ', '\t', ',']).filter(|it| !it.is_empty()));
        match words[..] {
            ["cvt.rzi.f32.f32" | "cvt.rzi.f64.f64", to, _] => _ = quotients.insert(to),
            ["neg.f32" | "neg.f64", to, from] if quotients.contains(from) => {
                _ = quotients.insert(to)
            }
            [fma @ ("fma.rn.f32" | "fma.rn.f64"), to, a, b, x]
                if quotients.contains(a) || quotients.contains(b) =>
            {
                text +=
                    &call(&fma[fma.len() - 3..], to, x, if quotients.contains(a) { b } else { a });
                continue;
            }
            // LLVM then mends the case of an infinite `y`, wrongly if `x` is infinite too.
            ["testp.infinite.f32" | "testp.infinite.f64", to, _] => {
                _ = tests_for_infinity.insert(to)
            }
            [select @ ("selp.f32" | "selp.f64"), to, _, rest, test]
                if tests_for_infinity.contains(test) =>
            {
                text += &format!("\t{} {to}, {rest};\n", select.replace("selp", "mov"));
                continue;
            }
            // Each function numbers its registers afresh.
            _ if line.starts_with('}') => {
                _ = [&mut quotients, &mut tests_for_infinity].map(HashSet::clear)
            }
            _ => {}
        }
        text += line;
    }
    text
}

/// The sign of `y` makes no difference.
fn call(float: &str, to: &str, x: &str, y: &str) -> String {
    format!(
        "\t{{\n\t.param .{float} dividend, divisor, rest;\n\
         \tst.param.{float} [dividend], {x};\n\tst.param.{float} [divisor], {y};\n\
         \tcall (rest), warpsmith_remainder_{float}, (dividend, divisor);\n\
         \tld.param.{float} {to}, [rest];\n\t}}\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_product_of_a_bare_quotient_becomes_a_call() {
        let start = "\tcvt.rzi.f32.f32 \t%r4, %r3;\n\tneg.f32 \t%r5, %r4;\n";
        let fma = "\tfma.rn.f32 \t%r6, %r5, %r2, %r1;\n";
        assert_eq!(
            make_exact(&format!("{start}{fma}")),
            start.to_owned() + &call("f32", "%r6", "%r1", "%r2")
        );
        for other in [start.replacen(';', "; // trunc", 1), format!("{start}}}\n")] {
            assert_eq!(make_exact(&format!("{other}{fma}")), format!("{other}{fma}"));
        }
    }
}

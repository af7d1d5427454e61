//! Holds a broken kernel's findings against the exact text that they must have.

use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::{Device, Error, Inspector, Result};

pub fn blocks(count: u32, threads: u32) -> Launch {
    Launch { grid: Dim3::x(count), block: Dim3::x(threads) }
}

/// The findings of `run`, as the calling file's tests spell them. A line that ends in `// <name>`
/// stands there as `<name>`.
macro_rules! findings {
    ($run:expr) => {
        $crate::diagnosis::findings!(warpsmith_runtime::Inspector::checking, $run)
    };
    ($inspector:expr, $run:expr) => {
        $crate::diagnosis::findings_in((file!(), SOURCE), $inspector, $run)
    };
}
pub(crate) use findings;

/// Runs it three times, as a finding must be the same on every run.
#[track_caller]
pub fn findings_in(
    (file, source): (&str, &str),
    inspector: impl Fn() -> Inspector,
    run: impl Fn(&Device) -> Result<()>,
) -> String {
    let [first, second, third] = [(); 3].map(|()| {
        let inspector = inspector();
        let outcome = run(&inspector.device());
        assert!(
            matches!(outcome, Ok(()) | Err(Error::Fault(_) | Error::BadLaunch { .. })),
            "{outcome:?}"
        );
        inspector.findings().iter().map(|finding| format!("\n{finding}")).collect::<String>() + "\n"
    });
    assert!(first == second && first == third, "{first}{second}{third}");
    let marks = (1..)
        .zip(source.lines())
        .filter_map(|(number, line)| Some((number, line.split_once("// <")?.1)));
    let file = file.replace('\\', "/");
    marks.fold(first, |text, (number, mark)| {
        text.replace(&format!("{file}:{number}\n"), &format!("<{mark}\n"))
    })
}

/// Compares texts whatever their indentation, and shows the actual one readably.
#[track_caller]
pub fn assert_reads(actual: String, expected: &str) {
    let lines =
        |text: &str| text.trim().lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>();
    assert!(lines(&actual) == lines(expected), "the findings are:{actual}");
}

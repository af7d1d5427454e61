//! Calls of the released command, with what each gave.
//!
//! A call takes two lines: `$ ARGUMENTS`, and then the exit status and a [pattern](crate::pattern)
//! of what it printed with `--json`.

use std::process::Command;

use serde_json::Value;

use crate::pattern::assert_matches;

pub struct Call {
    pub arguments: &'static str,
    status: i32,
    pattern: Value,
}

pub fn calls(transcript: &'static str) -> Vec<Call> {
    let call = |text: &'static str| {
        let (arguments, outcome) = text.split_once('\n').unwrap();
        let (status, pattern) = outcome.split_once(' ').unwrap();
        let (status, pattern) = (status.parse().unwrap(), serde_json::from_str(pattern).unwrap());
        Call { arguments: arguments.trim_end(), status, pattern }
    };
    transcript.split("$ ").skip(1).map(call).collect()
}

impl Call {
    /// Asserts that `command`, which has this call's arguments, ends as the release's did.
    pub fn repeat(&self, mut command: Command) {
        let output = command.arg("--json").output().unwrap();
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        assert_eq!(output.status.code(), Some(self.status), "{}\n{stdout}{stderr}", self.arguments);
        let json = serde_json::from_str(&stdout).unwrap_or_else(|_| panic!("{stdout}{stderr}"));
        assert_matches(&self.pattern, &json, self.arguments);
    }
}

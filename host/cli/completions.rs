//! `completions`: a script that has a shell complete our commands and options.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::grammar::Cli;
use crate::output::Output;

pub fn script(shell: Shell) -> Output {
    // Into memory, as the generator panics if its reader goes away.
    let mut bytes = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut bytes);
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Output { json: json!({ "shell": shell.to_string(), "script": text }), text, error: None }
}

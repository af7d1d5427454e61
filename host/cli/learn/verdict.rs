//! `learn NAME`: grades one of the learner's own files, and shows the verdict.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use warpsmith_learn::{Exercise, Flaw, Grader, Result, Verdict};

use super::folder::Folder;
use super::overview;
use crate::error::Error;
use crate::output::Output;
use crate::text::Lines;

pub fn grade(folder: &Folder, grader: &Grader, exercise: &Exercise, seed: u64) -> Result<Output> {
    let file = folder.file_of(exercise);
    // Read once, so that what is recorded is what was graded, even if it is saved again meanwhile.
    let source = fs::read(&file).map_err(warpsmith_learn::Error::at(&file))?;
    let verdict = grader.grade(exercise, &source, &file, seed)?;
    folder.record(exercise, verdict.is_pass().then_some(&source))?;

    let mut text = describe(exercise, &file, &verdict);
    if verdict.is_pass() {
        text += &overview::progress(folder, folder.next_after(exercise));
    }
    let mut json = object(exercise, &file, &verdict);
    json["seed"] = seed.into();
    let error = (!verdict.is_pass()).then(|| Error::ExerciseFails(exercise.name()));
    Ok(Output { text, json, error })
}

pub fn object(exercise: &Exercise, file: &Path, verdict: &Verdict) -> Value {
    let mut object = overview::object(exercise, verdict.is_pass());
    object["file"] = file.to_string_lossy().into();
    object["flaws"] = json!(verdict.flaws);
    object["sizes"] = json!(verdict.sizes);
    object["counts"] = json!(verdict.counts);
    object["printed"] = json!(verdict.printed);
    object
}

fn describe(exercise: &Exercise, file: &Path, verdict: &Verdict) -> String {
    let mut lines = Lines::default();
    lines.add(
        "exercise",
        format!("{}, of chapter {}", exercise.name(), overview::chapter(exercise)),
    );
    lines.add("task", exercise.task());
    lines.add("file", file.display().to_string());

    let mut sizes = &verdict.sizes[..];
    let failed_at = if verdict.is_pass() { None } else { sizes.split_off_last() };
    if !sizes.is_empty() {
        lines.add("right at", sizes.join(", "));
    }
    if let Some(size) = failed_at {
        lines.add("fails at", size);
    }
    for count in &verdict.counts {
        lines.add(
            "count",
            format!("{} {}; the budget is {}", count.value, count.name, count.budget()),
        );
    }
    for (nth, line) in verdict.printed.iter().enumerate() {
        lines.add(if nth == 0 { "printed" } else { "" }, line);
    }
    if verdict.is_pass() {
        lines.add("verdict", "passed");
    }

    let paragraph =
        |Flaw { message, help, .. }: &Flaw| format!("\nerror: {message}\n  help: {help}\n");
    lines.into_text() + &String::from_iter(verdict.flaws.iter().map(paragraph))
}

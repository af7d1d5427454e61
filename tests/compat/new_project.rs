//! A project that the release's `new` made, moved to today's crates as docs/new.md says.
//!
//! Built by itself it would take a minute. So it is built in the grader's target folder, where cargo
//! finds nearly all of it done, as long as the crates have the grader's relative paths and dates.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use libtest_mimic::Trial;

use crate::archive;
use crate::command::assert_has;
use crate::school::{School, can_build};

pub fn all() -> Vec<Trial> {
    crate::only_if(
        can_build(),
        crate::trials![it_runs_and_passes_its_tests_with_the_crates_of_today],
    )
}

fn it_runs_and_passes_its_tests_with_the_crates_of_today() {
    let school = School::take();
    let (project, today) = (school.machine.path("blur"), school.machine.path("today"));
    for (path, mut text) in archive::files(include_str!("fixtures/new-project.txt")) {
        if path.ends_with("Cargo.toml") {
            text = text.replace("warpsmith/", "crates/").replace("[\"warpsmith\"]", "[\"crates\"]");
        }
        archive::write(&project.join(path), text);
    }
    school.machine.text("new today");
    fs::rename(today.join("warpsmith"), project.join("crates")).unwrap();
    fs::rename(today.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    school.command("learn").assert().success();
    date_like(&project.join("crates"), &school.path(".warpsmith/crates"));

    let cargo = |arguments: &str| {
        let target = school.path(".warpsmith/target");
        let mut cargo = Command::new("cargo");
        cargo.args(arguments.split(' ')).arg("--release").current_dir(&project);
        cargo.envs([("CARGO_TARGET_DIR", &target), ("CARGO_BUILD_BUILD_DIR", &target)]);
        // The project has no PTX checked in, so it builds for the emulator, and spares `core`'s build.
        cargo.env("WARPSMITH_PTX", "checked-in").env_remove("CARGO_BUILD_TARGET");
        String::from_utf8(cargo.assert().success().get_output().stdout.clone()).unwrap()
    };
    assert_has(&cargo("test --test distance"), &["3 passed"]);
    assert_has(&cargo("run"), &["100000 distances on the emulator, all right"]);
}

/// Gives each file under `path` the date of its twin, if that has the same bytes.
fn date_like(path: &Path, twin: &Path) {
    if path.is_dir() {
        for name in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().file_name()) {
            date_like(&path.join(&name), &twin.join(&name));
        }
    } else if fs::read(twin).ok() == Some(fs::read(path).unwrap()) {
        let date = twin.metadata().unwrap().modified().unwrap();
        File::options().write(true).open(path).unwrap().set_modified(date).unwrap();
    }
}

//! The folder that tests/learn grades in. Its grader takes a minute to build, so these tests share it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use crate::command::Machine;

const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/exercises");

/// A bundle of the tests runs where there is no cargo, and no target folder.
pub fn can_build() -> bool {
    let is_required = env::var_os("WARPSMITH_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    let has_cargo = Command::new("cargo").arg("--version").output().is_ok();
    is_required || (has_cargo && Path::new(env!("CARGO_TARGET_TMPDIR")).is_dir())
}

/// The sole use of the folder, which has no learner's file in it, before or after.
pub struct School {
    pub machine: Machine,
    _turn: MutexGuard<'static, ()>,
}

impl School {
    pub fn take() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let school = Self { machine: Machine::without_gpu(), _turn };
        school.clear();
        school
    }

    pub fn path(&self, name: &str) -> PathBuf {
        Path::new(FOLDER).join(name)
    }

    /// `warpsmith` with these arguments, which start with `learn`, on this folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.machine.command(arguments);
        command.args(["--dir", FOLDER]);
        command
    }

    /// The command writes them anew. A file that is not there needs no removing.
    fn clear(&self) {
        for folder in ["exercises", ".warpsmith/passed"] {
            let _ = fs::remove_dir_all(self.path(folder));
        }
        for file in ["Cargo.toml", ".gitignore"] {
            let _ = fs::remove_file(self.path(file));
        }
    }
}

impl Drop for School {
    fn drop(&mut self) {
        self.clear();
    }
}

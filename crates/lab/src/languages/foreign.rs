//! Runs the programs in other languages.
//!
//! Each is started as `PROGRAM N ROWS COLS`, in a folder where `a.f32` and `b.f32` hold matrices of
//! N x N as bare row-major f32. It writes the top left ROWS x COLS of their product to `c.f32` in
//! the same way, and prints the seconds that its loop took.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;
use warpsmith_base::{Dtype, Size};

use super::entry::Run;
use super::slice::{self, Computed};
use crate::workload::Workload;

/// A language, with its program.
pub struct Language {
    pub name: &'static str,
    /// Its interpreters or compilers. The first that is installed is taken.
    tools: &'static [&'static str],
    is_compiled: bool,
    file: &'static str,
    source: &'static str,
}

pub const LANGUAGES: [Language; 3] = [
    Language {
        name: "Python",
        tools: &["python3", "python"],
        is_compiled: false,
        file: "matmul.py",
        source: include_str!("programs/matmul.py"),
    },
    Language {
        name: "JavaScript",
        tools: &["node", "nodejs"],
        is_compiled: false,
        file: "matmul.mjs",
        source: include_str!("programs/matmul.mjs"),
    },
    Language {
        name: "C++",
        tools: &["g++", "clang++", "c++"],
        is_compiled: true,
        file: "matmul.cpp",
        source: include_str!("programs/matmul.cpp"),
    },
];

impl Language {
    /// Whatever goes wrong is a reason to skip this entry, and costs no other.
    pub fn run(&self, folder: &Folder, workload: &Workload) -> Result<Run, String> {
        let (tool, version) = self.find_tool(folder)?;
        folder.write(self.file, self.source.as_bytes())?;
        let (program, script) = if self.is_compiled {
            folder.output_of(Command::new(tool).args([
                "-std=c++11",
                "-O3",
                "-o",
                "matmul",
                self.file,
            ]))?;
            (folder.path("matmul"), None)
        } else {
            (tool.into(), Some(self.file))
        };
        slice::run(format!("{tool} {version}"), workload, |slice @ Size { rows, cols }| {
            let sizes = [workload.task().output().cols, rows, cols].map(|size| size.to_string());
            let printed = folder.output_of(Command::new(&program).args(script).args(sizes))?;
            let seconds = printed.trim().parse().ok();
            let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            let time = time.ok_or_else(|| format!("{} printed no time", self.file))?;
            Ok(Computed { cells: folder.take_product(slice)?, time })
        })
    }

    fn find_tool(&self, folder: &Folder) -> Result<(&'static str, String), String> {
        let with_version = |&tool: &&'static str| {
            let banner = folder.output_of(Command::new(tool).arg("--version")).ok()?;
            let mut numbers = banner.split(|c: char| !c.is_ascii_digit() && c != '.');
            Some((tool, numbers.find(|number| number.contains('.'))?.to_owned()))
        };
        let found = self.tools.iter().find_map(with_version);
        found.ok_or_else(|| format!("there is no `{}` on the PATH", self.tools.join("` or `")))
    }
}

/// The temporary folder in which the programs run.
pub struct Folder(TempDir);

impl Folder {
    pub fn with_inputs(workload: &Workload) -> Result<Self, String> {
        let folder = TempDir::new().map_err(|error| format!("no temporary folder: {error}"))?;
        let folder = Self(folder);
        for (name, input) in ["a.f32", "b.f32"].into_iter().zip(workload.inputs()) {
            folder.write(name, bytemuck::cast_slice(input.values()))?;
        }
        Ok(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), String> {
        let path = self.path(name);
        fs::write(&path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    /// Removes the file too, so that the next program cannot pass on this one's work.
    fn take_product(&self, slice: Size) -> Result<Vec<f32>, String> {
        let path = self.path("c.f32");
        let bytes = fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes));
        let bytes = bytes.map_err(|error| format!("cannot read its product: {error}"))?;
        if bytes.len() as u128 != Dtype::F32.bytes(slice) {
            return Err(format!(
                "its product has {} bytes, not {}",
                bytes.len(),
                Dtype::F32.bytes(slice)
            ));
        }
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    /// What `command` prints when it is run here, if it succeeds.
    fn output_of(&self, command: &mut Command) -> Result<String, String> {
        let name = command.get_program().display().to_string();
        let output = command.current_dir(&self.0).output();
        let output = output.map_err(|error| format!("cannot start `{name}`: {error}"))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let cause =
            complaint.lines().find(|line| line.contains("Error") || line.contains("error:"));
        let cause = cause.map_or(output.status.to_string(), |line| line.trim().into());
        Err(format!("`{name}` failed: {cause}"))
    }
}

//! Runs `cargo metadata`, and reads its JSON.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::error::Error;
use crate::toolchain;

#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<Package>,
    pub workspace_root: PathBuf,
    /// Absent with `--no-deps`.
    resolve: Option<Resolve>,
}

#[derive(Clone, Deserialize)]
pub struct Package {
    pub id: String,
    pub name: String,
    pub version: String,
    pub edition: String,
    pub description: Option<String>,
    pub license: Option<String>,
    pub features: BTreeMap<String, Vec<String>>,
    pub dependencies: Vec<Dependency>,
    pub targets: Vec<Target>,
    manifest_path: PathBuf,
    pub source: Option<String>,
}

#[derive(Clone, Deserialize)]
pub struct Dependency {
    pub name: String,
    pub rename: Option<String>,
    pub req: String,
    /// Absent for an ordinary dependency.
    pub kind: Option<Kind>,
    pub source: Option<String>,
    pub path: Option<PathBuf>,
    /// The platform that it is for.
    pub target: Option<String>,
    pub uses_default_features: bool,
    pub features: Vec<String>,
    pub optional: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Dev,
    Build,
}

#[derive(Clone, Deserialize)]
pub struct Target {
    kind: Vec<String>,
    pub src_path: PathBuf,
}

#[derive(Deserialize)]
struct Resolve {
    root: Option<String>,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    features: Vec<String>,
    deps: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    name: String,
    pkg: String,
}

/// What cargo knows of the workspace around `folder`.
pub fn read(folder: &Path, options: &[&str]) -> Result<Metadata, Error> {
    ask(toolchain::cargo(folder).arg("metadata").args(options))
}

/// The answer to a `cargo metadata`.
pub fn ask(cargo: &mut Command) -> Result<Metadata, Error> {
    let failure = |reason: &dyn ToString| Error::Metadata(reason.to_string().trim().to_owned());
    let output = cargo.arg("--format-version=1").output().map_err(|error| failure(&error))?;
    if !output.status.success() {
        return Err(failure(&String::from_utf8_lossy(&output.stderr)));
    }
    serde_json::from_slice(&output.stdout).map_err(|error| failure(&error))
}

impl Metadata {
    pub fn named(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }

    /// The package whose Cargo.toml is in `folder`.
    pub fn package_in(&self, folder: &Path) -> Option<&Package> {
        let folder = folder.canonicalize().ok()?;
        let is_there =
            |package: &&Package| package.folder().canonicalize().is_ok_and(|it| it == folder);
        self.packages.iter().find(is_there)
    }

    pub fn enabled_features(&self, package: &Package) -> &[String] {
        self.node(&package.id).map_or(&[], |node| &node.features)
    }

    /// The ids of the root package's dependencies, by the names that it has for them.
    pub fn direct_dependencies(&self) -> BTreeMap<String, String> {
        let root = self.resolve.as_ref().and_then(|resolve| self.node(resolve.root.as_ref()?));
        root.iter()
            .flat_map(|root| &root.deps)
            .map(|it| (it.name.clone(), it.pkg.clone()))
            .collect()
    }

    fn node(&self, id: &str) -> Option<&Node> {
        self.resolve.as_ref()?.nodes.iter().find(|node| node.id == id)
    }
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(Path::new(""))
    }

    pub fn dependency(&self, name: &str) -> Option<&Dependency> {
        self.dependencies.iter().find(|dependency| dependency.name == name)
    }

    pub fn target(&self, kind: &str) -> Option<&Target> {
        self.targets.iter().find(|target| target.kind.iter().any(|it| it == kind))
    }

    pub fn is_from_registry(&self) -> bool {
        let source = self.source.as_deref().unwrap_or_default();
        source.starts_with("registry+") || source.starts_with("sparse+")
    }

    pub fn is_warpsmith(&self) -> bool {
        self.name.starts_with("warpsmith-")
    }
}

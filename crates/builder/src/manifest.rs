//! As much of a Cargo.toml as the builder writes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::Error;
use crate::metadata::{self, Kind};

pub type Table<T> = BTreeMap<String, T>;

#[derive(Default, Serialize)]
pub struct Manifest {
    pub package: Package,
    pub lib: Option<Lib>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub features: Table<Vec<String>>,
    #[serde(flatten)]
    pub dependencies: Dependencies,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub target: Table<Dependencies>,
    /// By registry, then by package.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub patch: Table<Table<Dependency>>,
    pub workspace: Option<Workspace>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub profile: Table<Profile>,
}

#[derive(Default, Serialize)]
pub struct Package {
    pub name: String,
    pub description: Option<String>,
    pub version: Option<String>,
    pub edition: String,
    pub license: Option<String>,
    pub build: Option<PathBuf>,
    pub publish: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Lib {
    pub path: Option<PathBuf>,
    pub proc_macro: Option<bool>,
}

#[derive(Default, Serialize)]
pub struct Dependencies {
    #[serde(rename = "dependencies", skip_serializing_if = "Table::is_empty")]
    pub normal: Table<Dependency>,
    #[serde(rename = "build-dependencies", skip_serializing_if = "Table::is_empty")]
    pub build: Table<Dependency>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Dependency {
    pub package: Option<String>,
    pub version: Option<String>,
    pub path: Option<PathBuf>,
    /// `git`, and one of `branch`, `tag` and `rev`.
    #[serde(flatten)]
    pub git: Table<String>,
    pub default_features: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    pub optional: Option<bool>,
}

#[derive(Serialize)]
pub struct Workspace {}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Profile {
    pub opt_level: u32,
    pub lto: &'static str,
    pub codegen_units: u32,
    pub panic: &'static str,
    pub package: Table<PackageProfile>,
}

#[derive(Serialize)]
pub struct PackageProfile {
    pub incremental: bool,
}

impl Manifest {
    /// That of a `package`, which inherits nothing, and finds each dependency where `locate` says.
    pub fn standalone(
        package: &metadata::Package,
        locate: impl Fn(&metadata::Dependency) -> Dependency,
    ) -> Self {
        let mut manifest = Self {
            package: Package {
                name: package.name.clone(),
                description: package.description.clone(),
                version: Some(package.version.clone()),
                edition: package.edition.clone(),
                license: package.license.clone(),
                ..Package::default()
            },
            lib: package
                .target("proc-macro")
                .map(|_| Lib { proc_macro: Some(true), ..Lib::default() }),
            features: package.features.clone(),
            ..Self::default()
        };
        for dependency in package.dependencies.iter().filter(|it| it.kind != Some(Kind::Dev)) {
            let Dependencies { normal, build } = match &dependency.target {
                Some(target) => manifest.target.entry(target.clone()).or_default(),
                None => &mut manifest.dependencies,
            };
            let table = if dependency.kind == Some(Kind::Build) { build } else { normal };
            let entry = Dependency {
                package: dependency.rename.is_some().then(|| dependency.name.clone()),
                default_features: Some(dependency.uses_default_features),
                features: dependency.features.clone(),
                optional: dependency.optional.then_some(true),
                ..locate(dependency)
            };
            table.insert(dependency.rename.as_ref().unwrap_or(&dependency.name).clone(), entry);
        }
        manifest
    }

    pub fn to_toml(&self) -> Result<String, Error> {
        toml::to_string(self).map_err(|cause| Error::Manifest(self.package.name.clone(), cause))
    }
}

impl Profile {
    /// What cargo would pass to the rustc that links.
    pub fn flags(&self) -> [String; 4] {
        [
            format!("-Copt-level={}", self.opt_level),
            format!("-Clto={}", self.lto),
            format!("-Ccodegen-units={}", self.codegen_units),
            format!("-Cpanic={}", self.panic),
        ]
    }

    /// A `[profile.release]` in the user's configuration outranks the manifest's. These outrank
    /// that, for the settings that no single package can have.
    pub fn variables(&self) -> [(&'static str, &'static str); 2] {
        [("CARGO_PROFILE_RELEASE_LTO", self.lto), ("CARGO_PROFILE_RELEASE_PANIC", self.panic)]
    }

    /// The same for the other settings: rustc takes the last of two flags, and these follow cargo's.
    pub fn flags_of_libraries(&self) -> [String; 5] {
        [
            format!("-Copt-level={}", self.opt_level),
            format!("-Ccodegen-units={}", self.codegen_units),
            "-Cdebug-assertions=off".into(),
            "-Coverflow-checks=off".into(),
            "-Cstrip=none".into(),
        ]
    }
}

impl Dependency {
    pub fn at(folder: &Path) -> Self {
        Self { path: Some(folder.to_owned()), ..Self::default() }
    }

    /// From wherever a package has it.
    pub fn as_in(dependency: &metadata::Dependency) -> Self {
        match &dependency.path {
            Some(folder) => Self::at(folder),
            None => Self::from_source(dependency.source.as_deref(), &dependency.req),
        }
    }

    /// From a `source` as cargo names it: git, or else the registry.
    pub fn from_source(source: Option<&str>, version: &str) -> Self {
        match source.and_then(|source| source.strip_prefix("git+")) {
            Some(url) => Self::in_git(url),
            None => Self { version: Some(version.into()), ..Self::default() },
        }
    }

    /// Turns cargo's `URL?branch=main#COMMIT` back into `git = "URL", branch = "main"`. The lock
    /// file has the commit.
    fn in_git(source: &str) -> Self {
        let source = source.split_once('#').map_or(source, |(source, _)| source);
        let (url, query) = source.split_once('?').unwrap_or((source, ""));
        let keys = [("git", url)].into_iter().chain(query.split_once('='));
        Self {
            git: keys.map(|(key, value)| (key.into(), value.into())).collect(),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_git_source_gets_its_branch_back() {
        let toml = |source| toml::to_string(&Dependency::in_git(source)).unwrap();
        assert_eq!(toml("file:///ours"), "git = \"file:///ours\"\n");
        assert_eq!(
            toml("file:///ours?branch=next#1f"),
            "branch = \"next\"\ngit = \"file:///ours\"\n"
        );
    }
}

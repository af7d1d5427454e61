//! The PTX that a program carries.

use warpsmith_device::kernel::Arch;

/// The PTX modules of one kernel crate.
#[derive(Clone, Copy, Debug)]
pub struct Ptx {
    modules: &'static [(&'static str, &'static str)],
    sources: &'static [(&'static str, &'static str)],
    origin: &'static str,
    help: Option<&'static str>,
}

/// The [`Ptx`] that `warpsmith-builder` made in this package's build script.
#[macro_export]
macro_rules! include_ptx {
    () => {{
        let (modules, sources, origin, help): (
            &[(&str, &str)],
            &[(&str, &str)],
            &str,
            Option<&str>,
        ) = include!(concat!(env!("OUT_DIR"), "/warpsmith_ptx.rs"));
        $crate::Ptx::new(modules, sources, origin, help)
    }};
}

impl Ptx {
    #[doc(hidden)]
    pub const fn new(
        modules: &'static [(&str, &str)],
        sources: &'static [(&str, &str)],
        origin: &'static str,
        help: Option<&'static str>,
    ) -> Self {
        Self { modules, sources, origin, help }
    }

    /// Each module's instruction set, as PTX names it, and its text.
    pub fn modules(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.modules.iter().copied()
    }

    /// The text of the kernel crate's `file`, named as a [`SourceLine`](crate::SourceLine) names it.
    pub fn source(&self, file: &str) -> Option<&'static str> {
        let is_it = |(name, _): &&(&str, &str)| std::path::Path::new(file).ends_with(name);
        self.sources.iter().find(is_it).map(|(_, text)| *text)
    }

    /// Whether it was compiled from source or checked in, in words.
    pub fn origin(&self) -> &'static str {
        self.origin
    }

    /// If it is checked in: how to make this machine able to compile it.
    pub fn help(&self) -> Option<&'static str> {
        self.help
    }

    pub(crate) fn module(&self, arch: Arch) -> Option<&'static str> {
        self.modules().find(|(name, _)| *name == arch.name()).map(|(_, text)| text)
    }
}

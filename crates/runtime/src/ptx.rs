//! The PTX that a program carries.

use warpsmith_device::kernel::KernelInfo;

use crate::{Error, Result};

/// `#[kernel]` leaves this comment in each entry point, before the path of its Rust module.
const OWNER: &str = "// warpsmith-module ";

/// The PTX modules of one kernel crate.
#[derive(Clone, Copy, Debug)]
pub struct Ptx {
    modules: &'static [(&'static str, &'static str)],
    sources: &'static [(&'static str, &'static str)],
    origin: &'static str,
    help: Option<&'static str>,
    /// Whether its maker has vouched for the text, so that a GPU may run it.
    is_trusted: bool,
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
        ) = ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/warpsmith_ptx.rs"));
        // SAFETY: the builder compiled each entry point from the kernel whose name it has.
        unsafe { $crate::Ptx::new_unchecked(modules, sources, origin, help) }
    }};
}

impl Ptx {
    /// What [`include_ptx!`] calls. Modules and sources are pairs of a name and a text.
    ///
    /// # Safety
    /// Each entry point must take the parameters of the kernel of its name, and be as safe.
    pub const unsafe fn new_unchecked(
        modules: &'static [(&str, &str)],
        sources: &'static [(&str, &str)],
        origin: &'static str,
        help: Option<&'static str>,
    ) -> Self {
        Self { modules, sources, origin, help, is_trusted: true }
    }

    /// Text to read. No GPU opens with it, as safe code cannot vouch for it.
    #[deprecated = "use `include_ptx!`, or `Ptx::new_unchecked` for text from elsewhere"]
    pub const fn new(
        modules: &'static [(&str, &str)],
        sources: &'static [(&str, &str)],
        origin: &'static str,
        help: Option<&'static str>,
    ) -> Self {
        Self { modules, sources, origin, help, is_trusted: false }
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

    /// Whether it was compiled from source, checked in or left out, in words.
    pub fn origin(&self) -> &'static str {
        self.origin
    }

    /// If it was not compiled: how to make this machine able to compile it.
    pub fn help(&self) -> Option<&'static str> {
        self.help
    }

    pub(crate) fn check_can_run(&self) -> Result<()> {
        match (self.modules, self.help) {
            ([], Some(help)) => Err(Error::PtxLeftOut { origin: self.origin, help }),
            _ if !self.is_trusted => Err(Error::UntrustedPtx),
            _ => Ok(()),
        }
    }

    /// The module that has `kernel`, less every other entry point. A namesake from another crate
    /// does not count, as it may take other arguments.
    pub fn of_kernel(&self, kernel: &KernelInfo) -> Option<String> {
        let (_, module) = self.modules().find(|(name, _)| *name == kernel.arch.name())?;
        let (mut text, mut is_kept, mut is_found) = (String::new(), true, false);
        for line in module.split_inclusive('\n') {
            if let Some(rest) = line.strip_prefix(".visible .entry ") {
                is_kept = rest.split_once('(').is_some_and(|(name, _)| name == kernel.name);
            }
            if is_kept {
                text += line;
                is_found |= line.trim().strip_prefix(OWNER) == Some(kernel.module);
            }
            // Only a function's own brace stands in the first column.
            is_kept |= line.starts_with('}');
        }
        is_found.then_some(text)
    }
}

#[cfg(test)]
mod tests {
    use warpsmith_device::kernel::Arch;

    use super::*;

    const MODULE: &str = ".version 6.3\n\
        .visible .entry add(\n)\n{\n\t// warpsmith-module ours\n\t{\n\t}\n1;\n}\n\
        .func helper()\n{\n}\n\
        .visible .entry add_more(\n)\n{\n\t// warpsmith-module ours::more\n2;\n}\n";

    fn cut_out(module: &'static str, name: &'static str, arch: Arch) -> Option<String> {
        let kernel =
            KernelInfo { name, module, arch, block: None, cluster: 1, params: &[], shared: &[] };
        // SAFETY: it is never launched.
        unsafe { Ptx::new_unchecked(&[("sm_75", MODULE)], &[], "", None) }.of_kernel(&kernel)
    }

    #[test]
    fn a_kernel_is_cut_out_with_all_that_it_may_use() {
        let expected = ".version 6.3\n.func helper()\n{\n}\n\
            .visible .entry add_more(\n)\n{\n\t// warpsmith-module ours::more\n2;\n}\n";
        assert_eq!(cut_out("ours::more", "add_more", Arch::Sm75).unwrap(), expected);
        assert!(!cut_out("ours", "add", Arch::Sm75).unwrap().contains("2;"));
        assert_eq!(cut_out("ours", "helper", Arch::Sm75), None);
        assert_eq!(cut_out("ours", "add", Arch::Sm80), None);
    }

    #[test]
    fn a_namesake_is_not_taken_for_the_kernel() {
        assert_eq!(cut_out("theirs", "add", Arch::Sm75), None);
        assert_eq!(cut_out("ours", "add_more", Arch::Sm75), None);
    }
}

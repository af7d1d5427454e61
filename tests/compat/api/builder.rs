//! `warpsmith-builder`. The `new` project runs it in a real build script.

use std::fmt::Debug;
use std::path::PathBuf;

use libtest_mimic::Trial;
use warpsmith_builder::{Arch, Builder};

use super::{Auto, implement};

pub fn all() -> Vec<Trial> {
    crate::trials![a_builder_keeps_its_crate_and_its_arches]
}

implement!(Arch: Auto + Copy + Debug + Eq);
implement!(Builder: Auto + Debug);

fn a_builder_keeps_its_crate_and_its_arches() {
    let builder = Builder::new("mine").arch(Arch::Sm75).arch(Arch::Sm80).arch(Arch::Sm90a);
    let text = format!("{:?}", builder.optional());
    crate::command::assert_has(&text, &["mine", "Sm75", "Sm80", "Sm90a"]);
}

fn _a_build_script(folder: PathBuf, package: &str) {
    let () = Builder::new(folder).arch(Arch::Sm75).optional().build();
    let () = Builder::from_dependency(package).arch(Arch::Sm75).build();
}

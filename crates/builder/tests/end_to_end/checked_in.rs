//! The checked-in PTX: when it is used, and when it is refused.

use libtest_mimic::Trial;

use crate::cases;
use crate::project::{KERNEL_FILE, LIBRARY_FILE, PTX_FILE, Project};
use crate::rustc::{Rustc, pinned_version, touch_bare_sysroot};

const OTHER_RUSTC: Rustc = Rustc::OfVersion("1.999.0");
const STALE: &str = "kernels/ptx/sm_75 is stale";
const MISSING: &str = "there is no checked-in PTX";
const ADD_RUST_SRC: &str = "rustup component add rust-src";
const UPDATE: &str = "WARPSMITH_PTX=update cargo check";

pub fn cases() -> Vec<Trial> {
    cases![
        it_is_used_without_rust_src,
        it_is_used_under_another_rustc,
        it_is_used_on_request,
        it_is_left_once_rust_src_is_installed,
        an_edit_to_a_kernel_makes_it_stale,
        an_edit_to_a_dependency_makes_it_stale,
        an_edit_to_the_ptx_makes_it_stale,
        windows_line_endings_do_not_make_it_stale,
        stale_ptx_does_not_stop_a_machine_that_can_compile,
        check_passes_only_while_it_is_current,
    ]
}

pub fn cases_for_any_machine() -> Vec<Trial> {
    cases![
        with_none_to_use_the_error_says_what_to_install,
        optional_ptx_is_left_out_with_the_reason,
        check_and_update_never_pass_without_compiling,
        none_embeds_nothing_and_ignores_edits,
        an_unknown_mode_is_refused,
    ]
}

#[track_caller]
fn assert_is_used(project: &Project, rustc: Rustc, mode: &str, because: &str) {
    let compiled = project.succeeds(Rustc::Real, "update");
    let built = project.succeeds(rustc, mode);
    assert_eq!(built.ptx, compiled.ptx);
    assert_eq!(built.origin, format!("checked in, because {because}"));
    let one_line = format!("warning: program@0.0.0: using the checked-in PTX, because {because}");
    assert_eq!(built.log, one_line);
}

fn it_is_used_without_rust_src(project: &Project) {
    assert_is_used(project, Rustc::WithoutRustSrc, "", "rust-src is not installed");
}

fn it_is_used_under_another_rustc(project: &Project) {
    let because = format!("this is rustc 1.999.0, not rustc {}", pinned_version());
    assert_is_used(project, OTHER_RUSTC, "", &because);
}

fn it_is_used_on_request(project: &Project) {
    assert_is_used(project, Rustc::Real, "checked-in", "WARPSMITH_PTX is `checked-in`");
}

fn it_is_left_once_rust_src_is_installed(project: &Project) {
    project.succeeds(Rustc::Real, "update");
    project.succeeds(Rustc::WithoutRustSrc, "");
    touch_bare_sysroot();
    let built = project.succeeds(Rustc::Real, "");
    assert!(built.origin.starts_with("compiled from source"), "{}", built.origin);
}

/// The edit comes after a build that used the PTX, so cargo must notice it too.
#[track_caller]
fn assert_edit_makes_it_stale(project: &Project, file: &str, old: &str, new: &str) {
    project.succeeds(Rustc::Real, "update");
    project.succeeds(Rustc::WithoutRustSrc, "");
    project.replace(file, old, new);
    project.fails(Rustc::WithoutRustSrc, "", &[STALE, ADD_RUST_SRC]);
    project.fails(OTHER_RUSTC, "", &[STALE, &install_toolchain()]);
}

fn install_toolchain() -> String {
    format!("rustup toolchain install {} --component rust-src", pinned_version())
}

fn an_edit_to_a_kernel_makes_it_stale(project: &Project) {
    assert_edit_makes_it_stale(project, KERNEL_FILE, "12345", "54321");
}

fn an_edit_to_a_dependency_makes_it_stale(project: &Project) {
    assert_edit_makes_it_stale(project, LIBRARY_FILE, "even / 2", "even / 4");
}

fn an_edit_to_the_ptx_makes_it_stale(project: &Project) {
    assert_edit_makes_it_stale(project, PTX_FILE, "12345", "54321");
}

fn windows_line_endings_do_not_make_it_stale(project: &Project) {
    let compiled = project.succeeds(Rustc::Real, "update");
    for file in [KERNEL_FILE, PTX_FILE] {
        project.replace(file, "\n", "\r\n");
    }
    let built = project.succeeds(Rustc::WithoutRustSrc, "");
    assert!(built.ptx.lines().eq(compiled.ptx.lines()), "{}", built.ptx);
}

fn stale_ptx_does_not_stop_a_machine_that_can_compile(project: &Project) {
    project.succeeds(Rustc::Real, "update");
    project.replace(KERNEL_FILE, "12345", "54321");
    assert!(project.succeeds(Rustc::Real, "").ptx.contains("54321"));
    assert!(project.read(PTX_FILE).contains("12345"));
}

fn check_passes_only_while_it_is_current(project: &Project) {
    project.fails(Rustc::Real, "check", &[MISSING, UPDATE]);
    project.succeeds(Rustc::Real, "update");
    project.succeeds(Rustc::Real, "check");

    project.replace(KERNEL_FILE, "12345", "54321");
    project.fails(Rustc::Real, "check", &[STALE, UPDATE]);
    project.succeeds(Rustc::Real, "update");
    project.succeeds(Rustc::Real, "check");
    assert!(project.read(PTX_FILE).contains("54321"));
}

fn with_none_to_use_the_error_says_what_to_install(project: &Project) {
    project.fails(Rustc::WithoutRustSrc, "", &[MISSING, ADD_RUST_SRC, "scripts/install-tools"]);
    project.fails(OTHER_RUSTC, "", &[MISSING, &install_toolchain()]);
}

fn optional_ptx_is_left_out_with_the_reason(project: &Project) {
    project.replace("build.rs", ".build()", ".optional().build()");
    let built = project.succeeds(Rustc::WithoutRustSrc, "");
    assert_eq!((&*built.ptx, &*built.origin), ("", "left out, because rust-src is not installed"));
    assert!(built.log.contains("building for the emulator only"), "{}", built.log);
}

fn check_and_update_never_pass_without_compiling(project: &Project) {
    for mode in ["check", "update"] {
        project.fails(Rustc::WithoutRustSrc, mode, &["cannot compile the kernels", ADD_RUST_SRC]);
    }
}

fn none_embeds_nothing_and_ignores_edits(project: &Project) {
    let mark = r#"std::fs::write("ran", "yes").unwrap(); Builder::new"#;
    project.replace("build.rs", "Builder::new", mark);
    let built = project.succeeds(Rustc::Real, "none");
    assert_eq!(built.origin, "left out, because WARPSMITH_PTX is `none`");
    assert_eq!((&*built.ptx, &*built.log), ("", ""));

    project.replace("ran", "yes", "no");
    project.replace(KERNEL_FILE, "12345", "54321");
    project.succeeds(Rustc::Real, "none");
    assert_eq!(project.read("ran"), "no");
}

fn an_unknown_mode_is_refused(project: &Project) {
    project.fails(Rustc::Real, "updte", &["WARPSMITH_PTX is `updte`", "help: use `update`"]);
}

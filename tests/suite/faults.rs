//! That a broken kernel gives an error that says where.

use std::env;
use std::process::Command;

use warpsmith_device::kernel::Arch;
use warpsmith_device::{Dim3, Launch, kernel};
use warpsmith_runtime::{Cause, Device, Error, Result, Witness};
use warpsmith_test_kernels::broken::{self, asserts, overruns_a_view};

use crate::harness::{On, Suite, cases};

const TWO_BLOCKS: Launch = Launch { grid: Dim3::x(2), block: Dim3::x(32) };

pub fn register(suite: &mut Suite) {
    cases!(suite, On::BothUnchecked;
        a_panic_in_a_view_names_its_line,
        a_panic_in_an_assertion_names_its_line,
    );
    cases!(suite, On::Gpu;
        rejected_ptx_comes_with_the_drivers_log,
        a_namesake_from_another_crate_is_refused,
    );
}

/// A panic on the GPU ends the context, and every other test in it. So there the test `name` is
/// run again, alone, in a process of its own.
fn in_own_context(device: &Device, name: &str, case: impl FnOnce()) {
    const IS_ALONE: &str = "WARPSMITH_TEST_IS_ALONE";
    if device.gpu_info().is_none() || env::var_os(IS_ALONE).is_some() {
        return case();
    }
    let mut command = Command::new(env::current_exe().unwrap());
    let output =
        command.args(["--exact", &format!("gpu::{name}")]).env(IS_ALONE, "1").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
}

#[track_caller]
fn fault_at(line: u32, device: &Device, launched: Result<()>) -> (Cause, Witness) {
    let outcome = launched.and_then(|()| device.synchronize());
    let Err(Error::Fault(mut fault)) = outcome else { panic!("{outcome:?}") };
    let witness = fault.witnesses.remove(0);
    let at = witness.at.as_ref().map(ToString::to_string);
    assert_eq!(at, Some(format!("tests/kernels/src/broken.rs:{line}")));
    (fault.cause, witness)
}

fn a_panic_in_a_view_names_its_line(device: &Device) {
    in_own_context(device, "a_panic_in_a_view_names_its_line", || {
        let mut out = device.alloc(63).unwrap();
        let launched = device.launch::<overruns_a_view>(TWO_BLOCKS, (&mut out,));
        let (cause, witness) = fault_at(broken::OVERRUN_LINE, device, launched);
        assert!(matches!(cause, Cause::OutOfBounds { index: 63, len: 63, .. }), "{cause}");
        assert_eq!((witness.block, witness.thread), ([1, 0, 0], [31, 0, 0]));
    });
}

fn a_panic_in_an_assertion_names_its_line(device: &Device) {
    in_own_context(device, "a_panic_in_an_assertion_names_its_line", || {
        device.launch::<asserts>(TWO_BLOCKS, (1.0,)).and_then(|()| device.synchronize()).unwrap();
        let (cause, _) =
            fault_at(broken::ASSERTION_LINE, device, device.launch::<asserts>(TWO_BLOCKS, (-1.0,)));
        assert_eq!(cause, Cause::Panic("x must not be negative".into()));
    });
}

fn rejected_ptx_comes_with_the_drivers_log(device: &Device) {
    let header = |version| format!(".version {version}\n.target sm_75\n.address_size 64\n");
    let misspelt = header("6.3") + ".visible .entry broken() { frobnicate; }\n";
    for (ptx, in_log) in [(misspelt, "frobnicate"), (header("99.0"), "version")] {
        // SAFETY: nothing of it is launched.
        let error = unsafe { device.with_foreign_ptx(Arch::Sm75, &ptx) }.unwrap().err().unwrap();
        assert!(
            matches!(&error, Error::PtxRejected { log, .. } if log.contains(in_log)),
            "{error}"
        );
    }
}

fn a_namesake_from_another_crate_is_refused(device: &Device) {
    /// No build script compiles it, and the real one would take its argument for an address.
    #[kernel]
    fn overruns_a_view(_x: u64) {}

    let mut out = device.alloc(64).unwrap();
    device.launch::<broken::overruns_a_view>(TWO_BLOCKS, (&mut out,)).unwrap();
    let outcome = device.launch::<overruns_a_view>(TWO_BLOCKS, (1,));
    assert!(matches!(outcome, Err(Error::NoPtx { kernel: "overruns_a_view", .. })), "{outcome:?}");
}

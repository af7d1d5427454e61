//! That a broken kernel gives an error that says where.

use std::env;
use std::process::Command;

use warpsmith_device::kernel::Arch;
use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::{Cause, Device, Error, Fault, Result};
use warpsmith_test_kernels::broken::{self, asserts, overruns_a_view, skips_a_barrier};

use crate::harness::{On, Suite, cases};

const TWO_BLOCKS: Launch = Launch { grid: Dim3::x(2), block: Dim3::x(32) };

pub fn register(suite: &mut Suite) {
    cases!(suite, On::Both; a_panic_in_a_view_names_its_line, a_panic_in_an_assertion_names_its_line);
    cases!(suite, On::Emulator; a_divergent_barrier_names_its_line);
    cases!(suite, On::Gpu; rejected_ptx_comes_with_the_drivers_log);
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
fn fault_at(line: u32, device: &Device, launched: Result<()>) -> Fault {
    let outcome = launched.and_then(|()| device.synchronize());
    let Err(Error::Fault(fault)) = outcome else { panic!("{outcome:?}") };
    assert_eq!(
        fault.at.to_string().replace('\\', "/"),
        format!("tests/kernels/src/broken.rs:{line}")
    );
    *fault
}

fn a_panic_in_a_view_names_its_line(device: &Device) {
    in_own_context(device, "a_panic_in_a_view_names_its_line", || {
        let mut out = device.alloc(63).unwrap();
        let launched = device.launch::<overruns_a_view>(TWO_BLOCKS, (&mut out,));
        let fault = fault_at(broken::OVERRUN_LINE, device, launched);
        assert_eq!(fault.cause, Cause::Panic("index 63 is out of bounds: there are 63".into()));
        assert_eq!((fault.block, fault.thread), ([1, 0, 0], [31, 0, 0]));
    });
}

fn a_panic_in_an_assertion_names_its_line(device: &Device) {
    in_own_context(device, "a_panic_in_an_assertion_names_its_line", || {
        device.launch::<asserts>(TWO_BLOCKS, (1.0,)).and_then(|()| device.synchronize()).unwrap();
        let fault =
            fault_at(broken::ASSERTION_LINE, device, device.launch::<asserts>(TWO_BLOCKS, (-1.0,)));
        assert_eq!(fault.cause, Cause::Panic("x must not be negative".into()));
    });
}

fn a_divergent_barrier_names_its_line(device: &Device) {
    device.launch::<skips_a_barrier>(TWO_BLOCKS, (32,)).unwrap();
    let fault =
        fault_at(broken::BARRIER_LINE, device, device.launch::<skips_a_barrier>(TWO_BLOCKS, (20,)));
    assert_eq!(fault.cause, Cause::DivergentBarrier { arrived: 20, expected: 32 });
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

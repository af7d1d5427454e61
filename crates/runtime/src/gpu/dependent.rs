//! Programmatic dependent launch: from Hopper on, a kernel may start while the one before it is
//! still being wound up, and wait for that on the device. That saves a microsecond a launch.
//!
//! The wait is an instruction that older cards lack, though they run the same module. So
//! `#[kernel(dependent_launch)]` leaves only a comment, which is replaced here for the cards that
//! have it. The launch call is newer than cust, so it is looked up by name.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::LazyLock;

use cust::function::Function;
use cust::stream::Stream;
use cust::sys;
use warpsmith_device::Launch;

use super::driver::driver_call;
use crate::GpuInfo;

const COMMENT: &str = "// warpsmith-dependent-launch";

/// `CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION`
const MAY_OVERLAP: c_int = 6;

/// `CUlaunchAttribute`, whose value is a union of 64 bytes.
#[repr(C, align(8))]
struct Attribute {
    id: c_int,
    padding: c_int,
    value: [c_int; 16],
}

/// `CUlaunchConfig`
#[repr(C)]
struct Config<'a> {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    stream: sys::CUstream,
    attributes: &'a Attribute,
    attribute_count: u32,
}

type Call =
    unsafe extern "system" fn(&Config, sys::CUfunction, *const *mut c_void, *mut c_void) -> c_int;

// SAFETY: that is the function's signature.
static CALL: LazyLock<Option<Call>> = LazyLock::new(|| unsafe { driver_call(c"cuLaunchKernelEx") });

/// Whether the card and the driver have dependent launches.
pub fn is_offered(gpu: &GpuInfo) -> bool {
    gpu.capability.major >= 9 && CALL.is_some()
}

/// The PTX that a card with dependent launches gets for `module`: the same, with the wait in place.
/// It is `None` if no kernel in it asks for one.
pub fn with_waits(module: &str) -> Option<String> {
    let is_below = |number: &str, least| number.parse().is_ok_and(|number: f32| number < least);
    let upgrade = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [".version", version] if is_below(version, 7.8) => ".version 7.8\n".to_owned(),
        [".target", target] if is_below(target.trim_start_matches("sm_"), 90.0) => {
            ".target sm_90\n".to_owned()
        }
        _ => line.replace(COMMENT, "griddepcontrol.wait;"),
    };
    module.contains(COMMENT).then(|| module.split_inclusive('\n').map(upgrade).collect())
}

/// Whether it has queued the launch. If not, a plain launch will do, or will name the error.
///
/// # Safety
/// As for [`Stream::launch`]. The function must be from a module [`with_waits`].
pub unsafe fn launch(
    stream: &Stream,
    function: &Function,
    (launch, shared_bytes): (Launch, u32),
    args: &[*mut c_void],
) -> bool {
    let mut may_overlap = Attribute { id: MAY_OVERLAP, padding: 0, value: [0; _] };
    may_overlap.value[0] = 1;
    let config = Config {
        grid: launch.grid.into(),
        block: launch.block.into(),
        shared_bytes,
        stream: stream.as_inner(),
        attributes: &may_overlap,
        attribute_count: 1,
    };
    // SAFETY: the caller's promise.
    CALL.is_some_and(
        |call| unsafe { call(&config, function.to_raw(), args.as_ptr(), ptr::null_mut()) } == 0,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_marked_kernel_waits_and_gets_a_target_that_can() {
        let module =
            |version, target, body| format!(".version {version}\n.target {target}\n\t{body}\n");
        let wait = "griddepcontrol.wait;";
        assert_eq!(with_waits(&module("7.0", "sm_80", "ret;")), None);
        assert_eq!(
            with_waits(&module("7.0", "sm_80", COMMENT)),
            Some(module("7.8", "sm_90", wait))
        );
        assert_eq!(
            with_waits(&module("8.0", "sm_90a", COMMENT)),
            Some(module("8.0", "sm_90a", wait))
        );
    }
}

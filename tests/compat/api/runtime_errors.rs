//! `warpsmith-runtime`: its errors, which a program can both match on and make.

use std::error;

use libtest_mimic::Trial;
use warpsmith_device::Dim3;
use warpsmith_device::kernel::Arch;
use warpsmith_runtime::{Bytes, Cause, Device, Error, Finding, NoGpu, Version, check_block};

use super::{Auto, implement};

pub fn all() -> Vec<Trial> {
    crate::trials![every_error_has_a_message_and_help, a_mistake_gives_the_same_variant]
}

implement!(Error: Auto + error::Error + From<NoGpu> + From<Box<Finding>>);
implement!(NoGpu: Auto + error::Error + Clone);

fn every_error_has_a_message_and_help() {
    let (kernel, action, arch, text) = ("kernel", "action", Arch::Sm80, || String::from("text"));
    let (has, needs) = (Version { major: 7_u32, minor: 5_u32 }, Version::from_sm(80));
    let reasons = [
        NoGpu::NoDriver,
        NoGpu::NoDevice,
        NoGpu::DriverTooOld { has, needs },
        NoGpu::DriverFailed(text()),
    ];
    assert!(reasons.iter().all(|reason| !reason.help().is_empty()));
    let errors = [
        Error::NoSuchGpu { ordinal: 1_u32, count: 1_u32 },
        Error::WrongCard { kernel, arch, gpu: text(), has },
        Error::DriverTooOldFor { kernel, needs, has },
        Error::PtxRejected { arch, reason: text(), log: text() },
        Error::NoPtx { kernel, arch },
        Error::PtxLeftOut { origin: "origin", help: "help" },
        Error::OutOfMemory { place: text(), needed: Bytes(2), free: Bytes(1) },
        Error::DriverOutOfMemory { action },
        Error::HostAllocation(Bytes(1)),
        Error::BadLaunch { kernel, reason: text() },
        Error::WrongLength { buffer: 1_usize, other: 2_u128 },
        Error::UnfitForTensorMap { rows: 1_usize, cols: 1_usize, element_bytes: 4_usize },
        Error::ForeignBuffer { kernel },
        Error::ForeignMemory,
        Error::ForeignStream { ordinal: 0_u32 },
        Error::Fault(Box::new(Finding::new(kernel, Cause::NoResources))),
        Error::Crash(text()),
        Error::Driver { action, reason: text() },
    ];
    for error in errors.into_iter().chain(reasons.map(Error::NoGpu)) {
        let help: &'static str = error.help();
        assert!(!help.is_empty() && !error.to_string().is_empty(), "{error:?}");
    }
}

fn a_mistake_gives_the_same_variant() {
    let device = Device::emulator();
    let misfit = device.upload_matrix(2, 2, &[0_u8; 3]);
    assert!(matches!(misfit, Err(Error::WrongLength { buffer: 3, other: 4 })));
    let too_many = check_block("mine", Dim3::x(2048));
    assert!(matches!(too_many, Err(Error::BadLaunch { kernel: "mine", .. })));
    let ragged = device.alloc_matrix::<f32>(8, 7).unwrap();
    let map = device.tensor_map::<f32, 8, 8, 0>(&ragged);
    assert!(matches!(map, Err(Error::UnfitForTensorMap { rows: 8, cols: 7, element_bytes: 4 })));
}

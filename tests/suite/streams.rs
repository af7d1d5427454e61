//! Streams, events and pinned memory.

use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::{Device, Error};
use warpsmith_test_kernels::recipes::smooth;

use crate::harness::{On, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, On::Both; one_stream_uploads_what_another_works_on, a_pinned_copy_must_be_as_long_as_its_buffer);
}

fn one_stream_uploads_what_another_works_on(device: &Device) {
    let (copier, len) =
        (device.new_stream().unwrap(), if device.gpu_info().is_some() { 1 << 24 } else { 600 });
    let (start, mut results) = (device.record().unwrap(), Vec::new());
    let mut input = copier.alloc_pinned::<f32>(len).unwrap();
    for value in [3.0, 6.0, 9.0] {
        input.values().unwrap().fill(value);
        let (mut x, mut out) = (copier.alloc(len).unwrap(), device.alloc(len).unwrap());
        input.upload_to(&mut x).unwrap();
        let x = x.move_to(device).unwrap();
        device.launch::<smooth>(Launch::per_element(len, Dim3::x(256)), (&x, &mut out)).unwrap();
        let mut output = device.alloc_pinned(len).unwrap();
        output.download_from(&out).unwrap();
        results.push((value, output, [x, out]));
    }
    copier.wait_for(&device.record().unwrap()).unwrap();
    let end = copier.record().unwrap();
    for (value, output, _) in &mut results {
        assert!(output.values().unwrap()[1..len - 1].iter().all(|it| it == value));
    }
    assert!(!end.time_since(&start).unwrap().is_zero() && end.is_done().unwrap());
}

fn a_pinned_copy_must_be_as_long_as_its_buffer(device: &Device) {
    let mut buffer = device.upload(&[1u8; 5]).unwrap();
    for len in [0, 6] {
        let mut pinned = device.alloc_pinned(len).unwrap();
        assert!(matches!(pinned.upload_to(&mut buffer), Err(Error::WrongLength { .. })));
        assert!(matches!(pinned.download_from(&buffer), Err(Error::WrongLength { .. })));
    }
}

//! `warpsmith`: each mistake gives the variant, and the fields, that a program matches on.

use libtest_mimic::Trial;
use warpsmith::{Cause, Device, Error, Matrix};

pub fn all() -> Vec<Trial> {
    crate::trials![
        shapes_that_do_not_fit_name_the_method_and_its_matrices,
        a_slice_of_the_wrong_length_gives_both_sizes,
        a_view_beyond_its_memory_is_a_bad_view,
        a_matrix_too_large_for_memory_gives_its_bytes,
        a_matrix_from_elsewhere_is_of_the_wrong_device,
        a_card_that_is_not_there_is_no_gpu,
        a_program_can_make_errors_of_its_own,
    ]
}

fn devices() -> [Device; 2] {
    [Device::cpu(), Device::emulator()]
}

fn zeros(device: &Device, rows: usize, cols: usize) -> Matrix {
    device.zeros(rows, cols).unwrap()
}

fn shapes_that_do_not_fit_name_the_method_and_its_matrices() {
    for device in devices() {
        let (a, mut c) = (zeros(&device, 2, 3), zeros(&device, 4, 5));
        let failures = [
            ("matmul", device.matmul(&a, &a).map(drop), vec![(2, 3), (2, 3)]),
            ("gemm", device.gemm(1.0, &a, a.t(), 0.0, &mut c), vec![(2, 3), (3, 2), (4, 5)]),
            ("saxpy", device.saxpy(1.0, &a, &mut c), vec![(2, 3), (4, 5)]),
            ("vecadd", device.vecadd(&a, &a, &mut c), vec![(2, 3), (2, 3), (4, 5)]),
            ("transpose", device.transpose(&a, &mut c), vec![(2, 3), (4, 5)]),
        ];
        for (method, result, expected) in failures {
            let Err(Error::ShapesDoNotFit { operation, sizes, .. }) = result else {
                panic!("{method}: {result:?}")
            };
            let fields: (&'static str, Vec<(usize, usize)>) = (operation, sizes);
            assert_eq!(fields, (method, expected));
        }
    }
}

fn a_slice_of_the_wrong_length_gives_both_sizes() {
    for device in devices() {
        let (mut a, mut five) = (zeros(&device, 2, 3), [0.0; 5]);
        for result in [device.upload(2, 3, &five).map(drop), a.write(&five), a.read(&mut five)] {
            let Err(Error::WrongLength { size, len, .. }) = result else { panic!("{result:?}") };
            assert_eq!((size, len), ((2_usize, 3_usize), 5_usize));
        }
    }
}

fn a_view_beyond_its_memory_is_a_bad_view() {
    let a = zeros(&Device::cpu(), 2, 3);
    for view in [a.view().block(..3, ..), a.view().strided(2, 3, 2), a.t().strided(1, 1, 1)] {
        assert!(matches!(view, Err(Error::BadView(_))), "{view:?}");
    }
}

fn a_matrix_too_large_for_memory_gives_its_bytes() {
    for device in devices() {
        let result = device.zeros::<f32>(1 << 30, 1 << 30);
        let Err(Error::OutOfMemory { needed, .. }) = result else { panic!("{result:?}") };
        assert_eq!(needed, 1_u128 << 62);
    }
}

fn a_matrix_from_elsewhere_is_of_the_wrong_device() {
    let [cpu, emulator] = devices();
    for (device, other) in [(&cpu, &emulator), (&emulator, &cpu)] {
        let result = device.sum(&zeros(other, 1, 1));
        assert!(matches!(result, Err(Error::WrongDevice)), "{result:?}");
    }
}

fn a_card_that_is_not_there_is_no_gpu() {
    let result = Device::gpu(1000_u32);
    let Err(Error::NoGpu(cause)) = result else { panic!("{result:?}") };
    let (message, cause): (_, Cause) = (cause.to_string(), cause);
    assert_eq!(Error::Device(cause).to_string(), message);
}

fn a_program_can_make_errors_of_its_own() {
    let help: &'static str = Error::WrongDevice.help();
    assert!(!help.is_empty());
    let boxed: Box<dyn std::error::Error + Send + Sync> = Error::BadView("mine".to_owned()).into();
    assert!(boxed.to_string().contains("mine") && boxed.is::<Error>());
}

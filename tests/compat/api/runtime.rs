//! `warpsmith-runtime`: buffers and launches, in the emulator.

use std::ffi::c_void;
use std::fmt::{Debug, Display};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use libtest_mimic::Trial;
use warpsmith_device::kernel::{Kernel, RawMatrix, RawVector};
use warpsmith_device::prelude::*;
use warpsmith_runtime::{Arg, Args, Buffer, Bytes, Device, DeviceMatrix, EmulatorOptions, Error};
use warpsmith_runtime::{Ptx, Result, Timing, check_block};

use super::{Auto, Threadsafe, implement};

pub fn all() -> Vec<Trial> {
    crate::trials![
        a_buffer_holds_what_was_written,
        a_matrix_holds_what_was_written,
        a_kernel_takes_twelve_numbers_or_none,
        a_kernel_takes_slices_pointers_and_arrays,
        arguments_give_their_raw_forms,
        the_emulator_obeys_its_options,
        the_emulator_has_nothing_that_only_a_card_has,
        bytes_add_up_and_print,
    ]
}

implement!(Device: Threadsafe + Clone);
implement!(EmulatorOptions: Threadsafe + Clone + Default);
implement!(Buffer<f32>, DeviceMatrix<f32>, Timing: Auto + 'static);
implement!(Bytes: Auto + Copy + Debug + Display + Ord);
implement!(Ptx: Auto + Copy + Debug);
implement!(&DeviceMatrix<f32>: Arg<Matrix<f32>> + Arg<Vector<f32>>);
implement!(&mut DeviceMatrix<f32>: Arg<MatrixMut<f32>> + Arg<VectorMut<f32>>);

fn threads(len: usize) -> Launch {
    Launch::per_element(len, Dim3::x(1))
}

fn a_buffer_holds_what_was_written() {
    let device = Device::emulator();
    let mut a: Buffer<u16> = device.alloc::<u16>(2).unwrap();
    let mut b = device.upload::<u16>(&[1, 2]).unwrap();
    assert!(a.is_on(&device) && !a.is_empty() && a.len() == 2 && a.address() != b.address());
    a.copy_from(&b).unwrap();
    b.fill(7).unwrap();
    assert_eq!([a.to_vec().unwrap(), b.to_vec().unwrap()], [[1, 2], [7, 7]]);

    let mut values = [0; 2];
    b.write(&[0x0101, 0x0202]).unwrap();
    // SAFETY: `b` outlives the alias, and nothing writes either meanwhile.
    unsafe { b.alias(0..2) }.unwrap().read(&mut values).unwrap();
    assert_eq!(values, [0x0101, 0x0202]);
    assert_eq!(b.cast::<u8>().unwrap().to_vec().unwrap(), [1, 1, 2, 2]);
    assert!(a.cast::<u64>().is_none());
}

fn a_matrix_holds_what_was_written() {
    let device = Device::emulator();
    let matrices: [Result<DeviceMatrix<u8>>; 3] = [
        device.alloc_matrix::<u8>(1, 2),
        device.upload_matrix::<u8>(1, 2, &[0, 0]),
        device.alloc(2).unwrap().into_matrix(1, 2),
    ];
    for mut matrix in matrices.map(Result::unwrap) {
        assert_eq!((matrix.rows(), matrix.cols()), (1_usize, 2_usize));
        matrix.fill(3).unwrap();
        assert_eq!(matrix.to_vec().unwrap(), [3, 3]);
        matrix.write(&[4, 5]).unwrap();
        assert_eq!(Buffer::to_vec(matrix.buffer()).unwrap(), [4, 5]);
    }
}

#[kernel]
fn numbers(
    a: u8,
    b: u16,
    c: u32,
    d: u64,
    e: usize,
    f: i8,
    g: i16,
    h: i32,
    i: i64,
    j: isize,
    k: f32,
    l: f64,
) {
    assert_eq!((a, b, c, d, e, f, g, h, i, j, k, l), (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11.0, 12.0));
}

#[kernel]
fn nothing() {}

/// The literals take their types from the kernel's parameters.
fn a_kernel_takes_twelve_numbers_or_none() {
    let device = Device::emulator();
    let run = |last| {
        device.launch::<numbers>(threads(1), (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11.0, last)).is_ok()
    };
    assert!(run(12.0) && !run(0.0));
    device.launch::<nothing>(threads(1), ()).unwrap();
}

/// # Safety
/// One thread runs it, and both pointers are to one element.
#[kernel]
unsafe fn pointers(slice: &[u32], picks: [usize; 2], from: *const u32, to: *mut u32) {
    // SAFETY: the caller's promise.
    unsafe { *to = slice[picks[0]] + slice[picks[1]] + *from }
}

fn a_kernel_takes_slices_pointers_and_arrays() {
    let device = Device::emulator();
    let (x, mut y) = (device.upload(&[1, 20, 300]).unwrap(), device.upload(&[0]).unwrap());
    // SAFETY: there is one thread, and no buffer is empty.
    let launch =
        || unsafe { device.launch_unchecked::<pointers>(threads(1), (&x, [1, 2], &x, &mut y)) };
    let timing: Timing = device.time::<Error>(launch).unwrap();
    assert!(timing.wait().unwrap() > Duration::ZERO);
    device.synchronize().unwrap();
    assert_eq!(y.to_vec().unwrap(), [321]);
}

fn arguments_give_their_raw_forms() {
    fn count<P, A: Args<P>>(arguments: A) -> usize {
        let pointers: Vec<*mut c_void> = A::pointers(&mut arguments.to_raw());
        pointers.len()
    }
    let matrix = Device::emulator().alloc_matrix::<f32>(2, 3).unwrap();
    let RawVector { address, len } = Arg::<Vector<f32>>::to_raw(&matrix.buffer());
    assert_eq!((address, len), (matrix.buffer().address(), 6));
    let RawMatrix { address, rows, cols } = Arg::<Matrix<f32>>::to_raw(&&matrix);
    assert_eq!((address, rows, cols), (matrix.buffer().address(), 2, 3));
    assert_eq!(count::<(u32, Matrix<f32>), _>((1_u32, &matrix)), 2);
}

#[kernel]
fn mark(x: VectorMut<u32>) {
    x.set(grid::col(), 1);
}

fn the_emulator_obeys_its_options() {
    let done = Arc::new(AtomicU64::new(0));
    let noted = done.clone();
    let options = EmulatorOptions::default()
        .only_blocks(&[0_u64, 2])
        .deadline(Duration::from_secs(60))
        .on_progress(move |blocks: u64, _of: u64| _ = noted.fetch_max(blocks, Ordering::Relaxed));
    let device = Device::emulator_with(options);
    let mut x = device.upload(&[0; 3]).unwrap();
    device.launch::<mark>(threads(3), (&mut x,)).unwrap();
    assert_eq!((x.to_vec().unwrap(), done.load(Ordering::Relaxed)), (vec![1, 0, 1], 2));
}

fn the_emulator_has_nothing_that_only_a_card_has() {
    let device: Device = Device::emulator().with_pool();
    device.empty_pool();
    device.compile(&[mark::INFO]).unwrap();
    check_block("mark", Dim3::x(32)).unwrap();
    assert!(device.gpu_info().is_none());
    assert_eq!(device.free_memory().unwrap(), None::<Bytes>);
    assert_eq!(device.raw_stream().unwrap(), None::<*mut c_void>);
    assert!(device.occupancy(&mark::INFO, Dim3::x(32)).unwrap().is_none());
    assert!(device.time_bus(16).unwrap().is_none());
}

fn bytes_add_up_and_print() {
    let Bytes(sum) = Bytes::of::<f32>(3_u128) + Bytes(1);
    assert_eq!(sum, 13_u128);
    assert!(Bytes(sum).to_string().starts_with("13 "));
}

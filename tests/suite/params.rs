//! That a kernel gets the very values and cells that the host passes.

use warpsmith_device::kernel::{RawStridedMatrix, RawVector};
use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::{Device, Layout};
use warpsmith_test_kernels::params::*;

use crate::harness::{On, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, On::Both;
        the_ptx_declares_the_sizes_and_alignments_of_the_host,
        bools_and_small_arrays_arrive_whole,
        padded_and_nested_structs_arrive_whole,
        thirty_two_parameters_arrive_in_order,
        a_block_is_transposed_into_a_block,
        a_stride_of_zero_broadcasts,
        a_dense_matrix_passes_for_a_strided_one,
        ranges_of_one_buffer_are_arguments_of_their_own,
    );
}

const ONE_THREAD: Launch = Launch { grid: Dim3::x(1), block: Dim3::x(1) };

fn per_cell(rows: usize, cols: usize) -> Launch {
    Launch::per_cell((rows, cols), Dim3::xy(4, 2))
}

/// The size and alignment of each `.param` of an entry point, by which the driver copies it.
fn declared(kernel: &str) -> Vec<(usize, usize)> {
    let (_, ptx) = warpsmith_test_support::PTX.modules().next().unwrap();
    let (_, entry) = ptx.split_once(&format!(".entry {kernel}(")).unwrap();
    let number = |text: &str| text.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
    let parse = |param: &str| match param.split_whitespace().collect::<Vec<_>>()[..] {
        [".param", ".align", to, ".b8", name] => {
            (number(name.split_once('[').unwrap().1), number(to))
        }
        [".param", bits, _] => (number(bits) / 8, number(bits) / 8),
        _ => panic!("`{param}` is no parameter"),
    };
    entry.split_once(')').unwrap().0.split(',').map(parse).collect()
}

fn the_ptx_declares_the_sizes_and_alignments_of_the_host(_: &Device) {
    macro_rules! passed {
        ($($raw:ty),*) => { [$((size_of::<$raw>(), align_of::<$raw>())),*] };
    }
    let small = passed![bool, [u8; 3], bool, [i16; 3], Flag, [f32; 1], [bool; 2], RawVector];
    assert_eq!(declared("echo_small"), small);
    assert_eq!(declared("echo_structs"), passed![u8, Padded, Packed, Aligned, Nested, RawVector]);
    assert_eq!(declared("copy_strided"), passed![RawStridedMatrix, bool, RawStridedMatrix]);
    assert_eq!(declared("echo_many")[..31], passed![u8, u64, u16, u32].repeat(8)[..31]);
}

fn bools_and_small_arrays_arrive_whole(device: &Device) {
    let mut out = device.alloc(12).unwrap();
    let args = (true, [2, 3, 255], false, [-5, 6, 700], Flag(true), [8.5], [false, true], &mut out);
    device.launch::<echo_small>(ONE_THREAD, args).unwrap();
    let expected = [1.0, 2.0, 3.0, 255.0, 0.0, -5.0, 6.0, 700.0, 1.0, 8.5, 0.0, 1.0];
    assert_eq!(out.to_vec().unwrap(), expected);
}

fn padded_and_nested_structs_arrive_whole(device: &Device) {
    let padded = |tag| Padded { tag, weight: f64::from(tag) + 0.1, count: -i16::from(tag) };
    let nested = Nested { flag: Flag(true), pair: [padded(3), padded(4)], bytes: [5, 6, 7] };
    let mut out = device.alloc(18).unwrap();
    let args = (9, padded(2), Packed(8, 4_000_000_001), Aligned(0.25), nested, &mut out);
    device.launch::<echo_structs>(ONE_THREAD, args).unwrap();
    let expected = [
        [2.0, 2.1, -2.0],
        [8.0, 4_000_000_001.0, 0.25],
        [3.0, 3.1, -3.0],
        [4.0, 4.1, -4.0],
        [5.0, 6.0, 7.0],
        [9.0, 1.0, 0.0],
    ];
    assert_eq!(out.to_vec().unwrap(), expected.as_flattened());
}

fn thirty_two_parameters_arrive_in_order(device: &Device) {
    let mut out = device.alloc(31).unwrap();
    #[rustfmt::skip]
    let args = (
        1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
        17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, &mut out,
    );
    device.launch::<echo_many>(ONE_THREAD, args).unwrap();
    assert_eq!(out.to_vec().unwrap(), Vec::from_iter(1..=31));
}

fn a_block_is_transposed_into_a_block(device: &Device) {
    // Both blocks start at odd elements, so on no more than two bytes.
    let from = device.upload(&Vec::from_iter(0..7 * 9)).unwrap();
    let source = Layout::row_major(7, 9).sub(1..6, 2..5).unwrap();
    let target = Layout::row_major(6, 11).sub(2..5, 3..8).unwrap();
    let cell = |index: u16| match (index / 11, index % 11) {
        (row @ 2..5, col @ 3..8) => (col - 3 + 1) * 9 + (row - 2 + 2),
        _ => 999,
    };
    for (source, transposes) in [(source, true), (source.transposed(), false)] {
        let mut to = device.upload(&[999; 6 * 11]).unwrap();
        let args = (from.strided(source).unwrap(), transposes, to.strided_mut(target).unwrap());
        device.launch::<copy_strided>(per_cell(3, 5), args).unwrap();
        assert_eq!(to.to_vec().unwrap(), Vec::from_iter((0..6 * 11).map(cell)));
    }
}

fn a_stride_of_zero_broadcasts(device: &Device) {
    let bias = device.upload(&[0.0, 10.0, 20.0, 30.0]).unwrap();
    let mut sum = device.upload_matrix(2, 3, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    let rows = Layout { offset: 1, rows: 2, cols: 3, row_stride: 0, col_stride: 1 };
    device.launch::<add_strided>(per_cell(2, 3), (bias.strided(rows).unwrap(), &mut sum)).unwrap();
    assert_eq!(sum.to_vec().unwrap(), [12.0, 24.0, 36.0, 18.0, 30.0, 42.0]);
}

fn a_dense_matrix_passes_for_a_strided_one(device: &Device) {
    let from = device.upload_matrix(2, 3, &[1, 2, 3, 4, 5, 6]).unwrap();
    let mut to = device.alloc_matrix(3, 3).unwrap();
    device.launch::<copy_strided>(per_cell(3, 3), (&from, true, &mut to)).unwrap();
    assert_eq!(to.to_vec().unwrap(), [1, 4, 0, 2, 5, 0, 3, 6, 0]);
}

fn ranges_of_one_buffer_are_arguments_of_their_own(device: &Device) {
    let whole = device.upload(&Vec::from_iter(0..24)).unwrap();
    // SAFETY: the ranges are disjoint, and `whole` is read only after the launch.
    let [from, to] = [0..8, 8..16].map(|range| unsafe { whole.alias(range) }.unwrap());
    let (from, mut to) = (from.into_matrix(2, 4).unwrap(), to.into_matrix(4, 2).unwrap());
    device.launch::<copy_strided>(per_cell(4, 2), (&from, true, &mut to)).unwrap();
    let expected = (0..8).chain([0, 4, 1, 5, 2, 6, 3, 7]).chain(16..24);
    assert_eq!(whole.to_vec().unwrap(), Vec::from_iter(expected));
}

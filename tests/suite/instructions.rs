//! That the emulator's instructions do what the hardware's do: both must give these values.

use half::{bf16, f16};
use rand::RngExt;
use warpsmith_base::Dtype;
use warpsmith_device::kernel::Arch;
use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::{Buffer, Device, DeviceMatrix, Error};
use warpsmith_test_kernels::instructions::*;

use crate::harness::{On, Suite, cases};
use crate::inputs::{in_order, rng, shape, small_integers};

pub fn register(suite: &mut Suite) {
    cases!(suite, On::Both;
        lanes_shuffle_and_vote,
        atomics_lose_nothing,
        a_float_atomic_flushes_subnormals,
        strided_reads_of_shared_memory,
    );
    cases!(suite, On::Both, Arch::Sm80;
        async_copies_land_by_groups_with_zero_fill,
        mma_multiplies_small_integers_exactly,
    );
    cases!(suite, On::Gpu, Arch::Sm90a; mma_rounds_as_the_emulator_does);
    cases!(suite, On::Both, Arch::Sm90a;
        tiles_arrive_swizzled_with_zero_fill,
        wgmma_reads_swizzled_tiles,
        a_tensor_map_needs_rows_of_whole_chunks,
    );
}

fn one_block(threads: u32) -> Launch {
    Launch { grid: Dim3::x(1), block: Dim3::x(threads) }
}

fn matrix(device: &Device, values: &[u16], cols: usize) -> DeviceMatrix<u16> {
    device.upload(values).unwrap().into_matrix(values.len() / cols, cols).unwrap()
}

fn octets(device: &Device, values: &[u16]) -> Buffer<[u32; 4]> {
    device.upload(&bytemuck::pod_collect_to_vec(values)).unwrap()
}

fn to_f16(value: &f32) -> u16 {
    f16::from_f32(*value).to_bits()
}

fn lanes_shuffle_and_vote(device: &Device) {
    for operand in [0, 1, 5, 31, 37] {
        let mut out = device.alloc_matrix(64, 8).unwrap();
        device.launch::<shuffles_and_votes>(one_block(64), (operand, &mut out)).unwrap();
        let row = |me: u32| {
            let (lane, first, by) = (me % 32, 100 + me / 32 * 32, operand % 32);
            let up = if lane >= by { lane - by } else { lane };
            let down = if lane + by < 32 { lane + by } else { lane };
            let votes = if me < 32 { [0x4924_9249, 0, 1] } else { [0x9249_2492, 1, 0] };
            [
                [by, up, down, lane ^ by].map(|source| first + source).to_vec(),
                votes.into(),
                vec![lane],
            ]
            .concat()
        };
        assert_eq!(out.buffer().to_vec().unwrap(), (0..64).flat_map(row).collect::<Vec<_>>());
    }
}

fn count(device: &Device, values: &[u32], sum: f32) -> (Vec<u32>, f32) {
    let (mut bins, mut sum) = (device.upload(&[0; BINS]).unwrap(), device.upload(&[sum]).unwrap());
    let launch = Launch { grid: Dim3::x(7), block: Dim3::x(96) };
    device
        .launch::<histogram>(launch, (&device.upload(values).unwrap(), &mut bins, &mut sum))
        .unwrap();
    (bins.to_vec().unwrap(), sum.to_vec().unwrap()[0])
}

fn atomics_lose_nothing(device: &Device) {
    let values: Vec<u32> = (0..2003).collect();
    let bins = vec![251, 251, 251, 250, 250, 250, 250, 250];
    assert_eq!(count(device, &values, 0.0), (bins, 2002.0 * 2003.0 / 2.0));
}

fn a_float_atomic_flushes_subnormals(device: &Device) {
    assert_eq!(count(device, &[0], 1e-40).1, 0.0);
}

/// Under Nsight Compute, this also gives the bank conflicts that docs/emulator.md compares.
fn strided_reads_of_shared_memory(device: &Device) {
    macro_rules! check {
        ($($kernel:ident)*) => {$(
            for stride in [0, 1, 2, 3, 4, 8, 16, 32, 33] {
                let mut out = device.alloc(32).unwrap();
                device.launch::<$kernel>(one_block(32), (stride, &mut out)).unwrap();
                let read = out.to_vec().unwrap();
                assert!((0..32).all(|lane| read[lane][0] as usize == lane * stride));
            }
        )*};
    }
    check!(strides_over_words strides_over_pairs strides_over_quads);
}

fn async_copies_land_by_groups_with_zero_fill(device: &Device) {
    let (from, mut to) =
        (device.upload(&Vec::from_iter(1..=100)).unwrap(), device.alloc(160).unwrap());
    device.launch::<reverses_through_async_copies>(one_block(32), (&from, &mut to)).unwrap();
    let value = |index: u32| if index < 100 { index + 1 } else { 0 };
    let quads = (0..32).rev().flat_map(|quad| (0..4).map(move |i| value(4 * quad + i)));
    let singles = (0..32).rev().map(|quad| value(4 * quad + 1));
    assert_eq!(to.to_vec().unwrap(), quads.chain(singles).collect::<Vec<_>>());
}

fn mma(device: &Device, [a, b]: [&[f32]; 2], is_bf16: bool) -> Vec<f32> {
    let narrow = |x: &f32| if is_bf16 { bf16::from_f32(*x).to_bits() } else { to_f16(x) };
    let [a, b] = [a, b].map(|values| octets(device, &Vec::from_iter(values.iter().map(narrow))));
    let mut c = device.alloc_matrix(16, 16).unwrap();
    device
        .launch::<multiplies_with_mma>(one_block(32), (&a, &b, u32::from(is_bf16), &mut c))
        .unwrap();
    c.buffer().to_vec().unwrap()
}

fn mma_multiplies_small_integers_exactly(device: &Device) {
    let workload = small_integers(shape(16, 16, 16), Dtype::F32);
    for is_bf16 in [false, true] {
        let inputs = workload.inputs().each_ref().map(|input| input.values());
        assert_eq!(mma(device, inputs, is_bf16), in_order(&workload).values());
    }
}

/// Other generations of tensor cores keep other bits.
fn mma_rounds_as_the_emulator_does(device: &Device) {
    let mut rng = rng();
    let [a, b] = [(); 2].map(|()| [(); 256].map(|()| rng.random_range(-3.0..3f32).powi(5)));
    for is_bf16 in [false, true] {
        assert_eq!(mma(device, [&a, &b], is_bf16), mma(&Device::emulator(), [&a, &b], is_bf16));
    }
}

fn tiles_arrive_swizzled_with_zero_fill(device: &Device) {
    let (rows, cols) = (21, 72);
    let source = matrix(device, &Vec::from_iter(1..=(rows * cols) as u16), cols as usize);
    // `mask` gives, for a row of the tile, what its chunks' numbers are XORed with.
    let expected = |(top, left): (i32, i32), width: i32, mask: fn(i32) -> i32| -> Vec<u16> {
        let cell = |nth: i32| {
            let (row, col) = (top + nth / width, left + ((nth % width) ^ (8 * mask(nth / width))));
            if (0..rows).contains(&row) && (0..cols).contains(&col) {
                (row * cols + col + 1) as u16
            } else {
                0
            }
        };
        (0..TILE_ROWS as i32 * width).map(cell).collect()
    };
    macro_rules! check {
        ($($kernel:ident: $width:literal, $mask:expr;)*) => {$(
            for (top, left) in [(0, 0), (2, 8), (13, 64), (-3, -8), (40, 0)] {
                let map = device.tensor_map(&source).unwrap();
                let mut out = device.alloc(TILE_ROWS * $width).unwrap();
                device.launch::<$kernel>(one_block(32), (&map, top, left, &mut out)).unwrap();
                assert_eq!(out.to_vec().unwrap(), expected((top, left), $width, $mask), "{top} {left}");
            }
        )*};
    }
    check! {
        copies_a_tile: 24, |_| 0;
        copies_a_tile_in_32s: 16, |row| row / 4 % 2;
        copies_a_tile_in_64s: 32, |row| row / 2 % 4;
        copies_a_tile_in_128s: 64, |row| row % 8;
    }
}

fn wgmma_reads_swizzled_tiles(device: &Device) {
    macro_rules! check {
        ($($kernel:ident: $k:literal;)*) => {$(
            // B is short of the tile's 128 columns, which the copy fills with zeros.
            let workload = small_integers(shape(64, 100, $k), Dtype::F32);
            let [a, b] = workload.inputs();
            let a = octets(device, &Vec::from_iter(a.values().iter().map(to_f16)));
            let transposed = (0..100 * $k).map(|i| to_f16(&b[(i % $k, i / $k)]));
            let b = matrix(device, &Vec::from_iter(transposed), $k);
            let (map, mut c) = (device.tensor_map(&b).unwrap(), device.alloc_matrix(64, 100).unwrap());
            device.launch::<$kernel>(one_block(128), (&a, &map, &mut c)).unwrap();
            assert_eq!(c.buffer().to_vec().unwrap(), in_order(&workload).values(), "k = {}", $k);
        )*};
    }
    check! {
        multiplies_in_32s: 16;
        multiplies_in_64s: 32;
        multiplies_in_128s: 64;
    }
}

fn a_tensor_map_needs_rows_of_whole_chunks(device: &Device) {
    let error = device.tensor_map::<_, 8, 8, 0>(&matrix(device, &[0; 36], 9)).err();
    assert!(matches!(error, Some(Error::UnfitForTensorMap { rows: 4, cols: 9, .. })), "{error:?}");
}

//! `warpsmith-device`: what a kernel for any card uses. Its assertions run in the emulator.

use std::fmt::{Debug, Display};

use libtest_mimic::Trial;
use warpsmith_device::kernel::{Arch, Kernel, KernelInfo, Param, RawMatrix, RawTensorMap};
use warpsmith_device::kernel::{RawVector, SafeKernel, SharedParam, SharedVariable};
use warpsmith_device::prelude::{Dim3, GpuFloat, Launch, Matrix, MatrixMut, SharedArray};
use warpsmith_device::prelude::{SharedTile, Vector, VectorMut, fma, grid, kernel, thread, warp};
use warpsmith_device::{Access, Bf16, F16, Half, Line, MatrixView, Pod, ReadOnly, ReadWrite};
use warpsmith_device::{SharedPlace, VectorView, math, pin};
use warpsmith_runtime::Device;

use super::{Auto, implement};

pub fn all() -> Vec<Trial> {
    crate::trials![
        a_thread_knows_its_place,
        vectors_are_read_and_written,
        matrices_are_read_and_written,
        shared_memory_is_read_and_written,
        a_warp_works_together,
        a_kernel_describes_itself,
        a_launch_covers_its_work,
        floats_have_their_functions,
    ]
}

implement!(Dim3: Auto + Copy + Debug + Display + Eq + Into<[u32; 3]>);
implement!(Launch, Arch, thread::UVec2: Auto + Copy + Debug + Eq);
implement!(KernelInfo, SharedVariable, RawVector, RawMatrix, RawTensorMap: Auto + Copy + Debug);
implement!(F16, Bf16: Auto + Debug + Half + Pod);
implement!(ReadOnly, ReadWrite: Auto + Access);
implement!(Vector<f32>, VectorMut<u8>, VectorView<f64, ReadOnly>: Copy + Param<Raw = RawVector>);
implement!(Matrix<f32>, MatrixMut<u8>, MatrixView<F16, ReadWrite>: Copy + Param<Raw = RawMatrix>);
implement!(SharedArray<f32, 1>, SharedTile<f32, 1, 1>: Copy + SharedParam);
implement!((SharedArray<f32, 1>, u32), (SharedTile<f32, 1, 1>, usize, usize): SharedPlace);
implement!(Line<f32, ReadOnly>: Clone + Iterator<Item = f32>);

// All but `fma` of the prelude is at the root too.
#[allow(unused_imports)]
use warpsmith_device::{
    Dim3 as _, GpuFloat as _, Launch as _, Matrix as _, MatrixMut as _, SharedArray as _,
    SharedTile as _, Vector as _, VectorMut as _, grid as _, kernel as _, thread as _, warp as _,
};

const ONE_THREAD: Launch = Launch { grid: Dim3::x(1), block: Dim3 { x: 1, y: 1, z: 1 } };

#[kernel]
fn place(last: VectorMut<u32>) {
    use thread::*;
    assert_eq!(block_dim(), Dim3::xyz(block_dim_x(), block_dim_y(), block_dim_z()));
    assert_eq!(grid_dim(), Dim3::xyz(grid_dim_x(), grid_dim_y(), grid_dim_z()));
    assert_eq!(thread_idx(), Dim3::xyz(thread_idx_x(), thread_idx_y(), thread_idx_z()));
    assert_eq!(block_idx(), Dim3::xyz(block_idx_x(), block_idx_y(), block_idx_z()));
    if index_3d() == Dim3::xyz(7, 5, 0) {
        assert_eq!((index_1d(), index_2d(), index()), (7, UVec2 { x: 7, y: 5 }, 47));
        let place = [grid::row(), grid::col(), grid::block_row(), grid::block_col()];
        assert_eq!(place, [5_usize, 7, 2, 1]);
        assert!(grid::stride(20).eq([7_usize, 15]) && grid::steps(1, 6, 2).eq([1_usize, 3, 5]));
        last.set(0, pin(1));
    }
}

fn a_thread_knows_its_place() {
    let device = Device::emulator();
    let (launch, mut last) = (Launch::per_cell((6, 8), Dim3::xy(4, 2)), device.alloc(1).unwrap());
    device.launch::<place>(launch, (&mut last,)).unwrap();
    assert_eq!(last.to_vec().unwrap(), [1]);
}

#[kernel]
fn vectors(x: Vector<u32>, y: VectorMut<u32>) {
    assert_eq!((x.len(), x.is_empty(), x.get(1), x.get_or_zero(6)), (6, false, 2, 0));
    assert_eq!(x.get_run_or_zero::<4>(1), [5, 6, 0, 0]);
    assert_eq!(x.matrix(1, 1, 3).get(0, 1), 5);
    // SAFETY: `x` has six elements, and `y` eight.
    unsafe {
        assert_eq!((x.get_unchecked(5), x.get_run_unchecked::<2>(0)), (6, [1, 2]));
        assert_eq!(x.matrix_unchecked(1, 2, 1).get(1, 0), 4);
        y.set_unchecked(0, 1);
    }
    y.set(1, 2);
    y.set_if_inside(8, 9);
    y.set_run_if_inside::<2>(1, [3, 4]);
    assert_eq!([y.atomic_add(0, 10), y.atomic_max(1, 20)], [1, 2]);
    let (floats, longs) = (y.cast::<f32>(), y.cast::<u64>());
    assert_eq!([floats.atomic_add(4, 1.5), floats.atomic_swap(4, 0.0)], [0.0, 1.5]);
    assert_eq!([longs.atomic_add(3, 7 << 32 | 7), longs.atomic_get(3)], [0, 7 << 32 | 7]);
}

fn vectors_are_read_and_written() {
    let device = Device::emulator();
    let (x, mut y) = (device.upload(&[1, 2, 3, 4, 5, 6]).unwrap(), device.upload(&[0; 8]).unwrap());
    device.launch::<vectors>(ONE_THREAD, (&x, &mut y)).unwrap();
    assert_eq!(y.to_vec().unwrap(), [11, 20, 3, 4, 0, 0, 7, 7]);
}

#[kernel]
fn matrices(a: Matrix<u32>, c: MatrixMut<u32>) {
    assert_eq!((a.rows(), a.cols(), a.contains(1, 1), a.contains(2, 0)), (2, 2, true, false));
    assert_eq!((a.get(1, 0), a.get_or_zero(0, 2)), (3, 0));
    assert_eq!((a.get_run_or_zero::<2>(1, 0), a.get_down_or_zero::<3>(0, 1)), ([3, 4], [2, 4, 0]));
    assert!(a.row(0).zip(a.col(0)).eq([(1, 1), (2, 3)]));
    c.set(0, 0, 1);
    c.set_if_inside(0, 2, 9);
    c.set_run_if_inside::<2>(2, 0, [2, 3]);
    c.set_down_if_inside::<2, 3>((1, 0), 2_u16, [[4, 5], [6, 7], [9, 9]]);
}

fn matrices_are_read_and_written() {
    let device = Device::emulator();
    let a = device.upload_matrix(2, 2, &[1, 2, 3, 4]).unwrap();
    let mut c = device.upload_matrix(4, 2, &[0; 8]).unwrap();
    device.launch::<matrices>(ONE_THREAD, (&a, &mut c)).unwrap();
    assert_eq!(c.to_vec().unwrap(), [1, 0, 4, 5, 2, 3, 6, 7]);
}

#[kernel(block = Dim3::x(1), blocks_per_sm = 2)]
fn shared(
    out: VectorMut<u32>,
    #[shared] array: SharedArray<u32, 2>,
    #[shared] tile: SharedTile<u32, 3, 2>,
) {
    array.set(1, 1);
    assert_eq!([array.atomic_add(1, 2), array.atomic_max(1, 5), array.get(1)], [1, 3, 5]);
    tile.set(0, 0, 1);
    tile.set_run::<2>(1, 0, [3, 4]);
    // SAFETY: all is inside the tile, and there is one thread.
    unsafe {
        tile.set_unchecked(0, 1, 2);
        tile.set_run_unchecked::<2>(2, 0, [5, 6]);
        assert_eq!((tile.get_unchecked(1, 1), tile.get_run_unchecked::<2>(0, 0)), (4, [1, 2]));
    }
    thread::sync_threads();
    assert_eq!((tile.get(0, 1), tile.get_run::<2>(2, 0)), (2, [5, 6]));
    out.set(0, tile.cast::<u32, 1, 6>().get(0, 4));
}

fn shared_memory_is_read_and_written() {
    let device = Device::emulator();
    let mut out = device.alloc(1).unwrap();
    device.launch::<shared>(ONE_THREAD, (&mut out,)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [5]);
}

#[kernel]
fn lanes(out: VectorMut<u32>) {
    let me: u32 = warp::lane_id();
    warp::sync_warp();
    let ups_and_downs = [warp::shuffle_up(me, 1), warp::shuffle_down(me, 2)];
    let swaps = [warp::shuffle_idx(me, 9), warp::shuffle_xor(me, 1)];
    let votes = [warp::vote_any(me == 0).into(), warp::vote_all(me == 0).into()];
    let wholes = [warp::vote_ballot(me < 3), warp::reduce(me, |a, b| a + b)];
    if me == 4 {
        for (nth, pair) in [ups_and_downs, swaps, votes, wholes].into_iter().enumerate() {
            out.set_run_if_inside(nth, pair);
        }
    }
}

fn a_warp_works_together() {
    let device = Device::emulator();
    let (launch, mut out) =
        (Launch::per_element(1, Dim3::x(warp::LANES)), device.alloc(8).unwrap());
    device.launch::<lanes>(launch, (&mut out,)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [3, 6, 9, 5, 1, 0, 0b111, 496]);
}

fn a_kernel_describes_itself() {
    fn info<K: SafeKernel>() -> KernelInfo {
        let _: unsafe fn(K::Raw) = K::run_thread;
        K::INFO
    }
    implement!(matrices: Kernel<Params = (Matrix<u32>, MatrixMut<u32>), Raw = (RawMatrix, RawMatrix)>);
    let KernelInfo { name, module, arch, block, cluster, params, shared } = info::<shared>();
    assert_eq!((name, module, params), ("shared", module_path!(), &["out"][..]));
    assert_eq!((arch, block, cluster), (Arch::Sm75, Some(Dim3::x(1)), 1_u32));
    assert_eq!(const { [shared::INFO.shared_offset(1), shared::INFO.shared_bytes()] }, [128, 256]);

    type Tile = SharedTile<u32, 3, 2>;
    assert_eq!((Tile::BYTES, Tile::ELEMENT_BYTES, Tile::COLS), (24, 4, Some(2)));
    for variable in [shared[1], const { SharedVariable::of::<Tile>("tile") }] {
        let SharedVariable { name, bytes, element_bytes, cols } = variable;
        assert_eq!((name, bytes, element_bytes, cols), ("tile", 24_u32, 4_usize, Some(2_usize)));
    }
    let arches = [Arch::Sm75, Arch::Sm80, Arch::Sm90a];
    let facts = arches.map(|arch| (arch.name(), arch.min_sm(), arch.runs_on(100)));
    assert_eq!(facts, [("sm_75", 75, true), ("sm_80", 80, true), ("sm_90a", 90, false)]);
}

/// A program may make a parameter type of its own, and these are what it builds on.
fn _raw_forms(address: usize, side: usize) -> (RawVector, RawTensorMap) {
    let _: unsafe fn(RawMatrix) -> Matrix<f32> = Param::from_raw;
    let _: unsafe fn(u32) -> SharedArray<f32, 1> = SharedParam::at_offset;
    let matrix = RawMatrix { address, rows: side, cols: side };
    (RawVector { address, len: side }, RawTensorMap { descriptor: [0_u64; 16], address, matrix })
}

fn a_launch_covers_its_work() {
    let block = Dim3::xy(4, 2);
    assert_eq!(Launch::per_element(9, Dim3::x(4)).grid, Dim3::x(3));
    assert_eq!(Launch::per_cell((5, 5), block), Launch { grid: Dim3::xy(2, 3), block });
    assert_eq!(Launch::per_tile((5, 50), (8, 16), block).grid, Dim3::x(4));
    assert_eq!([const { Dim3::xyz(2, 3, 4).count() }, Launch::MAX_THREADS], [24_u64, 1024]);
    assert_eq!((Dim3::MAX_GRID.y, Dim3::MAX_BLOCK.z), (65_535, 64));
}

/// The bound picks the trait's methods over those of `std`.
fn functions<T: GpuFloat>() -> [fn(T) -> T; 23] {
    let _: [fn(T, T) -> T; 3] = [T::hypot, T::powf, T::atan2];
    let _: fn(T, T, T) -> T = T::mul_add;
    let _: fn(T, i32) -> T = T::powi;
    #[rustfmt::skip]
    let functions = [
        T::floor, T::ceil, T::trunc, T::round, T::fract, T::sqrt, T::cbrt, T::exp, T::exp2,
        T::exp_m1, T::ln, T::ln_1p, T::log2, T::log10, T::sin, T::cos, T::tan, T::asin, T::acos,
        T::atan, T::sinh, T::cosh, T::tanh,
    ];
    functions
}

#[kernel]
fn floats(x: f32) {
    for (single, double) in functions::<f32>().into_iter().zip(functions::<f64>()) {
        assert!((f64::from(single(x)) - double(x.into())).abs() < 1e-6);
    }
    assert_eq!((fma(x, 2.0, 3.0), math::fma(x, 2.0, 3.0)), (4.0_f32, 4.0_f32));
    assert_eq!(math::fma_f64(0.5, 2.0, 3.0), 4.0_f64);
    assert_eq!(math::unpack_f16(math::pack_f16([x, 2.0])), [x, 2.0]);
    assert_eq!([F16::pack([1.0, 2.0]), Bf16::pack([1.0, 2.0])], [0x4000_3c00_u32, 0x4000_3f80]);
    assert!(matches!(F16::pair([1.0, 2.0]), [F16(0x3c00_u16), F16(0x4000)]));
    assert!(matches!(Bf16::octet([1; 4]), [Bf16(1_u16), Bf16(0), ..]));
    if x.is_nan() {
        warpsmith_device::println!("{x} is no number");
    }
}

fn floats_have_their_functions() {
    let device = Device::emulator();
    device.launch::<floats>(ONE_THREAD, (0.5,)).unwrap();
    assert!(device.launch::<floats>(ONE_THREAD, (2.0,)).is_err(), "asin(2) is NaN");
}

//! `warpsmith-device`: the signatures of the instructions of Ampere and Hopper. It is only compiled.
#![allow(clippy::type_complexity, reason = "the signatures are the subject")]

use std::ops::Range;

use warpsmith_device::ampere::{self, mma};
use warpsmith_device::hopper::mbarrier::{Barrier, Barriers};
use warpsmith_device::hopper::tensor_map::TensorMap;
use warpsmith_device::hopper::wgmma::{self, Accumulator, Fragment, Octet, Operand, RowMajor};
use warpsmith_device::hopper::wgmma::{Share, WideAccumulator};
use warpsmith_device::hopper::{cluster, copy, warpgroup};
use warpsmith_device::kernel::{Arch, Kernel, Param, RawTensorMap, SharedParam};
use warpsmith_device::prelude::*;
use warpsmith_device::{Bf16, F16, SharedPlace};

use super::{Auto, implement};

type Array = SharedArray<Octet, 64>;
type Place = (Array, u32);
type Map = TensorMap<F16, 8, 64, 128>;

implement!(Barrier, Accumulator, WideAccumulator, Operand, RowMajor, Fragment: Auto + Copy);
implement!(Place: SharedPlace);
implement!(Barriers<2>: Copy + SharedParam);
implement!(Map: Copy + Param<Raw = RawTensorMap>);

#[kernel(arch = "sm_80")]
fn for_ampere() {}

#[kernel(arch = "sm_90a", block = Dim3::x(warpgroup::THREADS), cluster = 2)]
fn for_hopper() {}

const _: () = {
    assert!(matches!((for_ampere::INFO.arch, for_hopper::INFO.arch), (Arch::Sm80, Arch::Sm90a)));
    assert!(for_hopper::INFO.cluster == 2 && Map::TILE_BYTES == 1024_u32);
    assert!(matches!([mma::M, mma::N, mma::K], [16_usize, 8, 16]));
    assert!(matches!([wgmma::M, wgmma::N, wgmma::WIDE_N, wgmma::K], [64_usize, 128, 256, 16]));
    assert!(matches!((wgmma::position(0, 1), RowMajor::TILE_COLS), ((0_usize, 1_usize), 64_usize)));
};

fn _ampere() {
    let _: unsafe fn(Place, (Vector<Octet>, usize)) = ampere::copy::start::<Octet>;
    let _: unsafe fn(fn(usize) -> Place, (Matrix<f32>, usize, usize), (usize, usize)) =
        ampere::copy::start_runs::<f32, 4, Place>;
    let _: [fn(); 2] = [ampere::copy::commit, ampere::copy::wait::<0>];
    let _: [unsafe fn(Place) -> [u32; 4]; 2] = [mma::load_matrices, mma::load_matrices_transposed];
    let _: unsafe fn([u32; 4], [u32; 2], [f32; 4]) -> [f32; 4] = mma::multiply::<Bf16>;
}

fn _hopper_copies() {
    let _: unsafe fn(Place, (Vector<Octet>, Range<usize>), Barrier) = copy::to_shared::<Octet, 64>;
    let _: unsafe fn(Place, (Vector<Octet>, Range<usize>), Barrier, u32) =
        copy::to_cluster::<Octet, 64>;
    let _: unsafe fn(Map, (i32, i32), Place, Barrier) = Map::copy_tile::<Octet, 64>;
    let _: unsafe fn(Map, (i32, i32), Place, Barrier, u32) = Map::copy_tile_to_cluster::<Octet, 64>;
}

fn _hopper_synchronisation() {
    let _: unsafe fn(Barriers<2>, u32) = Barriers::init;
    let _: unsafe fn(Barriers<2>, u32) -> Barrier = Barriers::at;
    let _: unsafe fn(Barrier) = Barrier::arrive;
    let _: [unsafe fn(Barrier, u32); 2] = [Barrier::arrive_expecting, Barrier::arrive_in_block];
    let _: fn(Barrier, u32) = Barrier::wait;
    let _: fn() -> u32 = warpgroup::index;
    let _: [unsafe fn(); 3] =
        [cluster::sync, warpgroup::release_registers::<40>, warpgroup::claim_registers::<232>];
}

fn _hopper_products() {
    let _: (&Share, &[f32; 128]) = (<Accumulator>::ZERO.sums(), WideAccumulator::ZERO.sums());
    let _: (Share, Octet) = ([0.0_f32; 64], [0_u32; 4]);
    let _: fn(Array, u32, u32) -> Operand = Operand::new::<64>;
    let _: fn(Array, u32) -> Operand = Operand::swizzled::<128, 64>;
    let _: fn(Operand, u32) -> Operand = Operand::offset;
    let _: fn(Operand, usize) -> Operand = Operand::slice;
    let _: fn(Array, u32, u32) -> RowMajor = RowMajor::new::<64>;
    let _: fn(RowMajor, usize) -> RowMajor = RowMajor::slice;
    let _: unsafe fn(Operand) -> Fragment = Fragment::load;
    let _: [unsafe fn(); 2] = [wgmma::begin, wgmma::commit];
    let _: unsafe fn(&mut Accumulator, Fragment, Operand, bool) = wgmma::multiply;
    let _: unsafe fn(&mut WideAccumulator, Operand, RowMajor, bool) = wgmma::multiply_wide::<F16>;
    let _: unsafe fn(&mut Accumulator<64>) = wgmma::wait::<64>;
    let _: fn(&mut Share) = wgmma::pin;
}

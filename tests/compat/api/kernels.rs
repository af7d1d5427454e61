//! `warpsmith-kernels`: the path of each public module, kernel, constant, type and function.
//!
//! Of `matmul::split`, only what README.md does not list as gone is here.

use libtest_mimic::Trial;
use warpsmith_device::kernel::Kernel;
use warpsmith_device::{Dim3, Launch};
use warpsmith_kernels::matmul::block_sliced::{SLICING, Slices, Slicing};
use warpsmith_kernels::matmul::naive;
use warpsmith_kernels::rearrange::{Format, Layout};
use warpsmith_kernels::{
    Tiling, matmul, peaks, rearrange, saxpy, sum, transpose, vecadd, vectorized,
};
use warpsmith_runtime::Device;

pub fn all() -> Vec<Trial> {
    crate::trials![each_kernel_keeps_the_name_of_its_entry_point, a_kernel_runs_with_its_own_tiling]
}

#[allow(unused_imports)]
mod paths {
    use warpsmith_kernels::Tiling as _;
    use warpsmith_kernels::matmul::block_sliced::{
        ADDING_BLOCK as _, SLICING as _, Slices as _, Slicing as _,
    };
    use warpsmith_kernels::matmul::matvec::slicing as _;
    use warpsmith_kernels::matmul::mma::{BK as _, TILING as _};
    use warpsmith_kernels::matmul::naive::TILING as _;
    use warpsmith_kernels::matmul::narrow::SLICING as _;
    use warpsmith_kernels::matmul::parts::fetch::{Team as _, Window as _};
    use warpsmith_kernels::matmul::parts::outbox::{Outbox as _, Trays as _};
    use warpsmith_kernels::matmul::parts::pad::{BLOCK as _, padded as _};
    use warpsmith_kernels::matmul::parts::ring::{
        BLOCK as _, CONSUMERS as _, OCTETS_PER_LINE as _, Ring as _, Stage as _,
        StageBarriers as _, Stages as _,
    };
    use warpsmith_kernels::matmul::parts::tiles::{BM as _, BN as _, CLUSTER as _, Tiles as _};
    use warpsmith_kernels::matmul::pipelined::{BK as _, TILING as _};
    use warpsmith_kernels::matmul::register_tiled::{BK as _, TILING as _};
    use warpsmith_kernels::matmul::split::mma::SLICING as _;
    use warpsmith_kernels::matmul::split::prepare::launch as _;
    use warpsmith_kernels::matmul::split::repair::launch as _;
    use warpsmith_kernels::matmul::split::status::{Status as _, Verdict as _};
    use warpsmith_kernels::matmul::split::wgmma::{SLICING as _, launch as _};
    use warpsmith_kernels::matmul::tiled::{TILE as _, TILING as _};
    use warpsmith_kernels::matmul::uncoalesced::TILING as _;
    use warpsmith_kernels::matmul::vecmat::SLICING as _;
    use warpsmith_kernels::matmul::vectorized::{BK as _, TILING as _};
    use warpsmith_kernels::matmul::warp_sliced::SLICING as _;
    use warpsmith_kernels::matmul::wgmma::{BK as _, PiecesOfB as _, TilesOfA as _};
    use warpsmith_kernels::peaks::{BLOCK as _, OPERAND as _};
    use warpsmith_kernels::rearrange::{Format as _, Layout as _, TILING as _, blend as _};
    use warpsmith_kernels::saxpy::BLOCK as _;
    use warpsmith_kernels::sum::atomic::BLOCK as _;
    use warpsmith_kernels::sum::shuffle::{
        WarpSums as _, block_sum as _, launch as _, sums_of as _,
    };
    use warpsmith_kernels::sum::tree::BLOCK as _;
    use warpsmith_kernels::transpose::padded::TILING as _;
    use warpsmith_kernels::transpose::plain::TILING as _;
    use warpsmith_kernels::transpose::tiled::{TILE as _, TILING as _};
    use warpsmith_kernels::vecadd::BLOCK as _;
    use warpsmith_kernels::vectorized::{BLOCK as _, QUAD as _};
}

/// A profiler, and a program that loads the PTX by itself, go by that name.
fn each_kernel_keeps_the_name_of_its_entry_point() {
    macro_rules! check {
        ($($($part:ident)::+,)+) => {$(
            assert_eq!(Some(&<$($part)::+>::INFO.name), [$(stringify!($part)),+].last());
        )+};
    }
    check! {
        matmul::block_sliced::block_sliced,
        matmul::block_sliced::add_layers,
        matmul::matvec::matvec,
        matmul::mma::mma_f16,
        matmul::mma::mma_bf16,
        matmul::naive::naive,
        matmul::narrow::narrow,
        matmul::parts::pad::pad_f16,
        matmul::parts::pad::pad_bf16,
        matmul::pipelined::pipelined,
        matmul::register_tiled::register_tiled,
        matmul::split::mma::split_mma,
        matmul::split::prepare::split_prepare,
        matmul::split::repair::split_repair,
        matmul::split::wgmma::split_wgmma,
        matmul::tiled::tiled,
        matmul::uncoalesced::uncoalesced,
        matmul::vecmat::vecmat,
        matmul::vectorized::vectorized,
        matmul::warp_sliced::warp_sliced,
        matmul::wgmma::wgmma_f16,
        matmul::wgmma::wgmma_bf16,
        peaks::peak_f32,
        peaks::peak_f64,
        peaks::peak_mma,
        peaks::peak_wgmma,
        rearrange::rearrange,
        saxpy::saxpy,
        sum::atomic::sum_atomic,
        sum::shuffle::sum_shuffle,
        sum::tree::sum_tree,
        transpose::padded::transpose_padded,
        transpose::plain::transpose_plain,
        transpose::tiled::transpose_tiled,
        vecadd::vecadd,
        vectorized::vecadd_vectorized,
        vectorized::saxpy_vectorized,
    }
}

fn a_kernel_runs_with_its_own_tiling() {
    let device = Device::emulator();
    let a = device.upload_matrix(2, 2, &[1.0, 2.0, 3.0, 4.0]).unwrap();
    let mut c = device.alloc_matrix(2, 2).unwrap();
    device.launch::<naive::naive>(naive::TILING.launch(2, 2), (&a, &a, &mut c)).unwrap();
    assert_eq!(c.to_vec().unwrap(), [7.0, 10.0, 15.0, 22.0]);
}

fn _the_types_of_a_launch(side: usize, block: Dim3) -> (Launch, [[usize; 4]; 3]) {
    let Tiling { tile, block } = Tiling::per_cell(block);
    let Slices { count, depth } = SLICING.slices(side, side);
    let slicing = Slicing { tiling: Tiling { tile, block }, step: side, least_depth: side };
    let words = |format| Layout { start: side, strides: [side; 2], format }.to_words();
    let launch = slicing.launch(side, side, Slices { count, depth });
    (launch, [Format::F32, Format::F16, Format::Bf16].map(words))
}

//! The constants.

use warpsmith_device::kernel::Arch::{self, *};
use warpsmith_kernels::Tiling;
use warpsmith_kernels::matmul::collective::split_k::SplitK;
use warpsmith_kernels::matmul::collective::tile_shape::CLUSTER;
use warpsmith_kernels::matmul::split::{self, fused};
use warpsmith_kernels::matmul::{
    block_sliced, dots, matvec, naive, narrow, pipelined, register_tiled, strided, tiled, vecmat,
    vectorized, warp_sliced,
};

use super::model::Costs;
use super::model::Family::{self, *};

const SHARED: [f64; 6] = [3.75, 1.17, 2.29, 0.718, 1.0, 1.5];

const fn costs(
    kernel: &'static str,
    (arch, family): (Arch, Family),
    split_k: fn(usize) -> SplitK,
    own: [f64; 8],
) -> Costs {
    Costs { kernel, arch, family, split_k, own, shared: SHARED }
}

/// That of a kernel that does not split k.
const fn whole(tiling: Tiling, step: usize) -> SplitK {
    SplitK { tiling, step, least_depth: usize::MAX }
}

/// `uncoalesced` is there to be learnt from, and is never the fastest.
#[rustfmt::skip]
pub static ALL: [Costs; 20] = [
    costs("naive", (Sm75, Dense), |_| whole(naive::TILING, 1),
        [4.45, 0.081, 0.034, 0.089, 0.01, 0.079, 0.01, 1.0]),
    costs("tiled", (Sm75, Dense), |_| whole(tiled::TILING, tiled::TILE),
        [3.87, 0.074, 0.032, 0.038, 1.05, 1.46, 0.01, 1.0]),
    costs("register-tiled", (Sm75, Dense), |_| whole(register_tiled::TILING, register_tiled::BK),
        [3.27, 0.444, 1.33, 1.41, 1.21, 1.62, 0.01, 1.0]),
    costs("vectorized", (Sm75, Dense), |_| whole(vectorized::TILING, vectorized::BK),
        [3.68, 1.16, 0.587, 6.64, 0.929, 1.42, 0.01, 1.0]),
    costs("pipelined", (Sm80, Dense), |_| whole(pipelined::TILING, pipelined::BK),
        [2.95, 4.44, 0.001, 9.88, 1.4, 1.37, 0.01, 1.0]),
    costs("block-sliced", (Sm80, Dense), |_| block_sliced::SPLIT_K,
        [3.34, 4.5, 0.156, 10.3, 1.4, 1.37, 0.01, 1.0]),
    costs("warp-sliced", (Sm80, Dense), |_| warp_sliced::SPLIT_K,
        [3.41, 1.95, 0.065, 0.321, 0.859, 0.907, 0.01, 1.0]),
    costs("narrow", (Sm80, Dense), |_| narrow::SPLIT_K,
        [4.21, 1.04, 0.001, 2.37, 0.865, 0.986, 0.01, 1.0]),
    costs("matvec", (Sm80, Dense), matvec::split_k,
        [3.66, 0.098, 0.255, 0.27, 0.197, 0.562, 0.01, 1.0]),
    costs("vecmat", (Sm80, Dense), |_| vecmat::SPLIT_K,
        [2.88, 0.001, 0.396, 0.788, 2.21, 2.33, 0.01, 1.0]),
    costs("strided", (Sm75, Tiled), |_| strided::SQUARE,
        [4.0, 2.0, 0.5, 6.0, 1.0, 1.5, 0.01, 1.4]),
    costs("strided", (Sm80, Tiled), |_| strided::WIDE,
        [4.0, 4.5, 0.156, 10.3, 1.45, 1.45, 0.01, 1.4]),
    costs("strided", (Sm80, Tiled), |_| strided::NARROW,
        [4.5, 1.1, 0.1, 2.4, 0.9, 1.0, 0.01, 1.4]),
    costs("dots", (Sm75, Dots), |_| dots::SPLIT_K,
        [4.0, 0.1, 0.01, 0.01, 0.2, 0.6, 0.01, 1.4]),
    costs("split-mma", (Sm80, Packed(1)), |_| split::mma::SPLIT_K,
        [12.4, 0.975, 2.7, 10.9, 1.09, 1.2, 0.01, 1.0]),
    costs("split-wgmma", (Sm90a, Packed(CLUSTER)), |_| split::wgmma::SPLIT_K,
        [16.0, 1.55, 2.54, 6.03, 1.0, 0.91, 0.01, 1.0]),
    costs("split-wgmma", (Sm90a, Packed(CLUSTER)), |_| split::wgmma::SQUARE,
        [16.0, 1.0, 1.3, 3.0, 0.55, 0.5, 0.01, 1.0]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::LARGE.0,
        [5.0, 0.5, 1.0, 2.0, 1.0, 1.0, 0.2, 1.4]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::NARROW.0,
        [5.0, 0.5, 0.5, 1.0, 0.55, 0.55, 0.2, 1.4]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::SMALL.0,
        [5.0, 0.3, 0.3, 0.5, 0.35, 0.5, 0.2, 1.4]),
];

//! The constants.

use warpsmith_device::kernel::Arch::{self, *};
use warpsmith_kernels::Tiling;
use warpsmith_kernels::matmul::collective::split_k::SplitK;
use warpsmith_kernels::matmul::collective::tile_shape::{BLOCK, BM, BN, CLUSTER};
use warpsmith_kernels::matmul::split::{self, fused};
use warpsmith_kernels::matmul::{
    block_sliced, dmma, dots, matvec, naive, narrow, ozaki, patches, pipelined, register_tiled,
    strided, tiled, vecmat, vectorized, warp_sliced,
};

use super::model::Costs;
use super::model::Family::{self, *};

const SHARED: [f64; 8] = [2.09, 0.514, 2.78, 0.212, 2.6, 0.683, 16.0, 2.15];

const fn costs(
    kernel: &'static str,
    (arch, family): (Arch, Family),
    split_k: fn(usize) -> SplitK,
    own: [f64; 9],
) -> Costs {
    Costs { kernel, arch, family, split_k, own, shared: SHARED }
}

/// That of a kernel that does not split k.
const fn whole(tiling: Tiling, step: usize) -> SplitK {
    SplitK { tiling, step, least_depth: usize::MAX }
}

/// `uncoalesced` is there to be learnt from, and is never the fastest.
#[rustfmt::skip]
pub static OF_F32: [Costs; 22] = [
    costs("naive", (Sm75, Dense), |_| whole(naive::TILING, 1),
        [4.66, 0.055, 0.045, 0.09, 0.011, 0.078, 0.212, 0.075, 3.49]),
    costs("tiled", (Sm75, Dense), |_| whole(tiled::TILING, tiled::TILE),
        [4.57, 0.123, 0.088, 0.048, 1.05, 1.41, 0.001, 0.025, 0.002]),
    costs("register-tiled", (Sm75, Dense), |_| whole(register_tiled::TILING, register_tiled::BK),
        [5.29, 0.214, 1.02, 1.22, 0.911, 1.18, 0.001, 0.612, 1.45]),
    costs("vectorized", (Sm75, Dense), |_| whole(vectorized::TILING, vectorized::BK),
        [4.91, 1.13, 0.001, 7.78, 0.946, 1.45, 0.081, 0.001, 1.79]),
    costs("pipelined", (Sm80, Dense), |_| whole(pipelined::TILING, pipelined::BK),
        [11.1, 4.32, 0.001, 8.47, 1.38, 0.76, 0.001, 0.001, 1.4]),
    costs("block-sliced", (Sm80, Dense), |_| block_sliced::SPLIT_K,
        [11.0, 4.41, 0.001, 8.99, 1.37, 1.3, 0.033, 0.01, 1.68]),
    costs("warp-sliced", (Sm80, Dense), |_| warp_sliced::SPLIT_K,
        [4.21, 2.17, 0.237, 0.351, 0.806, 0.827, 0.12, 0.001, 0.684]),
    costs("narrow", (Sm80, Dense), |_| narrow::SPLIT_K,
        [5.34, 1.01, 0.001, 2.49, 0.838, 0.944, 0.023, 0.001, 1.46]),
    costs("matvec", (Sm75, Dense), matvec::split_k,
        [5.05, 0.005, 0.331, 0.312, 0.174, 0.606, 0.1, 0.001, 1.37]),
    costs("vecmat", (Sm75, Dense), |_| vecmat::SPLIT_K,
        [3.31, 0.493, 0.001, 1.79, 2.41, 2.41, 0.001, 0.004, 1.44]),
    costs("strided", (Sm75, Tiled), |_| strided::SQUARE,
        [6.61, 2.25, 0.811, 5.19, 1.24, 0.75, 0.04, 0.001, 1.4]),
    costs("strided", (Sm80, Tiled), |_| strided::WIDE,
        [11.3, 5.01, 1.94, 8.3, 1.49, 1.53, 0.001, 0.001, 0.001]),
    costs("strided", (Sm80, Tiled), |_| strided::NARROW,
        [6.92, 0.939, 0.134, 5.53, 0.939, 1.02, 0.076, 0.001, 1.47]),
    costs("strided", (Sm80, Tiled), |_| warp_sliced::SPLIT_K,
        [6.14, 2.56, 0.352, 0.743, 0.9, 0.899, 0.099, 0.001, 0.001]),
    costs("patches", (Sm75, Patches), |_| patches::SPLIT_K,
        [5.74, 0.001, 0.001, 0.173, 0.153, 0.558, 0.827, 0.001, 2.08]),
    costs("dots", (Sm75, Dots), |_| dots::SPLIT_K,
        [6.0, 0.242, 0.084, 0.001, 0.23, 0.635, 0.068, 0.001, 1.27]),
    costs("split-mma", (Sm80, Packed(1)), |_| split::mma::SPLIT_K,
        [16.6, 2.86, 1.18, 3.83, 0.988, 0.988, 0.05, 0.014, 1.08]),
    costs("split-wgmma", (Sm90a, Packed(CLUSTER)), |_| split::wgmma::SPLIT_K,
        [24.1, 3.06, 2.28, 3.63, 0.903, 0.864, 0.039, 0.001, 0.944]),
    costs("split-wgmma", (Sm90a, Packed(CLUSTER)), |_| split::wgmma::SQUARE,
        [21.4, 2.53, 0.757, 0.001, 0.511, 0.475, 0.023, 0.028, 1.17]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::LARGE.0,
        [8.38, 2.91, 0.996, 2.81, 1.4, 1.0, 0.211, 0.076, 1.36]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::NARROW.0,
        [7.05, 1.92, 0.001, 0.464, 0.956, 0.55, 0.37, 0.037, 0.001]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::SMALL.0,
        [8.68, 0.576, 0.001, 0.382, 0.622, 0.5, 0.331, 0.027, 1.51]),
];

const SHARED_BY_F64: [f64; 8] = [2.71, 0.94, 10.1, 0.001, 0.001, 0.001, 8.93, 3.44];

const fn of_f64(
    kernel: &'static str,
    kind: (Arch, Family),
    split_k: fn(usize) -> SplitK,
    own: [f64; 9],
) -> Costs {
    Costs { shared: SHARED_BY_F64, ..costs(kernel, kind, split_k, own) }
}

/// Fitted on an H200. The first tile of `dmma` is for Ampere, whose instruction has half the speed there.
#[rustfmt::skip]
pub static OF_F64: [Costs; 7] = [
    of_f64("dots", (Sm75, Dots), |_| dots::SPLIT_K,
        [5.53, 0.393, 0.07, 0.068, 0.383, 0.704, 0.001, 0.001, 2.0]),
    of_f64("strided", (Sm75, Tiled), |_| strided::OF_F64,
        [5.93, 1.26, 1.05, 5.91, 1.61, 1.4, 0.058, 0.104, 5.07]),
    of_f64("dmma", (Sm80, Tiled), |_| dmma::FOR_AMPERE,
        [4.94, 2.47, 0.855, 2.0, 1.07, 1.03, 0.011, 0.003, 1.79]),
    of_f64("dmma", (Sm90a, Tiled), |_| dmma::LARGE,
        [4.92, 3.98, 1.99, 7.46, 1.11, 1.11, 0.019, 0.002, 0.001]),
    of_f64("dmma", (Sm90a, Tiled), |_| dmma::SMALL,
        [5.74, 1.02, 0.399, 1.22, 0.374, 0.225, 0.041, 0.001, 0.001]),
    of_f64("dmma", (Sm90a, Tiled), |_| dmma::TINY,
        [5.33, 0.608, 0.001, 0.106, 0.18, 0.244, 0.034, 0.001, 0.678]),
    of_f64("ozaki", (Sm90a, Planes), |_| whole(Tiling { tile: (BM, BN), block: BLOCK }, ozaki::layout::STEP),
        [42.3, 3.69, 1.5, 1.4, 0.642, 3.71, 0.008, 0.011, 0.001]),
];

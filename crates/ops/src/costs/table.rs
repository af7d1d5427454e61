//! The constants.

use warpsmith_device::kernel::Arch::{self, *};
use warpsmith_kernels::Tiling;
use warpsmith_kernels::matmul::collective::split_k::SplitK;
use warpsmith_kernels::matmul::collective::tile_shape::CLUSTER;
use warpsmith_kernels::matmul::split::{self, fused};
use warpsmith_kernels::matmul::{
    block_sliced, dots, matvec, naive, narrow, patches, pipelined, register_tiled, strided, tiled,
    vecmat, vectorized, warp_sliced,
};

use super::model::Costs;
use super::model::Family::{self, *};

const SHARED: [f64; 6] = [2.29, 0.763, 3.1, 0.284, 2.49, 1.67];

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
pub static ALL: [Costs; 21] = [
    costs("naive", (Sm75, Dense), |_| whole(naive::TILING, 1),
        [4.57, 0.07, 0.034, 0.064, 0.012, 0.082, 0.001, 3.45]),
    costs("tiled", (Sm75, Dense), |_| whole(tiled::TILING, tiled::TILE),
        [4.67, 0.111, 0.038, 0.001, 1.08, 1.38, 0.001, 0.002]),
    costs("register-tiled", (Sm75, Dense), |_| whole(register_tiled::TILING, register_tiled::BK),
        [4.85, 0.209, 1.61, 0.904, 1.14, 1.48, 0.001, 1.53]),
    costs("vectorized", (Sm75, Dense), |_| whole(vectorized::TILING, vectorized::BK),
        [4.86, 1.26, 0.001, 6.49, 0.896, 1.43, 0.028, 2.0]),
    costs("pipelined", (Sm80, Dense), |_| whole(pipelined::TILING, pipelined::BK),
        [5.22, 4.2, 0.001, 0.001, 1.4, 1.52, 0.621, 2.22]),
    costs("block-sliced", (Sm80, Dense), |_| block_sliced::SPLIT_K,
        [5.83, 4.78, 0.001, 6.5, 1.35, 1.3, 0.145, 2.13]),
    costs("warp-sliced", (Sm80, Dense), |_| warp_sliced::SPLIT_K,
        [4.05, 2.07, 0.22, 0.412, 0.827, 0.84, 0.102, 0.001]),
    costs("narrow", (Sm80, Dense), |_| narrow::SPLIT_K,
        [4.97, 1.06, 0.001, 2.26, 0.868, 0.94, 0.036, 1.69]),
    costs("matvec", (Sm80, Dense), matvec::split_k,
        [4.65, 0.102, 0.246, 0.244, 0.18, 0.606, 0.028, 1.37]),
    costs("vecmat", (Sm80, Dense), |_| vecmat::SPLIT_K,
        [3.16, 0.434, 0.001, 1.97, 2.42, 2.41, 0.001, 1.44]),
    costs("strided", (Sm75, Tiled), |_| strided::SQUARE,
        [9.98, 2.5, 0.411, 4.07, 1.26, 0.75, 0.064, 1.75]),
    costs("strided", (Sm80, Tiled), |_| strided::WIDE,
        [12.4, 4.18, 1.72, 8.48, 1.48, 1.49, 0.078, 1.6]),
    costs("strided", (Sm80, Tiled), |_| strided::NARROW,
        [5.81, 0.974, 0.001, 3.27, 0.973, 1.04, 0.179, 1.66]),
    costs("patches", (Sm75, Patches), |_| patches::SPLIT_K,
        [4.0, 0.1, 0.05, 0.1, 0.08, 0.4, 0.5, 1.4]),
    costs("dots", (Sm75, Dots), |_| dots::SPLIT_K,
        [5.56, 0.361, 0.01, 0.001, 0.224, 0.617, 0.024, 1.3]),
    costs("split-mma", (Sm80, Packed(1)), |_| split::mma::SPLIT_K,
        [17.6, 3.79, 0.001, 4.66, 1.15, 1.16, 0.042, 1.34]),
    costs("split-wgmma", (Sm90a, Packed(CLUSTER)), |_| split::wgmma::SPLIT_K,
        [25.8, 4.3, 2.03, 2.1, 0.914, 0.91, 0.022, 0.524]),
    costs("split-wgmma", (Sm90a, Packed(CLUSTER)), |_| split::wgmma::SQUARE,
        [23.0, 2.66, 0.001, 0.287, 0.509, 0.5, 0.014, 1.05]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::LARGE.0,
        [8.07, 2.86, 1.13, 8.04, 1.52, 1.0, 0.106, 0.454]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::NARROW.0,
        [6.82, 1.68, 0.357, 1.46, 1.02, 0.55, 0.227, 0.729]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::SMALL.0,
        [8.41, 0.652, 0.053, 0.851, 0.652, 0.5, 0.249, 1.15]),
];

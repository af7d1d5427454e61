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

const SHARED: [f64; 7] = [2.54, 0.615, 3.12, 0.197, 2.7, 5.0, 1.67];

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
pub static ALL: [Costs; 22] = [
    costs("naive", (Sm75, Dense), |_| whole(naive::TILING, 1),
        [4.59, 0.07, 0.043, 0.001, 0.01, 0.085, 0.068, 0.01, 3.95]),
    costs("tiled", (Sm75, Dense), |_| whole(tiled::TILING, tiled::TILE),
        [4.33, 0.068, 0.182, 0.001, 1.09, 1.51, 0.001, 0.01, 0.001]),
    costs("register-tiled", (Sm75, Dense), |_| whole(register_tiled::TILING, register_tiled::BK),
        [5.22, 0.001, 0.618, 0.182, 1.37, 1.58, 0.001, 0.01, 1.64]),
    costs("vectorized", (Sm75, Dense), |_| whole(vectorized::TILING, vectorized::BK),
        [5.03, 0.866, 0.001, 7.13, 0.965, 1.49, 0.094, 0.01, 1.94]),
    costs("pipelined", (Sm80, Dense), |_| whole(pipelined::TILING, pipelined::BK),
        [5.78, 4.06, 0.001, 9.77, 1.39, 0.76, 0.005, 0.01, 1.89]),
    costs("block-sliced", (Sm80, Dense), |_| block_sliced::SPLIT_K,
        [5.62, 4.5, 0.802, 9.2, 1.36, 1.37, 0.067, 0.01, 1.59]),
    costs("warp-sliced", (Sm80, Dense), |_| warp_sliced::SPLIT_K,
        [3.86, 2.26, 0.232, 0.382, 0.831, 0.844, 0.093, 0.01, 0.001]),
    costs("narrow", (Sm80, Dense), |_| narrow::SPLIT_K,
        [5.02, 0.997, 0.001, 2.43, 0.859, 0.949, 0.021, 0.01, 1.65]),
    costs("matvec", (Sm75, Dense), matvec::split_k,
        [4.98, 0.001, 0.336, 0.347, 0.176, 0.615, 0.023, 0.01, 1.38]),
    costs("vecmat", (Sm75, Dense), |_| vecmat::SPLIT_K,
        [3.33, 0.361, 0.001, 2.17, 2.46, 2.41, 0.001, 0.01, 1.44]),
    costs("strided", (Sm75, Tiled), |_| strided::SQUARE,
        [9.49, 2.65, 0.575, 3.82, 1.28, 0.75, 0.001, 0.01, 0.001]),
    costs("strided", (Sm80, Tiled), |_| strided::WIDE,
        [11.2, 3.71, 2.99, 8.72, 1.48, 1.52, 0.094, 0.01, 1.15]),
    costs("strided", (Sm80, Tiled), |_| strided::NARROW,
        [5.77, 0.845, 0.001, 5.58, 0.968, 1.08, 0.191, 0.01, 1.96]),
    costs("strided", (Sm80, Tiled), |_| warp_sliced::SPLIT_K,
        [4.76, 2.24, 0.4, 0.574, 0.962, 0.98, 0.076, 0.01, 0.001]),
    costs("patches", (Sm75, Patches), |_| patches::SPLIT_K,
        [6.6, 0.001, 0.001, 0.099, 0.157, 0.388, 1.31, 0.01, 1.8]),
    costs("dots", (Sm75, Dots), |_| dots::SPLIT_K,
        [5.79, 0.274, 0.094, 0.001, 0.223, 0.587, 0.061, 0.01, 1.33]),
    costs("split-mma", (Sm80, Packed(1)), |_| split::mma::SPLIT_K,
        [16.1, 3.86, 0.001, 5.43, 1.14, 1.1, 0.012, 0.01, 1.21]),
    costs("split-wgmma", (Sm90a, Packed(CLUSTER)), |_| split::wgmma::SPLIT_K,
        [25.5, 5.05, 1.35, 1.48, 0.881, 0.864, 0.001, 0.01, 0.558]),
    costs("split-wgmma", (Sm90a, Packed(CLUSTER)), |_| split::wgmma::SQUARE,
        [21.1, 2.73, 0.2, 0.381, 0.501, 0.475, 0.001, 0.01, 1.1]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::LARGE.0,
        [8.19, 2.92, 1.05, 8.1, 1.5, 1.0, 0.127, 0.01, 0.001]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::NARROW.0,
        [6.79, 1.69, 0.271, 2.0, 0.98, 0.55, 0.406, 0.01, 0.944]),
    costs("split-fused", (Sm90a, Tiled), |_| fused::SMALL.0,
        [8.26, 0.594, 0.039, 0.68, 0.616, 0.5, 0.388, 0.01, 1.42]),
];

//! Where the kernels leave their work for each other.
//!
//! ```text
//! scales:      product > lines of A, then of B
//! planes:      product > plane > lines of A, then of B > k
//! remainders:  product > tile > modulus > run of 8 accumulators > consumer thread
//! ```
//!
//! The lines of each matrix are padded with zeros to whole cluster tiles, and k to whole steps.

use warpsmith_device::Batch;
use warpsmith_device::hopper::warpgroup;
use warpsmith_device::prelude::*;

use super::moduli;
use crate::matmul::collective::pipeline::OCTETS_PER_LINE;
use crate::matmul::collective::tile_scheduler::{Tile, TileScheduler};
use crate::matmul::collective::tile_shape::{BM, BN, CLUSTER, CONSUMERS};

/// Neighbouring bytes, as the widest access moves them.
pub type Bytes = [u32; 4];
/// How many those are.
pub const BYTES: usize = size_of::<Bytes>();

/// The side of a cluster tile.
pub const SIDE: usize = BN;
const _: () = assert!(SIDE == CLUSTER as usize * BM);
/// A block moves along k by this much.
pub const STEP: usize = OCTETS_PER_LINE * BYTES;

/// The plane of the magnitudes, which follows those of the remainders.
pub const MAGNITUDES: usize = moduli::COUNT;
/// How many planes a product has.
pub const PLANES: usize = MAGNITUDES + 1;

/// Of a loop's K roundings, two go to making an f64 of the sum, and one to the guard's own arithmetic.
pub const OTHER_ROUNDINGS: usize = 3;

/// The threads that share a tile.
pub const THREADS: usize = (CONSUMERS * warpgroup::THREADS) as usize;
/// The remainders of 8 neighbouring accumulators. With more, those of all moduli would crowd a thread's registers.
pub type Run = [u32; 2];
/// How many each thread has for one modulus.
pub const RUNS: usize = BM * BN / THREADS / size_of::<Run>();

/// The sizes of a batch of products.
#[derive(Clone, Copy, Param)]
#[repr(C)]
pub struct Layout {
    /// How many there are.
    pub products: usize,
    /// The cluster tiles down a result.
    pub down: usize,
    /// Those across it.
    pub across: usize,
    /// The terms of a sum.
    pub terms: usize,
}

impl Layout {
    /// For so many `products` of m x n x k, unless the kernels cannot count that far or could certify nothing.
    pub fn new(products: usize, [m, n, k]: [usize; 3]) -> Option<Self> {
        let (down, across) = (m.div_ceil(SIDE), n.div_ceil(SIDE));
        // Tile copies and the tile scheduler count in 31 bits.
        let is_countable = |factors: [usize; 3]| {
            (1..1 << 31).contains(&factors.into_iter().fold(products, usize::saturating_mul))
        };
        let is_fit = is_countable([PLANES, SIDE, down + across])
            && is_countable([PLANES * CLUSTER as usize, down, across])
            && (OTHER_ROUNDINGS + 1..=moduli::MOST_TERMS).contains(&k);
        is_fit.then_some(Self { products, down, across, terms: k })
    }

    /// The lines of one product.
    #[inline(always)]
    pub fn lines(self) -> usize {
        (self.down + self.across) * SIDE
    }

    /// Which of those is a column of B.
    #[inline(always)]
    pub fn line_of_b(self, col: usize) -> usize {
        self.down * SIDE + col
    }

    /// A `line` of a `product`, as a row of the matrix that this returns.
    #[inline(always)]
    pub fn find(
        self,
        [a, b]: [Batch<f64>; 2],
        product: usize,
        line: usize,
    ) -> (StridedMatrix<f64>, usize) {
        match line.checked_sub(self.line_of_b(0)) {
            None => (a.get_or_empty(product), line),
            Some(col) => (b.get_or_empty(product).transposed(), col),
        }
    }

    /// The rows of all planes, and the bytes of each.
    #[inline(always)]
    pub fn planes(self) -> (usize, usize) {
        (self.products * PLANES * self.lines(), self.terms.div_ceil(STEP) * STEP)
    }

    /// Which of those rows holds a `line`.
    #[inline(always)]
    pub fn row(self, product: usize, plane: usize, line: usize) -> usize {
        (product * PLANES + plane) * self.lines() + line
    }

    /// The tiles of so many `planes` of each product, where a plane counts as a product.
    #[inline(always)]
    pub fn tiles(self, planes: usize) -> TileScheduler {
        let size = (self.down * SIDE, self.across * SIDE);
        TileScheduler::of_products(self.products * planes, size, (BM, BN), CLUSTER)
    }

    /// The cluster tiles of all results.
    #[inline(always)]
    pub fn cluster_tiles(self) -> usize {
        self.products * self.down * self.across
    }

    /// The runs of all remainders.
    pub fn remainders(self) -> usize {
        self.cluster_tiles() * CLUSTER as usize * moduli::COUNT * RUNS * THREADS
    }

    /// Where this thread's `run` of them lies, for a `tile` and a `modulus`.
    #[inline(always)]
    pub fn my_remainders(
        self,
        Tile { product, row, col }: Tile,
        modulus: usize,
        run: usize,
    ) -> usize {
        let tile = (product * self.down * CLUSTER as usize + row) * self.across + col;
        ((tile * moduli::COUNT + modulus) * RUNS + run) * THREADS
            + thread::thread_idx_x() as usize % THREADS
    }
}

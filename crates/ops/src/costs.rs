//! A small model of how long each f32 matmul kernel takes, in microseconds.
//!
//! A launch lasts as long as its busiest SM, which has some tiles of C to take through all the
//! steps along k. `benches/costs` fits the constants to times on an H100 with a cold cache. Other
//! cards are slower in all the kernels that they run, which leaves the order much the same.

use warpsmith_kernels::Tiling;
use warpsmith_kernels::matmul::collective::split_k::{Slices, SplitK};
use warpsmith_kernels::matmul::collective::tile_shape::CLUSTER;
use warpsmith_kernels::matmul::split::slice::Partition;
use warpsmith_kernels::matmul::{
    block_sliced, matvec, naive, narrow, pipelined, register_tiled, split, tiled, vecmat,
    vectorized, warp_sliced,
};

use crate::task::Shape;

/// What is known of one kernel.
#[derive(Clone, Copy)]
pub struct Costs {
    /// Its name.
    pub kernel: &'static str,
    /// Its tiles and steps, for sums of so many terms.
    pub split_k: fn(usize) -> SplitK,
    /// Its own constants, in this order:
    ///
    /// 1. the launch;
    /// 2. a tile before its first step and after its last, apart from its stores;
    /// 3. storing a whole tile;
    /// 4. the same, if the rows of C are not whole quads;
    /// 5. a step of one tile, on an SM with other tiles to turn to while it waits for memory;
    /// 6. a step on an SM that has none.
    pub own: [f64; 6],
    /// Those of the work beside the product, which are the same for all:
    ///
    /// 1. the launch that adds up partial results;
    /// 2. a million cells of a partial result;
    /// 3. splitting a million values;
    /// 4. splitting a thousand lines, apart from their values.
    pub shared: [f64; 4],
}

const SHARED: [f64; 4] = [3.75, 1.17, 2.29, 0.718];

/// A kernel with tiles of one column reads down B, which wastes most of each sector of a wider one.
/// The model has no term for that, so it rules such a kernel out instead.
const MOST_COLUMNS_ONE_BY_ONE: usize = 4;

/// Partial results with more cells than this go to the memory and back, at a third of the speed.
const MILLION_CELLS_IN_CACHE: f64 = 6.0;

/// With more blocks than this for each SM, the last round matters too little to slice for.
const MOST_ROUNDS_TO_SLICE: usize = 6;

const fn costs(kernel: &'static str, split_k: fn(usize) -> SplitK, own: [f64; 6]) -> Costs {
    Costs { kernel, split_k, own, shared: SHARED }
}

/// That of a kernel that does not split k.
const fn whole(tiling: Tiling, step: usize) -> SplitK {
    SplitK { tiling, step, least_depth: usize::MAX }
}

/// `uncoalesced` is there to be learnt from, and is never the fastest.
#[rustfmt::skip]
pub static ALL: [Costs; 12] = [
    costs("naive", |_| whole(naive::TILING, 1), [4.45, 0.081, 0.034, 0.089, 0.01, 0.079]),
    costs("tiled", |_| whole(tiled::TILING, tiled::TILE), [3.87, 0.074, 0.032, 0.038, 1.05, 1.46]),
    costs("register-tiled", |_| whole(register_tiled::TILING, register_tiled::BK), [3.27, 0.444, 1.33, 1.41, 1.21, 1.62]),
    costs("vectorized", |_| whole(vectorized::TILING, vectorized::BK), [3.68, 1.16, 0.587, 6.64, 0.929, 1.42]),
    costs("pipelined", |_| whole(pipelined::TILING, pipelined::BK), [2.95, 4.44, 0.001, 9.88, 1.4, 1.37]),
    costs("block-sliced", |_| block_sliced::SPLIT_K, [3.34, 4.5, 0.156, 10.3, 1.4, 1.37]),
    costs("warp-sliced", |_| warp_sliced::SPLIT_K, [3.41, 1.95, 0.065, 0.321, 0.859, 0.907]),
    costs("narrow", |_| narrow::SPLIT_K, [4.21, 1.04, 0.001, 2.37, 0.865, 0.986]),
    costs("matvec", matvec::split_k, [3.66, 0.098, 0.255, 0.27, 0.197, 0.562]),
    costs("vecmat", |_| vecmat::SPLIT_K, [2.88, 0.001, 0.396, 0.788, 2.21, 2.33]),
    costs("split-mma", |_| split::mma::SPLIT_K, [12.4, 0.975, 2.7, 10.9, 1.09, 1.2]),
    costs("split-wgmma", |_| split::wgmma::SPLIT_K, [14.5, 1.55, 2.54, 6.03, 1.0, 0.91]),
];

impl Costs {
    /// Those of the `kernel` of that name, which must be in [`ALL`].
    pub fn of(kernel: &str) -> &'static Self {
        ALL.iter().find(|costs| costs.kernel == kernel).expect("it is in the list")
    }

    /// Whether it splits f32 into halves.
    pub fn is_split(&self) -> bool {
        self.kernel.starts_with("split")
    }

    /// The time on a card with so many SMs.
    pub fn time(&self, shape: Shape, sms: u32) -> f64 {
        let (_, cols) = (self.split_k)(shape.k).tiling.tile;
        if cols == 1 && shape.n > MOST_COLUMNS_ONE_BY_ONE {
            return f64::INFINITY;
        }
        self.time_in(self.best_slices(shape, sms), shape, sms)
    }

    /// The slices that take the least time. They depend on nothing but the shape and the SMs.
    pub fn best_slices(&self, shape: Shape, sms: u32) -> Slices {
        // Only a count that just fills its last round of blocks is worth a look.
        let filling =
            |rounds: usize| (rounds as f64 * f64::from(sms) / self.tiles(shape).max(1.0)) as usize;
        let slices = |rounds| (self.split_k)(shape.k).slices(shape.k, filling(rounds));
        let time = |slices: &Slices| self.time_in(*slices, shape, sms);
        let options = (0..=MOST_ROUNDS_TO_SLICE).map(slices);
        options.min_by(|a, b| time(a).total_cmp(&time(b))).expect("the range is not empty")
    }

    /// The time with these `slices`.
    pub fn time_in(&self, slices: Slices, shape: Shape, sms: u32) -> f64 {
        let [launch, per_tile, aligned_store, ragged_store, step, lone_step] = self.own;
        let [adding_launch, per_million_cells, per_million_values, per_thousand_lines] =
            self.shared;
        let (Shape { m, n, k }, count) = (shape, slices.count as f64);
        let split_k = (self.split_k)(k);
        let (rows, cols) = split_k.tiling.tile;

        let rounds = (self.tiles(shape) * count / f64::from(sms)).ceil();
        let steps = pieces(slices.depth, split_k.step) * (rounds * step).max(lone_step);
        let filled = |side, piece| side as f64 / (pieces(side, piece) * piece as f64).max(1.0);
        let store = if n.is_multiple_of(4) { aligned_store } else { ragged_store };
        let mut time =
            launch + steps + rounds * (per_tile + filled(m, rows) * filled(n, cols) * store);
        if slices.count > 1 {
            let million_cells = count * m as f64 * n as f64 / 1e6;
            let slowdown = if million_cells > MILLION_CELLS_IN_CACHE { 3.0 } else { 1.0 };
            time += adding_launch + slowdown * million_cells * per_million_cells;
        }
        if self.is_split() {
            let lines = count * Partition::new(m, n, slices).lines as f64;
            time +=
                lines * (slices.depth as f64 * per_million_values / 1e6 + per_thousand_lines / 1e3);
        }
        time
    }

    /// A block of a cluster takes its SM even if its tile lies below C.
    fn tiles(&self, Shape { m, n, k }: Shape) -> f64 {
        let (rows, cols) = (self.split_k)(k).tiling.tile;
        let cluster = if self.kernel == "split-wgmma" { CLUSTER as usize } else { 1 };
        pieces(m, cluster * rows) * cluster as f64 * pieces(n, cols)
    }
}

fn pieces(side: usize, piece: usize) -> f64 {
    side.div_ceil(piece) as f64
}

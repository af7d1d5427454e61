//! The formula.

use warpsmith_base::Dtype;
use warpsmith_device::kernel::Arch;
use warpsmith_kernels::matmul::collective::split_k::{Slices, SplitK};
use warpsmith_kernels::matmul::dots::Teams;
use warpsmith_kernels::matmul::ozaki::layout::{Layout, PLANES, SIDE};
use warpsmith_kernels::matmul::split::packed::TILE;
use warpsmith_kernels::matmul::split::prepare::is_short;
use warpsmith_kernels::matmul::split::slice::Partition;

use crate::problem::Problem;
use crate::task::Shape;

/// A kernel with tiles of one column reads down B, which wastes most of each sector of a wider one.
/// The model has no term for that, so it rules such a kernel out instead.
const MOST_COLUMNS_ONE_BY_ONE: usize = 4;
/// Likewise for `dots`, which reads each operand again for each line of the other.
const LONGEST_SHORT_SIDE_OF_DOTS: usize = 32;
/// And for `patches`, which relies on its operands staying in the L1 cache.
const LONGEST_SHORT_SIDE_OF_PATCHES: usize = 128;

/// Values that `ozaki` cannot certify cost it a look at them, so it must promise to be this much faster.
const MARGIN_OF_PLANES: f64 = 1.1;

/// The f32 in the 32 bytes that memory is written by.
const SECTOR: usize = 8;

/// Partial results with more cells than this go to the memory and back, at a third of the speed.
const MILLION_CELLS_IN_CACHE: f64 = 6.0;
/// Of a longer line than this, the packing reads the rest twice.
const LONGEST_HELD_LINE: usize = 4096;

/// With more blocks than this for each SM, the last round matters too little to slice for.
const MOST_ROUNDS_TO_SLICE: usize = 6;
/// A tile scheduler counts in 31 bits.
const MOST_TILES: f64 = (1u32 << 31) as f64;

/// The roundings of a running sum can all go one way. Over so many terms they come to less than 1e-3 of
/// it, so no slice is deeper.
pub(crate) const LONGEST_RUNNING_SUM: usize = 1 << 14;
/// The terms of a tile's step on the tensor cores round as one, and so its slices may be this much deeper.
const TERMS_PER_ROUNDING_OF_A_SPLIT: usize = 16;
/// The partial results make a running sum too. Sums that need more than this get deeper slices.
const MOST_SLICES_FOR_ACCURACY: usize = 2048;

/// What a kernel takes, and how it goes about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// One plain product of dense, row-major matrices.
    Dense,
    /// Any product, in tiles.
    Tiled,
    /// Any product, a few cells to a thread.
    Patches,
    /// Any product, cell by cell.
    Dots,
    /// Any product, once it has packed the operands. So many blocks form a cluster.
    Packed(u32),
    /// Any product, as many products of bytes.
    Planes,
}

/// What is known of one kernel with one tile.
#[derive(Clone, Copy)]
pub struct Costs {
    /// Its name.
    pub kernel: &'static str,
    /// What its function needs.
    pub arch: Arch,
    /// What it takes.
    pub family: Family,
    /// Its tiles and steps, for sums of so many terms.
    pub split_k: fn(usize) -> SplitK,
    /// Its own constants, in this order:
    ///
    /// 1. the launch;
    /// 2. a tile before its first step and after its last, apart from its stores;
    /// 3. storing a whole tile;
    /// 4. the same, if the rows of D are not whole quads;
    /// 5. a step of one tile, on an SM with other tiles to turn to while it waits for memory;
    /// 6. a step on an SM that has none;
    /// 7. the share by which a step is slower, if its operands are not whole quads;
    /// 8. the same, if they lie across k;
    /// 9. a million values of the operands and the result, at the speed of the memory.
    pub own: [f64; 9],
    /// Those of the work beside the product, which are the same for all of a type:
    ///
    /// 1. the launch that adds up partial results;
    /// 2. a million cells of a partial result;
    /// 3. packing a million values;
    /// 4. packing a thousand lines, apart from their values;
    /// 5. reading a million values of long lines again;
    /// 6. a million places that stay empty, where a block holds lines and has its SM to itself;
    /// 7. storing a million sums of partial results, in a D that does not lie row by row;
    /// 8. reading a million cells of C.
    pub shared: [f64; 8],
}

/// All that the model asks of a product and of a card.
#[derive(Clone, Copy)]
pub struct Work {
    problem: Problem,
    shape: Shape,
    sms: u32,
    /// The slices of k, if they are not the model's to choose.
    slices: Option<usize>,
}

impl Work {
    /// A product on a card with so many SMs.
    pub fn new(problem: &Problem, sms: u32) -> Self {
        Self { problem: *problem, shape: problem.shape(), sms, slices: None }
    }

    /// The same, in so many slices if a number is given.
    pub fn in_slices(self, slices: Option<usize>) -> Self {
        Self { slices, ..self }
    }

    /// How `dots` would share the cells, in slices of this `depth`.
    pub(crate) fn teams(&self, depth: usize) -> Teams {
        let (Shape { m, n, k }, [a, b, _]) = (self.shape, self.problem.layouts);
        Teams::new((m, n), depth.min(k), [a.strides.into(), b.strides.into()])
    }

    /// The cells of all results, in millions.
    fn million_cells(&self) -> f64 {
        self.problem.count() as f64 * self.shape.m as f64 * self.shape.n as f64 / 1e6
    }

    /// The values of A and B, in millions. A matrix that serves the whole batch counts once.
    fn million_values(&self) -> f64 {
        let inputs = self.problem.layouts[..2].iter();
        let count = |stride| if stride == 0 { 1.0 } else { self.problem.count() as f64 };
        inputs.map(|input| input.size.cells() as f64 * count(input.batch_stride)).sum::<f64>() / 1e6
    }
}

impl Costs {
    /// The (rows, columns) of its tile, where that does not depend on k.
    pub fn tile(&self) -> (usize, usize) {
        (self.split_k)(usize::MAX).tiling.tile
    }

    /// The columns of its partial results, for a D with `n`. A tile is stored much faster in whole
    /// sectors of memory, and has zeros to fill them with.
    pub(crate) fn cols_of_partials(&self, n: usize) -> usize {
        let is_padded = matches!(self.family, Family::Tiled | Family::Packed(_)) && n > SECTOR;
        if is_padded { n.div_ceil(SECTOR).saturating_mul(SECTOR) } else { n }
    }

    /// The time with the best slices, by which it is ranked.
    pub fn time(&self, work: &Work) -> f64 {
        let Shape { m, n, k } = work.shape;
        let is_ruled_out = match self.family {
            Family::Dense => self.tile().1 == 1 && n > MOST_COLUMNS_ONE_BY_ONE,
            Family::Dots => m.min(n) > LONGEST_SHORT_SIDE_OF_DOTS,
            Family::Patches => m.min(n).min(k) > LONGEST_SHORT_SIDE_OF_PATCHES,
            Family::Planes => Layout::new(work.problem.count(), [m, n, k]).is_none(),
            _ => !self.can_count(work),
        };
        let is_in_planes = self.family == Family::Planes;
        let cannot_slice = !is_in_planes && (self.split_k)(k).least_depth == usize::MAX;
        if is_ruled_out || cannot_slice && k > LONGEST_RUNNING_SUM && work.slices.is_none() {
            return f64::INFINITY;
        }
        let margin = if is_in_planes { MARGIN_OF_PLANES } else { 1.0 };
        margin * self.time_in(self.best_slices(work), work)
    }

    /// Whether its tile scheduler can number the tiles.
    pub(crate) fn can_count(&self, work: &Work) -> bool {
        matches!(self.family, Family::Dots | Family::Patches)
            || self.tiles(work, usize::MAX) < MOST_TILES
    }

    /// The slices that take the least time, of those that keep a long sum accurate. They depend on nothing
    /// but the problem and the SMs.
    pub fn best_slices(&self, work: &Work) -> Slices {
        let (k, tiles) = (work.shape.k, self.tiles(work, usize::MAX).max(1.0));
        if let Some(count) = work.slices {
            return (self.split_k)(k).slices(k, count);
        }
        // Only a count that just fills its last round of blocks is worth a look.
        let filling = |rounds: usize| (rounds as f64 * f64::from(work.sms) / tiles) as usize;
        let fewest = self.fewest_slices(work);
        let options = (0..=MOST_ROUNDS_TO_SLICE)
            .map(|rounds| (self.split_k)(k).slices(k, filling(rounds).max(fewest)));
        let timed = options.map(|slices| (self.time_in(slices, work), slices));
        timed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the range is not empty").1
    }

    /// How many slices it takes for no running sum to be too long.
    fn fewest_slices(&self, work: &Work) -> usize {
        let k = work.shape.k;
        // Where a step has more terms than a warp has threads, they go into as many more sums.
        let terms_per_rounding = match (self.family, self.arch) {
            (Family::Packed(_), _) | (_, Arch::Sm90a) if work.problem.dtype() != Dtype::F64 => {
                TERMS_PER_ROUNDING_OF_A_SPLIT
            }
            (Family::Dots, _) => work.teams(k).step().div_ceil(32),
            _ => (self.split_k)(k).step.div_ceil(32),
        };
        let countable = (MOST_TILES / (work.million_cells() * 1e6)) as usize;
        k.div_ceil(LONGEST_RUNNING_SUM * terms_per_rounding)
            .min(MOST_SLICES_FOR_ACCURACY)
            .min(countable)
    }

    /// The time with these `slices`.
    pub fn time_in(&self, slices: Slices, work: &Work) -> f64 {
        let [adding_launch, per_million_cells, .., per_million_turned, per_million_of_c] =
            self.shared;
        let mut time = self.own[0] + self.multiplying(slices, work) + self.packing(slices, work);
        if slices.count > 1 {
            let million_cells = slices.count as f64 * work.million_cells();
            let slowdown = if million_cells > MILLION_CELLS_IN_CACHE { 3.0 } else { 1.0 };
            time += adding_launch + slowdown * million_cells * per_million_cells;
            if work.problem.layouts[2].strides[1] > 1 {
                time += work.million_cells() * per_million_turned;
            }
        }
        if work.problem.reads_c() {
            time += work.million_cells() * per_million_of_c;
        }
        time
    }

    fn multiplying(&self, slices: Slices, work: &Work) -> f64 {
        let [_, per_tile, aligned_store, ragged_store, step, lone_step, ..] = self.own;
        let [.., ragged_step, step_across_k, per_million] = self.own;
        let (Shape { m, n, k }, [a, b, d]) = (work.shape, work.problem.layouts);
        let SplitK { tiling, step: mut terms, .. } = (self.split_k)(k);
        if self.family == Family::Dots {
            terms = work.teams(slices.depth).step();
        }
        let (rows, cols) = tiling.tile;

        let rounds =
            (self.tiles(work, slices.depth) * slices.count as f64 / f64::from(work.sms)).ceil();
        let ragged_lines = [(a, rows), (b, cols)].map(|(of, lines)| {
            let overhangs =
                self.family == Family::Patches && [m, n, k].iter().any(|it| it % 4 != 0);
            if (of.has_quads() || of.transposed().has_quads()) && !overhangs { 0 } else { lines }
        });
        let lines_across_k = [(a.strides[1], rows), (b.strides[0], cols)]
            .map(|(stride, lines)| if stride > 1 { lines } else { 0 });
        let share = |[of_a, of_b]: [usize; 2]| (of_a + of_b) as f64 / (rows + cols) as f64;
        let slowdown = share(ragged_lines) * ragged_step + share(lines_across_k) * step_across_k;
        let step = (rounds * step).max(lone_step) * (1.0 + slowdown);
        let filled = |side, piece| side as f64 / (pieces(side, piece) * piece as f64).max(1.0);
        let has_quads = if slices.count > 1 {
            self.cols_of_partials(n).is_multiple_of(4)
        } else {
            d.has_quads()
        };
        let store = filled(m, rows)
            * filled(n, cols)
            * if has_quads { aligned_store } else { ragged_store };
        let on_sms = pieces(slices.depth.min(k), terms) * step + rounds * (per_tile + store);
        let in_memory = (work.million_values() + work.million_cells()) * per_million;
        // Where the two are close, each holds the other up.
        (on_sms.powi(4) + in_memory.powi(4)).sqrt().sqrt()
    }

    fn packing(&self, slices: Slices, work: &Work) -> f64 {
        let [_, _, per_value, per_thousand_lines, per_value_again, per_empty_place, ..] =
            self.shared;
        if self.family == Family::Planes {
            let Shape { m, n, .. } = work.shape;
            let lines =
                work.problem.count() as f64 * (pieces(m, SIDE) + pieces(n, SIDE)) * SIDE as f64;
            return lines * (slices.depth as f64 * per_value / 1e6 + per_thousand_lines / 1e3);
        }
        let Family::Packed(_) = self.family else { return 0.0 };
        let partition @ Partition { products, lines, depth, prepared: [_, prepared], .. } =
            work.problem.partition(slices);
        let lines = products as f64 * (lines as f64 - TILE as f64 * f64::from(prepared));
        let again = depth.saturating_sub(LONGEST_HELD_LINE) as f64;
        let empty = if is_short(partition) { 0 } else { LONGEST_HELD_LINE.saturating_sub(depth) };
        let per_million_lines =
            depth as f64 * per_value + again * per_value_again + empty as f64 * per_empty_place;
        lines * (per_million_lines / 1e6 + per_thousand_lines / 1e3)
    }

    /// Those of one slice of this `depth`, of all matrices. A block of a cluster takes its SM even if
    /// its tile lies outside D.
    fn tiles(&self, work: &Work, depth: usize) -> f64 {
        let (Shape { m, n, k }, count) = (work.shape, work.problem.count() as f64);
        let (rows, cols) = (self.split_k)(k).tiling.tile;
        let cluster = match self.family {
            Family::Dots => {
                return (work.million_cells() * 1e6 / work.teams(depth).cells() as f64).ceil();
            }
            Family::Patches => {
                let per_block = (self.split_k)(k).tiling.block.count() as f64;
                return (count * pieces(m, rows) * pieces(n, cols) / per_block).ceil();
            }
            Family::Packed(cluster) => cluster as usize,
            Family::Planes => {
                let per_plane = pieces(m, SIDE) * pieces(n, SIDE) * (SIDE / rows) as f64;
                return count * PLANES as f64 * per_plane;
            }
            _ => 1,
        };
        let in_clusters = |m, n| pieces(m, cluster * rows) * cluster as f64 * pieces(n, cols);
        // Square tiles may also stand side by side.
        count
            * if rows == cols {
                in_clusters(m, n).min(in_clusters(n, m))
            } else {
                in_clusters(m, n)
            }
    }
}

fn pieces(side: usize, piece: usize) -> f64 {
    side.div_ceil(piece) as f64
}

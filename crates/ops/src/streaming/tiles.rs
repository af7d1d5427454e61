//! Cuts a product into steps that fit a limit on memory.

use std::array;
use std::ops::Range;

use warpsmith_base::Scalar;
use warpsmith_runtime::{Bytes, GpuInfo};

use super::packing::Block;
use crate::choose::{Arithmetic, Options};
use crate::error::{Error, Result};
use crate::layout::MatrixLayout;
use crate::plan::Plan;
use crate::problem::Problem;
use crate::task::Shape;

/// No side is cut below this, as the steps would be too many.
const SHORTEST: usize = 64;

/// Each tile of D takes its rows of A and its columns of B over the bus again, whatever its k. So k is cut
/// first, until it is this many times shorter than the tile's sides. Beyond that, adding to D would show.
const FLATNESS: usize = 16;

/// The products of the batch, m, n and k.
type Sides = [usize; 4];

/// How a product of matrices on the host goes through a device. Like a [`Plan`], it needs only the card's
/// description.
pub struct Tiles {
    pub(super) problem: Problem,
    whole: Sides,
    tile: Sides,
    /// One for each different step.
    pub(super) plans: Vec<(Problem, Plan)>,
}

/// One product on the device: a part of the sums of a tile of D.
pub struct Step {
    /// Of A, B, C and the bias. Where there is no C but beta counts, it is the old D.
    pub inputs: [Option<Block>; 4],
    pub output: Block,
    /// Of their copies. After a tile's first step, C is the output of the step before.
    pub problem: Problem,
    pub is_last: bool,
}

impl Tiles {
    /// The largest that need no more than `limit` of the card's memory. No operand may be of 16 bits.
    pub fn new(
        card: Option<&GpuInfo>,
        problem: &Problem,
        mut options: Options,
        limit: Bytes,
    ) -> Result<Self> {
        assert!(problem.is_in_working_type(), "the host holds those as f32, and a device does not");
        problem.layouts[2].check_cells_are_apart()?;
        let Shape { m, n, k } = problem.shape();
        let whole = [problem.count(), m, n, k];
        let mut tiles = Self { problem: *problem, whole, tile: whole, plans: Vec::new() };
        loop {
            let smaller = tiles.smaller();
            if tiles.bytes() <= limit || smaller.is_none() {
                tiles.plan(card, options)?;
            }
            match (tiles.bytes(), smaller) {
                (needed, _) if needed <= limit => return Ok(tiles),
                // The copies set the pace, so the memory that `ozaki` would take gains more as larger tiles.
                _ if problem.dtype().is_double() && options.arithmetic != Arithmetic::Fma => {
                    (options.arithmetic, tiles.plans) = (Arithmetic::Fma, Vec::new())
                }
                (_, Some(tile)) => (tiles.tile, tiles.plans) = (tile, Vec::new()),
                (needed, None) => return Err(Error::LimitTooLow { needed, limit }),
            }
        }
    }

    /// How much of a device's `free` memory to take. The driver needs some for the kernels' code, and
    /// rounds each allocation up.
    pub fn share_of(free: Bytes) -> Bytes {
        Bytes(free.0 - (free.0 / 8).min(1 << 30))
    }

    /// The sides of the largest step.
    pub fn shape(&self) -> Shape {
        let [_, m, n, k] = self.tile;
        Shape { m, n, k }
    }

    /// The products on the device.
    pub fn steps(&self) -> usize {
        let count = self.parts().into_iter().fold(1, usize::saturating_mul);
        if self.problem.layouts[2].is_empty() { 0 } else { count }
    }

    /// The plan of the first step, if there is one.
    pub fn first_plan(&self) -> Option<&Plan> {
        self.plans.first().map(|(_, plan)| plan)
    }

    /// All the device's memory that a run takes.
    pub fn bytes(&self) -> Bytes {
        let ([a, b, c, bias], d) = self.buffer_bytes();
        let ([inputs, outputs], workspace) = (self.buffers(), self.workspace_len());
        let set = Bytes(a) + Bytes(b) + Bytes(c) + Bytes(bias);
        Bytes(set.0.saturating_mul(inputs as u128))
            + Bytes(d.saturating_mul(outputs as u128))
            + Bytes(workspace as u128)
    }

    /// The sets of inputs, and the outputs. One set is filled while the other is multiplied. One output is
    /// written, one read as C, and one downloaded.
    pub(super) fn buffers(&self) -> [usize; 2] {
        let [batches, down, across, terms] = self.parts().map(|parts| usize::from(parts > 1));
        [self.steps().min(2), 1 + terms + (batches | down | across)]
    }

    /// The length of each input's buffer, and of an output's.
    pub(super) fn buffer_bytes(&self) -> ([u128; 4], u128) {
        let Some(Step { inputs, output, .. }) = (self.steps() > 0).then(|| self.step(0)) else {
            return ([0; 4], 0);
        };
        (inputs.map(|block| block.map_or(0, Block::bytes)), output.bytes())
    }

    pub(super) fn workspace_len(&self) -> usize {
        self.plans.iter().map(|(_, plan)| plan.workspace_len()).max().unwrap_or(0)
    }

    /// k runs fastest, and then n.
    pub(super) fn step(&self, mut nth: usize) -> Step {
        let mut place = self.parts();
        for part in place.iter_mut().rev() {
            (*part, nth) = (nth % *part, nth / *part);
        }
        self.step_at(place)
    }

    fn step_at(&self, place: Sides) -> Step {
        let [batch, rows, cols, terms] = array::from_fn(|axis| {
            let start = place[axis] * self.tile[axis];
            start..self.whole[axis].min(start.saturating_add(self.tile[axis]))
        });
        let block = |of: MatrixLayout, rows: &Range<usize>, cols: &Range<usize>| {
            let part = MatrixLayout { count: batch.len(), ..of.nth(batch.start) };
            let part = MatrixLayout { batch_stride: of.batch_stride, ..part };
            Block::new(part.block(rows.clone(), cols.clone()).expect("a tile lies inside"))
        };
        let Problem { alpha, beta, layouts: [a, b, d], addends: [c, bias], .. } = self.problem;
        let (a, b) = (block(a, &rows, &terms), block(b, &terms, &cols));
        let (output, is_first) = (block(d, &rows, &cols), terms.start == 0);
        let [c, bias] = [c.or(self.problem.reads_c().then_some(d)), bias]
            .map(|addend| addend.filter(|_| is_first).map(|it| block(it, &rows, &cols)));
        let (beta, added) = if is_first { (beta, c) } else { (Scalar::ONE, Some(output)) };
        let problem = Problem {
            alpha,
            beta,
            layouts: [a, b, output].map(|block| block.packed),
            addends: [added, bias].map(|block| block.map(|block| block.packed)),
            is_prepared: [false; 2],
            ..self.problem
        };
        let is_last = terms.end == self.whole[3];
        Step { inputs: [Some(a), Some(b), c, bias], output, problem, is_last }
    }

    /// Along each axis, only the first step and the last can differ from the second.
    fn plan(&mut self, card: Option<&GpuInfo>, options: Options) -> Result<()> {
        let parts = self.parts();
        for nth in 0..if self.steps() == 0 { 0 } else { 24 } {
            let picks = [nth & 1, nth >> 1 & 1, nth >> 2 & 1, nth >> 3];
            let place = array::from_fn(|axis| [0, usize::MAX, 1][picks[axis]].min(parts[axis] - 1));
            let problem = self.step_at(place).problem;
            if self.plan_of(&problem).is_none() {
                self.plans.push((problem, Plan::new(card, &problem, options)?));
            }
        }
        Ok(())
    }

    /// A factor may be NaN, which equals nothing.
    pub(super) fn plan_of(&self, step: &Problem) -> Option<&Plan> {
        let key =
            |it: &Problem| (it.layouts, it.addends, [it.beta.re, it.beta.im].map(f64::to_bits));
        self.plans.iter().find(|(known, _)| key(known) == key(step)).map(|(_, plan)| plan)
    }

    fn parts(&self) -> Sides {
        array::from_fn(|axis| self.whole[axis].div_ceil(self.tile[axis].max(1)).max(1))
    }

    /// The next tile to try: the batch is cut first, and then the side that is longest for its kind.
    fn smaller(&self) -> Option<Sides> {
        let length = |&axis: &usize| self.tile[axis].saturating_mul([0, 1, 1, FLATNESS][axis]);
        let longest = [2, 1, 3].into_iter().filter(|&axis| self.tile[axis] > SHORTEST);
        let axis = if self.tile[0] > 1 { 0 } else { longest.max_by_key(length)? };
        let (parts, mut tile) = (self.parts()[axis], self.tile);
        let even = self.whole[axis].div_ceil(parts + parts.div_ceil(8));
        // The kernels' own tiles divide these.
        let unit = match (axis, even) {
            (0, _) => 1,
            (_, 1024..) => 256,
            _ => SHORTEST,
        };
        tile[axis] = even.next_multiple_of(unit).min((tile[axis] - 1) / unit * unit).max(unit);
        Some(tile)
    }
}

#[cfg(test)]
mod tests {
    use warpsmith_base::Dtype;
    use warpsmith_runtime::Card;

    use super::*;
    use crate::task::Task;

    #[test]
    fn ozaki_gives_way_before_a_product_is_cut() {
        let problem = Problem::dense(Task::Matmul(Shape { m: 8192, n: 8192, k: 8192 }, Dtype::F64));
        let within = |gigabytes: u128| {
            let limit = Bytes(gigabytes * 1_000_000_000);
            let tiles =
                Tiles::new(Some(&Card::H100.info()), &problem, Options::default(), limit).unwrap();
            (tiles.first_plan().unwrap().kernel().name, tiles.steps())
        };
        assert_eq!([5, 2].map(within), [("ozaki", 1), ("dmma", 1)]);
    }
}

//! The exercises, in the order of the course.

use std::path::Path;

use crate::budget::Budget::{AtLeast, AtMost};
use crate::budget::Measure::*;
use crate::problems::Problem::{Matrix, Product, Vector};
use crate::problems::vectors::{self, CHUNK, COEFFICIENTS};
use crate::problems::{COUNTED_LEN, COUNTED_PRODUCT, COUNTED_SHAPE, matrices};
use crate::{Chapter, Error, Exercise, Kind, Result};

const LANES: usize = warpsmith_device::warp::LANES as usize;
const VALUES_PER_SECTOR: usize = 8;

// What it takes to pass once over a vector, and over a matrix.
const CHUNKS: usize = COUNTED_LEN / CHUNK;
const WARPS: usize = COUNTED_LEN / LANES;
const VECTOR_SECTORS: usize = COUNTED_LEN / VALUES_PER_SECTOR;
const MATRIX_SECTORS: usize = COUNTED_SHAPE.0 * COUNTED_SHAPE.1 / VALUES_PER_SECTOR;

const CELLS: usize = COUNTED_PRODUCT[0] * COUNTED_PRODUCT[1];
const MULTIPLY_ADDS: usize = CELLS * COUNTED_PRODUCT[2];
/// With tiles of 16, each of the two values of a multiply-add is fetched once for 16 of them.
const TILED_SECTORS: usize = (2 * MULTIPLY_ADDS / 16 + CELLS) / VALUES_PER_SECTOR;

macro_rules! exercises {
    ($(
        $kernel:ident: $kind:ident, $chapter:ident, $problem:expr, $budgets:expr, $hint:literal;
    )*) => {
        &[$(Exercise {
            kernel: stringify!($kernel),
            kind: Kind::$kind,
            chapter: Chapter::$chapter,
            hint: $hint,
            starter: include_str!(concat!("../starters/", stringify!($kernel), ".rs")),
            problem: $problem,
            budgets: &$budgets,
        }),*]
    };
}

/// Every exercise, in the order of the course. Those that are not about speed have a budget only
/// where an answer could otherwise go round their subject.
pub static EXERCISES: &[Exercise] = exercises! {
    square: Write, CpuAndGpu, Vector(vectors::squares), [],
        "The loop is gone: the GPU starts a thread for each `i`. What is left is its body, with \
         `x.get(i)` to read and `y.set(i, value)` to write.";

    vecadd: Write, Threads, Vector(vectors::pair_sums), [],
        "Before block b come b whole blocks, of `thread::block_dim_x()` threads each. Add this \
         thread's place in its own block, and mind the threads beyond the end.";
    ragged_edge: Bug, Threads, Vector(vectors::squares), [],
        "1000 elements take 8 blocks of 128, which is 1024 threads. What do the last 24 do?";
    missing_block: Bug, Threads, Vector(vectors::pair_sums), [],
        "The kernel is right. Work out by hand how many blocks `launch` gives 1000 elements, and \
         how many elements those cover.";
    grid_stride: Write, Threads, Vector(vectors::squares), [AtMost(4 * CHUNK, Threads)],
        "Start at this thread's index, and step by the number of threads in the whole grid: \
         `thread::grid_dim_x()` blocks of `thread::block_dim_x()`.";

    leftovers: Bug, Copies, Vector(vectors::window_sums::<3>), [],
        "Nothing was copied into `y`, so what does the first `y.get(i)` return? Let the sum start \
         somewhere that you control.";

    saxpy: Write, Roofline, Vector(vectors::saxpy), [],
        "`grid::col()` is this thread's index. Read `y[i]` before you write it: no other thread \
         touches that element, so there is no race.";
    round_trips: Fast, Roofline, Vector(vectors::polynomial),
        [AtMost(2 * VECTOR_SECTORS, GlobalSectors)],
        "Every `get` and `set` is a trip to memory, and a local variable is free. A thread needs \
         one trip for `x[i]`, and one for the result.";

    row_major: Write, Matmul, Matrix(matrices::times_table), [],
        "Before row r come r whole rows, each as long as `v`. Check the row and the column \
         separately: a column beyond the edge would land in the next row.";
    swapped_axes: Bug, Matmul, Matrix(matrices::times_table), [],
        "A shape is (rows, columns), but a grid is (x, y). Which way does x run in the kernel, and \
         which way in `launch`?";
    matmul: Write, Matmul, Product(matrices::product), [],
        "Walk along row `row` of A and down column `col` of B together, for `a.cols()` steps, and \
         add up the products. Only threads inside C may do so.";

    coalesce: Fast, Coalescing, Matrix(matrices::doubled),
        [AtMost(2 * MATRIX_SECTORS, GlobalSectors)],
        "The threads of a warp differ in x, and cells that are neighbours in memory differ in \
         their column. So x should choose the column, in the kernel and in `launch`.";
    interleave: Fast, Coalescing, Vector(vectors::squares),
        [AtMost(2 * VECTOR_SECTORS, GlobalSectors), AtMost(COUNTED_LEN / 8, Threads)],
        "Think of one step of the loop, across the warp: its 32 addresses should be consecutive. \
         Then a thread's own elements lie a block's width apart.";

    missing_barrier: Bug, SharedMemory, Vector(vectors::less_first_of_chunk),
        [AtMost(2 * WARPS + CHUNKS, GlobalRequests)],
        "Nothing makes thread 0 run first. The others must wait until it has written, and a \
         barrier holds only if every thread of the block reaches it.";
    early_return: Bug, SharedMemory, Vector(vectors::plus_mirror_in_chunk),
        [AtMost(2 * WARPS, GlobalRequests)],
        "A thread beyond the end still has two duties: a zero for its place in `chunk`, and the \
         barrier. Only the last line is none of its business.";
    stencil: Fast, SharedMemory, Vector(vectors::window_sums::<9>),
        [AtMost(3 * VECTOR_SECTORS, GlobalSectors)],
        "A block needs THREADS + WIDTH - 1 values. Each thread fetches one into a \
         `#[shared] SharedArray`, the first few fetch a second, and all wait before they add.";
    tiled_matmul: Fast, SharedMemory, Product(matrices::product),
        [AtMost(TILED_SECTORS, GlobalSectors)],
        "Move along k by TILE. At each step every thread fetches one value of A and one of B into \
         the tiles, with `get_or_zero`. Wait, multiply from the tiles, and wait again.";
    second_barrier: Bug, SharedMemory, Product(matrices::product),
        [AtMost(TILED_SECTORS, GlobalSectors)],
        "Follow a fast thread into the next round of the outer loop, while a slow one is still in \
         the inner loop. What does the fast one do first?";
    transpose: Fast, SharedMemory, Matrix(matrices::transposed),
        [AtMost(2 * MATRIX_SECTORS, GlobalSectors)],
        "Let a thread write another value than it read. Fill a shared tile along the rows of A, \
         wait, and write along the rows of T: the tile's corner and its indices both swap.";

    lost_update: Bug, Reductions, Vector(vectors::total), [],
        "Two threads can read the same old total before either writes. The read, the addition and \
         the write must be one step: look for `atomic` among the methods of `VectorMut`.";
    // A thread that adds up the chunk alone makes over 128 requests, and any tree under 100.
    block_sum: Write, Reductions, Vector(vectors::chunk_sums::<CHUNK>),
        [AtMost(WARPS + CHUNKS, GlobalRequests), AtMost(100 * CHUNKS, SharedRequests)],
        "In each round, the threads below `half` add the value that is `half` further on to their \
         own, and then `half` halves. The barrier between rounds belongs outside the `if`.";
    negative_max: Bug, Reductions, Vector(vectors::chunk_maxima), [],
        "Padding must never change the result. Zero does that for a sum; which value does it for \
         a maximum?";
    idle_lanes: Fast, Reductions, Vector(vectors::chunk_sums::<CHUNK>),
        [AtMost(WARPS + CHUNKS, GlobalRequests), AtMost(32 * CHUNKS, SharedRequests),
         AtMost(0, BankConflicts)],
        "Let the first threads be the ones that work, on neighbouring elements. Start with the \
         longest stride, and halve it.";
    bank_conflicts: Fast, Reductions, Matrix(matrices::transposed),
        [AtMost(2 * MATRIX_SECTORS, GlobalSectors), AtMost(0, BankConflicts)],
        "The rows of the tile start 32 words apart, so a column lies all in one bank. How long \
         would a row have to be for each to start one bank further on?";
    warp_sum: Write, Reductions, Vector(vectors::chunk_sums::<LANES>),
        [AtMost(2 * WARPS, GlobalRequests), AtMost(0, SharedRequests)],
        "Add the value of the lane that is 16 further on, then 8, 4, 2 and 1. Every lane must \
         shuffle, even one beyond the end, and lane 0 is left with the sum.";

    // One read for each multiply-add where the starter has two, and an eighth more to fill tiles.
    register_tile: Fast, Registers, Product(matrices::product),
        [AtMost(TILED_SECTORS, GlobalSectors),
         AtMost(MULTIPLY_ADDS / LANES * 9 / 8, SharedRequests)],
        "Keep the 16 x 16 threads, but give the block a 32 x 32 tile of C. A thread then keeps \
         2 x 2 accumulators, and at each step two values of A and two of B serve four \
         multiply-adds.";

    fragments: Write, TensorCores, Product(matrices::product),
        [AtLeast(2 * MULTIPLY_ADDS, TensorCoreFlops)],
        "B is held transposed: `group` chooses its column, and `pair` its two rows, once in the \
         top half and once 8 rows down. C is held like the left half of A.";
    lost_bits: Bug, TensorCores, Product(matrices::product_beyond_fp16),
        [AtLeast(2 * MULTIPLY_ADDS, TensorCoreFlops)],
        "What rounding took from a value, x - unpack(pack(x)), fits an fp16 of its own. Multiply \
         those remainders by B too, into the same accumulators.";

    fused: Fast, Ptx, Vector(vectors::polynomial),
        [AtLeast(2 * (COEFFICIENTS.len() - 1) * COUNTED_LEN, FmaFlops)],
        "Fusing rounds once where the operators round twice, so rustc will not do it unasked. The \
         prelude has a function that asks.";
    wide_loads: Fast, Ptx, Vector(vectors::pair_sums), [AtMost(3 * WARPS / 4, GlobalRequests)],
        "`a.get_run_or_zero::<4>(nth)` reads elements 4 * nth to 4 * nth + 3 at once, and \
         `set_run_if_inside` writes such a run. The grid needs a quarter of the threads.";
};

impl Exercise {
    /// The exercise with this name. The path of its file will do too, since a shell completes that.
    pub fn named(name: &str) -> Result<&'static Self> {
        let file = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
        let kernel = file.trim_end_matches(".rs").replace('-', "_");
        let exercise = EXERCISES.iter().find(|exercise| exercise.kernel == kernel);
        exercise.ok_or_else(|| Error::UnknownExercise(name.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exercise_answers_to_its_name_and_to_its_file() {
        for name in ["ragged-edge", "ragged_edge", "ragged_edge.rs", "exercises/ragged_edge.rs"] {
            assert_eq!(Exercise::named(name).unwrap().name(), "ragged-edge");
        }
        for name in ["", "..", "ragged", "ragged-edge.txt"] {
            assert!(Exercise::named(name).is_err(), "{name}");
        }
    }

    #[test]
    fn the_exercises_follow_the_chapters_and_leave_none_out() {
        let mut chapters = Vec::from_iter(EXERCISES.iter().map(|each| each.chapter.number()));
        chapters.dedup();
        assert_eq!(chapters, Vec::from_iter(1..=Chapter::Ptx.number()));
    }

    #[test]
    fn each_starter_says_how_to_grade_it() {
        for exercise in EXERCISES {
            let command = format!("`warpsmith learn {}`", exercise.name());
            assert!(exercise.starter.contains(&command), "{command}");
        }
    }
}

//! Times a slow program on as much of C as it can do in a moment. All cells cost the same, so the
//! time for the rest follows.

use std::time::Duration;

use warpsmith_base::{Matrix, Progress, Size};
use warpsmith_ops::catalog::Order;

use super::entry::Run;
use crate::verify;
use crate::workload::Workload;

/// What a slice should take. Half of it will do.
const AIM: Duration = Duration::from_secs(2);

/// The multiply-adds of the first slice: a fraction of a second in Python.
const FIRST_WORK: usize = 1 << 21;

/// A short time is a poor guide, as threads and compilers are still waking up.
const MOST_GROWTH: f64 = 32.0;

/// The cells of a slice, row by row, and the time of the loop that computed them.
pub struct Computed {
    pub cells: Vec<f32>,
    pub time: Duration,
}

/// Has `compute` do ever larger slices of a square product, and verifies the last.
pub fn run(
    with: String,
    workload: &Workload,
    mut compute: impl FnMut(Size) -> Result<Computed, String>,
) -> Result<Run, String> {
    let whole = workload.task().output();
    let mut slice = corner(FIRST_WORK / whole.cols, whole);
    let Computed { cells, time } = loop {
        let computed = compute(slice)?;
        if slice == whole || computed.time >= AIM / 2 {
            break computed;
        }
        let growth = AIM.div_duration_f64(computed.time).min(MOST_GROWTH);
        slice = corner((slice.cells() as f64 * growth) as usize, whole);
    };

    let mut c = Matrix::zeros(whole).map_err(|error| error.to_string())?;
    // A slice is whole rows or the start of the first, so it lies in one piece.
    c.values_mut()[..cells.len()].copy_from_slice(&cells);
    let regions = slice.tiles(Size::new(512, 512));
    let accuracy =
        verify::check_regions(workload, Order::Sequential, &[&c], &regions, &Progress::default())
            [0];
    let time = time.mul_f64(whole.cells() as f64 / slice.cells() as f64);
    Ok(Run { with, slice, accuracy, time: accuracy.mismatch.is_none().then_some(time) })
}

/// About so many `cells` from the start of `whole`: some rows, or a part of one.
fn corner(cells: usize, whole: Size) -> Size {
    Size::new((cells / whole.cols).clamp(1, whole.rows), cells.clamp(1, whole.cols))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{bench, cpu};
    use warpsmith_base::Dtype;
    use warpsmith_ops::{Op, Task};

    const N: usize = 200;

    /// The run of a program that claims `per_cell` for each cell, and adds `flaw` to its last.
    fn run_of(per_cell: Duration, flaw: f32) -> Run {
        let workload = bench::inputs(Task::new(Op::Matmul, &[N], Dtype::F32).unwrap()).unwrap();
        let mut c = Matrix::zeros(Size::new(N, N)).unwrap();
        cpu::compute(&workload, &mut c, &Progress::default());
        let compute = |slice: Size| {
            let mut cells = c.values()[..slice.cells() as usize].to_vec();
            *cells.last_mut().unwrap() += flaw;
            Ok(Computed { time: per_cell * cells.len() as u32, cells })
        };
        run(String::new(), &workload, compute).unwrap()
    }

    #[test]
    fn only_a_slow_program_is_extrapolated() {
        for (micros, rows) in [(0, N), (10, N), (80, 125)] {
            let run = run_of(Duration::from_micros(micros), 0.0);
            assert_eq!(run.slice, Size::new(rows, N));
            assert_eq!(run.time, Some(Duration::from_micros(micros) * (N * N) as u32));
        }
    }

    #[test]
    fn a_wrong_cell_in_the_slice_costs_the_time() {
        let run = run_of(Duration::from_micros(80), 0.1);
        let mismatch = run.accuracy.mismatch.unwrap();
        assert_eq!((mismatch.row, mismatch.col, run.time), (124, N - 1, None));
    }

    #[test]
    fn a_slice_can_be_less_than_a_row() {
        let sizes = [0, 7, 25, 999].map(|cells| corner(cells, Size::new(10, 10)));
        assert_eq!(sizes, [(1, 1), (1, 7), (2, 10), (10, 10)].map(|(m, n)| Size::new(m, n)));
    }
}

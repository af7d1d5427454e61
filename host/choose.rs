//! What `--kernel auto` means: the kernel for which a small model predicts the least time.
//!
//! A launch lasts as long as its busiest SM, which has some tiles of C to take through all the
//! steps along k. The data plays no part here: `split-wgmma` judges that on the device.

use warpsmith_kernels::matmul::split::planes::{ColPlanes, RowPlanes, STEP};
use warpsmith_kernels::matmul::{naive, pipelined, register_tiled, tiled, vectorized};

use crate::catalog::{self, Kernel};
use crate::problem::{Shape, Task};

/// A kernel's costs in microseconds, fitted to its times on a Hopper card. Other cards are slower
/// in all the kernels that they run, which leaves the order much the same.
struct Costs {
    kernel: &'static Kernel,
    /// The rows and columns of a tile, and the k in a step.
    tile: ((usize, usize), usize),
    launch: f64,
    per_tile: f64,
    /// A step of one tile, on an SM with other tiles to turn to while it waits for memory.
    step: f64,
    /// A step on an SM that has none.
    lone_step: f64,
    /// Work before the product, for each value and for each line of A and B.
    per_value_and_line: (f64, f64),
}

/// `uncoalesced` is there to be learnt from, and is never the fastest.
static MATMULS: [Costs; 6] = [
    Costs {
        kernel: &catalog::NAIVE,
        tile: (naive::TILING.tile, 1),
        launch: 5.0,
        per_tile: 0.14,
        step: 0.0105,
        lone_step: 0.04,
        per_value_and_line: (0.0, 0.0),
    },
    Costs {
        kernel: &catalog::TILED,
        tile: (tiled::TILING.tile, tiled::TILE),
        launch: 4.0,
        per_tile: 0.1,
        step: 0.98,
        lone_step: 1.15,
        per_value_and_line: (0.0, 0.0),
    },
    Costs {
        kernel: &catalog::REGISTER_TILED,
        tile: (register_tiled::TILING.tile, register_tiled::BK),
        launch: 4.0,
        per_tile: 1.0,
        step: 1.1,
        lone_step: 1.35,
        per_value_and_line: (0.0, 0.0),
    },
    Costs {
        kernel: &catalog::VECTORIZED,
        tile: (vectorized::TILING.tile, vectorized::BK),
        launch: 4.0,
        per_tile: 1.5,
        step: 0.88,
        lone_step: 1.2,
        per_value_and_line: (0.0, 0.0),
    },
    Costs {
        kernel: &catalog::PIPELINED,
        tile: (pipelined::TILING.tile, pipelined::BK),
        launch: 4.0,
        per_tile: 4.0,
        step: 1.42,
        lone_step: 1.42,
        per_value_and_line: (0.0, 0.0),
    },
    Costs {
        kernel: &catalog::SPLIT_WGMMA,
        tile: ((RowPlanes::TILE, ColPlanes::TILE), STEP),
        launch: 18.0,
        per_tile: 6.0,
        step: 0.9,
        lone_step: 0.9,
        per_value_and_line: (3e-6, 0.0006),
    },
];

impl Costs {
    fn time(&self, Shape { m, n, k }: Shape, sms: u32) -> f64 {
        let (((rows, cols), depth), (per_value, per_line)) = (self.tile, self.per_value_and_line);
        let pieces = |side: usize, piece| side.div_ceil(piece) as f64;
        let tiles = (pieces(m, rows) * pieces(n, cols) / f64::from(sms)).ceil();
        let steps = pieces(k, depth) * (tiles * self.step).max(self.lone_step);
        let lines = pieces(m, rows) * rows as f64 + pieces(n, cols) * cols as f64;
        let preparation = lines * (k as f64 * per_value + per_line);
        self.launch + preparation + steps + tiles * self.per_tile
    }
}

/// The kernels that could do `task` on a card with so many SMs, the fastest first. The emulator
/// (`None`) is fastest with the plainest.
pub fn ranking(task: Task, sms: Option<u32>) -> Vec<&'static Kernel> {
    let (Task::Matmul(shape), Some(sms)) = (task, sms) else {
        return vec![catalog::plainest(task.op())];
    };
    let mut costs: Vec<_> = MATMULS.iter().collect();
    costs.sort_by(|a, b| a.time(shape, sms).total_cmp(&b.time(shape, sms)));
    costs.into_iter().map(|costs| costs.kernel).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Op;

    fn on_132_sms([m, n, k]: [usize; 3]) -> Vec<&'static str> {
        let ranking = ranking(Task::Matmul(Shape { m, n, k }), Some(132));
        ranking.into_iter().map(|kernel| kernel.name).collect()
    }

    #[test]
    fn the_kernel_that_was_measured_fastest_comes_first() {
        for (shape, fastest) in [
            ([256, 256, 256], "tiled"),
            ([640, 640, 640], "split-wgmma"),
            ([4000, 4000, 4000], "split-wgmma"),
            ([256, 256, 65_536], "split-wgmma"),
            ([128, 1024, 512], "tiled"),
            ([1_000_000, 3, 3], "register-tiled"),
            ([1024, 1024, 128], "vectorized"),
            ([128, 65_536, 256], "pipelined"),
            ([1, 65_536, 256], "naive"),
        ] {
            assert_eq!(on_132_sms(shape)[0], fastest, "{shape:?}");
        }
    }

    #[test]
    fn every_serious_matmul_kernel_is_ranked_for_any_shape() {
        for side in [0, 1, usize::MAX] {
            let ranking = on_132_sms([side; 3]);
            let mut serious =
                catalog::kernels_of(Op::Matmul).filter(|kernel| kernel.name != "uncoalesced");
            assert!(serious.all(|kernel| ranking.contains(&kernel.name)));
        }
    }
}

//! What `--kernel auto` means. The data plays no part here: a split kernel judges that on the device.

use warpsmith_runtime::{GpuInfo, Version};

use crate::catalog::{self, Kernel};
use crate::costs::{self, Costs};
use crate::dtype::Dtype;
use crate::problem::Task;

/// What the choice depends on.
#[derive(Clone, Copy)]
pub struct Card {
    sms: u32,
    capability: Version,
}

impl From<&GpuInfo> for Card {
    fn from(gpu: &GpuInfo) -> Self {
        Self { sms: gpu.sms, capability: gpu.capability }
    }
}

impl Card {
    /// Whether three fp16 products beat one of f32. With sums in f32, the tensor cores of the A100,
    /// H100 and B200 lines are some 15 times as fast as their f32 units. Those of GeForce cards are
    /// twice as fast, and those of their professional twins 4 times, which the split would use up.
    fn gains_from_a_split(self) -> bool {
        matches!(self.capability, Version { major: 8, minor: 0 } | Version { major: 9 | 10, .. })
    }
}

/// The kernels worth trying for `task`, the fastest first. The card may not run them all. The
/// emulator (`None`) is fastest with the plainest.
pub fn ranking(task: Task, card: Option<Card>) -> Vec<&'static Kernel> {
    let (op, dtype) = (task.op(), task.dtype());
    let Some(card) = card else { return catalog::plainest(op, dtype).into_iter().collect() };
    let Task::Matmul(shape, Dtype::F32) = task else {
        // Each rung of the other ladders beats the one before. Tile copies count in 32 bits.
        let suits_tile_copies = task.sides().iter().all(|&side| side <= i32::MAX as usize - 8);
        let rungs = catalog::KERNELS.iter().rev().filter(|k| (k.op, k.dtype) == (op, dtype));
        return rungs.filter(|kernel| suits_tile_copies || kernel.name != "wgmma").collect();
    };
    let gains = |costs: &&Costs| card.gains_from_a_split() || !costs.is_split();
    let mut times: Vec<_> = costs::ALL
        .iter()
        .filter(gains)
        .map(|costs| (costs.time(shape, card.sms), costs.kernel))
        .collect();
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    times.into_iter().filter_map(|(_, name)| catalog::named(name, None).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::{Op, Shape};

    fn on_card(sm: u32, task: Task) -> Vec<&'static str> {
        let card = Card { sms: 132, capability: Version::from_sm(sm) };
        ranking(task, Some(card)).into_iter().map(|kernel| kernel.name).collect()
    }

    fn product([m, n, k]: [usize; 3], dtype: Dtype) -> Task {
        Task::Matmul(Shape { m, n, k }, dtype)
    }

    fn on_132_sms(sides: [usize; 3]) -> Vec<&'static str> {
        on_card(90, product(sides, Dtype::F32))
    }

    #[test]
    fn only_fast_tensor_cores_are_given_a_split() {
        let splits_on = |sm| {
            on_card(sm, product([8192; 3], Dtype::F32)).iter().any(|name| name.starts_with("split"))
        };
        assert_eq!([80, 90, 100].map(splits_on), [true; 3]);
        assert_eq!([75, 86, 89, 120].map(splits_on), [false; 4]);
    }

    #[test]
    fn other_work_gets_the_top_of_its_ladder() {
        assert_eq!(on_card(90, Task::Sum(9))[0], "sum-shuffle");
        assert_eq!(on_card(90, product([99; 3], Dtype::Bf16)), ["wgmma", "mma"]);
        assert_eq!(on_card(90, product([1 << 31, 1, 1], Dtype::F16)), ["mma"]);
    }

    #[test]
    fn the_kernel_that_was_measured_fastest_comes_first() {
        for (shape, fastest) in [
            ([32, 32, 32], "tiled"), // Level with `vecmat`, to within 4%.
            ([128, 128, 128], "vecmat"),
            ([256, 256, 256], "warp-sliced"),
            ([768, 768, 768], "block-sliced"),
            ([1000, 1000, 1000], "split-wgmma"),
            ([4000, 4000, 4000], "split-wgmma"),
            ([256, 256, 65_536], "split-wgmma"),
            ([64, 64, 65_536], "warp-sliced"),
            ([4096, 1, 4096], "matvec"),
            ([1, 1, 10_000_000], "matvec"),
            ([256, 1, 256], "matvec"),
            ([4096, 2, 4096], "matvec"),
            ([64, 4096, 4096], "warp-sliced"),
            ([1, 4096, 4096], "vecmat"),
            ([1024, 1024, 128], "narrow"),
            ([1_000_000, 3, 3], "matvec"),
            ([136, 64_678, 8], "register-tiled"),
            ([3, 1_000_000, 3], "naive"),
            ([172, 39_368, 20], "vectorized"),
            ([896, 4652, 28], "vectorized"),
        ] {
            assert_eq!(on_132_sms(shape)[0], fastest, "{shape:?}");
        }
    }

    #[test]
    fn every_serious_matmul_kernel_is_ranked_for_any_shape() {
        for side in [0, 1, usize::MAX] {
            let ranking = on_132_sms([side; 3]);
            let mut serious = catalog::kernels_of(Op::Matmul)
                .filter(|kernel| kernel.dtype == Dtype::F32 && kernel.name != "uncoalesced");
            assert!(serious.all(|kernel| ranking.contains(&kernel.name)));
        }
    }
}

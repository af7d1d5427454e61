//! Which kernel a problem gets. The values play no part here: a split kernel judges those on the
//! device.

use warpsmith_base::Dtype;
use warpsmith_device::Dim3;
use warpsmith_runtime::{GpuInfo, Version};

use crate::catalog::{self, Kernel, Order, REARRANGE};
use crate::costs::{self, Costs};
use crate::error::{Error, Result};
use crate::op::Op;
use crate::problem::Problem;
use crate::task::Task;

/// The caller's choices. The default leaves them all to the plan.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// This kernel and no other.
    pub kernel: Option<&'static Kernel>,
    /// The block, for a kernel that takes any. Only the plainest of an operation does, so a block
    /// alone chooses that one.
    pub block: Option<Dim3>,
    /// The (rows, columns) of the tile, for a kernel that has several.
    pub tile: Option<(usize, usize)>,
    /// What may compute a product, where no kernel is named.
    pub arithmetic: Arithmetic,
}

/// How a product may be computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arithmetic {
    /// By the fastest kernel whose error is in the class of an f32 loop's. That may be one for the
    /// tensor cores, after which A times the identity may differ from A in the last bit.
    #[default]
    Fastest,
    /// By fused multiply-adds and additions in f32, and nothing else.
    Fma,
}

/// The kernels that `card` runs and `options` allow, the fastest first. There is at least one.
pub fn kernels(
    card: Option<&GpuInfo>,
    problem: &Problem,
    options: Options,
) -> Result<Vec<&'static Kernel>> {
    let runs = |kernel: &Kernel| card.map_or(Ok(()), |card| kernel.check_runs_on(card));
    let only = |kernel| runs(kernel).map(|()| vec![kernel]);
    let dtype = problem.layouts[2].dtype;
    if let Some(kernel) = named(problem.op, dtype, options)? {
        return only(if problem.alpha == 0.0 { &REARRANGE } else { kernel });
    }
    if is_for_rearrange(problem, card.is_some()) {
        return only(&REARRANGE);
    }
    let is_allowed = |kernel: &&Kernel| {
        runs(kernel).is_ok()
            && kernel.order != Order::Varying
            && (options.arithmetic == Arithmetic::Fastest || !kernel.uses_tensor_cores)
    };
    // The 16-bit kernels round their sums at once, which is too early if anything is to follow.
    let own = Some(dtype).filter(|&dtype| dtype != Dtype::F32 && problem.is_plain());
    for dtype in own.into_iter().chain([Dtype::F32]) {
        let allowed = ranking(problem.task(dtype), card).into_iter().filter(is_allowed);
        let kernels = Vec::from_iter(allowed);
        if !kernels.is_empty() {
            return Ok(kernels);
        }
    }
    // What stops even the plainest kernel is the reason to give.
    only(catalog::plainest(problem.op, Dtype::F32)?)
}

/// The kernel that `options` insist on, if any.
fn named(op: Op, dtype: Dtype, options: Options) -> Result<Option<&'static Kernel>> {
    let kernel = match (options.kernel, options.block) {
        (None, None) => return Ok(None),
        (None, Some(_)) => catalog::plainest(op, dtype)?,
        (Some(kernel), _) if kernel.op == op => kernel,
        (Some(kernel), _) => {
            return Err(Error::UnknownKernel { op: Some(op), name: kernel.name.into() });
        }
    };
    options.block.map_or(Ok(()), |block| kernel.check_takes(block))?;
    Ok(Some(kernel))
}

/// Whether `rearrange` does all of it in the time that packing the operands would take.
fn is_for_rearrange(problem: &Problem, cares_for_speed: bool) -> bool {
    let is_packed = problem.layouts.iter().all(|layout| layout.is_packed_as(Dtype::F32));
    // A vector would fill one line of each tile of a transpose, and is really a copy.
    let is_vector = problem.layouts[0].size.rows == 1 || problem.layouts[0].size.cols == 1;
    match problem.op {
        Op::Matmul => problem.alpha == 0.0,
        Op::Vecadd | Op::Saxpy => !(is_packed && problem.is_plain()),
        Op::Transpose => !is_packed || (is_vector && cares_for_speed),
        Op::Sum => false,
    }
}

/// The kernels worth trying for `task`, the fastest first. The card may not run them all.
fn ranking(task: Task, card: Option<&GpuInfo>) -> Vec<&'static Kernel> {
    let rungs = catalog::rungs(task.op(), task.dtype());
    // The plainer a kernel, the quicker it is to emulate.
    let Some(card) = card else { return rungs.collect() };
    let Task::Matmul(shape, Dtype::F32) = task else {
        // Each rung of the other ladders beats the one before. Tile copies count in 32 bits.
        let suits_tile_copies = task.sides().iter().all(|&side| side <= i32::MAX as usize - 8);
        return rungs.rev().filter(|kernel| suits_tile_copies || kernel.name != "wgmma").collect();
    };
    let gains = |costs: &&Costs| gains_from_a_split(card) || !costs.is_split();
    let time = |costs: &Costs| (costs.time(shape, card.sms), costs.kernel);
    let mut times = Vec::from_iter(costs::ALL.iter().filter(gains).map(time));
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    times.into_iter().filter_map(|(_, name)| catalog::named(name, None).ok()).collect()
}

/// Whether three fp16 products beat one of f32. With accumulators in f32, the tensor cores of the
/// A100, H100 and B200 lines are some 15 times as fast as their f32 units. Those of GeForce cards
/// are twice as fast, and those of their professional twins 4 times, which the split would use up.
fn gains_from_a_split(card: &GpuInfo) -> bool {
    matches!(card.capability, Version { major: 8, minor: 0 } | Version { major: 9 | 10, .. })
}

#[cfg(test)]
mod tests {
    use warpsmith_runtime::Card;

    use super::*;
    use crate::task::Shape;

    fn on_card(sm: u32, task: Task) -> Vec<&'static str> {
        let mut card = Card::H100.info();
        card.capability = Version::from_sm(sm);
        ranking(task, Some(&card)).into_iter().map(|kernel| kernel.name).collect()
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

//! Which kernel a problem gets. The values play no part here: a split kernel judges those on the
//! device.

use warpsmith_base::Dtype;
use warpsmith_device::Dim3;
use warpsmith_runtime::GpuInfo;

use crate::catalog::{self, Kernel, Order, mover};
use crate::costs::{Costs, Family, LONGEST_RUNNING_SUM, Work, tensor_cores};
use crate::embedding::Embedding;
use crate::error::{Error, Result};
use crate::op::Op;
use crate::problem::Problem;

/// The 16-bit kernels do not slice k, and the tensor cores truncate. Past so many terms that shows.
const LONGEST_SUM_IN_16_BITS: usize = 1 << 17;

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
    /// Into how many slices to cut k, as far as the kernel can.
    pub slices: Option<usize>,
    /// What may compute a product, where no kernel is named.
    pub arithmetic: Arithmetic,
}

/// How a product may be computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arithmetic {
    /// By the fastest kernel whose error is in the class of a plain loop's. That may be one for the
    /// tensor cores, after which A times the identity may differ from A in the last bit.
    #[default]
    Fastest,
    /// By fused multiply-adds and additions, and nothing else. In f64 the tensor cores can do those.
    Fma,
}

/// One way to compute a problem.
#[derive(Clone, Copy)]
pub struct Choice {
    pub kernel: &'static Kernel,
    /// For a kernel that has several.
    pub tile: Option<(usize, usize)>,
    /// Those that the caller asked for.
    pub slices: Option<usize>,
    /// Whether it computes the transpose of the product, which suits its tiles or D's layout better.
    pub is_transposed: bool,
}

/// The kernels that `card` runs and `options` allow, the fastest first. There is at least one. The card,
/// or the emulator in its place, has so many `sms`.
pub fn choices(
    card: Option<&GpuInfo>,
    sms: u32,
    problem: &Problem,
    options: Options,
) -> Result<Vec<Choice>> {
    let embedding = Embedding::of(problem);
    let (dtype, problem) = (problem.dtype(), embedding.map_or(*problem, |it| it.real()));
    let (is_transposed, problem) = problem.by_rows().map_or((false, problem), |it| (true, it));
    let plain = |kernel| Choice { kernel, tile: None, slices: None, is_transposed };
    let best_of = |kernel, options| best_of(kernel, (card, sms), &problem, options, is_transposed);
    let runs = |kernel: &Kernel| card.map_or(Ok(()), |card| kernel.check_runs_on(card));
    let only = |kernel: &'static Kernel| {
        runs(kernel)?;
        match (best_of(kernel, options), options.tile) {
            (None, Some(_)) => Err(Error::UnknownKernel {
                op: Some(problem.op),
                name: format!("{} with that tile", kernel.name),
            }),
            (best, _) => Ok(vec![best.map_or(plain(kernel), |(_, choice)| choice)]),
        }
    };
    let named = named(problem.op, dtype, options)?;
    if problem.op == Op::Matmul && !problem.reads_inputs() {
        let is_single = problem.count() == 1 && problem.addends.iter().all(Option::is_none);
        let kernel = if is_single || dtype != Dtype::F32 {
            mover(dtype)
        } else {
            catalog::named("dots", None)?
        };
        return runs(kernel).map(|()| vec![plain(kernel)]);
    }
    // A SAXPY kernel would multiply by the zero, and so let a NaN in x through.
    if let Some(kernel) = named.filter(|_| problem.reads_inputs()) {
        return only(kernel);
    }
    if is_for_the_mover(&problem, card.is_some()) {
        return only(mover(dtype));
    }
    let is_allowed = |kernel: &&Kernel| {
        runs(kernel).is_ok()
            && kernel.order != Order::Varying
            && (options.arithmetic == Arithmetic::Fastest || kernel.rounds_as_fma())
            && (!kernel.splits() || card.is_none_or(tensor_cores::pay_for_a_split))
    };
    let terms = if problem.op == Op::Matmul { problem.shape().k } else { 0 };
    let ladder = |dtype: Dtype| {
        let mut rungs = Vec::from_iter(catalog::rungs(problem.op, dtype).filter(is_allowed));
        let has_costs = problem.op == Op::Matmul && dtype.narrow().is_none();
        if has_costs
            && problem.is_in_working_type()
            && (problem.count() > 1 || card.is_some() && !problem.is_dense())
        {
            rungs.retain(|kernel| kernel.is_general());
        }
        if has_costs && (card.is_some() || terms > LONGEST_RUNNING_SUM) {
            rungs.retain(|kernel| card.is_some() || !kernel.uses_tensor_cores);
            let by_time = |options| {
                let mut timed = Vec::from_iter(rungs.iter().filter_map(|it| best_of(it, options)));
                timed.sort_by(|a, b| a.0.total_cmp(&b.0));
                timed
            };
            let mut timed = by_time(options);
            // The slices of a long sum need room. Where there is none, it is taken whole.
            if terms > LONGEST_RUNNING_SUM && options.slices.is_none() {
                timed.retain(|(time, _)| time.is_finite());
                timed.extend(by_time(Options { slices: Some(1), ..options }));
            }
            return Vec::from_iter(timed.into_iter().map(|(_, choice)| choice));
        }
        // The plainer a kernel, the quicker it is to emulate. On a card each rung beats the one before.
        if card.is_some() {
            // Tile copies count in 32 bits.
            let suits_tile_copies =
                problem.task(dtype).sides().iter().all(|&side| side <= i32::MAX as usize - 8);
            rungs.retain(|kernel| suits_tile_copies || kernel.name != "wgmma");
            rungs.reverse();
        }
        Vec::from_iter(rungs.into_iter().map(plain))
    };
    // The 16-bit kernels round their sums at once, which is too early if anything is to follow.
    let own = if dtype.narrow().is_some() && problem.is_plain() { ladder(dtype) } else { vec![] };
    let choices = if own.is_empty() || terms > LONGEST_SUM_IN_16_BITS {
        [ladder(dtype.working()), own].concat()
    } else {
        own
    };
    if !choices.is_empty() {
        return Ok(choices);
    }
    // What stops even the plainest kernel is the reason to give.
    only(catalog::plainest(problem.op, dtype.working())?)
}

/// The fastest way for `kernel` to compute a problem whose D is row-major, with its time. It is `None` if
/// the model does not know the kernel, or that has no such `tile`.
fn best_of(
    kernel: &'static Kernel,
    (card, sms): (Option<&GpuInfo>, u32),
    problem: &Problem,
    Options { tile, slices, .. }: Options,
    is_transposed: bool,
) -> Option<(f64, Choice)> {
    let is_direct = kernel.is_general() && problem.is_in_working_type();
    let has_several = Costs::all_of(kernel.name, kernel.dtype).count() > 1;
    let is_fit = |costs: &&Costs| {
        card.is_none_or(|card| card.check_runs(kernel.name, costs.arch).is_ok())
            && tile.is_none_or(|tile| tile == costs.tile())
    };
    let ways = Costs::all_of(kernel.name, kernel.dtype).filter(is_fit).flat_map(|costs| {
        // A tall tile can also lie on its side.
        let may_turn =
            is_direct && costs.family == Family::Tiled && costs.tile().0 > costs.tile().1;
        [false, true].into_iter().filter(move |&is_turned| may_turn || !is_turned).map(
            move |is_turned| {
                let seen = match (is_direct, is_turned) {
                    (false, _) => Problem::dense(problem.task(Dtype::F32)),
                    (true, false) => problem.stacked().unwrap_or(*problem),
                    (true, true) => problem.transposed().stacked().unwrap_or(problem.transposed()),
                };
                let tile = has_several.then(|| costs.tile());
                let time = costs.time(&Work::new(&seen, sms).in_slices(slices));
                (time, Choice { kernel, tile, slices, is_transposed: is_transposed != is_turned })
            },
        )
    });
    ways.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The kernel that `options` insist on, if any.
fn named(op: Op, dtype: Dtype, options: Options) -> Result<Option<&'static Kernel>> {
    let kernel = match (options.kernel, options.block) {
        (None, None) => return Ok(None),
        (None, Some(_)) => catalog::plainest(op, dtype)?,
        (Some(kernel), _)
            if kernel.op == op
                && dtype.is_wide() | kernel.dtype.is_wide()
                && !kernel.takes(dtype) =>
        {
            return Err(Error::WrongDtype { op, kernel: kernel.name, dtype });
        }
        (Some(kernel), _) if kernel.op == op => kernel,
        (Some(kernel), _) => {
            return Err(Error::UnknownKernel { op: Some(op), name: kernel.name.into() });
        }
    };
    options.block.map_or(Ok(()), |block| kernel.check_takes(block))?;
    Ok(Some(kernel))
}

/// Whether no other kernel takes it, or the [`mover`] does all of it in the time that packing the operands
/// would take.
fn is_for_the_mover(problem: &Problem, cares_for_speed: bool) -> bool {
    let dtype = problem.dtype().working();
    let is_packed = problem.layouts.iter().all(|layout| layout.is_packed_as(dtype))
        && catalog::rungs(problem.op, dtype).next().is_some();
    // A vector would fill one line of each tile of a transpose, and is really a copy.
    let is_vector = problem.layouts[0].size.rows == 1 || problem.layouts[0].size.cols == 1;
    match problem.op {
        Op::Vecadd | Op::Saxpy => !(is_packed && problem.is_plain()),
        Op::Transpose => !is_packed || (is_vector && cares_for_speed),
        Op::Sum | Op::Matmul => false,
    }
}

#[cfg(test)]
mod tests {
    use warpsmith_runtime::{Card, Version};

    use super::*;
    use crate::task::{Shape, Task};

    fn on_card(sm: u32, task: Task) -> Vec<&'static str> {
        let mut card = Card::H100.info();
        card.capability = Version::from_sm(sm);
        ranking(&card, task)
    }

    fn ranking(card: &GpuInfo, task: Task) -> Vec<&'static str> {
        let choices = choices(Some(card), card.sms, &Problem::dense(task), Options::default());
        choices.unwrap().into_iter().map(|choice| choice.kernel.name).collect()
    }

    fn product([m, n, k]: [usize; 3], dtype: Dtype) -> Task {
        Task::Matmul(Shape { m, n, k }, dtype)
    }

    fn on_132_sms(sides: [usize; 3]) -> Vec<&'static str> {
        on_card(90, product(sides, Dtype::F32))
    }

    #[test]
    fn only_fast_tensor_cores_are_given_a_split() {
        let splits_on = |(name, sm): (&str, u32)| {
            let mut card = Card::H100.info();
            (card.name, card.capability) = (format!("NVIDIA {name}"), Version::from_sm(sm));
            ranking(&card, product([8192; 3], Dtype::F32))[0].starts_with("split")
        };
        let fast = [
            ("A100-SXM4-80GB", 80),
            ("H100 PCIe", 90),
            ("H200", 90),
            ("GH200 480GB", 90),
            ("B200", 100),
        ];
        assert_eq!(fast.map(splits_on), [true; 5]);
        let slow = [
            ("H20", 90),
            ("H20-3e", 90),
            ("T4", 75),
            ("A10", 86),
            ("L4", 89),
            ("GeForce RTX 5090", 120),
        ];
        assert_eq!(slow.map(splits_on), [false; 6]);
    }

    #[test]
    fn other_work_gets_the_top_of_its_ladder() {
        assert_eq!(on_card(90, Task::Sum(9, Dtype::F32))[0], "sum-shuffle");
        assert_eq!(on_card(90, product([99; 3], Dtype::Bf16)), ["wgmma", "mma"]);
        assert_eq!(on_card(90, product([1 << 31, 1, 1], Dtype::F16)), ["mma"]);
    }

    #[test]
    fn a_wide_product_gets_the_tensor_cores_where_there_are_any() {
        let first = |sm, sides, dtype| on_card(sm, product(sides, dtype))[0];
        for dtype in [Dtype::F64, Dtype::C64] {
            assert_eq!(
                [75, 80, 90].map(|sm| first(sm, [4096; 3], dtype)),
                ["strided", "dmma", "ozaki"]
            );
            assert_eq!(first(90, [3072; 3], dtype), "ozaki");
            for sides in [
                [512; 3],
                [2000, 2001, 302],
                [8192, 8192, 64],
                [128, 8192, 8192],
                [4096, 4096, 70_000],
            ] {
                assert_eq!(first(90, sides, dtype), "dmma", "{sides:?}");
            }
        }
        assert_eq!(first(90, [4096, 1, 4096], Dtype::F64), "dots");
        let (card, large) = (Card::H100.info(), Problem::dense(product([4096; 3], Dtype::F64)));
        let by_fma = Options { arithmetic: Arithmetic::Fma, ..Options::default() };
        assert_eq!(choices(Some(&card), card.sms, &large, by_fma).unwrap()[0].kernel.name, "dmma");
        let of_c32 = [75, 80, 90].map(|sm| first(sm, [4096; 3], Dtype::C32));
        assert_eq!(of_c32, ["strided", "split-mma", "split-wgmma"]);
    }

    #[test]
    fn a_long_sum_is_sliced_even_where_the_tiles_fill_the_card() {
        let (card, k) = (Card::T4.info(), 1_000_000);
        for dtype in [Dtype::F32, Dtype::F16] {
            let problem = Problem::dense(product([4096, 4096, k], dtype));
            let choice = choices(Some(&card), card.sms, &problem, Options::default()).unwrap()[0];
            let costs = Costs::of(choice.kernel.name, choice.kernel.dtype, choice.tile);
            assert!(costs.best_slices(&Work::new(&problem, card.sms)).depth <= LONGEST_RUNNING_SUM);
        }
    }

    #[test]
    fn a_long_sum_falls_back_on_a_fast_kernel_that_needs_no_room() {
        let (card, problem) =
            (Card::T4.info(), Problem::dense(product([3400, 3400, 40_000], Dtype::F32)));
        let choices = choices(Some(&card), card.sms, &problem, Options::default()).unwrap();
        let whole = choices.iter().find(|choice| choice.slices == Some(1)).unwrap();
        assert_eq!(whole.kernel.name, ranking(&card, product([3400; 3], Dtype::F32))[0]);
    }

    #[test]
    fn the_kernel_that_was_measured_fastest_comes_first() {
        for (shape, fastest) in [
            ([32, 32, 32], "tiled"), // Level with `vecmat`, to within 4%.
            ([128, 128, 128], "vecmat"),
            ([256, 256, 256], "warp-sliced"),
            ([768, 768, 768], "split-fused"),
            ([1000, 1000, 1000], "split-fused"),
            ([1280, 1280, 1280], "split-wgmma"),
            ([4000, 4000, 4000], "split-wgmma"),
            ([256, 256, 65_536], "split-fused"),
            ([64, 64, 65_536], "warp-sliced"),
            ([4096, 1, 4096], "matvec"),
            ([1, 1, 10_000_000], "matvec"),
            ([256, 1, 256], "matvec"),
            ([4096, 2, 4096], "matvec"),
            ([64, 4096, 4096], "split-fused"),
            ([1, 4096, 4096], "vecmat"),
            ([1024, 1024, 128], "split-fused"),
            ([1_000_000, 3, 3], "patches"),
            ([136, 64_678, 8], "register-tiled"),
            ([3, 1_000_000, 3], "patches"),
            ([172, 39_368, 20], "vectorized"),
            ([896, 4652, 28], "vectorized"),
        ] {
            assert_eq!(on_132_sms(shape)[0], fastest, "{shape:?}");
        }
    }

    #[test]
    fn every_serious_matmul_kernel_is_ranked_for_any_shape() {
        for side in [1, usize::MAX] {
            let ranking = on_132_sms([side; 3]);
            let mut serious = catalog::kernels_of(Op::Matmul)
                .filter(|kernel| kernel.dtype == Dtype::F32 && kernel.name != "uncoalesced");
            assert!(serious.all(|kernel| ranking.contains(&kernel.name)));
        }
    }
}

//! Finds the constants that best explain the times, and says how well `auto` chose.

use warpsmith_lab::bench::cases::{AWKWARD_TARGET, MOST_OVER_BEST};
use warpsmith_lab::bench::shapes::Product;
use warpsmith_ops::costs::{Costs, Work};

use crate::{Result, Sample};

/// A miss of more than this share counts less and less, so that an odd shape cannot spoil the rest.
const TYPICAL_MISS: f64 = 0.1;
/// A constant below this is as good as zero, and can still grow again.
const LEAST: f64 = 1e-3;
const PASSES: usize = 300;

pub fn run(samples: &[Sample]) -> Result<()> {
    let dtype = Product::from(samples.first().ok_or("there are no times")?.product).dtype;
    let mut fits =
        Vec::from_iter(Costs::table(dtype).iter().map(|&costs| Fit { costs, samples: Vec::new() }));
    for sample in samples {
        let is_its =
            |fit: &&mut Fit| (fit.costs.kernel, fit.costs.tile()) == (&sample.kernel, sample.tile);
        let fit =
            fits.iter_mut().find(is_its).ok_or("the times are of other kernels: measure again")?;
        let problem = Product::from(sample.product).problem()?;
        let problem = if sample.is_turned { problem.transposed() } else { problem };
        fit.samples.push((sample, Work::new(&problem, sample.sms)));
    }
    if let Some(fit) = fits.iter().find(|fit| fit.samples.is_empty()) {
        return Err(format!("`{}` has no times: measure on an H100", fit.costs.kernel).into());
    }
    report_choices(samples);
    println!("median miss of the present constants: {:.1}%", 100.0 * median_miss(&fits));
    for _ in 0..PASSES {
        for fit in fits.chunks_mut(1) {
            (0..fit[0].costs.own.len()).for_each(|nth| improve(fit, |costs| &mut costs.own[nth]));
        }
        for nth in 0..fits[0].costs.shared.len() {
            improve(&mut fits, |costs| &mut costs.shared[nth]);
        }
    }
    println!("and of these: {:.1}%", 100.0 * median_miss(&fits));
    println!("with which the best-rated way takes {:.3}x our best time", regret(&fits, samples));
    println!("{:>28}  {:.3?}", "SHARED", fits[0].costs.shared);
    for Fit { costs, .. } in fits {
        println!("{:>28}  {:.3?}", format!("{} {:?}", costs.kernel, costs.tile()), costs.own);
    }
    Ok(())
}

struct Fit<'a> {
    costs: Costs,
    samples: Vec<(&'a Sample, Work)>,
}

/// For each sample, the logarithm of the model's time over the true one, without its sign.
fn misses(fits: &[Fit]) -> impl Iterator<Item = f64> {
    fits.iter().flat_map(|Fit { costs, samples }| {
        samples
            .iter()
            .map(|(sample, work)| (rating(costs, sample, work) / sample.micros).ln().abs())
    })
}

/// The model's time for a sample.
fn rating(costs: &Costs, sample: &Sample, work: &Work) -> f64 {
    let k = Product::from(sample.product).shape.k;
    costs.time_in((costs.split_k)(k).slices(k, sample.slices), work)
}

fn median_miss(fits: &[Fit]) -> f64 {
    let mut misses: Vec<_> = misses(fits).collect();
    misses.sort_by(f64::total_cmp);
    misses[misses.len() / 2]
}

/// The geometric mean, over the products, of the time of the sample that the model likes best, over
/// the least time.
fn regret(fits: &[Fit], samples: &[Sample]) -> f64 {
    let rated = fits.iter().flat_map(|fit| {
        fit.samples.iter().map(|(sample, work)| (*sample, rating(&fit.costs, sample, work)))
    });
    let (rated, mut logs) = (Vec::from_iter(rated), Vec::new());
    for of_product in samples.chunk_by(|a, b| a.product == b.product) {
        let ways = rated.iter().filter(|(sample, _)| sample.product == of_product[0].product);
        let (choice, _) = ways.min_by(|a, b| a.1.total_cmp(&b.1)).expect("each sample has a fit");
        let best = of_product.iter().map(|sample| sample.micros).fold(f64::MAX, f64::min);
        logs.push((choice.micros / best).ln());
    }
    (logs.iter().sum::<f64>() / logs.len() as f64).exp()
}

/// Tries one `constant` a little higher and lower, and keeps the best.
fn improve(fits: &mut [Fit], constant: impl Fn(&mut Costs) -> &mut f64) {
    let present = *constant(&mut fits[0].costs);
    let mut loss_with = |value: f64| {
        fits.iter_mut().for_each(|fit| *constant(&mut fit.costs) = value);
        misses(fits).map(|miss| miss.hypot(TYPICAL_MISS)).sum::<f64>()
    };
    let values = [1.0, 0.995, 1.005, 0.95, 1.05, 0.5, 2.0].map(|by| (present * by).max(LEAST));
    let tries = values.map(|value| (loss_with(value), value));
    let (_, best) = tries.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are some");
    loss_with(best);
}

fn report_choices(samples: &[Sample]) {
    let (mut shapes, mut near_our_best, mut near_the_baseline) = (0, 0, 0);
    for of_shape in samples.chunk_by(|a, b| a.product == b.product) {
        let Sample { kernel, product, micros, baseline_micros, .. } = &of_shape[0];
        let product = Product::from(*product);
        let best = of_shape.iter().map(|sample| sample.micros).fold(*micros, f64::min);
        let (over_best, speed_up) = (micros / best, baseline_micros.unwrap_or(f64::NAN) / micros);
        let (picks_well, keeps_up) = (over_best <= MOST_OVER_BEST, speed_up >= AWKWARD_TARGET);
        if !(picks_well && keeps_up) {
            println!(
                "{product}: {kernel} is {speed_up:.2}x cuBLAS, in {over_best:.2}x our best time"
            );
        }
        shapes += 1;
        near_our_best += usize::from(picks_well);
        near_the_baseline += usize::from(keeps_up);
    }
    println!(
        "of {shapes} products, auto took at most {MOST_OVER_BEST}x our best time on {near_our_best},"
    );
    println!("and reached {AWKWARD_TARGET}x cuBLAS on {near_the_baseline}");
}

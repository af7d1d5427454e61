//! Finds the constants that best explain the times, and says how well `auto` chose.

use warpsmith_lab::bench::cases::{AWKWARD_TARGET, MOST_OVER_BEST};
use warpsmith_ops::Shape;
use warpsmith_ops::costs::{self, Costs};

use crate::{Result, Sample};

/// A miss of more than this share counts less and less, so that an odd shape cannot spoil the rest.
const TYPICAL_MISS: f64 = 0.1;
/// A constant below this is as good as zero, and can still grow again.
const LEAST: f64 = 1e-3;
const PASSES: usize = 300;

pub fn run(samples: &[Sample]) -> Result<()> {
    let mut fits = costs::ALL.map(|costs| Fit {
        costs,
        samples: samples.iter().filter(|sample| sample.kernel == costs.kernel).collect(),
    });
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
    println!("{:>16}  {:.3?}", "SHARED", fits[0].costs.shared);
    for Fit { costs, .. } in fits {
        println!("{:>16}  {:.3?}", costs.kernel, costs.own);
    }
    Ok(())
}

struct Fit<'a> {
    costs: Costs,
    samples: Vec<&'a Sample>,
}

/// For each sample, the logarithm of the model's time over the true one, without its sign.
fn misses(fits: &[Fit]) -> impl Iterator<Item = f64> {
    fits.iter().flat_map(|Fit { costs, samples }| {
        samples.iter().map(|&&Sample { sides: [m, n, k], sms, slices, micros, .. }| {
            let slices = (costs.split_k)(k).slices(k, slices);
            (costs.time_in(slices, Shape { m, n, k }, sms) / micros).ln().abs()
        })
    })
}

fn median_miss(fits: &[Fit]) -> f64 {
    let mut misses: Vec<_> = misses(fits).collect();
    misses.sort_by(f64::total_cmp);
    misses[misses.len() / 2]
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
    for of_shape in samples.chunk_by(|a, b| a.sides == b.sides) {
        let Sample { kernel, sides, micros, baseline_micros, .. } = &of_shape[0];
        let best = of_shape.iter().map(|sample| sample.micros).fold(*micros, f64::min);
        let (over_best, speed_up) = (micros / best, baseline_micros.unwrap_or(f64::NAN) / micros);
        let (picks_well, keeps_up) = (over_best <= MOST_OVER_BEST, speed_up >= AWKWARD_TARGET);
        if !(picks_well && keeps_up) {
            println!(
                "{sides:?}: {kernel} is {speed_up:.2}x cuBLAS, in {over_best:.2}x our best time"
            );
        }
        shapes += 1;
        near_our_best += usize::from(picks_well);
        near_the_baseline += usize::from(keeps_up);
    }
    println!(
        "of {shapes} shapes, auto took at most {MOST_OVER_BEST}x our best time on {near_our_best},"
    );
    println!("and reached {AWKWARD_TARGET}x cuBLAS on {near_the_baseline}");
}

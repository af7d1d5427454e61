//! Times the kernels and tiles that `auto` would consider, on many products.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use warpsmith_base::{Dtype, Value};
use warpsmith_lab::bench::shapes::{LAYOUTS, NN, Product, Rig, Set};
use warpsmith_lab::measure::{Bench, Effort, Times};
use warpsmith_ops::costs::{Costs, Work};
use warpsmith_ops::{Op, Options, Plan, catalog};
use warpsmith_runtime::GpuInfo;

use crate::{Result, Sample};

const RANDOM_PRODUCTS: usize = 260;
/// So many more have only sides in this range, where most kernels are close to each other.
const MODEST_PRODUCTS: usize = 200;
const MODEST_SIDES: (f64, f64) = (200.0, 4000.0);
/// In f64, these take the place of the models' products. Among them `ozaki` overtakes `dmma`.
const LARGE_PRODUCTS: usize = 60;
const LARGE_SIDES: (f64, f64) = (600.0, 12_000.0);
const LONGEST_SIDE: f64 = 200_000.0;
const LARGEST_BATCH: f64 = 20_000.0;
/// Below these, launches are all there is to time. Above them, the choice is plain.
const TERMS: std::ops::Range<f64> = 1e6..2e10;
const MOST_CELLS: usize = 1 << 26;

/// A kernel that is expected to take this many times as long as the best is not worth timing.
const HOPELESS: f64 = 2.5;
/// Nor are other slices that are expected to take this many times as long as its own.
const NEAR: f64 = 1.3;

#[rustfmt::skip]
const COMMON_SHAPES: [[usize; 3]; 43] = [
    [1, 1, 1], [32, 32, 32], [64, 64, 64], [128, 128, 128], [256, 256, 256], [384, 384, 384],
    [640, 640, 640], [768, 768, 768], [896, 896, 896], [1000, 1000, 1000], [1280, 1280, 1280],
    [1536, 1536, 1536], [4096, 1, 4096], [4096, 2, 4096], [4096, 3, 4096], [4096, 8, 4096],
    [4096, 64, 4096], [1, 4096, 4096], [4, 4096, 4096], [8, 4096, 4096], [16, 4096, 4096],
    [256, 1, 256], [1, 1000, 1000], [1, 1, 10_000_000], [100_000, 1, 64], [1_000_000, 3, 3],
    [3, 1_000_000, 3], [1024, 1024, 128], [4096, 4096, 64], [3680, 128, 16_240],
    [128, 4096, 4096], [64, 64, 65_536], [512, 512, 32_768], [896, 4652, 28], [8192, 8192, 256],
    [1792, 1792, 1792], [2560, 2560, 2560], [3072, 3072, 1024], [3001, 777, 5003], [4096, 4096, 128],
    [8192, 4096, 32], [256, 16_384, 4096], [1024, 1024, 16_384],
];

/// Measures the products whose names have one of these `words`, or all if there are none. They are of f32,
/// unless the first word is `f64`.
pub fn run(words: &[String]) -> Result<()> {
    match words {
        [first, words @ ..] if first == "f64" => measure::<f64>(words),
        _ => measure::<f32>(words),
    }
}

fn measure<T: Value>(words: &[String]) -> Result<()> {
    let mut bench = Bench::open(0, warpsmith::PTX)?;
    let (mut rig, card) = (Rig::<T>::new(bench.device()), bench.gpu().clone());
    let is_wanted = |name: String| words.is_empty() || words.iter().any(|it| name.contains(it));
    let products = products(T::DTYPE).into_iter().map(|it| Product { dtype: T::DTYPE, ..it });
    for product in products.filter(|product| is_wanted(product.to_string())) {
        let (options, mut samples): (Vec<_>, Vec<_>) =
            contenders(&card, product)?.into_iter().unzip();
        let race = rig.measure(&mut bench, product, &options, Effort::SHORT)?;
        let micros = |times: Times| times.median.as_secs_f64() * 1e6;
        for (sample, contender) in samples.iter_mut().zip(race.contenders) {
            let Some(times) = contender?.times else {
                eprintln!("`{}` is wrong for {product}, in {:?}", sample.kernel, sample.tile);
                continue;
            };
            (sample.micros, sample.baseline_micros) =
                (micros(times), race.cublas.times.map(micros));
            println!("{}", serde_json::to_string(sample)?);
        }
    }
    Ok(())
}

/// Each way that is worth timing, `auto`'s first, with all of its sample but the times.
fn contenders(card: &GpuInfo, product: Product) -> Result<Vec<(Options, Sample)>> {
    let (problem, mut timed, mut for_the_fit) = (product.problem()?, Vec::new(), Vec::new());
    let ranked = Vec::from_iter(
        Plan::ranked(Some(card), &problem, Options::default())?.map(|it| it.kernel()),
    );
    for kernel in catalog::kernels_of(Op::Matmul).filter(|kernel| ranked.contains(kernel)) {
        for costs in Costs::all_of(kernel.name, kernel.dtype) {
            let options =
                Options { kernel: Some(kernel), tile: Some(costs.tile()), ..Options::default() };
            let seen = Plan::new(Some(card), &problem, options)?.problem_of_kernel();
            let work = Work::new(&seen, card.sms);
            let sample = Sample {
                kernel: kernel.name.into(),
                tile: costs.tile(),
                product: product.into(),
                is_turned: seen != problem,
                sms: card.sms,
                slices: costs.best_slices(&work).count,
                micros: costs.time(&work),
                baseline_micros: None,
            };
            // The model is only as good as its slices, so it also sees half and twice as many.
            let others = [sample.slices / 2, sample.slices * 2].map(|count| {
                let (k, work) = (product.shape.k, work.in_slices(Some(count)));
                let slices = (costs.split_k)(k).slices(k, count).count;
                let other = Sample { slices, micros: costs.time(&work), ..sample.clone() };
                (slices != sample.slices && other.micros < NEAR * sample.micros)
                    .then_some((Options { slices: Some(count), ..options }, other))
            });
            timed.push((options, sample));
            for_the_fit.extend(others.into_iter().flatten());
        }
    }
    timed.sort_by(|a, b| a.1.micros.total_cmp(&b.1.micros));
    let best = timed[0].1.micros;
    timed.append(&mut for_the_fit);
    timed.retain(|(_, sample)| sample.micros < HOPELESS * best);
    Ok(timed)
}

/// All but the sweep, which stays a fair test of the constants.
fn products(dtype: Dtype) -> Vec<Product> {
    let sets = [Set::Singles, Set::Grid, Set::Batches, Set::Gpt2, Set::MiniLm];
    let own = match dtype {
        Dtype::F64 => Vec::from_iter(with_sides_in(LARGE_SIDES, LARGE_PRODUCTS)),
        _ => Vec::from_iter(sets.into_iter().flat_map(Set::members).map(|member| member.product)),
    };
    let modest = with_sides_in(MODEST_SIDES, MODEST_PRODUCTS);
    let common = COMMON_SHAPES.map(|sides| Product::new(sides, NN));
    let mut products = Vec::new();
    for product in own.into_iter().chain(common).chain(random_products()).chain(modest) {
        if !products.contains(&product) {
            products.push(product);
        }
    }
    products
}

/// The same on every run. Each side is as likely to have one number of digits as another, but half
/// of the products have no short one.
fn random_products() -> impl Iterator<Item = Product> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let draw = move |nth: usize| loop {
        // Most sides in practice allow wide accesses.
        let multiple = if rng.random_bool(0.7) { 4 } else { 1 };
        let least: f64 = if nth.is_multiple_of(2) { 1.0 } else { 200.0 };
        let mut side = || least * (LONGEST_SIDE / least).powf(rng.random());
        let sides @ [m, n, k] = [(); 3].map(|()| (side() as usize).next_multiple_of(multiple));
        let plain = Product::new(sides, NN);
        let product = match nth / 2 % 5 {
            0 | 1 => plain,
            2 => Product::new(sides, LAYOUTS[rng.random_range(1..4)]),
            3 => Product { beta: 1.0, ..Product::new(sides, LAYOUTS[rng.random_range(0..4)]) },
            _ => Product { count: LARGEST_BATCH.powf(rng.random()) as usize, ..plain },
        };
        let cells = product.count * (m * n).max(m * k).max(k * n);
        if TERMS.contains(&(product.flops() / 2.0)) && cells <= MOST_CELLS {
            break product;
        }
    };
    (0..RANDOM_PRODUCTS).map(draw)
}

/// Single products in every layout, and as often with ragged sides as not.
fn with_sides_in((least, most): (f64, f64), count: usize) -> impl Iterator<Item = Product> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    (0..count).map(move |nth| {
        let mut side = || least * (most / least).powf(rng.random());
        let sides = [(); 3].map(|()| (side() as usize).next_multiple_of([1, 4][nth % 2]));
        Product { beta: f32::from(nth % 5 == 0), ..Product::new(sides, LAYOUTS[nth / 2 % 4]) }
    })
}

//! Times the kernels that `auto` would consider, on many shapes.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use warpsmith_base::{Dtype, Progress};
use warpsmith_lab::bench;
use warpsmith_lab::measure::{Bench, Times};
use warpsmith_ops::costs::Costs;
use warpsmith_ops::{Shape, Task};

use crate::{Result, Sample};

const RANDOM_SHAPES: usize = 105;
const LONGEST_SIDE: f64 = 200_000.0;
/// Below these, launches are all there is to time. Above them, the references take too long.
const TERMS: std::ops::Range<f64> = 1e6..2e10;
const MOST_CELLS: usize = 1 << 26;

/// A kernel that is expected to take this many times as long as the best is not worth timing.
const HOPELESS: f64 = 2.5;

#[rustfmt::skip]
const COMMON_SHAPES: [[usize; 3]; 45] = [
    [1, 1, 1], [32, 32, 32], [64, 64, 64], [128, 128, 128], [256, 256, 256], [384, 384, 384],
    [512, 512, 512], [640, 640, 640], [768, 768, 768], [896, 896, 896], [1000, 1000, 1000],
    [1280, 1280, 1280], [1536, 1536, 1536], [2048, 2048, 2048], [2500, 2500, 2500],
    [1792, 1792, 1792], [2100, 2100, 2100], [2304, 2304, 2304], [3000, 3000, 3000], [4000, 4000, 4000],
    [4096, 1, 4096], [4096, 2, 4096], [4096, 3, 4096], [4096, 8, 4096], [4096, 64, 4096],
    [1, 4096, 4096], [4, 4096, 4096], [8, 4096, 4096], [16, 4096, 4096], [64, 4096, 4096],
    [256, 1, 256], [1, 1000, 1000], [1, 1, 10_000_000], [100_000, 1, 64], [1_000_000, 3, 3],
    [3, 1_000_000, 3], [1024, 1024, 128], [4096, 4096, 64], [3680, 128, 16_240], [128, 4096, 4096],
    [64, 64, 65_536], [256, 256, 65_536], [512, 512, 32_768], [1024, 1024, 16_384], [896, 4652, 28],
];

pub fn run() -> Result<()> {
    let mut bench = Bench::open(0, warpsmith::PTX)?;
    let sms = bench.gpu().sms;
    for [m, n, k] in COMMON_SHAPES.into_iter().chain(random_shapes()) {
        let (shape, task) = (Shape { m, n, k }, Task::Matmul(Shape { m, n, k }, Dtype::F32));
        let (workload, mut kernels) = (bench::inputs(task)?, bench.candidates(task));
        let expected = |name| Costs::of(name).time(shape, sms);
        let best = expected(kernels.first().ok_or("the GPU has too little free memory")?.name);
        kernels.retain(|kernel| expected(kernel.name) < HOPELESS * best);
        for kernel in kernels {
            let found = bench.measure(kernel, &workload, &Progress::default())?;
            let wrong = || format!("`{}` is wrong for {shape:?}", kernel.name);
            let micros = |times: Times| times.median.as_secs_f64() * 1e6;
            let sample = Sample {
                kernel: kernel.name.into(),
                sides: [m, n, k],
                sms,
                slices: Costs::of(kernel.name).best_slices(shape, sms).count,
                micros: micros(found.times.ok_or_else(wrong)?),
                baseline_micros: found
                    .baselines
                    .first()
                    .and_then(|baseline| baseline.times.map(micros)),
            };
            println!("{}", serde_json::to_string(&sample)?);
        }
    }
    Ok(())
}

/// The same on every run. Each side is as likely to have one number of digits as another.
fn random_shapes() -> impl Iterator<Item = [usize; 3]> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let shapes = std::iter::repeat_with(move || {
        // Most sides in practice allow wide accesses.
        let multiple = if rng.random_bool(0.75) { 4 } else { 1 };
        [(); 3].map(|()| (LONGEST_SIDE.powf(rng.random()) as usize).next_multiple_of(multiple))
    });
    let is_fit = |&[m, n, k]: &[usize; 3]| {
        TERMS.contains(&((m * n * k) as f64)) && (m * n).max(m * k).max(k * n) <= MOST_CELLS
    };
    shapes.filter(is_fit).take(RANDOM_SHAPES)
}

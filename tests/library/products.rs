//! D = alpha * A * B + beta * C + bias, in random layouts and batches, against an f64 model.

use rand::RngExt;
use warpsmith::{Arithmetic, Device, Gemm, Matrix, bf16, f16};

use crate::model::{Number, Rng, is_gpu, rng};
use crate::operand::{Operand, Place};
use crate::{Case, cases};

/// The error allowed, as a share of the sum of the terms' magnitudes. A product that lost its
/// operands' low halves would be far beyond it.
const TOLERANCE: f64 = 2e-6;

/// The multiply-adds that the model spends on one product. Beyond that it samples cells.
const MODEL_WORK: usize = 10_000_000;

pub fn all() -> Vec<Case> {
    cases![
        random_products_match_the_model::<f32>,
        random_products_match_the_model::<f16>,
        random_products_match_the_model::<bf16>,
        matmul_stacks_the_products_of_a_batch,
        an_empty_batch_may_be_of_any_length,
        a_prepared_operand_keeps_its_values_in_every_place,
        a_plan_serves_other_blocks_and_matrices,
    ]
}

/// For a GPU.
pub fn large() -> Vec<Case> {
    cases![large_products_match_the_model, large_products_of_other_kernels_match_the_model]
}

fn random_products_match_the_model<T: Number>(device: &Device) {
    let is_emulated = device.name().starts_with("emulat");
    let (seeds, longest) = match (is_emulated, size_of::<T>()) {
        (true, 4) => (24, 24),
        (true, _) => (6, 24),
        _ => (200, if is_gpu(device) { 280 } else { 40 }),
    };
    // Each device gets other cases.
    let first = device.name().bytes().map(u64::from).sum::<u64>() * 1000;
    for seed in first..first + seeds {
        let rng = &mut rng(seed);
        let count = if rng.random_ratio(1, 20) { 0 } else { [1, 1, 2, 3][rng.random_range(0..4)] };
        let sides = [(); 3].map(|()| match rng.random_range(0..16) {
            0 => 0,
            1 => 1,
            _ => rng.random_range(2..longest),
        });
        Product::<T>::random(device, sides, count, rng).check(device, rng);
    }
}

/// M, N, K and the batch: one of each kind that gets a kernel, a tile or a split of k to itself.
const LARGE: [([usize; 3], usize); 15] = [
    ([2500, 2300, 2100], 1),
    ([2048, 2048, 2048], 2),
    ([1024, 1024, 1024], 1),
    ([700, 1100, 900], 1),
    ([2500, 768, 768], 1),
    ([2500, 2500, 24], 1),
    ([2500, 64, 4096], 1),
    ([40, 2500, 2000], 1),
    ([1, 2500, 2500], 1),
    ([2500, 1, 2500], 1),
    ([256, 256, 40_000], 1),
    ([33, 20, 100_000], 1),
    ([512, 500, 300], 12),
    ([128, 128, 64], 96),
    ([8, 8, 8], 70_000),
];

fn large_products_match_the_model(device: &Device) {
    for (seed, (sides, count)) in (0..).zip(LARGE.repeat(4)) {
        let rng = &mut rng(seed);
        // Half of them end inside a tile.
        let is_ragged = rng.random_ratio(1, 2);
        let sides = sides.map(|side| side + rng.random_range(0..=7) * usize::from(is_ragged));
        Product::<f32>::random(device, sides, count, rng).check(device, rng);
    }
}

fn large_products_of_other_kernels_match_the_model(device: &Device) {
    let plain = &device.with_arithmetic(Arithmetic::Fma);
    for (seed, (sides, count)) in (100..).zip(LARGE) {
        let rng = &mut rng(seed);
        Product::<f32>::random(plain, sides, count, rng).check(plain, rng);
        match seed % 2 {
            0 => Product::<f16>::random(device, sides, count.min(100), rng).check(device, rng),
            _ => Product::<bf16>::random(device, sides, count.min(100), rng).check(device, rng),
        }
    }
}

#[derive(Debug)]
struct Product<T> {
    sides: [usize; 3],
    count: usize,
    alpha: f32,
    beta: f32,
    a: Operand<T>,
    b: Operand<T>,
    c: Option<Operand<T>>,
    bias: Option<Operand<T>>,
    d: Operand<T>,
    /// For A and for B: whether it is prepared, and if so, whether its transpose was.
    prepared: [Option<bool>; 2],
}

impl<T: Number> Product<T> {
    fn random(device: &Device, sides @ [m, n, k]: [usize; 3], count: usize, rng: &mut Rng) -> Self {
        let alpha = [1.0, 1.0, 1.0, 1.0, -0.75, 3.0, 0.1, 0.0][rng.random_range(0..8)];
        let beta = [0.0, 0.0, 1.0, -2.5][rng.random_range(0..4)];
        let input = |size, is_read, rng: &mut Rng| {
            let count = if rng.random_ratio(1, 3) { 1 } else { count };
            Operand::new(device, Place::random(size, count, true, rng), is_read, rng)
        };
        let [a, b] = [(m, k), (k, n)].map(|size| input(size, alpha != 0.0, rng));
        let [c, bias] = [beta != 0.0, true].map(|is_read| {
            let size = [(m, n), (1, n), (1, n), (m, 1), (1, 1)][rng.random_range(0..5)];
            rng.random_ratio(2, 5).then(|| input(size, is_read, rng))
        });
        let place = Place::random((m, n), count, false, rng);
        let d = Operand::new(device, place, beta != 0.0 && c.is_none(), rng);
        // Mostly along k, where that gains.
        let prepared = [(&a, false), (&b, true)].map(|(operand, along_k)| {
            let is_prepared = operand.view().count() == 1 && rng.random_ratio(2, 5);
            is_prepared.then(|| along_k ^ rng.random_ratio(1, 5))
        });
        Self { sides, count, alpha, beta, a, b, c, bias, d, prepared }
    }

    /// Computes it by a call and by a plan, which must agree in every bit.
    fn check(mut self, device: &Device, rng: &mut Rng) {
        let case = format!("{self:?}");
        let views = [self.a.view(), self.b.view()];
        let prepared = [0, 1].map(|nth| {
            let is_turned = self.prepared[nth]?;
            let weights = if is_turned { views[nth].t() } else { views[nth] };
            Some((device.prepare(weights).expect(&case), is_turned))
        });
        let [a, b] = [0, 1].map(|nth| match &prepared[nth] {
            Some((weights, true)) => weights.t(),
            Some((weights, false)) => weights.view(),
            None => views[nth],
        });
        let gemm = Gemm::new(a, b).with_alpha(self.alpha).with_beta(self.beta);
        let gemm = self.c.iter().fold(gemm, |gemm, c| gemm.with_c(self.beta, c.view()));
        let gemm = self.bias.iter().fold(gemm, |gemm, bias| gemm.with_bias(bias.view()));

        device.compute(gemm, self.d.view_mut()).expect(&case);
        let result = self.d.take_result();
        let plan = device.plan(gemm, self.d.view()).expect(&case);
        let mut workspace = device.workspace(plan.workspace_bytes()).unwrap();
        plan.run(gemm, self.d.view_mut(), &mut workspace).expect(&case);
        let again = self.d.take_result();

        let case = format!("{plan:?} of {case}");
        self.assert_is(&result, &case, rng);
        assert!(result.iter().zip(again).all(|(x, y)| x.to_bits() == y.to_bits()), "{case}");
    }

    fn assert_is(&self, result: &[f32], case: &str, rng: &mut Rng) {
        // The gaps held NaN, and every cell is now a number.
        let cells = self.count * self.sides[0] * self.sides[1];
        assert!(self.d.place.indices().all(|index| result[index].is_finite()), "{case}");
        assert_eq!(result.iter().filter(|x| !x.is_nan()).count(), cells, "a gap changed: {case}");

        let [m, n, k] = self.sides;
        let samples = cells.min((MODEL_WORK / k.max(1)).min(50_000));
        for sample in 0..samples {
            let mut pick = |len: usize| match rng.random_range(0..8) {
                0 => len - 1,
                _ => rng.random_range(0..len),
            };
            let cell = match samples == cells {
                true => [sample / (m * n), sample / n % m, sample % n],
                false => [self.count, m, n].map(&mut pick),
            };
            let (exact, magnitude) = self.model(cell);
            let actual = f64::from(result[self.d.place.index(cell)]);
            // Below 6e-5, f16 has fixed steps.
            let allowed = TOLERANCE * magnitude + T::ROUNDING * exact.abs().max(6.2e-5);
            assert!((actual - exact).abs() <= allowed, "{cell:?} is {actual}, not {exact}: {case}");
        }
    }

    /// A cell of D, and the sum of its terms' magnitudes.
    fn model(&self, cell @ [nth, row, col]: [usize; 3]) -> (f64, f64) {
        let (alpha, beta) = (f64::from(self.alpha), f64::from(self.beta));
        let depth = if alpha == 0.0 { 0 } else { self.sides[2] };
        let product = |k| alpha * self.a.get([nth, row, k]) * self.b.get([nth, k, col]);
        let old = (beta != 0.0).then(|| beta * self.c.as_ref().unwrap_or(&self.d).get(cell));
        let terms =
            (0..depth).map(product).chain(old).chain(self.bias.iter().map(|it| it.get(cell)));
        terms.fold((0.0, 0.0), |(sum, magnitude), term| (sum + term, magnitude + term.abs()))
    }
}

fn matmul_stacks_the_products_of_a_batch(device: &Device) {
    let a = device.upload(2, 2, &[1.0_f32, 2.0, 3.0, 4.0]).unwrap();
    let columns = a.view().block(.., ..1).unwrap().batched(2, 1).unwrap();
    let outer = device.matmul(columns, columns.t()).unwrap();
    assert_eq!((outer.rows(), outer.cols()), (4, 2));
    assert_eq!(outer.to_vec().unwrap(), [1.0, 3.0, 3.0, 9.0, 4.0, 8.0, 8.0, 16.0]);
    assert_eq!(device.matmul(&a, columns).unwrap().to_vec().unwrap(), [7.0, 15.0, 10.0, 22.0]);
    assert_eq!(device.matmul(a.view().batched(0, 4).unwrap(), &a).unwrap().rows(), 0);
}

fn an_empty_batch_may_be_of_any_length(device: &Device) {
    let [a, b]: [Matrix; 2] = [(0, 2), (2, 2)].map(|(m, n)| device.zeros(m, n).unwrap());
    let products = device.matmul(&a, b.view().batched(usize::MAX, 0).unwrap()).unwrap();
    assert_eq!((products.rows(), products.cols()), (0, 2));
}

fn a_prepared_operand_keeps_its_values_in_every_place(device: &Device) {
    let mut original = device.upload(2, 2, &[1.0_f32, 2.0, 3.0, 4.0]).unwrap();
    let weights = device.prepare(&original).unwrap();
    original.write(&[0.0; 4]).unwrap();
    let product = |a, b| device.matmul(a, b).unwrap().to_vec().unwrap();
    assert_eq!(product(weights.view(), weights.t()), [5.0, 11.0, 11.0, 25.0]);
    assert_eq!(product(weights.t(), weights.view()), [10.0, 14.0, 14.0, 20.0]);
    assert_eq!(product(weights.view().block(1.., ..).unwrap(), weights.t()), [11.0, 25.0]);
    assert_eq!(device.sum(&weights).unwrap(), 10.0);
}

fn a_plan_serves_other_blocks_and_matrices(device: &Device) {
    let values = Vec::from_iter((0..12).map(|nth| nth as f32));
    let [x, y] = [(); 2].map(|()| device.upload(3, 4, &values).unwrap());
    let rows = [(&x, 0), (&x, 1), (&y, 2)].map(|(of, nth)| of.view().block(nth..=nth, ..).unwrap());
    let mut d = device.zeros(1, 1).unwrap();
    let plan = device.plan(Gemm::new(rows[0], rows[0].t()).with_beta(1.0), &d).unwrap();
    let mut workspace = device.workspace(plan.workspace_bytes() + 100).unwrap();
    for row in rows {
        plan.run(Gemm::new(row, row.t()).with_beta(1.0), &mut d, &mut workspace).unwrap();
    }
    assert_eq!(d.to_vec().unwrap(), [values.iter().map(|x| x * x).sum::<f32>()]);
}

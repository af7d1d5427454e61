//! Matrices in every layout, with their values on the host to say what an operation should give.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use warpsmith::{Device, Element, Matrix, MatrixMut, MatrixRef, bf16, f16};

pub type Rng = Xoshiro256PlusPlus;

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn is_gpu(device: &Device) -> bool {
    device.name() != "CPU" && !device.name().starts_with("emulat")
}

pub trait Number: Element + Into<f32> + std::fmt::Debug {
    /// The most by which a result's last rounding changes it, as a share of it.
    const ROUNDING: f64;

    fn of(value: f32) -> Self;
}

macro_rules! numbers {
    ($($number:ty: $of:expr, $bits:literal;)*) => {$(
        impl Number for $number {
            const ROUNDING: f64 = 1.0 / (1 << $bits) as f64;

            fn of(value: f32) -> Self {
                $of(value)
            }
        }
    )*};
}

numbers! {
    f32: f32::from, 24;
    f16: f16::from_f32, 11;
    bf16: bf16::from_f32, 8;
}

/// A block of a larger matrix, perhaps transposed. Its values are small integers, which leave
/// nothing to round but a 16-bit result.
pub struct Model<T> {
    whole: Matrix<T>,
    values: Vec<f32>,
    size: (usize, usize),
    margin: (usize, usize),
    is_transposed: bool,
}

impl<T: Number> Model<T> {
    /// In a layout that `rng` picks: dense, or with a margin above or all round, either way up.
    pub fn new(device: &Device, size: (usize, usize), rng: &mut Rng) -> Self {
        let margin = [(0, 0), (0, 0), (1, 0), (2, 3)][rng.random_range(0..4)];
        Self::laid_out(device, size, (margin, rng.random_ratio(1, 3)), rng)
    }

    pub fn dense(device: &Device, size: (usize, usize), rng: &mut Rng) -> Self {
        Self::laid_out(device, size, ((0, 0), false), rng)
    }

    fn laid_out(
        device: &Device,
        size: (usize, usize),
        (margin, is_transposed): ((usize, usize), bool),
        rng: &mut Rng,
    ) -> Self {
        let (rows, cols) = if is_transposed { (size.1, size.0) } else { size };
        let (rows, cols) = (rows + 2 * margin.0, cols + 2 * margin.1);
        let values: Vec<f32> = (0..rows * cols).map(|_| rng.random_range(-4..=4) as f32).collect();
        let whole = device.upload(rows, cols, &Vec::from_iter(values.iter().map(|&x| T::of(x))));
        Self { whole: whole.unwrap(), values, size, margin, is_transposed }
    }

    pub fn get(&self, row: usize, col: usize) -> f32 {
        self.values[self.index(row, col)]
    }

    /// Sets every cell of the block, here and on the device.
    pub fn fill(&mut self, value: f32) {
        self.expect(|_, _, _| value);
        self.whole.write(&Vec::from_iter(self.values.iter().map(|&x| T::of(x)))).unwrap();
    }

    pub fn view(&self) -> MatrixRef<'_, T> {
        let (down, across) = self.margin;
        let (rows, cols) = (down..self.whole.rows() - down, across..self.whole.cols() - across);
        let block = self.whole.view().block(rows, cols).unwrap();
        if self.is_transposed { block.t() } else { block }
    }

    pub fn view_mut(&mut self) -> MatrixMut<'_, T> {
        let (down, across) = self.margin;
        let (rows, cols) = (down..self.whole.rows() - down, across..self.whole.cols() - across);
        let block = self.whole.view_mut().block(rows, cols).unwrap();
        if self.is_transposed { block.t() } else { block }
    }

    /// Asserts that each cell of the block has become `value(row, col, old)`, and no other changed.
    #[track_caller]
    pub fn assert_became(&mut self, value: impl Fn(usize, usize, f32) -> f32) {
        self.expect(value);
        let actual: Vec<f32> = self.whole.to_vec().unwrap().into_iter().map(Into::into).collect();
        let (size, margin, is_transposed) = (self.size, self.margin, self.is_transposed);
        assert!(
            actual == self.values,
            "{size:?} with margin {margin:?}, transposed: {is_transposed}"
        );
    }

    fn expect(&mut self, value: impl Fn(usize, usize, f32) -> f32) {
        for row in 0..self.size.0 {
            for col in 0..self.size.1 {
                let index = self.index(row, col);
                self.values[index] = T::of(value(row, col, self.values[index])).into();
            }
        }
    }

    fn index(&self, row: usize, col: usize) -> usize {
        let (row, col) = if self.is_transposed { (col, row) } else { (row, col) };
        (row + self.margin.0) * self.whole.cols() + col + self.margin.1
    }
}

pub fn dot<T: Number>(a: &Model<T>, b: &Model<T>, (row, col): (usize, usize)) -> f32 {
    (0..a.size.1).map(|k| a.get(row, k) * b.get(k, col)).sum()
}

/// One `gemm` on matrices of random layouts, checked.
#[track_caller]
pub fn check_gemm<T: Number>(
    device: &Device,
    [m, n, k]: [usize; 3],
    (alpha, beta): (f32, f32),
    rng: &mut Rng,
) {
    let [a, b, mut c] = [(m, k), (k, n), (m, n)].map(|size| Model::<T>::new(device, size, rng));
    device.gemm(alpha, a.view(), b.view(), beta, c.view_mut()).unwrap();
    c.assert_became(|row, col, old| alpha * dot(&a, &b, (row, col)) + beta * old);
}

//! A general real product, described plainly.

use std::fmt;

use warpsmith_base::{Dtype, Size};
use warpsmith_ops::{Batch, MatrixLayout, Problem, Result, Shape, Task};

/// Inputs start this many elements apart at least, as those of an allocator would: 512 bytes of f32.
const SPACING: usize = 128;

/// D = op(A) * op(B) + beta * D + bias, for each matrix of a batch. All are row-major, with no gaps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Product {
    /// M, N and K.
    pub shape: Shape,
    /// f32 or f64.
    pub dtype: Dtype,
    /// Whether A is stored as K x M, and whether B is stored as N x K.
    pub is_transposed: [bool; 2],
    /// The matrices in the batch. Each has its own A and B.
    pub count: usize,
    /// The factor of what D held before.
    pub beta: f32,
    /// Whether a row of N values is added to every row.
    pub has_bias: bool,
    /// Whether B is split ahead of time, which is not timed.
    pub is_b_prepared: bool,
}

/// Neither input is stored transposed.
pub const NN: [bool; 2] = [false, false];
/// B is, as the weights of a linear layer are.
pub const NT: [bool; 2] = [false, true];
/// A is.
pub const TN: [bool; 2] = [true, false];
/// Both are.
pub const TT: [bool; 2] = [true, true];
/// All four.
pub const LAYOUTS: [[bool; 2]; 4] = [NN, NT, TN, TT];

/// Where a product's inputs lie, one after another in one array.
pub(super) struct Places {
    /// A, B, and D in memory of its own.
    pub layouts: [MatrixLayout; 3],
    /// What D holds at first, if that counts.
    pub c: Option<MatrixLayout>,
    /// With D's sizes.
    pub bias: Option<MatrixLayout>,
    /// The elements of that array.
    pub len: usize,
}

impl Product {
    /// One plain f32 product of M, N and K, stored as [`NN`], [`NT`], [`TN`] or [`TT`].
    pub const fn new([m, n, k]: [usize; 3], is_transposed: [bool; 2]) -> Self {
        let (shape, dtype) = (Shape { m, n, k }, Dtype::F32);
        Self {
            shape,
            dtype,
            is_transposed,
            count: 1,
            beta: 0.0,
            has_bias: false,
            is_b_prepared: false,
        }
    }

    /// M, N and K.
    pub fn sides(&self) -> [usize; 3] {
        [self.shape.m, self.shape.n, self.shape.k]
    }

    /// `NN`, `NT`, `TN` or `TT`.
    pub fn layout(&self) -> String {
        self.is_transposed.iter().map(|&is| if is { 'T' } else { 'N' }).collect()
    }

    /// All but its sides, as `NT batch=8 beta=1 bias prepared`.
    pub fn manner(&self) -> String {
        let words = [
            Some(self.layout()),
            (self.dtype != Dtype::F32).then(|| self.dtype.to_string()),
            (self.count != 1).then(|| format!("batch={}", self.count)),
            (self.beta != 0.0).then(|| format!("beta={}", self.beta)),
            self.has_bias.then(|| "bias".into()),
            self.is_b_prepared.then(|| "prepared".into()),
        ];
        Vec::from_iter(words.into_iter().flatten()).join(" ")
    }

    /// Its sizes alone.
    pub fn task(&self) -> Task {
        let Self { shape, dtype, count, .. } = *self;
        let batch = Task::Batch(Batch { shape, dtype, count, is_shared: [false; 2] });
        if count == 1 { batch.single() } else { batch }
    }

    /// Those of the whole batch, without the additions that follow the sums.
    pub fn flops(&self) -> f64 {
        self.task().flops()
    }

    /// Its problem, where A, B and the bias lie one after another in one buffer. It is an error if
    /// no memory could hold them.
    pub fn problem(&self) -> Result<Problem> {
        let Places { layouts, bias, .. } = self.places()?;
        let plain = Problem::gemm(1.0, self.beta, layouts);
        let problem = plain.and_then(|it| bias.map_or(Some(it), |bias| it.with_bias(bias)));
        Ok(problem.expect("the sizes fit together").with_prepared([false, self.is_b_prepared]))
    }

    pub(super) fn places(&self) -> Result<Places> {
        // Five of these, in bytes, still fit a `usize`.
        const MOST: usize = usize::MAX / 64;
        let batch = |size: Size, count| {
            let stride = size.rows.saturating_mul(size.cols);
            MatrixLayout::dense(size, self.dtype).batched(count, stride, MOST)
        };
        let input = |size: Size, is_transposed| match is_transposed {
            true => batch(size.transposed(), self.count).map(MatrixLayout::transposed),
            false => batch(size, self.count),
        };
        let (Shape { m, n, k }, mut len) = (self.shape, 0);
        let mut place = |layout: MatrixLayout| {
            let placed = layout.shifted(len);
            len += layout.span().len().next_multiple_of(SPACING);
            placed
        };
        let a = place(input(Size::new(m, k), self.is_transposed[0])?);
        let b = place(input(Size::new(k, n), self.is_transposed[1])?);
        let d = batch(Size::new(m, n), self.count)?;
        let c = (self.beta != 0.0).then(|| place(d));
        let mut repeated_row = d;
        (repeated_row.strides, repeated_row.batch_stride) = ([0, 1], 0);
        let bias = self.has_bias.then(|| place(repeated_row));
        Ok(Places { layouts: [a, b, d], c, bias, len })
    }
}

/// Its sides and its [`manner`](Product::manner).
impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Shape { m, n, k } = self.shape;
        write!(f, "{m}x{n}x{k} {}", self.manner())
    }
}

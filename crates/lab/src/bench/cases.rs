//! What `bench` measures, and the speed that an H100 should reach on it.

use warpsmith_base::{Dtype, Size};
use warpsmith_ops::catalog::{KERNELS, Kernel};
use warpsmith_ops::{Op, Shape, Task};

use super::shapes::{Member, Product, Set};
use crate::generate::{Class, Distribution};

/// The side of the product on which the rungs of the ladder are compared.
pub const LADDER_SIDE: usize = 4000;

/// The most time that `auto` should take on an H100, as a ratio to that of our best kernel.
pub const MOST_OVER_BEST: f64 = 1.1;

const VECTOR_LEN: usize = 1 << 28;
const TRANSPOSE_SIDE: usize = 16_384;

/// The least speed-up over its baseline, for each kernel that has to reach one.
const TARGETS: [(&str, f64); 8] = [
    ("pipelined", 0.9),
    ("mma", 0.6),
    ("split-mma", 1.8),
    ("wgmma", 0.97),
    ("vecadd-vectorized", 0.98),
    ("saxpy-vectorized", 0.98),
    ("sum-shuffle", 0.98),
    ("transpose-padded", 0.9),
];

/// The sides of the large cubes for `auto`, each with its target.
const LARGE_CUBES: [(usize, f64); 4] = [(LADDER_SIDE, 3.8), (2048, 3.0), (4001, 3.0), (8192, 3.0)];

/// M, N and K of products that are small, flat, long or ragged: no one kernel suits them all.
const AWKWARD_SHAPES: [[usize; 3]; 16] = [
    [128, 128, 128],
    [256, 256, 256],
    [512, 512, 512],
    [1000, 1000, 1000],
    [1536, 1536, 1536],
    [16_384, 16_384, 256],
    [256, 16_384, 4096],
    [16_384, 256, 4096],
    [256, 256, 65_536],
    [64, 4096, 4096],
    [4096, 4096, 64],
    [4096, 1, 4096],
    [1, 4096, 4096],
    [1024, 1024, 128],
    [1024, 1024, 16_384],
    [3001, 777, 5003],
];
/// The least speed-up that `auto` should reach on them.
pub const AWKWARD_TARGET: f64 = 0.9;
const AWKWARD_RIVALS: usize = 3;

/// The sides at which the wide types are measured.
const WIDE_SIDES: [usize; 2] = [4096, 8192];
/// The least speed-up at both, of `dmma` and of `auto` in c32.
const NATIVE_TARGET: f64 = 0.85;
const C32_TARGET: f64 = 3.5;
/// That of `ozaki` in f64, at the longer side.
const OZAKI_TARGET: f64 = 1.3;

/// The side of the product on which kinds of values are compared.
const VALUES_SIDE: usize = 4096;
/// The least geometric mean of the speed-ups on those that are not hostile.
pub const MEAN_TARGET: f64 = 3.0;
/// The library's error on them should be at most that of cuBLAS SGEMM, or else this.
pub const ERROR_FLOOR: f64 = 3e-7;

/// The sides at which a matrix is rotated again and again, and how often.
const ROTATED_SIDES: [usize; 2] = [1024, VALUES_SIDE];
const ROTATIONS: usize = 100;

/// A row of the benchmark.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// What computes it.
    pub choice: Choice,
    /// What is computed.
    pub task: Task,
    /// The least speed-up over the baseline that an H100 should show.
    pub target: Option<f64>,
}

/// Which kernel a case runs.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    /// This one.
    Named(&'static Kernel),
    /// The one that `auto` picks.
    Auto {
        /// How many of its next choices to measure too, to see whether it picked well.
        rivals: usize,
    },
    /// The one that the library picks, called through the library.
    Library {
        /// The values. Every other case has uniform ones.
        data: Distribution,
        /// The error is that after so many products, each of the last result and B.
        products: usize,
    },
    /// The same, on Gaussian values in any layout, batch and epilogue.
    Shapes(Member),
}

/// In a label, this stands for the kernel that the library picks.
pub const LIBRARY: &str = "library";
/// And this for the one that it picks for a general product.
pub const SHAPES: &str = "shapes";

impl Choice {
    /// What a label calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Named(kernel) => kernel.name,
            Self::Auto { .. } => "auto",
            Self::Library { .. } => LIBRARY,
            Self::Shapes(_) => SHAPES,
        }
    }
}

impl Case {
    /// Whether its error should be at most that of its baseline. A product of f64 by the same arithmetic as that
    /// is as likely to be above as below.
    pub fn has_error_target(&self) -> bool {
        self.task.dtype() == Dtype::C32 || self.choice.name() == "ozaki"
    }

    /// Its [`label`].
    pub fn label(&self) -> String {
        let task = self.task;
        let work =
            label(&task.op().to_string(), self.choice.name(), task.dtype().name(), &task.sides());
        match self.choice {
            Choice::Library { data, products } => with_values(&work, data.name(), products),
            Choice::Shapes(member) => in_set(&work, &member.product, member.set.name()),
            _ => work,
        }
    }
}

/// What a case is called, and what a filter looks in: `matmul tiled f32 4000x4000x4000`.
pub fn label(op: &str, kernel: &str, dtype: &str, shape: &[usize]) -> String {
    format!("{op} {kernel} {dtype} {}", shape_label(shape))
}

/// The [`label`] of a case of the library, which ends in `softmax` or `rotation 100 times`.
pub fn with_values(label: &str, data: &str, products: usize) -> String {
    if products > 1 {
        format!("{label} {data} {products} times")
    } else {
        format!("{label} {data}")
    }
}

/// The [`label`] of a general product, which ends as `NT bias in gpt2`.
pub fn in_set(label: &str, product: &Product, set: &str) -> String {
    format!("{label} {} in {set}", product.manner())
}

/// The shape in a [`label`].
pub fn shape_label(shape: &[usize]) -> String {
    shape.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
}

/// Every case: each kernel of the catalog, in its order, then `auto`, and then the library on
/// values and on shapes.
pub fn all() -> Vec<Case> {
    let auto = |rivals, sides, target| Case {
        choice: Choice::Auto { rivals },
        task: product(sides, Dtype::F32),
        target: Some(target),
    };
    let large = LARGE_CUBES.map(|(side, target)| auto(0, [side; 3], target));
    let awkward = AWKWARD_SHAPES.map(|sides| auto(AWKWARD_RIVALS, sides, AWKWARD_TARGET));
    let shapes = Set::ALL.into_iter().flat_map(Set::members).map(|member| Case {
        choice: Choice::Shapes(member),
        task: member.product.task(),
        target: member.target,
    });
    let kernels = KERNELS.iter().flat_map(of_kernel);
    let wide = wide(Choice::Auto { rivals: 0 }, Dtype::C32, [Some(C32_TARGET); 2]);
    kernels.chain(large).chain(awkward).chain(wide).chain(of_library()).chain(shapes).collect()
}

/// A case for each of the [`WIDE_SIDES`], with its target.
fn wide(choice: Choice, dtype: Dtype, targets: [Option<f64>; 2]) -> [Case; 2] {
    [0, 1].map(|nth| Case {
        choice,
        task: product([WIDE_SIDES[nth]; 3], dtype),
        target: targets[nth],
    })
}

fn of_library() -> impl Iterator<Item = Case> {
    let case = |data, side, products, target| Case {
        choice: Choice::Library { data, products },
        task: product([side; 3], Dtype::F32),
        target,
    };
    let target = |class| match class {
        Class::Ordinary => 3.3,
        Class::Wide => 1.5,
        // The baseline of these is our own FMA kernel.
        Class::Hostile => 0.85,
    };
    let rotation = Distribution::named("rotation").expect("it is in the list");
    let once =
        Distribution::all().map(move |data| case(data, VALUES_SIDE, 1, Some(target(data.class()))));
    once.chain(ROTATED_SIDES.map(|side| case(rotation, side, ROTATIONS, None)))
}

fn of_kernel(kernel: &'static Kernel) -> Vec<Case> {
    let (dtype, choice) = (kernel.dtype, Choice::Named(kernel));
    if dtype == Dtype::F64 && kernel.uses_tensor_cores {
        let [of_f64, of_c64] = match kernel.name {
            "ozaki" => [[None, Some(OZAKI_TARGET)], [None; 2]],
            _ => [[Some(NATIVE_TARGET); 2]; 2],
        };
        return [wide(choice, dtype, of_f64), wide(choice, Dtype::C64, of_c64)].concat();
    }
    let tasks = match kernel.op {
        Op::Vecadd => vec![Task::Vecadd(VECTOR_LEN, dtype)],
        Op::Saxpy => vec![Task::Saxpy(VECTOR_LEN, warpsmith_ops::SAXPY_SCALE, dtype)],
        Op::Sum => vec![Task::Sum(VECTOR_LEN, dtype)],
        Op::Transpose => vec![Task::Transpose(Size::new(TRANSPOSE_SIDE, TRANSPOSE_SIDE), dtype)],
        // Whole tiles are where cuBLAS is hardest to match.
        Op::Matmul if kernel.name == "wgmma" => {
            vec![product_for(kernel), product([4096; 3], kernel.dtype)]
        }
        Op::Matmul => vec![product_for(kernel)],
    };
    let target = TARGETS.iter().find(|(name, _)| *name == kernel.name).map(|&(_, target)| target);
    tasks.into_iter().map(|task| Case { choice, task, target }).collect()
}

/// What a matmul kernel is measured on. The side steps are no rungs, and get shapes that they are
/// for.
pub(crate) fn product_for(kernel: &Kernel) -> Task {
    let sides = match kernel.name {
        "narrow" | "split-fused" => [16_384, 64, 4096],
        "matvec" | "dots" => [16_384, 1, 16_384],
        "patches" => [1 << 20, 16, 16],
        "vecmat" => [1, 16_384, 16_384],
        _ => [LADDER_SIDE; 3],
    };
    product(sides, kernel.dtype)
}

fn product([m, n, k]: [usize; 3], dtype: Dtype) -> Task {
    Task::Matmul(Shape { m, n, k }, dtype)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use warpsmith_ops::catalog;

    #[test]
    fn no_two_cases_share_a_label() {
        let labels: HashSet<_> = all().iter().map(Case::label).collect();
        assert_eq!(labels.len(), all().len());
        assert!(labels.contains("matmul wgmma bf16 4096x4096x4096"), "{labels:#?}");
    }

    #[test]
    fn every_target_is_that_of_a_kernel() {
        for (name, _) in TARGETS {
            assert!(catalog::named(name, None).is_ok(), "{name}");
        }
    }
}

//! The products that `bench` measures, in sets, with the speed that an H100 should reach on them.

use super::product::{LAYOUTS, NN, NT, Product};
use super::{models, sweep};

/// The least speed-up on any product of the sweep, and on a batch that is small or bound by memory.
pub const LEAST_SPEEDUP: f64 = 0.9;
/// The most time that a transposed layout should take, as a ratio to that of NN.
pub const MOST_OVER_NN: f64 = 1.05;

const SINGLES: [([usize; 3], f64); 5] = [
    ([4000; 3], 4.5),
    ([1024; 3], 2.0),
    ([8192, 768, 768], 2.6),
    ([16_384, 64, 4096], 1.5),
    ([256, 256, 65_536], 1.5),
];

const GRID: [[usize; 3]; 10] = [
    [4096; 3],
    [2048; 3],
    [1024; 3],
    [512; 3],
    [8192, 768, 768],
    [768, 3072, 8192],
    [16_384, 64, 4096],
    [64, 4096, 4096],
    [8192, 8192, 128],
    [256, 256, 65_536],
];

const BATCHES: [(usize, Product, f64); 7] = [
    (64, Product::new([1024; 3], NN), 2.8),
    (192, Product::new([512, 512, 64], NN), LEAST_SPEEDUP),
    (4096, Product::new([64; 3], NN), LEAST_SPEEDUP),
    (16_384, Product::new([32; 3], NN), LEAST_SPEEDUP),
    (65_536, Product::new([16; 3], NN), LEAST_SPEEDUP),
    (1024, Product::new([1, 512, 128], NT), LEAST_SPEEDUP),
    (1024, Product::new([1, 128, 512], NN), LEAST_SPEEDUP),
];

const REUSED: [[usize; 3]; 3] = [[4096; 3], [8192, 768, 768], [256, 4096, 4096]];

/// Some products that answer one question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Set {
    /// Single products, each with a target of its own.
    Singles,
    /// Large cubes in every layout.
    Layouts,
    /// Ten shapes in every layout, and in NT with a beta of 1.
    Grid,
    /// Shapes and layouts that a rule draws.
    Sweep,
    /// Strided batches.
    Batches,
    /// A training step of GPT-2 124M.
    Gpt2,
    /// A step of fine-tuning all-MiniLM-L6-v2.
    MiniLm,
    /// Products with B as it is, and prepared.
    Reuse,
}

/// A product in a set.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// The set.
    pub set: Set,
    /// The product, which no other member of the set has.
    pub product: Product,
    /// How often a model's step has it, and otherwise 1.
    pub occurrences: u32,
    /// The least speed-up over cuBLAS that an H100 should show.
    pub target: Option<f64>,
}

impl Set {
    /// All of them.
    pub const ALL: [Self; 8] = {
        use Set::*;
        [Singles, Layouts, Grid, Sweep, Batches, Gpt2, MiniLm, Reuse]
    };

    /// What a label calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Singles => "singles",
            Self::Layouts => "layouts",
            Self::Grid => "grid",
            Self::Sweep => "sweep",
            Self::Batches => "batches",
            Self::Gpt2 => "gpt2",
            Self::MiniLm => "minilm",
            Self::Reuse => "reuse",
        }
    }

    /// The target of the whole set: the sweep's geometric mean, or the speed-up of a model's step.
    pub fn target(self) -> Option<f64> {
        match self {
            Self::Sweep => Some(2.2),
            Self::Gpt2 => Some(2.8),
            Self::MiniLm => Some(2.0),
            _ => None,
        }
    }

    /// Each of its products once.
    pub fn members(self) -> Vec<Member> {
        let mut members: Vec<Member> = Vec::new();
        for (product, target) in self.products() {
            match members.iter_mut().find(|member| member.product == product) {
                Some(member) => member.occurrences += 1,
                None => members.push(Member { set: self, product, occurrences: 1, target }),
            }
        }
        members
    }

    fn products(self) -> Vec<(Product, Option<f64>)> {
        let each = |target, all: Vec<Product>| all.into_iter().map(|it| (it, target)).collect();
        let in_layouts = |sides| LAYOUTS.map(|layout| Product::new(sides, layout));
        let line_of_grid = |sides| {
            [&in_layouts(sides)[..], &[Product { beta: 1.0, ..Product::new(sides, NT) }]].concat()
        };
        let both_ways = |sides| {
            [false, true].map(|is_b_prepared| Product { is_b_prepared, ..Product::new(sides, NT) })
        };
        match self {
            Self::Singles => {
                SINGLES.map(|(sides, target)| (Product::new(sides, NN), Some(target))).into()
            }
            Self::Layouts => each(None, [[2048; 3], [4096; 3]].map(in_layouts).concat()),
            Self::Grid => each(None, GRID.map(line_of_grid).concat()),
            Self::Sweep => each(Some(LEAST_SPEEDUP), sweep::products()),
            Self::Batches => {
                BATCHES.map(|(count, one, target)| (Product { count, ..one }, Some(target))).into()
            }
            Self::Gpt2 => each(None, models::gpt2()),
            Self::MiniLm => each(None, models::minilm()),
            Self::Reuse => each(None, REUSED.map(both_ways).concat()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_has_six_operations_for_each_weight_and_token() {
        let total = |set: Set, of: fn(&Product) -> f64| -> f64 {
            set.members().iter().map(|it| f64::from(it.occurrences) * of(&it.product)).sum()
        };
        assert_eq!([Set::Gpt2, Set::MiniLm].map(|set| total(set, |_| 1.0)), [147.0, 112.0]);
        let weights = 12.0 * 12.0 * 768.0 * 768.0 + 50_257.0 * 768.0;
        assert_eq!(total(Set::Gpt2, Product::flops), 6.0 * weights * 8192.0);
    }
}

//! Seeded random inputs.

mod kinds;
mod orthogonal;
mod patterns;

use std::fmt;

pub use kinds::{Class, Kind};
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::Progress;
use crate::matrix::Matrix;

/// Each piece has a generator of its own, so the values do not depend on who fills which.
const PIECE: usize = 1 << 18;

/// What values are drawn from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    /// Even between -1 and 1.
    Uniform,
    /// Normal, with mean 0 and deviation 1.
    Gaussian,
    /// The two factors of a product, with a structure.
    Structured(&'static Kind),
}

impl Distribution {
    /// All of them.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Uniform, Self::Gaussian].into_iter().chain(kinds::KINDS.iter().map(Self::Structured))
    }

    /// The one of that [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|distribution| distribution.name() == name)
    }

    /// What `--data` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Gaussian => "gaussian",
            Self::Structured(kind) => kind.name,
        }
    }

    /// What it is, in a few words.
    pub fn about(self) -> &'static str {
        match self {
            Self::Uniform => "even between -1 and 1",
            Self::Gaussian => "z: normal, with mean 0 and deviation 1",
            Self::Structured(kind) => kind.about,
        }
    }

    /// What it asks of a split kernel.
    pub fn class(self) -> Class {
        if let Self::Structured(kind) = self { kind.class } else { Class::Ordinary }
    }

    /// Whether its values are independent and centred on zero.
    pub fn is_noise(self) -> bool {
        !matches!(self, Self::Structured(_))
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Gaussian { "Gaussian" } else { self.name() })
    }
}

pub(crate) fn fill(matrices: &mut [Matrix], from: Distribution, seed: u64, progress: &Progress) {
    let mut seeds = Rng::seed_from_u64(seed);
    if let Distribution::Structured(kind) = from {
        let (shared, step) = (seeds.random(), progress.start("generating", matrices.len()));
        for (matrix, pattern) in matrices.iter_mut().zip(kind.patterns) {
            pattern.fill(matrix, shared, seeds.random());
            step();
        }
        return;
    }
    let pieces = matrices.iter_mut().flat_map(|matrix| matrix.values_mut().chunks_mut(PIECE));
    let pieces: Vec<_> = pieces.map(|piece| (piece, Rng::from_rng(&mut seeds))).collect();
    let step = progress.start("generating", pieces.len());
    pieces.into_par_iter().for_each(|(piece, mut rng)| {
        // Drawn as f64, so that small values too use all 24 bits. Drawn as f32, they would be
        // multiples of 2^-23, which flatters the split kernel.
        if from == Distribution::Uniform {
            piece.fill_with(|| (2.0 * rng.random::<f64>() - 1.0) as f32);
        } else {
            piece.fill_with(|| rng.sample::<f64, _>(StandardNormal) as f32);
        }
        step();
    });
}

//! Seeded random inputs.

use std::fmt;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::Progress;
use crate::matrix::Matrix;

/// Each piece has a generator of its own, so the values do not depend on who fills which.
const PIECE: usize = 1 << 18;

/// What values are drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// Even between -1 and 1.
    Uniform,
    /// Normal, with mean 0 and deviation 1.
    Gaussian,
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Uniform => "uniform",
            Self::Gaussian => "Gaussian",
        })
    }
}

pub(crate) fn fill(matrices: &mut [Matrix], from: Distribution, seed: u64, progress: &Progress) {
    let mut seeds = Xoshiro256PlusPlus::seed_from_u64(seed);
    let pieces = matrices.iter_mut().flat_map(|matrix| matrix.values_mut().chunks_mut(PIECE));
    let pieces: Vec<_> =
        pieces.map(|piece| (piece, Xoshiro256PlusPlus::from_rng(&mut seeds))).collect();
    let step = progress.start("generating", pieces.len());
    pieces.into_par_iter().for_each(|(piece, mut rng)| {
        // Drawn as f64, so that small values too use all 24 bits. Drawn as f32, they would be
        // multiples of 2^-23, which flatters the split kernel.
        match from {
            Distribution::Uniform => piece.fill_with(|| (2.0 * rng.random::<f64>() - 1.0) as f32),
            Distribution::Gaussian => {
                piece.fill_with(|| rng.sample::<f64, _>(StandardNormal) as f32)
            }
        }
        step();
    });
}

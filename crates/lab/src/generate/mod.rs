//! Seeded random inputs.

mod kinds;
mod orthogonal;
mod patterns;

use std::any::Any;
use std::fmt;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use warpsmith_base::{Matrix, NoRoom, Progress, Size, Value};

pub use kinds::{Class, Kind};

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

pub(crate) fn fill<T: Value>(
    matrices: &mut [Matrix<T>],
    from: Distribution,
    seed: u64,
    progress: &Progress,
) -> Result<(), NoRoom> {
    let mut seeds = Rng::seed_from_u64(seed);
    if let Distribution::Structured(kind) = from {
        let (shared, step) = (seeds.random(), progress.start("generating", matrices.len()));
        for (matrix, pattern) in matrices.iter_mut().zip(kind.patterns) {
            fill_parts(matrix, |part| pattern.fill(part, shared, seeds.random()))?;
            step();
        }
        return Ok(());
    }
    let pieces =
        matrices.iter_mut().flat_map(|matrix| T::parts_mut(matrix.values_mut()).chunks_mut(PIECE));
    let pieces: Vec<_> = pieces.map(|piece| (piece, Rng::from_rng(&mut seeds))).collect();
    let step = progress.start("generating", pieces.len());
    pieces.into_par_iter().for_each(|(piece, mut rng)| {
        // Drawn as f64, so that small values too use all 24 bits. Drawn as f32, they would be
        // multiples of 2^-23, which flatters the split kernel.
        if from == Distribution::Uniform {
            piece.fill_with(|| T::Part::nearest(uniform::<T>(&mut rng).into()));
        } else {
            piece.fill_with(|| T::Part::nearest(rng.sample::<f64, _>(StandardNormal).into()));
        }
        step();
    });
    Ok(())
}

/// A draw is a multiple of 2^-52. For f64 a second one fills the bits below that.
fn uniform<T: Value>(rng: &mut Rng) -> f64 {
    let coarse = 2.0 * rng.random::<f64>() - 1.0;
    if T::DTYPE.is_double() { coarse + f64::EPSILON * rng.random::<f64>() } else { coarse }
}

/// The patterns are of f32. Any other type gets a `draw` of those for each of its parts.
fn fill_parts<T: Value>(
    matrix: &mut Matrix<T>,
    mut draw: impl FnMut(&mut Matrix),
) -> Result<(), NoRoom> {
    if let Some(singles) = (matrix as &mut dyn Any).downcast_mut() {
        draw(singles);
        return Ok(());
    }
    for nth in 0..T::PARTS {
        let mut drawn = Matrix::zeros(matrix.size())?;
        draw(&mut drawn);
        let parts = T::parts_mut(matrix.values_mut()).iter_mut().skip(nth).step_by(T::PARTS);
        parts.zip(drawn.values()).for_each(|(to, x)| *to = T::Part::nearest(x.widened()));
    }
    Ok(())
}

/// Fills two stacks of matrices of these `sizes`. Each pair has a structure of its own.
pub(crate) fn fill_stacks<T: Value>(
    stacks: &mut [Matrix<T>; 2],
    sizes: [Size; 2],
    from: Distribution,
    seed: u64,
    progress: &Progress,
) -> Result<(), NoRoom> {
    let held = |nth: usize| stacks[nth].size().cells().checked_div(sizes[nth].cells()).unwrap_or(0);
    let count = held(0).max(held(1)) as usize;
    let (mut seeds, step) = (Rng::seed_from_u64(seed), progress.start("generating", count));
    for nth in 0..count {
        let mut pair = [Matrix::zeros(sizes[0])?, Matrix::zeros(sizes[1])?];
        fill(&mut pair, from, seeds.random(), &Progress::default())?;
        for (stack, one) in stacks.iter_mut().zip(pair.iter().map(Matrix::values)) {
            // A matrix that is shared has only the first place.
            if let Some(place) = stack.values_mut().get_mut(nth * one.len()..(nth + 1) * one.len())
            {
                place.copy_from_slice(one);
            }
        }
        step();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use warpsmith_base::Size;

    fn factors(name: &str, [m, n, k]: [usize; 3], seed: u64) -> [Matrix; 2] {
        let mut factors = [(m, k), (k, n)].map(|(r, c)| Matrix::zeros(Size::new(r, c)).unwrap());
        fill(&mut factors, Distribution::named(name).unwrap(), seed, &Progress::default()).unwrap();
        factors
    }

    #[test]
    fn the_seed_alone_decides_the_values_at_any_size() {
        for name in Distribution::all().map(Distribution::name) {
            let bits = |sides, seed| {
                let bits = |matrix: Matrix| matrix.values().iter().map(|x| x.to_bits()).collect();
                factors(name, sides, seed).map::<_, Vec<u32>>(bits)
            };
            for sides in [[0, 3, 2], [3, 0, 2], [3, 2, 0], [1, 1, 1], [7, 130, 33]] {
                assert_eq!(bits(sides, 1), bits(sides, 1), "{name}");
            }
            assert!(name == "decaying" || bits([40; 3], 1) != bits([40; 3], 2), "{name}");
        }
    }

    #[test]
    fn an_orthogonal_matrix_times_its_transpose_is_the_identity() {
        for side in [1, 2, 67, 96] {
            let [q, transpose] = factors("orthogonal", [side; 3], 0);
            for (row, col) in (0..side * side).map(|nth| (nth / side, nth % side)) {
                let term = |k| f64::from(q[(row, k)]) * f64::from(transpose[(k, col)]);
                assert!(((0..side).map(term).sum::<f64>() - f64::from(row == col)).abs() < 2e-7);
            }
            assert!(side < 10 || q.values().iter().all(|x| x.abs() < 0.7), "it is well mixed");
        }
    }

    #[test]
    fn the_rows_of_a_softmax_add_up_to_one() {
        for name in ["softmax", "sharp-softmax", "causal"] {
            let [a, _] = factors(name, [20, 1, 300], 0);
            assert!((0..20).all(|row| (a.row(row).iter().sum::<f32>() - 1.0).abs() < 1e-5));
        }
    }
}

//! What the kernels have to compute, and at which sizes.
//!
//! All data are whole numbers, small enough that no sum of them rounds. So any order of additions
//! gives the same bits, and a result is either exactly right or wrong.

mod data;
pub mod matrices;
pub mod vectors;

pub use data::Data;
use data::Dice;

use crate::Table;

// In each list, the first size is small enough to print. Others leave a block part empty, and have
// unequal sides either way round, and outgrow any tile or fixed grid along each axis.
// Budgets apply to the last, where every warp is full and aligned.
const LENGTHS: [usize; 7] = [5, 1, 256, 1000, 1025, 20_011, COUNTED_LEN];
const SHAPES: [(usize, usize); 6] = [(2, 3), (1, 1), (33, 33), (37, 70), (70, 37), COUNTED_SHAPE];
const PRODUCTS: [[usize; 3]; 8] = [
    [2, 3, 4],
    [1, 1, 1],
    [37, 70, 19],
    [70, 37, 45],
    [259, 5, 3],
    [5, 259, 3],
    [3, 5, 133],
    COUNTED_PRODUCT,
];

pub const COUNTED_LEN: usize = 4096;
pub const COUNTED_SHAPE: (usize, usize) = (64, 128);
pub const COUNTED_PRODUCT: [usize; 3] = [256, 128, 32];

/// A function that makes up data of a given size, and works out the result.
#[derive(Clone, Copy)]
pub enum Problem {
    /// Takes a length.
    Vector(fn(&mut Dice, usize) -> Data),
    /// Takes (rows, columns).
    Matrix(fn(&mut Dice, (usize, usize)) -> Data),
    /// Takes m, n and k.
    Product(fn(&mut Dice, [usize; 3]) -> Data),
}

/// One launch for an answer to get right.
pub struct Case {
    /// Its size, in words.
    pub size: String,
    /// The (rows, columns) that the answer's `launch` is told. A vector is one row.
    pub(crate) shape: (usize, usize),
    pub(crate) data: Data,
}

impl Problem {
    pub fn cases(self, seed: u64) -> Vec<Case> {
        let dice = &mut Dice(fastrand::Rng::with_seed(seed));
        match self {
            Self::Vector(pose) => Vec::from(LENGTHS.map(|len| Case {
                size: format!("length {len}"),
                shape: (1, len),
                data: pose(dice, len),
            })),
            Self::Matrix(pose) => Vec::from(SHAPES.map(|shape @ (rows, cols)| Case {
                size: format!("{rows} x {cols}"),
                shape,
                data: pose(dice, shape),
            })),
            Self::Product(pose) => Vec::from(PRODUCTS.map(|sides @ [m, n, k]| Case {
                size: format!("({m} x {k}) * ({k} x {n})"),
                shape: (m, n),
                data: pose(dice, sides),
            })),
        }
    }
}

impl Case {
    /// What the output must hold afterwards.
    pub fn expected(&self) -> &Table {
        &self.data.expected
    }
}

#[cfg(test)]
mod tests {
    use crate::EXERCISES;

    #[test]
    fn the_seed_alone_decides_the_data() {
        for exercise in EXERCISES {
            let inputs = |seed| exercise.cases(seed).pop().unwrap().data.inputs;
            assert!(inputs(1) == inputs(1) && inputs(1) != inputs(2), "{}", exercise.name());
        }
    }
}

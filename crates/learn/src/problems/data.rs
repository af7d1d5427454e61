//! The numbers of a case, and how they are drawn.

use std::ops::RangeInclusive;

use crate::Table;

pub struct Data {
    pub inputs: Vec<Table>,
    /// What the output holds before the launch, unless that is leftovers.
    pub before: Option<Table>,
    pub expected: Table,
}

impl Data {
    pub fn new<const N: usize>(inputs: [Table; N], expected: Table) -> Self {
        Self { inputs: inputs.into(), before: None, expected }
    }
}

/// Draws whole numbers other than zero, which would hide a term that is missing or counted twice.
pub struct Dice(pub fastrand::Rng);

impl Dice {
    /// Their sums and products can be checked by eye.
    const USUAL: RangeInclusive<i16> = -20..=20;

    pub fn vector(&mut self, len: usize) -> Table {
        self.vector_in(Self::USUAL, len)
    }

    pub fn matrix(&mut self, shape: (usize, usize)) -> Table {
        self.matrix_in(Self::USUAL, shape)
    }

    pub fn vector_in(&mut self, range: RangeInclusive<i16>, len: usize) -> Table {
        Table::vector(len, |_| self.roll(&range))
    }

    pub fn matrix_in(&mut self, range: RangeInclusive<i16>, shape: (usize, usize)) -> Table {
        Table::matrix(shape, |_, _| self.roll(&range))
    }

    fn roll(&mut self, range: &RangeInclusive<i16>) -> f32 {
        loop {
            match self.0.i16(range.clone()) {
                0 => continue,
                value => return value.into(),
            }
        }
    }
}

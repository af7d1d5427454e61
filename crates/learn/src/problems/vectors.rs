//! Problems on vectors.

use super::data::{Data, Dice};
use crate::Table;

/// The elements that belong together, where a problem has a result for each block.
pub const CHUNK: usize = 128;

/// The highest power comes first. The starters have the same.
pub const COEFFICIENTS: [f32; 5] = [2.0, -3.0, 5.0, 7.0, -1.0];

pub fn squares(dice: &mut Dice, len: usize) -> Data {
    let x = dice.vector(len);
    let y = Table::vector(len, |i| x.at(i) * x.at(i));
    Data::new([x], y)
}

pub fn pair_sums(dice: &mut Dice, len: usize) -> Data {
    let (a, b) = (dice.vector(len), dice.vector(len));
    let c = Table::vector(len, |i| a.at(i) + b.at(i));
    Data::new([a, b], c)
}

pub fn saxpy(dice: &mut Dice, len: usize) -> Data {
    // With a factor of 1, an answer could forget it.
    let (a, x, y) = (dice.vector_in(2..=9, 1), dice.vector(len), dice.vector(len));
    let after = Table::vector(len, |i| a.at(0) * x.at(i) + y.at(i));
    Data { before: Some(y), ..Data::new([a, x], after) }
}

pub fn polynomial(dice: &mut Dice, len: usize) -> Data {
    let x = dice.vector(len);
    let y = Table::vector(len, |i| COEFFICIENTS.iter().fold(0.0, |value, c| value * x.at(i) + c));
    Data::new([x], y)
}

pub fn window_sums<const WIDTH: usize>(dice: &mut Dice, len: usize) -> Data {
    let x = dice.vector(len);
    let y = Table::vector(len, |i| (i..i + WIDTH).map(|j| x.at(j)).sum());
    Data::new([x], y)
}

pub fn less_first_of_chunk(dice: &mut Dice, len: usize) -> Data {
    let x = dice.vector(len);
    let y = Table::vector(len, |i| x.at(i) - x.at(i - i % CHUNK));
    Data::new([x], y)
}

pub fn plus_mirror_in_chunk(dice: &mut Dice, len: usize) -> Data {
    let x = dice.vector(len);
    let mirror = |i| i - i % CHUNK + (CHUNK - 1 - i % CHUNK);
    let y = Table::vector(len, |i| x.at(i) + x.at(mirror(i)));
    Data::new([x], y)
}

pub fn total(dice: &mut Dice, len: usize) -> Data {
    let x = dice.vector(len);
    let total = per_chunk(&x, len, |a, b| a + b);
    Data { before: Some(Table::vector(1, |_| 0.0)), ..Data::new([x], total) }
}

pub fn chunk_sums<const WIDTH: usize>(dice: &mut Dice, len: usize) -> Data {
    let x = dice.vector(len);
    let sums = per_chunk(&x, WIDTH, |a, b| a + b);
    Data::new([x], sums)
}

pub fn chunk_maxima(dice: &mut Dice, len: usize) -> Data {
    // A long vector lies so far below zero that no guess will do as padding, and has one true zero.
    let (depths, is_long) = (dice.vector_in(-9999..=-1, len), len > 1000);
    let scale = if is_long { 1e34 } else { 1e3 };
    let x = Table::vector(len, |i| if is_long && i == 7 { 0.0 } else { depths.at(i) * scale });
    let maxima = per_chunk(&x, CHUNK, f32::max);
    Data::new([x], maxima)
}

fn per_chunk(x: &Table, width: usize, combine: fn(f32, f32) -> f32) -> Table {
    let chunks = Vec::from_iter(x.values().chunks(width));
    Table::vector(chunks.len(), |nth| {
        chunks[nth][1..].iter().copied().fold(chunks[nth][0], combine)
    })
}

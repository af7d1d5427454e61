//! f64 on the tensor cores for bytes, which on an H100 are thirty times as fast as those for f64.
//!
//! Scale each *line* (a row of A, or a column of B) by a power of two, and round its values to whole
//! numbers of up to 55 bits. The product of those is found exactly: modulo each of 14 [`moduli`] it is
//! a product of bytes, and by the Chinese remainder theorem the 14 remainders of a sum give the sum.
//!
//! So the only error is that first rounding. It is large for values that are tiny for their line, and
//! so the [`guard`] looks at every cell before any remainder is multiplied.
//!
//! | kernel | job |
//! |---|---|
//! | [`scales`] | measure each line, and choose its power of two |
//! | [`survey`] | try one hard cell of each tile, and if most fail, leave all to the last kernel |
//! | [`residues`] | write 15 *planes* of bytes: the remainders, and the magnitudes |
//! | [`guard`] | multiply the magnitudes, and mark the tiles that have a cell that it cannot certify |
//! | [`product`] | for the other tiles, multiply the remainders |
//! | [`join`] | put those together, and store D |
//! | [`native`] | compute the marked tiles as [`dmma`](super::dmma) does |
//!
//! [`layout`] and [`verdicts`] say where all that lies, and the two products share the [`mainloop`].
//!
//! The method is the Ozaki scheme II, of Ozaki, Uchino and Imamura (2025). docs/wide-types.md has the
//! error bound.
//! Try it: `cargo run --release -- matmul 8192 --dtype f64`, or `check ozaki`

pub mod guard;
pub mod join;
pub mod layout;
pub mod mainloop;
pub mod moduli;
pub mod native;
pub mod product;
pub mod residues;
pub mod scales;
pub mod survey;
pub mod verdicts;

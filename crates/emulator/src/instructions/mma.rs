//! `ldmatrix` and `mma`: a warp's way to the tensor cores.
//!
//! With 16-bit values, both deal in matrices of 8 x 8. Lane l holds columns 2 (l % 4) and the next, of
//! row l / 4.

use std::array;

use super::tensor_core::Factors;
use crate::At;
use crate::machine::Offer;
use crate::machine::{Thread, instruction};
use crate::pause::Scope;
use crate::profile::Operation;

#[track_caller]
pub unsafe fn load_matrices(line: u32) -> [u32; 4] {
    instruction(|thread, at| {
        let lane = thread.lane();
        load(thread, line, at, |rows| rows[lane / 4][lane % 4])
    })
}

#[track_caller]
pub unsafe fn load_matrices_transposed(line: u32) -> [u32; 4] {
    instruction(|thread, at| {
        let (first, col) = (thread.lane() % 4 * 2, thread.lane() / 4);
        let value = |row: &Offer| row[col / 2] >> (col % 2 * 16) & 0xffff;
        load(thread, line, at, |rows| value(&rows[first]) | value(&rows[first + 1]) << 16)
    })
}

/// Lanes 8i to 8i + 7 point at the rows of matrix i.
fn load(thread: &Thread, line: u32, at: At, my_pair: impl Fn(&[Offer]) -> u32) -> [u32; 4] {
    thread.require_whole(Scope::Warp, at);
    let mut row = [[0; 4]; 4];
    thread.read_shared(line, row.as_flattened_mut(), at);
    let row = row.map(u32::from_le_bytes);
    thread.exchange(&row, at, |rows| array::from_fn(|i| my_pair(&rows[8 * i..])))
}

#[track_caller]
pub unsafe fn mma_f16(a: [u32; 4], b: [u32; 2], c: [f32; 4]) -> [f32; 4] {
    instruction(|thread, at| multiply(thread, (a, b, c), Factors::of_f16, at))
}

#[track_caller]
pub unsafe fn mma_bf16(a: [u32; 4], b: [u32; 2], c: [f32; 4]) -> [f32; 4] {
    instruction(|thread, at| multiply(thread, (a, b, c), Factors::of_bf16, at))
}

/// The shape m16n8k16. A lane's results lie in rows l / 4 and 8 more, and in two neighbouring
/// columns. Column n of B is with lanes 4n to 4n + 3.
fn multiply(
    thread: &Thread,
    (a, b, c): ([u32; 4], [u32; 2], [f32; 4]),
    factors: fn([u32; 8]) -> Factors,
    at: At,
) -> [f32; 4] {
    thread.require_whole(Scope::Warp, at);
    let flops = 2 * 16 * c.len() as u64;
    thread.record_flops(Operation::TensorCore, flops, at);
    thread.record(|recorder| recorder.special.mma_flops += flops);
    let lane = thread.lane();
    let a = if thread.is_muted(Operation::TensorCore) { [0; 4] } else { a };
    thread.exchange(&[a[0], a[1], a[2], a[3], b[0], b[1]], at, |lanes| {
        let rows = rows_of_a(lanes, lane).map(factors);
        let col = |n: usize| factors(array::from_fn(|pair| lanes[4 * n + pair % 4][4 + pair / 4]));
        let cols = [0, 1].map(|side| col(lane % 4 * 2 + side));
        array::from_fn(|i| rows[i / 2].dot(&cols[i % 2], c[i]))
    })
}

/// The shape m16n8k8, whose terms are added as by fused multiply-adds in the order of k.
#[track_caller]
pub unsafe fn mma_f64(a: [[f64; 2]; 2], b: [f64; 2], c: [f64; 4]) -> [f64; 4] {
    add_four_terms(a[1], b[1], add_four_terms(a[0], b[0], c))
}

/// Lane 4i + k holds that k of rows i and i + 8 of A, and of column i of B.
#[track_caller]
fn add_four_terms(a: [f64; 2], b: f64, c: [f64; 4]) -> [f64; 4] {
    instruction(|thread, at| {
        thread.require_whole(Scope::Warp, at);
        let (lane, flops) = (thread.lane(), 2 * 4 * c.len() as u64);
        thread.record_flops(Operation::TensorCore, flops, at);
        thread.record(|recorder| recorder.special.f64_mma_flops += flops);
        let a = if thread.is_muted(Operation::TensorCore) { [0.0; 2] } else { a };
        let words =
            [a[0], a[1], b].map(f64::to_bits).map(|bits| [bits as u32, (bits >> 32) as u32]);
        thread.exchange(words.as_flattened(), at, |lanes| {
            let value = |lane: usize, nth: usize| {
                let [low, high] = lanes[lane].as_chunks().0[nth].map(u64::from);
                f64::from_bits(high << 32 | low)
            };
            array::from_fn(|i| {
                let (row, col) = (lane / 4, lane % 4 * 2 + i % 2);
                (0..4).fold(c[i], |sum, k| {
                    value(4 * row + k, i / 2).mul_add(value(4 * col + k, 2), sum)
                })
            })
        })
    })
}

/// The two rows of A that a lane's results lie in. Four lanes hold them: registers 0 and 2 have the
/// upper one, 1 and 3 the lower.
pub(super) fn rows_of_a(lanes: &[Offer], lane: usize) -> [[u32; 8]; 2] {
    let pair = |row: usize, pair: usize| lanes[lane / 4 * 4 + pair % 4][row + pair / 4 * 2];
    [0, 1].map(|row| array::from_fn(|index| pair(row, index)))
}

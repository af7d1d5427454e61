//! `ldmatrix` and `wgmma`, with layouts taken from the PTX manual and not from any kernel's helpers.
//!
//! A product reads B, and changes the accumulator, only when it is waited for.

use std::array;
use std::cell::RefCell;
use std::panic::Location;

use super::unpack_f16;
use crate::Cause;
use crate::machine::{Thread, with_thread};

/// The products that a thread has started and not yet waited for.
#[derive(Default)]
pub(crate) struct PendingProducts {
    open: RefCell<Vec<Product>>,
    committed: RefCell<Vec<Product>>,
}

struct Product {
    /// The two rows of A that this thread's results lie in.
    rows: [Factors; 2],
    b_descriptor: u64,
    accumulate: bool,
    at: &'static Location<'static>,
}

/// Sixteen fp16 values, each with the power of two that its exponent field stands for.
struct Factors {
    values: [f32; 16],
    magnitudes: [f32; 16],
}

impl Factors {
    fn new(pairs: [u32; 8]) -> Self {
        const SMALLEST_NORMAL_F16: f32 = 1.0 / 16384.0;
        let pairs = pairs.map(unpack_f16);
        let values: [f32; 16] = array::from_fn(|k| pairs[k / 2][k % 2]);
        let magnitude = |x: f32| if x == 0.0 { 0.0 } else { binade(x).max(SMALLEST_NORMAL_F16) };
        Self { values, magnitudes: values.map(magnitude) }
    }
}

#[track_caller]
pub unsafe fn load_matrices(line: u32) -> [u32; 4] {
    let at = Location::caller();
    with_thread(|thread| {
        // Lanes 8i to 8i + 7 point at the lines of matrix i. Four lanes share each line's words.
        let (lane, line) = (thread.lane(), read_line(thread, line, at));
        thread.exchange(line, at, |lines| array::from_fn(|i| lines[8 * i + lane / 4][lane % 4]))
    })
}

#[track_caller]
pub unsafe fn wgmma_fence() {
    let at = Location::caller();
    with_thread(|thread| thread.meet_warp(at));
}

#[track_caller]
pub unsafe fn wgmma_m64n128k16(_: &mut [f32; 64], a: [u32; 4], b: u64, accumulate: bool) {
    let at = Location::caller();
    with_thread(|thread| {
        if b >> 62 != 0 {
            thread.fail(Cause::Illegal("a swizzled operand, which the emulator lacks"), at);
        }
        // Four lanes hold a row: registers 0 and 2 for the upper one, 1 and 3 for the lower.
        let first = thread.lane() / 4 * 4;
        let rows = thread.exchange(a, at, |lanes| {
            let pair = |row: usize, pair: usize| lanes[first + pair % 4][row + pair / 4 * 2];
            [0, 1].map(|row| Factors::new(array::from_fn(|index| pair(row, index))))
        });
        thread.products.open.borrow_mut().push(Product { rows, b_descriptor: b, accumulate, at });
    });
}

/// It steers the GPU's compiler, and does nothing.
pub fn pin(_: &mut [f32; 64]) {}

pub unsafe fn wgmma_commit() {
    with_thread(|thread| {
        thread.products.committed.borrow_mut().append(&mut thread.products.open.borrow_mut());
    });
}

#[track_caller]
pub unsafe fn wgmma_wait(d: &mut [f32; 64]) {
    let at = Location::caller();
    with_thread(|thread| {
        for product in thread.products.committed.take() {
            product.apply(thread, d);
        }
        thread.meet_warp(at);
    });
}

impl Product {
    fn apply(&self, thread: &Thread, d: &mut [f32; 64]) {
        let field = |shift: u32| (self.b_descriptor >> shift & 0x3fff) as u32 * 16;
        let (start, along_k, along_n) = (field(0), field(16), field(32));
        for (group, results) in (0..).zip(d.as_chunks_mut::<4>().0) {
            for side in 0..2 {
                let line = start + group * along_n + (thread.lane() % 4 * 2 + side) as u32 * 16;
                let halves = [line, line + along_k].map(|line| read_line(thread, line, self.at));
                let column = Factors::new(array::from_fn(|pair| halves[pair / 4][pair % 4]));
                for (row, factors) in self.rows.iter().enumerate() {
                    let result = &mut results[2 * row + side];
                    *result = dot(factors, &column, if self.accumulate { *result } else { 0.0 });
                }
            }
        }
    }
}

fn read_line(thread: &Thread, address: u32, at: &'static Location<'static>) -> [u32; 4] {
    let range = thread.shared_range(address, 16, at);
    let shared = thread.block.shared.borrow();
    let words = shared[range].as_chunks::<4>().0;
    array::from_fn(|i| u32::from_le_bytes(words[i]))
}

/// One step of an H100's tensor core. It aligns the exact products and the running sum to the
/// largest exponent among them, keeps 25 bits after the point, and never rounds up.
fn dot(a: &Factors, b: &Factors, sum: f32) -> f32 {
    let products: [f32; 16] = array::from_fn(|k| a.values[k] * b.values[k]);
    let largest = (0..16).map(|k| a.magnitudes[k] * b.magnitudes[k]).fold(binade(sum), f32::max);
    let plain = products.iter().sum::<f32>() + sum;
    if largest == 0.0 || !plain.is_finite() {
        return plain;
    }
    let units_per_one = f64::from(1 << 25) / f64::from(largest);
    let units = products.iter().chain([&sum]).map(|&term| (f64::from(term) * units_per_one) as i64);
    let exact = units.sum::<i64>() as f64 / units_per_one;
    let beyond_f32 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
    f64::from_bits(exact.to_bits() & !beyond_f32) as f32
}

/// The power of two at or below `|x|`.
fn binade(x: f32) -> f32 {
    f32::from_bits(x.to_bits() & f32::INFINITY.to_bits())
}

//! A broad set of `core`'s operations, for the GPU and the CPU to be compared on.

use core::cmp::Ordering;

use warpsmith_device::prelude::*;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Shape {
    Point,
    Line(u8),
    Box { side: u32, tilt: f32 },
}

fn shape(bits: u128) -> Shape {
    match bits % 3 {
        0 => Shape::Point,
        1 => Shape::Line((bits >> 8) as u8),
        _ => Shape::Box { side: (bits >> 8) as u32 % 3, tilt: f32::from_bits((bits >> 32) as u32) },
    }
}

/// Gives `note` each operation's name, and its result for operands that are cut from `x` and `y`.
#[inline(always)]
pub fn each_result(x: u128, y: u128, note: &mut dyn FnMut(&'static str, u128)) {
    macro_rules! note {
        ($type:ty: $($result:expr),* $(,)?) => {
            $(note(concat!(stringify!($type), ": ", stringify!($result)), $result as u128);)*
        };
    }
    // Which NaN a result is, Rust leaves open.
    let bits = |x: f64| if x.is_nan() { 1 } else { x.to_bits() };
    macro_rules! integers {
        ($($type:ident)*) => {$({
            let (a, b, by) = (x as $type, y as $type, y as u32);
            note!($type: a.wrapping_add(b), a.wrapping_mul(b), a.saturating_sub(b), a.saturating_mul(b),
                a.overflowing_mul(b).1, a.checked_div(b).unwrap_or(7), a.checked_rem(b).unwrap_or(7),
                a.checked_rem_euclid(b).unwrap_or(7), a / 7, a.wrapping_pow(by % 5), a.abs_diff(b), a.midpoint(b),
                a.wrapping_shl(by), a.wrapping_shr(by), a.rotate_left(by), a.swap_bytes(), a.reverse_bits(),
                a.count_ones(), a.leading_zeros(), a.trailing_zeros(), a.checked_ilog10().unwrap_or(99),
                a.min(b), a.cmp(&b), bits((a as f32).into()), bits(a as f64));
        })*};
    }
    integers!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128);
    macro_rules! floats {
        ($($type:ident)*) => {$({
            let (a, b) = (<$type>::from_bits(x as _), <$type>::from_bits(y as _));
            let bits = |x: $type| bits(x as f64);
            // Nor is it said which zero is the smaller.
            note!($type: bits(a + b), bits(a - b), bits(a * b), bits(a / b), bits(a % b), bits(-(a % b)),
                bits(a % 6.1), bits(a % 0.5), bits(a % 1.0), bits(1e9 % b), bits(a.min(b) + 0.0), bits(a.max(b) + 0.0),
                bits(a.copysign(if b < 0.0 { -1.0 } else { 1.0 })), bits(a.clamp(-1.5, 2.5)), bits(a.recip()),
                bits(GpuFloat::sqrt(a)), bits(GpuFloat::floor(a)), bits(GpuFloat::round(a)),
                bits(GpuFloat::mul_add(GpuFloat::trunc(a / b), -b, a)), bits((a as f32).into()),
                a as u8, a as i8, a as u16, a as i16, a as u32, a as i32, a as u64, a as i64,
                a.classify(), a.total_cmp(&b), a.partial_cmp(&b).unwrap_or(Ordering::Less));
        })*};
    }
    floats!(f32 f64);

    let (mut a, b) = (x.to_le_bytes(), y.to_le_bytes());
    let (head, other) = (&a[..usize::from(b[0] % 17)], &b[..usize::from(b[1] % 17)]);
    note!(slices: head == other, head.cmp(other), a.starts_with(other), head.contains(&b[2]),
        head.iter().rposition(|&it| it < b[3]).unwrap_or(99), str::from_utf8(head).map_or(99, |it| it.chars().count()));
    a.rotate_left(usize::from(b[4] % 16));
    note!(slices: u128::from_le_bytes(a));
    a.sort_unstable();
    note!(slices: u128::from_le_bytes(a), a.partition_point(|&it| it < b[5]));
    let (a, b) = (shape(x), shape(y));
    note!(enums: a == b, a.partial_cmp(&b).unwrap_or(Ordering::Equal), char::from_u32(x as u32 >> 11).map_or(0, char::len_utf8));
}

/// Fills a row of `results` for each pair.
#[kernel]
pub fn core_operations(pairs: Matrix<u128>, results: MatrixMut<u128>) {
    for row in grid::stride(pairs.rows()) {
        let mut col = 0;
        each_result(pairs.get(row, 0), pairs.get(row, 1), &mut |_, result| {
            results.set(row, col, result);
            col += 1;
        });
    }
}

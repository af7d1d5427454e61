//! Kernels that hand back their parameters, each of which a wrong size or offset would garble.

use warpsmith_device::prelude::*;

/// One byte.
#[derive(Clone, Copy, Param)]
#[repr(C)]
pub struct Flag(pub bool);

/// Padded after `tag`, and at its end.
#[derive(Clone, Copy, Param)]
#[repr(C)]
pub struct Padded {
    /// At offset 0.
    pub tag: u8,
    /// At offset 8.
    pub weight: f64,
    /// At offset 16.
    pub count: i16,
}

/// Structs in an array in a struct.
#[derive(Clone, Copy, Param)]
#[repr(C)]
pub struct Nested {
    /// At offset 0.
    pub flag: Flag,
    /// At offset 8.
    pub pair: [Padded; 2],
    /// At offset 56.
    pub bytes: [u8; 3],
}

/// As far aligned as a parameter can be.
#[derive(Clone, Copy, Param)]
#[repr(C, align(16))]
pub struct Aligned(pub f32);

/// With a field that is not aligned.
#[derive(Clone, Copy, Param)]
#[repr(C, packed)]
pub struct Packed(pub u8, pub u32);

/// Writes every number in its parameters, in order.
#[kernel]
pub fn echo_small(
    yes: bool,
    bytes: [u8; 3],
    no: bool,
    halves: [i16; 3],
    flag: Flag,
    single: [f32; 1],
    flags: [bool; 2],
    out: VectorMut<f64>,
) {
    let ([a, b, c], [d, e, f]) = (bytes.map(f64::from), halves.map(f64::from));
    let [yes, no, flag, g, h] = [yes, no, flag.0, flags[0], flags[1]].map(f64::from);
    write(out, &[yes, a, b, c, no, d, e, f, flag, single[0].into(), g, h]);
}

/// Likewise.
#[kernel]
pub fn echo_structs(
    first: u8,
    padded: Padded,
    packed: Packed,
    aligned: Aligned,
    nested: Nested,
    out: VectorMut<f64>,
) {
    let fields = |of: Padded| [of.tag.into(), of.weight, of.count.into()];
    let groups = [
        fields(padded),
        [packed.0.into(), packed.1.into(), aligned.0.into()],
        fields(nested.pair[0]),
        fields(nested.pair[1]),
        nested.bytes.map(f64::from),
        [first.into(), nested.flag.0.into(), 0.0],
    ];
    write(out, groups.as_flattened());
}

/// As many parameters as a kernel can have.
#[kernel]
#[rustfmt::skip]
pub fn echo_many(
    p0: u8, p1: u64, p2: u16, p3: u32, p4: u8, p5: u64, p6: u16, p7: u32,
    p8: u8, p9: u64, p10: u16, p11: u32, p12: u8, p13: u64, p14: u16, p15: u32,
    p16: u8, p17: u64, p18: u16, p19: u32, p20: u8, p21: u64, p22: u16, p23: u32,
    p24: u8, p25: u64, p26: u16, p27: u32, p28: u8, p29: u64, p30: u16,
    out: VectorMut<u64>,
) {
    write(out, &[
        p0.into(), p1, p2.into(), p3.into(), p4.into(), p5, p6.into(), p7.into(),
        p8.into(), p9, p10.into(), p11.into(), p12.into(), p13, p14.into(), p15.into(),
        p16.into(), p17, p18.into(), p19.into(), p20.into(), p21, p22.into(), p23.into(),
        p24.into(), p25, p26.into(), p27.into(), p28.into(), p29, p30.into(),
    ]);
}

fn write<T: warpsmith_device::Pod>(out: VectorMut<T>, values: &[T]) {
    for (index, &value) in values.iter().enumerate() {
        out.set(index, value);
    }
}

/// to = from, or its transpose, with zeros where `to` is the larger.
#[kernel]
pub fn copy_strided(from: StridedMatrix<u16>, transposes: bool, to: StridedMatrixMut<u16>) {
    let from = if transposes { from.transposed() } else { from };
    to.set_if_inside(grid::row(), grid::col(), from.get_or_zero(grid::row(), grid::col()));
}

/// sum = 2 * sum + term, in one step with checks and one without.
#[kernel]
pub fn add_strided(term: StridedMatrix<f32>, sum: StridedMatrixMut<f32>) {
    let (row, col) = (grid::row(), grid::col());
    if sum.contains(row, col) {
        sum.set(row, col, sum.get(row, col) + term.get(row, col) / 2.0);
        // SAFETY: the checked accesses have just reached the same cells.
        unsafe { sum.set_unchecked(row, col, 2.0 * sum.get_unchecked(row, col)) };
    }
}

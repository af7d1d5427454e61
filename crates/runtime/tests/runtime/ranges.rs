//! Buffers that are ranges of one allocation. These meet in the middle of a 32-byte sector.

use warpsmith_device::prelude::*;
use warpsmith_runtime::{Buffer, Inspector};

use crate::{causes, threads};

#[kernel]
fn add_one(from: Vector<u32>, to: VectorMut<u32>) {
    to.set(grid::col(), from.get(grid::col()) + 1);
}

#[kernel]
fn fill_both(ones: VectorMut<u32>, twos: VectorMut<u32>) {
    ones.set(grid::col(), 1);
    twos.set(grid::col(), 2);
}

/// # Safety
/// As for [`Buffer::alias`].
unsafe fn thirds(whole: &Buffer<u32>) -> [Buffer<u32>; 3] {
    // SAFETY: the caller's promise.
    [0..4, 4..8, 8..12].map(|range| unsafe { whole.alias(range) }.unwrap())
}

#[test]
fn two_outputs_share_a_sector() {
    let inspector = Inspector::checking();
    let whole = inspector.device().alloc(12).unwrap();
    // SAFETY: nothing uses two of them for the same elements at once.
    let [mut a, mut b, mut c] = unsafe { thirds(&whole) };
    c.fill(3).unwrap();
    let four_blocks = Launch::per_element(4, Dim3::x(1));
    inspector.device().launch::<fill_both>(four_blocks, (&mut b, &mut a)).unwrap();
    assert_eq!(b.to_vec().unwrap(), [1; 4]);
    assert_eq!(whole.to_vec().unwrap(), [[2; 4], [1; 4], [3; 4]].as_flattened());
    inspector.assert_no_findings();
}

#[test]
fn each_range_knows_what_was_written_of_it() {
    let inspector = Inspector::checking();
    let whole = inspector.device().alloc(12).unwrap();
    // SAFETY: as above.
    let [mut a, b, mut c] = unsafe { thirds(&whole) };
    a.write(&[1, 2, 3, 4]).unwrap();
    inspector.device().launch::<add_one>(threads(3), (&a, &mut c)).unwrap();
    c.read_start(&mut [0; 3]).unwrap();
    inspector.assert_no_findings();

    c.to_vec().unwrap();
    inspector.device().launch::<copy>(threads(1), (&b, &mut a)).unwrap();
    let expected =
        ["output `to[3]` was never written", "read of global `from[0]`, which nothing wrote"];
    assert_eq!(causes(&inspector), expected);
}

#[kernel]
fn copy(from: Vector<u32>, to: VectorMut<u32>) {
    to.set(grid::col(), from.get(grid::col()));
}

#[test]
fn a_discarded_range_is_unwritten_and_its_neighbours_are_not() {
    let inspector = Inspector::checking();
    let whole = inspector.device().upload(&[7; 12]).unwrap();
    // SAFETY: as above.
    let [a, mut b, mut c] = unsafe { thirds(&whole) };
    b.discard().unwrap();
    inspector.device().launch::<add_one>(threads(4), (&a, &mut c)).unwrap();
    assert_eq!(whole.to_vec().unwrap(), [[7; 4], [u32::MAX; 4], [8; 4]].as_flattened());
    inspector.assert_no_findings();

    inspector.device().launch::<copy>(threads(4), (&b, &mut c)).unwrap();
    assert_eq!(causes(&inspector), ["read of global `from[0]`, which nothing wrote"]);
}

#[test]
fn a_range_is_inside_and_starts_on_16_bytes() {
    let whole = Inspector::checking().device().upload(&Vec::from_iter(0..12_u32)).unwrap();
    // SAFETY: nothing is written.
    unsafe {
        assert!(whole.alias(1..4).is_none() && whole.alias(8..13).is_none());
        assert_eq!(whole.alias(4..12).unwrap().alias(4..6).unwrap().to_vec().unwrap(), [8, 9]);
    }
}

//! Data that is handed on with an atomic flag, which takes a fence on each side.

use core::sync::atomic::{Ordering, fence};

use warpsmith_device::prelude::*;
use warpsmith_runtime::{Device, Result};

use crate::diagnosis::{assert_reads, blocks, findings};

const SOURCE: &str = include_str!("fences.rs");

#[derive(Clone, Copy)]
enum Fence {
    None,
    Block,
    Device,
    Core,
}

/// Each thread adds one to what the thread before it has written.
#[kernel]
fn relay(counts: VectorMut<u32>, turn: VectorMut<u32>, [acquire, release]: [u8; 2]) {
    let pass = |kind: u8| match kind {
        1 => thread::block_fence(),
        2 => thread::device_fence(),
        3 => fence(Ordering::SeqCst),
        _ => {}
    };
    let me = grid::col();
    while turn.atomic_get(0) != me as u32 {}
    pass(acquire);
    let before = counts.get_or_zero(me.wrapping_sub(1)); // <read>
    counts.set(me, before + 1); // <write>
    pass(release);
    turn.atomic_set(0, me as u32 + 1);
}

fn relay_with(fences: [Fence; 2], count: u32, threads: u32) -> impl Fn(&Device) -> Result<()> {
    move |device| {
        let (mut counts, mut turn) =
            (device.alloc((count * threads) as usize)?, device.upload(&[0])?);
        device.launch::<relay>(
            blocks(count, threads),
            (&mut counts, &mut turn, fences.map(|it| it as u8)),
        )?;
        assert_eq!(counts.to_vec()?, Vec::from_iter(1..=count * threads));
        Ok(())
    }
}

#[test]
fn two_fences_order_any_threads() {
    for kind in [Fence::Device, Fence::Core] {
        assert_reads(findings!(relay_with([kind; 2], 4, 3)), "");
    }
    assert_reads(findings!(relay_with([Fence::Block; 2], 1, 5)), "");
}

#[test]
fn between_blocks_each_must_be_there_and_be_the_devices() {
    use Fence::*;
    for fences in [[None, Device], [Device, None], [Block, Device], [Device, Block]] {
        assert_reads(
            findings!(relay_with(fences, 2, 1)),
            "in `relay`: race between blocks on global `counts[0]`
               write: thread (0, 0) of block (0, 0) at <write>
                read: thread (0, 0) of block (1, 0) at <read>",
        );
    }
}

#[test]
fn within_a_block_too() {
    for fences in [[Fence::None, Fence::Block], [Fence::Block, Fence::None]] {
        assert_reads(
            findings!(relay_with(fences, 1, 2)),
            "in `relay`: race on global `counts[0]`, with no barrier in between
               write: thread (0, 0) of block (0, 0) at <write>
                read: thread (1, 0) of block (0, 0) at <read>",
        );
    }
}

/// `mistake` 1 reads before it has the lock, and 2 writes after it has given it up.
#[kernel]
fn counts_under_a_lock(count: VectorMut<u32>, lock: VectorMut<u32>, mistake: u8) {
    let early = if mistake == 1 { count.get(0) } else { 0 };
    while lock.atomic_compare_and_swap(0, 0, 1) != 0 {}
    thread::device_fence();
    count.set(0, count.get(0).max(early) + 1);
    thread::device_fence();
    lock.atomic_swap(0, 0);
    if mistake == 2 {
        count.set(0, grid::col() as u32);
    }
}

#[test]
fn a_lock_orders_only_what_is_done_under_it() {
    for mistake in 0..3 {
        let findings = findings!(|device| {
            let [mut count, mut lock] = [device.upload(&[0])?, device.upload(&[0])?];
            device.launch::<counts_under_a_lock>(blocks(3, 1), (&mut count, &mut lock, mistake))
        });
        assert_eq!(findings.contains("race between blocks"), mistake > 0, "{findings}");
    }
}

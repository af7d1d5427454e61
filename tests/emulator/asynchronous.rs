//! Copies and products that run in the background.

use warpsmith_device::ampere::copy;
use warpsmith_device::hopper::copy::to_shared;
use warpsmith_device::hopper::mbarrier::Barriers;
use warpsmith_device::hopper::wgmma::{self, Accumulator, Fragment, Octet, Operand};
use warpsmith_device::prelude::*;
use warpsmith_runtime::{Device, Result};

use crate::diagnosis::{assert_reads, blocks, findings};

const SOURCE: &str = include_str!("asynchronous.rs");

#[kernel(arch = "sm_80")]
fn waits_for_all_but_the_copy_it_needs(
    from: Vector<f32>,
    to: VectorMut<f32>,
    #[shared] slots: SharedArray<f32, 4>,
) {
    let me = grid::col();
    slots.set(me, 0.0);
    // SAFETY: the slot exists, and the copy is waited for at the end.
    unsafe { copy::start((slots, me as u32), (from, me)) }; // <start>
    copy::commit();
    copy::wait::<1>();
    to.set(me, slots.get(me)); // <early read>
    copy::wait::<0>();
}

fn copy_fives(device: &Device) -> Result<Vec<f32>> {
    let (from, mut to) = (device.upload(&[5.0; 4])?, device.alloc(4)?);
    device.launch::<waits_for_all_but_the_copy_it_needs>(blocks(1, 4), (&from, &mut to))?;
    to.to_vec()
}

#[test]
fn a_read_of_a_threads_copy_before_its_wait() {
    assert_eq!(
        copy_fives(&Device::emulator()).unwrap(),
        [0.0; 4],
        "the copy must not be there yet"
    );
    assert_reads(findings!(|device| copy_fives(device).map(drop)), "in `waits_for_all_but_the_copy_it_needs`: read of shared `slots[0]` before the wait for its copy
           copy: thread (0, 0) of block (0, 0) at <start>
           read: thread (0, 0) of block (0, 0) at <early read>
           note: and 3 more like it");
}

/// Two steps through one stage, each thread reading what its neighbour fetched. It skips the
/// first barrier (1), the second (2), or the last commit (3).
#[kernel(arch = "sm_80")]
fn skips_barrier(skipped: u32, from: Vector<f32>, #[shared] slots: SharedArray<f32, 2>) {
    let me = grid::col();
    for step in 0..2 {
        // SAFETY: the slot exists, and the copy is waited for.
        unsafe { copy::start((slots, me as u32), (from, 2 * step + me)) }; // <fetch>
        if (skipped, step) != (3, 1) {
            copy::commit();
        }
        copy::wait::<0>();
        if skipped != 1 {
            thread::sync_threads();
        }
        slots.get(1 - me); // <read neighbour>
        if skipped != 2 {
            thread::sync_threads();
        }
    }
}

#[test]
fn another_threads_copy_needs_its_wait_and_a_barrier_on_both_sides() {
    let skip = |skipped| {
        findings!(|device| device
            .launch::<skips_barrier>(blocks(1, 2), (skipped, &device.upload(&[0.0; 4])?)))
    };
    assert_reads(skip(0), "");
    for (skipped, more) in [(1, 3), (2, 1)] {
        let expected = format!(
            "in `skips_barrier`: race on shared `slots[1]`, with no barrier in between
               copy: thread (1, 0) of block (0, 0) at <fetch>
               read: thread (0, 0) of block (0, 0) at <read neighbour>
               note: and {more} more like it"
        );
        assert_reads(skip(skipped), &expected);
    }
    assert_reads(
        skip(3),
        "in `skips_barrier`: read of shared `slots[0]` before the wait for its copy
           copy: thread (0, 0) of block (0, 0) at <fetch>
           read: thread (1, 0) of block (0, 0) at <read neighbour>
           note: and 1 more like it",
    );
}

const NO_BUG: u32 = 0;
const SKIPS_WAIT_FOR_FULL: u32 = 1;
const SKIPS_WAIT_FOR_EMPTY: u32 = 2;
const RELEASES_BEFORE_PRODUCT_ENDS: u32 = 3;
const READS_SUMS_EARLY: u32 = 4;
const SKIPS_COMMIT: u32 = 5;
const SKIPS_BARRIER_AFTER_SETUP: u32 = 6;

/// A pipeline of one stage and two steps: thread 0 fills, and the second warpgroup multiplies.
#[kernel(arch = "sm_90a", block = Dim3::x(256))]
fn pipeline(
    from: Vector<Octet>,
    bug: u32,
    #[shared] stage: SharedArray<Octet, 256>,
    #[shared] full: Barriers<1>,
    #[shared] empty: Barriers<1>,
) {
    // SAFETY: as sound as `bug` lets it be. The emulator checks every access.
    unsafe {
        if grid::col() == 0 {
            full.init(1); // <set up full>
            empty.init(128); // <set up empty>
        }
        if bug != SKIPS_BARRIER_AFTER_SETUP {
            thread::sync_threads();
        }
        let (full, empty, operand) = (full.at(0), empty.at(0), Operand::new(stage, 0, 128));
        let mut sums = Accumulator::ZERO;
        for step in 0..2 {
            if grid::col() == 0 {
                if bug == SKIPS_WAIT_FOR_EMPTY {
                    full.wait(step ^ 1)
                } else {
                    empty.wait(step ^ 1)
                }
                full.arrive_expecting(4096);
                to_shared((stage, 0), (from, 0..256), full); // <fill>
            } else if grid::col() >= 128 {
                if bug != SKIPS_WAIT_FOR_FULL || step == 0 {
                    full.wait(step); // <wait for full>
                }
                let a = Fragment::load(operand); // <load a>
                wgmma::begin();
                wgmma::multiply(&mut sums, a, operand, true); // <multiply>
                if bug != SKIPS_COMMIT {
                    wgmma::commit();
                }
                if bug == RELEASES_BEFORE_PRODUCT_ENDS {
                    empty.arrive();
                }
                if bug == READS_SUMS_EARLY {
                    sums.registers(); // <early sums>
                }
                wgmma::wait(&mut sums);
                sums.registers(); // <sums>
                if bug != RELEASES_BEFORE_PRODUCT_ENDS {
                    empty.arrive(); // <release>
                }
            }
        }
    }
}

/// On zeros, the numbers are right whatever the bug.
fn pipeline_with(bug: u32) -> String {
    findings!(
        |device| device.launch::<pipeline>(blocks(1, 256), (&device.upload(&[[0; 4]; 256])?, bug))
    )
}

#[test]
fn a_correct_pipeline_has_no_finding() {
    assert_reads(pipeline_with(NO_BUG), "");
}

#[test]
fn a_read_of_a_bulk_copy_before_its_wait() {
    assert_reads(
        pipeline_with(SKIPS_WAIT_FOR_FULL),
        "in `pipeline`: read of shared `stage[0]` before the wait for its copy
           copy: thread (0, 0) of block (0, 0) at <fill>
           read: thread (128, 0) of block (0, 0) at <load a>
           note: and 511 more like it
         in `pipeline`: read of shared `stage[0]` before the wait for its copy
              copy: thread (0, 0) of block (0, 0) at <fill>
           product: thread (128, 0) of block (0, 0) at <multiply>
           note: and 4095 more like it",
    );
}

#[test]
fn a_stage_refilled_without_a_wait_for_its_readers() {
    assert_reads(
        pipeline_with(SKIPS_WAIT_FOR_EMPTY),
        "in `pipeline`: shared `stage[0]` is overwritten while in use
           copy: thread (0, 0) of block (0, 0) at <fill>
           read: thread (128, 0) of block (0, 0) at <load a>
           note: and 511 more like it
         in `pipeline`: shared `stage[0]` is overwritten while in use
              copy: thread (0, 0) of block (0, 0) at <fill>
           product: thread (128, 0) of block (0, 0) at <multiply>
           note: and 4095 more like it",
    );
}

#[test]
fn a_stage_released_while_the_tensor_cores_read_it() {
    assert_reads(
        pipeline_with(RELEASES_BEFORE_PRODUCT_ENDS),
        "in `pipeline`: shared `stage[0]` is overwritten while in use
              copy: thread (0, 0) of block (0, 0) at <fill>
           product: thread (128, 0) of block (0, 0) at <multiply>
           note: and 4095 more like it",
    );
}

#[test]
fn a_read_of_a_product_before_its_wait() {
    assert_reads(
        pipeline_with(READS_SUMS_EARLY),
        "in `pipeline`: read of an accumulator before the wait for its product
           product: thread (159, 0) of block (0, 0) at <multiply>
              read: thread (159, 0) of block (0, 0) at <early sums>
           note: and 255 more like it",
    );
}

#[test]
fn a_wait_does_not_cover_a_product_that_was_not_committed() {
    assert_reads(
        pipeline_with(SKIPS_COMMIT),
        "in `pipeline`: read of an accumulator before the wait for its product
           product: thread (158, 0) of block (0, 0) at <multiply>
              read: thread (158, 0) of block (0, 0) at <sums>
           note: and 255 more like it
         in `pipeline`: shared `stage[0]` is overwritten while in use
              copy: thread (0, 0) of block (0, 0) at <fill>
           product: thread (128, 0) of block (0, 0) at <multiply>
           note: and 4095 more like it",
    );
}

#[test]
fn an_mbarrier_used_with_no_barrier_after_its_setup() {
    assert_reads(
        pipeline_with(SKIPS_BARRIER_AFTER_SETUP),
        "in `pipeline`: race on shared `full[0]`, with no barrier in between
           write: thread (0, 0) of block (0, 0) at <set up full>
            read: thread (128, 0) of block (0, 0) at <wait for full>
           note: and 255 more like it",
    );
}

//! That blocks run in parallel, yet as if in order; and that a kernel is ordinary Rust.

use std::collections::HashSet;
use std::env;
use std::process::Command;
use std::sync::Mutex;
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use warpsmith_device::prelude::*;
use warpsmith_runtime::{Device, Error};

use crate::diagnosis::blocks;

/// Gives the launches of `run` four workers, however many cores there are.
fn on_four_workers<R: Send>(run: impl FnOnce(&Device) -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new()
        .num_threads(4)
        .build()
        .unwrap()
        .install(|| run(&Device::emulator()))
}

static WORKERS: Mutex<Option<HashSet<ThreadId>>> = Mutex::new(None);

#[kernel]
fn waits_for_company() {
    let (start, count) = (Instant::now(), || {
        let mut workers = WORKERS.lock().unwrap();
        let workers = workers.get_or_insert_default();
        workers.insert(std::thread::current().id());
        workers.len()
    });
    while count() < 4 {
        assert!(start.elapsed() < Duration::from_secs(60), "the blocks ran one after another");
        std::thread::yield_now();
    }
}

#[test]
fn blocks_run_in_parallel() {
    on_four_workers(|device| device.launch::<waits_for_company>(blocks(4, 1), ())).unwrap();
}

/// From block `first` on, each block takes the value of the one before, and changes it.
#[kernel]
fn passes_a_value_along(first: usize, values: VectorMut<u32>) {
    let me = grid::block_col();
    values.set(me, if me >= first { values.get(me - 1).wrapping_mul(31) + 1 } else { 7 });
}

#[test]
fn blocks_that_race_give_the_result_of_block_order() {
    for first in [1, 2, 100, 128, 499] {
        let mut expected = vec![7u32; 500];
        (first..500).for_each(|me| expected[me] = expected[me - 1].wrapping_mul(31) + 1);
        let actual = on_four_workers(|device| {
            let mut values = device.upload(&[0; 500])?;
            device.launch::<passes_a_value_along>(blocks(500, 1), (first, &mut values))?;
            values.to_vec()
        });
        assert_eq!(actual.unwrap(), expected);
    }
}

#[kernel]
fn waits_for_the_block_before(flags: VectorMut<u32>) {
    let me = grid::block_col();
    while me > 0 && flags.get(me - 1) == 0 {}
    flags.set(me, 1);
}

#[test]
fn a_block_may_spin_on_an_earlier_one() {
    on_four_workers(|device| {
        let mut flags = device.upload(&[0; 200]).unwrap();
        device.launch::<waits_for_the_block_before>(blocks(200, 1), (&mut flags,)).unwrap();
        assert_eq!(flags.to_vec().unwrap(), [1; 200]);
    });
}

#[kernel]
fn queues_up(first: usize, count: VectorMut<u32>, queue: VectorMut<u32>) {
    if grid::col() >= first {
        queue.set(count.atomic_add(0, 1) as usize, grid::col() as u32);
    }
}

#[test]
fn atomics_happen_in_block_order() {
    for first in [0, 701] {
        let actual = on_four_workers(|device| {
            let (mut count, mut queue) = (device.upload(&[0])?, device.alloc(1200 - first)?);
            device.launch::<queues_up>(blocks(300, 4), (first, &mut count, &mut queue))?;
            queue.to_vec()
        });
        assert_eq!(actual.unwrap(), Vec::from_iter(first as u32..1200));
    }
}

#[kernel]
fn fails_from_block_150_on(out: VectorMut<u32>) {
    assert!(grid::block_col() < 150);
    out.set(grid::block_col(), 1);
}

#[test]
fn a_fault_is_the_first_blocks_and_no_later_block_leaves_a_trace() {
    on_four_workers(|device| {
        let mut out = device.upload(&[0; 300]).unwrap();
        let outcome = device.launch::<fails_from_block_150_on>(blocks(300, 1), (&mut out,));
        assert!(
            matches!(&outcome, Err(Error::Fault(fault)) if fault.witnesses[0].block == [150, 0, 0]),
            "{outcome:?}"
        );
        assert_eq!(out.to_vec().unwrap(), [[1; 150], [0; 150]].concat());
    });
}

#[kernel]
fn prints() {
    warpsmith_device::println!("thread {} is early", grid::col());
    thread::sync_threads();
    let has_its_frame = std::backtrace::Backtrace::force_capture().to_string().contains("order.rs");
    println!("thread {} is late, and in the backtrace: {has_its_frame}", grid::col());
}

/// The harness captures what tests print, so this one reads it from a run of its own.
#[test]
fn a_kernel_can_print() {
    const IS_ALONE: &str = "WARPSMITH_TEST_IS_ALONE";
    if env::var_os(IS_ALONE).is_some() {
        return Device::emulator().launch::<prints>(blocks(1, 2), ()).unwrap();
    }
    let arguments = ["--exact", "order::a_kernel_can_print", "--show-output"];
    let output = Command::new(env::current_exe().unwrap())
        .args(arguments)
        .env(IS_ALONE, "1")
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(
        stdout.contains("stdout ----\nthread 0 is early\nthread 1 is early\nthread 1 is late"),
        "{stdout}"
    );
    // What a debugger needs too. A release has no debugging information.
    assert!(
        !cfg!(debug_assertions) || stdout.contains("thread 0 is late, and in the backtrace: true"),
        "{stdout}"
    );
}

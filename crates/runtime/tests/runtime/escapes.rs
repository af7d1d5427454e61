//! What safe code gets if it takes a kernel, or a kernel's handles, out of a launch. What does not
//! even compile is in the doc tests of `refusals.rs`, here and in the device crate.
#![forbid(unsafe_code)]

use std::cell::Cell;
use std::panic::{UnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use warpsmith_device::prelude::*;
use warpsmith_runtime::{Device, Error, Ptx};

use crate::threads;

#[track_caller]
fn assert_refused<R>(call: impl FnOnce() -> R + UnwindSafe) {
    let panic = catch_unwind(call).err().expect("it ran");
    let message = panic.downcast_ref::<String>().map(String::as_str);
    assert_eq!(message, Some("kernel code was called directly; launch it on a `Device`"));
}

#[test]
fn a_kernel_that_is_called_as_a_function_panics_at_its_first_instruction() {
    #[kernel]
    fn looks_up(table: &[u32]) {
        assert_eq!(table[grid::col()], 1);
    }
    assert_refused(|| looks_up(&[1]));
    assert_refused(thread::sync_threads);
    assert_refused(|| warp::reduce(1.0, f32::max));
}

#[test]
fn a_kernel_that_another_calls_is_checked_like_any_function() {
    #[kernel]
    fn inner(x: VectorMut<u32>, #[shared] _tile: SharedArray<u32, 1>) {
        x.set(1, 0);
    }
    #[kernel]
    fn outer(x: VectorMut<u32>, #[shared] tile: SharedArray<u32, 1>) {
        inner(x, tile);
    }
    let mut x = Device::emulator().alloc(1).unwrap();
    let error = Device::emulator().launch::<outer>(threads(1), (&mut x,)).unwrap_err();
    assert!(
        error.to_string().starts_with("in `outer`: index 1 of `x` is out of bounds"),
        "{error}"
    );
}

#[test]
fn handles_in_a_thread_local_reach_neither_the_host_nor_a_later_launch() {
    type Handles = (VectorMut<u32>, SharedArray<u32, 1>);
    thread_local!(static KEPT: Cell<Option<Handles>> = const { Cell::new(None) });
    #[kernel]
    fn keeps(x: VectorMut<u32>, #[shared] tile: SharedArray<u32, 1>) {
        x.set(0, KEPT.replace(Some((x, tile))).is_some().into());
    }
    for _ in 0..20 {
        let mut x = Device::emulator().alloc(1).unwrap();
        Device::emulator().launch::<keeps>(threads(1), (&mut x,)).unwrap();
        assert_eq!((x.to_vec().unwrap(), KEPT.get().is_some()), (vec![0], false));
    }
}

#[test]
fn a_view_is_refused_once_its_gpu_thread_has_ended() {
    static REFUSALS: AtomicU32 = AtomicU32::new(0);
    struct WritesLast(VectorMut<u32>);
    impl Drop for WritesLast {
        fn drop(&mut self) {
            let view = self.0;
            REFUSALS.store(1 + u32::from(catch_unwind(|| view.set(0, 1)).is_err()), SeqCst);
        }
    }
    thread_local!(static KEPT: Cell<Option<WritesLast>> = const { Cell::new(None) });
    #[kernel]
    fn keeps(x: VectorMut<u32>) {
        KEPT.set(Some(WritesLast(x)));
    }
    let mut x = Device::emulator().upload(&[0]).unwrap();
    Device::emulator().launch::<keeps>(threads(1), (&mut x,)).unwrap();
    for _ in (0..6000).take_while(|_| REFUSALS.load(SeqCst) == 0) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert_eq!((REFUSALS.load(SeqCst), x.to_vec().unwrap()), (2, vec![0]));
}

/// A worker that waits in rayon takes up other jobs of its pool, and one may be to run more blocks.
#[test]
fn a_kernel_that_calls_rayon_has_no_other_started_on_its_stack() {
    #[kernel]
    fn yields(out: VectorMut<u64>) {
        let mine = std::hint::black_box([grid::col() as u64; 64]);
        rayon::yield_now();
        out.set(grid::col(), std::hint::black_box(&mine).iter().sum());
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    for _ in 0..50 {
        let mut out = Device::emulator().alloc(2000).unwrap();
        let launch = Launch::per_element(2000, Dim3::x(1));
        pool.install(|| Device::emulator().launch::<yields>(launch, (&mut out,))).unwrap();
        assert_eq!(out.to_vec().unwrap(), Vec::from_iter((0..2000).map(|col| 64 * col)));
    }
}

#[test]
fn a_kernel_that_another_calls_gets_only_the_block_that_it_asks_for() {
    #[kernel(block = Dim3::x(2))]
    fn pairs(x: VectorMut<u32>) {
        x.set(grid::col(), 7);
    }
    #[kernel]
    fn outer(x: VectorMut<u32>) {
        pairs(x);
    }
    let mut x = Device::emulator().upload(&[0; 3]).unwrap();
    Device::emulator().launch::<outer>(threads(2), (&mut x,)).unwrap();
    assert_eq!(x.to_vec().unwrap(), [7, 7, 0]);
    let error = Device::emulator().launch::<outer>(threads(3), (&mut x,)).unwrap_err();
    assert!(error.to_string().contains("from a launch that it does not allow"), "{error}");
}

#[test]
fn a_kernel_that_needs_a_cluster_cannot_be_called() {
    #[kernel(arch = "sm_90a", cluster = 2)]
    fn twins() {}
    #[kernel(arch = "sm_90a")]
    fn alone() {
        twins();
    }
    let error = Device::emulator().launch::<alone>(threads(1), ()).unwrap_err();
    assert!(error.to_string().contains("from a launch that it does not allow"), "{error}");
}

#[test]
#[allow(deprecated)]
fn text_that_nobody_vouches_for_opens_no_gpu() {
    let ptx = Ptx::new(&[("sm_75", ".version 6.3")], &[], "typed in", None);
    assert_eq!(ptx.modules().count(), 1);
    assert!(matches!(Device::gpu(0, ptx), Err(Error::UntrustedPtx)));
}

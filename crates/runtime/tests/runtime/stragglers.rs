//! A CPU thread that outlasts its launch, because its kernel loops without calling the device.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use warpsmith_device::prelude::*;
use warpsmith_runtime::{Device, EmulatorOptions, Error, Result};

use crate::threads;

/// Holds a kernel up until the test lets it go, and takes a value from it then.
struct Gate(AtomicU32);

impl Gate {
    const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    fn pass(&self, then: impl FnOnce() -> u32) {
        self.wait_while(0);
        self.0.store(then(), SeqCst);
    }

    fn open(&self) -> u32 {
        self.0.store(1, SeqCst);
        self.wait_while(1)
    }

    fn wait_while(&self, state: u32) -> u32 {
        let start = Instant::now();
        while self.0.load(SeqCst) == state && start.elapsed() < Duration::from_secs(60) {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.0.load(SeqCst)
    }
}

fn impatient() -> Device {
    Device::emulator_with(EmulatorOptions::default().deadline(Duration::from_millis(10)))
}

#[track_caller]
fn assert_given_up(outcome: Result<()>) {
    let kind = if let Err(Error::Fault(fault)) = &outcome { fault.cause.kind() } else { "" };
    assert_eq!(kind, "endless-loop", "{outcome:?}");
}

/// A thread takes a moment to end after it has passed its gate.
#[kernel]
fn clear(x: VectorMut<u32>) {
    x.set(0, 0);
}

#[test]
fn its_buffers_outlive_it() {
    static GATE: Gate = Gate::new();
    #[kernel]
    fn reads_late(view: Vector<u32>, slice: &[u32]) {
        GATE.pass(|| view.get(5) + slice[5]);
    }
    // So large that freeing it would unmap it.
    let x = impatient().upload(&vec![7; 10 << 20]).unwrap();
    assert_given_up(impatient().launch::<reads_late>(threads(1), (&x, &x)));
    drop(x);
    assert_eq!(GATE.open(), 14);
}

#[test]
fn the_buffer_of_a_view_is_the_hosts_again_at_once() {
    static GATE: Gate = Gate::new();
    #[kernel]
    fn writes_late(x: VectorMut<u32>) {
        GATE.pass(|| {
            x.set(1, 99);
            x.get(1)
        });
    }
    let mut x = impatient().upload(&[7; 3]).unwrap();
    assert_given_up(impatient().launch::<writes_late>(threads(1), (&mut x,)));
    x.write(&[4, 5, 6]).unwrap();
    Device::emulator().launch::<clear>(threads(1), (&mut x,)).unwrap();
    assert_eq!(GATE.open(), 99);
    assert_eq!(x.to_vec().unwrap(), [0, 5, 6]);
}

#[test]
fn a_slice_or_a_pointer_is_to_a_copy_of_its_own() {
    static GATE: Gate = Gate::new();
    #[kernel]
    unsafe fn copies_late(from: &[u32], to: *mut u32) {
        // SAFETY: the buffer has an element, and the launch one thread.
        GATE.pass(|| unsafe { to.replace(std::hint::black_box(from)[0]) + *to });
    }
    let [mut from, mut to] = [7, 10].map(|it| impatient().upload(&[it]).unwrap());
    // SAFETY: as the kernel says.
    assert_given_up(unsafe {
        impatient().launch_unchecked::<copies_late>(threads(1), (&from, &mut to))
    });
    from.write(&[8]).unwrap();
    assert_eq!(GATE.open(), 17);
    assert_eq!(to.to_vec().unwrap(), [10]);
}

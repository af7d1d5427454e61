//! What only a GPU has: the tuned kernels, the caller's buffers, and memory that can run out.

use std::sync::Arc;
use std::thread;

use rand::RngExt;
use sysinfo::{ProcessesToUpdate, System};
use warpsmith::cust::prelude::{CopyDestination, DeviceBuffer, Stream, StreamFlags};
use warpsmith::{Card, Device, Error, Matrix, MatrixMut, MatrixRef, bf16, cust, f16};
use warpsmith_runtime::{GpuInfo, list_gpus};

use crate::model::{check_gemm, rng};
use crate::{Case, cases};

pub fn beside_others() -> Vec<Case> {
    cases![
        threads_share_the_scratch_of_the_tuned_kernels,
        it_works_on_the_callers_buffers_and_stream,
        the_emulator_plays_this_card_as_it_is,
        a_breakdown_names_the_repaired_cells_in_any_layout,
        a_card_opened_twice_is_two_devices,
    ]
}

pub fn alone() -> Vec<Case> {
    cases![
        the_work_on_a_cust_buffer_ends_with_its_borrow,
        ten_thousand_calls_leave_memory_flat,
        a_full_card_takes_a_leaner_kernel_and_recovers
    ]
}

fn threads_share_the_scratch_of_the_tuned_kernels(device: &Device) {
    // Shapes for a split kernel, and for split-K and sliced-K.
    let shapes = [[2500, 2300, 130], [200, 250, 9000], [40, 50, 30_000]];
    thread::scope(|scope| {
        for (seed, sides) in (0..).zip(shapes.repeat(2)) {
            scope.spawn(move || {
                check_gemm::<f32>(device, sides, (1.0, 0.0), &mut rng(seed));
                check_gemm::<f16>(device, sides, (1.0, 0.0), &mut rng(seed));
            });
        }
    });
}

fn it_works_on_the_callers_buffers_and_stream(_: &Device) {
    let _context = cust::quick_init().unwrap();
    let stream = Arc::new(Stream::new(StreamFlags::DEFAULT, None).unwrap());
    let device = Device::gpu_on_stream(0, stream.clone()).unwrap();
    let values: Vec<f32> = (0..12).map(|nth| nth as f32).collect();
    // Only the first start is aligned for the tuned kernels.
    for start in 0..4 {
        let [a, c] = [(); 2].map(|()| DeviceBuffer::from_slice(&values).unwrap());
        let (from, mut to) = (a.index(start..start + 4), c.index(start..start + 4));
        let a_view = MatrixRef::<f32>::from_cust(&from, 2, 2, 2).unwrap();
        let c_view = MatrixMut::from_cust(&mut to, 2, 2, 2).unwrap();
        device.gemm(1.0, a_view, a_view, 0.0, c_view).unwrap();
        stream.synchronize().unwrap();

        let ([p, q, r, s], mut expected) =
            ([0, 1, 2, 3].map(|nth| values[start + nth]), values.clone());
        let product = [p * p + q * r, p * q + q * s, r * p + s * r, r * q + s * s];
        expected[start..start + 4].copy_from_slice(&product);
        assert_eq!(c.as_host_vec().unwrap(), expected);

        let mut overlapping = a.index(start + 3..start + 7);
        let c_view = MatrixMut::from_cust(&mut overlapping, 2, 2, 2).unwrap();
        assert!(matches!(device.transpose(a_view, c_view), Err(Error::BadView(_))));
    }

    let halves =
        DeviceBuffer::from_slice(&[9.0, 1.5, 9.0, 2.0].map(|x| bf16::from_f32(x).to_bits()))
            .unwrap();
    let odd = halves.index(1..4);
    assert_eq!(device.sum(MatrixRef::<bf16>::from_cust(&odd, 2, 1, 2).unwrap()).unwrap(), 3.5);
    assert!(matches!(MatrixRef::<bf16>::from_cust(&odd, 2, 2, 2), Err(Error::BadView(_))));
    let view = MatrixRef::<bf16>::from_cust(&odd, 1, 1, 1).unwrap();
    for elsewhere in [Device::cpu(), Device::emulator()] {
        assert!(matches!(elsewhere.sum(view), Err(Error::WrongDevice)));
    }
}

fn the_work_on_a_cust_buffer_ends_with_its_borrow(_: &Device) {
    const SIDE: usize = 4096;
    let _context = cust::quick_init().unwrap();
    let stream = Arc::new(Stream::new(StreamFlags::DEFAULT, None).unwrap());
    let device = Device::gpu_on_stream(0, stream.clone()).unwrap();
    let ones = device.upload(SIDE, SIDE, &vec![1.0_f32; SIDE * SIDE]).unwrap();
    let (mut busy, mut c) = (device.zeros(SIDE, SIDE).unwrap(), DeviceBuffer::zeroed(1).unwrap());
    let mut is_idle_after_the_call = |waits| {
        c.copy_from(&[0.0]).unwrap();
        // Tens of milliseconds of work, in too few launches to fill the queue and block.
        for _ in 0..60 {
            device.gemm(1.0, &ones, &ones, 0.0, &mut busy).unwrap();
        }
        let view = MatrixMut::<f32>::from_cust(&mut c, 1, 1, 1).unwrap();
        // SAFETY: the stream is waited for before the buffer is used again.
        let view = if waits { view } else { unsafe { view.without_wait() } };
        device.saxpy(5.0, ones.view().block(..1, ..1).unwrap(), view).unwrap();
        // SAFETY: the stream is live.
        let status = unsafe { cust::sys::cuStreamQuery(stream.as_inner()) };
        stream.synchronize().unwrap();
        assert_eq!(c.as_host_vec().unwrap(), [5.0]);
        status == cust::sys::CUresult::CUDA_SUCCESS
    };
    // The first round loads the kernels, which can wait by itself.
    assert!(is_idle_after_the_call(true) && is_idle_after_the_call(true));
    assert!((0..5).any(|_| !is_idle_after_the_call(false)), "`without_wait` waits");
}

fn the_emulator_plays_this_card_as_it_is(_: &Device) {
    let real = list_gpus().unwrap().remove(0);
    let limits = |card: &GpuInfo| (card.threads_per_sm, card.shared_bytes);
    let played = Card::ALL.iter().map(|card| card.info());
    for played in played.filter(|played| played.capability == real.capability) {
        assert_eq!(limits(&played), limits(&real));
        if real.name == "NVIDIA H100 80GB HBM3" {
            assert_eq!((played.sms, played.cache), (real.sms, real.cache));
        }
    }
}

fn a_breakdown_names_the_repaired_cells_in_any_layout(device: &Device) {
    const SIDE: usize = 2560;
    // Beside the 1e30 the rest of row 7 underflows, which matters only where it meets the zero.
    let [a, b] = [(7 * SIDE, 1e30), (300, 0.0)].map(|(place, value)| {
        let mut values = vec![1.0_f32; SIDE * SIDE];
        values[place] = value;
        device.upload(SIDE, SIDE, &values).unwrap()
    });
    let mut c = device.zeros(SIDE, SIDE).unwrap();
    let by_rows = device.gemm_with_breakdown(1.0, &a, &b, 0.0, &mut c).unwrap();
    assert_eq!(c.to_vec().unwrap()[7 * SIDE + 300], (SIDE - 1) as f32);
    let by_columns = device.gemm_with_breakdown(2.0, &a, &b, 0.0, c.view_mut().t()).unwrap();
    // Not every card has a split kernel.
    let repaired = by_rows.kernel.starts_with("split").then_some((7, 300));
    assert_eq!(by_rows.repaired, Vec::from_iter(repaired));
    assert_eq!(by_columns, by_rows);
}

fn a_card_opened_twice_is_two_devices(device: &Device) {
    let a: Matrix = Device::gpu(0).unwrap().zeros(2, 2).unwrap();
    assert!(matches!(device.sum(&a), Err(Error::WrongDevice)));
    assert!(matches!(Device::gpu(u32::MAX), Err(Error::NoGpu(_))));
}

fn ten_thousand_calls_leave_memory_flat(device: &Device) {
    const SIDE: usize = 1500;
    let ones = device.upload(SIDE, SIDE, &vec![1.0_f32; SIDE * SIDE]).unwrap();
    let (mut results, rng) = (device.zeros(SIDE, SIDE).unwrap(), &mut rng(5));
    let mut call = |[m, n, k]: [usize; 3], beta| {
        let (a, b) = (ones.view().block(..m, ..k).unwrap(), ones.t().block(..k, ..n).unwrap());
        let mut c = results.view_mut().block(..m, ..n).unwrap();
        device.gemm(1.0, a, b, beta, &mut c).unwrap();
        device.sum(&c).unwrap()
    };
    let mut calls = |count| {
        for nth in 0..count {
            let sides =
                [(); 3].map(|()| rng.random_range(1.0..(SIDE as f32).sqrt()).powi(2) as usize);
            assert!(call(sides, (nth % 2) as f32) > 0.0);
        }
        (free_on_gpu(), used_on_host())
    };
    // The first calls load kernels, and grow the scratch.
    let (free, used) = calls(2000);
    let (free_later, used_later) = calls(10_000);
    assert!(free_later + (16 << 20) > free, "{free} bytes were free on the GPU, then {free_later}");
    assert!(
        used_later < used + (8 << 20),
        "{used} bytes were in use on the host, then {used_later}"
    );
    device.free_scratch();
    assert!(free_on_gpu() > free_later);
}

fn a_full_card_takes_a_leaner_kernel_and_recovers(device: &Device) {
    const SIDE: usize = 6000;
    let a = device.upload(SIDE, SIDE, &vec![1.0_f32; SIDE * SIDE]).unwrap();
    let mut c = device.zeros(SIDE, SIDE).unwrap();
    let is_product = |c: &Matrix| c.to_vec().unwrap().iter().all(|&x| x == SIDE as f32);

    // This leaves room to load kernels, but not for the pieces of even one matrix.
    let ballast: Matrix = device.zeros(1, (free_on_gpu() - 100_000_000) / 4).unwrap();
    device.gemm(1.0, &a, &a, 0.0, &mut c).unwrap();
    assert!(is_product(&c));
    let outcome = device.matmul(&a, &a);
    assert!(matches!(outcome, Err(Error::OutOfMemory { .. })), "{outcome:?}");
    // Neither a transpose nor beta needs scratch memory.
    device.gemm(2.0, a.t(), &a, -1.0, &mut c).unwrap();
    assert!(is_product(&c));
    check_gemm::<f32>(device, [50, 60, 70], (2.0, 1.0), &mut rng(0));

    // Scratch that was kept is given up for a matrix that needs its room.
    drop(ballast);
    let free = free_on_gpu();
    device.gemm(1.0, a.t(), &a, 0.0, &mut c).unwrap();
    assert!(is_product(&c) && free_on_gpu() < free - 100_000_000);
    device.zeros::<f32>(1, (free - 50_000_000) / 4).unwrap();
}

fn free_on_gpu() -> usize {
    let _context = cust::quick_init().unwrap();
    cust::memory::mem_get_info().unwrap().0
}

fn used_on_host() -> u64 {
    let (mut system, me) = (System::new().unwrap(), sysinfo::get_current_pid().unwrap());
    system.refresh_processes(ProcessesToUpdate::Some(&[me]), false);
    system.process(me).unwrap().memory()
}

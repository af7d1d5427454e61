//! A GPU that is shared with the caller: their context, stream, workspace and graphs.

use std::{ptr, thread};

use warpsmith::cust::prelude::{CopyDestination, DeviceBuffer, Stream, StreamFlags};
use warpsmith::cust::sys::{self, CUcontext, CUresult, CUstreamCaptureMode};
use warpsmith::{Device, Gemm, MatrixMut, MatrixRef, Workspace, cust};

use crate::model::{check_gemm, rng};
use crate::{Case, cases};

/// A small product, one that is split along k, a batch, and one for the two-pass split kernel.
const PRODUCTS: [([usize; 3], usize); 4] =
    [([70, 50, 33], 1), ([64, 48, 20_000], 1), ([200, 130, 64], 5), ([2048, 2176, 2048], 1)];

pub fn all() -> Vec<Case> {
    cases![
        a_graph_replays_a_plan_on_new_data,
        a_plan_runs_in_order_with_the_callers_stream,
        the_threads_context_is_left_as_it_was,
    ]
}

#[track_caller]
fn succeeds(result: CUresult) {
    assert_eq!(result, CUresult::CUDA_SUCCESS);
}

fn filled(len: usize, value: f32) -> DeviceBuffer<f32> {
    DeviceBuffer::from_slice(&vec![value; len]).unwrap()
}

fn a_graph_replays_a_plan_on_new_data(device: &Device) {
    let _context = cust::quick_init().unwrap();
    let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
    for ([m, n, k], count) in PRODUCTS {
        let (mut a, bias, mut d) =
            (filled(count * m * k, 0.0), filled(n, 3.0), filled(count * m * n, 7.0));
        let weights = device.prepare(&device.upload(n, k, &vec![0.5; n * k]).unwrap()).unwrap();
        let x = MatrixRef::<f32>::from_cust(&a, m, k, k).unwrap().batched(count, m * k).unwrap();
        let bias = MatrixRef::from_cust(&bias, 1, n, n).unwrap();
        let gemm = Gemm::new(x, weights.t()).with_bias(bias);
        let y = MatrixMut::from_cust(&mut d, m, n, n).unwrap().batched(count, m * n).unwrap();
        let plan = device.plan(gemm, &y).unwrap();
        let mut workspace = device.workspace(plan.workspace_bytes()).unwrap();
        device.synchronize().unwrap();

        let (raw, mut graph, mut replay) = (stream.as_inner(), ptr::null_mut(), ptr::null_mut());
        // This mode fails the capture if anything allocates or waits, on any thread.
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL;
        // SAFETY: all that the graph uses outlives its last run, and is idle during each.
        unsafe {
            succeeds(sys::cuStreamBeginCapture_v2(raw, mode));
            let queued = plan.run_on(raw, gemm, y, &mut workspace);
            let ended = sys::cuStreamEndCapture(raw, &mut graph);
            queued.unwrap();
            succeeds(ended);
            succeeds(sys::cuGraphInstantiateWithFlags(&mut replay, graph, 0));
        }
        assert!(d.as_host_vec().unwrap().iter().all(|&cell| cell == 7.0), "it ran at once");

        // The second value is beyond fp16 and the third far below it, so no scale may be left over.
        for value in [2.0, 2.0_f32.powi(40), 2.0_f32.powi(-10)] {
            a.copy_from(&vec![value; count * m * k]).unwrap();
            // SAFETY: as above.
            succeeds(unsafe { sys::cuGraphLaunch(replay, raw) });
            stream.synchronize().unwrap();
            let expected = value * 0.5 * k as f32 + 3.0;
            let wrong = d.as_host_vec().unwrap().into_iter().find(|&cell| cell != expected);
            assert_eq!(wrong, None, "{plan:?} should give {expected}");
        }
        // SAFETY: neither is used again.
        unsafe {
            succeeds(sys::cuGraphExecDestroy(replay));
            succeeds(sys::cuGraphDestroy(graph));
        }
    }
}

fn a_plan_runs_in_order_with_the_callers_stream(device: &Device) {
    let _context = cust::quick_init().unwrap();
    let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
    for ([m, n, k], _) in PRODUCTS {
        let (a, b, mut d) = (filled(m * k, 0.0), filled(k * n, 1.0), filled(m * n, 0.0));
        let x = MatrixRef::<f32>::from_cust(&a, m, k, k).unwrap();
        let gemm = Gemm::new(x, MatrixRef::from_cust(&b, k, n, n).unwrap()).with_beta(1.0);
        let mut y = MatrixMut::from_cust(&mut d, m, n, n).unwrap();
        let plan = device.plan(gemm, &y).unwrap();
        // Leftovers in a workspace must not count, nor may a run write past its end.
        let bytes = plan.workspace_bytes();
        let memory = DeviceBuffer::from_slice(&vec![0xff_u8; 16 + bytes + 16]).unwrap();
        let mut inner = memory.index(16..16 + bytes.max(1));
        let mut workspace = Workspace::from_cust(&mut inner).unwrap();
        for value in [1.0_f32, 2.0, 4.0] {
            let (address, raw) = (a.as_device_ptr().as_raw(), stream.as_inner());
            // SAFETY: all work on these buffers is on this stream, which is waited for below.
            unsafe {
                succeeds(sys::cuMemsetD32Async(address, value.to_bits(), a.len(), raw));
                plan.run_on(raw, gemm, &mut y, &mut workspace).unwrap();
            }
        }
        stream.synchronize().unwrap();
        // This one is on the device's own stream, and waits, as the buffers are the caller's.
        plan.run(gemm, &mut y, &mut workspace).unwrap();
        assert!(d.as_host_vec().unwrap().iter().all(|&cell| cell == 11.0 * k as f32), "{plan:?}");
        let memory = memory.as_host_vec().unwrap();
        assert!(memory[..16].iter().chain(&memory[16 + bytes..]).all(|&byte| byte == 0xff));
    }
}

fn the_threads_context_is_left_as_it_was(_: &Device) {
    let current = || {
        let mut context: CUcontext = ptr::null_mut();
        // SAFETY: the pointer is valid.
        succeeds(unsafe { sys::cuCtxGetCurrent(&mut context) });
        context
    };
    let use_a_device = move || {
        let (before, device) = (current(), Device::gpu(0).unwrap());
        assert_eq!(current(), before);
        // This is large enough to be copied through pinned memory.
        check_gemm::<f32>(&device, [600, 700, 50], (2.0, 1.0), &mut rng(0));
        assert_eq!(current(), before);
        drop(device);
        assert_eq!(current(), before);
    };
    // A new thread has no context.
    let on_a_new_thread = thread::spawn(move || {
        assert!(current().is_null());
        use_a_device();
        let mut foreign = ptr::null_mut();
        // SAFETY: the pointer is valid.
        succeeds(unsafe { sys::cuCtxCreate_v2(&mut foreign, 0, 0) });
        use_a_device();
        // SAFETY: nothing was made in it.
        succeeds(unsafe { sys::cuCtxDestroy_v2(foreign) });
        assert!(current().is_null());
    });
    on_a_new_thread.join().unwrap();
}

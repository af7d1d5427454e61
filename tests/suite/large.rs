//! More than 2^32 elements, where any 32-bit index wraps.

use std::sync::{Mutex, PoisonError};

use warpsmith_base::Size;
use warpsmith_lab::generate::Distribution::Uniform;
use warpsmith_ops::catalog::{KERNELS, Kernel};
use warpsmith_ops::{Op, Task};
use warpsmith_runtime::{Bytes, Device};

use crate::harness::{On, Suite, assert_verified_in, cases, compute};
use crate::inputs::{random, shape};
use crate::vectors::task_of;

/// Each case takes up to 52 GB, on the GPU and on the host.
const MEMORY: Bytes = Bytes(60_000_000_000);
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

pub fn register(suite: &mut Suite) {
    for kernel in KERNELS {
        cases!(suite, On::LargeGpu(MEMORY), kernel: takes_more_than_2_to_the_32_elements);
    }
}

fn takes_more_than_2_to_the_32_elements(device: &Device, kernel: &'static Kernel) {
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let (long, longer) = (65_537, 65_541);
    let tasks = match kernel.op {
        // In C, in A and in B.
        Op::Matmul => [shape(long, longer, 2), shape(long, 2, longer), shape(2, long, longer)]
            .map(|shape| Task::Matmul(shape, kernel.dtype))
            .into(),
        Op::Transpose => vec![Task::Transpose(Size::new(long, longer))],
        Op::Vecadd | Op::Saxpy | Op::Sum => vec![task_of(kernel, long * longer)],
    };
    for task in tasks {
        let workload = random(task, Uniform);
        assert_verified_in(kernel.order, &workload, &compute(device, kernel, &workload));
    }
}

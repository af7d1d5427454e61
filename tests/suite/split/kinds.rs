//! The kinds of values that `--data` and `bench` generate.

use warpsmith_base::Dtype;
use warpsmith_kernels::matmul::split::format::Tier;
use warpsmith_lab::generate::{Class, Distribution};
use warpsmith_ops::Task;
use warpsmith_ops::catalog::Kernel;
use warpsmith_runtime::Device;

use super::{run_in, run_within_bound};
use crate::harness::{On, Suite, cases};
use crate::inputs::{random, shape};

pub fn register(suite: &mut Suite, kernel: &'static Kernel) {
    cases!(suite, On::Both, kernel: every_kind_is_within_the_bound);
    cases!(suite, On::Gpu, kernel: long_sums_of_ordinary_values_raise_no_false_alarm);
}

fn every_kind_is_within_the_bound(device: &Device, kernel: &'static Kernel) {
    for data in Distribution::all() {
        let workload = random(Task::Matmul(shape(33, 41, 100), Dtype::F32), data);
        run_within_bound(device, kernel, &workload);
    }
}

fn long_sums_of_ordinary_values_raise_no_false_alarm(device: &Device, kernel: &'static Kernel) {
    for data in Distribution::all().filter(|data| data.class() == Class::Ordinary) {
        let workload = random(Task::Matmul(shape(301, 399, 2001), Dtype::F32), data);
        run_in(Tier::Fp16x3, device, kernel, &workload);
    }
}

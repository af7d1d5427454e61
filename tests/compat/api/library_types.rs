//! `warpsmith`: the traits of its types, and what a program may leave to inference.

use std::any::{TypeId, type_name_of_val};
use std::error;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use libtest_mimic::Trial;
use warpsmith::cust::memory::DeviceCopy;
use warpsmith::{Arithmetic, Cause, Device, Element, Error, Matrix, MatrixMut, MatrixRef};
use warpsmith::{Result, bf16, f16};

use super::{Auto, Threadsafe, implement};

pub fn all() -> Vec<Trial> {
    crate::trials![
        a_bare_float_literal_is_f32,
        defaults_and_re_exports_name_the_same_types,
        a_device_and_a_matrix_say_what_they_are,
        the_default_arithmetic_is_the_fastest,
    ]
}

implement!(Device: Threadsafe + Clone + Debug + 'static);
implement!(Arithmetic: Auto + Copy + Debug + Default + Eq);
implement!(Error, Cause: Auto + error::Error + 'static);
implement!(Matrix, Matrix<f16>, Matrix<bf16>: Auto + Debug + 'static);
implement!(MatrixRef, MatrixRef<f16>, MatrixRef<bf16>: Auto + Copy + Debug);
implement!(MatrixMut, MatrixMut<f16>, MatrixMut<bf16>: Threadsafe + RefUnwindSafe + Debug);
implement!(f32: Element<Bits = f32>);
implement!(f16, bf16: Element<Bits = u16>);

/// All that generic code gets from the one bound.
fn _an_element_implies<T: Element>() {
    fn number<T: bytemuck::Pod + Send + Sync + Into<f32>>() {}
    fn bits<B: DeviceCopy>() {}
    fn shared<M: Send + Sync + Debug>() {}
    fn copied<M: Copy>() {}
    number::<T>();
    bits::<T::Bits>();
    shared::<(Matrix<T>, MatrixRef<T>, MatrixMut<T>)>();
    copied::<MatrixRef<T>>();
}

/// A user's generic struct need not repeat the bound.
struct _Unbounded<'a, T>(Matrix<T>, MatrixRef<'a, T>, MatrixMut<'a, T>);

/// One lifetime serves all the arguments of a call, so a view's must shrink.
fn _views_are_covariant<'short, 'long: 'short>(
    views: (MatrixRef<'long>, MatrixMut<'long>),
) -> (MatrixRef<'short>, MatrixMut<'short>) {
    views
}

/// Nothing here names a type: it would be f64 as soon as that were an `Element`.
fn a_bare_float_literal_is_f32() {
    let device = Device::cpu();
    let a = device.upload(1, 2, &[0.1, 0.2]).unwrap();
    assert_eq!(type_name_of_val(&a.to_vec().unwrap()[0]), "f32");

    let (mut zeros, values) = (device.zeros(1, 1).unwrap(), [0.5]);
    zeros.write(&values).unwrap();
    assert_eq!(type_name_of_val(&values[0]), "f32");

    let (alpha, beta) = (2.0, 1.0);
    device.gemm(alpha, &a, a.t(), beta, &mut zeros).unwrap();
    assert_eq!([type_name_of_val(&alpha), type_name_of_val(&beta)], ["f32"; 2]);
}

fn defaults_and_re_exports_name_the_same_types() {
    type Cuda = warpsmith_runtime::cust::error::CudaError;
    assert_eq!(TypeId::of::<Matrix>(), TypeId::of::<Matrix<f32>>());
    assert_eq!(TypeId::of::<MatrixRef>(), TypeId::of::<MatrixRef<f32>>());
    assert_eq!(TypeId::of::<MatrixMut>(), TypeId::of::<MatrixMut<f32>>());
    assert_eq!(TypeId::of::<Result<u8>>(), TypeId::of::<std::result::Result<u8, Error>>());
    assert_eq!(TypeId::of::<Result<u8, ()>>(), TypeId::of::<std::result::Result<u8, ()>>());
    assert_eq!(TypeId::of::<(f16, bf16)>(), TypeId::of::<(half::f16, half::bf16)>());
    assert_eq!(TypeId::of::<warpsmith::cust::error::CudaError>(), TypeId::of::<Cuda>());
}

fn a_device_and_a_matrix_say_what_they_are() {
    let (cpu, emulator) = (Device::cpu(), Device::emulator());
    let names: [&str; 2] = [cpu.name(), emulator.name()];
    assert_eq!(names, ["CPU", "emulator"]);
    assert_eq!(format!("{cpu:?}"), "Device(CPU)");
    let mut matrix = cpu.zeros::<bf16>(2, 3).unwrap();
    assert_eq!(format!("{matrix:?}"), "Matrix(2 x 3 bf16)");
    assert_eq!(format!("{:?}", matrix.t()), "MatrixRef(3 x 2 bf16)");
    assert_eq!(format!("{:?}", matrix.view_mut()), "MatrixMut(2 x 3 bf16)");
}

fn the_default_arithmetic_is_the_fastest() {
    assert_eq!(Arithmetic::default(), Arithmetic::Fastest);
    assert_ne!(Arithmetic::default(), Arithmetic::Fma);
}

//! `warpsmith`: the operations and the views, on the CPU and in the emulator.

use std::ops::Bound;
use std::thread;

use libtest_mimic::Trial;
use warpsmith::{Arithmetic, Device, Element, Matrix, MatrixMut, MatrixRef, Result, bf16, f16};

pub fn all() -> Vec<Trial> {
    let cases: [(&str, Case); _] = [
        ("a_matrix_holds_what_was_written", a_matrix_holds_what_was_written),
        ("each_operation_is_exact_in_f32", |device| operations(device, f32::from)),
        ("each_operation_is_exact_in_f16", |device| operations(device, f16::from_f32)),
        ("each_operation_is_exact_in_bf16", |device| operations(device, bf16::from_f32)),
        ("a_side_whose_factor_is_zero_is_not_read", a_side_whose_factor_is_zero_is_not_read),
        ("views_transpose_cut_and_stride", views_transpose_cut_and_stride),
        ("an_output_view_can_be_used_again", an_output_view_can_be_used_again),
        ("clones_share_matrices_across_threads", clones_share_matrices_across_threads),
    ];
    let on = |place: &'static str, open: fn() -> Device| {
        cases.map(|(name, case)| {
            crate::trial(format!("api::library::{place}::{name}"), move || case(&open()).unwrap())
        })
    };
    [on("cpu", Device::cpu), on("emulator", Device::emulator)].into_iter().flatten().collect()
}

type Case = fn(&Device) -> Result<()>;

const SIX: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];

fn a_matrix_holds_what_was_written(device: &Device) -> Result<()> {
    let mut matrix: Matrix = device.zeros::<f32>(2, 3)?;
    assert_eq!((matrix.rows(), matrix.cols()), (2_usize, 3_usize));
    assert_eq!(matrix.to_vec()?, [0.0; 6]);
    let mut values = [0.0; 6];
    let () = matrix.write(&SIX)?;
    let () = matrix.read(&mut values)?;
    assert_eq!(values, SIX);
    assert_eq!(device.zeros::<f16>(0, 3)?.to_vec()?, []);
    Ok(())
}

/// Generic code has only the bound `Element`, and may name each method's one type parameter.
fn operations<T: Element>(device: &Device, of: fn(f32) -> T) -> Result<()> {
    let values = |matrix: &Matrix<T>| -> Result<Vec<f32>> {
        Ok(matrix.to_vec()?.into_iter().map(Into::into).collect())
    };
    let a = device.upload::<T>(2, 3, &SIX.map(of))?;
    let (mut t, mut twice) = (device.zeros::<T>(3, 2)?, device.zeros(2, 3)?);

    let () = device.transpose::<T>(&a, &mut t)?;
    assert_eq!(values(&t)?, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    let mut c: Matrix<T> = device.matmul::<T>(&a, &t)?;
    assert_eq!(values(&c)?, [14.0, 32.0, 32.0, 77.0]);
    let () = device.gemm::<T>(3.0_f32, &a, &t, -1.0_f32, &mut c)?;
    assert_eq!(values(&c)?, [28.0, 64.0, 64.0, 154.0]);
    let () = device.vecadd::<T>(&a, &a, &mut twice)?;
    assert_eq!(values(&twice)?, SIX.map(|x| 2.0 * x));
    let () = device.saxpy::<T>(0.5_f32, &a, &mut twice)?;
    assert_eq!(values(&twice)?, SIX.map(|x| 2.5 * x));
    let sum: f32 = device.sum::<T>(&a)?;
    assert_eq!(sum, 21.0);

    let () = device.free_scratch();
    device.synchronize()
}

fn a_side_whose_factor_is_zero_is_not_read(device: &Device) -> Result<()> {
    let (two, nan) = (device.upload(1, 1, &[2.0])?, device.upload(1, 1, &[f32::NAN])?);
    let mut c = device.upload(1, 1, &[f32::NAN])?;
    device.gemm(1.0, &two, &two, 0.0, &mut c)?;
    device.gemm(0.0, &nan, &nan, 2.0, &mut c)?;
    device.saxpy(0.0, &nan, &mut c)?;
    assert_eq!(c.to_vec()?, [8.0]);
    Ok(())
}

fn views_transpose_cut_and_stride(device: &Device) -> Result<()> {
    let a = device.upload(2, 3, &SIX)?;
    let values = |view: MatrixRef<'_>| {
        let mut copy = device.zeros(view.rows(), view.cols())?;
        device.transpose(view.t(), &mut copy).and_then(|()| copy.to_vec())
    };
    assert_eq!(values(a.t())?, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    assert_eq!(values(a.view().block(1.., ..=1)?)?, [4.0, 5.0]);
    assert_eq!(values(a.t().block((Bound::Excluded(0), Bound::Unbounded), 0..1)?)?, [2.0, 3.0]);
    assert_eq!(values(MatrixRef::from(&a).strided(2, 2, 4)?)?, [1.0, 2.0, 5.0, 6.0]);

    let mut c = device.upload(2, 3, &[9.0; 6])?;
    let column: MatrixMut<'_> = c.view_mut().block(.., 2..)?.t();
    assert_eq!((column.rows(), column.cols()), (1_usize, 2_usize));
    device.transpose(a.view().block(.., ..1)?, column)?;
    device.saxpy(1.0, a.view().block(.., 1..2)?, MatrixMut::from(&mut c).strided(2, 1, 4)?)?;
    assert_eq!(c.to_vec()?, [11.0, 9.0, 1.0, 9.0, 14.0, 4.0]);
    Ok(())
}

fn an_output_view_can_be_used_again(device: &Device) -> Result<()> {
    let (a, mut c) = (device.upload(2, 3, &SIX)?, device.zeros(2, 3)?);
    let (input, mut output) = (a.view(), c.view_mut());
    device.vecadd(input, input, &mut output)?;
    device.saxpy(1.0, input, &mut output)?;
    assert_eq!(device.sum(&output)?, 63.0);
    // The views are still in scope, so this compiles only while neither has a destructor.
    c.write(&SIX)?;
    drop(a);
    Ok(())
}

fn clones_share_matrices_across_threads(device: &Device) -> Result<()> {
    let a = device.upload(2, 3, &SIX)?;
    let clones: [Device; 2] = [device.clone(), device.with_arithmetic(Arithmetic::Fma)];
    for clone in clones {
        let product = thread::scope(|scope| scope.spawn(|| clone.matmul(&a, a.t())).join());
        drop(clone);
        assert_eq!(product.unwrap()?.to_vec()?, [14.0, 32.0, 32.0, 77.0]);
    }
    Ok(())
}

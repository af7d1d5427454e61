//! That a mistake gives a typed error with its cause, changes nothing, and spoils no later call.

use warpsmith::{Device, Error, Gemm, Matrix};

use crate::model::{check_gemm, is_gpu, rng};
use crate::{Case, cases};

pub fn all() -> Vec<Case> {
    cases![
        shapes_that_do_not_fit_are_shown,
        views_stay_inside_their_memory,
        batches_and_addends_must_fit_the_output,
        only_products_take_batches,
        the_outputs_of_a_batch_must_lie_apart,
        a_plan_refuses_another_product_and_a_short_workspace,
        matrices_keep_to_their_device,
        a_matrix_too_large_for_any_memory_is_refused,
    ]
}

fn shapes_that_do_not_fit_are_shown(device: &Device) {
    let (a, mut c) =
        (device.upload(2, 3, &[1.0_f32; 6]).unwrap(), device.upload(2, 2, &[5.0; 4]).unwrap());
    let error = device.gemm(1.0, &a, &a, 0.0, &mut c).unwrap_err();
    assert_eq!(error.to_string(), "`gemm` cannot take matrices of 2 x 3, 2 x 3, 2 x 2");
    assert!(error.help().contains("M x K"));
    for outcome in [
        device.gemm(1.0, a.t(), &a, 0.0, &mut c),
        device.matmul(&a, &a).map(drop),
        device.saxpy(1.0, &a, &mut c),
        device.vecadd(&a, &a, &mut c),
        device.transpose(&a, &mut c),
    ] {
        assert!(matches!(outcome, Err(Error::ShapesDoNotFit { .. })), "{outcome:?}");
    }
    for outcome in
        [device.upload(2, 2, &[0.0_f32; 3]).map(drop), c.write(&[0.0; 3]), c.read(&mut [0.0; 3])]
    {
        assert!(
            matches!(outcome, Err(Error::WrongLength { size: (2, 2), len: 3, .. })),
            "{outcome:?}"
        );
    }
    assert_eq!(c.to_vec().unwrap(), [5.0; 4]);
}

fn views_stay_inside_their_memory(device: &Device) {
    let a: Matrix = device.zeros(4, 5).unwrap();
    for (outcome, words) in [
        (a.view().block(2..5, ..), "rows 2..5 of 4"),
        (a.t().block(.., ..=usize::MAX), "columns 0..18446744073709551616 of 4"),
        (a.view().strided(3, 4, 3), "rows of 4 values cannot start 3 apart"),
        (a.view().strided(3, 5, 8), "takes 21 values, of 20"),
        (a.view().strided(usize::MAX, 1, usize::MAX), "of 20"),
        (a.t().strided(2, 2, 2), "do not lie row by row"),
        (a.view().batched(2, 1), "2 matrices of 4 x 5, 1 apart, take 21 values, of 20"),
        (a.view().block(1..2, ..).unwrap().batched(4, 5), "take 25 values, of 20"),
        (a.view().batched(usize::MAX, usize::MAX), "of 20"),
        (a.view().batched(2, 0).unwrap().batched(2, 0), "a batch already"),
    ] {
        let error = outcome.unwrap_err();
        assert!(matches!(error, Error::BadView(_)) && error.to_string().contains(words), "{error}");
    }
}

fn batches_and_addends_must_fit_the_output(device: &Device) {
    let (a, mut d): (Matrix, _) =
        (device.zeros(2, 2).unwrap(), device.upload(4, 2, &[5.0; 8]).unwrap());
    let (three, two) = (a.view().batched(3, 0).unwrap(), a.view().batched(2, 0).unwrap());
    let mut both = d.view_mut().block(..2, ..).unwrap().batched(2, 4).unwrap();
    let error = device.gemm(1.0, three, &a, 0.0, &mut both).unwrap_err();
    assert_eq!(error.to_string(), "`gemm` cannot take batches of [3, 1, 2] matrices");
    assert!(error.help().contains("as many matrices as the output"));
    for outcome in [
        device.matmul(three, two).map(drop),
        device.compute(Gemm::new(&a, two).with_bias(three), &mut both),
        device.plan(Gemm::new(&a, two).with_c(1.0, three), &both).map(drop),
    ] {
        assert!(matches!(outcome, Err(Error::BatchesDoNotFit { .. })), "{outcome:?}");
    }
    let long = a.view().strided(1, 3, 3).unwrap();
    let error = device.compute(Gemm::new(&a, &a).with_bias(long), &mut both).unwrap_err();
    assert_eq!(error.to_string(), "`compute` cannot take matrices of 2 x 2, 2 x 2, 1 x 3, 2 x 2");
    assert!(error.help().contains("1 x N or M x 1"));
    assert_eq!(d.to_vec().unwrap(), [5.0; 8]);
}

fn only_products_take_batches(device: &Device) {
    let (a, mut c): (Matrix, _) =
        (device.zeros(1, 1).unwrap(), device.upload(2, 1, &[5.0; 2]).unwrap());
    let two = a.view().batched(2, 0).unwrap();
    let mut both = c.view_mut().block(..1, ..).unwrap().batched(2, 1).unwrap();
    for outcome in [
        device.saxpy(1.0, two, &mut both),
        device.vecadd(&a, &a, &mut both),
        device.transpose(two, &mut both),
        device.sum(two).map(drop),
        device.prepare(two).map(drop),
    ] {
        let error = outcome.unwrap_err();
        assert!(matches!(error, Error::BatchesDoNotFit { .. }), "{error}");
        assert!(error.help().contains("only products"));
    }
    assert_eq!(c.to_vec().unwrap(), [5.0; 2]);
}

fn the_outputs_of_a_batch_must_lie_apart(device: &Device) {
    let (a, mut d): (Matrix, _) =
        (device.zeros(2, 2).unwrap(), device.upload(4, 2, &[5.0; 8]).unwrap());
    for stride in 0..4 {
        let mut both = d.view_mut().block(..2, ..).unwrap().batched(2, stride).unwrap();
        let planned = device.plan(Gemm::new(&a, &a), &both).map(drop);
        for outcome in [planned, device.gemm(1.0, &a, &a, 0.0, &mut both)] {
            let error = outcome.unwrap_err();
            assert!(matches!(&error, Error::BadView(why) if why.contains("overlap")), "{error}");
        }
    }
    assert_eq!(d.to_vec().unwrap(), [5.0; 8]);
}

fn a_plan_refuses_another_product_and_a_short_workspace(device: &Device) {
    // So thin a product is cut along k, into partial results.
    let (a, mut d): (Matrix, _) =
        (device.zeros(1, 4097).unwrap(), device.upload(1, 1, &[5.0]).unwrap());
    let [x, shifted] = [0, 1].map(|start| a.view().block(.., start..start + 4096).unwrap());
    let gemm = Gemm::new(x, x.t());
    let plan = device.plan(gemm, &d).unwrap();
    let workspace = &mut device.workspace(plan.workspace_bytes()).unwrap();
    for (other, words) in [
        (Gemm::new(&a, a.t()), "A was 1 x 4096 f32 with strides [4097, 1], and is now 1 x 4097"),
        (Gemm::new(x, shifted.t()), "at 4 bytes past a multiple of 16"),
        (gemm.with_alpha(2.0), "alpha and beta were [1.0, 0.0], and are now [2.0, 0.0]"),
        (gemm.with_bias(&a), "the bias was absent"),
    ] {
        let error = plan.run(other, &mut d, workspace).unwrap_err();
        assert!(matches!(&error, Error::WrongPlan(why) if why.contains(words)), "{error}");
    }
    if let Some(short) = plan.workspace_bytes().checked_sub(1) {
        let error = plan.run(gemm, &mut d, &mut device.workspace(short).unwrap()).unwrap_err();
        assert!(matches!(error, Error::ShortWorkspace { given, .. } if given == short), "{error}");
    }
    if !is_gpu(device) {
        // SAFETY: that is the default stream.
        let outcome = unsafe { plan.run_on(std::ptr::null_mut(), gemm, &mut d, workspace) };
        assert!(matches!(outcome, Err(Error::WrongDevice)), "{outcome:?}");
    }
    assert_eq!(d.to_vec().unwrap(), [5.0]);
}

fn matrices_keep_to_their_device(device: &Device) {
    let other = if device.name() == "CPU" { Device::emulator() } else { Device::cpu() };
    let (ours, mut theirs): (Matrix, Matrix) =
        (device.zeros(2, 2).unwrap(), other.zeros(2, 2).unwrap());
    assert!(matches!(device.matmul(&ours, &theirs), Err(Error::WrongDevice)));
    assert!(matches!(device.saxpy(1.0, &ours, &mut theirs), Err(Error::WrongDevice)));
    let with_their_bias = Gemm::new(&ours, &ours).with_bias(&theirs);
    let outcome = device.compute(with_their_bias, &mut device.zeros(2, 2).unwrap());
    assert!(matches!(outcome, Err(Error::WrongDevice)));
    assert!(matches!(device.prepare(&theirs), Err(Error::WrongDevice)));
    assert!(device.clone().matmul(&ours, &ours).is_ok());
}

fn a_matrix_too_large_for_any_memory_is_refused(device: &Device) {
    for side in [1 << 30, usize::MAX] {
        assert!(matches!(device.zeros::<f32>(side, side), Err(Error::OutOfMemory { .. })));
    }
    check_gemm::<f32>(device, [5, 6, 7], (1.0, 1.0), &mut rng(0));
}

//! `warpsmith`, with the feature `ndarray`.

use libtest_mimic::Trial;

pub fn all() -> Vec<Trial> {
    crate::only_if(cfg!(feature = "ndarray"), crate::trials![arrays_of_any_strides_go_in_and_out])
}

#[cfg(feature = "ndarray")]
fn arrays_of_any_strides_go_in_and_out() {
    use ndarray::{Array2, array};
    use warpsmith::{Device, Error, Matrix};

    let (device, a) = (Device::cpu(), array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    let product: Array2<_> = device.matmul_arrays(a.view(), a.t()).unwrap();
    assert_eq!(product, array![[14.0, 32.0], [32.0, 77.0]]);
    assert_eq!(std::any::type_name_of_val(&product[(0, 0)]), "f32");

    let transposed: Matrix<_> = device.upload_array(a.t()).unwrap();
    assert_eq!(transposed.to_array().unwrap(), a.t());
    let mut back = Array2::zeros((2, 3));
    transposed.read_array(back.view_mut().reversed_axes()).unwrap();
    assert_eq!(back, a);
    let misfit = transposed.read_array(back.view_mut());
    assert!(matches!(misfit, Err(Error::ShapesDoNotFit { operation: "read_array", .. })));
}

#[cfg(not(feature = "ndarray"))]
fn arrays_of_any_strides_go_in_and_out() {
    panic!("this test needs `--features ndarray`");
}

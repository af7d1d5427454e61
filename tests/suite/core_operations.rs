//! That `core`'s operations give on the GPU what they give on the CPU.

use std::collections::BTreeMap;

use rand::RngExt;
use warpsmith_device::{Dim3, Launch};
use warpsmith_runtime::Device;
use warpsmith_test_kernels::core_operations::{core_operations, each_result};

use crate::harness::{On, Suite, cases};
use crate::inputs::rng;

pub fn register(suite: &mut Suite) {
    cases!(suite, On::Both; core_gives_the_results_of_the_cpu);
}

/// The edges of every width of integer and of both floats, and then random bits of every length.
fn operands(randoms: usize) -> Vec<u128> {
    let powers = [0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127].map(|exponent| 1u128 << exponent);
    let integers = powers.into_iter().flat_map(|it| [it - 1, it, it + 1, it.wrapping_neg()]);
    let floats = [
        0.0,
        0.5,
        1.0,
        2.5,
        6.1,
        255.5,
        1e9,
        4.3e9,
        1e19,
        1e-40,
        3.4e38,
        1e-310,
        1e308,
        f64::INFINITY,
        f64::NAN,
    ];
    let floats = floats
        .into_iter()
        .flat_map(|it| [it, -it])
        .flat_map(|it| [it.to_bits().into(), (it as f32).to_bits().into()]);
    let rng = &mut rng();
    let random =
        (0..randoms).map(|nth| rng.random::<u128>() >> (nth % 2 * rng.random_range(0..128)));
    integers.chain(floats).chain(random).collect()
}

fn core_gives_the_results_of_the_cpu(device: &Device) {
    // In the emulator both sides are the CPU's, so a few pairs show all there is.
    let (operands, apart) =
        if device.gpu_info().is_some() { (operands(100), 1) } else { (operands(2), 97) };
    let pairs = Vec::from_iter(
        operands.iter().flat_map(|&x| operands.iter().map(move |&y| [x, y])).step_by(apart),
    );
    let mut count = 0;
    each_result(0, 0, &mut |_, _| count += 1);
    let on_device = device.upload_matrix(pairs.len(), 2, pairs.as_flattened()).unwrap();
    let mut results = device.alloc_matrix(pairs.len(), count).unwrap();
    device
        .launch::<core_operations>(
            Launch::per_element(pairs.len(), Dim3::x(64)),
            (&on_device, &mut results),
        )
        .unwrap();

    let (mut results, mut wrong) = (results.to_vec().unwrap().into_iter(), BTreeMap::new());
    for [x, y] in pairs {
        each_result(x, y, &mut |name, expected| {
            if let Some(actual) = results.next().filter(|&it| it != expected) {
                wrong.entry(name).or_insert_with(|| {
                    format!("{actual:#x}, not {expected:#x}, for {x:#x} and {y:#x}")
                });
            }
        });
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

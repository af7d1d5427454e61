//! What a card gets from the library, with the emulator in its place.

use std::thread;

use libtest_mimic::Trial;
use warpsmith::{Card, Device};

use crate::model::{check_gemm, rng};

pub fn all() -> Vec<Trial> {
    // Each shape is about the smallest for which the card gets its fastest kernel.
    let fastest = [
        (Card::H100, "split-wgmma", [2047, 2047, 127]),
        (Card::A100, "split-mma", [640, 1536, 256]),
        (Card::T4, "strided", [256, 1024, 136]),
    ];
    let mut trials = Vec::new();
    for (card, kernel, sides) in fastest {
        let name = |case| format!("{}::{case}", card.name());
        trials.push(Trial::test(name("a_large_product_gets_the_fastest_kernel"), move || {
            a_large_product_gets_the_fastest_kernel(&Device::emulator_as(card), kernel, sides);
            Ok(())
        }));
        trials.push(Trial::test(name("threads_share_the_workspaces_of_split_k"), move || {
            threads_share_the_workspaces_of_split_k(&Device::emulator_as(card));
            Ok(())
        }));
    }
    trials
}

fn a_large_product_gets_the_fastest_kernel(device: &Device, kernel: &str, [m, n, k]: [usize; 3]) {
    // Beside the 1e30 the rest of row 7 underflows, which matters only where it meets the zero.
    let [a, b] = [(m, k, 7 * k, 1e30), (k, n, 300, 0.0)].map(|(rows, cols, place, value)| {
        let mut values = vec![1.0_f32; rows * cols];
        values[place] = value;
        device.upload(rows, cols, &values).unwrap()
    });
    // Asked for the transpose of that, by columns, the plan must turn it round again.
    let mut c = device.zeros(m, n).unwrap();
    let by = device.gemm_with_breakdown(2.0, b.t(), a.t(), 0.0, c.view_mut().t()).unwrap();
    assert_eq!(by.kernel, kernel);
    assert_eq!(by.repaired, Vec::from_iter(kernel.starts_with("split").then_some((300, 7))));
    for (nth, cell) in c.to_vec().unwrap().into_iter().enumerate() {
        let expected = match (nth / n, nth % n) {
            (_, 300) => (k - 1) as f32,
            (7, _) => 1e30,
            _ => k as f32,
        };
        assert!((cell / (2.0 * expected) - 1.0).abs() < 1e-6, "cell {nth} is {cell}");
    }
}

fn threads_share_the_workspaces_of_split_k(device: &Device) {
    thread::scope(|scope| {
        for seed in 0..2 {
            scope.spawn(move || {
                for sides in [[1, 32, 2048], [1, 1, 4096], [5, 40, 2100]] {
                    check_gemm::<f32>(device, sides, (1.0, 0.0), &mut rng(seed));
                }
            });
        }
    });
}

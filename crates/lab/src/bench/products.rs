//! The figures of the library on general products.

use warpsmith_base::Progress;
use warpsmith_ops::{Options, Plan};
use warpsmith_runtime::Error::{DriverOutOfMemory, HostAllocation, OutOfMemory};

use super::figure::Figure;
use super::shapes::{Contender, Product, Race, Rig};
use crate::error::{Error, Result};
use crate::measure::{Bench, Effort, Measurement};

/// A figure, or why this machine cannot give it.
type Attempt = Result<Figure, String>;

/// One for each of the `products`. Those that are listed twice are measured once.
pub fn measure(
    bench: &mut Bench,
    products: &[Product],
    progress: &Progress,
) -> Result<Vec<Attempt>> {
    let step = progress.start("measuring shapes", products.len());
    let (mut rig, mut attempts) = (None, Vec::<Attempt>::new());
    for (nth, &product) in products.iter().enumerate() {
        let attempt = match products[..nth].iter().position(|&earlier| earlier == product) {
            Some(earlier) => attempts[earlier].clone(),
            None => {
                let rig = rig.get_or_insert_with(|| Rig::new(bench.device()));
                measure_one(bench, rig, product)?
            }
        };
        attempts.push(attempt);
        step();
    }
    Ok(attempts)
}

fn measure_one(bench: &mut Bench, rig: &mut Rig, product: Product) -> Result<Attempt> {
    let options = Options::default();
    let Race { mut contenders, cublas } =
        match rig.measure(bench, product, &[options], Effort::FULL) {
            Err(Error::Runtime(
                no_room @ (OutOfMemory { .. } | DriverOutOfMemory { .. } | HostAllocation(_)),
            )) => return Ok(Err(no_room.to_string())),
            other => other?,
        };
    let Contender { breakdown, accuracy, times } = match contenders.remove(0) {
        Ok(contender) => contender,
        Err(refusal) => return Ok(Err(refusal.to_string())),
    };
    let plan = Plan::new(Some(bench.gpu()), &product.problem()?, options)?;
    let measurement =
        Measurement { launch: plan.launch(), accuracy, times, baselines: vec![cublas] };
    Ok(Ok(Figure { kernel: plan.kernel(), measurement, breakdown: Some(Box::new(breakdown)) }))
}

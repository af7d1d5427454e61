//! Verifies the library's ways to compute a product, and times them in turns with cuBLAS.

use warpsmith_base::{Progress, Value};
use warpsmith_ops::{Args, Breakdown, Executor, Options, Preparation, Problem, Queued};
use warpsmith_runtime::{Buffer, Device};

use super::pool::Pool;
use super::product::{Places, Product};
use crate::baselines::{self, Call, Cublas};
use crate::error::Result;
use crate::measure::{BaselineFigure, Bench};
use crate::timing::{Effort, Times};
use crate::verify::{Accuracy, Sample, poison_word};

/// What is kept from one product of `T` to the next: the values, the workspaces and cuBLAS.
pub struct Rig<T = f32> {
    executor: Executor,
    cublas: Option<Cublas>,
    pool: Option<Pool<T>>,
}

/// What was measured of one product.
#[derive(Debug)]
pub struct Race {
    /// One for each of the options, in their order, or why the library refused those.
    pub contenders: Vec<Result<Contender>>,
    /// cuBLAS on the same layout, with the same beta. It has no bias to add.
    pub cublas: BaselineFigure,
}

/// What was measured of the library with one choice of options.
#[derive(Clone, Debug)]
pub struct Contender {
    /// What computed the product, with the kernel's name.
    pub breakdown: Breakdown,
    /// Of the sampled cells.
    pub accuracy: Accuracy,
    /// All the device work of one call. A wrong result is not timed.
    pub times: Option<Times>,
}

impl Race {
    /// cuBLAS's time over that of the nth contender.
    pub fn speedup(&self, nth: usize) -> Option<f64> {
        let ours = self.contenders.get(nth)?.as_ref().ok()?.times?;
        Some(self.cublas.times?.median.div_duration_f64(ours.median))
    }
}

impl<T: Value> Rig<T> {
    /// One for the device of a [`Bench`].
    pub fn new(device: &Device) -> Self {
        Self { executor: Executor::new(device.clone()), cublas: Cublas::open(device), pool: None }
    }

    /// Runs `product` with each of the `options`, as the library does: every call is planned afresh,
    /// and takes its workspace from a pool. Each, cuBLAS's too, starts with none of its data in the
    /// L2 cache.
    pub fn measure(
        &mut self,
        bench: &mut Bench,
        product: Product,
        options: &[Options],
        effort: Effort,
    ) -> Result<Race> {
        let mut staged = self.stage(product)?;
        let mut race = staged.verify(options)?;

        let ours = race.contenders.iter_mut().zip(options).filter_map(|(contender, &options)| {
            let Contender { accuracy, times, .. } = contender.as_mut().ok()?;
            accuracy.mismatch.is_none().then_some((Some(options), times))
        });
        let theirs = race.cublas.relative_error.map(|_| (None, &mut race.cublas.times));
        let (entries, slots): (Vec<_>, Vec<_>) = ours.chain(theirs).unzip();
        let queue = |nth: usize| match entries[nth] {
            Some(options) => staged.queue_ours(options).map(drop),
            None => staged.queue_cublas().expect("it has run before"),
        };
        let times = bench.time_for(effort, entries.len(), queue, &Progress::default())?;
        slots.into_iter().zip(times).for_each(|(slot, times)| *slot = Some(times));
        Ok(race)
    }

    fn stage(&mut self, product: Product) -> Result<Staged<'_, T>> {
        assert_eq!(product.dtype, T::DTYPE, "the rig is for another type");
        let (places, device) = (product.places()?, self.executor.device());
        if self.pool.as_ref().is_none_or(|pool| pool.values().len() < places.len) {
            // These make room for the new one.
            self.pool = None;
            self.executor.free_scratch();
            self.pool = Some(Pool::new(device, places.len)?);
        }
        let pool = self.pool.as_ref().expect("it was just made");
        let [_, b, d] = places.layouts;
        let output = self.executor.alloc((d.span().len() * size_of::<T>()) as u128)?;

        let prepare = |preparation: Preparation| -> Result<_> {
            device.compile(&preparation.functions())?;
            let mut prepared = self.executor.alloc(preparation.output_len() as u128)?;
            preparation.run(device, &pool.on_device, &mut prepared)?;
            Ok(prepared)
        };
        let preparation =
            product.is_b_prepared.then(|| Preparation::new(device.card(), b.transposed()));
        let prepared_b = preparation.flatten().map(prepare).transpose()?;
        Ok(Staged {
            executor: &self.executor,
            cublas: self.cublas.as_ref().zip(Call::new(places.layouts, product.beta)),
            problem: product.problem()?.with_prepared([false, prepared_b.is_some()]),
            beta: product.beta,
            pool,
            places,
            prepared_b,
            output,
        })
    }
}

/// A product with its memory.
struct Staged<'a, T> {
    executor: &'a Executor,
    cublas: Option<(&'a Cublas, Call)>,
    problem: Problem,
    beta: f32,
    pool: &'a Pool<T>,
    places: Places,
    prepared_b: Option<Buffer<u8>>,
    output: Buffer<u8>,
}

impl<T: Value> Staged<'_, T> {
    /// Runs each contender once, which also loads its code.
    fn verify(&mut self, options: &[Options]) -> Result<Race> {
        let Places { layouts, c, bias, .. } = self.places;
        let (pool, c) = (self.pool, c.map(|c| (self.beta, c)));
        let sample_with = |bias: Option<_>| {
            let addends = Vec::from_iter(c.into_iter().chain(bias.map(|bias| (1.0, bias))));
            Sample::of_product(pool.values(), layouts, &addends)
        };
        let sample = sample_with(bias)?;
        let mut contenders = Vec::new();
        for &options in options {
            self.reset_output()?;
            contenders.push(match self.queue_ours(options) {
                Ok(queued) => {
                    let (breakdown, accuracy) = (queued.breakdown()?, self.check(&sample)?);
                    Ok(Contender { breakdown, accuracy, times: None })
                }
                Err(refusal) => Err(refusal),
            });
        }

        self.reset_output()?;
        let mut relative_error = None;
        if let Some(Ok(())) = self.queue_cublas() {
            let sample = if bias.is_some() { sample_with(None)? } else { sample };
            relative_error = Some(self.check(&sample)?.relative_error);
        }
        let cublas =
            BaselineFigure { name: baselines::cublas_name(T::DTYPE), times: None, relative_error };
        Ok(Race { contenders, cublas })
    }

    /// Gives D its first values, or where beta is 0 one that cannot pass.
    fn reset_output(&mut self) -> Result<()> {
        match self.places.c {
            Some(c) => self.pool.copy(c.span(), &mut self.output),
            None => Ok(self.output.fill_as(poison_word(T::DTYPE))?),
        }
    }

    fn queue_ours(&mut self, options: Options) -> Result<Queued> {
        let values = &self.pool.on_device;
        let args = Args {
            addends: [None, self.places.bias.map(|_| values)],
            prepared: [None, self.prepared_b.as_ref()],
            ..Args::new([values; 2], &mut self.output)
        };
        Ok(self.executor.run(&self.problem, options, args)?)
    }

    fn queue_cublas(&mut self) -> Option<Result<()>> {
        let (cublas, call) = self.cublas.as_ref()?;
        Some(cublas.queue(call, [&self.pool.on_device; 2], &mut self.output))
    }

    /// Downloads only the sample's rows.
    fn check(&self, sample: &Sample) -> Result<Accuracy> {
        sample.check(|first, row: &mut [T]| {
            // An alias starts on a multiple of 16 bytes.
            let (start, end) = (first / 4 * 4, first + row.len());
            // SAFETY: the output outlives it, and the download waits for all that writes there.
            let part = unsafe { self.output.alias(start * size_of::<T>()..end * size_of::<T>()) };
            let bytes = part.expect("the row is in the output").to_vec()?;
            bytemuck::cast_slice_mut(row)
                .copy_from_slice(&bytes[(first - start) * size_of::<T>()..]);
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use warpsmith_ops::catalog;

    use super::super::product::{NN, NT, TN, TT};
    use super::*;

    #[test]
    fn every_kind_of_product_is_computed_and_found_right() {
        let mut rig = <Rig>::new(&Device::emulator());
        for product in [
            Product::new([2, 3, 1], NN),
            Product { beta: 0.5, ..Product::new([3, 70, 5], NT) },
            Product { count: 6, has_bias: true, beta: 1.0, ..Product::new([2, 3, 5], TN) },
            Product { has_bias: true, is_b_prepared: true, ..Product::new([67, 3, 2], TT) },
        ] {
            let refused =
                Options { kernel: catalog::named("vecadd", None).ok(), ..Options::default() };
            let race = rig.stage(product).unwrap().verify(&[refused, Options::default()]).unwrap();
            let [Err(_), Ok(Contender { accuracy, .. })] = &race.contenders[..] else {
                panic!("{product}: {race:?}")
            };
            assert!(accuracy.mismatch.is_none(), "{product}: {accuracy:?}");
            assert!(accuracy.relative_error > 0.0 && accuracy.relative_error < 3e-7, "{product}");
        }
    }

    #[test]
    fn so_is_one_of_f64() {
        let mut rig = Rig::<f64>::new(&Device::emulator());
        let product = Product { dtype: f64::DTYPE, beta: 0.5, ..Product::new([3, 70, 5], NT) };
        let race = rig.stage(product).unwrap().verify(&[Options::default()]).unwrap();
        let accuracy = race.contenders[0].as_ref().unwrap().accuracy;
        assert!(accuracy.mismatch.is_none() && accuracy.relative_error < 1e-15, "{accuracy:?}");
    }

    #[test]
    fn a_wrong_corner_of_the_last_matrix_is_found() {
        let mut rig = <Rig>::new(&Device::emulator());
        let mut staged = rig.stage(Product { count: 9, ..Product::new([3, 99, 2], NT) }).unwrap();
        staged.queue_ours(Options::default()).unwrap();
        let mut bytes = staged.output.to_vec().unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        staged.output.write(&bytes).unwrap();

        let sample = Sample::of_product(staged.pool.values(), staged.places.layouts, &[]).unwrap();
        let mismatch = staged.check(&sample).unwrap().mismatch.unwrap();
        assert_eq!((mismatch.row, mismatch.col), (26, 98));
    }
}

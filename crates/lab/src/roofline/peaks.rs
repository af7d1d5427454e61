//! Runs the kernels that do nothing but arithmetic, and works out the speed of each unit.

use std::time::Duration;

use half::f16;
use warpsmith_base::Progress;
use warpsmith_device::Launch;
use warpsmith_device::hopper::wgmma::Octet;
use warpsmith_device::kernel::{Kernel, KernelInfo};
use warpsmith_kernels::peaks::{BLOCK, OPERAND, peak_f32, peak_f64, peak_mma, peak_wgmma};
use warpsmith_runtime::{Buffer, Device};

use crate::error::{Error, Result};
use crate::measure::{Bench, Times};
use crate::verify::POISON;

/// How many times over the blocks fill the card.
const WAVES: u32 = 8;

/// Long enough to hide the launch, and short enough for a card that also drives a screen.
const CALL_TIME: Duration = Duration::from_millis(5);
const CALLS: usize = 15;

/// f32 holds whole numbers up to 2^24, and a kernel's sums do not start from zero.
const MOST_COUNT: u32 = 1 << 23;

/// A kind of arithmetic that a card has hardware for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Fused multiply-adds in f32.
    F32,
    /// The same in f64.
    F64,
    /// The tensor cores as a warp drives them: f16, with sums in f32.
    Mma,
    /// The same, as a warpgroup drives them.
    Wgmma,
}

impl Unit {
    /// Every unit.
    pub const ALL: [Self; 4] = [Self::F32, Self::F64, Self::Mma, Self::Wgmma];

    /// Its type, or its instruction.
    pub fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Mma => "mma",
            Self::Wgmma => "wgmma",
        }
    }

    fn kernel(self) -> KernelInfo {
        match self {
            Self::F32 => peak_f32::INFO,
            Self::F64 => peak_f64::INFO,
            Self::Mma => peak_mma::INFO,
            Self::Wgmma => peak_wgmma::INFO,
        }
    }
}

/// The operations a second of each unit, or why the card cannot run its kernel.
pub(super) fn measure_all(
    bench: &Bench,
    progress: &Progress,
) -> Result<Vec<(Unit, Result<f64, String>)>> {
    let (device, gpu) = (bench.device(), bench.gpu());
    let step = progress.start("finding the peaks", Unit::ALL.len());
    let measure = |unit: Unit| {
        let kernel = unit.kernel();
        if let Err(reason) = gpu.check_runs(kernel.name, kernel.arch) {
            return Ok((unit, Err(reason.to_string())));
        }
        let blocks_per_sm = device.occupancy(&kernel, BLOCK)?.expect("it is a GPU").blocks_per_sm;
        let blocks = WAVES * gpu.sms * blocks_per_sm.max(1);
        Ok((unit, Ok(Load::new(device, unit, blocks)?.peak()?)))
    };
    Unit::ALL.into_iter().map(measure).inspect(|_| step()).collect()
}

/// A unit's kernel, with its memory.
struct Load<'a> {
    device: &'a Device,
    unit: Unit,
    ones: Buffer<Octet>,
    counts: Buffer<f32>,
}

impl<'a> Load<'a> {
    fn new(device: &'a Device, unit: Unit, blocks: u32) -> Result<Self> {
        let octet: Octet = bytemuck::cast([f16::ONE.to_bits(); 8]);
        let ones = device.upload(&[octet; OPERAND])?;
        Ok(Self { device, unit, ones, counts: device.alloc((blocks * BLOCK.x) as usize)? })
    }

    /// The operations a second.
    fn peak(&mut self) -> Result<f64> {
        let per_round = self.count_one_round()?;
        // A round of f64 takes a gaming card some thirty times as long as it takes an H100.
        let mut rounds = 1;
        while 2 * rounds * per_round <= MOST_COUNT && self.time(rounds, 1)? < CALL_TIME {
            rounds *= 2;
        }
        let time = self.time(rounds, CALLS)?;
        self.check_counts(rounds * per_round)?;
        Ok(self.flops(rounds * per_round) / time.as_secs_f64())
    }

    /// The multiply-adds of a thread in a round, as the kernel itself counts them.
    fn count_one_round(&mut self) -> Result<u32> {
        self.time(1, 1)?;
        let count = (self.counts.to_vec()?[0] as u32).clamp(1, MOST_COUNT);
        self.check_counts(count).map(|()| count)
    }

    fn check_counts(&self, expected: u32) -> Result<()> {
        match self.counts.to_vec()?.into_iter().find(|&count| count != expected as f32) {
            Some(count) => {
                Err(Error::Miscount { kernel: self.unit.kernel().name, count, expected })
            }
            None => Ok(()),
        }
    }

    /// The operations of a call in which each thread does `count` multiply-adds.
    fn flops(&self, count: u32) -> f64 {
        2.0 * f64::from(count) * self.counts.len() as f64
    }

    /// The median time of so many `calls`, queued back to back.
    fn time(&mut self, rounds: u32, calls: usize) -> Result<Duration> {
        self.counts.fill(POISON)?;
        let device = self.device;
        let timings = (0..calls).map(|_| device.time(|| self.queue(rounds)));
        let timings: Vec<_> = timings.collect::<Result<_>>()?;
        let times = timings.iter().map(|timing| timing.wait()).collect::<Result<_, _>>()?;
        Ok(Times::of(times).median)
    }

    fn queue(&mut self, rounds: u32) -> Result<()> {
        let Self { device, unit, ones, counts } = self;
        let launch = Launch::per_element(counts.len(), BLOCK);
        Ok(match unit {
            Unit::F32 => device.launch::<peak_f32>(launch, (1.0, rounds, counts)),
            Unit::F64 => device.launch::<peak_f64>(launch, (1.0, rounds, counts)),
            Unit::Mma => device.launch::<peak_mma>(launch, (1.0, rounds, counts)),
            // SAFETY: `ones` has `OPERAND` octets, and `counts` fills whole blocks.
            Unit::Wgmma => unsafe {
                device.launch_unchecked::<peak_wgmma>(launch, (&*ones, rounds, counts))
            },
        }?)
    }
}

#[cfg(test)]
mod tests {
    use warpsmith_runtime::Inspector;

    use super::*;

    #[test]
    fn the_counts_give_the_operations_that_the_emulator_sees() {
        const ROUNDS: u32 = 3;
        for unit in Unit::ALL {
            let inspector = Inspector::profiling();
            let device = inspector.device();
            let mut load = Load::new(&device, unit, 1).unwrap();
            let count = ROUNDS * load.count_one_round().unwrap();
            load.time(ROUNDS, 1).unwrap();
            load.check_counts(count).unwrap();
            assert!(matches!(load.check_counts(count + 1), Err(Error::Miscount { .. })));

            // The emulator keeps no count of arithmetic in f64.
            if unit != Unit::F64 {
                let seen = inspector.profiles().last().unwrap().total(|_| true).flops;
                assert_eq!(load.flops(count), seen as f64, "{unit:?}");
            }
        }
    }

    #[test]
    fn calibration_ends_with_counts_that_are_right() {
        let device = Device::emulator();
        assert!(Load::new(&device, Unit::F32, 1).unwrap().peak().unwrap().is_normal());
    }
}

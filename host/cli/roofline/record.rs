//! A run of `roofline` as its JSON holds it. docs/measuring.md lists the keys.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpsmith_lab::roofline::crossovers::{self, CrossoverPoint};
use warpsmith_lab::roofline::{COPIED_BYTES, Point, Roofline};
use warpsmith_ops::Op;
use warpsmith_ops::catalog::Kernel;
use warpsmith_runtime::CopyTimes;

use crate::report::Hardware;
use crate::report::saved::{self, Saved, check_measures};
use crate::text::ms;

#[derive(Serialize, Deserialize)]
pub struct Record {
    #[serde(default = "saved::first_format")]
    format: u64,
    /// That of the warpsmith that measured.
    version: Option<String>,
    #[serde(flatten)]
    pub hardware: Hardware,
    pub bandwidth: Bandwidth,
    pub peaks: Vec<Peak>,
    pub kernels: Vec<Row>,
    pub copied_bytes: usize,
    pub copies: Vec<Copies>,
    pub cpu_threads: usize,
    #[serde(rename = "break_even")]
    pub crossovers: Vec<Crossover>,
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize, Deserialize)]
pub struct Bandwidth {
    pub kernel: String,
    pub gbps: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Peak {
    pub unit: String,
    pub tflops: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub kernel: String,
    pub dtype: String,
    pub shape: Vec<usize>,
    pub ms: f64,
    /// Operations for each byte that the task must move.
    pub intensity: f64,
    pub tflops: f64,
    pub gbps: f64,
    pub registers: u32,
    pub blocks_per_sm: u32,
    pub occupancy: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Copies {
    pub memory: String,
    pub upload_gbps: f64,
    pub download_gbps: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Crossover {
    pub op: String,
    /// `None` if the CPU wins at the largest size.
    pub size: Option<usize>,
    #[serde(rename = "races")]
    pub points: Vec<PointTimes>,
}

#[derive(Serialize, Deserialize)]
pub struct PointTimes {
    pub size: usize,
    pub gpu_ms: f64,
    pub cpu_ms: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

impl Record {
    pub fn new(hardware: Hardware, roofline: Roofline) -> Self {
        let (fastest, bytes_per_second) = roofline.bandwidth();
        let (mut peaks, mut kernels, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for (unit, peak) in roofline.peaks {
            match peak {
                Ok(flops) => peaks.push(Peak { unit: unit.name().into(), tflops: flops / 1e12 }),
                Err(reason) => {
                    skipped.push(Skipped { name: format!("the {} peak", unit.name()), reason })
                }
            }
        }
        for (kernel, point) in roofline.points {
            match point {
                Ok(point) => kernels.push(Row::new(kernel, point)),
                Err(reason) => {
                    skipped.push(Skipped { name: name(kernel.name, kernel.dtype.name()), reason })
                }
            }
        }
        let bus = roofline.bus;
        let copies = [("pageable", bus.pageable), ("pinned", bus.pinned), ("staged", bus.staged)];
        Self {
            format: saved::FORMAT,
            version: Some(env!("CARGO_PKG_VERSION").into()),
            hardware,
            bandwidth: Bandwidth { kernel: fastest.name.into(), gbps: bytes_per_second / 1e9 },
            peaks,
            kernels,
            copied_bytes: COPIED_BYTES,
            copies: copies.map(|(memory, times)| Copies::new(memory, times)).into(),
            cpu_threads: rayon::current_num_threads(),
            crossovers: roofline
                .crossovers
                .iter()
                .map(|(op, all)| Crossover::new(*op, all))
                .collect(),
            skipped,
        }
    }

    /// The TFLOP/s that memory allows at `intensity`.
    pub fn memory_roof(&self, intensity: f64) -> f64 {
        intensity * self.bandwidth.gbps / 1e3
    }

    /// The intensity from which `peak` is the limit, and memory no longer.
    pub fn ridge(&self, peak: &Peak) -> f64 {
        peak.tflops / self.memory_roof(1.0)
    }

    /// The kernels that do arithmetic. The others have no place on a logarithmic axis.
    pub fn plotted(&self) -> impl Iterator<Item = &Row> {
        self.kernels.iter().filter(|row| row.intensity != 0.0)
    }
}

impl Saved for Record {
    const COMMAND: &str = "roofline";

    fn check(&self) -> Result<(), String> {
        if self.peaks.is_empty() {
            return Err("it has no peaks".into());
        }
        check_measures("gbps", [self.bandwidth.gbps])?;
        check_measures("tflops", self.peaks.iter().map(|peak| peak.tflops))?;
        check_measures("tflops", self.plotted().map(|row| row.tflops))?;
        check_measures("intensity", self.plotted().map(|row| row.intensity))
    }
}

impl Peak {
    pub fn name(&self) -> String {
        format!("{} peak", self.unit)
    }
}

impl Row {
    fn new(kernel: &Kernel, Point { task, time, occupancy }: Point) -> Self {
        let bytes = task.bytes().0 as f64;
        Self {
            kernel: kernel.name.into(),
            dtype: kernel.dtype.name().into(),
            shape: task.sides(),
            ms: ms(time),
            intensity: task.flops() / bytes,
            tflops: task.flops() / time.as_secs_f64() / 1e12,
            gbps: gbps(bytes, time),
            registers: occupancy.registers,
            blocks_per_sm: occupancy.blocks_per_sm,
            occupancy: occupancy.share,
        }
    }

    pub fn name(&self) -> String {
        name(&self.kernel, &self.dtype)
    }
}

impl Copies {
    fn new(memory: &str, CopyTimes { upload, download }: CopyTimes) -> Self {
        let [upload_gbps, download_gbps] = [upload, download].map(|t| gbps(COPIED_BYTES as f64, t));
        Self { memory: memory.into(), upload_gbps, download_gbps }
    }
}

impl Crossover {
    fn new(op: Op, points: &[CrossoverPoint]) -> Self {
        let times = |&CrossoverPoint { size, gpu, cpu }| PointTimes {
            size,
            gpu_ms: ms(gpu),
            cpu_ms: ms(cpu),
        };
        let size = crossovers::crossover(points);
        Self { op: op.to_string(), size, points: points.iter().map(times).collect() }
    }
}

fn name(kernel: &str, dtype: &str) -> String {
    if dtype == "f32" { kernel.into() } else { format!("{kernel} {dtype}") }
}

fn gbps(bytes: f64, time: Duration) -> f64 {
    bytes / time.as_secs_f64() / 1e9
}

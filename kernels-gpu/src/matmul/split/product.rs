//! Multiplies the halves on the tensor cores. (tuning draft)

use warpsmith_device::hopper::mbarrier::{Barrier, Barriers};
use warpsmith_device::hopper::wgmma::{self, Accumulator, Fragment, Octet, Operand};
use warpsmith_device::hopper::{cluster, copy, warpgroup};
use warpsmith_device::prelude::*;

use super::planes::{ColPlanes, OCTETS, RowPlanes};
use super::scaling::{self, Line, LineStats};
use super::status::{self, Status};

const CLUSTER: u32 = 2;
const PINGPONG: bool = false;
const REGS_A: bool = true;
const BAND: u32 = 8;
const STAGES: usize = 4;
const EPILOGUE: bool = true;

const BM: usize = RowPlanes::TILE;
const BN: usize = ColPlanes::TILE;
const STAGE: usize = RowPlanes::SLAB + ColPlanes::SLAB;
const CONSUMERS: u32 = (BM / wgmma::M) as u32;
const HALVES: usize = BN / wgmma::N;
const SUBSTEPS: usize = OCTETS / 2;
const BLOCK: Dim3 = Dim3::x((CONSUMERS + 1) * warpgroup::THREADS);

type Stages = SharedArray<Octet, { STAGES * STAGE }>;

/// x
pub fn launch(m: usize, n: usize, sms: u32) -> Launch {
    let clusters = Tiles::new(m, n).count().min(sms / CLUSTER);
    Launch { grid: Dim3::x(clusters * CLUSTER), block: BLOCK }
}

#[derive(Clone, Copy)]
struct Tiles {
    rows: u32,
    cluster_rows: u32,
    cols: u32,
}

impl Tiles {
    #[inline(always)]
    fn new(m: usize, n: usize) -> Self {
        let rows = m.div_ceil(BM) as u32;
        Self { rows, cluster_rows: rows.div_ceil(CLUSTER), cols: n.div_ceil(BN) as u32 }
    }

    #[inline(always)]
    fn count(self) -> u32 {
        self.cluster_rows * self.cols
    }

    #[inline(always)]
    fn mine(self) -> impl Iterator<Item = (usize, usize)> {
        let block = thread::block_idx_x();
        let mut next = block / CLUSTER;
        core::iter::from_fn(move || {
            let nth = next;
            next += thread::grid_dim_x() / CLUSTER;
            (nth < self.count()).then(|| {
                let per_band = (BAND * self.cols).max(1);
                let (top, within) = (nth / per_band * BAND, nth % per_band);
                let height = (self.cluster_rows - top).clamp(1, BAND);
                let row = (top + within % height) * CLUSTER + block % CLUSTER;
                (row as usize, (within / height) as usize)
            })
        })
    }
}

#[derive(Clone, Copy)]
struct Ring {
    stages: Stages,
    full: Barriers<STAGES>,
    empty: Barriers<STAGES>,
    stage: u32,
    lap: u32,
}

impl Ring {
    #[inline(always)]
    fn advance(&mut self) {
        self.stage += 1;
        if self.stage == STAGES as u32 {
            (self.stage, self.lap) = (0, self.lap ^ 1);
        }
    }
    #[inline(always)]
    fn full(self) -> Barrier {
        unsafe { self.full.at(self.stage) }
    }
    #[inline(always)]
    fn empty(self) -> Barrier {
        unsafe { self.empty.at(self.stage) }
    }
    #[inline(always)]
    fn start(self) -> u32 {
        self.stage * STAGE as u32
    }
}

/// # Safety
/// x
#[kernel(arch = "sm_90a", block = BLOCK, blocks_per_sm = 1, cluster = CLUSTER)]
pub unsafe fn split_product(
    a: Vector<Octet>,
    b: Vector<Octet>,
    rows: Vector<LineStats>,
    cols: Vector<LineStats>,
    k: usize,
    c: MatrixMut<f32>,
    status: VectorMut<Status>,
    doubts: VectorMut<[u64; 2]>,
    #[shared] stages: Stages,
    #[shared] full: Barriers<STAGES>,
    #[shared] empty: Barriers<STAGES>,
) {
    unsafe {
        core::hint::assert_unchecked(status.len() == 1);
        let [ca, cb] = status.cast::<[u32; 2]>().get_unchecked(0);
        if status::is_out_of_range(ca, cb, k) {
            return;
        }
        let me = thread::thread_idx_x();
        if me == 0 {
            full.init(1);
            empty.init(CONSUMERS * 4 * CLUSTER);
        }
        cluster::sync();
        let mut ring = Ring { stages, full, empty, stage: 0, lap: 0 };
        let tiles = Tiles::new(c.rows(), c.cols());
        let steps = RowPlanes::new(k).steps as u32;
        let group = me / warpgroup::THREADS;
        if group == CONSUMERS {
            warpgroup::release_registers::<24>();
            if me % warpgroup::THREADS == 0 {
                let rank = thread::block_idx_x() % CLUSTER;
                for (tile_row, tile_col) in tiles.mine() {
                    const SHARE: usize = ColPlanes::SLAB / CLUSTER as usize;
                    let mut from_a = RowPlanes::new(k).slab(tile_row.min(tiles.rows as usize - 1), 0);
                    let mut from_b = ColPlanes::new(k).slab(tile_col, 0) + rank as usize * SHARE;
                    for _ in 0..steps {
                        ring.empty().wait(ring.lap ^ 1);
                        ring.full().arrive_expecting((STAGE * 16) as u32);
                        copy::to_shared((stages, ring.start()), (a, from_a..from_a + RowPlanes::SLAB), ring.full());
                        let to = ring.start() + RowPlanes::SLAB as u32 + rank * SHARE as u32;
                        if CLUSTER == 1 {
                            copy::to_shared((stages, to), (b, from_b..from_b + SHARE), ring.full());
                        } else {
                            copy::to_cluster((stages, to), (b, from_b..from_b + SHARE), ring.full(), CLUSTER);
                        }
                        from_a += RowPlanes::SLAB;
                        from_b += ColPlanes::SLAB;
                        ring.advance();
                    }
                }
                for _ in 0..STAGES {
                    ring.empty().wait(ring.lap ^ 1);
                    ring.advance();
                }
            }
        } else {
            warpgroup::claim_registers::<240>();
            if PINGPONG && group == 1 {
                warpgroup::named_arrive(1);
            }
            for (tile_row, tile_col) in tiles.mine() {
                let mut sums = [[0.0f32; 64]; HALVES];
                let mut part: Accumulator = [0.0; 64];
                for _ in 0..steps {
                    ring.full().wait(ring.lap);
                    let sa = Operand::new(ring.stages, ring.start() + group * 64, BM as u32);
                    let sb = Operand::new(ring.stages, ring.start() + RowPlanes::SLAB as u32, BN as u32);
                    let oa = |lo: usize, j: usize| sa.offset((lo * RowPlanes::LO + 2 * j * BM) as u32);
                    let fa: [[Fragment; SUBSTEPS]; 2] = if REGS_A { core::array::from_fn(|lo| core::array::from_fn(|j| Fragment::load(oa(lo, j)))) } else { core::mem::zeroed() };
                    for (half, sums) in sums.iter_mut().enumerate() {
                        let ob = |lo: usize, j: usize| sb.offset((lo * ColPlanes::LO + 2 * j * BN + half * 128) as u32);
                        if PINGPONG {
                            warpgroup::named_sync(1 + group);
                        }
                        wgmma::begin();
                        for (n, (la, lb)) in [(1, 0), (0, 1), (0, 0)].into_iter().enumerate() {
                            for j in 0..SUBSTEPS {
                                if REGS_A {
                                    wgmma::multiply(&mut part, fa[la][j], ob(lb, j), n + j > 0);
                                } else {
                                    wgmma::multiply_shared(&mut part, oa(la, j), ob(lb, j), n + j > 0);
                                }
                            }
                        }
                        wgmma::commit();
                        if PINGPONG {
                            warpgroup::named_arrive(2 - group);
                        }
                        wgmma::wait(&mut part);
                        if half == HALVES - 1 && me % 32 < CLUSTER {
                            ring.empty().arrive_in_block(me % 32);
                        }
                        for i in 0..64 {
                            sums[i] += part[i];
                        }
                    }
                    ring.advance();
                }
                if tile_row < tiles.rows as usize && (EPILOGUE || sums[0][0] + sums[HALVES - 1][63] == 1.234) {
                    let (r0, c0) = wgmma::position(me as usize, 0);
                    let (row, col) = (tile_row * BM + r0, tile_col * BN + c0);
                    let lines = [Line::new(rows.get_unchecked(row)), Line::new(rows.get_unchecked(row + 8))];
                    let mut masks = [0u64; HALVES];
                    for (half, sums) in sums.iter_mut().enumerate() {
                        for g in 0..16 {
                            let col = col + half * 128 + 8 * g;
                            let s = cols.cast::<[u32; 4]>().get_unchecked(col / 2);
                            let cl = [Line::new([s[0], s[1]]), Line::new([s[2], s[3]])];
                            for e in 0..4 {
                                let sum = &mut sums[4 * g + e];
                                if scaling::is_doubtful(*sum, lines[e / 2], cl[e % 2]) {
                                    masks[half] |= 1 << (4 * g + e);
                                }
                                *sum = scaling::unscale(*sum, lines[e / 2], cl[e % 2]);
                            }
                        }
                    }
                    for (half, sums) in sums.iter().enumerate() {
                        for p in 0..32 {
                            let (dr, dc) = wgmma::position(0, 2 * p);
                            c.set_run_if_inside(row + dr, col + half * 128 + dc, [sums[2 * p], sums[2 * p + 1]]);
                        }
                    }
                    for (half, mut mask) in masks.into_iter().enumerate() {
                        while mask != 0 {
                            let (dr, dc) = wgmma::position(0, mask.trailing_zeros() as usize);
                            mask &= mask - 1;
                            let (row, col) = (row + dr, col + half * 128 + dc);
                            if c.contains(row, col) {
                                let slot = status.cast::<u64>().atomic_add(status::DOUBTS, 1) as usize;
                                if slot >= doubts.len() {
                                    break;
                                }
                                doubts.set_unchecked(slot, [row as u64, col as u64]);
                            }
                        }
                    }
                }
            }
            if PINGPONG && group == 0 {
                warpgroup::named_sync(1);
            }
        }
    }
}

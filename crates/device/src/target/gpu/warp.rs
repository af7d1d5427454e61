//! A warp's instructions. They are intrinsics for the reason that the barrier is one.

#[allow(improper_ctypes)]
unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.read.ptx.sreg.laneid"]
    pub safe fn lane_id() -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    pub safe fn sync_lanes(lanes: u32);
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    pub safe fn ballot_among(lanes: u32, vote: bool) -> u32;
}

const ALL_LANES: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Shuffle {
    Idx,
    Up,
    Down,
    Xor,
}

#[inline(always)]
pub fn sync_warp() {
    sync_lanes(ALL_LANES);
}

#[inline(always)]
pub fn vote_ballot(vote: bool) -> u32 {
    ballot_among(ALL_LANES, vote)
}

#[inline(always)]
pub fn shuffle(value: u32, how: Shuffle, operand: u32) -> u32 {
    shuffle_among(ALL_LANES, value, how, operand)
}

#[inline(always)]
pub fn shuffle_among(lanes: u32, value: u32, how: Shuffle, operand: u32) -> u32 {
    macro_rules! shuffle {
        ($intrinsic:literal, $last_source:literal) => {{
            unsafe extern "unadjusted" {
                #[link_name = $intrinsic]
                safe fn intrinsic(lanes: u32, value: u32, operand: u32, last_source: u32) -> u32;
            }
            intrinsic(lanes, value, operand, $last_source)
        }};
    }
    match how {
        Shuffle::Idx => shuffle!("llvm.nvvm.shfl.sync.idx.i32", 31),
        Shuffle::Up => shuffle!("llvm.nvvm.shfl.sync.up.i32", 0),
        Shuffle::Down => shuffle!("llvm.nvvm.shfl.sync.down.i32", 31),
        Shuffle::Xor => shuffle!("llvm.nvvm.shfl.sync.bfly.i32", 31),
    }
}

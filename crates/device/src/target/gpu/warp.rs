//! A warp's instructions. They are intrinsics for the reason that the barrier is one.

#[allow(improper_ctypes)]
unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.read.ptx.sreg.laneid"]
    pub safe fn lane_id() -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    safe fn barrier(lanes: u32);
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    safe fn ballot(lanes: u32, vote: bool) -> u32;
}

const ALL_LANES: u32 = u32::MAX;

#[inline(always)]
pub fn sync_warp() {
    barrier(ALL_LANES);
}

#[inline(always)]
pub fn vote_ballot(vote: bool) -> u32 {
    ballot(ALL_LANES, vote)
}

macro_rules! shuffles {
    ($($name:ident = $intrinsic:literal, $last_source:literal;)*) => {$(
        #[inline(always)]
        pub fn $name(value: u32, operand: u32) -> u32 {
            unsafe extern "unadjusted" {
                #[link_name = $intrinsic]
                safe fn $name(lanes: u32, value: u32, operand: u32, last_source: u32) -> u32;
            }
            $name(ALL_LANES, value, operand, $last_source)
        }
    )*};
}

shuffles! {
    shuffle_idx = "llvm.nvvm.shfl.sync.idx.i32", 31;
    shuffle_up = "llvm.nvvm.shfl.sync.up.i32", 0;
    shuffle_down = "llvm.nvvm.shfl.sync.down.i32", 31;
    shuffle_xor = "llvm.nvvm.shfl.sync.bfly.i32", 31;
}

//! Votes and shuffles among the lanes of a mask.
//!
//! # Safety
//! For all of these, the mask must have this lane, and all its lanes that have not ended must make the
//! same call.
#![allow(clippy::missing_safety_doc)]

pub use warpsmith_device::warp::lane_id;
use warpsmith_device::warp::{LANES, Lanes};

/// Waits for the lanes, and makes what they wrote visible to each other.
#[inline(always)]
#[track_caller]
pub unsafe fn sync_warp(mask: u32) {
    Lanes::new(mask).sync();
}

macro_rules! votes {
    ($($doc:literal $name:ident = $ours:ident -> $result:ty;)*) => {$(
        #[doc = $doc]
        #[inline(always)]
        #[track_caller]
        pub unsafe fn $name(mask: u32, predicate: bool) -> $result {
            Lanes::new(mask).$ours(predicate)
        }
    )*};
}

votes! {
    "Whether the `predicate` holds in all the lanes." warp_vote_all = vote_all -> bool;
    "Whether it holds in any." warp_vote_any = vote_any -> bool;
    "A bit for each in which it holds." warp_vote_ballot = vote_ballot -> u32;
}

/// A number that can be shuffled.
pub trait WarpShuffleValue: Copy {
    /// That of another `lane`.
    #[doc(hidden)]
    fn of_lane(self, lanes: Lanes, lane: u32) -> Self;
}

macro_rules! values {
    ($($number:ty)*) => {$(
        impl WarpShuffleValue for $number {
            #[inline(always)]
            #[track_caller]
            fn of_lane(self, lanes: Lanes, lane: u32) -> Self {
                let mut bytes = self.to_ne_bytes();
                for part in bytes.chunks_mut(4) {
                    let mut word = [0; 4];
                    word[..part.len()].copy_from_slice(part);
                    part.copy_from_slice(&lanes.shuffle_idx(word, lane)[..part.len()]);
                }
                Self::from_ne_bytes(bytes)
            }
        }
    )*};
}

values!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 half::f16 half::bf16);

macro_rules! shuffles {
    ($($doc:literal $name:ident($operand:ident) = $source:expr;)*) => {$(
        #[doc = concat!("The `value` of ", $doc, ", where each `width` lanes form a group.")]
        /// If that lane is out of reach, it returns this lane's value, and `false`.
        #[inline(always)]
        #[track_caller]
        pub unsafe fn $name<T: WarpShuffleValue>(mask: u32, value: T, $operand: u32, width: u32) -> (T, bool) {
            assert!(width.is_power_of_two() && width <= LANES, "the width is a power of two up to 32");
            let (lane, first) = (lane_id(), lane_id() & !(width - 1));
            let source: fn(u32, u32, u32, u32) -> Option<u32> = $source;
            let source = source(lane, $operand % LANES, first, width).filter(|&it| it < first + width);
            (value.of_lane(Lanes::new(mask), source.unwrap_or(lane)), source.is_some())
        }
    )*};
}

shuffles! {
    "the lane that is `delta` after this one" warp_shuffle_down(delta) = |lane, delta, _, _| Some(lane + delta);
    "the lane that is `delta` before this one" warp_shuffle_up(delta) =
        |lane, delta, first, _| lane.checked_sub(delta).filter(|&it| it >= first);
    "lane `idx` of its group" warp_shuffle_idx(idx) = |_, idx, first, width| Some(first + idx % width);
    "the lane whose number is this one's XOR `lane_mask`" warp_shuffle_xor(lane_mask) = |lane, bits, _, _| Some(lane ^ bits);
}

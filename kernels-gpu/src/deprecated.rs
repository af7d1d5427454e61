//! The old names of renamed items. Each module that had some calls [`aliases`] for its own.

macro_rules! aliases {
    (SPLIT_K) => {
        /// Now [`SPLIT_K`].
        #[deprecated = "use `SPLIT_K`"]
        pub const SLICING: $crate::matmul::collective::split_k::SplitK = SPLIT_K;
    };
    (split_wgmma) => {
        $crate::deprecated::aliases!(SPLIT_K);

        /// Now the launch of the [`tiles`].
        #[deprecated = "use `tiles`"]
        pub fn launch(
            m: usize,
            n: usize,
            slices: $crate::matmul::collective::split_k::Slices,
            sms: u32,
        ) -> Launch {
            tiles(Partition::new(1, (m, n), slices), (m, n), (BM, BN)).launch(sms)
        }
    };
    (matvec) => {
        /// Now [`split_k`].
        #[deprecated = "use `split_k`"]
        pub fn slicing(k: usize) -> SplitK {
            split_k(k)
        }
    };
    (block_sliced) => {
        $crate::deprecated::aliases!(SPLIT_K);
        pub use $crate::matmul::collective::split_k::{Slices, add_layers};

        /// Now [`SplitK`].
        #[deprecated = "use `collective::split_k::SplitK`"]
        pub type Slicing = SplitK;

        /// Now [`REDUCTION_BLOCK`](super::collective::split_k::REDUCTION_BLOCK).
        #[deprecated = "use `collective::split_k::REDUCTION_BLOCK`"]
        pub const ADDING_BLOCK: Dim3 = super::collective::split_k::REDUCTION_BLOCK;
    };
    (matmul) => {
        /// Now [`collective`].
        #[deprecated = "use `collective`"]
        #[allow(deprecated, missing_docs, clippy::missing_safety_doc)]
        pub mod parts {
            pub use super::collective::tile_loader as fetch;
            pub use super::pad;

            pub mod tiles {
                pub use super::super::collective::tile_scheduler::TileScheduler as Tiles;
                pub use super::super::collective::tile_shape::{BM, BN, CLUSTER};
            }

            pub mod ring {
                use warpsmith_device::hopper::mbarrier::Barrier;

                pub use super::super::collective::pipeline::{
                    OCTETS_PER_LINE, Pipeline as Ring, Stage, StageBarriers, Stages,
                };
                pub use super::super::collective::tile_shape::{BLOCK, CONSUMERS};

                impl Ring {
                    #[inline(always)]
                    pub unsafe fn fill(&mut self) -> (Stage, Barrier) {
                        let whole = super::super::collective::pipeline::STAGE_OCTETS;
                        // SAFETY: the caller's promise.
                        unsafe { self.producer_acquire(whole) }
                    }

                    #[inline(always)]
                    pub fn acquire(&self) -> Stage {
                        self.wait_until_full()
                    }

                    #[inline(always)]
                    pub unsafe fn release(&mut self) {
                        let stage = self.consumer_wait();
                        // SAFETY: the caller's promise.
                        unsafe { self.consumer_release(stage) }
                    }
                }
            }

            pub mod outbox {
                use warpsmith_device::Half;

                pub use super::super::collective::epilogue::{
                    Epilogue as Outbox, Staging as Trays,
                };

                impl<T: Half> Outbox<T> {
                    #[inline(always)]
                    pub unsafe fn put(&mut self, sums: &[f32; 128], corner: (usize, usize)) {
                        // SAFETY: the caller's promise.
                        unsafe { self.begin(sums, corner) }
                    }

                    #[inline(always)]
                    pub unsafe fn send_the_rest(&mut self) {
                        // SAFETY: the caller's promise.
                        unsafe { self.flush() }
                    }

                    #[inline(always)]
                    pub unsafe fn send_a_piece(&mut self) {
                        // SAFETY: the caller's promise.
                        unsafe { self.store_subtile() }
                    }
                }
            }
        }
    };
}
pub(crate) use aliases;

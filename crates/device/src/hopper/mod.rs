//! Instructions of the H100 and H200, for kernels with `arch = "sm_90a"`.
//!
//! They make a block a small factory: the copy engine fills shared memory ([`copy`],
//! [`tensor_map`]), the tensor cores multiply what is there ([`wgmma`]), and barriers in shared
//! memory hand each buffer from one to the other ([`mbarrier`]).

pub mod cluster;
pub mod copy;
pub mod mbarrier;
pub mod tensor_map;
pub mod warpgroup;
pub mod wgmma;

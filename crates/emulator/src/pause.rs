//! Why a GPU thread hands control back to the scheduler.

use crate::{At, Finding};

pub enum Pause {
    Wait(Wait),
    Stop(Stop),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Wait {
    pub awaited: Awaited,
    pub at: At,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    NextTurn,
    Rendezvous(Scope),
    Mbarrier(u32),
}

/// Who must come to a rendezvous.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Warp,
    Warpgroup,
    Block,
    Cluster,
}

/// Why a cluster did not run to its end.
pub enum Stop {
    Fault(Box<Finding>),
    /// It needs the clusters before it to have ended.
    RunAgain,
}

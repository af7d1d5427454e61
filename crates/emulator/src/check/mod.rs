//! Finds the bugs that do not stop a kernel: races, and reads of what nothing wrote.
//!
//! Two accesses race if one writes and no synchronisation orders them. That does not depend on the
//! order in which the threads happened to run, so a race is found even when it did no harm.

mod checker;
mod clock;
mod fences;
mod found;
mod ledger;
mod rereads;
mod shadow;
mod stamp;
mod visits;

pub use checker::{Checker, WORDS};
pub use clock::{Clock, Gathering};
pub use fences::{Horizon, Source};
pub use found::{Found, common_bytes, first_byte, key};
pub use ledger::Ledger;
pub use rereads::Rereads;
pub use shadow::{Knowledge, Word, words};
pub use stamp::{IN_FLIGHT, Kind, MOST_MBARRIERS, Stamp, WORD};
pub use visits::Visits;

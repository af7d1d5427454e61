//! The real `cust_raw` links libcuda, so its programs cannot start without a driver.
//! cudarc has the same bindings, and looks for the driver at the first call.

pub use cudarc::driver::sys::*;

//! cust's build script calls the real `find_cuda_helper` to find a CUDA toolkit to link against.

/// Does nothing: with the `cust_raw` shim there is nothing to link.
pub fn include_cuda() {}

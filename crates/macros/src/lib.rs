//! The `#[kernel]` attribute and `#[derive(Param)]`. Import them from `warpsmith_device::prelude`.

mod derive;
mod expand;
mod parse;

use proc_macro::TokenStream;

/// Turns a function into a GPU kernel.
///
/// The function stays as written. Beside it appear a PTX entry point and a type of the same name,
/// which the runtime launches: `device.launch::<vecadd>(launch, (&a, &b, &mut c))`.
///
/// | option | meaning |
/// |---|---|
/// | `block = EXPR` | the only block shape (a `Dim3`) that the kernel works with |
/// | `blocks_per_sm = EXPR` | use few enough registers for this many blocks to share an SM |
/// | `cluster = EXPR` | this many neighbours along x form a cluster |
/// | `dependent_launch` | from Hopper on, start while the kernel before is wound up, and wait for it on the device |
/// | `arch = "sm_90a"` | the instruction set that it needs: `"sm_75"` (the default), `"sm_80"` or this |
///
/// A parameter marked `#[shared]` is shared memory. It takes no argument: every block gets its own.
/// A kernel has at most 32 others. A slice is lent for the launch alone, so its type names no lifetime.
///
/// One kernel may call another as a function, but panics if that one asks for another block, or for a
/// cluster.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    parse::Kernel::parse(options.into(), function.into())
        .map_or_else(syn::Error::into_compile_error, |kernel| expand::expand(&kernel))
        .into()
}

/// Lets a kernel take a struct by value.
///
/// The struct is `#[repr(C)]` and `Copy`. Its fields are numbers, `bool`s, other such structs, and
/// arrays of those. Views, slices and pointers are parameters of their own, so that a launch knows
/// all the memory that it lends.
#[proc_macro_derive(Param)]
pub fn param(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(derive::param).unwrap_or_else(syn::Error::into_compile_error).into()
}

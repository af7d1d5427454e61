//! What the code that our macros write calls. Kernels have no need to.

use core::any::Any;
use core::sync::atomic::Ordering;

use crate::target;
pub use crate::target::print;
#[cfg(not(target_arch = "nvptx64"))]
pub use crate::target::{enter_branch, shared_static};

/// Passes on the argument of a function that is called `fence`. If that is `core`'s, which goes past the
/// emulator, the emulator is told.
#[inline(always)]
#[track_caller]
pub fn on_fence<T: Any>(argument: T) -> T {
    if target::IS_EMULATED && (&argument as &dyn Any).is::<Ordering>() {
        target::system_fence();
    }
    argument
}

/// Prints in the emulator, as `std::print!` does. On a GPU it does nothing.
#[macro_export]
macro_rules! print {
    ($($argument:tt)*) => {
        $crate::hooks::print(::core::format_args!($($argument)*))
    };
}

/// Prints a line in the emulator, as `std::println!` does. On a GPU it does nothing.
#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($argument:tt)*) => {
        $crate::print!("{}\n", ::core::format_args!($($argument)*))
    };
}

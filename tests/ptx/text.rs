//! What must not be in the PTX.

use libtest_mimic::{Failed, Trial};

use crate::module::Module;

pub fn trials() -> Vec<Trial> {
    let local_memory = Module::shipped().map(|module| {
        Trial::test(format!("text::{module}_declares_no_local_memory"), move || {
            declares_no_local_memory(module)
        })
    });
    let paths = Module::all().map(|module| {
        Trial::test(format!("text::{module}_holds_no_path_of_this_machine"), move || {
            holds_no_path_of_this_machine(module)
        })
    });
    local_memory.chain(paths).collect()
}

fn declares_no_local_memory(module: Module) -> Result<(), Failed> {
    let kernels = module.kernels().filter(|kernel| kernel.body.contains(".local"));
    let names: Vec<_> = kernels.map(|kernel| kernel.name).collect();
    assert!(names.is_empty(), "{names:?}: is an array indexed in a loop that stayed rolled?");
    Ok(())
}

fn holds_no_path_of_this_machine(module: Module) -> Result<(), Failed> {
    let paths: Vec<_> = module.strings().filter(|text| text.ends_with(".rs")).collect();
    // A module none of whose bounds checks can fail names no file.
    assert_eq!(paths.is_empty(), !module.text.contains("trap;"), "{paths:?}");
    for path in paths {
        let is_absolute = path.starts_with(['/', '\\']) || path.contains(':');
        assert!(!is_absolute && !path.contains("registry"), "{path}");
    }
    assert!(!module.text.contains(env!("CARGO_MANIFEST_DIR")));
    Ok(())
}

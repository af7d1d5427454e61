//! `kernels`: the catalog as a table.

use serde_json::json;
use warpsmith::catalog::{KERNELS, Kernel};

use crate::Output;

pub fn list() -> Output {
    let row = |name: &str, op: &str, dtypes: &str, needs: &str, idea: &str| {
        format!("{name:<16}{op:<8}{dtypes:<7}{needs:<8}{idea}\n")
    };
    let mut text = row("kernel", "op", "types", "needs", "idea");
    let mut entries = Vec::new();
    for Kernel { name, op, idea, info, .. } in KERNELS {
        let (op, dtypes) = (op.to_string(), Kernel::DTYPES);
        text += &row(name, &op, &dtypes.join(","), info.arch.name(), idea);
        entries.push(
            json!({ "name": name, "op": op, "dtypes": dtypes, "min_sm": info.arch.min_sm() }),
        );
    }
    Output { text, json: json!({ "kernels": entries }), error: None }
}

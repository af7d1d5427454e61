//! Whether some JSON has all that the release's had. It may have more.
//!
//! In a pattern, `"<string>"`, `"<integer>"`, `"<number>"` and `"<bool>"` stand for any value of
//! that type, and every other value for itself. A list of numbers must be the same list; each item of
//! any other must match some item, in any order.

use serde_json::Value;

/// The path of each part of `pattern` that `actual` lacks, with what is there instead.
pub fn misses(pattern: &Value, actual: &Value, path: &str) -> Vec<String> {
    let is_met = match (pattern, actual) {
        (Value::Object(keys), Value::Object(found)) => {
            let of_key = |(key, pattern): (&String, _)| match found.get(key) {
                Some(actual) => misses(pattern, actual, &format!("{path}.{key}")),
                None => vec![format!("{path}.{key} is missing")],
            };
            return keys.iter().flat_map(of_key).collect();
        }
        (Value::Array(items), Value::Array(found)) if !items.iter().any(Value::is_number) => {
            let of_item = |pattern| {
                let each = found.iter().map(|actual| misses(pattern, actual, &format!("{path}[]")));
                each.min_by_key(Vec::len).unwrap_or_else(|| vec![format!("{path} is empty")])
            };
            return items.iter().flat_map(of_item).collect();
        }
        _ if pattern == "<string>" => actual.is_string(),
        _ if pattern == "<integer>" => actual.is_u64() || actual.is_i64(),
        _ if pattern == "<number>" => actual.is_number(),
        _ if pattern == "<bool>" => actual.is_boolean(),
        _ => pattern == actual,
    };
    if is_met { Vec::new() } else { vec![format!("{path} is {actual}, not {pattern}")] }
}

#[track_caller]
pub fn assert_matches(pattern: &Value, actual: &Value, subject: &str) {
    let misses = misses(pattern, actual, "");
    assert!(misses.is_empty(), "{subject}\n{}", misses.join("\n"));
}

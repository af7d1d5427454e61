//! What a command hands to `main`.

use crate::error::Error;

/// What a command has to say, in both forms, and the error that it may end with all the same.
pub struct Output {
    pub text: String,
    pub json: serde_json::Value,
    pub error: Option<Error>,
}

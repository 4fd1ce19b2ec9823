//! glslink as a WebAssembly module. `src/instance.ts` is its host, and each call is one JSON request and one response.

mod commands;
mod host;
mod includes;
// Shared with the command, so that both say the same of a program that a back end refuses.
#[path = "../../../../src/cli/refusal.rs"]
mod refusal;
mod request;
mod results;

use serde_json::{Value, json};

/// `{"result": ...}` whatever is wrong with the shaders, or `{"error": "..."}` if the arguments are wrong.
fn answer(request: &[u8]) -> Value {
    match request::parse(request) {
        Ok(request) => json!({ "result": commands::run(request) }),
        Err(why) => json!({ "error": why }),
    }
}

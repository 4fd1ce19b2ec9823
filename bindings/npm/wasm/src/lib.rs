//! glslink as a WebAssembly module. `src/instance.ts` is its host, and each call is one JSON request and one response.

mod commands;
mod host;
mod includes;
// These two are shared with the command, so that both say the same of a program.
#[path = "../../../../src/cli/output/json_parts.rs"]
mod json_parts;
#[path = "../../../../src/cli/refusal.rs"]
mod refusal;
mod request;

use serde_json::{Value, json};

/// `{"result": ...}` whatever is wrong with the shaders, or `{"error": "..."}` if the arguments are wrong.
fn answer(request: &[u8]) -> Value {
    match request::parse(request) {
        Ok(request) => json!({ "result": commands::run(request) }),
        Err(why) => json!({ "error": why }),
    }
}

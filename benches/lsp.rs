//! Times `glslink lsp` from an edit to its diagnostics, in each shader file of a folder:
//!
//! ```sh
//! cargo bench --bench lsp -- FOLDER
//! ```

#[path = "../tests/lsp/client.rs"]
mod client;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use client::{Client, uri};
use lsp_server::Message;
use serde_json::{Value, json};

/// Each is typed at the end of the file, which stays valid.
const KEYS: [&str; 5] = ["\n", " ", " ", " ", "\n"];

/// Sends a notification, and waits for the diagnostics of that version.
fn time(client: &mut Client, method: &str, parameters: Value) -> (Duration, Value) {
    let document = parameters["textDocument"].clone();
    let start = Instant::now();
    client.notify(method, parameters);
    loop {
        if let Message::Notification(mut news) = client.receive()
            && ["uri", "version"].iter().all(|key| news.params[key] == document[key])
        {
            return (start.elapsed(), news.params["diagnostics"].take());
        }
    }
}

fn report(what: &str, times: &mut [Duration]) {
    times.sort();
    let at = |percent: usize| times[(times.len() - 1) * percent / 100];
    println!("{} {what}: median {:.1?}, 90th percentile {:.1?}, slowest {:.1?}", times.len(), at(50), at(90), at(100));
}

fn main() -> Result<()> {
    let folder = std::env::args().skip(1).find(|word| !word.starts_with("--")).context("name a folder of shaders")?;
    let is_shader = |path: &Path| {
        let extension = path.extension().and_then(|it| it.to_str());
        extension.is_some_and(|it| it == "glsl" || glslink::tree::stage_named(it).is_ok())
    };
    let mut client = Client::start(&[], json!({ "capabilities": {} }));
    let (mut openings, mut edits, mut unchecked) = (Vec::new(), Vec::new(), 0);
    for entry in walkdir::WalkDir::new(Path::new(&folder).canonicalize()?).sort_by_file_name() {
        let path = entry?.into_path();
        if !is_shader(&path) || !path.is_file() {
            continue;
        }
        let uri = uri(&path);
        let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned();
        let item = json!({ "uri": uri, "languageId": "glsl", "version": 0, "text": text });
        let (opening, diagnostics) = time(&mut client, "textDocument/didOpen", json!({ "textDocument": item }));
        openings.push(opening);
        // Such a file is quick to answer for, and would flatter the figure.
        let is_checked = !diagnostics.to_string().contains("this file is not checked");
        unchecked += usize::from(!is_checked);
        for (key, version) in KEYS.into_iter().zip(1..).filter(|_| is_checked) {
            let end = json!({ "line": i32::MAX, "character": 0 });
            let change = json!({
                "textDocument": { "uri": uri, "version": version },
                "contentChanges": [{ "range": { "start": end, "end": end }, "text": key }],
            });
            edits.push(time(&mut client, "textDocument/didChange", change).0);
        }
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }
    ensure!(client.shut_down().success() && !edits.is_empty(), "no file was checked");
    report("files opened", &mut openings);
    report("edits", &mut edits);
    println!("{unchecked} files that no program includes were not edited");
    Ok(())
}

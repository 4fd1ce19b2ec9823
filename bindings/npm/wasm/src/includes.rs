//! Finds includes through the JavaScript callback.

use std::collections::HashMap;
use std::sync::Mutex;

use glslink::{Header, Includer, Source};
use serde::Deserialize;
use serde_json::json;

use crate::host;

#[derive(Deserialize)]
struct Included {
    file: String,
    source: String,
}

#[derive(Default)]
pub struct Callback {
    /// By path and including file. A shader is preprocessed more than once, and must get the same text each time.
    answers: Mutex<HashMap<(String, String), Result<Header, String>>>,
}

impl Includer for Callback {
    fn include(&self, path: &str, from: &Source) -> Result<Header, String> {
        let mut answers = self.answers.lock().expect("a panic ends the instance");
        let key = (path.to_owned(), from.name().to_owned());
        answers.entry(key).or_insert_with(|| ask(path, from.name())).clone()
    }
}

fn ask(path: &str, from: &str) -> Result<Header, String> {
    let answer = host::include(&json!({ "path": path, "from": from }).to_string());
    let included: Option<Included> = serde_json::from_slice(&answer).expect("the host has checked the answer");
    match included {
        Some(Included { file, source }) => Ok(Header::new(&Source::new(file, source))),
        None => Err(format!("cannot find `{path}`")),
    }
}

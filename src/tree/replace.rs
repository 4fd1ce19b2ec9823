//! The `replace` rules.

use std::sync::atomic::{AtomicBool, Ordering};

use regex_lite::Regex;

use super::config::Replacement;
use super::error::Result;
use super::toml_file::TomlFile;
use crate::diagnostics::Location;
use crate::frontend::{Rewritten, SOURCE_BYTES};

pub struct Rule {
    pattern: Regex,
    with: String,
    pub place: Location,
    has_matched: AtomicBool,
}

impl Rule {
    pub fn new(Replacement { pattern, with }: &Replacement, file: &TomlFile) -> Result<Self> {
        let compiled = Regex::new(pattern.get_ref()).map_err(|why| file.error(why.to_string(), pattern.span()))?;
        let place = file.place(pattern.span());
        Ok(Self { pattern: compiled, with: with.clone(), place, has_matched: AtomicBool::new(false) })
    }

    pub fn has_matched(&self) -> bool {
        self.has_matched.load(Ordering::Relaxed)
    }

    /// Fails if the text would grow past what a shader may hold.
    pub fn apply(&self, text: Rewritten) -> Result<Rewritten, String> {
        let mut edits = Vec::new();
        let mut length = text.text.len();
        for captures in self.pattern.captures_iter(&text.text) {
            let matched = captures.get(0).expect("a match has a range").range();
            let mut written = String::new();
            captures.expand(&self.with, &mut written);
            length = length + written.len() - matched.len();
            if length > SOURCE_BYTES {
                return Err(format!("`replace` makes it longer than the limit of {SOURCE_BYTES} bytes"));
            }
            edits.push((matched, written));
        }
        if edits.is_empty() {
            return Ok(text);
        }
        self.has_matched.store(true, Ordering::Relaxed);
        Ok(text.edited(edits))
    }
}

/// Rules are written for `\n`, however the file is saved.
pub fn with_plain_line_ends(text: Rewritten) -> Rewritten {
    text.edited(text.text.match_indices("\r\n").map(|(at, _)| (at..at + 2, "\n")))
}

//! Skips the preprocessor for a variant that differs from an earlier one only in macros that the shader never names.
//!
//! Each run adds the words of the files that it read, and is then kept under its definitions of all words so far. A
//! later shader with the same definitions of those words must read the same files in the same way.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::memo::lock;
use crate::target::Version;
use crate::{CompiledShader, Header, Preamble, Stage, Target};

/// All that decides a shader's tokens, other than its macros and its target.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Surroundings {
    pub file: PathBuf,
    pub stage: Stage,
    pub versions: [Option<Version>; 2],
    pub preludes: Vec<PathBuf>,
    pub epilogues: Vec<PathBuf>,
    pub hoist_extensions: bool,
    /// The addresses of the search for includes and of the rewriter, which a tree keeps one of each kind.
    pub includes: [usize; 2],
}

/// A compiled shader, and the hash of its tokens.
pub type Compiled = (CompiledShader, blake3::Hash);

/// Each macro with its replacement, and whether it is an override.
type Definitions = Vec<(String, Option<String>, bool)>;

#[derive(Default)]
struct Runs {
    /// The files whose words are known, by their addresses. Holding a file keeps its address its own.
    files: FxHashMap<usize, Header>,
    words: HashSet<String>,
    /// Whether `##` can make names that no file spells.
    pastes: bool,
    results: FxHashMap<(Definitions, Target), Compiled>,
}

/// The runs of the preprocessor on one file in the same [`Surroundings`].
#[derive(Default)]
pub struct Repeats(Mutex<Runs>);

fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn definitions(preamble: &Preamble) -> impl Iterator<Item = (&str, Option<&str>, bool)> {
    let defines = preamble.defines.iter().map(|(name, value)| (&**name, Some(&**value), false));
    defines.chain(preamble.overrides.iter().map(|(name, value)| (&**name, value.as_deref(), true)))
}

impl Runs {
    fn add_text(&mut self, text: &str) {
        self.pastes |= text.contains("##");
        for word in text.split(|letter| !is_word_letter(letter)) {
            if !self.words.contains(word) {
                self.words.insert(word.into());
            }
        }
    }

    fn add_file(&mut self, header: &Header) {
        let text = header.text();
        if self.files.insert(text.as_ptr().addr(), header.clone()).is_none() {
            self.add_text(text);
        }
    }

    fn key(&self, preamble: &Preamble, target: &Target) -> (Definitions, Target) {
        let matters = |&(name, value, _): &(&str, Option<&str>, bool)| {
            // A definition that is not plain can have an error of its own.
            let is_name = name.chars().all(is_word_letter) && name.starts_with(|first: char| !first.is_ascii_digit());
            self.pastes || self.words.contains(name) || !is_name || value.is_some_and(|it| it.contains('#'))
        };
        let owned =
            |(name, value, overrides): (&str, Option<&str>, bool)| (name.into(), value.map(String::from), overrides);
        (definitions(preamble).filter(matters).map(owned).collect(), target.clone())
    }
}

impl Repeats {
    /// Takes note of a file that a run is about to read.
    pub fn add_file(&self, header: &Header) {
        lock(&self.0).add_file(header);
    }

    /// The result of an earlier run that this one would repeat, or else that of `run`.
    pub fn get(&self, preamble: &Preamble, target: &Target, run: impl FnOnce() -> Compiled) -> Compiled {
        let runs = lock(&self.0);
        if let Some(known) = runs.results.get(&runs.key(preamble, target)) {
            return known.clone();
        }
        drop(runs);
        let result = run();

        let mut runs = lock(&self.0);
        for header in preamble.preludes.iter().chain(&preamble.epilogues) {
            runs.add_file(header);
        }
        for value in definitions(preamble).filter_map(|(_, value, _)| value) {
            runs.add_text(value);
        }
        let key = runs.key(preamble, target);
        runs.results.insert(key, result.clone());
        result
    }
}

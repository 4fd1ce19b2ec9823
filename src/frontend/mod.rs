//! Compiles one shader object: source text to deref IR and its interface.
//!
//! | Step | Does |
//! |---|---|
//! | `preprocess` | Turns the sources into one list of tokens |
//! | `parse` | Builds the syntax tree of one external declaration at a time |
//! | `check` | Checks that tree and lowers it, in a single walk |
//! | `lint` | On request, looks for what works on one GPU and fails on another |
//!
//! Each step recovers from an error, so that the next still runs. This layer uses only `nir`.

pub mod analysis;
mod builtins;
mod causes;
mod check;
mod joined;
mod keywords;
pub(crate) mod language;
mod lex;
mod limits;
mod lint;
mod parse;
mod preamble;
mod preprocess;
mod report;
mod rewrite;
mod token;
pub(crate) mod vocabulary;

pub use preamble::{Header, Includer, Linting, Preamble};
pub(crate) use preprocess::find_version;
#[cfg(feature = "tree")]
pub(crate) use {
    limits::SOURCE_BYTES,
    parse::literal,
    preamble::Loader,
    preprocess::{Unit, explore},
    rewrite::Rewritten,
    token::{Flags, Kind, Symbol, Token},
};

use self::analysis::{Analysis, Recorder};
use self::report::Reporter;
use crate::diagnostics::{Diagnostic, Source};
use crate::nir::interface::Object;
use crate::{Stage, Target};

/// Compiles a shader object. There is an object exactly when no diagnostic is an error.
pub(crate) fn compile(
    stage: Stage,
    source: &Source,
    target: &Target,
    preamble: &Preamble,
) -> (Option<Object>, Vec<Diagnostic>) {
    Preprocessed::new(stage, source, target, preamble, None).check(target, None)
}

/// Compiles a shader object, and records what an editor wants to know of it.
pub(crate) fn analyze(
    stage: Stage,
    source: &Source,
    target: &Target,
    preamble: &Preamble,
) -> (Option<Object>, Vec<Diagnostic>, Analysis) {
    let mut recorder = Recorder::default();
    let preprocessed = Preprocessed::new(stage, source, target, preamble, Some(&mut recorder));
    let language = preprocessed.unit.language;
    recorder.visibility.sources = preprocessed.reporter.sources.clone();
    let (object, diagnostics) = preprocessed.check(target, Some(&mut recorder));
    (object, diagnostics, recorder.finish(language))
}

/// A shader between preprocessing and checking.
pub(crate) struct Preprocessed {
    unit: preprocess::Unit,
    reporter: Reporter,
}

impl Preprocessed {
    fn new(
        stage: Stage,
        source: &Source,
        target: &Target,
        preamble: &Preamble,
        recorder: Option<&mut Recorder>,
    ) -> Self {
        let (unit, reporter) = preprocess::run(stage, source, target, preamble, recorder);
        Self { unit, reporter }
    }

    fn check(mut self, target: &Target, recorder: Option<&mut Recorder>) -> (Option<Object>, Vec<Diagnostic>) {
        let object = check::run(&self.unit, target, &mut self.reporter, recorder);
        let mut diagnostics = self.reporter.into_diagnostics();
        causes::explain(&self.unit, &mut diagnostics);
        (object, diagnostics)
    }

    fn into_text(self, marks_files: bool) -> (String, Vec<Diagnostic>) {
        let text = preprocess::Text { unit: &self.unit, sources: marks_files.then_some(&self.reporter.sources) };
        (text.to_string(), self.reporter.into_diagnostics())
    }
}

/// A tree stops here, to see whether it has compiled the same tokens before.
#[cfg(feature = "tree")]
impl Preprocessed {
    pub fn of(stage: Stage, source: &Source, target: &Target, preamble: &Preamble) -> Self {
        Self::new(stage, source, target, preamble, None)
    }

    /// Equal for two shaders only if they compile alike for one target.
    pub fn fingerprint(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(preprocess::fingerprint(&self.unit, &self.reporter.sources).as_bytes());
        for diagnostic in self.reporter.diagnostics() {
            hasher.update(diagnostic.to_string().as_bytes());
        }
        hasher.finalize()
    }

    pub fn compile(self, target: &Target) -> (Option<Object>, Vec<Diagnostic>) {
        self.check(target, None)
    }

    pub fn into_marked_text(self) -> (String, Vec<Diagnostic>) {
        self.into_text(true)
    }
}

/// A shader's text with its directives carried out and its macros expanded, and what went wrong on the way.
pub fn preprocess(stage: Stage, source: &Source, target: &Target, preamble: &Preamble) -> (String, Vec<Diagnostic>) {
    Preprocessed::new(stage, source, target, preamble, None).into_text(false)
}

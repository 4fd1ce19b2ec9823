//! Compiles one shader object: source text to deref IR and its interface.
//!
//! | Step | Does |
//! |---|---|
//! | `preprocess` | Turns the sources into one list of tokens |
//! | `parse` | Builds the syntax tree of one external declaration at a time |
//! | `check` | Checks that tree and lowers it, in a single walk |
//!
//! Each step recovers from an error, so that the next still runs. This layer uses only `nir`.

pub mod analysis;
mod builtins;
mod check;
mod keywords;
pub(crate) mod language;
mod lex;
mod limits;
mod parse;
mod preamble;
mod preprocess;
mod report;
mod token;
pub(crate) mod vocabulary;

pub use preamble::{Header, Includer, Preamble};
pub(crate) use preprocess::find_version;

use self::analysis::{Analysis, Recorder};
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
    run(stage, source, target, preamble, None)
}

/// Compiles a shader object, and records what an editor wants to know of it.
pub(crate) fn analyze(
    stage: Stage,
    source: &Source,
    target: &Target,
    preamble: &Preamble,
) -> (Option<Object>, Vec<Diagnostic>, Analysis) {
    let mut recorder = Recorder::default();
    let (object, diagnostics) = run(stage, source, target, preamble, Some(&mut recorder));
    (object, diagnostics, recorder.finish())
}

fn run(
    stage: Stage,
    source: &Source,
    target: &Target,
    preamble: &Preamble,
    mut recorder: Option<&mut Recorder>,
) -> (Option<Object>, Vec<Diagnostic>) {
    let (unit, mut reporter) = preprocess::run(stage, source, target, preamble, recorder.as_deref_mut());
    let object = check::run(&unit, target, &mut reporter, recorder);
    (object, reporter.into_diagnostics())
}

/// A shader's text with its directives carried out and its macros expanded, and what went wrong on the way.
pub fn preprocess(stage: Stage, source: &Source, target: &Target, preamble: &Preamble) -> (String, Vec<Diagnostic>) {
    let (unit, reporter) = preprocess::run(stage, source, target, preamble, None);
    (unit.to_string(), reporter.into_diagnostics())
}

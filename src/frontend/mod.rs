//! Compiles one shader object: source text to deref IR and its interface.

use crate::diagnostics::{Diagnostic, Location, Source, codes};
use crate::nir::interface::Object;
use crate::target::Version;
use crate::{Stage, Target};

/// What stands before a shader's own text, and how its includes are found.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Preamble {
    /// The version of a source that has no `#version`.
    pub version: Option<Version>,
}

/// Compiles a shader object. There is an object exactly when no diagnostic is an error.
pub(crate) fn compile(_: Stage, source: &Source, _: &Target, _: &Preamble) -> (Option<Object>, Vec<Diagnostic>) {
    let error = Diagnostic::error(codes::SYNTAX, "compiling is not supported yet");
    (None, vec![error.at(Location::new(source, 0..0))])
}

/// The version that a source declares, or else the preamble's.
pub(crate) fn declared_version(_: &Source, preamble: &Preamble) -> Option<Version> {
    preamble.version
}

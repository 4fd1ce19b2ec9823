//! Spans in a program's sources, and the collector of its diagnostics.

use std::cell::RefCell;

use crate::diagnostics::{Code, Diagnostic, Location, Severity, SourceMap, Span};
use crate::nir::interface::Object;

/// A span, with the sources that it is in. It costs nothing until a diagnostic needs it.
#[derive(Clone, Copy)]
pub struct SourceSpan<'a> {
    sources: &'a SourceMap,
    span: Span,
}

impl<'a> SourceSpan<'a> {
    pub fn new(object: &'a Object, span: Span) -> Self {
        Self { sources: &object.interface.sources, span }
    }

    pub fn start_of(object: &'a Object) -> Self {
        Self::new(object, object.interface.start)
    }

    pub fn locate(self) -> Location {
        self.sources.locate(self.span)
    }

    /// Whether it is in the shader's own file, and not in an include, a prelude or an epilogue.
    pub fn is_in_own_file(self) -> bool {
        self.sources.extent(self.span).start == 0
    }

    /// Points a diagnostic at this span.
    pub fn attach(self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at_span(self.sources, self.span)
    }

    pub fn error(self, code: Code, message: impl Into<String>) -> Diagnostic {
        self.attach(Diagnostic::error(code, message))
    }
}

/// A warning that may yet become an error.
#[derive(Clone, Copy)]
pub struct PendingWarning(usize);

/// The diagnostics so far. Rules only read the program, so they add through a shared reference.
#[derive(Default)]
pub struct Reporter(RefCell<Vec<Diagnostic>>);

impl Reporter {
    pub fn add(&self, diagnostic: Diagnostic) {
        self.0.borrow_mut().push(diagnostic);
    }

    pub fn error(&self, span: SourceSpan, code: Code, message: impl Into<String>) {
        self.add(span.error(code, message));
    }

    /// Two declarations that disagree.
    pub fn conflict(&self, here: SourceSpan, there: SourceSpan, code: Code, message: impl Into<String>) {
        self.add(here.error(code, message).with_related(there.locate(), "the other declaration"));
    }

    /// Adds a warning that [`Reporter::escalate`] may later make an error.
    pub fn add_pending(&self, warning: Diagnostic) -> PendingWarning {
        self.add(warning);
        PendingWarning(self.0.borrow().len() - 1)
    }

    pub fn escalate(&self, PendingWarning(index): PendingWarning) {
        self.0.borrow_mut()[index].severity = Severity::Error;
    }

    /// As [`Reporter::escalate`], where the error has a code of its own.
    pub fn escalate_to(&self, warning: PendingWarning, code: Code) {
        self.escalate(warning);
        self.0.borrow_mut()[warning.0].code = code;
    }

    pub fn has_errors(&self) -> bool {
        self.0.borrow().iter().any(Diagnostic::is_error)
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.0.into_inner()
    }
}

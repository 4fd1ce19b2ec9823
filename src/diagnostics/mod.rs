//! What is wrong with a program, and where. A leaf module: any layer may use it.

pub(crate) mod codes;
mod nearest;
mod source;

use std::fmt;

pub use codes::Code;
pub(crate) use nearest::nearest;
pub use source::{Location, Source};
pub(crate) use source::{SourceMap, Span};

/// Whether a diagnostic fails the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The program does not compile or link.
    Error,
    /// The program links, but something in it deserves a look.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// A second place that explains a diagnostic, such as the other declaration of a mismatch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Related {
    /// What stands there.
    pub message: String,
    /// The place.
    pub location: Location,
}

/// A change to the source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edit {
    /// The text to replace.
    pub location: Location,
    /// What takes its place.
    pub replacement: String,
}

/// One error or warning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it fails the program.
    pub severity: Severity,
    /// The rule that was broken.
    pub code: Code,
    /// What is wrong, in one line.
    pub message: String,
    /// Where. Only a fault of a program that has no source at all lacks a place.
    pub location: Option<Location>,
    /// Other places that take part.
    pub related: Vec<Related>,
    /// What would fix it, where that is known.
    pub help: Option<String>,
    /// Changes that mend it and keep the shader's meaning. Each may be made without the others.
    pub fix: Vec<Edit>,
}

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(code: Code, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        Self { severity, code, message, location: None, related: Vec::new(), help: None, fix: Vec::new() }
    }

    /// A warning with no place yet.
    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// What drivers let pass although the specification does not: an error on strict targets only.
    pub(crate) fn leniency(strict: bool, code: Code, message: impl Into<String>) -> Self {
        if strict { Self::error(code, message) } else { Self::warning(code, message) }
    }

    /// Sets the place.
    #[must_use]
    pub fn at(mut self, location: Location) -> Self {
        self.location = Some(location);
        self
    }

    /// Sets the place, and notes the includes that led there.
    #[must_use]
    pub(crate) fn at_span(self, sources: &SourceMap, span: Span) -> Self {
        let located = self.at(sources.locate(span));
        sources.include_chain(span).fold(located, |this, at| this.with_related(sources.locate(at), "included here"))
    }

    /// Adds a second place.
    #[must_use]
    pub fn with_related(mut self, location: Location, message: impl Into<String>) -> Self {
        self.related.push(Related { message: message.into(), location });
        self
    }

    /// Says what would fix it.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether it fails the program.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// One line: `file:line:column: error[code]: message`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(at) = &self.location {
            write!(f, "{}:{}:{}: ", at.source().name(), at.line(), at.column())?;
        }
        write!(f, "{}[{}]: {}", self.severity, self.code, self.message)
    }
}

//! Collects the diagnostics of one shader object.

use super::limits;
use super::token::Token;
use crate::diagnostics::{Code, Diagnostic, SourceMap, Span, nearest};

/// Proof that an error was reported. What depends on the faulty part passes it on in silence.
#[derive(Clone, Copy, Debug)]
pub struct Reported(());

pub type Checked<T> = Result<T, Reported>;

/// A place to report at.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub span: Span,
    /// Where it is spelled, if it comes from a macro's replacement.
    pub in_macro: Option<u32>,
}

impl From<Span> for Site {
    fn from(span: Span) -> Self {
        Self { span, in_macro: None }
    }
}

impl From<&Token> for Site {
    fn from(token: &Token) -> Self {
        Self { span: token.span, in_macro: (token.spelled_at != token.span.start).then_some(token.spelled_at) }
    }
}

#[derive(Debug, Default)]
pub struct Reporter {
    pub sources: SourceMap,
    /// Each diagnostic, with the position at which it was found.
    diagnostics: Vec<(usize, Diagnostic)>,
    /// The index of the token that the current phase has come to.
    position: usize,
    errors: usize,
    warnings: usize,
    /// Whether the latest diagnostic was left out, so that its help and notes go too.
    dropped: bool,
}

impl Reporter {
    /// Says how far the current phase has come, so that the diagnostics of all phases can be put in the source's order.
    #[inline]
    pub fn move_to(&mut self, token: usize) {
        self.position = token;
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().map(|(_, diagnostic)| diagnostic)
    }

    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|&(position, _)| position);
        self.diagnostics.into_iter().map(|(_, diagnostic)| diagnostic).collect()
    }

    /// Leaves out an error that only follows from an earlier one.
    pub fn suppress(&mut self) -> Reported {
        debug_assert!(self.has_errors());
        self.dropped = true;
        Reported(())
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn is_full(&self) -> bool {
        self.errors >= limits::DIAGNOSTICS
    }

    #[cold]
    pub fn add(&mut self, diagnostic: Diagnostic, site: impl Into<Site>) {
        let count = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        self.dropped = *count > limits::DIAGNOSTICS;
        if !self.dropped {
            let Site { span, in_macro } = site.into();
            self.diagnostics.push((self.position, diagnostic.at_span(&self.sources, span)));
            if let Some(start) = in_macro {
                self.note(Span { start, end: start + 1 }, "expanded from this macro");
            }
        }
    }

    #[cold]
    pub fn error(&mut self, code: Code, site: impl Into<Site>, message: impl Into<String>) -> Reported {
        self.add(Diagnostic::error(code, message), site);
        Reported(())
    }

    /// Adds a second place to the latest diagnostic.
    pub fn note(&mut self, span: Span, message: impl Into<String>) {
        if let Some((position, latest)) = self.diagnostics.pop_if(|_| !self.dropped) {
            self.diagnostics.push((position, latest.with_related(self.sources.locate(span), message)));
        }
    }

    /// Adds help to the latest diagnostic, working it out only if that diagnostic was kept.
    pub fn help(&mut self, help: impl FnOnce() -> Option<String>) {
        if let Some((_, latest)) = self.diagnostics.last_mut().filter(|_| !self.dropped) {
            latest.help = help();
        }
    }
}

/// "did you mean" help, if one of `names` is close to `name`.
pub fn suggest<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let others = names.into_iter().filter(|&other| other != name).map(|other| (other, other));
    nearest(name, others).map(|other| format!("did you mean `{other}`?"))
}

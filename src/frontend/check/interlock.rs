//! The rules of `ARB_fragment_shader_interlock`: `main` has at most one critical section, which every path passes.

use super::context::Context;
use super::functions::Body;
use crate::diagnostics::{Span, codes};
use crate::frontend::report::{Checked, Reporter};
use crate::frontend::token::TokenRange;

/// The calls that the shader has made so far.
#[derive(Default)]
pub struct CriticalSection {
    begin: Option<Span>,
    has_ended: bool,
}

impl CriticalSection {
    /// Checks a call of either function, in the body of the function `caller`.
    pub fn check_call(&mut self, cx: &mut Context<'_>, caller: &str, body: &Body, name: TokenRange) -> Checked<()> {
        let text = cx.name(name);
        let is_begin = text.starts_with("begin");
        let is_repeated = if is_begin {
            self.begin.replace(cx.span(name)).is_some()
        } else {
            std::mem::replace(&mut self.has_ended, true)
        };
        let fault = if caller != "main" {
            "outside `main`"
        } else if body.branches > 0 {
            "inside control flow"
        } else if body.has_return {
            "after a `return`"
        } else if is_repeated {
            "twice"
        } else if self.begin.is_none() {
            "before the critical section has begun"
        } else {
            return Ok(());
        };
        bail!(cx, INTERLOCK, name, "`{text}` cannot be called {fault}")
    }

    pub fn check_ended(&self, reporter: &mut Reporter) {
        // After an error, the statement that ends it may be the one that failed.
        if let Some(begin) = self.begin.filter(|_| !self.has_ended && !reporter.has_errors()) {
            reporter.error(codes::INTERLOCK, begin, "the critical section needs an `endInvocationInterlockARB()`");
        }
    }
}

//! What the parser does at a syntax error.
//!
//! A statement gets one error. The parser then supplies what is missing, or skips to the bracket or `;` that it
//! expects, and records nothing more until the next statement. The checker still walks the damaged statement, so that
//! its variables are declared, but reports nothing in it.

use glsl_lang::ast::{Expr, Identifier};

use super::Parser;
use crate::frontend::keywords::{Control, Word};
use crate::frontend::limits;
use crate::frontend::parse::error::Problem;
use crate::frontend::parse::{MISSING, SyntaxError};
use crate::frontend::token::Kind;

impl Parser<'_> {
    /// Records an error that leaves no doubt about what was meant.
    #[cold]
    pub fn record(&mut self, error: SyntaxError) {
        self.errors.push(error);
    }

    /// Records an error at the next token, unless the statement has had one.
    #[cold]
    pub fn error(&mut self, problem: Problem) {
        if !self.recovering {
            self.recovering = true;
            self.record(SyntaxError { token: self.next, problem });
        }
    }

    pub fn is_recovering(&self) -> bool {
        self.recovering
    }

    /// Whether there are more errors than will be reported, so that no search ahead is worth its time.
    pub(super) fn has_given_up(&self) -> bool {
        self.errors.len() > limits::DIAGNOSTICS
    }

    /// Goes back to a token, and forgets the errors from there on.
    pub fn rewind(&mut self, token: usize) {
        self.next = token;
        self.recovering = false;
        self.errors.retain(|error| error.token < token);
        self.damaged.retain(|statement| (statement.start as usize) < token);
    }

    #[inline]
    pub(super) fn begin_statement(&mut self) {
        if self.recovering {
            let follows_end = matches!(
                self.kind_at(self.next.saturating_sub(1)),
                Some(Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace)
            );
            if !follows_end && !self.starts_line(self.next) {
                return;
            }
            self.stop_recovering();
        }
        self.statement_start = self.next;
    }

    pub(super) fn stop_recovering(&mut self) {
        if std::mem::take(&mut self.recovering) {
            self.mark_damaged(self.statement_start);
        }
    }

    /// Says that the tokens from one on are damaged. The ranges stay in order, and apart.
    pub(super) fn mark_damaged(&mut self, start: usize) {
        let mut start = start as u32;
        while let Some(inner) = self.damaged.pop_if(|earlier| earlier.end > start) {
            start = start.min(inner.start);
        }
        self.damaged.push(start..self.next as u32);
    }

    /// Takes a token that must come next, or goes on as if it had.
    #[inline]
    pub(super) fn expect(&mut self, kind: Kind) {
        if !self.take(kind) {
            self.error(Problem::Expected(kind));
        }
    }

    pub(super) fn expect_identifier(&mut self) -> Option<Identifier> {
        let name = self.identifier();
        if name.is_none() {
            self.error(Problem::ExpectedName);
        }
        name
    }

    /// An expression in the place of one that is missing. It has the span of the token before.
    #[cold]
    pub(super) fn missing(&mut self, problem: Problem) -> Box<Expr> {
        self.error(problem);
        Box::new(self.since(self.next - 1, MISSING))
    }

    /// Takes a closing bracket. If something else comes first, skips that as long as the statement has the bracket.
    #[inline]
    pub(super) fn close(&mut self, closer: Kind) {
        if !self.take(closer) {
            self.error(Problem::Expected(closer));
            self.skip_past(closer);
        }
    }

    #[cold]
    fn skip_past(&mut self, closer: Kind) {
        if self.next < self.unclosed_until {
            return;
        }
        let mut depth = 0;
        let mut index = self.next;
        while let Some(kind) = self.kind_at(index) {
            match kind {
                _ if kind == closer && depth == 0 => {
                    self.next = index + 1;
                    return;
                }
                Kind::LeftBrace if closer == Kind::RightBrace => depth += 1,
                Kind::RightBrace if closer == Kind::RightBrace => depth -= 1,
                Kind::LeftParen | Kind::LeftBracket => depth += 1,
                Kind::RightParen | Kind::RightBracket if depth > 0 => depth -= 1,
                Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace => break,
                _ if matches!(self.word_at(index), Some(Word::Control(_))) => break,
                _ => {}
            }
            index += 1;
        }
        self.unclosed_until = index;
    }

    /// Takes the `;` that ends a statement.
    #[inline]
    pub fn end_statement(&mut self) {
        if !self.take(Kind::Semicolon) {
            self.recover_statement();
        }
    }

    #[cold]
    fn recover_statement(&mut self) {
        let problem = Problem::Expected(Kind::Semicolon);
        let starts_statement = match self.peek() {
            Some(Kind::Word) => self.starts_line(self.next) && self.peek_word() != Some(Word::Reserved),
            Some(Kind::LeftBrace) => self.starts_line(self.next),
            kind => kind == Some(Kind::RightBrace),
        };
        if starts_statement && !self.recovering {
            self.record(SyntaxError { token: self.next, problem });
        } else {
            self.error(problem);
            self.skip_statement();
        }
    }

    /// Moves past the next `;`, or to what can only start or end a statement.
    fn skip_statement(&mut self) {
        let mut lists = 0;
        while let Some(kind) = self.peek() {
            let follows = |kinds: &[Kind]| kinds.contains(&self.tokens[self.next - 1].kind);
            match (kind, self.peek_word()) {
                (Kind::Semicolon, _) => {
                    self.next += 1;
                    return;
                }
                (Kind::LeftBrace, _) if lists > 0 || follows(&[Kind::Assign, Kind::Comma]) => lists += 1,
                (Kind::RightBrace, _) if lists > 0 => lists -= 1,
                (Kind::LeftBrace | Kind::RightBrace, _) => return,
                (_, Some(Word::Control(control))) if control != Control::Struct => return,
                (Kind::Word, _) if self.starts_line(self.next) && self.names_variable() => return,
                _ => {}
            }
            self.next += 1;
        }
    }

    /// Whether the next two tokens can only start a declaration.
    fn names_variable(&self) -> bool {
        match self.peek_word() {
            Some(Word::Qualifier(_)) => self.word_at(self.next + 1).is_some(),
            Some(Word::Type(_)) => self.word_at(self.next + 1) == Some(Word::Name),
            _ => false,
        }
    }
}

//! Blocks, and recovery from a brace too few or too many.
//!
//! A missing `}` shows only when the next function starts inside a block, or the shader ends there. All open blocks
//! then end, so the later functions are still read. Indentation tells which brace is to blame, and which of the last
//! declarations were meant to be global. It never matters in a shader whose braces match.

use glsl_lang::ast::{CompoundStatement, CompoundStatementData, Statement, StatementData};

use super::Parser;
use crate::frontend::keywords::{Control, Word};
use crate::frontend::parse::error::Problem;
use crate::frontend::parse::{SyntaxError, at};
use crate::frontend::token::Kind;

pub struct Blocks {
    /// The first token of the function's prototype.
    function_start: usize,
    /// How many blocks are open.
    open: usize,
    /// Whether the function has turned out to lack a `}`.
    is_unclosed: bool,
}

impl Blocks {
    pub fn new(function_start: usize) -> Self {
        Self { function_start, open: 0, is_unclosed: false }
    }
}

impl Parser<'_> {
    /// The body of the function whose prototype starts at a token.
    pub fn function_body(&mut self, function_start: usize) -> CompoundStatement {
        self.stop_recovering();
        self.blocks = Blocks::new(function_start);
        self.node(|this| {
            let opener = this.next;
            this.take(Kind::LeftBrace);
            let mut statement_list = this.statements(opener, false);
            while this.has_ended_early() {
                // A `{` that is missing further up has its own error.
                if this.errors.is_empty() {
                    this.record(SyntaxError { token: this.next - 1, problem: Problem::EarlyBrace });
                }
                let rest = this.next;
                statement_list.extend(this.statements(opener, false));
                // The scopes of what follows are not the ones that the author meant.
                this.mark_damaged(rest);
            }
            CompoundStatementData { statement_list }
        })
    }

    /// The statements between braces. An `else` may end them if `may_precede_else`, where the `}` is missing.
    pub(super) fn block(&mut self, may_precede_else: bool) -> Vec<Statement> {
        let opener = self.next;
        self.expect(Kind::LeftBrace);
        self.statements(opener, may_precede_else)
    }

    fn statements(&mut self, opener: usize, may_precede_else: bool) -> Vec<Statement> {
        let mut statements = self.spares.statement_list();
        self.blocks.open += 1;
        while !self.blocks.is_unclosed && !self.take(Kind::RightBrace) {
            let start = self.next;
            if self.peek().is_none() {
                self.end_unclosed_function(opener, &mut statements);
            } else if self.peek_word() != Some(Word::Control(Control::Else)) {
                statements.push(self.statement());
                if let Some(prototype) = statements.pop_if(|last| self.is_at_nested_function(last)) {
                    self.nested_function(prototype, opener, &mut statements);
                    continue;
                }
                self.next = self.next.max(start + 1);
            } else if may_precede_else && self.closers_ahead(start) < self.blocks.open {
                self.record(SyntaxError { token: start, problem: Problem::Unclosed(opener) });
                break;
            } else {
                // After an error, the `if` of this `else` may have been skipped.
                if self.errors.is_empty() {
                    self.record(SyntaxError { token: start, problem: Problem::Unexpected });
                }
                self.next += 1;
            }
        }
        self.blocks.open -= 1;
        statements
    }

    /// Whether a statement is a prototype, with a body in the place of its `;`.
    #[inline]
    fn is_at_nested_function(&self, statement: &Statement) -> bool {
        matches!(statement.content, StatementData::Declaration(_))
            && self.peek() == Some(Kind::LeftBrace)
            && self.kind_at(self.next - 1) == Some(Kind::RightParen)
            && !self.recovering
    }

    #[cold]
    fn nested_function(&mut self, prototype: Statement, opener: usize, statements: &mut Vec<Statement>) {
        let start = at(&prototype).start as usize;
        self.discard(prototype);
        if self.closers_ahead(self.next + 1) > self.blocks.open {
            self.record(SyntaxError { token: start, problem: Problem::NestedFunction });
            let body = self.nested(|this| this.block(false));
            self.discard_all(body);
            self.mark_damaged(start);
        } else {
            self.rewind(start);
            self.end_unclosed_function(opener, statements);
        }
    }

    /// Gives the declarations that were meant to be global back, and ends every open block.
    #[cold]
    fn end_unclosed_function(&mut self, opener: usize, statements: &mut Vec<Statement>) {
        self.blocks.is_unclosed = true;
        if self.has_refused() {
            return;
        }
        let margin = self.indentation(self.blocks.function_start);
        while let Some(last) = statements.last()
            && matches!(last.content, StatementData::Declaration(_))
            && let start = at(last).start as usize
            && self.indentation(start).is_some_and(|own| Some(own) <= margin)
        {
            self.discard_all(statements.pop());
            self.rewind(start);
        }
        let is_cut_short = self.peek().is_none() && self.syntax.unit.is_cut_short;
        if !self.recovering && !is_cut_short {
            let (opener, token) = self.misaligned_braces().unwrap_or((opener, self.next - 1));
            self.record(SyntaxError { token, problem: Problem::Unclosed(opener) });
        }
    }

    /// The first `{` of this function whose `}` stands further left than the line that opens it, and that `}`.
    fn misaligned_braces(&self) -> Option<(usize, usize)> {
        let mut open = Vec::new();
        let mut margin = None;
        for index in self.blocks.function_start..self.next {
            let own = self.indentation(index);
            margin = own.or(margin);
            match self.tokens[index].kind {
                Kind::LeftBrace => open.push((index, margin)),
                Kind::RightBrace => {
                    let (opener, wanted) = open.pop()?;
                    if own.is_some() && own < wanted {
                        return Some((opener, index));
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// The column of a token that starts its line.
    fn indentation(&self, index: usize) -> Option<u32> {
        self.starts_line(index).then(|| self.sources.locate(self.tokens[index].span).column())
    }

    /// Whether the `}` that was just taken closed an inner block whose `{` is missing.
    fn has_ended_early(&self) -> bool {
        if self.blocks.is_unclosed || self.closers_ahead(self.next) == 0 || self.peek() == Some(Kind::RightBrace) {
            return false;
        }
        let margin = self.indentation(self.blocks.function_start);
        self.indentation(self.next - 1).is_none_or(|own| Some(own) > margin)
    }

    /// How many `}` from a token on have no `{`, up to the next function's definition.
    pub fn closers_ahead(&self, start: usize) -> usize {
        if self.has_given_up() {
            return 0;
        }
        let mut closers = 0;
        let mut depth = 0;
        let mut parentheses = 0;
        let mut callee = None;
        for (index, token) in self.tokens.iter().enumerate().skip(start) {
            match token.kind {
                Kind::LeftParen => {
                    if parentheses == 0 {
                        callee = self.word_at(index - 1);
                    }
                    parentheses += 1;
                }
                Kind::RightParen if parentheses > 0 => parentheses -= 1,
                Kind::LeftBrace if callee == Some(Word::Name) && self.tokens[index - 1].kind == Kind::RightParen => {
                    break;
                }
                Kind::LeftBrace => depth += 1,
                Kind::RightBrace if depth > 0 => depth -= 1,
                Kind::RightBrace => closers += 1,
                _ => {}
            }
            if matches!(token.kind, Kind::LeftBrace | Kind::RightBrace) {
                parentheses = 0;
            }
        }
        closers
    }

    /// Whether a type, a name and a `(` start at a token.
    pub fn starts_function(&self, index: usize) -> bool {
        matches!(self.word_at(index), Some(Word::Type(_) | Word::Name))
            && self.word_at(index + 1) == Some(Word::Name)
            && self.kind_at(index + 2) == Some(Kind::LeftParen)
    }
}

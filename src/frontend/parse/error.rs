//! Syntax errors, and their wording. A parser only records them, since it may have to start again on a larger stack.

use super::Syntax;
use crate::diagnostics::{Span, codes};
use crate::frontend::keywords::{self, Word};
use crate::frontend::report::Reporter;
use crate::frontend::token::{Flags, Kind, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The index of the token at which the parser stumbled. It may be the end of the tokens.
    pub token: usize,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Expected(Kind),
    ExpectedExpression,
    ExpectedName,
    ExpectedType,
    Unexpected,
    /// The block that starts at this token has no `}`.
    Unclosed(usize),
    /// A `}` ends the function, but more of its statements follow.
    EarlyBrace,
    NestedFunction,
}

impl SyntaxError {
    pub fn report(self, syntax: &Syntax<'_>, reporter: &mut Reporter) {
        let tokens = &syntax.unit.tokens;
        let found = tokens.get(self.token);
        // The preprocessor has said why this token is faulty, or why the tokens end.
        if found.map_or(syntax.unit.is_cut_short, |found| found.kind == Kind::Faulty) {
            return;
        }
        reporter.move_to(self.token);
        match (self.problem, found) {
            (Problem::Unclosed(opener), _) => {
                let place = found.unwrap_or(&tokens[tokens.len() - 1]);
                reporter.error(codes::SYNTAX, place, "a `}` is missing here");
                reporter.note(tokens[opener].span, "this `{` is never closed");
            }
            (_, Some(found)) => self.report_token(found, syntax, reporter),
            (_, None) => {
                let last = &tokens[tokens.len() - 1];
                reporter.error(codes::SYNTAX, last, "the shader ends in the middle of a declaration");
            }
        }
    }

    fn report_token(self, found: &Token, syntax: &Syntax<'_>, reporter: &mut Reporter) {
        let unit = syntax.unit;
        let text = unit.symbols.spelling(found);
        let word = syntax.word(self.token);
        match self.problem {
            _ if found.kind == Kind::Stray => {
                reporter.error(codes::SYNTAX, found, format!("`{}` is not a character of GLSL", text.escape_debug()))
            }
            _ if word == Some(Word::Reserved) => {
                let version = unit.language.version;
                reporter.error(codes::RESERVED_NAME, found, format!("`{text}` is a reserved word in {version}"))
            }
            Problem::ExpectedName if word.is_some_and(|word| word != Word::Name) => {
                reporter.error(codes::SYNTAX, found, format!("expected a name, found the keyword `{text}`"))
            }
            Problem::ExpectedName => reporter.error(codes::SYNTAX, found, format!("expected a name, found `{text}`")),
            Problem::ExpectedType => reporter.error(codes::SYNTAX, found, format!("expected a type, found `{text}`")),
            Problem::ExpectedExpression => {
                reporter.error(codes::SYNTAX, found, format!("expected an expression, found `{text}`"))
            }
            Problem::Expected(kind) => {
                let wanted = kind.punctuator().expect("only punctuators are expected by kind");
                let place = self.gap(&unit.tokens).unwrap_or(found.span);
                reporter.error(codes::SYNTAX, place, format!("expected `{wanted}`, found `{text}`"))
            }
            Problem::EarlyBrace => {
                reporter.error(codes::SYNTAX, found, "this `}` ends the function, but more of its statements follow")
            }
            Problem::NestedFunction => {
                reporter.error(codes::SYNTAX, found, "a function cannot be defined inside another")
            }
            Problem::Unexpected | Problem::Unclosed(_) => {
                reporter.error(codes::SYNTAX, found, format!("unexpected `{text}`"))
            }
        };
        reporter.help(|| self.foreign_keyword(syntax));
    }

    /// The end of the line before, which is where a punctuator belongs if the next line starts without it.
    fn gap(self, tokens: &[Token]) -> Option<Span> {
        let before = tokens[..self.token].last()?;
        tokens[self.token].flags.contains(Flags::STARTS_LINE).then_some(before.span)
    }

    /// A keyword of another dialect is a name in this one, and the parser stumbles at it or soon after.
    fn foreign_keyword(self, syntax: &Syntax<'_>) -> Option<String> {
        const REACH: usize = 6;
        let unit = syntax.unit;
        let earlier = unit.tokens[..=self.token].iter().rev().take(REACH);
        let mut words = earlier.take_while(|token| token.kind != Kind::Semicolon).filter(|it| it.kind == Kind::Word);
        words.find_map(|token| {
            let text = unit.symbols.spelling(token);
            let keyword = keywords::keyword(text).filter(|keyword| !unit.language.has(keyword.feature))?;
            Some(format!("`{text}` is not a keyword here: {}", unit.language.how_to_get(keyword.feature)?))
        })
    }
}

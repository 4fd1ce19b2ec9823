//! The tokens around a place in a file as it is typed, before any preprocessing.

use std::ops::Range;

use super::{Analysis, Expression};
use crate::diagnostics::Source;
use crate::frontend::lex::{Lexeme, Lexer};
use crate::frontend::token::Kind;

pub struct Cursor<'a> {
    analysis: &'a Analysis,
    source: &'a Source,
    pub offset: usize,
    /// All those of the file.
    pub tokens: Vec<Lexeme>,
    /// How many of them start before the place.
    pub before: usize,
}

impl<'a> Cursor<'a> {
    /// `None` in a comment, and in a file that the shader does not read.
    pub fn new(analysis: &'a Analysis, source: &str, offset: usize) -> Option<Self> {
        let (source, _) = analysis.visibility.sources.named(source)?;
        let text = source.text().get(..offset)?;
        // A token that follows is lost only in a comment.
        let probe = format!("{text} ;");
        Lexer::new(&probe).last().filter(|last| last.kind == Kind::Semicolon && last.start as usize > offset)?;
        let tokens: Vec<Lexeme> = Lexer::new(source.text()).collect();
        let before = tokens.partition_point(|token| (token.start as usize) < offset);
        Some(Self { analysis, source, offset, tokens, before })
    }

    pub fn spelling(&self, token: usize) -> &'a str {
        &self.source.text()[self.tokens[token].start as usize..self.tokens[token].end as usize]
    }

    /// The `(` before a token that is still open there. Each closed pair of brackets is passed over.
    pub fn open_parenthesis(&self, before: usize) -> Option<usize> {
        let mut depth = 0;
        for (index, token) in self.tokens[..before].iter().enumerate().rev() {
            match token.kind {
                Kind::RightParen => depth += 1,
                Kind::LeftParen if depth == 0 => return Some(index),
                Kind::LeftParen => depth -= 1,
                Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace => break,
                _ => {}
            }
        }
        None
    }

    /// The last first, so that the use of a macro gives all its replacement.
    fn expressions(&self) -> impl Iterator<Item = &'a Expression> {
        let name = self.source.name();
        self.analysis.expressions.iter().rev().filter(move |it| it.location.source().name() == name)
    }

    /// The largest expression among some tokens.
    pub fn expression_in(&self, tokens: Range<usize>) -> Option<&'a Expression> {
        let tokens = &self.tokens[tokens];
        let (start, end) = (tokens.first()?.start as usize, tokens.last()?.end as usize);
        let inside =
            self.expressions().filter(|it| start <= it.location.range().start && it.location.range().end <= end);
        inside.min_by_key(|it| std::cmp::Reverse(it.location.range().len()))
    }

    /// The operand whose last token is this one.
    pub fn operand_ending_with(&self, token: usize) -> Option<&'a Expression> {
        let is_called =
            |open: usize| open > 0 && self.tokens[open - 1].kind == Kind::Word && self.spelling(open - 1) != "return";
        if self.tokens[token].kind == Kind::RightParen
            && let Some(open) = self.open_parenthesis(token).filter(|&open| !is_called(open))
        {
            return self.expression_in(open + 1..token);
        }
        let ending = self.expressions().filter(|it| it.location.range().end == self.tokens[token].end as usize);
        ending.min_by_key(|it| it.location.range().len())
    }
}

//! Runs glsl-lang's grammar on our tokens.

use std::convert::Infallible;
use std::{fmt, slice};

use glsl_lang::ast;
use glsl_lang::parse::{HasParser, LangParser};
use glsl_lang_lexer::{HasLexerError, Token as Terminal};
use lalrpop_util::ParseError;
use lang_util::position::LexerPosition;
use lang_util::{SmolStr, TextSize};

use super::error::Problem;
use super::roles::{self, Input, Role};
use super::{Grammar, position};
use crate::frontend::keywords::{Control, Word, Words};
use crate::frontend::token::Kind;

/// Where the grammar stopped.
pub struct Rejection {
    /// The token that no rule accepts, unless the inputs ran out.
    pub token: Option<usize>,
    /// The terminals that would fit there.
    expected: Vec<String>,
}

impl Grammar {
    /// Parses one external declaration. A `;` alone gives none.
    pub(super) fn parse(&self, inputs: &mut [Input]) -> Result<Option<ast::ExternalDeclaration>, Rejection> {
        roles::assign(inputs);
        let parser = <ast::TranslationUnit as HasParser>::Parser::new();
        match LangParser::parse(&parser, self.0.clone(), &mut Terminals(inputs.iter())) {
            Ok(mut unit) => Ok(unit.0.pop()),
            Err(ParseError::UnrecognizedToken { token: (at, ..), expected }) => {
                Err(Rejection { token: Some(at.offset.into()), expected })
            }
            Err(_) => Err(Rejection { token: None, expected: Vec::new() }),
        }
    }
}

impl Rejection {
    /// Whether a terminal would fit, by its name in the grammar.
    pub fn wants(&self, terminal: &str) -> bool {
        self.expected.iter().any(|name| name.trim_matches('"') == terminal)
    }

    pub fn problem(&self) -> Problem {
        let wants_word = self.wants("ident") || self.wants("ty_name");
        let closers = [Kind::Semicolon, Kind::RightParen, Kind::RightBracket, Kind::Colon];
        match closers.into_iter().find(|closer| closer.punctuator().is_some_and(|text| self.wants(text))) {
            Some(closer) if !wants_word => Problem::Expected(closer),
            _ if self.wants("int_constant") => Problem::ExpectedExpression,
            _ if self.wants("ident") && !self.wants("ty_name") => Problem::ExpectedName,
            _ => Problem::Unexpected,
        }
    }
}

struct Terminals<'a>(slice::Iter<'a, Input>);

impl Iterator for Terminals<'_> {
    type Item = Result<(LexerPosition, Terminal, LexerPosition), NoError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let input = self.0.next()?;
        let terminal = match (input.role, input.word) {
            (Role::Identifier, _) => Terminal::Identifier(SmolStr::default()),
            (Role::TypeName, _) => Terminal::TypeName(SmolStr::default()),
            (Role::Illegal, _) => ILLEGAL,
            (Role::Plain, Some(word)) => keyword_terminal(word),
            (Role::Plain, None) => punctuator_terminal(input.kind),
        };
        Some(Ok((position(input.start), terminal, position(input.end))))
    }
}

/// A terminal that no rule accepts where we use it.
const ILLEGAL: Terminal = Terminal::PpCore;

fn keyword_terminal(word: Word) -> Terminal {
    match word {
        Word::Type(_) => Terminal::TypeName(SmolStr::default()),
        Word::Boolean(value) => Terminal::BoolConstant(value),
        Word::Qualifier(Words::LAYOUT) => Terminal::Layout,
        Word::Qualifier(Words::SUBROUTINE) => Terminal::Subroutine,
        Word::Qualifier(word) if Words::PRECISION.contains(word) => Terminal::HighPrecision,
        Word::Qualifier(_) => Terminal::Const,
        Word::Control(Control::If) => Terminal::If,
        Word::Control(Control::Else) => Terminal::Else,
        Word::Control(Control::For) => Terminal::For,
        Word::Control(Control::While) => Terminal::While,
        Word::Control(Control::Do) => Terminal::Do,
        Word::Control(Control::Switch) => Terminal::Switch,
        Word::Control(Control::Case) => Terminal::Case,
        Word::Control(Control::Default) => Terminal::Default,
        Word::Control(Control::Break) => Terminal::Break,
        Word::Control(Control::Continue) => Terminal::Continue,
        Word::Control(Control::Return) => Terminal::Return,
        Word::Control(Control::Discard | Control::Demote) => Terminal::Discard,
        Word::Control(Control::Struct) => Terminal::Struct,
        Word::Control(Control::Precision) => Terminal::Precision,
        Word::Name | Word::Reserved | Word::Unsigned => ILLEGAL,
    }
}

fn punctuator_terminal(kind: Kind) -> Terminal {
    macro_rules! terminals {
        ($($ours:ident $theirs:ident,)*) => {
            match kind {
                Kind::Number => Terminal::IntConstant(0),
                $(Kind::$ours => Terminal::$theirs,)*
                _ => ILLEGAL,
            }
        };
    }
    terminals! {
        LeftParen LeftParen, RightParen RightParen, LeftBracket LeftBracket, RightBracket RightBracket,
        LeftBrace LeftBrace, RightBrace RightBrace, Dot Dot, Comma Comma, Colon Colon, Semicolon Semicolon,
        Question Question, Plus Plus, Minus Dash, Star Star, Slash Slash, Percent Percent, Bang Bang, Tilde Tilde,
        Increment IncOp, Decrement DecOp, Less LeftAngle, Greater RightAngle, LessEqual LeOp, GreaterEqual GeOp,
        EqualEqual EqOp, NotEqual NeOp, Ampersand Ampersand, Bar VerticalBar, Caret Caret, ShiftLeft LeftOp,
        ShiftRight RightOp, AndAnd AndOp, OrOr OrOp, XorXor XorOp, Assign Equal, PlusAssign AddAssign,
        MinusAssign SubAssign, StarAssign MulAssign, SlashAssign DivAssign, PercentAssign ModAssign,
        AndAssign AndAssign, OrAssign OrAssign, XorAssign XorAssign, ShiftLeftAssign LeftAssign,
        ShiftRightAssign RightAssign,
    }
}

impl HasLexerError for Terminals<'_> {
    type Error = NoError;
}

/// The tokens are complete before parsing starts, so reading one cannot fail.
#[derive(Debug)]
pub struct NoError(Infallible);

impl fmt::Display for NoError {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {}
    }
}

impl std::error::Error for NoError {}

impl lang_util::error::LexicalError for NoError {
    fn location(&self) -> (LexerPosition, TextSize) {
        match self.0 {}
    }
}

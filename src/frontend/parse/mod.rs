//! Feeds glsl-lang's grammar, which gives the shape of each declaration.
//!
//! A node's span is a range of token indices, and spellings stay in the token list. So the grammar gets no text,
//! and what it lacks travels as a token that it has:
//!
//! | In GLSL | To the grammar |
//! |---|---|
//! | every type, `void` and `unsigned int` too | a type name |
//! | every number | an integer constant |
//! | a qualifier of one word, `invariant` too | `const`, or `highp` for a precision |
//! | the `x` of `invariant x;` and `precise x, y;` | a type name, with no declarator |
//! | any word that starts a layout qualifier | an identifier |

pub mod literal;
mod outline;

use std::convert::Infallible;
use std::fmt;
use std::ops::Range;

use glsl_lang::ast;
use glsl_lang::parse::{HasParser, LangParser, ParseContext};
use glsl_lang_lexer::{HasLexerError, Token as Terminal};
use lalrpop_util::ParseError;
use lang_util::position::LexerPosition;
use lang_util::{FileId, SmolStr, TextSize};

pub use self::outline::Declaration;
use self::outline::{Outline, Role};
use super::keywords::{self, Control, Word, Words};
use super::preprocess::Unit;
use super::report::{Checked, Report, Reported};
use super::token::Kind;
use crate::diagnostics::codes;

/// A shader's tokens, ready to parse.
pub struct Syntax<'a> {
    unit: &'a Unit,
    /// What each symbol is in the shader's dialect.
    pub words: Vec<Word>,
    outline: Outline,
}

impl<'a> Syntax<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let words: Vec<Word> = unit.symbols.iter().map(|(_, text)| keywords::classify(text, &unit.language)).collect();
        Self { unit, outline: outline::outline(&unit.tokens, &words), words }
    }

    pub fn declarations(&self) -> &[Declaration] {
        &self.outline.declarations
    }

    /// Parses one external declaration. A stray `;` gives an empty list.
    pub fn parse(
        &self,
        tokens: Range<usize>,
        context: &ParseContext,
        report: &mut Report,
    ) -> Checked<Vec<ast::ExternalDeclaration>> {
        let last = tokens.end - 1;
        let parser = <ast::TranslationUnit as HasParser>::Parser::new();
        LangParser::parse(&parser, context.clone(), &mut Terminals { syntax: self, tokens }).map(|unit| unit.0).map_err(
            |error| match error {
                ParseError::UnrecognizedToken { token: (at, ..), expected } => {
                    self.unexpected(at.offset.into(), &expected, report)
                }
                _ => report.error(
                    codes::SYNTAX,
                    &self.unit.tokens[last],
                    "the shader ends in the middle of a declaration",
                ),
            },
        )
    }

    fn unexpected(&self, index: usize, expected: &[String], report: &mut Report) -> Reported {
        let Unit { tokens, symbols, language, .. } = self.unit;
        let (token, text) = (&tokens[index], symbols.spelling(&tokens[index]));
        let wants = |terminal: &str| expected.iter().any(|name| name.trim_matches('"') == terminal);
        let word = (token.kind == Kind::Word).then(|| self.words[token.symbol.index()]);
        let (code, message) = match word {
            None if token.kind == Kind::Stray => {
                (codes::SYNTAX, format!("`{}` is not a character of GLSL", text.escape_debug()))
            }
            Some(Word::Reserved) => {
                (codes::RESERVED_NAME, format!("`{text}` is a reserved word in {}", language.version))
            }
            Some(Word::Type(_) | Word::Qualifier(_) | Word::Control(_))
                if wants("ident") && wants(";") && !wants("{") =>
            {
                (codes::SYNTAX, format!("expected a name, found the keyword `{text}`"))
            }
            _ => match [";", ")", "]", ":"]
                .into_iter()
                .find(|closer| wants(closer) && !wants("ident") && !wants("ty_name"))
            {
                Some(closer) => (codes::SYNTAX, format!("expected `{closer}`, found `{text}`")),
                None if wants("int_constant") && !wants("if") => {
                    (codes::SYNTAX, format!("expected an expression, found `{text}`"))
                }
                None => (codes::SYNTAX, format!("unexpected `{text}`")),
            },
        };
        let reported = report.error(code, token, message);
        // A keyword of another dialect is a name in this one, and the grammar stumbles at it or soon after.
        let nearby = tokens[..=index].iter().rev().take(6).take_while(|token| token.kind != Kind::Semicolon);
        report.help(|| {
            nearby.filter(|token| token.kind == Kind::Word).find_map(|token| {
                let text = symbols.spelling(token);
                let keyword = keywords::keyword(text).filter(|keyword| !language.has(keyword.feature))?;
                Some(format!("`{text}` is not a keyword here: {}", language.how_to_get(keyword.feature)?))
            })
        });
        reported
    }

    #[inline]
    fn terminal(&self, index: usize) -> Option<Terminal> {
        let token = &self.unit.tokens[index];
        Some(match self.outline.roles[index] {
            Role::Identifier => Terminal::Identifier(SmolStr::default()),
            Role::TypeName => Terminal::TypeName(SmolStr::default()),
            Role::Absorbed => return None,
            Role::Illegal => ILLEGAL,
            Role::Plain if token.kind == Kind::Word => keyword_terminal(self.words[token.symbol.index()]),
            Role::Plain => punctuator_terminal(token.kind),
        })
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
        Word::Control(Control::Discard) => Terminal::Discard,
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

struct Terminals<'a> {
    syntax: &'a Syntax<'a>,
    tokens: Range<usize>,
}

impl Iterator for Terminals<'_> {
    type Item = Result<(LexerPosition, Terminal, LexerPosition), NoError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let position = |index: usize| LexerPosition::new(FileId::new(0), TextSize::from(index as u32));
        self.tokens.find_map(|index| Some(Ok((position(index), self.syntax.terminal(index)?, position(index + 1)))))
    }
}

impl HasLexerError for Terminals<'_> {
    type Error = NoError;
}

/// The tokens are complete before parsing starts, so reading one cannot fail.
#[derive(Debug)]
struct NoError(Infallible);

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

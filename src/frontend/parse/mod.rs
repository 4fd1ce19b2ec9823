//! Builds glsl-lang's syntax tree, one external declaration at a time, and recovers from syntax errors.
//!
//! | Module | Reads |
//! |---|---|
//! | `external` | Finds where a declaration ends, and gives what stands outside function bodies to `grammar` |
//! | `grammar` | Blocks, structures, layouts, arrays and faulty heads at global scope, by glsl-lang's LALR grammar |
//! | `descent` | Function bodies, initialisers and plain heads, by recursive descent |
//! | `spares` | Keeps the boxes and lists of one tree for the next |
//!
//! A node's span is a range of token indices, and spellings stay in the token list. So the tree holds no text, and
//! uses only a few of glsl-lang's variants:
//!
//! | In GLSL | In the tree |
//! |---|---|
//! | Every type, `void` and `unsigned int` too | A type name |
//! | Every number | An integer constant |
//! | A qualifier of one word, `invariant` too | `const`, or `highp` for a precision |
//! | The `x` of `invariant x;` and `precise x, y;` | A type name, with no declarator |
//! | An expression that a syntax error left out | [`MISSING`] |

mod descent;
mod dismantle;
mod error;
mod external;
mod grammar;
pub mod literal;
mod roles;
mod spares;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glsl_lang::ast::{self, ExprData, Node, NodeContent};
use glsl_lang::parse::ParseContext;
use lang_util::position::{LexerPosition, NodeSpan};
use lang_util::{FileId, TextRange, TextSize};

pub use self::error::SyntaxError;
use self::spares::Spares;
use super::keywords::{self, Word};
use super::preprocess::Unit;
use super::token::{Kind, TokenRange};

/// Stands where an expression is missing. Its error has been recorded.
pub const MISSING: ExprData = ExprData::UIntConst(0);

/// A shader's tokens, ready to parse.
pub struct Syntax<'a> {
    pub unit: &'a Unit,
    /// What each symbol is in the shader's dialect.
    pub words: Vec<Word>,
}

/// What the parsers keep from one declaration to the next. It cannot pass between threads.
pub struct Parsers {
    grammar: Grammar,
    spares: Box<Spares>,
}

/// The state of glsl-lang's grammar.
struct Grammar(ParseContext);

/// One external declaration.
pub struct Parsed {
    pub item: Item,
    /// The index of the first token after it.
    pub end: usize,
    pub errors: Vec<SyntaxError>,
    /// The statements in which the parser had to guess, in order.
    pub damaged: Vec<Range<u32>>,
    has_long_chain: bool,
}

pub enum Item {
    Declaration(Box<ast::Declaration>),
    Function(Box<ast::FunctionDefinition>),
    /// A `;` alone.
    Empty,
    /// Tokens that gave no tree, and that may have declared any name in them.
    Unreadable(Range<usize>),
}

/// Why a declaration was not parsed.
pub enum Refusal {
    /// It nests deeper than the caller has room for.
    TooDeep,
    /// A chain of operators or of `else if` passes the limit.
    TooLong,
}

impl Parsers {
    pub fn new() -> Self {
        Self { grammar: Grammar(ParseContext::new()), spares: Spares::take() }
    }

    /// Takes the allocations of a tree that is no longer needed.
    pub fn salvage(&mut self, parsed: &mut Parsed) {
        if !parsed.has_long_chain {
            self.spares.salvage(&mut parsed.item);
        }
    }

    /// Leaves those allocations to the thread's next shader.
    pub fn finish(self) {
        self.spares.keep();
    }
}

impl<'a> Syntax<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let words = unit.symbols.iter().map(|(_, text)| keywords::classify(text, &unit.language)).collect();
        Self { unit, words }
    }

    #[inline]
    fn kind(&self, index: usize) -> Option<Kind> {
        self.unit.tokens.get(index).map(|token| token.kind)
    }

    /// What the token at `index` is in the shader's dialect, if it is a word.
    #[inline]
    fn word(&self, index: usize) -> Option<Word> {
        let token = self.unit.tokens.get(index)?;
        (token.kind == Kind::Word).then(|| self.words[token.symbol.index()])
    }
}

impl Drop for Parsed {
    fn drop(&mut self) {
        if self.has_long_chain {
            match &mut self.item {
                Item::Declaration(declaration) => dismantle::dismantle(&mut **declaration),
                Item::Function(function) => dismantle::dismantle(&mut **function),
                Item::Empty | Item::Unreadable(_) => {}
            }
        }
    }
}

/// The tokens of a node.
#[inline]
pub fn at<T: NodeContent>(node: &Node<T>) -> TokenRange {
    let range = node.span.expect("both parsers give every node a span").range();
    TokenRange { start: range.start().into(), end: range.end().into() }
}

/// A node for some tokens. It is always inlined, so that the content, which is large, is built in its place.
#[inline(always)]
fn spanned<T: NodeContent>(content: T, tokens: Range<usize>) -> Node<T> {
    let [start, end] = [tokens.start, tokens.end].map(|index| TextSize::from(index as u32));
    Node { content, span: Some(NodeSpan::new(FileId::default(), TextRange::new(start, end))) }
}

#[inline]
fn position(index: usize) -> LexerPosition {
    LexerPosition::new(FileId::default(), TextSize::from(index as u32))
}

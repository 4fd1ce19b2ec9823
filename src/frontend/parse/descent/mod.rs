//! Reads function bodies, initialisers and the plainest global declarations by recursive descent.
//!
//! It builds the tree that the grammar would, spans included, and the tests hold it to that. It is several times
//! faster, since the grammar takes 17 reductions to get from an operand to an expression.
//!
//! It always gives a tree. `recovery` says what it does at a syntax error. Only brackets, blocks and prefix operators
//! recurse: a chain of other operators, or of `else if`, is read in a loop.

mod braces;
mod declaration;
mod expression;
mod plain;
mod recovery;
mod statement;
mod types;

use std::ops::Range;

use glsl_lang::ast::{Identifier, IdentifierData, Node, NodeContent};
use glsl_lang::visitor::HostMut;
use lang_util::SmolStr;

use super::dismantle::dismantle;
use super::spares::Spares;
use super::{Item, Parsed, Refusal, Syntax, SyntaxError, spanned};
use crate::diagnostics::SourceMap;
use crate::frontend::keywords::Word;
use crate::frontend::limits;
use crate::frontend::token::{Flags, Kind, Token};

/// A chain of more links than this is dismantled, and not simply dropped.
const SHORT_CHAIN: usize = 16;

pub struct Parser<'a> {
    pub syntax: &'a Syntax<'a>,
    sources: &'a SourceMap,
    spares: &'a mut Spares,
    /// The shader's tokens; none once the parser has refused, so that every rule ends at once.
    tokens: &'a [Token],
    /// The index of the next token.
    pub next: usize,

    /// How many more levels of nesting the stack has room for.
    room: u32,
    refusal: Option<Refusal>,
    has_long_chain: bool,

    errors: Vec<SyntaxError>,
    damaged: Vec<Range<u32>>,
    /// Whether the current statement has had its error.
    recovering: bool,
    statement_start: usize,
    /// No search for a closing bracket can succeed before this token.
    unclosed_until: usize,
    blocks: braces::Blocks,
}

#[inline(always)]
fn name_at(token: usize) -> Identifier {
    spanned(IdentifierData(SmolStr::default()), token..token + 1)
}

impl<'a> Parser<'a> {
    pub fn new(
        syntax: &'a Syntax<'a>,
        sources: &'a SourceMap,
        spares: &'a mut Spares,
        start: usize,
        room: u32,
    ) -> Self {
        Self {
            syntax,
            sources,
            spares,
            tokens: &syntax.unit.tokens,
            next: start,
            room,
            refusal: None,
            has_long_chain: false,
            errors: Vec::new(),
            damaged: Vec::new(),
            recovering: false,
            statement_start: start,
            unclosed_until: 0,
            blocks: braces::Blocks::new(start),
        }
    }

    #[inline]
    pub fn finish(mut self, item: Item) -> Result<Parsed, Refusal> {
        self.stop_recovering();
        let Self { next: end, errors, damaged, has_long_chain, refusal, .. } = self;
        let parsed = Parsed { item, end, errors, damaged, has_long_chain };
        refusal.map_or(Ok(parsed), Err)
    }

    pub fn has_refused(&self) -> bool {
        self.refusal.is_some()
    }

    #[cold]
    fn refuse(&mut self, refusal: Refusal) {
        self.refusal.get_or_insert(refusal);
        self.tokens = &[];
    }

    /// Whether the stack has room for this many levels. If not, the parser refuses.
    #[inline]
    pub fn has_room_for(&mut self, levels: u32) -> bool {
        if levels > self.room {
            self.refuse(Refusal::TooDeep);
        }
        levels <= self.room
    }

    /// Reads something one level deeper.
    #[inline(always)]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let room = self.room;
        self.room -= u32::from(self.has_room_for(1));
        let result = read(self);
        self.room = room;
        result
    }

    /// Notes that a chain has grown to this many links.
    #[inline]
    fn extend_chain(&mut self, links: usize) {
        if links > SHORT_CHAIN {
            self.has_long_chain = true;
            if links > limits::SYNTAX_DEPTH as usize {
                self.refuse(Refusal::TooLong);
            }
        }
    }

    /// Drops a tree that the result will not hold.
    pub fn discard(&self, mut tree: impl HostMut) {
        if self.has_long_chain {
            dismantle(&mut tree);
        }
    }

    pub fn discard_all(&self, trees: impl IntoIterator<Item = impl HostMut>) {
        for tree in trees {
            self.discard(tree);
        }
    }

    #[inline]
    fn kind_at(&self, index: usize) -> Option<Kind> {
        self.tokens.get(index).map(|token| token.kind)
    }

    #[inline]
    fn word_at(&self, index: usize) -> Option<Word> {
        let token = self.tokens.get(index)?;
        (token.kind == Kind::Word).then(|| self.syntax.words[token.symbol.index()])
    }

    /// How many tokens of a kind come soon, before one that `stops`. Nodes are large, so lists should not grow.
    fn count_ahead(&self, wanted: Kind, stops: impl Fn(Kind) -> bool) -> usize {
        const SEARCHED: usize = 256;
        let ahead = self.tokens.get(self.next..).unwrap_or_default().iter().take(SEARCHED).map(|token| token.kind);
        ahead.take_while(|&kind| !stops(kind)).filter(|&kind| kind == wanted).count()
    }

    pub fn starts_line(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.flags.contains(Flags::STARTS_LINE))
    }

    #[inline]
    pub fn peek(&self) -> Option<Kind> {
        self.kind_at(self.next)
    }

    #[inline]
    pub fn peek_word(&self) -> Option<Word> {
        self.word_at(self.next)
    }

    /// Takes the next token if it is of this kind.
    #[inline]
    fn take(&mut self, kind: Kind) -> bool {
        let is_next = self.peek() == Some(kind);
        self.next += usize::from(is_next);
        is_next
    }

    /// A node for the tokens from `start` up to the next one.
    #[inline(always)]
    fn since<T: NodeContent>(&self, start: usize, content: T) -> Node<T> {
        spanned(content, start..self.next)
    }

    /// A node for the next token alone.
    #[inline(always)]
    fn leaf<T: NodeContent>(&mut self, content: T) -> Node<T> {
        self.next += 1;
        self.since(self.next - 1, content)
    }

    /// A node for what `read` takes.
    #[inline(always)]
    fn node<T: NodeContent>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Node<T> {
        let start = self.next;
        let content = read(self);
        self.since(start, content)
    }

    /// Takes the next token if it is a name.
    #[inline(always)]
    fn identifier(&mut self) -> Option<Identifier> {
        (self.peek_word()? == Word::Name).then(|| self.leaf(IdentifierData(SmolStr::default())))
    }
}

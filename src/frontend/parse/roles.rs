//! Tells the grammar which names are types. It cannot look them up, since it runs before their declarations are checked.
//!
//! The tokens around a name decide: `S s` and `S[2] s` start with a type, and so does `S[](...)`.

use smallvec::SmallVec;

use super::Syntax;
use crate::frontend::keywords::{Word, Words};
use crate::frontend::token::Kind;
use crate::nir::Type;

/// One terminal for the grammar.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    /// The tokens that it stands for. One that the parser supplies has none.
    pub start: usize,
    pub end: usize,
    pub kind: Kind,
    pub word: Option<Word>,
    pub role: Role,
}

/// What the grammar takes an input for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its kind or its keyword says.
    Plain,
    Identifier,
    TypeName,
    /// The grammar would let it pass, but GLSL does not.
    Illegal,
}

impl Input {
    /// The token at `index`, with the next one if they spell `unsigned int`.
    #[inline]
    pub fn at(syntax: &Syntax<'_>, index: usize) -> Option<Self> {
        let input = Self { word: syntax.word(index), ..Self::supplied(syntax.kind(index)?, index, index + 1) };
        Some(match input.word {
            Some(Word::Unsigned) if syntax.word(index + 1) == Some(Word::Type(Type::INT)) => {
                Self { end: index + 2, word: Some(Word::Type(Type::UINT)), ..input }
            }
            _ => input,
        })
    }

    pub fn supplied(kind: Kind, start: usize, end: usize) -> Self {
        Self { start, end, kind, word: None, role: Role::Plain }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    Plain,
    /// The parameters of a function, or the types of a subroutine.
    Types,
    Layout,
    /// `[`, with the name before the first of its run, and whether any of the run was empty.
    Index {
        name: Option<usize>,
        empty: bool,
    },
}

struct Scanner<'a> {
    inputs: &'a mut [Input],
    open: SmallVec<[Bracket; 8]>,
    /// The bracket that closed last.
    closed: Bracket,
    /// The latest `)` of a `layout` or of a list of types.
    qualifier_end: Option<usize>,
}

pub fn assign(inputs: &mut [Input]) {
    let mut scanner = Scanner { inputs, open: SmallVec::new(), closed: Bracket::Plain, qualifier_end: None };
    for index in 0..scanner.inputs.len() {
        scanner.step(index);
    }
}

impl Scanner<'_> {
    /// The input that stands `distance` before `index`.
    fn before(&self, index: usize, distance: usize) -> Option<&Input> {
        index.checked_sub(distance).map(|earlier| &self.inputs[earlier])
    }

    fn follows(&self, index: usize, kinds: &[Kind]) -> bool {
        self.before(index, 1).is_some_and(|previous| kinds.contains(&previous.kind))
    }

    /// The name that stands directly before `index`, perhaps with array dimensions after it.
    fn name_before(&self, index: usize) -> Option<usize> {
        let previous = self.before(index, 1)?;
        match self.closed {
            Bracket::Index { name, .. } if previous.kind == Kind::RightBracket => name,
            _ => (previous.word == Some(Word::Name)).then_some(index - 1),
        }
    }

    /// Whether a type could end directly before `index`.
    fn follows_type(&self, index: usize) -> bool {
        let is_word = self.before(index, 1).is_some_and(|it| matches!(it.word, Some(Word::Name | Word::Type(_))));
        is_word || self.follows(index, &[Kind::RightBracket])
    }

    fn mark_type(&mut self, name: Option<usize>) {
        if let Some(name) = name.filter(|&name| !self.follows_type(name)) {
            self.inputs[name].role = Role::TypeName;
        }
    }

    fn step(&mut self, index: usize) {
        match self.inputs[index].kind {
            // `shared` and `packed` are keywords elsewhere.
            Kind::Word
                if self.open.last() == Some(&Bracket::Layout)
                    && self.follows(index, &[Kind::LeftParen, Kind::Comma]) =>
            {
                self.inputs[index].role = Role::Identifier;
            }
            Kind::Word if self.inputs[index].word == Some(Word::Name) => {
                self.mark_type(self.name_before(index));
                self.inputs[index].role = Role::Identifier;
            }
            Kind::LeftParen => {
                let bracket = self.parenthesis(index);
                self.open.push(bracket);
            }
            Kind::LeftBracket => {
                let is_empty = self.inputs.get(index + 1).is_some_and(|next| next.kind == Kind::RightBracket);
                let empty = is_empty || self.follows_empty_brackets(index);
                self.open.push(Bracket::Index { name: self.name_before(index), empty });
            }
            Kind::LeftBrace => self.open.push(Bracket::Plain),
            Kind::RightParen | Kind::RightBracket | Kind::RightBrace => {
                self.end_item(index);
                self.closed = self.open.pop().unwrap_or(Bracket::Plain);
                if matches!(self.closed, Bracket::Layout | Bracket::Types) {
                    self.qualifier_end = Some(index);
                }
            }
            Kind::Comma if self.follows(index, &[Kind::LeftParen, Kind::LeftBrace]) => {
                self.inputs[index].role = Role::Illegal;
            }
            Kind::Comma | Kind::Semicolon => self.end_item(index),
            _ => {}
        }
    }

    fn follows_empty_brackets(&self, index: usize) -> bool {
        self.follows(index, &[Kind::RightBracket]) && matches!(self.closed, Bracket::Index { empty: true, .. })
    }

    fn parenthesis(&mut self, index: usize) -> Bracket {
        match self.before(index, 1).and_then(|previous| previous.word) {
            Some(Word::Qualifier(Words::LAYOUT)) => Bracket::Layout,
            Some(Word::Qualifier(Words::SUBROUTINE)) => Bracket::Types,
            Some(Word::Name) if self.follows_type(index - 1) => Bracket::Types,
            _ => {
                if self.follows_empty_brackets(index) {
                    self.mark_type(self.name_before(index));
                }
                Bracket::Plain
            }
        }
    }

    /// A name that stands alone in a declaration is a type: an unnamed parameter, `S;`, or the `x` of `invariant x;`.
    fn end_item(&mut self, index: usize) {
        let Some(name) = self.name_before(index) else { return };
        let follows_word = self.before(name, 1).is_some_and(|it| matches!(it.word, Some(Word::Qualifier(_))));
        let is_qualified = follows_word || self.qualifier_end.is_some_and(|end| end + 1 == name);
        let is_alone = match self.open.last() {
            Some(Bracket::Layout) => false,
            Some(Bracket::Types) => is_qualified || self.follows(name, &[Kind::LeftParen, Kind::Comma]),
            _ => is_qualified || name == 0,
        };
        self.mark_type(is_alone.then_some(name));
    }
}

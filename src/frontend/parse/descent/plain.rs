//! The plainest global declarations, which hold nothing that a local one could not:
//!
//! ```glsl
//! uniform vec4 tint;
//! const float PI = 3.14;
//! vec3 shade(in vec3 normal, Light light) { ... }
//! ```
//!
//! Nearly all of a real shader's declarations are such, and the grammar is slow on each. Their tokens alone tell them
//! from the others, so nothing is read twice. A head with any other shape, or with a syntax error, goes to the grammar.

use glsl_lang::ast::DeclarationData;

use super::Parser;
use crate::frontend::keywords::{Word, Words};
use crate::frontend::parse::Item;
use crate::frontend::token::Kind;
use crate::nir::Type;

impl Parser<'_> {
    /// Reads the global declaration that comes next, if its head is plain.
    pub fn plain_item(&mut self) -> Option<Item> {
        let start = self.next;
        let mut end = self.after_typed_name(start)?;
        let is_function = self.kind_at(end) == Some(Kind::LeftParen);
        if is_function {
            end = self.after_plain_parameters(end + 1)?;
        }
        match (self.kind_at(end)?, is_function) {
            (Kind::Semicolon, _) | (Kind::Assign, false) => self.declaration().map(Item::Declaration),
            (Kind::LeftBrace, true) => match self.declaration_content() {
                Some(DeclarationData::FunctionPrototype(prototype)) => Some(self.definition(start, prototype)),
                _ => unreachable!("the tokens are those of a prototype"),
            },
            _ => None,
        }
    }

    /// The token after some qualifiers of one word, a type and a name, if those start at `index`.
    fn after_typed_name(&self, mut index: usize) -> Option<usize> {
        while let Word::Qualifier(word) = self.word_at(index)?
            && !word.intersects(Words::LAYOUT | Words::SUBROUTINE)
        {
            index += 1;
        }
        let is_typed = matches!(self.word_at(index)?, Word::Type(_) | Word::Name);
        (is_typed && self.word_at(index + 1)? == Word::Name).then_some(index + 2)
    }

    /// The token after the `)` of the parameters that start at `index`, if each is only a typed name.
    fn after_plain_parameters(&self, mut index: usize) -> Option<usize> {
        if self.word_at(index) == Some(Word::Type(Type::VOID)) {
            index += 1;
        } else if self.kind_at(index)? != Kind::RightParen {
            index = self.after_typed_name(index)?;
            while self.kind_at(index)? == Kind::Comma {
                index = self.after_typed_name(index + 1)?;
            }
        }
        (self.kind_at(index)? == Kind::RightParen).then_some(index + 1)
    }
}

//! The plainest declarations, whose type is one word:
//!
//! ```glsl
//! uniform vec4 tint, lights[8];
//! const float PI = 3.14;
//! vec3 shade(in vec3 normal, Light light) { ... }
//! ```
//!
//! Nearly all of a real shader's declarations are such. Their tokens alone tell them from the others, so nothing is read
//! twice. A global one with any other shape, or with a syntax error, goes to the grammar.
//!
//! A declaration's node takes hundreds of bytes, and the general rules copy it at each level. These read the parts
//! first, and then build all the levels at once.

use glsl_lang::ast::{
    ArrayedIdentifierData, Declaration, DeclarationData, FullySpecifiedType, FullySpecifiedTypeData,
    FunctionParameterDeclaration, FunctionParameterDeclarationData, FunctionParameterDeclaratorData,
    FunctionPrototypeData, InitDeclaratorListData, SingleDeclarationData, TypeQualifier,
};

use super::types::named_type;
use super::{Parser, name_at};
use crate::frontend::keywords::{Word, Words};
use crate::frontend::parse::{Item, spanned};
use crate::frontend::token::Kind;
use crate::nir::Type;

/// The qualifiers from `start` on, and the type after them.
#[inline(always)]
fn qualified(start: usize, qualifier: Option<TypeQualifier>, ty: usize) -> FullySpecifiedType {
    spanned(FullySpecifiedTypeData { qualifier, ty: named_type(ty) }, start..ty + 1)
}

impl Parser<'_> {
    /// Reads the global declaration that comes next, if its head is plain.
    pub fn plain_item(&mut self) -> Option<Item> {
        let after_name = self.after_typed_name(self.next)?;
        if self.kind_at(after_name) != Some(Kind::LeftParen) {
            let is_plain =
                matches!(self.kind_at(self.after_plain_declarators(after_name))?, Kind::Semicolon | Kind::Assign);
            return is_plain.then(|| Item::Declaration(self.plain_variable(Box::new)));
        }
        match self.kind_at(self.after_plain_parameters(after_name + 1)?)? {
            Kind::Semicolon => self.declaration().map(Box::new).map(Item::Declaration),
            Kind::LeftBrace => Some(self.plain_function()),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn starts_plain_variable(&self) -> bool {
        self.after_typed_name(self.next).is_some_and(|end| self.kind_at(end) != Some(Kind::LeftParen))
    }

    /// Reads variables that start with a typed name, and gives their node to `place`.
    #[inline(always)]
    pub(super) fn plain_variable<T>(&mut self, place: impl FnOnce(Declaration) -> T) -> T {
        let start = self.next;
        let qualifier = self.qualifiers();
        let ty = self.next;
        self.next += 2;
        let array_specifier = self.dimensions();
        let initializer = self.optional_initializer();
        let end_of_head = self.next;
        let tail = self.later_declarators();
        let end_of_list = self.next;
        self.end_statement();

        let name = Some(name_at(ty + 1));
        let head = SingleDeclarationData { ty: qualified(start, qualifier, ty), name, array_specifier, initializer };
        let list = InitDeclaratorListData { head: spanned(head, start..end_of_head), tail };
        place(self.since(start, DeclarationData::InitDeclaratorList(spanned(list, start..end_of_list))))
    }

    fn plain_function(&mut self) -> Item {
        let start = self.next;
        let qualifier = self.qualifiers();
        let ty = self.next;
        self.next += 2;
        let parameters = match self.word_at(self.next + 2) {
            Some(_) if self.kind_at(self.next + 1) == Some(Kind::Word) => self.plain_parameters(),
            _ => self.parenthesized_list(Self::parameter),
        };
        let prototype =
            FunctionPrototypeData { ty: qualified(start, qualifier, ty), name: name_at(ty + 1), parameters };
        self.definition(start, self.since(start, prototype))
    }

    /// One or more typed names in parentheses.
    fn plain_parameters(&mut self) -> Vec<FunctionParameterDeclaration> {
        let mut parameters = Vec::with_capacity(self.count_ahead(Kind::Comma, |kind| kind == Kind::RightParen) + 1);
        while self.take(Kind::LeftParen) || self.take(Kind::Comma) {
            let start = self.next;
            let qualifier = self.qualifiers();
            let ty = self.next;
            self.next += 2;
            let ident = self.since(ty + 1, ArrayedIdentifierData { ident: name_at(ty + 1), array_spec: None });
            let declarator = self.since(ty, FunctionParameterDeclaratorData { ty: named_type(ty), ident });
            parameters.push(self.since(start, FunctionParameterDeclarationData::Named(qualifier, declarator)));
        }
        self.close(Kind::RightParen);
        parameters
    }

    /// The token after any further names, where each name may have a size of one token.
    fn after_plain_declarators(&self, mut index: usize) -> usize {
        loop {
            if self.kind_at(index) == Some(Kind::LeftBracket)
                && (self.kind_at(index + 1) == Some(Kind::Number) || self.word_at(index + 1) == Some(Word::Name))
                && self.kind_at(index + 2) == Some(Kind::RightBracket)
            {
                index += 3;
            }
            if self.kind_at(index) != Some(Kind::Comma) || self.word_at(index + 1) != Some(Word::Name) {
                return index;
            }
            index += 2;
        }
    }

    /// The token after some qualifiers of one word, a type and a name, if those start at `index`.
    #[inline]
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

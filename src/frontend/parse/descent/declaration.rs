//! Declarations inside a function. Those that only the global scope allows are read too, and the checker says so.

use glsl_lang::ast::{
    ArrayedIdentifier, ArrayedIdentifierData, BlockData, Declaration, DeclarationData, FullySpecifiedType,
    FunctionParameterDeclaration, FunctionParameterDeclarationData, FunctionParameterDeclaratorData,
    FunctionPrototypeData, Identifier, InitDeclaratorListData, Initializer, InitializerData, PrecisionQualifierData,
    SingleDeclarationData, SingleDeclarationNoType, SingleDeclarationNoTypeData, TypeQualifier,
};

use super::Parser;
use crate::frontend::keywords::{Control, Word, Words};
use crate::frontend::parse::error::Problem;
use crate::frontend::token::Kind;

impl Parser<'_> {
    /// Whether a declaration comes next, and not an expression.
    #[inline]
    pub fn starts_declaration(&self) -> bool {
        match self.peek_word() {
            Some(Word::Qualifier(_) | Word::Control(Control::Struct | Control::Precision)) => true,
            Some(Word::Type(_)) => self.kind_at(self.after_dimensions(self.next + 1)) != Some(Kind::LeftParen),
            Some(Word::Unsigned) => self.kind_at(self.after_dimensions(self.next + 2)) != Some(Kind::LeftParen),
            Some(Word::Name) => self.word_at(self.after_dimensions(self.next + 1)) == Some(Word::Name),
            _ => false,
        }
    }

    /// The first token from `index` on that is not in square brackets.
    #[inline]
    fn after_dimensions(&self, mut index: usize) -> usize {
        let mut depth = 0;
        loop {
            match self.kind_at(index) {
                Some(Kind::LeftBracket) => depth += 1,
                Some(Kind::RightBracket) if depth > 0 => depth -= 1,
                None | Some(Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace) => return index,
                _ if depth == 0 => return index,
                _ => {}
            }
            index += 1;
        }
    }

    /// A declaration with its `;`. There is none if it lacks even its type.
    pub(super) fn declaration(&mut self) -> Option<Declaration> {
        let start = self.next;
        let content = self.declaration_content();
        // The block around it decides what a body after a prototype means.
        let has_body = matches!(content, Some(DeclarationData::FunctionPrototype(_)))
            && self.peek() == Some(Kind::LeftBrace)
            && matches!(self.tokens[start - 1].kind, Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace);
        if !has_body {
            self.end_statement();
        }
        Some(self.since(start, content?))
    }

    fn declaration_content(&mut self) -> Option<DeclarationData> {
        if self.peek_word() == Some(Word::Control(Control::Precision)) {
            return self.default_precision();
        }
        let start = self.next;
        let qualifier = match self.qualifiers() {
            Some(qualifier) if self.peek() == Some(Kind::Semicolon) => {
                return Some(DeclarationData::TypeOnly(qualifier));
            }
            Some(qualifier)
                if self.peek_word() == Some(Word::Name) && self.kind_at(self.next + 1) == Some(Kind::LeftBrace) =>
            {
                return self.interface_block(start, qualifier);
            }
            qualifier => qualifier,
        };
        let ty = self.qualified_type(start, qualifier)?;
        Some(match self.identifier() {
            Some(name) if self.peek() == Some(Kind::LeftParen) => self.prototype(start, ty, name),
            name => self.declarators(start, ty, name),
        })
    }

    fn default_precision(&mut self) -> Option<DeclarationData> {
        self.next += 1;
        if !matches!(self.peek_word(), Some(Word::Qualifier(word)) if Words::PRECISION.contains(word)) {
            self.error(Problem::Unexpected);
            return None;
        }
        let precision = self.leaf(PrecisionQualifierData::High);
        Some(DeclarationData::Precision(precision, self.expect_type()?))
    }

    fn interface_block(&mut self, start: usize, qualifier: TypeQualifier) -> Option<DeclarationData> {
        let name = self.identifier()?;
        let fields = self.members();
        let identifier = self.arrayed_identifier();
        Some(DeclarationData::Block(self.since(start, BlockData { qualifier, name, fields, identifier })))
    }

    fn prototype(&mut self, start: usize, ty: FullySpecifiedType, name: Identifier) -> DeclarationData {
        let parameters = self.parenthesized_list(Self::parameter);
        DeclarationData::FunctionPrototype(self.since(start, FunctionPrototypeData { ty, name, parameters }))
    }

    pub(super) fn parameter(&mut self) -> Option<FunctionParameterDeclaration> {
        let start = self.next;
        let qualifier = self.qualifiers();
        let type_start = self.next;
        let Some(ty) = self.expect_type() else {
            self.discard_all(qualifier);
            return None;
        };
        let parameter = match self.arrayed_identifier() {
            Some(ident) => {
                let declarator = self.since(type_start, FunctionParameterDeclaratorData { ty, ident });
                FunctionParameterDeclarationData::Named(qualifier, declarator)
            }
            None => FunctionParameterDeclarationData::Unnamed(qualifier, ty),
        };
        Some(self.since(start, parameter))
    }

    /// The items, with commas between them, in the parentheses that come next.
    pub(super) fn parenthesized_list<T>(&mut self, item: fn(&mut Self) -> Option<T>) -> Vec<T> {
        let mut items = Vec::new();
        self.expect(Kind::LeftParen);
        if !self.take(Kind::RightParen) {
            items.reserve_exact(self.count_ahead(Kind::Comma, |kind| kind == Kind::RightParen) + 1);
            items.extend(self.nested(item));
            while self.take(Kind::Comma) {
                items.extend(self.nested(item));
            }
            self.close(Kind::RightParen);
        }
        items
    }

    fn declarators(&mut self, start: usize, ty: FullySpecifiedType, name: Option<Identifier>) -> DeclarationData {
        let mut head = SingleDeclarationData { ty, name, array_specifier: None, initializer: None };
        if head.name.is_some() {
            head.array_specifier = self.dimensions();
            head.initializer = self.optional_initializer();
        } else if !matches!(self.peek(), Some(Kind::Comma | Kind::Semicolon)) {
            self.error(Problem::ExpectedName);
        }
        let head = self.since(start, head);
        let tail = self.later_declarators();
        DeclarationData::InitDeclaratorList(self.since(start, InitDeclaratorListData { head, tail }))
    }

    #[inline]
    pub(super) fn later_declarators(&mut self) -> Vec<SingleDeclarationNoType> {
        let mut tail = Vec::new();
        while self.take(Kind::Comma) {
            let start = self.next;
            let Some(ident) = self.arrayed_identifier() else {
                self.error(Problem::ExpectedName);
                break;
            };
            let initializer = self.optional_initializer();
            tail.push(self.since(start, SingleDeclarationNoTypeData { ident, initializer }));
        }
        tail
    }

    /// Takes a name and its dimensions, if a name comes next.
    pub(super) fn arrayed_identifier(&mut self) -> Option<ArrayedIdentifier> {
        let start = self.next;
        let ident = self.identifier()?;
        let array_spec = self.dimensions();
        Some(self.since(start, ArrayedIdentifierData { ident, array_spec }))
    }

    #[inline]
    pub(super) fn optional_initializer(&mut self) -> Option<Initializer> {
        self.take(Kind::Assign).then(|| self.initializer())
    }

    pub fn initializer(&mut self) -> Initializer {
        self.node(|this| match this.take(Kind::LeftBrace) {
            true => InitializerData::List(this.nested(Self::initializer_list)),
            false => InitializerData::Simple(this.assignment()),
        })
    }

    /// The items after a `{`, and its `}`. The last may have a comma after it.
    fn initializer_list(&mut self) -> Vec<Initializer> {
        let mut items = Vec::new();
        while !self.take(Kind::RightBrace) {
            items.push(self.initializer());
            if !self.take(Kind::Comma) {
                self.close(Kind::RightBrace);
                break;
            }
        }
        items
    }
}

//! Qualifiers, type specifiers and the members of structures.

use glsl_lang::ast::{
    ArraySpecifier, ArraySpecifierData, ArraySpecifierDimension, ArraySpecifierDimensionData, Expr, ExprData,
    FullySpecifiedType, FullySpecifiedTypeData, IdentifierData, LayoutQualifierData, LayoutQualifierSpec,
    LayoutQualifierSpecData, PrecisionQualifierData, StorageQualifierData, StructFieldSpecifier,
    StructFieldSpecifierData, StructSpecifierData, TypeName, TypeNameData, TypeQualifier, TypeQualifierData,
    TypeQualifierSpec, TypeQualifierSpecData, TypeSpecifier, TypeSpecifierData, TypeSpecifierNonArray,
    TypeSpecifierNonArrayData,
};
use lang_util::SmolStr;

use super::Parser;
use crate::frontend::keywords::{Control, Word, Words};
use crate::frontend::parse::error::Problem;
use crate::frontend::parse::{at, spanned};
use crate::frontend::token::Kind;
use crate::nir::Type;

/// The type that one token names.
#[inline(always)]
pub(super) fn named_type(token: usize) -> TypeSpecifier {
    let name = spanned(TypeNameData(SmolStr::default()), token..token + 1);
    let ty = spanned(TypeSpecifierNonArrayData::TypeName(name), token..token + 1);
    spanned(TypeSpecifierData { ty, array_specifier: None }, token..token + 1)
}

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn qualifiers(&mut self) -> Option<TypeQualifier> {
        matches!(self.peek_word()?, Word::Qualifier(_)).then(|| self.some_qualifiers())
    }

    fn some_qualifiers(&mut self) -> TypeQualifier {
        let start = self.next;
        let mut qualifiers = Vec::with_capacity(1);
        while let Some(Word::Qualifier(word)) = self.peek_word() {
            qualifiers.push(self.qualifier(word));
        }
        self.since(start, TypeQualifierData { qualifiers })
    }

    fn qualifier(&mut self, word: Words) -> TypeQualifierSpec {
        let start = self.next;
        self.next += 1;
        let storage = match word {
            _ if Words::PRECISION.contains(word) => {
                return self.since(start, PrecisionQualifierData::High).map_spanned(TypeQualifierSpecData::Precision);
            }
            Words::LAYOUT => {
                let ids = self.parenthesized_list(Self::layout_item);
                return self.since(start, LayoutQualifierData { ids }).map_spanned(TypeQualifierSpecData::Layout);
            }
            Words::SUBROUTINE if self.peek() == Some(Kind::LeftParen) => {
                StorageQualifierData::Subroutine(self.parenthesized_list(Self::expect_type))
            }
            Words::SUBROUTINE => StorageQualifierData::Subroutine(Vec::new()),
            _ => StorageQualifierData::Const,
        };
        self.since(start, storage).map_spanned(TypeQualifierSpecData::Storage)
    }

    fn layout_item(&mut self) -> Option<LayoutQualifierSpec> {
        let start = self.next;
        // `shared` and `packed` are keywords elsewhere.
        let name = match self.peek() {
            Some(Kind::Word) => self.leaf(IdentifierData(SmolStr::default())),
            _ => self.expect_identifier()?,
        };
        let value = self.take(Kind::Assign).then(|| self.conditional());
        Some(self.since(start, LayoutQualifierSpecData::Identifier(name, value)))
    }

    /// The type after the qualifiers that began at `start`.
    pub(super) fn qualified_type(
        &mut self,
        start: usize,
        qualifier: Option<TypeQualifier>,
    ) -> Option<FullySpecifiedType> {
        let Some(ty) = self.expect_type() else {
            self.discard_all(qualifier);
            return None;
        };
        Some(self.since(start, FullySpecifiedTypeData { qualifier, ty }))
    }

    #[inline(always)]
    pub(super) fn expect_type(&mut self) -> Option<TypeSpecifier> {
        let ty = self.type_specifier();
        if ty.is_none() {
            self.error(Problem::ExpectedType);
        }
        ty
    }

    /// Takes a type and its dimensions, if one comes next. Any name counts as a type.
    #[inline(always)]
    pub(super) fn type_specifier(&mut self) -> Option<TypeSpecifier> {
        // Nearly every type is one word, and this builds its node in the caller's.
        if matches!(self.peek_word()?, Word::Type(_) | Word::Name)
            && self.kind_at(self.next + 1) != Some(Kind::LeftBracket)
        {
            self.next += 1;
            return Some(named_type(self.next - 1));
        }
        self.longer_type()
    }

    fn longer_type(&mut self) -> Option<TypeSpecifier> {
        let start = self.next;
        let ty = match self.peek_word()? {
            Word::Type(_) | Word::Name => self.type_name(1).map_spanned(TypeSpecifierNonArrayData::TypeName),
            Word::Unsigned if self.word_at(start + 1) == Some(Word::Type(Type::INT)) => {
                self.type_name(2).map_spanned(TypeSpecifierNonArrayData::TypeName)
            }
            Word::Control(Control::Struct) => self.structure(),
            _ => return None,
        };
        let array_specifier = self.dimensions();
        Some(self.since(start, TypeSpecifierData { ty, array_specifier }))
    }

    fn type_name(&mut self, words: usize) -> TypeName {
        self.next += words;
        self.since(self.next - words, TypeNameData(SmolStr::default()))
    }

    fn structure(&mut self) -> TypeSpecifierNonArray {
        let start = self.next;
        self.next += 1;
        let name = (self.peek_word() == Some(Word::Name)).then(|| self.type_name(1));
        let fields = self.members();
        self.since(start, StructSpecifierData { name, fields }).map_spanned(TypeSpecifierNonArrayData::Struct)
    }

    /// The members between the braces of a structure or a block.
    pub(super) fn members(&mut self) -> Vec<StructFieldSpecifier> {
        let mut members = Vec::new();
        if !self.take(Kind::LeftBrace) {
            self.error(Problem::Expected(Kind::LeftBrace));
            return members;
        }
        while !self.take(Kind::RightBrace) {
            let start = self.next;
            members.extend(self.nested(Self::member_line));
            if self.next == start {
                break;
            }
        }
        members
    }

    fn member_line(&mut self) -> Option<StructFieldSpecifier> {
        let start = self.next;
        let qualifier = self.qualifiers();
        let Some(ty) = self.expect_type() else {
            self.discard_all(qualifier);
            self.end_statement();
            return None;
        };
        let mut identifiers = Vec::from_iter(self.arrayed_identifier());
        while !identifiers.is_empty() && self.take(Kind::Comma) {
            match self.arrayed_identifier() {
                Some(name) => identifiers.push(name),
                None => self.error(Problem::ExpectedName),
            }
        }
        self.end_statement();
        Some(self.since(start, StructFieldSpecifierData { qualifier, ty, identifiers }))
    }

    #[inline(always)]
    pub(super) fn dimensions(&mut self) -> Option<ArraySpecifier> {
        (self.peek()? == Kind::LeftBracket).then(|| self.dimensions_after(self.next, Vec::new()))
    }

    /// Adds the dimensions that come next to those that began at `start`.
    fn dimensions_after(&mut self, start: usize, mut dimensions: Vec<ArraySpecifierDimension>) -> ArraySpecifier {
        while self.peek() == Some(Kind::LeftBracket) {
            dimensions.push(self.node(Self::dimension));
        }
        self.since(start, ArraySpecifierData { dimensions })
    }

    fn dimension(&mut self) -> ArraySpecifierDimensionData {
        self.next += 1;
        if self.take(Kind::RightBracket) {
            return ArraySpecifierDimensionData::Unsized;
        }
        let length = self.nested(Self::conditional);
        self.close(Kind::RightBracket);
        ArraySpecifierDimensionData::ExplicitlySized(length)
    }

    /// Reads `S` or `S[2]` again as a type, where the `[]` after it shows that it is no expression.
    /// Gives any other expression back.
    pub(super) fn array_type(&mut self, start: usize, mut expression: Box<Expr>) -> Result<TypeSpecifier, Box<Expr>> {
        let mut root = &expression;
        while let ExprData::Bracket(base, _) = &root.content {
            root = base;
        }
        if !matches!(root.content, ExprData::Variable(_)) || at(root).start as usize != start {
            return Err(expression);
        }
        let mut dimensions = Vec::new();
        while let end = at(&expression).end
            && let ExprData::Bracket(base, length) = expression.content
        {
            let dimension = ArraySpecifierDimensionData::ExplicitlySized(length);
            dimensions.push(spanned(dimension, at(&base).end as usize..end as usize));
            expression = base;
        }
        dimensions.reverse();
        let name = spanned(TypeNameData(SmolStr::default()), start..start + 1);
        let ty = name.map_spanned(TypeSpecifierNonArrayData::TypeName);
        let array_specifier = Some(self.dimensions_after(start + 1, dimensions));
        Ok(self.since(start, TypeSpecifierData { ty, array_specifier }))
    }
}

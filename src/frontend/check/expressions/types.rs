//! The names of types, and array dimensions. They are here since constructors name types, and dimensions are expressions.

use glsl_lang::ast::{self, ArraySpecifierDimensionData, ExprData, TypeSpecifierNonArrayData};

use super::Expressions;
use super::call::indexed_name;
use crate::diagnostics::codes;
use crate::frontend::analysis::{DeclarationKind, Key};
use crate::frontend::check::context::Described;
use crate::frontend::check::names::Entity;
use crate::frontend::check::type_rules;
use crate::frontend::keywords::{self, Word};
use crate::frontend::language as feature;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Dim, Type};
use crate::target::Extension;

impl Expressions<'_, '_> {
    pub fn named_type(&mut self, name: TokenRange) -> Checked<Type> {
        match self.cx.word(name) {
            Word::Type(ty) => {
                let is_rectangle = ty.as_sampler().is_some_and(|it| it.dim == Dim::Rect && it.texel.is_float());
                if is_rectangle && !self.cx.has(keywords::RECTANGLES) {
                    self.rectangle_without_extension(ty, name)?;
                }
                Ok(ty)
            }
            Word::Unsigned => Ok(Type::UINT),
            _ => match self.lookup(name) {
                Some(Entity::Type(ty)) => {
                    self.cx.record_reference(name, Described::typed(Key::Type(ty), DeclarationKind::Type, ty, None));
                    Ok(ty)
                }
                Some(Entity::Poisoned(reported, spelled_at)) => {
                    self.cx.record_poisoned_reference(name, Key::Spelled(spelled_at));
                    Err(reported)
                }
                Some(_) => bail!(self.cx, UNDECLARED, name, "`{}` is not a type", self.cx.name(name)),
                None => Err(self.names.undeclared(self.cx, name, "type")),
            },
        }
    }

    pub(super) fn constructed_type(&mut self, specifier: &ast::TypeSpecifier) -> Checked<Type> {
        if let TypeSpecifierNonArrayData::Struct(_) = specifier.ty.content {
            bail!(self.cx, SYNTAX, at(specifier), "a constructor cannot define its structure");
        }
        let base = self.named_type(at(&specifier.ty))?;
        self.with_type_dimensions(base, specifier)
    }

    /// Drivers start each shader with `ARB_texture_rectangle` enabled, but a directive can turn it off.
    fn rectangle_without_extension(&mut self, ty: Type, name: TokenRange) -> Checked<()> {
        let cx = &mut *self.cx;
        if cx.unit.disabled.contains(Extension::ARB_texture_rectangle) {
            return Err(cx.unavailable(keywords::RECTANGLES, name, &cx.show(ty)));
        }
        let message = format!("{} needs `#extension GL_ARB_texture_rectangle` in {}", cx.show(ty), cx.version());
        cx.leniency(codes::RECTANGLE_WITHOUT_EXTENSION, name, message);
        Ok(())
    }

    /// The type that `S` or `S[2]` names, if `S` is one. The parser takes both for expressions.
    pub(super) fn type_expression(&mut self, expression: &ast::Expr) -> Option<Checked<Type>> {
        let name = indexed_name(expression)?;
        let Entity::Type(_) = self.lookup(name)? else { return None };
        let mut ty = self.named_type(name);
        // The last dimension is the innermost.
        let mut rest = expression;
        while let ExprData::Bracket(base, length) = &rest.content {
            ty = ty.and_then(|element| self.array_of(element, Some(length), at(expression)));
            rest = base;
        }
        Some(ty)
    }

    /// `base` inside the dimensions that stand after it in a type specifier.
    #[inline]
    pub fn with_type_dimensions(&mut self, base: Type, specifier: &ast::TypeSpecifier) -> Checked<Type> {
        let Some(dimensions) = &specifier.array_specifier else { return Ok(base) };
        let needed = feature::since(120, 100, &[Extension::ARB_arrays_of_arrays]);
        self.cx.require(needed, at(dimensions), "array dimensions after a type")?;
        self.with_dimensions(base, Some(dimensions))
    }

    /// `base` inside the dimensions, of which the first is the outermost.
    #[inline]
    pub fn with_dimensions(&mut self, base: Type, dimensions: Option<&ast::ArraySpecifier>) -> Checked<Type> {
        let Some(dimensions) = dimensions else { return Ok(base) };
        let mut ty = base;
        for dimension in dimensions.dimensions.iter().rev() {
            let length = match &dimension.content {
                ArraySpecifierDimensionData::Unsized => None,
                ArraySpecifierDimensionData::ExplicitlySized(length) => Some(&**length),
            };
            ty = self.array_of(ty, length, at(dimension))?;
        }
        Ok(ty)
    }

    fn array_of(&mut self, element: Type, length: Option<&ast::Expr>, here: TokenRange) -> Checked<Type> {
        if element == Type::VOID {
            bail!(self.cx, INVALID_TYPE, here, "there are no arrays of `void`");
        }
        if self.cx.types.as_array(element).is_some() {
            self.cx.require(feature::ARRAYS_OF_ARRAYS, here, "arrays of arrays")?;
        }
        let length = length.map(|length| self.array_length(length, here)).transpose()?;
        let ty = self.cx.types.array(element, length);
        type_rules::check_depth(self.cx, ty, here)?;
        Ok(ty)
    }

    fn array_length(&mut self, expression: &ast::Expr, here: TokenRange) -> Checked<u32> {
        let sequences = self.evaluation.sequences;
        let length = self.constant_integer(expression, "an array's size")?;
        if self.evaluation.sequences != sequences && self.cx.has(feature::V120) {
            bail!(self.cx, NOT_CONSTANT, here, "an array's size cannot use the operator `,`");
        }
        if !(1..=i32::MAX.into()).contains(&length) {
            bail!(self.cx, ARRAY_SIZE, here, "an array cannot have the size {length}");
        }
        Ok(length as u32)
    }
}

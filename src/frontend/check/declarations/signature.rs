//! What a prototype says: a function's result and its parameters.

use glsl_lang::ast::{self, FunctionParameterDeclarationData, TypeSpecifierNonArrayData};
use smallvec::SmallVec;

use super::Declarations;
use super::qualifier::QualifierList;
use crate::frontend::check::context::Context;
use crate::frontend::check::functions::{Formal, Prototype};
use crate::frontend::check::{handles, type_rules};
use crate::frontend::keywords::Words;
use crate::frontend::language::since;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::interface::{Direction, Parameter};
use crate::nir::{Contents, Type};

pub struct FunctionHeader {
    pub name: TokenRange,
    pub prototype: Prototype,
    /// The qualifiers before the result's type.
    pub qualifiers: QualifierList,
    /// The name of each parameter that has one.
    pub parameter_names: SmallVec<[Option<TokenRange>; 6]>,
}

/// The parts of a parameter's declaration.
pub fn parameter_parts(
    node: &ast::FunctionParameterDeclaration,
) -> (Option<&ast::TypeQualifier>, &ast::TypeSpecifier, Option<&ast::ArrayedIdentifier>) {
    match &node.content {
        FunctionParameterDeclarationData::Named(qualifier, named) => {
            (qualifier.as_ref(), &named.ty, Some(&named.ident))
        }
        FunctionParameterDeclarationData::Unnamed(qualifier, specifier) => (qualifier.as_ref(), specifier, None),
    }
}

impl Declarations<'_, '_> {
    pub(super) fn function_header(&mut self, node: &ast::FunctionPrototype) -> Checked<FunctionHeader> {
        let name = at(&node.name);
        let specifier = at(&node.ty.ty);
        let qualifiers = self.qualifiers(node.ty.qualifier.as_ref(), &node.ty.ty)?;
        let mut allowed = Words::PRECISION | Words::PRECISE | Words::SUBROUTINE;
        // A subroutine may state its index.
        allowed.set(Words::LAYOUT, !qualifiers.subroutine_types.is_empty());
        qualifiers.allow_only(self.cx, allowed, "a return type")?;
        if matches!(node.ty.ty.ty.content, TypeSpecifierNonArrayData::Struct(_)) {
            self.cx.require(since(110, 300, &[]), specifier, "definitions of structures in return types")?;
        }
        let result = self.type_specifier(&node.ty.ty)?;
        let precision = self.precision_of(&qualifiers, result, specifier)?;
        type_rules::check_whole_use(self.cx, result, specifier, "functions that return arrays")?;
        if handles::is_opaque(self.cx, result) {
            bail!(self.cx, OPAQUE, specifier, "a function cannot return an opaque value");
        }

        let mut formals = SmallVec::<[Formal; 8]>::new();
        let mut parameter_names = SmallVec::new();
        for parameter in &node.parameters {
            if let Some(formal) = self.formal(parameter, node.parameters.len() == 1)? {
                let (_, _, declarator) = parameter_parts(parameter);
                formals.push(formal);
                parameter_names.push(declarator.map(|named| at(&named.ident)));
            }
        }
        if self.cx.name(name) == "main" && (result != Type::VOID || !formals.is_empty()) {
            bail!(self.cx, FUNCTION_DECLARATION, name, "`main` must be `void main()`");
        }
        let precise = qualifiers.words.contains(Words::PRECISE);
        let prototype = Prototype { formals: formals.as_slice().into(), result, precise, precision };
        Ok(FunctionHeader { name, prototype, qualifiers, parameter_names })
    }

    /// A parameter, or nothing for the `void` of an empty list.
    pub(super) fn formal(
        &mut self,
        node: &ast::FunctionParameterDeclaration,
        is_alone: bool,
    ) -> Checked<Option<Formal>> {
        let here = at(node);
        let (qualifier, specifier, declarator) = parameter_parts(node);
        let list = self.qualifiers(qualifier, specifier)?;
        let allowed = Words::CONST | Words::DIRECTION | Words::PRECISION | Words::PRECISE | Words::MEMORY;
        list.allow_only(self.cx, allowed, "a parameter")?;
        let base = self.type_specifier(specifier)?;
        let ty = self.expressions().with_dimensions(base, declarator.and_then(|named| named.array_spec.as_ref()))?;
        if ty == Type::VOID {
            if is_alone && declarator.is_none() && qualifier.is_none() {
                return Ok(None);
            }
            bail!(self.cx, INVALID_TYPE, here, "a parameter cannot be `void`");
        }
        let direction = match list.words & Words::DIRECTION {
            Words::OUT => Direction::Out,
            Words::INOUT => Direction::InOut,
            _ => Direction::In,
        };
        let parameter = Parameter { ty, direction };
        let is_const = list.words.contains(Words::CONST);
        check_parameter(self.cx, parameter, is_const, here)?;
        Ok(Some(Formal {
            parameter,
            is_const,
            precise: list.words.contains(Words::PRECISE),
            access: list.image_access(self.cx, ty)?,
            precision: self.precision_of(&list, ty, here)?,
        }))
    }
}

fn check_parameter(cx: &mut Context<'_>, parameter: Parameter, is_const: bool, at: TokenRange) -> Checked<()> {
    let ty = parameter.ty;
    if cx.types.contains(ty, Contents::UNSIZED) {
        bail!(cx, UNSIZED_ARRAY, at, "an array parameter needs a size");
    }
    if parameter.direction != Direction::In {
        if is_const {
            bail!(cx, QUALIFIER, at, "an `out` or `inout` parameter cannot be `const`");
        }
        if handles::is_opaque(cx, ty) {
            bail!(cx, OPAQUE, at, "an `out` or `inout` parameter cannot be opaque");
        }
        if cx.types.as_array(ty).is_some() {
            cx.require(since(120, 100, &[]), at, "arrays as `out` parameters")?;
        }
    }
    type_rules::check_size(cx, ty, at)
}

//! Precision qualifiers and their defaults.

use glsl_lang::ast;

use super::Declarations;
use super::qualifier::QualifierList;
use crate::frontend::keywords::Word;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Precision, Scalar, Type, Types};

/// The type whose default precision applies to `ty`, if that can have a precision.
fn default_key(types: &Types, ty: Type) -> Option<Type> {
    let ty = types.innermost(ty);
    match ty.numeric().map(|shape| shape.scalar) {
        Some(Scalar::Float) => Some(Type::FLOAT),
        Some(Scalar::Int | Scalar::Uint) => Some(Type::INT),
        _ => (ty == Type::ATOMIC_UINT || ty.as_sampler().or(ty.as_image()).is_some()).then_some(ty),
    }
}

impl Declarations<'_, '_> {
    /// `precision highp float;`
    pub(super) fn default_precision(&mut self, keyword: TokenRange, specifier: &ast::TypeSpecifier) -> Checked<()> {
        let ty = self.type_specifier(specifier)?;
        if default_key(&self.cx.types, ty) != Some(ty) {
            bail!(self.cx, PRECISION, at(specifier), "only `float`, `int` and opaque types have a default precision");
        }
        let Word::Qualifier(words) = self.cx.word(keyword) else { unreachable!("a precision is a qualifier") };
        let stated = QualifierList { words, ..QualifierList::empty(keyword) };
        if let Some(precision) = self.precision_of(&stated, ty, keyword)? {
            self.names.scopes.set_default_precision(ty, precision);
        }
        Ok(())
    }

    /// The precision of a declaration, stated or default. Desktop GLSL ignores it.
    #[inline]
    pub(super) fn precision_of(
        &mut self,
        list: &QualifierList,
        ty: Type,
        at: TokenRange,
    ) -> Checked<Option<Precision>> {
        let cx = &mut *self.cx;
        let stated = list.precision();
        if stated.is_none() && !cx.is_es() {
            return Ok(None);
        }
        let key = match default_key(&cx.types, ty) {
            None if stated.is_some() => bail!(cx, PRECISION, list.at, "{} cannot have a precision", cx.show(ty)),
            Some(key) if cx.is_es() => key,
            _ => return Ok(None),
        };
        let Some(precision) = stated.or_else(|| self.names.scopes.default_precision(key)) else {
            // One line would mend every declaration of this type, so the rest go on as if it were there.
            self.names.scopes.set_global_default_precision(key, Precision::High);
            if !cx.may_lack_declarations(at) {
                error!(cx, PRECISION, at, "{} has no default precision here", cx.show(key));
                cx.reporter.help(|| Some(format!("add `precision mediump {};` before it", cx.types.display(key))));
            }
            return Ok(Some(Precision::High));
        };
        if key == Type::ATOMIC_UINT && precision != Precision::High {
            bail!(cx, PRECISION, at, "an atomic counter must be `highp`");
        }
        Ok(Some(precision))
    }
}

//! The rules of `EXT_YUV_target`: its type of colour standards, and its output.

use super::context::Context;
use super::names::{Binding, Entity, Names, Role, Storage};
use crate::diagnostics::codes;
use crate::frontend::builtins::yuv::{STANDARD_TYPE, standard_named, standard_type};
use crate::frontend::keywords::is_yuv_word;
use crate::frontend::language::YUV_TARGET;
use crate::frontend::report::{Checked, Reporter};
use crate::frontend::token::TokenRange;
use crate::nir::interface::Declaration;
use crate::nir::{Builtin, Mode, Type, TypeKind, Types};

/// Whether a name is one of the extension's keywords, which the parser takes for names.
#[inline]
pub fn is_keyword(cx: &Context<'_>, name: TokenRange) -> bool {
    cx.has(YUV_TARGET) && is_yuv_word(cx.name(name))
}

/// The type or the constant that such a keyword means.
pub fn predeclare(cx: &mut Context<'_>, names: &mut Names, name: TokenRange) -> Entity {
    let ty = standard_type(&mut cx.types);
    let Some(value) = standard_named(cx.name(name)) else { return Entity::Type(ty) };
    Entity::Variable(names.bind(Binding::new(ty, Storage::Constant([value].into()), cx.span(name), Role::Local)))
}

#[inline]
pub fn check_name(cx: &mut Context<'_>, name: TokenRange) -> Checked<()> {
    if is_keyword(cx, name) {
        bail!(cx, RESERVED_NAME, name, "`{}` is a keyword of `GL_EXT_YUV_target`", cx.name(name));
    }
    Ok(())
}

fn is_standard(types: &Types, ty: Type) -> bool {
    types.as_struct(ty).is_some_and(|structure| structure.name == STANDARD_TYPE)
}

fn holds_standard(types: &Types, ty: Type) -> bool {
    match types.kind(types.innermost(ty)) {
        TypeKind::Struct(structure) if structure.name == STANDARD_TYPE => true,
        TypeKind::Struct(structure) => structure.fields.iter().any(|field| holds_standard(types, field.ty)),
        _ => false,
    }
}

/// Refuses a standard, where an aggregate that holds one is fine.
#[inline]
pub fn check_is_no_standard(cx: &mut Context<'_>, ty: Type, at: TokenRange) -> Checked<()> {
    if cx.has(YUV_TARGET) && is_standard(&cx.types, ty) { refuse_standard(cx, at) } else { Ok(()) }
}

/// Refuses a standard anywhere in a type.
#[inline]
pub fn check_holds_no_standard(cx: &mut Context<'_>, ty: Type, at: TokenRange) -> Checked<()> {
    if cx.has(YUV_TARGET) && holds_standard(&cx.types, ty) { refuse_standard(cx, at) } else { Ok(()) }
}

#[cold]
fn refuse_standard(cx: &mut Context<'_>, at: TokenRange) -> Checked<()> {
    bail!(cx, OPERAND_TYPE, at, "a `yuvCscStandardEXT` can only be assigned, and passed to a function")
}

/// Checks that a fragment shader with a `yuv` output has no other colour, and writes no depth.
pub fn check_outputs(reporter: &mut Reporter, declarations: &[Declaration]) {
    let Some(yuv) = declarations.iter().find(|it| it.qualifiers.yuv) else { return };
    for other in declarations.iter().filter(|it| it.mode == Mode::Output && it.name != yuv.name) {
        let at = match (other.builtin, other.usage.written) {
            (None, _) => other.span,
            (Some(Builtin::FragDepth), Some(write)) => write,
            _ => continue,
        };
        reporter.error(codes::MIXED_OUTPUTS, at, format!("a shader with a `yuv` output cannot have `{}`", other.name));
        reporter.note(yuv.span, "the `yuv` output");
    }
}

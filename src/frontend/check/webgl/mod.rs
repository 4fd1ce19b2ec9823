//! What WebGL forbids and allows beyond GLSL ES. Each check passes at once on any other target.

mod appendix_a;
mod initializers;

pub use self::appendix_a::{check_index, check_loop};
pub use self::initializers::{check_global_initializer, relaxes_global_initializers};
use super::context::Context;
use super::names::{Entity, Names};
use crate::frontend::report::Checked;
use crate::frontend::token::{Kind, TokenRange};
use crate::nir::{Constant, Contents, Packing, Type, Types};
use crate::target::{Limit, WebGl};

/// WebGL 1's rules for GLSL ES 1.00 hold in WebGL 2 as well.
fn has_rules_of_es_100(cx: &Context<'_>) -> bool {
    cx.target.is_webgl() && cx.version().number == 100
}

/// What the shader has declared a token to be. A member's name, a type's keyword and a built-in function are nothing.
fn entity_at(cx: &Context<'_>, names: &Names, index: u32) -> Option<Entity> {
    let is_name = cx.kind_at(index) == Some(Kind::Word) && cx.kind_at(index - 1) != Some(Kind::Dot);
    is_name.then(|| names.scopes.get(cx.symbol(TokenRange::one(index)))).flatten()
}

pub fn check_name(cx: &mut Context<'_>, name: TokenRange) -> Checked<()> {
    let text = cx.name(name);
    if cx.target.is_webgl() && (text.starts_with("webgl_") || text.starts_with("_webgl_")) {
        bail!(cx, WEBGL, name, "WebGL reserves the name `{text}`");
    }
    Ok(())
}

/// Checks the type of a structure's member.
pub fn check_member(cx: &mut Context<'_>, ty: Type, name: TokenRange) -> Checked<()> {
    if cx.target.is_webgl() && structure_depth(&cx.types, ty) >= 4 {
        bail!(cx, WEBGL, name, "WebGL nests structures at most 4 deep");
    }
    Ok(())
}

fn structure_depth(types: &Types, ty: Type) -> u32 {
    let Some(structure) = types.as_struct(types.innermost(ty)) else { return 0 };
    1 + structure.fields.iter().map(|field| structure_depth(types, field.ty)).fold(0, u32::max)
}

/// Checks an operand of `?:` or `,`.
pub fn check_operand(cx: &mut Context<'_>, ty: Type, operator: &str, at: TokenRange) -> Checked<()> {
    if cx.target.webgl() == Some(WebGl::Two) && (ty == Type::VOID || cx.types.contains(ty, Contents::ARRAY)) {
        bail!(cx, WEBGL, at, "in WebGL 2 the operator `{operator}` cannot take {}", cx.show(ty));
    }
    Ok(())
}

/// The packing of a block that states none.
pub fn default_packing(cx: &Context<'_>) -> Packing {
    if cx.target.is_webgl() { Packing::Std140 } else { Packing::Shared }
}

pub fn check_layout_name(cx: &mut Context<'_>, name: TokenRange) -> Checked<()> {
    let text = cx.name(name);
    if cx.target.is_webgl() && matches!(text.as_str(), "shared" | "packed" | "depth_unchanged") {
        bail!(cx, WEBGL, name, "WebGL does not have the layout qualifier `{text}`");
    }
    Ok(())
}

/// In GLSL ES an offset outside the limits only gives an undefined result.
pub fn check_texel_offset(cx: &mut Context<'_>, offset: Constant, at: TokenRange) -> Checked<()> {
    let least = cx.target.limit(Limit::MinProgramTexelOffset);
    let most = cx.target.limit(Limit::ProgramTexelOffset);
    let mut lanes = offset.bits[..offset.ty.lanes.into()].iter().map(|&bits| bits as i32);
    if cx.target.is_webgl()
        && let Some(lane) = lanes.find(|lane| !(least..=most).contains(lane))
    {
        bail!(cx, WEBGL, at, "in WebGL a texel offset must be from {least} to {most}, not {lane}");
    }
    Ok(())
}

/// Checks an index into `gl_FragData` that is not a constant expression.
pub fn check_frag_data_index(cx: &mut Context<'_>, at: TokenRange) -> Checked<()> {
    if cx.target.webgl() == Some(WebGl::Two) {
        bail!(cx, WEBGL, at, "in WebGL 2 the index of `gl_FragData` must be the constant 0");
    }
    Ok(())
}

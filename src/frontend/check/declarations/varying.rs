//! The rules for inputs and outputs, whether they stand alone or in a block.

use super::layout::{LayoutEntry, LayoutId};
use super::qualifier::QualifierList;
use crate::Stage;
use crate::frontend::check::context::Context;
use crate::frontend::check::globals::Declared;
use crate::frontend::keywords::Words;
use crate::frontend::language::{self as feature, NEVER, since};
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Contents, Interpolation, Mode, Numeric, Qualifiers, Type, Types};
use crate::target::{Extension, Limit};

/// Whether variables of this mode pass between two shaders, and not to or from fixed function.
pub fn is_between_stages(stage: Stage, mode: Mode) -> bool {
    match mode {
        Mode::Input => stage != Stage::Vertex,
        Mode::Output => stage != Stage::Fragment,
        _ => false,
    }
}

fn direction(mode: Mode) -> &'static str {
    if mode == Mode::Input { "input" } else { "output" }
}

/// Applies interpolation, auxiliary storage and `invariant`.
pub fn apply_words(cx: &mut Context<'_>, list: &QualifierList, mode: Mode, qualifiers: &mut Qualifiers) -> Checked<()> {
    let words = list.words;
    let stated = words & (Words::INTERPOLATION | Words::AUXILIARY);
    if !stated.is_empty() && !is_between_stages(cx.stage(), mode) {
        bail!(cx, QUALIFIER, list.at, "only what passes between stages can be `{}`", stated.spelling());
    }
    let too_new = stated - Words::CENTROID;
    if words.contains(Words::VARYING) && !too_new.is_empty() && !cx.has(feature::GPU_SHADER4) {
        bail!(cx, QUALIFIER, list.at, "`{}` goes with `in` or `out`, not `varying`", too_new.spelling());
    }
    let has_patches =
        matches!((mode, cx.stage()), (Mode::Output, Stage::TessControl) | (Mode::Input, Stage::TessEvaluation));
    if words.contains(Words::PATCH) && !has_patches {
        bail!(
            cx,
            QUALIFIER,
            list.at,
            "only a control shader's outputs and an evaluation shader's inputs can be `patch`"
        );
    }
    if words.contains(Words::INVARIANT) {
        check_invariant(cx, mode, list.at)?;
    }
    qualifiers.interpolation = list.interpolation().or(qualifiers.interpolation);
    qualifiers.sampling = list.sampling().unwrap_or(qualifiers.sampling);
    qualifiers.patch |= words.contains(Words::PATCH);
    qualifiers.invariant |= words.contains(Words::INVARIANT);
    Ok(())
}

pub fn check_invariant(cx: &mut Context<'_>, mode: Mode, at: TokenRange) -> Checked<()> {
    let version = cx.version();
    let is_varying = is_between_stages(cx.stage(), mode);
    let is_allowed = match mode {
        Mode::Output => is_varying || version.at_least(130, 100),
        _ => is_varying && !version.at_least(430, 300),
    };
    if !is_allowed {
        let what = if mode == Mode::Input { "this input" } else { "this variable" };
        bail!(cx, INVARIANT, at, "{what} cannot be `invariant` in {version}");
    }
    Ok(())
}

pub fn apply_layout(cx: &mut Context<'_>, entry: &LayoutEntry, mode: Mode, qualifiers: &mut Qualifiers) -> Checked<()> {
    let stage = cx.stage();
    let is_varying = is_between_stages(stage, mode);
    let can_be_captured = mode == Mode::Output && is_varying;
    let is_colour = mode == Mode::Output && !is_varying;
    match entry.id {
        LayoutId::Location(location) => {
            let needed = if is_varying { feature::VARYING_LOCATIONS } else { feature::ATTRIBUTE_LOCATIONS };
            cx.require(needed, entry.at, "a location on this variable")?;
            qualifiers.location = Some(location);
        }
        LayoutId::Component(component) => qualifiers.component = Some(component),
        LayoutId::Index(index @ (0 | 1)) if is_colour => qualifiers.index = Some(index),
        LayoutId::Index(_) if is_colour => bail!(cx, LAYOUT, entry.at, "`index` must be 0 or 1"),
        LayoutId::Noncoherent if qualifiers.fetch => qualifiers.noncoherent = true,
        LayoutId::Yuv if is_colour => qualifiers.yuv = true,
        LayoutId::Stream(stream) if can_be_captured && stage == Stage::Geometry => {
            cx.check_below(stream, Limit::VertexStreams, entry.at, "the stream")?;
            qualifiers.stream = stream;
        }
        LayoutId::XfbBuffer(buffer) if can_be_captured => {
            cx.check_below(buffer, Limit::TransformFeedbackBuffers, entry.at, "the buffer")?;
            qualifiers.xfb_buffer = Some(buffer);
        }
        LayoutId::XfbOffset(offset) if can_be_captured => {
            qualifiers.xfb_offset = Some(offset);
            qualifiers.xfb_buffer = Some(xfb_buffer(qualifiers));
        }
        // The stride belongs to the buffer, which is known only once the whole layout has been read.
        LayoutId::XfbStride(_) if can_be_captured => {}
        _ => return Err(entry.misplaced(cx, &format!("a {stage} shader's {}", direction(mode)))),
    }
    Ok(())
}

/// The buffer that an output's captures go to. GLSL's default is 0.
pub fn xfb_buffer(qualifiers: &Qualifiers) -> u32 {
    qualifiers.xfb_buffer.unwrap_or(0)
}

/// Checks an input or output, without its dimension of vertices. `block` has the qualifiers of a member's block.
pub fn check(cx: &mut Context<'_>, declared: &Declared, block: Option<&Qualifiers>) -> Checked<()> {
    let declared = &Declared { ty: cx.types.with_handles(declared.ty), ..*declared };
    let &Declared { name, ty, qualifiers, .. } = declared;
    check_type(cx, declared, block.is_some())?;
    check_flat(cx, declared)?;
    if qualifiers.index.is_some() && qualifiers.location.is_none() {
        bail!(cx, LAYOUT, name, "`index` needs a `location`");
    }
    if let Some(offset) = qualifiers.xfb_offset {
        check_xfb_offset(cx, offset, ty, name)?;
    }
    let Some(component) = qualifiers.component else { return Ok(()) };
    if qualifiers.location.or(block.and_then(|block| block.location)).is_none() {
        bail!(cx, LAYOUT, name, "`component` needs a `location`");
    }
    check_component(cx, component, ty, name)
}

fn check_type(cx: &mut Context<'_>, declared: &Declared, is_in_block: bool) -> Checked<()> {
    let &Declared { name, ty, mode, .. } = declared;
    let stage = cx.stage();
    let summary = cx.types.summary(ty);
    let is_attribute = (mode, stage) == (Mode::Input, Stage::Vertex);
    let forbidden = match (mode, stage) {
        (Mode::Input, Stage::Vertex) => Contents::BOOL | Contents::STRUCT,
        (Mode::Output, Stage::Fragment) => Contents::BOOL | Contents::STRUCT | Contents::MATRIX | Contents::WIDE,
        _ => Contents::BOOL,
    };
    let nests_too_deep = cx.is_es() && !is_in_block && summary.depth > 1;
    if summary.contents.intersects(forbidden) || nests_too_deep {
        bail!(cx, VARYING_TYPE, name, "a {stage} shader's {} cannot have the type {}", direction(mode), cx.show(ty));
    }
    if summary.contents.contains(Contents::INTEGER) {
        cx.require(feature::INTEGERS, name, "integer inputs and outputs")?;
    }
    if summary.contents.contains(Contents::STRUCT) {
        cx.require(since(150, 300, &[]), name, "structures as inputs and outputs")?;
    }
    if is_attribute && summary.contents.contains(Contents::ARRAY) {
        cx.require(since(150, NEVER, &[]), name, "arrays as vertex inputs")?;
    }
    if is_attribute && summary.contents.contains(Contents::WIDE | Contents::FLOAT) {
        cx.require(since(410, NEVER, &[Extension::ARB_vertex_attrib_64bit]), name, "doubles as vertex inputs")?;
    }
    Ok(())
}

fn check_flat(cx: &mut Context<'_>, declared: &Declared) -> Checked<()> {
    let is_interpolated = match (declared.mode, cx.stage()) {
        (Mode::Input, Stage::Fragment) => true,
        (Mode::Output, Stage::Vertex) => cx.version().number == 300,
        _ => false,
    };
    let is_flat = declared.qualifiers.interpolation == Some(Interpolation::Flat);
    if is_interpolated && !is_flat && cx.types.contains(declared.ty, Contents::INTEGER | Contents::WIDE) {
        let reported = error!(cx, NOT_FLAT, declared.name, "{} cannot be interpolated", cx.show(declared.ty));
        cx.reporter.help(|| Some("declare it `flat`".into()));
        return Err(reported);
    }
    Ok(())
}

pub fn xfb_alignment(types: &Types, ty: Type) -> u32 {
    if types.contains(ty, Contents::WIDE) { 8 } else { 4 }
}

pub fn check_xfb_offset(cx: &mut Context<'_>, offset: u32, ty: Type, name: TokenRange) -> Checked<()> {
    if cx.types.contains(ty, Contents::UNSIZED) {
        bail!(cx, UNSIZED_ARRAY, name, "an array with `xfb_offset` needs a size");
    }
    let alignment = xfb_alignment(&cx.types, ty);
    if !offset.is_multiple_of(alignment) {
        bail!(cx, LAYOUT, name, "`xfb_offset` must be a multiple of {alignment} here, not {offset}");
    }
    Ok(())
}

fn check_component(cx: &mut Context<'_>, component: u32, ty: Type, name: TokenRange) -> Checked<()> {
    let Some(Numeric { scalar, rows, columns: 1 }) = cx.types.innermost(ty).numeric() else {
        bail!(cx, LAYOUT, name, "`component` does not apply to {}", cx.show(ty));
    };
    let width = if scalar.is_64_bit() { 2 } else { 1 };
    if !component.is_multiple_of(width) || component + width * u32::from(rows) > 4 {
        bail!(cx, LAYOUT, name, "{} cannot start at component {component}", cx.show(ty));
    }
    Ok(())
}

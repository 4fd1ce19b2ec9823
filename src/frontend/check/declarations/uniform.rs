//! The layout of uniforms outside blocks, and the rules for images and atomic counters.

use super::Defaults;
use super::layout::{LayoutId, check_bindings};
use super::qualifier::QualifierList;
use crate::frontend::check::context::Context;
use crate::frontend::check::type_rules::element_count;
use crate::frontend::language as feature;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Access, ImageFormat, Mode, Qualifiers, Type};
use crate::target::{Extension, Limit};

/// Applies the layout of a variable that is no input or output.
pub fn apply_layout(
    cx: &mut Context<'_>,
    list: &QualifierList,
    ty: Type,
    mode: Mode,
    qualifiers: &mut Qualifiers,
) -> Checked<()> {
    let element = cx.types.innermost(ty);
    let count = element_count(&cx.types, ty);
    let is_counter = element == Type::ATOMIC_UINT;
    for entry in &list.layout {
        match (entry.id, element.as_image()) {
            _ if mode != Mode::Uniform => return Err(entry.misplaced(cx, "a variable of this storage")),
            (LayoutId::Location(location), _) if !is_counter => {
                cx.require(feature::UNIFORM_LOCATIONS, entry.at, "locations of uniforms")?;
                let last = location.saturating_add(count - 1);
                cx.check_below(last, Limit::UniformLocations, entry.at, "the last location")?;
                qualifiers.location = Some(location);
            }
            (LayoutId::Binding(binding), _) if is_counter => {
                check_bindings(cx, binding, 1, Limit::AtomicCounterBufferBindings, entry.at)?;
                qualifiers.binding = Some(binding);
            }
            (LayoutId::Binding(binding), image) if image.or(element.as_sampler()).is_some() => {
                let limit = if image.is_some() { Limit::ImageUnits } else { Limit::CombinedTextureImageUnits };
                check_bindings(cx, binding, count, limit, entry.at)?;
                qualifiers.binding = Some(binding);
            }
            (LayoutId::Offset(offset), _) if is_counter => qualifiers.offset = Some(offset),
            (LayoutId::Format(format), Some(_)) => apply_format(cx, format, element, qualifiers, entry.at)?,
            (LayoutId::Handles(layout), _) if cx.types.contains(ty, layout.contents()) => {
                qualifiers.bindless = layout.is_bindless;
            }
            _ => {
                let what = format!("a uniform of type {}", cx.show(ty));
                return Err(entry.misplaced(cx, &what));
            }
        }
    }
    Ok(())
}

pub fn apply_format(
    cx: &mut Context<'_>,
    format: ImageFormat,
    image: Type,
    qualifiers: &mut Qualifiers,
    at: TokenRange,
) -> Checked<()> {
    if image.as_image().is_none_or(|texture| texture.texel != format.texel()) {
        bail!(cx, LAYOUT, at, "`{}` is not a format of {}", format.name(), cx.show(image));
    }
    qualifiers.format = Some(format);
    Ok(())
}

/// Checks an image's format and access, or gives counters their offset.
pub fn check_opaque(
    cx: &mut Context<'_>,
    defaults: &mut Defaults,
    ty: Type,
    qualifiers: &mut Qualifiers,
    name: TokenRange,
) -> Checked<()> {
    match cx.types.innermost(ty) {
        Type::ATOMIC_UINT => place_counters(cx, defaults, qualifiers, element_count(&cx.types, ty), name),
        element if element.as_image().is_some() => check_image(cx, qualifiers, name),
        _ => Ok(()),
    }
}

pub fn check_image(cx: &mut Context<'_>, qualifiers: &Qualifiers, name: TokenRange) -> Checked<()> {
    match qualifiers.format {
        None if qualifiers.access.contains(Access::WRITEONLY) => {
            cx.require(feature::DESKTOP, name, "images without a format")
        }
        None => {
            let needed = feature::only_with(&[Extension::EXT_shader_image_load_formatted]);
            cx.require(needed, name, "images that lack a format and are not `writeonly`")
        }
        Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui) => Ok(()),
        Some(_) if qualifiers.access.intersects(Access::READONLY | Access::WRITEONLY) => Ok(()),
        Some(format) => {
            let what = format_args!("`{}` images that are both read and written", format.name());
            cx.require(feature::DESKTOP, name, what)
        }
    }
}

/// Gives `count` counters their offset, and moves their binding's next offset past them.
pub fn place_counters(
    cx: &mut Context<'_>,
    defaults: &mut Defaults,
    qualifiers: &mut Qualifiers,
    count: u32,
    name: TokenRange,
) -> Checked<()> {
    let Some(binding) = qualifiers.binding else { bail!(cx, LAYOUT, name, "an atomic counter needs a `binding`") };
    let next = defaults.counter_offsets.entry(binding).or_insert(0);
    let offset = *qualifiers.offset.get_or_insert(*next);
    *next = offset.saturating_add(count.saturating_mul(4));
    if !offset.is_multiple_of(4) {
        bail!(cx, LAYOUT, name, "a counter's offset must be a multiple of 4, not {offset}");
    }
    cx.check_at_most(*next, Limit::AtomicCounterBufferSize, name, "the counter buffer's size")
}

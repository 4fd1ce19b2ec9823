//! The qualifiers that `ARB_bindless_texture` allows on samplers and images.

use super::layout::LayoutId;
use super::qualifier::QualifierList;
use super::{Declarations, uniform};
use crate::frontend::check::context::Context;
use crate::frontend::keywords::Words;
use crate::frontend::language as feature;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Contents, Qualifiers, Type};

/// The words that a local variable or a member may have only because it may be an image.
pub fn image_words(cx: &Context<'_>) -> Words {
    if cx.has(feature::BINDLESS) { Words::MEMORY | Words::LAYOUT } else { Words::empty() }
}

/// Applies the access and the format to what is no uniform of the default block, and gives the rest of the list.
pub fn take_image_qualifiers(
    cx: &mut Context<'_>,
    list: &QualifierList,
    ty: Type,
    qualifiers: &mut Qualifiers,
) -> Checked<QualifierList> {
    let mut rest = list.clone();
    let element = cx.types.innermost(ty);
    if !cx.has(feature::BINDLESS) || element.as_image().is_none() {
        return Ok(rest);
    }
    qualifiers.access |= list.access();
    for entry in &list.layout {
        if let LayoutId::Format(format) = entry.id {
            uniform::apply_format(cx, format, element, qualifiers, entry.at)?;
        }
    }
    rest.layout.retain(|entry| !matches!(entry.id, LayoutId::Format(_)));
    rest.words -= Words::MEMORY;
    rest.words.set(Words::LAYOUT, !rest.layout.is_empty());
    Ok(rest)
}

/// An image among the members of a structure or a block needs a format where a uniform does.
pub fn check_member(cx: &mut Context<'_>, ty: Type, qualifiers: &Qualifiers, at: TokenRange) -> Checked<()> {
    if cx.has(feature::BINDLESS) && cx.types.innermost(ty).as_image().is_some() {
        uniform::check_image(cx, qualifiers, at)?;
    }
    Ok(())
}

impl Declarations<'_, '_> {
    /// Whether a uniform of this type takes handles unless it says otherwise.
    pub(super) fn is_bindless_by_default(&self, ty: Type) -> bool {
        let defaults = &self.globals.interface.handle_defaults;
        let contents: Contents =
            defaults.iter().filter(|(it, _)| it.is_bindless).map(|(it, _)| it.contents()).collect();
        self.cx.types.contains(ty, contents)
    }
}

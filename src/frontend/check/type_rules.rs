//! The rules about a type that hold wherever it stands.

use super::context::Context;
use crate::frontend::language as feature;
use crate::frontend::limits;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Contents, Type, Types};

pub fn check_depth(cx: &mut Context<'_>, ty: Type, at: TokenRange) -> Checked<()> {
    let limit = limits::TYPE_DEPTH;
    if cx.types.summary(ty).depth > limit {
        bail!(cx, TOO_COMPLEX, at, "the type nests deeper than the limit of {limit}");
    }
    Ok(())
}

/// Checks the size of something that is not in a buffer.
pub fn check_size(cx: &mut Context<'_>, ty: Type, at: TokenRange) -> Checked<()> {
    let limit = limits::COMPONENTS;
    if cx.types.components(ty) > limit {
        bail!(cx, TOO_COMPLEX, at, "{} has more than the limit of {limit} scalars", cx.show(ty));
    }
    Ok(())
}

/// Checks that every dimension has a size.
pub fn check_sized(cx: &mut Context<'_>, ty: Type, at: TokenRange) -> Checked<()> {
    if cx.types.contains(ty, Contents::UNSIZED) {
        bail!(cx, UNSIZED_ARRAY, at, "the array needs a size");
    }
    Ok(())
}

/// Checks that no dimension but the outermost lacks a size.
pub fn check_inner_sizes(cx: &mut Context<'_>, ty: Type, at: TokenRange) -> Checked<()> {
    if dimensions(&cx.types, ty).skip(1).any(|length| length.is_none()) {
        bail!(cx, UNSIZED_ARRAY, at, "only the outermost dimension can lack a size");
    }
    Ok(())
}

/// Checks a use of a value as a whole, which is what early versions cannot do with arrays.
#[inline]
pub fn check_whole_use(cx: &mut Context<'_>, ty: Type, at: TokenRange, what: &str) -> Checked<()> {
    let contents = cx.types.summary(ty).contents;
    if contents.contains(Contents::ARRAY) && (cx.is_es() || cx.types.as_array(ty).is_some()) {
        cx.require(feature::V120, at, what)?;
    }
    if contents.contains(Contents::UNSIZED) {
        bail!(cx, UNSIZED_ARRAY, at, "an array without a size cannot be used as a whole");
    }
    Ok(())
}

/// The length of each dimension of an array, outermost first.
pub fn dimensions(types: &Types, ty: Type) -> impl Iterator<Item = Option<u32>> {
    std::iter::successors(types.as_array(ty), |&(element, _)| types.as_array(element)).map(|(_, length)| length)
}

/// The fewest elements that an array of any rank can have; 1 for anything else.
pub fn element_count(types: &Types, ty: Type) -> u32 {
    dimensions(types, ty).flatten().fold(1, u32::saturating_mul)
}

/// `declared`, with the lengths that it leaves open taken from `given`.
pub fn sized_like(types: &mut Types, declared: Type, given: Type) -> Type {
    match (types.as_array(declared), types.as_array(given)) {
        (Some((element, length)), Some((given_element, given_length))) => {
            let element = sized_like(types, element, given_element);
            types.array(element, length.or(given_length))
        }
        _ => declared,
    }
}

/// The type of the member, element, column or lane at a position, if there is one.
pub fn part_type(types: &Types, ty: Type, position: usize) -> Option<Type> {
    if let Some(structure) = types.as_struct(ty) {
        return structure.fields.get(position).map(|field| field.ty);
    }
    let (element, length) = types.element(ty)?;
    length.is_none_or(|length| position < length as usize).then_some(element)
}

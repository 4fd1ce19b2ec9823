//! Walks a variable as OpenGL's interface sees it: structures and outer arrays come apart, down to *leaves*, each a
//! basic type or one array of it.

use std::fmt::Write;

use smol_str::SmolStr;

use super::Resource;
use crate::nir::layout::Rules;
use crate::nir::{Type, TypeKind, Types};

pub(crate) struct Leaf<'a> {
    /// The name, without the `[0]` of an array.
    pub name: &'a str,
    /// The basic type.
    pub ty: Type,
    /// The [`listed_length`], if it is an array.
    pub length: Option<u32>,
    pub offset: u32,
    pub rules: Rules,
}

impl Leaf<'_> {
    pub fn elements(&self) -> u32 {
        self.length.unwrap_or(1)
    }

    /// The resource, with its name, type and size.
    pub fn resource(&self) -> Resource {
        let name =
            if self.length.is_some() { smol_str::format_smolstr!("{}[0]", self.name) } else { SmolStr::new(self.name) };
        Resource { array_size: self.elements(), ..Resource::new(name, self.ty) }
    }

    /// The resource, also with its place in a buffer.
    pub fn resource_in_buffer(&self, types: &Types) -> Resource {
        let matrix = self.ty.numeric().filter(|numeric| numeric.columns > 1);
        Resource {
            offset: Some(self.offset),
            array_stride: self.length.map_or(0, |_| types.array_stride(self.ty, self.rules)),
            matrix_stride: matrix.map_or(0, |matrix| self.rules.matrix_stride(matrix)),
            row_major: matrix.is_some() && self.rules.row_major,
            ..self.resource()
        }
    }
}

/// Visits the leaves of a variable in order. The caller must have bounded their number with [`count`].
pub(crate) fn walk(types: &Types, name: &str, ty: Type, offset: u32, rules: Rules, visit: &mut dyn FnMut(&Leaf)) {
    if ty.numeric().is_some() {
        visit(&Leaf { name, ty, length: None, offset, rules });
    } else {
        Walker { types, name: name.into(), visit }.walk(ty, offset, rules);
    }
}

/// The number of leaves in a type, saturating.
pub(super) fn count(types: &Types, ty: Type) -> u32 {
    match types.kind(ty) {
        TypeKind::Array(element, length) if is_aggregate(types, element) => {
            count(types, element).saturating_mul(length.unwrap_or(1))
        }
        TypeKind::Struct(structure) => {
            structure.fields.iter().fold(0, |sum, field| sum.saturating_add(count(types, field.ty)))
        }
        _ => 1,
    }
}

/// How many of the basic types inside `ty` pass a test, counting each element of an array.
pub(super) fn count_elements(types: &Types, ty: Type, wanted: fn(Type) -> bool) -> u32 {
    match types.kind(ty) {
        TypeKind::Array(element, length) => count_elements(types, element, wanted).saturating_mul(length.unwrap_or(1)),
        TypeKind::Struct(structure) => {
            structure.fields.iter().map(|field| count_elements(types, field.ty, wanted)).fold(0, u32::saturating_add)
        }
        _ => wanted(ty).into(),
    }
}

/// OpenGL lists an array whose buffer decides its size as having 0 elements.
pub(super) fn listed_length(length: Option<u32>) -> u32 {
    length.unwrap_or(0)
}

pub(super) fn is_aggregate(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Array(..) | TypeKind::Struct(_))
}

struct Walker<'a> {
    types: &'a Types,
    name: String,
    visit: &'a mut dyn FnMut(&Leaf),
}

impl Walker<'_> {
    fn walk(&mut self, ty: Type, offset: u32, rules: Rules) {
        let types = self.types;
        let stem = self.name.len();
        match types.kind(ty) {
            TypeKind::Array(element, length) if is_aggregate(types, element) => {
                let stride = types.array_stride(element, rules);
                for index in 0..length.unwrap_or(1) {
                    _ = write!(self.name, "[{index}]");
                    self.walk(element, offset.saturating_add(stride.saturating_mul(index)), rules);
                    self.name.truncate(stem);
                }
            }
            TypeKind::Struct(structure) => {
                for (field, (start, _)) in structure.fields.iter().zip(types.member_extents(structure, rules)) {
                    _ = write!(self.name, ".{}", field.name);
                    self.walk(field.ty, offset.saturating_add(start), rules.inside(field));
                    self.name.truncate(stem);
                }
            }
            TypeKind::Array(ty, length) => {
                (self.visit)(&Leaf { name: &self.name, ty, length: Some(listed_length(length)), offset, rules });
            }
            _ => (self.visit)(&Leaf { name: &self.name, ty, length: None, offset, rules }),
        }
    }
}

/// The subscripts of each element of an array with these dimensions, in order: `[0][0]`, `[0][1]` and so on.
pub(super) fn subscripts(dimensions: &[Option<u32>]) -> Vec<String> {
    let mut all = vec![String::new()];
    for length in dimensions {
        let indices = 0..length.unwrap_or(1);
        all = all.iter().flat_map(|outer| indices.clone().map(move |index| format!("{outer}[{index}]"))).collect();
    }
    all
}

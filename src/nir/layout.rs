//! How much room a type takes: in a buffer by the `std140` and `std430` rules, and among inputs and outputs.
//!
//! Sizes saturate, so an absurd type fails a limit rather than wrapping. The front end bounds the number of
//! components in a structure, and with it the cost of these walks.

use super::{Field, Numeric, Packing, Struct, Type, TypeKind, Types};

/// The rules that a part of a block is laid out by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rules {
    pub packing: Packing,
    pub row_major: bool,
}

impl Rules {
    pub const STD140: Self = Self { packing: Packing::Std140, row_major: false };
    pub const STD430: Self = Self { packing: Packing::Std430, row_major: false };

    /// The rules inside a member. Only a block's own members say `row_major`; structures inherit it.
    pub fn inside(self, field: &Field) -> Self {
        Self { row_major: self.row_major || field.qualifiers.row_major, ..self }
    }

    fn aggregate_alignment(self, alignment: u32) -> u32 {
        if self.packing == Packing::Std430 { alignment } else { alignment.max(16) }
    }

    /// The bytes between a matrix's columns, or between its rows if it is row-major.
    pub fn matrix_stride(self, matrix: Numeric) -> u32 {
        let lanes = if self.row_major { matrix.columns } else { matrix.rows };
        self.aggregate_alignment(scalar_size(matrix) * u32::from(lanes).next_power_of_two())
    }
}

/// A size and base alignment in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub size: u32,
    pub alignment: u32,
}

pub(crate) fn scalar_size(numeric: Numeric) -> u32 {
    if numeric.scalar.is_64_bit() { 8 } else { 4 }
}

pub(crate) fn align_up(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Types {
    /// The room that a type takes in a buffer. Opaque types take none, and an unsized array one element's.
    pub(crate) fn extent(&self, ty: Type, rules: Rules) -> Extent {
        match self.kind(ty) {
            TypeKind::Numeric(vector @ Numeric { columns: 1, rows, .. }) => {
                let lane = scalar_size(vector);
                let lanes = u32::from(rows);
                Extent { size: lane * lanes, alignment: lane * lanes.next_power_of_two() }
            }
            TypeKind::Numeric(matrix) => {
                let vectors = if rules.row_major { matrix.rows } else { matrix.columns };
                let stride = rules.matrix_stride(matrix);
                Extent { size: stride * u32::from(vectors), alignment: stride }
            }
            TypeKind::Array(element, length) => {
                let element = self.element_extent(element, rules);
                Extent { size: element.size.saturating_mul(length.unwrap_or(1)), ..element }
            }
            TypeKind::Struct(structure) => {
                let mut end = 0;
                let mut alignment = 1;
                for (offset, member) in self.member_extents(structure, rules) {
                    end = offset.saturating_add(member.size);
                    alignment = member.alignment.max(alignment);
                }
                let alignment = rules.aggregate_alignment(alignment);
                Extent { size: align_up(end, alignment), alignment }
            }
            TypeKind::Subroutine(_) => Extent { size: 4, alignment: 4 },
            _ => Extent { size: 0, alignment: 1 },
        }
    }

    fn element_extent(&self, element: Type, rules: Rules) -> Extent {
        let Extent { size, alignment } = self.extent(element, rules);
        let alignment = rules.aggregate_alignment(alignment);
        Extent { size: align_up(size, alignment), alignment }
    }

    /// The bytes between the elements of an array of `element`.
    pub(crate) fn array_stride(&self, element: Type, rules: Rules) -> u32 {
        self.element_extent(element, rules).size
    }

    /// Each member's offset and extent, honouring `offset` and `align`.
    pub(crate) fn member_extents(&self, structure: &Struct, rules: Rules) -> impl Iterator<Item = (u32, Extent)> {
        structure.fields.iter().scan(0, move |end: &mut u32, field| {
            let extent = self.extent(field.ty, rules.inside(field));
            let alignment = extent.alignment.max(field.qualifiers.align.unwrap_or(1));
            let offset = align_up(field.qualifiers.offset.unwrap_or(*end), alignment);
            *end = offset.saturating_add(extent.size);
            Some((offset, extent))
        })
    }

    /// The vec4 slots that a varying takes. A 64-bit vector of three or four lanes takes two.
    pub(crate) fn slots(&self, ty: Type) -> u32 {
        self.sum_columns(ty, &|column| (scalar_size(column) * u32::from(column.rows)).div_ceil(16))
    }

    /// The locations that a vertex attribute takes, where any vector takes one.
    pub(crate) fn attribute_locations(&self, ty: Type) -> u32 {
        self.sum_columns(ty, &|_| 1)
    }

    /// The 32-bit components that a type takes when it is packed tightly.
    pub(crate) fn words(&self, ty: Type) -> u32 {
        self.sum_columns(ty, &|column| scalar_size(column) / 4 * u32::from(column.rows))
    }

    fn sum_columns(&self, ty: Type, measure: &dyn Fn(Numeric) -> u32) -> u32 {
        match self.kind(ty) {
            TypeKind::Numeric(numeric) => measure(numeric) * u32::from(numeric.columns),
            TypeKind::Array(element, length) => self.sum_columns(element, measure).saturating_mul(length.unwrap_or(1)),
            TypeKind::Struct(structure) => {
                structure.fields.iter().fold(0, |sum, field| sum.saturating_add(self.sum_columns(field.ty, measure)))
            }
            _ => 0,
        }
    }
}

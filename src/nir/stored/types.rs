//! The binary form of a type, and of a shader's table of types.

use super::codec::{Coded, Damaged, Decoded, Reader, Version, Writer};
use super::tables::coded_enum;
use crate::nir::{Dim, Scalar, Struct, Texture, Type, TypeKind, Types};

/// A type by its parts, which leaves room for any number of new scalars and kinds.
enum StoredType {
    Void,
    AtomicUint,
    Numeric(Scalar, u8, u8),
    Sampler(Texture),
    Image(Texture),
    Aggregate(u32),
    SamplerHandle(Texture),
    ImageHandle(Texture),
}

coded_enum!(StoredType {
    0 Void,
    1 AtomicUint,
    2 Numeric(scalar: Scalar, columns: u8, rows: u8),
    3 Sampler(texture: Texture),
    4 Image(texture: Texture),
    5 Aggregate(position_in_table: u32),
    6 SamplerHandle(texture: Texture),
    7 ImageHandle(texture: Texture),
});

impl StoredType {
    fn of(ty: Type) -> Self {
        if let Some(texture) = ty.as_handle().and_then(Type::as_sampler) {
            Self::SamplerHandle(texture)
        } else if let Some(texture) = ty.as_handle().and_then(Type::as_image) {
            Self::ImageHandle(texture)
        } else if let Some(numeric) = ty.numeric() {
            Self::Numeric(numeric.scalar, numeric.columns, numeric.rows)
        } else if let Some(position) = ty.aggregate() {
            Self::Aggregate(position as u32)
        } else if let Some(texture) = ty.as_sampler() {
            Self::Sampler(texture)
        } else if let Some(texture) = ty.as_image() {
            Self::Image(texture)
        } else if ty == Type::ATOMIC_UINT {
            Self::AtomicUint
        } else {
            Self::Void
        }
    }

    /// Version 1 packs a type into one number.
    #[inline]
    fn from_version_1(packed: u32) -> Option<Self> {
        use {Dim::*, Scalar::*};
        const SCALARS: [Scalar; 7] = [Bool, Int, Uint, Float, Double, Int64, Uint64];
        const DIMS: [Dim; 8] = [D1, D2, D3, Cube, Rect, Buffer, Multisample, External];
        let bits = |first: u32, count: u32| (packed >> first & ((1 << count) - 1)) as usize;
        let texture = || Texture {
            dim: DIMS[bits(0, 3)],
            arrayed: bits(3, 1) != 0,
            shadow: bits(4, 1) != 0,
            texel: SCALARS[bits(5, 2)],
        };
        Some(match packed {
            0..112 => Self::Numeric(SCALARS[bits(4, 3)], bits(2, 2) as u8 + 1, bits(0, 2) as u8 + 1),
            112 => Self::Void,
            113 => Self::AtomicUint,
            114..128 => return None,
            128..256 => Self::Sampler(texture()),
            256..384 => Self::Image(texture()),
            384.. => Self::Aggregate(packed - 384),
        })
    }

    /// `None` if no type has these parts.
    #[inline]
    fn to_type(&self) -> Option<Type> {
        match *self {
            Self::Void => Some(Type::VOID),
            Self::AtomicUint => Some(Type::ATOMIC_UINT),
            Self::Numeric(scalar, columns @ 1..=4, rows @ 1..=4) => Some(Type::matrix(scalar, columns, rows)),
            Self::Numeric(..) => None,
            Self::Sampler(texture) => Some(Type::sampler(texture)).filter(|ty| ty.as_sampler() == Some(texture)),
            Self::Image(texture) => Some(Type::image(texture)).filter(|ty| ty.as_image() == Some(texture)),
            Self::SamplerHandle(texture) => Self::Sampler(texture).to_type()?.handle(),
            Self::ImageHandle(texture) => Self::Image(texture).to_type()?.handle(),
            Self::Aggregate(position) => Type::aggregate_at(position),
        }
    }
}

impl Coded for Type {
    fn write(&self, writer: &mut Writer) {
        StoredType::of(*self).write(writer);
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        let stored = match reader.version {
            Version::One => StoredType::from_version_1(reader.read()?).ok_or(Damaged)?,
            Version::Two => reader.read()?,
        };
        stored.to_type().ok_or(Damaged)
    }
}

const ARRAY: u32 = 0;
const STRUCT: u32 = 1;
const SUBROUTINE: u32 = 2;

impl Coded for Types {
    fn write(&self, writer: &mut Writer) {
        writer.length(self.aggregates().count());
        for ty in self.aggregates() {
            match self.kind(ty) {
                TypeKind::Array(element, length) => {
                    writer.tag(ARRAY);
                    element.write(writer);
                    length.write(writer);
                }
                TypeKind::Struct(structure) => {
                    writer.tag(STRUCT);
                    structure.write(writer);
                }
                TypeKind::Subroutine(name) => {
                    writer.tag(SUBROUTINE);
                    writer.string(name);
                }
                _ => unreachable!("the table holds no built-in type"),
            }
        }
    }

    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        let mut types = Self::default();
        for position in 0..reader.length()? {
            let ty = read_aggregate(reader, &mut types)?;
            // A type that is repeated would get the id of its first entry.
            if ty.aggregate() != Some(position) {
                return Err(Damaged);
            }
        }
        Ok(types)
    }
}

/// Adds the next entry to the table, which must already hold its parts.
fn read_aggregate(reader: &mut Reader<'_>, types: &mut Types) -> Decoded<Type> {
    match reader.tag()? {
        ARRAY => {
            let element = reader.read()?;
            let length = reader.read()?;
            types.knows(element).then(|| types.array(element, length)).ok_or(Damaged)
        }
        STRUCT => {
            let structure: Struct = reader.read()?;
            let has_parts = structure.fields.iter().all(|field| types.knows(field.ty));
            has_parts.then(|| types.structure(structure)).ok_or(Damaged)
        }
        SUBROUTINE => Ok(types.subroutine(reader.read()?)),
        _ => Err(Damaged),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_type_is_stored_as_itself() {
        for ty in Type::built_in() {
            assert_eq!(StoredType::of(ty).to_type(), Some(ty));
        }
    }

    #[test]
    fn parts_that_make_no_type_are_refused() {
        let wide = Texture { dim: Dim::D2, arrayed: false, shadow: false, texel: Scalar::Double };
        let impossible = [
            StoredType::Numeric(Scalar::Float, 0, 1),
            StoredType::Numeric(Scalar::Float, 1, 5),
            StoredType::Sampler(wide),
            StoredType::Image(wide),
            StoredType::Aggregate(u32::MAX),
        ];
        assert!(impossible.iter().all(|stored| stored.to_type().is_none()));
    }
}

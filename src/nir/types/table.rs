//! The table of a shader's arrays and structures, and the questions that need it.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{AGGREGATES, Dim, Numeric, Scalar, Texture, Type};
use crate::nir::Qualifiers;

/// A member of a structure or block.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// The name.
    pub name: SmolStr,
    /// The type.
    pub ty: Type,
    /// In a structure only the precision, and the format and access of an image. In a block, the member's own with those that it inherits.
    pub qualifiers: Qualifiers,
}

/// A structure, or the members of a block.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Struct {
    /// The name; empty for an anonymous structure.
    pub name: SmolStr,
    /// The members, in order.
    pub fields: Vec<Field>,
    /// Tells apart structures of one shader that have the same name and members, but different scopes.
    pub(crate) redeclaration: u32,
}

/// What a [`Type`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind<'a> {
    /// `void`
    Void,
    /// A scalar, vector or matrix.
    Numeric(Numeric),
    /// A sampler.
    Sampler(Texture),
    /// An image.
    Image(Texture),
    /// `atomic_uint`
    AtomicUint,
    /// An element type and a length, which is `None` until it is known, or in a buffer's last member.
    Array(Type, Option<u32>),
    /// A structure or block.
    Struct(&'a Struct),
    /// A subroutine type, by name. A load of it gives a 32-bit index.
    Subroutine(&'a str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Aggregate {
    Array(Type, Option<u32>),
    Struct(Arc<Struct>),
    Subroutine(SmolStr),
}

bitflags::bitflags! {
    /// What occurs anywhere inside a type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Contents: u16 {
        const BOOL = 1;
        const INTEGER = 1 << 1;
        const FLOAT = 1 << 2;
        /// Doubles and 64-bit integers.
        const WIDE = 1 << 3;
        const MATRIX = 1 << 4;
        const SAMPLER = 1 << 5;
        const IMAGE = 1 << 6;
        const ATOMIC = 1 << 7;
        const SUBROUTINE = 1 << 8;
        const ARRAY = 1 << 9;
        const UNSIZED = 1 << 10;
        const STRUCT = 1 << 11;
        const NUMERIC =
            Self::BOOL.bits() | Self::INTEGER.bits() | Self::FLOAT.bits() | Self::WIDE.bits() | Self::MATRIX.bits();
        const OPAQUE = Self::SAMPLER.bits() | Self::IMAGE.bits() | Self::ATOMIC.bits();
    }
}

/// Facts about a whole type, kept so that no question walks it: a type can be exponentially larger than its text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    pub contents: Contents,
    /// Scalars and opaque handles, saturating. An unsized array counts one element.
    pub components: u32,
    /// How deep arrays and structures nest.
    pub depth: u32,
}

/// The arrays and structures of one shader. Ids are never removed, and a type's parts precede it.
#[derive(Clone, Debug, Default)]
pub struct Types {
    aggregates: IndexMap<Aggregate, Summary, FxBuildHasher>,
}

impl Types {
    /// How deep the types of stored IR may nest, which bounds the recursion over them.
    pub(crate) const MAX_DEPTH: u32 = 80;
    /// The most scalars in a variable that is not in a buffer. Passes count and walk them without a check.
    pub(crate) const MAX_COMPONENTS: u32 = 1 << 22;

    /// The arrays, structures and subroutine types, each after its parts.
    pub(crate) fn aggregates(&self) -> impl Iterator<Item = Type> {
        (AGGREGATES..).map(Type).take(self.aggregates.len())
    }

    /// Whether `ty` is built in or in this table, and is neither empty nor nested too deeply.
    pub(crate) fn knows(&self, ty: Type) -> bool {
        let summary = |index| self.aggregates.get_index(index).map(|(_, summary)| summary);
        let is_sound = |summary: &Summary| summary.components > 0 && summary.depth <= Self::MAX_DEPTH;
        ty.is_built_in() || ty.aggregate().and_then(summary).is_some_and(is_sound)
    }

    /// What `ty` stands for.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind<'_> {
        match (ty.numeric(), ty.aggregate()) {
            (Some(numeric), _) => TypeKind::Numeric(numeric),
            (_, Some(index)) => match self.aggregates.get_index(index).expect("a type of this shader").0 {
                &Aggregate::Array(element, length) => TypeKind::Array(element, length),
                Aggregate::Struct(structure) => TypeKind::Struct(structure),
                Aggregate::Subroutine(name) => TypeKind::Subroutine(name),
            },
            _ if let Some(texture) = ty.as_sampler() => TypeKind::Sampler(texture),
            _ if let Some(texture) = ty.as_image() => TypeKind::Image(texture),
            _ if ty == Type::ATOMIC_UINT => TypeKind::AtomicUint,
            _ => TypeKind::Void,
        }
    }

    /// The array of `element`.
    pub fn array(&mut self, element: Type, length: Option<u32>) -> Type {
        let inner = self.summary(element);
        let own = if length.is_some() { Contents::ARRAY } else { Contents::ARRAY | Contents::UNSIZED };
        let components = inner.components.saturating_mul(length.unwrap_or(1));
        let summary = Summary { contents: inner.contents | own, components, depth: inner.depth + 1 };
        self.intern(Aggregate::Array(element, length), summary)
    }

    pub(crate) fn structure(&mut self, structure: Struct) -> Type {
        let mut summary = Summary { contents: Contents::STRUCT, components: 0, depth: 1 };
        for field in structure.fields.iter().map(|field| self.summary(field.ty)) {
            summary.contents |= field.contents;
            summary.components = summary.components.saturating_add(field.components);
            summary.depth = summary.depth.max(field.depth + 1);
        }
        self.intern(Aggregate::Struct(Arc::new(structure)), summary)
    }

    pub(crate) fn subroutine(&mut self, name: SmolStr) -> Type {
        self.intern(Aggregate::Subroutine(name), Summary { contents: Contents::SUBROUTINE, components: 1, depth: 0 })
    }

    fn intern(&mut self, aggregate: Aggregate, summary: Summary) -> Type {
        Type(AGGREGATES + self.aggregates.insert_full(aggregate, summary).0 as u32)
    }

    /// This table's id for a type of another table.
    pub(crate) fn import(&mut self, from: &Types, ty: Type) -> Type {
        self.import_once(from, ty, &mut FxHashMap::default())
    }

    fn import_once(&mut self, from: &Types, ty: Type, done: &mut FxHashMap<Type, Type>) -> Type {
        if let Some(&imported) = done.get(&ty) {
            return imported;
        }
        let imported = match from.kind(ty) {
            TypeKind::Array(element, length) => {
                let element = self.import_once(from, element, done);
                self.array(element, length)
            }
            TypeKind::Struct(structure) => {
                let mut structure = structure.clone();
                for field in &mut structure.fields {
                    field.ty = self.import_once(from, field.ty, done);
                }
                self.structure(structure)
            }
            TypeKind::Subroutine(name) => self.subroutine(name.into()),
            _ => return ty,
        };
        done.insert(ty, imported);
        imported
    }

    /// `ty` with a handle in place of each sampler and image.
    pub(crate) fn with_handles(&mut self, ty: Type) -> Type {
        self.with_handles_once(ty, &mut FxHashMap::default())
    }

    /// The same, given the structures that have been converted so far.
    pub(crate) fn with_handles_once(&mut self, ty: Type, done: &mut FxHashMap<Type, Type>) -> Type {
        if !self.contains(ty, Contents::SAMPLER | Contents::IMAGE) {
            return ty;
        }
        if let Some(converted) = ty.handle().or_else(|| done.get(&ty).copied()) {
            return converted;
        }
        if let Some((element, length)) = self.as_array(ty) {
            let element = self.with_handles_once(element, done);
            return self.array(element, length);
        }
        let mut structure = self.as_struct(ty).expect("nothing else holds a sampler or an image").clone();
        for field in &mut structure.fields {
            field.ty = self.with_handles_once(field.ty, done);
        }
        let converted = self.structure(structure);
        done.insert(ty, converted);
        converted
    }

    #[inline]
    pub(crate) fn summary(&self, ty: Type) -> Summary {
        let Some(numeric) = ty.numeric() else { return self.other_summary(ty) };
        let mut contents = match numeric.scalar {
            Scalar::Bool => Contents::BOOL,
            Scalar::Float => Contents::FLOAT,
            Scalar::Double => Contents::FLOAT | Contents::WIDE,
            Scalar::Int | Scalar::Uint => Contents::INTEGER,
            Scalar::Int64 | Scalar::Uint64 => Contents::INTEGER | Contents::WIDE,
        };
        contents.set(Contents::MATRIX, numeric.columns > 1);
        Summary { contents, components: numeric.components().into(), depth: 0 }
    }

    #[inline]
    fn aggregate(&self, ty: Type) -> Option<&Aggregate> {
        Some(self.aggregates.get_index(ty.aggregate()?).expect("a type of this shader").0)
    }

    fn other_summary(&self, ty: Type) -> Summary {
        if let Some(index) = ty.aggregate() {
            return self.aggregates[index];
        }
        let (contents, components) = match self.kind(ty) {
            TypeKind::Sampler(_) => (Contents::SAMPLER, 1),
            TypeKind::Image(_) => (Contents::IMAGE, 1),
            TypeKind::AtomicUint => (Contents::ATOMIC, 1),
            _ => (Contents::empty(), 0),
        };
        Summary { contents, components, depth: 0 }
    }

    /// Whether any of `contents` occurs in `ty`.
    #[inline]
    pub(crate) fn contains(&self, ty: Type, contents: Contents) -> bool {
        // Most questions are whether a number holds something that no number can.
        if !contents.intersects(Contents::NUMERIC) && ty.numeric().is_some() {
            return false;
        }
        self.summary(ty).contents.intersects(contents)
    }

    /// The number of scalars and opaque handles, which is also the length of a flattened constant.
    #[inline]
    pub fn components(&self, ty: Type) -> u32 {
        self.summary(ty).components
    }

    /// The element type and length of an array.
    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<(Type, Option<u32>)> {
        match *self.aggregate(ty)? {
            Aggregate::Array(element, length) => Some((element, length)),
            _ => None,
        }
    }

    /// The members of a structure or block.
    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<&Struct> {
        match self.aggregate(ty)? {
            Aggregate::Struct(structure) => Some(structure),
            _ => None,
        }
    }

    /// What indexing gives, and how many there are: an array's element, a matrix's column or a vector's lane.
    pub fn element(&self, ty: Type) -> Option<(Type, Option<u32>)> {
        match ty.numeric() {
            Some(Numeric { columns: 1, rows: 1, .. }) => None,
            Some(Numeric { scalar, columns: 1, rows }) => Some((Type::scalar(scalar), Some(rows.into()))),
            Some(Numeric { scalar, columns, rows }) => Some((Type::vector(scalar, rows), Some(columns.into()))),
            None => self.as_array(ty),
        }
    }

    /// The product of an array's dimensions; 1 for any other type.
    pub fn elements(&self, ty: Type) -> u32 {
        let dimensions = std::iter::successors(self.as_array(ty), |&(element, _)| self.as_array(element));
        dimensions.fold(1, |count, (_, length)| count.saturating_mul(length.unwrap_or(1)))
    }

    /// `ty` without its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.as_array(ty) {
            ty = element;
        }
        ty
    }

    /// The type as GLSL writes it, such as `vec3[2]`.
    pub fn display(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            self.write_name(f, self.innermost(ty))?;
            write!(f, "{}", self.display_dimensions(ty))
        })
    }

    /// What follows the name of the innermost type, such as `[2][]`.
    pub(crate) fn display_dimensions(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            for (_, length) in std::iter::successors(self.as_array(ty), |&(element, _)| self.as_array(element)) {
                match length {
                    Some(length) => write!(f, "[{length}]")?,
                    None => f.write_str("[]")?,
                }
            }
            Ok(())
        })
    }

    fn write_name(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        let (noun, texture) = match self.kind(ty.as_handle().unwrap_or(ty)) {
            TypeKind::Numeric(Numeric { scalar, rows, columns }) => {
                return match (columns, rows) {
                    (1, 1) => f.write_str(scalar.name()),
                    (1, _) => write!(f, "{}vec{rows}", scalar.prefix()),
                    _ if columns == rows => write!(f, "{}mat{rows}", scalar.prefix()),
                    _ => write!(f, "{}mat{columns}x{rows}", scalar.prefix()),
                };
            }
            TypeKind::Sampler(texture) => ("sampler", texture),
            TypeKind::Image(texture) => ("image", texture),
            TypeKind::AtomicUint => return f.write_str("atomic_uint"),
            TypeKind::Struct(structure) if structure.name.is_empty() => return f.write_str("struct"),
            TypeKind::Struct(structure) => return f.write_str(&structure.name),
            TypeKind::Subroutine(name) => return f.write_str(name),
            TypeKind::Void | TypeKind::Array(..) => return f.write_str("void"),
        };
        const DIMS: [&str; 9] =
            ["1D", "2D", "3D", "Cube", "2DRect", "Buffer", "2DMS", "ExternalOES", "External2DY2YEXT"];
        let dim = DIMS[texture.dim as usize];
        if texture.dim == Dim::ExternalYuv {
            f.write_str("__")?;
        }
        let array = if texture.arrayed { "Array" } else { "" };
        let shadow = if texture.shadow { "Shadow" } else { "" };
        write!(f, "{}{noun}{dim}{array}{shadow}", texture.texel.prefix())
    }
}

impl Serialize for Types {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.aggregates.keys())
    }
}

impl<'de> Deserialize<'de> for Types {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut types = Self::default();
        for (index, aggregate) in Vec::deserialize(deserializer)?.into_iter().enumerate() {
            let ty = match aggregate {
                Aggregate::Array(element, length) if types.knows(element) => types.array(element, length),
                Aggregate::Struct(structure) if structure.fields.iter().all(|field| types.knows(field.ty)) => {
                    types.structure(Arc::unwrap_or_clone(structure))
                }
                Aggregate::Subroutine(name) => types.subroutine(name),
                _ => Type::VOID,
            };
            if ty.aggregate() != Some(index) {
                return Err(serde::de::Error::custom("a type is repeated, or precedes its parts"));
            }
        }
        Ok(types)
    }
}

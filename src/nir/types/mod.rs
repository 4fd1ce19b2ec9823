//! GLSL's types. Built-in types have fixed ids; arrays and structures are interned in a shader's [`Types`].

mod table;

use serde::{Deserialize, Serialize};

pub(crate) use self::table::Contents;
pub use self::table::{Field, Struct, TypeKind, Types};
use super::{Kind, ValueType};

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Scalar {
    /// `bool`
    Bool,
    /// `int`
    Int,
    /// `uint`
    Uint,
    /// `float`
    Float,
    /// `double`
    Double,
    /// `int64_t`
    Int64,
    /// `uint64_t`
    Uint64,
}

impl Scalar {
    pub(crate) const ALL: [Scalar; 7] =
        [Self::Bool, Self::Int, Self::Uint, Self::Float, Self::Double, Self::Int64, Self::Uint64];

    /// The kind of SSA value that holds it.
    pub const fn kind(self) -> Kind {
        match self {
            Self::Bool => Kind::Bool,
            Self::Int | Self::Uint => Kind::Int32,
            Self::Float => Kind::Float32,
            Self::Double => Kind::Float64,
            Self::Int64 | Self::Uint64 => Kind::Int64,
        }
    }

    /// Whether it is `float` or `double`.
    pub fn is_float(self) -> bool {
        self.kind().is_float()
    }

    /// Whether it is an integer of either sign and width.
    pub fn is_integer(self) -> bool {
        self.kind().is_integer()
    }

    /// Whether it is `int` or `int64_t`.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int | Self::Int64)
    }

    /// Whether it takes two 32-bit components.
    pub fn is_64_bit(self) -> bool {
        self.kind().bits() == 64
    }

    fn name(self) -> &'static str {
        ["bool", "int", "uint", "float", "double", "int64_t", "uint64_t"][self as usize]
    }

    fn prefix(self) -> &'static str {
        ["b", "i", "u", "", "d", "i64", "u64"][self as usize]
    }
}

/// A scalar, vector or matrix type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    /// The type of each component.
    pub scalar: Scalar,
    /// The lanes of a vector, or of a matrix's column.
    pub rows: u8,
    /// 1, except in a matrix.
    pub columns: u8,
}

impl Numeric {
    /// The number of scalars.
    pub fn components(self) -> u8 {
        self.rows * self.columns
    }

    /// The type of the SSA value that holds one column.
    pub fn column_value(self) -> ValueType {
        ValueType::new(self.scalar.kind(), self.rows)
    }
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Dim {
    /// One dimension.
    D1,
    /// Two dimensions.
    D2,
    /// Three dimensions.
    D3,
    /// A cube map.
    Cube,
    /// Two dimensions, addressed in texels.
    Rect,
    /// A buffer texture.
    Buffer,
    /// Two dimensions, with several samples a texel.
    Multisample,
    /// An external image.
    External,
    /// An external image of YUV, which is read without conversion.
    ExternalYuv,
}

impl Dim {
    pub(crate) const ALL: [Dim; 9] = [
        Self::D1,
        Self::D2,
        Self::D3,
        Self::Cube,
        Self::Rect,
        Self::Buffer,
        Self::Multisample,
        Self::External,
        Self::ExternalYuv,
    ];

    /// The lanes of a coordinate, without the layer.
    pub fn lanes(self) -> u8 {
        match self {
            Self::D1 | Self::Buffer => 1,
            Self::D3 | Self::Cube => 3,
            _ => 2,
        }
    }
}

/// What a sampler or image type says about its texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Texture {
    /// The shape.
    pub dim: Dim,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether sampling compares depths.
    pub shadow: bool,
    /// The type of a texel's components.
    pub texel: Scalar,
}

impl Texture {
    /// The lanes of a sampling coordinate, with the layer.
    pub fn coordinate_lanes(self) -> u8 {
        self.dim.lanes() + u8::from(self.arrayed)
    }

    /// The lanes of an image coordinate, in which a cube's face and layer share one.
    pub fn image_coordinate_lanes(self) -> u8 {
        self.coordinate_lanes().min(3)
    }

    /// The lanes of a size.
    pub fn size_lanes(self) -> u8 {
        self.coordinate_lanes() - u8::from(self.dim == Dim::Cube)
    }

    const fn bits(self) -> u32 {
        self.dim as u32 | (self.arrayed as u32) << 4 | (self.shadow as u32) << 5 | (self.texel as u32) << 6
    }

    fn from_bits(bits: u32) -> Option<Self> {
        let dim = *Dim::ALL.get(bits as usize & 15)?;
        let texel = Scalar::ALL[bits as usize >> 6 & 3];
        Some(Self { dim, arrayed: bits & 16 != 0, shadow: bits & 32 != 0, texel })
    }
}

/// A type's id. Two ids of one [`Types`] are equal exactly when the types are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type(u32);

/// What [`Type::matrix`] packs, unpacked. Nearly every step of the checker asks for it.
const NUMERIC_SHAPES: [Numeric; 16 * Scalar::ALL.len()] = {
    let mut shapes = [Numeric { scalar: Scalar::Bool, rows: 1, columns: 1 }; _];
    let mut number = 0;
    while number < shapes.len() {
        let scalar = Scalar::ALL[number / 16];
        shapes[number] = Numeric { scalar, columns: (number >> 2 & 3) as u8 + 1, rows: (number & 3) as u8 + 1 };
        number += 1;
    }
    shapes
};

const SAMPLERS: u32 = 256;
const IMAGES: u32 = 512;
/// A handle for each sampler, and then for each image.
const HANDLES: u32 = 768;
const AGGREGATES: u32 = 1280;

impl Type {
    /// `void`
    pub const VOID: Type = Type(112);
    /// `atomic_uint`
    pub const ATOMIC_UINT: Type = Type(113);
    /// `bool`
    pub const BOOL: Type = Type::scalar(Scalar::Bool);
    /// `int`
    pub const INT: Type = Type::scalar(Scalar::Int);
    /// `uint`
    pub const UINT: Type = Type::scalar(Scalar::Uint);
    /// `float`
    pub const FLOAT: Type = Type::scalar(Scalar::Float);
    /// `vec4`
    pub const VEC4: Type = Type::vector(Scalar::Float, 4);

    /// A scalar type.
    pub const fn scalar(scalar: Scalar) -> Type {
        Self::vector(scalar, 1)
    }

    /// A vector of 1 to 4 lanes; one lane is the scalar.
    pub const fn vector(scalar: Scalar, lanes: u8) -> Type {
        Self::matrix(scalar, 1, lanes)
    }

    /// A matrix of 1 to 4 columns and rows; one column is the vector.
    pub const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Type {
        Type(scalar as u32 * 16 + (columns as u32 - 1) * 4 + rows as u32 - 1)
    }

    /// A sampler type.
    pub const fn sampler(texture: Texture) -> Type {
        Type(SAMPLERS + texture.bits())
    }

    /// An image type.
    pub const fn image(texture: Texture) -> Type {
        Type(IMAGES + texture.bits())
    }

    /// The type of a handle of this sampler or image type.
    pub(crate) fn handle(self) -> Option<Type> {
        (SAMPLERS..HANDLES).contains(&self.0).then(|| Type(self.0 - SAMPLERS + HANDLES))
    }

    /// The sampler or image type that this is a handle of.
    ///
    /// With `ARB_bindless_texture`, a sampler or image outside the default block is such a handle. It has that type's
    /// name and enumerant, and in all else is a `uint64_t`.
    #[inline]
    pub fn as_handle(self) -> Option<Type> {
        (HANDLES..AGGREGATES).contains(&self.0).then(|| Type(self.0 - HANDLES + SAMPLERS))
    }

    /// The shape of a scalar, vector or matrix.
    #[inline]
    pub fn numeric(self) -> Option<Numeric> {
        match NUMERIC_SHAPES.get(self.0 as usize) {
            Some(&shape) => Some(shape),
            None => self.as_handle().map(|_| Numeric { scalar: Scalar::Uint64, columns: 1, rows: 1 }),
        }
    }

    /// The type of the SSA value that holds a scalar or a vector.
    #[inline]
    pub fn value_type(self) -> Option<ValueType> {
        self.numeric().filter(|numeric| numeric.columns == 1).map(Numeric::column_value)
    }

    /// The texture of a sampler type.
    pub fn as_sampler(self) -> Option<Texture> {
        if (SAMPLERS..IMAGES).contains(&self.0) { Texture::from_bits(self.0) } else { None }
    }

    /// The texture of an image type.
    pub fn as_image(self) -> Option<Texture> {
        if (IMAGES..HANDLES).contains(&self.0) { Texture::from_bits(self.0) } else { None }
    }

    /// Every type that is not in a [`Types`].
    pub(crate) fn built_in() -> impl Iterator<Item = Type> {
        (0..AGGREGATES).map(Type).filter(|ty| ty.is_built_in())
    }

    /// The ids have gaps, where a matrix would have one row or hold integers.
    fn is_built_in(self) -> bool {
        if (SAMPLERS..AGGREGATES).contains(&self.0) {
            return Texture::from_bits(self.0).is_some();
        }
        match self.numeric() {
            Some(Numeric { scalar, rows, columns }) => columns == 1 || rows > 1 && scalar.is_float(),
            None => matches!(self, Self::VOID | Self::ATOMIC_UINT),
        }
    }

    /// The type at a position in a [`Types`].
    pub(super) fn aggregate_at(position: u32) -> Option<Type> {
        AGGREGATES.checked_add(position).map(Type)
    }

    /// Its position in a [`Types`], unless it is built in.
    pub(super) fn aggregate(self) -> Option<usize> {
        self.0.checked_sub(AGGREGATES).map(|index| index as usize)
    }
}

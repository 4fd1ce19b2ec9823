//! SSA values, their types, and constants.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::Mode;

/// An instruction's id, which is also the id of its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Value(pub(crate) u32);

impl Value {
    /// A dense index for side tables, below [`Function::id_bound`](super::Function::id_bound).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What each lane of a value holds. Signedness belongs to the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// The instruction has no result.
    Void,
    /// 0 or 1.
    Bool,
    /// A 32-bit integer.
    Int32,
    /// A 64-bit integer.
    Int64,
    /// A single-precision number.
    Float32,
    /// A double-precision number.
    Float64,
    /// A place in memory of this mode.
    Deref(Mode),
}

impl Kind {
    /// The width of a lane; 0 for no result or a deref.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int32 | Self::Float32 => 32,
            Self::Int64 | Self::Float64 => 64,
            Self::Void | Self::Deref(_) => 0,
        }
    }

    /// Whether it is a floating-point number.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }

    /// Whether it is an integer.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int32 | Self::Int64)
    }

    /// The bits of a lane that holds `number`, rounded to this width.
    pub(crate) fn float_bits(self, number: f64) -> u64 {
        if self == Self::Float64 { number.to_bits() } else { (number as f32).to_bits().into() }
    }

    /// The bits of a lane that holds `number`, wrapped to this width.
    pub(crate) fn integer_bits(self, number: u64) -> u64 {
        number & u64::MAX.unbounded_shr(64 - self.bits())
    }
}

/// The type of an SSA value: one to four lanes of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ValueType {
    /// What each lane holds.
    pub kind: Kind,
    /// The number of lanes.
    pub lanes: u8,
}

impl ValueType {
    /// No result.
    pub const VOID: Self = Self::new(Kind::Void, 1);
    /// One boolean.
    pub const BOOL: Self = Self::new(Kind::Bool, 1);
    /// One 32-bit integer.
    pub const INT: Self = Self::new(Kind::Int32, 1);
    /// One single-precision number.
    pub const FLOAT: Self = Self::new(Kind::Float32, 1);

    /// `lanes` lanes of `kind`.
    pub const fn new(kind: Kind, lanes: u8) -> Self {
        Self { kind, lanes }
    }

    /// A deref of `mode`.
    pub const fn deref(mode: Mode) -> Self {
        Self::new(Kind::Deref(mode), 1)
    }

    /// The same kind with another number of lanes.
    #[must_use]
    pub const fn with_lanes(self, lanes: u8) -> Self {
        Self::new(self.kind, lanes)
    }

    /// The same number of lanes of another kind.
    #[must_use]
    pub const fn with_kind(self, kind: Kind) -> Self {
        Self::new(kind, self.lanes)
    }

    /// The write mask that covers every lane.
    pub const fn full_mask(self) -> u8 {
        (1 << self.lanes) - 1
    }
}

/// A scalar or vector whose bits are known. Bits beyond a lane's width, and lanes beyond the type's, are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constant {
    /// The type.
    pub ty: ValueType,
    /// Each lane's bits.
    pub bits: [u64; 4],
}

/// A derived one would hash the lanes as a string of bytes, which takes several times as long.
impl Hash for Constant {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u8(self.ty.lanes);
        for bits in self.bits {
            state.write_u64(bits);
        }
    }
}

impl Constant {
    /// The constant whose lanes have the bits that `lane` gives.
    #[inline]
    pub fn from_fn(ty: ValueType, mut lane: impl FnMut(usize) -> u64) -> Self {
        Self { ty, bits: std::array::from_fn(|index| if index < ty.lanes.into() { lane(index) } else { 0 }) }
    }

    /// The bits of the lanes in use.
    pub fn lanes(&self) -> &[u64] {
        &self.bits[..self.ty.lanes.into()]
    }

    /// A lane of a floating-point constant.
    pub fn float(&self, lane: usize) -> f64 {
        let bits = self.bits[lane];
        if self.ty.kind == Kind::Float64 { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
    }

    /// A lane of an integer constant, read as signed.
    pub fn signed(&self, lane: usize) -> i64 {
        let bits = self.bits[lane];
        if self.ty.kind == Kind::Int64 { bits as i64 } else { (bits as i32).into() }
    }
}

//! Types, constants, and the moves between a value and its lanes or words.

use spirv::{Capability, Op};

use super::writer::{Id, Words, Writer};
use crate::nir::{Constant, Kind, Scalar, Type, TypeKind, Types, ValueType};

impl Writer {
    pub fn value_type(&mut self, ty: ValueType) -> Id {
        match ty.kind {
            Kind::Float64 => self.require(Capability::Float64),
            Kind::Int64 => self.require(Capability::Int64),
            _ => {}
        }
        let scalar = match ty.kind {
            Kind::Bool => self.ty(Op::TypeBool, &[]),
            kind if kind.is_float() => self.ty(Op::TypeFloat, &[kind.bits()]),
            kind => self.ty(Op::TypeInt, &[kind.bits(), 0]),
        };
        self.vector_type(scalar, ty.lanes)
    }

    pub fn vector_type(&mut self, scalar: Id, lanes: u8) -> Id {
        if lanes == 1 { scalar } else { self.ty(Op::TypeVector, &[scalar, lanes.into()]) }
    }

    /// A 32-bit type with the sign of `scalar`, for where that must agree with a format.
    pub fn word_type(&mut self, scalar: Scalar) -> Id {
        match scalar {
            Scalar::Float => self.value_type(ValueType::FLOAT),
            _ => self.ty(Op::TypeInt, &[32, (scalar == Scalar::Int).into()]),
        }
    }

    pub fn array_type(&mut self, element: Id, length: u32) -> Id {
        let length = self.uint(length.max(1));
        self.ty(Op::TypeArray, &[element, length])
    }

    /// The type of a private variable. A matrix is an array of columns.
    pub fn private_type(&mut self, types: &Types, ty: Type) -> Id {
        if let Some(structure) = types.as_struct(ty) {
            let members: Words = structure.fields.iter().map(|field| self.private_type(types, field.ty)).collect();
            return self.ty(Op::TypeStruct, &members);
        }
        match (ty.value_type(), types.element(ty)) {
            (None, Some((element, length))) => {
                let element = self.private_type(types, element);
                self.array_type(element, length.unwrap_or(1))
            }
            (value, _) => self.value_type(value.unwrap_or(ValueType::INT)),
        }
    }

    pub fn uint(&mut self, value: u32) -> Id {
        self.splat(ValueType::INT, value.into())
    }

    /// The constant with these bits in every lane.
    pub fn splat(&mut self, ty: ValueType, bits: u64) -> Id {
        self.value(&Constant::from_fn(ty, |_| bits))
    }

    pub fn value(&mut self, constant: &Constant) -> Id {
        let (kind, scalar) = (constant.ty.kind, self.value_type(constant.ty.with_lanes(1)));
        let lane = |&bits: &u64| match kind {
            Kind::Bool => self.constant(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, scalar, &[]),
            _ => self.constant(Op::Constant, scalar, &[bits as u32, (bits >> 32) as u32][..kind.bits() as usize / 32]),
        };
        let lanes: Words = constant.lanes().iter().map(lane).collect();
        let ty = self.vector_type(scalar, constant.ty.lanes);
        if lanes.len() == 1 { lanes[0] } else { self.constant(Op::ConstantComposite, ty, &lanes) }
    }

    pub fn undef(&mut self, ty: ValueType) -> Id {
        let ty = self.value_type(ty);
        self.constant(Op::Undef, ty, &[])
    }

    /// The constant of a private type that takes the next of `scalars`.
    pub fn initializer(&mut self, types: &Types, ty: Type, scalars: &mut impl Iterator<Item = u64>) -> Id {
        let parts: Vec<Id> = match (ty.value_type(), types.kind(ty), types.element(ty)) {
            (None, TypeKind::Struct(structure), _) => {
                structure.fields.iter().map(|field| self.initializer(types, field.ty, scalars)).collect()
            }
            (None, _, Some((element, length))) => {
                (0..length.unwrap_or(1)).map(|_| self.initializer(types, element, scalars)).collect()
            }
            (value, ..) => {
                return self
                    .value(&Constant::from_fn(value.unwrap_or(ValueType::INT), |_| scalars.next().unwrap_or(0)));
            }
        };
        let ty = self.private_type(types, ty);
        self.constant(Op::ConstantComposite, ty, &parts)
    }

    /// Appends an instruction whose result is an IR value.
    pub fn typed(&mut self, op: Op, ty: ValueType, operands: &[u32]) -> Id {
        let ty = self.value_type(ty);
        self.op(op, ty, operands)
    }

    /// One lane of a value of type `ty`.
    pub fn lane(&mut self, value: Id, ty: ValueType, lane: u8) -> Id {
        if ty.lanes == 1 { value } else { self.typed(Op::CompositeExtract, ty.with_lanes(1), &[value, lane.into()]) }
    }

    /// Some lanes of a value of type `ty`.
    pub fn swizzle(&mut self, value: Id, ty: ValueType, lanes: &[u8]) -> Id {
        let result = ty.with_lanes(lanes.len() as u8);
        match *lanes {
            _ if lanes.iter().copied().eq(0..ty.lanes) => value,
            [lane] => self.lane(value, ty, lane),
            _ if ty.lanes == 1 => self.vector(result, &[value; 4][..lanes.len()]),
            _ => {
                let operands: Words = [value, value].into_iter().chain(lanes.iter().map(|&lane| lane.into())).collect();
                self.typed(Op::VectorShuffle, result, &operands)
            }
        }
    }

    /// Stores the lanes of `value` that are in the mask. The memory must be private, as its other lanes are rewritten.
    pub fn store_lanes(&mut self, pointer: Id, mut value: Id, ty: ValueType, mask: u8) {
        if mask == 0 {
            return;
        }
        if mask != ty.full_mask() {
            let old = self.typed(Op::Load, ty, &[pointer]);
            let mut operands = Words::from_slice(&[old, value]);
            for lane in 0..ty.lanes {
                // A shuffle numbers the lanes of its second vector after those of its first.
                let is_stored = mask & (1 << lane) != 0;
                operands.push(u32::from(if is_stored { ty.lanes + lane } else { lane }));
            }
            value = self.typed(Op::VectorShuffle, ty, &operands);
        }
        self.void(Op::Store, &[pointer, value]);
    }

    pub fn vector(&mut self, ty: ValueType, lanes: &[Id]) -> Id {
        if let &[scalar] = lanes { scalar } else { self.typed(Op::CompositeConstruct, ty, lanes) }
    }

    pub fn bitcast(&mut self, value: Id, from: Id, to: Id) -> Id {
        if from == to { value } else { self.op(Op::Bitcast, to, &[value]) }
    }

    /// The scalar that one or two words of type `word` hold.
    pub fn join_words(&mut self, kind: Kind, word: Id, words: &[Id]) -> Id {
        let scalar = self.value_type(ValueType::new(kind, 1));
        if kind == Kind::Bool {
            let zero = self.uint(0);
            return self.op(Op::INotEqual, scalar, &[words[0], zero]);
        }
        let all = self.vector_type(word, words.len() as u8);
        let joined = if let &[word] = words { word } else { self.op(Op::CompositeConstruct, all, words) };
        self.bitcast(joined, all, scalar)
    }

    /// The reverse of `join_words`.
    pub fn split_words(&mut self, kind: Kind, word: Id, scalar: Id) -> Words {
        if kind == Kind::Bool {
            let (one, zero) = (self.uint(1), self.uint(0));
            return Words::from_slice(&[self.op(Op::Select, word, &[scalar, one, zero])]);
        }
        let count = words_in(kind);
        let (from, to) = (self.value_type(ValueType::new(kind, 1)), self.vector_type(word, count));
        let all = self.bitcast(scalar, from, to);
        (0..count)
            .map(|at| if count == 1 { all } else { self.op(Op::CompositeExtract, word, &[all, at.into()]) })
            .collect()
    }
}

/// The 32-bit words in a lane.
pub(super) fn words_in(kind: Kind) -> u8 {
    kind.bits().div_ceil(32) as u8
}

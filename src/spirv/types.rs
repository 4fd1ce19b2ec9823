//! Types and constants.

use spirv::{Capability, Op};

use super::limits;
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

    /// The type of a scalar in memory, where its sign shows. A boolean is an unsigned integer there.
    pub fn stored_type(&mut self, scalar: Scalar) -> Id {
        match scalar {
            Scalar::Bool => self.value_type(ValueType::INT),
            Scalar::Int => self.ty(Op::TypeInt, &[32, 1]),
            Scalar::Int64 => {
                self.require(Capability::Int64);
                self.ty(Op::TypeInt, &[64, 1])
            }
            _ => self.value_type(ValueType::new(scalar.kind(), 1)),
        }
    }

    pub fn stored_vector_type(&mut self, scalar: Scalar, lanes: u8) -> Id {
        let scalar = self.stored_type(scalar);
        self.vector_type(scalar, lanes)
    }

    pub fn matrix_type(&mut self, column: ValueType, columns: u8) -> Id {
        let column = self.value_type(column);
        self.ty(Op::TypeMatrix, &[column, columns.into()])
    }

    pub fn array_type(&mut self, element: Id, length: u32) -> Id {
        let length = self.uint(length.max(1));
        self.ty(Op::TypeArray, &[element, length])
    }

    /// The type of a private variable. A matrix is an array of columns.
    pub fn private_type(&mut self, types: &Types, ty: Type) -> Id {
        if let Some(structure) = types.as_struct(ty) {
            let members: Words = structure.fields.iter().map(|field| self.private_type(types, field.ty)).collect();
            self.check(limits::MEMBERS, members.len());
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

    pub fn bitcast(&mut self, value: Id, from: Id, to: Id) -> Id {
        if from == to { value } else { self.pure(Op::Bitcast, to, &[value]) }
    }
}

/// The 32-bit words in a lane.
pub(super) fn words_in(kind: Kind) -> u8 {
    kind.bits().div_ceil(32) as u8
}

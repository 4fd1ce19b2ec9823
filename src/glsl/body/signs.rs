//! Chooses between `int` and `uint` for each integer, which the IR leaves to the opcodes.
//!
//! Either choice is right, since a conversion keeps the bits. A good one needs few conversions: a value follows where it
//! came from, or else what it is used for.

use super::subgroup::queries_ballot;
use crate::nir::{
    Alu, Builtin, Function, ImageOp, Kind, Op, Reduction, Scalar, SideTable, SubgroupOp, TexOp, Type, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

pub struct Signs(SideTable<Value, Option<Sign>>);

fn sign_of(scalar: Scalar) -> Option<Sign> {
    scalar.is_integer().then_some(if scalar.is_signed() { Sign::Signed } else { Sign::Unsigned })
}

/// A subroutine's index is the only other thing that is loaded.
fn sign_at(function: &Function, deref: Value) -> Option<Sign> {
    function.deref_type(deref).numeric().map_or(Some(Sign::Unsigned), |numeric| sign_of(numeric.scalar))
}

/// The GLSL type for a kind of lane. An integer that nothing gives a sign is an `int`.
pub fn scalar_with(kind: Kind, sign: Option<Sign>) -> Scalar {
    match (kind, sign) {
        (Kind::Int32, Some(Sign::Unsigned)) => Scalar::Uint,
        (Kind::Int32, _) => Scalar::Int,
        (Kind::Int64, Some(Sign::Unsigned)) => Scalar::Uint64,
        (Kind::Int64, _) => Scalar::Int64,
        (Kind::Float32, _) => Scalar::Float,
        (Kind::Float64, _) => Scalar::Double,
        _ => Scalar::Bool,
    }
}

/// The sign that an opcode needs of its first operand.
pub fn operand_sign(op: Alu) -> Option<Sign> {
    use Alu::*;
    match op {
        ILt | IGe | IDiv | IRem | IAbs | ISign | IMin | IMax | IMulHigh | IShr | IFindMsb | IExtract | IToF | IToI => {
            Some(Sign::Signed)
        }
        ULt | UGe | UDiv | URem | UMin | UMax | UMulHigh | UShr | UFindMsb | UExtract | UToF | UToU | UnpackHalf => {
            Some(Sign::Unsigned)
        }
        _ => None,
    }
}

/// The sign that GLSL gives an instruction's result, whatever its operands.
fn result_sign(function: &Function, value: Value) -> Option<Sign> {
    use Alu::*;
    match function.op(value) {
        Op::Alu(FToI | BitCount | FindLsb | UFindMsb | IFindMsb | FExponent) | Op::ArrayLength => Some(Sign::Signed),
        Op::Alu(FToU | PackHalf | Pack64 | Unpack64) | Op::Counter(_) | Op::Clock => Some(Sign::Unsigned),
        Op::Subgroup(SubgroupOp::Ballot | SubgroupOp::BallotWords) => Some(Sign::Unsigned),
        Op::Subgroup(op) if queries_ballot(op) => Some(Sign::Unsigned),
        Op::Reduce(Reduction::Min | Reduction::Max, _) => Some(Sign::Signed),
        Op::Reduce(Reduction::UMin | Reduction::UMax, _) => Some(Sign::Unsigned),
        Op::Alu(op) => operand_sign(op),
        Op::Load | Op::Atomic(_) => sign_at(function, function.operand(value, 0)),
        Op::LoadInput(io) | Op::LoadOutput(io) => sign_of(io.scalar),
        Op::Tex(tex) if matches!(tex.op, TexOp::Sample | TexOp::Fetch | TexOp::Gather) => sign_of(tex.texture.texel),
        Op::Image(image) if !matches!(image.op, ImageOp::Size | ImageOp::Samples) => sign_of(image.texture.texel),
        Op::Tex(_) | Op::Image(_) => Some(Sign::Signed),
        Op::SystemValue(builtin) => Some(system_value_sign(builtin)),
        _ => None,
    }
}

fn system_value_sign(builtin: Builtin) -> Sign {
    use Builtin::*;
    match builtin {
        NumWorkGroups | WorkGroupID | LocalInvocationID | GlobalInvocationID | LocalInvocationIndex | SubGroupSize
        | SubGroupInvocation | SubGroupEqMask | SubGroupGeMask | SubGroupGtMask | SubGroupLeMask | SubGroupLtMask
        | ViewID | LocalGroupSize | NumSubgroups | SubgroupID | SubgroupEqMask | SubgroupGeMask | SubgroupGtMask
        | SubgroupLeMask | SubgroupLtMask => Sign::Unsigned,
        _ => Sign::Signed,
    }
}

/// The operands that have an instruction's own sign, or for a comparison each other's.
fn like_operands(function: &Function, value: Value) -> &[Value] {
    use Alu::*;
    let operands = function.operands(value);
    match function.op(value) {
        Op::Subgroup(SubgroupOp::Elect) => &[],
        Op::Alu(Shl | IShr | UShr | IExtract | UExtract) | Op::Subgroup(_) | Op::Reduce(..) => &operands[..1],
        Op::Alu(Insert) => &operands[..2],
        Op::Alu(Select) => &operands[1..],
        Op::Alu(FLdexp | BitCount | FindLsb | Pack64 | Unpack64) => &[],
        // A phi's edges have no sign, and so do no harm.
        Op::Alu(_) | Op::Swizzle(_) | Op::Vector | Op::Phi => operands,
        _ => &[],
    }
}

impl Signs {
    pub fn of(function: &Function) -> Self {
        let mut signs = Self(function.value_table(None));
        signs.follow_sources(function);
        signs.follow_users(function);
        signs.follow_sources(function);
        signs
    }

    fn follow_sources(&mut self, function: &Function) {
        for &value in function.body() {
            if function.ty(value).kind.is_integer() && self.0[value].is_none() {
                self.0[value] = result_sign(function, value).or_else(|| self.first_of(like_operands(function, value)));
            }
        }
    }

    fn follow_users(&mut self, function: &Function) {
        for &user in function.body().iter().rev() {
            let operands = function.operands(user);
            let like = like_operands(function, user);
            let (wanted, operands) = match function.op(user) {
                Op::Store(_) | Op::Atomic(_) => (sign_at(function, operands[0]), &operands[1..]),
                Op::StoreOutput(_, io) => (sign_of(io.scalar), &operands[..1]),
                Op::Alu(op) => (operand_sign(op).or(self.0[user]).or_else(|| self.first_of(like)), like),
                _ => (self.0[user], like),
            };
            // All its uses share a constant, and each writes it with the sign that suits.
            for &operand in operands.iter().filter(|&&it| !matches!(function.op(it), Op::Const(_) | Op::Undef)) {
                if function.ty(operand).kind.is_integer() {
                    self.0[operand] = self.0[operand].or(wanted);
                }
            }
        }
    }

    pub fn first_of(&self, values: &[Value]) -> Option<Sign> {
        values.iter().find_map(|&value| self.0[value])
    }

    pub fn scalar(&self, function: &Function, value: Value) -> Scalar {
        scalar_with(function.ty(value).kind, self.0[value])
    }

    pub fn ty(&self, function: &Function, value: Value) -> Type {
        Type::vector(self.scalar(function, value), function.ty(value).lanes)
    }
}

//! Arithmetic.

use spirv::{GlslStd450Op as Glsl, Op};

use super::code::Translator;
use super::lanes::{Lane, Lanes};
use super::writer::{Id, Words};
use crate::nir::{Alu, Kind, Value, ValueType};

/// How an opcode is spelled.
enum Spelling {
    Core(Op),
    /// The opcode for numbers, and the one for booleans.
    Logic(Op, Op),
    Extended(Glsl),
    /// It takes an offset and a size, which SPIR-V has once for all lanes.
    BitField(Op),
    Convert(Op),
    /// The upper word of a wide product.
    High(Op),
    /// One member of the result of `frexp`.
    Frexp(u32),
    Saturate,
}

fn spelling(alu: Alu, scalar: bool) -> Spelling {
    use Spelling::*;
    match alu {
        Alu::FAdd => Core(Op::FAdd),
        Alu::FSub => Core(Op::FSub),
        Alu::FMul => Core(Op::FMul),
        Alu::FDiv => Core(Op::FDiv),
        Alu::FMod => Core(Op::FMod),
        Alu::FFma => Extended(Glsl::Fma),
        Alu::FLerp => Extended(Glsl::FMix),
        Alu::FNeg => Core(Op::FNegate),
        Alu::FAbs => Extended(Glsl::FAbs),
        Alu::FSign => Extended(Glsl::FSign),
        Alu::FMin => Extended(Glsl::FMin),
        Alu::FMax => Extended(Glsl::FMax),
        Alu::FSat => Saturate,
        Alu::FFloor => Extended(Glsl::Floor),
        Alu::FCeil => Extended(Glsl::Ceil),
        Alu::FTrunc => Extended(Glsl::Trunc),
        Alu::FRoundEven => Extended(Glsl::RoundEven),
        Alu::FFract => Extended(Glsl::Fract),
        Alu::FSqrt => Extended(Glsl::Sqrt),
        Alu::FRsq => Extended(Glsl::InverseSqrt),
        Alu::FPow => Extended(Glsl::Pow),
        Alu::FExp => Extended(Glsl::Exp),
        Alu::FExp2 => Extended(Glsl::Exp2),
        Alu::FLog => Extended(Glsl::Log),
        Alu::FLog2 => Extended(Glsl::Log2),
        Alu::FSin => Extended(Glsl::Sin),
        Alu::FCos => Extended(Glsl::Cos),
        Alu::FTan => Extended(Glsl::Tan),
        Alu::FAsin => Extended(Glsl::Asin),
        Alu::FAcos => Extended(Glsl::Acos),
        Alu::FAtan => Extended(Glsl::Atan),
        Alu::FAtan2 => Extended(Glsl::Atan2),
        Alu::FSinh => Extended(Glsl::Sinh),
        Alu::FCosh => Extended(Glsl::Cosh),
        Alu::FTanh => Extended(Glsl::Tanh),
        Alu::FAsinh => Extended(Glsl::Asinh),
        Alu::FAcosh => Extended(Glsl::Acosh),
        Alu::FAtanh => Extended(Glsl::Atanh),
        Alu::FLdexp => Extended(Glsl::Ldexp),
        Alu::FSignificand => Frexp(0),
        Alu::FExponent => Frexp(1),
        Alu::FDot => Core(if scalar { Op::FMul } else { Op::Dot }),
        Alu::FLt => Core(Op::FOrdLessThan),
        Alu::FGe => Core(Op::FOrdGreaterThanEqual),
        Alu::FEq => Core(Op::FOrdEqual),
        Alu::FNe => Core(Op::FUnordNotEqual),
        Alu::FIsNan => Core(Op::IsNan),
        Alu::FIsInf => Core(Op::IsInf),
        Alu::ILt => Core(Op::SLessThan),
        Alu::IGe => Core(Op::SGreaterThanEqual),
        Alu::ULt => Core(Op::ULessThan),
        Alu::UGe => Core(Op::UGreaterThanEqual),
        Alu::IEq => Logic(Op::IEqual, Op::LogicalEqual),
        Alu::INe => Logic(Op::INotEqual, Op::LogicalNotEqual),
        Alu::IAdd => Core(Op::IAdd),
        Alu::ISub => Core(Op::ISub),
        Alu::IMul => Core(Op::IMul),
        Alu::IDiv => Core(Op::SDiv),
        Alu::UDiv => Core(Op::UDiv),
        Alu::IRem => Core(Op::SRem),
        Alu::URem => Core(Op::UMod),
        Alu::INeg => Core(Op::SNegate),
        Alu::IAbs => Extended(Glsl::SAbs),
        Alu::ISign => Extended(Glsl::SSign),
        Alu::IMin => Extended(Glsl::SMin),
        Alu::IMax => Extended(Glsl::SMax),
        Alu::UMin => Extended(Glsl::UMin),
        Alu::UMax => Extended(Glsl::UMax),
        Alu::IMulHigh => High(Op::SMulExtended),
        Alu::UMulHigh => High(Op::UMulExtended),
        Alu::Shl => Core(Op::ShiftLeftLogical),
        Alu::IShr => Core(Op::ShiftRightArithmetic),
        Alu::UShr => Core(Op::ShiftRightLogical),
        Alu::BitReverse => Core(Op::BitReverse),
        Alu::BitCount => Core(Op::BitCount),
        Alu::FindLsb => Extended(Glsl::FindILsb),
        Alu::UFindMsb => Extended(Glsl::FindUMsb),
        Alu::IFindMsb => Extended(Glsl::FindSMsb),
        Alu::UExtract => BitField(Op::BitFieldUExtract),
        Alu::IExtract => BitField(Op::BitFieldSExtract),
        Alu::Insert => BitField(Op::BitFieldInsert),
        Alu::And => Logic(Op::BitwiseAnd, Op::LogicalAnd),
        Alu::Or => Logic(Op::BitwiseOr, Op::LogicalOr),
        Alu::Xor => Logic(Op::BitwiseXor, Op::LogicalNotEqual),
        Alu::Not => Logic(Op::Not, Op::LogicalNot),
        Alu::All | Alu::Any if scalar => Core(Op::CopyObject),
        Alu::All => Core(Op::All),
        Alu::Any => Core(Op::Any),
        Alu::Select => Core(Op::Select),
        Alu::FToF => Convert(Op::FConvert),
        Alu::FToI => Convert(Op::ConvertFToS),
        Alu::FToU => Convert(Op::ConvertFToU),
        Alu::IToF => Convert(Op::ConvertSToF),
        Alu::UToF => Convert(Op::ConvertUToF),
        Alu::IToI => Convert(Op::SConvert),
        Alu::UToU => Convert(Op::UConvert),
        Alu::Bitcast => Convert(Op::Bitcast),
        Alu::PackHalf => Extended(Glsl::PackHalf2x16),
        Alu::UnpackHalf => Extended(Glsl::UnpackHalf2x16),
        Alu::Pack64 | Alu::Unpack64 => Core(Op::Bitcast),
    }
}

impl Translator<'_> {
    pub fn alu(&mut self, alu: Alu, value: Value) -> Id {
        let id = self.idiom(alu, value).unwrap_or_else(|| self.spell(alu, value));
        let is_arithmetic = !matches!(spelling(alu, false), Spelling::Convert(_)) && alu != Alu::Select;
        if self.f.is_exact(value) && self.f.ty(value).kind.is_float() && is_arithmetic {
            self.w.make_exact(id);
        }
        id
    }

    fn spell(&mut self, alu: Alu, value: Value) -> Id {
        let (result, first) = (self.f.ty(value), self.f.ty(self.f.operand(value, 0)));
        let (operands, w) = (self.operands(value), &mut self.w);
        let ty = w.value_type(result);
        match spelling(alu, first.lanes == 1) {
            Spelling::Core(op) => w.op(op, ty, &operands),
            Spelling::Logic(number, boolean) => {
                w.op(if first.kind == Kind::Bool { boolean } else { number }, ty, &operands)
            }
            Spelling::Extended(op) => w.glsl(op, ty, &operands),
            Spelling::Convert(op) => self.convert(op, operands[0], first, result),
            Spelling::BitField(op) => {
                let lane = |lane| {
                    let scalars: Words = operands.iter().map(|&operand| w.part(operand, result, lane, 1)).collect();
                    Lane::scalar(w.typed(op, result.with_lanes(1), &scalars))
                };
                let lanes: Lanes = (0..result.lanes).map(lane).collect();
                w.gather(result.kind, &lanes)
            }
            Spelling::High(op) => {
                let pair = w.ty(Op::TypeStruct, &[ty, ty]);
                let product = w.op(op, pair, &operands);
                w.op(Op::CompositeExtract, ty, &[product, 1])
            }
            Spelling::Frexp(member) => {
                let members = [first, first.with_kind(Kind::Int32)].map(|member| w.value_type(member));
                let pair = w.ty(Op::TypeStruct, &members);
                let parts = w.glsl(Glsl::FrexpStruct, pair, &operands);
                w.op(Op::CompositeExtract, ty, &[parts, member])
            }
            Spelling::Saturate => {
                let [zero, one] = [0.0, 1.0].map(|bound| w.splat(result, result.kind.float_bits(bound)));
                w.glsl(Glsl::FClamp, ty, &[operands[0], zero, one])
            }
        }
    }

    fn convert(&mut self, op: Op, mut operand: Id, mut from: ValueType, to: ValueType) -> Id {
        if from.kind == Kind::Bool && from != to {
            from = from.with_kind(Kind::Int32);
            let [one, zero] = [1, 0].map(|bits| self.w.splat(from, bits));
            operand = self.w.typed(Op::Select, from, &[operand, one, zero]);
        }
        if from == to { operand } else { self.w.typed(op, to, &[operand]) }
    }
}

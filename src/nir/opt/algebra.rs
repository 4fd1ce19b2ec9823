//! The identities of arithmetic, swizzles and vectors.
//!
//! Each `simplify_` method gives a simpler value for an instruction, or `None` if it is as simple as it gets. A rule
//! that can change a floating-point result applies only where the instruction is not exact. Undefined operands count
//! as zero, which is one of the values that they may have.

use smallvec::SmallVec;

use super::numbering::Numbering;
use crate::nir::alu::Shape;
use crate::nir::builder::swizzle_pattern;
use crate::nir::function::Operands;
use crate::nir::{Alu, Constant, Function, Kind, Op, Precision, Value, ValueType};

impl Function {
    /// The value and lane that a lane comes from, looking through swizzles and vectors.
    #[inline]
    pub(crate) fn lane_source(&self, mut value: Value, mut lane: u8) -> (Value, u8) {
        loop {
            (value, lane) = match self.op(value) {
                Op::Swizzle(pattern) => (self.operand(value, 0), pattern[usize::from(lane)]),
                Op::Vector => (self.operand(value, lane.into()), 0),
                _ => return (value, lane),
            };
        }
    }

    /// The bits of a lane that is constant or undefined.
    fn known_lane(&self, value: Value, lane: u8) -> Option<u64> {
        let (source, lane) = self.lane_source(value, lane);
        match self.op(source) {
            Op::Undef => Some(0),
            _ => self.constant(source).map(|constant| constant.bits[usize::from(lane)]),
        }
    }

    /// Whether every lane is this number.
    fn is_all(&self, value: Value, number: i8) -> bool {
        self.constant(value).is_some_and(|constant| match constant.ty.kind {
            kind if kind.is_float() => {
                (0..constant.lanes().len()).all(|lane| constant.float(lane) == f64::from(number))
            }
            kind => constant.lanes().iter().all(|&bits| bits == kind.integer_bits(number as u64)),
        })
    }
}

impl Alu {
    /// Whether the first two operands can change places.
    pub(crate) fn commutes(self) -> bool {
        use Alu::*;
        matches!(self, FAdd | FMul | FFma | FDot | FEq | FNe | IEq | INe | IAdd | IMul | And | Or | Xor)
            || matches!(self, IMin | IMax | UMin | UMax)
    }

    /// The comparison that is true exactly when this one is false. NaN leaves `flt` and `fge` without one.
    fn opposite(self) -> Option<Self> {
        use Alu::*;
        Some(match self {
            IEq => INe,
            INe => IEq,
            FEq => FNe,
            FNe => FEq,
            ILt => IGe,
            IGe => ILt,
            ULt => UGe,
            UGe => ULt,
            _ => return None,
        })
    }

    /// Whether it may trap on a divisor of zero, which a branch around it may be there to prevent.
    pub(crate) fn may_trap(self) -> bool {
        matches!(self, Self::IDiv | Self::UDiv | Self::IRem | Self::URem)
    }
}

impl Numbering<'_> {
    pub fn alu(&mut self, alu: Alu, ty: ValueType, operands: &[Value]) -> Value {
        let mut operands = Operands::from_slice(operands);
        self.simplify_alu(alu, ty, &mut operands).unwrap_or_else(|| self.make(Op::Alu(alu), ty, &operands))
    }

    pub fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value {
        let ty = self.function.ty(value).with_lanes(lanes.len() as u8);
        let pattern = swizzle_pattern(lanes);
        self.simplify_swizzle(value, lanes).unwrap_or_else(|| self.make(Op::Swizzle(pattern), ty, &[value]))
    }

    pub fn vector(&mut self, scalars: &[Value]) -> Value {
        let ty = self.function.ty(scalars[0]).with_lanes(scalars.len() as u8);
        self.simplify_vector(ty, scalars).unwrap_or_else(|| self.make(Op::Vector, ty, scalars))
    }

    pub fn simplify_swizzle(&mut self, value: Value, lanes: &[u8]) -> Option<Value> {
        let is_whole = lanes.len() == usize::from(self.function.ty(value).lanes);
        if is_whole && lanes.iter().zip(0..).all(|(&lane, position)| lane == position) {
            return Some(value);
        }
        match self.function.op(value) {
            Op::Const(_) | Op::Undef => Some(self.function.swizzle(value, lanes)),
            Op::Swizzle(inner) => {
                let composed = swizzle_pattern(lanes).map(|lane| inner[usize::from(lane)]);
                Some(self.swizzle(self.function.operand(value, 0), &composed[..lanes.len()]))
            }
            Op::Vector => {
                let (scalars, _) = self.function.few_operands(value);
                let picked = swizzle_pattern(lanes).map(|lane| scalars[usize::from(lane)]);
                Some(self.vector(&picked[..lanes.len()]))
            }
            _ => None,
        }
    }

    pub fn simplify_vector(&mut self, ty: ValueType, scalars: &[Value]) -> Option<Value> {
        let function = &mut *self.function;
        let Some(&defined) = scalars.iter().find(|&&scalar| !matches!(function.op(scalar), Op::Undef)) else {
            return Some(function.undef(ty));
        };
        if scalars.iter().all(|&scalar| function.constant(scalar).is_some()) || scalars.len() == 1 {
            return Some(function.vector(scalars));
        }
        let (source, _) = function.lane_source(defined, 0);
        let mut lanes = [0; 4];
        for (lane, &scalar) in lanes.iter_mut().zip(scalars) {
            (_, *lane) = Some(function.lane_source(scalar, 0)).filter(|&(own, _)| own == source)?;
        }
        Some(self.swizzle(source, &lanes[..scalars.len()]))
    }

    /// Also puts the operands into a standard order.
    pub fn simplify_alu(&mut self, alu: Alu, ty: ValueType, operands: &mut [Value]) -> Option<Value> {
        let mut constants = 0;
        let mut vectors = 0;
        for operand in operands.iter_mut() {
            match self.function.op(*operand) {
                Op::Const(_) => constants += 1,
                Op::Vector => vectors += 1,
                Op::Undef if alu != Alu::Select => {
                    *operand = self.function.integer_of(self.function.ty(*operand), 0);
                    constants += 1;
                }
                _ => {}
            }
        }
        if constants == operands.len() {
            return self.function.fold(alu, ty, operands);
        }
        let rank = |value| (matches!(self.function.op(value), Op::Const(_)), value);
        if alu.commutes() && rank(operands[0]) > rank(operands[1]) {
            operands.swap(0, 1);
        }
        let simpler = match *operands {
            [a] => self.unary(alu, ty, a),
            [a, b] if constants > 0 => self.with_constant(alu, ty, a, b),
            [a, b] if a == b => self.with_itself(alu, ty, a),
            [a, b] => self.cancel(alu, a, b),
            [a, b, c] => self.ternary(alu, ty, a, b, c),
            _ => None,
        };
        match alu.shape() {
            _ if simpler.is_some() || constants + vectors == 0 => simpler,
            Shape::Reduce if alu == Alu::FDot && !self.exact => self.shorten_dot(ty, operands),
            Shape::Reduce | Shape::Fixed(..) => None,
            _ if ty.lanes > 1 => self.split_known_lanes(alu, ty, operands),
            _ => None,
        }
    }

    fn unary(&mut self, alu: Alu, ty: ValueType, operand: Value) -> Option<Value> {
        use Alu::*;
        let Op::Alu(inner) = self.function.op(operand) else { return None };
        let sources = Operands::from_slice(self.function.operands(operand));
        match (alu, inner) {
            (FNeg, FNeg) | (INeg, INeg) | (Not, Not) | (Bitcast, Bitcast) | (Pack64, Unpack64) | (Unpack64, Pack64) => {
                Some(sources[0]).filter(|&source| self.function.ty(source) == ty)
            }
            (FAbs, FAbs | FSat) | (FSat, FSat) => Some(operand),
            (FFloor | FCeil | FTrunc | FRoundEven, FFloor | FCeil | FTrunc | FRoundEven) => Some(operand),
            (FAbs, FNeg) if !self.is_alu(sources[0], FNeg) => Some(self.make(Op::Alu(FAbs), ty, &sources)),
            (Not, test) => {
                let opposite = test.opposite()?;
                // The new test does the work of both instructions, and must compare as finely as the old one.
                let precision = Precision::higher(self.function.current_precision(), self.function.precision(operand));
                self.function.set_current_precision(precision);
                Some(self.make(Op::Alu(opposite), ty, &sources))
            }
            _ => None,
        }
    }

    fn is_alu(&self, value: Value, alu: Alu) -> bool {
        self.function.op(value) == Op::Alu(alu)
    }

    fn with_constant(&mut self, alu: Alu, ty: ValueType, a: Value, b: Value) -> Option<Value> {
        use Alu::*;
        let function = &mut *self.function;
        let inexact = !self.exact;
        let is = |value, number| function.is_all(value, number);
        let boolean = function.ty(a).kind == Kind::Bool;
        Some(match alu {
            FMul | FDiv | IMul | IDiv | UDiv if is(b, 1) => a,
            FAdd | FSub if inexact && is(b, 0) => a,
            FPow if inexact && (is(b, 1) || is(a, 1)) => a,
            IAdd | ISub | Or | Xor | Shl | IShr | UShr | UMax if is(b, 0) => a,
            And if is(b, -1) => a,
            Or if is(b, -1) => b,
            IMul | And | UMin if is(b, 0) => b,
            IDiv | UDiv | IRem | URem | Shl | IShr | UShr if is(a, 0) => a,
            FMul if inexact && is(b, 0) => b,
            FDiv | FMod if inexact && is(a, 0) => a,
            IRem | URem if is(b, 1) => function.integer_of(ty, 0),
            ULt | UGe if is(b, 0) => function.integer_of(ty, (alu == UGe).into()),
            FPow if inexact && is(b, 0) => function.float_of(ty, 1.0),
            FPow if inexact && is(b, 2) => self.alu(FMul, ty, &[a, a]),
            FMul if is(b, -1) => self.alu(FNeg, ty, &[a]),
            FSub if inexact && is(a, 0) => self.alu(FNeg, ty, &[b]),
            IEq | INe if boolean && is(b, (alu == IEq).into()) => a,
            IEq | INe if boolean && is(b, (alu != IEq).into()) => self.alu(Not, ty, &[a]),
            UDiv | URem if let Some(powers) = self.powers_of_two(b) => self.by_power_of_two(alu, a, powers),
            _ => {
                let simpler = self.through_select(alu, ty, a, b).or_else(|| self.cancel(alu, a, b));
                return simpler.or_else(|| self.merge_constants(alu, ty, a, b));
            }
        })
    }

    fn powers_of_two(&self, value: Value) -> Option<Constant> {
        self.function.constant(value).copied().filter(|it| it.lanes().iter().all(|bits| bits.is_power_of_two()))
    }

    /// An unsigned quotient is a shift, and a remainder a mask.
    fn by_power_of_two(&mut self, alu: Alu, dividend: Value, Constant { ty, bits }: Constant) -> Value {
        let (cheaper, operand) = match alu {
            Alu::UDiv => (Alu::UShr, Constant::from_fn(ty.with_kind(Kind::Int32), |lane| bits[lane].ilog2().into())),
            _ => (Alu::And, Constant::from_fn(ty, |lane| bits[lane] - 1)),
        };
        let operand = self.function.intern(operand);
        self.alu(cheaper, ty, &[dividend, operand])
    }

    /// `op(c ? x : y, k)`, where all but `c` are constants, is a choice between constants. An integer product stays,
    /// as it may be an index times its stride, by which a back end tells which array an offset is in.
    fn through_select(&mut self, alu: Alu, ty: ValueType, a: Value, b: Value) -> Option<Value> {
        let &[condition, yes, no] = self.function.operands(a) else { return None };
        if !self.is_alu(a, Alu::Select) || alu.shape() == Shape::Reduce || alu == Alu::IMul {
            return None;
        }
        let yes = self.function.fold(alu, ty, &[yes, b])?;
        let no = self.function.fold(alu, ty, &[no, b])?;
        Some(self.alu(Alu::Select, ty, &[condition, yes, no]))
    }

    fn with_itself(&mut self, alu: Alu, ty: ValueType, operand: Value) -> Option<Value> {
        use Alu::*;
        match alu {
            FMin | FMax | IMin | IMax | UMin | UMax | And | Or => Some(operand),
            ISub | Xor | INe | ILt | ULt | FLt => Some(self.function.integer_of(ty, 0)),
            FSub if !self.exact => Some(self.function.integer_of(ty, 0)),
            IEq | IGe | UGe => Some(self.function.integer_of(ty, 1)),
            _ => None,
        }
    }

    fn ternary(&mut self, alu: Alu, ty: ValueType, a: Value, b: Value, c: Value) -> Option<Value> {
        use Alu::*;
        let function = &*self.function;
        let inexact = !self.exact;
        let boolean = ty.kind == Kind::Bool;
        let is = |value, number| function.is_all(value, number);
        let chooses_by = |value, condition| self.is_alu(value, Select) && function.operand(value, 0) == condition;
        Some(match alu {
            Select if b == c || is(a, 1) || matches!(function.op(c), Op::Undef) => b,
            Select if is(a, 0) || matches!(function.op(a), Op::Undef) || matches!(function.op(b), Op::Undef) => c,
            Select if boolean && (is(c, 0) || c == a) => self.alu(And, ty, &[a, b]),
            Select if boolean && (is(b, 1) || b == a) => self.alu(Or, ty, &[a, c]),
            Select if boolean && is(b, 0) && is(c, 1) => self.alu(Not, ty, &[a]),
            Select if self.is_alu(a, Not) => self.alu(Select, ty, &[function.operand(a, 0), c, b]),
            Select if chooses_by(b, a) => self.alu(Select, ty, &[a, function.operand(b, 1), c]),
            Select if chooses_by(c, a) => self.alu(Select, ty, &[a, b, function.operand(c, 2)]),
            FLerp if inexact && (a == b || is(c, 0)) => a,
            FLerp if inexact && is(c, 1) => b,
            FFma if inexact && is(b, 0) => c,
            FFma if is(b, 1) => self.alu(FAdd, ty, &[a, c]),
            FFma if inexact && is(c, 0) => self.alu(FMul, ty, &[a, b]),
            _ => return None,
        })
    }

    fn is_zero_lane(&self, value: Value, lane: u8) -> bool {
        let Some(bits) = self.function.known_lane(value, lane) else { return false };
        let kind = self.function.ty(value).kind;
        let sign = if kind.is_float() { 1 << (kind.bits() - 1) } else { 0 };
        bits & !sign == 0
    }

    /// Drops the terms of a dot product that are zero, so that what fed them can die.
    fn shorten_dot(&mut self, ty: ValueType, operands: &[Value]) -> Option<Value> {
        let lanes = self.function.ty(operands[0]).lanes;
        let counts = |&lane: &u8| !operands.iter().any(|&operand| self.is_zero_lane(operand, lane));
        let kept: SmallVec<[u8; 4]> = (0..lanes).filter(counts).collect();
        match kept.len() {
            0 => Some(self.function.integer_of(ty, 0)),
            count if count == usize::from(lanes) => None,
            count => {
                let operands = [self.swizzle(operands[0], &kept), self.swizzle(operands[1], &kept)];
                Some(self.alu(if count == 1 { Alu::FMul } else { Alu::FDot }, ty, &operands))
            }
        }
    }

    /// Folds the lanes whose result is known, and does the arithmetic on the others alone.
    fn split_known_lanes(&mut self, alu: Alu, ty: ValueType, operands: &[Value]) -> Option<Value> {
        let is_opaque = |&operand: &Value| {
            !matches!(self.function.op(operand), Op::Const(_) | Op::Vector | Op::Swizzle(_) | Op::Undef)
        };
        if !(self.absorbs_zero(alu) || alu == Alu::Select) && operands.iter().any(is_opaque) {
            return None;
        }
        let mut results = [None; 4];
        for lane in 0..ty.lanes {
            results[usize::from(lane)] = self.known_result(alu, ty, operands, lane);
        }
        if results.iter().all(Option::is_none) {
            return None;
        }
        let unknown: SmallVec<[u8; 4]> = (0..ty.lanes).filter(|&lane| results[usize::from(lane)].is_none()).collect();
        if !unknown.is_empty() {
            let operands: Operands = operands.iter().map(|&operand| self.swizzle(operand, &unknown)).collect();
            let rest = self.alu(alu, ty.with_lanes(unknown.len() as u8), &operands);
            for (&lane, source) in unknown.iter().zip(0..) {
                results[usize::from(lane)] = Some(self.swizzle(rest, &[source]));
            }
        }
        let scalars: Operands = results.into_iter().flatten().collect();
        Some(self.vector(&scalars))
    }

    fn absorbs_zero(&self, alu: Alu) -> bool {
        matches!(alu, Alu::IMul | Alu::And) || alu == Alu::FMul && !self.exact
    }

    fn known_result(&mut self, alu: Alu, ty: ValueType, operands: &[Value], lane: u8) -> Option<Value> {
        if self.absorbs_zero(alu) && operands.iter().any(|&operand| self.is_zero_lane(operand, lane)) {
            return Some(self.function.integer_of(ty.with_lanes(1), 0));
        }
        if alu == Alu::Select {
            let chosen = operands[if self.function.known_lane(operands[0], lane)? != 0 { 1 } else { 2 }];
            return Some(self.swizzle(chosen, &[lane]));
        }
        let mut constants = SmallVec::<[Constant; 4]>::new();
        for &operand in operands {
            let bits = self.function.known_lane(operand, lane)?;
            constants.push(Constant::from_fn(self.function.ty(operand).with_lanes(1), |_| bits));
        }
        Some(self.function.intern(alu.evaluate(ty.with_lanes(1), &constants)))
    }
}

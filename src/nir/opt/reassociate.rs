//! The identities that regroup two operations: `(a + b) - b` is `a`, and `(a + 1) + 2` is `a + 3`.
//!
//! Integers wrap, so for them these always hold. For floating-point numbers they change the rounding, and so apply only
//! where neither operation is exact.

use super::numbering::Numbering;
use crate::nir::{Alu, Op, Precision, Value, ValueType};

impl Alu {
    /// The addition and the subtraction of its kind of number, if it is one of them.
    fn additive(self) -> Option<(Self, Self)> {
        match self {
            Self::FAdd | Self::FSub => Some((Self::FAdd, Self::FSub)),
            Self::IAdd | Self::ISub => Some((Self::IAdd, Self::ISub)),
            _ => None,
        }
    }
}

impl Numbering<'_> {
    /// The opcode and the operands of a binary operation, if the one that is being visited may be regrouped with it.
    fn regroupable(&self, value: Value) -> Option<(Alu, Value, Value)> {
        let function = &*self.function;
        let (Op::Alu(alu), &[a, b]) = (function.op(value), function.operands(value)) else { return None };
        let is_exact = self.exact || function.is_exact(value);
        (!is_exact || !function.ty(value).kind.is_float()).then_some((alu, a, b))
    }

    /// Drops a term that is both added and subtracted.
    pub(super) fn cancel(&self, alu: Alu, a: Value, b: Value) -> Option<Value> {
        let (add, subtract) = alu.additive()?;
        // `(x - y) + y`
        let restored = |difference, term| match self.regroupable(difference)? {
            (inner, x, y) if inner == subtract && y == term => Some(x),
            _ => None,
        };
        if alu == add {
            return restored(a, b).or_else(|| restored(b, a));
        }
        match (self.regroupable(a), self.regroupable(b)) {
            (Some((inner, x, y)), _) if inner == add && y == b => Some(x),
            (Some((inner, x, y)), _) if inner == add && x == b => Some(y),
            (_, Some((inner, x, y))) if inner == subtract && x == a => Some(y),
            _ => None,
        }
    }

    /// Makes `(x op c) op d` one operation, where `c` and `d` are constants.
    ///
    /// An integer product stays, as it may be an index times its stride.
    pub(super) fn merge_constants(&mut self, alu: Alu, ty: ValueType, a: Value, d: Value) -> Option<Value> {
        let (inner, x, c) = self.regroupable(a)?;
        let merged = match alu.additive() {
            Some((add, _)) if inner == alu => add,
            Some((add, subtract)) if inner == add || inner == subtract => subtract,
            None if inner == alu && matches!(alu, Alu::FMul | Alu::And | Alu::Or | Alu::Xor) => alu,
            _ => return None,
        };
        // At a lower precision, the new constant may be out of range where the old ones are not.
        let precisions = [self.function.current_precision(), self.function.precision(a)];
        if precisions.iter().any(|precision| matches!(precision, Some(Precision::Low | Precision::Medium))) {
            return None;
        }
        let constant = merged.evaluate(ty, &[*self.function.constant(c)?, *self.function.constant(d)?]);
        let is_in_range = |lane| {
            let number = constant.float(lane) as f32;
            number.is_normal() || number == 0.0 && alu != Alu::FMul
        };
        if ty.kind.is_float() && !(0..ty.lanes.into()).all(is_in_range) {
            return None;
        }
        if let Some((add, subtract)) = inner.additive().filter(|_| ty.kind.is_float())
            && (0..ty.lanes.into()).all(|lane| constant.float(lane) < 0.0)
        {
            // `x + 3.0` reads better than `x - -3.0`.
            let magnitude = self.function.intern(Alu::FNeg.evaluate(ty, &[constant]));
            return Some(self.alu(if inner == add { subtract } else { add }, ty, &[x, magnitude]));
        }
        let constant = self.function.intern(constant);
        Some(self.alu(inner, ty, &[x, constant]))
    }
}

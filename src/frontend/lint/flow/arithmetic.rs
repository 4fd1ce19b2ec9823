//! What arithmetic makes of the knowledge of its operands.

use smallvec::SmallVec;

use super::Walk;
use super::condition::Condition;
use super::control::{Fact, Lanes};
use super::interval::Interval;
use super::term::{Comparison, Numbers, Taint, Term, TermId, mix};
use crate::nir::{Alu, Constant, Kind, Shape, Value, ValueType};

/// A lane of a constant as a number. A 64-bit integer may have none that is exact.
fn number_of(constant: &Constant, lane: usize) -> Option<f64> {
    match constant.ty.kind {
        Kind::Float32 | Kind::Float64 => Some(constant.float(lane)),
        Kind::Int32 => Some(constant.signed(lane) as f64),
        _ => None,
    }
}

fn constant_of(kind: Kind, number: f64) -> Constant {
    let bits = if kind.is_float() { kind.float_bits(number) } else { kind.integer_bits(number as i64 as u64) };
    Constant::from_fn(ValueType::new(kind, 1), |_| bits)
}

/// The range of a result. `is_square` says that the first two operands are one value.
fn range_of(op: Alu, [a, b, c]: [Interval; 3], is_square: bool) -> Interval {
    use Alu::*;
    let below = |divisor: Interval| Interval::new(0.0, divisor.high - 1.0);
    let are_positive = a.low >= 0.0 && b.low >= 0.0;
    match op {
        FAdd | IAdd => a.plus(b),
        FSub | ISub => a.plus(b.negated()),
        FMul | IMul if is_square => a.absolute().times(a.absolute()),
        FMul | IMul => a.times(b),
        FFma => a.times(b).plus(c),
        FDiv => a.over(b),
        IDiv | UDiv if are_positive && b.low > 0.0 => a.over(b).through(f64::floor),
        FNeg | INeg => a.negated(),
        FAbs | IAbs => a.absolute(),
        FMin | IMin => a.min(b),
        FMax | IMax => a.max(b),
        UMin => a.unsigned().min(b.unsigned()),
        FSat => a.saturated(),
        FLerp if c.low >= 0.0 && c.high <= 1.0 => a.union(b),
        FFloor => a.through(f64::floor),
        FCeil => a.through(f64::ceil),
        FTrunc | FToI => a.through(f64::trunc),
        FToU if a.low >= 0.0 => a.through(f64::trunc),
        FRoundEven => a.through(f64::round_ties_even),
        FFract => Interval::new(0.0, 1f32.next_down().into()),
        FSin | FCos if a == Interval::ANY => Interval::new(-1.0, 1.0),
        FSign | ISign => a.through(|end| if end == 0.0 { 0.0 } else { end.signum() }),
        FSqrt | FRsq | FPow | FExp | FExp2 => Interval::NOT_NEGATIVE,
        FMod if b.low > 0.0 && b.high.is_finite() => Interval::new(0.0, (b.high as f32).next_down().into()),
        IRem | URem if b.low > 0.0 => below(b),
        And if b.low >= 0.0 => Interval::new(0.0, b.high),
        And if a.low >= 0.0 => Interval::new(0.0, a.high),
        FToF | IToF => a,
        UToF => a.unsigned(),
        _ => Interval::ANY,
    }
}

impl Walk<'_> {
    /// The terms of a scalar or vector.
    #[inline(always)]
    pub(super) fn lanes(&mut self, value: Value) -> Lanes {
        match self.frame.facts[value] {
            Some(Fact::Lanes(lanes)) => lanes,
            _ => self.constant_lanes(value),
        }
    }

    #[inline(never)]
    fn constant_lanes(&mut self, value: Value) -> Lanes {
        let constant = self.frame.code.constant(value);
        let lanes = self.each_lane(value, |walk, lane| match constant {
            Some(it) if it.ty.kind == Kind::Bool => {
                walk.terms.boolean(Condition::of(it.bits[lane] != 0), Taint::default())
            }
            Some(it) if let Some(number) = number_of(it, lane) => walk.terms.constant(number),
            _ => walk.terms.unknown(Taint::default()),
        });
        self.frame.facts[value] = Some(Fact::Lanes(lanes));
        lanes
    }

    /// Makes the terms of an instruction's result.
    #[inline]
    pub(super) fn each_lane(&mut self, value: Value, mut make: impl FnMut(&mut Self, usize) -> TermId) -> Lanes {
        let width = self.frame.code.ty(value).lanes;
        let mut lanes = [make(self, 0); 4];
        for (term, lane) in lanes[1..].iter_mut().zip(1..width.into()) {
            *term = make(self, lane);
        }
        lanes
    }

    #[inline(never)]
    pub(super) fn arithmetic(&mut self, value: Value, op: Alu) -> Lanes {
        let code = self.frame.code;
        let sources = code.operands(value);
        let mut operands = [self.lanes(sources[0]); 4];
        for (lanes, &source) in operands[1..].iter_mut().zip(&sources[1..]) {
            *lanes = self.lanes(source);
        }
        let lanes = match op.shape() {
            Shape::Reduce | Shape::Fixed(..) => self.across_lanes(value, op, &operands[..sources.len()]),
            _ => self.each_lane(value, |walk, lane| {
                let [a, b, c, d] = &operands;
                walk.scalar(value, op, &[a[lane], b[lane], c[lane], d[lane]][..sources.len()])
            }),
        };
        if code.precision(value).is_some() {
            self.check_precision(value, op, lanes);
        }
        lanes
    }

    /// The value number and the taint of what is computed from some terms.
    #[inline]
    fn combine(&mut self, op: Alu, operands: &[TermId]) -> (u64, Taint) {
        let mut number = op as u64;
        let mut taint = Taint::default();
        for &operand in operands {
            let Term { number: own, taint: more, .. } = self.terms[operand];
            number = mix(number, own);
            taint = self.terms.join(taint, more);
        }
        (number, taint)
    }

    fn across_lanes(&mut self, value: Value, op: Alu, operands: &[Lanes]) -> Lanes {
        let code = self.frame.code;
        let width = code.ty(code.operand(value, 0)).lanes.into();
        let all: SmallVec<[TermId; 8]> = operands.iter().flat_map(|lanes| &lanes[..width]).copied().collect();
        let (number, taint) = self.combine(op, &all);
        if matches!(op, Alu::All | Alu::Any) {
            let mut truth = Condition::of(op == Alu::All);
            for &lane in &all {
                let own = self.terms.truth(lane, self.site(value));
                let conditions = &mut self.terms.conditions;
                truth = if op == Alu::All { conditions.and(own, truth) } else { conditions.or(own, truth) };
            }
            return [self.terms.boolean(truth, taint); 4];
        }
        let mut range = Interval::ANY;
        if op == Alu::FDot {
            let products = (0..width).map(|lane| {
                let [a, b] = [0, 1].map(|operand| self.terms[operands[operand][lane]]);
                range_of(Alu::FMul, [a.range, b.range, Interval::ANY], a.number == b.number)
            });
            range = products.fold(Interval::only(0.0), Interval::plus).rounded();
        }
        self.each_lane(value, |walk, lane| walk.terms.opaque(mix(number, lane as u64), range, taint))
    }

    fn scalar(&mut self, value: Value, op: Alu, operands: &[TermId]) -> TermId {
        if let (Alu::Select, &[selector, yes, no]) = (op, operands) {
            return self.select(value, selector, yes, no);
        }
        let (number, taint) = self.combine(op, operands);
        let kind = self.frame.code.ty(value).kind;
        if kind == Kind::Bool {
            return match self.truth_of(value, op, operands) {
                Some(truth) => self.terms.boolean(truth, taint),
                None => self.terms.opaque(number, Interval::UNIT, taint),
            };
        }
        if self.terms[operands[0]].range.constant().is_some()
            && let Some(folded) = self.fold(value, op, operands)
        {
            return self.terms.opaque(folded.to_bits(), Interval::only(folded), taint);
        }
        let ranges = std::array::from_fn(|at| operands.get(at).map_or(Interval::ANY, |&it| self.terms[it].range));
        let is_square = matches!(*operands, [a, b] if self.terms[a].number == self.terms[b].number);
        let range = range_of(op, ranges, is_square);
        let range = match kind {
            Kind::Int32 => range.wrapped(),
            Kind::Float32 => range.rounded(),
            Kind::Float64 => range,
            _ => Interval::ANY,
        };
        self.terms.opaque(number, range, taint)
    }

    fn select(&mut self, value: Value, selector: TermId, yes: TermId, no: TermId) -> TermId {
        let truth = self.terms.truth(selector, self.site(value));
        let chosen = self.terms.choice(truth, yes, no);
        let mut term = self.terms[chosen];
        term.taint = self.terms.join(term.taint, self.terms[selector].taint);
        self.terms.add(term)
    }

    /// The result, if all operands are constant.
    fn fold(&self, value: Value, op: Alu, operands: &[TermId]) -> Option<f64> {
        if operands.iter().any(|&operand| self.terms[operand].range.constant().is_none()) {
            return None;
        }
        let code = self.frame.code;
        let constant =
            |(&term, &operand): (&TermId, &Value)| constant_of(code.ty(operand).kind, self.terms[term].range.low);
        let constants: SmallVec<[Constant; 4]> = operands.iter().zip(code.operands(value)).map(constant).collect();
        number_of(&op.evaluate(code.ty(value).with_lanes(1), &constants), 0)
    }

    /// The condition under which a comparison or a logical operator gives true.
    fn truth_of(&mut self, value: Value, op: Alu, operands: &[TermId]) -> Option<Condition> {
        use Alu::*;
        let site = self.site(value);
        let code = self.frame.code;
        if code.ty(code.operand(value, 0)).kind == Kind::Bool {
            let truths: SmallVec<[_; 2]> = operands.iter().map(|&it| self.terms.truth(it, site)).collect();
            let conditions = &mut self.terms.conditions;
            let &[a, b] = &truths[..] else { return (op == Not).then(|| conditions.not(truths[0])) };
            let not_b = conditions.not(b);
            return match op {
                And => Some(conditions.and(b, a)),
                Or => Some(conditions.or(b, a)),
                Xor | INe => Some(conditions.choose(a, not_b, b)),
                IEq => Some(conditions.choose(a, b, not_b)),
                _ => None,
            };
        }
        let numbers = match op {
            FLt | FGe | FEq | FNe => Numbers::Real,
            ILt | IGe | IEq | INe => Numbers::Signed,
            ULt | UGe => Numbers::Unsigned,
            _ => return None,
        };
        let comparison = Comparison { is_equality: matches!(op, FEq | FNe | IEq | INe), numbers, site };
        let truth = self.terms.compare(comparison, operands[0], operands[1]);
        Some(if matches!(op, FGe | IGe | UGe | FNe | INe) { self.terms.conditions.not(truth) } else { truth })
    }
}

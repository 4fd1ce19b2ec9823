//! Warns of operands for which an operation is undefined, and of numbers that a low precision cannot hold.

use super::Walk;
use super::condition::Condition;
use super::control::{Fact, Lanes};
use super::interval::Interval;
use super::term::{Comparison, Numbers, Term, TermId};
use crate::diagnostics::codes;
use crate::frontend::lint::Operation;
use crate::frontend::lint::sites::Check;
use crate::nir::{Alu, Kind, Op, Precision, Value};

/// The largest magnitude that a `mediump float` must hold.
const MEDIUMP_RANGE: f64 = (1 << 14) as f64;

/// A way for an operand to be wrong.
#[derive(Clone, Copy)]
enum Fault {
    Below(f64),
    AtMost(f64),
    Above(f64),
    Zero,
}

impl Fault {
    /// Whether a range has such numbers at an end that is known.
    fn is_at_an_end_of(self, range: Interval) -> bool {
        match self {
            Self::Below(limit) | Self::AtMost(limit) => range.low.is_finite() && range.low < limit,
            Self::Above(limit) => range.high.is_finite() && range.high > limit,
            Self::Zero => false,
        }
    }

    fn is_within(self, range: Interval) -> bool {
        match self {
            Self::Below(limit) => range.high < limit,
            Self::AtMost(limit) => range.high <= limit,
            Self::Above(limit) => range.low > limit,
            Self::Zero => range.constant() == Some(0.0),
        }
    }
}

/// One rule of an operation: the operand's position, its noun, and what it must not be.
type Rule = (usize, &'static str, Fault);

fn rules(operation: Operation, bits: u32) -> [Option<Rule>; 3] {
    use Fault::*;
    let within =
        |position, noun, low, high| [Some((position, noun, Below(low))), Some((position, noun, Above(high))), None];
    let only = |rule| [Some(rule), None, None];
    match operation {
        Operation::Divide => only((1, "the divisor", Zero)),
        Operation::Remainder => {
            [(1, "the divisor", Zero), (0, "the left operand of `%`", Below(0.0)), (1, "the divisor", Below(0.0))]
                .map(Some)
        }
        Operation::Shift => within(1, "the shift", 0.0, f64::from(bits) - 1.0),
        Operation::Index(length) => within(0, "the index", 0.0, f64::from(length) - 1.0),
        Operation::ToInt => within(0, "the number for an `int`", i32::MIN.into(), i32::MAX.into()),
        Operation::ToUint => within(0, "the number for a `uint`", 0.0, u32::MAX.into()),
        Operation::Pow => only((0, "the base of `pow`", Below(0.0))),
        Operation::Sqrt => only((0, "the argument of `sqrt`", Below(0.0))),
        Operation::OfPositive => only((0, "the argument", AtMost(0.0))),
        Operation::OfSine => within(0, "the argument", -1.0, 1.0),
        Operation::Smoothstep | Operation::Smoothed | Operation::Clamp => [None; 3],
    }
}

/// A whole number in full, and any other in six digits.
fn show(number: f64) -> String {
    let rounded = format!("{number:.5e}").parse().ok().filter(|_| number.fract() != 0.0).unwrap_or(number);
    if rounded.abs() < 1e10 { rounded.to_string() } else { format!("{rounded:.2e}") }
}

/// Completes "the index is ...".
fn describe(range: Interval) -> String {
    match range.constant() {
        Some(number) => show(number),
        None if range.low.is_infinite() => format!("at most {}", show(range.high)),
        None if range.high.is_infinite() => format!("at least {}", show(range.low)),
        None => format!("between {} and {}", show(range.low), show(range.high)),
    }
}

impl Walk<'_> {
    /// Checks the operations that stand just before the instruction with this id.
    pub(super) fn check_operations(&mut self, before: usize) {
        let code = self.frame.code;
        for check in self.frame.sites.checks_before(before) {
            let operands = check.operands.map(|operand| self.lanes(operand));
            if check.operation == Operation::Smoothed {
                self.confine_to_unit(check.operands[0], operands[0]);
                continue;
            }
            let width = check.operands.iter().map(|&operand| code.ty(operand).lanes).max().unwrap_or(1);
            for lane in 0..width.into() {
                self.check_lane(check, operands.map(|lanes| lanes[lane]));
            }
        }
    }

    fn confine_to_unit(&mut self, value: Value, lanes: Lanes) {
        let confined = self.each_lane(value, |walk, lane| {
            let term = walk.terms[lanes[lane]];
            walk.terms.add(Term { range: term.range.saturated(), ..term })
        });
        self.frame.facts[value] = Some(Fact::Lanes(confined));
    }

    fn check_lane(&mut self, check: &Check, operands: [TermId; 2]) {
        let code = self.frame.code;
        let ranges =
            operands.map(|it| self.terms[it].range).map(|it| if check.is_unsigned { it.unsigned() } else { it });
        let [a, b] = ranges;
        let in_order = |what: &str| format!("{what} are {} and {}", describe(a), describe(b));
        let fault = match check.operation {
            Operation::Smoothstep if a.low >= b.high => Some(in_order("the edges of `smoothstep`")),
            Operation::Clamp if a.low > b.high => Some(in_order("the bounds of `clamp`")),
            Operation::Pow if a.constant() == Some(0.0) && b.high <= 0.0 => Some(in_order("the arguments of `pow`")),
            // That is how an infinity is spelled.
            Operation::Divide
                if check.operands.iter().all(|&it| code.constant(it).is_some_and(|it| it.ty.kind.is_float())) =>
            {
                return;
            }
            _ => None,
        };
        if let Some(fault) = fault {
            return self.report_operation(check, true, &fault, Condition::ALWAYS);
        }
        let bits = code.ty(check.operands[0]).kind.bits();
        for (position, noun, fault) in rules(check.operation, bits).into_iter().flatten() {
            let range = ranges[position];
            if fault.is_within(range) {
                self.report_operation(check, true, &format!("{noun} is {}", describe(range)), Condition::ALWAYS);
            } else if self.is_thorough && fault.is_at_an_end_of(range) {
                let when = self.when_faulty(check, position, operands[position], fault);
                self.report_operation(check, false, &format!("{noun} is {}", describe(range)), when);
            }
        }
    }

    /// The condition that an operand has a fault, so that a guard on the path can rule it out.
    fn when_faulty(&mut self, check: &Check, position: usize, term: TermId, fault: Fault) -> Condition {
        let operand = check.operands[position];
        let numbers = match self.frame.code.ty(operand).kind {
            kind if kind.is_float() => Numbers::Real,
            _ if check.is_unsigned => Numbers::Unsigned,
            _ => Numbers::Signed,
        };
        let less = Comparison { is_equality: false, numbers, site: self.site(operand) };
        match fault {
            Fault::Below(limit) | Fault::AtMost(limit) => {
                let limit = self.terms.constant(limit);
                self.terms.compare(less, term, limit)
            }
            Fault::Above(limit) => {
                let limit = self.terms.constant(limit);
                self.terms.compare(less, limit, term)
            }
            Fault::Zero => Condition::NEVER,
        }
    }

    fn report_operation(&mut self, check: &Check, is_certain: bool, fault: &str, when: Condition) {
        let code = if is_certain { codes::UNDEFINED_OPERATION } else { codes::MAYBE_UNDEFINED_OPERATION };
        let span = self.unit.span(check.at);
        let live = self.live();
        let when = self.terms.conditions.and(when, live);
        if self.has_warned(code, span) || !self.terms.conditions.can_hold(when) {
            return;
        }
        let verb = if is_certain { "is" } else { "may be" };
        let mut warning = self.warning(code, span, format!("{fault}, so the result {verb} undefined"));
        warning.help = match check.operation {
            Operation::Index(length) => Some(format!("the last index is {}", length - 1)),
            Operation::Smoothstep => Some("for a falling step, write `1.0 - smoothstep(low, high, x)`".into()),
            Operation::Pow => Some("take `max(x, 0.0)` or `abs(x)`; for a square, write `x * x`".into()),
            _ => None,
        };
        self.add(span, warning);
    }

    /// Checks the constant operands of arithmetic at a low precision, and the range of a product.
    pub(super) fn check_precision(&mut self, value: Value, op: Alu, result: Lanes) {
        let code = self.frame.code;
        if code.precision(value) == Some(Precision::High) {
            return;
        }
        for &operand in code.operands(value) {
            self.check_constant(value, operand);
        }
        let is_product = matches!(op, Alu::FMul | Alu::FDiv | Alu::FDot);
        let magnitude = |term: TermId| Some(self.terms[term].range.absolute().high).filter(|it| it.is_finite());
        let largest = result.into_iter().filter_map(magnitude).fold(0.0, f64::max);
        if is_product && largest > MEDIUMP_RANGE {
            self.report_overflow(value, &format!("this can reach {}, which", show(largest)));
        }
    }

    pub(super) fn check_stored_constant(&mut self, store: Value, target: Value, value: Value) {
        let code = self.frame.code;
        let precision = match code.op(target) {
            Op::DerefLocal(local, _) => code.locals[local.index()].precision,
            Op::DerefVar(variable, _) => self.object.ir.variables[variable].qualifiers.precision,
            _ => None,
        };
        if matches!(precision, Some(Precision::Low | Precision::Medium)) {
            self.check_constant(store, value);
        }
    }

    fn check_constant(&mut self, user: Value, operand: Value) {
        let Some(constant) = self.frame.code.constant(operand).filter(|it| it.ty.kind == Kind::Float32) else { return };
        let mut numbers = (0..constant.lanes().len()).map(|lane| constant.float(lane));
        if let Some(number) = numbers.find(|number| number.abs() > MEDIUMP_RANGE) {
            self.report_overflow(user, &show(number));
        }
    }

    fn report_overflow(&mut self, value: Value, subject: &str) {
        let span = self.span_of(self.site(value));
        if !self.has_warned(codes::MEDIUMP_OVERFLOW, span) {
            let message = format!("{subject} is beyond the {MEDIUMP_RANGE} that `mediump` must hold");
            let warning = self.warning(codes::MEDIUMP_OVERFLOW, span, message);
            self.add(span, warning.with_help("use a smaller number, or compute it in `highp`"));
        }
    }
}

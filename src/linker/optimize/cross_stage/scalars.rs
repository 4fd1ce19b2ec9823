//! Sees a stage's vector code as scalar expressions, numbers them and prices them.
//!
//! The optimiser numbers whole vectors, so to it `(a * b).x` and `a.x * b.x` differ. Here they get one number.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::nir::{Alu, Constant, Function, Kind, Mode, Op, Shape, Value, VarId};

/// How deep an expression is followed.
pub(super) const MAX_DEPTH: u32 = 32;

/// One lane of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Lane {
    pub value: Value,
    pub index: u8,
}

/// One lane of arithmetic.
pub(super) struct Arithmetic {
    pub alu: Alu,
    /// The lanes that it is computed from, operand by operand.
    pub inputs: SmallVec<[Lane; 4]>,
}

impl Lane {
    /// Where a lane of a value comes from, behind any swizzles and vectors.
    pub fn source_of(function: &Function, value: Value, index: u8) -> Self {
        let (value, index) = function.lane_source(value, index);
        Self { value, index }
    }

    #[inline]
    pub fn as_arithmetic(self, function: &Function) -> Option<Arithmetic> {
        let Op::Alu(alu) = function.op(self.value) else { return None };
        let mut inputs = SmallVec::new();
        for &operand in function.operands(self.value) {
            let needed = match alu.shape() {
                Shape::Reduce | Shape::Fixed(..) => 0..function.ty(operand).lanes,
                _ => self.index..self.index + 1,
            };
            for index in needed {
                inputs.push(Self::source_of(function, operand, index));
            }
        }
        Some(Arithmetic { alu, inputs })
    }

    /// A lane of a constant, as a scalar constant.
    pub fn as_constant(self, function: &Function) -> Option<Constant> {
        let whole = function.constant(self.value)?;
        Some(Constant::from_fn(whole.ty.with_lanes(1), |_| whole.bits[usize::from(self.index)]))
    }
}

/// The uniform or uniform block that a value is a direct load of.
pub(super) fn loaded_uniform(function: &Function, value: Value) -> Option<VarId> {
    if !matches!(function.op(value), Op::Load) {
        return None;
    }
    let deref = function.operand(value, 0);
    let is_uniform = matches!(function.deref_mode(deref)?, Mode::Uniform | Mode::Ubo);
    if is_uniform && function.is_direct(deref) { function.deref_variable(deref) } else { None }
}

/// Equal for two scalars that are computed alike, whatever vectors they are a part of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ValueNumber(u32);

#[derive(PartialEq, Eq, Hash)]
enum Expression {
    Constant(Constant),
    Arithmetic {
        alu: Alu,
        kind: Kind,
        /// Which lane it is, for an operation whose lanes are not all computed alike.
        lane: Option<u8>,
        /// A driver may fuse or reorder what is not exact, so that differs from the same arithmetic where it is.
        exact: bool,
        inputs: SmallVec<[ValueNumber; 4]>,
    },
    Opaque(Lane),
}

/// What is known of a scalar.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub number: ValueNumber,
    /// If it is the same in every invocation, the number of operations in it.
    pub uniform_cost: Option<u32>,
    /// Whether any of it is exact.
    pub exact: bool,
}

pub(super) struct ScalarNumbering<'a> {
    function: &'a Function,
    known: FxHashMap<Lane, Facts>,
    numbers: FxHashMap<Expression, ValueNumber>,
}

impl<'a> ScalarNumbering<'a> {
    pub fn new(function: &'a Function) -> Self {
        let room = function.body().len().min(200);
        let known = FxHashMap::with_capacity_and_hasher(room, FxBuildHasher);
        Self { function, known, numbers: FxHashMap::with_capacity_and_hasher(room, FxBuildHasher) }
    }

    pub fn facts(&mut self, lane: Lane) -> Facts {
        self.facts_within(lane, MAX_DEPTH)
    }

    fn facts_within(&mut self, lane: Lane, depth: u32) -> Facts {
        if let Some(&facts) = self.known.get(&lane) {
            return facts;
        }
        let facts = match lane.as_arithmetic(self.function) {
            Some(arithmetic) if depth > 0 => match simplified(self.function, lane, arithmetic) {
                Simplified::Arithmetic(arithmetic) => self.arithmetic_facts(lane, arithmetic, depth),
                Simplified::Copy(original) => {
                    let same = self.facts_within(original, depth - 1);
                    return Facts { uniform_cost: same.uniform_cost.map(|cost| cost.saturating_add(1)), ..same };
                }
            },
            _ => self.leaf_facts(lane),
        };
        self.known.insert(lane, facts);
        facts
    }

    fn arithmetic_facts(&mut self, lane: Lane, Arithmetic { alu, inputs }: Arithmetic, depth: u32) -> Facts {
        let is_exact = self.function.is_exact(lane.value);
        let mut any_exact = is_exact;
        // A reduction costs an operation for each lane of its operands.
        let mut uniform_cost = Some(inputs.len().div_ceil(alu.arity()) as u32);
        let mut numbers = SmallVec::<[ValueNumber; 4]>::new();
        for input in inputs {
            let facts = self.facts_within(input, depth - 1);
            any_exact |= facts.exact;
            uniform_cost = uniform_cost.zip(facts.uniform_cost).map(|(sum, cost)| sum.saturating_add(cost));
            numbers.push(facts.number);
        }
        if alu.commutes() && numbers.len() == alu.arity() {
            numbers[..2].sort_unstable();
        }
        let number = self.number(Expression::Arithmetic {
            alu,
            kind: self.function.ty(lane.value).kind,
            lane: matches!(alu.shape(), Shape::Fixed(..)).then_some(lane.index),
            exact: is_exact,
            inputs: numbers,
        });
        Facts { number, uniform_cost, exact: any_exact }
    }

    fn leaf_facts(&mut self, lane: Lane) -> Facts {
        let constant = lane.as_constant(self.function);
        let is_uniform = constant.is_some() || loaded_uniform(self.function, lane.value).is_some();
        Facts {
            number: self.number(constant.map_or(Expression::Opaque(lane), Expression::Constant)),
            uniform_cost: is_uniform.then_some(0),
            exact: self.function.is_exact(lane.value),
        }
    }

    fn number(&mut self, expression: Expression) -> ValueNumber {
        let fresh = ValueNumber(self.numbers.len() as u32);
        *self.numbers.entry(expression).or_insert(fresh)
    }
}

enum Simplified {
    Copy(Lane),
    Arithmetic(Arithmetic),
}

/// Applies to one lane the identities that the optimiser applies only to whole vectors.
fn simplified(function: &Function, lane: Lane, arithmetic: Arithmetic) -> Simplified {
    if function.is_exact(lane.value) {
        return Simplified::Arithmetic(arithmetic);
    }
    let is_constant = |input: Lane| function.constant(input.value).is_some();
    let (other, constant) = match arithmetic.inputs[..] {
        [a, b] if arithmetic.alu.commutes() && is_constant(a) => (b, a.as_constant(function)),
        [a, b] => (a, b.as_constant(function)),
        _ => return Simplified::Arithmetic(arithmetic),
    };
    let is = |number: f64| constant.is_some_and(|constant| constant.float(0) == number);
    match arithmetic.alu {
        Alu::FMul if is(1.0) => Simplified::Copy(other),
        Alu::FMul if is(-1.0) => {
            Simplified::Arithmetic(Arithmetic { alu: Alu::FNeg, inputs: SmallVec::from_slice(&[other]) })
        }
        Alu::FAdd | Alu::FSub if is(0.0) => Simplified::Copy(other),
        _ => Simplified::Arithmetic(arithmetic),
    }
}

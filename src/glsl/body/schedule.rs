//! Decides where each value's text goes: into its one user, into every user, or into a statement of its own.
//!
//! Text that goes into a user is evaluated there. That is sound for a pure value, since its operands are variables that
//! keep their values until the next edge. So a value moves only within its block. What reads memory moves across no
//! effect, and what needs derivatives does not move under a `?:` or `&&` either.

use super::forms::each_mention;
use super::shape::Shape;
use crate::nir::{Builtin, Function, Op, SideTable, TexOp, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// No text mentions it, and it has no effect.
    Skipped,
    /// It is a name or a part of one, so each user says it again.
    Repeated,
    /// Its one user holds it.
    Inlined,
    /// It initialises a variable.
    Variable,
    /// It is there for its effect alone.
    Effect,
}

/// What the text says of one value.
#[derive(Clone, Copy, Default)]
struct Mentions {
    count: u32,
    /// The position in the body of the statement that holds the last.
    position: usize,
    may_be_skipped: bool,
    /// Whether one is an operand of arithmetic, and not all that an assignment stores.
    is_operand: bool,
    /// Whether one is by something other than exact arithmetic.
    leaves_exact_code: bool,
}

impl Mentions {
    fn once(position: usize) -> Self {
        Self { count: 1, position, leaves_exact_code: true, ..Self::default() }
    }

    fn add(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.position = self.position.max(other.position);
        self.may_be_skipped |= other.may_be_skipped;
        self.is_operand |= other.is_operand;
        self.leaves_exact_code |= other.leaves_exact_code;
    }
}

/// How many markers and effects precede a position in the body.
#[derive(Clone, Copy, Default)]
struct Preceding {
    markers: u32,
    effects: u32,
}

/// Whether a value must be stored in a `precise` variable, or feed one.
pub fn is_exact_arithmetic(function: &Function, value: Value) -> bool {
    let is_float = function.ty(value).kind.is_float();
    function.is_exact(value) && is_float && matches!(function.op(value), Op::Alu(_))
}

/// With `keeps_exactness`, exact arithmetic ends in a variable, which can then be `precise`.
pub fn schedule(function: &Function, shape: &Shape, keeps_exactness: bool) -> SideTable<Value, Placement> {
    let body = function.body();
    let mut mentions = function.value_table(Mentions::default());
    let mut preceding = Vec::with_capacity(body.len());
    let mut so_far = Preceding::default();
    for (position, &value) in body.iter().enumerate() {
        preceding.push(so_far);
        let op = function.op(value);
        so_far.markers += u32::from(op.is_marker());
        so_far.effects += u32::from(op.has_effects());
        if op.is_marker() || op.is_jump() {
            let assigned = shape.assignments(value).map(|assignment| assignment.source);
            let initial = shape.declared(value).filter_map(|declared| declared.initial);
            for source in assigned.chain(initial).chain(function.operands(value).iter().copied()) {
                mentions[source].add(Mentions::once(position));
            }
        }
    }

    let mut placements = function.value_table(Placement::Skipped);
    for (position, &value) in body.iter().enumerate().rev() {
        let op = function.op(value);
        if op.is_marker() || op.is_jump() {
            continue;
        }
        let own = mentions[value];
        let is_precise = keeps_exactness && is_exact_arithmetic(function, value);
        let placement = match own.count {
            0 if op.has_effects() => Placement::Effect,
            0 => continue,
            _ if is_repeated(function, value) => Placement::Repeated,
            _ if is_precise && own.leaves_exact_code => Placement::Variable,
            1 if can_inline(function, value, own, preceding[position], preceding[own.position]) => Placement::Inlined,
            _ => Placement::Variable,
        };
        placements[value] = placement;

        let mut passed_on = match placement {
            Placement::Repeated | Placement::Inlined => own,
            _ => Mentions::once(position),
        };
        if placement != Placement::Repeated {
            passed_on.is_operand = op.stored_operand().is_none();
            passed_on.leaves_exact_code = !is_precise;
        }
        if op == Op::Phi {
            if let Some(source) = shape.alias(value) {
                mentions[source].add(passed_on);
            }
            continue;
        }
        each_mention(function, value, |operand, may_skip| {
            mentions[operand].add(Mentions { may_be_skipped: passed_on.may_be_skipped || may_skip, ..passed_on });
        });
    }
    placements
}

fn is_repeated(function: &Function, value: Value) -> bool {
    match function.op(value) {
        Op::Load => function.is_pure(value) && function.is_direct(function.operand(value, 0)),
        // A `demote` makes it undefined, so it must be read where it stands.
        Op::SystemValue(Builtin::HelperInvocation) => !function.has(|op| op == Op::Demote),
        Op::Phi | Op::Swizzle(_) | Op::LoadInput(_) | Op::SystemValue(_) | Op::LoadMemory(_) => true,
        op => op.deref_type().is_some(),
    }
}

fn can_inline(function: &Function, value: Value, mentions: Mentions, here: Preceding, there: Preceding) -> bool {
    // A value that the author named stays a step of its own.
    if here.markers != there.markers || mentions.is_operand && function.value_name(value).is_some() {
        return false;
    }
    let crosses_effect = here.effects != there.effects;
    match function.op(value) {
        Op::Tex(tex) if matches!(tex.op, TexOp::Sample | TexOp::QueryLod) => {
            !crosses_effect && !mentions.may_be_skipped
        }
        Op::Derivative(..) | Op::InterpolateInput(..) => !crosses_effect && !mentions.may_be_skipped,
        Op::SystemValue(Builtin::HelperInvocation) => !crosses_effect,
        _ if function.is_pure(value) => true,
        Op::Load | Op::LoadOutput(_) => !crosses_effect,
        _ => false,
    }
}

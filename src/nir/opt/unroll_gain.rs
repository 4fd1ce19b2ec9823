//! Estimates what unrolling a loop would gain. A loop that gains nothing stays, as it is smaller and easier to read,
//! and the device's own compiler knows best whether to unroll it.
//!
//! A *counter* is a first phi that starts at a constant, and is stepped by arithmetic on counters and constants. In each
//! copy of the body it is a constant, and so is all that is computed from counters alone.

use rustc_hash::FxHashMap;

use super::loops::{Exit, Loop};
use crate::nir::{Alu, Contents, Function, Mode, Op, Types, Value};

/// What unrolling would do to a loop's body.
#[derive(Default)]
pub(super) struct Gain {
    /// The instructions that each copy keeps.
    pub kept: usize,
    /// Whether an index becomes constant where that decides what is active, or what stays in memory.
    pub fixes_index: bool,
    /// Whether the outcome of a branch or a select becomes known, besides the exit's.
    pub decides_branch: bool,
}

/// How a value of the body follows from the counters. One that does not has no entry.
#[derive(Clone, Copy, PartialEq)]
enum Dependence {
    /// It is a constant in each copy.
    Known,
    /// It also needs another value, which unrolling an outer or inner loop may make known.
    Partial,
}

type Dependences = FxHashMap<Value, Dependence>;

pub(super) fn gain(function: &Function, types: &Types, shape: &Loop, exit: Exit, trips: u32) -> Gain {
    let body = &function.body[shape.start + 1..shape.end];
    let dependences = dependences(function, shape);
    let is_known = |value| dependences.get(&value) == Some(&Dependence::Known);
    let mut gain = Gain::default();
    for &value in body.iter().filter(|&&value| !is_known(value)) {
        match function.op(value) {
            Op::If if value == function.body[exit.start] => {}
            Op::If | Op::Alu(Alu::Select) if is_known(function.operand(value, 0)) => gain.decides_branch = true,
            Op::DerefArray(_) if dependences.contains_key(&function.operand(value, 1)) => {
                gain.fixes_index |= needs_constant_index(function, types, value, trips);
            }
            Op::If | Op::Break | Op::Continue | Op::Phi => {}
            op if op.is_marker() || op.deref_type().is_some() => {}
            _ => gain.kept += 1,
        }
    }
    gain
}

fn dependences(function: &Function, shape: &Loop) -> Dependences {
    let body = &function.body[shape.start + 1..shape.end];
    let source = |phi, edge: usize| function.phi_source(phi, function.body[edge]).expect("a source for each edge");
    let mut counters = function.leading_phis(body).to_vec();
    counters.retain(|&phi| function.constant(source(phi, shape.start)).is_some());
    // A sum starts at a constant too, and only its step tells it from a counter.
    let assumed = follow(function, body, &counters);
    let is_counter = |&phi: &Value| {
        let next = source(phi, shape.end);
        function.constant(next).is_some() || assumed.get(&next) == Some(&Dependence::Known)
    };
    if counters.iter().all(is_counter) {
        return assumed;
    }
    counters.retain(is_counter);
    follow(function, body, &counters)
}

fn follow(function: &Function, body: &[Value], counters: &[Value]) -> Dependences {
    let mut found: Dependences = counters.iter().map(|&counter| (counter, Dependence::Known)).collect();
    for &value in body {
        let operands = function.operands(value);
        if found.contains_key(&value) || !operands.iter().any(|operand| found.contains_key(operand)) {
            continue;
        }
        let is_known =
            |operand: Value| function.constant(operand).is_some() || found.get(&operand) == Some(&Dependence::Known);
        let is_constant = match function.op(value) {
            Op::Alu(_) | Op::Swizzle(_) | Op::Vector => operands.iter().copied().all(is_known),
            Op::Phi => function.phi_source_count(value) == 1 && function.phi_sources(value).all(|(_, it)| is_known(it)),
            // An entry of a table may itself be an index.
            Op::DerefArray(_) | Op::Load if function.deref_mode(operands[0]) == Some(Mode::Constant) => {
                found.insert(value, Dependence::Partial);
                continue;
            }
            _ => continue,
        };
        found.insert(value, if is_constant { Dependence::Known } else { Dependence::Partial });
    }
    found
}

/// Whether a constant index does more for an array than save the arithmetic of its address.
fn needs_constant_index(function: &Function, types: &Types, step: Value, trips: u32) -> bool {
    let parent = function.operand(step, 0);
    let array = function.deref_type(parent);
    match function.deref_mode(step) {
        Some(Mode::Constant | Mode::Shared) => false,
        // The elements that the loop does not reach are not active.
        Some(Mode::Uniform) => {
            let has_more = types.as_array(array).is_some_and(|(_, length)| length > Some(trips));
            has_more || types.contains(array, Contents::OPAQUE)
        }
        // Only an array of blocks is indexed before any member is chosen.
        Some(Mode::Ubo | Mode::Ssbo) => {
            function.deref_chain(parent).all(|it| matches!(function.op(it), Op::DerefArray(_) | Op::DerefVar(..)))
        }
        _ => true,
    }
}

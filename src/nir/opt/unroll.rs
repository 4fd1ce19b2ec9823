//! Unrolls counted loops, and turns loops that run once into ifs.
//!
//! # The idea
//!
//! Unrolling only copies. The iterations follow each other inside a loop that runs once, each with its tests and its
//! breaks. In each copy, a first phi is replaced by its value on the edge that enters that iteration. For
//! `for (int i = 0; i < 2; i++) f(i);`, with each `if` on one line:
//!
//! ```text
//! loop                                   loop
//!   %i = phi 0, %next                      if (ige 0, 2) break
//!   if (ige %i, 2) break                   f(0)
//!   f(%i)                                  %1 = iadd 0, 1
//! continuing                     =>        if (ige %1, 2) break
//!   %next = iadd %i, 1                     f(%1)
//! end_loop                                 %2 = iadd %1, 1
//!                                          if (ige %2, 2) break
//!                                          break
//!                                        continuing
//!                                        end_loop
//! ```
//!
//! [`simplify`](super::simplify) then folds the tests that are known, and drops the loop if one break remains. The part
//! of an iteration that holds a `continue` gets a small loop of its own, in which each `continue` is a `break`.
//!
//! A loop that runs once and keeps several breaks, as an inlined function with early returns does, is *nested*:
//! `loop { if a { x; break } y; break }` becomes `if a { x } else { y }`.
//!
//! # Why it is sound
//!
//! The copies run the same instructions in the same order as the loop, and every exit stays. The trip count is trusted
//! for one thing: that the exit of the last copy is taken, so that the final `break` is never reached. Each copy of a
//! break gives the phis after the loop a source, which is the copy of the original's.

use rustc_hash::FxHashMap;

use super::MAX_INSTRUCTIONS;
use super::loops::{Exit, Loop, find_loops};
use super::unroll_gain::gain;
use crate::nir::{Contract, Function, Op, PassResult, PhiSource, Regions, Shader, Types, Value};

/// How large a loop that is unrolled may be.
struct Limits {
    trips: u32,
    /// In all of its copies.
    instructions: usize,
}

/// Those of a loop in which unrolling decides a branch, or leaves little.
const LIMITS: Limits = Limits { trips: 32, instructions: 1024 };
/// Those of a loop that indexes an array, as constant indices decide what is active and what stays in memory.
const INDEXING_LIMITS: Limits = Limits { trips: 128, instructions: 8192 };
/// About what the test, the step and the jumps of a loop cost. One that grows by no more is always unrolled.
const LOOP_OVERHEAD: usize = 16;
/// The most exits of a loop that is nested, since each makes the ifs one deeper.
const MAX_NESTED_EXITS: usize = 32;
/// How many more levels of loops one run may nest.
const MAX_NESTING_ROUNDS: usize = 4;
/// How much a function may always grow. A larger one may double.
const MIN_GROWTH: usize = 1 << 15;

/// Unrolls the innermost loops that have a small known trip count and [gain](super::unroll_gain) by it, as far as the size budget allows.
pub fn unroll_loops(shader: &mut Shader) -> PassResult {
    Contract::new("unroll_loops").run(shader, |shader| Ok(shader.each_function(unroll_in)))
}

enum Plan {
    Unroll { exit: Exit, trips: u32 },
    Nest,
}

fn unroll_in(function: &mut Function, types: &Types) -> bool {
    let mut budget = MIN_GROWTH.max(function.body.len()).min(MAX_INSTRUCTIONS.saturating_sub(function.id_bound() * 8));
    let whole_budget = budget;
    let changed = carry_out(function, |function, shape| plan(function, types, shape, &mut budget));
    // What has been unrolled looks like a loop to nest, but loses its exits to `simplify`.
    if !changed || budget < whole_budget {
        return changed;
    }
    // Nesting needs no constants folded, so the loops around need not wait for the rest of the optimiser.
    for _ in 0..MAX_NESTING_ROUNDS {
        if !carry_out(function, |function, shape| can_nest(function, shape).then_some(Plan::Nest)) {
            break;
        }
    }
    true
}

/// Rewrites the innermost loops for which `plan` has a plan.
fn carry_out(function: &mut Function, mut plan: impl FnMut(&Function, &Loop) -> Option<Plan>) -> bool {
    let mut plans: Vec<(Loop, Plan)> = Vec::new();
    for shape in find_loops(function) {
        let holds_a_plan = plans.last().is_some_and(|(inner, _)| inner.start > shape.start);
        if !holds_a_plan && let Some(plan) = plan(function, &shape) {
            plans.push((shape, plan));
        }
    }
    if plans.is_empty() {
        return false;
    }
    let fresh = Vec::with_capacity(function.body.capacity());
    let old = std::mem::replace(&mut function.body, fresh);
    let mut done = 0;
    for (shape, plan) in &plans {
        function.body.extend_from_slice(&old[done..shape.start]);
        let results = function.leading_phis(&old[shape.end + 1..]);
        match *plan {
            Plan::Unroll { exit, trips } => Unrolling::new(function, &old, shape, results).run(exit, trips),
            Plan::Nest => nest(function, &old, shape, results),
        }
        done = shape.end + 1;
    }
    function.body.extend_from_slice(&old[done..]);
    true
}

fn plan(function: &Function, types: &Types, shape: &Loop, budget: &mut usize) -> Option<Plan> {
    let body_ends_in_jump = function.op(function.body[shape.continuing - 1]).is_jump();
    if body_ends_in_jump {
        return can_nest(function, shape).then_some(Plan::Nest);
    }
    let size = shape.end - shape.start;
    // Each copy's continues become breaks out of a loop of their own, which no real break could cross.
    let breaks_after_continue = shape.first_continue.is_some_and(|first| shape.breaks.last() > Some(&first));
    if size > INDEXING_LIMITS.instructions / 2 || breaks_after_continue {
        return None;
    }
    let (exit, trips) = shape.first_exit(function)?;
    let gain = gain(function, types, shape, exit, trips);
    let growth = gain.kept * trips.saturating_sub(1) as usize;
    let limits = if gain.fixes_index {
        INDEXING_LIMITS
    } else if gain.decides_branch || growth <= LOOP_OVERHEAD {
        LIMITS
    } else {
        return None;
    };
    let total = size * trips as usize;
    if trips > limits.trips || total > limits.instructions.min(*budget) {
        return None;
    }
    *budget -= total;
    Some(Plan::Unroll { exit, trips })
}

/// Whether the body ends in a break, and every other break ends the first arm of an `if` that has no second.
fn can_nest(function: &Function, shape: &Loop) -> bool {
    let has_phis_after = |marker: usize| function.is_phi(function.body[marker + 1]);
    let is_plain = |exit: &Exit| exit.when && exit.end == exit.jump + 2 && !has_phis_after(exit.end);
    shape.first_continue.is_none()
        && !has_phis_after(shape.start)
        && shape.breaks.last() == Some(&(shape.continuing - 1))
        && shape.breaks.len() == shape.exits.len() + 1
        && (1..=MAX_NESTED_EXITS).contains(&shape.exits.len())
        && shape.exits.iter().all(is_plain)
}

/// Rewrites `loop { if a { x; break } y; break }` as `if a { x } else { y }`. `results` are the phis after the loop.
fn nest(function: &mut Function, old: &[Value], shape: &Loop, results: &[Value]) {
    let else_of = |exit: &Exit| old[exit.jump + 1];
    let last_break = shape.continuing - 1;
    let mut done = shape.start + 1;
    for exit in &shape.exits {
        function.body.extend_from_slice(&old[done..exit.jump]);
        function.body.push(else_of(exit));
        done = exit.end + 1;
    }
    function.body.extend_from_slice(&old[done..last_break]);

    // The ifs now end, innermost first. Each joins its own exit's values with those of all that its second arm holds.
    let source_at =
        |function: &Function, phi, jump: usize| function.phi_source(phi, old[jump]).expect("a source for each break");
    let mut in_second_arm: Vec<Value> = results.iter().map(|&phi| source_at(function, phi, last_break)).collect();
    for (nesting, exit) in shape.exits.iter().enumerate().rev() {
        let end_if = old[exit.end];
        function.body.push(end_if);
        for (&result, second) in results.iter().zip(&mut in_second_arm) {
            let sources = [(else_of(exit), source_at(function, result, exit.jump)), (end_if, *second)];
            if nesting == 0 {
                function.set_phi_sources(result, sources);
            } else {
                *second = function.emit_phi(function.ty(result), sources);
                function.set_precision(*second, function.precision(result));
            }
        }
    }
}

struct Unrolling<'a> {
    function: &'a mut Function,
    old: &'a [Value],
    shape: &'a Loop,
    /// The phis after the loop, and the sources that they will have.
    results: Vec<(Value, Vec<PhiSource>)>,
    /// This iteration's copy of each instruction. A loop is small beside its function, so this is no side table.
    copies: FxHashMap<Value, Value>,
}

impl<'a> Unrolling<'a> {
    fn new(function: &'a mut Function, old: &'a [Value], shape: &'a Loop, results: &[Value]) -> Self {
        let results = results.iter().map(|&phi| (phi, Vec::new())).collect();
        Self { function, old, shape, results, copies: FxHashMap::default() }
    }

    fn run(mut self, exit: Exit, trips: u32) {
        let Self { old, shape, .. } = self;
        let first_phis = self.function.leading_phis(&old[shape.start + 1..]);
        let body_start = shape.start + 1 + first_phis.len();
        let mut edge = old[shape.start];
        self.function.body.push(edge);
        for _ in 0..trips {
            let plain_end = shape.first_continue.unwrap_or(shape.continuing);
            self.take_edge(first_phis, edge);
            self.copy(&old[body_start..plain_end]);
            self.note_breaks(plain_end);
            self.finish_iteration();
            edge = old[shape.end];
        }
        // The last iteration gets only as far as the exit.
        self.take_edge(first_phis, edge);
        self.copy(&old[body_start..=exit.end]);
        self.note_breaks(exit.end);

        // That exit is always taken, so this break only closes the region.
        let unreached = self.function.emit_void(Op::Break, &[]);
        self.function.body.extend([old[shape.continuing], old[shape.end]]);
        for (phi, mut sources) in self.results {
            sources.push((unreached, self.function.undef(self.function.ty(phi))));
            self.function.set_phi_sources(phi, sources);
        }
    }

    /// Gives each of `phis` its value on `edge`, all at once, since one may be the source of another.
    fn take_edge(&mut self, phis: &[Value], edge: Value) {
        let on_edge = |&phi: &Value| Some((phi, copy_of(&self.copies, self.function.phi_source(phi, edge)?)));
        let values: Vec<_> = phis.iter().filter_map(on_edge).collect();
        self.copies.extend(values);
    }

    fn copy(&mut self, originals: &[Value]) {
        let first = self.function.body.len();
        for &original in originals {
            self.copies.insert(original, self.function.emit_copy_of(original));
        }
        // An inner loop's phis use values that come later, so the operands wait until all the copies exist.
        for position in first..self.function.body.len() {
            for operand in self.function.operands_mut(self.function.body[position]) {
                *operand = copy_of(&self.copies, *operand);
            }
        }
    }

    /// Adds the copies of the breaks before `end` to the phis after the loop.
    fn note_breaks(&mut self, end: usize) {
        let copied = &self.shape.breaks[..self.shape.breaks.partition_point(|&jump| jump < end)];
        for (phi, sources) in &mut self.results {
            for (edge, value) in self.function.phi_sources(*phi) {
                if copied.iter().any(|&jump| self.old[jump] == edge) {
                    sources.push((copy_of(&self.copies, edge), copy_of(&self.copies, value)));
                }
            }
        }
    }

    /// Copies the part of the body that holds continues, if there is one, and the step.
    fn finish_iteration(&mut self) {
        let Self { old, shape, .. } = *self;
        let continuing = old[shape.continuing];
        let step = &old[shape.continuing + 1..shape.end];
        let Some(first_continue) = shape.first_continue else {
            let phis = self.function.leading_phis(step);
            self.take_edge(phis, continuing);
            return self.copy(&step[phis.len()..]);
        };
        let rest_of_body = &old[first_continue..shape.continuing];
        self.function.emit_void(Op::Loop, &[]);
        self.copy(rest_of_body);
        let mut regions = Regions::default();
        for &original in rest_of_body {
            let op = self.function.op(original);
            regions.advance(original, op);
            if op == Op::Continue && regions.innermost_loop().is_none() {
                self.function.set_op(self.copies[&original], Op::Break);
            }
        }
        // The step's phis now follow this small loop, and so join its breaks.
        self.copies.insert(continuing, self.function.emit_void(Op::Break, &[]));
        self.function.emit_void(Op::Continuing, &[]);
        self.function.emit_void(Op::EndLoop, &[]);
        self.copy(step);
    }
}

/// A value from outside the loop is its own copy.
fn copy_of(copies: &FxHashMap<Value, Value>, value: Value) -> Value {
    copies.get(&value).copied().unwrap_or(value)
}

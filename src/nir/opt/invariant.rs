//! Marks all that feeds an `invariant` output or a `precise` variable as exact.
//!
//! # The idea
//!
//! Two shaders that compute an invariant output alike must get the same bits, so no step towards it may be rewritten in
//! a way that can change a floating-point result. This pass takes the backward slice of each store to such a variable,
//! and marks the arithmetic in it. With `invariant gl_Position`:
//!
//! ```text
//! %0: f32x4 = fmul %a, %b               %0: f32x4 = exact fmul %a, %b
//! %1: f32x4 = fadd %0, %c       =>      %1: f32x4 = fadd %0, %c
//! store(15) %position, %0               store(15) %position, %0
//! store(15) %color, %1                  store(15) %color, %1
//! ```
//!
//! # Why it is sound
//!
//! The slice follows each way in which one instruction can affect another:
//!
//! - An instruction depends on its operands. A phi's operands include its edges.
//! - A store, jump or marker depends on the `if` or `loop` that it stands in, and so on the `if`'s condition.
//! - A loop depends on its jumps, which decide how often it runs.
//! - A load depends on every store to the same variable.
//!
//! Until this pass has run, every instruction counts as exact. So marking too much only loses an optimisation.

use rustc_hash::FxHashMap;

use crate::nir::{Contract, Function, Mode, Op, PassResult, Properties, Regions, Shader, SideTable, Value, Variables};

/// Marks as exact the operands, stores and branch conditions that exact values and variables depend on.
pub fn propagate_invariant(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("propagate_invariant").needs(Properties::INLINED);
    contract.sets(Properties::EXACTNESS_PROPAGATED).run(shader, |shader| {
        let function = &mut shader.functions[0];
        let body = function.body().iter().copied();
        let seeds: Vec<Value> = body.filter(|&value| is_seed(function, &shader.variables, value)).collect();
        Ok(!seeds.is_empty() && mark_slice(function, seeds))
    })
}

fn is_seed(function: &Function, variables: &Variables, value: Value) -> bool {
    if !matches!(function.op(value), Op::Store(_) | Op::Copy) {
        return function.is_exact(value);
    }
    match root_op(function, function.operand(value, 0)) {
        Op::DerefLocal(local, _) => function.locals[local.index()].precise,
        Op::DerefVar(id, _) => {
            let variable = &variables[id];
            variable.qualifiers.precise || variable.qualifiers.invariant && variable.mode == Mode::Output
        }
        _ => false,
    }
}

/// What a deref's chain starts with, which is equal for all the derefs of one variable or local.
fn root_op(function: &Function, deref: Value) -> Op {
    function.op(function.deref_root(deref))
}

fn mark_slice(function: &mut Function, mut work: Vec<Value>) -> bool {
    let mut dependences = Dependences::of(function);
    let mut seen = function.value_table(false);
    let mut changed = false;
    while let Some(value) = work.pop() {
        if seen[value] {
            continue;
        }
        seen[value] = true;
        let indirect = match (function.op(value), function.operands(value)) {
            (Op::Loop, _) => dependences.jumps.remove(&value),
            (Op::Load, &[source]) | (Op::Copy, &[_, source]) => dependences.stores.remove(&root_op(function, source)),
            _ => None,
        };
        work.extend(indirect.into_iter().flatten());
        work.extend(function.operands(value));
        work.extend(dependences.constructs[value]);
        if matches!(function.op(value), Op::Alu(_)) && !function.is_exact(value) {
            function.set_exact(value, true);
            changed = true;
        }
    }
    changed
}

/// What decides a result besides its operands.
struct Dependences {
    /// The `if` or `loop` that each store, jump and marker stands in.
    constructs: SideTable<Value, Option<Value>>,
    /// The stores to each variable, by [`root_op`].
    stores: FxHashMap<Op, Vec<Value>>,
    /// The jumps of each loop.
    jumps: FxHashMap<Value, Vec<Value>>,
}

impl Dependences {
    fn of(function: &Function) -> Self {
        let mut found =
            Self { constructs: function.value_table(None), stores: FxHashMap::default(), jumps: FxHashMap::default() };
        let mut regions = Regions::default();
        for &value in function.body() {
            let op = function.op(value);
            if op.is_marker() || op.is_jump() || op.has_effects() {
                found.constructs[value] = regions.construct();
            }
            match op {
                Op::Break | Op::Continue => {
                    let own_loop = regions.innermost_loop().expect("a jump in a loop");
                    found.jumps.entry(own_loop).or_default().push(value);
                }
                Op::Store(_) | Op::Copy => {
                    let variable = root_op(function, function.operand(value, 0));
                    found.stores.entry(variable).or_default().push(value);
                }
                _ => regions.advance(value, op),
            }
        }
        found
    }
}

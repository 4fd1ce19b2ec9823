//! Marks all that feeds an `invariant` output or a `precise` variable as exact.

use rustc_hash::FxHashMap;

use crate::nir::{Contract, Function, Mode, Op, PassResult, Properties, Shader, Value, Variables};

/// Marks as exact the operands, stores and branch conditions that exact values and variables depend on.
pub fn propagate_invariant(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("propagate_invariant").needs(Properties::INLINED);
    contract.sets(Properties::EXACTNESS_PROPAGATED).run(shader, |shader| {
        let function = &mut shader.functions[0];
        let mut work: Vec<Value> = function.body.clone();
        work.retain(|&value| is_seed(function, &shader.variables, value));
        if work.is_empty() {
            return Ok(false);
        }
        let Dependences { guards, mut stores, mut jumps } = Dependences::of(function);
        let (mut seen, mut changed) = (vec![false; function.id_bound()], false);
        while let Some(value) = work.pop() {
            if std::mem::replace(&mut seen[value.index()], true) {
                continue;
            }
            let op = function.op(value);
            if matches!(op, Op::Alu(_)) {
                changed |= !function.is_exact(value);
                function.set_exact(value, true);
            }
            work.extend(function.operands(value).iter().chain(&guards[value.index()]));
            work.extend(jumps.remove(&value).into_iter().flatten());
            if matches!(op, Op::Load | Op::Copy)
                && let Some(&source) = function.operands(value).last()
            {
                work.extend(stores.remove(&function.op(function.deref_root(source))).into_iter().flatten());
            }
        }
        Ok(changed)
    })
}

fn is_seed(function: &Function, variables: &Variables, value: Value) -> bool {
    if !matches!(function.op(value), Op::Store(_) | Op::Copy) {
        return function.is_exact(value);
    }
    match function.op(function.deref_root(function.operand(value, 0))) {
        Op::DerefLocal(local, _) => function.locals[local.index()].precise,
        Op::DerefVar(id, _) => {
            let variable = &variables[id];
            variable.qualifiers.precise || variable.qualifiers.invariant && variable.mode == Mode::Output
        }
        _ => false,
    }
}

/// What decides a result besides its operands.
#[derive(Default)]
struct Dependences {
    /// The `if` or `loop` that each store, jump and marker stands in.
    guards: Vec<Option<Value>>,
    /// The stores to each variable.
    stores: FxHashMap<Op, Vec<Value>>,
    /// The jumps of each loop.
    jumps: FxHashMap<Value, Vec<Value>>,
}

impl Dependences {
    fn of(function: &Function) -> Self {
        let mut found = Self { guards: vec![None; function.id_bound()], ..Self::default() };
        let (mut open, mut loops) = (Vec::new(), Vec::new());
        for &value in function.body() {
            let op = function.op(value);
            if op.is_marker() || op.is_jump() || op.has_effects() {
                found.guards[value.index()] = open.last().copied();
            }
            match op {
                Op::If => open.push(value),
                Op::Loop => [&mut open, &mut loops].into_iter().for_each(|stack| stack.push(value)),
                Op::EndIf => drop(open.pop()),
                Op::EndLoop => drop((open.pop(), loops.pop())),
                Op::Break | Op::Continue => found.jumps.entry(loops[loops.len() - 1]).or_default().push(value),
                Op::Store(_) | Op::Copy => {
                    let root = function.deref_root(function.operand(value, 0));
                    found.stores.entry(function.op(root)).or_default().push(value);
                }
                _ => {}
            }
        }
        found
    }
}

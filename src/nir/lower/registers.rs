//! Passes for a back end that has registers instead of phis and locals.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::nir::{
    AccessKinds, Alu, Contract, Function, LocalId, Lowered, Mode, Modes, Op, PassResult, Properties, Register, Rewrite,
    Shader, Types, Value,
};

fn first_free_register(function: &Function) -> u32 {
    let used = function.body().iter().filter_map(|&value| match function.op(value) {
        Op::LoadRegister(register) | Op::StoreRegister(_, register) => Some(register.id.saturating_add(1)),
        _ => None,
    });
    used.max().unwrap_or(0)
}

/// Replaces each phi, of a deref too, by a register that each edge writes and the join reads.
///
/// A join reads all its registers into values before any edge writes one again. So the moves of one edge act at
/// once, and neither a swap nor a value that outlives its phi needs special care.
pub fn from_ssa(shader: &mut Shader) -> PassResult {
    Contract::new("from_ssa").run(shader, |shader| Ok(shader.each_function(|function, _| remove_phis(function))))
}

/// A loop that [`detach_steps`] is in.
#[derive(Default)]
struct OpenLoop {
    phis: Vec<Value>,
    edges: Vec<Value>,
}

/// Makes each loop's step reach the loop's first phis through phis of its own.
///
/// Only a phi is visible in both the body and the step, so this must precede turning one into anything else.
pub(super) fn detach_steps(function: &mut Function) {
    let mut loops: Vec<OpenLoop> = Vec::new();
    // Each first phi's stand-in, while the walk is in its step; and those of the step whose phis are going by.
    let (mut stand_ins, mut pending) = (FxHashMap::default(), Vec::new());
    let (mut unused, mut in_header) = (FxHashSet::default(), false);
    for value in std::mem::take(&mut function.body) {
        let (op, falls_through) = (function.op(value), !function.ends_in_jump());
        if op != Op::Phi {
            in_header = op == Op::Loop;
            stand_ins.extend(pending.drain(..));
        }
        let mut redirect = |operand: &mut Value| {
            *operand = stand_ins.get(operand).copied().unwrap_or(*operand);
            unused.remove(operand);
        };
        function.operands_mut(value).iter_mut().for_each(&mut redirect);
        function.body.push(value);
        match (op, loops.last_mut()) {
            (Op::Loop, _) => loops.push(OpenLoop::default()),
            (Op::Phi, Some(open)) if in_header => open.phis.push(value),
            (Op::Continue, Some(open)) => open.edges.push(value),
            (Op::Continuing, Some(open)) => {
                open.edges.extend(falls_through.then_some(value));
                for &phi in &open.phis {
                    let sources: Vec<Value> = open.edges.iter().flat_map(|&edge| [edge, phi]).collect();
                    let stand_in = function.emit(Op::Phi, function.ty(phi), &sources);
                    pending.push((phi, stand_in));
                    unused.insert(stand_in);
                }
            }
            (Op::EndLoop, _) => {
                let phis = loops.pop().unwrap_or_default().phis;
                phis.iter().for_each(|&phi| function.operands_mut(phi).iter_mut().for_each(&mut redirect));
                phis.iter().for_each(|phi| _ = stand_ins.remove(phi));
            }
            _ => {}
        }
    }
    function.body.retain(|value| !unused.contains(value));
}

fn remove_phis(function: &mut Function) -> bool {
    detach_steps(function);
    let phis: Vec<Value> = function.body().iter().copied().filter(|&value| function.op(value) == Op::Phi).collect();
    let mut moves: FxHashMap<Value, Vec<(Register, Value)>> = FxHashMap::default();
    let (zero, first) = (function.uint(0), first_free_register(function));
    for (&phi, index) in phis.iter().zip(0..) {
        let register = Register { id: first.wrapping_add(index), length: 1 };
        function.phi_sources(phi).for_each(|(edge, source)| moves.entry(edge).or_default().push((register, source)));
        function.set_op(phi, Op::LoadRegister(register));
        function.set_operands(phi, &[zero]);
    }
    function.rewrite(|function, edge| {
        for (register, source) in moves.remove(&edge).unwrap_or_default() {
            function.emit_void(Op::StoreRegister(function.ty(source).full_mask(), register), &[source, zero]);
        }
        Rewrite::Keep
    });
    !phis.is_empty()
}

/// Turns the locals into registers: one for each path of members, with all its indices flattened into one.
pub fn lower_locals_to_regs(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_locals_to_regs").needs(Properties::INLINED | Properties::NO_COPIES);
    contract.lowers(Lowered::of(AccessKinds::LOAD_STORE, Modes::LOCAL)).run(shader, |shader| {
        Ok(shader.each_function(|function, types| {
            let mut registers = Registers { first: first_free_register(function), ids: FxHashMap::default() };
            let changed = function.rewrite(|function, value| registers.visit(function, types, value));
            !std::mem::take(&mut function.locals).is_empty() || changed
        }))
    })
}

struct Registers {
    first: u32,
    ids: FxHashMap<(LocalId, SmallVec<[u32; 4]>), u32>,
}

impl Registers {
    fn visit(&mut self, function: &mut Function, types: &Types, value: Value) -> Rewrite {
        let is_local = |deref| function.deref_mode(deref) == Some(Mode::Local);
        match (function.op(value), function.operands(value)) {
            (Op::Load, &[deref]) if is_local(deref) => {
                let (register, index) = self.locate(function, types, deref);
                Rewrite::Replace(function.emit(Op::LoadRegister(register), function.ty(value), &[index]))
            }
            (Op::Store(mask), &[deref, stored]) if is_local(deref) => {
                let (register, index) = self.locate(function, types, deref);
                function.emit_void(Op::StoreRegister(mask, register), &[stored, index]);
                Rewrite::Remove
            }
            _ if is_local(value) => Rewrite::Remove,
            _ => Rewrite::Keep,
        }
    }

    fn locate(&mut self, function: &mut Function, types: &Types, deref: Value) -> (Register, Value) {
        let (mut local, mut fields, mut length, mut index) = (LocalId(0), SmallVec::new(), 1u32, None);
        for step in function.deref_path(deref) {
            match (function.op(step), function.operands(step)) {
                (Op::DerefLocal(id, _), _) => local = id,
                (Op::DerefField(field, _), _) => fields.push(field),
                (_, &[parent, own]) => {
                    let count = types.element(function.deref_type(parent)).and_then(|it| it.1).unwrap_or(1);
                    length = length.saturating_mul(count);
                    index = Some(index.map_or(own, |outer| {
                        let count = function.uint(count);
                        let skipped = function.alu(Alu::IMul, &[outer, count]);
                        function.alu(Alu::IAdd, &[skipped, own])
                    }));
                }
                _ => {}
            }
        }
        let fresh = self.first.wrapping_add(self.ids.len() as u32);
        (
            Register { id: *self.ids.entry((local, fields)).or_insert(fresh), length },
            index.unwrap_or_else(|| function.uint(0)),
        )
    }
}

/// Rebuilds each deref chain between the same two markers as its use, for a back end that works block by block.
///
/// A phi keeps its sources, since nothing may stand before it.
pub fn rematerialize_derefs(shader: &mut Shader) -> PassResult {
    Contract::new("rematerialize_derefs")
        .run(shader, |shader| Ok(shader.each_function(|function, _| rematerialize(function))))
}

fn rematerialize(function: &mut Function) -> bool {
    let is_deref = |function: &Function, value| function.op(value).deref_type().is_some();
    let mut in_block: FxHashMap<Value, Value> = FxHashMap::default();
    let changed = function.rewrite(|function, user| {
        match function.op(user) {
            Op::Phi => return Rewrite::Keep,
            op if op.is_marker() => in_block = FxHashMap::default(),
            _ => {}
        }
        for position in 0..function.operands(user).len() {
            let (operand, mut parent) = (function.operand(user, position), None);
            for step in if is_deref(function, operand) { function.deref_path(operand) } else { SmallVec::new() } {
                parent = Some(*in_block.entry(step).or_insert_with(|| match parent {
                    Some(parent) => function.follow_step(parent, step),
                    None => function.emit_copy_of(step),
                }));
                in_block.extend(parent.map(|copy| (copy, copy)));
            }
            function.operands_mut(user)[position] = parent.unwrap_or(operand);
        }
        in_block.extend(is_deref(function, user).then_some((user, user)));
        Rewrite::Keep
    });
    let mut used = vec![false; function.id_bound()];
    for &value in function.body().iter().rev() {
        if used[value.index()] || !is_deref(function, value) {
            used[value.index()] = true;
            function.operands(value).iter().for_each(|operand| used[operand.index()] = true);
        }
    }
    // The source on a loop's back edge comes after its phi, so the walk above passed it too soon.
    for &phi in function.body().iter().filter(|&&value| function.op(value) == Op::Phi) {
        let chains = function.phi_sources(phi).flat_map(|(_, source)| function.deref_path(source));
        chains.for_each(|step| used[step.index()] = true);
    }
    function.body.retain(|value| used[value.index()]);
    changed
}

//! Builds one stage's IR from its objects. Only reachable functions are copied, and only the variables they name.

use rustc_hash::FxHashMap;

use super::calls::{Calls, Node};
use super::overloads::convert_arguments;
use super::stages::Unit;
use super::symbols::{GlobalId, Part, Symbols};
use crate::nir::{Alu, FuncId, Function, Mode, Op, Operands, Rewrite, Shader, Type, Value, VarId, Variable};

/// A stage's IR, and the variable of each global that it uses.
pub(super) struct Merged {
    pub shader: Shader,
    pub variables: FxHashMap<GlobalId, VarId>,
}

/// The shader's types are left empty: the caller copies the program's once every stage has added to them.
/// The globals in `kept` get a variable even if no code names them.
pub(super) fn merge<'a>(
    symbols: &mut Symbols<'a>,
    unit: &mut Unit<'a>,
    calls: &Calls<'a>,
    kept: &[GlobalId],
) -> Merged {
    let mut shader = Shader::new(unit.stage);
    shader.layout = unit.layout;
    let mut ids = vec![FuncId(0); calls.nodes.len()];
    calls.reachable.iter().zip(1..).for_each(|(&node, id)| ids[node] = FuncId(id));
    let mut entry = Function::new("entry");
    calls.roots.iter().for_each(|&root| _ = entry.emit_void(Op::Call(ids[root]), &[]));
    shader.functions.push(entry);

    let origins = unit.parts.iter().map(origins).collect();
    let invariant_all = unit.invariant_all();
    let merged = Merged { shader, variables: FxHashMap::default() };
    let mut merger = Merger { symbols, parts: &mut unit.parts, calls, ids, origins, invariant_all, merged };
    for &node in &calls.reachable {
        let function = merger.function(&calls.nodes[node]);
        merger.merged.shader.functions.push(function);
    }
    if !kept.is_empty() {
        merger.keep(kept);
    }
    merger.merged
}

/// What one of an object's variables stands for.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// Something that has no declaration, such as a constant table.
    Private,
    /// A global; for a uniform or storage block, its first member.
    Declared(GlobalId),
    Copied(VarId),
}

fn origins(part: &Part) -> Vec<Origin> {
    let mut origins = vec![Origin::Private; part.object.ir.variables.id_bound()];
    for (declaration, &global) in part.object.interface.declarations.iter().zip(&part.globals).rev() {
        if let Some(variable) = declaration.variable {
            origins[variable.index()] = Origin::Declared(global);
        }
    }
    origins
}

struct Merger<'a, 'b> {
    symbols: &'b mut Symbols<'a>,
    parts: &'b mut [Part<'a>],
    calls: &'b Calls<'a>,
    /// The new id of each reachable node.
    ids: Vec<FuncId>,
    origins: Vec<Vec<Origin>>,
    invariant_all: bool,
    merged: Merged,
}

impl Merger<'_, '_> {
    fn import(&mut self, part: usize, ty: Type) -> Type {
        self.parts[part].import(&mut self.symbols.types, ty)
    }

    fn keep(&mut self, kept: &[GlobalId]) {
        for part in 0..self.parts.len() {
            for (id, _) in self.parts[part].object.ir.variables.iter() {
                if matches!(self.origins[part][id.index()], Origin::Declared(global) if kept.contains(&global)) {
                    self.variable(part, id);
                }
            }
        }
    }

    fn variable(&mut self, part: usize, id: VarId) -> VarId {
        let original = &self.parts[part].object.ir.variables[id];
        let copied = match self.origins[part][id.index()] {
            Origin::Copied(copied) => return copied,
            Origin::Private => {
                let variable = Variable { ty: self.import(part, original.ty), ..original.clone() };
                self.merged.shader.variables.add(variable)
            }
            Origin::Declared(global) => self.merged.variables.get(&global).copied().unwrap_or_else(|| {
                let variable = self.declared_variable(global, original);
                *self.merged.variables.entry(global).or_insert(self.merged.shader.variables.add(variable))
            }),
        };
        self.origins[part][id.index()] = Origin::Copied(copied);
        copied
    }

    /// An object's variable, with what all the declarations together say of it.
    fn declared_variable(&mut self, id: GlobalId, original: &Variable) -> Variable {
        let global = &self.symbols.globals[id];
        let mut variable = Variable { ty: global.ty, placement: global.placement, ..original.clone() };
        match global.block.map(|block| &self.symbols.blocks[block]) {
            Some(block) if block.scope.is_none() => {
                (variable.ty, variable.qualifiers.binding) = (block.ty, block.qualifiers.binding);
                variable.qualifiers.packing = Some(block.rules.packing);
                return variable;
            }
            Some(block) => {
                for &length in self.symbols.dimensions(block.ty).iter().rev() {
                    variable.ty = self.symbols.types.array(variable.ty, length);
                }
            }
            None => {}
        }
        variable.qualifiers = global.qualifiers;
        variable.qualifiers.access = original.qualifiers.access;
        variable.qualifiers.invariant |= self.invariant_all && global.mode == Mode::Output;
        if global.mode == Mode::Uniform {
            variable.initializer = global.initial_scalars().cloned();
        }
        variable
    }

    fn function(&mut self, node: &Node) -> Function {
        let mut function = node.code.clone();
        for local in &mut function.locals {
            local.ty = self.import(node.part, local.ty);
        }
        let mut needs_lowering = false;
        for &value in node.code.body() {
            let op = function.op(value);
            needs_lowering |= match op {
                Op::Call(callee) => !self.calls.prototype(node, callee).signature.defined,
                _ => matches!(op, Op::ArrayLength | Op::CallSubroutine(_)),
            };
            if let Some(op) = self.relinked(node, &function, value, op) {
                function.set_op(value, op);
            }
        }
        if needs_lowering {
            function.rewrite(|function, value| self.lower(node, function, value));
        }
        function
    }

    /// An instruction with the program's ids. Derefs take their types from their parents, which may have been sized.
    fn relinked(&mut self, node: &Node, function: &Function, value: Value, op: Op) -> Option<Op> {
        let (types, parent) = (&self.symbols.types, || function.deref_type(function.operand(value, 0)));
        Some(match op {
            Op::DerefVar(id, _) => {
                let id = self.variable(node.part, id);
                Op::DerefVar(id, self.merged.shader.variables[id].ty)
            }
            Op::DerefLocal(local, _) => Op::DerefLocal(local, function.locals[local.index()].ty),
            Op::DerefArray(_) => Op::DerefArray(types.element(parent())?.0),
            Op::DerefWildcard(_) => Op::DerefWildcard(types.element(parent())?.0),
            Op::DerefField(index, _) => Op::DerefField(index, types.as_struct(parent())?.fields[index as usize].ty),
            Op::DerefCast(ty) => Op::DerefCast(self.import(node.part, ty)),
            Op::CallSubroutine(ty) => Op::CallSubroutine(self.import(node.part, ty)),
            Op::Call(callee) => Op::Call(self.ids[self.calls.callee(node, callee)?]),
            _ => return None,
        })
    }

    /// Lowers what only the whole stage can answer.
    fn lower(&self, node: &Node, function: &mut Function, value: Value) -> Rewrite {
        match function.op(value) {
            Op::Call(_) => {
                if let Op::Call(callee) = node.code.op(value)
                    && let Some(definition) = self.calls.callee(node, callee)
                {
                    convert_arguments(
                        function,
                        value,
                        self.calls.prototype(node, callee),
                        &self.calls.nodes[definition],
                    );
                }
                Rewrite::Keep
            }
            Op::ArrayLength => match self.symbols.types.as_array(function.deref_type(function.operand(value, 0))) {
                Some((_, Some(length))) => Rewrite::Replace(function.uint(length)),
                _ => Rewrite::Keep,
            },
            Op::CallSubroutine(ty) => {
                let operands = Operands::from_slice(function.operands(value));
                for subroutine in self.calls.implementations(ty) {
                    let index = function.uint(subroutine.index);
                    let chosen = function.alu(Alu::IEq, &[operands[0], index]);
                    let call = Op::Call(self.ids[subroutine.node]);
                    function.if_then(chosen, |function| _ = function.emit_void(call, &operands[1..]));
                }
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        }
    }
}

//! Turns the locals that stay in memory into arrays of registers, for a back end that has no private memory.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::nir::{
    AccessKinds, Alu, Contract, Function, Lowered, Mode, Modes, Op, PassResult, Properties, Register, Rewrite, Shader,
    Types, Value,
};

pub(super) fn first_free_register(function: &Function) -> u32 {
    let mut first_free = 0;
    for &value in function.body() {
        if let Op::LoadRegister(register) | Op::StoreRegister(_, register) = function.op(value) {
            first_free = register.id.saturating_add(1).max(first_free);
        }
    }
    first_free
}

/// Turns the locals into registers: one for each path of members, with all its indices flattened into one.
pub fn lower_locals_to_regs(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_locals_to_regs").needs(Properties::INLINED | Properties::NO_COPIES);
    contract.lowers(Lowered::of(AccessKinds::LOAD_STORE, Modes::LOCAL)).run(shader, |shader| {
        Ok(shader.each_function(|function, types| {
            let mut registers = Registers { first: first_free_register(function), ids: FxHashMap::default() };
            let changed = function.rewrite(|function, value| registers.visit(function, types, value));
            let had_locals = !function.locals.is_empty();
            function.locals.clear();
            had_locals || changed
        }))
    })
}

struct Registers {
    first: u32,
    /// By the root of a deref, and the members along its chain.
    ids: FxHashMap<(Op, SmallVec<[u32; 4]>), u32>,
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

    /// The register that a deref names an element of, and the element's index.
    fn locate(&mut self, function: &mut Function, types: &Types, deref: Value) -> (Register, Value) {
        let path = function.deref_path(deref);
        let mut members = SmallVec::new();
        let mut length = 1u32;
        let mut index = None;
        for &step in &path[1..] {
            match (function.op(step), function.operands(step)) {
                (Op::DerefField(member, _), _) => members.push(member),
                (_, &[parent, own]) => {
                    // An array whose size is not stated counts as one element, as in `Types::components`.
                    let count = types.element(function.deref_type(parent)).and_then(|(_, count)| count).unwrap_or(1);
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
        let id = *self.ids.entry((function.op(path[0]), members)).or_insert(fresh);
        (Register { id, length }, index.unwrap_or_else(|| function.uint(0)))
    }
}

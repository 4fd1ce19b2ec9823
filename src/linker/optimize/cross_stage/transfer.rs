//! Copies scalar expressions from one stage to the end of another's code, with the uniforms that they read.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::scalars::{Arithmetic, Lane, loaded_uniform};
use crate::nir::{Contents, Mode, Op, Operands, Shader, Shape, Value, VarId};

/// A uniform or a uniform block that the receiving stage declares.
#[derive(Clone, Copy)]
struct Declaration {
    variable: VarId,
    is_used: bool,
}

/// The uniforms of the receiving stage.
struct ReceiverUniforms {
    by_name: FxHashMap<(Mode, SmolStr), Declaration>,
    /// The components that are left in its default block.
    room: u32,
}

impl ReceiverUniforms {
    fn of(receiver: &Shader, limit: u32) -> Self {
        let used = receiver.used_variables();
        let mut by_name = FxHashMap::default();
        let mut room = limit;
        for (id, variable) in receiver.variables.iter() {
            if !matches!(variable.mode, Mode::Uniform | Mode::Ubo) {
                continue;
            }
            let is_used = used[id.index()];
            by_name.insert((variable.mode, variable.name.clone()), Declaration { variable: id, is_used });
            if is_used && variable.mode == Mode::Uniform {
                room = room.saturating_sub(padded_size(receiver, id));
            }
        }
        Self { by_name, room }
    }
}

fn padded_size(shader: &Shader, uniform: VarId) -> u32 {
    shader.types.slots(shader.variables[uniform].ty).saturating_mul(4)
}

pub(super) struct Transfer<'a> {
    from: &'a Shader,
    /// The most components that the receiver's default block may hold.
    limit: u32,
    /// Found on first need, since most pairs move no uniform.
    receiver: Option<ReceiverUniforms>,
    admitted: FxHashMap<VarId, bool>,
    /// The copy of each lane. The caller may supply those of the leaves.
    pub copies: FxHashMap<Lane, Value>,
    /// The uniforms that the copies read.
    pub uniforms: BTreeSet<SmolStr>,
}

impl<'a> Transfer<'a> {
    pub fn new(from: &'a Shader, limit: u32) -> Self {
        Self {
            from,
            limit,
            receiver: None,
            admitted: FxHashMap::default(),
            copies: FxHashMap::default(),
            uniforms: BTreeSet::new(),
        }
    }

    fn receiver(&mut self, to: &Shader) -> &mut ReceiverUniforms {
        self.receiver.get_or_insert_with(|| ReceiverUniforms::of(to, self.limit))
    }

    /// Whether the receiver can read a uniform without passing a limit. If so, room is set aside for it.
    pub fn admits(&mut self, to: &mut Shader, id: VarId) -> bool {
        if let Some(&admitted) = self.admitted.get(&id) {
            return admitted;
        }
        let admitted = self.try_reserve(to, id);
        self.admitted.insert(id, admitted);
        admitted
    }

    fn try_reserve(&mut self, to: &mut Shader, id: VarId) -> bool {
        let from = self.from;
        let variable = &from.variables[id];
        let receiver = self.receiver(to);
        let declared = receiver.by_name.get(&(variable.mode, variable.name.clone()));
        let is_used = declared.is_some_and(|declared| declared.is_used);
        let needed = if is_used { 0 } else { padded_size(from, id) };
        // A block that the receiver does not use yet would take one of its bindings.
        let fits = is_used || (variable.mode == Mode::Uniform && needed <= receiver.room);
        if !fits || from.types.contains(variable.ty, Contents::OPAQUE | Contents::SUBROUTINE) {
            return false;
        }
        if let Some(declared) = declared
            && to.variables[declared.variable].ty != to.types.import(&from.types, variable.ty)
        {
            return false;
        }
        receiver.room -= needed;
        true
    }

    /// Whether the receiver can read all the uniforms of a small expression.
    pub fn admits_all(&mut self, to: &mut Shader, lane: Lane) -> bool {
        match lane.as_arithmetic(self.from.main()) {
            Some(arithmetic) => arithmetic.inputs.into_iter().all(|input| self.admits_all(to, input)),
            None => loaded_uniform(self.from.main(), lane.value).is_none_or(|id| self.admits(to, id)),
        }
    }

    pub fn copy(&mut self, to: &mut Shader, lane: Lane) -> Value {
        if let Some(&copy) = self.copies.get(&lane) {
            return copy;
        }
        let source = self.from.main();
        let copy = if let Some(arithmetic) = lane.as_arithmetic(source) {
            self.copy_arithmetic(to, lane, &arithmetic)
        } else if let Some(uniform) = loaded_uniform(source, lane.value) {
            self.copy_load(to, lane, uniform)
        } else if let Some(constant) = lane.as_constant(source) {
            to.functions[0].intern(constant)
        } else {
            to.functions[0].undef(source.ty(lane.value).with_lanes(1))
        };
        to.functions[0].set_precision(copy, source.precision(lane.value));
        self.copies.insert(lane, copy);
        copy
    }

    fn copy_arithmetic(&mut self, to: &mut Shader, lane: Lane, Arithmetic { alu, inputs }: &Arithmetic) -> Value {
        let scalars: Operands = inputs.iter().map(|&input| self.copy(to, input)).collect();
        let function = &mut to.functions[0];
        let lanes_per_operand = scalars.len() / alu.arity();
        let operands: Operands = scalars.chunks(lanes_per_operand).map(|lanes| function.vector(lanes)).collect();
        let source = self.from.main();
        let ty = source.ty(lane.value);
        if !matches!(alu.shape(), Shape::Fixed(..)) {
            return function.alu_as(*alu, ty.with_lanes(1), &operands);
        }
        let whole = function.alu_as(*alu, ty, &operands);
        function.set_precision(whole, source.precision(lane.value));
        function.lane(whole, lane.index)
    }

    fn copy_load(&mut self, to: &mut Shader, lane: Lane, uniform: VarId) -> Value {
        let variable = self.declare(to, uniform);
        let source = self.from.main();
        let function = &mut to.functions[0];
        let mut deref = function.deref_var(&to.variables, variable);
        for &step in &source.deref_path(source.operand(lane.value, 0))[1..] {
            deref = if let Op::DerefField(field, _) = source.op(step) {
                function.deref_field(&to.types, deref, field)
            } else {
                let index = source.constant_index(source.operand(step, 1)).expect("a direct load's index is constant");
                function.deref_element(&to.types, deref, index)
            };
        }
        let whole = function.load(deref);
        function.set_precision(whole, source.precision(lane.value));
        function.lane(whole, lane.index)
    }

    /// The receiver's variable for a uniform, which is added if there is none.
    fn declare(&mut self, to: &mut Shader, uniform: VarId) -> VarId {
        let from = self.from;
        let variable = &from.variables[uniform];
        self.uniforms.insert(variable.name.clone());
        let declared = self.receiver(to).by_name.entry((variable.mode, variable.name.clone())).or_insert_with(|| {
            let mut copy = variable.clone();
            copy.ty = to.types.import(&from.types, variable.ty);
            Declaration { variable: to.variables.add(copy), is_used: true }
        });
        declared.variable
    }
}

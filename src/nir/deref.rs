//! Questions about derefs that many passes ask.

use super::{Access, Field, Function, Mode, Op, Shader, SideTable, Type, Types, Value, ValueType, VarId, Variables};

impl Types {
    /// How many scalars of a structure precede a member.
    pub(crate) fn components_before(&self, structure: Type, field: u32) -> u32 {
        let fields = self.as_struct(structure).map_or(&[][..], |structure| &structure.fields[..field as usize]);
        fields.iter().fold(0, |sum, field| sum.saturating_add(self.components(field.ty)))
    }
}

impl Function {
    /// How many scalars of its parent precede an element or member; `None` for an index that is dynamic or too large.
    pub(crate) fn step_offset(&self, types: &Types, step: Value) -> Option<u32> {
        let parent = self.deref_type(self.operand(step, 0));
        match self.op(step) {
            Op::DerefField(field, _) => Some(types.components_before(parent, field)),
            Op::DerefArray(element) => {
                let index = self.constant_index(self.operand(step, 1))?;
                let length = types.element(parent)?.1?;
                (index < length).then(|| index.saturating_mul(types.components(element)))
            }
            _ => None,
        }
    }

    /// The member that a step names, if it is a [`Op::DerefField`].
    pub(crate) fn deref_member<'a>(&self, types: &'a Types, step: Value) -> Option<&'a Field> {
        let Op::DerefField(index, _) = self.op(step) else { return None };
        Some(&types.as_struct(self.deref_type(self.operand(step, 0)))?.fields[index as usize])
    }

    /// A deref's chain, from itself to its root.
    pub(crate) fn deref_chain(&self, deref: Value) -> impl Iterator<Item = Value> {
        std::iter::successors(Some(deref), |&step| self.deref_parent(step))
    }

    /// The memory qualifiers along a deref's chain. `None` if it starts at a cast, behind which may be anything.
    pub(crate) fn deref_access(&self, types: &Types, variables: &Variables, deref: Value) -> Option<Access> {
        let mut access = Access::empty();
        for step in self.deref_chain(deref) {
            match self.op(step) {
                Op::DerefVar(id, _) => access |= variables[id].qualifiers.access,
                Op::DerefField(..) => access |= self.deref_member(types, step)?.qualifiers.access,
                Op::DerefCast(_) => return None,
                _ => {}
            }
        }
        Some(access)
    }

    /// How many scalars of its variable precede the place that a deref names, if that is known.
    pub(crate) fn deref_offset(&self, types: &Types, mut deref: Value) -> Option<u32> {
        let mut offset = 0u32;
        while let Some(parent) = self.deref_parent(deref) {
            offset = offset.saturating_add(self.step_offset(types, deref)?);
            deref = parent;
        }
        Some(offset)
    }

    /// Whether a step of a deref chain has an index that is not a constant.
    pub(crate) fn is_dynamic_step(&self, step: Value) -> bool {
        matches!(self.op(step), Op::DerefArray(_)) && self.constant(self.operand(step, 1)).is_none()
    }

    /// Whether every index in a deref's chain is a constant.
    pub(crate) fn is_direct(&self, deref: Value) -> bool {
        self.deref_chain(deref).all(|step| !self.is_dynamic_step(step))
    }

    /// Appends the same step as `step`, from another parent.
    pub(crate) fn follow_step(&mut self, parent: Value, step: Value) -> Value {
        match self.op(step) {
            op @ Op::DerefArray(_) => self.emit(op, self.ty(parent), &[parent, self.operand(step, 1)]),
            op => self.emit(op, self.ty(parent), &[parent]),
        }
    }

    /// Whether the body has an instruction that `test` accepts.
    pub(crate) fn has(&self, test: impl Fn(Op) -> bool) -> bool {
        self.body.iter().any(|&value| test(self.op(value)))
    }

    /// Replaces the roots for which `root` gives another, and brings the modes of their chains up to date.
    pub(crate) fn reroot_derefs(&mut self, mut root: impl FnMut(&mut Self, VarId) -> Option<(Op, Mode)>) -> bool {
        let mut changed = false;
        for position in 0..self.body.len() {
            let value = self.body[position];
            if let Op::DerefVar(variable, _) = self.op(value)
                && let Some((op, mode)) = root(self, variable)
            {
                self.set_op(value, op);
                self.set_type(value, ValueType::deref(mode));
                changed = true;
            } else if changed && let Some(parent) = self.deref_parent(value) {
                self.set_type(value, self.ty(parent));
            }
        }
        changed
    }
}

impl Shader {
    /// For each variable, whether a deref names it.
    pub(crate) fn variable_uses(&self) -> SideTable<VarId, bool> {
        let mut used = self.variables.table(false);
        for function in &self.functions {
            for &value in function.body() {
                if let Op::DerefVar(variable, _) = function.op(value) {
                    used[variable] = true;
                }
            }
        }
        used
    }

    /// [`Self::variable_uses`], by the index of each id.
    pub(crate) fn used_variables(&self) -> Vec<bool> {
        self.variable_uses().into_values()
    }

    /// Runs `pass` on each function, and returns whether it changed any.
    pub(crate) fn each_function(&mut self, mut pass: impl FnMut(&mut Function, &Types) -> bool) -> bool {
        let mut changed = false;
        for function in &mut self.functions {
            changed |= pass(function, &self.types);
        }
        changed
    }
}

//! Stores of zero, for WebGL and the workaround, which give every variable a first value.

use super::{Builtin, Constant, Function, Mode, Shader, TypeKind, Types, Value, Variable};
use crate::Stage;

impl Function {
    /// Stores zero in each number behind a deref. An array that has no size yet is left alone.
    pub(crate) fn store_zero(&mut self, types: &Types, deref: Value) {
        let ty = self.deref_type(deref);
        let elements = match (ty.numeric(), types.kind(ty)) {
            (Some(numeric), _) if numeric.columns == 1 => {
                let zero = self.intern(Constant::from_fn(numeric.column_value(), |_| 0));
                return self.store(deref, zero);
            }
            (Some(matrix), _) => matrix.columns.into(),
            (_, TypeKind::Array(_, Some(length))) => length,
            (_, TypeKind::Struct(structure)) => {
                for index in 0..structure.fields.len() as u32 {
                    let member = self.deref_field(types, deref, index);
                    self.store_zero(types, member);
                }
                return;
            }
            _ => return,
        };
        for index in 0..elements {
            let element = self.deref_element(types, deref, index);
            self.store_zero(types, element);
        }
    }
}

impl Shader {
    /// Appends to `entry` a store of zero in each global and output that only this invocation writes. Of the
    /// built-in outputs, only `builtins` get one.
    pub(crate) fn zero_variables(&self, types: &Types, builtins: &[Builtin], entry: &mut Function) {
        let starts_at_zero = |variable: &Variable| match variable.mode {
            Mode::Global => true,
            // Zero would be no harmless value for some built-ins, such as `gl_SampleMask`.
            Mode::Output => {
                self.stage != Stage::TessControl
                    && !variable.qualifiers.fetch
                    && variable.builtin.is_none_or(|builtin| builtins.contains(&builtin))
            }
            _ => false,
        };
        for (id, _) in self.variables.iter().filter(|(_, variable)| starts_at_zero(variable)) {
            let deref = entry.deref_var(&self.variables, id);
            entry.store_zero(types, deref);
        }
    }
}

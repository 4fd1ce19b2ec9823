//! Without `OVR_multiview2`, only `gl_Position` may depend on the view. That is a question about inlined code.

use rustc_hash::FxHashSet;

use super::MergedStage;
use crate::diagnostics::codes;
use crate::linker::declare::Declared;
use crate::nir::{Builtin, Function, Mode, Op, Shader, SideTable, Value};
use crate::target::Extension;

/// Whether the rule applies. A device that has `OVR_multiview2` waives it, even for a shader that does not enable that.
pub fn restricts_views(declared: &Declared) -> bool {
    let mut objects = declared.stages().iter().flat_map(|stage| stage.compiled());
    !declared.target.supports(Extension::OVR_multiview2)
        && objects.any(|object| object.interface.extensions.contains(Extension::OVR_multiview))
}

pub fn reject_view_dependent_outputs(declared: &Declared, MergedStage { shader, variables, .. }: &MergedStage) {
    let dependent = Dependence::of(shader).memory;
    let mut outputs = Vec::new();
    for (&global, &id) in variables {
        if let Some(variable) = shader.variables.get(id)
            && variable.mode == Mode::Output
            && variable.builtin != Some(Builtin::Position)
            && dependent.contains(&Op::DerefVar(id, variable.ty))
        {
            outputs.push((id, &declared.symbols.globals[global]));
        }
    }
    outputs.sort_by_key(|&(id, _)| id);
    for (_, output) in outputs {
        let error = output.span.error(codes::UNAVAILABLE, format!("`{}` depends on `gl_ViewID_OVR`", output.name));
        declared.reporter.add(error.with_help("without `GL_OVR_multiview2`, only `gl_Position` may"));
    }
}

/// What depends on the view, through operands, memory or control flow.
struct Dependence {
    /// An `if` or a `loop` counts if the view decides which way it goes.
    values: SideTable<Value, bool>,
    /// The variables and locals, each by the instruction that names it.
    memory: FxHashSet<Op>,
}

impl Dependence {
    fn of(shader: &Shader) -> Self {
        let views = shader.variables.iter().filter(|(_, variable)| variable.builtin == Some(Builtin::ViewID));
        let memory = views.map(|(id, variable)| Op::DerefVar(id, variable.ty)).collect();
        let mut dependence = Self { values: shader.main().value_table(false), memory };
        while dependence.spread(shader.main()) {}
        dependence
    }

    /// One walk over the code. Returns whether it found more.
    fn spread(&mut self, function: &Function) -> bool {
        let mut found_more = false;
        // The first marker of each open construct, and of each open loop.
        let mut open: Vec<Value> = Vec::new();
        let mut loops: Vec<Value> = Vec::new();
        let mut just_ended = None;
        for &value in function.body() {
            let op = function.op(value);
            let depends = open.last().is_some_and(|&construct| self.values[construct])
                || op == Op::Phi && just_ended.is_some_and(|construct| self.values[construct])
                || op.deref_type().is_some() && self.memory.contains(&op)
                || function.operands(value).iter().any(|&operand| self.values[operand]);
            if depends {
                let affected = if op.is_jump() { loops.last().copied().unwrap_or(value) } else { value };
                found_more |= !std::mem::replace(&mut self.values[affected], true);
                if matches!(op, Op::Store(_)) {
                    found_more |= self.memory.insert(function.op(function.deref_root(function.operand(value, 0))));
                }
            }
            match op {
                Op::If => open.push(value),
                Op::Loop => {
                    open.push(value);
                    loops.push(value);
                    just_ended = None;
                }
                Op::EndIf => just_ended = open.pop(),
                Op::EndLoop => {
                    just_ended = open.pop();
                    loops.pop();
                }
                _ => {}
            }
        }
        found_more
    }
}

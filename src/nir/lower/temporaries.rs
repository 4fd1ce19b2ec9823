//! Moves globals and outputs into locals, where they can become SSA values.

use crate::Stage;
use crate::nir::{
    AccessKinds, Contract, Function, LocalId, Lowered, Mode, Modes, Op, PassResult, Properties, Rewrite, Shader, VarId,
    Variable,
};

/// An output with more scalars than this fails the linker's limits anyway.
const MAX_OUTPUT: u32 = 1024;

/// Makes each global a local of the entry point, which is right because that runs once.
pub fn lower_global_vars_to_local(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_global_vars_to_local").needs(Properties::INLINED);
    contract.needs_unlowered(Lowered::of(AccessKinds::LOAD_STORE, Modes::LOCAL)).run(shader, |shader| {
        let moved = move_to_locals(shader, |variable| variable.mode == Mode::Global && variable.initializer.is_none());
        shader.variables.remove_all(moved.iter().map(|&(id, _)| id));
        Ok(!moved.is_empty())
    })
}

/// Makes the code work on a local for each output, and copies that out at the end, or before each emitted vertex.
///
/// A control shader's outputs are shared between invocations and a fetched one has a first value, so those stay.
pub fn lower_outputs_to_temporaries(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_outputs_to_temporaries").needs(Properties::INLINED);
    let contract = contract.needs_unlowered(Lowered::of(AccessKinds::LOAD_STORE, Modes::OUTPUT | Modes::LOCAL));
    contract.clears(Properties::SPLIT_COPIES | Properties::NO_COPIES).run(shader, |shader| {
        if shader.stage == Stage::TessControl {
            return Ok(false);
        }
        let types = std::mem::take(&mut shader.types);
        let mut moved = move_to_locals(shader, |variable| {
            variable.mode == Mode::Output && !variable.qualifiers.fetch && types.components(variable.ty) <= MAX_OUTPUT
        });
        shader.types = types;
        moved.sort_unstable();
        let variables = &shader.variables;
        let function = &mut shader.functions[0];
        let flush = |function: &mut Function, stream: Option<u8>| {
            for &(id, local) in &moved {
                if stream.is_none_or(|stream| variables[id].qualifiers.stream == u32::from(stream)) {
                    let output = function.deref_var(variables, id);
                    let temporary = function.deref_local(local);
                    if variables[id].ty.value_type().is_some() {
                        let value = function.load(temporary);
                        function.store(output, value);
                    } else {
                        function.emit_void(Op::Copy, &[output, temporary]);
                    }
                }
            }
        };
        if shader.stage == Stage::Geometry {
            function.rewrite(|function, value| {
                if let Op::EmitVertex(stream) = function.op(value) {
                    flush(function, Some(stream));
                }
                Rewrite::Keep
            });
        } else {
            flush(function, None);
        }
        Ok(!moved.is_empty())
    })
}

/// Points the derefs of the chosen variables at new locals.
pub(crate) fn move_to_locals(shader: &mut Shader, chosen: impl Fn(&Variable) -> bool) -> Vec<(VarId, LocalId)> {
    let mut moved = Vec::new();
    if shader.variables.iter().any(|(_, variable)| chosen(variable)) {
        let mut locals = shader.variables.table(None);
        shader.functions[0].reroot_derefs(|function, id| {
            let variable = Some(&shader.variables[id]).filter(|variable| chosen(variable))?;
            let local = *locals[id].get_or_insert_with(|| {
                let local = function.add_local(variable.name.clone(), variable.ty);
                function.locals[local.index()].precise = variable.qualifiers.precise;
                function.locals[local.index()].precision = variable.qualifiers.precision;
                moved.push((id, local));
                local
            });
            Some((Op::DerefLocal(local, variable.ty), Mode::Local))
        });
    }
    moved
}

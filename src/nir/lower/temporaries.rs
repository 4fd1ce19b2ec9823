//! Moves globals and outputs into locals, where they can become SSA values.

use crate::Stage;
use crate::nir::{
    AccessKinds, Contract, Function, LocalId, Lowered, Mode, Modes, Op, PassResult, Properties, Rewrite, Shader, Value,
    VarId, Variable, Variables,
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
/// A fetched output is also copied in at the start. A control shader's outputs are shared between invocations, and stay.
pub fn lower_outputs_to_temporaries(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_outputs_to_temporaries").needs(Properties::INLINED);
    let contract = contract.needs_unlowered(Lowered::of(AccessKinds::LOAD_STORE, Modes::OUTPUT | Modes::LOCAL));
    contract.clears(Properties::SPLIT_COPIES | Properties::NO_COPIES).run(shader, |shader| {
        if shader.stage == Stage::TessControl {
            return Ok(false);
        }
        let types = std::mem::take(&mut shader.types);
        let mut moved = move_to_locals(shader, |variable| {
            variable.mode == Mode::Output && types.components(variable.ty) <= MAX_OUTPUT
        });
        shader.types = types;
        moved.sort_unstable();
        let variables = &shader.variables;
        let function = &mut shader.functions[0];
        fetch_outputs(function, variables, &moved);
        let flush = |function: &mut Function, stream: Option<u8>| {
            for &(id, local) in &moved {
                let Variable { qualifiers, builtin, .. } = &variables[id];
                // `gl_LastFragData` is only read, and shares its slots with `gl_FragData`.
                let is_read_only = qualifiers.fetch && builtin.is_some();
                if !is_read_only && stream.is_none_or(|stream| qualifiers.stream == u32::from(stream)) {
                    let output = function.deref_var(variables, id);
                    let temporary = function.deref_local(local);
                    copy(function, output, temporary);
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

/// Gives the local of each fetched output its first value, before all other code.
fn fetch_outputs(function: &mut Function, variables: &Variables, moved: &[(VarId, LocalId)]) {
    for &(id, local) in moved.iter().filter(|&&(id, _)| variables[id].qualifiers.fetch) {
        let body = std::mem::take(&mut function.body);
        let temporary = function.deref_local(local);
        let output = function.deref_var(variables, id);
        copy(function, temporary, output);
        function.body.extend(body);
    }
}

fn copy(function: &mut Function, destination: Value, source: Value) {
    if function.deref_type(source).value_type().is_some() {
        let value = function.load(source);
        function.store(destination, value);
    } else {
        function.emit_void(Op::Copy, &[destination, source]);
    }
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

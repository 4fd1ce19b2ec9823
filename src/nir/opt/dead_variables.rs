//! Drops the variables that no deref names.

use crate::nir::{
    Contents, Contract, Function, LocalId, Mode, Modes, Op, Packing, PassResult, Shader, Types, Variable,
};

/// Drops the unused variables of these modes. Run [`optimize`](super::optimize) first, which removes dead derefs and
/// stores.
///
/// What the API can see without the code's help stays: blocks that are not `packed`, and uniforms that have an
/// initialiser or are subroutines.
pub fn remove_dead_variables(shader: &mut Shader, modes: Modes) -> PassResult {
    Contract::new("remove_dead_variables").run(shader, |shader| {
        let changed = modes.has(Mode::Local) && shader.each_function(|function, _| remove_locals(function));
        let removable = |variable: &Variable| modes.has(variable.mode) && !is_kept(&shader.types, variable);
        let mut dead: Vec<_> = shader.variables.iter().filter(|(_, it)| removable(it)).map(|(id, _)| id).collect();
        if !dead.is_empty() {
            let used = shader.variable_uses();
            dead.retain(|&id| !used[id]);
            shader.variables.remove_all(dead.iter().copied());
        }
        Ok(changed || !dead.is_empty())
    })
}

fn is_kept(types: &Types, variable: &Variable) -> bool {
    match variable.mode {
        Mode::Ubo | Mode::Ssbo => variable.qualifiers.packing != Some(Packing::Packed),
        Mode::Uniform => variable.initializer.is_some() || types.contains(variable.ty, Contents::SUBROUTINE),
        _ => false,
    }
}

fn remove_locals(function: &mut Function) -> bool {
    if function.locals.is_empty() {
        return false;
    }
    let mut renamed = function.local_table(None);
    let old = std::mem::take(&mut function.locals);
    for position in 0..function.body.len() {
        let value = function.body[position];
        if let Op::DerefLocal(local, ty) = function.op(value) {
            let id = *renamed[local].get_or_insert_with(|| {
                function.locals.push(old[local.index()].clone());
                LocalId(function.locals.len() as u32 - 1)
            });
            function.set_op(value, Op::DerefLocal(id, ty));
        }
    }
    function.locals.len() != old.len()
}

//! Finds the uniform behind each bindless handle that has only been passed around.
//!
//! A shader that enables `ARB_bindless_texture` passes samplers to functions as handles, whether or not it needs to. After
//! inlining, most lookups take a handle that comes straight from a uniform, and can name that uniform again:
//!
//! ```text
//! %0 = deref_var @map                 %0 = deref_var @map
//! %1: i64 = handle %0         =>
//! %2 = tex %1, %uv                    %2 = tex %0, %uv
//! ```
//!
//! If no handle is left, the stage is an ordinary one, which every back end takes.

use crate::nir::{Contract, Function, Kind, Op, PassResult, Properties, Rewrite, Shader, Value};

/// Also clears [`StageLayout::bindless`](crate::nir::StageLayout::bindless) if it can. Locals must be in SSA form.
pub(crate) fn resolve_handles(shader: &mut Shader) -> PassResult {
    let changed = Contract::new("resolve_handles").needs(Properties::INLINED).run(shader, |shader| {
        let mut changed = false;
        shader.functions[0].rewrite(|function, value| {
            if matches!(function.op(value), Op::Tex(_) | Op::Image(_)) {
                let handle = function.operand(value, 0);
                if function.op(handle) == Op::Handle && names_same_type(function, value, handle) {
                    function.operands_mut(value)[0] = function.operand(handle, 0);
                    changed = true;
                }
            }
            Rewrite::Keep
        });
        Ok(changed)
    })?;
    super::dce(shader)?;

    let main = shader.main();
    let needs_handles = |&value: &Value| match main.op(value) {
        Op::Handle => true,
        Op::Tex(_) | Op::Image(_) => main.ty(main.operand(value, 0)).kind == Kind::Int64,
        Op::DerefVar(id, _) => shader.variables[id].qualifiers.bindless,
        // Lowering takes the format and the access of a bound image from its variable, and not from a member.
        Op::DerefField(_, ty) if shader.types.innermost(ty).as_image().is_some() => true,
        _ => false,
    };
    shader.layout.bindless = main.body().iter().any(needs_handles);
    Ok(changed)
}

/// Constructors can turn a handle into one of another type.
fn names_same_type(function: &Function, user: Value, handle: Value) -> bool {
    let uniform = function.deref_type(function.operand(handle, 0));
    match function.op(user) {
        Op::Tex(tex) => uniform.as_sampler() == Some(tex.texture),
        Op::Image(image) => uniform.as_image() == Some(image.texture),
        _ => false,
    }
}

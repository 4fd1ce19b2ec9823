//! Checks every rule of the IR: structure, scope, types, derefs, and the truth of a shader's record.
//!
//! It accepts any input without a panic, since it is what stands between a stored shader and the passes.

mod structure;
mod textures;
mod typing;

use super::{
    AccessKinds, Builtin, Function, Lowered, Mode, Modes, Op, Properties, Shader, Slot, Type, Types, Value, Variable,
};
use crate::Stage;

/// A broken rule of the IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {rule}")]
#[non_exhaustive]
pub struct Invalid {
    /// The variable, or the function and instruction.
    pub place: String,
    /// What is wrong.
    pub rule: &'static str,
}

type Check = Result<(), &'static str>;

fn ensure(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

/// Checks a linked stage. A debug build does so after each pass that changes one.
pub fn validate(shader: &Shader) -> Result<(), Invalid> {
    check_whole(shader).map_err(|rule| Invalid { place: "the shader".into(), rule })?;
    for (_, variable) in shader.variables.iter() {
        check_variable(shader, variable).map_err(|rule| Invalid { place: format!("`{}`", variable.name), rule })?;
    }
    if let Some(id) = shader.resource_at_taken_index() {
        let place = format!("`{}`", shader.variables[id].name);
        return Err(Invalid { place, rule: "another resource has the same index" });
    }
    shader.functions.iter().try_for_each(|function| check_function(shader, function))
}

fn check_whole(shader: &Shader) -> Check {
    const LOCALS: Lowered = Lowered::of(AccessKinds::all(), Modes::LOCAL);
    let has_entry_point = shader.functions.first().is_some_and(|main| main.params.is_empty());
    ensure(has_entry_point, "it needs an entry point with no parameters")?;
    let inlined = shader.properties.contains(Properties::INLINED);
    ensure(inlined || !shader.lowered.intersects(LOCALS), "locals are lowered only after inlining")?;
    ensure(!inlined || shader.functions.len() == 1, "an inlined shader has one function")?;
    ensure(shader.xfb.outputs.iter().all(|it| it.count <= 4 && it.component <= 4 - it.count), "bad feedback")
}

fn fits_its_slot(types: &Types, variable: &Variable) -> bool {
    let component = variable.placement.component;
    if component == 0 {
        return true;
    }
    let Some(column) = types.innermost(variable.ty).numeric() else { return false };
    let words_a_lane = 1 + u8::from(column.scalar.is_64_bit());
    component.is_multiple_of(words_a_lane) && column.rows * words_a_lane <= 4u8.saturating_sub(component)
}

fn check_variable(shader: &Shader, variable: &Variable) -> Check {
    let types = &shader.types;
    ensure(types.knows(variable.ty), "its type does not exist")?;
    let is_small = types.components(variable.ty) <= Types::MAX_COMPONENTS;
    ensure(is_small || matches!(variable.mode, Mode::Ubo | Mode::Ssbo), "it is too large")?;
    ensure(variable.mode != Mode::Local, "a global variable cannot be local")?;
    ensure(fits_its_slot(types, variable), "it does not fit its slot")?;
    let holds_words = types.innermost(variable.ty).value_type().is_some_and(|ty| ty.lanes == 1 && ty.kind.bits() == 32);
    ensure(!variable.is_compact() || holds_words, "a compact variable holds 32-bit scalars")?;
    ensure(!variable.per_vertex || types.as_array(variable.ty).is_some(), "a per-vertex variable is an array")?;
    let has_vertices = match variable.mode {
        Mode::Input => (Stage::TessControl..=Stage::Geometry).contains(&shader.stage),
        mode => mode == Mode::Output && shader.stage == Stage::TessControl,
    };
    ensure(!variable.per_vertex || has_vertices, "this stage and mode have no vertices to choose from")?;
    ensure(suits_builtin(types, variable), "its type is not that of its built-in")?;
    let scalars = variable.initializer.as_ref().map(|scalars| scalars.len());
    ensure(scalars.is_none_or(|count| count == types.components(variable.ty) as usize), "its initialiser does not fit")
}

fn suits_builtin(types: &Types, variable: &Variable) -> bool {
    let held = types.innermost(variable.ty).value_type();
    let whole = variable.vertex_type(types);
    let is_row = types.as_array(whole).is_some_and(|(element, _)| element == Type::FLOAT);
    let suits_slot = |builtin: Builtin| held.is_some_and(|held| held.kind == builtin.value_type().kind);
    variable.builtin.is_none_or(|builtin| held == Some(builtin.value_type()) && (is_row || !builtin.is_compact()))
        && variable.placement.slot.and_then(Slot::builtin).is_none_or(suits_slot)
}

fn check_function(shader: &Shader, function: &Function) -> Result<(), Invalid> {
    let whole = |rule| Invalid { place: format!("`{}`", function.name), rule };
    ensure(function.locals.iter().all(|local| shader.types.knows(local.ty)), "a local's type does not exist")
        .map_err(whole)?;
    let mut scopes = structure::Scopes::new(function);
    for (position, &value) in function.body().iter().enumerate() {
        let checked = scopes.visit(value).and_then(|()| typing::check(shader, function, value));
        checked.and_then(|()| check_record(shader, function, value)).map_err(|rule| Invalid {
            place: format!("instruction {position} of `{}` ({})", function.name, function.op(value).name()),
            rule,
        })?;
    }
    scopes.finish().map_err(whole)
}

/// Checks that an instruction does not belie the shader's properties or lowering record.
fn check_record(shader: &Shader, function: &Function, value: Value) -> Check {
    let has = |property| shader.properties.contains(property);
    let kind = match function.op(value) {
        Op::Call(_) | Op::CallSubroutine(_) | Op::Return => {
            return ensure(!has(Properties::INLINED), "an inlined shader has no call and no return");
        }
        Op::Copy if has(Properties::NO_COPIES) => return Err("the shader claims to have no copies"),
        Op::Copy if has(Properties::SPLIT_COPIES) => {
            ensure(function.deref_type(function.operand(value, 0)).value_type().is_some(), "the copy is not split")?;
            AccessKinds::LOAD_STORE
        }
        Op::Load | Op::Store(_) | Op::Copy | Op::ArrayLength => AccessKinds::LOAD_STORE,
        Op::Tex(_) => AccessKinds::TEXTURE,
        Op::Interpolate(_) => AccessKinds::INTERPOLATION,
        Op::Counter(_) => AccessKinds::ATOMIC_COUNTER,
        Op::Atomic(_) => AccessKinds::MEMORY_ATOMIC,
        Op::Image(_) => AccessKinds::IMAGE,
        _ => return Ok(()),
    };
    let mut modes = function.operands(value).iter().filter_map(|&operand| function.deref_mode(operand));
    let lowered = modes.any(|mode| shader.lowered.contains(Lowered::of(kind, mode.into())));
    ensure(!lowered, "it uses a deref that the record says is lowered")
}

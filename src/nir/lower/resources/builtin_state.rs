//! Turns the built-in uniforms into loads of listed state values.

use super::{clamp_index, offset_by};
use crate::nir::{
    Access, AccessKinds, Contract, Function, Kind, Lowered, Memory, Mode, Modes, Op, PassResult, Properties, Rewrite,
    Shader, Space, State, StateValue, TypeKind, Types, Value, ValueType, VarId, Variable,
};

const STATE: Memory = Memory { space: Space::State, access: Access::empty(), base: 0, count: 1 };

/// Replaces each `gl_` uniform with entries of [`Shader::state`], and drops its variable.
pub fn lower_builtin(shader: &mut Shader) -> PassResult {
    Contract::new("st_nir_lower_builtin")
        .needs(Properties::INLINED | Properties::NO_COPIES)
        .needs_unlowered(Lowered::of(AccessKinds::LOAD_STORE, Modes::UNIFORM))
        .run(shader, |shader| {
            let Shader { types, variables, functions, state, .. } = shader;
            let uniforms = variables.of_mode(Mode::Uniform);
            let builtins: Vec<VarId> = uniforms.filter(|(_, it)| it.name.starts_with("gl_")).map(|it| it.0).collect();
            if builtins.is_empty() {
                return Ok(false);
            }
            let builtin_of = |function: &Function, deref| {
                (function.deref_mode(deref) == Some(Mode::Uniform))
                    .then(|| function.deref_variable(deref).filter(|id| builtins.contains(id)))?
            };
            functions[0].rewrite(|function, value| match function.op(value) {
                Op::Load => match builtin_of(function, function.operand(value, 0)) {
                    Some(id) => Rewrite::Replace(lower_load(function, types, state, &variables[id], value)),
                    None => Rewrite::Keep,
                },
                _ if builtin_of(function, value).is_some() => Rewrite::Remove,
                _ => Rewrite::Keep,
            });
            variables.remove_all(builtins);
            Ok(true)
        })
}

fn lower_load(
    function: &mut Function,
    types: &Types,
    table: &mut Vec<StateValue>,
    uniform: &Variable,
    load: Value,
) -> Value {
    let zero = function.uint(0);
    // Each index comes with the number of things that it chooses among.
    let mut element = None;
    let mut column = None;
    let mut member = None;
    for &step in &function.deref_path(function.operand(load, 0))[1..] {
        match types.kind(function.deref_type(function.operand(step, 0))) {
            TypeKind::Numeric(matrix) => column = Some((function.operand(step, 1), matrix.columns.into())),
            TypeKind::Array(_, Some(length)) => element = Some((function.operand(step, 1), length)),
            TypeKind::Struct(_) => member = function.deref_member(types, step).map(|member| member.name.as_str()),
            _ => {}
        }
    }
    let ty = function.ty(load);
    let Some((state, lane)) = State::find(&uniform.name, member) else { return function.undef(ty) };
    let [elements, columns] = [element, column].map(|choice| match choice {
        Some((index, count)) => Reach::of(function, index, count),
        None => Reach { first: 0, count: 1, index: zero },
    });
    let run = elements.values().flat_map(|at| columns.values().map(move |column| StateValue::new(state, at, column)));
    let start = function.uint(16 * list_run(table, &run.collect::<Vec<_>>()) + 4 * u32::from(lane));
    let offset = offset_by(function, start, elements.index, 16 * columns.count);
    let offset = offset_by(function, offset, columns.index, 16);
    function.emit(Op::LoadMemory(STATE), ty, &[zero, offset])
}

/// The elements that an index can select: one if it is constant, and else all.
#[derive(Clone, Copy)]
struct Reach {
    first: u32,
    count: u32,
    /// The position among them.
    index: Value,
}

impl Reach {
    fn of(function: &mut Function, index: Value, count: u32) -> Self {
        let index = clamp_index(function, index, count);
        match function.constant_index(index) {
            Some(first) => Self { first, count: 1, index: function.uint(0) },
            None => Self { first: 0, count, index },
        }
    }

    fn values(self) -> impl Iterator<Item = u8> {
        (self.first..self.first + self.count).map(|index| index as u8)
    }
}

/// The position of consecutive values in the table, to which they are added if need be.
fn list_run(table: &mut Vec<StateValue>, run: &[StateValue]) -> u32 {
    let position = table.windows(run.len()).position(|window| window == run).unwrap_or_else(|| {
        table.extend_from_slice(run);
        table.len() - run.len()
    });
    position as u32
}

/// Lists a state value and loads its four floats.
pub(crate) fn load_state(function: &mut Function, table: &mut Vec<StateValue>, value: impl Into<StateValue>) -> Value {
    let operands = [function.uint(0), function.uint(16 * list_run(table, &[value.into()]))];
    function.emit(Op::LoadMemory(STATE), ValueType::new(Kind::Float32, 4), &operands)
}

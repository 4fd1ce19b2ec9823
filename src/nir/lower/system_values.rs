//! Turns loads of system values into intrinsics, or into formulas over them.

use crate::nir::{
    AccessKinds, Alu, Builtin, Constant, Contract, Function, Kind, Lowered, Mode, Modes, Op, PassResult, Properties,
    Rewrite, Shader, Value, ValueType,
};

/// Lowers every load of a system value, and removes their variables.
///
/// The intrinsics keep GL's meanings: `InstanceID` excludes the base instance, and `BaseVertex` is 0 in a draw that
/// has no indices. The global invocation id and the local index are computed from the other ids,
/// unless the local size is variable.
pub fn lower_system_values(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_system_values").needs(Properties::NO_COPIES);
    contract.lowers(Lowered::of(AccessKinds::LOAD_STORE, Modes::SYSTEM_VALUE)).run(shader, |shader| {
        let ids: Vec<_> = shader.variables.of_mode(Mode::SystemValue).map(|(id, _)| id).collect();
        if ids.is_empty() {
            return Ok(false);
        }
        for function in &mut shader.functions {
            function.rewrite(|function, value| {
                let is_system = |deref| function.deref_mode(deref) == Some(Mode::SystemValue);
                if function.op(value) != Op::Load || !is_system(function.operand(value, 0)) {
                    return if is_system(value) { Rewrite::Remove } else { Rewrite::Keep };
                }
                let variable = function.deref_variable(function.operand(value, 0));
                let ty = function.ty(value);
                Rewrite::Replace(match variable.and_then(|id| shader.variables[id].builtin) {
                    Some(builtin) => read(function, builtin, ty, shader.layout.local_size),
                    None => function.undef(ty),
                })
            });
        }
        shader.variables.remove_all(ids);
        Ok(true)
    })
}

fn read(function: &mut Function, builtin: Builtin, ty: ValueType, local_size: Option<[u32; 3]>) -> Value {
    const IDS: ValueType = ValueType::new(Kind::Int32, 3);
    let multiply_add = |function: &mut Function, a, b, c| {
        let product = function.alu(Alu::IMul, &[a, b]);
        function.alu(Alu::IAdd, &[product, c])
    };
    match (builtin, local_size) {
        (Builtin::GlobalInvocationID, Some(size)) if ty == IDS => {
            let [group, local] =
                [Builtin::WorkGroupID, Builtin::LocalInvocationID].map(|id| read(function, id, IDS, None));
            let size = function.intern(Constant::from_fn(IDS, |lane| size[lane].into()));
            multiply_add(function, group, size, local)
        }
        (Builtin::LocalInvocationIndex, Some(size)) if ty == ValueType::INT => {
            let local = read(function, Builtin::LocalInvocationID, IDS, None);
            [1, 0].into_iter().fold(function.lane(local, 2), |index, lane: u8| {
                let size = function.uint(size[usize::from(lane)]);
                let id = function.lane(local, lane);
                multiply_add(function, index, size, id)
            })
        }
        (Builtin::LocalGroupSize, Some(size)) if ty == IDS => {
            function.intern(Constant::from_fn(IDS, |lane| size[lane].into()))
        }
        _ => function.emit(Op::SystemValue(builtin), ty, &[]),
    }
}

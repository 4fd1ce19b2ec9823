//! Merges `gl_ClipDistance` and `gl_CullDistance` into one compact array.

use rustc_hash::FxHashSet;

use crate::nir::{
    AccessKinds, Alu, Builtin, Contract, Distances, Lowered, Mode, Modes, Op, PassResult, Properties, Rewrite, Shader,
    Slot, Type, VarId,
};

/// Leaves one array among the inputs and one among the outputs, clip distances first, and records both sizes.
pub fn lower_clip_cull_distance_arrays(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_clip_cull_distance_arrays").needs(Properties::NO_COPIES);
    contract.needs_unlowered(Lowered::of(AccessKinds::LOAD_STORE, Modes::IO)).run(shader, |shader| {
        let mut changed = false;
        if shader.info.input_distances == Distances::default() {
            shader.info.input_distances = merge(shader, Mode::Input);
            changed |= shader.info.input_distances != Distances::default();
        }
        if shader.info.output_distances == Distances::default() {
            shader.info.output_distances = merge(shader, Mode::Output);
            changed |= shader.info.output_distances != Distances::default();
        }
        Ok(changed)
    })
}

fn merge(shader: &mut Shader, mode: Mode) -> Distances {
    let find = |builtin| shader.variables.of_mode(mode).find(|(_, it)| it.builtin == Some(builtin)).map(|(id, _)| id);
    let clip = find(Builtin::ClipDistance);
    let cull = find(Builtin::CullDistance);
    let size = |id: Option<VarId>| {
        let length = id.and_then(|id| shader.types.as_array(shader.variables[id].vertex_type(&shader.types))?.1);
        // Without the array, the stage has no distances of that kind.
        length.map_or(0, |length| length.try_into().unwrap_or(u8::MAX))
    };
    let sizes = Distances { clip: size(clip), cull: size(cull) };
    let Some(id) = clip.or(cull).filter(|_| sizes != Distances::default()) else { return sizes };
    let row = shader.types.array(Type::FLOAT, Some(u32::from(sizes.clip) + u32::from(sizes.cull)));
    let merged = &mut shader.variables[id];
    let vertices = shader.types.as_array(merged.ty).filter(|_| merged.per_vertex);
    merged.ty = vertices.map_or(row, |(_, vertices)| shader.types.array(row, vertices));
    merged.builtin = Some(Builtin::ClipDistance);
    merged.placement.compact = true;
    merged.placement.slot = Some(Slot::Builtin(Builtin::ClipDistance, 0));
    let whole = merged.ty;
    for function in &mut shader.functions {
        let mut culled = FxHashSet::default();
        function.rewrite(|function, value| {
            match function.op(value) {
                Op::DerefVar(old, _) if [clip, cull].contains(&Some(old)) => {
                    if cull == Some(old) {
                        culled.insert(value);
                    }
                    function.set_op(value, Op::DerefVar(id, whole));
                }
                Op::DerefArray(element) if function.deref_variable(value) == Some(id) => {
                    if element != Type::FLOAT {
                        function.set_op(value, Op::DerefArray(row));
                    } else if culled.contains(&function.deref_root(value)) {
                        let operands = [function.operand(value, 1), function.uint(sizes.clip.into())];
                        function.operands_mut(value)[1] = function.alu(Alu::IAdd, &operands);
                    }
                }
                _ => {}
            }
            Rewrite::Keep
        });
    }
    shader.variables.remove_all(cull.filter(|&cull| cull != id));
    if mode == Mode::Output {
        shader.xfb.move_outputs(|slot, component| match slot {
            Slot::Builtin(Builtin::CullDistance, index) => {
                let element = u32::from(index) * 4 + u32::from(component) + u32::from(sizes.clip);
                (Slot::Builtin(Builtin::ClipDistance, 0).advanced(element / 4), (element % 4) as u8)
            }
            _ => (slot, component),
        });
    }
    sizes
}

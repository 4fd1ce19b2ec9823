//! What the last stage before the rasterizer must write for it.

use super::{contract, float_io, store_output, stores_builtin, with_final_value, with_lane};
use crate::nir::lower::load_state;
use crate::nir::{Alu, Builtin, Distances, Io, Op, PassResult, Properties, Rewrite, Shader, Slot, State, StateValue};

fn is(builtin: Builtin) -> impl Fn(Io) -> bool {
    move |io| io.slot.builtin() == Some(builtin)
}

fn distance_io(index: u8) -> Io {
    Io { component: index % 4, ..float_io(Slot::Builtin(Builtin::ClipDistance, index / 4)) }
}

/// Clips by exactly the planes in the mask. If the shader writes `gl_ClipDistance`, the other distances become zero.
/// If not, the distances are those of `gl_ClipVertex`, or else of the position, from each [`State::ClipPlane`].
pub fn lower_clip_planes(shader: &mut Shader, enabled: u8) -> PassResult {
    contract("lower_clip_planes").run(shader, |shader| {
        let distances = shader.info.output_distances;
        let is_enabled = |plane: u8| enabled.unbounded_shr(plane.into()) & 1 != 0;
        if distances != Distances::default() && stores_builtin(shader, Builtin::ClipDistance) {
            let written = shader.info.outputs.clone();
            let unwritten = |io: Io| !written.iter().any(|it| it.slot == io.slot && it.mask() >> io.component & 1 != 0);
            let zeroed = || (0..distances.clip).filter(|&plane| !is_enabled(plane) || unwritten(distance_io(plane)));
            if zeroed().next().is_none() {
                return Ok(false);
            }
            with_final_value(
                shader,
                |_| false,
                |function, _, _| {
                    let zero = function.float(0.0);
                    zeroed().for_each(|plane| store_output(function, distance_io(plane), zero));
                },
            );
            return Ok(true);
        }
        if enabled == 0 {
            return Ok(false);
        }
        let count = 8 - enabled.leading_zeros() as u8;
        let source = if stores_builtin(shader, Builtin::ClipVertex) { Builtin::ClipVertex } else { Builtin::Position };
        with_final_value(shader, is(source), |function, state, vertex| {
            for plane in 0..count {
                let distance = if is_enabled(plane) {
                    let equation = load_state(function, state, StateValue::new(State::ClipPlane, plane, 0));
                    function.alu(Alu::FDot, &[vertex, equation])
                } else {
                    function.float(0.0)
                };
                store_output(function, distance_io(plane), distance);
            }
        });
        shader.info.output_distances = Distances { clip: count, cull: 0 };
        Ok(true)
    })
}

/// Writes the size of [`State::PointSize`] to `gl_PointSize`, unless `keep_own` and the shader writes one itself.
pub fn lower_point_size(shader: &mut Shader, keep_own: bool) -> PassResult {
    contract("lower_point_size").run(shader, |shader| {
        if keep_own && stores_builtin(shader, Builtin::PointSize) {
            return Ok(false);
        }
        shader.functions[0].rewrite(|function, value| match function.op(value) {
            Op::StoreOutput(_, io) if is(Builtin::PointSize)(io) => Rewrite::Remove,
            _ => Rewrite::Keep,
        });
        with_final_value(
            shader,
            |_| false,
            |function, state, _| {
                let point = load_state(function, state, State::PointSize);
                let size = function.lane(point, 0);
                store_output(function, float_io(Slot::Builtin(Builtin::PointSize, 0)), size);
            },
        );
        Ok(true)
    })
}

/// Maps the position's depth from OpenGL's range, -w to w, to the range 0 to w.
pub fn lower_clip_halfz(shader: &mut Shader) -> PassResult {
    contract("lower_clip_halfz").run(shader, |shader| {
        if !stores_builtin(shader, Builtin::Position) {
            return Ok(false);
        }
        // An invariant position must stay so. Until exactness is propagated, any position may be one.
        let main = shader.main();
        let is_exact = !shader.properties.contains(Properties::EXACTNESS_PROPAGATED)
            || main.body().iter().any(|&value| main.is_exact(value));
        with_final_value(shader, is(Builtin::Position), |function, _, position| {
            let (z, w, half) = (function.lane(position, 2), function.lane(position, 3), function.float(0.5));
            let sum = function.alu(Alu::FAdd, &[z, w]);
            let depth = function.alu(Alu::FMul, &[sum, half]);
            function.set_exact(sum, is_exact);
            function.set_exact(depth, is_exact);
            let position = with_lane(function, position, 2, depth);
            store_output(function, float_io(Slot::Builtin(Builtin::Position, 0)), position);
        });
        Ok(true)
    })
}

//! Window coordinates. A driver counts y along the framebuffer's rows; OpenGL may count it the other way.

use super::with_lane;
use crate::nir::lower::load_state;
use crate::nir::{
    AccessKinds, Alu, Axis, Builtin, Contract, Function, InterpolateAt, Lowered, Modes, Op, PassResult, Properties,
    Rewrite, Shader, State, Value,
};

/// Runs a pass that would be wrong a second time, unless the shader has its `mark`.
fn once(
    name: &'static str,
    mark: Properties,
    shader: &mut Shader,
    pass: impl FnOnce(&mut Shader) -> bool,
) -> PassResult {
    Contract::new(name)
        .needs(Properties::INLINED)
        .needs_lowered(Lowered::of(AccessKinds::LOAD_STORE, Modes::SYSTEM_VALUE))
        .sets(mark)
        .run(shader, |shader| Ok(!shader.properties.contains(mark) && pass(shader)))
}

fn add_to_xy(function: &mut Function, coordinate: Value, step: Value) -> Value {
    let xy = function.truncate(coordinate, 2);
    let xy = function.alu(Alu::FAdd, &[xy, step]);
    function.vector_from(4, |function, lane| function.lane(if lane < 2 { xy } else { coordinate }, lane))
}

/// For a driver whose `gl_FragCoord` is a pixel's corner: adds 0.5, or the sample's position if `per_sample`.
pub fn lower_wpos_center(shader: &mut Shader, per_sample: bool) -> PassResult {
    once("lower_wpos_center", Properties::WPOS_CENTERED, shader, |shader| {
        shader.functions[0].rewrite(|function, value| {
            if function.op(value) != Op::SystemValue(Builtin::FragCoord) {
                return Rewrite::Keep;
            }
            let (corner, vec2) = (function.emit_copy_of(value), function.ty(value).with_lanes(2));
            let step = if per_sample {
                function.emit(Op::SystemValue(Builtin::SamplePosition), vec2, &[])
            } else {
                function.float_of(vec2, 0.5)
            };
            Rewrite::Replace(add_to_xy(function, corner, step))
        })
    })
}

/// Turns rows into the shader's y by [`State::WindowTransform`], wherever y shows, and applies its pixel centre.
pub fn lower_wpos_ytransform(shader: &mut Shader) -> PassResult {
    once("lower_wpos_ytransform", Properties::WPOS_TRANSFORMED, shader, |shader| {
        let Shader { functions, state, layout, .. } = shader;
        let mut transform = |function: &mut Function, lane: u8| {
            let transform = load_state(function, state, State::WindowTransform);
            function.lane(transform, lane)
        };
        functions[0].rewrite(|function, value| match function.op(value) {
            Op::SystemValue(Builtin::FragCoord) => {
                let first = if layout.origin_upper_left { 2 } else { 0 };
                let row = function.emit_copy_of(value);
                let operands = [function.lane(row, 1), transform(function, first), transform(function, first + 1)];
                let y = function.alu(Alu::FFma, &operands);
                let coordinate = with_lane(function, row, 1, y);
                // After the flip, so that the bias does not depend on whether there is one.
                let bias = function.float_of(function.ty(value).with_lanes(2), -0.5);
                Rewrite::Replace(if layout.pixel_center_integer {
                    add_to_xy(function, coordinate, bias)
                } else {
                    coordinate
                })
            }
            // Both run from 0 to 1, but a point's coordinate starts at the top.
            Op::SystemValue(builtin @ (Builtin::SamplePosition | Builtin::PointCoord)) => {
                let (position, half) = (function.emit_copy_of(value), function.float(0.5));
                let y = function.lane(position, 1);
                let from_centre = function.alu(Alu::FSub, &[y, half]);
                let scale = transform(function, if builtin == Builtin::PointCoord { 2 } else { 0 });
                let y = function.alu(Alu::FFma, &[from_centre, scale, half]);
                Rewrite::Replace(with_lane(function, position, 1, y))
            }
            Op::Derivative(Axis::Y, _) => {
                let (derivative, scale) = (function.emit_copy_of(value), transform(function, 0));
                let scale = function.splat(scale, function.ty(value).lanes);
                Rewrite::Replace(function.alu(Alu::FMul, &[derivative, scale]))
            }
            Op::Interpolate(InterpolateAt::Offset) | Op::InterpolateInput(InterpolateAt::Offset, _) => {
                let offset = function.operand(value, 1);
                let operands = [function.lane(offset, 1), transform(function, 0)];
                let y = function.alu(Alu::FMul, &operands);
                let offset = with_lane(function, offset, 1, y);
                function.operands_mut(value)[1] = offset;
                Rewrite::Keep
            }
            _ => Rewrite::Keep,
        })
    })
}

//! Where a stage's inputs come from, and how they are interpolated.

use super::{contract, default_vec4};
use crate::Stage;
use crate::nir::{
    Alu, Builtin, Function, Interpolation, Io, Kind, Op, PassResult, Rewrite, Shader, Slot, SlotUse, Value, ValueType,
};

fn input(function: &Function, value: Value) -> Option<Io> {
    match function.op(value) {
        Op::LoadInput(io) | Op::InterpolateInput(_, io) => Some(io),
        _ => None,
    }
}

fn set_input(function: &mut Function, value: Value, io: Io) {
    let op = if let Op::InterpolateInput(at, _) = function.op(value) {
        Op::InterpolateInput(at, io)
    } else {
        Op::LoadInput(io)
    };
    function.set_op(value, op);
}

/// Gives each fragment input the place that `change` returns.
pub(super) fn change_inputs(name: &'static str, shader: &mut Shader, change: impl Fn(Io) -> Option<Io>) -> PassResult {
    contract(name).run(shader, |shader| {
        let (fragment, mut changed) = (shader.stage == Stage::Fragment, false);
        shader.functions[0].rewrite(|function, value| {
            if let Some(io) = input(function, value).filter(|_| fragment).and_then(&change) {
                set_input(function, value, io);
                changed = true;
            }
            Rewrite::Keep
        });
        Ok(changed)
    })
}

/// Makes the colours that state no interpolation flat, as `glShadeModel(GL_FLAT)` does.
pub fn lower_flatshade(shader: &mut Shader) -> PassResult {
    change_inputs("lower_flatshade", shader, |io| {
        use Builtin::*;
        let color = matches!(io.slot.builtin()?, FrontColor | FrontSecondaryColor | BackColor | BackSecondaryColor);
        (color && io.interpolation.is_none()).then_some(Io { interpolation: Some(Interpolation::Flat), ..io })
    })
}

/// Makes the fragments of back faces read the back colours.
pub fn lower_two_sided_color(shader: &mut Shader) -> PassResult {
    contract("lower_two_sided_color").run(shader, |shader| {
        let fragment = shader.stage == Stage::Fragment;
        Ok(shader.functions[0].rewrite(|function, value| {
            let Some(io) = input(function, value).filter(|_| fragment) else { return Rewrite::Keep };
            let other = match io.slot.builtin() {
                Some(Builtin::FrontColor) => Builtin::BackColor,
                Some(Builtin::FrontSecondaryColor) => Builtin::BackSecondaryColor,
                _ => return Rewrite::Keep,
            };
            let (front, back) = (function.emit_copy_of(value), function.emit_copy_of(value));
            set_input(function, back, Io { slot: Slot::Builtin(other, 0), ..io });
            let facing = function.emit(Op::SystemValue(Builtin::FrontFacing), ValueType::BOOL, &[]);
            Rewrite::Replace(function.select(facing, front, back))
        }))
    })
}

/// Gives the components that the previous stage does not write the value (0, 0, 0, 1).
pub fn lower_unwritten_inputs(shader: &mut Shader, written: &[SlotUse]) -> PassResult {
    contract("lower_unwritten_inputs").run(shader, |shader| {
        Ok(shader.functions[0].rewrite(|function, value| {
            let direct = |io: &Io| io.slots == 1 && io.slot.builtin() != Some(Builtin::PrimitiveID);
            let Some(io) = input(function, value).filter(direct) else { return Rewrite::Keep };
            let mask = written.iter().filter(|it| it.slot == io.slot).fold(0, |mask, it| mask | it.mask());
            let ty = function.ty(value);
            let component = |lane: u8| io.component + lane * if io.scalar.is_64_bit() { 2 } else { 1 };
            let is_written = |lane: u8| mask >> component(lane) & 1 != 0;
            if (0..ty.lanes).all(is_written) {
                return Rewrite::Keep;
            }
            Rewrite::Replace(function.vector_from(ty.lanes, |function, lane| {
                if is_written(lane) {
                    let copy = function.emit_copy_of(value);
                    set_input(function, copy, Io { component: component(lane), ..io });
                    function.set_type(copy, ty.with_lanes(1));
                    copy
                } else if ty.kind == Kind::Float32 && io.slot.builtin() != Some(Builtin::ClipDistance) {
                    let default = default_vec4(function);
                    function.lane(default, component(lane))
                } else {
                    function.integer_of(ty.with_lanes(1), 0)
                }
            }))
        }))
    })
}

/// Makes `gl_BaseVertex` 0, as it is in a draw without indices.
pub fn lower_base_vertex(shader: &mut Shader) -> PassResult {
    contract("lower_base_vertex").run(shader, |shader| {
        Ok(shader.functions[0].rewrite(|function, value| match function.op(value) {
            Op::SystemValue(Builtin::BaseVertex) => Rewrite::Replace(function.uint(0)),
            _ => Rewrite::Keep,
        }))
    })
}

/// Makes a fragment's `gl_PrimitiveID` count the quads that were drawn as two triangles each.
pub fn lower_quad_primitive_id(shader: &mut Shader) -> PassResult {
    replace_primitive_id("lower_quad_primitive_id", shader, |function, triangle| {
        let one = function.uint(1);
        function.alu(Alu::UShr, &[triangle, one])
    })
}

/// Makes a fragment's `gl_PrimitiveID` 0, as all the triangles are of one polygon.
pub fn lower_polygon_primitive_id(shader: &mut Shader) -> PassResult {
    replace_primitive_id("lower_polygon_primitive_id", shader, |function, _| function.uint(0))
}

fn replace_primitive_id(
    name: &'static str,
    shader: &mut Shader,
    replacement: impl Fn(&mut Function, Value) -> Value,
) -> PassResult {
    contract(name).run(shader, |shader| {
        if shader.stage != Stage::Fragment {
            return Ok(false);
        }
        Ok(shader.functions[0].rewrite(|function, value| match input(function, value) {
            Some(io) if io.slot.builtin() == Some(Builtin::PrimitiveID) && function.ty(value) == ValueType::INT => {
                let triangle = function.emit_copy_of(value);
                Rewrite::Replace(replacement(function, triangle))
            }
            _ => Rewrite::Keep,
        }))
    })
}

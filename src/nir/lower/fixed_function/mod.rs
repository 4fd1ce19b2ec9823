//! Passes that build OpenGL's fixed-function state into a shader. They work on lowered IO, so that a variant can
//! start from a finalized stage, and leave temporaries for the optimiser and the summary for `gather_info`.

mod blend;
mod color;
mod draw_pixels;
mod feedback;
mod inputs;
mod samples;
mod tex;
mod vertex;
mod window;

pub use blend::lower_blend_equation;
pub use color::{Comparison, lower_alpha_test, lower_clamp_color_outputs, lower_fragcolor};
#[cfg(feature = "spirv")]
pub use draw_pixels::PIXEL_SAMPLERS;
pub use draw_pixels::{DrawPixels, lower_drawpixels};
pub use feedback::{lower_captured_builtins, lower_unwritten_captures};
pub use inputs::{
    lower_base_vertex, lower_flatshade, lower_polygon_primitive_id, lower_quad_primitive_id, lower_two_sided_color,
    lower_unwritten_inputs,
};
pub use samples::{lower_sample_shading, lower_single_sampled};
pub use tex::{DepthMode, TexOptions, lower_tex};
pub use vertex::{lower_clip_halfz, lower_clip_planes, lower_point_size};
pub use window::{lower_wpos_center, lower_wpos_ytransform};

use crate::Stage;
use crate::nir::{
    AccessKinds, Builtin, Contract, Function, Io, Kind, LocalId, Lowered, Modes, Op, Properties, Rewrite, Sampling,
    Scalar, Shader, Slot, StateValue, Type, Value, ValueType,
};

pub(crate) const VEC4: ValueType = ValueType::new(Kind::Float32, 4);

fn contract(name: &'static str) -> Contract {
    let [io, locals] = [Modes::IO, Modes::LOCAL].map(|modes| Lowered::of(AccessKinds::LOAD_STORE, modes));
    Contract::new(name).needs(Properties::INLINED).needs_lowered(io).needs_unlowered(locals)
}

/// The floats of a slot, from its first component.
pub(crate) fn float_io(slot: Slot) -> Io {
    Io {
        slot,
        slots: 1,
        component: 0,
        scalar: Scalar::Float,
        interpolation: None,
        sampling: Sampling::Center,
        index: 0,
    }
}

/// Reads the first slot of a built-in input.
pub(crate) fn load_builtin(function: &mut Function, builtin: Builtin, ty: ValueType) -> Value {
    let zero = function.uint(0);
    function.emit(Op::LoadInput(float_io(Slot::Builtin(builtin, 0))), ty, &[zero])
}

/// Writes all lanes of a value to an output that is not per-vertex.
pub(crate) fn store_output(function: &mut Function, io: Io, value: Value) {
    let zero = function.uint(0);
    function.emit_void(Op::StoreOutput(function.ty(value).full_mask(), io), &[value, zero]);
}

/// `count` lanes of a vec4, from `first`.
fn lanes_from(function: &mut Function, vector: Value, first: u8, count: u8) -> Value {
    function.swizzle(vector, &[0, 1, 2, 3][first.into()..][..count.into()])
}

fn with_lane(function: &mut Function, vector: Value, replaced: u8, scalar: Value) -> Value {
    let lanes = function.ty(vector).lanes;
    function.vector_from(lanes, |function, lane| if lane == replaced { scalar } else { function.lane(vector, lane) })
}

/// OpenGL's value of an attribute that nothing sets.
fn default_vec4(function: &mut Function) -> Value {
    function.vector_from(4, |function, lane| function.float(if lane == 3 { 1.0 } else { 0.0 }))
}

fn stores(shader: &Shader, wanted: impl Fn(Io) -> bool) -> bool {
    let main = shader.main();
    main.body().iter().any(|&value| matches!(main.op(value), Op::StoreOutput(_, io) if wanted(io)))
}

fn stores_builtin(shader: &Shader, builtin: Builtin) -> bool {
    stores(shader, |io| io.slot.builtin() == Some(builtin))
}

/// Runs `finish` wherever the outputs take effect, which is before each emit or else at the end, with the last
/// floats that were stored in the `watched` slot.
pub(crate) fn with_final_value(
    shader: &mut Shader,
    watched: impl Fn(Io) -> bool,
    mut finish: impl FnMut(&mut Function, &mut Vec<StateValue>, Value),
) {
    let Shader { functions, state, stage, .. } = shader;
    let main = &mut functions[0];
    let shadow = main.add_local("", Type::VEC4);
    let body = std::mem::take(&mut main.body);
    let (deref, initial) = (main.deref_local(shadow), default_vec4(main));
    main.store(deref, initial);
    main.body.extend(body);
    let mut finish = |function: &mut Function| {
        let deref = function.deref_local(shadow);
        let value = function.load(deref);
        finish(function, state, value);
    };
    main.rewrite(|function, value| {
        match function.op(value) {
            Op::StoreOutput(mask, io) if io.scalar == Scalar::Float && watched(io) => {
                store_lanes(function, shadow, function.operand(value, 0), io.component, mask);
            }
            Op::EmitVertex(0) => finish(function),
            _ => {}
        }
        Rewrite::Keep
    });
    if *stage != Stage::Geometry {
        finish(main);
    }
}

fn store_lanes(function: &mut Function, local: LocalId, value: Value, first: u8, mask: u8) {
    let last = function.ty(value).lanes - 1;
    let spread = function.swizzle(value, &[0, 1, 2, 3].map(|lane: u8| lane.saturating_sub(first).min(last)));
    let deref = function.deref_local(local);
    function.emit_void(Op::Store(mask << first), &[deref, spread]);
}

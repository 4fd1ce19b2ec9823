//! Queries of the objects' own state.

use super::entry_points::entry_points;
use super::legacy::ports;
use super::resources::List;
use crate::Stage;
use crate::capi::availability::{known, stage};
use crate::capi::enums;
use crate::capi::pointers::{Out, text_size};
use crate::linker::{FeedbackMode, Interface};
use crate::nir::{Primitive, Spacing, StageLayout, Winding};
use crate::st::GlError::{InvalidEnum, InvalidOperation};
use crate::st::{Context, GlResult};

fn primitive(primitive: Option<Primitive>) -> u32 {
    primitive.map_or(0, |primitive| match primitive {
        Primitive::Points => 0x0,
        Primitive::Lines => 0x1,
        Primitive::LineStrip => 0x3,
        Primitive::Triangles => 0x4,
        Primitive::TriangleStrip => 0x5,
        Primitive::Quads => 0x7,
        Primitive::LinesAdjacency => 0xA,
        Primitive::TrianglesAdjacency => 0xC,
        Primitive::Isolines => 0x8E7A,
    })
}

/// A part of a stage's layout. The program must be linked and have the stage.
fn layout_value(gl: &Context, program: u32, name: u32) -> GlResult<Vec<u32>> {
    let of =
        |stage| -> GlResult<StageLayout> { gl.executable(program)?.layout(stage).copied().ok_or(InvalidOperation) };
    let value = match name {
        // Drivers answer zeros for a size that is variable.
        enums::COMPUTE_WORK_GROUP_SIZE => return Ok(of(Stage::Compute)?.local_size.unwrap_or([0; 3]).into()),
        enums::GEOMETRY_VERTICES_OUT => of(Stage::Geometry)?.vertices.unwrap_or(0),
        enums::GEOMETRY_INPUT_TYPE => primitive(of(Stage::Geometry)?.input),
        enums::GEOMETRY_OUTPUT_TYPE => primitive(of(Stage::Geometry)?.output),
        enums::GEOMETRY_SHADER_INVOCATIONS => of(Stage::Geometry)?.invocations.unwrap_or(1),
        enums::TESS_CONTROL_OUTPUT_VERTICES => of(Stage::TessControl)?.vertices.unwrap_or(0),
        enums::TESS_GEN_MODE => primitive(of(Stage::TessEvaluation)?.input),
        enums::TESS_GEN_POINT_MODE => of(Stage::TessEvaluation)?.point_mode.into(),
        enums::TESS_GEN_VERTEX_ORDER => match of(Stage::TessEvaluation)?.winding {
            Some(Winding::Cw) => enums::CW,
            Some(Winding::Ccw) | None => enums::CCW,
        },
        enums::TESS_GEN_SPACING => match of(Stage::TessEvaluation)?.spacing.unwrap_or(Spacing::Equal) {
            Spacing::Equal => 0x0202,
            Spacing::FractionalOdd => 0x8E7B,
            Spacing::FractionalEven => 0x8E7C,
        },
        _ => return Err(InvalidEnum),
    };
    Ok(vec![value])
}

pub(super) fn program_values(gl: &Context, program: u32, name: u32) -> GlResult<Vec<i32>> {
    let (object, list) = (gl.program(program)?, |interface| List::of(gl, program, interface));
    let attributes = || ports(gl, program, Interface::ProgramInput, Stage::Vertex);
    let value = match known(gl, name)? {
        enums::COMPLETION_STATUS => object.is_complete().into(),
        enums::DELETE_STATUS => object.is_delete_pending().into(),
        enums::LINK_STATUS => object.is_linked().into(),
        enums::VALIDATE_STATUS => object.is_validated().into(),
        enums::INFO_LOG_LENGTH => text_size(object.info_log()),
        enums::ATTACHED_SHADERS => object.attached_shaders().len() as i32,
        enums::PROGRAM_SEPARABLE => object.executable().is_some_and(|it| it.is_separable()).into(),
        enums::PROGRAM_BINARY_RETRIEVABLE_HINT => object.is_retrievable().into(),
        enums::PROGRAM_BINARY_LENGTH => gl.program_binary(program).map_or(0, |binary| binary.len() as i32),
        enums::ACTIVE_ATTRIBUTES => attributes()?.count(),
        enums::ACTIVE_ATTRIBUTE_MAX_LENGTH => attributes()?.max_name_length(),
        enums::ACTIVE_UNIFORMS => list(Interface::Uniform)?.count(),
        enums::ACTIVE_UNIFORM_MAX_LENGTH => list(Interface::Uniform)?.max_name_length(),
        enums::ACTIVE_UNIFORM_BLOCKS => list(Interface::UniformBlock)?.count(),
        enums::ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH => list(Interface::UniformBlock)?.max_name_length(),
        enums::ACTIVE_ATOMIC_COUNTER_BUFFERS => list(Interface::AtomicCounterBuffer)?.count(),
        enums::TRANSFORM_FEEDBACK_VARYINGS => list(Interface::TransformFeedbackVarying)?.count(),
        enums::TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH => list(Interface::TransformFeedbackVarying)?.max_name_length(),
        enums::TRANSFORM_FEEDBACK_BUFFER_MODE => match object.feedback_mode() {
            FeedbackMode::Interleaved => enums::INTERLEAVED_ATTRIBS as i32,
            FeedbackMode::Separate => enums::SEPARATE_ATTRIBS as i32,
        },
        _ => return Ok(layout_value(gl, program, name)?.into_iter().map(|value| value as i32).collect()),
    };
    Ok(vec![value])
}

pub(super) fn shader_value(gl: &Context, shader: u32, name: u32) -> GlResult<i32> {
    let shader = gl.shader(shader)?;
    Ok(match known(gl, name)? {
        enums::SHADER_TYPE => enums::SHADER_TYPES[shader.stage() as usize] as i32,
        enums::DELETE_STATUS => shader.is_delete_pending().into(),
        enums::COMPILE_STATUS => shader.is_compiled().into(),
        enums::COMPLETION_STATUS => shader.is_complete().into(),
        enums::INFO_LOG_LENGTH => text_size(&shader.info_log()),
        enums::SHADER_SOURCE_LENGTH => shader.source_bytes().map_or(0, |source| source.len() as i32 + 1),
        enums::SPIR_V_BINARY => 0,
        _ => return Err(InvalidEnum),
    })
}

entry_points! {
    glGetShaderiv(gl, shader: u32, name: u32, value: Out<i32>) {
        shader_value(gl, shader, name).map(|found| value.write(found))
    }
    glGetProgramiv(gl, program: u32, name: u32, values: Out<i32>) {
        program_values(gl, program, name).map(|found| _ = values.write_all(found))
    }
    glGetProgramPipelineiv[PIPELINES](gl, pipeline: u32, name: u32, value: Out<i32>) {
        let stage = stage(gl, name);
        let pipeline = gl.pipeline(pipeline)?;
        value.write(match name {
            enums::ACTIVE_PROGRAM => pipeline.active_program() as i32,
            enums::VALIDATE_STATUS => pipeline.is_validated().into(),
            enums::INFO_LOG_LENGTH => text_size(pipeline.info_log()),
            _ => pipeline.stage_program(stage?) as i32,
        });
        Ok(())
    }
}

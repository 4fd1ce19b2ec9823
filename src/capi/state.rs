//! Queries of the objects' own state, and of the context's.

use std::ffi::{CString, c_char, c_void};

use super::current::with_handle;
use super::entry_points::entry_points;
use super::enums::{self, stage};
use super::legacy::ports;
use super::pointers::{Out, text_size};
use super::resources::List;
use crate::Stage;
use crate::linker::{FeedbackMode, Interface};
use crate::nir::{Primitive, Spacing, StageLayout, Winding};
use crate::st::GlError::{InvalidEnum, InvalidOperation, InvalidValue};
use crate::st::{Context, GlResult, PROGRAM_BINARY_FORMAT, require};
use crate::target::{Api, Extension, Limit, Target};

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
    let of = |stage| -> GlResult<StageLayout> {
        Ok(gl.executable(program)?.linked().stage(stage).ok_or(InvalidOperation)?.shader.layout)
    };
    let value = match name {
        enums::COMPUTE_WORK_GROUP_SIZE => return Ok(of(Stage::Compute)?.local_size.unwrap_or([1; 3]).into()),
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

fn program_values(gl: &Context, program: u32, name: u32) -> GlResult<Vec<i32>> {
    let (object, list) = (gl.program(program)?, |interface| List::of(gl, program, interface));
    let attributes = || ports(gl, program, Interface::ProgramInput, Stage::Vertex);
    let value = match name {
        enums::DELETE_STATUS => object.is_delete_pending().into(),
        enums::LINK_STATUS => object.is_linked().into(),
        enums::VALIDATE_STATUS => object.is_validated().into(),
        enums::INFO_LOG_LENGTH => text_size(object.info_log()),
        enums::ATTACHED_SHADERS => object.attached_shaders().len() as i32,
        enums::PROGRAM_SEPARABLE => object.executable().is_some_and(|it| it.linked().separable).into(),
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
        enums::TRANSFORM_FEEDBACK_BUFFER_MODE => match object.options().feedback_mode {
            FeedbackMode::Interleaved => enums::INTERLEAVED_ATTRIBS as i32,
            FeedbackMode::Separate => enums::SEPARATE_ATTRIBS as i32,
        },
        _ => return Ok(layout_value(gl, program, name)?.into_iter().map(|value| value as i32).collect()),
    };
    Ok(vec![value])
}

fn extensions(target: &Target) -> impl Iterator<Item = &'static str> {
    let of_api = |extension: &&Extension| {
        target.versions().any(|version| version.es == (target.api() == Api::Es) && extension.exists_in(version))
    };
    Extension::ALL.iter().filter(|&&extension| target.supports(extension)).filter(of_api).map(|it| it.name())
}

/// The limits of an enumerant: three for one that has an index, and two for one that has two names.
fn limits(gl: &Context, name: u32) -> impl Iterator<Item = (Limit, i32)> {
    Limit::ALL.iter().filter(move |limit| limit.gl_enum() == name).map(|&limit| (limit, gl.target().limit(limit)))
}

fn is_indexed(limit: Limit) -> bool {
    limit.name().ends_with("_X")
}

fn string(target: &Target, name: u32) -> GlResult<String> {
    let es = target.api() == Api::Es;
    let language = target.versions().filter(|version| version.es == es).last().map_or(0, |version| version.number);
    let api = match language {
        100 | 110 => 200,
        120 => 210,
        130..=150 => 170 + language,
        _ => language,
    };
    Ok(match name {
        enums::VENDOR | enums::RENDERER => "glslink".into(),
        enums::VERSION => format!(
            "{}{}.{} glslink {}",
            if es { "OpenGL ES " } else { "" },
            api / 100,
            api / 10 % 10,
            env!("CARGO_PKG_VERSION")
        ),
        enums::SHADING_LANGUAGE_VERSION => {
            format!("{}{}.{:02}", if es { "OpenGL ES GLSL ES " } else { "" }, language / 100, language % 100)
        }
        enums::EXTENSIONS if target.api() != Api::Core => extensions(target).collect::<Vec<_>>().join(" "),
        _ => return Err(InvalidEnum),
    })
}

/// Returns a string that lives as long as the context.
fn lasting(text: impl FnOnce(&Target) -> GlResult<String>) -> *const c_char {
    let pointer = with_handle(|handle| {
        let text = CString::new(text(handle.context.target())?).map_err(|_| InvalidValue)?;
        let known = handle.strings.iter().position(|known| *known == text).unwrap_or_else(|| {
            handle.strings.push(text);
            handle.strings.len() - 1
        });
        Ok(handle.strings[known].as_ptr())
    });
    pointer.unwrap_or(std::ptr::null())
}

extern "system" fn get_string(name: u32) -> *const c_char {
    lasting(|target| string(target, name))
}

extern "system" fn get_string_at(name: u32, index: u32) -> *const c_char {
    lasting(|target| {
        require(name == enums::EXTENSIONS, InvalidEnum)?;
        extensions(target).nth(index as usize).map(String::from).ok_or(InvalidValue)
    })
}

extern "system" fn get_error() -> u32 {
    with_handle(|handle| Ok(handle.error.take())).flatten().map_or(0, |error| error as u32)
}

/// The entry points that need more of the handle than its context.
pub(super) fn of_handle(name: &str) -> Option<*const c_void> {
    match name {
        "glGetString" => Some(get_string as _),
        "glGetStringi" => Some(get_string_at as _),
        "glGetError" => Some(get_error as _),
        _ => None,
    }
}

entry_points! {
    glGetShaderiv(gl, shader: u32, name: u32, value: Out<i32>) {
        let shader = gl.shader(shader)?;
        value.write(match name {
            enums::SHADER_TYPE => enums::SHADER_TYPES[shader.stage() as usize] as i32,
            enums::DELETE_STATUS => shader.is_delete_pending().into(),
            enums::COMPILE_STATUS => shader.is_compiled().into(),
            enums::INFO_LOG_LENGTH => text_size(&shader.info_log()),
            enums::SHADER_SOURCE_LENGTH => shader.source().map_or(0, |source| source.len() as i32 + 1),
            enums::SPIR_V_BINARY => 0,
            _ => return Err(InvalidEnum),
        });
        Ok(())
    }
    glGetProgramiv(gl, program: u32, name: u32, values: Out<i32>) {
        program_values(gl, program, name).map(|found| _ = values.write_all(found))
    }
    glGetProgramPipelineiv(gl, pipeline: u32, name: u32, value: Out<i32>) {
        let pipeline = gl.pipeline(pipeline)?;
        value.write(match name {
            enums::ACTIVE_PROGRAM => pipeline.active_program() as i32,
            enums::VALIDATE_STATUS => pipeline.is_validated().into(),
            enums::INFO_LOG_LENGTH => text_size(pipeline.info_log()),
            _ => pipeline.stage_program(stage(name)?) as i32,
        });
        Ok(())
    }
    // Every precision is computed in 32 bits.
    glGetShaderPrecisionFormat(_, kind: u32, precision: u32, range: Out<i32>, bits: Out<i32>) {
        require(matches!(stage(kind)?, Stage::Vertex | Stage::Fragment), InvalidEnum)?;
        let (exponents, fraction) = match precision {
            enums::LOW_FLOAT..=enums::HIGH_FLOAT => ([127, 127], 23),
            enums::LOW_INT..=enums::HIGH_INT => ([31, 30], 0),
            _ => return Err(InvalidEnum),
        };
        range.write_all(exponents);
        bits.write(fraction);
        Ok(())
    }
    glGetIntegerv(gl, name: u32, value: Out<i32>) {
        value.write(match name {
            enums::CURRENT_PROGRAM => gl.current_program() as i32,
            enums::PROGRAM_PIPELINE_BINDING => gl.current_pipeline() as i32,
            enums::NUM_EXTENSIONS => extensions(gl.target()).count() as i32,
            enums::SHADER_COMPILER | enums::NUM_PROGRAM_BINARY_FORMATS => 1,
            enums::PROGRAM_BINARY_FORMATS => PROGRAM_BINARY_FORMAT as i32,
            enums::NUM_SHADER_BINARY_FORMATS => 0,
            enums::SHADER_BINARY_FORMATS => return Ok(()),
            _ => limits(gl, name).next().filter(|&(limit, _)| !is_indexed(limit)).ok_or(InvalidEnum)?.1,
        });
        Ok(())
    }
    glGetIntegeri_v(gl, name: u32, index: u32, value: Out<i32>) {
        require(limits(gl, name).any(|(limit, _)| is_indexed(limit)), InvalidEnum)?;
        limits(gl, name).nth(index as usize).map(|(_, found)| value.write(found)).ok_or(InvalidValue)
    }
}

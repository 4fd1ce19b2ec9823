//! Entry points that make, change and delete shaders, programs and pipelines.

use super::entry_points::entry_points;
use crate::Stage;
use crate::capi::availability::{known, stage};
use crate::capi::enums;
use crate::capi::pointers::{In, Out, Text, size, strings, write_text};
use crate::linker::FeedbackMode;
use crate::st::GlError::{InvalidEnum, InvalidOperation, InvalidValue};
use crate::st::{Context, GlResult, PROGRAM_BINARY_FORMAT, features, require};

/// The strings of a shader's source.
fn source<'a>(count: i32, texts: &'a In<Text>, lengths: Option<&In<i32>>) -> GlResult<Vec<&'a [u8]>> {
    strings(texts.slice(size(count)?)?, lengths).map_err(|_| InvalidOperation)
}

fn stages(gl: &Context, bits: u32) -> GlResult<Vec<Stage>> {
    let bit = |stage: Stage| enums::SHADER_BITS[stage as usize];
    let offered = || Stage::ALL.iter().copied().filter(|&stage| gl.has_stage(stage));
    require(bits == u32::MAX || bits & !offered().map(bit).sum::<u32>() == 0, InvalidValue)?;
    Ok(offered().filter(|&stage| bits & bit(stage) != 0).collect())
}

pub(super) fn write_attached(
    gl: &Context,
    program: u32,
    capacity: i32,
    count: &Out<i32>,
    shaders: &Out<u32>,
) -> GlResult {
    let capacity = size(capacity)?;
    let attached = gl.program(program)?.attached_shaders();
    shaders.write_all(attached.iter().copied().take(capacity));
    count.write(attached.len().min(capacity) as i32);
    Ok(())
}

entry_points! {
    glCreateShader(gl, kind: u32) -> u32 = 0 { Ok(gl.create_shader(stage(gl, kind)?)) }
    glDeleteShader(gl, shader: u32) { gl.delete_shader(shader) }
    glIsShader(gl, shader: u32) -> u8 = 0 { Ok(gl.shader(shader).is_ok().into()) }
    glShaderSource(gl, shader: u32, count: i32, texts: In<Text>, lengths: In<i32>) {
        gl.shader(shader)?;
        gl.shader_source_strings(shader, &source(count, &texts, Some(&lengths))?)
    }
    glCompileShader(gl, shader: u32) { gl.compile_shader(shader) }
    glMaxShaderCompilerThreadsKHR[GENEROUS_ONLY](gl, count: u32) {
        gl.set_compiler_threads(count);
        Ok(())
    }
    glReleaseShaderCompiler[FROM_ES2](_) { Ok(()) }
    // No binary format of shaders is offered, so no shader can hold SPIR-V to specialise.
    glShaderBinary[FROM_ES2](_, count: i32, _shaders: In<u32>, _format: u32, _binary: In<u8>, length: i32) {
        size(count).and(size(length)).and(Err(InvalidEnum))
    }
    glSpecializeShader[SPIR_V](gl, shader: u32, _entry: Text, _count: u32, _indices: In<u32>, _values: In<u32>) {
        gl.shader(shader).and(Err(InvalidOperation))
    }
    glGetShaderSource(gl, shader: u32, capacity: i32, length: Out<i32>, text: Out<u8>) {
        write_text(gl.shader(shader)?.source_bytes().unwrap_or_default(), capacity, &length, &text)
    }
    glGetShaderInfoLog(gl, shader: u32, capacity: i32, length: Out<i32>, text: Out<u8>) {
        write_text(gl.shader(shader)?.info_log(), capacity, &length, &text)
    }

    glCreateProgram(gl) -> u32 = 0 { Ok(gl.create_program()) }
    glCreateShaderProgramv[PIPELINES](gl, kind: u32, count: i32, texts: In<Text>) -> u32 = 0 {
        Ok(gl.create_shader_program_from_strings(stage(gl, kind)?, &source(count, &texts, None)?))
    }
    glDeleteProgram(gl, program: u32) { gl.delete_program(program) }
    glIsProgram(gl, program: u32) -> u8 = 0 { Ok(gl.program(program).is_ok().into()) }
    glAttachShader(gl, program: u32, shader: u32) { gl.attach_shader(program, shader) }
    glDetachShader(gl, program: u32, shader: u32) { gl.detach_shader(program, shader) }
    glGetAttachedShaders(gl, program: u32, capacity: i32, count: Out<i32>, shaders: Out<u32>) {
        write_attached(gl, program, capacity, &count, &shaders)
    }
    glBindAttribLocation(gl, program: u32, location: u32, name: Text) {
        gl.bind_attribute(program, &name.read()?, location)
    }
    glBindFragDataLocation[COLOUR_BINDINGS](gl, program: u32, location: u32, name: Text) {
        gl.bind_frag_data(program, &name.read()?, location, 0)
    }
    glBindFragDataLocationIndexed[DUAL_SOURCE](gl, program: u32, location: u32, index: u32, name: Text) {
        gl.bind_frag_data(program, &name.read()?, location, index)
    }
    glTransformFeedbackVaryings[VERSION_3](gl, program: u32, count: i32, names: In<Text>, mode: u32) {
        let mode = match mode {
            enums::INTERLEAVED_ATTRIBS => FeedbackMode::Interleaved,
            enums::SEPARATE_ATTRIBS => FeedbackMode::Separate,
            _ => return Err(InvalidEnum),
        };
        let names = names.slice(size(count)?)?.iter().map(|name| name.read().map(String::from));
        gl.set_feedback_varyings(program, names.collect::<GlResult<_>>()?, mode)
    }
    glProgramParameteri(gl, program: u32, name: u32, value: i32) {
        require(gl.has(features::BINARIES) || gl.has(features::PIPELINES), InvalidOperation)?;
        gl.program(program)?;
        let flag = require(matches!(value, 0 | 1), InvalidValue).map(|()| value == 1);
        match known(gl, name)? {
            enums::PROGRAM_SEPARABLE => gl.set_separable(program, flag?),
            enums::PROGRAM_BINARY_RETRIEVABLE_HINT => gl.set_retrievable(program, flag?),
            _ => Err(InvalidEnum),
        }
    }
    glLinkProgram(gl, program: u32) { gl.link_program(program) }
    glValidateProgram(gl, program: u32) { gl.validate_program(program) }
    glUseProgram(gl, program: u32) { gl.use_program(program) }
    glGetProgramInfoLog(gl, program: u32, capacity: i32, length: Out<i32>, text: Out<u8>) {
        write_text(gl.program(program)?.info_log(), capacity, &length, &text)
    }
    glGetProgramBinary[BINARIES](gl, program: u32, capacity: i32, length: Out<i32>, format: Out<u32>, binary: Out<u8>) {
        let capacity = size(capacity)?;
        length.write(0);
        let bytes = gl.program_binary(program)?;
        require(bytes.len() <= capacity, InvalidOperation)?;
        length.write(binary.write_all(bytes) as i32);
        format.write(PROGRAM_BINARY_FORMAT);
        Ok(())
    }
    glProgramBinary[BINARIES](gl, program: u32, format: u32, binary: In<u8>, length: i32) {
        gl.program(program)?;
        let bytes = binary.slice(size(length)?)?;
        // A binary of another format also fails the link.
        gl.load_program_binary(program, if format == PROGRAM_BINARY_FORMAT { bytes } else { &[] })?;
        require(format == PROGRAM_BINARY_FORMAT, InvalidEnum)
    }

    glGenProgramPipelines[PIPELINES](gl, count: i32, names: Out<u32>) {
        names.write_all((0..size(count)?).map(|_| gl.generate_pipeline()));
        Ok(())
    }
    glCreateProgramPipelines[DIRECT_STATE_ACCESS](gl, count: i32, names: Out<u32>) {
        names.write_all((0..size(count)?).map_while(|_| {
            let name = gl.generate_pipeline();
            gl.pipeline(name).ok().map(|_| name)
        }));
        Ok(())
    }
    glDeleteProgramPipelines[PIPELINES](gl, count: i32, names: In<u32>) {
        names.slice(size(count)?).map(|names| names.iter().for_each(|&name| gl.delete_pipeline(name)))
    }
    glIsProgramPipeline[PIPELINES](gl, pipeline: u32) -> u8 = 0 { Ok(gl.is_pipeline(pipeline).into()) }
    glBindProgramPipeline[PIPELINES](gl, pipeline: u32) { gl.bind_pipeline(pipeline) }
    glUseProgramStages[PIPELINES](gl, pipeline: u32, bits: u32, program: u32) {
        gl.use_program_stages(pipeline, &stages(gl, bits)?, program)
    }
    glActiveShaderProgram[PIPELINES](gl, pipeline: u32, program: u32) { gl.set_active_program(pipeline, program) }
    glValidateProgramPipeline[PIPELINES](gl, pipeline: u32) { gl.validate_pipeline(pipeline) }
    glGetProgramPipelineInfoLog[PIPELINES](gl, pipeline: u32, capacity: i32, length: Out<i32>, text: Out<u8>) {
        write_text(gl.pipeline(pipeline).map_err(|_| InvalidValue)?.info_log(), capacity, &length, &text)
    }
}

//! The entry points of `ARB_shader_objects` that take a shader or a program alike. A handle is an object's name.

use super::entry_points::entry_points;
use super::object_state::{program_values, shader_value};
use super::objects::write_attached;
use crate::capi::enums;
use crate::capi::pointers::{Out, write_text};
use crate::st::GlError::{InvalidEnum, InvalidOperation};
use crate::st::{Context, GlResult, require};

fn parameter(gl: &Context, object: u32, name: u32) -> GlResult<Vec<i32>> {
    let is_shader = gl.shader(object).is_ok();
    if !is_shader {
        gl.program(object)?;
    }
    let of_shader = || shader_value(gl, object, name).map(|value| vec![value]);
    let of_program = || program_values(gl, object, name);
    // A parameter that only the other kind of object has is a known enumerant.
    let is_shaders_own = matches!(name, enums::SHADER_TYPE | enums::COMPILE_STATUS | enums::SHADER_SOURCE_LENGTH);
    let is_programs_own = matches!(
        name,
        enums::LINK_STATUS
            | enums::VALIDATE_STATUS
            | enums::ATTACHED_SHADERS
            | enums::ACTIVE_UNIFORMS
            | enums::ACTIVE_UNIFORM_MAX_LENGTH
            | enums::ACTIVE_ATTRIBUTES
            | enums::ACTIVE_ATTRIBUTE_MAX_LENGTH
    );
    match (name, is_shader) {
        (enums::OBJECT_TYPE, true) => Ok(vec![enums::SHADER_OBJECT as i32]),
        (enums::OBJECT_TYPE, false) => Ok(vec![enums::PROGRAM_OBJECT as i32]),
        (_, true) => require(!is_programs_own, InvalidOperation).and_then(|()| of_shader()),
        (_, false) => require(!is_shaders_own, InvalidOperation).and_then(|()| of_program()),
    }
}

entry_points! {
    glDeleteObjectARB[DESKTOP](gl, object: u32) {
        if gl.shader(object).is_ok() { gl.delete_shader(object) } else { gl.delete_program(object) }
    }
    glGetHandleARB[DESKTOP](gl, name: u32) -> u32 = 0 {
        require(name == enums::PROGRAM_OBJECT, InvalidEnum).map(|()| gl.current_program())
    }
    glGetAttachedObjectsARB[DESKTOP](gl, program: u32, capacity: i32, count: Out<i32>, shaders: Out<u32>) {
        write_attached(gl, program, capacity, &count, &shaders)
    }
    glGetObjectParameterivARB[DESKTOP](gl, object: u32, name: u32, values: Out<i32>) {
        values.write_all(parameter(gl, object, name)?);
        Ok(())
    }
    glGetObjectParameterfvARB[DESKTOP](gl, object: u32, name: u32, values: Out<f32>) {
        values.write_all(parameter(gl, object, name)?.into_iter().map(|value| value as f32));
        Ok(())
    }
    glGetInfoLogARB[DESKTOP](gl, object: u32, capacity: i32, length: Out<i32>, text: Out<u8>) {
        match gl.shader(object) {
            Ok(shader) => write_text(shader.info_log(), capacity, &length, &text),
            Err(_) => write_text(gl.program(object)?.info_log(), capacity, &length, &text),
        }
    }
}

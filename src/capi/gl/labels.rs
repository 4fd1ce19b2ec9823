//! Entry points for the labels of shaders, programs and pipelines. Those of other objects are the driver's.

use super::entry_points::entry_points;
use crate::capi::enums;
use crate::capi::pointers::{Out, Text, size, write_text};
use crate::st::GlError::{InvalidEnum, InvalidOperation, InvalidValue};
use crate::st::{Context, GlResult, Object, require};

fn object(kind: u32, name: u32) -> GlResult<Object> {
    match kind {
        enums::SHADER => Ok(Object::Shader(name)),
        enums::PROGRAM => Ok(Object::Program(name)),
        enums::PROGRAM_PIPELINE => Ok(Object::Pipeline(name)),
        _ => Err(InvalidEnum),
    }
}

/// `EXT_debug_label` has enumerants of its own, and another error for an object that does not exist.
fn ext_object(gl: &Context, kind: u32, name: u32) -> GlResult<Object> {
    let object = match kind {
        enums::SHADER_OBJECT => Object::Shader(name),
        enums::PROGRAM_OBJECT => Object::Program(name),
        enums::PROGRAM_PIPELINE_OBJECT => Object::Pipeline(name),
        _ => return Err(InvalidEnum),
    };
    gl.label(object).and(Ok(object)).map_err(|_| InvalidOperation)
}

fn set(gl: &mut Context, object: Object, label: &Text, length: Option<usize>) -> GlResult {
    gl.set_label(object, if label.is_null() { &[] } else { label.bytes(length)? })
}

/// Without a buffer, the length is that of the whole label.
fn get(label: &[u8], capacity: i32, length: &Out<i32>, text: &Out<u8>) -> GlResult {
    write_text(label, capacity, length, text)?;
    if text.is_null() {
        length.write(label.len() as i32);
    }
    Ok(())
}

entry_points! {
    glObjectLabel[LABELS](gl, kind: u32, name: u32, length: i32, label: Text) {
        set(gl, object(kind, name)?, &label, size(length).ok())
    }
    glGetObjectLabel[LABELS](gl, kind: u32, name: u32, capacity: i32, length: Out<i32>, text: Out<u8>) {
        get(gl.label(object(kind, name)?)?, capacity, &length, &text)
    }
    glLabelObjectEXT[GENEROUS_ONLY](gl, kind: u32, name: u32, length: i32, label: Text) {
        require(length >= 0, InvalidValue)?;
        set(gl, ext_object(gl, kind, name)?, &label, size(length).ok().filter(|&length| length > 0))
    }
    glGetObjectLabelEXT[GENEROUS_ONLY](gl, kind: u32, name: u32, capacity: i32, length: Out<i32>, text: Out<u8>) {
        get(gl.label(ext_object(gl, kind, name)?)?, capacity, &length, &text)
    }
}

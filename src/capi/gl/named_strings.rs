//! The entry points of `ARB_shading_language_include`.

use super::entry_points::entry_points;
use crate::capi::enums;
use crate::capi::pointers::{In, Out, Text, size, strings, write_text};
use crate::st::GlError::{InvalidEnum, InvalidValue};
use crate::st::{GlResult, require};

/// A valid path is ASCII.
fn path(bytes: &[u8]) -> GlResult<&str> {
    str::from_utf8(bytes).map_err(|_| InvalidValue)
}

entry_points! {
    glNamedStringARB[NAMED_STRINGS](gl, kind: u32, name_length: i32, name: Text, length: i32, text: Text) {
        require(kind == enums::SHADER_INCLUDE, InvalidEnum)?;
        gl.set_named_string(path(name.counted(name_length)?)?, text.counted(length)?)
    }
    glDeleteNamedStringARB[NAMED_STRINGS](gl, name_length: i32, name: Text) {
        gl.delete_named_string(path(name.counted(name_length)?)?)
    }
    glIsNamedStringARB[NAMED_STRINGS](gl, name_length: i32, name: Text) -> u8 = 0 {
        Ok(name.counted(name_length).and_then(path).and_then(|name| gl.named_string(name)).is_ok().into())
    }
    glGetNamedStringARB[NAMED_STRINGS](gl, name_length: i32, name: Text, capacity: i32, length: Out<i32>, text: Out<u8>) {
        write_text(gl.named_string(path(name.counted(name_length)?)?)?, capacity, &length, &text)
    }
    glGetNamedStringivARB[NAMED_STRINGS](gl, name_length: i32, name: Text, parameter: u32, value: Out<i32>) {
        let string = gl.named_string(path(name.counted(name_length)?)?)?;
        value.write(match parameter {
            enums::NAMED_STRING_LENGTH => string.len() as i32 + 1,
            enums::NAMED_STRING_TYPE => enums::SHADER_INCLUDE as i32,
            _ => return Err(InvalidEnum),
        });
        Ok(())
    }
    glCompileShaderIncludeARB[NAMED_STRINGS](gl, shader: u32, count: i32, paths: In<Text>, lengths: In<i32>) {
        gl.shader(shader)?;
        let paths = strings(paths.slice(size(count)?)?, Some(&lengths))?;
        gl.compile_shader_with_paths(shader, &paths.into_iter().map(path).collect::<GlResult<Vec<_>>>()?)
    }
}

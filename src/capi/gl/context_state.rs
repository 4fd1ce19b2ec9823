//! Queries of the context's own state.

use std::ffi::{CString, c_char, c_void};

use super::entry_points::entry_points;
use crate::Stage;
use crate::capi::availability::{known, offer, stage};
use crate::capi::current::with_handle;
use crate::capi::enums;
use crate::capi::pointers::Out;
use crate::st::GlError::{InvalidEnum, InvalidValue};
use crate::st::{Context, GlResult, MAX_LABEL_LENGTH, PROGRAM_BINARY_FORMAT, features, require};
use crate::target::{Api, Limit};

/// The limits of an enumerant that the version has: three for one that has an index, and two for one with two names.
fn limits(gl: &Context, name: u32) -> impl Iterator<Item = Limit> {
    Limit::ALL.iter().copied().filter(move |&limit| limit.gl_enum() == name && gl.has_limit(limit))
}

fn is_indexed(limit: Limit) -> bool {
    limit.name().ends_with("_X")
}

/// The values of a piece of state. Only a list has other than one.
fn values(gl: &Context, name: u32) -> GlResult<Option<i64>> {
    Ok(Some(match known(gl, name)? {
        enums::CURRENT_PROGRAM => gl.current_program().into(),
        enums::PROGRAM_PIPELINE_BINDING => gl.current_pipeline().into(),
        enums::MAJOR_VERSION => gl.api_version().0.into(),
        enums::MINOR_VERSION => gl.api_version().1.into(),
        enums::CONTEXT_PROFILE_MASK => match gl.target().api() {
            Api::Core => enums::CONTEXT_CORE_PROFILE_BIT.into(),
            Api::Compatibility => enums::CONTEXT_COMPATIBILITY_PROFILE_BIT.into(),
            Api::Es => return Err(InvalidEnum),
        },
        enums::NUM_EXTENSIONS => gl.extensions().count() as i64,
        enums::NUM_SHADING_LANGUAGE_VERSIONS => gl.language_versions().len() as i64,
        enums::MAX_SHADER_COMPILER_THREADS => gl.compiler_threads().into(),
        enums::MAX_LABEL_LENGTH => MAX_LABEL_LENGTH as i64,
        enums::SHADER_COMPILER | enums::NUM_PROGRAM_BINARY_FORMATS => 1,
        enums::PROGRAM_BINARY_FORMATS => PROGRAM_BINARY_FORMAT.into(),
        enums::NUM_SHADER_BINARY_FORMATS | enums::NUM_SPIR_V_EXTENSIONS => 0,
        enums::SHADER_BINARY_FORMATS => return Ok(None),
        _ => gl.target().limit(limits(gl, name).next().filter(|&it| !is_indexed(it)).ok_or(InvalidEnum)?).into(),
    }))
}

fn get<T>(gl: &Context, name: u32, out: &Out<T>, convert: fn(i64) -> T) -> GlResult {
    out.write_all(values(gl, name)?.map(convert));
    Ok(())
}

fn get_indexed<T>(gl: &Context, name: u32, index: u32, out: &Out<T>, convert: fn(i64) -> T) -> GlResult {
    require(limits(gl, name).any(is_indexed), InvalidEnum)?;
    let limit = limits(gl, name).nth(index as usize).ok_or(InvalidValue)?;
    out.write(convert(gl.target().limit(limit).into()));
    Ok(())
}

entry_points! {
    glGetBooleanv(gl, name: u32, out: Out<u8>) { get(gl, name, &out, |value| (value != 0).into()) }
    glGetIntegerv(gl, name: u32, out: Out<i32>) { get(gl, name, &out, |value| value as i32) }
    glGetInteger64v[INTEGER_64_QUERIES](gl, name: u32, out: Out<i64>) { get(gl, name, &out, |value| value) }
    glGetFloatv(gl, name: u32, out: Out<f32>) { get(gl, name, &out, |value| value as f32) }
    glGetDoublev[DESKTOP](gl, name: u32, out: Out<f64>) { get(gl, name, &out, |value| value as f64) }
    glGetBooleani_v[VERSION_3](gl, name: u32, index: u32, out: Out<u8>) {
        get_indexed(gl, name, index, &out, |value| (value != 0).into())
    }
    glGetIntegeri_v[VERSION_3](gl, name: u32, index: u32, out: Out<i32>) {
        get_indexed(gl, name, index, &out, |value| value as i32)
    }
    glGetInteger64i_v[INTEGER_64_QUERIES](gl, name: u32, index: u32, out: Out<i64>) {
        get_indexed(gl, name, index, &out, |value| value)
    }
    // Every precision is computed in 32 bits.
    glGetShaderPrecisionFormat[FROM_ES2](gl, kind: u32, precision: u32, range: Out<i32>, bits: Out<i32>) {
        require(matches!(stage(gl, kind)?, Stage::Vertex | Stage::Fragment), InvalidEnum)?;
        let (exponents, fraction) = match precision {
            enums::LOW_FLOAT..=enums::HIGH_FLOAT => ([127, 127], 23),
            enums::LOW_INT..=enums::HIGH_INT => ([31, 30], 0),
            _ => return Err(InvalidEnum),
        };
        range.write_all(exponents);
        bits.write(fraction);
        Ok(())
    }
}

/// Returns a string that lives as long as the context.
fn lasting(text: impl FnOnce(&Context) -> GlResult<String>) -> *const c_char {
    let pointer = with_handle(|handle| {
        let text = CString::new(text(&handle.context)?).map_err(|_| InvalidValue)?;
        let (position, _) = handle.strings.insert_full(text);
        Ok(handle.strings[position].as_ptr())
    });
    pointer.unwrap_or(std::ptr::null())
}

extern "system" fn get_string(name: u32) -> *const c_char {
    lasting(|gl| match name {
        enums::VENDOR | enums::RENDERER => Ok("glslink".into()),
        enums::VERSION => Ok(gl.version_string()),
        enums::SHADING_LANGUAGE_VERSION => Ok(gl.language_string()),
        enums::EXTENSIONS if gl.target().api() != Api::Core => Ok(gl.extensions().collect::<Vec<_>>().join(" ")),
        _ => Err(InvalidEnum),
    })
}

extern "system" fn get_string_at(name: u32, index: u32) -> *const c_char {
    lasting(|gl| {
        offer(gl, features::VERSION_3)?;
        let found = match name {
            enums::EXTENSIONS => gl.extensions().nth(index as usize).map(String::from),
            enums::SHADING_LANGUAGE_VERSION if gl.has(features::LANGUAGE_LIST) => {
                gl.language_versions().into_iter().nth(index as usize)
            }
            enums::SPIR_V_EXTENSIONS if gl.has(features::SPIR_V) => None,
            _ => return Err(InvalidEnum),
        };
        found.ok_or(InvalidValue)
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

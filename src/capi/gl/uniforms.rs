//! Entry points that set and read uniforms.

use std::ffi::c_void;

use super::entry_points::entry_points;
use crate::capi::availability::{offer, stage};
use crate::capi::current::call;
use crate::capi::pointers::{In, Out, size};
use crate::linker::Interface;
use crate::nir::Scalar;
use crate::st::GlError::InvalidOperation;
use crate::st::{Context, GlResult, UniformScalar, features, require};

fn get<T: UniformScalar>(gl: &Context, program: u32, location: i32, capacity: i32, values: &Out<T>) -> GlResult {
    let found = gl.uniform::<T>(program, location)?;
    require(size(capacity).is_ok_and(|bytes| size_of_val(&found[..]) <= bytes), InvalidOperation)?;
    values.write_all(found);
    Ok(())
}

entry_points! {
    glGetUniformfv(gl, program: u32, at: i32, out: Out<f32>) { get(gl, program, at, i32::MAX, &out) }
    glGetUniformdv[DOUBLES](gl, program: u32, at: i32, out: Out<f64>) { get(gl, program, at, i32::MAX, &out) }
    glGetUniformiv(gl, program: u32, at: i32, out: Out<i32>) { get(gl, program, at, i32::MAX, &out) }
    glGetUniformuiv[UNSIGNED](gl, program: u32, at: i32, out: Out<u32>) { get(gl, program, at, i32::MAX, &out) }
    glGetUniformi64vARB[INT64](gl, program: u32, at: i32, out: Out<i64>) { get(gl, program, at, i32::MAX, &out) }
    glGetUniformui64vARB[INT64](gl, program: u32, at: i32, out: Out<u64>) { get(gl, program, at, i32::MAX, &out) }
    glGetnUniformfv[BOUNDED_QUERIES](gl, program: u32, at: i32, bytes: i32, out: Out<f32>) { get(gl, program, at, bytes, &out) }
    glGetnUniformdv[BOUNDED_QUERIES, DOUBLES](gl, program: u32, at: i32, bytes: i32, out: Out<f64>) { get(gl, program, at, bytes, &out) }
    glGetnUniformiv[BOUNDED_QUERIES](gl, program: u32, at: i32, bytes: i32, out: Out<i32>) { get(gl, program, at, bytes, &out) }
    glGetnUniformuiv[BOUNDED_QUERIES](gl, program: u32, at: i32, bytes: i32, out: Out<u32>) { get(gl, program, at, bytes, &out) }
    glGetnUniformi64vARB[INT64](gl, program: u32, at: i32, bytes: i32, out: Out<i64>) { get(gl, program, at, bytes, &out) }
    glGetnUniformui64vARB[INT64](gl, program: u32, at: i32, bytes: i32, out: Out<u64>) { get(gl, program, at, bytes, &out) }
    glUniformBlockBinding[UNIFORM_BLOCKS](gl, program: u32, index: u32, binding: u32) {
        gl.set_block_binding(program, Interface::UniformBlock, index, binding)
    }
    glShaderStorageBlockBinding[DESKTOP, STORAGE_BLOCKS](gl, program: u32, index: u32, binding: u32) {
        gl.set_block_binding(program, Interface::ShaderStorageBlock, index, binding)
    }
    glUniformSubroutinesuiv[SUBROUTINES](gl, kind: u32, count: i32, indices: In<u32>) {
        gl.set_subroutines(stage(gl, kind)?, indices.slice(size(count)?)?)
    }
    glGetUniformSubroutineuiv[SUBROUTINES](gl, kind: u32, location: i32, index: Out<u32>) {
        gl.subroutine(stage(gl, kind)?, location).map(|found| index.write(found))
    }
}

/// Refuses a setter that the version lacks.
#[inline(always)]
fn offer_setter(gl: &Context, names_program: bool, scalar: Scalar, [columns, rows]: [u8; 2]) -> GlResult {
    if names_program {
        offer(gl, features::PIPELINES)?;
    }
    match scalar {
        Scalar::Uint => offer(gl, features::UNSIGNED),
        Scalar::Double => offer(gl, features::DOUBLES),
        Scalar::Int64 | Scalar::Uint64 => offer(gl, features::INT64),
        _ if columns > 1 && columns != rows => offer(gl, features::OBLONG_MATRICES),
        _ => Ok(()),
    }
}

/// Sets a uniform of `program`, or of the one in use. `transpose` is given for a matrix.
///
/// Each entry point has its own copy, in which the form and the shape are constants.
#[inline(always)]
fn set<T: UniformScalar>(
    gl: &mut Context,
    program: Option<u32>,
    location: i32,
    shape: [u8; 2],
    transpose: Option<u8>,
    values: GlResult<&[T]>,
) -> GlResult {
    if gl.target().is_strict() {
        offer_setter(gl, program.is_some(), T::SCALAR, shape)?;
    }
    let program = program.map_or_else(|| gl.uniform_program(), Ok)?;
    match (values, transpose) {
        (Ok(values), Some(transpose)) => gl.set_uniform_matrix(program, location, shape, transpose != 0, values),
        (Ok(values), None) => gl.set_uniform(program, location, shape[1], values),
        (Err(error), _) => gl.program(program).and(Err(error)),
    }
}

#[inline]
fn elements<T>(values: &In<T>, count: i32, [columns, rows]: [u8; 2]) -> GlResult<&[T]> {
    values.slice(size(count)? * usize::from(columns * rows))
}

/// Defines the `glUniform` and `glProgramUniform` forms of a setter, and gives the one that `$direct` asks for.
macro_rules! both_forms {
    ($direct:expr, $t:ty, ($($parameter:ident: $ty:ty),*), $shape:expr, $transpose:expr, $values:expr) => {{
        extern "system" fn in_use(location: i32, $($parameter: $ty),*) {
            call(|gl| set::<$t>(gl, None, location, $shape, $transpose, $values));
        }
        extern "system" fn of_program(program: u32, location: i32, $($parameter: $ty),*) {
            call(|gl| set::<$t>(gl, Some(program), location, $shape, $transpose, $values));
        }
        Some(if $direct { of_program as *const c_void } else { in_use as *const c_void })
    }};
}

/// The setter of vectors of one type, by its lanes and by whether it takes an array.
macro_rules! vector_setter {
    ($direct:expr, $key:expr, $t:ty) => {
        vector_setter!($direct, $key, $t, 1: x; 2: x y; 3: x y z; 4: x y z w;)
    };
    ($direct:expr, $key:expr, $t:ty, $($lanes:literal: $($lane:ident)*;)*) => {
        match $key {
            $(
                (stringify!($lanes), false) => both_forms!($direct, $t, ($($lane: $t),*), [1, $lanes], None, Ok(&[$($lane),*])),
                (stringify!($lanes), true) => {
                    both_forms!($direct, $t, (count: i32, values: In<$t>), [1, $lanes], None, elements(&values, count, [1, $lanes]))
                }
            )*
            _ => None,
        }
    };
}

macro_rules! matrix_setter {
    ($direct:expr, $key:expr, $t:ty) => {
        matrix_setter!($direct, $key, $t, "2" [2, 2] "3" [3, 3] "4" [4, 4] "2x3" [2, 3] "2x4" [2, 4] "3x2" [3, 2]
            "3x4" [3, 4] "4x2" [4, 2] "4x3" [4, 3])
    };
    ($direct:expr, $key:expr, $t:ty, $($name:literal $shape:tt)*) => {
        match $key {
            $($name => both_forms!(
                $direct, $t, (count: i32, transpose: u8, values: In<$t>), $shape, Some(transpose), elements(&values, count, $shape)
            ),)*
            _ => None,
        }
    };
}

/// The entry point of a name such as `glUniform3fv` or `glProgramUniformMatrix2x4dv`.
pub(super) fn setter(name: &str) -> Option<*const c_void> {
    let direct = name.starts_with("glProgram");
    let rest = name.strip_prefix(if direct { "glProgramUniform" } else { "glUniform" })?;
    if let Some(matrix) = rest.strip_prefix("Matrix") {
        return match matrix.split_at_checked(matrix.len().checked_sub(2)?)? {
            (shape, "fv") => matrix_setter!(direct, shape, f32),
            (shape, "dv") => matrix_setter!(direct, shape, f64),
            _ => None,
        };
    }
    let (lanes, suffix) = rest.split_at_checked(1)?;
    let key = (lanes, suffix.contains('v'));
    match suffix {
        "f" | "fv" => vector_setter!(direct, key, f32),
        "d" | "dv" => vector_setter!(direct, key, f64),
        "i" | "iv" => vector_setter!(direct, key, i32),
        "ui" | "uiv" => vector_setter!(direct, key, u32),
        "i64ARB" | "i64vARB" => vector_setter!(direct, key, i64),
        "ui64ARB" | "ui64vARB" => vector_setter!(direct, key, u64),
        _ => None,
    }
}

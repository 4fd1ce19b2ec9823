//! Passes that turn derefs of uniforms, buffers and opaque types into the indices and offsets that the linker chose.
//!
//! Each returns at once if the shader declares nothing of its kind, and removes the derefs that it makes dead.

mod builtin_state;
mod explicit_io;
mod indirect;
mod opaque;

pub(crate) use builtin_state::load_state;
pub use builtin_state::lower_builtin;
pub use explicit_io::{lower_buffers, lower_explicit_io, lower_uniforms};
pub use indirect::{Indirect, lower_indirect_operands};
pub use opaque::{lower_atomics, lower_images, lower_samplers, lower_samplers_as_deref};

use crate::nir::{Alu, Function, Value};

/// `base + index * stride`, without the steps that change nothing.
fn offset_by(function: &mut Function, base: Value, index: Value, stride: u32) -> Value {
    let scaled = if stride == 1 {
        index
    } else {
        let stride = function.uint(stride);
        function.alu(Alu::IMul, &[index, stride])
    };
    match (function.constant_index(base), function.constant_index(scaled)) {
        (Some(0), _) => scaled,
        (_, Some(0)) => base,
        _ => function.alu(Alu::IAdd, &[base, scaled]),
    }
}

/// Keeps an index below `count`, so that a wrong one cannot reach another resource.
fn clamp_index(function: &mut Function, index: Value, count: u32) -> Value {
    let last = function.uint(count.saturating_sub(1));
    if count <= 1 { last } else { function.alu(Alu::UMin, &[index, last]) }
}

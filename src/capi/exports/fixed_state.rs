//! OpenGL's fixed-function state, and the bytes that a stage's list of it needs.

use smallvec::SmallVec;

use super::arguments::on;
use crate::capi::current::Handle;
use crate::capi::pointers::{In, Out};
use crate::capi::structs::state::StateEntry;
use crate::nir::StateValue;
use crate::st::GlResult;

/// Sets a GLSLINK_STATE_ of one light, plane or texture unit, or with 0 one that has no elements. `columns` is 4 for a
/// matrix and otherwise 1, and `values` has four floats for each. Positions, directions and planes are in eye
/// coordinates. What is never set has OpenGL's first value, or is derived, as inverses, transposes and products are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_state(
    context: *mut Handle,
    state: u32,
    element: u32,
    columns: u32,
    values: *const f32,
) -> bool {
    // SAFETY: the caller passes four floats for each column.
    let values = unsafe { In::new(values.cast::<[f32; 4]>()) };
    let set = |handle: &mut Handle| {
        let last = StateEntry { state, element, column: columns.wrapping_sub(1) }.to_value()?;
        for (column, &vector) in (0..).zip(values.slice(columns as usize)?) {
            handle.fixed_state.set(StateValue::new(last.state, last.element, column), vector);
        }
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, set) }.is_some()
}

/// Describes the draw framebuffer. It is `flipped` if it holds its top row first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_framebuffer(
    context: *mut Handle,
    height: u32,
    samples: u32,
    flipped: bool,
) -> bool {
    let set = |handle: &mut Handle| {
        handle.fixed_state.set_framebuffer(height, samples, flipped);
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, set) }.is_some()
}

/// Sets the draw's first instance, for a module that lists GLSLINK_STATE_BASE_INSTANCE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_base_instance(context: *mut Handle, first: u32) -> bool {
    let set = |handle: &mut Handle| {
        handle.fixed_state.set_base_instance(first);
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, set) }.is_some()
}

/// Writes four floats for each of `count` entries, such as those of a binding map: the contents of a state buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_read_state(
    context: *mut Handle,
    entries: *const StateEntry,
    count: usize,
    values: *mut f32,
) -> bool {
    // SAFETY: the caller passes `count` entries, and room for four floats for each.
    let (entries, values) = unsafe { (In::new(entries), Out::new(values.cast::<[f32; 4]>())) };
    let read = |handle: &mut Handle| {
        let listed: SmallVec<[_; 32]> =
            entries.slice(count)?.iter().map(|it| it.to_value()).collect::<GlResult<_>>()?;
        values.write_all(listed.into_iter().map(|value| handle.fixed_state.get(value)));
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, read) }.is_some()
}

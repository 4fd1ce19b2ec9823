//! OpenGL's fixed-function state, and the bytes that a stage's list of it needs.

use smallvec::SmallVec;

use super::on;
use super::state_names::number_of;
use crate::capi::current::Handle;
use crate::capi::pointers::{In, Out};
use crate::nir::{State, StateValue};
use crate::st::GlError::{InvalidEnum, InvalidValue};
use crate::st::GlResult;

/// One vec4 of state. All hold floats, except that GLSLINK_STATE_NUM_SAMPLES is an integer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct StateEntry {
    /// One of the GLSLINK_STATE_ numbers.
    pub state: u32,
    /// Which light, plane or texture unit.
    pub element: u32,
    /// Which column of a matrix.
    pub column: u32,
}

impl From<&StateValue> for StateEntry {
    fn from(value: &StateValue) -> Self {
        Self { state: number_of(value.state), element: value.element.into(), column: value.column.into() }
    }
}

impl StateEntry {
    fn to_value(self) -> GlResult<StateValue> {
        let state = State::ALL.iter().copied().find(|&state| number_of(state) == self.state).ok_or(InvalidEnum)?;
        match (self.element.try_into(), self.column) {
            (Ok(element), column @ 0..4) => Ok(StateValue::new(state, element, column as u8)),
            _ => Err(InvalidValue),
        }
    }
}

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

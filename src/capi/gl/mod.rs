//! OpenGL's entry points, and how they are found by name.

mod aliases;
mod arb_objects;
mod context_state;
mod entry_points;
mod labels;
mod legacy;
mod named_strings;
mod object_state;
mod objects;
mod resources;
mod uniforms;

use std::ffi::c_void;

/// The entry point of this name.
pub(super) fn address(name: &str) -> Option<*const c_void> {
    own_address(name).or_else(|| own_address(aliases::resolve(name)?))
}

fn own_address(name: &str) -> Option<*const c_void> {
    let tables = [
        objects::address,
        object_state::address,
        context_state::address,
        context_state::of_handle,
        resources::address,
        legacy::address,
        uniforms::address,
        uniforms::setter,
        arb_objects::address,
        labels::address,
        named_strings::address,
    ];
    tables.iter().find_map(|address| address(name))
}

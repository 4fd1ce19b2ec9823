//! Finds OpenGL's entry points by name.

use std::ffi::c_void;

use super::{legacy, objects, resources, state, uniforms};

/// The entry point of this name.
pub(super) fn address(name: &str) -> Option<*const c_void> {
    let tables = [
        objects::address,
        resources::address,
        legacy::address,
        state::address,
        state::of_handle,
        uniforms::address,
        uniforms::setter,
    ];
    tables.iter().find_map(|address| address(name))
}

//! The C interface: a few `glslink_*` functions, and OpenGL's entry points through `glslink_get_proc_address`.
//!
//! An entry point only translates: enumerants and pointers on one side, [`Context`] on the other. Raw pointers are
//! read and written in `pointers`, `current`, `exports` and `variants` alone.

/// Defines `address`, which finds these entry points by name. A body has the current [`Context`] and gives a
/// [`GlResult`](crate::st::GlResult); after `=` stands what the entry point returns if that is an error.
macro_rules! entry_points {
    ($($name:ident($gl:pat $(, $parameter:ident: $ty:ty)*) $(-> $result:ty = $fallback:literal)? $body:block)*) => {
        pub(super) fn address(name: &str) -> Option<*const std::ffi::c_void> {
            match name {
                $(stringify!($name) => {
                    extern "system" fn entry($($parameter: $ty),*) $(-> $result)? {
                        super::current::call(|$gl| $body).unwrap_or(entry_points!(@fallback $($fallback)?))
                    }
                    Some(entry as *const std::ffi::c_void)
                })*
                _ => None,
            }
        }
    };
    (@fallback) => { () };
    (@fallback $value:literal) => { $value };
}

mod current;
mod enums;
mod exports;
mod legacy;
mod objects;
mod pointers;
mod resources;
mod state;
mod uniforms;
#[cfg(feature = "spirv")]
mod variants;

#[cfg(doc)]
use crate::st::Context;

/// The entry point of this name.
fn address(name: &str) -> Option<*const std::ffi::c_void> {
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

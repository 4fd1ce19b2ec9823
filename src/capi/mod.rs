//! The C interface: a few `glslink_*` functions, and OpenGL's entry points through `glslink_get_proc_address`.
//!
//! An entry point only translates: enumerants and pointers on one side, [`Context`](crate::st::Context) on the other.
//! Raw pointers are read and written in `pointers`, `current`, `exports` and `variants` alone.
//!
//! A module uses only those below it. From the bottom: `enums`, `pointers` and `variant_cache`; `current`;
//! `entry_points`; the files of entry points; `lookup`; `exports`; `variants`.

mod current;
mod entry_points;
mod enums;
mod exports;
mod legacy;
mod lookup;
mod objects;
mod pointers;
mod resources;
mod state;
mod uniforms;
#[cfg(feature = "spirv")]
mod variant_cache;
#[cfg(feature = "spirv")]
mod variants;

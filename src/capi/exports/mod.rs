//! The `glslink_*` functions. The comments on what is public go into `include/glslink.h`.
#![expect(unsafe_code, reason = "C calls these by name, with raw pointers")]

mod arguments;
mod context;
mod device;
mod draw;
mod fixed_state;
mod glsl;
#[cfg(feature = "spirv")]
mod spirv;

//! The structures and constants of the header, and their conversions. The comments on what is public go into it.

#[cfg(feature = "spirv")]
pub(super) mod binding_map;
pub(super) mod key;
pub(super) mod owned;
#[cfg(feature = "spirv")]
pub(super) mod spirv_options;
pub(super) mod state;
pub(super) mod translation;

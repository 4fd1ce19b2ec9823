//! What each back end has built for a context, kept so that a draw finds it at once and the pointers into it last.

mod by_key;
pub(super) mod glsl;
#[cfg(feature = "spirv")]
pub(super) mod spirv;

//! A GLSL linker and OpenGL state-tracker front end.

pub mod diagnostics;
mod frontend;
pub mod linker;
pub mod nir;
pub mod passes;
#[cfg(feature = "spirv")]
pub mod spirv;
pub mod st;
mod stage;
pub mod target;

pub use diagnostics::{Diagnostic, Source};
pub use frontend::{Header, Includer, Preamble, preprocess};
pub use stage::Stage;
pub use target::Target;

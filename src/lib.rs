//! A GLSL linker and OpenGL state-tracker front end.
//!
//! [`compile`] each shader, and then [`link`] them, or only [`check`] that they link. A linked program holds the
//! resource list that OpenGL's queries answer from, and each stage's optimised IR.
//!
//! ```
//! use glslink::linker::{Interface, LinkOptions};
//! use glslink::{Preamble, Source, Stage, Target};
//!
//! let target = Target::named("core").unwrap();
//! let compile = |stage, text| glslink::compile(stage, &Source::new("example", text), &target, &Preamble::default());
//! let vertex = compile(Stage::Vertex, "#version 330\n in vec4 at; void main() { gl_Position = at; }");
//! let fragment = compile(Stage::Fragment, "#version 330\n uniform vec4 tint; out vec4 c; void main() { c = tint; }");
//!
//! let outcome = glslink::link(&[&vertex, &fragment], &target, &LinkOptions::default());
//! outcome.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
//! let program = outcome.program.unwrap();
//! assert_eq!(program.resources[Interface::Uniform][0].type_name(), "vec4");
//! assert_eq!(program.resources.location(Interface::ProgramInput, "at"), Some(0));
//! ```

mod api;
mod capi;
pub mod diagnostics;
mod frontend;
pub mod glsl;
pub mod linker;
pub mod nir;
pub mod passes;
#[cfg(feature = "spirv")]
pub mod spirv;
pub mod st;
mod stage;
pub mod target;
#[cfg(feature = "tree")]
pub mod tree;

pub use api::{CompiledShader, Outcome, Status, analyze, check, compile, implied_target, link};
pub use diagnostics::{Diagnostic, Source};
pub use frontend::{Header, Includer, Linting, Preamble, analysis, preprocess};
pub use stage::Stage;
pub use target::Target;

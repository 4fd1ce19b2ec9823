//! Links compiled shader objects into a program.
//!
//! The rules are checked against each object's [`nir::interface`](crate::nir::interface), which records what the
//! source declares and statically uses. The optimised IR is asked only what is active.

pub(crate) mod cross_stage;
mod options;
mod program;
mod resources;

pub use cross_stage::{Fate, StageLink, VaryingFate};
pub use options::{FeedbackMode, LinkOptions};
pub use program::{LimitUse, LinkedProgram, LinkedStage, StageTables, UniformElement, UniformValues};
pub use resources::{Interface, Property, Resource, Resources, Stages};

//! The state tracker: what stands between a linked program and a [`Driver`].
//!
//! A [`Context`] holds OpenGL's shader, program and pipeline objects, and the values of their uniforms.
//! [`finalize`] lowers each linked stage once. [`Variants`] then builds the OpenGL state of a [`Key`] into those
//! stages, and hands each result to the driver.

#![cfg_attr(target_os = "unknown", allow(dead_code, unused_imports, reason = "parts serve only the C interface"))]

mod context;
mod driver;
mod finalize;
mod fixed_state;
pub(crate) mod generated;
mod key;
mod shared;
mod slots;
pub(crate) mod variant;

pub use context::{
    Changes, Context, DiskCache, Draw, Executable, GlError, GlResult, Object, PROGRAM_BINARY_FORMAT, Pipeline, Program,
    ProgramCache, ShaderObject, ShareGroup, UniformScalar,
};
pub(crate) use context::{MAX_LABEL_LENGTH, features, require};
pub use driver::{Driver, Error, IrDriver, LowerIo, Options};
pub use finalize::{Finalized, finalize, lower_io};
pub use fixed_state::FixedState;
pub use key::{Key, PointSize, TextureKey, Triangulated};
pub(crate) use shared::SharedResources;
pub use slots::SlotTable;
pub use variant::{Variant, Variants};

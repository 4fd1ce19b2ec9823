//! Shader trees: a folder, and a `glslink.toml` that says how an engine puts its files together.
//!
//! A [`Workspace`] finds the [`Program`]s that some paths stand for. A program gives a [`Build`], which holds what
//! [`compile`](crate::compile) and [`analyze`](crate::analyze) take. Every file comes from a [`FileSource`], so an
//! editor can put its unsaved buffers in front of the [`Disk`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use glslink::Status;
//! use glslink::tree::{Disk, Settings, Workspace};
//!
//! let mut workspace = Workspace::new(Arc::new(Disk), Settings::default());
//! for program in workspace.in_folder("examples/shaders".as_ref())? {
//!     assert_eq!(program.build()?.check().status, Status::Ok);
//! }
//! # Ok::<(), glslink::tree::Error>(())
//! ```

mod build;
mod choose;
mod config;
mod description;
mod error;
mod file_source;
mod files;
mod filter;
mod find;
mod includes;
mod init;
mod iris;
mod listing;
mod members;
mod memo;
mod open;
mod options;
mod policy;
mod program;
mod recipe;
mod repeats;
mod replace;
mod settings;
mod shadertoy;
mod stage_name;
mod sweep;
mod targets;
mod toml_file;
mod unchecked;
mod usage;
mod without_effect;
mod workspace;

pub use build::Build;
pub use config::{FILE_NAME, Preset, Warnings, code_named};
pub use error::Error;
pub use file_source::{Disk, FileKind, FileSource};
pub use init::{Draft, draft};
pub use options::OptionValue;
pub use policy::Policy;
pub use program::Program;
pub use settings::Settings;
pub use stage_name::stage_named;
pub use sweep::{Fault, Sweep, sweep};
pub use targets::find_target;
pub use workspace::Workspace;

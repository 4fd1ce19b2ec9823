//! What the user asks for besides `glslink.toml`.

use std::path::PathBuf;

use super::config::Preset;
use crate::Target;
use crate::diagnostics::Code;

/// The command's flags. Where `glslink.toml` has a key for the same thing, these win.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// What to check each program for, instead of the tree's targets.
    pub targets: Vec<Target>,
    /// Macros, each with its replacement, in order. `None` takes away one that is defined before it.
    pub defines: Vec<(String, Option<String>)>,
    /// Folders that are searched for includes after the tree's own.
    pub include_dirs: Vec<PathBuf>,
    /// Warnings that fail a program.
    pub deny: Vec<Code>,
    /// Warnings to silence.
    pub allow: Vec<Code>,
    /// Warnings to show although they are off by default.
    pub warn: Vec<Code>,
    /// Options of the tree, each with the value to give it.
    pub options: Vec<(String, String)>,
    /// The variants to check. None stands for all.
    pub variants: Vec<String>,
    /// Whether every program is linked as a separable one.
    pub separable: bool,
    /// The outputs that every program captures by transform feedback.
    pub feedback_varyings: Vec<String>,
    /// The kind of engine, instead of the tree's `preset`.
    pub preset: Option<Preset>,
    /// Whether a tree's `filter` command may run.
    pub allow_filter: bool,
    /// Whether to look for `glslink.toml` only in a folder that is named, and neither above nor below it.
    pub no_config_search: bool,
}

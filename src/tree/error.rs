//! Why a tree cannot be checked.

use std::path::{Path, PathBuf};

use crate::Diagnostic;

/// A fault in the settings or in reaching the files. A fault in a shader is a [`Diagnostic`] of its program instead.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in `glslink.toml` or in a target file.
    #[error("{0}")]
    Configuration(Box<Diagnostic>),
    /// A file or folder that cannot be read, and the system's reason.
    #[error("cannot read {path}: {1}", path = .0.display())]
    Unreadable(PathBuf, String),
    /// What was asked for cannot be done.
    #[error("{0}")]
    Request(String),
}

impl Error {
    pub(super) fn unreadable(path: &Path, why: impl ToString) -> Self {
        Self::Unreadable(path.into(), why.to_string())
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

//! Reads a TOML file, with errors that point into it.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use glslink::diagnostics::{Code, Location};
use glslink::{Diagnostic, Source};
use serde::de::DeserializeOwned;

/// A fault in a file of settings.
#[derive(Debug)]
pub struct Misconfigured(pub Diagnostic);

impl fmt::Display for Misconfigured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Misconfigured {}

pub struct TomlFile(Source);

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        super::read_source(path).map(Self)
    }

    pub fn empty(path: &Path) -> Self {
        Self(Source::new(path.display().to_string(), ""))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.0.text()).map_err(|error| self.error(error.message(), error.span().unwrap_or_default()))
    }

    pub fn error(&self, message: impl Into<String>, range: Range<usize>) -> anyhow::Error {
        let code = Code::named("configuration").expect("the code of settings");
        Misconfigured(Diagnostic::error(code, message).at(Location::new(&self.0, range))).into()
    }

    /// Gives an error a place in this file, unless it has one.
    pub fn locate(&self, error: anyhow::Error, range: Range<usize>) -> anyhow::Error {
        if error.is::<Misconfigured>() { error } else { self.error(format!("{error:#}"), range) }
    }
}

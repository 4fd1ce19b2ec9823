//! Reads a TOML file, with errors that point into it.

use std::ops::Range;

use serde::de::DeserializeOwned;

use super::error::{Error, Result};
use crate::diagnostics::{Location, codes};
use crate::{Diagnostic, Source};

pub struct TomlFile(pub Source);

impl TomlFile {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        if self.0.text().contains('\0') {
            return Err(self.error("the file seems to be saved as UTF-16; save it as UTF-8", 0..0));
        }
        toml::from_str(self.0.text()).map_err(|error| self.error(error.message(), error.span().unwrap_or_default()))
    }

    pub fn place(&self, range: Range<usize>) -> Location {
        Location::new(&self.0, range)
    }

    pub fn error(&self, message: impl Into<String>, range: Range<usize>) -> Error {
        Error::Configuration(Diagnostic::error(codes::CONFIGURATION, message).at(self.place(range)).into())
    }

    /// Gives an error a place in this file, unless it has one.
    pub fn locate(&self, error: Error, range: Range<usize>) -> Error {
        match error {
            Error::Configuration(_) => error,
            _ => self.error(error.to_string(), range),
        }
    }
}

//! Versions of the shading language.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a `#version` directive selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Version {
    /// The number as the directive writes it, such as 330.
    pub number: u16,
    /// Whether the language is GLSL ES.
    pub es: bool,
    /// Whether the fixed-function built-ins exist.
    pub compatibility: bool,
}

impl Version {
    /// Stands in a version pair for a language that never has the feature.
    pub(crate) const NEVER: u16 = u16::MAX;
    pub(crate) const DESKTOP: &[u16] = &[110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
    pub(crate) const ES: &[u16] = &[100, 300, 310, 320];

    /// Desktop GLSL, in the profile that the bare number selects.
    pub fn desktop(number: u16) -> Self {
        Self { number, es: false, compatibility: number < 140 }
    }

    /// GLSL ES.
    pub fn es(number: u16) -> Self {
        Self { number, es: true, compatibility: false }
    }

    /// Whether this is at least the given version of its own language.
    pub fn at_least(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.es { es } else { desktop }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GLSL {}{}.{:02}", if self.es { "ES " } else { "" }, self.number / 100, self.number % 100)
    }
}

//! Versions of the shading language.

use std::fmt;
use std::str::FromStr;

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

    /// Every version, desktop before ES.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        Self::DESKTOP.iter().copied().map(Self::desktop).chain(Self::ES.iter().copied().map(Self::es))
    }

    /// The major and minor version of OpenGL or OpenGL ES that brought this one.
    pub(crate) fn api_version(self) -> (u32, u32) {
        match u32::from(self.number) {
            100 | 110 => (2, 0),
            120 => (2, 1),
            130 => (3, 0),
            140 => (3, 1),
            150 => (3, 2),
            number => (number / 100, number / 10 % 10),
        }
    }

    /// The version that `#version NUMBER PROFILE` names, or what is wrong with it.
    pub(crate) fn named(number: &str, profile: Option<&str>) -> Result<Version, String> {
        let parsed = number.parse().ok().filter(|_| !number.starts_with('0'));
        let known = parsed.filter(|number| Version::DESKTOP.contains(number) || Version::ES.contains(number));
        match (known.ok_or_else(|| format!("`{number}` is not a version of GLSL"))?, profile) {
            (100, None) => Ok(Version::es(100)),
            (number @ 300..=320, Some("es")) => Ok(Version::es(number)),
            (300..=320, _) => Err(format!("version {number} must be written `#version {number} es`")),
            (number, None) | (number @ 150.., Some("core")) => Ok(Version::desktop(number)),
            (number @ 150.., Some("compatibility")) => Ok(Version { compatibility: true, ..Version::desktop(number) }),
            (_, Some(profile)) => Err(format!("version {number} has no profile `{profile}`")),
        }
    }

    /// Whether this is at least the given version of its own language.
    pub(crate) fn at_least(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.es { es } else { desktop }
    }
}

/// Reads what follows `#version`, such as `330` or `300 es`.
impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, profile) =
            text.trim().split_once(' ').map_or((text.trim(), None), |(number, profile)| (number, Some(profile.trim())));
        Self::named(number, profile)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GLSL {}{}.{:02}", if self.es { "ES " } else { "" }, self.number / 100, self.number % 100)
    }
}

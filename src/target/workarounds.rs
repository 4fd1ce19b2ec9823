//! The switches that drivers turn on for single applications.

use super::Version;

/// What a driver lets pass for an application whose shaders break the rules. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Workarounds {
    /// An `#extension` after code is only a warning, and holds for the whole shader.
    pub late_extension: bool,
    /// A macro that is defined again is only a warning, and the later definition holds.
    pub macro_redefinition: bool,
    /// Variables without an initialiser start at zero: locals, globals, `out` parameters and outputs.
    pub zero_variables: bool,
    /// Every shader in this version's language, desktop or ES, is compiled as this version, whatever it states.
    pub forced_version: Option<Version>,
}

impl Workarounds {
    /// The version that a shader is compiled as.
    pub(crate) fn version_for(&self, stated: Version) -> Version {
        self.forced_version.filter(|forced| forced.es == stated.es).unwrap_or(stated)
    }
}

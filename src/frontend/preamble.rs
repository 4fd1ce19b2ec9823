//! What an engine puts around a shader's own text, and how it finds includes.

use std::fmt;
use std::sync::Arc;

use super::joined::Joined;
use super::preprocess::Unit;
use crate::Source;
use crate::target::Version;

/// A source that many shaders share. Its lines are joined and its include guard is found once. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Header(pub(super) Arc<Joined>);

impl Header {
    /// Prepares `source` for the preprocessor.
    pub fn new(source: &Source) -> Self {
        Self(Arc::new(Joined::new(source, None)))
    }

    /// A file of a tree. Links can give it several names, but `identity` is the same under each.
    #[cfg(feature = "tree")]
    pub(crate) fn of_file(source: &Source, rewritten: Option<super::Rewritten>, identity: String) -> Self {
        let mut joined = Joined::new(source, rewritten);
        joined.identity = Some(identity);
        Self(Arc::new(joined))
    }

    /// The text that the tokens are made of.
    #[cfg(feature = "tree")]
    pub(crate) fn text(&self) -> &str {
        self.0.text()
    }

    pub(super) fn identity(&self) -> &str {
        self.0.identity.as_deref().unwrap_or(self.0.source.name())
    }
}

/// Finds the files that include directives name.
pub trait Includer: Send + Sync {
    /// Whether `#name` is an include directive. The name of a pragma is two words, such as `pragma include`.
    fn is_directive(&self, name: &str) -> bool {
        name == "include"
    }

    /// The file that `from` names as `path`, or why it cannot be had. One file must always get one name.
    fn include(&self, path: &str, from: &Source) -> Result<Header, String>;

    /// The same for a path in angle brackets, which by default is no different.
    fn include_angled(&self, path: &str, from: &Source) -> Result<Header, String> {
        self.include(path, from)
    }

    /// Whether a shader must first enable `GL_ARB_shading_language_include`.
    fn needs_extension(&self) -> bool {
        false
    }

    /// The shader's own source, as the engine reads it.
    fn open(&self, source: &Source) -> Header {
        Header::new(source)
    }
}

/// An engine that runs a C preprocessor of its own over the pasted files, and then mends the result for the driver.
pub(crate) trait Loader: Send + Sync {
    /// Changes the tokens. The unit's version is still the one that the source states.
    fn mend(&self, unit: &mut Unit);
}

/// How hard to look for [lints](crate::diagnostics::Code::is_lint). Most of them come when the shader is linked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linting {
    /// Not at all, which costs nothing.
    #[default]
    Off,
    /// Enough for those that are [on by default](crate::diagnostics::Code::is_on_by_default).
    Quick,
    /// For all, through every call and into later iterations of loops.
    Thorough,
}

/// What stands around a shader's own text, and how its includes are found.
///
/// A shader is compiled as its `#version`, the defines, the preludes, the rest of its text, and then the epilogues.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Preamble {
    /// The version of a source that has no `#version`.
    pub version: Option<Version>,
    /// The version, whatever `#version` the source has.
    pub forced_version: Option<Version>,
    /// Macros, each with its replacement text.
    pub defines: Vec<(String, String)>,
    /// Macros that also win over the source's own `#define` and `#undef`. `None` keeps a name undefined.
    pub overrides: Vec<(String, Option<String>)>,
    /// Sources that come before the shader's own.
    pub preludes: Vec<Header>,
    /// Sources that come after it.
    pub epilogues: Vec<Header>,
    /// Whether the engine moves `#extension` lines to the top, so that they may follow code.
    pub hoist_extensions: bool,
    /// Without one, an include directive is an error.
    pub includer: Option<Arc<dyn Includer>>,
    /// How hard to look for what works on one GPU and fails on another.
    pub lints: Linting,
    pub(crate) loader: Option<Arc<dyn Loader>>,
}

impl Preamble {
    pub(super) fn open(&self, source: &Source) -> Header {
        match &self.includer {
            Some(includer) => includer.open(source),
            None => Header::new(source),
        }
    }
}

impl fmt::Debug for Preamble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preamble")
            .field("version", &self.version)
            .field("defines", &self.defines)
            .finish_non_exhaustive()
    }
}

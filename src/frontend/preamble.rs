//! What an engine puts before a shader's own text, and how it finds includes.

use std::fmt;
use std::sync::Arc;

use super::lex::Lexed;
use crate::Source;
use crate::target::Version;

/// A source that many shaders share, split into tokens once. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Header(pub(super) Arc<Lexed>);

impl Header {
    /// Splits `source` into tokens.
    pub fn new(source: &Source) -> Self {
        Self(Arc::new(Lexed::new(source)))
    }
}

/// Finds the files that include directives name.
pub trait Includer: Send + Sync {
    /// Whether `#name` is an include directive.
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
}

/// What stands before a shader's own text, and how its includes are found.
///
/// A shader is compiled as its `#version`, the defines, the preludes, and then the rest of its text.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Preamble {
    /// The version of a source that has no `#version`.
    pub version: Option<Version>,
    /// Macros, each with its replacement text.
    pub defines: Vec<(String, String)>,
    /// Macros that also win over the source's own `#define` and `#undef`. `None` keeps a name undefined.
    pub overrides: Vec<(String, Option<String>)>,
    /// Sources that come before the shader's own.
    pub preludes: Vec<Header>,
    /// Without one, an include directive is an error.
    pub includer: Option<Arc<dyn Includer>>,
}

impl fmt::Debug for Preamble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preamble")
            .field("version", &self.version)
            .field("defines", &self.defines)
            .finish_non_exhaustive()
    }
}

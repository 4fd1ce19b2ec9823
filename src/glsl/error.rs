//! Why a program cannot be written in a version.

use smol_str::SmolStr;

use crate::Stage;
use crate::analysis::Analysis;
use crate::diagnostics::Location;
use crate::nir::PassError;
use crate::target::Version;

/// Why [`translate`](super::translate) gave no text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The back end does not write this version.
    #[error("the GLSL back end writes 3.30 to 4.60 and ES 3.00 to 3.20, not {0}")]
    Version(Version),
    /// The version has no way to say what a stage does.
    #[error("{message}")]
    #[non_exhaustive]
    Inexpressible {
        /// The stage.
        stage: Stage,
        /// What the version lacks.
        message: String,
        /// The variable, function or type in the source that needs it.
        subject: SmolStr,
    },
    /// A pass could not run.
    #[error(transparent)]
    Pass(#[from] PassError),
}

impl Error {
    pub(super) fn bindless(stage: Stage, subject: &str) -> Self {
        let message = "the GLSL back end cannot follow bindless handles".into();
        Self::Inexpressible { stage, message, subject: subject.into() }
    }

    /// The stage that cannot be written.
    pub fn stage(&self) -> Option<Stage> {
        match self {
            Self::Inexpressible { stage, .. } => Some(*stage),
            _ => None,
        }
    }

    /// Where a shader of that stage first names the cause, if it does. The IR holds no places, so this needs the
    /// shader's [analysis](crate::analyze).
    pub fn locate(&self, analysis: &Analysis) -> Option<Location> {
        let Self::Inexpressible { subject, .. } = self else { return None };
        let is_of_type = |name: &str| name.split('[').next() == Some(subject);
        let Analysis { declarations, references, expressions, .. } = analysis;

        let named = declarations.iter().filter(|declaration| declaration.name == *subject);
        let typed = declarations.iter().filter(|declaration| declaration.type_name.as_deref().is_some_and(is_of_type));
        let declared = named.chain(typed).filter_map(|declaration| declaration.location.as_ref());
        let used = references.iter().filter(|reference| declarations[reference.declaration].name == *subject);
        let computed = expressions.iter().filter(|expression| is_of_type(&expression.type_name));
        declared.chain(used.map(|it| &it.location)).chain(computed.map(|it| &it.location)).next().cloned()
    }
}

//! Compiling and linking without an OpenGL context.

use std::fmt;
use std::sync::Arc;

use crate::frontend::analysis::Analysis;
use crate::linker::{self, LinkOptions, LinkedProgram};
use crate::nir::interface::Object;
use crate::target::Api;
use crate::{Diagnostic, Preamble, Source, Stage, Target, frontend};

/// A shader object: one source, compiled for one stage. It can be linked into any number of programs.
#[derive(Clone, Debug)]
pub struct CompiledShader {
    stage: Stage,
    object: Option<Arc<Object>>,
    diagnostics: Vec<Diagnostic>,
}

impl CompiledShader {
    pub(crate) fn new(stage: Stage, object: Option<Object>, diagnostics: Vec<Diagnostic>) -> Self {
        Self { stage, object: object.map(Arc::new), diagnostics }
    }

    /// The stage.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// Whether it compiled.
    pub fn is_ok(&self) -> bool {
        self.object.is_some()
    }

    /// The errors and warnings of compiling.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    #[cfg(any(test, feature = "tree"))]
    pub(crate) fn object(&self) -> Option<&Object> {
        self.object.as_deref()
    }
}

/// How far a program got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It links.
    Ok,
    /// One of its shaders does not compile.
    CompileError,
    /// Its shaders compile, but do not link.
    LinkError,
}

/// `ok`, `compile-error` or `link-error`.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "ok",
            Self::CompileError => "compile-error",
            Self::LinkError => "link-error",
        })
    }
}

/// What [`check`] or [`link`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How far the program got.
    pub status: Status,
    /// Those of each shader in turn, and then those of linking.
    pub diagnostics: Vec<Diagnostic>,
    /// The program, if it links and [`link`] was asked for it.
    pub program: Option<LinkedProgram>,
}

/// The generous target that a source's `#version` implies; without one, `compat`.
pub fn implied_target(source: &Source, preamble: &Preamble) -> Target {
    let version = frontend::find_version(source, preamble).or(preamble.version);
    version.map_or(Target::generous(Api::Compatibility), Target::for_version)
}

/// Compiles one shader.
pub fn compile(stage: Stage, source: &Source, target: &Target, preamble: &Preamble) -> CompiledShader {
    let (object, diagnostics) = frontend::compile(stage, source, target, preamble);
    CompiledShader::new(stage, object, diagnostics)
}

/// Compiles one shader as [`compile`] does, and also tells what it declares and uses, even if it has errors.
pub fn analyze(stage: Stage, source: &Source, target: &Target, preamble: &Preamble) -> (CompiledShader, Analysis) {
    let (object, diagnostics, analysis) = frontend::analyze(stage, source, target, preamble);
    (CompiledShader::new(stage, object, diagnostics), analysis)
}

/// Links shaders that were compiled for `target`. The program holds the resource list, and each stage's IR.
pub fn link(shaders: &[&CompiledShader], target: &Target, options: &LinkOptions) -> Outcome {
    conclude(shaders, |objects| linker::link(objects, target, options))
}

/// Gives the status and diagnostics of [`link`], but no program. It seldom needs the optimiser, and so is faster.
pub fn check(shaders: &[&CompiledShader], target: &Target, options: &LinkOptions) -> Outcome {
    conclude(shaders, |objects| (None, linker::check(objects, target, options)))
}

fn conclude(
    shaders: &[&CompiledShader],
    link: impl FnOnce(&[&Object]) -> (Option<LinkedProgram>, Vec<Diagnostic>),
) -> Outcome {
    let mut diagnostics: Vec<_> = shaders.iter().flat_map(|shader| &shader.diagnostics).cloned().collect();
    let Some(objects) = shaders.iter().map(|shader| shader.object.as_deref()).collect::<Option<Vec<_>>>() else {
        return Outcome { status: Status::CompileError, diagnostics, program: None };
    };
    let (program, found) = link(&objects);
    let status = if found.iter().any(Diagnostic::is_error) { Status::LinkError } else { Status::Ok };
    diagnostics.extend(found);
    Outcome { status, diagnostics, program }
}

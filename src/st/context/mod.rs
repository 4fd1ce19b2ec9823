//! OpenGL's shader, program and pipeline objects.
//!
//! A [`Context`] follows OpenGL's rules for names, deferred deletion, relinking and errors. Each method is one entry
//! point, and returns the [`GlError`] that the entry point would set; a call that fails changes nothing.

mod binary;
mod cache;
mod executable;
mod pipelines;
mod programs;
mod shaders;
mod uniforms;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use binary::PROGRAM_BINARY_FORMAT;
pub use cache::DiskCache;
pub use executable::{Changes, Executable};
pub use pipelines::Pipeline;
pub use programs::Program;
pub use shaders::ShaderObject;
pub use uniforms::UniformScalar;

use crate::nir::lower::Form;
use crate::target::{Api, Limit};
use crate::{Stage, Target};

/// What `glGetError` reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GlError {
    /// An enumerant is not one that the entry point takes.
    #[error("GL_INVALID_ENUM")]
    InvalidEnum = 0x0500,
    /// A number is out of range, or a name is not an object's.
    #[error("GL_INVALID_VALUE")]
    InvalidValue = 0x0501,
    /// The call does not suit the object or the current state.
    #[error("GL_INVALID_OPERATION")]
    InvalidOperation = 0x0502,
    /// The call could not be completed.
    #[error("GL_OUT_OF_MEMORY")]
    OutOfMemory = 0x0505,
}

/// The result of an entry point.
pub type GlResult<T = ()> = Result<T, GlError>;

/// Fails with `error` unless `condition` holds.
pub(crate) fn require(condition: bool, error: GlError) -> GlResult {
    if condition { Ok(()) } else { Err(error) }
}

/// The shader half of an OpenGL context. Contexts share nothing but a [`DiskCache`].
#[derive(Debug)]
pub struct Context {
    target: Arc<Target>,
    lower_io: bool,
    form: Form,
    optimize: bool,
    cache: Option<DiskCache>,
    /// Shaders and programs share one series of names.
    last_name: u32,
    shaders: FxHashMap<u32, ShaderObject>,
    programs: FxHashMap<u32, Program>,
    last_pipeline: u32,
    pipelines: FxHashMap<u32, Pipeline>,
    current_program: u32,
    current_pipeline: u32,
}

impl Context {
    /// A context with no objects. The target gives its limits and extensions.
    pub fn new(target: Target) -> Self {
        Self {
            target: Arc::new(target),
            lower_io: false,
            form: Form::empty(),
            optimize: true,
            cache: None,
            last_name: 0,
            shaders: FxHashMap::default(),
            programs: FxHashMap::default(),
            last_pipeline: 0,
            pipelines: FxHashMap::default(),
            current_program: 0,
            current_pipeline: 0,
        }
    }

    /// The limits and extensions.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The limits and extensions, to change for what is compiled and linked from now on.
    pub fn target_mut(&mut self) -> &mut Target {
        Arc::make_mut(&mut self.target)
    }

    /// Says whether linking lowers inputs and outputs; see [`LinkOptions::lower_io`](crate::linker::LinkOptions).
    pub fn set_lower_io(&mut self, in_linker: bool) {
        self.lower_io = in_linker;
    }

    /// Gives the driver's form, for when linking lowers IO; see [`LinkOptions::form`](crate::linker::LinkOptions).
    pub fn set_form(&mut self, form: Form) {
        self.form = form;
    }

    /// Says whether linking optimises; see [`LinkOptions::optimize`](crate::linker::LinkOptions).
    pub fn set_optimize(&mut self, optimize: bool) {
        self.optimize = optimize;
    }

    /// Keeps the results of compiling and linking in a folder, and looks there first.
    pub fn set_cache(&mut self, cache: Option<DiskCache>) {
        self.cache = cache;
    }

    /// What a draw or dispatch would run for a stage: the current program's code, or else the bound pipeline's.
    pub fn stage_executable(&self, stage: Stage) -> Option<&Executable> {
        self.programs.get(&self.stage_program(stage)?)?.executable.as_ref()
    }

    /// The name of the program that [`Context::stage_executable`] belongs to.
    pub fn stage_program(&self, stage: Stage) -> Option<u32> {
        let name = match self.current_program {
            0 => self.pipelines.get(&self.current_pipeline)?.stage_program(stage),
            name => name,
        };
        self.programs.get(&name)?.executable.as_ref()?.linked().stage(stage).map(|_| name)
    }

    fn fresh_name(&mut self) -> u32 {
        self.last_name += 1;
        self.last_name
    }

    /// The error for a name that is not of the kind of object that was wanted.
    fn wrong_name(&self, name: u32) -> GlError {
        let is_other_kind = self.shaders.contains_key(&name) || self.programs.contains_key(&name);
        if is_other_kind { GlError::InvalidOperation } else { GlError::InvalidValue }
    }

    fn is_es(&self) -> bool {
        self.target.api() == Api::Es
    }

    fn limit(&self, limit: Limit) -> u32 {
        self.target.limit(limit).max(0) as u32
    }
}

/// An info log: one line for each diagnostic.
fn info_log(diagnostics: &[crate::Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

//! OpenGL's shader, program and pipeline objects.
//!
//! A [`Context`] follows OpenGL's rules for names, deferred deletion, relinking and errors. Each method is one entry
//! point, and returns the [`GlError`] that the entry point would set; a call that fails changes nothing.
//!
//! | Files | Hold |
//! |---|---|
//! | `share`, `pool` | What contexts have in common, and the threads that compile and link for them |
//! | `shaders`, `compilation`, `named_strings` | Shader objects, and what compiling reads and makes |
//! | `programs`, `program`, `link`, `binary`, `cache` | The calls on programs, the object, and what linking makes |
//! | `executable`, `uniforms`, `locations`, `upload`, `scalar`, `subroutines` | The values of a linked program |
//! | `pipelines`, `feedback`, `validation`, `samplers`, `program_cache` | What a draw runs, and whether it may |
//! | `features`, `strings`, `labels` | What a version of the API has, what it says of itself, and labels |

mod binary;
mod cache;
mod compilation;
mod executable;
pub(crate) mod features;
mod feedback;
mod labels;
mod link;
mod linked;
mod locations;
mod named_strings;
mod pipelines;
mod pool;
mod program;
mod program_cache;
mod programs;
mod samplers;
mod scalar;
mod shaders;
mod share;
mod strings;
mod subroutines;
mod uniforms;
mod upload;
mod validation;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

pub use binary::PROGRAM_BINARY_FORMAT;
pub use cache::DiskCache;
pub use executable::{Changes, Executable};
pub(crate) use labels::MAX_LABEL_LENGTH;
pub use labels::Object;
pub use pipelines::Pipeline;
pub use program::Program;
pub use program_cache::ProgramCache;
pub use scalar::UniformScalar;
pub use shaders::ShaderObject;
pub use share::ShareGroup;
pub use validation::Draw;

use self::feedback::Capture;
use self::share::View;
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
#[inline]
pub(crate) fn require(condition: bool, error: GlError) -> GlResult {
    if condition { Ok(()) } else { Err(error) }
}

/// The shader half of an OpenGL context. It belongs to one thread at a time, and may be in a [`ShareGroup`] with others.
#[derive(Debug)]
pub struct Context {
    target: Arc<Target>,
    lower_io: bool,
    form: Form,
    optimize: bool,
    keep_names: bool,
    cache: Option<DiskCache>,
    compiler_threads: u32,
    group: ShareGroup,
    view: View,
    last_pipeline: u32,
    pipelines: FxHashMap<u32, Pipeline>,
    current_program: u32,
    current_pipeline: u32,
    /// The transform feedback objects that are active, by name.
    captures: FxHashMap<u32, Capture>,
    current_feedback: u32,
    /// The last draw that was found valid, with the view's revision at that time.
    valid_draw: Option<(Draw, u64)>,
}

impl Context {
    /// A context with no objects, in a group of its own. The target gives its limits and extensions.
    pub fn new(target: Target) -> Self {
        Self::in_group(target, &ShareGroup::default())
    }

    /// A context that shares the shaders, programs and named strings of a group.
    pub fn in_group(target: Target, group: &ShareGroup) -> Self {
        Self {
            target: Arc::new(target),
            lower_io: false,
            form: Form::empty(),
            optimize: true,
            keep_names: false,
            cache: None,
            compiler_threads: 0,
            group: group.clone(),
            view: group.objects().join(),
            last_pipeline: 0,
            pipelines: FxHashMap::default(),
            current_program: 0,
            current_pipeline: 0,
            captures: FxHashMap::default(),
            current_feedback: 0,
            valid_draw: None,
        }
    }

    /// The limits and extensions.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The limits and extensions, to change for what is compiled and linked from now on.
    pub fn target_mut(&mut self) -> &mut Target {
        self.view.revision += 1;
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

    /// Says whether linking keeps the names of locals; see [`LinkOptions::keep_names`](crate::linker::LinkOptions).
    pub fn set_keep_names(&mut self, keep_names: bool) {
        self.keep_names = keep_names;
    }

    /// Keeps the results of compiling and linking in a folder, and looks there first.
    pub fn set_cache(&mut self, cache: Option<DiskCache>) {
        self.cache = cache;
    }

    /// `glMaxShaderCompilerThreadsKHR`: how many threads may compile and link in the background, up to one for each core.
    /// With none, as at first, each call does its work before it returns.
    pub fn set_compiler_threads(&mut self, count: u32) {
        self.compiler_threads = count;
    }

    /// `GL_MAX_SHADER_COMPILER_THREADS_KHR`
    pub fn compiler_threads(&self) -> u32 {
        self.compiler_threads
    }

    /// What a draw or dispatch would run for a stage: the current program's code, or else the bound pipeline's.
    #[inline]
    pub fn stage_executable(&self, stage: Stage) -> Option<&Executable> {
        self.in_use(stage).map(|(_, executable)| executable)
    }

    /// The name of the program that [`Context::stage_executable`] belongs to.
    pub fn stage_program(&self, stage: Stage) -> Option<u32> {
        self.in_use(stage).map(|(name, _)| name)
    }

    fn in_use(&self, stage: Stage) -> Option<(u32, &Executable)> {
        let name = match self.current_program {
            0 => self.pipelines.get(&self.current_pipeline)?.stage_program(stage),
            name => name,
        };
        let executable = self.executable_in_use(name)?;
        executable.code.stages.contains(stage).then_some((name, executable))
    }

    #[inline]
    fn executable_in_use(&self, program: u32) -> Option<&Executable> {
        self.view.programs.get(&program)?.executable_in_use()
    }

    fn is_es(&self) -> bool {
        self.target.api() == Api::Es
    }

    fn limit(&self, limit: Limit) -> u32 {
        self.target.limit(limit).max(0) as u32
    }
}

/// Leaves the group, which keeps the objects and their latest values.
impl Drop for Context {
    fn drop(&mut self) {
        self.flush();
        let mut objects = self.group.objects();
        objects.leave(&self.view);
        for capture in self.captures.values() {
            objects.end_capture(capture.program);
        }
        for program in self.pipelines.values().flat_map(Pipeline::uses).chain([self.current_program]) {
            objects.release(program);
        }
    }
}

/// A panic in one context must not stop the others, so a poisoned lock is taken all the same.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An info log: one line for each diagnostic.
fn info_log(diagnostics: &[crate::Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

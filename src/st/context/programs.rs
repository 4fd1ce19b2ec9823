//! Program objects: their state before linking, linking, and use.

use std::sync::Arc;

use super::GlError::{InvalidOperation, InvalidValue};
use super::cache::Key;
use super::shaders::Compilation;
use super::{Context, Executable, GlResult, info_log, require};
use crate::Stage;
use crate::linker::{FeedbackMode, LinkOptions, LinkedProgram};
use crate::target::{Api, Limit};

/// A program object.
#[derive(Debug, Default)]
pub struct Program {
    shaders: Vec<u32>,
    pub(super) options: LinkOptions,
    /// The last successful link's. After a failed one it serves only the draws of a program that is still in use.
    pub(super) executable: Option<Executable>,
    linked: bool,
    validated: bool,
    retrievable: bool,
    delete_pending: bool,
    log: String,
}

/// All that a link reads.
#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub shaders: Vec<Arc<Compilation>>,
    pub options: LinkOptions,
}

impl Program {
    /// `glGetAttachedShaders`
    pub fn attached_shaders(&self) -> &[u32] {
        &self.shaders
    }

    /// The state that the next link will read.
    pub fn options(&self) -> &LinkOptions {
        &self.options
    }

    /// What the last link made, if it succeeded.
    pub fn executable(&self) -> Option<&Executable> {
        self.executable.as_ref().filter(|_| self.linked)
    }

    /// What draws run while the program is in use: the last successful link's, even if a later one failed.
    pub fn executable_in_use(&self) -> Option<&Executable> {
        self.executable.as_ref()
    }

    /// `GL_LINK_STATUS`
    pub fn is_linked(&self) -> bool {
        self.linked
    }

    /// `GL_VALIDATE_STATUS`
    pub fn is_validated(&self) -> bool {
        self.validated
    }

    /// `GL_PROGRAM_BINARY_RETRIEVABLE_HINT`. A binary can be retrieved whatever the hint.
    pub fn is_retrievable(&self) -> bool {
        self.retrievable
    }

    /// `GL_DELETE_STATUS`
    pub fn is_delete_pending(&self) -> bool {
        self.delete_pending
    }

    /// `glGetProgramInfoLog`
    pub fn info_log(&self) -> &str {
        &self.log
    }

    /// Takes the result of a link, or of loading a binary.
    pub(super) fn conclude(&mut self, executable: Option<Executable>, log: String) {
        (self.linked, self.validated, self.log) = (executable.is_some(), false, log);
        self.executable = executable.or(self.executable.take());
    }
}

impl Context {
    /// `glCreateProgram`
    pub fn create_program(&mut self) -> u32 {
        let name = self.fresh_name();
        self.programs.insert(name, Program::default());
        name
    }

    /// The program of this name, for queries.
    pub fn program(&self, name: u32) -> GlResult<&Program> {
        self.programs.get(&name).ok_or_else(|| self.wrong_name(name))
    }

    pub(super) fn program_mut(&mut self, name: u32) -> GlResult<&mut Program> {
        let error = self.wrong_name(name);
        self.programs.get_mut(&name).ok_or(error)
    }

    /// What a program's last link made. It is an error if that link failed.
    pub fn executable(&self, program: u32) -> GlResult<&Executable> {
        self.program(program)?.executable().ok_or(InvalidOperation)
    }

    pub(super) fn executable_mut(&mut self, program: u32) -> GlResult<&mut Executable> {
        let program = self.program_mut(program)?;
        program.executable.as_mut().filter(|_| program.linked).ok_or(InvalidOperation)
    }

    /// `glAttachShader`. OpenGL ES allows one shader a stage.
    pub fn attach_shader(&mut self, program: u32, shader: u32) -> GlResult {
        let (attached, stage) = (&self.program(program)?.shaders, self.shader(shader)?.stage());
        let clashes = |other: &u32| *other == shader || (self.is_es() && self.shaders[other].stage() == stage);
        require(!attached.iter().any(clashes), InvalidOperation)?;
        self.program_mut(program)?.shaders.push(shader);
        self.shader_mut(shader)?.attachments += 1;
        Ok(())
    }

    /// `glDetachShader`
    pub fn detach_shader(&mut self, program: u32, shader: u32) -> GlResult {
        let (attached, _) = (&self.program(program)?.shaders, self.shader(shader)?);
        let position = attached.iter().position(|&other| other == shader).ok_or(InvalidOperation)?;
        self.program_mut(program)?.shaders.remove(position);
        self.shader_mut(shader)?.attachments -= 1;
        self.collect_shader(shader);
        Ok(())
    }

    /// `glBindAttribLocation`
    pub fn bind_attribute(&mut self, program: u32, name: &str, location: u32) -> GlResult {
        self.program(program)?;
        require(!name.starts_with("gl_"), InvalidOperation)?;
        require(location < self.limit(Limit::VertexAttribs), InvalidValue)?;
        self.program_mut(program)?.options.attribute_bindings.insert(name.into(), location);
        Ok(())
    }

    /// `glBindFragDataLocationIndexed`
    pub fn bind_frag_data(&mut self, program: u32, name: &str, location: u32, index: u32) -> GlResult {
        self.program(program)?;
        require(!name.starts_with("gl_"), InvalidOperation)?;
        let limit = if index == 0 { Limit::DrawBuffers } else { Limit::DualSourceDrawBuffers };
        require(index <= 1 && location < self.limit(limit), InvalidValue)?;
        self.program_mut(program)?.options.frag_data_bindings.insert(name.into(), (location, index));
        Ok(())
    }

    /// `glTransformFeedbackVaryings`
    pub fn set_feedback_varyings(&mut self, program: u32, names: Vec<String>, mode: FeedbackMode) -> GlResult {
        self.program(program)?;
        let next_buffers = names.iter().filter(|name| *name == "gl_NextBuffer").count();
        if mode == FeedbackMode::Separate {
            require(names.len() <= self.limit(Limit::TransformFeedbackSeparateAttribs) as usize, InvalidValue)?;
            let skips = names.iter().any(|name| name.starts_with("gl_SkipComponents"));
            require(self.is_es() || (next_buffers == 0 && !skips), InvalidOperation)?;
        }
        require(next_buffers < self.limit(Limit::TransformFeedbackBuffers).max(1) as usize, InvalidOperation)?;
        let options = &mut self.program_mut(program)?.options;
        (options.feedback_varyings, options.feedback_mode) = (names, mode);
        Ok(())
    }

    /// `GL_PROGRAM_SEPARABLE`
    pub fn set_separable(&mut self, program: u32, separable: bool) -> GlResult {
        self.program_mut(program).map(|program| program.options.separable = separable)
    }

    /// `GL_PROGRAM_BINARY_RETRIEVABLE_HINT`
    pub fn set_retrievable(&mut self, program: u32, retrievable: bool) -> GlResult {
        self.program_mut(program).map(|program| program.retrievable = retrievable)
    }

    /// `glLinkProgram`. If it fails, a program that is in use keeps its executable.
    pub fn link_program(&mut self, name: u32) -> GlResult {
        let program = self.program(name)?;
        let compilations =
            program.shaders.iter().map(|shader| self.shaders[shader].compilation.clone().filter(|it| it.is_ok()));
        let (executable, log) = match compilations.collect::<Option<_>>() {
            Some(shaders) => self.link(Recipe { shaders, options: self.with_own_options(program.options.clone()) }),
            None => (None, "error: an attached shader has not been compiled successfully\n".into()),
        };
        self.program_mut(name).map(|program| program.conclude(executable, log))
    }

    /// A program's options, with those that belong to the context.
    pub(super) fn with_own_options(&self, options: LinkOptions) -> LinkOptions {
        LinkOptions { lower_io: self.lower_io, form: self.form, optimize: self.optimize, warn_unused: false, ..options }
    }

    pub(super) fn link(&mut self, recipe: Recipe) -> (Option<Executable>, String) {
        if recipe.shaders.is_empty() && self.target.api() == Api::Compatibility {
            // Every stage is fixed-function.
            return (Some(Executable::new(LinkedProgram::empty(), recipe)), String::new());
        }
        let key = self.cache.as_ref().map(|_| {
            Key::of(&(
                &self.target,
                recipe.shaders.iter().map(|shader| shader.key()).collect::<Vec<_>>(),
                &recipe.options,
            ))
        });
        let entry = self.cache.as_ref().zip(key).and_then(|(cache, key)| cache.load(key));
        if let Some((linked, log)) = entry.and_then(|bytes| postcard::from_bytes(&bytes).ok())
            && LinkedProgram::is_consistent(&linked)
        {
            return (Some(Executable::new(linked, recipe)), log);
        }
        let shaders: Vec<_> = recipe.shaders.iter().map(|shader| shader.compiled()).collect();
        let outcome = crate::link(&shaders, &self.target, &recipe.options);
        // What compiling said is in the shaders' own logs, unless it is why the link failed.
        let compiled = shaders.iter().filter(|_| shaders.iter().all(|shader| shader.is_ok()));
        let log = info_log(&outcome.diagnostics[compiled.map(|shader| shader.diagnostics().len()).sum()..]);
        if let (Some(cache), Some(key), Some(linked)) = (&mut self.cache, key, &outcome.program)
            && let Ok(bytes) = postcard::to_stdvec(&(linked, &log))
        {
            cache.store(key, &bytes);
        }
        (outcome.program.map(|linked| Executable::new(linked, recipe)), log)
    }

    /// `glCreateShaderProgramv`
    pub fn create_shader_program(&mut self, stage: Stage, text: impl Into<String>) -> GlResult<u32> {
        let (shader, program) = (self.create_shader(stage), self.create_program());
        self.shader_source(shader, text)?;
        self.compile_shader(shader)?;
        self.set_separable(program, true)?;
        if self.shader(shader)?.is_compiled() {
            self.attach_shader(program, shader)?;
            self.link_program(program)?;
            self.detach_shader(program, shader)?;
        }
        let log = self.shader(shader)?.info_log();
        self.program_mut(program)?.log += &log;
        self.delete_shader(shader).map(|()| program)
    }

    /// `glValidateProgram`
    pub fn validate_program(&mut self, name: u32) -> GlResult {
        let program = self.program_mut(name)?;
        let fault = match program.executable() {
            Some(executable) => super::executable::sampler_conflict([executable]),
            None => Some("the program is not linked".into()),
        };
        program.validated = fault.is_none();
        if let Some(fault) = fault {
            program.log = format!("error: {fault}\n");
        }
        Ok(())
    }

    /// `glUseProgram`
    pub fn use_program(&mut self, name: u32) -> GlResult {
        if name != 0 {
            self.executable(name)?;
        }
        let previous = std::mem::replace(&mut self.current_program, name);
        self.collect_program(previous);
        self.reset_subroutines();
        Ok(())
    }

    /// `GL_CURRENT_PROGRAM`
    pub fn current_program(&self) -> u32 {
        self.current_program
    }

    /// `glDeleteProgram`. The object stays while it is current or in a pipeline.
    pub fn delete_program(&mut self, name: u32) -> GlResult {
        if name != 0 {
            self.program_mut(name)?.delete_pending = true;
            self.collect_program(name);
        }
        Ok(())
    }

    pub(super) fn collect_program(&mut self, name: u32) {
        let in_use =
            || self.current_program == name || self.pipelines.values().any(|pipeline| pipeline.refers_to(name));
        if self.programs.get(&name).is_some_and(|program| program.delete_pending && !in_use()) {
            for shader in self.programs.remove(&name).into_iter().flat_map(|program| program.shaders) {
                self.shaders.entry(shader).and_modify(|shader| shader.attachments -= 1);
                self.collect_shader(shader);
            }
        }
    }
}

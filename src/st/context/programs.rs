//! The calls that set up, link, use and delete programs.

use super::GlError::{InvalidOperation, InvalidValue};
use super::features::FEEDBACK_MARKERS;
use super::link::{Link, NOT_COMPILED, Outcome, Recipe};
use super::program::ProgramState;
use super::shaders::join_strings;
use super::share::wrong_name;
use super::{Context, Executable, GlResult, Program, require};
use crate::Stage;
use crate::linker::{FeedbackMode, LinkOptions};
use crate::target::Limit;

impl Context {
    /// `glCreateProgram`
    pub fn create_program(&mut self) -> u32 {
        self.change(|objects| objects.add_program(ProgramState::default()))
    }

    /// The program of this name, for queries.
    #[inline]
    pub fn program(&self, name: u32) -> GlResult<&Program> {
        self.view.programs.get(&name).ok_or_else(|| wrong_name(self.view.shaders.contains_key(&name)))
    }

    #[inline]
    pub(super) fn program_mut(&mut self, name: u32) -> GlResult<&mut Program> {
        self.view.programs.get_mut(&name).ok_or_else(|| wrong_name(self.view.shaders.contains_key(&name)))
    }

    /// What a program's last link made. It is an error if that link failed.
    #[inline]
    pub fn executable(&self, program: u32) -> GlResult<&Executable> {
        self.program(program)?.executable().ok_or(InvalidOperation)
    }

    /// Changes a program for the whole group. A wrong name is the first error, and `checked` the next.
    pub(super) fn change_program(
        &mut self,
        name: u32,
        checked: GlResult,
        change: impl FnOnce(&mut ProgramState),
    ) -> GlResult {
        self.change(|objects| {
            objects.program(name).and(checked)?;
            objects.program_mut(name).map(change)
        })
    }

    /// `glAttachShader`. OpenGL ES allows one shader a stage.
    pub fn attach_shader(&mut self, program: u32, shader: u32) -> GlResult {
        let is_es = self.is_es();
        self.change(|objects| {
            let attached = &objects.program(program)?.shaders;
            let stage = objects.shader(shader)?.stage();
            let has_stage = |other: u32| objects.shader(other).is_ok_and(|other| other.stage() == stage);
            require(!attached.iter().any(|&other| other == shader || (is_es && has_stage(other))), InvalidOperation)?;
            objects.program_mut(program)?.shaders.push(shader);
            objects.shader_mut(shader)?.attachments += 1;
            Ok(())
        })
    }

    /// `glDetachShader`
    pub fn detach_shader(&mut self, program: u32, shader: u32) -> GlResult {
        self.change(|objects| {
            let attached = &objects.program(program)?.shaders;
            objects.shader(shader)?;
            let position = attached.iter().position(|&other| other == shader).ok_or(InvalidOperation)?;
            objects.program_mut(program)?.shaders.remove(position);
            objects.shader_mut(shader)?.attachments -= 1;
            objects.collect_shader(shader);
            Ok(())
        })
    }

    /// `glBindAttribLocation`
    pub fn bind_attribute(&mut self, program: u32, name: &str, location: u32) -> GlResult {
        let checked = require(!name.starts_with("gl_"), InvalidOperation)
            .and(require(location < self.limit(Limit::VertexAttribs), InvalidValue));
        self.change_program(program, checked, |it| _ = it.options.attribute_bindings.insert(name.into(), location))
    }

    /// `glBindFragDataLocationIndexed`
    pub fn bind_frag_data(&mut self, program: u32, name: &str, location: u32, index: u32) -> GlResult {
        let limit = if index == 0 { Limit::DrawBuffers } else { Limit::DualSourceDrawBuffers };
        let checked = require(!name.starts_with("gl_"), InvalidOperation)
            .and(require(index <= 1 && location < self.limit(limit), InvalidValue));
        self.change_program(program, checked, |program| {
            program.options.frag_data_bindings.insert(name.into(), (location, index));
        })
    }

    /// `glTransformFeedbackVaryings`
    pub fn set_feedback_varyings(&mut self, program: u32, names: Vec<String>, mode: FeedbackMode) -> GlResult {
        self.change_program(program, self.check_feedback_varyings(&names, mode), |program| {
            program.options.feedback_varyings = names;
            program.options.feedback_mode = mode;
        })
    }

    fn check_feedback_varyings(&self, names: &[String], mode: FeedbackMode) -> GlResult {
        let is_separate = mode == FeedbackMode::Separate;
        let most = self.limit(Limit::TransformFeedbackSeparateAttribs) as usize;
        require(!is_separate || names.len() <= most, InvalidValue)?;
        // Without the markers these are names like any other, which fail the link.
        if self.is_es() || !self.has(FEEDBACK_MARKERS) {
            return Ok(());
        }
        let next_buffers = names.iter().filter(|name| *name == "gl_NextBuffer").count();
        let skips = names.iter().any(|name| name.starts_with("gl_SkipComponents"));
        require(!is_separate || (next_buffers == 0 && !skips), InvalidOperation)?;
        require(next_buffers < self.limit(Limit::TransformFeedbackBuffers).max(1) as usize, InvalidOperation)
    }

    /// `GL_PROGRAM_SEPARABLE`
    pub fn set_separable(&mut self, program: u32, separable: bool) -> GlResult {
        self.change_program(program, Ok(()), |program| program.options.separable = separable)
    }

    /// `GL_PROGRAM_BINARY_RETRIEVABLE_HINT`, which takes effect with the next successful link.
    pub fn set_retrievable(&mut self, program: u32, retrievable: bool) -> GlResult {
        self.change_program(program, Ok(()), |program| program.retrievable.for_next_link = retrievable)
    }

    /// `glLinkProgram`. If it fails, a program that is in use keeps its executable.
    pub fn link_program(&mut self, name: u32) -> GlResult {
        self.check_linkable(name)?;
        let program = self.program(name)?;
        let compilation = |&shader: &u32| self.shader(shader).ok()?.compilation.clone();
        let shaders: Option<_> = program.attached_shaders().iter().map(compilation).collect();
        let recipe =
            shaders.map(|shaders| Recipe { shaders, options: self.with_own_options(program.options().clone()) });
        let link = self.start_linking(|linker| match recipe.filter(Recipe::is_compiled) {
            Some(recipe) => linker.link(recipe),
            None => Outcome::failure(NOT_COMPILED),
        });
        self.install(name, link)
    }

    /// No program may be linked while transform feedback uses it, in any context.
    pub(super) fn check_linkable(&mut self, name: u32) -> GlResult {
        self.change(|objects| objects.program(name).and(require(!objects.is_capturing(name), InvalidOperation)))
    }

    /// Makes a link the last one of a program.
    pub(super) fn install(&mut self, name: u32, link: Link) -> GlResult {
        let program = self.program(name)?;
        // Should this link fail, draws go on with what the one before it made.
        if program.is_complete() || self.is_using(name) {
            program.executable();
        }
        let was_retrievable = program.is_retrievable();
        self.change_program(name, Ok(()), |program| {
            program.link = Some(link);
            program.values = None;
            program.validation = None;
            program.retrievable.before_last_link = was_retrievable;
            program.retrievable.at_last_link = program.retrievable.for_next_link;
        })?;
        let program = self.program_mut(name)?;
        if program.is_complete() {
            program.settle();
        }
        Ok(())
    }

    fn is_using(&self, program: u32) -> bool {
        self.current_program == program || self.pipelines.values().any(|it| it.uses().any(|name| name == program))
    }

    /// `glCreateShaderProgramv`, for one string.
    pub fn create_shader_program(&mut self, stage: Stage, text: impl Into<String>) -> GlResult<u32> {
        Ok(self.create_shader_program_from_strings(stage, &[text.into().as_bytes()]))
    }

    /// `glCreateShaderProgramv`
    pub fn create_shader_program_from_strings(&mut self, stage: Stage, strings: &[&[u8]]) -> u32 {
        let (source, _) = join_strings(stage, strings);
        let shader = self.start_compiling(stage, source, Vec::new());
        let options = LinkOptions { separable: true, ..LinkOptions::default() };
        let recipe = Recipe { shaders: vec![shader.clone()], options: self.with_own_options(options.clone()) };
        let link = self.start_linking(move |linker| {
            let mut outcome = if recipe.is_compiled() { linker.link(recipe) } else { Outcome::failure("") };
            outcome.log += &shader.verdict.wait().log;
            outcome
        });
        self.change(|objects| {
            // OpenGL defines the call by a shader object, which takes a name.
            objects.fresh_name();
            objects.add_program(ProgramState { options, link: Some(link), ..ProgramState::default() })
        })
    }

    /// `glUseProgram`
    pub fn use_program(&mut self, name: u32) -> GlResult {
        require(!self.is_capturing(), InvalidOperation)?;
        self.synchronize();
        if name != 0 {
            let program = self.program_mut(name)?;
            program.settle();
            program.executable_mut().ok_or(InvalidOperation)?.reset_subroutines();
        }
        let previous = self.current_program;
        if name != previous {
            self.change(|objects| objects.move_uses(&[previous], &[name]))?;
            self.current_program = name;
            self.valid_draw = None;
        }
        if name == 0 {
            self.reset_subroutines();
        }
        Ok(())
    }

    /// `GL_CURRENT_PROGRAM`
    pub fn current_program(&self) -> u32 {
        self.current_program
    }

    /// `glDeleteProgram`. The object stays while it is current or in a pipeline, in any context.
    pub fn delete_program(&mut self, name: u32) -> GlResult {
        if name == 0 {
            return Ok(());
        }
        self.change(|objects| {
            objects.program_mut(name)?.delete_pending = true;
            objects.collect_program(name);
            Ok(())
        })
    }
}

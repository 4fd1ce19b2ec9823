//! Program pipeline objects. They are never shared.

use super::GlError::InvalidOperation;
use super::{Context, GlResult, require};
use crate::Stage;
use crate::linker::Stages;

/// A program pipeline object.
#[derive(Debug, Default)]
pub struct Pipeline {
    pub(super) programs: [u32; Stage::ALL.len()],
    active: u32,
    /// A generated name becomes an object only when it is first used.
    exists: bool,
    pub(super) validated: bool,
    pub(super) log: String,
    pub(super) label: Vec<u8>,
    /// The revision of the context's view at which a draw last found it valid.
    pub(super) valid_at: Option<u64>,
}

impl Pipeline {
    /// The name of a stage's program, or 0.
    pub fn stage_program(&self, stage: Stage) -> u32 {
        self.programs[stage as usize]
    }

    /// `GL_ACTIVE_PROGRAM`
    pub fn active_program(&self) -> u32 {
        self.active
    }

    /// `GL_VALIDATE_STATUS`
    pub fn is_validated(&self) -> bool {
        self.validated
    }

    /// `glGetProgramPipelineInfoLog`
    pub fn info_log(&self) -> &str {
        &self.log
    }

    /// The program of each stage and the active one, each of which counts as a use. Some may be 0.
    pub(super) fn uses(&self) -> impl Iterator<Item = u32> {
        self.programs.into_iter().chain([self.active])
    }
}

impl Context {
    /// `glGenProgramPipelines`, for one name.
    pub fn generate_pipeline(&mut self) -> u32 {
        self.last_pipeline += 1;
        self.pipelines.insert(self.last_pipeline, Pipeline::default());
        self.last_pipeline
    }

    /// `glIsProgramPipeline`
    pub fn is_pipeline(&self, name: u32) -> bool {
        self.pipelines.get(&name).is_some_and(|pipeline| pipeline.exists)
    }

    /// The pipeline of a generated name, for queries. Like any use, this makes the name an object.
    pub fn pipeline(&mut self, name: u32) -> GlResult<&Pipeline> {
        self.pipeline_mut(name).map(|pipeline| &*pipeline)
    }

    pub(super) fn pipeline_mut(&mut self, name: u32) -> GlResult<&mut Pipeline> {
        let pipeline = self.pipelines.get_mut(&name).ok_or(InvalidOperation)?;
        pipeline.exists = true;
        Ok(pipeline)
    }

    /// `glBindProgramPipeline`. A current program overrides the pipeline.
    pub fn bind_pipeline(&mut self, name: u32) -> GlResult {
        require(!self.is_capturing(), InvalidOperation)?;
        if name != 0 {
            self.pipeline_mut(name)?;
        }
        self.current_pipeline = name;
        self.valid_draw = None;
        if self.current_program == 0 {
            self.reset_subroutines();
        }
        Ok(())
    }

    /// `GL_PROGRAM_PIPELINE_BINDING`
    pub fn current_pipeline(&self) -> u32 {
        self.current_pipeline
    }

    /// `glDeleteProgramPipelines`, for one name. An unknown name is ignored.
    pub fn delete_pipeline(&mut self, name: u32) {
        let Some(pipeline) = self.pipelines.remove(&name) else { return };
        if self.current_pipeline == name {
            self.current_pipeline = 0;
            self.valid_draw = None;
        }
        self.change(|objects| {
            for program in pipeline.uses() {
                objects.release(program);
            }
        });
    }

    /// `glUseProgramStages`. A stage that the program lacks is emptied.
    pub fn use_program_stages(&mut self, name: u32, stages: &[Stage], program: u32) -> GlResult {
        self.synchronize();
        let previous = self.pipeline_mut(name)?.programs;
        require(name != self.current_pipeline || !self.is_capturing(), InvalidOperation)?;
        let mut present = Stages::default();
        if program != 0 {
            let executable = self.executable(program)?;
            require(executable.is_separable(), InvalidOperation)?;
            present = executable.code.stages;
        }
        let mut programs = previous;
        for &stage in stages {
            programs[stage as usize] = if present.contains(stage) { program } else { 0 };
        }
        self.change(|objects| objects.move_uses(&previous, &programs))?;
        let pipeline = self.pipeline_mut(name)?;
        pipeline.programs = programs;
        pipeline.validated = false;
        if programs != previous {
            pipeline.valid_at = None;
            self.valid_draw = None;
        }
        if self.current_program == 0 && self.current_pipeline == name {
            self.reset_subroutines();
        }
        Ok(())
    }

    /// `glActiveShaderProgram`
    pub fn set_active_program(&mut self, name: u32, program: u32) -> GlResult {
        self.synchronize();
        if program != 0 {
            self.executable(program)?;
        }
        let previous = self.pipeline_mut(name)?.active;
        self.change(|objects| objects.move_uses(&[previous], &[program]))?;
        self.pipeline_mut(name)?.active = program;
        Ok(())
    }
}

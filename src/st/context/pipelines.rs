//! Program pipeline objects, and whether a draw could use one.

use super::GlError::InvalidOperation;
use super::executable::sampler_conflict;
use super::{Context, Executable, GlResult, require};
use crate::Stage;

/// A program pipeline object.
#[derive(Debug, Default)]
pub struct Pipeline {
    programs: [u32; Stage::ALL.len()],
    active: u32,
    /// A generated name becomes an object only when it is first used.
    exists: bool,
    validated: bool,
    log: String,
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

    pub(super) fn refers_to(&self, program: u32) -> bool {
        self.active == program || self.programs.contains(&program)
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

    fn pipeline_mut(&mut self, name: u32) -> GlResult<&mut Pipeline> {
        let pipeline = self.pipelines.get_mut(&name).ok_or(InvalidOperation)?;
        pipeline.exists = true;
        Ok(pipeline)
    }

    /// `glBindProgramPipeline`. A current program overrides the pipeline.
    pub fn bind_pipeline(&mut self, name: u32) -> GlResult {
        if name != 0 {
            self.pipeline_mut(name)?;
        }
        self.current_pipeline = name;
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
        }
        pipeline.programs.into_iter().chain([pipeline.active]).for_each(|program| self.collect_program(program));
    }

    /// `glUseProgramStages`. A stage that the program lacks is emptied.
    pub fn use_program_stages(&mut self, name: u32, stages: &[Stage], program: u32) -> GlResult {
        self.pipeline_mut(name)?;
        let linked = (program != 0).then(|| self.executable(program).map(|it| it.linked().clone())).transpose()?;
        require(linked.as_ref().is_none_or(|linked| linked.separable), InvalidOperation)?;
        let pipeline = self.pipeline_mut(name)?;
        let previous = pipeline.programs;
        for &stage in stages {
            pipeline.programs[stage as usize] =
                linked.as_ref().and_then(|linked| linked.stage(stage)).map_or(0, |_| program);
        }
        pipeline.validated = false;
        previous.into_iter().for_each(|program| self.collect_program(program));
        if self.current_program == 0 && self.current_pipeline == name {
            self.reset_subroutines();
        }
        Ok(())
    }

    /// `glActiveShaderProgram`
    pub fn set_active_program(&mut self, name: u32, program: u32) -> GlResult {
        if program != 0 {
            self.executable(program)?;
        }
        let previous = std::mem::replace(&mut self.pipeline_mut(name)?.active, program);
        self.collect_program(previous);
        Ok(())
    }

    /// `glValidateProgramPipeline`
    pub fn validate_pipeline(&mut self, name: u32) -> GlResult {
        let programs = self.pipeline_mut(name)?.programs;
        let fault = self.pipeline_fault(programs);
        let pipeline = self.pipeline_mut(name)?;
        (pipeline.validated, pipeline.log) =
            (fault.is_none(), fault.map_or(String::new(), |fault| format!("error: {fault}\n")));
        Ok(())
    }

    /// Why a draw or dispatch must fail with the programs that are now in use, if it must.
    pub fn draw_fault(&self) -> Option<String> {
        match self.programs.get(&self.current_program) {
            Some(program) => sampler_conflict(&program.executable),
            None => self.pipeline_fault(self.pipelines.get(&self.current_pipeline)?.programs),
        }
    }

    fn pipeline_fault(&self, programs: [u32; Stage::ALL.len()]) -> Option<String> {
        let has = |stage: Stage| programs[stage as usize] != 0;
        let mut used: Vec<(u32, &Executable)> = Vec::new();
        for (name, executable) in
            programs.iter().filter_map(|name| Some((*name, self.programs.get(name)?.executable.as_ref()?)))
        {
            let mut stages = executable.linked().stages.iter().map(|linked| linked.shader.stage);
            if !executable.linked().separable {
                return Some(format!("program {name} was linked again without being separable"));
            } else if let Some(stage) = stages.find(|&stage| programs[stage as usize] != name) {
                return Some(format!("program {name} is in the pipeline, but its {stage} shader is not"));
            } else if used.last().is_none_or(|&(last, _)| last != name) {
                if used.iter().any(|&(earlier, _)| earlier == name) {
                    return Some(format!("another program's stage lies between two of program {name}"));
                }
                used.push((name, executable));
            }
        }
        if used.is_empty() {
            return Some("the pipeline has no program".into());
        }
        if !has(Stage::Vertex) && [Stage::TessControl, Stage::TessEvaluation, Stage::Geometry].into_iter().any(has) {
            return Some("the pipeline has no vertex shader".into());
        }
        // Only OpenGL ES requires the interfaces between programs to match exactly.
        let graphics =
            used.windows(2).filter(|pair| self.is_es() && pair[1].1.linked().stage(Stage::Compute).is_none());
        let mismatch = graphics.into_iter().find_map(|pair| {
            let name = pair[0].1.linked().first_mismatch(pair[1].1.linked())?;
            Some(format!("varying `{name}` does not match between programs {} and {}", pair[0].0, pair[1].0))
        });
        mismatch.or_else(|| sampler_conflict(used.iter().map(|&(_, executable)| executable)))
    }
}

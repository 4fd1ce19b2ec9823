//! The choice of subroutines. It belongs to the context, and is lost whenever the programs in use are set.

use super::GlError::{InvalidOperation, InvalidValue};
use super::uniforms::read;
use super::{Context, Executable, GlResult, require};
use crate::Stage;
use crate::linker::{Interface, Resource};

impl Context {
    /// `glUniformSubroutinesuiv`: a subroutine's index for each location of the current program of a stage.
    pub fn set_subroutines(&mut self, stage: Stage, indices: &[u32]) -> GlResult {
        let executable = self.stage_executable_mut(stage).ok_or(InvalidOperation)?;
        let linked = executable.linked().clone();
        let uniforms = &linked.resources[Interface::SubroutineUniform(stage)];
        let subroutines = &linked.resources[Interface::Subroutine(stage)];
        let locations = linked.resources.locations(Interface::SubroutineUniform(stage));
        require(indices.len() == locations as usize, InvalidValue)?;
        for (uniform, location, _) in elements(uniforms) {
            require(subroutines.iter().any(|subroutine| subroutine.location == Some(indices[location])), InvalidValue)?;
            require(uniform.members.contains(&indices[location]), InvalidOperation)?;
        }
        for (_, location, offset) in elements(uniforms) {
            executable.write(offset, &indices[location].to_le_bytes());
        }
        Ok(())
    }

    /// `glGetUniformSubroutineuiv`
    pub fn subroutine(&self, stage: Stage, location: i32) -> GlResult<u32> {
        let executable = self.stage_executable(stage).ok_or(InvalidOperation)?;
        let mut elements = elements(&executable.resources()[Interface::SubroutineUniform(stage)]);
        let (_, _, offset) = elements.find(|&(_, at, _)| usize::try_from(location) == Ok(at)).ok_or(InvalidValue)?;
        Ok(read(&executable.values().block, offset, 4) as u32)
    }

    /// Resets those of the bound pipeline's programs. A program that is still linking starts afresh in any case.
    pub(super) fn reset_subroutines(&mut self) {
        let Some(pipeline) = self.pipelines.get(&self.current_pipeline) else { return };
        for name in Stage::ALL.iter().map(|&stage| pipeline.stage_program(stage)) {
            let program = self.view.programs.get_mut(&name).filter(|program| program.is_complete());
            if let Some(executable) = program.and_then(|program| program.executable_in_use_mut()) {
                executable.reset_subroutines();
            }
        }
    }

    fn stage_executable_mut(&mut self, stage: Stage) -> Option<&mut Executable> {
        self.view.programs.get_mut(&self.stage_program(stage)?)?.executable_in_use_mut()
    }
}

/// Each element of some subroutine uniforms, with its location and its offset.
fn elements(uniforms: &[Resource]) -> impl Iterator<Item = (&Resource, usize, usize)> {
    uniforms.iter().flat_map(|uniform| {
        let offsets = (0..uniform.array_size).flat_map(|element| uniform.scalar_offsets(element));
        offsets.zip(uniform.location.unwrap_or(0) as usize..).map(move |(offset, location)| (uniform, location, offset))
    })
}

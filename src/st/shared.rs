//! What all the stages of a pipeline have in common, for a back end that declares a resource alike in each.

use rustc_hash::FxHashSet;

use crate::Stage;
use crate::nir::{Builtin, Mode, Shader, State, StateValue, Types, Variable};

/// The resources of a pipeline's programs, and all the state that any of its variants can read.
#[derive(Debug)]
#[cfg_attr(not(feature = "spirv"), expect(dead_code, reason = "only the SPIR-V back end reads it"))]
pub(crate) struct SharedResources {
    /// The types of the variables.
    pub types: Types,
    /// Each program's uniforms and blocks, once each.
    pub programs: Vec<Vec<Variable>>,
    program_of: [Option<usize>; Stage::ALL.len()],
    /// Every stage of every variant lists this.
    pub state: Vec<StateValue>,
}

impl SharedResources {
    /// Takes finalized stages, each with the number of its program. Each must list the state of those before it.
    pub fn of(stages: &[(usize, &Shader)]) -> Self {
        let mut types = Types::default();
        let mut programs = vec![Vec::new(); stages.last().map_or(0, |&(program, _)| program + 1)];
        let mut program_of = [None; Stage::ALL.len()];
        let mut seen = FxHashSet::default();
        for &(program, shader) in stages {
            program_of[shader.stage as usize] = Some(program);
            for (_, variable) in shader.variables.iter() {
                let is_resource = matches!(variable.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo);
                // Subroutine uniforms of two stages may share a name, but not an offset.
                if is_resource && seen.insert((program, variable.mode, &variable.name, variable.placement.offset)) {
                    programs[program]
                        .push(Variable { ty: types.import(&shader.types, variable.ty), ..variable.clone() });
                }
            }
        }
        let mut state = stages.last().map(|(_, shader)| shader.state.clone()).unwrap_or_default();
        for value in added_state(stages) {
            if !state.contains(&value) {
                state.push(value);
            }
        }
        Self { types, programs, program_of, state }
    }
}

#[cfg(feature = "spirv")]
impl SharedResources {
    /// `None` for a stage that is generated.
    pub fn program_of(&self, stage: Stage) -> Option<usize> {
        self.program_of[stage as usize]
    }

    /// The uniforms and blocks of a stage's program.
    pub fn variables_of(&self, stage: Stage) -> &[Variable] {
        self.program_of(stage).map_or(&[], |program| &self.programs[program])
    }
}

/// The state that a key, a generated stage or the back end can add to these stages.
fn added_state(stages: &[(usize, &Shader)]) -> Vec<StateValue> {
    use State::*;
    let shader = |stage| stages.iter().map(|&(_, shader)| shader).find(|shader| shader.stage == stage);
    if shader(Stage::Compute).is_some() {
        return Vec::new();
    }
    let mut added =
        Vec::from([AlphaReference, WindowTransform, PointSize, PixelScale, PixelBias, RasterTexCoord].map(Into::into));
    added.extend((0..8).map(|plane| StateValue::new(ClipPlane, plane, 0)));
    if shader(Stage::TessEvaluation).is_some() && shader(Stage::TessControl).is_none() {
        added.extend([DefaultOuterLevels, DefaultInnerLevels].map(StateValue::from));
    }
    match shader(Stage::Vertex) {
        Some(vertex) if vertex.info.system_values.contains(&Builtin::InstanceID) => added.push(BaseInstance.into()),
        Some(_) => {}
        None => {
            let textures = (0..8).map(|unit| (TextureMatrix, unit));
            for (matrix, element) in [(ModelViewProjection, 0), (ModelView, 0)].into_iter().chain(textures) {
                added.extend((0..4).map(|column| StateValue::new(matrix, element, column)));
            }
        }
    }
    added
}

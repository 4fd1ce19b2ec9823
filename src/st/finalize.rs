//! `st_finalize`: from a linked stage to code that names slots, offsets and indices instead of variables.

use std::sync::Arc;

use super::{Driver, Error, LowerIo, SharedResources, SlotTable};
use crate::Stage;
use crate::nir::lower::{Form, Indirect};
use crate::nir::{AccessKinds, Lowered, Modes, PassError, Properties, Shader, VarId, Variable, lower, opt};

/// A stage that is ready for a back end. It has no IO variables, and its only derefs are of private memory.
#[derive(Clone, Debug)]
pub struct Finalized {
    pub(super) ir: Shader,
    pub(super) inputs: SlotTable,
    pub(super) outputs: SlotTable,
    pub(super) declarations: Arc<[Variable]>,
    pub(super) shared: Option<Arc<SharedResources>>,
}

impl Finalized {
    pub(super) fn new(ir: Shader, declarations: Arc<[Variable]>) -> Self {
        Self { inputs: SlotTable::inputs(&ir), outputs: SlotTable::outputs(&ir), ir, declarations, shared: None }
    }

    /// The code.
    pub fn ir(&self) -> &Shader {
        &self.ir
    }

    /// The stage.
    pub fn stage(&self) -> Stage {
        self.ir.stage
    }

    /// The slots that it reads.
    pub fn inputs(&self) -> &SlotTable {
        &self.inputs
    }

    /// The slots that it writes or reads back.
    pub fn outputs(&self) -> &SlotTable {
        &self.outputs
    }

    /// The IO variables that the linker placed in those slots, for their names and qualifiers.
    pub fn declarations(&self) -> &[Variable] {
        &self.declarations
    }

    /// What it has in common with the rest of its pipeline, if the driver asked for that.
    #[cfg(feature = "spirv")]
    pub(crate) fn shared(&self) -> Option<&SharedResources> {
        self.shared.as_deref()
    }

    /// The number of instructions.
    pub fn instructions(&self) -> usize {
        self.ir.main().body().len()
    }
}

fn is_lowered(shader: &Shader, modes: Modes) -> bool {
    shader.lowered.contains(Lowered::of(AccessKinds::LOAD_STORE, modes))
}

/// Runs `lower_io_passes` unless the linker did, and then removes the IO variables, which that leaves.
pub fn lower_io(shader: &mut Shader) -> Result<(), PassError> {
    if !is_lowered(shader, Modes::IO) {
        lower::lower_io_passes(shader)?;
    }
    let io: Vec<VarId> = shader.variables.iter().filter(|(_, it)| Modes::IO.has(it.mode)).map(|(id, _)| id).collect();
    for id in io {
        shader.variables.remove(id);
    }
    Ok(())
}

/// Lowers a linked stage's IO, system values, built-in state, uniforms, blocks, samplers, images and counters.
pub fn finalize(shader: Shader, driver: &impl Driver) -> Result<Finalized, Error> {
    let (mut stages, _) = finalize_programs([[shader]], driver)?;
    Ok(stages.remove(0))
}

/// Finalizes the stages of a pipeline's programs. Also gives what they share, if the driver asks for that.
pub(super) fn finalize_programs(
    programs: impl IntoIterator<Item = impl IntoIterator<Item = Shader>>,
    driver: &impl Driver,
) -> Result<(Vec<Finalized>, Option<Arc<SharedResources>>), Error> {
    let shares = driver.options().shares_resources;
    let mut stages: Vec<Finalized> = Vec::new();
    let mut owners = Vec::new();
    for (program, shaders) in programs.into_iter().enumerate() {
        for mut shader in shaders {
            if let Some(previous) = stages.last().filter(|_| shares) {
                if !shader.state.is_empty() {
                    return Err(Error::Driver("a stage that already lists state cannot share another's".into()));
                }
                // Lowering only appends to the list, so each stage's offsets hold in the last stage's list too.
                shader.state = previous.ir.state.clone();
            }
            stages.push(finalize_stage(shader, driver)?);
            owners.push(program);
        }
    }
    if !shares {
        return Ok((stages, None));
    }
    let owned: Vec<_> = owners.into_iter().zip(stages.iter().map(Finalized::ir)).collect();
    let shared = Arc::new(SharedResources::of(&owned));
    for stage in &mut stages {
        stage.ir.state = shared.state.clone();
        stage.shared = Some(Arc::clone(&shared));
    }
    Ok((stages, Some(shared)))
}

fn finalize_stage(mut shader: Shader, driver: &impl Driver) -> Result<Finalized, Error> {
    if shader.layout.bindless {
        let stage = shader.stage;
        return Err(Error::Driver(format!("the {stage} shader uses bindless handles, which no back end can follow")));
    }
    let variables = shader.variables.iter().map(|(_, variable)| variable);
    let declarations = variables.filter(|variable| Modes::IO.has(variable.mode)).cloned().collect();
    if !shader.properties.contains(Properties::NO_COPIES) {
        lower::lower_all_copies(&mut shader)?;
    }
    if !is_lowered(&shader, Modes::SYSTEM_VALUE) {
        lower::lower_system_values(&mut shader)?;
    }
    prepare_form(&mut shader, driver.options().form)?;
    if driver.options().lower_io != LowerIo::Driver {
        lower_io(&mut shader)?;
    }
    lower::lower_deref_phis(&mut shader, driver.options().without_deref_phis)?;
    lower_resources(&mut shader)?;
    driver.finalize(&mut shader)?;
    if !is_lowered(&shader, Modes::IO) {
        return Err(Error::Driver("the driver chose to lower IO itself, but its `finalize` did not".into()));
    }
    Ok(Finalized::new(shader, declarations))
}

/// Does the part of a form that comes before IO is lowered.
fn prepare_form(shader: &mut Shader, form: Form) -> Result<(), PassError> {
    if !is_lowered(shader, Modes::IO) {
        return form.prepare(shader);
    }
    // The linker has done it, if it was given the form. If not, a choice of slot can still become branches.
    if form.contains(Form::DIRECT_IO) && lower::lower_indirect_operands(shader, Indirect::SLOTS)? {
        opt::optimize(shader)?;
        lower::gather_info(shader)?;
    }
    Ok(())
}

fn lower_resources(shader: &mut Shader) -> Result<(), PassError> {
    lower::lower_samplers_as_deref(shader)?;
    lower::lower_samplers(shader)?;
    lower::lower_images(shader)?;
    lower::lower_atomics(shader)?;
    lower::lower_builtin(shader)?;
    lower::lower_uniforms(shader)?;
    lower::lower_buffers(shader)?;
    lower::lower_explicit_io(shader, Modes::SHARED)?;
    Ok(())
}

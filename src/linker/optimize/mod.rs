//! The third phase: builds each stage's IR, optimises it within and across stages, and finds what is left active.

mod activity;
pub(crate) mod cross_stage;
mod merge;
mod views;

pub use activity::{Activity, VaryingCount};
pub use merge::MergedStage;
pub use views::restricts_views;

use super::StageLink;
use super::declare::{Declared, StageIo};
use super::failure::run_on;
use super::rules::Checked;
use crate::Stage;
use crate::diagnostics::codes;
use crate::nir::{Builtin, Mode, Modes, PassError, PassResult, Shader, VarId, Variable, lower, opt};
use crate::target::Limit;

/// A program whose stages are inlined and optimised, and whose varyings have their final slots.
pub struct Optimized<'a> {
    checked: &'a Checked<'a>,
    code: ProgramCode,
}

/// The code of a program and what is known of it, which each later phase takes over from the one before.
pub struct ProgramCode {
    /// In pipeline order.
    pub stages: Vec<MergedStage>,
    /// What became of the varyings after each stage.
    pub links: Vec<StageLink>,
    pub activity: Activity,
}

impl<'a> Optimized<'a> {
    /// Gives nothing if a stage is too large, or still reads an input that must be written and is not.
    pub fn new(checked: &'a Checked<'a>) -> Option<Self> {
        let declared = &checked.declared;
        let mut stages = merge::merge_stages(checked);
        for stage in &mut stages {
            // Whether a program links must not depend on whether it is optimised.
            let optimize = declared.options.optimize || !stage.call_marks.is_empty();
            let result = run_on(&mut stage.shader, |shader| optimize_stage(shader, optimize));
            if declared.report_failure(result).is_some() {
                reject_undefined_calls(declared, stage);
                reject_undefined_reads(checked, stage);
                if restricts_views(declared) {
                    views::reject_view_dependent_outputs(declared, stage);
                }
            }
        }
        if declared.reporter.has_errors() {
            return None;
        }

        let links = optimize_across(declared, &mut stages)?;
        let mut activity = Activity::regardless_of_code(checked);
        activity.add_variables(&declared.symbols, stages.first()?, &[Mode::Input, Mode::SystemValue, Mode::Shared]);
        activity.add_variables(&declared.symbols, stages.last()?, &[Mode::Output]);
        for MergedStage { shader, .. } in &mut stages {
            // Only now, as shared memory counts against its limit whether it is read or not.
            if declared.options.optimize {
                declared.report_failure(run_on(shader, opt::remove_unread_shared))?;
            }
            declared.report_failure(run_on(shader, remove_inactive_variables))?;
            activity.add_uniforms(&declared.symbols, shader);
        }
        for link in &links {
            activity.add_link(&declared.symbols, link);
        }
        Some(Self { checked, code: ProgramCode { stages, links, activity } })
    }

    pub fn checked(&self) -> &'a Checked<'a> {
        self.checked
    }

    pub fn into_code(self) -> ProgramCode {
        self.code
    }
}

fn optimize_stage(shader: &mut Shader, optimize: bool) -> Result<(), PassError> {
    // A function that fills a table would otherwise fill one at each call.
    if optimize && shader.functions.len() > 1 && opt::opt_constant_tables(shader)? {
        opt::dce(shader)?;
    }
    opt::inline(shader)?;
    if shader.layout.bindless {
        // Only optimised code shows whether the stage needs its handles.
        opt::optimize(shader)?;
        opt::resolve_handles(shader)?;
    } else if optimize {
        opt::optimize(shader)?;
    } else {
        lower::lower_all_copies(shader)?;
    }
    remove_unplaced_varyings(shader)
}

/// Code can name a varying without using it, as `w.length()` does, and such a varying has no slot. It must go before
/// the passes across stages, which know a varying only by its slot.
fn remove_unplaced_varyings(shader: &mut Shader) -> Result<(), PassError> {
    let stage = shader.stage;
    let is_varying = |mode| Modes::IO.has(mode) && StageIo { stage, mode }.are_varyings();
    let unplaced: Vec<VarId> = (shader.variables.iter())
        .filter(|(_, it)| is_varying(it.mode) && it.builtin.is_none() && it.placement.slot.is_none())
        .map(|(id, _)| id)
        .collect();
    if unplaced.is_empty() {
        return Ok(());
    }
    opt::dce(shader)?;
    let used = shader.used_variables();
    for id in unplaced.into_iter().filter(|id| !used[id.index()]) {
        shader.variables.remove(id);
    }
    Ok(())
}

/// Makes an error of each warning about a function that has no definition, if the optimised code still calls it.
///
/// A driver that lets such a call pass judges the folded code. So the excuse also fails where the code that folds away
/// takes a required write of `gl_Position` with it.
fn reject_undefined_calls(declared: &Declared, MergedStage { shader, call_marks, .. }: &mut MergedStage) {
    if call_marks.is_empty() {
        return;
    }
    let used = shader.used_variables();
    let is_position = |(id, output): (VarId, &Variable)| output.builtin == Some(Builtin::Position) && used[id.index()];
    let lacks_position = declared.requires_position(shader.stage) && !shader.variables.iter().any(is_position);
    for &(warning, mark) in call_marks.iter() {
        if used[mark.index()] || lacks_position {
            declared.reporter.escalate_to(warning, codes::FUNCTION_NEVER_DEFINED);
        } else if shader.variables.get(mark).is_some() {
            shader.variables.remove(mark);
        }
    }
}

/// Makes an error of each warning about an input that nothing writes, if the optimised code still reads it.
fn reject_undefined_reads(checked: &Checked, MergedStage { shader, variables, .. }: &MergedStage) {
    let Some(boundary) = checked.boundaries.iter().find(|boundary| boundary.consumer == shader.stage) else { return };
    if boundary.undefined_inputs.is_empty() {
        return;
    }
    let used = shader.used_variables();
    for undefined in &boundary.undefined_inputs {
        if variables.get(&undefined.input).is_some_and(|&id| used[id.index()]) {
            checked.declared.reporter.escalate(undefined.warning);
        }
    }
}

fn optimize_across(declared: &Declared, stages: &mut [MergedStage]) -> Option<Vec<StageLink>> {
    let options = cross_stage::Options {
        separable: declared.options.separable,
        optimize: declared.options.optimize,
        uniform_components: std::array::from_fn(|stage| declared.limit(Limit::uniform_components(Stage::ALL[stage]))),
    };
    let mut shaders: Vec<_> = stages.iter_mut().map(|stage| &mut stage.shader).collect();
    declared.report_failure(cross_stage::optimize_across_stages(&mut shaders, &options))
}

/// Varyings are left alone: those that remain are needed, or seen from outside the program.
fn remove_inactive_variables(shader: &mut Shader) -> PassResult {
    let mut modes = Modes::UNIFORM | Modes::UBO | Modes::SSBO | Modes::SHARED | Modes::SYSTEM_VALUE;
    modes.set(Modes::INPUT, shader.stage == Stage::Vertex);
    modes.set(Modes::OUTPUT, shader.stage == Stage::Fragment);
    opt::remove_dead_variables(shader, modes)
}

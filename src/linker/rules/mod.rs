//! The second phase: checks the link rules. They are about the declarations and static uses, so no IR is read.
//!
//! Each file adds its rules to [`Declared`] as methods that only read it.

mod builtins;
mod extensions;
pub mod feedback;
pub mod locations;
mod slots;
mod stages;
mod uniforms;
mod unused;
mod varyings;
mod webgl_names;
mod webgl_packing;

use feedback::Feedback;
use slots::VaryingSlots;
use varyings::Boundary;

use super::declare::{Declared, GlobalId, Scope, StageIo};
use crate::Stage;

/// A program that breaks no link rule. It may yet exceed a limit.
pub struct Checked<'a> {
    pub declared: Declared<'a>,
    /// One for each stage that has a next.
    pub boundaries: Vec<Boundary>,
    pub feedback: Option<Feedback>,
    slots: VaryingSlots,
}

impl<'a> Checked<'a> {
    /// Gives nothing if the program has an error, whether found here or while it was declared.
    pub fn new(declared: Declared<'a>) -> Option<Self> {
        declared.check_stage_set();
        for stage in declared.stages() {
            declared.check_shader_count(stage);
            declared.check_stage_layout(stage);
            declared.check_builtins(stage);
            declared.check_uniform_locations(Scope::Stage(stage.stage));
            declared.check_aliasing(StageIo::inputs(stage.stage));
            declared.check_aliasing(StageIo::outputs(stage.stage));
        }
        declared.check_uniform_locations(Scope::Program);
        declared.check_counter_offsets();
        declared.check_handle_defaults();

        let neighbours = declared.stages().windows(2).filter(|pair| pair[1].stage != Stage::Compute);
        let boundaries: Vec<_> = neighbours.map(|pair| Boundary::between(&declared, &pair[0], pair[1].stage)).collect();
        let feedback = Feedback::plan(&declared);
        if let Some(version) = declared.target.webgl() {
            declared.check_webgl_packing(&boundaries);
            declared.check_webgl_names(version);
        }
        // A program that fails anyway never reaches the optimiser, which alone could excuse such a call.
        if declared.target.is_strict() || declared.reporter.has_errors() {
            declared.reject_undefined_calls();
        }
        if declared.reporter.has_errors() {
            return None;
        }

        let slots = VaryingSlots::assign(&declared, &boundaries, feedback.as_ref());
        if declared.reporter.has_errors() {
            return None;
        }
        let checked = Self { declared, boundaries, feedback, slots };
        if checked.declared.options.warn_unused {
            checked.warn_of_unused();
        }
        Some(checked)
    }

    pub fn slots(&self) -> &VaryingSlots {
        &self.slots
    }

    /// Whether transform feedback captures any of an output.
    pub fn is_captured(&self, output: GlobalId) -> bool {
        self.feedback.as_ref().is_some_and(|feedback| feedback.captures_any_of(output))
    }
}

//! Links compiled shader objects into a program.
//!
//! The rules are checked against each object's interface, which records what the source declares and statically
//! uses. The optimised IR is asked only what is active. In order:
//!
//! 1. `declare`, `stages` and `sizing` merge the declarations, and `calls` resolves the functions.
//! 2. `builtins`, `varyings`, `locations`, `uniforms`, `feedback` and `packing` check the rules.
//! 3. `merge` builds each stage's IR, and `optimize` runs the passes, within and then across stages.
//! 4. `allocate` places what `activity` finds to be left, checks the limits and builds the resource list.

mod activity;
mod allocate;
mod builtins;
mod calls;
mod compare;
mod consistency;
pub(crate) mod cross_stage;
mod declare;
mod failure;
mod feedback;
mod ids;
mod leaves;
mod locations;
mod merge;
mod optimize;
mod options;
mod overloads;
mod packing;
mod pipeline;
mod program;
mod report;
mod resources;
mod sizing;
mod slots;
mod stages;
mod symbols;
mod uniforms;
mod unused;
mod varyings;

pub use cross_stage::{Fate, StageLink, VaryingFate};
pub use options::{FeedbackMode, LinkOptions};
pub use program::{LimitUse, LinkedProgram, LinkedStage, StageTables, UniformElement, UniformValues};
pub use resources::{Interface, Property, Resource, Resources, Stages};

use activity::Activity;
use calls::Calls;
use report::Report;
use stages::Unit;

use crate::diagnostics::{Diagnostic, codes};
use crate::nir::Mode;
use crate::nir::interface::Object;
use crate::target::{Limit, Version};
use crate::{Stage, Target};

/// A stage that inlines to fewer instructions than this cannot exceed the optimiser's budget.
const SURELY_SMALL: usize = crate::nir::opt::MAX_INSTRUCTIONS / 32;

/// Links objects. There is a program exactly when no diagnostic is an error.
pub(crate) fn link(
    objects: &[&Object],
    target: &Target,
    options: &LinkOptions,
) -> (Option<LinkedProgram>, Vec<Diagnostic>) {
    match Linker::with_rules_checked(objects, target, options) {
        Ok(mut linker) => {
            let program = linker.build();
            debug_assert!(program.as_ref().is_none_or(LinkedProgram::is_consistent));
            (program, linker.report.into_diagnostics())
        }
        Err(diagnostics) => (None, diagnostics),
    }
}

/// Gives the diagnostics of [`link`], without the optimiser where what the source uses already fits the limits.
pub(crate) fn check(objects: &[&Object], target: &Target, options: &LinkOptions) -> Vec<Diagnostic> {
    Linker::with_rules_checked(objects, target, options).map_or_else(
        |diagnostics| diagnostics,
        |mut linker| {
            let trial = Report::default();
            allocate::allocate(&linker, &Activity::declared(&linker), &trial);
            let is_pending = linker.boundaries.iter().any(|boundary| !boundary.pending.is_empty());
            if is_pending || !trial.is_empty() || linker.calls.iter().any(|calls| calls.inlined_size() > SURELY_SMALL) {
                linker.build();
            }
            linker.report.into_diagnostics()
        },
    )
}

struct Linker<'a> {
    target: &'a Target,
    options: &'a LinkOptions,
    /// The newest among the objects, which decides the rules between stages.
    version: Version,
    report: Report,
    symbols: symbols::Symbols<'a>,
    /// The stages in pipeline order; never empty.
    units: Vec<Unit<'a>>,
    /// The functions of each unit.
    calls: Vec<Calls<'a>>,
    boundaries: Vec<varyings::Boundary>,
    feedback: feedback::Feedback,
}

impl<'a> Linker<'a> {
    fn with_rules_checked(
        objects: &[&'a Object],
        target: &'a Target,
        options: &'a LinkOptions,
    ) -> Result<Self, Vec<Diagnostic>> {
        let Some(version) = objects.iter().map(|object| object.interface.version).max_by_key(|it| it.number) else {
            return Err(vec![Diagnostic::error(codes::STAGE_COMBINATION, "the program has no shaders")]);
        };
        let (report, symbols, feedback) = Default::default();
        let (units, calls, boundaries) = Default::default();
        let mut linker = Self { target, options, version, report, symbols, units, calls, boundaries, feedback };
        stages::check_versions(objects, &linker.report);
        if !linker.report.has_errors() {
            linker.declare(objects);
            linker.check_rules();
        }
        if linker.report.has_errors() { Err(linker.report.into_diagnostics()) } else { Ok(linker) }
    }

    fn declare(&mut self, objects: &[&'a Object]) {
        let declarations = objects.iter().map(|object| object.interface.declarations.len()).sum();
        self.symbols.globals.reserve(declarations);
        self.symbols.global_names.reserve(declarations);
        for &stage in Stage::ALL {
            let own = objects.iter().filter(|object| object.ir.stage == stage);
            let parts: Vec<_> = own.map(|object| declare::declare(&mut self.symbols, object, &self.report)).collect();
            if !parts.is_empty() {
                let mut unit = Unit::new(stage, parts, &self.report);
                self.calls.push(Calls::resolve(&mut unit, &mut self.symbols.types, &self.report));
                self.units.push(unit);
            }
        }
        self.size_arrays();
        self.resolve_locations();
    }

    fn check_rules(&mut self) {
        self.check_stage_set();
        for unit in &self.units {
            self.check_stage_layout(unit);
            self.check_builtins(unit);
            self.check_uniform_locations(Some(unit.stage));
            for mode in [Mode::Input, Mode::Output].into_iter().filter(|&mode| locations::is_varying(unit.stage, mode))
            {
                self.check_aliasing(unit.stage, mode);
            }
        }
        self.check_uniform_locations(None);
        self.check_counter_offsets();
        let neighbours = self.units.windows(2).filter(|pair| pair[1].stage != Stage::Compute);
        self.boundaries = neighbours.map(|pair| self.match_stages(pair[0].stage, pair[1].stage)).collect();
        self.feedback = self.plan_feedback();
        if self.target.is_webgl() {
            self.check_packing();
        }
        if !self.report.has_errors() {
            self.place_varyings();
        }
        if self.options.warn_unused && !self.report.has_errors() {
            self.warn_of_unused();
        }
    }

    fn unit(&self, stage: Stage) -> Option<&Unit<'a>> {
        self.units.iter().find(|unit| unit.stage == stage)
    }

    /// The functions of a stage that the program has.
    fn calls(&self, stage: Stage) -> &Calls<'a> {
        &self.calls[self.units.iter().take_while(|unit| unit.stage != stage).count()]
    }

    fn limit(&self, limit: Limit) -> u32 {
        self.target.limit(limit).max(0) as u32
    }

    /// The end of a sentence that has said what is used.
    fn allowance(&self, limit: Limit) -> String {
        format!("but the target allows {} ({})", self.limit(limit), limit.name())
    }
}

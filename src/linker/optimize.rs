//! The second half of linking, which runs once the rules hold: build the IR, optimise it, and allocate what is left.

use super::activity::{Activity, VaryingCount};
use super::allocate::{Allocation, allocate};
use super::cross_stage::{self, StageLink};
use super::failure::PassFailure;
use super::merge::{Merged, merge};
use super::{LinkedProgram, LinkedStage, Linker};
use crate::Stage;
use crate::nir::{Mode, Modes, PassError, Properties, Shader, lower, opt};
use crate::target::Limit;

impl Linker<'_> {
    /// Makes the program, or reports why it cannot.
    pub(super) fn build(&mut self) -> Option<LinkedProgram> {
        let mut stages = self.merge_stages();
        let mut activity = Activity::kept(self);
        for merged in &mut stages {
            if self.run(merged.shader.stage, self.optimize_stage(&mut merged.shader)).is_some() {
                self.settle_pending(merged);
            }
        }
        if self.report.has_errors() {
            return None;
        }

        let links = self.optimize_across(&mut stages)?;
        self.find_activity(&mut activity, &mut stages, &links)?;
        let allocation = allocate(self, &activity, &self.report);
        if self.report.has_errors() {
            return None;
        }
        for merged in &mut stages {
            allocation.place(&self.symbols, merged);
            merged.shader.show("program_resource_list");
            if self.options.lower_io {
                self.run(merged.shader.stage, lower::lower_io_passes(&mut merged.shader))?;
            }
        }
        Some(self.assemble(stages, allocation, links))
    }

    fn merge_stages(&mut self) -> Vec<Merged> {
        let captured: Vec<_> = self.feedback.globals().collect();
        let units = self.units.iter_mut().zip(&self.calls);
        let mut stages: Vec<_> = units.map(|(unit, calls)| merge(&mut self.symbols, unit, calls, &captured)).collect();
        for Merged { shader, .. } in &mut stages {
            shader.types = self.symbols.types.clone();

            // Attributes and colours get their locations once it is known which are active.
            let unplaced =
                shader.variables.iter_mut().filter(|(_, it)| Modes::IO.has(it.mode) && it.placement.slot.is_none());
            unplaced.for_each(|(_, variable)| variable.placement.slot = Some(crate::nir::Slot::Generic(0)));
            shader.properties |= Properties::IO_PLACED;
            shader.observer = self.options.observer.clone();
            shader.show("merge");
            if self.feedback.stage == Some(shader.stage) {
                shader.xfb = self.feedback_outputs();
                shader.show("xfb_info");
            }
        }
        stages
    }

    fn optimize_stage(&self, shader: &mut Shader) -> Result<bool, PassError> {
        opt::inline(shader)?;
        if self.options.optimize { opt::optimize(shader) } else { lower::lower_all_copies(shader) }
    }

    fn settle_pending(&self, Merged { shader, variables }: &Merged) {
        let boundary = self.boundaries.iter().find(|boundary| boundary.consumer == shader.stage);
        let Some(boundary) = boundary.filter(|boundary| !boundary.pending.is_empty()) else { return };
        let used = shader.used_variables();
        let read = boundary.pending.iter().filter(|(input, _)| variables.get(input).is_some_and(|id| used[id.index()]));
        read.for_each(|&(_, warning)| self.report.escalate(warning));
    }

    /// Turns a pass's refusal into a diagnostic.
    fn run<T>(&self, stage: Stage, result: Result<T, PassError>) -> Option<T> {
        result.map_err(|error| self.report_failure(&PassFailure { stage, consumer: None, error })).ok()
    }

    fn report_failure(&self, failure: &PassFailure) {
        let unit = self.unit(failure.stage).expect("one of the program's stages");
        self.report.add(unit.place().holds(failure.diagnostic()));
    }

    fn optimize_across(&self, stages: &mut [Merged]) -> Option<Vec<StageLink>> {
        let options = cross_stage::Options {
            separable: self.options.separable,
            optimize: self.options.optimize,
            uniform_components: std::array::from_fn(|stage| self.limit(Limit::uniform_components(Stage::ALL[stage]))),
        };
        let mut shaders: Vec<_> = stages.iter_mut().map(|merged| &mut merged.shader).collect();
        cross_stage::optimize_across_stages(&mut shaders, &options)
            .map_err(|failure| self.report_failure(&failure))
            .ok()
    }

    fn find_activity(&self, activity: &mut Activity, stages: &mut [Merged], links: &[StageLink]) -> Option<()> {
        activity.add_variables(&self.symbols, &stages[0], &[Mode::Input, Mode::SystemValue, Mode::Shared]);
        activity.add_variables(&self.symbols, &stages[stages.len() - 1], &[Mode::Output]);
        for Merged { shader, .. } in stages {
            let mut modes = Modes::UNIFORM | Modes::UBO | Modes::SSBO | Modes::SHARED | Modes::SYSTEM_VALUE;
            modes.set(Modes::INPUT, shader.stage == Stage::Vertex);
            modes.set(Modes::OUTPUT, shader.stage == Stage::Fragment);
            self.run(shader.stage, opt::remove_dead_variables(shader, modes))?;
            activity.add_uniforms(&self.symbols, shader);
        }
        for link @ &StageLink { producer, consumer, slots, patch_slots, .. } in links {
            activity.varyings.push(VaryingCount { producer, consumer, slots, patch_slots });
            let moved = link.moved_uniforms.iter().map(|name| (name, producer));
            for (name, stage) in moved.chain(link.hoisted_uniforms.iter().zip(consumer.into_iter().cycle())) {
                if let Some(id) = self.symbols.named(None, name)
                    && !activity.stages[id].is_empty()
                    && self.symbols.globals[id].uses.stages.contains(stage)
                {
                    activity.stages[id] |= stage.into();
                }
            }
        }
        Some(())
    }

    fn assemble(&self, stages: Vec<Merged>, mut allocation: Allocation, varyings: Vec<StageLink>) -> LinkedProgram {
        let linked = |Merged { shader, .. }| LinkedStage {
            tables: std::mem::take(&mut allocation.tables[shader.stage as usize]),
            shader,
        };
        LinkedProgram {
            stages: stages.into_iter().map(linked).collect(),
            resources: allocation.resources,
            uniforms: allocation.values,
            limits: allocation.limits,
            version: self.version,
            separable: self.options.separable,
            varyings,
            inactive_locations: allocation.inactive_locations,
            outer_ports: if self.options.separable { self.outer_ports() } else { Vec::new() },
        }
    }
}

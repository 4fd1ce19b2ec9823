//! Optimises each producer together with its consumer, and packs the varyings that remain.
//!
//! The unit of work is the scalar varying, and `uses` finds who stores and who reads each. The pairs of stages are
//! swept in the direction in which a step's gains travel:
//!
//! | Sweep | Step | Gain |
//! |---|---|---|
//! | Forward | `propagate`, then `offsets` | The consumer stops reading constants, uniform expressions, duplicates and shifted copies |
//! | Backward | `hoist`, then `dead` | An unread input takes with it the code and attributes of every stage before |
//! | Forward | `pack` | What is left fills as few slots as it can |
//!
//! The first stage's inputs are never touched, nor the last stage's outputs if anything outside can see them.

mod access;
mod dead;
mod fate_log;
mod fates;
mod hoist;
mod min_cut;
mod offsets;
mod pack;
mod propagate;
mod repack;
mod scalars;
mod transfer;
mod uses;
mod verify;

use std::rc::Rc;

use fate_log::FateLog;
pub use fates::{Fate, StageLink, VaryingFate};
use uses::VaryingUses;

use crate::Stage;
use crate::linker::failure::{PassFailure, run_on, run_on_both};
use crate::nir::opt::{dce, optimize};
use crate::nir::{Contract, PassResult, Properties, Shader, lower};

/// What the optimiser may assume and do.
#[derive(Clone, Copy, Debug)]
pub(in crate::linker) struct Options {
    /// Whether another program may read the last stage's outputs.
    pub separable: bool,
    /// Whether to do more than remove what is unused and pack.
    pub optimize: bool,
    /// The most components in each stage's default uniform block.
    pub uniform_components: [u32; Stage::ALL.len()],
}

impl Options {
    /// For a program that is not separable and has no limit on uniforms.
    pub const UNLIMITED: Self =
        Self { separable: false, optimize: true, uniform_components: [u32::MAX; Stage::ALL.len()] };

    fn uniform_limit(&self, stage: Stage) -> u32 {
        self.uniform_components[stage as usize]
    }

    /// Cleans up after a change to a stage's varyings.
    fn clean_up(&self, shader: &mut Shader) -> Result<bool, PassFailure> {
        if self.optimize {
            return run_on(shader, optimize);
        }
        let made_local = run_on(shader, lower::lower_global_vars_to_local)?;
        let removed = run_on(shader, dce)?;
        Ok(made_local || removed)
    }
}

/// Works on inlined, optimised stages in pipeline order, whose varyings have provisional slots that match.
pub(in crate::linker) fn optimize_across_stages(
    stages: &mut [&mut Shader],
    options: &Options,
) -> Result<Vec<StageLink>, PassFailure> {
    for stage in stages.iter_mut() {
        stage.properties |= Properties::IO_PLACED;
        if !stage.properties.contains(Properties::NO_COPIES) {
            run_on(stage, lower::lower_all_copies)?;
        }
    }
    let mut pipeline = Pipeline::new(stages, options);
    let pairs = 0..pipeline.logs.len();
    for index in pairs.clone() {
        pipeline.pair(index).split_arrays()?;
    }
    if pairs.len() > 1 {
        for index in pairs.clone().rev() {
            pipeline.pair(index).remove_dead()?;
        }
    }
    for index in pairs.clone() {
        let mut pair = pipeline.pair(index);
        pair.propagate()?;
        pair.share_coordinates()?;
    }
    for index in pairs.clone().rev() {
        let mut pair = pipeline.pair(index);
        pair.hoist()?;
        pair.remove_dead()?;
    }
    let counts = pairs.map(|index| pipeline.pair(index).pack()).collect::<Result<Vec<_>, _>>()?;
    Ok(pipeline.logs.into_iter().zip(counts).map(|(log, counts)| log.finish(counts)).collect())
}

/// The whole optimiser as one pass.
pub(crate) fn opt_varyings(stages: &mut [Shader]) -> PassResult {
    for stage in stages.iter_mut() {
        optimize(stage)?;
    }
    let mut stages: Vec<_> = stages.iter_mut().collect();
    let links = optimize_across_stages(&mut stages, &Options::UNLIMITED).map_err(|failure| failure.error)?;
    Ok(!links.is_empty())
}

/// All the stages, and what is kept for each pair from one sweep to the next.
struct Pipeline<'a, 'b> {
    stages: &'a mut [&'b mut Shader],
    options: &'a Options,
    /// One for each pair.
    logs: Vec<FateLog>,
    cached_uses: Option<Rc<VaryingUses>>,
}

impl<'a, 'b> Pipeline<'a, 'b> {
    fn new(stages: &'a mut [&'b mut Shader], options: &'a Options) -> Self {
        let mut logs: Vec<_> = stages.windows(2).map(|pair| FateLog::new(pair[0].stage, Some(pair[1].stage))).collect();
        // The last stage's outputs are the linker's own too, unless they are colours or another program may read them.
        if let Some(last) = stages.last()
            && last.stage < Stage::Fragment
            && !options.separable
        {
            logs.push(FateLog::new(last.stage, None));
        }
        Self { stages, options, logs, cached_uses: None }
    }

    fn pair(&mut self, index: usize) -> Pair<'_> {
        // The cache is of one pair, so it outlives a step only where there is no other.
        if self.logs.len() > 1 {
            self.cached_uses = None;
        }
        let (earlier, later) = self.stages.split_at_mut(index + 1);
        Pair {
            producer: earlier[index],
            consumer: later.first_mut().map(|consumer| &mut **consumer),
            options: self.options,
            log: &mut self.logs[index],
            cached_uses: &mut self.cached_uses,
        }
    }
}

/// Two stages that meet, or the last stage alone.
struct Pair<'a> {
    producer: &'a mut Shader,
    consumer: Option<&'a mut Shader>,
    options: &'a Options,
    log: &'a mut FateLog,
    /// A step that changes either stage must clear this.
    cached_uses: &'a mut Option<Rc<VaryingUses>>,
}

impl Pair<'_> {
    fn uses(&mut self) -> Rc<VaryingUses> {
        let uses = self.cached_uses.get_or_insert_with(|| {
            let uses = VaryingUses::of(self.producer, self.consumer.as_deref());
            self.log.follow(&uses, self.producer, self.consumer.as_deref());
            Rc::new(uses)
        });
        Rc::clone(uses)
    }

    fn split_arrays(&mut self) -> Result<(), PassFailure> {
        if let Some(consumer) = &mut self.consumer {
            run_on_both(self.producer, consumer, lower::lower_io_arrays_to_elements)?;
        }
        Ok(())
    }
}

/// Runs a step as a pass, so that it is validated and can be watched.
fn run_step(
    shader: &mut Shader,
    name: &'static str,
    change: impl FnOnce(&mut Shader) -> bool,
) -> Result<bool, PassFailure> {
    let contract = Contract::new(name).needs(Properties::INLINED | Properties::NO_COPIES);
    run_on(shader, |shader| contract.run(shader, |shader| Ok(change(shader))))
}

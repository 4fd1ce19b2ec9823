//! Optimises each producer together with its consumer, and packs the varyings that remain.
//!
//! The unit of work is the scalar varying. A forward sweep over the pairs moves knowledge downstream: constants,
//! uniform expressions and duplicates. A backward sweep moves code upstream and removes what is not read, so that a
//! dead input takes with it the code, uniforms and attributes of every stage before. Packing comes last.
//!
//! The first stage's inputs are never touched, nor the last stage's outputs if anything outside can see them.

mod hoist;
mod pack;
mod propagate;
mod report;
mod scalars;
mod survey;
mod verify;

use std::rc::Rc;

pub use report::{Fate, StageLink, VaryingFate};
use survey::{Survey, Word};

use crate::Stage;
use crate::nir::opt::{dce, optimize};
use crate::nir::{Contract, Mode, PassError, PassResult, Properties, Rewrite, Shader, lower};

/// What the optimiser may assume and do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    /// Whether another program may read the last stage's outputs.
    pub separable: bool,
    /// Whether to do more than remove what is unused and pack.
    pub optimize: bool,
    /// The most components in each stage's default uniform block.
    pub uniform_words: [u32; 6],
}

impl Options {
    /// Cleans up after a change to a stage's varyings.
    fn tidy(&self, shader: &mut Shader) -> PassResult {
        if self.optimize { optimize(shader) } else { Ok(lower::lower_global_vars_to_local(shader)? | dce(shader)?) }
    }
}

/// Works on inlined, optimised stages in pipeline order, whose varyings have provisional slots that match.
pub(crate) fn optimize_across_stages(stages: &mut [Shader], options: &Options) -> Result<Vec<StageLink>, PassError> {
    for stage in stages.iter_mut() {
        stage.properties |= Properties::IO_PLACED;
        if !stage.properties.contains(Properties::NO_COPIES) {
            lower::lower_all_copies(stage)?;
        }
    }
    let ends_open = stages.last().is_some_and(|last| last.stage < Stage::Fragment) && !options.separable;
    let pairs = stages.len().saturating_sub(usize::from(!ends_open));
    let mut ledgers: Vec<_> = (0..pairs).map(|index| report::Ledger::new(&stages[index..])).collect();
    let mut latest = None;
    let mut sweep = |order: &mut dyn Iterator<Item = usize>, step: fn(&mut Pair<'_>) -> Result<(), PassError>| {
        for index in order {
            latest.take_if(|_| pairs > 1);
            if let Some((producer, rest)) = stages[index..].split_first_mut() {
                step(&mut Pair {
                    producer,
                    consumer: rest.first_mut(),
                    options,
                    ledger: &mut ledgers[index],
                    latest: &mut latest,
                })?;
            }
        }
        Ok(())
    };
    sweep(&mut (0..pairs), |pair| pair.split_arrays())?;
    if pairs > 1 {
        sweep(&mut (0..pairs).rev(), |pair| pair.remove_dead())?;
    }
    sweep(&mut (0..pairs), |pair| pair.propagate())?;
    sweep(&mut (0..pairs).rev(), |pair| pair.hoist().and_then(|()| pair.remove_dead()))?;
    sweep(&mut (0..pairs), |pair| pair.pack())?;
    Ok(ledgers.into_iter().map(report::Ledger::finish).collect())
}

/// The whole optimiser as one pass, for a program that is not separable and has no limit on uniforms.
pub(crate) fn opt_varyings(stages: &mut [Shader]) -> PassResult {
    let options = Options { separable: false, optimize: true, uniform_words: [u32::MAX; 6] };
    stages.iter_mut().try_for_each(|stage| optimize(stage).map(drop))?;
    Ok(!optimize_across_stages(stages, &options)?.is_empty())
}

/// Two stages that meet, or the last stage alone.
struct Pair<'a> {
    producer: &'a mut Shader,
    consumer: Option<&'a mut Shader>,
    options: &'a Options,
    ledger: &'a mut report::Ledger,
    /// The pair's survey, until a stage changes.
    latest: &'a mut Option<Rc<Survey>>,
}

/// Runs a step as a pass, so that it is validated and can be watched.
fn step(shader: &mut Shader, name: &'static str, change: impl FnOnce(&mut Shader) -> bool) -> PassResult {
    Contract::new(name).needs(Properties::INLINED | Properties::NO_COPIES).run(shader, |shader| Ok(change(shader)))
}

impl Pair<'_> {
    /// A step that then changes either stage must clear `latest`.
    fn survey(&mut self) -> Rc<Survey> {
        Rc::clone(self.latest.get_or_insert_with(|| {
            let survey = Survey::of(self.producer, self.consumer.as_deref());
            self.ledger.enter(&survey, self.producer, self.consumer.as_deref());
            Rc::new(survey)
        }))
    }

    fn split_arrays(&mut self) -> Result<(), PassError> {
        if let Some(consumer) = &mut self.consumer {
            lower::lower_io_arrays_to_elements(self.producer, consumer)?;
        }
        Ok(())
    }

    /// Removes the stores of the scalars that nothing reads, and then the variables that are left unused.
    fn remove_dead(&mut self) -> Result<(), PassError> {
        // What a control shader reads back may die with a removed store, and take more stores with it.
        for _ in 0..if self.producer.stage == Stage::TessControl { 4 } else { 1 } {
            let survey = self.survey();
            let mut changed = step(self.producer, "remove_dead_varyings", |it| drop_stores(it, &survey))?;
            if let Some(consumer) = &mut self.consumer {
                changed |= lower::remove_unused_varyings(self.producer, consumer)?;
                if consumer.variables.of_mode(Mode::Global).next().is_some() {
                    self.options.tidy(consumer)?;
                }
            }
            self.latest.take_if(|_| changed);
            if !(changed && self.options.tidy(self.producer)?) {
                break;
            }
        }
        Ok(())
    }
}

fn drop_stores(producer: &mut Shader, survey: &Survey) -> bool {
    let is_dead = |word: Word| survey.varyings.get(&word).is_some_and(|varying| !varying.is_needed());
    if !survey.varyings.iter().any(|(&word, varying)| is_dead(word) && !varying.stores.is_empty()) {
        return false;
    }
    producer.rewrite_main(|shader, function, store| {
        let Some((_, mask)) = function.op(store).stored_operand() else { return Rewrite::Keep };
        let address = shader.io_layout().accessed(function, store).filter(|address| address.dynamic.is_empty());
        let Some(address) = address else { return Rewrite::Keep };
        let dead = (0..4).filter(|&lane| mask >> lane & 1 != 0 && is_dead(Word::of(shader, &address, lane)));
        let mask = dead.fold(mask, |mask, lane| mask & !(1 << lane));
        function.set_op(store, function.op(store).with_write_mask(mask));
        if mask == 0 { Rewrite::Remove } else { Rewrite::Keep }
    });
    true
}

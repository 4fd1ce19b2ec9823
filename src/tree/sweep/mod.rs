//! Checks a program in enough settings of its options to stand for them all.
//!
//! 1. One reading of each shader, for all settings at once, gives the `goals`: the sets of settings that reach each
//!    group, and those that give an option a value which may matter.
//! 2. `cover` picks settings until every goal, and every pair of outcomes of conditions, is met by one. Each setting
//!    changes many options at once, so a few dozen serve for hundreds of options.
//! 3. A setting that fails proves nothing, since one error can hide another. `reduce` finds the few changes that each
//!    error needs, and later settings avoid those. What cannot be reached without a known fault is covered last.

mod cover;
mod goals;
mod reduce;
mod solve;
mod trials;

use std::collections::HashSet;

use self::cover::{Cover, Seed};
use self::goals::Goals;
use self::reduce::Reducer;
use self::trials::{ErrorId, Trials};
use super::error::Result;
use super::options::{OptionValue, Setting};
use super::program::Program;
use crate::diagnostics::{Location, codes};
use crate::frontend::explore::{Set, Sets};
use crate::{Diagnostic, Outcome, Status, Target};

/// The settings that one program may be checked in, and the causes of its errors that are kept apart.
const MOST_SETTINGS: usize = 20_000;
const MOST_CAUSES: usize = 1000;
/// The outcomes of conditions in one program. Their pairs take memory and time.
const MOST_PAIRED: usize = 10_000;

/// An error that some setting other than the default has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// The changes from the default that it needs.
    pub options: Vec<(String, OptionValue)>,
    /// How far the program gets with those.
    pub status: Status,
    /// The error.
    pub diagnostic: Diagnostic,
}

/// What [`sweep`] found in one program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// What the program is checked for.
    pub target: Target,
    /// What [`Build::check`](super::Build::check) gives, if the program is enabled.
    pub default: Option<Outcome>,
    /// Each other error, once.
    pub faults: Vec<Fault>,
    /// The names of the options that can change the program.
    pub options: Vec<String>,
    /// How many settings were checked.
    pub settings: usize,
    /// Each `#if`, `#elif` and `#else` that a setting comes to, and whether any enters its group.
    pub groups: Vec<(Location, bool)>,
}

/// Settings that are known to have an error.
struct Cause {
    error: ErrorId,
    /// The settings that do not have it for this reason.
    avoiding: Set,
}

struct Sweeper<'a> {
    sets: Sets,
    goals: Goals,
    /// The settings that can be made, and in which the program is on.
    allowed: Set,
    trials: Trials<'a>,
    reducer: Reducer,
    /// The errors of the first setting, which others need not be free of.
    tolerated: HashSet<ErrorId>,
    causes: Vec<Cause>,
    /// The errors that the default has, or that are among the faults.
    explained: HashSet<ErrorId>,
    faults: Vec<Fault>,
}

/// Checks the default, every value of every option, every group that some setting reaches, and every pair of outcomes
/// of the conditions that depend on options.
pub fn sweep(program: &Program) -> Result<Sweep> {
    let plan = &*program.0;
    let shared = &plan.shared;
    let trials = Trials::new(program);
    let build = trials.default_build()?;
    let default = program.is_enabled().then(|| build.check());

    let mut sets = shared.sets.clone();
    let allowed = sets.and(shared.possible, plan.enabled);
    let allowed = goals::with_fixed_options(&mut sets, allowed, shared);
    let explorations = if allowed == Set::NONE { Vec::new() } else { plan.explore(&mut sets, None)? };
    let goals = Goals::new(explorations, &shared.options, allowed, &mut sets);
    let mut sweeper = Sweeper {
        sets,
        goals,
        allowed,
        trials,
        reducer: Reducer::default(),
        tolerated: HashSet::new(),
        causes: Vec::new(),
        explained: HashSet::new(),
        faults: Vec::new(),
    };
    let is_complete = sweeper.run(default.is_some())?;

    let Sweeper { goals, trials, mut faults, .. } = sweeper;
    if !is_complete {
        let message = "the sweep stopped early: the program has too many conditions or faults to cover";
        let start = Location::new(&build.shaders()[0].1, 0..0);
        let diagnostic =
            Diagnostic::error(codes::TOO_COMPLEX, message).at(start).with_help("fix some options with `--set`");
        faults.push(Fault { options: program.options(), status: Status::CompileError, diagnostic });
    }
    Ok(Sweep {
        target: build.target().clone(),
        default,
        faults,
        options: goals.options.iter().map(|&option| shared.options[option].name.clone()).collect(),
        settings: trials.count(),
        groups: goals.groups,
    })
}

impl Sweeper<'_> {
    /// Returns whether all was covered.
    fn run(&mut self, has_default: bool) -> Result<bool> {
        let base = self.trials.base();
        let Some(first) = solve::nearest(&self.sets, self.allowed, base) else { return Ok(true) };
        let errors = self.trials.errors_of(&first)?;
        self.tolerated.extend(errors.iter().copied());
        if has_default {
            self.explained.extend(errors.iter().copied());
        }
        for &error in errors.iter() {
            // Settings that leave the faulty text out can show what it hides.
            let reading = self.goals.settings_reading(self.trials.location(error), &mut self.sets);
            self.causes.push(Cause { error, avoiding: self.sets.without(Set::ALL, reading) });
        }
        self.causes.retain(|cause| cause.avoiding != Set::NONE);
        self.explain_new_errors()?;

        if self.goals.paired.len() > MOST_PAIRED {
            return Ok(false);
        }
        let mut cover = Cover::new(&self.goals);
        if errors.is_empty() {
            cover.credit(&self.sets, &first);
        }
        for may_fail in [false, true] {
            while let Some(seed) = cover.next_seed() {
                if self.trials.count() > MOST_SETTINGS || self.causes.len() > MOST_CAUSES {
                    return Ok(false);
                }
                self.try_seed(&mut cover, seed, may_fail)?;
            }
            cover.resume_postponed();
        }
        Ok(!self.goals.is_incomplete && !self.sets.is_exhausted())
    }

    /// Checks one setting that meets the seed, and as many other goals as it can.
    fn try_seed(&mut self, cover: &mut Cover, seed: Seed, may_fail: bool) -> Result<()> {
        let base = self.trials.base();
        let wanted = cover.settings_of(seed, &mut self.sets);
        let wanted = self.sets.and(wanted, self.allowed);
        if wanted == Set::NONE {
            cover.discard(seed);
            return Ok(());
        }
        let mut required = vec![wanted];
        let mut expected = Vec::new();
        required.extend(self.causes.iter().map(|cause| cause.avoiding));
        if !solve::is_possible(&self.sets, &required, base) {
            if !may_fail {
                cover.postpone(seed);
                return Ok(());
            }
            required.truncate(1);
            for cause in &self.causes {
                required.push(cause.avoiding);
                if !solve::is_possible(&self.sets, &required, base) {
                    required.pop();
                    expected.push(cause.error);
                }
            }
        }

        let setting = cover.fill(&self.sets, &required, base);
        let errors = self.trials.errors_of(&setting)?;
        let mut is_clean = true;
        for &error in errors.iter().filter(|error| !expected.contains(error)) {
            if !self.tolerated.contains(&error) {
                is_clean = false;
                self.add_cause(error, &setting)?;
            }
        }
        if is_clean {
            cover.credit(&self.sets, &setting);
            cover.discard(seed);
        }
        self.explain_new_errors()
    }

    /// Finds which of a setting's changes an error needs, and reports the error if it is new.
    fn add_cause(&mut self, error: ErrorId, setting: &Setting) -> Result<()> {
        let Self { sets, goals, trials, reducer, allowed, .. } = self;
        let needed = reduce::changes_needed(trials, sets, *allowed, error, setting)?;
        let mut causing = Set::ALL;
        for (option, &value) in needed.iter().enumerate().filter(|&(option, &value)| value != trials.base()[option]) {
            let with_value = sets.with_values(option, trials.value_count(option), |other| other == value);
            causing = sets.and(causing, with_value);
        }
        self.causes.push(Cause { error, avoiding: sets.without(Set::ALL, causing) });
        if self.explained.insert(error) {
            let fewest = reducer.fewest_changes(trials, sets, goals, *allowed, error, needed)?;
            let (status, diagnostic) = trials.report(error, &fewest);
            self.faults.push(Fault { options: trials.changes(&fewest), status, diagnostic });
        }
        Ok(())
    }

    /// Reducing one error tries other settings, and those may show errors of their own.
    fn explain_new_errors(&mut self) -> Result<()> {
        while let Some((error, setting)) = self.trials.take_new_error() {
            if !self.explained.contains(&error) && self.causes.len() <= MOST_CAUSES {
                self.add_cause(error, &setting)?;
            }
        }
        Ok(())
    }
}

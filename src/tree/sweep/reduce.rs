//! Finds the fewest changes of options that an error needs.

use std::collections::HashSet;

use super::goals::Goals;
use super::solve;
use super::trials::{ErrorId, Trials};
use crate::frontend::explore::{Set, Sets};
use crate::tree::error::Result;
use crate::tree::options::Setting;

fn contains(sets: &Sets, set: Set, setting: &Setting) -> bool {
    sets.decide(set, |option| Some(setting[option])) == Some(true)
}

fn changed_options(setting: &Setting, base: &Setting) -> Vec<usize> {
    (0..base.len()).filter(|&option| setting[option] != base[option]).collect()
}

/// Undoes a setting's changes, first by halves and at last one by one, for as long as the error stays.
pub fn changes_needed(
    trials: &mut Trials<'_>,
    sets: &Sets,
    allowed: Set,
    error: ErrorId,
    setting: &Setting,
) -> Result<Setting> {
    let base = trials.base();
    let mut needed = setting.clone();
    let mut size = usize::MAX;
    loop {
        let changed = changed_options(&needed, base);
        size = size.min(changed.len()).div_ceil(2).max(1);
        let mut has_shrunk = false;
        for undone in changed.chunks(size) {
            let mut candidate = needed.clone();
            for &option in undone {
                candidate[option] = base[option];
            }
            if contains(sets, allowed, &candidate) && trials.has_error(&candidate, error)? {
                needed = candidate;
                has_shrunk = true;
            }
        }
        if size == 1 && !has_shrunk {
            return Ok(needed);
        }
    }
}

#[derive(Default)]
pub struct Reducer {
    /// The settings with one change, leaving out those that meet the same goals as an earlier one.
    single_changes: Option<Vec<Setting>>,
}

impl Reducer {
    /// No change of `needed` can be undone, but other changes may cause the same error with fewer.
    pub fn fewest_changes(
        &mut self,
        trials: &mut Trials<'_>,
        sets: &mut Sets,
        goals: &Goals,
        allowed: Set,
        error: ErrorId,
        needed: Setting,
    ) -> Result<Setting> {
        let base = trials.base();
        let count = changed_options(&needed, base).len();
        let reading = goals.settings_reading(trials.location(error), sets);
        let reading = sets.and(reading, allowed);
        let Some(nearest) = solve::nearest(sets, reading, base) else { return Ok(needed) };
        if count <= changed_options(&nearest, base).len().max(1) {
            return Ok(needed);
        }
        if trials.has_error(&nearest, error)? {
            return Ok(nearest);
        }
        let single_changes = self.single_changes.get_or_insert_with(|| single_changes(trials, sets, goals, allowed));
        for candidate in single_changes.iter().filter(|candidate| contains(sets, reading, candidate)) {
            if trials.has_error(candidate, error)? {
                return Ok(candidate.clone());
            }
        }
        Ok(needed)
    }
}

fn single_changes(trials: &Trials<'_>, sets: &Sets, goals: &Goals, allowed: Set) -> Vec<Setting> {
    let met_by = |setting: &Setting| -> Vec<bool> {
        goals.paired.iter().chain(&goals.single).chain([&allowed]).map(|&goal| contains(sets, goal, setting)).collect()
    };
    let mut seen = HashSet::from([met_by(trials.base())]);
    let mut settings = Vec::new();
    for &option in &goals.options {
        for value in 0..trials.value_count(option) {
            let mut setting = trials.base().clone();
            setting[option] = value;
            if contains(sets, allowed, &setting) && seen.insert(met_by(&setting)) {
                settings.push(setting);
            }
        }
    }
    settings
}

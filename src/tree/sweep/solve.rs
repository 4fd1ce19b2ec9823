//! Finds settings that lie in given sets.

use rustc_hash::FxHashMap;

use crate::frontend::explore::{Set, Sets};
use crate::tree::options::Setting;

/// The values that one search may try. Sets that each rule out a few settings seldom need more than one an option.
const MOST_STEPS: usize = 20_000;

/// A setting of which some options are still open.
pub struct Partial<'a> {
    sets: &'a Sets,
    base: &'a Setting,
    values: Vec<Option<usize>>,
    /// The options that have been given values, in order.
    chosen: Vec<usize>,
    steps: usize,
}

impl<'a> Partial<'a> {
    pub fn new(sets: &'a Sets, base: &'a Setting) -> Self {
        Self { sets, base, values: vec![None; base.len()], chosen: Vec::new(), steps: 0 }
    }

    /// Whether the setting is in a set, if that is certain by now.
    pub fn is_in(&self, set: Set) -> Option<bool> {
        self.sets.decide(set, |option| self.values[option])
    }

    /// Chooses values that put the setting in `goal`, if it can then still be put in all of `required`.
    pub fn meet(&mut self, goal: Set, required: &[Set]) -> bool {
        self.steps = 0;
        let Some(for_goal) = self.search(goal, required) else { return false };
        // What only `required` needed may be chosen in other ways later.
        for option in self.chosen.split_off(for_goal) {
            self.values[option] = None;
        }
        true
    }

    /// On success, gives how many options had been chosen once the setting was in `set`.
    fn search(&mut self, mut set: Set, later: &[Set]) -> Option<usize> {
        let node = loop {
            match self.sets.node(set) {
                Some(node) => match self.values[node.option] {
                    Some(value) => set = node.by_value[value],
                    None => break node,
                },
                None if set == Set::NONE => return None,
                None => {
                    let chosen = self.chosen.len();
                    let Some(next) = later.iter().position(|&other| self.is_in(other) != Some(true)) else {
                        return Some(chosen);
                    };
                    return self.search(later[next], &later[next + 1..]).map(|_| chosen);
                }
            }
        };
        let preferred = self.base[node.option];
        let others = (0..node.by_value.len()).filter(|&value| value != preferred);
        self.chosen.push(node.option);
        for value in std::iter::once(preferred).chain(others).filter(|&value| node.by_value[value] != Set::NONE) {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                break;
            }
            self.values[node.option] = Some(value);
            if later.iter().all(|&other| self.is_in(other) != Some(false))
                && let Some(chosen) = self.search(node.by_value[value], later)
            {
                return Some(chosen);
            }
        }
        self.chosen.pop();
        self.values[node.option] = None;
        None
    }

    /// A whole setting in all of `required`, which leaves the open options alone where it can.
    pub fn complete(mut self, required: &[Set]) -> Option<Setting> {
        self.steps = 0;
        self.search(Set::ALL, required)?;
        Some(self.values.iter().zip(self.base).map(|(value, &base)| value.unwrap_or(base)).collect())
    }
}

pub fn is_possible(sets: &Sets, required: &[Set], base: &Setting) -> bool {
    Partial::new(sets, base).meet(Set::ALL, required)
}

/// The setting of a set that has the fewest changes from `base`.
pub fn nearest(sets: &Sets, mut set: Set, base: &Setting) -> Option<Setting> {
    let mut best = FxHashMap::default();
    fewest_changes(sets, set, base, &mut best)?;
    let mut setting = base.clone();
    while let Some(node) = sets.node(set) {
        let (_, value) = best[&set];
        setting[node.option] = value;
        set = node.by_value[value];
    }
    Some(setting)
}

/// `best` gets that number for each node, and the value that leads to it.
fn fewest_changes(sets: &Sets, set: Set, base: &Setting, best: &mut FxHashMap<Set, (usize, usize)>) -> Option<usize> {
    let Some(node) = sets.node(set) else { return (set == Set::ALL).then_some(0) };
    if let Some(&(changes, _)) = best.get(&set) {
        return Some(changes);
    }
    let with_value = |(value, &rest): (usize, &Set)| {
        Some((fewest_changes(sets, rest, base, best)? + usize::from(value != base[node.option]), value))
    };
    let (changes, value) = node.by_value.iter().enumerate().filter_map(with_value).min()?;
    best.insert(set, (changes, value));
    Some(changes)
}

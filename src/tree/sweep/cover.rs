//! Keeps track of the goals and pairs that no setting has met yet, and makes settings that meet many.
//!
//! A setting starts from one that is missing. It then takes on, one at a time, the goal that completes the most
//! missing pairs with those that it meets already.

use super::goals::Goals;
use super::solve::Partial;
use crate::frontend::explore::{Set, Sets};
use crate::tree::options::Setting;

/// Two goals by their indices, or the same one twice for a goal alone.
pub type Seed = (usize, usize);

/// A set of goals by their indices.
#[derive(Clone)]
struct Bits(Vec<u64>);

impl Bits {
    fn new(count: usize) -> Self {
        Self(vec![0; count.div_ceil(64)])
    }

    fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    fn remove(&mut self, index: usize) {
        self.0[index / 64] &= !(1 << (index % 64));
    }

    fn remove_all(&mut self, other: &Self) {
        for (word, removed) in self.0.iter_mut().zip(&other.0) {
            *word &= !removed;
        }
    }

    fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(position, &word)| {
            let remainders = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
            remainders.take_while(|&rest| rest != 0).map(move |rest| position * 64 + rest.trailing_zeros() as usize)
        })
    }
}

pub struct Cover {
    /// The paired goals, and then the single ones.
    goals: Vec<Set>,
    /// For each goal, whether no setting has met it.
    is_missing: Vec<bool>,
    /// For each paired goal, the others that no setting has met together with it.
    missing_partners: Vec<Bits>,
    postponed: Vec<Seed>,
    /// The paired goals before this one have no missing partner.
    first_unfinished: usize,
}

impl Cover {
    pub fn new(Goals { paired, single, .. }: &Goals) -> Self {
        let mut all = Bits::new(paired.len());
        for index in 0..paired.len() {
            all.insert(index);
        }
        let mut missing_partners = vec![all; paired.len()];
        for (index, partners) in missing_partners.iter_mut().enumerate() {
            partners.remove(index);
        }
        let goals = [paired.as_slice(), single].concat();
        Self {
            is_missing: vec![true; goals.len()],
            goals,
            missing_partners,
            postponed: Vec::new(),
            first_unfinished: 0,
        }
    }

    pub fn next_seed(&mut self) -> Option<Seed> {
        if let Some(goal) = self.is_missing.iter().rposition(|&is_missing| is_missing) {
            return Some((goal, goal));
        }
        loop {
            if let Some(partner) = self.missing_partners.get(self.first_unfinished)?.iter().next() {
                return Some((self.first_unfinished, partner));
            }
            self.first_unfinished += 1;
        }
    }

    pub fn settings_of(&self, (a, b): Seed, sets: &mut Sets) -> Set {
        sets.and(self.goals[a], self.goals[b])
    }

    pub fn discard(&mut self, (a, b): Seed) {
        if a == b {
            self.is_missing[a] = false;
        } else {
            self.missing_partners[a].remove(b);
            self.missing_partners[b].remove(a);
        }
    }

    pub fn postpone(&mut self, seed: Seed) {
        self.discard(seed);
        self.postponed.push(seed);
    }

    pub fn resume_postponed(&mut self) {
        self.first_unfinished = 0;
        for (a, b) in self.postponed.drain(..) {
            if a == b {
                self.is_missing[a] = true;
            } else {
                self.missing_partners[a].insert(b);
                self.missing_partners[b].insert(a);
            }
        }
    }

    /// Records the goals and pairs that a setting meets.
    pub fn credit(&mut self, sets: &Sets, setting: &Setting) {
        let mut met = Bits::new(self.goals.len());
        for (index, &goal) in self.goals.iter().enumerate() {
            if sets.decide(goal, |option| Some(setting[option])) == Some(true) {
                met.insert(index);
                self.is_missing[index] = false;
            }
        }
        for index in met.iter() {
            if let Some(partners) = self.missing_partners.get_mut(index) {
                partners.remove_all(&met);
            }
        }
    }

    /// A setting in all of `required`, which must be possible, that meets much of what is missing.
    pub fn fill(&self, sets: &Sets, required: &[Set], base: &Setting) -> Setting {
        let mut partial = Partial::new(sets, base);
        partial.meet(required[0], &required[1..]);
        let missing_counts: Vec<u32> = self.missing_partners.iter().map(Bits::count).collect();
        let missing_count = |goal: usize| missing_counts.get(goal).copied().unwrap_or(0);
        let mut open: Vec<usize> =
            (0..self.goals.len()).filter(|&it| self.is_missing[it] || missing_count(it) > 0).collect();
        let mut gains = vec![0u32; self.goals.len()];
        loop {
            open.retain(|&goal| {
                let is_met = partial.is_in(self.goals[goal]);
                if is_met == Some(true) {
                    for partner in self.missing_partners.get(goal).into_iter().flat_map(Bits::iter) {
                        gains[partner] += 1;
                    }
                }
                is_met.is_none()
            });
            let worth = |goal: usize| (self.is_missing[goal], gains[goal], missing_count(goal));
            let Some(best) = (0..open.len()).max_by_key(|&position| worth(open[position])) else { break };
            if !partial.meet(self.goals[open[best]], required) {
                open.swap_remove(best);
            }
        }
        let plain = || Partial::new(sets, base).complete(required);
        partial.complete(required).or_else(plain).unwrap_or_else(|| base.clone())
    }
}

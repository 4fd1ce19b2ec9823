//! A function's constants, each of which is one value.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Constant, Value};

/// Most functions have no more, and a search of so few is quicker than a hash.
const FEW: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Constants {
    entries: Vec<(Constant, Value)>,
    /// The position of each entry, once there are more than [`FEW`].
    positions: HashTable<u32>,
}

impl Constants {
    #[inline]
    pub fn at(&self, position: u32) -> Option<&Constant> {
        self.entries.get(position as usize).map(|(constant, _)| constant)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Constant> {
        self.entries.iter().map(|(constant, _)| constant)
    }

    #[inline]
    pub fn find(&self, constant: &Constant) -> Option<Value> {
        let is_it = |(other, _): &(Constant, Value)| other.bits[0] == constant.bits[0] && other == constant;
        if self.entries.len() <= FEW {
            return self.entries.iter().find(|entry| is_it(entry)).map(|&(_, value)| value);
        }
        let position =
            self.positions.find(FxBuildHasher.hash_one(constant), |&at| is_it(&self.entries[at as usize]))?;
        Some(self.entries[*position as usize].1)
    }

    /// Adds one that is not there yet, and gives its position.
    pub fn add(&mut self, constant: Constant, value: Value) -> u32 {
        let Self { entries, positions } = self;
        if entries.is_empty() {
            entries.reserve(FEW);
        }
        entries.push((constant, value));
        if entries.len() > FEW {
            let hash_at = |&at: &u32| FxBuildHasher.hash_one(entries[at as usize].0);
            if positions.is_empty() {
                positions.reserve(6 * FEW, hash_at);
            }
            for at in positions.len() as u32..entries.len() as u32 {
                positions.insert_unique(hash_at(&at), at, hash_at);
            }
        }
        entries.len() as u32 - 1
    }
}

//! Sets of settings, as decision diagrams.
//!
//! A setting gives each option one of its values, both by number. A set is a node that asks for one option's value
//! and has a smaller set for each answer. Options are asked in order, equal nodes are shared, and no node has only
//! equal answers. So two sets are equal exactly when their ids are, and an empty one is [`Set::NONE`].

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

/// A set of settings, in its [`Sets`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Set(u32);

impl Set {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(1);
    const FIRST_NODE: u32 = 2;
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node {
    pub option: usize,
    /// What remains of the set for each of the option's values.
    pub by_value: SmallVec<[Set; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    And,
    Or,
    Without,
}

impl Operation {
    fn shortcut(self, a: Set, b: Set) -> Option<Set> {
        match (self, a, b) {
            (Self::And, Set::NONE, _) | (Self::And, _, Set::NONE) => Some(Set::NONE),
            (Self::And, Set::ALL, other) | (Self::And, other, Set::ALL) => Some(other),
            (Self::Or, Set::ALL, _) | (Self::Or, _, Set::ALL) => Some(Set::ALL),
            (Self::Or, Set::NONE, other) | (Self::Or, other, Set::NONE) => Some(other),
            (Self::Without, Set::NONE, _) | (Self::Without, _, Set::ALL) => Some(Set::NONE),
            (Self::Without, _, Set::NONE) => Some(a),
            (Self::Without, ..) if a == b => Some(Set::NONE),
            _ => (a == b).then_some(a),
        }
    }
}

#[derive(Clone, Default)]
pub struct Sets {
    nodes: IndexSet<Node, FxBuildHasher>,
    results: FxHashMap<(Operation, Set, Set), Set>,
    is_exhausted: bool,
}

impl Sets {
    /// Some conditions have no small diagram. Past this many steps, or options in one condition, operations give up.
    const MOST_STEPS: usize = 4 << 20;
    const MOST_DEPTH: usize = 500;

    /// Whether an operation has given up, so that its result and later ones mean nothing.
    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    /// The question that a set asks first. `NONE` and `ALL` ask none.
    pub fn node(&self, set: Set) -> Option<&Node> {
        self.nodes.get_index(set.0.checked_sub(Set::FIRST_NODE)? as usize)
    }

    fn add(&mut self, node: Node) -> Set {
        if node.by_value.iter().all(|&set| set == node.by_value[0]) {
            return node.by_value[0];
        }
        Set(self.nodes.insert_full(node).0 as u32 + Set::FIRST_NODE)
    }

    /// The settings in which an option with `count` values has one that is `wanted`.
    pub fn with_values(&mut self, option: usize, count: usize, wanted: impl Fn(usize) -> bool) -> Set {
        let by_value = (0..count).map(|value| if wanted(value) { Set::ALL } else { Set::NONE }).collect();
        self.add(Node { option, by_value })
    }

    pub fn and(&mut self, a: Set, b: Set) -> Set {
        self.apply(Operation::And, a, b, 0)
    }

    pub fn or(&mut self, a: Set, b: Set) -> Set {
        self.apply(Operation::Or, a, b, 0)
    }

    pub fn without(&mut self, a: Set, b: Set) -> Set {
        self.apply(Operation::Without, a, b, 0)
    }

    fn apply(&mut self, operation: Operation, a: Set, b: Set, depth: usize) -> Set {
        if let Some(known) = operation.shortcut(a, b).or_else(|| self.results.get(&(operation, a, b)).copied()) {
            return known;
        }
        self.is_exhausted |= self.results.len() > Self::MOST_STEPS || depth > Self::MOST_DEPTH;
        if self.is_exhausted {
            return Set::NONE;
        }
        let nodes = [a, b].into_iter().filter_map(|set| self.node(set));
        let first = nodes.min_by_key(|node| node.option).expect("two leaves have a shortcut");
        let (option, count) = (first.option, first.by_value.len());
        let mut by_value = SmallVec::with_capacity(count);
        for value in 0..count {
            let answer = |set| self.node(set).filter(|node| node.option == option).map_or(set, |it| it.by_value[value]);
            by_value.push(self.apply(operation, answer(a), answer(b), depth + 1));
        }
        let result = self.add(Node { option, by_value });
        self.results.insert((operation, a, b), result);
        result
    }

    /// Whether a set holds the settings that have these values, or `None` if that takes a value which is not known.
    pub fn decide(&self, mut set: Set, value_of: impl Fn(usize) -> Option<usize>) -> Option<bool> {
        while let Some(node) = self.node(set) {
            set = node.by_value[value_of(node.option)?];
        }
        Some(set == Set::ALL)
    }
}

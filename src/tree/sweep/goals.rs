//! What a sweep must cover in one program, each as a set of settings.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};

use crate::Source;
use crate::diagnostics::Location;
use crate::frontend::explore::{Exploration, Set, Sets, Use};
use crate::frontend::literal;
use crate::nir::Scalar;
use crate::tree::options::{OptionValue, TreeOption};
use crate::tree::program::Shared;

/// Up to this many values of an option are also paired with each outcome and with each other's.
const MOST_PAIRED_VALUES: usize = 4;

pub struct Goals {
    /// Some setting must be in each two of these.
    pub paired: Vec<Set>,
    /// Some setting must be in each of these.
    pub single: Vec<Set>,
    /// The options that any goal depends on.
    pub options: BTreeSet<usize>,
    pub groups: Vec<(Location, bool)>,
    passages: Vec<(Source, Range<usize>, Set)>,
    pub is_incomplete: bool,
}

/// Values of one kind compile alike, unless the number itself matters.
#[derive(PartialEq, Eq, Hash)]
enum Kind<'a> {
    Number(Scalar, bool),
    Other(&'a OptionValue),
}

fn kind_of(value: &OptionValue, number_matters: bool) -> Kind<'_> {
    let OptionValue::Text(text) = value else { return Kind::Other(value) };
    let is_in_range = |it: &literal::Literal| it.scalar == Scalar::Double || it.bits <= u32::MAX.into();
    match literal::parse(text.strip_prefix('-').unwrap_or(text)).filter(is_in_range) {
        Some(number) if !number_matters => Kind::Number(number.scalar, number.float_suffix),
        _ => Kind::Other(value),
    }
}

/// The options that some sets depend on.
fn options_of(sets: &Sets, mut unvisited: Vec<Set>) -> BTreeSet<usize> {
    let mut options = BTreeSet::new();
    let mut visited = HashSet::new();
    while let Some(set) = unvisited.pop() {
        if let Some(node) = sets.node(set).filter(|_| visited.insert(set)) {
            options.insert(node.option);
            unvisited.extend(&node.by_value);
        }
    }
    options
}

/// Narrows a set to the settings that leave alone the options which are not swept.
pub fn with_fixed_options(sets: &mut Sets, mut settings: Set, shared: &Shared) -> Set {
    for option in options_of(sets, vec![settings]) {
        let TreeOption { values, is_swept, .. } = &shared.options[option];
        let unchanged = sets.with_values(option, values.len(), |value| *is_swept || value == shared.setting[option]);
        settings = sets.and(settings, unchanged);
    }
    settings
}

impl Goals {
    pub fn new(explorations: Vec<Exploration>, options: &[TreeOption], allowed: Set, sets: &mut Sets) -> Self {
        let mut paired = IndexSet::new();
        let mut single = IndexSet::new();
        let mut uses = IndexSet::new();
        let mut groups = Vec::new();
        let mut passages = Vec::new();
        let mut is_incomplete = false;
        for found in explorations {
            paired.extend(found.outcomes);
            uses.extend(found.uses);
            groups
                .extend(found.groups.into_iter().map(|(at, entering)| (at, sets.and(entering, allowed) != Set::NONE)));
            passages.extend(found.passages);
            is_incomplete |= found.is_incomplete;
        }

        let mut kinds = HashMap::new();
        for &Use { option, settings, number_matters } in &uses {
            let of_each_kind = kinds
                .entry((option, number_matters))
                .or_insert_with(|| sets_of_kinds(option, &options[option].values, number_matters, sets));
            let goals = if of_each_kind.len() <= MOST_PAIRED_VALUES { &mut paired } else { &mut single };
            goals.extend(of_each_kind.iter().map(|&kind| sets.and(kind, settings)));
        }

        let mut is_worthwhile = |goal: &Set| ![Set::NONE, allowed].contains(&sets.and(*goal, allowed));
        paired.retain(&mut is_worthwhile);
        single.retain(|goal| !paired.contains(goal) && is_worthwhile(goal));
        let mut consulted = options_of(sets, paired.iter().chain(&single).chain([&allowed]).copied().collect());
        consulted.extend(uses.iter().map(|it| it.option));
        consulted.retain(|&option| options[option].is_swept);
        let (paired, single) = (Vec::from_iter(paired), Vec::from_iter(single));
        Self { paired, single, options: consulted, groups, passages, is_incomplete }
    }

    /// The settings that read the text at a place. If that is not known, all.
    pub fn settings_reading(&self, place: Option<&Location>, sets: &mut Sets) -> Set {
        let Some(at) = place else { return Set::ALL };
        let holds_place = |(source, range, _): &&(Source, Range<usize>, Set)| {
            range.contains(&at.range().start) && source.name() == at.source().name()
        };
        let readers = self.passages.iter().filter(holds_place).map(|&(_, _, settings)| settings);
        readers.reduce(|a, b| sets.or(a, b)).filter(|&settings| settings != Set::NONE).unwrap_or(Set::ALL)
    }
}

/// For each kind among an option's values, the settings that have a value of that kind.
fn sets_of_kinds(option: usize, values: &[OptionValue], number_matters: bool, sets: &mut Sets) -> Vec<Set> {
    let mut by_kind = IndexMap::<Kind<'_>, Vec<usize>>::new();
    for (index, value) in values.iter().enumerate() {
        by_kind.entry(kind_of(value, number_matters)).or_default().push(index);
    }
    let set_of = |indices: &Vec<usize>| sets.with_values(option, values.len(), |it| indices.binary_search(&it).is_ok());
    by_kind.values().map(set_of).collect()
}

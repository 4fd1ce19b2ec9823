//! What became of each varying, and the map that `glslink link` prints.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use super::survey::{Survey, Word};
use crate::Stage;
use crate::nir::{Mode, Shader, Slot, Variable};

const LANES: &str = "xyzw";

/// What became of some lanes of a varying.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fate {
    /// They pass between the stages.
    Kept {
        /// The slot; the first of several for an array that is indexed dynamically.
        slot: Slot,
        /// The 32-bit component of the first lane.
        component: u8,
    },
    /// Nothing reads them.
    Removed,
    /// Nothing writes them.
    Unwritten,
    /// The consumer uses a constant instead.
    Constant {
        /// The constant.
        value: String,
    },
    /// The consumer computes them from uniforms.
    Uniform,
    /// The consumer reads an equal varying instead.
    Merged {
        /// That varying's name and lane.
        with: String,
    },
    /// The code that read them moved into the producer.
    Moved,
}

/// Some lanes of a varying that share a fate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VaryingFate {
    /// The variable's name, with `+N` for its slots after the first.
    pub name: SmolStr,
    /// The 32-bit components, as a swizzle.
    pub lanes: SmolStr,
    /// What became of them.
    pub fate: Fate,
}

/// The varyings between two stages, after optimisation and packing. It displays as a map.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageLink {
    /// The stage that writes them.
    pub producer: Stage,
    /// The stage that reads them, if the program has one.
    pub consumer: Option<Stage>,
    /// The slots in use, without built-ins and patches.
    pub slots: u32,
    /// The per-patch slots in use.
    pub patch_slots: u32,
    /// The components in use in `slots`.
    pub components: u32,
    /// The uniforms of the producer's source that the consumer now reads in its place.
    pub moved_uniforms: Vec<SmolStr>,
    /// The uniforms of the consumer's source that the producer now reads in its place.
    pub hoisted_uniforms: Vec<SmolStr>,
    /// Every varying that was written or read.
    pub varyings: Vec<VaryingFate>,
}

struct Entry {
    name: SmolStr,
    lane: u8,
    words: u8,
    fate: Fate,
}

/// Follows the scalars of one pair through the sweeps, by their provisional places.
pub(super) struct Ledger {
    pub link: StageLink,
    entries: BTreeMap<Word, Entry>,
}

impl Ledger {
    /// For the first two of these stages.
    pub fn new(stages: &[Shader]) -> Self {
        let (producer, consumer) = (stages[0].stage, stages.get(1).map(|consumer| consumer.stage));
        let (slots, patch_slots, components, moved_uniforms, hoisted_uniforms, varyings) = Default::default();
        let link = StageLink {
            producer,
            consumer,
            slots,
            patch_slots,
            components,
            moved_uniforms,
            hoisted_uniforms,
            varyings,
        };
        Self { link, entries: BTreeMap::new() }
    }

    /// Starts to follow the scalars that are new.
    pub fn enter(&mut self, survey: &Survey, producer: &Shader, consumer: Option<&Shader>) {
        for (&word, varying) in &survey.varyings {
            let input = || consumer.zip(varying.input).map(|(consumer, id)| &consumer.variables[id]);
            if let Some(variable) = varying.output.map(|id| &producer.variables[id]).or_else(input) {
                self.add(word, variable, varying.words());
            }
        }
        let layout = producer.io_layout();
        for (_, variable) in
            producer.variables.of_mode(Mode::Output).filter(|(_, it)| survey.indexed.overlap(layout, it))
        {
            for (slot, mask) in layout.footprint(variable).take(64) {
                super::survey::lanes(mask).for_each(|component| self.add(Word { slot, component }, variable, 1));
            }
        }
    }

    fn add(&mut self, word: Word, variable: &Variable, words: u8) {
        self.entries.entry(word).or_insert_with(|| {
            let name = match index(word.slot).saturating_sub(index(variable.first_slot())) {
                0 => variable.name.clone(),
                offset => format_smolstr!("{}+{offset}", variable.name),
            };
            Entry {
                name,
                lane: word.component.saturating_sub(variable.placement.component),
                words,
                fate: Fate::Removed,
            }
        });
    }

    pub fn name(&self, word: Word) -> String {
        self.entries.get(&word).map(|entry| format!("{}.{}", entry.name, letters(entry.lane, 1))).unwrap_or_default()
    }

    pub fn record(&mut self, word: Word, fate: Fate) {
        self.entries.entry(word).and_modify(|entry| entry.fate = fate);
    }

    /// Notes the final places. A built-in keeps its own.
    pub fn close(&mut self, survey: &Survey, places: &FxHashMap<Word, Word>) {
        for (word, entry) in &mut self.entries {
            let stays = word.slot.builtin().is_some() && survey.varyings.get(word).is_some_and(|it| it.is_needed());
            if let Some(&Word { slot, component }) = places.get(word).or(stays.then_some(word)) {
                entry.fate = Fate::Kept { slot, component };
            }
        }
    }

    pub fn finish(mut self) -> StageLink {
        let entries: Vec<Entry> = self.entries.into_values().collect();
        let follows = |a: &Entry, b: &Entry| {
            let next = match a.fate {
                Fate::Kept { slot, component } => &Fate::Kept { slot, component: component + a.words },
                ref other => other,
            };
            a.name == b.name && a.lane + a.words == b.lane && *next == b.fate
        };
        let join = |run: &[Entry]| {
            let lanes = letters(run[0].lane, run.iter().map(|entry| entry.words).sum()).into();
            VaryingFate { name: run[0].name.clone(), lanes, fate: run[0].fate.clone() }
        };
        self.link.varyings = entries.chunk_by(follows).map(join).collect();
        self.link
    }
}

fn index(slot: Slot) -> u16 {
    match slot {
        Slot::Builtin(_, index) => index.into(),
        Slot::Generic(index) | Slot::Patch(index) => index,
    }
}

fn letters(first: u8, count: u8) -> &'static str {
    &LANES[usize::from(first).min(4)..usize::from(first + count).min(4)]
}

fn slot_name(slot: Slot) -> String {
    match slot {
        Slot::Builtin(..) => "built-in".into(),
        Slot::Generic(index) => format!("slot {index}"),
        Slot::Patch(index) => format!("patch {index}"),
    }
}

impl fmt::Display for VaryingFate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", self.name, self.lanes))
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kept { slot, .. } => write!(f, "kept: {}", slot_name(*slot)),
            Self::Removed => f.write_str("removed: never read"),
            Self::Unwritten => f.write_str("removed: never written"),
            Self::Constant { value } => write!(f, "constant: {value}"),
            Self::Uniform => f.write_str("moved: the consumer computes it from uniforms"),
            Self::Merged { with } => write!(f, "merged: equal to {with}"),
            Self::Moved => f.write_str("moved: the producer does the work that read it"),
        }
    }
}

impl fmt::Display for StageLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count: u32| if count == 1 { "" } else { "s" };
        let (consumer, Self { slots, components, .. }) =
            (self.consumer.map_or("nothing".into(), |it| it.to_string()), self);
        let counts = format!("{slots} slot{}, {components} component{}", plural(*slots), plural(*components));
        writeln!(f, "{} -> {consumer}: {counts}", self.producer)?;
        let mut rows: BTreeMap<Slot, [String; 4]> = BTreeMap::new();
        for varying in &self.varyings {
            if let Fate::Kept { slot: slot @ (Slot::Generic(_) | Slot::Patch(_)), component } = varying.fate {
                let cells = rows.entry(slot).or_default().iter_mut().skip(component.into());
                cells.zip(varying.lanes.chars()).for_each(|(cell, lane)| *cell = format!("{}.{lane}", varying.name));
            }
        }
        let width = self.varyings.iter().map(|varying| varying.name.len() + 2).max().unwrap_or(0).min(40);
        for (slot, cells) in rows {
            let cells = cells.map(|cell| format!("{:width$}", if cell.is_empty() { "-" } else { &cell }));
            writeln!(f, "  {:8} | {} |", slot_name(slot), cells.join(" | "))?;
        }
        self.varyings.iter().try_for_each(|varying| writeln!(f, "  {varying:0$}  {1}", width + 3, varying.fate))
    }
}

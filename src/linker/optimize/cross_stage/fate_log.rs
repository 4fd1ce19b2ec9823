//! Follows the scalars of one pair of stages through the sweeps, and writes the [`StageLink`] at the end.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::access::{SlotComponent, lanes};
use super::pack::SlotCounts;
use super::uses::VaryingUses;
use super::{Fate, StageLink, VaryingFate};
use crate::Stage;
use crate::nir::{Mode, Shader, Slot, Variable};

/// How many slots of a dynamically indexed variable are shown.
const MOST_SLOTS_SHOWN: usize = 64;

struct Entry {
    name: SmolStr,
    /// Its first component, counted from its variable's.
    lane: u8,
    width: u8,
    fate: Fate,
}

impl Entry {
    /// Whether the two read as one swizzle with one fate.
    fn is_continued_by(&self, next: &Entry) -> bool {
        let same_fate = match self.fate {
            Fate::Kept { slot, component } => next.fate == Fate::Kept { slot, component: component + self.width },
            _ => next.fate == self.fate,
        };
        same_fate && self.name == next.name && self.lane + self.width == next.lane
    }
}

pub(super) struct FateLog {
    producer: Stage,
    consumer: Option<Stage>,
    /// Each scalar by its provisional slot. It counts as removed until a step says otherwise.
    entries: BTreeMap<SlotComponent, Entry>,
    pub moved_uniforms: Vec<SmolStr>,
    pub hoisted_uniforms: Vec<SmolStr>,
}

impl FateLog {
    pub fn new(producer: Stage, consumer: Option<Stage>) -> Self {
        Self { producer, consumer, entries: BTreeMap::new(), moved_uniforms: Vec::new(), hoisted_uniforms: Vec::new() }
    }

    /// Starts to follow the scalars that are new.
    pub fn follow(&mut self, uses: &VaryingUses, producer: &Shader, consumer: Option<&Shader>) {
        for (&component, varying) in &uses.varyings {
            if let Some(output) = varying.output {
                self.add(component, &producer.variables[output], varying.width());
            } else if let (Some(consumer), Some(input)) = (consumer, varying.input) {
                self.add(component, &consumer.variables[input], varying.width());
            }
        }
        let layout = producer.io_layout();
        for (_, variable) in producer.variables.of_mode(Mode::Output) {
            if !uses.indexed.overlap(layout, variable) {
                continue;
            }
            for (slot, mask) in layout.footprint(variable).take(MOST_SLOTS_SHOWN) {
                for component in lanes(mask) {
                    self.add(SlotComponent { slot, component }, variable, 1);
                }
            }
        }
    }

    fn add(&mut self, at: SlotComponent, variable: &Variable, width: u8) {
        self.entries.entry(at).or_insert_with(|| {
            let name = match slot_number(at.slot).saturating_sub(slot_number(variable.first_slot())) {
                0 => variable.name.clone(),
                offset => format_smolstr!("{}+{offset}", variable.name),
            };
            let lane = at.component.saturating_sub(variable.placement.component);
            Entry { name, lane, width, fate: Fate::Removed }
        });
    }

    /// The name of a scalar that either stage accesses, such as `tint.x`.
    pub fn name(&self, component: SlotComponent) -> String {
        let entry = &self.entries[&component];
        format!("{}.{}", entry.name, swizzle(entry.lane, 1))
    }

    pub fn record(&mut self, component: SlotComponent, fate: Fate) {
        if let Some(entry) = self.entries.get_mut(&component) {
            entry.fate = fate;
        }
    }

    /// Notes the final slots. A built-in keeps its own.
    pub fn record_kept(&mut self, uses: &VaryingUses, moves: &FxHashMap<SlotComponent, SlotComponent>) {
        for (old, entry) in &mut self.entries {
            let stays = old.slot.builtin().is_some() && uses.varyings.get(old).is_some_and(|it| it.is_needed());
            let new = if stays { Some(old) } else { moves.get(old) };
            if let Some(&SlotComponent { slot, component }) = new {
                entry.fate = Fate::Kept { slot, component };
            }
        }
    }

    pub fn finish(self, counts: SlotCounts) -> StageLink {
        let entries: Vec<Entry> = self.entries.into_values().collect();
        let join = |run: &[Entry]| VaryingFate {
            name: run[0].name.clone(),
            lanes: swizzle(run[0].lane, run.iter().map(|entry| entry.width).sum()).into(),
            fate: run[0].fate.clone(),
        };
        StageLink {
            producer: self.producer,
            consumer: self.consumer,
            slots: counts.slots,
            patch_slots: counts.patch_slots,
            components: counts.components,
            moved_uniforms: self.moved_uniforms,
            hoisted_uniforms: self.hoisted_uniforms,
            varyings: entries.chunk_by(Entry::is_continued_by).map(join).collect(),
        }
    }
}

fn slot_number(slot: Slot) -> u16 {
    match slot {
        Slot::Builtin(_, index) => index.into(),
        Slot::Generic(index) | Slot::Patch(index) => index,
    }
}

fn swizzle(first: u8, count: u8) -> &'static str {
    &"xyzw"[usize::from(first).min(4)..usize::from(first + count).min(4)]
}

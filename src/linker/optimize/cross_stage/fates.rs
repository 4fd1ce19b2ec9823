//! What became of each varying, and the map that `glslink link` prints.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use crate::Stage;
use crate::nir::Slot;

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
    /// The consumer adds a uniform offset to another varying instead.
    Offset {
        /// That varying's name and lane.
        from: String,
    },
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

fn slot_name(slot: Slot) -> SmolStr {
    match slot {
        Slot::Builtin(..) => "built-in".into(),
        Slot::Generic(index) => format_smolstr!("slot {index}"),
        Slot::Patch(index) => format_smolstr!("patch {index}"),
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
            Self::Offset { from } => write!(f, "merged: the consumer adds a uniform offset to {from}"),
            Self::Moved => f.write_str("moved: the producer does the work that read it"),
        }
    }
}

/// The widest that a name makes the columns of the map.
const MAX_COLUMN_WIDTH: usize = 40;

/// Writes some texts, and then spaces up to a width. The formatter would write each space by itself.
fn write_padded(f: &mut fmt::Formatter<'_>, texts: &[&str], width: usize) -> fmt::Result {
    const SPACES: &str = "                                                ";
    let mut room = width;
    for text in texts {
        f.write_str(text)?;
        room = room.saturating_sub(text.chars().count());
    }
    f.write_str(&SPACES[..room])
}

impl StageLink {
    /// The varying and the lane that each component of each slot holds.
    fn slot_contents(&self) -> BTreeMap<Slot, [Option<(&str, &str)>; 4]> {
        let mut rows = BTreeMap::<Slot, [_; 4]>::new();
        for varying in &self.varyings {
            if let Fate::Kept { slot: slot @ (Slot::Generic(_) | Slot::Patch(_)), component } = varying.fate {
                let cells = rows.entry(slot).or_default().iter_mut().skip(component.into());
                for (cell, lane) in cells.zip(varying.lanes.split_inclusive(|_| true)) {
                    *cell = Some((varying.name.as_str(), lane));
                }
            }
        }
        rows
    }
}

impl fmt::Display for StageLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { producer, slots, components, .. } = *self;
        let plural = |count: u32| if count == 1 { "" } else { "s" };
        let consumer = self.consumer.map_or("nothing".into(), |stage| stage.to_string());
        let counts = format!("{slots} slot{}, {components} component{}", plural(slots), plural(components));
        writeln!(f, "{producer} -> {consumer}: {counts}")?;

        let widest = self.varyings.iter().map(|varying| varying.name.len() + ".x".len()).fold(0, usize::max);
        let width = widest.min(MAX_COLUMN_WIDTH);
        for (slot, cells) in self.slot_contents() {
            f.write_str("  ")?;
            write_padded(f, &[&slot_name(slot)], 8)?;
            for cell in cells {
                f.write_str(" | ")?;
                match cell {
                    Some((name, lane)) => write_padded(f, &[name, ".", lane], width)?,
                    None => write_padded(f, &["-"], width)?,
                }
            }
            f.write_str(" |\n")?;
        }
        for varying in &self.varyings {
            f.write_str("  ")?;
            write_padded(f, &[&varying.name, ".", &varying.lanes], width + "yzw".len())?;
            writeln!(f, "  {}", varying.fate)?;
        }
        Ok(())
    }
}

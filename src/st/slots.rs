//! The table of slots that finalizing leaves, and the driver location of each.

use std::collections::{BTreeMap, BTreeSet};

use crate::Stage;
use crate::nir::{Builtin, Shader, Slot, SlotUse, XfbOutput};

/// A stage's inputs or outputs.
#[derive(Clone, Debug)]
pub struct SlotTable {
    uses: Vec<SlotUse>,
    side: Side,
    /// What the stage on the other side uses, if it is known.
    neighbour: Option<Vec<SlotUse>>,
    /// What transform feedback captures of the slots, from this stage or the one before.
    captures: Vec<XfbOutput>,
    /// How many locations there are.
    limit: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Attributes,
    Varyings,
    FragmentInputs,
    Colors,
}

impl SlotTable {
    pub(super) fn inputs(shader: &Shader) -> Self {
        let side = match shader.stage {
            Stage::Vertex => Side::Attributes,
            Stage::Fragment => Side::FragmentInputs,
            _ => Side::Varyings,
        };
        Self { uses: shader.info.inputs.clone(), side, neighbour: None, captures: Vec::new(), limit: None }
    }

    pub(super) fn outputs(shader: &Shader) -> Self {
        let mut uses = shader.info.outputs.clone();
        for read in &shader.info.outputs_read {
            match uses.binary_search_by_key(&(read.slot, read.index), |it| (it.slot, it.index)) {
                Ok(at) => uses[at].scalars = std::array::from_fn(|lane| uses[at].scalars[lane].or(read.scalars[lane])),
                Err(at) => uses.insert(at, *read),
            }
        }
        let side = if shader.stage == Stage::Fragment { Side::Colors } else { Side::Varyings };
        Self { uses, side, neighbour: None, captures: shader.xfb.outputs.clone(), limit: None }
    }

    /// Makes a producer's outputs and its consumer's inputs agree on locations.
    pub(super) fn connect(&mut self, other: &mut Self, limit: Option<u16>) {
        (self.limit, other.limit) = (limit, limit);
        self.neighbour = Some(other.uses.clone());
        other.neighbour = Some(self.uses.clone());
        other.captures = self.captures.clone();
    }

    /// What the stage on the other side uses, if it is known.
    pub(crate) fn neighbour(&self) -> Option<&[SlotUse]> {
        self.neighbour.as_deref()
    }

    /// What transform feedback captures of these slots.
    #[cfg(feature = "spirv")]
    pub(crate) fn captures(&self) -> &[XfbOutput] {
        &self.captures
    }

    /// The slots in use, in order.
    pub fn uses(&self) -> &[SlotUse] {
        &self.uses
    }

    fn counted(&self) -> impl Iterator<Item = &SlotUse> {
        let rasterized =
            |slot: Slot| matches!(slot.builtin(), Some(Builtin::PrimitiveID | Builtin::Layer | Builtin::ViewportIndex));
        self.uses.iter().filter(move |it| !(self.side == Side::FragmentInputs && rasterized(it.slot)))
    }

    /// The number of vec4 slots, without those that the rasterizer supplies.
    pub fn slots(&self) -> usize {
        self.counted().count()
    }

    /// The number of 32-bit components in those slots.
    pub fn components(&self) -> usize {
        self.counted().map(|it| it.mask().count_ones() as usize).sum()
    }

    /// The driver location of each of [`Self::uses`]; none for a built-in that hardware knows by its meaning.
    ///
    /// A generic slot keeps its number. Patches, the compatibility profile's built-ins and the upper halves of
    /// 64-bit attributes take the lowest locations that remain.
    pub fn locations(&self) -> Vec<Option<u32>> {
        let key = |it: &SlotUse| (it.slot, if self.side == Side::Attributes { it.index } else { 0 });
        let theirs = self.neighbour().unwrap_or_default().iter().map(|it| (it.slot, 0));
        let keys: BTreeSet<_> = self.uses.iter().map(key).chain(theirs).collect();
        let mut free = (0..=u16::MAX).filter(|&number| !keys.contains(&(Slot::Generic(number), 0)));
        let mut location = |(slot, index)| match slot {
            Slot::Generic(number) if index == 0 => Some(number),
            Slot::Builtin(builtin, number) if is_color_output(builtin) => Some(number.into()),
            Slot::Builtin(builtin, _) if !is_legacy(builtin) => None,
            _ => free.next(),
        };
        let locations: BTreeMap<_, _> = keys.iter().map(|&key| (key, location(key))).collect();
        let crowded = self.limit.is_some_and(|limit| locations.values().any(|&location| location >= Some(limit)));
        let final_location = |it: &SlotUse| match it.slot {
            Slot::Patch(number) if crowded => Some(number),
            _ => locations[&key(it)],
        };
        self.uses.iter().map(|it| final_location(it).map(u32::from)).collect()
    }
}

fn is_color_output(builtin: Builtin) -> bool {
    (Builtin::FragColor..=Builtin::SecondaryFragData).contains(&builtin)
}

/// Whether it is an attribute or a varying that only shaders give a meaning.
fn is_legacy(builtin: Builtin) -> bool {
    (Builtin::Vertex..=Builtin::MultiTexCoord7).contains(&builtin)
        || (Builtin::ClipVertex..=Builtin::FogFragCoord).contains(&builtin)
}

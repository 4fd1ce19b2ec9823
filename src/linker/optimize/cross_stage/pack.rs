//! Chooses the final slots of the varyings that remain, with as few as their classes allow.
//!
//! ```text
//! before                         after
//! slot 0   uv.x  uv.y  -    -    slot 0   n.x   n.y   n.z  fog
//! slot 1   n.x   n.y   n.z  -    slot 1   uv.x  uv.y  -    -
//! slot 2   fog   -     -    -    slot 2   id    -     -    -     `flat`, so in a class of its own
//! slot 3   id    -     -    -
//! ```
//!
//! It is bin packing, by first fit from the largest down:
//!
//! 1. A variable that is indexed dynamically goes first, as a whole, since its slots must stay consecutive.
//! 2. The lanes of a vector stay together, unless splitting them saves a slot.
//! 3. A scalar that is equal at all vertices goes last, into a gap of any class.
//!
//! This only makes the [`Packing`]. `repack` then rewrites each stage to follow it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Pair;
use super::access::{PerSide, Side, SlotComponent, lanes};
use super::repack::repack;
use super::scalars::ScalarNumbering;
use super::uses::{PackingClass, ScalarVarying, VaryingUses, width_of};
use super::verify::assert_stages_agree;
use crate::Stage;
use crate::linker::failure::PassFailure;
use crate::nir::side_table::{Id, impl_id};
use crate::nir::{Scalar, Shader, SideTable, Slot, VarId, Variable};

/// Only this many slots are searched for room. A program that needs more fails the linker's limits.
const SEARCHED: usize = 256;

const ALL_COMPONENTS: u8 = 0xf;

/// What the varyings between two stages take once they are packed.
pub(super) struct SlotCounts {
    pub slots: u32,
    pub patch_slots: u32,
    pub components: u32,
}

impl Pair<'_> {
    pub(super) fn pack(&mut self) -> Result<SlotCounts, PassFailure> {
        let uses = self.uses();
        let packing = Packing::plan(self.producer, self.consumer.as_deref(), &uses, self.options.optimize);
        self.log.record_kept(&uses, &packing.moves);
        self.producer.xfb.move_outputs(|slot, component| match packing.moves.get(&SlotComponent { slot, component }) {
            Some(new) => (new.slot, new.component),
            // A built-in stays where it is.
            None => (slot, component),
        });
        // Without a consumer these are the program's outputs, which the resource list names.
        let keeps_declarations = self.consumer.is_none();
        let producer = repack(self.producer, Side::Producer, &packing, keeps_declarations, self.options)?;
        if let Some(consumer) = &mut self.consumer {
            let consumer = repack(consumer, Side::Consumer, &packing, false, self.options)?;
            if let (Some(producer), Some(consumer)) = (producer, consumer) {
                assert_stages_agree(&producer, &consumer);
            }
        }
        Ok(packing.counts())
    }
}

#[derive(Clone, Copy)]
struct Bin {
    class: PackingClass,
    /// A bit for each component that is taken.
    taken: u8,
}

/// A slot of a [`Bins`], which may lie beyond its end, and a component.
#[derive(Clone, Copy)]
struct Fit {
    slot: usize,
    component: u8,
}

/// The per-vertex slots, or the per-patch ones.
#[derive(Default)]
struct Bins(Vec<Bin>);

impl Bins {
    /// The first room for `mask` in each of `rows` consecutive slots, at a multiple of `alignment` components.
    fn first_fit(&self, class: PackingClass, mask: u8, alignment: u8, rows: usize) -> Fit {
        for slot in 0..self.0.len().min(SEARCHED) {
            for component in (0..4).step_by(alignment.into()) {
                let shifted = mask << component;
                let has_room = |bin: &Bin| bin.class == class && bin.taken & shifted == 0;
                if shifted <= ALL_COMPONENTS && self.0[slot..].iter().take(rows).all(has_room) {
                    return Fit { slot, component };
                }
            }
        }
        Fit { slot: self.0.len(), component: 0 }
    }

    /// Adds empty slots until there are `count`.
    fn grow_to(&mut self, count: usize, class: PackingClass) {
        if count > self.0.len() {
            self.0.resize(count, Bin { class, taken: 0 });
        }
    }

    fn take(&mut self, class: PackingClass, mask: u8, fit: Fit) -> SlotComponent {
        self.grow_to(fit.slot + 1, class);
        self.0[fit.slot].taken |= mask << fit.component;
        fit.in_class(class)
    }

    fn spare_components(&self, class: PackingClass) -> u32 {
        let own = self.0.iter().take(SEARCHED).filter(|bin| bin.class == class);
        own.map(|bin| 4 - bin.taken.count_ones()).sum()
    }
}

impl Fit {
    fn in_class(self, class: PackingClass) -> SlotComponent {
        let first = if class == PackingClass::Patch { Slot::Patch(0) } else { Slot::Generic(0) };
        SlotComponent { slot: first.advanced(self.slot as u32), component: self.component }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct VectorId(u32);

impl_id!(VectorId);

/// Consecutive scalars of one type in a final slot, which become one variable.
pub(super) struct PackedVector {
    pub start: SlotComponent,
    pub scalar: Scalar,
    pub class: PackingClass,
    pub lanes: u8,
    /// The variables that its lanes come from.
    pub sources: PerSide<Vec<VarId>>,
}

/// Where a scalar goes.
#[derive(Clone, Copy)]
pub(super) struct PackedLane {
    pub vector: VectorId,
    pub lane: u8,
}

/// A variable that moves as a whole.
pub(super) struct WholeMove {
    pub variable: VarId,
    pub start: SlotComponent,
}

/// A scalar that is free to move, at its provisional slot.
#[derive(Clone, Copy)]
struct Item<'a> {
    old: SlotComponent,
    varying: &'a ScalarVarying,
}

/// An item, its final slot, and the class of that slot.
struct PlacedItem<'a> {
    item: Item<'a>,
    new: SlotComponent,
    class: PackingClass,
}

pub(super) struct Packing {
    per_vertex: Bins,
    per_patch: Bins,
    /// Where each component goes.
    moves: FxHashMap<SlotComponent, SlotComponent>,
    /// In order of variable.
    pub wholes: PerSide<Vec<WholeMove>>,
    pub vectors: SideTable<VectorId, PackedVector>,
    /// For each scalar that is free to move.
    pub lanes: FxHashMap<SlotComponent, PackedLane>,
}

impl Packing {
    fn plan(producer: &Shader, consumer: Option<&Shader>, uses: &VaryingUses, optimize: bool) -> Self {
        let mut packing = Self {
            per_vertex: Bins::default(),
            per_patch: Bins::default(),
            moves: FxHashMap::default(),
            wholes: PerSide::default(),
            vectors: SideTable::default(),
            lanes: FxHashMap::default(),
        };
        // The consumer goes first, as its qualifiers decide the class.
        if let Some(consumer) = consumer {
            packing.place_indexed_variables(consumer, Side::Consumer, uses);
        }
        packing.place_indexed_variables(producer, Side::Producer, uses);
        packing.place_scalars(producer, uses, optimize);
        packing
    }

    fn counts(&self) -> SlotCounts {
        SlotCounts {
            slots: self.per_vertex.0.len() as u32,
            patch_slots: self.per_patch.0.len() as u32,
            components: self.per_vertex.0.iter().map(|bin| bin.taken.count_ones()).sum(),
        }
    }

    fn bins(&mut self, class: PackingClass) -> &mut Bins {
        if class == PackingClass::Patch { &mut self.per_patch } else { &mut self.per_vertex }
    }

    fn place_indexed_variables(&mut self, shader: &Shader, side: Side, uses: &VaryingUses) {
        let reader = (side == Side::Consumer).then_some(shader.stage);
        for (id, variable) in shader.variables.of_mode(side.mode()) {
            if variable.builtin.is_some() || !uses.indexed.overlap(shader.io_layout(), variable) {
                continue;
            }
            let start = match self.moves.get(&SlotComponent::start_of(variable)) {
                Some(&start) => start,
                None => self.place_whole(shader, variable, reader),
            };
            self.wholes[side].push(WholeMove { variable: id, start });
        }
    }

    /// Returns the variable's new start.
    fn place_whole(&mut self, shader: &Shader, variable: &Variable, reader: Option<Stage>) -> SlotComponent {
        let layout = shader.io_layout();
        let ty = variable.vertex_type(&shader.types);
        let scalar = shader.types.innermost(ty).numeric().map_or(Scalar::Float, |numeric| numeric.scalar);
        let class = PackingClass::of(reader, variable, scalar);
        let rows = shader.types.slots(ty).min(u16::MAX.into()) as usize;
        let old_component = variable.placement.component;
        // No later slot takes a component that the first does not, so room for the first is room for all.
        let widest = layout.footprint(variable).next().map_or(ALL_COMPONENTS, |(_, mask)| mask >> old_component);
        let first = self.bins(class).first_fit(class, widest, width_of(scalar), rows);
        self.bins(class).grow_to(first.slot + rows, class);
        for (row, (slot, mask)) in layout.footprint(variable).enumerate() {
            let mask = mask >> old_component;
            let old = SlotComponent { slot, component: old_component };
            let new = self.bins(class).take(class, mask, Fit { slot: first.slot + row, ..first });
            for offset in lanes(mask) {
                self.moves.insert(old.plus(offset), new.plus(offset));
            }
        }
        first.in_class(class)
    }

    fn place_scalars(&mut self, producer: &Shader, uses: &VaryingUses, optimize: bool) {
        let items: Vec<Item> = (uses.varyings.iter())
            .filter(|(old, varying)| old.slot.builtin().is_none() && varying.is_needed())
            .filter(|(old, _)| !self.moves.contains_key(old))
            .map(|(&old, varying)| Item { old, varying })
            .collect();
        let wants_fillers = optimize && items.iter().any(|item| item.varying.class != items[0].varying.class);
        let mut numbering = ScalarNumbering::new(producer.main());
        let (fillers, others): (Vec<Item>, Vec<Item>) =
            items.iter().partition(|item| wants_fillers && suits_any_class(item.varying, &mut numbering));

        let mut placed = Vec::with_capacity(items.len());
        self.place_groups(&others, &mut placed);
        for item in fillers {
            let open = self.per_vertex.0.iter().find(|bin| bin.taken != ALL_COMPONENTS && !bin.class.is_unread());
            let class = open.map_or(item.varying.class, |bin| bin.class);
            placed.push(self.place_alone(item, class));
        }

        placed.sort_unstable_by_key(|item| item.new);
        for item in placed {
            self.add_to_vector(&item);
        }
    }

    /// A group is the lanes that were one vector.
    fn place_groups<'a>(&mut self, items: &[Item<'a>], placed: &mut Vec<PlacedItem<'a>>) {
        let are_one_vector = |a: &Item, b: &Item| {
            a.old.slot == b.old.slot && a.varying.class == b.varying.class && a.varying.scalar == b.varying.scalar
        };
        let mut groups: Vec<&[Item]> = items.chunk_by(are_one_vector).collect();
        // What only feedback reads goes last. Wide scalars need even components, so they go first.
        groups.sort_by_key(|group| {
            let varying = group[0].varying;
            (varying.class.is_unread(), Reverse(varying.width()), Reverse(group.len()))
        });
        for (index, group) in groups.iter().enumerate() {
            let class = group[0].varying.class;
            let unplaced = groups[index..].iter().take(SEARCHED).filter(|other| other[0].varying.class == class);
            let remaining = unplaced.map(|other| other.len() as u32 * u32::from(other[0].varying.width())).sum();
            self.place_group(group, remaining, placed);
        }
    }

    /// Places a group in one piece if that costs no slot, given the components that its class has yet to place.
    fn place_group<'a>(&mut self, group: &[Item<'a>], remaining: u32, placed: &mut Vec<PlacedItem<'a>>) {
        let class = group[0].varying.class;
        let width = group[0].varying.width();
        let mask = low_mask((group.len() as u8 * width).min(4));
        let bins = self.bins(class);
        let fit = bins.first_fit(class, mask, width, 1);
        let opens_slot = fit.slot == bins.0.len();
        if opens_slot && remaining <= bins.spare_components(class) {
            for &item in group {
                placed.push(self.place_alone(item, class));
            }
            return;
        }
        let start = bins.take(class, mask, fit);
        for (&item, lane) in group.iter().zip(0..) {
            placed.push(self.record_move(item, start.plus(lane * width), class));
        }
    }

    fn place_alone<'a>(&mut self, item: Item<'a>, class: PackingClass) -> PlacedItem<'a> {
        let width = item.varying.width();
        let bins = self.bins(class);
        let fit = bins.first_fit(class, low_mask(width), width, 1);
        let new = bins.take(class, low_mask(width), fit);
        self.record_move(item, new, class)
    }

    fn record_move<'a>(&mut self, item: Item<'a>, new: SlotComponent, class: PackingClass) -> PlacedItem<'a> {
        for offset in 0..item.varying.width() {
            self.moves.insert(item.old.plus(offset), new.plus(offset));
        }
        PlacedItem { item, new, class }
    }

    /// Extends the last vector with an item, or starts another. The items come in their final order.
    fn add_to_vector(&mut self, &PlacedItem { item: Item { old, varying }, new, class }: &PlacedItem) {
        let continues =
            self.vectors.values().last().is_some_and(|last| {
                last.scalar == varying.scalar && last.start.plus(last.lanes * varying.width()) == new
            });
        let id = if continues {
            VectorId::from_index(self.vectors.bound() - 1)
        } else {
            let sources = PerSide::default();
            self.vectors.push(PackedVector { start: new, scalar: varying.scalar, class, lanes: 0, sources })
        };
        let vector = &mut self.vectors[id];
        self.lanes.insert(old, PackedLane { vector: id, lane: vector.lanes });
        vector.lanes += 1;
        for (side, source) in [(Side::Producer, varying.output), (Side::Consumer, varying.input)] {
            if let Some(source) = source
                && !vector.sources[side].contains(&source)
            {
                vector.sources[side].push(source);
            }
        }
    }
}

/// A value that is equal at all vertices comes through any interpolation.
fn suits_any_class(varying: &ScalarVarying, numbering: &mut ScalarNumbering) -> bool {
    matches!(varying.class, PackingClass::Interpolated { .. })
        && varying.only_store().is_some_and(|store| numbering.facts(store.source).uniform_cost.is_some())
        && !varying.resampled
}

/// The mask of a slot's first `count` components.
fn low_mask(count: u8) -> u8 {
    (1 << count) - 1
}

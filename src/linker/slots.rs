//! Gives each varying a provisional slot.
//!
//! Inside the program each varying gets slots of its own, the same on both sides, and packing comes later. At the two
//! ends another program may be on the other side, so there the slots are final and depend only on the declarations.

use std::ops::Range;

use super::Linker;
use super::allocate::first_free;
use super::locations::{component_limit, is_varying};
use super::symbols::{Global, GlobalId};
use crate::Stage;
use crate::diagnostics::codes;
use crate::nir::{Interpolation, Kind, Mode, Placement, Sampling, Slot};

/// No target comes near this, and below it a provisional slot fits its integer.
const MOST_DECLARED_SLOTS: u32 = 8192;

/// An output and its input. A varying that has no partner is both.
type Pair = [GlobalId; 2];

/// What varyings must agree on to share a slot.
type Class = (Kind, Option<Interpolation>, Sampling, bool, u32);

#[derive(Default)]
struct Shelves {
    /// The stated locations, sorted.
    reserved: Vec<Range<u32>>,
    /// The next free slot, and the next free patch slot.
    next: [u32; 2],
    /// If small varyings share slots: each slot that has room, with its class and its next free component.
    shared: Option<Vec<(Class, u32, u8)>>,
}

impl Shelves {
    fn take(&mut self, patch: bool, slots: u32) -> u32 {
        let first = first_free(&self.reserved, self.next[usize::from(patch)], slots);
        self.next[usize::from(patch)] = first.saturating_add(slots);
        first
    }

    /// The slot and component of a varying that states no location.
    fn place(&mut self, varying: &Global, slots: u32, vector: Option<(Kind, u8)>) -> (u32, u8) {
        let of = &varying.qualifiers;
        let (Some(shared), Some((kind, lanes))) = (&mut self.shared, vector) else {
            return (self.take(of.patch, slots), 0);
        };
        let class = (kind, of.interpolation.or(Some(Interpolation::Smooth)), of.sampling, of.patch, of.stream);
        if let Some((_, slot, free)) = shared.iter_mut().find(|(other, _, free)| *other == class && free + lanes <= 4) {
            return (*slot, std::mem::replace(free, *free + lanes));
        }
        let slot = self.take(of.patch, 1);
        self.shared.get_or_insert_default().extend((lanes < 4).then_some((class, slot, lanes)));
        (slot, 0)
    }
}

impl Linker<'_> {
    pub(super) fn place_varyings(&mut self) {
        for global in self.symbols.globals.iter_mut().filter(|global| matches!(global.mode, Mode::Input | Mode::Output))
        {
            global.placement.slot = global.builtin.map(|builtin| Slot::Builtin(builtin, 0));
        }
        let ends = [(self.units[0].stage, Mode::Input), (self.units[self.units.len() - 1].stage, Mode::Output)];
        for (stage, mode) in ends.into_iter().filter(|&(stage, mode)| is_varying(stage, mode)) {
            self.place_end(stage, mode);
        }
        (0..self.boundaries.len()).for_each(|index| self.place_boundary(index));
        for id in self.feedback.globals() {
            self.symbols.globals[id].placement.always_active = true;
        }
    }

    fn place_boundary(&mut self, index: usize) {
        let (symbols, boundary) = (&self.symbols, &self.boundaries[index]);
        let mut pairs: Vec<Pair> = boundary.pairs.iter().map(|&pair| pair.into()).collect();
        let mut paired = vec![false; symbols.globals.len()];
        pairs.iter().flatten().for_each(|&id| paired[id] = true);
        let sides =
            symbols.generic(boundary.producer, Mode::Output).chain(symbols.generic(boundary.consumer, Mode::Input));
        pairs.extend(sides.filter(|&(id, _)| !paired[id]).map(|(id, _)| [id, id]));
        pairs.retain(|pair| {
            pair.iter().any(|&id| symbols.globals[id].uses.first().is_some() || self.feedback.captures(id))
        });
        // An input that no output matches must not land on one, so it gives up its location.
        self.place(&pairs, Shelves::default(), |varying| varying.location.filter(|_| varying.mode == Mode::Output));
    }

    fn place_end(&mut self, stage: Stage, mode: Mode) {
        let symbols = &self.symbols;
        let mut pairs: Vec<Pair> = symbols.generic(stage, mode).map(|(id, _)| [id, id]).collect();
        pairs.sort_by_key(|&[id, _]| {
            symbols.globals[id].block.map_or(symbols.globals[id].name, |block| symbols.blocks[block].name)
        });
        // Sharing depends on interpolation, on which two programs need not agree, so it is the last resort. Both must
        // decide alike, and so by the smallest limit of any stage.
        let limits = Stage::ALL
            .iter()
            .flat_map(|&stage| [Mode::Input, Mode::Output].map(|mode| component_limit(stage, mode, false)));
        let room = limits.map(|limit| self.limit(limit) / 4).min().unwrap_or(0);
        let slots = pairs.iter().fold(0_u32, |sum, &[id, _]| sum.saturating_add(symbols.slots(&symbols.globals[id])));
        let is_final = self.options.separable || mode == Mode::Input;
        self.place(&pairs, Shelves { shared: (is_final && slots > room).then(Vec::new), ..Shelves::default() }, |it| {
            it.location
        });
        if is_final {
            self.check_end(stage, mode);
        }
        for global in
            self.symbols.globals.iter_mut().filter(|global| global.scope == Some(stage) && global.mode == mode)
        {
            global.placement.always_active = self.options.separable;
        }
    }

    fn check_end(&self, stage: Stage, mode: Mode) {
        let used = self.symbols.generic(stage, mode).map(|(_, varying)| varying).filter(|it| it.uses.first().is_some());
        let ends = used.filter_map(|varying| match varying.placement.slot? {
            Slot::Generic(first) | Slot::Patch(first) => {
                Some((varying, u32::from(first) + self.symbols.slots(varying)))
            }
            Slot::Builtin(..) => None,
        });
        let room = |varying: &Global| self.limit(component_limit(stage, mode, varying.qualifiers.patch)) / 4;
        if let Some((varying, end)) = ends.filter(|&(varying, end)| end > room(varying)).max_by_key(|&(_, end)| end) {
            self.report_too_many(varying, end);
        }
    }

    fn report_too_many(&self, varying: &Global, slots: u32) {
        let limit = component_limit(varying.scope.unwrap_or(Stage::Vertex), varying.mode, varying.qualifiers.patch);
        let (components, allowance) = (slots.saturating_mul(4), self.allowance(limit));
        let message = format!("with `{}` the varyings take {components} components, {allowance}", varying.name);
        self.report.error(varying.place, codes::LIMIT_EXCEEDED, message);
    }

    fn place(&mut self, pairs: &[Pair], mut shelves: Shelves, location: impl Fn(&Global) -> Option<u32>) {
        let varyings = pairs.iter().map(|pair| &self.symbols.globals[pair[0]]);
        shelves.reserved =
            varyings.filter_map(|it| location(it).map(|first| first..first + self.symbols.slots(it))).collect();
        shelves.reserved.sort_by_key(|range| range.start);
        for pair in pairs {
            let varying = &self.symbols.globals[pair[0]];
            let slots = self.symbols.slots(varying);
            let vector = self.symbols.port_type(varying).value_type().filter(|ty| slots == 1 && ty.kind.bits() == 32);
            let (first, component) = match location(varying) {
                Some(first) => (first, varying.qualifiers.component.unwrap_or(0) as u8),
                None => shelves.place(varying, slots, vector.map(|ty| (ty.kind, ty.lanes))),
            };
            if first.saturating_add(slots) > MOST_DECLARED_SLOTS {
                return self.report_too_many(varying, first.saturating_add(slots));
            }
            let slot =
                Some(if varying.qualifiers.patch { Slot::Patch(first as u16) } else { Slot::Generic(first as u16) });
            pair.iter().for_each(|&id| {
                self.symbols.globals[id].placement = Placement { slot, component, ..Placement::default() }
            });
        }
    }
}

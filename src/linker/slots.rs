//! The locations that the source gives inputs and outputs, and a provisional slot for every varying.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Linker;
use super::allocate::first_free;
use super::compare;
use super::symbols::{Global, GlobalId, noun};
use crate::Stage;
use crate::diagnostics::codes;
use crate::nir::{Mode, Numeric, Placement, Slot, Type, Types};
use crate::target::Limit;

/// No target comes near this, and below it a provisional slot fits its integer.
const MOST_DECLARED_SLOTS: u32 = 8192;

/// The limit on the components of a stage's generic inputs or outputs.
pub(super) fn component_limit(stage: Stage, mode: Mode, patch: bool) -> Limit {
    match (stage, mode) {
        _ if patch => Limit::TessPatchComponents,
        (Stage::TessControl, Mode::Input) => Limit::TessControlInputComponents,
        (Stage::TessControl, _) => Limit::TessControlOutputComponents,
        (Stage::TessEvaluation, Mode::Input) => Limit::TessEvaluationInputComponents,
        (Stage::TessEvaluation, _) => Limit::TessEvaluationOutputComponents,
        (Stage::Geometry, Mode::Input) => Limit::GeometryInputComponents,
        (Stage::Geometry, _) => Limit::GeometryOutputComponents,
        (Stage::Fragment, _) => Limit::FragmentInputComponents,
        (Stage::Vertex | Stage::Compute, _) => Limit::VertexOutputComponents,
    }
}

/// Whether a stage's inputs or outputs are varyings, rather than attributes or colours.
pub(super) fn is_varying(stage: Stage, mode: Mode) -> bool {
    !matches!((stage, mode), (Stage::Vertex, Mode::Input) | (Stage::Fragment, Mode::Output) | (Stage::Compute, _))
}

/// The components that a type takes in the slot at `offset` from its first.
pub(super) fn component_mask(types: &Types, ty: Type, component: u32, offset: u32) -> u8 {
    let Some(column) = types.innermost(ty).numeric() else { return 0xF };
    let words = types.words(Type::vector(column.scalar, column.rows));
    let mask = ((1_u32 << words) - 1) << component.min(3);
    (if words > 4 && offset % 2 == 1 { mask >> 4 } else { mask & 0xF }) as u8
}

/// Whether two types may share a location.
pub(super) fn same_class(a: Option<Numeric>, b: Option<Numeric>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.scalar.kind() == b.scalar.kind())
}

impl<'a> Linker<'a> {
    /// Hands each block's location down to its members.
    pub(super) fn resolve_locations(&mut self) {
        let symbols = &mut self.symbols;
        for global in symbols.globals.iter_mut().filter(|global| matches!(global.mode, Mode::Input | Mode::Output)) {
            global.location = global.qualifiers.location;
        }
        for block in symbols.blocks.iter().filter(|block| block.scope.is_some()) {
            let mut next = block.qualifiers.location;
            for &id in &block.members {
                let (location, slots) = (symbols.globals[id].location.or(next), symbols.slots(&symbols.globals[id]));
                (symbols.globals[id].location, next) = (location, location.map(|first| first.saturating_add(slots)));
            }
        }
    }

    /// Varyings may share a location only in different components, and only if they are of a kind.
    pub(super) fn check_aliasing(&self, stage: Stage, mode: Mode) {
        let mut owners: FxHashMap<u32, Vec<(&Global, u8)>> = FxHashMap::default();
        for (_, varying) in self.symbols.generic(stage, mode).filter(|(_, varying)| !varying.broken) {
            let Some(first) = varying.location else { continue };
            let (name, slots) = (self.symbols.full_name(varying), self.symbols.slots(varying));
            let limit = component_limit(stage, mode, varying.qualifiers.patch);
            if first.saturating_add(slots) > self.limit(limit) / 4 {
                let (last, locations) = (first.saturating_add(slots.saturating_sub(1)), self.limit(limit) / 4);
                let message =
                    format!("`{name}` reaches location {last}, but the target has {locations} ({} / 4)", limit.name());
                self.report.error(varying.place, codes::LIMIT_EXCEEDED, message);
                continue;
            }
            let (ty, component) = (self.symbols.port_type(varying), varying.qualifiers.component.unwrap_or(0));
            for location in first..first + slots {
                let mask = component_mask(&self.symbols.types, ty, component, location - first);
                let others = owners.entry(location).or_default();
                if let Some((other, fault)) = others
                    .iter()
                    .find_map(|&(other, taken)| Some((other, self.aliasing_fault(varying, other, mask & taken)?)))
                {
                    let (noun, other_name) = (noun(mode), self.symbols.full_name(other));
                    let message = format!("{noun}s `{name}` and `{other_name}` share location {location}, {fault}");
                    self.report.conflict(varying.place, other.place, codes::LOCATION_OVERLAP, message);
                    break;
                }
                others.push((varying, mask));
            }
        }
    }

    fn aliasing_fault(&self, varying: &Global, other: &Global, overlap: u8) -> Option<String> {
        let numeric = |global: &Global| self.symbols.types.innermost(global.ty).numeric();
        let (here, there) = (&varying.qualifiers, &other.qualifiers);
        if overlap != 0 {
            Some(format!("and both take component {}", overlap.trailing_zeros()))
        } else if !same_class(numeric(varying), numeric(other)) {
            Some("but their components are of different types".into())
        } else {
            let difference = compare::interpolation(here, there, true)
                .or_else(|| compare::centroid(here, there))
                .or_else(|| compare::sample(here, there))
                .or_else(|| compare::flag("patch", here.patch, there.patch))?;
            Some(format!("but one is {} and the other {}", difference.here, difference.there))
        }
    }

    /// Gives each varying slots of its own, the same on both sides of a boundary. Packing comes later.
    pub(super) fn place_varyings(&mut self) {
        for global in &mut self.symbols.globals {
            if matches!(global.mode, Mode::Input | Mode::Output) {
                global.placement.slot = global.builtin.map(|builtin| Slot::Builtin(builtin, 0));
            }
        }
        let (first, last) = (self.units[0].stage, self.units[self.units.len() - 1].stage);
        for (stage, mode) in [(first, Mode::Input), (last, Mode::Output)] {
            if is_varying(stage, mode) {
                self.place_outer(stage, mode);
            }
        }
        for index in 0..self.boundaries.len() {
            let boundary = &self.boundaries[index];
            let mut groups: Vec<_> = boundary.pairs.iter().map(|&(output, input)| [output, input]).collect();
            let mut paired = vec![false; self.symbols.globals.len()];
            groups.iter().flatten().for_each(|&id| paired[id] = true);
            let sides = self
                .symbols
                .generic(boundary.producer, Mode::Output)
                .chain(self.symbols.generic(boundary.consumer, Mode::Input));
            groups.extend(sides.filter(|&(id, _)| !paired[id]).map(|(id, _)| [id, id]));
            let is_used =
                |&id: &GlobalId| self.symbols.globals[id].uses.first().is_some() || self.feedback.captures(id);
            groups.retain(|group| group.iter().any(is_used));
            self.place(&groups, false);
        }
        for id in self.feedback.globals() {
            self.symbols.globals[id].placement.always_active = true;
        }
    }

    /// Another program may be on the other side, so the slots depend only on the declarations, sorted by name.
    fn place_outer(&mut self, stage: Stage, mode: Mode) {
        let mut groups: Vec<_> = self.symbols.generic(stage, mode).map(|(id, _)| [id, id]).collect();
        groups.sort_by_key(|&[id, _]| {
            let varying = &self.symbols.globals[id];
            varying.block.map_or(varying.name, |block| self.symbols.blocks[block].name)
        });
        self.place(&groups, true);
        for global in
            self.symbols.globals.iter_mut().filter(|global| global.scope == Some(stage) && global.mode == mode)
        {
            global.placement.always_active = self.options.separable;
        }
    }

    /// Places groups of an output and an input. A varying that has no partner is both.
    fn place(&mut self, groups: &[[GlobalId; 2]], outer: bool) {
        let globals = &self.symbols.globals;
        // An input that no output matches must not land on one, so inside the program it gives up its location.
        let stated = |&[output, input]: &[GlobalId; 2]| {
            let varying = &globals[output];
            let location = varying.location.filter(|_| outer || output != input || varying.mode == Mode::Output)?;
            Some(location..location + self.symbols.slots(varying))
        };
        let mut reserved: Vec<Range<u32>> = groups.iter().filter_map(stated).collect();
        reserved.sort_by_key(|range| range.start);
        let mut next = [0_u32; 2];
        let mut placements = Vec::with_capacity(groups.len());
        for group in groups {
            let varying = &globals[group[0]];
            let (slots, patch) = (self.symbols.slots(varying), varying.qualifiers.patch);
            let (first, component) = match stated(group) {
                Some(range) => (range.start, varying.qualifiers.component.unwrap_or(0) as u8),
                None => {
                    let next = &mut next[usize::from(patch)];
                    let first = first_free(&reserved, *next, slots);
                    *next = first.saturating_add(slots);
                    (first, 0)
                }
            };
            if first.saturating_add(slots) > MOST_DECLARED_SLOTS {
                let limit = component_limit(varying.scope.unwrap_or(Stage::Vertex), varying.mode, patch);
                let components = first.saturating_add(slots).saturating_mul(4);
                let message = format!(
                    "with `{}` the varyings take {components} components, {}",
                    varying.name,
                    self.allowance(limit)
                );
                return self.report.error(varying.place, codes::LIMIT_EXCEEDED, message);
            }
            let slot = Some(if patch { Slot::Patch(first as u16) } else { Slot::Generic(first as u16) });
            placements.push(Placement { slot, component, ..Placement::default() });
        }
        for (group, placement) in groups.iter().zip(placements) {
            group.iter().for_each(|&id| self.symbols.globals[id].placement = placement);
        }
    }
}

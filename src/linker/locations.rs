//! The locations that the source gives inputs and outputs, and the rules for sharing one.

use rustc_hash::FxHashMap;

use super::Linker;
use super::compare;
use super::symbols::{Global, noun};
use crate::Stage;
use crate::diagnostics::codes;
use crate::nir::{Mode, Numeric, Type, Types};
use crate::target::Limit;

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
}

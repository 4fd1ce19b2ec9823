//! The rules for sharing a location, and the search for a free one.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::diagnostics::codes;
use crate::linker::compare;
use crate::linker::declare::{Declared, Global, StageIo, noun};
use crate::nir::{Type, Types};

/// The first of `count` free locations at or after `from`. `reserved` is sorted by start.
pub fn first_free(reserved: &[Range<u32>], from: u32, count: u32) -> u32 {
    let mut first = from;
    for taken in reserved {
        if first < taken.end && taken.start < first.saturating_add(count) {
            first = taken.end;
        }
    }
    first
}

/// The components that an input or output takes in the slot at `offset` from its first.
pub fn component_mask(types: &Types, global: &Global, offset: u32) -> u8 {
    let Some(column) = types.innermost(global.ty).numeric() else { return 0xF };
    let components = types.words(Type::vector(column.scalar, column.rows));
    let mask = ((1_u32 << components) - 1) << global.component().min(3);
    // A `dvec3` or a `dvec4` runs on into a second slot.
    let is_second_slot = components > 4 && offset % 2 == 1;
    (if is_second_slot { mask >> 4 } else { mask & 0xF }) as u8
}

/// A varying, and the components that it takes of one location.
struct Occupant<'a> {
    varying: &'a Global<'a>,
    mask: u8,
}

impl Declared<'_> {
    /// Varyings may share a location only in different components, and only if they are of a kind.
    pub(super) fn check_aliasing(&self, io: StageIo) {
        if !io.are_varyings() {
            return;
        }
        let mut occupants = FxHashMap::<u32, Vec<Occupant>>::default();
        for (_, varying) in self.symbols.generic(io.stage, io.mode).filter(|(_, varying)| !varying.broken) {
            let Some(first) = varying.location() else { continue };
            let name = self.symbols.full_name(varying);
            let slots = self.symbols.slots(varying);
            let limit = io.component_limit(varying.qualifiers.patch);
            let locations = self.limit(limit) / 4;
            if first.saturating_add(slots) > locations {
                let last = first.saturating_add(slots.saturating_sub(1));
                let message =
                    format!("`{name}` reaches location {last}, but the target has {locations} ({} / 4)", limit.name());
                self.reporter.error(varying.span, codes::LIMIT_EXCEEDED, message);
                continue;
            }
            'slots: for location in first..first + slots {
                let new = Occupant { varying, mask: component_mask(&self.symbols.types, varying, location - first) };
                let others = occupants.entry(location).or_default();
                for other in others.iter() {
                    let Some(fault) = self.aliasing_fault(&new, other) else { continue };
                    let other_name = self.symbols.full_name(other.varying);
                    let message =
                        format!("{}s `{name}` and `{other_name}` share location {location}, {fault}", noun(io.mode));
                    self.reporter.conflict(varying.span, other.varying.span, codes::LOCATION_OVERLAP, message);
                    break 'slots;
                }
                others.push(new);
            }
        }
    }

    fn aliasing_fault(&self, new: &Occupant, other: &Occupant) -> Option<String> {
        let overlap = new.mask & other.mask;
        if overlap != 0 {
            return Some(format!("and both take component {}", overlap.trailing_zeros()));
        }
        let kind = |it: &Occupant| Some(self.symbols.types.innermost(it.varying.ty).numeric()?.scalar.kind());
        if kind(new).is_none() || kind(new) != kind(other) {
            return Some("but their components are of different types".into());
        }
        let here = &new.varying.qualifiers;
        let there = &other.varying.qualifiers;
        let difference = compare::interpolation(here, there, true)
            .or_else(|| compare::centroid(here, there))
            .or_else(|| compare::sample(here, there))
            .or_else(|| compare::flag("patch", here.patch, there.patch))?;
        Some(format!("but one is {} and the other {}", difference.here, difference.there))
    }
}

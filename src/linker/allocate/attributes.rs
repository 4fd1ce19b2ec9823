//! Locations of vertex attributes and fragment outputs.

use std::cmp::Reverse;

use super::limits::User;
use super::{Allocator, first_free};
use crate::Stage;
use crate::diagnostics::codes;
use crate::linker::locations::{component_mask, same_class};
use crate::linker::symbols::{Global, GlobalId, noun};
use crate::nir::{Builtin, Contents, Mode};
use crate::target::Limit;

/// An attribute or a fragment output.
struct Claim<'a, 'b> {
    id: GlobalId,
    global: &'b Global<'a>,
    /// What the source or the application asks for, and later what it gets.
    location: Option<u32>,
    index: u32,
    count: u32,
    active: bool,
}

impl<'a, 'b> Allocator<'a, 'b> {
    /// The active variables, and the others that have a location in the source, which must not collide either.
    fn claims(&self, stage: Stage, mode: Mode, bound: impl Fn(&str) -> Option<(u32, u32)>) -> Vec<Claim<'a, 'b>> {
        let mut claims = Vec::new();
        for (id, global) in self.symbols.generic(stage, mode) {
            let (count, active) =
                (self.symbols.types.attribute_locations(global.ty), !self.activity.stages[id].is_empty());
            let mut claim = Claim {
                id,
                global,
                location: global.location,
                index: global.qualifiers.index.unwrap_or(0),
                count,
                active,
            };
            if global.location.is_none() {
                if !active {
                    continue;
                }
                // An array may be bound under the name of its first element.
                let is_array = self.symbols.types.contains(global.ty, Contents::ARRAY);
                let names =
                    [Some(global.name.clone()), is_array.then(|| smol_str::format_smolstr!("{}[0]", global.name))];
                for (location, index) in names.iter().flatten().rev().filter_map(|name| bound(name)) {
                    (claim.location, claim.index) = (Some(location), index);
                }
            }
            claims.push(claim);
        }
        claims
    }

    pub(super) fn place_attributes(&mut self) {
        let bindings = &self.linker.options.attribute_bindings;
        let mut claims =
            self.claims(Stage::Vertex, Mode::Input, |name| bindings.get(name).map(|&location| (location, 0)));
        // Desktop OpenGL and GLSL ES 1.00 let attributes alias, so long as no path reads both.
        let may_alias =
            !self.linker.target.is_webgl() && (!self.linker.version.es || self.linker.version.number == 100);
        let is_sole_user = |(at, claim): &(usize, &Claim)| {
            claim.location.is_none()
                || !claims[..*at].iter().any(|other| other.active && other.location == claim.location)
        };
        let users = claims.iter().enumerate().filter(|(_, claim)| claim.active).filter(is_sole_user);
        let users = users.map(|(_, claim)| User::of(claim.global, self.symbols.types.slots(claim.global.ty))).collect();
        if !self.measure(None, "vertex attributes", Limit::VertexAttribs, 1, users)
            || !self.check_stated(&claims, may_alias)
        {
            return;
        }
        // Attribute 0 is `gl_Vertex` by another name.
        let is_position = |(id, input): (GlobalId, &Global)| {
            input.builtin == Some(Builtin::Vertex) && !self.activity.stages[id].is_empty()
        };
        let lowest = self.symbols.of(Some(Stage::Vertex), Mode::Input).any(is_position);
        self.fill(&mut claims, lowest.into(), Limit::VertexAttribs);
    }

    pub(super) fn place_colours(&mut self) {
        let bindings = &self.linker.options.frag_data_bindings;
        let mut claims = self.claims(Stage::Fragment, Mode::Output, |name| bindings.get(name).copied());
        let outputs = || self.symbols.generic(Stage::Fragment, Mode::Output).map(|(_, output)| output);
        if self.linker.version.es
            && outputs().count() > 1
            && let Some(claim) = claims.iter().find(|claim| claim.location.is_none())
        {
            let message =
                format!("output `{}` needs a location, as the shader has more than one output", claim.global.name);
            return self.report.error(claim.global.place, codes::OUTPUT_LOCATION_MISSING, message);
        }
        if self.check_stated(&claims, false) {
            self.fill(&mut claims, 0, Limit::DrawBuffers);
        }
    }

    /// Whether the locations that were asked for exist and do not collide.
    fn check_stated(&self, claims: &[Claim], may_alias: bool) -> bool {
        let mut fine = true;
        for (at, claim @ Claim { global, .. }) in claims.iter().enumerate() {
            let Some(first) = claim.location else { continue };
            let limit = match (global.mode, claim.index) {
                (Mode::Input, _) => Limit::VertexAttribs,
                (_, 0) => Limit::DrawBuffers,
                _ => Limit::DualSourceDrawBuffers,
            };
            let end = first.saturating_add(claim.count);
            if end > self.linker.limit(limit) {
                let message = format!(
                    "`{}` at location {first} needs {end} locations, {}",
                    global.name,
                    self.linker.allowance(limit)
                );
                self.report.error(global.place, codes::LIMIT_EXCEEDED, message);
                fine = false;
            } else if let Some((other, fault)) =
                claims[..at].iter().take_while(|_| !may_alias).find_map(|other| self.collision(claim, other))
            {
                let message = format!("{}s `{}` and `{}` {fault}", noun(global.mode), global.name, other.name);
                self.report.conflict(global.place, other.place, codes::LOCATION_OVERLAP, message);
                fine = false;
            }
        }
        fine
    }

    fn collision<'c>(&self, claim: &Claim, other: &Claim<'c, 'c>) -> Option<(&'c Global<'c>, String)> {
        let (first, other_first) = (claim.location?, other.location?);
        let shared = first.max(other_first);
        if claim.index != other.index
            || shared >= first.saturating_add(claim.count).min(other_first.saturating_add(other.count))
        {
            return None;
        }
        let types = &self.symbols.types;
        let mask = |global: &Global| component_mask(types, global.ty, global.qualifiers.component.unwrap_or(0), 0);
        let [a, b] = [claim.global.ty, other.global.ty].map(|ty| types.innermost(ty).numeric());
        let fault = if self.linker.version.es || mask(claim.global) & mask(other.global) != 0 {
            format!("overlap at location {shared}")
        } else if !same_class(a, b) || a.map(|a| a.scalar) != b.map(|b| b.scalar) {
            format!("share location {shared}, but their components are of different types")
        } else {
            return None;
        };
        Some((other.global, fault))
    }

    /// Places the rest, the largest first, each in the first gap that holds it.
    fn fill(&mut self, claims: &mut Vec<Claim>, lowest: u32, limit: Limit) {
        claims.retain(|claim| claim.active);
        claims.sort_by_key(|claim| (claim.location.is_none(), Reverse(claim.count)));
        let mut taken = Vec::new();
        for claim in claims.iter() {
            let first = claim.location.unwrap_or_else(|| first_free(&taken, lowest, claim.count));
            let end = first.saturating_add(claim.count);
            if end > self.linker.limit(limit) {
                let (name, count, allowance) = (claim.global.name, claim.count, self.linker.allowance(limit));
                let message =
                    format!("`{name}` takes {count} consecutive locations, which makes {end} in all, {allowance}");
                return self.report.error(claim.global.place, codes::LIMIT_EXCEEDED, message);
            }
            taken.insert(taken.partition_point(|other: &std::ops::Range<u32>| other.start < first), first..end);
            self.done.locations.insert(claim.id, (first, claim.index));
        }
    }
}

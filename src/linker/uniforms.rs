//! The link rules about where uniforms are declared to be. They hold whether or not a uniform is active.

use std::ops::Range;

use super::Linker;
use super::symbols::{GlobalId, Scope};
use crate::diagnostics::codes;
use crate::nir::{Contents, Mode};
use crate::target::Limit;

impl Linker<'_> {
    pub(super) fn check_uniform_locations(&self, scope: Scope) {
        let stated = self.symbols.stated_locations(scope);
        self.check_disjoint(&stated, |location| format!("both take location {location}"));
        let limit = if scope.is_some() { Limit::SubroutineUniformLocations } else { Limit::UniformLocations };
        for (range, id) in stated.iter().filter(|(range, _)| range.end > self.limit(limit)) {
            let uniform = &self.symbols.globals[*id];
            let message = format!(
                "`{}` at location {} needs {} locations, {}",
                uniform.name,
                range.start,
                range.end,
                self.allowance(limit)
            );
            self.report.error(uniform.place, codes::LIMIT_EXCEEDED, message);
        }
    }

    pub(super) fn check_counter_offsets(&self) {
        let counters = self
            .symbols
            .of(None, Mode::Uniform)
            .filter(|(_, it)| !it.broken && self.symbols.types.contains(it.ty, Contents::ATOMIC));
        let mut buffers = std::collections::BTreeMap::<u32, Vec<_>>::new();
        for (id, counter) in counters {
            let (start, size) =
                (counter.qualifiers.offset.unwrap_or(0), self.symbols.elements(counter.ty).saturating_mul(4));
            buffers
                .entry(counter.qualifiers.binding.unwrap_or(0))
                .or_default()
                .push((start..start.saturating_add(size), id));
        }
        for (binding, mut ranges) in buffers {
            ranges.sort_by_key(|(range, _)| range.start);
            self.check_disjoint(&ranges, |offset| format!("both take offset {offset} of counter buffer {binding}"));
        }
    }

    /// `ranges` is sorted by start.
    fn check_disjoint(&self, ranges: &[(Range<u32>, GlobalId)], fault: impl Fn(u32) -> String) {
        let mut furthest: Option<(u32, GlobalId)> = None;
        for (range, id) in ranges {
            if let Some((_, other)) = furthest.filter(|&(end, _)| range.start < end) {
                let (later, earlier) = (&self.symbols.globals[other.max(*id)], &self.symbols.globals[other.min(*id)]);
                let message = format!("uniforms `{}` and `{}` {}", later.name, earlier.name, fault(range.start));
                self.report.conflict(later.place, earlier.place, codes::LOCATION_OVERLAP, message);
            }
            furthest = furthest.max(Some((range.end, *id)));
        }
    }
}

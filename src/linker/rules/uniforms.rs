//! The link rules about where uniforms are declared to be. They hold whether or not a uniform is active.

use std::collections::BTreeMap;

use crate::diagnostics::codes;
use crate::linker::declare::{Declared, Scope, UniformRange};
use crate::target::Limit;

impl Declared<'_> {
    pub(super) fn check_uniform_locations(&self, scope: Scope) {
        let stated = self.symbols.stated_uniform_locations(scope);
        self.check_disjoint(&stated, |location| format!("both take location {location}"));
        let limit = match scope {
            Scope::Program => Limit::UniformLocations,
            Scope::Stage(_) => Limit::SubroutineUniformLocations,
        };
        for UniformRange { uniform, range } in stated.iter().filter(|it| it.range.end > self.limit(limit)) {
            let uniform = &self.symbols.globals[*uniform];
            let allowance = self.allowance(limit);
            let message =
                format!("`{}` at location {} needs {} locations, {allowance}", uniform.name, range.start, range.end);
            self.reporter.error(uniform.span, codes::LIMIT_EXCEEDED, message);
        }
    }

    pub(super) fn check_counter_offsets(&self) {
        let mut buffers = BTreeMap::<u32, Vec<UniformRange>>::new();
        for (id, counter) in self.symbols.counters().filter(|(_, counter)| !counter.broken) {
            let bytes = UniformRange { uniform: id, range: self.symbols.counter_bytes(counter) };
            buffers.entry(counter.counter_binding()).or_default().push(bytes);
        }
        for (binding, mut counters) in buffers {
            counters.sort_by_key(|counter| counter.range.start);
            self.check_disjoint(&counters, |offset| format!("both take offset {offset} of counter buffer {binding}"));
        }
    }

    /// `ranges` is sorted by start.
    fn check_disjoint(&self, ranges: &[UniformRange], fault: impl Fn(u32) -> String) {
        let Some((mut furthest, rest)) = ranges.split_first() else { return };
        for next in rest {
            if next.range.start < furthest.range.end {
                let later = &self.symbols.globals[next.uniform.max(furthest.uniform)];
                let earlier = &self.symbols.globals[next.uniform.min(furthest.uniform)];
                let message = format!("uniforms `{}` and `{}` {}", later.name, earlier.name, fault(next.range.start));
                self.reporter.conflict(later.span, earlier.span, codes::LOCATION_OVERLAP, message);
            }
            furthest = std::cmp::max_by_key(furthest, next, |it| (it.range.end, it.uniform));
        }
    }
}

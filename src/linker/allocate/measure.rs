//! Holds a sum against a limit: records it if it fits, and otherwise reports what takes the most.

use std::cmp::Reverse;

use super::Allocator;
use crate::diagnostics::codes;
use crate::linker::LimitUse;
use crate::linker::declare::{Block, Global, Scope};
use crate::linker::reporter::SourceSpan;
use crate::target::Limit;

/// How many contributions after the largest an error points to.
const MOST_RELATED: usize = 3;

/// What one declaration adds to a sum that has a limit.
#[derive(Clone, Copy)]
pub(super) struct Contribution<'a> {
    pub name: &'a str,
    pub span: SourceSpan<'a>,
    pub amount: u32,
}

impl<'a> Contribution<'a> {
    pub fn of(global: &Global<'a>, amount: u32) -> Self {
        Self { name: global.name, span: global.span, amount }
    }

    pub fn of_block(block: &Block<'a>, amount: u32) -> Self {
        Self { name: block.name, span: block.span, amount }
    }
}

/// A limit, in the units that a sum is counted in.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    limit: Limit,
    divisor: u32,
}

impl Bound {
    pub fn of(limit: Limit) -> Self {
        Self { limit, divisor: 1 }
    }

    /// A limit on components, for a sum of vec4s.
    pub fn in_vectors(limit: Limit) -> Self {
        Self { limit, divisor: 4 }
    }
}

impl Allocator<'_> {
    pub(super) fn allowed(&self, bound: Bound) -> u32 {
        self.declared.limit(bound.limit) / bound.divisor
    }

    /// Returns whether the sum of the contributions fits.
    pub(super) fn measure(&mut self, scope: Scope, what: &str, limit: Limit, contributions: &[Contribution]) -> bool {
        let used = contributions.iter().map(|contribution| contribution.amount).fold(0, u32::saturating_add);
        self.measure_total(scope, what, Bound::of(limit), used, contributions)
    }

    /// The same for a total that padding or packing makes differ from that sum.
    pub(super) fn measure_total(
        &mut self,
        scope: Scope,
        what: &str,
        bound: Bound,
        used: u32,
        contributions: &[Contribution],
    ) -> bool {
        let allowed = self.allowed(bound);
        if used > allowed {
            self.report_excess(scope, what, bound, used, contributions);
            return false;
        }
        if used > 0 {
            let what = match scope {
                Scope::Program => what.into(),
                Scope::Stage(stage) => format!("{stage} {what}"),
            };
            self.allocation.limits.push(LimitUse { what, limit: bound.limit.name().into(), used, allowed });
        }
        true
    }

    fn report_excess(&self, scope: Scope, what: &str, bound: Bound, used: u32, contributions: &[Contribution]) {
        let owner = match scope {
            Scope::Program => "the program".into(),
            Scope::Stage(stage) => format!("the {stage} shader"),
        };
        let allowed = self.allowed(bound);
        let name = bound.limit.name();
        let divided = if bound.divisor == 1 { String::new() } else { format!(" / {}", bound.divisor) };
        let message = format!("{owner} uses {used} {what}, but the target allows {allowed} ({name}{divided})");

        let mut contributions = contributions.to_vec();
        contributions.sort_by_key(|contribution| Reverse(contribution.amount));
        let Some((largest, others)) = contributions.split_first() else {
            self.reporter.error(self.declared.first_stage().span(), codes::LIMIT_EXCEEDED, message);
            return;
        };
        let message = format!("{message}; `{}` uses most, {}", largest.name, largest.amount);
        let mut error = largest.span.error(codes::LIMIT_EXCEEDED, message);
        for other in others.iter().take(MOST_RELATED).filter(|other| other.amount > 0) {
            error = error.with_related(other.span.locate(), format!("this uses {}", other.amount));
        }
        self.reporter.add(error);
    }
}

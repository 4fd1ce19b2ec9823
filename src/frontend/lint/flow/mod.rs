//! Follows `main` once, with what is known of each scalar in place of its value.
//!
//! The walk takes both arms of each branch, and keeps the *path*: the condition under which the current instruction
//! runs. A store under a path makes a choice between the new value and the old, so no state is copied or merged:
//!
//! ```text
//! bool hit = false; float t;           hit is NEVER       t is undefined ALWAYS
//! if (d < r) { t = d; hit = true; }    hit is `d < r`     t is undefined when not `d < r`
//! if (hit) color = vec4(t);            the path is `d < r`, on which t has a value
//! ```
//!
//! An undefined scalar taints what is computed from it. It is reported where it has an effect, such as in an output or
//! a branch, so unused lanes of a vector are no fault. A call is walked with its own arguments, and a loop twice.
//! Where the walk cannot tell, it takes a value for defined: it may miss a fault, but should not invent one.
//!
//! | Module | Holds |
//! |---|---|
//! | `interval`, `condition`, `term`, `memory` | What is known |
//! | `control`, `loops`, `access`, `arithmetic` | What each instruction does to that |
//! | `undefined`, `operations`, `divergence` | The checks, and their warnings |

mod access;
mod arithmetic;
mod condition;
mod control;
mod divergence;
mod interval;
mod loops;
mod memory;
mod operations;
mod term;
mod undefined;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::condition::Condition;
use self::control::{Callers, Frame, Jumps};
use self::loops::Loops;
use self::memory::{Memory, Place};
use self::term::Terms;
use self::undefined::Reads;
use super::Sites;
use crate::diagnostics::{Code, Diagnostic, Span, codes};
use crate::frontend::preprocess::Unit;
use crate::frontend::report::Reporter;
use crate::frontend::token::TokenRange;
use crate::nir::interface::{Component, Concern, Lint, Lints, Object, UsedInput};
use crate::nir::{FuncId, SideTable, Value, VarId};
use crate::{Linting, Target};

/// The walk may take this many steps, and `STEPS_PER_INSTRUCTION` more for each instruction of the shader.
const STEPS: usize = 200_000;
const STEPS_PER_INSTRUCTION: usize = 4;
const MOST_LINTS: usize = 100;

/// An instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site {
    function: FuncId,
    value: Value,
}

/// The walk has passed one of its limits.
struct GaveUp;

struct Walk<'a> {
    unit: &'a Unit,
    object: &'a Object,
    sites: &'a SideTable<FuncId, Sites>,
    /// Otherwise a large function is walked only at its first call, and most loops only as their first iteration.
    is_thorough: bool,
    is_walked: Vec<bool>,
    terms: Terms,
    memory: Memory<'a>,
    places: Vec<Place>,
    /// The first cell of each global that the invocation writes.
    globals: SideTable<VarId, Option<u32>>,
    frame: Frame<'a>,
    jumps: Jumps,
    loops: Loops,
    path: Condition,
    /// When the fragment has been thrown away.
    discarded: Condition,
    /// The steps that are left, and the calls and loops that are open.
    budget: usize,
    depth: usize,
    /// The components of inputs by their bits in a taint, each with its first read and whether every path has one.
    inputs: IndexMap<Component, (Site, bool), FxBuildHasher>,
    /// Those that had an effect.
    used_inputs: u64,
    reads: Reads,
    lints: Vec<Lint>,
    warned: FxHashSet<(&'static str, Span)>,
}

/// What is unportable in the code that `main` reaches. `reporter` has the checker's own diagnostics.
pub fn follow_main(
    unit: &Unit,
    target: &Target,
    object: &Object,
    sites: &SideTable<FuncId, Sites>,
    reporter: &Reporter,
) -> Option<Lints> {
    let signatures = &object.interface.functions;
    let main = FuncId(signatures.iter().position(|it| it.name == "main" && it.defined)? as u32);
    let instructions: usize = object.ir.functions.iter().map(|function| function.id_bound()).sum();
    let budget = STEPS + STEPS_PER_INSTRUCTION * instructions;
    // Enough room for most walks.
    let reached = instructions.min(1 << 12);
    let initializer = object.interface.initializer;
    let mut walk = Walk {
        unit,
        object,
        sites,
        is_thorough: unit.lints == Linting::Thorough,
        is_walked: vec![false; signatures.len()],
        terms: Terms::new(budget, reached),
        memory: Memory::new(&object.ir.types),
        places: Vec::with_capacity(reached / 2),
        globals: object.ir.variables.table(None),
        frame: Frame::new(object, sites, initializer, Callers::new()),
        jumps: Jumps::NONE,
        loops: Loops::default(),
        path: Condition::ALWAYS,
        discarded: Condition::NEVER,
        budget,
        depth: 0,
        inputs: IndexMap::default(),
        used_inputs: 0,
        reads: Reads::default(),
        lints: Vec::new(),
        warned: FxHashSet::default(),
    };
    walk.allocate_globals();
    match walk.run_function().and_then(|()| walk.call(main, &[])) {
        Ok(()) => walk.check_outputs(None),
        Err(GaveUp) => {
            let message = "the search for undefined values and operations stopped before the end of `main`";
            let warning = Diagnostic::warning(codes::LINT_INCOMPLETE, message);
            let diagnostic = warning.at_span(&object.interface.sources, signatures[main.index()].span);
            walk.lints.push(Lint { diagnostic, concern: Concern::Own });
        }
    }
    if !target.zeroes_variables() {
        walk.report_reads(reporter);
    }
    let used = walk.inputs.iter().enumerate().filter(|&(bit, _)| walk.used_inputs >> bit & 1 != 0);
    let describe =
        |(_, (&component, &(site, is_always_read)))| UsedInput { component, read: walk.span_of(site), is_always_read };
    let used_inputs = used.map(describe).collect();
    Some(Lints { found: walk.lints, used_inputs })
}

impl Walk<'_> {
    fn site(&self, value: Value) -> Site {
        Site { function: self.frame.id, value }
    }

    fn span_of(&self, Site { function, value }: Site) -> Span {
        match self.sites[function].tokens_of(value) {
            Some(at) => self.unit.span(at),
            None => self.object.interface.functions[function.index()].span,
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), GaveUp> {
        self.budget = self.budget.checked_sub(steps).ok_or(GaveUp)?;
        let has_room = !self.terms.is_exhausted();
        if has_room { Ok(()) } else { Err(GaveUp) }
    }

    /// When the current instruction runs and its effects count.
    fn live(&mut self) -> Condition {
        self.terms.conditions.without(self.path, self.discarded)
    }

    fn is_wanted(&self, code: Code) -> bool {
        self.is_thorough || code.is_on_by_default()
    }

    fn has_warned(&self, code: Code, span: Span) -> bool {
        self.warned.contains(&(code.name(), span)) || self.lints.len() >= MOST_LINTS
    }

    fn warning(&self, code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(code, message).at_span(&self.object.interface.sources, span)
    }

    fn with_note(&self, diagnostic: Diagnostic, span: Span, message: impl Into<String>) -> Diagnostic {
        diagnostic.with_related(self.object.interface.sources.locate(span), message)
    }

    /// Adds a warning about the current instruction, with the calls that led there.
    fn add(&mut self, span: Span, mut diagnostic: Diagnostic) {
        const MOST_CALLS: usize = 3;
        for &call in self.frame.callers.iter().rev().take(MOST_CALLS) {
            diagnostic = self.with_note(diagnostic, self.span_of(call), "in this call");
        }
        self.warned.insert((diagnostic.code.name(), span));
        self.lints.push(Lint { diagnostic, concern: Concern::Own });
    }

    fn spelling(&self, at: TokenRange) -> &str {
        self.unit.symbols.spelling(&self.unit.tokens[at.start as usize])
    }
}

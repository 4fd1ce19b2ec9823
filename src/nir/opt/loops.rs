//! Loop analysis: finds each loop's exits and how often it runs.
//!
//! # The idea
//!
//! A trip count is found by running the few instructions that decide an exit, not by solving for it.
//!
//! ```text
//! %0 = loop
//!   %i: i32 = phi %0: 0, %1: %next         trip   %i   %done
//!   %done: bool = ige %i, 5                   0    0   false
//!   if %done                                  1    2   false
//!     break                                   2    4   false
//!   else                                      3    6   true
//!   end_if
//! continuing
//!   %next: i32 = iadd %i, 2
//! %1 = end_loop
//! ```
//!
//! This loop goes round exactly three times. The simulation evaluates the condition from constants, arithmetic and the
//! loop's induction variables: its first phis that start at a constant. It gives up at anything else, such as a load.
//!
//! # Why it is sound
//!
//! The arithmetic is that of constant folding, so the count is right for floating-point steps, wrapping, tests at the
//! bottom and steps of zero. An exit counts only if every iteration that goes round passes its test: its `if` stands
//! directly in the body, before any `continue`. Another exit may still come sooner, so with several the count is a
//! bound.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::nir::{Constant, Function, Op, OpenConstructs, Value};

/// The most iterations that the analysis runs.
const MAX_TRIPS: u32 = 256;
/// The most exits of one loop that are tried.
const MAX_EXITS: usize = 4;
/// The most instructions that may decide an exit.
const MAX_SLICE: usize = 48;

/// How often a loop goes round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TripCount {
    /// It takes its back edge this many times.
    Exactly(u32),
    /// It has another exit, which may come sooner.
    AtMost(u32),
    /// No exit depends on constants alone, or none comes soon.
    Unknown,
}

/// Each loop's `loop` marker and trip count, inner loops first. Constants must have been folded.
pub fn loop_analyze(function: &Function) -> Vec<(Value, TripCount)> {
    let count = |found: &Loop| match found.first_exit(function) {
        Some((_, trips)) if found.breaks.len() == 1 => TripCount::Exactly(trips),
        Some((_, trips)) => TripCount::AtMost(trips),
        None => TripCount::Unknown,
    };
    find_loops(function).iter().map(|found| (function.body[found.start], count(found))).collect()
}

/// The shape of a loop, by positions in the body.
pub(super) struct Loop {
    /// The positions of its three markers.
    pub start: usize,
    pub continuing: usize,
    pub end: usize,
    pub breaks: SmallVec<[usize; 4]>,
    /// Where the first of the body's own statements that holds a `continue` starts.
    pub first_continue: Option<usize>,
    pub exits: SmallVec<[Exit; 2]>,
}

/// An `if` that stands directly in a loop's body, and has an arm that ends in a `break`.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    /// The positions of the `if`, the `break` and the `end_if`.
    pub start: usize,
    pub jump: usize,
    pub end: usize,
    /// The condition's value that takes the break.
    pub when: bool,
}

/// What is known of a loop before its end.
struct OpenLoop {
    start: usize,
    /// How many constructs are open directly in its body.
    depth: usize,
    /// The start of the statement of its body that the walk is in, if that is an `if`.
    statement: Option<usize>,
    /// The breaks that stand directly in that statement's arms.
    exit_jumps: SmallVec<[usize; 2]>,
    continuing: Option<usize>,
    breaks: SmallVec<[usize; 4]>,
    first_continue: Option<usize>,
    exits: SmallVec<[Exit; 2]>,
}

/// The loops of a function, in the order in which they end.
pub(super) fn find_loops(function: &Function) -> Vec<Loop> {
    let mut open = OpenConstructs::<(), OpenLoop>::default();
    let mut found = Vec::new();
    for (position, &value) in function.body.iter().enumerate() {
        let op = function.op(value);
        if !op.is_marker() && !op.is_jump() {
            continue;
        }
        let depth = open.depth();
        if let Some(innermost) = open.innermost_loop() {
            innermost.note(function, op, position, depth - innermost.depth);
        }
        match op {
            Op::If => open.enter_if(()),
            Op::EndIf => open.leave_if(),
            Op::Loop => open.enter_loop(OpenLoop::new(position, depth + 1)),
            Op::EndLoop => found.push(open.leave_loop().finish(position)),
            _ => {}
        }
    }
    found
}

impl OpenLoop {
    fn new(start: usize, depth: usize) -> Self {
        Self {
            start,
            depth,
            statement: None,
            exit_jumps: SmallVec::new(),
            continuing: None,
            breaks: SmallVec::new(),
            first_continue: None,
            exits: SmallVec::new(),
        }
    }

    /// Notes a marker or jump, before which `open_ifs` ifs are open in this loop.
    fn note(&mut self, function: &Function, op: Op, position: usize, open_ifs: usize) {
        match op {
            Op::If if open_ifs == 0 => self.statement = Some(position),
            Op::EndIf if open_ifs == 1 => {
                let start = self.statement.take().expect("an open `if`");
                for jump in self.exit_jumps.drain(..) {
                    let is_in_first_arm = function.op(function.body[jump + 1]) == Op::Else;
                    self.exits.push(Exit { start, jump, end: position, when: is_in_first_arm });
                }
            }
            Op::Continuing => self.continuing = Some(position),
            Op::Continue if self.first_continue.is_none() => {
                self.first_continue = Some(self.statement.unwrap_or(position));
            }
            Op::Break => {
                self.breaks.push(position);
                if open_ifs == 1 {
                    self.exit_jumps.push(position);
                }
            }
            _ => {}
        }
    }

    fn finish(self, end: usize) -> Loop {
        let Self { start, breaks, first_continue, exits, .. } = self;
        let continuing = self.continuing.expect("a `continuing` before the `end_loop`");
        Loop { start, continuing, end, breaks, first_continue, exits }
    }
}

impl Loop {
    /// The exit that is sure to be taken soonest, and how many times the loop goes round before that.
    pub fn first_exit(&self, function: &Function) -> Option<(Exit, u32)> {
        // A `continue` could skip the exits that follow it.
        let is_always_tested = |exit: &&Exit| self.first_continue.is_none_or(|first| exit.start < first);
        let tested = self.exits.iter().take(MAX_EXITS).filter(is_always_tested);
        tested.filter_map(|&exit| Some((exit, self.trips_until(function, exit)?))).min_by_key(|&(_, trips)| trips)
    }

    fn trips_until(&self, function: &Function, exit: Exit) -> Option<u32> {
        let mut simulation = Simulation {
            function,
            entry_edge: function.body[self.start],
            back_edge: function.body[self.end],
            values: FxHashMap::default(),
            inductions: Vec::new(),
        };
        let condition = function.operand(function.body[exit.start], 0);
        for trip in 0..=MAX_TRIPS {
            if (simulation.value(condition, 0)?.bits[0] != 0) == exit.when {
                return Some(trip);
            }
            simulation.advance()?;
        }
        None
    }
}

struct Simulation<'a> {
    function: &'a Function,
    entry_edge: Value,
    back_edge: Value,
    /// What is known in this iteration.
    values: FxHashMap<Value, Constant>,
    /// The first phis that have been asked for, each with its value on the back edge.
    inductions: Vec<(Value, Value)>,
}

impl Simulation<'_> {
    fn value(&mut self, value: Value, depth: usize) -> Option<Constant> {
        let function = self.function;
        if let Some(&known) = function.constant(value).or_else(|| self.values.get(&value)) {
            return Some(known);
        }
        if depth.max(self.values.len()) > MAX_SLICE {
            return None;
        }
        let result = match function.op(value) {
            Op::Phi if function.phi_source_count(value) == 1 => {
                let (_, only) = function.phi_sources(value).next()?;
                self.value(only, depth + 1)?
            }
            Op::Phi if function.phi_source_count(value) == 2 => {
                let on_entry = function.phi_source(value, self.entry_edge)?;
                self.inductions.push((value, function.phi_source(value, self.back_edge)?));
                *function.constant(on_entry)?
            }
            op @ (Op::Alu(_) | Op::Swizzle(_) | Op::Vector) => {
                let known = function.operands(value).iter().map(|&operand| self.value(operand, depth + 1));
                op.evaluate(function.ty(value), &known.collect::<Option<SmallVec<[_; 4]>>>()?)?
            }
            _ => return None,
        };
        self.values.insert(value, result);
        Some(result)
    }

    /// Takes the back edge. Evaluating one induction variable may find more of them.
    fn advance(&mut self) -> Option<()> {
        let mut next = SmallVec::<[_; 4]>::new();
        while let Some(&(phi, on_back_edge)) = self.inductions.get(next.len()) {
            next.push((phi, self.value(on_back_edge, 0)?));
        }
        self.values.clear();
        self.values.extend(next);
        Some(())
    }
}

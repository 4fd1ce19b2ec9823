//! Finds each loop's exits and how often it runs.
//!
//! A count is found by running the few instructions that decide an exit, not by solving for it. That is right by
//! construction for floating-point steps, wrapping, tests at the bottom and steps of zero.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::nir::{Constant, Function, Op, Value};

/// The most iterations that the analysis runs.
const MAX_TRIPS: u32 = 256;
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
#[derive(Default)]
pub(super) struct Loop {
    pub start: usize,
    pub continuing: usize,
    pub end: usize,
    pub breaks: Vec<usize>,
    /// Where the first of the body's own statements that holds a `continue` starts.
    pub first_continue: Option<usize>,
    /// The body's own ifs that have an arm which ends in a break.
    pub exits: Vec<Exit>,
    /// How many ifs are open in it, and where the outermost started.
    open_ifs: (usize, usize),
}

#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub start: usize,
    pub jump: usize,
    pub end: usize,
    /// The condition's value that takes the break.
    pub when: bool,
}

/// The loops of a function, in the order in which they end.
pub(super) fn find_loops(function: &Function) -> Vec<Loop> {
    let (mut open, mut found): (Vec<Loop>, _) = (Vec::new(), Vec::new());
    for (position, &value) in function.body.iter().enumerate() {
        match (function.op(value), open.last_mut()) {
            (Op::Loop, _) => open.push(Loop { start: position, ..Loop::default() }),
            (Op::EndLoop, _) => found.extend(open.pop().map(|shape| Loop { end: position, ..shape })),
            (op, Some(shape)) => shape.note(function, op, position),
            _ => {}
        }
    }
    found
}

impl Loop {
    fn note(&mut self, function: &Function, op: Op, position: usize) {
        let (depth, start) = self.open_ifs;
        match op {
            Op::If => self.open_ifs = (depth + 1, if depth == 0 { position } else { start }),
            Op::EndIf => {
                self.open_ifs.0 -= 1;
                let own = self.exits.iter_mut().rev().take_while(|exit| exit.start == start);
                own.for_each(|exit| exit.end = position);
            }
            Op::Continuing => self.continuing = position,
            Op::Continue => _ = self.first_continue.get_or_insert(if depth == 0 { position } else { start }),
            Op::Break => {
                self.breaks.push(position);
                let when = function.op(function.body[position + 1]) == Op::Else;
                self.exits.extend((depth == 1).then_some(Exit { start, jump: position, end: position, when }));
            }
            _ => {}
        }
    }

    /// The exit that is sure to be taken soonest, and how many times the loop goes round before that.
    pub fn first_exit(&self, function: &Function) -> Option<(Exit, u32)> {
        // A `continue` could skip the exits that follow it.
        let sure = self.exits.iter().take(4).filter(|exit| self.first_continue.is_none_or(|first| exit.start < first));
        sure.filter_map(|&exit| Some((exit, self.trips_until(function, exit)?))).min_by_key(|&(_, trips)| trips)
    }

    /// A first phi's values on entry and on the back edge.
    pub fn induction(&self, function: &Function, phi: Value) -> Option<(Value, Value)> {
        let on = |position: usize| function.phi_sources(phi).find(|it| it.0 == function.body[position]).map(|it| it.1);
        on(self.start).zip(on(self.end))
    }

    fn trips_until(&self, function: &Function, exit: Exit) -> Option<u32> {
        let mut run =
            Simulation { function, shape: self, values: FxHashMap::default(), inductions: Vec::new(), trip: 0 };
        let condition = function.operand(function.body[exit.start], 0);
        while run.trip <= MAX_TRIPS {
            if (run.value(condition, 0)?.bits[0] != 0) == exit.when {
                return Some(run.trip);
            }
            run.advance()?;
        }
        None
    }
}

struct Simulation<'a> {
    function: &'a Function,
    shape: &'a Loop,
    /// What is known in this iteration.
    values: FxHashMap<Value, Constant>,
    /// The first phis that have been asked for, each with its value on the back edge.
    inductions: Vec<(Value, Value)>,
    trip: u32,
}

impl Simulation<'_> {
    fn value(&mut self, value: Value, depth: usize) -> Option<Constant> {
        let (function, ty) = (self.function, self.function.ty(value));
        if let Some(&known) = function.constant(value).or_else(|| self.values.get(&value)) {
            return Some(known);
        }
        if depth.max(self.values.len()) > MAX_SLICE {
            return None;
        }
        let result = match (function.op(value), function.operands(value)) {
            (Op::Phi, &[_, only]) => self.value(only, depth + 1)?,
            (Op::Phi, [_, _, _, _]) => {
                let (first, again) = self.shape.induction(function, value)?;
                self.inductions.push((value, again));
                *function.constant(first)?
            }
            (op @ (Op::Alu(_) | Op::Swizzle(_) | Op::Vector), operands) => {
                let known = operands.iter().map(|&operand| self.value(operand, depth + 1));
                op.evaluate(ty, &known.collect::<Option<SmallVec<[_; 4]>>>()?)?
            }
            _ => return None,
        };
        self.values.insert(value, result);
        Some(result)
    }

    fn advance(&mut self) -> Option<()> {
        let mut next = SmallVec::<[_; 4]>::new();
        while let Some(&(phi, again)) = self.inductions.get(next.len()) {
            next.push((phi, self.value(again, 0)?));
        }
        self.values.clear();
        self.values.extend(next);
        self.trip += 1;
        Some(())
    }
}

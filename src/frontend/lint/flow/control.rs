//! Calls, branches and jumps.

use std::ops::Range;

use smallvec::SmallVec;

use super::condition::Condition;
use super::memory::Place;
use super::term::{Owner, Taint, TermId};
use super::{GaveUp, Site, Walk};
use crate::frontend::lint::Sites;
use crate::nir::interface::Object;
use crate::nir::{FuncId, Function, LocalId, Op, SideTable, Value};

/// Calls and loops recurse.
const MOST_DEPTH: usize = 40;
/// A function of this many instructions is walked at every call.
const SMALL_FUNCTION: usize = 44;

/// A term for each lane. A scalar has its own in all four.
pub type Lanes = [TermId; 4];

/// What is known of an instruction's result.
#[derive(Clone, Copy)]
pub enum Fact {
    Lanes(Lanes),
    /// An index into the walk's places.
    Place(u32),
    /// The path that leaves an arm by this marker.
    Edge(Condition),
}

/// The calls that lead to a function, outermost first.
pub type Callers = SmallVec<[Site; 4]>;

/// One call of a function.
pub struct Frame<'a> {
    pub id: FuncId,
    pub code: &'a Function,
    pub sites: &'a Sites,
    pub callers: Callers,
    pub arguments: SmallVec<[Option<Fact>; 6]>,
    pub facts: SideTable<Value, Option<Fact>>,
    /// The first cell of each local that has been used.
    pub locals: SideTable<LocalId, Option<u32>>,
    /// For each id, whether an operation must be checked before it.
    has_checks: Vec<bool>,
}

impl<'a> Frame<'a> {
    pub fn new(object: &'a Object, sites: &'a SideTable<FuncId, Sites>, id: FuncId, callers: Callers) -> Self {
        let code = &object.ir.functions[id.index()];
        let sites = &sites[id];
        let mut has_checks = vec![false; code.id_bound() + 1];
        for check in &sites.checks {
            has_checks[check.before] = true;
        }
        let (facts, locals) = (code.value_table(None), code.local_table(None));
        Self { id, code, sites, callers, arguments: SmallVec::new(), facts, locals, has_checks }
    }
}

/// The paths that have left the innermost loop or function by each kind of jump.
#[derive(Clone, Copy)]
pub struct Jumps {
    pub broken: Condition,
    pub continued: Condition,
    pub returned: Condition,
}

impl Jumps {
    pub const NONE: Self = Self { broken: Condition::NEVER, continued: Condition::NEVER, returned: Condition::NEVER };
}

/// The paths to an `if`, into each of its arms, and out of the first.
struct OpenIf {
    before: Condition,
    arms: [Condition; 2],
    after_first: Condition,
}

impl Walk<'_> {
    pub(super) fn nested(&mut self, inside: impl FnOnce(&mut Self) -> Result<(), GaveUp>) -> Result<(), GaveUp> {
        if self.depth == MOST_DEPTH {
            return Err(GaveUp);
        }
        self.depth += 1;
        inside(self)?;
        self.depth -= 1;
        Ok(())
    }

    /// Walks a function that the object defines. `operands` are those of the call.
    pub(super) fn call(&mut self, callee: FuncId, operands: &[Value]) -> Result<(), GaveUp> {
        self.enter(callee, operands, Callers::new())
    }

    fn enter(&mut self, callee: FuncId, operands: &[Value], callers: Callers) -> Result<(), GaveUp> {
        let mut frame = Frame::new(self.object, self.sites, callee, callers);
        frame.arguments = operands.iter().map(|&operand| self.fact(operand)).collect();
        for &(position, name) in &frame.sites.out_parameters {
            if let Some(place) = self.place(operands[position]) {
                self.memory.undefine(&mut self.terms, place, Owner::OutParameter(name.start), Condition::ALWAYS, None);
            }
        }
        self.is_walked[callee.index()] = true;
        let cells = self.memory.cells.len();
        let caller = std::mem::replace(&mut self.frame, frame);
        let jumps = std::mem::replace(&mut self.jumps, Jumps::NONE);
        self.nested(Self::run_function)?;
        self.jumps = jumps;
        self.frame = caller;
        self.memory.cells.truncate(cells);
        Ok(())
    }

    pub(super) fn run_function(&mut self) -> Result<(), GaveUp> {
        let code = self.frame.code;
        self.spend(code.id_bound() / 8)?;
        self.run(0..code.body().len())?;
        if self.path != Condition::NEVER {
            self.check_operations(code.id_bound());
        }
        self.path = self.terms.conditions.or(self.path, self.jumps.returned);
        Ok(())
    }

    /// Walks some of the current function's body, which must hold whole constructs.
    pub(super) fn run(&mut self, positions: Range<usize>) -> Result<(), GaveUp> {
        let code = self.frame.code;
        let mut open = SmallVec::<[OpenIf; 8]>::new();
        let body = &code.body()[..positions.end];
        let mut position = positions.start;
        while let Some(&value) = body.get(position) {
            self.spend(1)?;
            let is_reached = self.path != Condition::NEVER;
            if is_reached && self.frame.has_checks[value.index()] {
                self.check_operations(value.index());
            }
            match code.op(value) {
                Op::If => open.push(self.branch(value)),
                Op::Else => {
                    self.frame.facts[value] = Some(Fact::Edge(self.path));
                    let construct = open.last_mut().expect("an `else` has its `if`");
                    construct.after_first = std::mem::replace(&mut self.path, construct.arms[1]);
                }
                Op::EndIf => {
                    self.frame.facts[value] = Some(Fact::Edge(self.path));
                    let OpenIf { before, arms, after_first } = open.pop().expect("an `end_if` has its `if`");
                    let has_no_jump = arms == [after_first, self.path];
                    self.path = if has_no_jump { before } else { self.terms.conditions.or(after_first, self.path) };
                }
                _ if !is_reached => {}
                Op::Loop => position = self.run_loop(position)?,
                Op::Break => self.jumps.broken = self.leave(self.jumps.broken),
                Op::Continue => self.jumps.continued = self.leave(self.jumps.continued),
                Op::Return => self.jumps.returned = self.leave(self.jumps.returned),
                Op::Call(callee) if self.is_worth_entering(callee) => {
                    let mut callers = Callers::from_slice(&self.frame.callers);
                    callers.push(self.site(value));
                    self.enter(callee, code.operands(value), callers)?;
                }
                Op::Call(_) | Op::CallSubroutine(_) => self.pass_over(value)?,
                _ => self.instruction(value),
            }
            position += 1;
        }
        Ok(())
    }

    /// Enters the first arm of an `if`.
    fn branch(&mut self, marker: Value) -> OpenIf {
        let before = self.path;
        let mut arms = [Condition::NEVER; 2];
        if before != Condition::NEVER {
            let [condition, ..] = self.lanes(self.frame.code.operand(marker, 0));
            self.consume(self.terms[condition].taint, marker);
            let truth = self.terms.truth(condition, self.site(marker));
            arms = [self.terms.conditions.and(truth, before), self.terms.conditions.without(before, truth)];
        }
        self.path = arms[0];
        OpenIf { before, arms, after_first: Condition::NEVER }
    }

    /// Ends the path, and adds it to those that have taken a jump.
    fn leave(&mut self, taken: Condition) -> Condition {
        let path = std::mem::replace(&mut self.path, Condition::NEVER);
        self.terms.conditions.or(path, taken)
    }

    fn is_worth_entering(&self, callee: FuncId) -> bool {
        let is_small = self.object.ir.functions[callee.index()].body().len() <= SMALL_FUNCTION;
        let is_defined = self.object.interface.functions[callee.index()].defined;
        is_defined && (self.is_thorough || is_small || !self.is_walked[callee.index()])
    }

    /// Gives an unknown value to all that a call may write.
    fn pass_over(&mut self, call: Value) -> Result<(), GaveUp> {
        let code = self.frame.code;
        let mut reached: Vec<Place> = code.operands(call).iter().filter_map(|&operand| self.place(operand)).collect();
        for global in self.globals_written_by(code.op(call))? {
            reached.push(self.global_place(global));
        }
        self.spend(reached.len())?;
        for place in reached {
            self.overwrite(place, u8::MAX, Taint::default());
        }
        Ok(())
    }

    /// The value of a phi after an `if`, which is the only kind that the checker makes.
    pub(super) fn phi(&mut self, phi: Value) -> Option<Lanes> {
        let mut merged: Option<Lanes> = None;
        for (edge, value) in self.frame.code.phi_sources(phi) {
            let Some(Fact::Edge(path)) = self.frame.facts[edge] else { continue };
            if path != Condition::NEVER {
                let lanes = self.lanes(value);
                merged = Some(match merged {
                    Some(other) => self.each_lane(phi, |walk, lane| walk.terms.choice(path, lanes[lane], other[lane])),
                    None => lanes,
                });
            }
        }
        merged
    }
}

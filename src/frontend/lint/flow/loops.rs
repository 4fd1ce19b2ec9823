//! A loop is walked twice: as its first iteration, and as any later one.
//!
//! The first has the values from before the loop, so `sum += x` on an unset `sum` shows, and `if (i > 0)` is false.
//! Before the second, all that the loop writes becomes unknown, and defined. If the loop counts between constants and
//! has no other way out, the second is its last, so `v[i + 1]` shows too.
//!
//! A loop inside a later iteration is only walked as a later one. So nesting does not double the work at each level.

use std::ops::Range;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::condition::Condition;
use super::control::Jumps;
use super::memory::Place;
use super::term::{Owner, Taint, TermId};
use super::{GaveUp, Walk};
use crate::Stage;
use crate::nir::{Alu, FuncId, Function, Kind, LocalId, Mode, Op, Value, VarId};

/// The most iterations that are counted.
const MOST_ITERATIONS: usize = 1 << 12;

/// A variable, as the function that holds a loop names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    Local(LocalId),
    Global(VarId),
    Parameter(Value),
}

#[derive(Default)]
struct Writes {
    lanes: u8,
    count: u32,
}

/// The positions of a loop's markers, and what it writes.
struct Shape {
    start: usize,
    continuing: usize,
    end: usize,
    written: IndexMap<Root, Writes, FxBuildHasher>,
    counter: Option<Counter>,
}

/// A local that only the loop's step writes, by adding a constant, and that the loop's first test compares.
#[derive(Clone, Copy)]
struct Counter {
    local: LocalId,
    kind: Kind,
    step: f64,
    test: Alu,
    /// Whether the counter is the test's first operand.
    is_first: bool,
    bound: Value,
}

#[derive(Default)]
pub struct Loops {
    shapes: FxHashMap<(FuncId, usize), Rc<Shape>>,
    /// The globals that each function writes, itself or through its calls. `None` says that any may be.
    written_globals: FxHashMap<FuncId, Option<Rc<[VarId]>>>,
    is_in_later_iteration: bool,
}

fn root_of(code: &Function, deref: Value) -> Option<Root> {
    let root = code.deref_root(deref);
    match (code.op(root), code.deref_mode(root)?) {
        (Op::DerefLocal(local, _), _) => Some(Root::Local(local)),
        (Op::DerefVar(variable, _), Mode::Global | Mode::Output) => Some(Root::Global(variable)),
        (Op::DerefCast(_), Mode::Local) => Some(Root::Parameter(root)),
        _ => None,
    }
}

/// The local that an instruction loads whole.
fn loaded_local(code: &Function, value: Value) -> Option<LocalId> {
    let deref = (code.op(value) == Op::Load).then(|| code.operand(value, 0))?;
    let Op::DerefLocal(local, _) = code.op(deref) else { return None };
    Some(local)
}

/// The local that a store adds a constant to, and that constant.
fn increment(code: &Function, store: Value) -> Option<(LocalId, f64)> {
    let (Op::Store(_), &[target, sum]) = (code.op(store), code.operands(store)) else { return None };
    let (Op::DerefLocal(local, _), Op::Alu(op), &[old, step]) = (code.op(target), code.op(sum), code.operands(sum))
    else {
        return None;
    };
    let step = code.constant(step).filter(|it| it.ty.lanes == 1 && loaded_local(code, old) == Some(local))?;
    let step = match op {
        Alu::IAdd => step.signed(0) as f64,
        Alu::ISub => -(step.signed(0) as f64),
        Alu::FAdd => step.float(0),
        Alu::FSub => -step.float(0),
        _ => return None,
    };
    Some((local, step))
}

impl Shape {
    fn find_counter(&self, code: &Function) -> Option<Counter> {
        let body = &code.body()[self.start + 1..self.continuing];
        let exit = body.iter().position(|&it| code.op(it).is_marker())?;
        if code.op(body[exit]) != Op::If || code.op(*body.get(exit + 1)?) != Op::Break {
            return None;
        }
        let is_done = Some(code.operand(body[exit], 0)).filter(|&it| code.op(it) == Op::Alu(Alu::Not))?;
        let goes_on = code.operand(is_done, 0);
        let (Op::Alu(test), &[a, b]) = (code.op(goes_on), code.operands(goes_on)) else { return None };

        let step = &code.body()[self.continuing + 1..self.end];
        if step.iter().any(|&it| code.op(it).is_marker()) {
            return None;
        }
        let is_tested = |local| [a, b].into_iter().any(|it| loaded_local(code, it) == Some(local));
        let mut increments = step.iter().filter_map(|&it| increment(code, it));
        let (local, step) = increments.find(|&(local, _)| is_tested(local))?;
        let is_first = loaded_local(code, a) == Some(local);
        let bound = if is_first { b } else { a };
        let is_fixed = |value| match code.op(value) {
            Op::Const(_) => true,
            Op::Load => root_of(code, code.operand(value, 0)).is_some_and(|it| !self.written.contains_key(&it)),
            _ => false,
        };
        let counts = self.written[&Root::Local(local)].count == 1 && is_fixed(bound);
        counts.then_some(Counter { local, kind: code.ty(a).kind, step, test, is_first, bound })
    }
}

impl Counter {
    fn goes_on(&self, counter: f64, bound: f64) -> Option<bool> {
        let (a, b) = if self.is_first { (counter, bound) } else { (bound, counter) };
        match self.test {
            Alu::ULt | Alu::UGe if a < 0.0 || b < 0.0 => None,
            Alu::FLt | Alu::ILt | Alu::ULt => Some(a < b),
            Alu::FGe | Alu::IGe | Alu::UGe => Some(a >= b),
            Alu::FNe | Alu::INe => Some(a != b),
            _ => None,
        }
    }

    /// What is left of the loop once the counter has this value.
    fn rest(&self, mut counter: f64, bound: f64) -> Option<Rest> {
        let mut rest = Rest::Nothing;
        for _ in 0..MOST_ITERATIONS {
            if !self.goes_on(counter, bound)? {
                return Some(rest);
            }
            rest = Rest::Until(counter);
            counter += self.step;
            if self.kind == Kind::Float32 {
                counter = (counter as f32).into();
            }
        }
        None
    }
}

/// The iterations after the first.
enum Rest {
    Nothing,
    /// The counter has this value in the last.
    Until(f64),
}

impl Walk<'_> {
    /// Walks the loop that starts at a position, and gives the position of its end.
    pub(super) fn run_loop(&mut self, start: usize) -> Result<usize, GaveUp> {
        let shape = self.shape(start)?;
        let outer = self.jumps;
        self.jumps = Jumps { returned: outer.returned, ..Jumps::NONE };
        self.nested(|walk| walk.run_iterations(&shape))?;
        self.path = self.terms.conditions.or(self.path, self.jumps.broken);
        self.jumps = Jumps { returned: self.jumps.returned, ..outer };
        Ok(shape.end)
    }

    fn run_iterations(&mut self, shape: &Shape) -> Result<(), GaveUp> {
        let is_in_later_iteration = self.loops.is_in_later_iteration;
        let mut rest = None;
        if !is_in_later_iteration {
            let entry = self.path;
            self.run_iteration(shape)?;
            if self.path == Condition::NEVER {
                return Ok(());
            }
            let counted = shape.counter.and_then(|counter| self.rest_of(counter));
            rest = counted.filter(|rest| self.path == entry || matches!(rest, Rest::Nothing));
        }
        if matches!(rest, Some(Rest::Nothing)) {
            return Ok(());
        }
        self.spend(shape.written.len())?;
        for (&root, writes) in &shape.written {
            if let Some(place) = self.place_of_root(root) {
                self.forget(place, root, writes.lanes);
            }
        }
        let may_pass_an_end = rest.is_some() && self.frame.sites.has_index_between(self.ids_of(shape));
        if !(self.is_thorough || may_pass_an_end || self.object.ir.stage == Stage::Geometry || is_in_later_iteration) {
            return Ok(());
        }
        if let (Some(Rest::Until(last)), Some(counter)) = (rest, shape.counter) {
            let cell = self.local_place(counter.local).first as usize;
            let last = self.terms.constant(last);
            self.memory.write(&mut self.terms, cell, 0, last, self.path);
        }
        self.loops.is_in_later_iteration = true;
        self.run_iteration(shape)?;
        self.loops.is_in_later_iteration = is_in_later_iteration;
        Ok(())
    }

    fn ids_of(&self, shape: &Shape) -> Range<usize> {
        let body = self.frame.code.body();
        body[shape.start].index()..body[shape.end].index()
    }

    fn run_iteration(&mut self, shape: &Shape) -> Result<(), GaveUp> {
        self.jumps.continued = Condition::NEVER;
        self.run(shape.start + 1..shape.continuing)?;
        self.path = self.terms.conditions.or(self.path, self.jumps.continued);
        self.run(shape.continuing + 1..shape.end)
    }

    fn rest_of(&mut self, counter: Counter) -> Option<Rest> {
        let cell = self.local_place(counter.local).first as usize;
        let now = self.terms.on_path(self.memory.cells[cell].lanes[0]?, self.path);
        let [bound, ..] = self.lanes(counter.bound);
        counter.rest(self.terms[now].range.constant()?, self.terms[bound].range.constant()?)
    }

    fn place_of_root(&mut self, root: Root) -> Option<Place> {
        match root {
            Root::Local(local) => Some(self.local_place(local)),
            Root::Global(variable) => Some(self.global_place(variable)),
            Root::Parameter(cast) => self.place(cast),
        }
    }

    /// Gives some lanes of a variable the unknown values that iterations may have left.
    fn forget(&mut self, place: Place, root: Root, mask: u8) {
        if !place.is_tracked() {
            return;
        }
        let own = match root {
            Root::Local(local) => self.frame.sites.unset_local(local).map(|name| Owner::Local(name.start)),
            Root::Global(variable) => Some(Owner::Global(variable)),
            Root::Parameter(_) => None,
        };
        for cell in place.cells() {
            for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
                if let Some(old) = self.memory.cells[cell].lanes[lane] {
                    let unknown = self.after_iterations(old, own, cell - place.cells().start, lane);
                    self.memory.write(&mut self.terms, cell, lane, unknown, self.path);
                }
            }
        }
    }

    /// A component stays undefined only if it was computed from its own undefined value, or if a vertex was emitted.
    fn after_iterations(&mut self, old: TermId, own: Option<Owner>, cell: usize, lane: usize) -> TermId {
        let old = self.terms.on_path(old, self.path);
        let taint = self.terms[old].taint;
        let undefined = taint.undefined.filter(|&id| {
            let cause = self.terms[id];
            let is_own = (Some(cause.owner), cause.cell as usize, usize::from(cause.lane)) == (own, cell, lane);
            is_own && cause.read.is_some() && cause.branch.is_none() || cause.emitted.is_some()
        });
        self.terms.unknown(Taint { undefined, ..taint })
    }

    fn shape(&mut self, start: usize) -> Result<Rc<Shape>, GaveUp> {
        let key = (self.frame.id, start);
        if let Some(known) = self.loops.shapes.get(&key) {
            return Ok(known.clone());
        }
        let code = self.frame.code;
        let mut shape = Shape { start, continuing: start, end: start, written: IndexMap::default(), counter: None };
        let mut depth = 0;
        for (position, &value) in code.body().iter().enumerate().skip(start) {
            match code.op(value) {
                Op::Loop => depth += 1,
                Op::Continuing if depth == 1 => shape.continuing = position,
                Op::EndLoop if depth == 1 => {
                    shape.end = position;
                    break;
                }
                Op::EndLoop => depth -= 1,
                Op::Store(_) | Op::Copy | Op::Call(_) | Op::CallSubroutine(_) => self.add_writes(value, &mut shape)?,
                _ => {}
            }
        }
        self.spend((shape.end - start) / 4)?;
        shape.counter = shape.find_counter(code);
        Ok(self.loops.shapes.entry(key).or_insert(shape.into()).clone())
    }

    fn add_writes(&mut self, value: Value, shape: &mut Shape) -> Result<(), GaveUp> {
        let code = self.frame.code;
        let operands = code.operands(value);
        let (targets, lanes, globals) = match code.op(value) {
            Op::Store(mask) => (&operands[..1], mask, Vec::new()),
            Op::Copy => (&operands[..1], u8::MAX, Vec::new()),
            op @ (Op::Call(_) | Op::CallSubroutine(_)) => (operands, u8::MAX, self.globals_written_by(op)?),
            _ => return Ok(()),
        };
        self.spend(globals.len())?;
        let roots = targets.iter().filter_map(|&target| root_of(code, target));
        for root in roots.chain(globals.into_iter().map(Root::Global)) {
            let writes = shape.written.entry(root).or_default();
            writes.lanes |= lanes;
            writes.count += 1;
        }
        Ok(())
    }

    /// A function of another object, or a subroutine, may write any.
    pub(super) fn globals_written_by(&mut self, call: Op) -> Result<Vec<VarId>, GaveUp> {
        Ok(match self.summarize(call)? {
            Some(globals) => globals.to_vec(),
            None => self.object.ir.variables.iter().map(|(id, _)| id).collect(),
        })
    }

    /// The globals that a call writes, if those are known.
    fn summarize(&mut self, call: Op) -> Result<Option<Rc<[VarId]>>, GaveUp> {
        let object = self.object;
        let Op::Call(callee) = call else { return Ok(None) };
        if let Some(known) = self.loops.written_globals.get(&callee) {
            return Ok(known.clone());
        }
        let code = &object.ir.functions[callee.index()];
        let mut written = IndexSet::<VarId, FxBuildHasher>::default();
        let mut is_known = object.interface.functions[callee.index()].defined;
        self.nested(|walk| {
            for &value in code.body() {
                match code.op(value) {
                    Op::Store(_) | Op::Copy if let Some(global) = code.deref_variable(code.operand(value, 0)) => {
                        written.insert(global);
                    }
                    inner @ (Op::Call(_) | Op::CallSubroutine(_)) => match walk.summarize(inner)? {
                        Some(more) => {
                            walk.spend(more.len())?;
                            written.extend(more.iter().copied());
                        }
                        None => is_known = false,
                    },
                    _ => {}
                }
            }
            Ok(())
        })?;
        let written = is_known.then(|| written.into_iter().collect());
        Ok(self.loops.written_globals.entry(callee).or_insert(written).clone())
    }
}

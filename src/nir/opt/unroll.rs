//! Unrolls counted loops, and turns loops that run once into ifs.
//!
//! Unrolling only copies: the iterations follow each other inside a loop that runs once, with all their breaks.
//! [`simplify`](super::simplify) then folds the tests that are known, and drops the loop if one break remains.

use rustc_hash::FxHashMap;

use super::MAX_INSTRUCTIONS;
use super::loops::{Exit, Loop, find_loops};
use crate::nir::function::Operands;
use crate::nir::{Contract, Function, Op, PassResult, Shader, Value};

/// The most iterations, and the most instructions in all, of a loop that is unrolled.
const LIMITS: (u32, usize) = (32, 1024);
/// The same for a loop that indexes an array, as constant indices decide what is active and what stays in memory.
const INDEXING_LIMITS: (u32, usize) = (128, 8192);
/// How much a function may always grow. A larger one may double.
const MIN_GROWTH: usize = 1 << 15;

/// Unrolls the innermost loops that have a small known trip count, as far as the size budget allows.
pub fn unroll_loops(shader: &mut Shader) -> PassResult {
    Contract::new("unroll_loops").run(shader, |shader| Ok(shader.each_function(|function, _| unroll_in(function))))
}

enum Plan {
    Unroll { exit: Exit, trips: u32 },
    Nest,
}

fn unroll_in(function: &mut Function) -> bool {
    let mut budget = MIN_GROWTH.max(function.body.len()).min(MAX_INSTRUCTIONS.saturating_sub(function.id_bound() * 8));
    let mut plans: Vec<(Loop, Plan)> = Vec::new();
    for shape in find_loops(function) {
        let holds_a_plan = plans.last().is_some_and(|(inner, _)| inner.start > shape.start);
        if !holds_a_plan && let Some(plan) = plan(function, &shape, &mut budget) {
            plans.push((shape, plan));
        }
    }
    if plans.is_empty() {
        return false;
    }
    let (old, mut done) = (std::mem::take(&mut function.body), 0);
    for (shape, plan) in &plans {
        function.body.extend_from_slice(&old[done..shape.start]);
        let results = &old[shape.end + 1..][..phi_count(function, &old[shape.end + 1..])];
        match *plan {
            Plan::Unroll { exit, trips } => Unrolling::new(function, &old, shape, results).run(exit, trips),
            Plan::Nest => nest(function, &old, shape, results),
        }
        done = shape.end + 1;
    }
    function.body.extend_from_slice(&old[done..]);
    true
}

fn phi_count(function: &Function, values: &[Value]) -> usize {
    values.iter().take_while(|&&value| matches!(function.op(value), Op::Phi)).count()
}

fn plan(function: &Function, shape: &Loop, budget: &mut usize) -> Option<Plan> {
    let op_at = |position: usize| function.op(function.body[position]);
    if op_at(shape.continuing - 1).is_jump() {
        let is_guard = |exit: &Exit| exit.when && exit.end == exit.jump + 2 && op_at(exit.end + 1) != Op::Phi;
        let nests = shape.first_continue.is_none()
            && op_at(shape.start + 1) != Op::Phi
            && shape.breaks.last() == Some(&(shape.continuing - 1))
            && shape.breaks.len() == shape.exits.len() + 1
            && (1..=32).contains(&shape.exits.len())
            && shape.exits.iter().all(is_guard);
        return nests.then_some(Plan::Nest);
    }
    let size = shape.end - shape.start;
    // Each copy's continues become breaks out of a loop of their own, which no real break could cross.
    let crosses = shape.first_continue.is_some_and(|first| shape.breaks.last() > Some(&first));
    if size > INDEXING_LIMITS.1 / 2 || crosses {
        return None;
    }
    let (exit, trips) = shape.first_exit(function)?;
    let indexes = function.body[shape.start..shape.end].iter().any(|&value| function.is_dynamic_step(value));
    let ((max_trips, max_size), total) = (if indexes { INDEXING_LIMITS } else { LIMITS }, size * trips as usize);
    (trips <= max_trips && total <= max_size.min(*budget)).then(|| {
        *budget -= total;
        Plan::Unroll { exit, trips }
    })
}

/// Rewrites `loop { if a { x; break } y; break }` as `if a { x } else { y }`.
fn nest(function: &mut Function, old: &[Value], shape: &Loop, results: &[Value]) {
    let mut done = shape.start + 1;
    for exit in &shape.exits {
        function.body.extend_from_slice(&old[done..exit.jump]);
        function.body.push(old[exit.jump + 1]);
        done = exit.end + 1;
    }
    function.body.extend_from_slice(&old[done..shape.continuing - 1]);
    let source = |function: &Function, phi, jump: usize| {
        function.phi_sources(phi).find(|&(edge, _)| edge == old[jump]).expect("a source for each break").1
    };
    let mut inner: Vec<Value> = results.iter().map(|&phi| source(function, phi, shape.continuing - 1)).collect();
    for (index, exit) in shape.exits.iter().enumerate().rev() {
        function.body.push(old[exit.end]);
        for (&phi, inner) in results.iter().zip(&mut inner) {
            let operands = [old[exit.jump + 1], source(function, phi, exit.jump), old[exit.end], *inner];
            if index == 0 {
                function.set_operands(phi, &operands);
            } else {
                *inner = function.emit(Op::Phi, function.ty(phi), &operands);
            }
        }
    }
}

struct Unrolling<'a> {
    function: &'a mut Function,
    old: &'a [Value],
    shape: &'a Loop,
    /// The phis after the loop, and the operands that they will have.
    results: Vec<(Value, Vec<Value>)>,
    /// This iteration's copy of each instruction.
    copies: FxHashMap<Value, Value>,
}

impl<'a> Unrolling<'a> {
    fn new(function: &'a mut Function, old: &'a [Value], shape: &'a Loop, results: &[Value]) -> Self {
        let results = results.iter().map(|&phi| (phi, Vec::new())).collect();
        Self { function, old, shape, results, copies: FxHashMap::default() }
    }

    fn run(mut self, exit: Exit, trips: u32) {
        let (old, shape) = (self.old, self.shape);
        let body = shape.start + 1 + phi_count(self.function, &old[shape.start + 1..]);
        self.function.body.push(old[shape.start]);
        for trip in 0..=trips {
            self.enter(&old[shape.start + 1..body], old[if trip == 0 { shape.start } else { shape.end }]);
            let end = if trip == trips { exit.end + 1 } else { shape.first_continue.unwrap_or(shape.continuing) };
            self.copy(&old[body..end]);
            self.note_breaks(end);
            if trip < trips {
                self.finish_iteration(end);
            }
        }
        // The last copy's exit is always taken, so this break only closes the region.
        let last = self.function.emit_void(Op::Break, &[]);
        self.function.body.extend([old[shape.continuing], old[shape.end]]);
        for (phi, mut operands) in self.results {
            operands.extend([last, self.function.undef(self.function.ty(phi))]);
            self.function.set_operands(phi, &operands);
        }
    }

    fn copy_of(&self, value: Value) -> Value {
        self.copies.get(&value).copied().unwrap_or(value)
    }

    /// Gives each of `phis` its value on `edge`, all at once.
    fn enter(&mut self, phis: &[Value], edge: Value) {
        let on_edge = |&phi| self.function.phi_sources(phi).find(|it| it.0 == edge).map(|it| (phi, self.copy_of(it.1)));
        let values: Vec<_> = phis.iter().filter_map(on_edge).collect();
        self.copies.extend(values);
    }

    fn copy(&mut self, originals: &[Value]) {
        let first = self.function.body.len();
        for &original in originals {
            self.copies.insert(original, self.function.emit_copy_of(original));
        }
        for position in first..self.function.body.len() {
            for operand in self.function.operands_mut(self.function.body[position]) {
                *operand = self.copies.get(operand).copied().unwrap_or(*operand);
            }
        }
    }

    /// Adds the copies of the breaks before `end` to the phis after the loop.
    fn note_breaks(&mut self, end: usize) {
        let copied = &self.shape.breaks[..self.shape.breaks.partition_point(|&jump| jump < end)];
        for index in 0..self.results.len() {
            let sources = self.function.phi_sources(self.results[index].0);
            let sources = sources.filter(|&(edge, _)| copied.iter().any(|&jump| self.old[jump] == edge));
            let operands: Operands = sources.flat_map(<[Value; 2]>::from).map(|it| self.copy_of(it)).collect();
            self.results[index].1.extend(operands);
        }
    }

    /// Copies the rest of the body from `start`, and the step.
    fn finish_iteration(&mut self, start: usize) {
        let (old, shape) = (self.old, self.shape);
        let (marker, step) = (old[shape.continuing], &old[shape.continuing + 1..shape.end]);
        if shape.first_continue.is_none() {
            let (phis, step) = step.split_at(phi_count(self.function, step));
            self.enter(phis, marker);
            return self.copy(step);
        }
        self.function.emit_void(Op::Loop, &[]);
        self.copy(&old[start..shape.continuing]);
        let mut depth = 0;
        for &original in &old[start..shape.continuing] {
            match self.function.op(original) {
                Op::Loop => depth += 1,
                Op::EndLoop => depth -= 1,
                Op::Continue if depth == 0 => self.function.set_op(self.copy_of(original), Op::Break),
                _ => {}
            }
        }
        self.copies.insert(marker, self.function.emit_void(Op::Break, &[]));
        self.function.emit_void(Op::Continuing, &[]);
        self.function.emit_void(Op::EndLoop, &[]);
        self.copy(step);
    }
}

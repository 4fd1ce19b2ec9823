//! Takes the function out of SSA form: gives each phi a variable, and each edge the assignments that it makes.
//!
//! A variable is declared just before its phi's `if` or `loop`. It is assigned only on edges, and all of an edge's
//! assignments happen at once, so it holds its phi's value wherever that is visible.
//!
//! Phis share a variable where that saves a copy and is plainly safe:
//!
//! | Phi | Takes the variable of | Safe because |
//! |---|---|---|
//! | After a loop | The first phi that is its source on the first `break` | Nothing in the loop runs after a `break` |
//! | After `continuing` | The first phi whose next value it is | The step does not read that phi |
//! | After an `if` that ends an arm | The phi of the outer `if`, which is its only user | That is not read before its `if` ends |

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::nir::{Function, Op, SideTable, Value};

/// An assignment to a phi's variable.
#[derive(Clone, Copy)]
pub struct Assignment {
    pub phi: Value,
    pub source: Value,
}

/// A phi that has a variable of its own.
#[derive(Clone, Copy)]
pub struct Declared {
    pub phi: Value,
    pub initial: Option<Value>,
}

#[derive(Clone, Copy, Default)]
pub struct LoopShape {
    pub has_continue: bool,
    /// Whether its body never reaches the step, as with what a `switch` or an early `return` became.
    pub runs_once: bool,
    /// Whether the last variable declared before it is used only inside, so that a `for` can declare that.
    pub has_counter: bool,
}

#[derive(Default)]
pub struct Shape {
    /// By edge.
    assignments: FxHashMap<Value, SmallVec<[Assignment; 2]>>,
    /// By `if` or `loop`.
    declared: FxHashMap<Value, SmallVec<[Declared; 2]>>,
    /// The phi whose variable each of the others takes.
    shared: FxHashMap<Value, Value>,
    /// The phis after an `if` whose first arm jumps. The second arm needs no braces, so each just is its one source.
    aliases: FxHashMap<Value, Value>,
    /// Those `if`s.
    jumping: FxHashSet<Value>,
    loops: FxHashMap<Value, LoopShape>,
}

/// The positions in the body of an `if`'s or a loop's three markers.
#[derive(Clone, Copy)]
struct Construct {
    start: usize,
    middle: usize,
    end: usize,
    has_continue: bool,
}

/// In the order in which they end.
fn constructs(function: &Function) -> Vec<Construct> {
    let mut open: Vec<Construct> = Vec::new();
    let mut open_loops = Vec::new();
    let mut ended = Vec::new();
    for (position, &value) in function.body().iter().enumerate() {
        let op = function.op(value);
        match op {
            Op::If | Op::Loop => {
                open.push(Construct { start: position, middle: position, end: position, has_continue: false })
            }
            Op::Else | Op::Continuing => open.last_mut().expect("markers nest").middle = position,
            Op::EndIf | Op::EndLoop => ended.extend(open.pop().map(|it| Construct { end: position, ..it })),
            _ => {}
        }
        match (op, open_loops.last()) {
            (Op::Loop, _) => open_loops.push(open.len() - 1),
            (Op::EndLoop, _) => _ = open_loops.pop(),
            (Op::Continue, Some(&innermost)) => open[innermost].has_continue = true,
            _ => {}
        }
    }
    ended
}

impl Shape {
    pub fn of(function: &Function) -> Self {
        let mut builder = Builder {
            function,
            shape: Self::default(),
            uses: function.value_table(0),
            positions: function.value_table(None),
            fed: FxHashMap::default(),
        };
        for (position, &value) in function.body().iter().enumerate() {
            builder.positions[value] = Some(position);
            for &operand in function.operands(value) {
                builder.uses[operand] += 1;
            }
        }
        // An outer `if` ends later, and its variables must be known first.
        for construct in constructs(function).into_iter().rev() {
            match function.op(function.body()[construct.start]) {
                Op::If => builder.place_if(construct),
                _ => builder.place_loop(construct),
            }
        }
        builder.shape
    }

    /// The phi that declares the variable of this one.
    pub fn owner(&self, phi: Value) -> Value {
        self.shared.get(&phi).copied().unwrap_or(phi)
    }

    pub fn alias(&self, phi: Value) -> Option<Value> {
        self.aliases.get(&phi).copied()
    }

    pub fn first_arm_jumps(&self, marker: Value) -> bool {
        self.jumping.contains(&marker)
    }

    /// Without those of a variable to itself.
    pub fn assignments(&self, edge: Value) -> impl Iterator<Item = Assignment> {
        let all = self.assignments.get(&edge).into_iter().flatten().copied();
        all.filter(|it| self.owner(it.phi) != self.owner(it.source))
    }

    pub fn declared(&self, construct: Value) -> impl Iterator<Item = Declared> {
        self.declared.get(&construct).into_iter().flatten().copied()
    }

    pub fn of_loop(&self, marker: Value) -> LoopShape {
        self.loops[&marker]
    }
}

struct Builder<'a> {
    function: &'a Function,
    shape: Shape,
    uses: SideTable<Value, u32>,
    /// Constants have none.
    positions: SideTable<Value, Option<usize>>,
    /// For a source of a phi after an `if`, that phi and the edge.
    fed: FxHashMap<Value, (Value, Value)>,
}

impl<'a> Builder<'a> {
    fn phis_after(&self, position: usize) -> &'a [Value] {
        self.function.leading_phis(&self.function.body()[position + 1..])
    }

    fn is_undefined(&self, value: Value) -> bool {
        self.function.op(value) == Op::Undef
    }

    fn share(&mut self, phi: Value, with: Value) -> bool {
        let is_alike = self.function.precision(phi) == self.function.precision(with);
        if is_alike {
            self.shape.shared.insert(phi, self.shape.owner(with));
        }
        is_alike
    }

    fn declare(&mut self, construct: Construct, phi: Value, initial: Option<Value>) {
        let initial = initial.filter(|&initial| !self.is_undefined(initial));
        let marker = self.function.body()[construct.start];
        self.shape.declared.entry(marker).or_default().push(Declared { phi, initial });
    }

    /// Adds the assignment for each source that `is_needed` accepts.
    fn assign(&mut self, phi: Value, is_needed: impl Fn(Value, Value) -> bool) {
        for (edge, source) in self.function.phi_sources(phi) {
            if is_needed(edge, source) && !self.is_undefined(source) {
                self.shape.assignments.entry(edge).or_default().push(Assignment { phi, source });
            }
        }
    }

    fn place_if(&mut self, construct: Construct) {
        let function = self.function;
        let body = function.body();
        let Construct { start, middle, end, .. } = construct;
        let phis = self.phis_after(end);
        let next = body.get(end + 1 + phis.len()).copied();
        let empty_arm =
            [(middle + 1 == end, body[end]), (start + 1 == middle, body[middle])].into_iter().find(|it| it.0);
        let first_arm_jumps = function.op(body[middle - 1]).is_jump();
        if first_arm_jumps {
            self.shape.jumping.insert(body[start]);
        }
        for &phi in phis {
            if first_arm_jumps && let Some(source) = function.phi_source(phi, body[end]) {
                self.shape.aliases.insert(phi, source);
                continue;
            }
            let outer = self.fed.get(&phi).filter(|&&(_, edge)| Some(edge) == next && self.uses[phi] == 1);
            let mut preset_edge = None;
            if !outer.copied().is_some_and(|(outer, _)| self.share(phi, outer)) {
                // `x = a; if (c) x = b;` needs no `else`.
                preset_edge = empty_arm.map(|(_, edge)| edge);
                self.declare(construct, phi, preset_edge.and_then(|edge| function.phi_source(phi, edge)));
            }
            self.assign(phi, |edge, _| Some(edge) != preset_edge);
            self.fed.extend(function.phi_sources(phi).map(|(edge, source)| (source, (phi, edge))));
        }
    }

    fn place_loop(&mut self, construct: Construct) {
        let function = self.function;
        let body = function.body();
        let Construct { start, middle, end, has_continue } = construct;
        let first_phis = self.phis_after(start);
        let outlived = self.place_exits(construct);
        let accumulators = self.place_step(construct);

        let mut counter = None;
        for &phi in first_phis {
            if counter.is_none() && !outlived.contains(&phi) && !accumulators.contains(&phi) {
                counter = Some(phi);
            } else {
                self.declare(construct, phi, function.phi_source(phi, body[start]));
            }
            self.assign(phi, |edge, _| edge == body[end]);
        }
        if let Some(phi) = counter {
            self.declare(construct, phi, function.phi_source(phi, body[start]));
        }
        let runs_once = !has_continue && function.op(body[middle - 1]) == Op::Break;
        self.shape.loops.insert(body[start], LoopShape { has_continue, runs_once, has_counter: counter.is_some() });
    }

    fn is_first_phi(&self, construct: Construct, value: Value, count: usize) -> bool {
        self.positions[value].is_some_and(|at| (construct.start + 1..=construct.start + count).contains(&at))
    }

    /// Places the phis after a loop, and gives the first phis whose variables they take.
    fn place_exits(&mut self, construct: Construct) -> FxHashSet<Value> {
        let function = self.function;
        let count = self.phis_after(construct.start).len();
        let mut taken = FxHashSet::default();
        for &phi in self.phis_after(construct.end) {
            // The first `break` can become the loop's condition only if it assigns nothing.
            let first =
                function.phi_sources(phi).min_by_key(|&(edge, _)| self.positions[edge]).map(|(_, source)| source);
            let mut initial = None;
            match first {
                Some(source)
                    if self.is_first_phi(construct, source, count)
                        && !taken.contains(&source)
                        && self.share(phi, source) =>
                {
                    taken.insert(source);
                }
                _ => {
                    initial = first.filter(|&source| self.positions[source].is_none_or(|at| at < construct.start));
                    self.declare(construct, phi, initial);
                }
            }
            self.assign(phi, |_, source| Some(source) != initial);
        }
        taken
    }

    /// Places the phis after `continuing`, and gives the first phis whose variables they take.
    fn place_step(&mut self, construct: Construct) -> FxHashSet<Value> {
        let function = self.function;
        let body = function.body();
        let first_phis = self.phis_after(construct.start);
        let step_phis = self.phis_after(construct.middle);
        let next_value = |phi| function.phi_source(phi, body[construct.end]);

        let step = &body[construct.middle + 1 + step_phis.len()..construct.end];
        let mut read_in_step: FxHashSet<Value> = step.iter().flat_map(|&it| function.operands(it)).copied().collect();
        read_in_step.extend(first_phis.iter().filter_map(|&phi| next_value(phi)));
        let unread = first_phis.iter().copied().filter(|phi| !read_in_step.contains(phi));
        let followers: FxHashMap<Value, Value> = unread.filter_map(|phi| Some((next_value(phi)?, phi))).collect();

        let mut taken = FxHashSet::default();
        for &phi in step_phis {
            match followers.get(&phi) {
                Some(&first) if self.share(phi, first) => _ = taken.insert(first),
                _ => self.declare(construct, phi, None),
            }
            self.assign(phi, |_, _| true);
        }
        taken
    }
}

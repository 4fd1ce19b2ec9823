//! The forward walk: folds, simplifies and numbers values, and removes control flow whose outcome is known.
//!
//! # The idea
//!
//! The walk copies the body one instruction at a time. It first replaces each operand by what that has become, and then
//! tries in turn to fold the instruction, to apply an [identity](super::algebra), and to find an
//! [equal one](super::numbering). An `if` whose condition has become a constant loses its markers and its dead arm, so
//! its phis have one source and go too. One walk thus carries a constant through any chain of arithmetic and branches.
//!
//! ```text
//! %0: bool = ilt 1, 2
//! if %0
//!   %1: f32 = fmul %a, 1.0
//! %2 = else
//!   %3: f32 = fneg %a                   =>
//! %4 = end_if
//! %5: f32 = phi %2: %1, %4: %3
//! %6: f32 = fadd %5, %b                       %6: f32 = fadd %a, %b
//! %7: f32 = fadd %a, %b
//! %8: f32 = fmul %6, %7                       %8: f32 = fmul %6, %6
//! ```
//!
//! It also drops what follows a jump, unwraps a loop that ends in its only `break`, and flattens a small `if` into
//! selects. Inside an arm it knows the outcome of the `if`'s condition. What it makes dead is left for `dce`.
//!
//! # Why it is sound
//!
//! - A value is defined before its uses, so an operand is final when its user is visited. The exception is the source
//!   on a loop's back edge. It is updated at `end_loop`, and may leave work for another walk.
//! - An instruction is replaced only by a value that is visible there. Removing markers only widens what is visible.
//! - A phi keeps the sources of exactly those edges that control can still take.
//! - An `if` is flattened only if its arms have no effect, and cannot trap or index out of range.
//! - What is built in an instruction's place has its exactness and its precision. Two instructions that become one are
//!   exact if either was, and have the higher precision.

use smallvec::SmallVec;

use super::numbering::{Numbering, are_alike};
use crate::nir::{
    Alu, Constant, Contract, Function, Mode, Op, OpenConstructs, Operands, PassError, PassResult, PhiSource,
    PhiSources, Properties, Shader, SideTable, Types, Value, Variables,
};

/// The most instructions in the two arms of an `if` that becomes selects.
const MAX_SPECULATED: usize = 8;

bitflags::bitflags! {
    /// The optional parts of the walk. Unreachable code and trivial phis always go.
    #[derive(Clone, Copy)]
    struct Rules: u8 {
        const VALUES = 1;
        const UNDEF = 1 << 1;
        const SELECT = 1 << 2;
    }
}

/// Folds constants, applies identities, numbers values, and does the work of the three `opt_` passes beside it.
pub fn simplify(shader: &mut Shader) -> PassResult {
    simplify_with_findings(shader).map(|findings| findings.changed)
}

/// Cleans up after a pass that gave an optimised shader the instructions from the id `first_new` on, and no new constant
/// operands. It looks only at those, and at the users of what changes.
pub(crate) fn simplify_new(shader: &mut Shader, first_new: usize) -> PassResult {
    run_from(Contract::new("simplify"), shader, Rules::all(), first_new).map(|findings| findings.changed)
}

/// Removes branches on constants, unreachable code, loops that run once, and trivial phis.
pub fn opt_dead_cf(shader: &mut Shader) -> PassResult {
    run(Contract::new("opt_dead_cf"), shader, Rules::empty()).map(|findings| findings.changed)
}

/// Folds the selects, vectors and phis of undefined values, and drops the undefined lanes of stores.
pub fn opt_undef(shader: &mut Shader) -> PassResult {
    run(Contract::new("opt_undef"), shader, Rules::UNDEF).map(|findings| findings.changed)
}

/// Flattens each small `if` whose arms are safe to run always into selects.
pub fn opt_peephole_select(shader: &mut Shader) -> PassResult {
    run(Contract::new("opt_peephole_select"), shader, Rules::SELECT).map(|findings| findings.changed)
}

/// What a walk found.
#[derive(Default)]
pub(super) struct Findings {
    pub changed: bool,
    /// Whether another walk would find more.
    pub unfinished: bool,
    /// Whether a loop remains.
    pub has_loops: bool,
    /// Whether a local may remain.
    pub has_locals: bool,
}

pub(super) fn simplify_with_findings(shader: &mut Shader) -> Result<Findings, PassError> {
    run(Contract::new("simplify"), shader, Rules::all())
}

fn run(contract: Contract, shader: &mut Shader, rules: Rules) -> Result<Findings, PassError> {
    run_from(contract, shader, rules, 0)
}

fn run_from(contract: Contract, shader: &mut Shader, rules: Rules, first_new: usize) -> Result<Findings, PassError> {
    let mut findings = Findings::default();
    contract.run(shader, |shader| {
        let all_exact = !shader.properties.contains(Properties::EXACTNESS_PROPAGATED);
        for function in &mut shader.functions {
            let fresh = Vec::with_capacity(function.body.len() + 32);
            let old = std::mem::replace(&mut function.body, fresh);
            let visited = old.len().min(2 * function.id_bound().saturating_sub(first_new));
            let mut walk = Walk {
                forward: SideTable::from_fn(function.id_bound(), |unchanged| unchanged),
                taken: function.value_table(false),
                assumed: function.value_table(None),
                build: Numbering::new(function, visited),
                types: &shader.types,
                variables: &shader.variables,
                rules,
                all_exact,
                first_new,
                rest: &old,
                open: OpenConstructs::default(),
                unwrapped_loops: Vec::new(),
                findings: &mut findings,
            };
            walk.run();
            findings.changed |= function.body != old;
        }
        Ok(findings.changed)
    })?;
    Ok(findings)
}

enum OpenIf {
    Kept(KeptIf),
    /// Its markers are gone, and the arm being visited is a part of the enclosing region.
    Dissolved,
}

#[derive(Clone, Copy)]
struct KeptIf {
    /// Where its `if` is in the new body.
    start: usize,
    /// Where its `else` is, once that has been visited.
    middle: Option<usize>,
    /// The start of each arm's scope.
    scope: usize,
}

struct OpenLoop {
    marker: Value,
    /// Where the marker is in the new body.
    start: usize,
    /// The starts of the scopes of the whole loop, and of its body after the first phis.
    scope: usize,
    body_scope: usize,
    /// The first phis that stay.
    phis: SmallVec<[Value; 4]>,
    breaks: u32,
    has_continue: bool,
}

struct Walk<'a> {
    build: Numbering<'a>,
    types: &'a Types,
    variables: &'a Variables,
    rules: Rules,
    all_exact: bool,
    /// An instruction with a lower id is as simple as it gets, for as long as its operands stay.
    first_new: usize,
    /// The instructions yet to be visited.
    rest: &'a [Value],
    /// What each value of the old body has become.
    forward: SideTable<Value, Value>,
    /// For each edge, whether control can still take it.
    taken: SideTable<Value, bool>,
    /// The outcome of the condition of each open `if`, in the arm that is being visited.
    assumed: SideTable<Value, Option<bool>>,
    open: OpenConstructs<OpenIf, OpenLoop>,
    /// The `loop` markers in the new body that turned out not to be needed.
    unwrapped_loops: Vec<usize>,
    findings: &'a mut Findings,
}

impl<'a> Walk<'a> {
    fn run(&mut self) {
        while let Some(&value) = self.rest.split_off_first() {
            let function = &mut *self.build.function;
            let op = function.op(value);
            let mut is_new = value.index() >= self.first_new;
            if !matches!(op, Op::Phi) {
                let forward = self.forward.values();
                for operand in function.operands_mut(value) {
                    let forwarded = forward[operand.index()];
                    is_new = is_new || forwarded != *operand || forwarded.index() >= self.first_new;
                    *operand = forwarded;
                }
            }
            match op {
                Op::If => self.start_if(value),
                Op::Else => self.start_else(value),
                Op::EndIf => self.end_if(value),
                Op::Loop => self.start_loop(value),
                Op::Continuing => self.start_step(value),
                Op::EndLoop => self.end_loop(value),
                Op::Break | Op::Continue | Op::Return => self.jump(value, op),
                Op::Phi => self.forward[value] = self.phi(value),
                _ if is_new => self.forward[value] = self.instruction(value, op),
                _ => _ = self.build.keep(value),
            }
        }
        self.function().set_current_precision(None);
        self.remove_unwrapped_loops();
    }

    /// Removing each marker at once would move the whole of its loop, which is quadratic for nested loops.
    fn remove_unwrapped_loops(&mut self) {
        if self.unwrapped_loops.is_empty() {
            return;
        }
        self.unwrapped_loops.sort_unstable();
        let mut markers = self.unwrapped_loops.iter().copied().peekable();
        let mut position = 0;
        self.build.function.body.retain(|_| {
            let is_marker = markers.next_if_eq(&position).is_some();
            position += 1;
            !is_marker
        });
    }

    fn function(&mut self) -> &mut Function {
        self.build.function
    }

    /// What is built from here on stands in this instruction's place.
    #[inline]
    fn take_marks_of(&mut self, value: Value) {
        let function = &mut *self.build.function;
        self.build.exact = self.all_exact || function.is_exact(value);
        function.set_current_precision(function.precision(value));
    }

    #[inline(always)]
    fn instruction(&mut self, value: Value, op: Op) -> Value {
        self.take_marks_of(value);
        if let Some((position, mask)) = op.stored_operand() {
            return self.store(value, position, mask);
        }
        let function = &*self.build.function;
        let ty = function.ty(value);
        let (mut copy, count) = function.few_operands(value);
        let operands = &mut copy[..count];
        let folds_undef = || {
            matches!(op, Op::Vector | Op::Swizzle(_) | Op::Alu(Alu::Select))
                && operands.iter().any(|&operand| matches!(function.op(operand), Op::Undef))
        };
        if !(self.rules.contains(Rules::VALUES) || self.rules.contains(Rules::UNDEF) && folds_undef()) {
            return self.build.keep(value);
        }
        let simpler = match op {
            Op::Alu(Alu::Select) if let Some(holds) = self.outcome_of(operands[0]) => {
                Some(operands[if holds { 1 } else { 2 }])
            }
            Op::Alu(alu) => {
                let simpler = self.build.simplify_alu(alu, ty, operands);
                self.function().set_few_operands(value, copy);
                simpler
            }
            Op::Swizzle(pattern) => self.build.simplify_swizzle(operands[0], &pattern[..ty.lanes.into()]),
            Op::Vector => self.build.simplify_vector(ty, operands),
            Op::DerefArray(_) => {
                self.clamp_index(value);
                None
            }
            Op::DerefCast(cast) => Some(operands[0]).filter(|&held| function.op(held).deref_type() == Some(cast)),
            Op::Load if function.deref_mode(operands[0]) == Some(Mode::Constant) => self.load_constant(value),
            Op::Derivative(..) if function.constant(operands[0]).is_some() => Some(self.function().integer_of(ty, 0)),
            Op::DerefLocal(..) => {
                self.findings.has_locals = true;
                None
            }
            _ if !function.is_pure(value) => return self.build.keep(value),
            _ => None,
        };
        let Some(simpler) = simpler else { return self.build.number(value) };
        self.function().pass_name_on(value, simpler);
        simpler
    }

    /// Brings a constant index into range, as unrolling can leave it outside, so that no later pass meets one.
    fn clamp_index(&mut self, step: Value) {
        let function = &mut *self.build.function;
        let index = function.operand(step, 1);
        let is_undefined = matches!(function.op(index), Op::Undef);
        let known = function.constant_index(index);
        if !is_undefined && known.is_none() {
            return;
        }
        let array = function.deref_type(function.operand(step, 0));
        let Some((_, Some(length))) = self.types.element(array) else { return };
        let clamped = match known {
            Some(index) if index < length => return,
            Some(index) if index.cast_signed() >= 0 => length.saturating_sub(1),
            _ => 0,
        };
        function.operands_mut(step)[1] = function.uint(clamped);
    }

    #[inline(never)]
    fn load_constant(&mut self, load: Value) -> Option<Value> {
        let function = &mut *self.build.function;
        let deref = function.operand(load, 0);
        let ty = function.ty(load);
        let scalars = self.variables[function.deref_variable(deref)?].initializer.as_deref()?;
        let scalars = scalars.get(function.deref_offset(self.types, deref)? as usize..)?.get(..ty.lanes.into())?;
        Some(function.intern(Constant::from_fn(ty, |lane| scalars[lane])))
    }

    #[inline(never)]
    fn store(&mut self, store: Value, position: usize, mut mask: u8) -> Value {
        let function = &mut *self.build.function;
        if self.rules.contains(Rules::UNDEF) {
            let stored = function.operand(store, position);
            for lane in 0..function.ty(stored).lanes {
                let (source, _) = function.lane_source(stored, lane);
                if matches!(function.op(source), Op::Undef) {
                    mask &= !(1 << lane);
                }
            }
            let narrower = function.op(store).with_write_mask(mask);
            self.findings.changed |= narrower != function.op(store);
            function.set_op(store, narrower);
        }
        if mask == 0 { store } else { self.build.keep(store) }
    }

    /// Skips to the marker that ends the current region.
    fn skip_region(&mut self) {
        self.rest = &self.rest[self.build.function.rest_of_region(self.rest).len()..];
    }

    /// Skips that marker too.
    fn skip_region_and_marker(&mut self) {
        self.skip_region();
        self.rest = &self.rest[1..];
    }

    /// Takes the phis that come next, so that the caller visits them.
    fn take_phis(&mut self) -> &'a [Value] {
        let phis = self.build.function.leading_phis(self.rest);
        self.rest = &self.rest[phis.len()..];
        phis
    }

    /// Notes whether control reaches a marker, and so takes its edge.
    fn reach(&mut self, marker: Value) -> bool {
        self.taken[marker] = !self.build.function.ends_in_jump();
        self.taken[marker]
    }

    #[inline(never)]
    fn jump(&mut self, jump: Value, op: Op) {
        self.function().body.push(jump);
        self.taken[jump] = true;
        match op {
            Op::Break => self.open.current_loop().breaks += 1,
            Op::Continue => self.open.current_loop().has_continue = true,
            _ => {}
        }
        self.skip_region();
    }

    /// What a condition is known to be here, in all its lanes, since this is an arm of an `if` on the same.
    fn outcome_of(&self, condition: Value) -> Option<bool> {
        let function = &*self.build.function;
        let assumed = |value| self.assumed.get(value).copied().flatten();
        assumed(condition).or_else(|| match function.op(condition) {
            Op::Swizzle(_) => assumed(function.operand(condition, 0)),
            Op::Alu(Alu::Not) => assumed(function.operand(condition, 0)).map(|holds| !holds),
            _ => None,
        })
    }

    fn assume(&mut self, kept: KeptIf, outcome: Option<bool>) {
        let function = &*self.build.function;
        let condition = function.operand(function.body[kept.start], 0);
        if condition.index() >= self.assumed.bound() {
            self.assumed.grow(function.id_bound(), |_| None);
        }
        self.assumed[condition] = outcome;
    }

    #[inline(never)]
    fn start_if(&mut self, marker: Value) {
        let function = &*self.build.function;
        let condition = function.operand(marker, 0);
        let outcome = match function.op(condition) {
            Op::Undef => Some(false),
            Op::Const(_) => function.constant_index(condition).map(|bits| bits != 0),
            _ => self.outcome_of(condition),
        };
        let Some(takes_first_arm) = outcome else {
            let kept = KeptIf { start: function.body.len(), middle: None, scope: self.build.open_region() };
            self.function().body.push(marker);
            self.assume(kept, Some(true));
            return self.open.enter_if(OpenIf::Kept(kept));
        };
        self.open.enter_if(OpenIf::Dissolved);
        if !takes_first_arm {
            self.skip_region_and_marker();
        }
    }

    #[inline(never)]
    fn start_else(&mut self, marker: Value) {
        let is_reached = self.reach(marker);
        let OpenIf::Kept(kept) = self.open.leave_if() else {
            self.skip_region_and_marker();
            return self.after_dissolved();
        };
        self.build.close_region(kept.scope);
        self.assume(kept, is_reached.then_some(false));
        let middle = Some(self.function().body.len());
        self.function().body.push(marker);
        if is_reached {
            self.open.enter_if(OpenIf::Kept(KeptIf { middle, ..kept }));
        } else {
            self.hoist_second_arm();
        }
    }

    /// After a first arm that jumps, the second is simply what follows.
    fn hoist_second_arm(&mut self) {
        let function = &mut *self.build.function;
        match self.rest.split_first() {
            Some((&end, rest)) if matches!(function.op(end), Op::EndIf) => {
                function.body.push(end);
                self.taken[end] = true;
                self.rest = rest;
            }
            _ => {
                function.emit_void(Op::EndIf, &[]);
                self.open.enter_if(OpenIf::Dissolved);
            }
        }
    }

    /// A jump at the end of a dissolved arm now ends the enclosing region.
    fn after_dissolved(&mut self) {
        if self.build.function.ends_in_jump() {
            self.skip_region();
        }
    }

    #[inline(never)]
    fn end_if(&mut self, marker: Value) {
        self.reach(marker);
        let OpenIf::Kept(kept) = self.open.leave_if() else { return self.after_dissolved() };
        self.build.close_region(kept.scope);
        self.assume(kept, None);
        let middle = kept.middle.expect("an `else` before the `end_if`");
        if self.rules.contains(Rules::SELECT) && self.can_flatten(kept.start, middle) {
            self.flatten(kept.start, middle, marker);
        } else {
            self.function().body.push(marker);
        }
    }

    fn can_flatten(&self, start: usize, middle: usize) -> bool {
        let function = &*self.build.function;
        let first_arm = &function.body[start + 1..middle];
        let second_arm = &function.body[middle + 1..];
        first_arm.len() + second_arm.len() <= MAX_SPECULATED
            && first_arm.iter().chain(second_arm).all(|&value| is_safe_anywhere(function, value))
            && function.leading_phis(self.rest).iter().all(|&phi| function.deref_mode(phi).is_none())
    }

    /// Runs both arms of the `if` that has just ended, and turns its phis into selects.
    fn flatten(&mut self, start: usize, middle: usize, second_edge: Value) {
        let function = &mut *self.build.function;
        let condition = function.operand(function.body[start], 0);
        let first_edge = function.body[middle];
        let first_arm = &function.body[start + 1..middle];
        let second_arm = &function.body[middle + 1..];
        // The arms may compute the same values, which only another walk can merge.
        self.findings.unfinished |= first_arm.iter().any(|&a| second_arm.iter().any(|&b| are_alike(function, a, b)));
        let arms: Operands = first_arm.iter().chain(second_arm).copied().collect();
        function.body.truncate(start);
        for value in arms {
            self.build.keep(value);
        }
        for &phi in self.take_phis() {
            let function = &mut *self.build.function;
            self.build.exact = self.all_exact;
            function.set_current_precision(function.precision(phi));
            let ty = function.ty(phi);
            let [yes, no] = [first_edge, second_edge]
                .map(|edge| self.forward[function.phi_source(phi, edge).expect("a source for each arm")]);
            let conditions = self.build.swizzle(condition, &[0; 4][..ty.lanes.into()]);
            self.forward[phi] = self.build.alu(Alu::Select, ty, &[conditions, yes, no]);
        }
    }

    #[inline(never)]
    fn start_loop(&mut self, marker: Value) {
        let start = self.function().body.len();
        let scope = self.build.open_region();
        self.function().body.push(marker);
        let mut phis = SmallVec::new();
        for &phi in self.take_phis() {
            let function = &mut *self.build.function;
            let on_entry = self.forward[function.phi_source(phi, marker).expect("a source for the entry")];
            let back = back_source(function, phi, marker);
            function.set_phi_sources(phi, [(marker, on_entry), back]);
            if is_loop_invariant(function, phi) {
                self.forward[phi] = on_entry;
            } else {
                phis.push(self.build.keep(phi));
            }
        }
        let body_scope = self.build.open_region();
        self.open.enter_loop(OpenLoop { marker, start, scope, body_scope, phis, breaks: 0, has_continue: false });
    }

    #[inline(never)]
    fn start_step(&mut self, marker: Value) {
        let is_reached = self.reach(marker);
        let open = self.open.current_loop();
        let function = &mut *self.build.function;
        let repeats = is_reached || open.has_continue;
        let ends_in_break = function.body.last().is_some_and(|&last| matches!(function.op(last), Op::Break));
        if !repeats && ends_in_break && open.breaks == 1 && open.phis.is_empty() {
            return self.unwrap_loop();
        }
        function.body.push(marker);
        if !repeats {
            for &phi in &open.phis {
                let (back_edge, _) = back_source(function, phi, open.marker);
                let undef = function.undef(function.ty(phi));
                function.set_phi_source(phi, back_edge, undef);
            }
        }
        self.build.close_region(open.body_scope);
        if !repeats {
            self.skip_region();
        }
    }

    /// Leaves only the body of a loop that has just ended in its only `break`.
    fn unwrap_loop(&mut self) {
        self.function().body.pop();
        self.unwrapped_loops.push(self.open.leave_loop().start);
        self.skip_region_and_marker();
    }

    #[inline(never)]
    fn end_loop(&mut self, marker: Value) {
        let open = self.open.leave_loop();
        let function = &mut *self.build.function;
        for phi in open.phis {
            let (back_edge, source) = back_source(function, phi, open.marker);
            // The source is newer than the table if `start_step` made it undefined.
            if let Some(&forwarded) = self.forward.get(source) {
                function.set_phi_source(phi, back_edge, forwarded);
            }
            self.findings.unfinished |= is_loop_invariant(function, phi);
        }
        function.body.push(marker);
        self.build.close_region(open.scope);
        self.findings.has_loops = true;
    }

    /// The commonest phi joins two edges that are taken, with different values that are defined. It changes in place.
    #[inline]
    fn phi_of_two(&mut self, phi: Value) -> Option<Value> {
        let function = &mut *self.build.function;
        let mut sources = function.phi_sources(phi);
        let ((first_edge, first), (second_edge, second), None) = (sources.next()?, sources.next()?, sources.next())
        else {
            return None;
        };
        drop(sources);
        let values = [self.forward[first], self.forward[second]];
        let is_open = self.taken[first_edge] && self.taken[second_edge] && values[0] != values[1];
        if !is_open || values.iter().any(|&value| matches!(function.op(value), Op::Undef)) {
            return None;
        }
        function.set_nth_phi_source(phi, 0, values[0]);
        function.set_nth_phi_source(phi, 1, values[1]);
        Some(if self.rules.contains(Rules::VALUES) { self.build.number(phi) } else { self.build.keep(phi) })
    }

    /// Visits any phi but a loop's first.
    #[inline(never)]
    fn phi(&mut self, phi: Value) -> Value {
        if let Some(merged) = self.phi_of_two(phi) {
            return merged;
        }
        let function = &*self.build.function;
        let mut sources = PhiSources::new();
        for (edge, source) in function.phi_sources(phi) {
            if self.taken[edge] {
                sources.push((edge, self.forward[source]));
            }
        }
        let is_ignored = |value| self.rules.contains(Rules::UNDEF) && matches!(function.op(value), Op::Undef);
        let mut values = sources.iter().map(|&(_, value)| value).filter(|&value| !is_ignored(value));
        match values.next() {
            None => self.build.function.undef(self.build.function.ty(phi)),
            Some(only) if self.build.is_visible(only) && values.all(|value| value == only) => only,
            Some(_) => {
                self.function().set_phi_sources(phi, sources.iter().copied());
                if self.rules.contains(Rules::VALUES) { self.build.number(phi) } else { self.build.keep(phi) }
            }
        }
    }
}

/// The source that one of a loop's first phis has on the back edge.
fn back_source(function: &Function, phi: Value, loop_marker: Value) -> PhiSource {
    function.phi_sources(phi).find(|&(edge, _)| edge != loop_marker).expect("a source for the back edge")
}

/// Whether one of a loop's first phis keeps its value on entry, which must be its first source.
fn is_loop_invariant(function: &Function, phi: Value) -> bool {
    let mut values = function.phi_sources(phi).map(|(_, value)| value);
    let on_entry = values.next();
    values.all(|next| next == phi || Some(next) == on_entry || matches!(function.op(next), Op::Undef))
}

/// Whether an instruction is cheap and harmless to run when its branch is not taken.
fn is_safe_anywhere(function: &Function, value: Value) -> bool {
    match function.op(value) {
        Op::Alu(alu) => !alu.may_trap(),
        Op::Swizzle(_) | Op::Vector | Op::DerefVar(..) | Op::DerefField(..) | Op::DerefArray(_) => true,
        // The branch may be what keeps a dynamic index in range.
        Op::Load => {
            let deref = function.operand(value, 0);
            function.is_pure(value) && function.is_direct(deref) && function.deref_variable(deref).is_some()
        }
        _ => false,
    }
}

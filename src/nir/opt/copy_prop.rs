//! Forwards values through the memory that cannot become SSA: indexed locals, buffers, shared memory and outputs.

use crate::nir::{
    Access, Contract, Function, Mode, Modes, Op, PassResult, Properties, Rewrite, Shader, Types, Value, Variables,
};

/// How many places are remembered, which bounds the cost of each access.
const REMEMBERED: usize = 32;

/// Replaces each load whose lanes are known from earlier loads and stores of the same place.
pub fn opt_copy_prop_vars(shader: &mut Shader) -> PassResult {
    Contract::new("opt_copy_prop_vars").needs(Properties::NO_COPIES).run(shader, |shader| {
        let (types, variables, mut changed) = (&shader.types, &shader.variables, false);
        for function in &mut shader.functions {
            if function.body().iter().any(|&value| matches!(function.op(value), Op::Load) && !function.is_pure(value)) {
                let loop_writes = loop_writes(function).into_iter();
                let mut walk = Walk { types, variables, known: Vec::new(), saved: Vec::new(), loop_writes };
                changed |= function.rewrite(|function, value| walk.visit(function, value));
            }
        }
        Ok(changed)
    })
}

/// The modes whose contents may differ after an instruction.
fn writes(function: &Function, value: Value) -> Modes {
    match function.op(value) {
        Op::Store(_) | Op::Atomic(_) => {
            function.deref_mode(function.operand(value, 0)).map_or(Modes::all(), Modes::from)
        }
        Op::Call(_) | Op::CallSubroutine(_) => Modes::all(),
        Op::EmitVertex(_) | Op::StoreOutput(..) => Modes::OUTPUT,
        Op::Discard | Op::EndPrimitive(_) | Op::StoreRegister(..) => Modes::empty(),
        // An image or a counter may be a view of a buffer, and a barrier lets others' writes in.
        op if op.has_effects() => Modes::OUTPUT | Modes::SSBO | Modes::SHARED,
        _ => Modes::empty(),
    }
}

/// What each loop writes, in order.
fn loop_writes(function: &Function) -> Vec<Modes> {
    let (mut all, mut open) = (Vec::new(), Vec::new());
    for &value in function.body() {
        let written = match function.op(value) {
            Op::Loop => {
                open.push(all.len());
                all.push(Modes::empty());
                continue;
            }
            Op::EndLoop => open.pop().map_or(Modes::empty(), |inner| all[inner]),
            _ => writes(function, value),
        };
        open.last().into_iter().for_each(|&innermost| all[innermost] |= written);
    }
    all
}

/// A place, and the value that holds each of its lanes.
#[derive(Clone, Copy, PartialEq)]
struct Known {
    deref: Value,
    lanes: [Option<Value>; 4],
}

#[derive(PartialEq)]
enum Alias {
    Never,
    Maybe,
    Always,
}

struct Walk<'a> {
    types: &'a Types,
    variables: &'a Variables,
    known: Vec<Known>,
    /// For each open construct, what was known on entry; for an `if` in its second arm, also what survived the first.
    saved: Vec<Vec<Known>>,
    loop_writes: std::vec::IntoIter<Modes>,
}

impl Walk<'_> {
    fn visit(&mut self, function: &mut Function, value: Value) -> Rewrite {
        match function.op(value) {
            Op::Load if !function.is_pure(value) => return self.load(function, value),
            Op::Store(mask) => {
                let deref = function.operand(value, 0);
                let before = self.take(function, deref);
                let mut known = std::mem::take(&mut self.known);
                known.retain(|other| self.alias(function, other.deref, deref) == Alias::Never);
                self.known = known;
                let stored =
                    |lane: usize| if mask >> lane & 1 != 0 { Some(function.operand(value, 1)) } else { before[lane] };
                self.remember(function, Known { deref, lanes: std::array::from_fn(stored) });
            }
            Op::If => self.saved.push(self.known.clone()),
            Op::Else => {
                let entry = self.saved.pop().unwrap_or_default();
                self.saved.push(entry.iter().copied().filter(|known| self.known.contains(known)).collect());
                self.known = entry;
            }
            Op::EndIf => {
                let survivors = self.saved.pop().unwrap_or_default();
                self.known.retain(|known| survivors.contains(known));
            }
            Op::Loop => {
                let written = self.loop_writes.next().unwrap_or(Modes::all());
                self.forget(function, written);
                self.saved.push(self.known.clone());
            }
            Op::Continuing => self.known = self.saved.last().cloned().unwrap_or_default(),
            Op::EndLoop => self.known = self.saved.pop().unwrap_or_default(),
            op if op.has_effects() => self.forget(function, writes(function, value)),
            _ => {}
        }
        Rewrite::Keep
    }

    fn load(&mut self, function: &mut Function, load: Value) -> Rewrite {
        let (deref, count) = (function.operand(load, 0), function.ty(load).lanes);
        let same = self.known.iter().find(|known| self.alias(function, known.deref, deref) == Alias::Always);
        match same.map(|known| known.lanes).filter(|lanes| !lanes[..count.into()].contains(&None)) {
            Some(lanes @ [Some(first), ..]) if lanes[..count.into()].iter().all(|&lane| lane == Some(first)) => {
                Rewrite::Replace(first)
            }
            Some(lanes) => Rewrite::Replace(
                function.vector_from(count, |it, lane| it.lane(lanes[usize::from(lane)].unwrap_or(load), lane)),
            ),
            None => {
                self.take(function, deref);
                self.remember(function, Known { deref, lanes: [Some(load); 4] });
                Rewrite::Keep
            }
        }
    }

    /// Forgets a place, and gives what was known of it.
    fn take(&mut self, function: &Function, deref: Value) -> [Option<Value>; 4] {
        let position = self.known.iter().position(|known| self.alias(function, known.deref, deref) == Alias::Always);
        position.map_or([None; 4], |position| self.known.remove(position).lanes)
    }

    fn remember(&mut self, function: &Function, known: Known) {
        if !self.access(function, known.deref).intersects(Access::VOLATILE | Access::COHERENT) {
            if self.known.len() == REMEMBERED {
                self.known.remove(0);
            }
            self.known.push(known);
        }
    }

    fn forget(&mut self, function: &Function, modes: Modes) {
        self.known.retain(|known| function.deref_mode(known.deref).is_some_and(|mode| !modes.has(mode)));
    }

    /// The memory qualifiers along a deref's chain.
    fn access(&self, function: &Function, deref: Value) -> Access {
        let of_step = |step| match function.op(step) {
            Op::DerefVar(id, _) => self.variables[id].qualifiers.access,
            Op::DerefField(index, _) => {
                let parent = self.types.as_struct(function.deref_type(function.operand(step, 0)));
                parent.map_or(Access::empty(), |parent| parent.fields[index as usize].qualifiers.access)
            }
            // Behind a cast may be anything.
            Op::DerefCast(_) => Access::VOLATILE,
            _ => Access::empty(),
        };
        std::iter::successors(Some(deref), |&step| function.deref_parent(step)).map(of_step).collect()
    }

    fn alias(&self, function: &Function, a: Value, b: Value) -> Alias {
        if a == b || function.ty(a) != function.ty(b) {
            return if a == b { Alias::Always } else { Alias::Never };
        }
        let (first, second) = (function.deref_path(a), function.deref_path(b));
        let mut answer = if first.len() == second.len() { Alias::Always } else { Alias::Maybe };
        // Two bindings may be of one buffer, so only a difference inside one block tells storage apart.
        let mut may_share = function.deref_mode(a) == Some(Mode::Ssbo)
            && ![a, b].iter().all(|&deref| self.access(function, deref).contains(Access::RESTRICT));
        for (&x, &y) in first.iter().zip(&second) {
            let differ = match (function.op(x), function.op(y)) {
                (Op::DerefCast(_), _) | (_, Op::DerefCast(_)) => return Alias::Maybe,
                (Op::DerefArray(_), _) if function.operand(x, 1) == function.operand(y, 1) => false,
                (Op::DerefArray(_), _) if function.is_dynamic_step(x) || function.is_dynamic_step(y) => {
                    answer = Alias::Maybe;
                    may_share
                }
                (Op::DerefArray(_), _) => true,
                (own, other) => {
                    may_share &= !matches!(own, Op::DerefField(..));
                    own != other
                }
            };
            if differ {
                return if may_share { Alias::Maybe } else { Alias::Never };
            }
        }
        answer
    }
}

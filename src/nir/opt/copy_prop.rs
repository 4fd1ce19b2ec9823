//! Forwards values through the memory that cannot become SSA: indexed locals, buffers, shared memory and outputs.
//!
//! # The idea
//!
//! A forward walk remembers, for a few derefs, the value that each lane was last stored with or loaded as. A load whose
//! lanes are all known is replaced by those values.
//!
//! ```text
//! %0 = deref_array %a, %i              %0 = deref_array %a, %i
//! store(1) %0, %x                      store(1) %0, %x
//! %1: f32 = load %0             =>
//! %2 = deref_array %a, %j              %2 = deref_array %a, %j
//! store(1) %2, %1                      store(1) %2, %x
//! %3: f32 = load %0                    %3: f32 = load %0
//! ```
//!
//! The second load stays, because `%j` may equal `%i`.
//!
//! # Why it is sound
//!
//! - A store forgets every deref that may alias its own. Two storage blocks may be one buffer unless both are
//!   `restrict`.
//! - Any other effect forgets all the modes that it may write. A barrier lets in the writes of other invocations.
//! - `volatile` and `coherent` memory is never remembered.
//! - After an `if`, only what was known before it and survived both arms is known. So each value is still visible.
//! - A loop forgets at its start the modes that it writes anywhere, since its body may have run already.

use super::alias::{Alias, Memory};
use crate::nir::{
    Contract, Function, Modes, Op, OpenConstructs, Operands, PassResult, Properties, Rewrite, Shader, Value,
};

/// How many derefs are remembered, which bounds the cost of each access.
const REMEMBERED: usize = 32;

/// Replaces each load whose lanes are known from earlier loads and stores of the same place.
pub fn opt_copy_prop_vars(shader: &mut Shader) -> PassResult {
    Contract::new("opt_copy_prop_vars").needs(Properties::NO_COPIES).run(shader, |shader| {
        let mut changed = false;
        for function in &mut shader.functions {
            if function.body().iter().any(|&value| matches!(function.op(value), Op::Load) && !function.is_pure(value)) {
                let mut walk = Walk {
                    memory: Memory { types: &shader.types, variables: &shader.variables },
                    known: Vec::new(),
                    open: OpenConstructs::default(),
                    loop_writes: loop_writes(function).into_iter(),
                };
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
    let mut all = Vec::new();
    // Each open loop's position in `all`.
    let mut open = OpenConstructs::<(), usize>::default();
    for &value in function.body() {
        let written = match function.op(value) {
            Op::Loop => {
                open.enter_loop(all.len());
                all.push(Modes::empty());
                continue;
            }
            Op::EndLoop => all[open.leave_loop()],
            _ => writes(function, value),
        };
        if let Some(&mut innermost) = open.innermost_loop() {
            all[innermost] |= written;
        }
    }
    all
}

/// A deref, and the value that holds each of its lanes.
#[derive(Clone, Copy, PartialEq)]
struct Known {
    deref: Value,
    lanes: [Option<Value>; 4],
}

struct Walk<'a> {
    memory: Memory<'a>,
    known: Vec<Known>,
    /// For each open construct, what was known on entry. In an `if`'s second arm, only as much as survived the first.
    open: OpenConstructs<Vec<Known>, Vec<Known>>,
    /// What each loop that is yet to start writes.
    loop_writes: std::vec::IntoIter<Modes>,
}

impl Walk<'_> {
    fn visit(&mut self, function: &mut Function, value: Value) -> Rewrite {
        match function.op(value) {
            Op::Load if !function.is_pure(value) => return self.load(function, value),
            Op::Store(mask) => self.store(function, value, mask),
            Op::If => self.open.enter_if(self.known.clone()),
            Op::Else => {
                let saved = self.open.current_if();
                let after_first_arm = std::mem::replace(&mut self.known, saved.clone());
                saved.retain(|known| after_first_arm.contains(known));
            }
            Op::EndIf => {
                let survivors = self.open.leave_if();
                self.known.retain(|known| survivors.contains(known));
            }
            Op::Loop => {
                let written = self.loop_writes.next().expect("an entry for each loop");
                self.forget(function, written);
                self.open.enter_loop(self.known.clone());
            }
            Op::Continuing => self.known.clone_from(self.open.current_loop()),
            Op::EndLoop => self.known = self.open.leave_loop(),
            op if op.has_effects() => self.forget(function, writes(function, value)),
            _ => {}
        }
        Rewrite::Keep
    }

    fn store(&mut self, function: &Function, store: Value, mask: u8) {
        let deref = function.operand(store, 0);
        let mut lanes = self.take(function, deref);
        for (lane, holder) in lanes.iter_mut().enumerate() {
            if mask >> lane & 1 != 0 {
                *holder = Some(function.operand(store, 1));
            }
        }
        let mut known = std::mem::take(&mut self.known);
        known.retain(|other| self.memory.alias(function, other.deref, deref) == Alias::Never);
        self.known = known;
        self.remember(function, Known { deref, lanes });
    }

    fn load(&mut self, function: &mut Function, load: Value) -> Rewrite {
        let deref = function.operand(load, 0);
        let lanes = function.ty(load).lanes;
        let holders = self.holders(function, deref, lanes);
        match holders {
            Some(holders) if holders.iter().all(|&holder| holder == holders[0]) => Rewrite::Replace(holders[0]),
            Some(holders) => Rewrite::Replace(
                function.vector_from(lanes, |function, lane| function.lane(holders[usize::from(lane)], lane)),
            ),
            None => {
                self.remember(function, Known { deref, lanes: [Some(load); 4] });
                Rewrite::Keep
            }
        }
    }

    fn find(&self, function: &Function, deref: Value) -> Option<usize> {
        self.known.iter().position(|known| self.memory.alias(function, known.deref, deref) == Alias::Always)
    }

    /// Gives the value that holds each lane of a deref. If only some are known, forgets them instead.
    fn holders(&mut self, function: &Function, deref: Value, lanes: u8) -> Option<Operands> {
        let position = self.find(function, deref)?;
        let holders: Option<Operands> = self.known[position].lanes[..lanes.into()].iter().copied().collect();
        if holders.is_none() {
            self.known.remove(position);
        }
        holders
    }

    /// Forgets a deref, and gives what was known of it.
    fn take(&mut self, function: &Function, deref: Value) -> [Option<Value>; 4] {
        self.find(function, deref).map_or([None; 4], |position| self.known.remove(position).lanes)
    }

    fn remember(&mut self, function: &Function, known: Known) {
        if self.memory.is_plain(function, known.deref) {
            if self.known.len() == REMEMBERED {
                self.known.remove(0);
            }
            self.known.push(known);
        }
    }

    fn forget(&mut self, function: &Function, modes: Modes) {
        self.known.retain(|known| function.deref_mode(known.deref).is_some_and(|mode| !modes.has(mode)));
    }
}

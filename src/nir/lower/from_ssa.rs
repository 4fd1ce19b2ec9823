//! Leaves SSA form: replaces phis by registers.
//!
//! # The idea
//!
//! Each phi gets a register. Each of its edges writes the register just before control leaves, and the phi becomes a
//! read of it. This loop swaps two values in each iteration:
//!
//! ```text
//!                                          store_register(1, id=0) 1.0, 0
//!                                          store_register(1, id=1) 2.0, 0
//! %0 = loop                                loop
//!   %a: f32 = phi %0: 1.0, %1: %b            %a: f32 = load_register(id=0) 0
//!   %b: f32 = phi %0: 2.0, %1: %a    =>      %b: f32 = load_register(id=1) 0
//!   ...                                      ...
//!                                            store_register(1, id=0) %b, 0
//!                                            store_register(1, id=1) %a, 0
//! %1 = end_loop                            end_loop
//! ```
//!
//! The example leaves out the registers that carry `%a` and `%b` from the body into the step; see [`detach_steps`].
//!
//! # Why it is sound
//!
//! The known traps are the *swap*, where one move of an edge overwrites the source of another, and the *lost copy*,
//! where a phi's old value is used after its register has been written again. Neither can happen here. A join reads all
//! its registers into values at once, every use is of such a value, and values never change. No edge needs to be split
//! either, since each marker or jump that is an edge has only one target.

use rustc_hash::{FxHashMap, FxHashSet};

use super::registers::first_free_register;
use crate::nir::{Contract, Function, Op, OpenConstructs, PassResult, Register, Rewrite, Shader, Value};

/// Replaces each phi, of a deref too, by a register that each edge writes and the join reads.
pub fn from_ssa(shader: &mut Shader) -> PassResult {
    Contract::new("from_ssa").run(shader, |shader| Ok(shader.each_function(|function, _| remove_phis(function))))
}

fn remove_phis(function: &mut Function) -> bool {
    detach_steps(function);
    let phis: Vec<Value> = function.phis().collect();
    let zero = function.uint(0);
    let first_register = first_free_register(function);
    let mut moves_by_edge: FxHashMap<Value, Vec<(Register, Value)>> = FxHashMap::default();
    for (number, &phi) in (0..).zip(&phis) {
        let register = Register { id: first_register.wrapping_add(number), length: 1 };
        for (edge, source) in function.phi_sources(phi) {
            moves_by_edge.entry(edge).or_default().push((register, source));
        }
        function.set_op(phi, Op::LoadRegister(register));
        function.set_operands(phi, &[zero]);
    }
    function.rewrite(|function, value| {
        for (register, source) in moves_by_edge.remove(&value).into_iter().flatten() {
            function.emit_void(Op::StoreRegister(function.ty(source).full_mask(), register), &[source, zero]);
        }
        Rewrite::Keep
    });
    !phis.is_empty()
}

struct OpenLoop<'a> {
    first_phis: &'a [Value],
    /// The edges into its step.
    edges: Vec<Value>,
}

/// The phis through which the open steps reach their loops' first phis.
#[derive(Default)]
struct StepPhis {
    by_first_phi: FxHashMap<Value, Value>,
    unused: FxHashSet<Value>,
}

impl StepPhis {
    fn redirect_operands(&mut self, function: &mut Function, user: Value) {
        for operand in function.operands_mut(user) {
            if let Some(&step_phi) = self.by_first_phi.get(operand) {
                *operand = step_phi;
            }
            self.unused.remove(operand);
        }
    }
}

/// Makes each loop's step reach the loop's first phis through phis of its own.
///
/// Only a phi is visible in both the body and the step, so this must precede turning one into anything else.
pub(super) fn detach_steps(function: &mut Function) {
    let old = std::mem::take(&mut function.body);
    let mut open = OpenConstructs::<(), OpenLoop<'_>>::default();
    let mut step_phis = StepPhis::default();
    // A step's own phis take their sources from the body, so the new ones apply only after those.
    let mut waiting = Vec::new();
    for (position, &value) in old.iter().enumerate() {
        let op = function.op(value);
        let is_reached = !function.ends_in_jump();
        if op != Op::Phi {
            step_phis.by_first_phi.extend(waiting.drain(..));
        }
        step_phis.redirect_operands(function, value);
        function.body.push(value);
        match op {
            Op::Loop => {
                let first_phis = function.leading_phis(&old[position + 1..]);
                open.enter_loop(OpenLoop { first_phis, edges: Vec::new() });
            }
            Op::Continue => open.current_loop().edges.push(value),
            Op::Continuing => {
                let OpenLoop { first_phis, edges } = open.current_loop();
                if is_reached {
                    edges.push(value);
                }
                for &first_phi in *first_phis {
                    let step_phi =
                        function.emit_phi(function.ty(first_phi), edges.iter().map(|&edge| (edge, first_phi)));
                    function.set_precision(step_phi, function.precision(first_phi));
                    waiting.push((first_phi, step_phi));
                    step_phis.unused.insert(step_phi);
                }
            }
            Op::EndLoop => {
                let first_phis = open.leave_loop().first_phis;
                // Their sources on the back edge are uses in the step.
                for &first_phi in first_phis {
                    step_phis.redirect_operands(function, first_phi);
                }
                for first_phi in first_phis {
                    step_phis.by_first_phi.remove(first_phi);
                }
            }
            _ => {}
        }
    }
    function.body.retain(|value| !step_phis.unused.contains(value));
}

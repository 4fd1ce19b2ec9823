//! Turns returns into breaks out of a loop that runs once, so that a function can be pasted into its caller.
//!
//! # The idea
//!
//! A `break` out of a loop around the whole body skips the rest of the function, just as a `return` does.
//!
//! ```text
//!                              loop
//! if %c                          if %c
//!   return                         break
//! else                  =>       else
//! end_if                         end_if
//! store(1) %x, 1.0               store(1) %x, 1.0
//!                                break
//!                              continuing
//!                              end_loop
//! ```
//!
//! In one of the function's own loops, a `break` leaves only that loop. So there a return first sets a local flag,
//! `returned`, and each loop that it leaves is followed by `if returned { break }`. Later, `unroll_loops` turns most of
//! these wrappers into plain ifs.
//!
//! # Why it is sound
//!
//! A function gives its result through a deref, so nothing after the wrapper uses a value from inside it. A loop that
//! gains a break gains an edge, on which the phis after it are undefined. Nothing reads them on that path, because the
//! test of the flag comes next and leaves too.

use crate::nir::{
    Barrier, Contract, Function, LocalId, Op, OpenConstructs, PassResult, PhiSources, Rewrite, Shader, Type, Value,
};

/// Leaves every function with no return.
pub fn lower_returns(shader: &mut Shader) -> PassResult {
    Contract::new("lower_returns").run(shader, |shader| Ok(shader.each_function(|function, _| lower_in(function))))
}

pub(super) fn lower_in(function: &mut Function) -> bool {
    let ends_in_return = function.body.last().is_some_and(|&last| matches!(function.op(last), Op::Return));
    if ends_in_return {
        function.body.pop();
    }
    if !function.has(|op| matches!(op, Op::Return)) {
        return ends_in_return;
    }
    let unwrapped = end_of_barriers(function);
    let mut lowering = Lowering::default();
    function.rewrite(|function, value| lowering.visit(function, value));
    lowering.pass_return_outwards(function);

    let inner = function.body.split_off(unwrapped);
    if let Some(returned) = lowering.returned {
        set_flag(function, returned, false);
    }
    function.emit_void(Op::Loop, &[]);
    function.body.extend(inner);
    for op in [Op::Break, Op::Continuing, Op::EndLoop] {
        function.emit_void(op, &[]);
    }
    true
}

/// How much of the body must stay outside the wrapper: GLSL allows some barriers only outside control flow.
fn end_of_barriers(function: &Function) -> usize {
    let mut end = 0;
    let mut depth = 0;
    for (position, &value) in function.body.iter().enumerate() {
        match function.op(value) {
            Op::Return => break,
            Op::If | Op::Loop => depth += 1,
            Op::EndIf | Op::EndLoop => depth -= 1,
            Op::Barrier(Barrier::Control | Barrier::EndInterlock) if depth == 0 => end = position + 1,
            _ => {}
        }
    }
    end
}

#[derive(Default)]
struct Lowering {
    /// Whether a return is on its way out through the function's own loops.
    returned: Option<LocalId>,
    /// For each open loop, the breaks that it has gained.
    open: OpenConstructs<(), Vec<Value>>,
    /// The same for the loop that has just ended, while its phis go by.
    gained_breaks: Vec<Value>,
}

impl Lowering {
    fn visit(&mut self, function: &mut Function, value: Value) -> Rewrite {
        if function.is_phi(value) {
            self.add_gained_edges(function, value);
            return Rewrite::Keep;
        }
        self.pass_return_outwards(function);
        match function.op(value) {
            Op::Loop => self.open.enter_loop(Vec::new()),
            Op::EndLoop => self.gained_breaks = self.open.leave_loop(),
            Op::Return => {
                function.set_op(value, Op::Break);
                if let Some(breaks) = self.open.innermost_loop() {
                    breaks.push(value);
                    let returned = *self.returned.get_or_insert_with(|| function.add_local("returned", Type::BOOL));
                    set_flag(function, returned, true);
                }
            }
            _ => {}
        }
        Rewrite::Keep
    }

    fn add_gained_edges(&self, function: &mut Function, phi: Value) {
        if self.gained_breaks.is_empty() {
            return;
        }
        let undef = function.undef(function.ty(phi));
        let mut sources: PhiSources = function.phi_sources(phi).collect();
        sources.extend(self.gained_breaks.iter().map(|&edge| (edge, undef)));
        function.set_phi_sources(phi, sources);
    }

    /// After a loop that a return has left, leaves the next one too.
    fn pass_return_outwards(&mut self, function: &mut Function) {
        if self.gained_breaks.is_empty() {
            return;
        }
        self.gained_breaks.clear();
        let flag = function.deref_local(self.returned.expect("a return made the flag"));
        let has_returned = function.load(flag);
        function.if_then(has_returned, |function| {
            let edge = function.emit_void(Op::Break, &[]);
            if let Some(breaks) = self.open.innermost_loop() {
                breaks.push(edge);
            }
        });
    }
}

fn set_flag(function: &mut Function, flag: LocalId, value: bool) {
    let deref = function.deref_local(flag);
    let value = function.bool(value);
    function.store(deref, value);
}

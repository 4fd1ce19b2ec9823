//! Turns returns into breaks out of a loop that runs once, so that a function can be pasted into its caller.

use crate::nir::function::Operands;
use crate::nir::{Contract, Function, LocalId, Op, PassResult, Rewrite, Shader, Type, Value};

/// Leaves every function with no return.
pub fn lower_returns(shader: &mut Shader) -> PassResult {
    Contract::new("lower_returns").run(shader, |shader| Ok(shader.each_function(|function, _| lower_in(function))))
}

pub(super) fn lower_in(function: &mut Function) -> bool {
    let had_last = function.body.last().is_some_and(|&last| matches!(function.op(last), Op::Return));
    if had_last {
        function.body.pop();
    }
    if !function.has(|op| matches!(op, Op::Return)) {
        return had_last;
    }
    let mut lowering = Lowering::default();
    function.rewrite(|function, value| lowering.visit(function, value));
    lowering.leave_outer_loop(function);
    let inner = std::mem::take(&mut function.body);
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

#[derive(Default)]
struct Lowering {
    /// Whether a return is on its way out through the function's own loops.
    returned: Option<LocalId>,
    /// For each open loop, the breaks that it has gained.
    loops: Vec<Vec<Value>>,
    /// The same for the loop that has just ended, while its phis go by.
    gained: Vec<Value>,
}

impl Lowering {
    fn visit(&mut self, function: &mut Function, value: Value) -> Rewrite {
        if matches!(function.op(value), Op::Phi) {
            let mut operands = Operands::from_slice(function.operands(value));
            operands.extend(self.gained.iter().flat_map(|&edge| [edge, function.undef(function.ty(value))]));
            function.set_operands(value, &operands);
            return Rewrite::Keep;
        }
        self.leave_outer_loop(function);
        match function.op(value) {
            Op::Loop => self.loops.push(Vec::new()),
            Op::EndLoop => self.gained = self.loops.pop().unwrap_or_default(),
            Op::Return => {
                function.set_op(value, Op::Break);
                if let Some(breaks) = self.loops.last_mut() {
                    breaks.push(value);
                    let returned = *self.returned.get_or_insert_with(|| function.add_local("returned", Type::BOOL));
                    set_flag(function, returned, true);
                }
            }
            _ => {}
        }
        Rewrite::Keep
    }

    /// After a loop that a return has left, leaves the next one too.
    fn leave_outer_loop(&mut self, function: &mut Function) {
        let Some(returned) = self.returned.filter(|_| !std::mem::take(&mut self.gained).is_empty()) else { return };
        let flag = function.deref_local(returned);
        let condition = function.load(flag);
        function.if_then(condition, |function| {
            let edge = function.emit_void(Op::Break, &[]);
            self.loops.last_mut().into_iter().for_each(|breaks| breaks.push(edge));
        });
    }
}

fn set_flag(function: &mut Function, flag: LocalId, value: bool) {
    let (deref, value) = (function.deref_local(flag), function.bool(value));
    function.store(deref, value);
}

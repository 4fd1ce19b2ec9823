//! Replaces a dynamic index by a binary tree of ifs, with a direct access at each leaf.

use std::ops::Range;

use crate::nir::opt::MAX_INSTRUCTIONS;
use crate::nir::{
    Alu, Contract, Function, Mode, Modes, Op, PassResult, Properties, Rewrite, Shader, Types, Value, Variable,
};

/// The most leaves for one access. Dimensions multiply.
const MAX_LEAVES: u32 = 1024;

/// Makes the accesses to variables of these modes direct, whatever instruction makes them.
///
/// An index that selects a vertex stays, and so does an access to an unsized array or to over 1,024 places.
pub fn lower_indirect_derefs(shader: &mut Shader, modes: Modes) -> PassResult {
    Contract::new("lower_indirect_derefs").needs(Properties::NO_COPIES).run(shader, |shader| {
        Ok(lower_indirect_where(shader, |_, variable| modes.has(variable.mode), modes.has(Mode::Local)))
    })
}

/// Does the same for the variables that `chosen` accepts, and perhaps the locals.
pub(crate) fn lower_indirect_where(
    shader: &mut Shader,
    chosen: impl Fn(&Types, &Variable) -> bool,
    locals: bool,
) -> bool {
    lower_steps(shader, |types, variable| match variable {
        Some(variable) => chosen(types, variable).then_some(usize::from(variable.per_vertex)..usize::MAX),
        None => locals.then_some(0..usize::MAX),
    })
}

/// Makes the choice of a block from an array direct, in blocks of these modes. Indices inside a block stay.
pub(crate) fn lower_indirect_blocks(shader: &mut Shader, modes: Modes) -> PassResult {
    Contract::new("lower_indirect_blocks").needs(Properties::NO_COPIES).run(shader, |shader| {
        Ok(lower_steps(shader, |types, variable| {
            let block = variable.filter(|variable| modes.has(variable.mode))?;
            let dimensions = std::iter::successors(types.as_array(block.ty), |&(element, _)| types.as_array(element));
            Some(0..dimensions.count())
        }))
    })
}

/// `chosen` is given a variable, or none for a local, and says which steps of its chains must be direct.
fn lower_steps(shader: &mut Shader, chosen: impl Fn(&Types, Option<&Variable>) -> Option<Range<usize>>) -> bool {
    let Shader { types, variables, functions, .. } = shader;
    let mut changed = false;
    for function in functions {
        if !function.body().iter().any(|&value| function.is_dynamic_step(value)) {
            continue;
        }
        changed |= function.rewrite(|function, access| {
            let op = function.op(access);
            let is_access = op.deref_type().is_none() && !matches!(op, Op::Phi | Op::Call(_));
            let Some(&deref) = function.operands(access).first().filter(|_| is_access) else { return Rewrite::Keep };
            let path = function.deref_path(deref);
            let range = match function.op(path[0]) {
                Op::DerefVar(id, _) => chosen(types, Some(&variables[id])),
                Op::DerefLocal(..) => chosen(types, None),
                _ => None,
            };
            let Some(range) = range else { return Rewrite::Keep };
            let Some(steps) = path.get(range.start + 1..) else { return Rewrite::Keep };
            let (steps, kept) = steps.split_at(range.len().min(steps.len()));
            let mut dynamic = steps.iter().filter(|&&step| function.is_dynamic_step(step)).peekable();
            if dynamic.peek().is_none() || function.id_bound() > MAX_INSTRUCTIONS {
                return Rewrite::Keep;
            }
            let tree = Tree { types, access, kept };
            match dynamic.try_fold(1u32, |leaves, &step| leaves.checked_mul(length(function, types, step)?)) {
                Some(1..=MAX_LEAVES) => Rewrite::Replace(tree.follow(function, path[range.start], steps)),
                _ => Rewrite::Keep,
            }
        });
    }
    changed
}

fn length(function: &Function, types: &Types, step: Value) -> Option<u32> {
    types.element(function.deref_type(function.operand(step, 0)))?.1
}

struct Tree<'a> {
    types: &'a Types,
    access: Value,
    /// The last steps of the access's chain, which stay as they are.
    kept: &'a [Value],
}

impl Tree<'_> {
    /// Makes the access at `steps` from `parent`.
    fn follow(&self, function: &mut Function, parent: Value, steps: &[Value]) -> Value {
        match steps.first() {
            None => {
                let deref = self.kept.iter().fold(parent, |parent, &step| function.follow_step(parent, step));
                let copy = function.emit_copy_of(self.access);
                function.operands_mut(copy)[0] = deref;
                copy
            }
            Some(&step) if function.is_dynamic_step(step) => {
                let length = length(function, self.types, step).expect("the leaves were counted");
                self.branch(function, parent, steps, 0..length)
            }
            Some(&step) => {
                let child = function.follow_step(parent, step);
                self.follow(function, child, &steps[1..])
            }
        }
    }

    /// Does the same where the first step's index is in `range`.
    fn branch(&self, function: &mut Function, parent: Value, steps: &[Value], range: Range<u32>) -> Value {
        if range.len() == 1 {
            let child = function.deref_element(self.types, parent, range.start);
            return self.follow(function, child, &steps[1..]);
        }
        let middle = range.start.midpoint(range.end);
        let operands = [function.operand(steps[0], 1), function.uint(middle)];
        let is_low = function.alu(Alu::ULt, &operands);
        function.if_else_for(self.access, is_low, |function, low| {
            self.branch(function, parent, steps, if low { range.start..middle } else { middle..range.end })
        })
    }
}

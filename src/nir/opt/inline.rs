//! Pastes every call into the entry point.
//!
//! The size of the result is known from the call graph, so a shader that would be too large is refused before any
//! copying. Expansion goes from the top down, and so copies each instruction of the result once.

use super::{MAX_INSTRUCTIONS, returns};
use crate::nir::function::Operands;
use crate::nir::{Contract, Function, LocalId, Op, PassError, PassResult, Properties, Shader, Value};

/// Leaves only the entry point, with no call and no return. Recursion counts as too large.
pub fn inline(shader: &mut Shader) -> PassResult {
    Contract::new("inline").sets(Properties::INLINED).run(shader, |shader| {
        let size = prepare(&mut shader.functions)?;
        if shader.functions.len() == 1 {
            return Ok(!shader.properties.contains(Properties::INLINED));
        }
        shader.functions = vec![expand(&shader.functions, size)];
        Ok(true)
    })
}

/// Lowers the returns of the functions that the entry point reaches, and gives the size that it will have.
fn prepare(functions: &mut [Function]) -> Result<usize, PassError> {
    const IN_PROGRESS: usize = MAX_INSTRUCTIONS + 1;
    let mut sizes: Vec<Option<usize>> = vec![None; functions.len()];
    let enter = |functions: &mut [Function], sizes: &mut [Option<usize>], index: usize| {
        returns::lower_in(&mut functions[index]);
        sizes[index] = Some(IN_PROGRESS);
        (index, 0, functions[index].id_bound() + functions[index].locals.len())
    };
    let mut stack = vec![enter(functions, &mut sizes, 0)];
    while let Some((index, position, size)) = stack.last_mut() {
        let function = &functions[*index];
        match function.body.get(*position).map(|&value| function.op(value)) {
            _ if *size > MAX_INSTRUCTIONS => {
                return Err(PassError::TooLarge { pass: "inline", limit: MAX_INSTRUCTIONS });
            }
            Some(Op::Call(callee)) => match sizes[callee.index()] {
                Some(callee) => (*position, *size) = (*position + 1, *size + callee),
                None => stack.push(enter(functions, &mut sizes, callee.index())),
            },
            Some(_) => *position += 1,
            None => {
                sizes[*index] = Some(*size);
                stack.pop();
            }
        }
    }
    Ok(sizes[0].unwrap_or_default())
}

/// One call that is being expanded.
struct Frame<'a> {
    source: &'a Function,
    rest: std::slice::Iter<'a, Value>,
    arguments: Operands,
    /// Where its part of [`Expansion::copies`] starts.
    first_copy: usize,
    first_local: u32,
    /// Its phis, whose operands may lie ahead.
    phis: Vec<Value>,
}

struct Expansion {
    result: Function,
    /// The copy of each value of each open frame.
    copies: Vec<Option<Value>>,
}

/// Copies an inlined entry point into a fresh arena if most of its own is dead, as every side table is that large.
pub(super) fn compact(shader: &mut Shader) {
    let live = shader.main().body.len();
    if shader.main().id_bound() > 2 * live + 64 {
        shader.functions[0] = expand(&shader.functions, live + 32);
    }
}

fn expand(functions: &[Function], size: usize) -> Function {
    let mut expansion = Expansion { result: Function::new("main"), copies: Vec::new() };
    expansion.result.reserve(size + size / 4);
    let mut stack = vec![expansion.enter(&functions[0], Operands::new())];
    while let Some(frame) = stack.last_mut() {
        let Some(&value) = frame.rest.next() else {
            expansion.leave(frame);
            stack.pop();
            continue;
        };
        if let Op::Call(callee) = frame.source.op(value) {
            let arguments = expansion.operands(frame, value);
            stack.push(expansion.enter(&functions[callee.index()], arguments));
        } else {
            expansion.copies[frame.first_copy + value.index()] = Some(expansion.copy(frame, value));
        }
    }
    expansion.result
}

impl Expansion {
    fn enter<'a>(&mut self, source: &'a Function, arguments: Operands) -> Frame<'a> {
        let (first_copy, first_local) = (self.copies.len(), self.result.locals.len() as u32);
        self.copies.resize(first_copy + source.id_bound(), None);
        self.result.locals.extend_from_slice(&source.locals);
        Frame { source, rest: source.body.iter(), arguments, first_copy, first_local, phis: Vec::new() }
    }

    fn leave(&mut self, frame: &Frame<'_>) {
        for &phi in &frame.phis {
            let (copy, operands) = (self.copy_of(frame, phi), self.operands(frame, phi));
            self.result.set_operands(copy, &operands);
        }
        self.copies.truncate(frame.first_copy);
    }

    #[inline]
    fn copy_of(&mut self, frame: &Frame<'_>, value: Value) -> Value {
        *self.copies[frame.first_copy + value.index()].get_or_insert_with(|| match frame.source.op(value) {
            Op::Param(index) => frame.arguments[index as usize],
            _ => match frame.source.constant(value) {
                Some(&constant) => self.result.intern(constant),
                None => self.result.undef(frame.source.ty(value)),
            },
        })
    }

    #[inline]
    fn operands(&mut self, frame: &Frame<'_>, value: Value) -> Operands {
        let mut operands = Operands::new();
        frame.source.operands(value).iter().for_each(|&operand| operands.push(self.copy_of(frame, operand)));
        operands
    }

    fn copy(&mut self, frame: &mut Frame<'_>, value: Value) -> Value {
        let (mut op, mut ty) = (frame.source.op(value), frame.source.ty(value));
        let operands = if matches!(op, Op::Phi) { Operands::new() } else { self.operands(frame, value) };
        match &mut op {
            Op::Param(index) => return frame.arguments[*index as usize],
            Op::Phi => frame.phis.push(value),
            Op::DerefCast(_) if self.result.op(operands[0]).deref_type().is_some() => return operands[0],
            Op::DerefLocal(local, _) => *local = LocalId(local.0 + frame.first_local),
            Op::DerefArray(_) | Op::DerefWildcard(_) | Op::DerefField(..) => ty = self.result.ty(operands[0]),
            _ => {}
        }
        let copy = self.result.emit(op, ty, &operands);
        self.result.copy_marks_from(copy, frame.source, value);
        copy
    }
}

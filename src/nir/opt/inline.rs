//! Inlining: pastes every call into the entry point.
//!
//! # The idea
//!
//! A call is replaced by a copy of the callee's body, in which each parameter is its argument. The cast of a deref
//! parameter goes, so a chain of derefs again starts at a variable.
//!
//! ```text
//! function @main()                          function @main()
//!   %0 = deref_local $r                       %0 = deref_local $r
//!   call(@twice) %0, %a                       %1: f32 = fadd %a, %a
//! function @twice(&local, f32)       =>       store(1) %0, %1
//!   %0 = deref_cast(float) %p0
//!   %1: f32 = fadd %p1, %p1
//!   store(1) %0, %1
//! ```
//!
//! The size of the result is known from the call graph, so a shader that would be too large is refused before any
//! copying. Expansion goes from the top down, and so copies each instruction of the result once. Both walks keep a
//! stack of their own, as calls may nest deeply.
//!
//! # Why it is sound
//!
//! The front end has already made the copies of `out` and `inout` arguments, so a call only binds parameters. Once its
//! [returns are lowered](super::returns), a body is entered at its top and left at its bottom, and its jumps stay in
//! its own loops. Each copy gets locals of its own. In a loop these keep their values from the previous iteration,
//! which is allowed because a local starts undefined.

use super::{MAX_INSTRUCTIONS, returns};
use crate::nir::{
    Contract, FuncId, Function, LocalId, Op, Operands, PassError, PassResult, Properties, Shader, SideTable, Value,
};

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

#[derive(Clone, Copy)]
enum Size {
    Unvisited,
    /// The function is on the stack, so a call of it is recursion.
    InProgress,
    Known(usize),
}

/// A function whose size is being added up.
struct Tally {
    function: FuncId,
    /// How many of its instructions have been counted.
    position: usize,
    size: usize,
}

/// Lowers the returns of the functions that the entry point reaches, and gives the size that it will have.
fn prepare(functions: &mut [Function]) -> Result<usize, PassError> {
    const TOO_LARGE: PassError = PassError::TooLarge { pass: "inline", limit: MAX_INSTRUCTIONS };
    let mut sizes = SideTable::filled(functions.len(), Size::Unvisited);
    let mut callers = Vec::new();
    let mut tally = start_tally(functions, &mut sizes, FuncId(0));
    while tally.size <= MAX_INSTRUCTIONS {
        let function = &functions[tally.function.index()];
        let Some((position, callee)) = next_call(function, tally.position) else {
            sizes[tally.function] = Size::Known(tally.size);
            match callers.pop() {
                Some(caller) => tally = caller,
                None => return Ok(tally.size),
            }
            continue;
        };
        tally.position = position;
        match sizes[callee] {
            Size::Known(size) => {
                tally.size += size;
                tally.position += 1;
            }
            Size::InProgress => return Err(TOO_LARGE),
            Size::Unvisited => {
                // The caller comes back to this same call once the callee's size is known.
                callers.push(tally);
                tally = start_tally(functions, &mut sizes, callee);
            }
        }
    }
    Err(TOO_LARGE)
}

/// The position and the callee of the first call from a position on.
fn next_call(function: &Function, from: usize) -> Option<(usize, FuncId)> {
    (from..).zip(&function.body[from..]).find_map(|(position, &value)| match function.op(value) {
        Op::Call(callee) => Some((position, callee)),
        _ => None,
    })
}

fn start_tally(functions: &mut [Function], sizes: &mut SideTable<FuncId, Size>, id: FuncId) -> Tally {
    let function = &mut functions[id.index()];
    returns::lower_in(function);
    sizes[id] = Size::InProgress;
    Tally { function: id, position: 0, size: function.id_bound() + function.locals.len() }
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
    /// The copy of each value of each open frame. The frames share one stack, so that a call allocates nothing.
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
    if functions[0].keeps_names() {
        expansion.result.keep_names();
    }
    expansion.result.reserve(size + size / 4);
    expansion.result.locals.reserve(functions.iter().map(|function| function.locals.len()).sum());
    expansion.copies.reserve(functions.iter().map(Function::id_bound).sum());
    let mut stack = vec![expansion.enter(&functions[0], Operands::new())];
    while let Some(frame) = stack.last_mut() {
        match expansion.copy_to_call(frame) {
            Some((callee, arguments)) => stack.push(expansion.enter(&functions[callee.index()], arguments)),
            None => {
                expansion.leave(frame);
                stack.pop();
            }
        }
    }
    expansion.result
}

impl Expansion {
    fn enter<'a>(&mut self, source: &'a Function, arguments: Operands) -> Frame<'a> {
        let first_copy = self.copies.len();
        let first_local = self.result.locals.len() as u32;
        self.copies.resize(first_copy + source.id_bound(), None);
        self.result.locals.extend_from_slice(&source.locals);
        Frame { source, rest: source.body.iter(), arguments, first_copy, first_local, phis: Vec::new() }
    }

    fn leave(&mut self, frame: &Frame<'_>) {
        for &phi in &frame.phis {
            let copy = self.copy_of(frame, phi);
            let operands = self.operands(frame, phi);
            self.result.set_operands(copy, &operands);
        }
        self.copies.truncate(frame.first_copy);
    }

    #[inline]
    fn copy_of(&mut self, frame: &Frame<'_>, value: Value) -> Value {
        self.copies[frame.first_copy + value.index()].unwrap_or_else(|| self.first_use(frame, value))
    }

    /// A constant, an undefined value or a parameter gets its copy at its first use.
    #[inline(never)]
    fn first_use(&mut self, frame: &Frame<'_>, value: Value) -> Value {
        let copy = match (frame.source.op(value), frame.source.constant(value)) {
            (Op::Param(index), _) => frame.arguments[index as usize],
            (_, Some(&constant)) => self.result.intern(constant),
            _ => self.result.undef(frame.source.ty(value)),
        };
        *self.copies[frame.first_copy + value.index()].insert(copy)
    }

    fn operands(&mut self, frame: &Frame<'_>, value: Value) -> Operands {
        let mut operands = Operands::new();
        for &operand in frame.source.operands(value) {
            operands.push(self.copy_of(frame, operand));
        }
        operands
    }

    /// Copies instructions up to the next call, and gives its callee and arguments.
    fn copy_to_call(&mut self, frame: &mut Frame<'_>) -> Option<(FuncId, Operands)> {
        let source = frame.source;
        while let Some(&value) = frame.rest.next() {
            let copy = match source.op(value) {
                Op::Call(callee) => return Some((callee, self.operands(frame, value))),
                Op::Param(index) => frame.arguments[index as usize],
                Op::Phi => {
                    frame.phis.push(value);
                    self.copy_with(source, value, &[])
                }
                Op::DerefCast(_) if let Some(deref) = self.deref_argument(frame, value) => deref,
                _ if source.has_many_operands(value) => {
                    let operands = self.operands(frame, value);
                    self.copy_with(source, value, &operands)
                }
                _ => self.copy(frame, value),
            };
            self.copies[frame.first_copy + value.index()] = Some(copy);
        }
        None
    }

    /// The deref that a cast's parameter stands for.
    fn deref_argument(&mut self, frame: &Frame<'_>, cast: Value) -> Option<Value> {
        let argument = self.copy_of(frame, frame.source.operand(cast, 0));
        self.result.op(argument).deref_type().map(|_| argument)
    }

    #[inline(always)]
    fn copy(&mut self, frame: &Frame<'_>, value: Value) -> Value {
        let (mut operands, count) = frame.source.few_operands(value);
        for (position, operand) in operands.iter_mut().enumerate() {
            if position < count {
                *operand = self.copy_of(frame, *operand);
            }
        }
        let copy = self.result.emit_copy_from(frame.source, value, operands);
        match frame.source.op(value) {
            Op::DerefLocal(local, ty) => {
                self.result.set_op(copy, Op::DerefLocal(LocalId(local.0 + frame.first_local), ty));
            }
            Op::DerefArray(_) | Op::DerefWildcard(_) | Op::DerefField(..) => {
                self.result.set_type(copy, self.result.ty(operands[0]));
            }
            _ => {}
        }
        copy
    }

    #[inline(never)]
    fn copy_with(&mut self, source: &Function, value: Value, operands: &[Value]) -> Value {
        let copy = self.result.emit(source.op(value), source.ty(value), operands);
        self.result.copy_marks_from(copy, source, value);
        copy
    }
}

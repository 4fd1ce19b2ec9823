//! Builds one function's code. It adds structured control flow to the IR's own builder.
//!
//! Nothing else in the checker touches the list of instructions. Code that turns out to be needed at an earlier point
//! is kept aside, and merged in with one pass when the function is finished.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::frontend::lint::{Operation, Sites};
use crate::frontend::token::TokenRange;
use crate::nir::{Alu, Function, LocalId, Mode, Op, Precision, Type, Value, ValueType};

pub struct Builder {
    function: Function,
    insertions: Vec<Insertion>,
    /// The one deref of each local that has needed one. They stand at the start of the finished function.
    local_derefs: SmallVec<[Option<Value>; 8]>,
    /// Only for lints.
    pub sites: Option<Sites>,
}

/// A point in the code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    instructions: usize,
    insertions: usize,
}

/// Code that has been built, and waits for its place.
pub struct Detached(Vec<Value>);

struct Insertion {
    position: usize,
    code: Vec<Value>,
}

/// A boolean local that carries control flow.
#[derive(Clone, Copy)]
pub struct Flag(LocalId);

impl Deref for Builder {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        &self.function
    }
}

impl DerefMut for Builder {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        &mut self.function
    }
}

impl Builder {
    #[inline(always)]
    pub fn new(function: Function, keeps_sites: bool) -> Self {
        Self {
            function,
            insertions: Vec::new(),
            local_derefs: SmallVec::new(),
            sites: keeps_sites.then(Sites::default),
        }
    }

    /// Makes room for the code that some tokens usually give.
    pub fn reserve_for(&mut self, tokens: TokenRange) {
        let tokens = tokens.indices().len();
        self.function.reserve(tokens * 3 / 4);
        self.function.locals.reserve(tokens / 16 + 2);
        if let Some(sites) = &mut self.sites {
            sites.reserve(tokens * 2 / 5);
        }
    }

    /// Says which tokens the next instructions come from.
    #[inline]
    pub fn move_to(&mut self, at: TokenRange) {
        if let Some(sites) = &mut self.sites {
            sites.move_to(&self.function, at);
        }
    }

    /// Notes an operation that is about to be built, and that some operands leave undefined.
    #[inline]
    pub fn note_operation(&mut self, operation: Operation, operands: [Value; 2], is_unsigned: bool, at: TokenRange) {
        if let Some(sites) = &mut self.sites {
            sites.add_operation(&self.function, operation, operands, is_unsigned, at);
        }
    }

    #[inline(always)]
    pub fn finish(mut self) -> (Function, Option<Sites>) {
        // Outside all control flow the only jump is a `return`, which says nothing at the end.
        if self.ends_in_jump() {
            self.function.body.pop();
        }
        self.merge_insertions(Mark { instructions: 0, insertions: 0 });
        let body = &mut self.function.body;
        let code = body.len();
        body.extend(self.local_derefs.iter().flatten());
        body.rotate_left(code);
        if let Some(sites) = &mut self.sites {
            sites.finish(&self.function);
        }
        (self.function, self.sites)
    }

    /// The deref of a local. All its uses share one, as a deref at each would make a fifth of the code.
    #[inline]
    pub fn deref_local(&mut self, local: LocalId) -> Value {
        self.local_derefs.get(local.index()).copied().flatten().unwrap_or_else(|| self.first_deref(local))
    }

    #[inline(never)]
    fn first_deref(&mut self, local: LocalId) -> Value {
        let ty = self.function.locals[local.index()].ty;
        let deref = self.function.create(Op::DerefLocal(local, ty), ValueType::deref(Mode::Local), &[]);
        while self.local_derefs.len() <= local.index() {
            self.local_derefs.push(None);
        }
        self.local_derefs[local.index()] = Some(deref);
        deref
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { instructions: self.function.body.len(), insertions: self.insertions.len() }
    }

    /// Drops the code that was built since a mark.
    pub fn rewind(&mut self, mark: Mark) {
        self.function.body.truncate(mark.instructions);
        self.insertions.truncate(mark.insertions);
    }

    /// Takes the code that was built since a mark out, for [`Self::attach`].
    pub fn detach(&mut self, mark: Mark) -> Detached {
        self.merge_insertions(mark);
        Detached(self.function.body.split_off(mark.instructions))
    }

    pub fn attach(&mut self, code: Detached) {
        self.function.body.extend(code.0);
    }

    /// Builds code that runs at an earlier mark.
    pub fn insert_at<T>(&mut self, mark: Mark, build: impl FnOnce(&mut Self) -> T) -> T {
        let end = self.function.body.len();
        let result = build(self);
        if self.function.body.len() > end {
            let code = self.function.body.split_off(end);
            self.insertions.push(Insertion { position: mark.instructions, code });
        }
        result
    }

    fn merge_insertions(&mut self, since: Mark) {
        if self.insertions.len() == since.insertions {
            return;
        }
        let mut insertions = self.insertions.split_off(since.insertions);
        insertions.sort_by_key(|insertion| insertion.position);
        let body = &mut self.function.body;
        let old = body.split_off(since.instructions);
        let mut copied = 0;
        for Insertion { position, code } in insertions {
            let before = position - since.instructions;
            body.extend_from_slice(&old[copied..before]);
            body.extend(code);
            copied = before;
        }
        body.extend_from_slice(&old[copied..]);
    }

    /// Builds arithmetic that GLSL ES lets run at this precision.
    #[inline]
    pub fn with_precision<T>(&mut self, precision: Option<Precision>, build: impl FnOnce(&mut Self) -> T) -> T {
        self.set_current_precision(precision);
        let result = build(self);
        self.set_current_precision(None);
        result
    }

    pub fn begin_if(&mut self, condition: Value) {
        self.emit_void(Op::If, &[condition]);
    }

    /// Ends the first arm, and gives the edge that leaves it.
    pub fn begin_else(&mut self) -> Value {
        self.emit_void(Op::Else, &[])
    }

    /// Ends the second arm, and gives the edge that leaves it.
    pub fn end_if(&mut self) -> Value {
        self.emit_void(Op::EndIf, &[])
    }

    pub fn begin_loop(&mut self) {
        self.emit_void(Op::Loop, &[]);
    }

    /// Ends a loop's body, and starts what runs between its iterations.
    pub fn begin_step(&mut self) {
        self.emit_void(Op::Continuing, &[]);
    }

    pub fn end_loop(&mut self) {
        self.emit_void(Op::EndLoop, &[]);
    }

    /// `break`, `continue` or `return`.
    pub fn jump(&mut self, jump: Op) {
        self.emit_void(jump, &[]);
    }

    pub fn is_true(&self, condition: Value) -> bool {
        self.constant_index(condition) == Some(1)
    }

    pub fn break_unless(&mut self, condition: Value) {
        if !self.is_true(condition) {
            let is_done = self.alu(Alu::Not, &[condition]);
            self.begin_if(is_done);
            self.jump(Op::Break);
            self.begin_else();
            self.end_if();
        }
    }

    pub fn new_flag(&mut self) -> Flag {
        Flag(self.add_local("", Type::BOOL))
    }

    pub fn write_flag(&mut self, flag: Flag, value: Value) {
        let deref = self.deref_local(flag.0);
        self.store(deref, value);
    }

    pub fn set_flag(&mut self, flag: Flag, value: bool) {
        let value = self.bool(value);
        self.write_flag(flag, value);
    }

    pub fn read_flag(&mut self, flag: Flag) -> Value {
        let deref = self.deref_local(flag.0);
        self.load(deref)
    }
}

//! Where a function's instructions stand in the source. The IR itself has no places, so that only lints pay for them.

use std::ops::Range;

use crate::frontend::token::TokenRange;
use crate::nir::side_table::Id;
use crate::nir::{Alu, Function, LocalId, Op, Value};

/// An operation that is undefined for some operands. Folding and formulas erase it from the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `/`, `mod`, and `%` of unsigned integers.
    Divide,
    /// `%` of signed integers.
    Remainder,
    Shift,
    /// An index into something of this length.
    Index(u32),
    ToInt,
    ToUint,
    Pow,
    Sqrt,
    /// `log`, `log2` and `inversesqrt`.
    OfPositive,
    /// `asin` and `acos`.
    OfSine,
    Smoothstep,
    /// Stands after `smoothstep`, with its result. The formula alone does not show that to lie between 0 and 1.
    Smoothed,
    /// Its operands are the two bounds.
    Clamp,
}

impl Operation {
    /// That of a binary operator.
    #[inline]
    pub fn of_opcode(op: Alu) -> Option<Self> {
        match op {
            Alu::FDiv | Alu::IDiv | Alu::UDiv | Alu::URem => Some(Self::Divide),
            Alu::IRem => Some(Self::Remainder),
            Alu::Shl | Alu::IShr | Alu::UShr => Some(Self::Shift),
            _ => None,
        }
    }

    /// That of a built-in function, and the position of the first argument that matters.
    pub fn of_function(name: &str) -> Option<(Self, usize)> {
        Some(match name {
            "mod" => (Self::Divide, 0),
            "pow" => (Self::Pow, 0),
            "sqrt" => (Self::Sqrt, 0),
            "log" | "log2" | "inversesqrt" => (Self::OfPositive, 0),
            "asin" | "acos" => (Self::OfSine, 0),
            "smoothstep" => (Self::Smoothstep, 0),
            "clamp" => (Self::Clamp, 1),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Check {
    pub operation: Operation,
    /// An operation of one operand has it twice.
    pub operands: [Value; 2],
    pub is_unsigned: bool,
    /// The id of the instruction that it runs just before.
    pub before: usize,
    pub at: TokenRange,
}

#[derive(Default)]
pub struct Sites {
    /// The first id of each run of instructions that come from the same tokens.
    runs: Vec<(Value, TokenRange)>,
    pub(super) checks: Vec<Check>,
    /// The names of the locals that are declared without a value, by rising id.
    unset_locals: Vec<(LocalId, TokenRange)>,
    /// The name of each `out` parameter, with its position among a call's operands.
    pub(super) out_parameters: Vec<(usize, TokenRange)>,
}

impl Sites {
    pub fn reserve(&mut self, runs: usize) {
        self.runs.reserve(runs);
    }

    /// Says where the instructions come from that `code` gets from now on.
    #[inline]
    pub fn move_to(&mut self, code: &Function, at: TokenRange) {
        let next = Value::from_index(code.id_bound());
        match self.runs.last_mut() {
            Some((first, latest)) if *first == next => *latest = at,
            _ => self.runs.push((next, at)),
        }
    }

    pub fn add_operation(
        &mut self,
        code: &Function,
        operation: Operation,
        operands: [Value; 2],
        is_unsigned: bool,
        at: TokenRange,
    ) {
        self.checks.push(Check { operation, operands, is_unsigned, before: code.id_bound(), at });
    }

    pub fn add_unset_local(&mut self, local: LocalId, name: TokenRange) {
        self.unset_locals.push((local, name));
    }

    pub fn add_out_parameter(&mut self, position: usize, name: TokenRange) {
        self.out_parameters.push((position, name));
    }

    /// Moves each check past the constants and the derefs of locals that follow it, as those do not run there.
    pub fn finish(&mut self, code: &Function) {
        let is_elsewhere = |id: usize| {
            id < code.id_bound() && matches!(code.op(Value(id as u32)), Op::Const(_) | Op::Undef | Op::DerefLocal(..))
        };
        let mut next = 0;
        for check in &mut self.checks {
            next = next.max(check.before);
            while is_elsewhere(next) {
                next += 1;
            }
            check.before = next;
        }
    }

    pub(super) fn tokens_of(&self, value: Value) -> Option<TokenRange> {
        let later = self.runs.partition_point(|&(first, _)| first <= value);
        self.runs[..later].last().map(|&(_, at)| at)
    }

    pub(super) fn checks_before(&self, id: usize) -> &[Check] {
        let start = self.checks.partition_point(|check| check.before < id);
        let end = self.checks.partition_point(|check| check.before <= id);
        &self.checks[start..end]
    }

    /// Whether an index is checked among some instructions.
    pub(super) fn has_index_between(&self, ids: Range<usize>) -> bool {
        let start = self.checks.partition_point(|check| check.before < ids.start);
        let mut checks = self.checks[start..].iter().take_while(|check| check.before < ids.end);
        checks.any(|check| matches!(check.operation, Operation::Index(_)))
    }

    /// The name of a local, if it is declared without a value.
    pub(super) fn unset_local(&self, local: LocalId) -> Option<TokenRange> {
        let position = self.unset_locals.binary_search_by_key(&local, |&(id, _)| id).ok()?;
        Some(self.unset_locals[position].1)
    }
}

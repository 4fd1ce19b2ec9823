//! Value numbering: a builder that gives equal pure instructions one value, as long as the first is still visible.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::nir::{Function, Op, SideTable, Value, ValueType};

pub(super) struct Numbering<'a> {
    pub function: &'a mut Function,
    /// Whether the instruction being visited is exact, and so all that is built in its place.
    pub exact: bool,
    /// The latest instruction of each hash.
    table: FxHashMap<u32, Value>,
    visible: SideTable<Value, bool>,
    /// The visible instructions, outermost first.
    scope: Vec<Value>,
}

/// Cheap for the commonest instructions. A collision costs only a missed match.
#[inline]
fn hash(function: &Function, value: Value) -> u32 {
    let start = match function.op(value) {
        Op::Alu(alu) => alu as u32,
        Op::Swizzle(lanes) => u32::from_le_bytes(lanes) << 4 | u32::from(function.ty(value).lanes),
        Op::Load => 1 << 8,
        Op::Vector => 2 << 8,
        Op::DerefVar(variable, _) => (variable.index() as u32) << 12 | 3 << 8,
        op => FxBuildHasher.hash_one((op, function.ty(value))) as u32,
    };
    function
        .operands(value)
        .iter()
        .fold(start, |hash, it| hash.wrapping_mul(0x9e37_79b1).rotate_left(15).wrapping_add(it.0))
}

impl<'a> Numbering<'a> {
    /// `instructions` is about how many will be numbered.
    pub fn new(function: &'a mut Function, instructions: usize) -> Self {
        Self {
            exact: false,
            table: FxHashMap::with_capacity_and_hasher(instructions, FxBuildHasher),
            visible: function.value_table(false),
            scope: Vec::with_capacity(function.body.capacity()),
            function,
        }
    }

    pub fn is_visible(&self, value: Value) -> bool {
        self.visible.get(value) == Some(&true)
            || matches!(self.function.op(value), Op::Const(_) | Op::Undef | Op::Param(_))
    }

    /// Marks the start of a region, for [`Self::close_region`].
    pub fn open_region(&self) -> usize {
        self.scope.len()
    }

    pub fn close_region(&mut self, start: usize) {
        for value in self.scope.drain(start..) {
            self.visible[value] = false;
        }
    }

    /// Appends an instruction as it is.
    #[inline]
    pub fn keep(&mut self, value: Value) -> Value {
        if value.index() >= self.visible.bound() {
            self.visible.grow(value.index() + 64, |_| false);
        }
        self.visible[value] = true;
        self.scope.push(value);
        self.function.body.push(value);
        value
    }

    /// Appends a pure instruction, unless an equal one is visible.
    pub fn number(&mut self, value: Value) -> Value {
        let function = &*self.function;
        let key = |value| (function.op(value), function.ty(value), function.operands(value));
        let known = self.table.entry(hash(function, value)).or_insert(value);
        let earlier = *known;
        if self.visible.get(earlier) == Some(&true) && key(earlier) == key(value) {
            self.function.absorb_marks(earlier, value);
            return earlier;
        }
        *known = value;
        self.keep(value)
    }

    /// Builds a pure instruction, with no attempt to simplify it.
    pub fn make(&mut self, op: Op, ty: ValueType, operands: &[Value]) -> Value {
        let value = self.function.create(op, ty, operands);
        self.function.set_exact(value, self.exact && matches!(op, Op::Alu(_)));
        self.number(value)
    }
}

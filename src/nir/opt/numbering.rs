//! Value numbering: a builder that gives equal pure instructions one value, as long as the first is still visible.

use std::hash::BuildHasher;
use std::num::NonZeroU32;

use rustc_hash::FxBuildHasher;

use crate::nir::{Function, Op, SideTable, Value, ValueType};

pub(super) struct Numbering<'a> {
    pub function: &'a mut Function,
    /// Whether the instruction being visited is exact, and so all that is built in its place.
    pub exact: bool,
    table: Table,
    visible: SideTable<Value, bool>,
    /// The visible instructions, outermost first.
    scope: Vec<Value>,
}

/// The latest instruction of each hash. Every instruction is looked up once, so this is a plain array and no general map.
struct Table {
    /// Its length is a power of two, and at most half is taken. An entry that is taken passes its turn to the next.
    entries: Vec<Option<(NonZeroU32, Value)>>,
    taken: usize,
}

impl Table {
    fn with_room(instructions: usize) -> Self {
        Self { entries: vec![None; (2 * instructions + 2).next_power_of_two()], taken: 0 }
    }

    /// The instruction that has a hash, which is `value` if there was none.
    #[inline]
    fn entry(&mut self, hash: NonZeroU32, value: Value) -> &mut Value {
        if 2 * self.taken >= self.entries.len() {
            self.grow();
        }
        let count = self.entries.len();
        let mut index = ((u64::from(hash.get()) * count as u64) >> 32) as usize;
        while self.entries[index].is_some_and(|(other, _)| other != hash) {
            index = (index + 1) & (count - 1);
        }
        let entry = &mut self.entries[index];
        self.taken += usize::from(entry.is_none());
        &mut entry.get_or_insert((hash, value)).1
    }

    #[cold]
    fn grow(&mut self) {
        let old = std::mem::replace(self, Self::with_room(self.taken));
        for (hash, value) in old.entries.into_iter().flatten() {
            self.entry(hash, value);
        }
    }
}

/// Cheap for the commonest instructions. A collision costs only a missed match.
#[inline]
fn hash(function: &Function, value: Value) -> NonZeroU32 {
    let start = match function.op(value) {
        Op::Alu(alu) => alu as u64,
        Op::Swizzle(lanes) => u64::from(u32::from_le_bytes(lanes)) << 12 | u64::from(function.ty(value).lanes) << 8,
        Op::Load => 5 << 8,
        Op::Vector => 6 << 8,
        Op::Phi => 7 << 8,
        Op::DerefArray(_) => 8 << 8,
        Op::DerefField(field, _) => u64::from(field) << 12 | 9 << 8,
        Op::DerefVar(variable, _) => (variable.index() as u64) << 12 | 10 << 8,
        op => FxBuildHasher.hash_one((op, function.ty(value))),
    };
    let mix = |hash: u64, word: u64| (hash.rotate_left(32) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = function.operands(value).iter().fold(mix(0, start), |hash, operand| mix(hash, operand.0.into()));
    NonZeroU32::MIN | (hash >> 32) as u32
}

/// Whether two instructions do the same to the same operands.
#[inline]
pub(super) fn are_alike(function: &Function, a: Value, b: Value) -> bool {
    let has_same_operands = function.operands(a).iter().eq(function.operands(b));
    has_same_operands && function.ty(a) == function.ty(b) && function.op(a) == function.op(b)
}

impl<'a> Numbering<'a> {
    /// `instructions` is about how many will be numbered.
    pub fn new(function: &'a mut Function, instructions: usize) -> Self {
        Self {
            exact: false,
            table: Table::with_room(instructions * 3 / 4),
            visible: SideTable::filled(function.id_bound() + 64, false),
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
        let known = self.table.entry(hash(function, value), value);
        let earlier = *known;
        if earlier != value && self.visible.get(earlier) == Some(&true) && are_alike(function, earlier, value) {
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

//! A function's storage: an arena of instructions, and the order in which they run.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::constants::Constants;
use super::value_names::ValueNames;
use super::{Constant, ImageOp, Kind, Mode, Op, Precision, Space, Type, Value, ValueType, VarId};

/// A function's index in [`Shader::functions`](super::Shader::functions).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FuncId(pub(crate) u32);

/// A local's index in [`Function::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LocalId(pub(crate) u32);

impl FuncId {
    /// The index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl LocalId {
    /// The index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A function's variable. It is undefined on entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Local {
    /// The name; empty for a temporary.
    pub name: SmolStr,
    /// The type.
    pub ty: Type,
    /// Whether what is stored in it must be computed exactly as written.
    pub precise: bool,
    /// The precision that GLSL ES gives it. `None` means full precision.
    #[serde(default)]
    pub precision: Option<Precision>,
}

const INLINE: usize = 4;
/// The operand count which says that `operands` holds a start and a length in the pool.
const POOLED: u8 = u8::MAX;
/// Fills `operands` past their count, where nothing reads.
const PADDING: Value = Value(0);

/// An instruction's exactness and precision. They share a byte to keep it at 32 bytes.
#[derive(Clone, Copy, Debug, Default)]
struct Marks(u8);

impl Marks {
    const EXACT: u8 = 1 << 2;
    const PRECISION: u8 = 0b11;

    #[inline]
    fn is_exact(self) -> bool {
        self.0 & Self::EXACT != 0
    }

    #[inline]
    fn set_exact(&mut self, exact: bool) {
        self.0 = (self.0 & Self::PRECISION) | if exact { Self::EXACT } else { 0 };
    }

    #[inline]
    fn precision(self) -> Option<Precision> {
        match self.0 & Self::PRECISION {
            0 => None,
            1 => Some(Precision::Low),
            2 => Some(Precision::Medium),
            _ => Some(Precision::High),
        }
    }

    #[inline]
    fn set_precision(&mut self, precision: Option<Precision>) {
        let bits = match precision {
            None => 0,
            Some(Precision::Low) => 1,
            Some(Precision::Medium) => 2,
            Some(Precision::High) => 3,
        };
        self.0 = (self.0 & Self::EXACT) | bits;
    }
}

#[derive(Clone, Copy, Debug)]
struct Instruction {
    op: Op,
    ty: ValueType,
    marks: Marks,
    count: u8,
    operands: [Value; INLINE],
}

impl Instruction {
    /// Whether it computes numbers or booleans. Constants and undefined values do not count, as all their uses
    /// share them, and a parameter has the precision of its argument.
    #[inline]
    fn can_have_precision(&self) -> bool {
        self.ty.kind.bits() > 0 && !matches!(self.op, Op::Const(_) | Op::Undef | Op::Param(_))
    }
}

const _: () = assert!(size_of::<Instruction>() <= 32);

/// An owned list of operands, for use while the function changes.
pub(crate) type Operands = SmallVec<[Value; 6]>;

/// A function in SSA form.
///
/// The body is one flat list. Markers divide it into nested *regions*, so every walk is a plain loop:
///
/// ```text
/// if c  arm  else  arm  end_if  phis
/// loop  phis  body  continuing  phis  step  end_loop  phis
/// ```
///
/// A value is visible from its definition to the end of its region, and a loop's first phis also in its step.
/// Anywhere else it arrives through a phi, even a phi of one source. A jump ends its region.
///
/// A phi names each *edge* by the instruction that takes it, and its value must be visible there:
///
/// | Phis after | Edges |
/// |---|---|
/// | `end_if` | `else` and `end_if`, each unless a jump stands directly before it |
/// | `loop` | `loop` and `end_loop` |
/// | `continuing` | each `continue`; `continuing` unless a jump stands directly before it |
/// | `end_loop` | each `break` |
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The name.
    pub name: SmolStr,
    /// The type of each [`Op::Param`].
    pub params: Vec<ValueType>,
    /// The local variables.
    pub locals: Vec<Local>,
    pub(crate) body: Vec<Value>,
    instructions: Vec<Instruction>,
    pool: Vec<Value>,
    constants: Constants,
    undefs: SmallVec<[Value; 4]>,
    /// What the builder gives each new instruction.
    current_precision: Option<Precision>,
    /// The source's names of values, if they are being kept.
    pub(super) names: Option<Box<ValueNames>>,
}

impl Function {
    /// A function that does nothing.
    pub fn new(name: impl Into<SmolStr>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The instructions, in order.
    pub fn body(&self) -> &[Value] {
        &self.body
    }

    /// One more than the largest id.
    pub fn id_bound(&self) -> usize {
        self.instructions.len()
    }

    /// What an instruction does.
    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.instructions[value.index()].op
    }

    /// The type of its result.
    #[inline]
    pub fn ty(&self, value: Value) -> ValueType {
        self.instructions[value.index()].ty
    }

    /// Whether rewrites must keep its result bit for bit.
    #[inline]
    pub fn is_exact(&self, value: Value) -> bool {
        self.instructions[value.index()].marks.is_exact()
    }

    /// The least precision at which GLSL ES lets it be computed. `None` means full precision.
    ///
    /// It is a permission: a back end may ignore it. For a comparison it is that at which the operands are compared.
    #[inline]
    pub fn precision(&self, value: Value) -> Option<Precision> {
        self.instructions[value.index()].marks.precision()
    }

    /// Its operands.
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let Instruction { count, operands, .. } = &self.instructions[value.index()];
        match *count {
            POOLED => &self.pool[operands[0].index()..][..operands[1].index()],
            count => &operands[..count.into()],
        }
    }

    /// Its operands, to change in place.
    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let Instruction { count, operands, .. } = &mut self.instructions[value.index()];
        match *count {
            POOLED => &mut self.pool[operands[0].index()..][..operands[1].index()],
            count => &mut operands[..count.into()],
        }
    }

    /// The operands and their count, by value, of an instruction that has at most four. One with more gives none.
    #[inline]
    pub(crate) fn few_operands(&self, value: Value) -> ([Value; INLINE], usize) {
        let Instruction { count, operands, .. } = self.instructions[value.index()];
        (operands, if count == POOLED { 0 } else { count.into() })
    }

    /// Whether it has more operands than [`Self::few_operands`] gives.
    #[inline]
    pub(crate) fn has_many_operands(&self, value: Value) -> bool {
        self.instructions[value.index()].count == POOLED
    }

    /// Writes back what [`Self::few_operands`] gave.
    #[inline]
    pub(crate) fn set_few_operands(&mut self, value: Value, operands: [Value; INLINE]) {
        self.instructions[value.index()].operands = operands;
    }

    /// One operand.
    #[inline]
    pub fn operand(&self, value: Value, position: usize) -> Value {
        self.operands(value)[position]
    }

    /// The bits of an [`Op::Const`].
    #[inline]
    pub fn constant(&self, value: Value) -> Option<&Constant> {
        match self.op(value) {
            Op::Const(index) => self.constants.at(index),
            _ => None,
        }
    }

    /// The first lane of a constant, as an index.
    pub fn constant_index(&self, value: Value) -> Option<u32> {
        self.constant(value).map(|constant| constant.bits[0] as u32)
    }

    /// The mode of a deref, or of a parameter or phi that holds one.
    #[inline]
    pub fn deref_mode(&self, value: Value) -> Option<Mode> {
        match self.ty(value).kind {
            Kind::Deref(mode) => Some(mode),
            _ => None,
        }
    }

    /// The type of the place that a deref instruction names.
    #[inline]
    pub fn deref_type(&self, deref: Value) -> Type {
        self.op(deref).deref_type().expect("a deref instruction")
    }

    /// The deref of which this names an element or member.
    #[inline]
    pub fn deref_parent(&self, deref: Value) -> Option<Value> {
        matches!(self.op(deref), Op::DerefArray(_) | Op::DerefWildcard(_) | Op::DerefField(..))
            .then(|| self.operand(deref, 0))
    }

    /// The variable, local or cast at which a deref's chain starts.
    pub fn deref_root(&self, mut deref: Value) -> Value {
        while let Some(parent) = self.deref_parent(deref) {
            deref = parent;
        }
        deref
    }

    /// The global variable that a deref names a part of.
    pub fn deref_variable(&self, deref: Value) -> Option<VarId> {
        match self.op(self.deref_root(deref)) {
            Op::DerefVar(variable, _) => Some(variable),
            _ => None,
        }
    }

    /// A deref's chain, from its root to itself.
    pub(crate) fn deref_path(&self, deref: Value) -> Operands {
        let mut path = Operands::new();
        for step in self.deref_chain(deref) {
            path.push(step);
        }
        path.reverse();
        path
    }

    /// Whether the last instruction so far is a jump, so that the end of its region is not reached.
    #[inline]
    pub(crate) fn ends_in_jump(&self) -> bool {
        self.body.last().is_some_and(|&last| self.op(last).is_jump())
    }

    /// Whether an instruction has no effect, and a result that depends on its operands alone.
    #[inline]
    pub(crate) fn is_pure(&self, value: Value) -> bool {
        match self.op(value) {
            Op::Load => matches!(
                self.deref_mode(self.operand(value, 0)),
                Some(Mode::Constant | Mode::Input | Mode::SystemValue | Mode::Uniform | Mode::Ubo)
            ),
            Op::LoadMemory(memory) => !matches!(memory.space, Space::Ssbo | Space::Shared | Space::Counter),
            Op::Image(image) => matches!(image.op, ImageOp::Size | ImageOp::Samples),
            Op::LoadOutput(_) | Op::LoadRegister(_) | Op::Counter(_) | Op::Subgroup(_) | Op::Clock | Op::Phi => false,
            Op::Reduce(..) | Op::IsHelper => false,
            op => !(op.has_effects() || op.is_marker() || op.is_jump()),
        }
    }

    /// Makes room for this many more instructions.
    pub(crate) fn reserve(&mut self, instructions: usize) {
        self.instructions.reserve(instructions);
        self.body.reserve(instructions);
    }

    /// Changes what an instruction does.
    pub fn set_op(&mut self, value: Value, op: Op) {
        self.instructions[value.index()].op = op;
    }

    /// Changes the type of its result.
    pub fn set_type(&mut self, value: Value, ty: ValueType) {
        self.instructions[value.index()].ty = ty;
    }

    /// Says whether rewrites must keep its result bit for bit.
    pub fn set_exact(&mut self, value: Value, exact: bool) {
        self.instructions[value.index()].marks.set_exact(exact);
    }

    /// Changes its precision. Constants, undefined values, parameters, derefs and instructions without a result
    /// have none, and stay as they are.
    #[inline]
    pub fn set_precision(&mut self, value: Value, precision: Option<Precision>) {
        let instruction = &mut self.instructions[value.index()];
        if instruction.can_have_precision() {
            instruction.marks.set_precision(precision);
        }
    }

    #[inline]
    pub(crate) fn current_precision(&self) -> Option<Precision> {
        self.current_precision
    }

    /// Gives this precision to the instructions that are built from now on. Each pass starts with `None`.
    #[inline]
    pub(crate) fn set_current_precision(&mut self, precision: Option<Precision>) {
        self.current_precision = precision;
    }

    /// Makes `kept` fit to stand for `merged` too: exact if either is, and of the higher precision.
    #[inline]
    pub(crate) fn absorb_marks(&mut self, kept: Value, merged: Value) {
        self.set_exact(kept, self.is_exact(kept) || self.is_exact(merged));
        self.set_precision(kept, Precision::higher(self.precision(kept), self.precision(merged)));
        self.pass_name_on(merged, kept);
    }

    /// Gives `copy` the exactness, precision and name that `original` has in `source`.
    #[inline]
    pub(crate) fn copy_marks_from(&mut self, copy: Value, source: &Function, original: Value) {
        self.instructions[copy.index()].marks = source.instructions[original.index()].marks;
        if let Some(name) = source.value_name(original) {
            self.name_value(copy, name.clone());
        }
    }

    /// Appends a copy of an instruction of `source` that has at most four operands, with its marks and its name.
    #[inline]
    pub(crate) fn emit_copy_from(&mut self, source: &Function, original: Value, operands: [Value; INLINE]) -> Value {
        let copy = Value(self.instructions.len() as u32);
        self.instructions.push(Instruction { operands, ..source.instructions[original.index()] });
        self.body.push(copy);
        if let Some(name) = source.value_name(original) {
            self.name_value(copy, name.clone());
        }
        copy
    }

    /// Replaces its operands.
    pub fn set_operands(&mut self, value: Value, operands: &[Value]) {
        if self.operands(value).len() == operands.len() && self.has_many_operands(value) {
            return self.operands_mut(value).copy_from_slice(operands);
        }
        let (count, operands) = self.pack(operands);
        let instruction = &mut self.instructions[value.index()];
        instruction.count = count;
        instruction.operands = operands;
    }

    #[inline(always)]
    fn pack(&mut self, operands: &[Value]) -> (u8, [Value; INLINE]) {
        if operands.len() <= INLINE {
            let padded = std::array::from_fn(|position| operands.get(position).copied().unwrap_or(PADDING));
            return (operands.len() as u8, padded);
        }
        self.pool_operands(operands)
    }

    #[inline(never)]
    fn pool_operands(&mut self, operands: &[Value]) -> (u8, [Value; INLINE]) {
        let start = Value(self.pool.len() as u32);
        self.pool.extend_from_slice(operands);
        (POOLED, [start, Value(operands.len() as u32), PADDING, PADDING])
    }

    /// Makes an instruction that stands in no body yet.
    #[inline(always)]
    pub(crate) fn create(&mut self, op: Op, ty: ValueType, operands: &[Value]) -> Value {
        let (count, operands) = self.pack(operands);
        let mut instruction = Instruction { op, ty, marks: Marks::default(), count, operands };
        if self.current_precision.is_some() && instruction.can_have_precision() {
            instruction.marks.set_precision(self.current_precision);
        }
        self.instructions.push(instruction);
        Value(self.instructions.len() as u32 - 1)
    }

    /// The value of a constant. Equal constants are one value.
    pub fn intern(&mut self, constant: Constant) -> Value {
        self.constants.find(&constant).unwrap_or_else(|| {
            let position = self.constants.add(constant, Value(self.instructions.len() as u32));
            self.create(Op::Const(position), constant.ty, &[])
        })
    }

    /// The kinds of its constants and undefined values, used or not.
    pub(crate) fn shared_kinds(&self) -> impl Iterator<Item = Kind> {
        let undefined = self.undefs.iter().map(|&undef| self.ty(undef).kind);
        self.constants.iter().map(|constant| constant.ty.kind).chain(undefined)
    }

    /// The undefined value of a type.
    pub fn undef(&mut self, ty: ValueType) -> Value {
        self.undefs.iter().copied().find(|&undef| self.ty(undef) == ty).unwrap_or_else(|| {
            let undef = self.create(Op::Undef, ty, &[]);
            self.undefs.push(undef);
            undef
        })
    }
}

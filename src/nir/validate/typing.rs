//! Checks the number and types of each instruction's operands.

use super::textures::{image_operands, tex_operands};
use super::{Check, ensure};
use crate::Stage;
use crate::nir::alu::Shape;
use crate::nir::{
    Alu, AtomicOp, CounterOp, Function, InterpolateAt, Invocations, Io, Kind, Mode, Modes, Op, Reduction, Shader,
    SubgroupOp, Texture, Type, TypeKind, Value, ValueType,
};

const WRONG: &str = "its operands or its result have the wrong number, type or mode";
const WRITABLE: Modes = Modes::LOCAL.union(Modes::GLOBAL).union(Modes::OUTPUT).union(Modes::SSBO).union(Modes::SHARED);
const INT: ValueType = ValueType::INT;
const VOID: ValueType = ValueType::VOID;

struct Instruction<'a> {
    shader: &'a Shader,
    function: &'a Function,
    ty: ValueType,
    operands: &'a [Value],
}

pub(super) fn check(shader: &Shader, function: &Function, value: Value) -> Check {
    let op = function.op(value);
    let ty = function.ty(value);
    let instruction = Instruction { shader, function, ty, operands: function.operands(value) };
    ensure((1..=4).contains(&ty.lanes), "a value has one to four lanes")?;
    match op.deref_type() {
        Some(named) => instruction.deref(op, named),
        None if op == Op::Phi => instruction.phi(value),
        None if op == Op::If && instruction.operands.iter().any(|&it| function.deref_mode(it).is_some()) => {
            Err("a deref is never a branch condition")
        }
        None => ensure(instruction.fits(op) == Some(true), WRONG),
    }
}

const HANDLE: ValueType = ValueType::new(Kind::Int64, 1);

fn reduces(reduction: Reduction, invocations: Invocations, ty: ValueType) -> bool {
    let suits_type = match reduction {
        Reduction::Add | Reduction::Mul | Reduction::Min | Reduction::Max => ty.kind.is_float() || ty.kind.is_integer(),
        Reduction::UMin | Reduction::UMax => ty.kind.is_integer(),
        Reduction::And | Reduction::Or | Reduction::Xor => ty.kind == Kind::Bool || ty.kind.is_integer(),
    };
    suits_type && !matches!(invocations, Invocations::Cluster(size) if !size.is_power_of_two())
}

fn is_data(ty: ValueType) -> bool {
    ty.kind.bits() > 0
}

impl Instruction<'_> {
    fn operand(&self, position: usize) -> Option<ValueType> {
        self.operands.get(position).map(|&operand| self.function.ty(operand))
    }

    /// Whether the operands from `first` on have exactly these types.
    fn takes(&self, first: usize, types: &[ValueType]) -> bool {
        self.operands.len() == first + types.len()
            && self.operands[first..].iter().zip(types).all(|(&operand, &ty)| self.function.ty(operand) == ty)
    }

    /// The mode and type of an operand that is a deref instruction.
    fn place(&self, position: usize) -> Option<(Mode, Type)> {
        let deref = *self.operands.get(position)?;
        self.function.deref_mode(deref).zip(self.function.op(deref).deref_type())
    }

    fn is_in(&self, modes: Modes) -> bool {
        self.place(0).is_some_and(|(mode, _)| modes.has(mode))
    }

    /// The type of the value that the first operand's place holds.
    fn held(&self) -> Option<ValueType> {
        let (_, ty) = self.place(0)?;
        let is_wildcard = |step| matches!(self.function.op(step), Op::DerefWildcard(_));
        let is_subroutine = matches!(self.shader.types.kind(ty), TypeKind::Subroutine(_));
        let held = ty.value_type().or(is_subroutine.then_some(INT));
        held.filter(|_| !self.function.deref_chain(self.operands[0]).any(is_wildcard))
    }

    fn phi(&self, phi: Value) -> Check {
        if let Kind::Deref(mode) = self.ty.kind {
            ensure(matches!(mode, Mode::Ubo | Mode::Ssbo | Mode::Shared), "a deref of this mode cannot feed a phi")?;
        }
        let mut sources = self.function.phi_sources(phi);
        ensure(self.ty != VOID && sources.all(|(_, source)| self.function.ty(source) == self.ty), WRONG)
    }

    fn deref(&self, op: Op, named: Type) -> Check {
        let types = &self.shader.types;
        ensure(types.knows(named), "its type does not exist")?;
        let element = |parent| types.element(parent).map(|(element, _)| element);
        let expected = match (op, self.operands.len(), self.place(0)) {
            (Op::DerefVar(id, _), 0, _) => self.shader.variables.get(id).map(|variable| (variable.mode, variable.ty)),
            (Op::DerefLocal(id, _), 0, _) => self.function.locals.get(id.index()).map(|local| (Mode::Local, local.ty)),
            (Op::DerefArray(_), 2, Some((mode, parent))) if self.takes(1, &[INT]) => {
                let has_lanes = matches!(mode, Mode::Ssbo | Mode::Shared);
                element(parent).filter(|_| has_lanes || parent.value_type().is_none()).map(|element| (mode, element))
            }
            (Op::DerefWildcard(_), 1, Some((mode, parent))) => element(parent).map(|element| (mode, element)),
            (Op::DerefField(index, _), 1, Some((mode, parent))) => {
                types.as_struct(parent).and_then(|it| it.fields.get(index as usize)).map(|field| (mode, field.ty))
            }
            (Op::DerefCast(_), 1, _) => self.function.deref_mode(self.operands[0]).map(|mode| (mode, named)),
            _ => None,
        };
        let matches = expected.is_some_and(|(mode, ty)| (ValueType::deref(mode), ty) == (self.ty, named));
        ensure(matches, "the deref does not match its variable or parent")
    }

    /// `None`, like `false`, means that it does not fit.
    fn fits(&self, op: Op) -> Option<bool> {
        let ty = self.ty;
        let count = self.operands.len();
        let stores = |position, mask: u8| {
            Some(ty == VOID && self.operand(position).filter(|&it| is_data(it))?.full_mask() & mask == mask)
        };
        Some(match op {
            Op::Param(index) => self.function.params.get(index as usize) == Some(&ty) && count == 0,
            Op::Alu(alu) => count == alu.arity() && self.alu(alu)?,
            Op::Swizzle(lanes) => {
                let source = self.operand(0)?;
                count == 1 && is_data(ty) && source.kind == ty.kind && lanes.iter().all(|&lane| lane < source.lanes)
            }
            Op::Vector => is_data(ty) && self.takes(0, &[ty.with_lanes(1); 4][..ty.lanes.into()]),
            Op::If => ty == VOID && self.takes(0, &[ValueType::BOOL]),
            Op::Call(callee) => ty == VOID && self.takes(0, &self.shader.functions.get(callee.index())?.params),
            Op::CallSubroutine(subroutine) => self.shader.types.knows(subroutine) && self.operand(0)? == INT,
            Op::Load => count == 1 && self.held()? == ty,
            Op::Store(mask) => self.is_in(WRITABLE) && self.takes(1, &[self.held()?]) && stores(1, mask)?,
            Op::Copy => self.is_in(WRITABLE) && ty == VOID && count == 2 && self.place(0)?.1 == self.place(1)?.1,
            Op::ArrayLength => ty == INT && count == 1 && self.shader.types.as_array(self.place(0)?.1).is_some(),
            Op::Interpolate(at) => {
                self.shader.stage == Stage::Fragment
                    && self.is_in(Modes::INPUT)
                    && self.held()? == ty
                    && self.takes(1, location(at))
            }
            Op::Atomic(atomic) => {
                self.is_in(Modes::SSBO | Modes::SHARED) && self.held()? == ty && self.takes_data(1, atomic)
            }
            Op::Counter(counter) => {
                let data =
                    if let CounterOp::Atomic(atomic) = counter { self.takes_data(1, atomic) } else { count == 1 };
                self.place(0)?.1 == Type::ATOMIC_UINT && ty == INT && data
            }
            Op::Tex(tex) => self.takes_handle(Type::as_sampler, tex.texture) && self.takes(1, &tex_operands(tex, ty)?),
            Op::Image(image) => {
                self.takes_handle(Type::as_image, image.texture) && self.takes(1, &image_operands(image, ty)?)
            }
            Op::LoadInput(io) | Op::LoadOutput(io) => in_slot(io, ty) && self.takes_io_address(0),
            Op::InterpolateInput(at, io) => in_slot(io, ty) && self.operand(0)? == INT && self.takes(1, location(at)),
            Op::StoreOutput(mask, io) => stores(0, mask)? && in_slot(io, self.operand(0)?) && self.takes_io_address(1),
            Op::LoadMemory(_) => is_data(ty) && self.takes(0, &[INT; 2]),
            Op::StoreMemory(mask, _) => stores(0, mask)? && self.takes(1, &[INT; 2]),
            Op::MemoryAtomic(atomic, _) => {
                [self.operand(0)?, self.operand(1)?] == [INT; 2] && self.takes_data(2, atomic)
            }
            Op::LoadRegister(_) => ty != VOID && self.takes(0, &[INT]),
            Op::StoreRegister(mask, _) => self.operand(0)?.full_mask() & mask == mask && self.takes(1, &[INT]),
            Op::BufferSize(_) => ty == INT && self.takes(0, &[INT]),
            Op::Derivative(..) => ty.kind.is_float() && self.takes(0, &[ty]),
            Op::Subgroup(subgroup) => self.subgroup(subgroup),
            Op::Reduce(reduction, invocations) => reduces(reduction, invocations, ty) && self.takes(0, &[ty]),
            Op::IsHelper => ty == ValueType::BOOL && count == 0,
            Op::Handle => {
                let (mode, opaque) = self.place(0)?;
                let is_uniform = mode == Mode::Uniform && opaque.handle().is_some();
                self.shader.layout.bindless && is_uniform && ty == HANDLE && count == 1
            }
            Op::SystemValue(builtin) => ty == builtin.value_type() && count == 0,
            Op::Clock => is_data(ty) && count == 0,
            _ => ty == VOID && count == 0,
        })
    }

    fn takes_data(&self, first: usize, atomic: AtomicOp) -> bool {
        is_data(self.ty) && self.takes(first, &[self.ty; 2][..1 + usize::from(atomic == AtomicOp::CompareExchange)])
    }

    fn takes_io_address(&self, first: usize) -> bool {
        self.takes(first, &[INT]) || self.takes(first, &[INT; 2])
    }

    /// Whether the first operand is a sampler or image of this texture, or is lowered.
    fn takes_handle(&self, texture_of: fn(Type) -> Option<Texture>, texture: Texture) -> bool {
        self.operand(0) == Some(INT)
            || self.operand(0) == Some(HANDLE) && self.shader.layout.bindless
            || self.place(0).is_some_and(|(_, ty)| texture_of(ty) == Some(texture))
    }

    fn subgroup(&self, op: SubgroupOp) -> bool {
        use SubgroupOp::*;
        const BOOL: ValueType = ValueType::BOOL;
        const BALLOT: ValueType = ValueType::new(Kind::Int32, 4);
        let ty = self.ty;
        match op {
            Any | All | AllEqual | Ballot | Read | ReadFirst => is_data(ty) && (1..=2).contains(&self.operands.len()),
            Elect => ty == BOOL && self.operands.is_empty(),
            BallotWords => ty == BALLOT && self.takes(0, &[BOOL]),
            InverseBallot => ty == BOOL && self.takes(0, &[BALLOT]),
            BallotBit => ty == BOOL && self.takes(0, &[BALLOT, INT]),
            BallotCount | BallotInclusiveCount | BallotExclusiveCount | BallotFirst | BallotLast => {
                ty == INT && self.takes(0, &[BALLOT])
            }
            Shuffle | ShuffleXor | ShuffleUp | ShuffleDown | QuadRead => is_data(ty) && self.takes(0, &[ty, INT]),
            QuadSwapHorizontal | QuadSwapVertical | QuadSwapDiagonal => is_data(ty) && self.takes(0, &[ty]),
        }
    }

    fn alu(&self, alu: Alu) -> Option<bool> {
        let ty = self.ty;
        let first = self.operand(0)?;
        let count = self.operands.len();
        let all = |expected| self.takes(0, &[expected; 4][..count]);
        let is_logic = |ty: ValueType| is_data(ty) && !ty.kind.is_float();
        Some(match alu.shape() {
            Shape::Float => ty.kind.is_float() && all(ty),
            Shape::Integer => ty.kind.is_integer() && all(ty),
            Shape::Logic => is_logic(ty) && all(ty),
            Shape::FloatTest => first.kind.is_float() && all(first) && ty == first.with_kind(Kind::Bool),
            Shape::IntegerTest => is_logic(first) && all(first) && ty == first.with_kind(Kind::Bool),
            Shape::Counted(own) => {
                let expected = [0, 1, 2, 3].map(|at| if at < own { ty } else { ty.with_kind(Kind::Int32) });
                ty.kind.bits() >= 32 && self.takes(0, &expected[..count])
            }
            Shape::Count => is_data(first) && ty == first.with_kind(Kind::Int32),
            Shape::Select => is_data(ty) && self.takes(0, &[ty.with_kind(Kind::Bool), ty, ty]),
            Shape::Convert => is_data(ty) && is_data(first) && ty.lanes == first.lanes,
            Shape::Reduce => is_data(ty) && all(first) && ty == first.with_lanes(1),
            Shape::Fixed(operand, result) => (first, ty) == (operand, result),
        })
    }
}

fn location(at: InterpolateAt) -> &'static [ValueType] {
    match at {
        InterpolateAt::Centroid => &[],
        InterpolateAt::Sample => &[INT],
        InterpolateAt::Offset => const { &[ValueType::new(Kind::Float32, 2)] },
    }
}

fn in_slot(io: Io, ty: ValueType) -> bool {
    io.scalar.kind() == ty.kind
        && io.slot.builtin().is_none_or(|builtin| builtin.value_type().kind == ty.kind)
        && u32::from(io.component) + ty.kind.bits().div_ceil(32) * u32::from(ty.lanes) <= 4
}

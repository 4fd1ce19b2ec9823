//! The interpreter's variables, registers, buffers, inputs and outputs. All are addressed by the scalar.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::{SmolStr, format_smolstr};

use super::{Component, Datum, Effects, Lanes, Stopped, World};
use crate::Stage;
use crate::nir::io::Address;
use crate::nir::{
    Alu, AtomicOp, Constant, Interpolation, Io, Kind, LocalId, Mode, Op, Register, Scalar, Shader, Type, ValueType,
    VarId, Variable,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Storage {
    Variable(VarId),
    /// A local of the call with this id.
    Local(u32, LocalId),
    Register(u32, u32),
}

#[derive(Clone, Debug)]
pub(super) struct Pointer {
    storage: Storage,
    ty: Type,
    /// In scalars, for each combination of the wildcards' elements.
    offsets: Vec<u32>,
}

struct ScalarLocation {
    /// The slots before its vector.
    slots: u32,
    lane: u8,
    scalar: Scalar,
}

pub(super) struct Memory<'a> {
    shader: &'a Shader,
    world: &'a dyn World,
    /// What has been stored in private places.
    scalars: FxHashMap<(Storage, u32), Option<u64>>,
    /// What has been stored in buffers.
    buffers: FxHashMap<(SmolStr, u32), Option<u64>>,
    /// The registers that hold derefs.
    pointers: FxHashMap<Storage, Pointer>,
    pub effects: Effects,
}

fn scalar_of(kind: Kind) -> Scalar {
    Scalar::ALL.into_iter().find(|scalar| scalar.kind() == kind).unwrap_or(Scalar::Uint)
}

/// The lanes of a mask, each with its bits.
fn written(mask: u8, value: Lanes) -> impl Iterator<Item = (u32, Option<u64>)> {
    (0..4).filter(move |lane| mask >> lane & 1 != 0).map(move |lane| (lane, value.get(lane as usize)))
}

fn atomic(op: AtomicOp, old: Lanes, data: &[Datum]) -> Lanes {
    let first = data[0].lanes();
    let ty = old.bits.ty;
    let alu = match op {
        AtomicOp::Add if ty.kind.is_float() => Alu::FAdd,
        AtomicOp::Add => Alu::IAdd,
        AtomicOp::IMin => Alu::IMin,
        AtomicOp::UMin => Alu::UMin,
        AtomicOp::IMax => Alu::IMax,
        AtomicOp::UMax => Alu::UMax,
        AtomicOp::And => Alu::And,
        AtomicOp::Or => Alu::Or,
        AtomicOp::Xor => Alu::Xor,
        AtomicOp::Exchange => return first,
        AtomicOp::CompareExchange => {
            return Lanes::from_fn(ty, |_| if old.get(0)? == first.get(0)? { data[1].lanes() } else { old }.get(0));
        }
    };
    Lanes { bits: alu.evaluate(ty, &[old.bits, first.bits]), undefined: old.undefined | first.undefined }
}

impl<'a> Memory<'a> {
    pub fn new(shader: &'a Shader, world: &'a dyn World) -> Self {
        Self {
            shader,
            world,
            scalars: FxHashMap::default(),
            buffers: FxHashMap::default(),
            pointers: FxHashMap::default(),
            effects: Effects::default(),
        }
    }

    /// Runs an instruction that is neither arithmetic nor control flow, and gives its result if it has one.
    pub fn execute(&mut self, op: Op, ty: ValueType, operands: &[Datum], frame: u32) -> Result<Option<Datum>, Stopped> {
        if let Some(named) = op.deref_type() {
            return self.deref(op, named, operands, frame).map(|pointer| Some(Datum::Pointer(pointer)));
        }
        let lanes = match (op, operands) {
            (Op::Load | Op::Interpolate(_), [Datum::Pointer(from), ..]) => self.load(from, ty),
            (Op::Atomic(op), [Datum::Pointer(place), data @ ..]) => {
                let old = self.load(place, ty);
                self.write(place.storage, place.offsets[0], atomic(op, old, data).get(0));
                old
            }
            (Op::LoadRegister(register), [index]) => {
                let (storage, first) = register_element(register, index, frame)?;
                if let Some(pointer) = self.pointers.get(&storage) {
                    return Ok(Some(Datum::Pointer(pointer.clone())));
                }
                Lanes::from_fn(ty, |lane| self.read(storage, first + lane as u32))
            }
            (Op::LoadInput(io) | Op::LoadOutput(io) | Op::InterpolateInput(_, io), [offset, rest @ ..]) => {
                let vertex = rest.first().filter(|_| !matches!(op, Op::InterpolateInput(..)));
                let (io, vertex) = lowered_place(io, offset, vertex)?;
                Lanes::from_fn(ty, |lane| self.read_io(io, vertex, lane as u8, matches!(op, Op::LoadOutput(_))))
            }
            (Op::LoadMemory(memory) | Op::MemoryAtomic(_, memory), [buffer, offset, data @ ..]) => {
                let (name, first) = lowered_buffer(memory, buffer, offset)?;
                let words = ty.kind.bits().div_ceil(32);
                let old =
                    Lanes::from_fn(ty, |lane| self.read_buffer(&name, first + lane as u32 * words, scalar_of(ty.kind)));
                if let Op::MemoryAtomic(op, _) = op {
                    self.write_buffer(name, first, atomic(op, old, data).get(0));
                }
                old
            }
            _ if ty == ValueType::VOID => return self.effect(op, operands, frame).map(|()| None),
            _ => self.external(op, ty, operands),
        };
        Ok(Some(Datum::Lanes(lanes)))
    }

    fn effect(&mut self, op: Op, operands: &[Datum], frame: u32) -> Result<(), Stopped> {
        match (op, operands) {
            (Op::Store(mask), [Datum::Pointer(to), value]) => {
                for (lane, bits) in written(mask, value.lanes()) {
                    self.write(to.storage, to.offsets[0] + lane, bits);
                }
            }
            (Op::Copy, [Datum::Pointer(to), Datum::Pointer(from)]) => {
                let count = self.shader.types.components(to.ty);
                let scalars =
                    |pointer: &Pointer| pointer.offsets.clone().into_iter().flat_map(move |first| first..first + count);
                let values: Vec<_> = scalars(from).map(|offset| self.read(from.storage, offset)).collect();
                for (offset, bits) in scalars(to).zip(values) {
                    self.write(to.storage, offset, bits);
                }
            }
            (Op::StoreRegister(mask, register), [value, index]) => {
                let (storage, first) = register_element(register, index, frame)?;
                if let Datum::Pointer(pointer) = value {
                    self.pointers.insert(storage, pointer.clone());
                } else {
                    for (lane, bits) in written(mask, value.lanes()) {
                        self.write(storage, first + lane, bits);
                    }
                }
            }
            (Op::StoreOutput(mask, io), [value, offset, vertex @ ..]) => {
                let (io, vertex) = lowered_place(io, offset, vertex.first())?;
                for (lane, bits) in written(mask, value.lanes()) {
                    self.write_io(io, vertex, lane as u8, bits);
                }
            }
            (Op::StoreMemory(mask, memory), [value, buffer, offset]) => {
                let (name, first) = lowered_buffer(memory, buffer, offset)?;
                let value = value.lanes();
                let words = value.bits.ty.kind.bits().div_ceil(32);
                for (lane, bits) in written(mask, value) {
                    self.write_buffer(name.clone(), first + lane * words, bits);
                }
            }
            (Op::EmitVertex(stream), _) => {
                let mut outputs = std::mem::take(&mut self.effects.outputs);
                outputs.retain(|at, _| at.index == stream);
                self.effects.vertices.push((stream, outputs));
            }
            _ => {}
        }
        Ok(())
    }

    fn external(&self, op: Op, ty: ValueType, operands: &[Datum]) -> Lanes {
        let handle = match operands.first() {
            Some(Datum::Pointer(Pointer { storage: Storage::Variable(id), offsets, .. })) => {
                format!("{}+{}", self.shader.variables[*id].name, offsets[0])
            }
            _ => String::new(),
        };
        let data: Vec<Lanes> = operands.iter().filter(|it| matches!(it, Datum::Lanes(_))).map(Datum::lanes).collect();
        let bits = self.world.external(op, &handle, &data.iter().map(|it| it.bits).collect::<Vec<Constant>>(), ty);
        Lanes { bits, undefined: if data.iter().all(|operand| operand.undefined == 0) { 0 } else { u8::MAX } }
    }

    fn deref(&self, op: Op, ty: Type, operands: &[Datum], frame: u32) -> Result<Pointer, Stopped> {
        let types = &self.shader.types;
        let parent = match (op, operands) {
            (Op::DerefVar(id, _), _) => return Ok(Pointer { storage: Storage::Variable(id), ty, offsets: vec![0] }),
            (Op::DerefLocal(id, _), _) => {
                return Ok(Pointer { storage: Storage::Local(frame, id), ty, offsets: vec![0] });
            }
            (_, [Datum::Pointer(parent), ..]) => parent,
            _ => return Err(Stopped::Undefined),
        };
        let length = types.element(parent.ty).and_then(|(_, length)| length);
        let (range, stride) = match op {
            Op::DerefField(field, _) => (1..2, types.components_before(parent.ty, field)),
            Op::DerefWildcard(_) => (0..length.ok_or(Stopped::TooLong)?, types.components(ty)),
            Op::DerefArray(_) => {
                let index =
                    Some(operands[1].lanes().index()?).filter(|&index| index < length.unwrap_or(u16::MAX.into()));
                (index.map(|index| index..index + 1).ok_or(Stopped::Undefined)?, types.components(ty))
            }
            _ => (0..1, 0),
        };
        let offset = |first: u32, index: u32| first.checked_add(index.checked_mul(stride)?).filter(|&it| it < 1 << 24);
        let offsets = parent.offsets.iter().flat_map(|&first| range.clone().map(move |index| offset(first, index)));
        let offsets = offsets.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty() && types.components(ty) < 1 << 24);
        Ok(Pointer { storage: parent.storage, ty, offsets: offsets.ok_or(Stopped::TooLong)? })
    }

    fn load(&self, from: &Pointer, ty: ValueType) -> Lanes {
        Lanes::from_fn(ty, |lane| self.read(from.storage, from.offsets[0] + lane as u32))
    }

    fn variable(&self, storage: Storage) -> Option<(VarId, &'a Variable)> {
        if let Storage::Variable(id) = storage { Some((id, &self.shader.variables[id])) } else { None }
    }

    fn read(&self, storage: Storage, offset: u32) -> Option<u64> {
        if let Some(&stored) = self.scalars.get(&(storage, offset)) {
            return stored;
        }
        let (id, variable) = self.variable(storage)?;
        match variable.mode {
            Mode::Input | Mode::Output => {
                let (io, vertex) = self.io_place(id, offset)?;
                self.read_io(io, vertex, 0, variable.mode == Mode::Output)
            }
            Mode::SystemValue => {
                let ty = self.shader.types.innermost(variable.ty).value_type()?;
                self.world
                    .external(Op::SystemValue(variable.builtin?), "", &[], ty)
                    .lanes()
                    .get(offset as usize)
                    .copied()
            }
            Mode::Local | Mode::Global | Mode::Constant => variable.initializer.as_ref()?.get(offset as usize).copied(),
            _ => self.read_buffer(&variable.name, offset, self.locate_scalar(variable, variable.ty, offset).scalar),
        }
    }

    fn write(&mut self, storage: Storage, offset: u32, bits: Option<u64>) {
        match self.variable(storage).map(|(id, variable)| (id, variable, variable.mode)) {
            Some((id, _, Mode::Output)) => {
                if let Some((io, vertex)) = self.io_place(id, offset) {
                    self.write_io(io, vertex, 0, bits);
                }
            }
            Some((_, variable, Mode::Ssbo | Mode::Shared)) => self.write_buffer(variable.name.clone(), offset, bits),
            _ => {
                self.scalars.insert((storage, offset), bits);
            }
        }
    }

    fn read_buffer(&self, name: &SmolStr, index: u32, scalar: Scalar) -> Option<u64> {
        self.buffers
            .get(&(name.clone(), index))
            .copied()
            .unwrap_or_else(|| Some(self.world.memory(name, index, scalar)))
    }

    fn write_buffer(&mut self, name: SmolStr, index: u32, bits: Option<u64>) {
        self.buffers.insert((name.clone(), index), bits);
        match bits {
            Some(bits) => self.effects.memory.insert((name, index), bits),
            None => self.effects.memory.remove(&(name, index)),
        };
    }

    /// Finds the scalar at `offset` of a type.
    fn locate_scalar(&self, variable: &Variable, mut ty: Type, mut offset: u32) -> ScalarLocation {
        let types = &self.shader.types;
        let slots_of = |part| self.shader.io_layout().slots(variable, part);
        let mut slots = 0u32;
        while ty.value_type().is_none() {
            if let Some(structure) = types.as_struct(ty) {
                let Some((last, others)) = structure.fields.split_last() else { break };
                ty = last.ty;
                for member in others {
                    if offset < types.components(member.ty) {
                        ty = member.ty;
                        break;
                    }
                    offset -= types.components(member.ty);
                    slots = slots.saturating_add(slots_of(member.ty));
                }
            } else if let Some((element, _)) = types.element(ty) {
                let skipped = offset / types.components(element).max(1);
                offset -= skipped * types.components(element);
                slots = slots.saturating_add(skipped.saturating_mul(slots_of(element)));
                ty = element;
            } else {
                break;
            }
        }
        // A subroutine's index is the one scalar that is not of a numeric type.
        let scalar = ty.numeric().map_or(Scalar::Uint, |numeric| numeric.scalar);
        ScalarLocation { slots, lane: offset.min(3) as u8, scalar }
    }

    /// The lowered form of one scalar of an input or output, and its vertex.
    fn io_place(&self, id: VarId, offset: u32) -> Option<(Io, u32)> {
        let variable = &self.shader.variables[id];
        let ty = variable.vertex_type(&self.shader.types);
        let size = self.shader.types.components(ty).max(1);
        let ScalarLocation { slots, lane, scalar } = self.locate_scalar(variable, ty, offset % size);
        let word = u32::from(variable.placement.component)
            + if variable.is_compact() { slots } else { slots.checked_mul(4)? };
        let address = Address { variable: id, vertex: None, word, dynamic: SmallVec::new(), scalar };
        Some((self.shader.io_layout().pieces(&address, word, 1 << lane).first()?.io, offset / size))
    }

    fn read_io(&self, io: Io, vertex: u32, lane: u8, is_output: bool) -> Option<u64> {
        let is_flat = self.shader.stage != Stage::Fragment || io.interpolation == Some(Interpolation::Flat);
        components(io, vertex, lane).rev().try_fold(0, |high, at| {
            let word =
                if is_output { self.effects.outputs.get(&at)?.1 } else { self.world.input(at, io.scalar, is_flat)? };
            Some(high << 32 | u64::from(word))
        })
    }

    fn write_io(&mut self, io: Io, vertex: u32, lane: u8, bits: Option<u64>) {
        for (at, shift) in components(io, vertex, lane).zip([0, 32]) {
            match bits {
                Some(bits) => self.effects.outputs.insert(at, (io.scalar, (bits >> shift) as u32)),
                None => self.effects.outputs.remove(&at),
            };
        }
    }
}

/// The one or two components of a lane, the low half first.
fn components(io: Io, vertex: u32, lane: u8) -> impl DoubleEndedIterator<Item = Component> {
    let words = 1 + u8::from(io.scalar.is_64_bit());
    (0..words).map(move |half| Component {
        slot: io.slot,
        component: io.component + lane * words + half,
        index: io.index,
        vertex,
    })
}

fn lowered_place(io: Io, offset: &Datum, vertex: Option<&Datum>) -> Result<(Io, u32), Stopped> {
    let offset = Some(offset.lanes().index()?).filter(|&offset| offset < io.slots.into()).ok_or(Stopped::Undefined)?;
    Ok((Io { slot: io.slot.advanced(offset), ..io }, vertex.map_or(Ok(0), |vertex| vertex.lanes().index())?))
}

fn lowered_buffer(memory: crate::nir::Memory, buffer: &Datum, offset: &Datum) -> Result<(SmolStr, u32), Stopped> {
    let index = buffer.lanes().index()?.wrapping_add(memory.base.into());
    Ok((format_smolstr!("{} {index}", memory.space.spelling()), offset.lanes().index()? / 4))
}

fn register_element(register: Register, index: &Datum, frame: u32) -> Result<(Storage, u32), Stopped> {
    let index =
        Some(index.lanes().index()?).filter(|&index| index < register.length.min(1 << 24)).ok_or(Stopped::Undefined)?;
    Ok((Storage::Register(frame, register.id), index * 4))
}

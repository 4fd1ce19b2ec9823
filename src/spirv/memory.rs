//! Loads, stores and atomic operations in the memory that is addressed in bytes.

use spirv::{Capability, Op as Spv, Scope, StorageClass};

use super::address::{Address, Leaf, Sum};
use super::buffers::{Buffer, end_of};
use super::code::Translator;
use super::declared::{Descriptor, View};
use super::error::unsupported;
use super::lanes::{Lane, Lanes};
use super::map::BindingKind;
use super::shapes::Shape;
use super::types::words_in;
use super::writer::{Column, Id, Words};
use crate::nir::layout::Rules;
use crate::nir::{AtomicOp, Kind, Memory, Mode, Scalar, Space, State, Value, ValueType};
use crate::st::Error;

const WORD: ValueType = ValueType::INT;

/// Where an access goes.
struct Place {
    class: StorageClass,
    variable: Id,
    /// The indices that lead to the leaf.
    indices: Words,
    leaf: Leaf,
    /// Whether nothing changes it, so that one load of more than is needed can serve many.
    is_uniform: bool,
}

/// The kind of value that memory of a type is loaded as.
fn held_kind(scalar: Scalar) -> Kind {
    if scalar == Scalar::Bool { Kind::Int32 } else { scalar.kind() }
}

fn bytes_in(ty: ValueType) -> u32 {
    4 * u32::from(words_in(ty.kind) * ty.lanes)
}

impl<'a> Translator<'a> {
    fn buffer_of(&self, memory: Memory) -> Result<Buffer<'a>, Error> {
        let kind = match memory.space {
            Space::Ubo => BindingKind::UniformBlock,
            Space::Ssbo => BindingKind::StorageBlock,
            Space::Counter => BindingKind::CounterBuffer,
            Space::State => BindingKind::State,
            Space::Uniform | Space::Shared => BindingKind::Uniforms,
        };
        self.buffer(kind, memory.base.into())
    }

    /// The index of the buffer that an operand chooses, if the descriptor is an array.
    fn choose_buffer(&mut self, descriptor: Descriptor, memory: Memory, choice: Value) -> Result<Option<Id>, Error> {
        if u32::from(memory.base + memory.count) > descriptor.first + descriptor.count {
            return Err(unsupported("a choice between blocks that are not of one array"));
        }
        let indexing = match memory.space {
            Space::Ubo => Capability::UniformBufferArrayDynamicIndexing,
            _ => Capability::StorageBufferArrayDynamicIndexing,
        };
        Ok(self.element(descriptor, memory.base, choice, indexing))
    }

    /// Where a value of type `ty` is, given an instruction's buffer and offset.
    fn place(&mut self, memory: Memory, operands: &[Value], ty: ValueType) -> Result<Place, Error> {
        let offset = Sum::of(self.f, operands[1]);
        if memory.space == Space::Shared {
            let variable = self.shared_words();
            let leaf = Leaf::Words(offset);
            return Ok(Place {
                class: StorageClass::Workgroup,
                variable,
                indices: Words::new(),
                leaf,
                is_uniform: false,
            });
        }
        let (descriptor, mut place) = self.place_in(self.buffer_of(memory)?, &offset, ty)?;
        if let Some(element) = self.choose_buffer(descriptor, memory, operands[0])? {
            place.indices.insert(0, element);
        }
        Ok(place)
    }

    fn place_in(&mut self, buffer: Buffer<'_>, offset: &Sum, ty: ValueType) -> Result<(Descriptor, Place), Error> {
        for &view in self.views(buffer) {
            let shape = self.view_shape(buffer, view);
            if let Some(Address { path, leaf }) = Address::find(&shape, offset.clone(), bytes_in(ty)) {
                let descriptor @ Descriptor { class, variable, .. } = self.view_descriptor(buffer, view)?;
                let indices = path.iter().map(|index| self.sum(index)).collect();
                return Ok((descriptor, Place { class, variable, indices, leaf, is_uniform: buffer.is_uniform() }));
            }
        }
        Err(unsupported("an access to a block of the portable layout that is not within one member"))
    }

    fn shared_words(&mut self) -> Id {
        *self.shared.get_or_insert_with(|| {
            let variables = self.shader.variables.of_mode(Mode::Shared).map(|(_, variable)| variable);
            let word = self.w.value_type(WORD);
            let words = self.w.array_type(word, end_of(&self.shader.types, variables, Rules::STD430) / 4);
            self.w.variable("shared_words", StorageClass::Workgroup, words, None)
        })
    }

    fn with_constant(&mut self, op: Spv, value: Id, constant: u32) -> Id {
        let constant = self.w.uint(constant);
        self.w.pure_typed(op, WORD, &[value, constant])
    }

    fn sum(&mut self, sum: &Sum) -> Id {
        let mut total = None;
        for &(variable, factor) in &sum.terms {
            let value = self.id(variable);
            let term = if factor == 1 { value } else { self.with_constant(Spv::IMul, value, factor) };
            total = Some(total.map_or(term, |total| self.w.pure_typed(Spv::IAdd, WORD, &[total, term])));
        }
        match total {
            None => self.w.uint(sum.constant),
            Some(total) if sum.constant == 0 => total,
            Some(total) => self.with_constant(Spv::IAdd, total, sum.constant),
        }
    }

    /// The index of the word that is `skipped` words after a byte offset.
    fn word_index(&mut self, bytes: &Sum, skipped: u8) -> Id {
        let mut bytes = bytes.clone();
        bytes.constant = bytes.constant.wrapping_add(4 * u32::from(skipped));
        if bytes.moves_by(4) {
            return self.sum(&bytes.take(4));
        }
        let bytes = self.sum(&bytes);
        self.with_constant(Spv::ShiftRightLogical, bytes, 2)
    }

    /// A pointer to the scalar that is `skipped` after the first of a place, and its type in memory.
    fn scalar_pointer(&mut self, place: &Place, skipped: u8) -> (Id, Scalar) {
        let mut indices = place.indices.clone();
        let lane = |first: &Sum| Sum { constant: first.constant + u32::from(skipped), ..first.clone() };
        let scalar = match &place.leaf {
            &Leaf::Vector { scalar, lanes, ref first } => {
                indices.extend((lanes > 1).then(|| self.sum(&lane(first))));
                scalar
            }
            Leaf::Matrix { numeric, column, first } => {
                indices.extend([self.sum(column), self.sum(&lane(first))]);
                numeric.scalar
            }
            Leaf::Rows(bytes) => {
                let word = self.word_index(bytes, skipped);
                indices.push(self.with_constant(Spv::ShiftRightLogical, word, 2));
                indices.push(self.with_constant(Spv::BitwiseAnd, word, 3));
                Scalar::Uint
            }
            Leaf::Words(bytes) => {
                indices.push(self.word_index(bytes, skipped));
                Scalar::Uint
            }
        };
        let ty = self.w.stored_type(scalar);
        (self.w.access(place.class, ty, place.variable, &indices), scalar)
    }

    /// Loads through a pointer, and gives the value the IR's type.
    fn load_through(&mut self, place: &Place, pointer: Id, scalar: Scalar, lanes: u8) -> Id {
        let stored = self.w.stored_vector_type(scalar, lanes);
        let loaded = if place.is_uniform {
            self.w.pure(Spv::Load, stored, &[pointer])
        } else {
            self.w.op(Spv::Load, stored, &[pointer])
        };
        let held = self.w.value_type(ValueType::new(held_kind(scalar), lanes));
        self.w.bitcast(loaded, stored, held)
    }

    /// Loads the vector at a place, or its element `index`.
    fn load_vector(&mut self, place: &Place, index: Option<&Sum>, scalar: Scalar, lanes: u8) -> Id {
        let mut indices = place.indices.clone();
        indices.extend(index.map(|index| self.sum(index)));
        let ty = self.w.stored_vector_type(scalar, lanes);
        let pointer = self.w.access(place.class, ty, place.variable, &indices);
        self.load_through(place, pointer, scalar, lanes)
    }

    /// Loads `count` scalars, of the kind that memory holds there.
    fn load_scalars(&mut self, place: &Place, count: u8) -> Lanes {
        // A lane beside those that are needed may be another invocation's to write.
        let start = |first: &Sum, lanes: u8| first.as_constant().filter(|_| place.is_uniform || count == lanes);
        match &place.leaf {
            &Leaf::Vector { scalar, lanes, ref first } if let Some(first) = start(first, lanes) => {
                Lane::range(self.load_vector(place, None, scalar, lanes), lanes, first as u8, count)
            }
            Leaf::Matrix { numeric, column, first } if let Some(first) = start(first, numeric.rows) => {
                let vector = match column.as_constant().filter(|_| place.is_uniform) {
                    Some(index) => {
                        let ty = self.w.matrix_type(numeric.column_value(), numeric.columns);
                        let matrix = self.w.load_once(place.class, ty, place.variable, &place.indices);
                        let column = Column { matrix, columns: numeric.columns, index: index as u8 };
                        self.w.extract_column(numeric.column_value(), column)
                    }
                    None => self.load_vector(place, Some(column), numeric.scalar, numeric.rows),
                };
                Lane::range(vector, numeric.rows, first as u8, count)
            }
            Leaf::Rows(bytes) if bytes.moves_by(16) => {
                let load = |skipped: u8| {
                    let mut within = bytes.clone();
                    within.constant = within.constant.wrapping_add(4 * u32::from(skipped));
                    let row = within.take(16);
                    let source = self.load_vector(place, Some(&row), Scalar::Uint, 4);
                    Lane::Of { source, lanes: 4, lane: (within.constant / 4) as u8 }
                };
                (0..count).map(load).collect()
            }
            _ => {
                let load = |skipped| {
                    let (pointer, scalar) = self.scalar_pointer(place, skipped);
                    Lane::scalar(self.load_through(place, pointer, scalar, 1))
                };
                (0..count).map(load).collect()
            }
        }
    }

    fn load_from(&mut self, place: &Place, ty: ValueType) -> Result<Lanes, Error> {
        let held = leaf_kind(&place.leaf, ty.kind)?;
        let scalars = self.load_scalars(place, ty.lanes * words_in(ty.kind) / words_in(held));
        Ok(self.w.join_words(ty.kind, held, &scalars))
    }

    pub fn load_memory(&mut self, memory: Memory, load: Value) -> Result<Lanes, Error> {
        let place = self.place(memory, self.f.operands(load), self.f.ty(load))?;
        self.load_from(&place, self.f.ty(load))
    }

    /// Loads the first lane of a state value that the stage lists.
    pub fn load_integer_state(&mut self, state: State) -> Result<Id, Error> {
        let position = self.shader.state.iter().position(|value| value.state == state);
        let position = position.ok_or_else(|| unsupported(format_args!("{}, which is not listed", state.name())))?;
        let offset = Sum::constant(16 * position as u32);
        let (_, place) = self.place_in(self.buffer(BindingKind::State, 0)?, &offset, WORD)?;
        let lanes = self.load_from(&place, WORD)?;
        Ok(self.w.gather(WORD.kind, &lanes))
    }

    fn store_through(&mut self, pointer: Id, scalar: Scalar, lanes: &[Lane]) {
        let ty = ValueType::new(held_kind(scalar), lanes.len() as u8);
        let value = self.w.gather(ty.kind, lanes);
        let held = self.w.value_type(ty);
        let stored = self.w.stored_vector_type(scalar, ty.lanes);
        let value = self.w.bitcast(value, held, stored);
        self.w.void(Spv::Store, &[pointer, value]);
    }

    pub fn store_memory(&mut self, memory: Memory, mask: u8, store: Value) -> Result<(), Error> {
        let value = self.f.operand(store, 0);
        let ty = self.f.ty(value);
        let place = self.place(memory, &self.f.operands(store)[1..], ty)?;
        let held = leaf_kind(&place.leaf, ty.kind)?;
        let whole = match &place.leaf {
            &Leaf::Vector { scalar, lanes, .. } => Some((scalar, lanes, None)),
            Leaf::Matrix { numeric, column, .. } => Some((numeric.scalar, numeric.rows, Some(column))),
            Leaf::Rows(_) | Leaf::Words(_) => None,
        };
        if let Some((scalar, count, column)) = whole
            && ty == ValueType::new(held, count)
            && mask == ty.full_mask()
        {
            let mut indices = place.indices.clone();
            indices.extend(column.map(|column| self.sum(column)));
            let stored = self.w.stored_vector_type(scalar, count);
            let pointer = self.w.access(place.class, stored, place.variable, &indices);
            let lanes = Lane::range(self.id(value), count, 0, count);
            self.store_through(pointer, scalar, &lanes);
            return Ok(());
        }
        for lane in (0..ty.lanes).filter(|lane| mask >> lane & 1 != 0) {
            let source = self.lane(value, lane);
            let parts = self.w.split_words(ty.kind, held, source);
            for (skipped, part) in (lane * parts.len() as u8..).zip(parts) {
                let (pointer, scalar) = self.scalar_pointer(&place, skipped);
                self.store_through(pointer, scalar, &[part]);
            }
        }
        Ok(())
    }

    pub fn memory_atomic(&mut self, op: AtomicOp, memory: Memory, value: Value) -> Result<Id, Error> {
        let place = self.place(memory, self.f.operands(value), WORD)?;
        let (pointer, scalar) = self.scalar_pointer(&place, 0);
        if self.f.ty(value) != WORD || held_kind(scalar) != WORD.kind {
            return Err(unsupported("an atomic operation on anything but a 32-bit integer"));
        }
        let scope = if memory.space == Space::Shared { Scope::Workgroup } else { Scope::Device };
        let held = self.w.value_type(WORD);
        let stored = self.w.stored_type(scalar);
        let data: Words = self.operands(value)[2..].iter().map(|&data| self.w.bitcast(data, held, stored)).collect();
        let old = self.atomic(op, stored, pointer, scope, &data);
        Ok(self.w.bitcast(old, stored, held))
    }

    /// A relaxed atomic operation. `data` is in the IR's order.
    pub fn atomic(&mut self, op: AtomicOp, ty: Id, pointer: Id, scope: Scope, data: &[Id]) -> Id {
        let (scope, relaxed) = (self.w.uint(scope as u32), self.w.uint(0));
        let opcode = match op {
            AtomicOp::Add => Spv::AtomicIAdd,
            AtomicOp::IMin => Spv::AtomicSMin,
            AtomicOp::UMin => Spv::AtomicUMin,
            AtomicOp::IMax => Spv::AtomicSMax,
            AtomicOp::UMax => Spv::AtomicUMax,
            AtomicOp::And => Spv::AtomicAnd,
            AtomicOp::Or => Spv::AtomicOr,
            AtomicOp::Xor => Spv::AtomicXor,
            AtomicOp::Exchange => Spv::AtomicExchange,
            AtomicOp::CompareExchange => {
                let operands = [pointer, scope, relaxed, relaxed, data[1], data[0]];
                let old = self.w.op(Spv::AtomicCompareExchange, ty, &operands);
                return self.w.keep(old);
            }
        };
        let old = self.w.op(opcode, ty, &[pointer, scope, relaxed, data[0]]);
        self.w.keep(old)
    }

    /// The size up to the end of the last whole element of the array that ends a storage buffer.
    pub fn buffer_size(&mut self, memory: Memory, value: Value) -> Result<Id, Error> {
        let buffer = self.buffer_of(memory)?;
        let view: View = self.views(buffer)[0];
        let shape = self.view_shape(buffer, view);
        let Shape::Struct { members, .. } = &*shape else { unreachable!("a block is a structure") };
        let (start, stride) = match members.last().map(|last| (last.offset, &last.shape)) {
            Some((start, &Shape::Array { length: None, stride, .. })) => (start, stride),
            Some((start, Shape::Words)) => (start, 4),
            _ => return Err(unsupported("the size of a buffer that ends in no unsized array")),
        };
        let descriptor = self.view_descriptor(buffer, view)?;
        let element = self.choose_buffer(descriptor, memory, self.f.operand(value, 0))?;
        let block = self.w.access(descriptor.class, descriptor.ty, descriptor.variable, element.as_slice());
        let length = self.w.typed(Spv::ArrayLength, WORD, &[block, members.len() as u32 - 1]);
        let bytes = self.with_constant(Spv::IMul, length, stride);
        Ok(if start == 0 { bytes } else { self.with_constant(Spv::IAdd, bytes, start) })
    }
}

/// The kind of the scalars at a leaf, from which an access makes its own.
fn leaf_kind(leaf: &Leaf, accessed: Kind) -> Result<Kind, Error> {
    let held = match *leaf {
        Leaf::Vector { scalar, .. } => held_kind(scalar),
        Leaf::Matrix { numeric, .. } => numeric.scalar.kind(),
        Leaf::Rows(_) | Leaf::Words(_) => WORD.kind,
    };
    if held == accessed || held == WORD.kind || held.bits() == 32 && accessed != Kind::Bool {
        Ok(held)
    } else {
        Err(unsupported("an access to a member as another type"))
    }
}

//! Descriptors, and accesses to the memory that is addressed in bytes.
//!
//! An offset may be computed, so every buffer is declared as plain words: a uniform buffer as rows of four.
//! Uniform buffers also have a view by name, in `named`.

use spirv::{Capability, Decoration, Op as Spv, Scope, StorageClass};

use super::code::Translator;
use super::declared::Descriptor;
use super::error::unsupported;
use super::map::{Binding, BindingKind, Uniform};
use super::types::words_in;
use super::writer::{Id, Words};
use crate::Stage;
use crate::nir::layout::Rules;
use crate::nir::{Access, AtomicOp, Kind, Memory, Mode, Packing, Space, Texture, Value, ValueType, Variable};
use crate::st::Error;

const ROW: ValueType = ValueType::new(Kind::Int32, 4);
const WORD: ValueType = ValueType::INT;

/// What a new binding holds.
pub(super) struct Resource<'a> {
    pub name: &'a str,
    pub kind: BindingKind,
    pub first: u32,
    pub count: u32,
    pub size: Option<u32>,
    pub texture: Option<Texture>,
}

/// The array of words or rows that an access indexes.
struct Buffer {
    class: StorageClass,
    variable: Id,
    indices: Words,
}

pub(super) fn block_rules(block: &Variable) -> Rules {
    Rules { packing: block.qualifiers.packing.unwrap_or(Packing::Std140), row_major: false }
}

impl BindingKind {
    pub(super) fn of(space: Space) -> Self {
        match space {
            Space::Ubo => Self::UniformBlock,
            Space::Ssbo => Self::StorageBlock,
            Space::Counter => Self::CounterBuffer,
            Space::State => Self::State,
            Space::Uniform | Space::Shared => Self::Uniforms,
        }
    }
}

impl<'a> Translator<'a> {
    /// Declares the variable through which a resource is accessed.
    pub fn bind(&mut self, resource: Resource<'_>, class: StorageClass, ty: Id) -> Descriptor {
        let descriptor = self.declare_descriptor(&resource, class, ty);
        let indices = resource.first..resource.first + resource.count;
        self.descriptors.extend(indices.map(|index| ((resource.kind, index), descriptor)));
        descriptor
    }

    /// Declares a variable for a resource, which gets a binding unless it has one.
    pub fn declare_descriptor(&mut self, resource: &Resource<'_>, class: StorageClass, ty: Id) -> Descriptor {
        let &Resource { name, kind, first, count, size, texture } = resource;
        let bindings = &mut self.map.bindings;
        let position = bindings.iter().take_while(|it| (it.kind, it.index) != (kind, first)).count();
        // The graphics stages take turns, so that each can be numbered without knowing the others.
        let binding = match self.shader.stage {
            Stage::Compute => position as u32,
            stage => position as u32 * Stage::Compute as u32 + stage as u32,
        };
        if position == bindings.len() {
            bindings.push(Binding { name: name.into(), kind, set: 0, binding, index: first, count, size, texture });
        }
        let declared = if count > 1 { self.w.array_type(ty, count) } else { ty };
        let variable = self.w.variable(name, class, declared, None);
        self.w.decorate(variable, Decoration::DescriptorSet, &[0]);
        self.w.decorate(variable, Decoration::Binding, &[binding]);
        Descriptor { variable, ty, class, first, count }
    }

    /// The index into a descriptor array, if there is one, of the resource `base + offset`.
    pub fn element(&mut self, descriptor: Descriptor, base: u16, offset: Value, indexing: Capability) -> Option<Id> {
        let skipped = u32::from(base) - descriptor.first;
        (descriptor.count > 1).then(|| match self.f.constant_index(offset) {
            Some(offset) => self.w.uint(skipped.saturating_add(offset).min(descriptor.count - 1)),
            None => {
                self.w.require(indexing);
                let offset = self.id(offset);
                self.add(offset, skipped)
            }
        })
    }

    pub fn decorate_access(&mut self, variable: Id, access: Access) {
        let decorations = [
            (Decoration::Coherent, access.intersects(Access::COHERENT | Access::VOLATILE)),
            (Decoration::Volatile, access.contains(Access::VOLATILE)),
            (Decoration::NonWritable, access.contains(Access::READONLY)),
            (Decoration::NonReadable, access.contains(Access::WRITEONLY)),
            (Decoration::Aliased, !access.contains(Access::RESTRICT)),
        ];
        decorations
            .into_iter()
            .filter(|it| it.1)
            .for_each(|(decoration, _)| self.w.decorate(variable, decoration, &[]));
    }

    fn add(&mut self, value: Id, constant: u32) -> Id {
        let addend = self.w.uint(constant);
        if constant == 0 { value } else { self.w.typed(Spv::IAdd, WORD, &[value, addend]) }
    }

    /// The end of the last variable of a mode.
    fn size_of(&self, mode: Mode, rules: Rules) -> u32 {
        let end = |it: &Variable| it.placement.offset.saturating_add(self.shader.types.extent(it.ty, rules).size);
        self.shader.variables.of_mode(mode).map(|(_, variable)| end(variable)).max().unwrap_or(0)
    }

    /// The block, or array of blocks, that holds one of the stage's buffers.
    pub fn block(&self, kind: BindingKind, index: u32) -> Option<&'a Variable> {
        let mode = match kind {
            BindingKind::UniformBlock => Mode::Ubo,
            BindingKind::StorageBlock => Mode::Ssbo,
            _ => return None,
        };
        let buffers = |it: &Variable| it.placement.buffer..it.placement.buffer + self.shader.types.elements(it.ty);
        self.shader.variables.of_mode(mode).map(|(_, block)| block).find(|block| buffers(block).contains(&index))
    }

    pub fn describe_buffer(&mut self, kind: BindingKind, index: u32) -> Result<Resource<'a>, Error> {
        let (types, block) = (&self.shader.types, self.block(kind, index));
        let (name, size) = match (kind, block) {
            (BindingKind::Uniforms, _) => {
                self.list_uniforms();
                ("uniforms", Some(self.size_of(Mode::Uniform, Rules::STD140)))
            }
            (BindingKind::State, _) => ("state", Some(16 * self.shader.state.len() as u32)),
            (BindingKind::CounterBuffer, _) => ("counters", None),
            (BindingKind::UniformBlock, Some(block)) => {
                (&*block.name, Some(types.extent(types.innermost(block.ty), block_rules(block)).size))
            }
            (_, Some(block)) => (&*block.name, None),
            (_, None) => return Err(unsupported("a buffer that the shader does not declare")),
        };
        let (first, count) = block.map_or((index, 1), |block| (block.placement.buffer, types.elements(block.ty)));
        Ok(Resource {
            name,
            kind,
            first,
            count,
            size: size.map(|size| size.max(1).next_multiple_of(16)),
            texture: None,
        })
    }

    fn declare_buffer(&mut self, kind: BindingKind, index: u32) -> Result<Descriptor, Error> {
        let resource = self.describe_buffer(kind, index)?;
        let ty = self.block_type(resource.name, resource.size);
        if resource.size.is_some() {
            return Ok(self.bind(resource, StorageClass::Uniform, ty));
        }
        let (descriptor, types) = (self.bind(resource, StorageClass::StorageBuffer, ty), &self.shader.types);
        // One variable serves all the members, so it is as strict as the strictest.
        let access = self.block(kind, index).map_or(Access::COHERENT, |block| {
            let fields = types.as_struct(types.innermost(block.ty)).into_iter().flat_map(|it| &it.fields);
            let any: Access = fields.map(|field| field.qualifiers.access).collect();
            block.qualifiers.access | any & (Access::COHERENT | Access::VOLATILE)
        });
        self.decorate_access(descriptor.variable, access);
        Ok(descriptor)
    }

    fn list_uniforms(&mut self) {
        let types = &self.shader.types;
        let uniforms = self.shader.variables.of_mode(Mode::Uniform).map(|(_, variable)| variable);
        let listed = uniforms.filter(|it| types.extent(it.ty, Rules::STD140).size > 0).map(|it| Uniform {
            name: it.name.to_string(),
            type_name: types.display(it.ty).to_string(),
            offset: it.placement.offset,
        });
        self.map.uniforms = listed.collect();
    }

    /// A block of `size` bytes in rows, or of any number of words.
    fn block_type(&mut self, name: &str, size: Option<u32>) -> Id {
        let array = match size {
            Some(size) => {
                let operands = [self.w.value_type(ROW), self.w.uint(size / 16)];
                self.w.new_type(Spv::TypeArray, &operands)
            }
            None => {
                let word = self.w.value_type(WORD);
                self.w.new_type(Spv::TypeRuntimeArray, &[word])
            }
        };
        self.w.decorate(array, Decoration::ArrayStride, &[if size.is_some() { 16 } else { 4 }]);
        let block = self.w.new_type(Spv::TypeStruct, &[array]);
        self.w.decorate(block, Decoration::Block, &[]);
        self.w.decorate_member(block, 0, Decoration::Offset, &[0]);
        self.w.name(block, &format!("{name}_words"));
        self.w.name_member(block, 0, "words");
        block
    }

    fn descriptor(&mut self, memory: Memory, offset: Value) -> Result<(Descriptor, Option<Id>), Error> {
        let kind = BindingKind::of(memory.space);
        let indexing = match memory.space {
            Space::Ubo => Capability::UniformBufferArrayDynamicIndexing,
            _ => Capability::StorageBufferArrayDynamicIndexing,
        };
        let descriptor = match self.descriptors.get(&(kind, memory.base.into())) {
            Some(&descriptor) => descriptor,
            None => self.declare_buffer(kind, memory.base.into())?,
        };
        if u32::from(memory.base + memory.count) > descriptor.first + descriptor.count {
            return Err(unsupported("a choice between blocks that are not of one array"));
        }
        Ok((descriptor, self.element(descriptor, memory.base, offset, indexing)))
    }

    fn buffer(&mut self, memory: Memory, offset: Value) -> Result<Buffer, Error> {
        if memory.space == Space::Shared {
            let class = StorageClass::Workgroup;
            let variable = self.shared.unwrap_or_else(|| {
                let word = self.w.value_type(WORD);
                let words = self.w.array_type(word, self.size_of(Mode::Shared, Rules::STD430) / 4);
                self.w.variable("shared_words", class, words, None)
            });
            self.shared = Some(variable);
            return Ok(Buffer { class, variable, indices: Words::new() });
        }
        let (Descriptor { class, variable, .. }, element) = self.descriptor(memory, offset)?;
        Ok(Buffer { class, variable, indices: element.into_iter().chain([self.w.uint(0)]).collect() })
    }

    /// `(offset + bytes) >> shift & mask`
    fn index(&mut self, offset: Value, bytes: u32, shift: u32, mask: u32) -> Id {
        if let Some(offset) = self.f.constant_index(offset) {
            return self.w.uint(offset.wrapping_add(bytes) >> shift & mask);
        }
        let offset = self.id(offset);
        let operands = [self.add(offset, bytes), self.w.uint(shift)];
        let operands = [self.w.typed(Spv::ShiftRightLogical, WORD, &operands), self.w.uint(mask)];
        if mask == u32::MAX { operands[0] } else { self.w.typed(Spv::BitwiseAnd, WORD, &operands) }
    }

    fn word_pointer(&mut self, buffer: &Buffer, offset: Value, word: u32) -> Id {
        let mut indices = buffer.indices.clone();
        if buffer.class == StorageClass::Uniform {
            indices.extend([self.index(offset, 4 * word, 4, u32::MAX), self.index(offset, 4 * word, 2, 3)]);
        } else {
            indices.push(self.index(offset, 4 * word, 2, u32::MAX));
        }
        let ty = self.w.value_type(WORD);
        self.w.access(buffer.class, ty, buffer.variable, &indices)
    }

    pub fn load_memory(&mut self, memory: Memory, load: Value) -> Result<Id, Error> {
        if let Some(loaded) = self.load_named(memory, load)? {
            return Ok(loaded);
        }
        let (ty, offset) = (self.f.ty(load), self.f.operand(load, 1));
        let mut buffer = self.buffer(memory, self.f.operand(load, 0))?;
        let (word, width) = (self.w.value_type(WORD), words_in(ty.kind));
        // A vector of four lanes starts a row, wherever that is.
        let first = self.f.constant_index(offset).map(|bytes| (bytes / 4 % 4) as u8).or((ty.lanes == 4).then_some(0));
        if let Some(first) = first.filter(|first| first + ty.lanes <= 4 && buffer.class == StorageClass::Uniform)
            && ty.kind.bits() == 32
        {
            buffer.indices.push(self.index(offset, 0, 4, u32::MAX));
            let [row, from, to] = [ROW, WORD.with_lanes(ty.lanes), ty].map(|ty| self.w.value_type(ty));
            let row = self.w.load(buffer.class, row, buffer.variable, &buffer.indices);
            let lanes = self.w.swizzle(row, ROW, &[0, 1, 2, 3][first.into()..][..ty.lanes.into()]);
            return Ok(self.w.bitcast(lanes, from, to));
        }
        let load = |at: u8| {
            let pointer = self.word_pointer(&buffer, offset, at.into());
            self.w.op(Spv::Load, word, &[pointer])
        };
        let words: Words = (0..ty.lanes * width).map(load).collect();
        let lanes: Words = words.chunks(width.into()).map(|words| self.w.join_words(ty.kind, word, words)).collect();
        Ok(self.w.vector(ty, &lanes))
    }

    pub fn store_memory(&mut self, memory: Memory, mask: u8, store: Value) -> Result<(), Error> {
        let (value, ty) = (self.operand(store, 0), self.f.ty(self.f.operand(store, 0)));
        let (buffer, word) = (self.buffer(memory, self.f.operand(store, 1))?, self.w.value_type(WORD));
        for lane in (0..ty.lanes).filter(|lane| mask >> lane & 1 != 0) {
            let scalar = self.w.lane(value, ty, lane);
            for (at, word) in (u32::from(lane * words_in(ty.kind))..).zip(self.w.split_words(ty.kind, word, scalar)) {
                let pointer = self.word_pointer(&buffer, self.f.operand(store, 2), at);
                self.w.void(Spv::Store, &[pointer, word]);
            }
        }
        Ok(())
    }

    pub fn memory_atomic(&mut self, op: AtomicOp, memory: Memory, value: Value) -> Result<Id, Error> {
        if self.f.ty(value) != WORD {
            return Err(unsupported("an atomic operation on anything but a 32-bit integer"));
        }
        let buffer = self.buffer(memory, self.f.operand(value, 0))?;
        let pointer = self.word_pointer(&buffer, self.f.operand(value, 1), 0);
        let scope = if memory.space == Space::Shared { Scope::Workgroup } else { Scope::Device };
        let (ty, operands) = (self.w.value_type(WORD), self.operands(value));
        Ok(self.atomic(op, ty, pointer, scope, &operands[2..]))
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
                return self.w.op(
                    Spv::AtomicCompareExchange,
                    ty,
                    &[pointer, scope, relaxed, relaxed, data[1], data[0]],
                );
            }
        };
        self.w.op(opcode, ty, &[pointer, scope, relaxed, data[0]])
    }

    pub fn buffer_size(&mut self, memory: Memory, value: Value) -> Result<Id, Error> {
        let (descriptor, element) = self.descriptor(memory, self.f.operand(value, 0))?;
        let block = self.w.access(descriptor.class, descriptor.ty, descriptor.variable, element.as_slice());
        let operands = [self.w.typed(Spv::ArrayLength, WORD, &[block, 0]), self.w.uint(4)];
        Ok(self.w.typed(Spv::IMul, WORD, &operands))
    }
}

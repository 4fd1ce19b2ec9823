//! Declares buffers.
//!
//! In the portable layout a buffer has one view, with members that cover all of it. Otherwise a uniform buffer has a
//! view of the members that are cheap to declare, and one of plain words for the rest. A storage buffer has only that.

use std::rc::Rc;

use smol_str::{SmolStr, format_smolstr};
use spirv::{Decoration, Op as Spv, StorageClass};

use super::bindings::{Resource, access_decorations, counter_buffer_name};
use super::code::Translator;
use super::declared::{BufferView, Descriptor, View};
use super::error::unsupported;
use super::limits;
use super::map::{BindingKind, Uniform};
use super::options::Vulkan;
use super::shapes::{self, Member, Shape};
use super::writer::{Id, Words};
use crate::nir::layout::Rules;
use crate::nir::{Access, Contents, Mode, Packing, Scalar, Types, ValueType, Variable};
use crate::st::Error;

/// One of the stage's buffers, or an array of them.
#[derive(Clone, Copy)]
pub(super) struct Buffer<'a> {
    pub kind: BindingKind,
    /// The stage's index of the first.
    pub first: u32,
    /// The variable, if it is a uniform or storage block.
    block: Option<&'a Variable>,
}

impl Buffer<'_> {
    /// Whether nothing changes it during a draw.
    pub fn is_uniform(&self) -> bool {
        !matches!(self.kind, BindingKind::StorageBlock | BindingKind::CounterBuffer)
    }
}

fn block_rules(block: &Variable) -> Rules {
    Rules { packing: block.qualifiers.packing.unwrap_or(Packing::Std140), row_major: false }
}

/// The end of the last of these variables.
pub(super) fn end_of<'a>(types: &Types, variables: impl Iterator<Item = &'a Variable>, rules: Rules) -> u32 {
    variables.map(|it| it.placement.offset.saturating_add(types.extent(it.ty, rules).size)).max().unwrap_or(0)
}

impl<'a> Translator<'a> {
    /// The buffer, or array of buffers, that holds one of the stage's.
    pub fn buffer(&self, kind: BindingKind, index: u32) -> Result<Buffer<'a>, Error> {
        let mode = match kind {
            BindingKind::UniformBlock => Mode::Ubo,
            BindingKind::StorageBlock => Mode::Ssbo,
            _ => return Ok(Buffer { kind, first: index, block: None }),
        };
        let indices = |it: &Variable| it.placement.buffer..it.placement.buffer + self.shader.types.elements(it.ty);
        let found = self.shader.variables.of_mode(mode).find(|(_, block)| indices(block).contains(&index));
        let (_, block) = found.ok_or_else(|| unsupported("a buffer that the shader does not declare"))?;
        Ok(Buffer { kind, first: block.placement.buffer, block: Some(block) })
    }

    /// The views to try, in order.
    pub fn views(&self, buffer: Buffer<'_>) -> &'static [View] {
        match self.stage.shared() {
            Some(_) => &[View::Members],
            None if buffer.is_uniform() => &[View::Members, View::Words],
            None => &[View::Words],
        }
    }

    fn view(&mut self, buffer: Buffer<'_>, view: View) -> &mut BufferView {
        let key = (buffer.kind, buffer.first, view);
        if !self.buffers.views.contains_key(&key) {
            let shape = Rc::new(self.build_shape(buffer, view));
            self.buffers.views.insert(key, BufferView { shape, descriptor: None });
        }
        self.buffers.views.get_mut(&key).expect("a view that was just made")
    }

    pub fn view_shape(&mut self, buffer: Buffer<'_>, view: View) -> Rc<Shape> {
        Rc::clone(&self.view(buffer, view).shape)
    }

    /// A view's variable, which is declared on first use.
    pub fn view_descriptor(&mut self, buffer: Buffer<'_>, view: View) -> Result<Descriptor, Error> {
        if let Some(descriptor) = self.view(buffer, view).descriptor {
            return Ok(descriptor);
        }
        let descriptor = self.declare_view(buffer, view)?;
        self.view(buffer, view).descriptor = Some(descriptor);
        Ok(descriptor)
    }

    /// The uniforms of the default block, with their table of types: in the portable layout, the whole program's.
    fn default_block(&self) -> (&'a Types, Vec<&'a Variable>) {
        let (types, mut variables): (_, Vec<_>) = match self.stage.shared() {
            Some(shared) => (&shared.types, shared.variables_of(self.shader.stage).iter().collect()),
            None => (&self.shader.types, self.shader.variables.iter().map(|(_, variable)| variable).collect()),
        };
        variables.retain(|variable| variable.mode == Mode::Uniform);
        (types, variables)
    }

    fn buffer_name(&self, buffer: Buffer<'_>) -> SmolStr {
        let shared = self.stage.shared();
        match (buffer.kind, buffer.block) {
            (_, Some(block)) => block.name.clone(),
            (BindingKind::State, _) => "state".into(),
            (BindingKind::Uniforms, _) => match shared.and_then(|shared| shared.program_of(self.shader.stage)) {
                Some(program @ 1..) => format_smolstr!("uniforms_{program}"),
                _ => "uniforms".into(),
            },
            _ => {
                let is_inside = |it: &Variable| {
                    self.shader.types.contains(it.ty, Contents::ATOMIC) && it.placement.buffer == buffer.first
                };
                let counter = self.shader.variables.of_mode(Mode::Uniform).find(|(_, it)| is_inside(it));
                counter.filter(|_| shared.is_some()).map_or("counters".into(), |(_, it)| counter_buffer_name(it))
            }
        }
    }

    /// The bytes that a uniform buffer must have.
    fn required_size(&self, buffer: Buffer<'_>) -> Option<u32> {
        let size = match (buffer.kind, buffer.block) {
            (BindingKind::Uniforms, _) => {
                let (types, uniforms) = self.default_block();
                end_of(types, uniforms.into_iter(), Rules::STD140)
            }
            (BindingKind::State, _) => 16 * self.shader.state.len() as u32,
            (BindingKind::UniformBlock, Some(block)) => {
                self.shader.types.extent(self.shader.types.innermost(block.ty), block_rules(block)).size
            }
            _ => return None,
        };
        Some(size.max(1).next_multiple_of(16))
    }

    fn source_members(&self, buffer: Buffer<'_>) -> Vec<Member> {
        let types = &self.shader.types;
        let mut members = match (buffer.kind, buffer.block) {
            (_, Some(block)) => shapes::members_of(types, types.innermost(block.ty), block_rules(block)),
            (BindingKind::State, _) => shapes::state_members(&self.shader.state),
            (BindingKind::Uniforms, _) => {
                let (types, uniforms) = self.default_block();
                let member = |it: &Variable| Member::of(types, &it.name, it.ty, it.placement.offset, Rules::STD140);
                uniforms.into_iter().filter_map(member).collect()
            }
            _ => vec![Member::words()],
        };
        members.sort_by_key(|member| member.offset);
        members
    }

    fn build_shape(&self, buffer: Buffer<'_>, view: View) -> Shape {
        let name = self.buffer_name(buffer);
        if view == View::Words {
            let words =
                self.required_size(buffer).map_or_else(Member::words, |size| Member::rows("words".into(), 0, size));
            return Shape::Struct { name: format_smolstr!("{name}_words"), members: vec![words] };
        }
        let mut members = self.source_members(buffer);
        if self.stage.shared().is_none() {
            members.retain(|member| member.suits_uniform_buffer() && !member.shape.has_64_bit_part());
            members.truncate(limits::MEMBERS.most);
        } else if buffer.is_uniform() {
            members = shapes::for_uniform_buffer(members);
        } else {
            members = shapes::without_gaps(members);
            if members.len() > limits::MEMBERS.most || !members.iter().all(|member| member.shape.is_within_limits()) {
                members = vec![Member::words()];
            }
        }
        Shape::Struct { name, members }
    }

    fn declare_view(&mut self, buffer: Buffer<'_>, view: View) -> Result<Descriptor, Error> {
        let size = self.required_size(buffer);
        let mut kind = buffer.kind;
        if kind == BindingKind::Uniforms {
            self.list_uniforms();
            if self.options.max_uniform_buffer_range.is_some_and(|range| size > Some(range)) {
                kind = BindingKind::StorageUniforms;
            }
        }
        let access = self.storage_access(buffer, kind);
        let (class, decoration) = match access {
            None => (StorageClass::Uniform, Decoration::Block),
            Some(_) if self.w.vulkan == Vulkan::V1_0 => (StorageClass::Uniform, Decoration::BufferBlock),
            Some(_) => (StorageClass::StorageBuffer, Decoration::Block),
        };
        let shape = self.view_shape(buffer, view);
        let Shape::Struct { name: type_name, members } = &*shape else { unreachable!("a block is a structure") };
        let ty = self.struct_type(type_name, members);
        self.w.decorate(ty, decoration, &[]);

        let name = self.buffer_name(buffer);
        let count = buffer.block.map_or(1, |block| self.shader.types.elements(block.ty));
        let resource = Resource { name: &name, kind, first: buffer.first, count, size, texture: None };
        // In GLSL, an instance may not have the name of its block.
        let descriptor = self.declare_descriptor(&resource, &format!("{type_name}_data"), class, ty)?;
        if let Some(access) = access {
            self.decorate_access(descriptor.variable, access & Access::RESTRICT);
            for member in 0..members.len() as u32 {
                for decoration in access_decorations(access) {
                    self.w.decorate_member(ty, member, decoration, &[]);
                }
            }
        }
        Ok(descriptor)
    }

    /// The memory qualifiers of a storage buffer, which is as strict as its strictest member. `None` for a uniform one.
    fn storage_access(&self, buffer: Buffer<'_>, kind: BindingKind) -> Option<Access> {
        let types = &self.shader.types;
        match (kind, buffer.block) {
            (BindingKind::StorageUniforms, _) => Some(Access::READONLY),
            (BindingKind::CounterBuffer, _) => Some(Access::COHERENT),
            (BindingKind::StorageBlock, Some(block)) => {
                let fields = types.as_struct(types.innermost(block.ty)).into_iter().flat_map(|it| &it.fields);
                let any: Access = fields.map(|field| field.qualifiers.access).collect();
                Some(block.qualifiers.access | any & (Access::COHERENT | Access::VOLATILE))
            }
            _ => None,
        }
    }

    fn list_uniforms(&mut self) {
        let (types, uniforms) = self.default_block();
        let listed = uniforms.into_iter().filter(|it| types.extent(it.ty, Rules::STD140).size > 0).map(|it| Uniform {
            name: it.name.to_string(),
            type_name: types.display(it.ty).to_string(),
            offset: it.placement.offset,
        });
        self.map.uniforms = listed.collect();
    }

    fn shape_type(&mut self, shape: &Shape) -> Id {
        match *shape {
            Shape::Vector(scalar, lanes) => self.w.stored_vector_type(scalar, lanes),
            Shape::Matrix { numeric, .. } => self.w.matrix_type(numeric.column_value(), numeric.columns),
            Shape::Array { ref element, length, stride } => {
                let element = self.shape_type(element);
                self.strided_array_type(element, length, stride)
            }
            Shape::Struct { ref name, ref members } => {
                self.buffers.structures.get(shape).copied().unwrap_or_else(|| {
                    let ty = self.struct_type(name, members);
                    self.buffers.structures.insert(shape.clone(), ty);
                    ty
                })
            }
            Shape::Rows(rows) => {
                let row = self.w.stored_vector_type(Scalar::Uint, 4);
                self.strided_array_type(row, Some(rows), 16)
            }
            Shape::Words => {
                let word = self.w.value_type(ValueType::INT);
                self.strided_array_type(word, None, 4)
            }
        }
    }

    fn strided_array_type(&mut self, element: Id, length: Option<u32>, stride: u32) -> Id {
        let array = match length.map(|length| self.w.uint(length)) {
            Some(length) => self.w.new_type(Spv::TypeArray, &[element, length]),
            None => self.w.new_type(Spv::TypeRuntimeArray, &[element]),
        };
        self.w.decorate(array, Decoration::ArrayStride, &[stride]);
        array
    }

    fn struct_type(&mut self, name: &str, members: &[Member]) -> Id {
        let parts: Words = members.iter().map(|member| self.shape_type(&member.shape)).collect();
        let structure = self.w.new_type(Spv::TypeStruct, &parts);
        self.w.name(structure, name);
        for (index, member) in (0..).zip(members) {
            self.w.name_member(structure, index, &member.name);
            self.w.decorate_member(structure, index, Decoration::Offset, &[member.offset]);
            let mut innermost = &member.shape;
            while let Shape::Array { element, .. } = innermost {
                innermost = element;
            }
            if let Shape::Matrix { stride, row_major, .. } = *innermost {
                let order = if row_major { Decoration::RowMajor } else { Decoration::ColMajor };
                self.w.decorate_member(structure, index, order, &[]);
                self.w.decorate_member(structure, index, Decoration::MatrixStride, &[stride]);
            }
        }
        structure
    }
}

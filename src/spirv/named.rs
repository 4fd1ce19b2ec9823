//! Uniform buffers with their members' names and types, for debuggers and SPIRV-Cross.
//!
//! A load at a constant offset goes through this view. Any other uses the plain words of the same binding.

use spirv::{Decoration, Op as Spv, StorageClass};

use super::code::Translator;
use super::declared::{Member, View};
use super::map::BindingKind;
use super::memory::block_rules;
use super::writer::{Id, Words, Writer};
use crate::nir::layout::Rules;
use crate::nir::{Contents, Memory, Mode, Numeric, Packing, Space, Struct, Type, TypeKind, Types, Value, ValueType};
use crate::st::Error;

/// What a view leaves out: what takes no room, and what would need a capability even if nothing reads it.
const LEFT_OUT: Contents = Contents::OPAQUE.union(Contents::WIDE).union(Contents::UNSIZED).union(Contents::SUBROUTINE);
/// SPIR-V's limit on the members of a structure.
const MAX_MEMBERS: usize = 16383;

fn members<'a>(types: &'a Types, structure: &'a Struct, rules: Rules) -> Vec<Member<'a>> {
    let placed = structure.fields.iter().zip(types.member_extents(structure, rules));
    placed
        .map(|(field, (offset, _))| Member { name: &field.name, ty: field.ty, offset, rules: rules.inside(field) })
        .collect()
}

impl Writer {
    fn laid_out_type(&mut self, types: &Types, ty: Type, rules: Rules) -> Id {
        match types.kind(ty) {
            TypeKind::Numeric(Numeric { scalar, rows, columns }) => {
                let scalar = self.word_type(scalar);
                let column = self.vector_type(scalar, rows);
                if columns == 1 { column } else { self.ty(Spv::TypeMatrix, &[column, columns.into()]) }
            }
            TypeKind::Array(element, length) => {
                let operands = [self.laid_out_type(types, element, rules), self.uint(length.unwrap_or(1))];
                let array = self.new_type(Spv::TypeArray, &operands);
                self.decorate(array, Decoration::ArrayStride, &[types.array_stride(element, rules)]);
                array
            }
            TypeKind::Struct(structure) => self.struct_type(types, &structure.name, &members(types, structure, rules)),
            _ => self.value_type(ValueType::INT),
        }
    }

    fn struct_type(&mut self, types: &Types, name: &str, members: &[Member<'_>]) -> Id {
        let parts: Words = members.iter().map(|member| self.laid_out_type(types, member.ty, member.rules)).collect();
        let structure = self.new_type(Spv::TypeStruct, &parts);
        self.name(structure, name);
        for (index, &Member { name, ty, offset, rules }) in (0..).zip(members) {
            self.name_member(structure, index, name);
            self.decorate_member(structure, index, Decoration::Offset, &[offset]);
            if let Some(matrix) = types.innermost(ty).numeric().filter(|numeric| numeric.columns > 1) {
                let order = if rules.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
                self.decorate_member(structure, index, order, &[]);
                self.decorate_member(structure, index, Decoration::MatrixStride, &[rules.matrix_stride(matrix)]);
            }
        }
        structure
    }
}

/// The member at or before an offset: its position, itself, and the offset within it.
fn member_at<'a>(members: &[Member<'a>], offset: u32) -> Option<(u32, Member<'a>, u32)> {
    let position = members.partition_point(|member| member.offset <= offset).checked_sub(1)?;
    Some((position as u32, members[position], offset - members[position].offset))
}

/// The indices of the vector that holds the word at an offset, its type, and the word's lane.
fn locate(types: &Types, top: &[Member<'_>], offset: u32) -> Option<(Words, Numeric, u8)> {
    let (position, Member { mut ty, mut rules, .. }, mut offset) = member_at(top, offset)?;
    let mut path = Words::from_slice(&[position]);
    loop {
        match types.kind(ty) {
            TypeKind::Struct(structure) => {
                let (position, member, within) = member_at(&members(types, structure, rules), offset)?;
                path.push(position);
                (ty, rules, offset) = (member.ty, member.rules, within);
            }
            TypeKind::Array(element, length) => {
                let stride = types.array_stride(element, rules);
                path.push(offset.checked_div(stride).filter(|&index| Some(index) < length)?);
                (ty, offset) = (element, offset % stride);
            }
            TypeKind::Numeric(matrix @ Numeric { columns: 2.., .. }) => {
                let (major, minor) = (offset / rules.matrix_stride(matrix), offset % rules.matrix_stride(matrix) / 4);
                let (column, row) = if rules.row_major { (minor, major) } else { (major, minor) };
                path.push(Some(column).filter(|&column| column < matrix.columns.into())?);
                (ty, offset) = (Type::vector(matrix.scalar, matrix.rows), 4 * row);
            }
            _ => return Some((path, ty.numeric()?, (offset / 4).try_into().ok()?)),
        }
    }
}

impl<'a> Translator<'a> {
    fn declare_view(&mut self, kind: BindingKind, index: u32) -> Result<Option<View<'a>>, Error> {
        let (shader, types) = (self.shader, &self.shader.types);
        let (resource, block) = (self.describe_buffer(kind, index)?, self.block(kind, index));
        let mut members = match block.and_then(|block| Some((block, types.as_struct(types.innermost(block.ty))?))) {
            Some((block, structure)) => members(types, structure, block_rules(block)),
            None => {
                let uniforms = shader.variables.of_mode(Mode::Uniform).map(|(_, it)| it);
                uniforms
                    .map(|it| Member { name: &it.name, ty: it.ty, offset: it.placement.offset, rules: Rules::STD140 })
                    .collect()
            }
        };
        // Vulkan allows `std430` in a uniform buffer only with a feature.
        members.retain(|member| !types.contains(member.ty, LEFT_OUT) && member.rules.packing != Packing::Std430);
        members.sort_by_key(|member| member.offset);
        Ok((1..=MAX_MEMBERS).contains(&members.len()).then(|| {
            let ty = self.w.struct_type(types, resource.name, &members);
            self.w.decorate(ty, Decoration::Block, &[]);
            View { descriptor: self.declare_descriptor(&resource, StorageClass::Uniform, ty), members }
        }))
    }

    /// A load from a uniform buffer by its member's name, if it lies within one known vector.
    pub fn load_named(&mut self, memory: Memory, load: Value) -> Result<Option<Id>, Error> {
        let (kind, ty) = (BindingKind::of(memory.space), self.f.ty(load));
        let is_named = matches!(memory.space, Space::Uniform | Space::Ubo) && ty.kind.bits() == 32;
        let [Some(buffer), Some(offset)] =
            [0, 1].map(|at| self.f.constant_index(self.f.operand(load, at)).filter(|_| is_named))
        else {
            return Ok(None);
        };
        let index = u32::from(memory.base).saturating_add(buffer);
        let key = (kind, self.block(kind, index).map_or(index, |block| block.placement.buffer));
        if !self.views.contains_key(&key) {
            let view = self.declare_view(kind, index)?;
            self.views.insert(key, view);
        }
        let Some(View { descriptor, members }) = &self.views[&key] else { return Ok(None) };
        let found = locate(&self.shader.types, members, offset)
            .filter(|(_, vector, lane)| lane.saturating_add(ty.lanes) <= vector.rows);
        let Some((path, vector, first)) = found else { return Ok(None) };
        let element = (descriptor.count > 1).then_some(index - descriptor.first);
        let indices: Words = element.into_iter().chain(path).map(|index| self.w.uint(index)).collect();
        let (scalar, whole) = (self.w.word_type(vector.scalar), ty.with_lanes(vector.rows));
        let (from, to) = (self.w.vector_type(scalar, vector.rows), self.w.value_type(whole));
        let loaded = self.w.load(descriptor.class, from, descriptor.variable, &indices);
        let loaded = self.w.bitcast(loaded, from, to);
        Ok(Some(self.w.swizzle(loaded, whole, &[0, 1, 2, 3][first.into()..][..ty.lanes.into()])))
    }
}

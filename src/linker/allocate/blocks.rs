//! Uniform and storage blocks, and their members.

use smol_str::format_smolstr;

use super::{Allocator, StageIndices, initial_binding};
use crate::linker::declare::{Block, Global, Scope};
use crate::linker::leaves::{self, is_aggregate};
use crate::linker::{Interface, Resource, Stages};
use crate::nir::layout::align_up;
use crate::nir::{Mode, Packing, Type};

impl Allocator<'_> {
    /// The stages that use any member.
    pub(super) fn block_stages(&self, block: &Block) -> Stages {
        let mut stages = Stages::default();
        for &member in &block.members {
            stages |= self.activity.stages(member);
        }
        stages
    }

    /// The bytes that a buffer must hold for one instance.
    pub(super) fn block_size(&self, block: &Block) -> u32 {
        let types = &self.symbols.types;
        align_up(types.extent(types.innermost(block.ty), block.rules).size, 16)
    }

    /// The part of a member that the resource list shows: of a buffer's array of aggregates, only the first element.
    pub(super) fn listed_type(&self, member: &Global) -> Type {
        let types = &self.symbols.types;
        match types.as_array(member.ty) {
            Some((element, _)) if member.mode == Mode::Ssbo && is_aggregate(types, element) => element,
            _ => member.ty,
        }
    }

    pub(super) fn list_blocks(&mut self) {
        for block in self.symbols.blocks.values().iter().filter(|block| block.scope == Scope::Program) {
            let stages = self.block_stages(block);
            // Only a `packed` block leaves the interface when it is not used.
            if !stages.is_empty() || block.qualifiers.packing != Some(Packing::Packed) {
                self.list_block(block, stages);
            }
        }
    }

    fn list_block(&mut self, block: &Block, stages: Stages) {
        let is_uniform = block.mode == Mode::Ubo;
        let interface = if is_uniform { Interface::UniformBlock } else { Interface::ShaderStorageBlock };
        let first = self.allocation.resources[interface].len() as u32;
        let members = self.list_members(block, first, stages);
        let data_size = self.block_size(block);
        let instances = leaves::subscripts(&self.symbols.dimensions(block.ty));
        for (subscript, element) in instances.iter().zip(0..) {
            self.allocation.resources[interface].push(Resource {
                binding: initial_binding(block.qualifiers.binding, element),
                data_size,
                members: members.clone(),
                referenced_by: stages,
                ..Resource::new(format!("{}{subscript}", block.name), Type::VOID)
            });
        }
        for stage in stages.iter() {
            let tables = &mut self.allocation.tables[stage as usize];
            let table = if is_uniform { &mut tables.uniform_blocks } else { &mut tables.storage_blocks };
            self.allocation.stage_indices.insert((stage, block.members[0]), StageIndices::Buffer(table.len() as u32));
            table.extend(first..first + instances.len() as u32);
        }
    }

    /// Lists a block's variables, and returns their indices.
    fn list_members(&mut self, block: &Block, block_index: u32, stages: Stages) -> Vec<u32> {
        let types = &self.symbols.types;
        let Some(structure) = types.as_struct(types.innermost(block.ty)) else { return Vec::new() };
        let interface = if block.mode == Mode::Ubo { Interface::Uniform } else { Interface::BufferVariable };
        let first = self.allocation.resources[interface].len() as u32;
        let drops_unused = block.qualifiers.packing == Some(Packing::Packed) && block.instance.is_none();
        let offsets = types.member_extents(structure, block.rules).map(|(offset, _)| offset);
        for ((&id, field), offset) in block.members.iter().zip(&structure.fields).zip(offsets) {
            let used_by = self.activity.stages(id);
            if drops_unused && used_by.is_empty() {
                continue;
            }
            let member = &self.symbols.globals[id];
            let rules = block.rules.inside(field);
            let listed = self.listed_type(member);
            let top_level_array = types.as_array(member.ty).filter(|_| listed != member.ty);
            let mut name = self.symbols.full_name(member);
            if top_level_array.is_some() {
                name = format_smolstr!("{name}[0]");
            }
            let list = &mut self.allocation.resources[interface];
            leaves::walk(types, &name, listed, offset, rules, &mut |leaf| {
                let mut resource = leaf.resource_in_buffer(types);
                resource.buffer = Some(block_index);
                resource.referenced_by = if block.instance.is_some() { stages } else { used_by };
                resource.used_by = Some(used_by);
                if let Some((element, length)) = top_level_array {
                    resource.top_level_array_size = leaves::listed_length(length);
                    resource.top_level_array_stride = types.array_stride(element, rules);
                }
                list.push(resource);
            });
        }
        (first..self.allocation.resources[interface].len() as u32).collect()
    }
}

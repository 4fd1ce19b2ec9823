//! The default uniform block, with its samplers and images.

use std::ops::Range;

use indexmap::IndexMap;

use super::{Allocator, StageIndices, initial_binding};
use crate::linker::declare::{Global, GlobalId, Scope, Symbols};
use crate::linker::leaves::{self, Leaf};
use crate::linker::rules::locations::first_free;
use crate::linker::{Interface, Resource, UniformElement};
use crate::nir::Contents;
use crate::nir::layout::{Rules, align_up, scalar_size};

/// Hands out the locations that no uniform states.
pub(super) struct UniformLocations {
    reserved: Vec<Range<u32>>,
    next: u32,
}

impl UniformLocations {
    pub fn new(symbols: &Symbols, scope: Scope) -> Self {
        let reserved = symbols.stated_uniform_locations(scope).into_iter().map(|stated| stated.range).collect();
        Self { reserved, next: 0 }
    }

    pub fn take(&mut self, symbols: &Symbols, uniform: &Global) -> u32 {
        if let Some(stated) = uniform.location() {
            return stated;
        }
        let count = symbols.uniform_locations(uniform);
        let passed = self.reserved.partition_point(|range| range.end <= self.next);
        let first = first_free(&self.reserved[passed..], self.next, count);
        self.next = first.saturating_add(count);
        first
    }
}

impl Allocator<'_> {
    pub(super) fn list_default_block(&mut self) {
        let symbols = self.symbols;
        let mut locations = UniformLocations::new(symbols, Scope::Program);
        for (id, uniform) in symbols.uniforms() {
            if !self.activity.is_active(id) {
                if let Some(first) = uniform.location() {
                    self.allocation.inactive_locations.push(first..first + symbols.uniform_locations(uniform));
                }
            } else if uniform.is_built_in() {
                self.list_built_in(id);
            } else if !symbols.types.contains(uniform.ty, Contents::ATOMIC) {
                self.list_uniform(id, locations.take(symbols, uniform));
            }
        }
    }

    /// Makes room for a uniform in the default block, and returns its offset.
    pub(super) fn reserve(&mut self, uniform: &Global) -> u32 {
        let extent = self.symbols.types.extent(uniform.ty, Rules::STD140);
        let block = &mut self.allocation.values.block;
        let offset = if extent.size == 0 { block.len() as u32 } else { align_up(block.len() as u32, extent.alignment) };
        block.resize((offset + extent.size) as usize, 0);
        offset
    }

    /// An array of structures is active only up to the last element that is read. But stated locations and the indices
    /// of opaque members must not shift, so with either it is active as a whole.
    fn active_leaf_count(&self, id: GlobalId) -> u32 {
        let types = &self.symbols.types;
        let uniform = &self.symbols.globals[id];
        if let Some((element, _)) = types.as_array(uniform.ty)
            && types.as_struct(element).is_some()
            && !types.contains(element, Contents::OPAQUE)
            && uniform.location().is_none()
        {
            return leaves::count(types, element).saturating_mul(self.activity.active_elements(id));
        }
        u32::MAX
    }

    fn visit_active_leaves(&mut self, id: GlobalId, offset: u32, visit: &mut dyn FnMut(&mut Self, &Leaf)) {
        let uniform = &self.symbols.globals[id];
        let mut left = self.active_leaf_count(id);
        leaves::walk(&self.symbols.types, uniform.name, uniform.ty, offset, Rules::STD140, &mut |leaf| {
            if left > 0 {
                left -= 1;
                visit(self, leaf);
            }
        });
    }

    /// Built-in state has no location, and takes no room in the block.
    fn list_built_in(&mut self, id: GlobalId) {
        let referenced_by = self.activity.stages(id);
        self.visit_active_leaves(id, 0, &mut |this, leaf| {
            this.allocation.resources[Interface::Uniform].push(Resource { referenced_by, ..leaf.resource() });
        });
    }

    fn list_uniform(&mut self, id: GlobalId, first_location: u32) {
        let types = &self.symbols.types;
        let uniform = &self.symbols.globals[id];
        let referenced_by = self.activity.stages(id);
        let offset = self.reserve(uniform);
        let first_resource = self.allocation.resources[Interface::Uniform].len();

        let mut location = first_location;
        let mut initial_scalars = uniform.initial_scalars().into_iter().flat_map(|scalars| scalars.iter().copied());
        let mut opaque_elements = 0;
        self.visit_active_leaves(id, offset, &mut |this, leaf| {
            let values = &mut this.allocation.values;
            let mut resource;
            if leaf.ty.numeric().is_some() {
                resource = leaf.resource_in_buffer(types);
                store_initial(&mut values.block, &resource, &mut initial_scalars);
            } else {
                resource = leaf.resource();
                resource.unit = Some(values.units.len() as u32);
                for _ in 0..leaf.elements() {
                    values.units.push(initial_binding(uniform.qualifiers.binding, opaque_elements));
                    opaque_elements += 1;
                }
            }
            resource.location = Some(location);
            resource.referenced_by = referenced_by;
            location += leaf.elements();
            this.allocation.resources[Interface::Uniform].push(resource);
        });

        if types.contains(uniform.ty, Contents::OPAQUE) {
            self.index_opaque(id, offset, first_resource);
        } else {
            self.allocation.offsets.insert(id, offset);
        }
    }

    /// Gives a uniform's samplers and images an index in each stage that uses it. Its resources are the last so far.
    fn index_opaque(&mut self, id: GlobalId, offset: u32, first_resource: usize) {
        let resources = &self.allocation.resources[Interface::Uniform];
        // The elements of `s[i].t[j]` are consecutive over both `i` and `j`, so that an index can be computed.
        let mut by_member = IndexMap::<String, Vec<usize>>::new();
        for (index, resource) in resources.iter().enumerate().skip(first_resource) {
            let without_subscripts = resource.name.split(['[', ']']).step_by(2).collect();
            by_member.entry(without_subscripts).or_default().push(index);
        }
        for stage in self.activity.stages(id).iter() {
            let tables = &mut self.allocation.tables[stage as usize];
            let first_sampler = tables.samplers.len() as u32;
            let first_image = tables.images.len() as u32;
            let indices = StageIndices::Opaque { offset, first_sampler, first_image };
            self.allocation.stage_indices.insert((stage, id), indices);
            for &index in by_member.values().flatten() {
                let resource = &resources[index];
                let Some(first_unit) = resource.unit else { continue };
                let table = if resource.ty.as_sampler().is_some() { &mut tables.samplers } else { &mut tables.images };
                for element in 0..resource.array_size {
                    table.push(UniformElement { uniform: index as u32, element, unit: first_unit + element });
                }
            }
        }
    }
}

/// Writes a leaf's part of its uniform's initialiser, if there is one.
fn store_initial(block: &mut [u8], leaf: &Resource, scalars: &mut impl Iterator<Item = u64>) {
    let Some(numeric) = leaf.ty.numeric() else { return };
    let size = scalar_size(numeric) as usize;
    for (offset, bits) in (0..leaf.array_size).flat_map(|element| leaf.scalar_offsets(element)).zip(scalars) {
        block[offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }
}

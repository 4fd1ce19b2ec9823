//! The default uniform block, samplers and images, and atomic counters.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;

use super::limits::count_of;
use super::{Allocator, first_free};
use crate::linker::leaves::{self, Leaf};
use crate::linker::symbols::{Global, GlobalId, Scope, Symbols};
use crate::linker::{Interface, Resource, Stages, UniformElement};
use crate::nir::layout::{Rules, align_up, scalar_size};
use crate::nir::{Contents, Mode, Type};

impl Symbols<'_> {
    /// The locations that a uniform takes: one for each element of each leaf.
    pub fn uniform_locations(&self, ty: Type) -> u32 {
        count_of(&self.types, ty, |ty| ty != Type::ATOMIC_UINT)
    }

    /// The locations that the source gives to the uniforms of a scope, active or not, in order.
    pub fn stated_locations(&self, scope: Scope) -> Vec<(Range<u32>, GlobalId)> {
        let mut stated: Vec<_> = (self.of(scope, Mode::Uniform).filter(|(_, uniform)| !uniform.broken))
            .filter_map(|(id, it)| {
                it.qualifiers.location.map(|at| (at..at.saturating_add(self.uniform_locations(it.ty)), id))
            })
            .collect();
        stated.sort_by_key(|(range, _)| range.start);
        stated
    }
}

/// Hands out the locations that no uniform states.
pub(super) struct Locations {
    reserved: Vec<Range<u32>>,
    next: u32,
}

impl Locations {
    pub fn new(symbols: &Symbols, scope: Scope) -> Self {
        Self { reserved: symbols.stated_locations(scope).into_iter().map(|(range, _)| range).collect(), next: 0 }
    }

    pub fn take(&mut self, symbols: &Symbols, uniform: &Global) -> u32 {
        uniform.qualifiers.location.unwrap_or_else(|| {
            let count = symbols.uniform_locations(uniform.ty);
            let passed = self.reserved.partition_point(|range| range.end <= self.next);
            let first = first_free(&self.reserved[passed..], self.next, count);
            self.next = first.saturating_add(count);
            first
        })
    }
}

impl<'a, 'b> Allocator<'a, 'b> {
    pub(super) fn list_default_block(&mut self) {
        let mut locations = Locations::new(self.symbols, None);
        for (id, uniform) in self.symbols.of(None, Mode::Uniform) {
            let stages = self.activity.stages[id];
            if stages.is_empty() {
                let stated = uniform.qualifiers.location;
                self.done
                    .inactive_locations
                    .extend(stated.map(|at| at..at + self.symbols.uniform_locations(uniform.ty)));
            } else if uniform.is_built_in() {
                self.visit_live_leaves(id, 0, &mut |this, leaf| {
                    this.done.resources[Interface::Uniform].push(Resource { referenced_by: stages, ..leaf.resource() });
                });
            } else if !self.symbols.types.contains(uniform.ty, Contents::ATOMIC) {
                let location = locations.take(self.symbols, uniform);
                self.list_uniform(id, location, stages);
            }
        }
    }

    /// Makes room for a uniform in the default block, and returns its offset.
    pub(super) fn reserve(&mut self, id: GlobalId) -> u32 {
        let extent = self.symbols.types.extent(self.symbols.globals[id].ty, Rules::STD140);
        let block = &mut self.done.values.block;
        let offset = if extent.size == 0 { block.len() as u32 } else { align_up(block.len() as u32, extent.alignment) };
        block.resize((offset + extent.size) as usize, 0);
        self.done.offsets.insert(id, offset);
        offset
    }

    /// An array of structures is active only up to the last element that is read. Opaque members keep their indices.
    fn visit_live_leaves(&mut self, id: GlobalId, offset: u32, visit: &mut dyn FnMut(&mut Self, &Leaf)) {
        let (types, uniform) = (&self.symbols.types, &self.symbols.globals[id]);
        let mut left = match types.as_array(uniform.ty) {
            Some((element, _)) if types.as_struct(element).is_some() && !types.contains(element, Contents::OPAQUE) => {
                let length = if uniform.qualifiers.location.is_some() { u32::MAX } else { self.activity.lengths[id] };
                leaves::count(types, element).saturating_mul(length.max(1))
            }
            _ => u32::MAX,
        };
        leaves::walk(types, uniform.name, uniform.ty, offset, Rules::STD140, &mut |leaf| {
            if left > 0 {
                left -= 1;
                visit(self, leaf);
            }
        });
    }

    fn list_uniform(&mut self, id: GlobalId, mut location: u32, stages: Stages) {
        let (types, uniform) = (&self.symbols.types, &self.symbols.globals[id]);
        let (offset, first) = (self.reserve(id), self.done.resources[Interface::Uniform].len());
        let mut scalars = uniform.initial_scalars().map_or(&[][..], |scalars| scalars).iter().copied();
        let mut binding = uniform.qualifiers.binding;
        self.visit_live_leaves(id, offset, &mut |this, leaf| {
            let mut resource =
                Resource { location: Some(location), referenced_by: stages, ..leaf.resource_in_buffer(types) };
            location += leaf.elements();
            let values = &mut this.done.values;
            if leaf.ty.numeric().is_some() {
                store_initial(&mut values.block, &resource, &mut scalars);
            } else {
                (resource.offset, resource.array_stride, resource.unit) = (None, 0, Some(values.units.len() as u32));
                values.units.extend((0..leaf.elements()).map(|element| binding.map_or(0, |first| first + element)));
                binding = binding.map(|first| first + leaf.elements());
            }
            this.done.resources[Interface::Uniform].push(resource);
        });
        if types.contains(uniform.ty, Contents::OPAQUE) {
            self.done.indexed.insert(id);
            self.index_opaque(id, first, stages);
        }
    }

    /// Gives the samplers and images among the resources from `first` on an index in each stage that uses them.
    fn index_opaque(&mut self, id: GlobalId, first: usize, stages: Stages) {
        // The elements of `s[i].t[j]` are consecutive over both `i` and `j`, so that an index can be computed.
        let mut paths = IndexMap::<String, Vec<(&Resource, u32)>>::new();
        for (resource, index) in self.done.resources[Interface::Uniform].iter().zip(0..).skip(first) {
            let path = resource.name.split(['[', ']']).step_by(2).collect();
            paths.entry(path).or_default().push((resource, index));
        }
        for stage in stages.iter() {
            let tables = &mut self.done.tables[stage as usize];
            let placement = self.done.indices.entry((stage, id)).or_default();
            (placement.sampler, placement.image) = (tables.samplers.len() as u32, tables.images.len() as u32);
            for &(resource, uniform) in paths.values().flatten() {
                let Some(unit) = resource.unit else { continue };
                let table = if resource.ty.as_sampler().is_some() { &mut tables.samplers } else { &mut tables.images };
                table.extend((0..resource.array_size).map(|element| UniformElement {
                    uniform,
                    element,
                    unit: unit + element,
                }));
            }
        }
    }

    pub(super) fn active_counters(&self) -> impl Iterator<Item = (GlobalId, &'b Global<'a>)> + use<'a, 'b> {
        let (symbols, activity) = (self.symbols, self.activity);
        let is_counter = |uniform: &Global| symbols.types.contains(uniform.ty, Contents::ATOMIC);
        symbols
            .of(None, Mode::Uniform)
            .filter(move |&(id, uniform)| is_counter(uniform) && !activity.stages[id].is_empty())
    }

    pub(super) fn list_counters(&mut self) {
        let mut buffers = BTreeMap::<u32, Vec<_>>::new();
        self.active_counters().for_each(|it| buffers.entry(it.1.qualifiers.binding.unwrap_or(0)).or_default().push(it));
        for ((binding, counters), index) in buffers.into_iter().zip(0..) {
            let mut buffer = Resource { binding, ..Resource::new("", Type::VOID) };
            for (id, counter) in counters {
                let (referenced_by, mut offset) = (self.activity.stages[id], counter.qualifiers.offset.unwrap_or(0));
                let uniforms = &mut self.done.resources[Interface::Uniform];
                leaves::walk(&self.symbols.types, counter.name, counter.ty, 0, Rules::STD430, &mut |leaf| {
                    buffer.members.push(uniforms.len() as u32);
                    let array_stride = leaf.length.map_or(0, |_| 4);
                    uniforms.push(Resource {
                        buffer: Some(index),
                        offset: Some(offset),
                        array_stride,
                        referenced_by,
                        ..leaf.resource()
                    });
                    offset += 4 * leaf.elements();
                });
                buffer.data_size = buffer.data_size.max(offset);
                buffer.referenced_by |= referenced_by;
                for stage in referenced_by.iter() {
                    let table = &mut self.done.tables[stage as usize].counter_buffers;
                    table.extend((table.last() != Some(&index)).then_some(index));
                    self.done.indices.entry((stage, id)).or_default().buffer = table.len() as u32 - 1;
                }
            }
            self.done.resources[Interface::AtomicCounterBuffer].push(buffer);
        }
    }
}

/// Writes a leaf's part of its uniform's initialiser, if there is one.
fn store_initial(block: &mut [u8], leaf: &Resource, scalars: &mut impl Iterator<Item = u64>) {
    let size = leaf.ty.numeric().map_or(4, scalar_size) as usize;
    for (offset, bits) in (0..leaf.array_size).flat_map(|element| leaf.scalar_offsets(element)).zip(scalars) {
        block[offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }
}

//! Atomic counters, and the buffers that hold them.

use std::collections::BTreeMap;

use super::{Allocator, StageIndices};
use crate::linker::declare::GlobalId;
use crate::linker::{Interface, Resource, leaves};
use crate::nir::Type;
use crate::nir::layout::Rules;

const COUNTER_BYTES: u32 = 4;

impl Allocator<'_> {
    pub(super) fn list_counters(&mut self) {
        let mut by_binding = BTreeMap::<u32, Vec<GlobalId>>::new();
        for (id, counter) in self.symbols.counters().filter(|&(id, _)| self.activity.is_active(id)) {
            by_binding.entry(counter.counter_binding()).or_default().push(id);
        }
        for ((binding, counters), index) in by_binding.into_iter().zip(0..) {
            let mut buffer = Resource { binding, ..Resource::new("", Type::VOID) };
            for id in counters {
                self.list_counter(id, &mut buffer, index);
            }
            self.allocation.resources[Interface::AtomicCounterBuffer].push(buffer);
        }
    }

    fn list_counter(&mut self, id: GlobalId, buffer: &mut Resource, buffer_index: u32) {
        let counter = &self.symbols.globals[id];
        let referenced_by = self.activity.stages(id);
        let uniforms = &mut self.allocation.resources[Interface::Uniform];
        let mut offset = counter.counter_offset();
        leaves::walk(&self.symbols.types, counter.name, counter.ty, 0, Rules::STD430, &mut |leaf| {
            buffer.members.push(uniforms.len() as u32);
            uniforms.push(Resource {
                buffer: Some(buffer_index),
                offset: Some(offset),
                array_stride: if leaf.length.is_some() { COUNTER_BYTES } else { 0 },
                referenced_by,
                ..leaf.resource()
            });
            offset += COUNTER_BYTES * leaf.elements();
        });
        buffer.data_size = buffer.data_size.max(offset);
        buffer.referenced_by |= referenced_by;
        for stage in referenced_by.iter() {
            let table = &mut self.allocation.tables[stage as usize].counter_buffers;
            if table.last() != Some(&buffer_index) {
                table.push(buffer_index);
            }
            self.allocation.stage_indices.insert((stage, id), StageIndices::Buffer(table.len() as u32 - 1));
        }
    }
}

//! A linked program with the state that an application changes afterwards: uniform values and bindings.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::programs::Recipe;
use crate::Stage;
use crate::linker::{Interface, LinkedProgram, Resource, StageTables, UniformElement, UniformValues};

/// What a successful link leaves in a program object.
#[derive(Debug)]
pub struct Executable {
    linked: Arc<LinkedProgram>,
    pub(super) recipe: Recipe,
    pub(super) values: UniformValues,
    /// The binding of each uniform block, and of each storage block.
    pub(super) bindings: [Vec<u32>; 2],
    pub(super) changes: Changes,
    /// The uniforms that have a location, sorted by it.
    by_location: Vec<(u32, usize)>,
}

/// What a driver must upload or bind again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// The bytes of the default block that changed, as one range.
    pub bytes: Range<usize>,
    /// Whether a sampler's or image's unit changed.
    pub units: bool,
    /// Whether a block's binding changed.
    pub bindings: bool,
}

impl Executable {
    pub(super) fn new(linked: LinkedProgram, recipe: Recipe) -> Self {
        let uniforms = linked.resources[Interface::Uniform].iter().enumerate();
        let mut by_location: Vec<_> =
            uniforms.filter_map(|(index, uniform)| Some((uniform.location?, index))).collect();
        by_location.sort_unstable();
        let bindings = [Interface::UniformBlock, Interface::ShaderStorageBlock]
            .map(|interface| linked.resources[interface].iter().map(|block| block.binding).collect());
        let changes = Changes { bytes: 0..linked.uniforms.block.len(), units: true, bindings: true };
        Self { values: linked.uniforms.clone(), linked: Arc::new(linked), recipe, bindings, changes, by_location }
    }

    /// The code and the resource list. Each link makes a new one, so its address tells a driver of a relink.
    pub fn linked(&self) -> &Arc<LinkedProgram> {
        &self.linked
    }

    /// The current values of the uniforms.
    pub fn values(&self) -> &UniformValues {
        &self.values
    }

    /// The current binding of a block or buffer, by its index in the resource list.
    pub fn binding(&self, interface: Interface, index: usize) -> Option<u32> {
        match interface {
            Interface::UniformBlock => self.bindings[0].get(index).copied(),
            Interface::ShaderStorageBlock => self.bindings[1].get(index).copied(),
            _ => self.linked.resources[interface].get(index).map(|buffer| buffer.binding),
        }
    }

    /// The binding point of each of a stage's uniform blocks, storage blocks or counter buffers.
    pub fn buffer_bindings(&self, stage: Stage, interface: Interface) -> Vec<u32> {
        let indices = self.tables(stage).map_or(&[][..], |tables| tables.buffers(interface));
        indices.iter().filter_map(|&index| self.binding(interface, index as usize)).collect()
    }

    /// The texture unit of each of a stage's samplers.
    pub fn sampler_units(&self, stage: Stage) -> Vec<u32> {
        self.tables(stage).map_or(Vec::new(), |tables| self.units(&tables.samplers))
    }

    /// The image unit of each of a stage's images.
    pub fn image_units(&self, stage: Stage) -> Vec<u32> {
        self.tables(stage).map_or(Vec::new(), |tables| self.units(&tables.images))
    }

    fn tables(&self, stage: Stage) -> Option<&StageTables> {
        self.linked.stage(stage).map(|stage| &stage.tables)
    }

    fn units(&self, elements: &[UniformElement]) -> Vec<u32> {
        elements.iter().map(|element| self.values.units[element.unit as usize]).collect()
    }

    /// The index of the uniform at a location, and the element.
    pub(super) fn locate(&self, location: u32) -> Option<(usize, u32)> {
        let (first, index) =
            self.by_location[self.by_location.partition_point(|&(first, _)| first <= location).checked_sub(1)?];
        (location - first < self.linked.resources[Interface::Uniform][index].array_size)
            .then_some((index, location - first))
    }

    /// Writes to the default block, and notes the range if that changes it.
    pub(super) fn write(&mut self, offset: usize, bytes: &[u8]) {
        let (range, dirty) = (offset..offset + bytes.len(), &mut self.changes.bytes);
        if self.values.block[range.clone()] != *bytes {
            self.values.block[range.clone()].copy_from_slice(bytes);
            *dirty =
                if dirty.start == dirty.end { range } else { dirty.start.min(range.start)..dirty.end.max(range.end) };
        }
    }
}

/// Says which samplers of different types share a texture unit, which no draw allows.
pub(super) fn sampler_conflict<'a>(executables: impl IntoIterator<Item = &'a Executable>) -> Option<String> {
    let mut users = FxHashMap::<u32, &Resource>::default();
    for executable in executables {
        for sampler in executable.linked.resources[Interface::Uniform].iter().filter(|it| it.ty.as_sampler().is_some())
        {
            for &unit in &executable.values.units[sampler.unit? as usize..][..sampler.array_size as usize] {
                if let Some(other) = users.insert(unit, sampler).filter(|other| other.ty != sampler.ty) {
                    let [first, second] = [other, sampler].map(|it| format!("{} `{}`", it.type_name(), it.name));
                    return Some(format!("{first} and {second} both use texture unit {unit}"));
                }
            }
        }
    }
    None
}

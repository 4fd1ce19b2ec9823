//! A linked program with the state that an application changes afterwards: uniform values and bindings.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::link::Code;
use super::samplers;
use super::upload::copy_changed;
use crate::Stage;
use crate::analysis::Analysis;
use crate::linker::{Interface, LinkedProgram, Resources, StageTables, UniformElement, UniformValues};
use crate::nir::StageLayout;

/// What a successful link leaves in a program object. Each context has its own, with its own choice of subroutines.
#[derive(Debug)]
pub struct Executable {
    pub(super) code: Arc<Code>,
    pub(super) values: UniformValues,
    pub(super) bindings: Bindings,
    pub(super) changes: Changes,
    /// The group's values when this context last saw them; at first, those of the link.
    published: Option<Arc<Published>>,
    /// Whether this context has changed a value since then.
    pub(super) is_unpublished: bool,
    /// Kept until a unit changes.
    sampler_conflict: OnceLock<Option<String>>,
}

/// The binding of each uniform block, and of each storage block.
type Bindings = [Vec<u32>; 2];

/// A program's values as a context flushed them. Subroutine uniforms always have their first values here.
#[derive(Debug)]
pub(super) struct Published {
    values: UniformValues,
    bindings: Bindings,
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

impl Changes {
    #[inline]
    pub(super) fn add_bytes(&mut self, range: Range<usize>) {
        let dirty = &self.bytes;
        self.bytes = if dirty.is_empty() { range } else { dirty.start.min(range.start)..dirty.end.max(range.end) };
    }
}

fn initial_bindings(resources: &Resources) -> Bindings {
    [Interface::UniformBlock, Interface::ShaderStorageBlock]
        .map(|interface| resources[interface].iter().map(|block| block.binding).collect())
}

impl Executable {
    pub(super) fn new(code: Arc<Code>) -> Self {
        let values = code.linked.uniforms().clone();
        Self {
            changes: Changes { bytes: 0..values.block.len(), units: true, bindings: true },
            bindings: initial_bindings(code.linked.resources()),
            values,
            code,
            published: None,
            is_unpublished: false,
            sampler_conflict: OnceLock::new(),
        }
    }

    /// The code and the resource list. Each link makes a new one, so its address tells a driver of a relink.
    ///
    /// A program from the disk cache is decoded at the first call, which [`Self::resources`] does not need.
    #[inline]
    pub fn linked(&self) -> &Arc<LinkedProgram> {
        self.code.program()
    }

    /// The resource list.
    #[inline]
    pub fn resources(&self) -> &Resources {
        self.code.linked.resources()
    }

    pub(crate) fn is_separable(&self) -> bool {
        self.code.linked.is_separable()
    }

    /// The layout of a stage, if the program has the stage.
    #[inline]
    pub(crate) fn layout(&self, stage: Stage) -> Option<&StageLayout> {
        self.code.linked.layout(stage)
    }

    /// The current values of the uniforms.
    pub fn values(&self) -> &UniformValues {
        &self.values
    }

    /// `glGetUniformLocation`, by a hash table.
    #[inline]
    pub fn uniform_location(&self, name: &str) -> Option<u32> {
        self.location_of(name.as_bytes())
    }

    #[inline]
    pub(crate) fn location_of(&self, name: &[u8]) -> Option<u32> {
        self.code.uniforms.location(&self.resources()[Interface::Uniform], name)
    }

    /// The current binding of a block or buffer, by its index in the resource list.
    pub fn binding(&self, interface: Interface, index: usize) -> Option<u32> {
        match interface {
            Interface::UniformBlock => self.bindings[0].get(index).copied(),
            Interface::ShaderStorageBlock => self.bindings[1].get(index).copied(),
            _ => self.resources()[interface].get(index).map(|buffer| buffer.binding),
        }
    }

    /// The binding point of each of a stage's uniform blocks, storage blocks or counter buffers.
    pub fn buffer_bindings(&self, stage: Stage, interface: Interface) -> Vec<u32> {
        let indices = self.tables(stage).map_or(&[][..], |tables| tables.buffers(interface));
        indices.iter().filter_map(|&index| self.binding(interface, index as usize)).collect()
    }

    /// The texture unit of each of a stage's samplers.
    pub fn sampler_units(&self, stage: Stage) -> Vec<u32> {
        self.tables(stage).map_or(Vec::new(), |tables| tables.samplers.iter().map(|it| self.unit(it)).collect())
    }

    /// The image unit of each of a stage's images.
    pub fn image_units(&self, stage: Stage) -> Vec<u32> {
        self.tables(stage).map_or(Vec::new(), |tables| tables.images.iter().map(|it| self.unit(it)).collect())
    }

    /// Analyses each shader that a stage was linked from, so that a back end can locate an error in the source.
    pub fn analyses(&self, stage: Stage) -> impl Iterator<Item = Analysis> {
        let inputs = self.code.recipe.shaders.iter().map(|shader| &shader.input);
        inputs.filter(move |input| input.stage == stage).map(|input| input.analyze())
    }

    pub(crate) fn tables(&self, stage: Stage) -> Option<&StageTables> {
        self.linked().stage(stage).map(|stage| &stage.tables)
    }

    pub(crate) fn unit(&self, element: &UniformElement) -> u32 {
        self.values.units[element.unit as usize]
    }

    /// Says which samplers of different types share a texture unit, which no draw allows.
    pub(super) fn sampler_conflict(&self) -> Option<&str> {
        self.sampler_conflict.get_or_init(|| samplers::conflict([self])).as_deref()
    }

    pub(super) fn note_unit_change(&mut self) {
        self.changes.units = true;
        self.sampler_conflict.take();
    }

    /// Puts the program's name among those that the next flush publishes, unless it is there.
    #[inline]
    pub(super) fn note_unpublished(&mut self, name: u32, unpublished: &mut FxHashSet<u32>) {
        if !self.is_unpublished {
            std::hint::cold_path();
            self.is_unpublished = true;
            unpublished.insert(name);
        }
    }

    /// Writes to the default block, and notes the range if that changes it.
    pub(super) fn write(&mut self, offset: usize, bytes: &[u8]) {
        if let Some(changed) = copy_changed(&mut self.values.block, offset, bytes) {
            self.changes.add_bytes(changed);
        }
    }

    #[inline]
    pub(super) fn reset_subroutines(&mut self) {
        for &offset in &self.code.subroutine_offsets {
            let initial = &self.code.linked.uniforms().block[offset..][..4];
            if let Some(changed) = copy_changed(&mut self.values.block, offset, initial) {
                self.changes.add_bytes(changed);
            }
        }
    }

    /// The values for the other contexts, if this one has changed any.
    pub(super) fn publish(&mut self) -> Option<Arc<Published>> {
        if !std::mem::take(&mut self.is_unpublished) {
            return None;
        }
        let mut values = self.values.clone();
        for &offset in &self.code.subroutine_offsets {
            values.block[offset..][..4].copy_from_slice(&self.code.linked.uniforms().block[offset..][..4]);
        }
        self.published = Some(Arc::new(Published { values, bindings: self.bindings.clone() }));
        self.published.clone()
    }

    /// Takes each word that other contexts have changed, and keeps this one's own changes to the rest.
    pub(super) fn adopt(&mut self, new: &Arc<Published>) {
        let old = match self.published.replace(new.clone()) {
            Some(old) if Arc::ptr_eq(&old, new) => return,
            Some(old) => old,
            None => Arc::new(Published {
                values: self.code.linked.uniforms().clone(),
                bindings: initial_bindings(self.resources()),
            }),
        };
        let words = old.values.block.chunks(4).zip(new.values.block.chunks(4));
        for (index, (_, word)) in words.enumerate().filter(|(_, (old, new))| old != new) {
            self.write(4 * index, word);
        }
        if merge(&mut self.values.units, &old.values.units, &new.values.units) {
            self.note_unit_change();
        }
        for ((own, old), new) in self.bindings.iter_mut().zip(&old.bindings).zip(&new.bindings) {
            self.changes.bindings |= merge(own, old, new);
        }
    }
}

/// Copies into `own` what differs between `old` and `new`. Returns whether anything does.
fn merge(own: &mut [u32], old: &[u32], new: &[u32]) -> bool {
    for ((own, old), new) in own.iter_mut().zip(old).zip(new) {
        if old != new {
            *own = *new;
        }
    }
    old != new
}

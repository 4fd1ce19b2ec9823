//! Checks that a program's tables agree with each other, so that their users can index without a test.
//!
//! A checksum shows that a stored program is whole, but not that the linker made it. Its IR is validated on reading.

use crate::linker::{Interface, LinkedProgram, LinkedStage, Resource, Resources, UniformValues};
use crate::nir::layout::scalar_size;
use crate::nir::{Type, Types};

impl LinkedProgram {
    pub(crate) fn is_consistent(&self) -> bool {
        self.stages.is_sorted_by(|earlier, later| earlier.shader.stage < later.shader.stage)
            && self.stages.iter().all(|stage| self.serves(stage))
            && self.resources.are_consistent_with(&self.uniforms)
    }

    /// Whether all that a stage's tables point to exists.
    fn serves(&self, LinkedStage { tables, .. }: &LinkedStage) -> bool {
        let lists = |interface, index: u32| (index as usize) < self.resources[interface].len();
        let mut elements = tables.samplers.iter().chain(&tables.images);
        elements.all(|it| lists(Interface::Uniform, it.uniform) && (it.unit as usize) < self.uniforms.units.len())
            && Interface::all().all(|interface| tables.buffers(interface).iter().all(|&index| lists(interface, index)))
    }
}

impl Resources {
    pub(crate) fn are_consistent_with(&self, values: &UniformValues) -> bool {
        self.iter().all(|(interface, list)| list.iter().all(|resource| values.hold(interface, resource)))
    }
}

impl UniformValues {
    fn hold(&self, interface: Interface, resource: &Resource) -> bool {
        let locations = u64::from(resource.array_size) * u64::from(resource.location_stride);
        let has_room = resource.location.is_none_or(|first| u32::try_from(u64::from(first) + locations).is_ok());
        let is_stored = match interface {
            Interface::Uniform => {
                self.have_units(resource) && (resource.location.is_none() || self.have_bytes(resource))
            }
            Interface::SubroutineUniform(_) => {
                resource.ty == Type::UINT && resource.location.is_some() && self.have_bytes(resource)
            }
            _ => true,
        };
        Types::default().knows(resource.ty) && has_room && is_stored
    }

    fn have_units(&self, uniform: &Resource) -> bool {
        uniform.unit.is_none_or(|first| first as usize + uniform.array_size as usize <= self.units.len())
    }

    /// Whether a uniform with a location has one for each element, and each scalar lies in the default block.
    fn have_bytes(&self, uniform: &Resource) -> bool {
        let Some(numeric) = uniform.ty.numeric() else { return true };
        let size = self.block.len();
        let last = uniform.array_size.checked_sub(1).and_then(|element| uniform.scalar_offsets(element).max());
        uniform.location_stride == 1
            && uniform.array_size as usize <= size
            && last.is_some_and(|offset| offset + scalar_size(numeric) as usize <= size)
    }
}

//! The program's own inputs and outputs: those of its first and last stage, under the names that the source gave them.

use super::Allocator;
use crate::Stage;
use crate::linker::{Interface, Resource, leaves};
use crate::nir::layout::Rules;
use crate::nir::{Mode, Types};

impl Allocator<'_, '_> {
    pub(super) fn list_ports(&mut self) {
        let units = &self.linker.units;
        let (first, last) = (units[0].stage, units[units.len() - 1].stage);
        self.list(Interface::ProgramInput, first, Mode::Input);
        self.list(Interface::ProgramInput, first, Mode::SystemValue);
        self.list(Interface::ProgramOutput, last, Mode::Output);
    }

    fn list(&mut self, interface: Interface, stage: Stage, mode: Mode) {
        let types = &self.symbols.types;
        let locations =
            if (stage, mode) == (Stage::Vertex, Mode::Input) { Types::attribute_locations } else { Types::slots };
        for (id, port) in self.symbols.of(Some(stage), mode).filter(|&(id, _)| !self.activity.stages[id].is_empty()) {
            let assigned = self.done.locations.get(&id).copied();
            let mut location = assigned.map(|(location, _)| location).or(port.location);
            let index = assigned.map(|(_, index)| index).filter(|_| mode == Mode::Output);
            let (component, patch) = (port.qualifiers.component.unwrap_or(0), port.qualifiers.patch);
            let (name, list) = (self.symbols.full_name(port), &mut self.done.resources[interface]);
            leaves::walk(types, &name, self.symbols.port_type(port), 0, Rules::STD430, &mut |leaf| {
                let (location_stride, referenced_by) = (locations(types, leaf.ty), stage.into());
                list.push(Resource {
                    location,
                    location_stride,
                    index,
                    component,
                    patch,
                    referenced_by,
                    ..leaf.resource()
                });
                location = location.map(|first| first + location_stride * leaf.elements());
            });
        }
    }
}

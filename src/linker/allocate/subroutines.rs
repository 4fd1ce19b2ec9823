//! Each stage's subroutines and subroutine uniforms. The uniforms hold their indices in the default block.

use super::Allocator;
use super::limits::User;
use super::uniforms::Locations;
use crate::Stage;
use crate::diagnostics::codes;
use crate::linker::{Interface, Resource, leaves};
use crate::nir::layout::Rules;
use crate::nir::{Mode, Type};
use crate::target::Limit;

impl Allocator<'_, '_> {
    pub(super) fn list_subroutines(&mut self) {
        for (unit, calls) in self.linker.units.iter().zip(&self.linker.calls) {
            let (stage, mut users) = (unit.stage, Vec::new());
            for subroutine in &calls.subroutines {
                let node = calls.nodes[subroutine.node];
                let resource = Resource::new(node.signature.name.clone(), Type::VOID);
                self.done.resources[Interface::Subroutine(stage)]
                    .push(Resource { location: Some(subroutine.index), ..resource });
                users.push(User::new(&node.signature.name, node.place(), 1));
            }
            self.measure(Some(stage), "subroutines", Limit::Subroutines, 1, users);
            let uniforms = self.symbols.of(Some(stage), Mode::Uniform);
            let users = uniforms.map(|(_, it)| User::of(it, self.symbols.elements(it.ty))).collect();
            if self.measure(Some(stage), "subroutine uniform locations", Limit::SubroutineUniformLocations, 1, users) {
                self.list_subroutine_uniforms(stage);
            }
        }
    }

    /// All of them are listed, used or not, because `glUniformSubroutinesuiv` sets every location at once.
    fn list_subroutine_uniforms(&mut self, stage: Stage) {
        let (types, mut locations) = (&self.symbols.types, Locations::new(self.symbols, Some(stage)));
        for (id, uniform) in self.symbols.of(Some(stage), Mode::Uniform) {
            let suitable = self.linker.calls(stage).implementations(types.innermost(uniform.ty));
            let members: Vec<u32> = suitable.map(|subroutine| subroutine.index).collect();
            let Some(&default) = members.first() else {
                let message = format!("no function implements the type of subroutine uniform `{}`", uniform.name);
                self.report.error(uniform.place, codes::FUNCTION_NEVER_DEFINED, message);
                continue;
            };
            let (offset, mut location) = (self.reserve(id), locations.take(self.symbols, uniform));
            leaves::walk(types, uniform.name, uniform.ty, offset, Rules::STD140, &mut |leaf| {
                let (ty, members, referenced_by) = (Type::UINT, members.clone(), stage.into());
                let resource =
                    Resource { ty, location: Some(location), members, referenced_by, ..leaf.resource_in_buffer(types) };
                location += leaf.elements();
                for offset in (0..leaf.elements()).flat_map(|element| resource.scalar_offsets(element)) {
                    self.done.values.block[offset..][..4].copy_from_slice(&default.to_le_bytes());
                }
                self.done.resources[Interface::SubroutineUniform(stage)].push(resource);
            });
        }
    }
}

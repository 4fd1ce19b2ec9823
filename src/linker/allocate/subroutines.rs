//! Each stage's subroutines and subroutine uniforms. The uniforms hold their indices in the default block.

use super::Allocator;
use super::measure::Contribution;
use super::uniforms::UniformLocations;
use crate::diagnostics::codes;
use crate::linker::declare::{DeclaredStage, Scope};
use crate::linker::{Interface, Resource, leaves};
use crate::nir::layout::Rules;
use crate::nir::{Mode, Type};
use crate::target::Limit;

impl Allocator<'_> {
    pub(super) fn list_subroutines(&mut self) {
        for stage in self.declared.stages() {
            self.list_subroutine_functions(stage);
            let scope = Scope::Stage(stage.stage);
            let locations: Vec<_> = (self.symbols.of(scope, Mode::Uniform))
                .map(|(_, uniform)| Contribution::of(uniform, self.symbols.types.elements(uniform.ty)))
                .collect();
            if self.measure(scope, "subroutine uniform locations", Limit::SubroutineUniformLocations, &locations) {
                self.list_subroutine_uniforms(stage);
            }
        }
    }

    fn list_subroutine_functions(&mut self, DeclaredStage { stage, calls, .. }: &DeclaredStage) {
        let mut contributions = Vec::new();
        for subroutine in &calls.functions.subroutines {
            let node = &calls.functions.nodes[subroutine.node];
            let name = &node.signature.name;
            let resource = Resource { location: Some(subroutine.index), ..Resource::new(name.clone(), Type::VOID) };
            self.allocation.resources[Interface::Subroutine(*stage)].push(resource);
            contributions.push(Contribution { name, span: node.span(), amount: 1 });
        }
        self.measure(Scope::Stage(*stage), "subroutines", Limit::Subroutines, &contributions);
    }

    /// All of them are listed, used or not, because `glUniformSubroutinesuiv` sets every location at once.
    fn list_subroutine_uniforms(&mut self, &DeclaredStage { stage, ref calls, .. }: &DeclaredStage) {
        let types = &self.symbols.types;
        let mut locations = UniformLocations::new(self.symbols, Scope::Stage(stage));
        for (id, uniform) in self.symbols.of_stage(stage, Mode::Uniform) {
            let suitable = calls.functions.implementations(types.innermost(uniform.ty));
            let members: Vec<u32> = suitable.map(|subroutine| subroutine.index).collect();
            let Some(&default) = members.first() else {
                let message = format!("no function implements the type of subroutine uniform `{}`", uniform.name);
                self.reporter.error(uniform.span, codes::FUNCTION_NEVER_DEFINED, message);
                continue;
            };
            let offset = self.reserve(uniform);
            self.allocation.offsets.insert(id, offset);
            let mut location = locations.take(self.symbols, uniform);
            leaves::walk(types, uniform.name, uniform.ty, offset, Rules::STD140, &mut |leaf| {
                let resource = Resource {
                    ty: Type::UINT,
                    location: Some(location),
                    members: members.clone(),
                    referenced_by: stage.into(),
                    ..leaf.resource_in_buffer(types)
                };
                location += leaf.elements();
                for offset in (0..leaf.elements()).flat_map(|element| resource.scalar_offsets(element)) {
                    self.allocation.values.block[offset..][..4].copy_from_slice(&default.to_le_bytes());
                }
                self.allocation.resources[Interface::SubroutineUniform(stage)].push(resource);
            });
        }
    }
}

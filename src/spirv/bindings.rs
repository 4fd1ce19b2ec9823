//! Gives each resource its binding, and declares its variable.

use smol_str::{SmolStr, format_smolstr};
use spirv::{Capability, Decoration, Op as Spv, StorageClass};

use super::code::Translator;
use super::declared::Descriptor;
use super::error::unsupported;
use super::map::{Binding, BindingKind};
use super::writer::Id;
use crate::Stage;
use crate::nir::lower::PIXEL_SAMPLERS;
use crate::nir::{Access, Contents, Mode, Texture, Types, Value, ValueType, Variable};
use crate::st::{Error, SharedResources};

/// What a binding holds.
pub(super) struct Resource<'a> {
    pub name: &'a str,
    pub kind: BindingKind,
    pub first: u32,
    pub count: u32,
    pub size: Option<u32>,
    pub texture: Option<Texture>,
}

/// The order of bindings in the portable layout. Translated to GLSL, each kind's numbers must stay below a limit of its
/// own, so the kinds with the lowest limits come first.
const PORTABLE_ORDER: [BindingKind; 7] = [
    BindingKind::Image,
    BindingKind::StorageBlock,
    BindingKind::CounterBuffer,
    BindingKind::Uniforms,
    BindingKind::State,
    BindingKind::UniformBlock,
    BindingKind::Sampler,
];

/// The name of a counter's buffer in the portable layout.
pub(super) fn counter_buffer_name(counter: &Variable) -> SmolStr {
    format_smolstr!("counters_{}", counter.qualifiers.binding.unwrap_or(0))
}

/// The kind, name and number of the descriptors that a variable needs for itself.
fn descriptors_of(types: &Types, variable: &Variable) -> Option<(BindingKind, SmolStr, u32)> {
    let element = types.innermost(variable.ty);
    let kind = match variable.mode {
        Mode::Ubo => BindingKind::UniformBlock,
        Mode::Ssbo => BindingKind::StorageBlock,
        _ if element.as_sampler().is_some() => BindingKind::Sampler,
        _ if element.as_image().is_some() => BindingKind::Image,
        _ if types.contains(element, Contents::ATOMIC) => {
            return Some((BindingKind::CounterBuffer, counter_buffer_name(variable), 1));
        }
        _ => return None,
    };
    Some((kind, variable.name.clone(), types.elements(variable.ty)))
}

/// The binding of a stage's resource in the portable layout. An array takes a number for each element, as it takes a
/// register for each in HLSL and a unit in GLSL.
fn portable_binding(shared: &SharedResources, stage: Stage, resource: &Resource<'_>) -> Option<u32> {
    // Each has the program that it belongs to. The state belongs to them all.
    let mut all = vec![(None, BindingKind::State, SmolStr::default(), 1)];
    for (program, variables) in shared.programs.iter().enumerate() {
        all.push((Some(program), BindingKind::Uniforms, SmolStr::default(), 1));
        for (kind, name, count) in variables.iter().filter_map(|variable| descriptors_of(&shared.types, variable)) {
            let entry = (Some(program), kind, name, count);
            // Several counters may share a buffer.
            if kind != BindingKind::CounterBuffer || !all.contains(&entry) {
                all.push(entry);
            }
        }
    }
    all.sort_by_key(|&(_, kind, ..)| PORTABLE_ORDER.iter().position(|&it| it == kind));

    let own_program = shared.program_of(stage);
    let wanted = match resource.kind {
        BindingKind::State => (None, BindingKind::State, ""),
        BindingKind::Uniforms | BindingKind::StorageUniforms => (own_program, BindingKind::Uniforms, ""),
        kind => (own_program, kind, resource.name),
    };
    let mut binding = 0;
    for (program, kind, name, count) in &all {
        if (*program, *kind, name.as_str()) == wanted {
            return Some(binding);
        }
        binding += count;
    }
    // What only some variants have comes last, so that it moves nothing.
    match resource.kind {
        BindingKind::Framebuffer => Some(binding + PIXEL_SAMPLERS.len() as u32 + resource.first),
        _ => Some(binding + PIXEL_SAMPLERS.iter().position(|&name| name == resource.name)? as u32),
    }
}

impl Translator<'_> {
    /// Declares a variable for a resource, which gets a binding unless it has one.
    pub fn declare_descriptor(
        &mut self,
        resource: &Resource<'_>,
        variable_name: &str,
        class: StorageClass,
        ty: Id,
    ) -> Result<Descriptor, Error> {
        let &Resource { name, kind, first, count, size, texture } = resource;
        let bindings = &mut self.map.bindings;
        let position = bindings.iter().take_while(|it| (it.kind, it.index) != (kind, first)).count();
        let binding = match (self.stage.shared(), self.shader.stage) {
            (Some(shared), stage) => portable_binding(shared, stage, resource)
                .ok_or_else(|| unsupported(format_args!("`{name}`, which the program does not declare")))?,
            (None, Stage::Compute) => position as u32,
            // The graphics stages take turns, so that each can be numbered without knowing the others.
            (None, stage) => position as u32 * Stage::Compute as u32 + stage as u32,
        };
        if position == bindings.len() {
            bindings.push(Binding { name: name.into(), kind, set: 0, binding, index: first, count, size, texture });
        }
        let declared = if count > 1 { self.w.array_type(ty, count) } else { ty };
        let variable = self.w.variable(variable_name, class, declared, None);
        self.w.decorate(variable, Decoration::DescriptorSet, &[0]);
        self.w.decorate(variable, Decoration::Binding, &[binding]);
        Ok(Descriptor { variable, ty, class, first, count })
    }

    /// The index into a descriptor array, if there is one, of the resource `base + offset`.
    pub fn element(&mut self, descriptor: Descriptor, base: u16, offset: Value, indexing: Capability) -> Option<Id> {
        if descriptor.count <= 1 {
            return None;
        }
        let skipped = u32::from(base) - descriptor.first;
        if let Some(offset) = self.f.constant_index(offset) {
            return Some(self.w.uint(skipped.saturating_add(offset).min(descriptor.count - 1)));
        }
        self.w.require(indexing);
        let operands = [self.id(offset), self.w.uint(skipped)];
        Some(if skipped == 0 { operands[0] } else { self.w.pure_typed(Spv::IAdd, ValueType::INT, &operands) })
    }

    pub fn decorate_access(&mut self, variable: Id, access: Access) {
        for decoration in access_decorations(access) {
            self.w.decorate(variable, decoration, &[]);
        }
        if !access.contains(Access::RESTRICT) {
            self.w.decorate(variable, Decoration::Aliased, &[]);
        }
    }
}

/// The decorations for memory qualifiers, but for `restrict`, which a member cannot have.
pub(super) fn access_decorations(access: Access) -> impl Iterator<Item = Decoration> {
    let decorations = [
        (Decoration::Coherent, Access::COHERENT | Access::VOLATILE),
        (Decoration::Volatile, Access::VOLATILE),
        (Decoration::NonWritable, Access::READONLY),
        (Decoration::NonReadable, Access::WRITEONLY),
    ];
    decorations.into_iter().filter(move |&(_, causes)| access.intersects(causes)).map(|(decoration, _)| decoration)
}

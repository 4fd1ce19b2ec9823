//! A module and its binding map as C structures.

use std::ffi::c_char;

use super::owned::{Owner, fresh_id, scalar_type};
use super::state::StateEntry;
use crate::nir::{Dim, Slot, Texture};
use crate::spirv::{self, BindingKind};

/// A uniform buffer with the program's default block. This is GL_UNIFORM.
pub const GLSLINK_BINDING_UNIFORMS: u32 = 0x92E1;
/// A uniform buffer with the map's `state`.
pub const GLSLINK_BINDING_STATE: u32 = 1;
/// A uniform buffer. This and the next four are kinds that glslink_stage_binding takes.
pub const GLSLINK_BINDING_UNIFORM_BLOCK: u32 = 0x92E2;
/// A storage buffer.
pub const GLSLINK_BINDING_STORAGE_BLOCK: u32 = 0x92E6;
/// A storage buffer with atomic counters.
pub const GLSLINK_BINDING_COUNTER_BUFFER: u32 = 0x92C0;
/// A combined image and sampler, or for a buffer texture a uniform texel buffer.
pub const GLSLINK_BINDING_SAMPLER: u32 = 0x1702;
/// A storage image, or for a buffer texture a storage texel buffer.
pub const GLSLINK_BINDING_IMAGE: u32 = 0x8F3A;
/// An input attachment: the draw buffer that the shader reads back. This is GL_FRAMEBUFFER.
pub const GLSLINK_BINDING_FRAMEBUFFER: u32 = 0x8D40;
/// A read-only storage buffer with a default block that passes the options' max_uniform_buffer_range.
pub const GLSLINK_BINDING_STORAGE_UNIFORMS: u32 = 2;

/// One stage of a variant. It stays valid until one of the programs that were in use is linked again or deleted.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Module {
    /// The SPIR-V; NULL if the variant has no such stage.
    pub words: *const u32,
    /// The number of words.
    pub word_count: usize,
    /// Where each resource went, and the state values that the stage needs, as JSON.
    pub binding_map: *const c_char,
}

/// A descriptor, or an array of them.
#[repr(C)]
pub struct Binding {
    /// The name of the block or uniform.
    pub name: *const c_char,
    /// One of the GLSLINK_BINDING_ kinds.
    pub kind: u32,
    /// The descriptor set.
    pub set: u32,
    /// The binding number.
    pub binding: u32,
    /// The first descriptor's index for glslink_stage_binding.
    pub index: u32,
    /// The number of descriptors.
    pub count: u32,
    /// The bytes that a uniform buffer must have; 0 for anything else.
    pub size: u32,
    /// The target of a sampler's or image's texture, such as GL_TEXTURE_2D_ARRAY; GL_NONE for anything else.
    pub texture_target: u32,
    /// The type of its texels: GL_FLOAT, GL_INT or GL_UNSIGNED_INT; GL_NONE for anything else.
    pub texel_type: u32,
    /// Whether a sampler compares depths.
    pub shadow: bool,
}

/// A uniform of the default block.
#[repr(C)]
pub struct Uniform {
    /// The name.
    pub name: *const c_char,
    /// The type as GLSL writes it.
    pub type_name: *const c_char,
    /// The offset in bytes.
    pub offset: u32,
}

/// An input or output location.
#[repr(C)]
pub struct Location {
    /// The name of the first variable in it.
    pub name: *const c_char,
    /// The built-in that it holds, such as "gl_Color"; NULL for any other variable.
    pub builtin: *const c_char,
    /// OpenGL's location, or which of a built-in's vec4s it is.
    pub slot: u32,
    /// 1 for the second source of blending, and for the upper half of a 64-bit attribute; a geometry output's stream.
    pub index: u32,
    /// The location in the module.
    pub location: u32,
    /// The type of its first component, such as GL_FLOAT. A 64-bit one travels as two unsigned integers.
    pub scalar_type: u32,
    /// Whether it is per patch.
    pub patch: bool,
}

/// Where a module's resources went. It stays valid as long as the module.
#[repr(C)]
pub struct BindingMap {
    /// A number that no other module has had, under which to keep what the device made of this one.
    pub id: u64,
    /// The descriptors that it uses.
    pub bindings: *const Binding,
    /// How many there are.
    pub binding_count: usize,
    /// The stage's uniforms in the GLSLINK_BINDING_UNIFORMS buffer.
    pub uniforms: *const Uniform,
    /// How many there are.
    pub uniform_count: usize,
    /// The contents of the GLSLINK_BINDING_STATE buffer, for glslink_read_state.
    pub state: *const StateEntry,
    /// How many there are.
    pub state_count: usize,
    /// The inputs that have locations.
    pub inputs: *const Location,
    /// How many there are.
    pub input_count: usize,
    /// The outputs that have locations.
    pub outputs: *const Location,
    /// How many there are.
    pub output_count: usize,
}

impl BindingMap {
    pub(in crate::capi) fn new(map: &spirv::BindingMap, owner: &mut Owner) -> Self {
        Self {
            id: fresh_id(),
            bindings: owner.list(&map.bindings, binding),
            binding_count: map.bindings.len(),
            uniforms: owner.list(&map.uniforms, uniform),
            uniform_count: map.uniforms.len(),
            state: owner.list(&map.state, |_, value| value.into()),
            state_count: map.state.len(),
            inputs: owner.list(&map.inputs, location),
            input_count: map.inputs.len(),
            outputs: owner.list(&map.outputs, location),
            output_count: map.outputs.len(),
        }
    }
}

fn binding(owner: &mut Owner, binding: &spirv::Binding) -> Binding {
    Binding {
        name: owner.text(&binding.name),
        kind: kind(binding.kind),
        set: binding.set,
        binding: binding.binding,
        index: binding.index,
        count: binding.count,
        size: binding.size.unwrap_or(0),
        texture_target: binding.texture.map_or(0, texture_target),
        texel_type: binding.texture.map_or(0, |texture| scalar_type(texture.texel)),
        shadow: binding.texture.is_some_and(|texture| texture.shadow),
    }
}

fn uniform(owner: &mut Owner, uniform: &spirv::Uniform) -> Uniform {
    Uniform { name: owner.text(&uniform.name), type_name: owner.text(&uniform.type_name), offset: uniform.offset }
}

fn location(owner: &mut Owner, location: &spirv::Location) -> Location {
    let (builtin, slot) = match location.slot {
        Slot::Builtin(builtin, vector) => (owner.builtin_name(builtin), vector.into()),
        Slot::Generic(slot) | Slot::Patch(slot) => (std::ptr::null(), slot.into()),
    };
    Location {
        name: owner.text(&location.name),
        builtin,
        slot,
        index: location.index.into(),
        location: location.location,
        scalar_type: scalar_type(location.scalar),
        patch: matches!(location.slot, Slot::Patch(_)),
    }
}

fn kind(kind: BindingKind) -> u32 {
    match kind {
        BindingKind::Uniforms => GLSLINK_BINDING_UNIFORMS,
        BindingKind::StorageUniforms => GLSLINK_BINDING_STORAGE_UNIFORMS,
        BindingKind::State => GLSLINK_BINDING_STATE,
        BindingKind::UniformBlock => GLSLINK_BINDING_UNIFORM_BLOCK,
        BindingKind::StorageBlock => GLSLINK_BINDING_STORAGE_BLOCK,
        BindingKind::CounterBuffer => GLSLINK_BINDING_COUNTER_BUFFER,
        BindingKind::Sampler => GLSLINK_BINDING_SAMPLER,
        BindingKind::Image => GLSLINK_BINDING_IMAGE,
        BindingKind::Framebuffer => GLSLINK_BINDING_FRAMEBUFFER,
    }
}

/// The enumerant, from `GL_TEXTURE_1D` to `GL_TEXTURE_EXTERNAL_OES`.
fn texture_target(texture: Texture) -> u32 {
    match (texture.dim, texture.arrayed) {
        (Dim::D1, false) => 0x0DE0,
        (Dim::D1, true) => 0x8C18,
        (Dim::D2, false) => 0x0DE1,
        (Dim::D2, true) => 0x8C1A,
        (Dim::D3, _) => 0x806F,
        (Dim::Cube, false) => 0x8513,
        (Dim::Cube, true) => 0x9009,
        (Dim::Rect, _) => 0x84F5,
        (Dim::Buffer, _) => 0x8C2A,
        (Dim::Multisample, false) => 0x9100,
        (Dim::Multisample, true) => 0x9102,
        (Dim::External | Dim::ExternalYuv, _) => 0x8D65,
    }
}

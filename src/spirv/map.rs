//! Where a module's resources went.

use serde::Serialize;

use crate::nir::{Builtin, Scalar, Slot, StateValue, Texture};

/// The descriptors, locations and uniforms of one module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BindingMap {
    /// The descriptors that it uses. Only in the portable layout do two stages share a binding number.
    pub bindings: Vec<Binding>,
    /// The uniforms that it declares in the [`BindingKind::Uniforms`] buffer.
    pub uniforms: Vec<Uniform>,
    /// The contents of the [`BindingKind::State`] buffer, 16 bytes each.
    pub state: Vec<StateValue>,
    /// The inputs that have locations.
    pub inputs: Vec<Location>,
    /// The outputs that have locations.
    pub outputs: Vec<Location>,
}

/// What a descriptor holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BindingKind {
    /// A uniform buffer with the program's default block.
    Uniforms,
    /// A uniform buffer with [`BindingMap::state`].
    State,
    /// A uniform buffer.
    UniformBlock,
    /// A storage buffer.
    StorageBlock,
    /// A storage buffer with atomic counters.
    CounterBuffer,
    /// A combined image and sampler, or for a buffer texture a uniform texel buffer.
    Sampler,
    /// A storage image, or for a buffer texture a storage texel buffer.
    Image,
    /// An input attachment: the draw buffer that the shader reads back.
    Framebuffer,
    /// A read-only storage buffer with a default block that passes
    /// [`max_uniform_buffer_range`](super::Options::max_uniform_buffer_range). It takes the place of [`Self::Uniforms`].
    StorageUniforms,
}

/// A descriptor, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Binding {
    /// The name of the block or uniform.
    pub name: String,
    /// What it holds.
    pub kind: BindingKind,
    /// The descriptor set.
    pub set: u32,
    /// The binding number.
    pub binding: u32,
    /// The first descriptor's position in the stage's [`StageTables`](crate::linker::StageTables).
    pub index: u32,
    /// The number of descriptors.
    pub count: u32,
    /// The bytes that a uniform buffer or the default block must have.
    pub size: Option<u32>,
    /// The type of a sampler's or image's texture.
    pub texture: Option<Texture>,
}

/// A uniform of the default block, which is laid out as `std140`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Uniform {
    /// The name.
    pub name: String,
    /// The type as GLSL writes it.
    pub type_name: String,
    /// The offset in bytes.
    pub offset: u32,
}

/// An input or output location.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The name of the first variable in it.
    pub name: String,
    /// OpenGL's location or built-in.
    pub slot: Slot,
    /// 1 for the second source of blending, and for the upper half of a 64-bit attribute; a geometry output's stream.
    pub index: u8,
    /// The location in the module.
    pub location: u32,
    /// The type of its first component. A 64-bit one travels as two unsigned integers.
    pub scalar: Scalar,
}

/// OpenGL's name of a built-in.
pub(super) fn builtin_name(builtin: Builtin) -> String {
    format!("gl_{}", builtin.name())
}

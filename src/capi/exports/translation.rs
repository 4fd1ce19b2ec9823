//! A program's GLSL and its map as C structures.

use std::ffi::c_char;

use rustc_hash::FxHashMap;

use super::fixed_state::StateEntry;
use super::owned::{Owner, fresh_id, scalar_type};
use crate::capi::enums::SHADER_TYPES;
use crate::glsl;
use crate::linker::{Interface, LinkedProgram, Resource};
use crate::nir::{Numeric, Scalar};

/// One stage as GLSL.
#[repr(C)]
pub struct GlslShader {
    /// The stage, such as GL_VERTEX_SHADER.
    pub shader_type: u32,
    /// The source, from its #version on.
    pub text: *const c_char,
    /// The extensions that the text requires.
    pub extensions: *const *const c_char,
    /// How many there are.
    pub extension_count: usize,
}

/// A uniform whose values glslink holds, for the driver to pass on.
#[repr(C)]
pub struct GlslUniform {
    /// The name in the translation, as glGetUniformLocation takes it.
    pub name: *const c_char,
    /// glslink's location of its first element. The others follow.
    pub location: i32,
    /// The number of elements.
    pub elements: u32,
    /// The type of its components, such as GL_FLOAT; GL_INT for a sampler or an image.
    pub scalar_type: u32,
    /// 1, except in a matrix.
    pub columns: u32,
    /// The components of a vector, or of a matrix's column.
    pub rows: u32,
    /// Where it starts in the bytes of glslink_storage; -1 for a sampler or an image, which takes no room there.
    pub offset: i32,
    /// The bytes between its elements there; 0 if it is not an array.
    pub array_stride: u32,
    /// The bytes between a matrix's columns there; 0 if it is not a matrix.
    pub matrix_stride: u32,
}

/// A uniform that holds OpenGL's state.
#[repr(C)]
pub struct StateUniform {
    /// The name, as glGetUniformLocation takes it.
    pub name: *const c_char,
    /// The type as GLSL writes it, without an array's length.
    pub type_name: *const c_char,
    /// The state of each column of each element, for glslink_read_state.
    pub values: *const StateEntry,
    /// How many there are.
    pub value_count: usize,
    /// The first of each value's four components that the uniform takes.
    pub component: u32,
}

/// Something that has another name in the translation.
#[repr(C)]
pub struct Renamed {
    /// The name in the resource list.
    pub from: *const c_char,
    /// The name in the translation.
    pub to: *const c_char,
}

/// A binding or location that the version cannot state.
#[repr(C)]
pub struct Setting {
    /// The uniform or block.
    pub name: *const c_char,
    /// The number of its first element. The others follow.
    pub value: u32,
}

/// A uniform's initialiser, where the version has none.
#[repr(C)]
pub struct InitialValue {
    /// The name, as glGetUniformLocation takes it.
    pub name: *const c_char,
    /// The type as GLSL writes it, without an array's length.
    pub type_name: *const c_char,
    /// Each scalar of each element, column by column. A boolean is 0 or 1.
    pub values: *const f64,
    /// How many there are.
    pub value_count: usize,
}

/// A uniform that holds the index of a subroutine.
#[repr(C)]
pub struct SubroutineUniform {
    /// The name.
    pub name: *const c_char,
    /// The stage, such as GL_VERTEX_SHADER.
    pub shader_type: u32,
    /// The name in the source.
    pub source_name: *const c_char,
}

/// A whole program as GLSL, and what the driver must supply because the version lacks it. It stays valid until the
/// program is linked again or deleted.
#[repr(C)]
pub struct Translation {
    /// A number that no other translation has had, under which to keep what the device made of this one.
    pub id: u64,
    /// The stages, in pipeline order.
    pub shaders: *const GlslShader,
    /// How many there are.
    pub shader_count: usize,
    /// The uniforms that have a location.
    pub uniforms: *const GlslUniform,
    /// How many there are.
    pub uniform_count: usize,
    /// The uniforms to fill with OpenGL's state before a draw.
    pub state: *const StateUniform,
    /// How many there are.
    pub state_count: usize,
    /// The attributes that stand for built-in ones, such as "gl_Vertex".
    pub attributes: *const Renamed,
    /// How many there are.
    pub attribute_count: usize,
    /// The resources whose names the version reserves.
    pub renamed: *const Renamed,
    /// How many there are.
    pub renamed_count: usize,
    /// The units of samplers and images, and the bindings of blocks, to set after linking.
    pub bindings: *const Setting,
    /// How many there are.
    pub binding_count: usize,
    /// The locations that the source gives to uniforms, and the text cannot.
    pub locations: *const Setting,
    /// How many there are.
    pub location_count: usize,
    /// The values of uniforms to set after linking. A driver that uploads from glslink needs none of them.
    pub initial_values: *const InitialValue,
    /// How many there are.
    pub initial_value_count: usize,
    /// The uint uniforms that stand for subroutine uniforms.
    pub subroutine_uniforms: *const SubroutineUniform,
    /// How many there are.
    pub subroutine_uniform_count: usize,
    /// The names to give to glTransformFeedbackVaryings, in the program's own mode.
    pub feedback_varyings: *const *const c_char,
    /// How many there are.
    pub feedback_varying_count: usize,
    /// The 1D and rectangle samplers and images that became 2D ones. A 1D texture must have one row.
    pub two_dimensional: *const *const c_char,
    /// How many there are.
    pub two_dimensional_count: usize,
}

impl Translation {
    pub(super) fn new(program: &LinkedProgram, translation: &glsl::Translation, owner: &mut Owner) -> Self {
        let map = &translation.map;
        let renamed: FxHashMap<&str, &str> = map.renamed.iter().map(|it| (it.from.as_str(), it.to.as_str())).collect();
        let uniforms = program.resources[Interface::Uniform].iter();
        let uniforms: Vec<_> = uniforms.filter_map(|uniform| Some((uniform.location?, uniform))).collect();
        Self {
            id: fresh_id(),
            shaders: owner.list(&translation.shaders, shader),
            shader_count: translation.shaders.len(),
            uniforms: owner.list(&uniforms, |owner, &(location, it)| uniform(owner, location, it, &renamed)),
            uniform_count: uniforms.len(),
            state: owner.list(&map.state, state_uniform),
            state_count: map.state.len(),
            attributes: owner.list(&map.attributes, attribute),
            attribute_count: map.attributes.len(),
            renamed: owner.list(&map.renamed, renamed_resource),
            renamed_count: map.renamed.len(),
            bindings: owner.list(&map.bindings, setting),
            binding_count: map.bindings.len(),
            locations: owner.list(&map.locations, setting),
            location_count: map.locations.len(),
            initial_values: owner.list(&map.initial_values, initial_value),
            initial_value_count: map.initial_values.len(),
            subroutine_uniforms: owner.list(&map.subroutine_uniforms, subroutine_uniform),
            subroutine_uniform_count: map.subroutine_uniforms.len(),
            feedback_varyings: owner.list(&map.feedback_varyings, |owner, name| owner.text(name)),
            feedback_varying_count: map.feedback_varyings.len(),
            two_dimensional: owner.list(&map.two_dimensional, |owner, name| owner.text(name)),
            two_dimensional_count: map.two_dimensional.len(),
        }
    }
}

fn shader(owner: &mut Owner, shader: &glsl::Shader) -> GlslShader {
    GlslShader {
        shader_type: SHADER_TYPES[shader.stage as usize],
        text: owner.text(&shader.text),
        extensions: owner.list(&shader.extensions, |owner, extension| owner.text(extension.name())),
        extension_count: shader.extensions.len(),
    }
}

fn uniform(owner: &mut Owner, location: u32, uniform: &Resource, renamed: &FxHashMap<&str, &str>) -> GlslUniform {
    const UNIT: Numeric = Numeric { scalar: Scalar::Int, columns: 1, rows: 1 };
    let name = uniform.name.as_str();
    let ty = uniform.ty.numeric().unwrap_or(UNIT);
    GlslUniform {
        name: owner.text(renamed.get(name).unwrap_or(&name)),
        location: location as i32,
        elements: uniform.array_size,
        scalar_type: scalar_type(ty.scalar),
        columns: ty.columns.into(),
        rows: ty.rows.into(),
        offset: uniform.offset.map_or(-1, |offset| offset as i32),
        array_stride: uniform.array_stride,
        matrix_stride: uniform.matrix_stride,
    }
}

fn state_uniform(owner: &mut Owner, uniform: &glsl::StateUniform) -> StateUniform {
    StateUniform {
        name: owner.text(&uniform.name),
        type_name: owner.text(&uniform.type_name),
        values: owner.list(&uniform.values, |_, value| value.into()),
        value_count: uniform.values.len(),
        component: uniform.component.into(),
    }
}

fn attribute(owner: &mut Owner, attribute: &glsl::Attribute) -> Renamed {
    Renamed { from: owner.builtin_name(attribute.builtin), to: owner.text(&attribute.name) }
}

fn renamed_resource(owner: &mut Owner, renamed: &glsl::Renamed) -> Renamed {
    Renamed { from: owner.text(&renamed.from), to: owner.text(&renamed.to) }
}

fn setting(owner: &mut Owner, setting: &glsl::Setting) -> Setting {
    Setting { name: owner.text(&setting.name), value: setting.value }
}

fn initial_value(owner: &mut Owner, initial: &glsl::InitialValue) -> InitialValue {
    InitialValue {
        name: owner.text(&initial.name),
        type_name: owner.text(&initial.type_name),
        values: owner.list(&initial.values, |_, &value| value),
        value_count: initial.values.len(),
    }
}

fn subroutine_uniform(owner: &mut Owner, uniform: &glsl::SubroutineUniform) -> SubroutineUniform {
    SubroutineUniform {
        name: owner.text(&uniform.name),
        shader_type: SHADER_TYPES[uniform.stage as usize],
        source_name: owner.text(&uniform.source_name),
    }
}

//! The shading-language extensions.

use serde::{Deserialize, Serialize};

use super::Version;

const NEVER: u16 = Version::NEVER;

macro_rules! extensions {
    ($($name:ident $desktop:tt $es:tt;)*) => {
        /// An extension that `#extension` can enable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(non_camel_case_types, reason = "the registry's names are the ones that people search for")]
        #[non_exhaustive]
        pub enum Extension {
            $(#[doc = concat!("`GL_", stringify!($name), "`")] $name,)*
        }

        impl Extension {
            /// Every extension.
            pub const ALL: &[Extension] = &[$(Self::$name),*];

            /// The name with its `GL_` prefix.
            pub fn name(self) -> &'static str {
                match self { $(Self::$name => concat!("GL_", stringify!($name)),)* }
            }

            /// Whether a shader of this version can enable it.
            pub fn exists_in(self, version: Version) -> bool {
                match self { $(Self::$name => version.at_least($desktop, $es),)* }
            }
        }
    };
}

// The name, and the first desktop and ES versions that can enable it. A new row goes last, so that the others keep
// their discriminants.
extensions! {
    AMD_conservative_depth 110 NEVER;
    AMD_gpu_shader_int64 110 NEVER;
    AMD_shader_stencil_export 110 NEVER;
    AMD_shader_trinary_minmax 110 NEVER;
    AMD_texture_texture4 110 NEVER;
    AMD_vertex_shader_layer 110 NEVER;
    AMD_vertex_shader_viewport_index 110 NEVER;
    ANDROID_extension_pack_es31a NEVER 310;
    ARB_ES3_1_compatibility 110 NEVER;
    ARB_ES3_2_compatibility 110 NEVER;
    ARB_arrays_of_arrays 110 NEVER;
    ARB_compatibility 110 NEVER;
    ARB_compute_shader 110 NEVER;
    ARB_conservative_depth 110 NEVER;
    ARB_cull_distance 110 NEVER;
    ARB_derivative_control 110 NEVER;
    ARB_draw_buffers 110 NEVER;
    ARB_draw_instanced 110 NEVER;
    ARB_enhanced_layouts 110 NEVER;
    ARB_explicit_attrib_location 110 NEVER;
    ARB_explicit_uniform_location 110 NEVER;
    ARB_fragment_coord_conventions 110 NEVER;
    ARB_fragment_layer_viewport 110 NEVER;
    ARB_gpu_shader5 110 NEVER;
    ARB_gpu_shader_fp64 110 NEVER;
    ARB_gpu_shader_int64 110 NEVER;
    ARB_post_depth_coverage 110 NEVER;
    ARB_sample_shading 110 NEVER;
    ARB_separate_shader_objects 110 NEVER;
    ARB_shader_atomic_counter_ops 110 NEVER;
    ARB_shader_atomic_counters 110 NEVER;
    ARB_shader_ballot 110 NEVER;
    ARB_shader_bit_encoding 110 NEVER;
    ARB_shader_clock 110 NEVER;
    ARB_shader_draw_parameters 110 NEVER;
    ARB_shader_group_vote 110 NEVER;
    ARB_shader_image_load_store 110 NEVER;
    ARB_shader_image_size 110 NEVER;
    ARB_shader_precision 110 NEVER;
    ARB_shader_stencil_export 110 NEVER;
    ARB_shader_storage_buffer_object 110 NEVER;
    ARB_shader_subroutine 110 NEVER;
    ARB_shader_texture_image_samples 110 NEVER;
    ARB_shader_texture_lod 110 NEVER;
    ARB_shader_viewport_layer_array 110 NEVER;
    ARB_shading_language_420pack 110 NEVER;
    ARB_shading_language_include 110 NEVER;
    ARB_shading_language_packing 110 NEVER;
    ARB_tessellation_shader 110 NEVER;
    ARB_texture_cube_map_array 110 NEVER;
    ARB_texture_gather 110 NEVER;
    ARB_texture_multisample 110 NEVER;
    ARB_texture_query_levels 110 NEVER;
    ARB_texture_query_lod 110 NEVER;
    ARB_texture_rectangle 110 NEVER;
    ARB_uniform_buffer_object 110 NEVER;
    ARB_vertex_attrib_64bit 110 NEVER;
    ARB_viewport_array 110 NEVER;
    EXT_blend_func_extended NEVER 100;
    EXT_clip_cull_distance NEVER 300;
    EXT_conservative_depth NEVER 300;
    EXT_draw_buffers NEVER 100;
    EXT_draw_instanced 110 NEVER;
    EXT_frag_depth NEVER 100;
    EXT_geometry_point_size NEVER 310;
    EXT_geometry_shader NEVER 310;
    EXT_gpu_shader4 110 NEVER;
    EXT_gpu_shader5 NEVER 310;
    EXT_primitive_bounding_box NEVER 310;
    EXT_separate_shader_objects NEVER 100;
    EXT_shader_framebuffer_fetch 110 100;
    EXT_shader_image_load_formatted 110 NEVER;
    EXT_shader_implicit_conversions NEVER 310;
    EXT_shader_integer_mix 110 300;
    EXT_shader_io_blocks NEVER 310;
    EXT_shader_texture_lod NEVER 100;
    EXT_shadow_samplers NEVER 100;
    EXT_tessellation_point_size NEVER 310;
    EXT_tessellation_shader NEVER 310;
    EXT_texture_array 110 NEVER;
    EXT_texture_buffer NEVER 310;
    EXT_texture_cube_map_array NEVER 310;
    EXT_texture_query_lod NEVER 300;
    EXT_texture_shadow_lod 110 300;
    KHR_blend_equation_advanced 150 300;
    MESA_shader_integer_functions 110 300;
    OES_EGL_image_external NEVER 100;
    OES_EGL_image_external_essl3 NEVER 300;
    OES_geometry_point_size NEVER 310;
    OES_geometry_shader NEVER 310;
    OES_gpu_shader5 NEVER 310;
    OES_primitive_bounding_box NEVER 310;
    OES_sample_variables NEVER 300;
    OES_shader_image_atomic NEVER 310;
    OES_shader_io_blocks NEVER 310;
    OES_shader_multisample_interpolation NEVER 300;
    OES_standard_derivatives NEVER 100;
    OES_tessellation_point_size NEVER 310;
    OES_tessellation_shader NEVER 310;
    OES_texture_3D NEVER 100;
    OES_texture_buffer NEVER 310;
    OES_texture_cube_map_array NEVER 310;
    OES_texture_storage_multisample_2d_array NEVER 310;
    OES_viewport_array NEVER 310;
    ANGLE_base_vertex_base_instance NEVER 300;
    ANGLE_base_vertex_base_instance_shader_builtin NEVER 300;
    ANGLE_clip_cull_distance NEVER 300;
    ANGLE_multi_draw NEVER 100;
    NV_shader_noperspective_interpolation NEVER 300;
    OVR_multiview 130 300;
    OVR_multiview2 130 300;
    ARB_bindless_texture 130 NEVER;
    ARB_compute_variable_group_size 110 NEVER;
    ARB_fragment_shader_interlock 130 NEVER;
    ARM_shader_framebuffer_fetch NEVER 100;
    ARM_shader_framebuffer_fetch_depth_stencil NEVER 100;
    EXT_YUV_target NEVER 300;
    EXT_demote_to_helper_invocation 140 310;
    EXT_shader_framebuffer_fetch_non_coherent 110 100;
    GOOGLE_cpp_style_line_directive 110 100;
    KHR_shader_subgroup_basic 140 310;
    KHR_shader_subgroup_arithmetic 140 310;
    KHR_shader_subgroup_ballot 140 310;
    KHR_shader_subgroup_clustered 140 310;
    KHR_shader_subgroup_quad 140 310;
    KHR_shader_subgroup_shuffle 140 310;
    KHR_shader_subgroup_shuffle_relative 140 310;
    KHR_shader_subgroup_vote 140 310;
}

impl Extension {
    /// The extension of this name, with its `GL_` prefix.
    pub fn named(name: &str) -> Option<Extension> {
        Self::ALL.iter().copied().find(|extension| extension.name() == name)
    }
}

const WORDS: usize = Extension::ALL.len().div_ceil(64);

/// A set of extensions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct ExtensionSet([u64; WORDS]);

impl ExtensionSet {
    pub const ALL: Self = Self::of(Extension::ALL);

    pub const fn of(extensions: &[Extension]) -> Self {
        let mut set = Self([0; WORDS]);
        let mut index = 0;
        while index < extensions.len() {
            set.set(extensions[index], true);
            index += 1;
        }
        set
    }

    /// The index of an extension's word, and its bit there.
    const fn place(extension: Extension) -> (usize, u64) {
        (extension as usize / 64, 1 << (extension as usize % 64))
    }

    #[inline]
    pub fn contains(self, extension: Extension) -> bool {
        let (word, bit) = Self::place(extension);
        self.0[word] & bit != 0
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        (0..WORDS).any(|word| self.0[word] & other.0[word] != 0)
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub const fn set(&mut self, extension: Extension, present: bool) {
        let (word, bit) = Self::place(extension);
        if present {
            self.0[word] |= bit;
        } else {
            self.0[word] &= !bit;
        }
    }

    pub fn iter(self) -> impl Iterator<Item = Extension> {
        Extension::ALL.iter().copied().filter(move |&extension| self.contains(extension))
    }
}

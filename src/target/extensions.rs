//! The shading-language extensions.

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

// The name, and the first desktop and ES versions that can enable it.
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
}

impl Extension {
    /// The extension of this name, with its `GL_` prefix.
    pub fn named(name: &str) -> Option<Extension> {
        Self::ALL.iter().copied().find(|extension| extension.name() == name)
    }
}

/// A set of extensions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ExtensionSet(u128);

impl ExtensionSet {
    pub const ALL: Self = Self::of(Extension::ALL);

    pub const fn of(extensions: &[Extension]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < extensions.len() {
            bits |= 1 << extensions[index] as u32;
            index += 1;
        }
        Self(bits)
    }

    pub fn contains(self, extension: Extension) -> bool {
        self.intersects(Self::of(&[extension]))
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn set(&mut self, extension: Extension, present: bool) {
        self.0 = self.0 & !(1 << extension as u32) | u128::from(present) << extension as u32;
    }

    pub fn iter(self) -> impl Iterator<Item = Extension> {
        Extension::ALL.iter().copied().filter(move |&extension| self.contains(extension))
    }
}

//! The dialect that one shader is written in, and the table of which dialects have which features.

use crate::Stage;
use crate::nir::ImageFormat;
use crate::target::Extension::{self, *};
use crate::target::{ExtensionSet, Version};

pub const NEVER: u16 = Version::NEVER;

/// The versions and extensions that have something.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    desktop: u16,
    es: u16,
    extensions: ExtensionSet,
}

/// A feature of these desktop and ES versions and later, or of any of these extensions.
pub const fn since(desktop: u16, es: u16, extensions: &[Extension]) -> Feature {
    Feature { desktop, es, extensions: ExtensionSet::of(extensions) }
}

/// A feature that no version has without an extension.
pub const fn only_with(extensions: &[Extension]) -> Feature {
    since(NEVER, NEVER, extensions)
}

impl Feature {
    /// The extensions that bring it to a version.
    pub fn extensions_in(self, version: Version) -> impl Iterator<Item = Extension> {
        self.extensions.iter().filter(move |extension| extension.exists_in(version))
    }
}

pub const ALWAYS: Feature = since(110, 100, &[]);
pub const DESKTOP: Feature = since(110, NEVER, &[]);
pub const V120: Feature = since(120, 300, &[]);
pub const V130: Feature = since(130, 300, &[]);
pub const V130_DESKTOP: Feature = since(130, NEVER, &[]);
pub const INTEGERS: Feature = since(130, 300, &[EXT_gpu_shader4]);
pub const GPU_SHADER4: Feature = only_with(&[EXT_gpu_shader4]);
pub const DOUBLES: Feature = since(400, NEVER, &[ARB_gpu_shader_fp64]);
pub const INT64: Feature = only_with(&[ARB_gpu_shader_int64, AMD_gpu_shader_int64]);
pub const IMPLICIT_CONVERSIONS: Feature = since(120, NEVER, &[EXT_shader_implicit_conversions]);
/// Also brings the ranking of inexact overloads.
pub const INT_TO_UINT: Feature =
    since(400, NEVER, &[ARB_gpu_shader5, MESA_shader_integer_functions, EXT_shader_implicit_conversions]);
pub const GPU_SHADER5: Feature = since(400, 320, &[ARB_gpu_shader5, EXT_gpu_shader5, OES_gpu_shader5]);
pub const STREAMS: Feature = since(400, NEVER, &[ARB_gpu_shader5]);
pub const PACK_420: Feature = since(420, NEVER, &[ARB_shading_language_420pack]);
/// Qualifiers in any order, several `layout`s, and `binding`.
pub const PACK_420_OR_ES31: Feature = since(420, 310, &[ARB_shading_language_420pack]);
pub const RETURN_CONVERSIONS: Feature =
    since(420, NEVER, &[ARB_shading_language_420pack, EXT_shader_implicit_conversions]);
pub const ARRAYS_OF_ARRAYS: Feature = since(430, 310, &[ARB_arrays_of_arrays]);
pub const UNIFORM_BLOCKS: Feature = since(140, 300, &[ARB_uniform_buffer_object]);
pub const STORAGE_BLOCKS: Feature = since(430, 310, &[ARB_shader_storage_buffer_object]);
pub const IO_BLOCKS: Feature = since(150, 320, &[EXT_shader_io_blocks, OES_shader_io_blocks]);
pub const ATTRIBUTE_LOCATIONS: Feature = since(330, 300, &[ARB_explicit_attrib_location]);
pub const VARYING_LOCATIONS: Feature = since(410, 310, &[ARB_separate_shader_objects, EXT_separate_shader_objects]);
pub const UNIFORM_LOCATIONS: Feature = since(430, 310, &[ARB_explicit_uniform_location]);
pub const ENHANCED_LAYOUTS: Feature = since(440, NEVER, &[ARB_enhanced_layouts]);
pub const GEOMETRY: Feature = since(150, 320, &[EXT_geometry_shader, OES_geometry_shader]);
pub const TESSELLATION: Feature =
    since(400, 320, &[ARB_tessellation_shader, EXT_tessellation_shader, OES_tessellation_shader]);
pub const COMPUTE: Feature = since(430, 310, &[ARB_compute_shader]);
pub const IMAGES: Feature = since(420, 310, &[ARB_shader_image_load_store]);
pub const ATOMIC_COUNTERS: Feature = since(420, 310, &[ARB_shader_atomic_counters]);
pub const SUBROUTINES: Feature = since(400, NEVER, &[ARB_shader_subroutine]);
pub const SAMPLE_INTERPOLATION: Feature = since(400, 320, &[ARB_gpu_shader5, OES_shader_multisample_interpolation]);
pub const SAMPLES: Feature = since(400, 320, &[ARB_sample_shading, OES_sample_variables]);
pub const CLIP_DISTANCES: Feature = since(130, NEVER, &[EXT_clip_cull_distance, ANGLE_clip_cull_distance]);
pub const CULL_DISTANCES: Feature =
    since(450, NEVER, &[ARB_cull_distance, EXT_clip_cull_distance, ANGLE_clip_cull_distance]);
pub const VIEWPORTS: Feature = since(410, NEVER, &[ARB_viewport_array, OES_viewport_array]);
pub const FRAG_COORD_LAYOUT: Feature = since(150, NEVER, &[ARB_fragment_coord_conventions]);
pub const DEPTH_LAYOUT: Feature =
    since(420, NEVER, &[AMD_conservative_depth, ARB_conservative_depth, EXT_conservative_depth]);
pub const ADVANCED_BLENDING: Feature = since(NEVER, 320, &[KHR_blend_equation_advanced]);
pub const MULTIVIEW: Feature = only_with(&[OVR_multiview, OVR_multiview2]);
pub const COHERENT_FETCH: Feature = only_with(&[EXT_shader_framebuffer_fetch]);
pub const NONCOHERENT_FETCH: Feature = only_with(&[EXT_shader_framebuffer_fetch_non_coherent]);
pub const FRAMEBUFFER_FETCH: Feature =
    only_with(&[EXT_shader_framebuffer_fetch, EXT_shader_framebuffer_fetch_non_coherent]);
pub const BINDLESS: Feature = only_with(&[ARB_bindless_texture]);
pub const VARIABLE_GROUP_SIZE: Feature = only_with(&[ARB_compute_variable_group_size]);
pub const INTERLOCK: Feature = only_with(&[ARB_fragment_shader_interlock]);
pub const DEMOTE: Feature = only_with(&[EXT_demote_to_helper_invocation]);
pub const YUV_TARGET: Feature = only_with(&[EXT_YUV_target]);
pub const PATHS_IN_LINE: Feature = only_with(&[ARB_shading_language_include, GOOGLE_cpp_style_line_directive]);
pub const SUBGROUP_BALLOT: Feature = only_with(&[KHR_shader_subgroup_ballot]);
/// Each of the other subgroup extensions brings the basic one with it.
pub const SUBGROUPS: Feature = only_with(&[
    KHR_shader_subgroup_basic,
    KHR_shader_subgroup_arithmetic,
    KHR_shader_subgroup_ballot,
    KHR_shader_subgroup_clustered,
    KHR_shader_subgroup_quad,
    KHR_shader_subgroup_shuffle,
    KHR_shader_subgroup_shuffle_relative,
    KHR_shader_subgroup_vote,
]);

pub fn image_format(format: ImageFormat) -> Feature {
    let in_es = ["rgba32", "rgba16f", "rgba16i", "rgba16ui", "rgba8", "r32"];
    if in_es.iter().any(|start| format.name().starts_with(start)) { ALWAYS } else { DESKTOP }
}

/// The extensions that enabling another one enables too.
pub fn implied_by(extension: Extension) -> &'static [Extension] {
    match extension {
        EXT_geometry_shader | EXT_tessellation_shader => &[EXT_shader_io_blocks],
        OES_geometry_shader | OES_tessellation_shader => &[OES_shader_io_blocks],
        ANDROID_extension_pack_es31a => &[
            EXT_geometry_shader,
            EXT_gpu_shader5,
            EXT_primitive_bounding_box,
            EXT_shader_io_blocks,
            EXT_tessellation_shader,
            EXT_texture_buffer,
            EXT_texture_cube_map_array,
            KHR_blend_equation_advanced,
            OES_sample_variables,
            OES_shader_image_atomic,
            OES_shader_multisample_interpolation,
            OES_texture_storage_multisample_2d_array,
        ],
        _ => &[],
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Language {
    pub stage: Stage,
    pub version: Version,
    pub enabled: ExtensionSet,
    /// The enabled extensions whose behaviour is not `warn`.
    pub quiet: ExtensionSet,
}

impl Language {
    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.version.at_least(feature.desktop, feature.es) || self.enabled.intersects(feature.extensions)
    }

    /// The extension to warn of, where only extensions set to `warn` provide a feature.
    pub fn warns_of(&self, feature: Feature) -> Option<Extension> {
        if self.quiet == self.enabled || (Self { enabled: self.quiet, ..*self }).has(feature) {
            return None;
        }
        feature.extensions.iter().find(|&extension| self.enabled.contains(extension))
    }

    /// Whether the fixed-function built-ins exist.
    pub fn is_compatibility(&self) -> bool {
        self.version.compatibility || self.enabled.contains(ARB_compatibility)
    }

    /// Whether `attribute`, `gl_FragColor`, `texture2D` and the like are gone.
    pub fn lacks_deprecated(&self) -> bool {
        !self.is_compatibility() && self.version.at_least(420, 300)
    }

    /// The directives that would bring a feature.
    pub fn how_to_get(&self, feature: Feature) -> Option<String> {
        let (number, suffix) = if self.version.es { (feature.es, " es") } else { (feature.desktop, "") };
        let version = (number != NEVER).then(|| format!("`#version {number}{suffix}`"));
        let extension = feature.extensions_in(self.version).next();
        let extension = extension.map(|extension| format!("`#extension {} : enable`", extension.name()));
        let ways: Vec<String> = version.into_iter().chain(extension).collect();
        (!ways.is_empty()).then(|| format!("it needs {}", ways.join(" or ")))
    }
}

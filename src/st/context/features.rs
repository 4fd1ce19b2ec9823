//! Which versions of OpenGL and OpenGL ES have which parts of the interface. A strict target lacks the rest.

use super::Context;
use crate::Stage;
use crate::target::Extension::{self, *};
use crate::target::{Api, Limit, Version};

const NEVER: u16 = Version::NEVER;

/// The versions of the API that have something, each by its version of GLSL, and the extensions that bring it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Feature {
    desktop: u16,
    es: u16,
    extensions: &'static [Extension],
}

const fn since(desktop: u16, es: u16, extensions: &'static [Extension]) -> Feature {
    Feature { desktop, es, extensions }
}

/// What no version has, and no extension that a target can name.
pub(crate) const GENEROUS_ONLY: Feature = since(NEVER, NEVER, &[]);
pub(crate) const DESKTOP: Feature = since(110, NEVER, &[]);
pub(crate) const OBLONG_MATRICES: Feature = since(120, 300, &[]);
/// All that came with OpenGL 3.0 and OpenGL ES 3.0, such as transform feedback.
pub(crate) const VERSION_3: Feature = since(130, 300, &[]);
pub(crate) const INDEXED_BOOLEANS: Feature = since(130, 310, &[]);
pub(crate) const UNSIGNED: Feature = since(130, 300, &[EXT_gpu_shader4]);
pub(crate) const COLOUR_BINDINGS: Feature = since(130, NEVER, &[EXT_gpu_shader4, EXT_blend_func_extended]);
pub(crate) const UNIFORM_BLOCKS: Feature = since(140, 300, &[ARB_uniform_buffer_object]);
pub(crate) const PROFILES: Feature = since(150, NEVER, &[]);
pub(crate) const INTEGER_64_QUERIES: Feature = since(150, 300, &[]);
pub(crate) const DUAL_SOURCE: Feature = since(330, NEVER, &[EXT_blend_func_extended]);
pub(crate) const INVOCATIONS: Feature = since(400, 320, &[ARB_gpu_shader5, EXT_geometry_shader, OES_geometry_shader]);
pub(crate) const DOUBLES: Feature = since(400, NEVER, &[ARB_gpu_shader_fp64]);
pub(crate) const INT64: Feature = since(NEVER, NEVER, &[ARB_gpu_shader_int64, AMD_gpu_shader_int64]);
pub(crate) const SUBROUTINES: Feature = since(400, NEVER, &[ARB_shader_subroutine]);
pub(crate) const FEEDBACK_MARKERS: Feature = since(400, NEVER, &[ARB_gpu_shader5]);
/// What desktop OpenGL took over from OpenGL ES 2.0, such as `glShaderBinary`.
pub(crate) const FROM_ES2: Feature = since(410, 100, &[]);
pub(crate) const BINARIES: Feature = since(410, 300, &[]);
pub(crate) const PIPELINES: Feature = since(410, 310, &[ARB_separate_shader_objects, EXT_separate_shader_objects]);
pub(crate) const COUNTERS: Feature = since(420, 310, &[ARB_shader_atomic_counters]);
pub(crate) const STORAGE_BLOCKS: Feature = since(430, 310, &[ARB_shader_storage_buffer_object]);
pub(crate) const INTERFACE_QUERIES: Feature = since(430, 310, &[ARB_shader_storage_buffer_object]);
pub(crate) const LABELS: Feature = since(430, 320, &[]);
pub(crate) const LANGUAGE_LIST: Feature = since(430, NEVER, &[]);
pub(crate) const ENHANCED_LAYOUTS: Feature = since(440, NEVER, &[ARB_enhanced_layouts]);
pub(crate) const DIRECT_STATE_ACCESS: Feature = since(450, NEVER, &[]);
pub(crate) const BOUNDED_QUERIES: Feature = since(450, 320, &[]);
pub(crate) const SPIR_V: Feature = since(460, NEVER, &[]);
pub(crate) const NAMED_STRINGS: Feature = since(NEVER, NEVER, &[ARB_shading_language_include]);

pub(crate) const GEOMETRY: Feature = since(150, 320, &[EXT_geometry_shader, OES_geometry_shader]);
pub(crate) const TESSELLATION: Feature =
    since(400, 320, &[ARB_tessellation_shader, EXT_tessellation_shader, OES_tessellation_shader]);
pub(crate) const COMPUTE: Feature = since(430, 310, &[ARB_compute_shader]);
const IMAGES: Feature = since(420, 310, &[ARB_shader_image_load_store]);

/// A limit needs the feature of each of these that is a part of its name.
const LIMITS: &[(&str, Feature)] = &[
    ("GEOMETRY", GEOMETRY),
    ("TESS", TESSELLATION),
    ("PATCH", TESSELLATION),
    ("COMPUTE", COMPUTE),
    ("ATOMIC", COUNTERS),
    ("STORAGE", STORAGE_BLOCKS),
    ("OUTPUT_RESOURCES", STORAGE_BLOCKS),
    ("SUBROUTINE", SUBROUTINES),
    ("SHADER_INVOCATIONS", INVOCATIONS),
    ("IMAGE_UNIFORMS", IMAGES),
    ("MAX_IMAGE", IMAGES),
    ("AND_FRAGMENT_OUTPUTS", IMAGES),
    ("IMAGE_SAMPLES", DESKTOP),
    ("UNIFORM_BLOCK", UNIFORM_BLOCKS),
    ("UNIFORM_BUFFER", UNIFORM_BLOCKS),
    ("COMBINED_VERTEX", UNIFORM_BLOCKS),
    ("COMBINED_FRAGMENT", UNIFORM_BLOCKS),
    ("UNIFORM_COMPONENTS", since(110, 300, &[])),
    ("MAX_UNIFORM_LOCATIONS", since(430, 310, &[ARB_explicit_uniform_location])),
    ("VECTORS", FROM_ES2),
    ("VARYING_FLOATS", DESKTOP),
    ("VARYING_COMPONENTS", VERSION_3),
    ("PUT_COMPONENTS", since(150, 300, &[])),
    ("TRANSFORM_FEEDBACK", VERSION_3),
    ("FEEDBACK_BUFFERS", FEEDBACK_MARKERS),
    ("STREAMS", FEEDBACK_MARKERS),
    ("TEXEL_OFFSET", UNSIGNED),
    ("GATHER", since(400, 310, &[ARB_texture_gather, ARB_gpu_shader5])),
    ("MAX_SAMPLES", VERSION_3),
    ("SAMPLE_MASK", since(150, 310, &[ARB_texture_multisample])),
    ("DRAW_BUFFERS", since(110, 300, &[EXT_draw_buffers, EXT_blend_func_extended])),
    ("DUAL_SOURCE", DUAL_SOURCE),
    ("COLOR_ATTACHMENTS", since(130, 300, &[EXT_draw_buffers])),
    ("CLIP_DISTANCES", since(130, NEVER, &[EXT_clip_cull_distance, ANGLE_clip_cull_distance])),
    ("CULL_DISTANCES", since(450, NEVER, &[ARB_cull_distance, EXT_clip_cull_distance, ANGLE_clip_cull_distance])),
    ("VIEWS", since(NEVER, NEVER, &[OVR_multiview, OVR_multiview2])),
    ("VIEWPORTS", since(410, NEVER, &[ARB_viewport_array, OES_viewport_array])),
];

const FIXED_FUNCTION_LIMITS: [Limit; 4] = [Limit::ClipPlanes, Limit::Lights, Limit::TextureCoords, Limit::TextureUnits];

impl Context {
    /// Whether the target has a stage, so that `glCreateShader` takes its enumerant.
    pub fn has_stage(&self, stage: Stage) -> bool {
        match stage {
            Stage::Vertex | Stage::Fragment => true,
            Stage::TessControl | Stage::TessEvaluation => self.provides(TESSELLATION),
            Stage::Geometry => self.provides(GEOMETRY),
            Stage::Compute => self.provides(COMPUTE),
        }
    }

    /// A target that is not strict refuses nothing: its driver decides which entry points to offer.
    #[inline]
    pub(crate) fn has(&self, feature: Feature) -> bool {
        !self.target.is_strict() || self.provides(feature)
    }

    pub(crate) fn has_limit(&self, limit: Limit) -> bool {
        if self.target.is_strict() && FIXED_FUNCTION_LIMITS.contains(&limit) {
            return self.target.api() == Api::Compatibility;
        }
        LIMITS.iter().all(|&(part, feature)| self.has(feature) || !limit.name().contains(part))
    }

    fn provides(&self, feature: Feature) -> bool {
        self.target.newest_version().at_least(feature.desktop, feature.es)
            || feature.extensions.iter().any(|&extension| self.offers(extension))
    }

    /// Whether the target supports an extension, and that is one of its own API.
    pub(super) fn offers(&self, extension: Extension) -> bool {
        self.target.supports(extension) && extension.exists_in(self.target.newest_version())
    }
}

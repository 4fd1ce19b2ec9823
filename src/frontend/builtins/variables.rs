//! The table of built-in variables and state.

use self::Length::{Fixed, UpTo};
use self::Shape::Plain;
use crate::Stage;
use crate::frontend::language::*;
use crate::nir::Mode::{self, Input, Output, SystemValue, Uniform};
use crate::nir::{Builtin, Scalar, Type};
use crate::target::Extension::*;
use crate::target::Limit;

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Plain(Type),
    Struct(&'static str, &'static [(&'static str, Type)]),
}

#[derive(Clone, Copy, Debug)]
pub enum Length {
    /// Not an array.
    Scalar,
    Fixed(u32),
    Limit(Limit),
    /// The shader sizes it, up to a limit.
    UpTo(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Profile {
    Any,
    /// Gone from the core profile at 4.20, and from GLSL ES at 3.00.
    Deprecated,
    Compatibility,
}

#[derive(Clone, Copy, Debug)]
pub struct Predeclared {
    pub name: &'static str,
    pub shape: Shape,
    pub length: Length,
    pub mode: Mode,
    pub builtin: Option<Builtin>,
    stages: &'static [Stage],
    feature: Feature,
    profile: Profile,
}

const fn row(
    name: &'static str,
    shape: Shape,
    stages: &'static [Stage],
    mode: Mode,
    builtin: Option<Builtin>,
    feature: Feature,
) -> Predeclared {
    Predeclared { name, shape, length: Length::Scalar, mode, builtin, stages, feature, profile: Profile::Any }
}

const fn state(name: &'static str, shape: Shape) -> Predeclared {
    row(name, shape, Stage::ALL, Uniform, None, ALWAYS).compatibility()
}

impl Predeclared {
    const fn array(self, length: Length) -> Self {
        Self { length, ..self }
    }

    const fn compatibility(self) -> Self {
        Self { profile: Profile::Compatibility, ..self }
    }

    const fn deprecated(self) -> Self {
        Self { profile: Profile::Deprecated, ..self }
    }

    fn feature(&self, language: &Language) -> Feature {
        match (self.builtin, language.stage) {
            (Some(Builtin::PointSize), Stage::Geometry) => {
                since(110, NEVER, &[EXT_geometry_point_size, OES_geometry_point_size])
            }
            (Some(Builtin::PointSize), Stage::TessControl | Stage::TessEvaluation) => {
                since(110, NEVER, &[EXT_tessellation_point_size, OES_tessellation_point_size])
            }
            _ => self.feature,
        }
    }

    fn is_in_profile(&self, language: &Language) -> bool {
        match self.profile {
            Profile::Any => true,
            Profile::Deprecated => !language.lacks_deprecated(),
            Profile::Compatibility => language.is_compatibility(),
        }
    }

    fn is_in_dialect(&self, language: &Language) -> bool {
        self.is_in_profile(language) && language.has(self.feature(language))
    }
}

fn rows_for(name: &str, stage: Stage) -> impl Iterator<Item = &'static Predeclared> {
    ROWS.iter().filter(move |row| row.name == name && row.stages.contains(&stage))
}

pub fn variable(name: &str, language: &Language) -> Option<&'static Predeclared> {
    rows_for(name, language.stage).find(|row| row.is_in_dialect(language))
}

/// The names that a stage may have for a built-in, each with the feature that brings it.
pub fn spellings(
    builtin: Builtin,
    mode: Mode,
    per_vertex: bool,
    language: Language,
) -> impl Iterator<Item = (&'static str, Feature)> {
    let rows = if per_vertex { &ROWS[..PER_VERTEX_MEMBERS] } else { ROWS };
    let fits = move |row: &&Predeclared| {
        row.builtin == Some(builtin) && (per_vertex || row.mode == mode && row.stages.contains(&language.stage))
    };
    rows.iter().filter(fits).map(move |row| (row.name, row.feature(&language)))
}

/// The built-in structure of this name.
pub fn structure(name: &str, language: &Language) -> Option<Shape> {
    let defines =
        |row: &&Predeclared| matches!(row.shape, Shape::Struct(own, _) if own == name) && row.is_in_dialect(language);
    ROWS.iter().find(defines).map(|row| row.shape)
}

pub fn per_vertex_member(name: &str) -> Option<&'static Predeclared> {
    ROWS[..PER_VERTEX_MEMBERS].iter().find(|row| row.name == name)
}

pub fn per_vertex_members(language: &Language) -> impl Iterator<Item = &'static Predeclared> {
    ROWS[..PER_VERTEX_MEMBERS].iter().filter(|row| row.is_in_dialect(language))
}

/// What a redeclaration of `gl_PerVertex` can hold. Extensions add the layer and the viewport to it.
pub fn redeclarable_member(name: &str, language: &Language) -> Option<&'static Predeclared> {
    match name {
        "gl_Layer" | "gl_ViewportIndex" if language.stage != Stage::Geometry => variable(name, language),
        _ => per_vertex_member(name).filter(|row| row.is_in_dialect(language)),
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    ROWS.iter().map(|row| row.name)
}

pub fn missing_feature(name: &str, language: &Language) -> Option<Feature> {
    rows_for(name, language.stage).map(|row| row.feature(language)).find(|&feature| !language.has(feature))
}

/// Why a shader lacks a built-in variable, where no version or extension is the answer.
pub fn why_absent(name: &str, language: &Language) -> Option<String> {
    Some(match rows_for(name, language.stage).next() {
        _ if name == "gl_WorkGroupSize" && language.stage == Stage::Compute => {
            "declare the local size before this".into()
        }
        Some(row) if row.is_in_profile(language) => "the redeclaration of `gl_PerVertex` leaves it out".into(),
        Some(row) if row.profile == Profile::Deprecated => {
            format!("{} no longer has it; declare an `out` variable", language.version)
        }
        Some(_) => "only the compatibility profile has it".into(),
        None => names().any(|known| known == name).then(|| format!("a {} shader does not have it", language.stage))?,
    })
}

const BOOL: Shape = Plain(Type::BOOL);
const INT: Shape = Plain(Type::INT);
const UINT: Shape = Plain(Type::UINT);
const UINT64: Shape = Plain(Type::scalar(Scalar::Uint64));
const UVEC3: Shape = Plain(Type::vector(Scalar::Uint, 3));
const UVEC4: Shape = Plain(Type::vector(Scalar::Uint, 4));
const FLOAT: Shape = Plain(Type::FLOAT);
const VEC2: Shape = Plain(Type::vector(Scalar::Float, 2));
const VEC3: Shape = Plain(Type::vector(Scalar::Float, 3));
const VEC4: Shape = Plain(Type::VEC4);
const MAT4: Shape = Plain(Type::matrix(Scalar::Float, 4, 4));
const DEPTH_RANGE: Shape =
    Shape::Struct("gl_DepthRangeParameters", &[("near", Type::FLOAT), ("far", Type::FLOAT), ("diff", Type::FLOAT)]);
const POINT: Shape = Shape::Struct(
    "gl_PointParameters",
    &[
        ("size", Type::FLOAT),
        ("sizeMin", Type::FLOAT),
        ("sizeMax", Type::FLOAT),
        ("fadeThresholdSize", Type::FLOAT),
        ("distanceConstantAttenuation", Type::FLOAT),
        ("distanceLinearAttenuation", Type::FLOAT),
        ("distanceQuadraticAttenuation", Type::FLOAT),
    ],
);
const MATERIAL: Shape = Shape::Struct(
    "gl_MaterialParameters",
    &[
        ("emission", Type::VEC4),
        ("ambient", Type::VEC4),
        ("diffuse", Type::VEC4),
        ("specular", Type::VEC4),
        ("shininess", Type::FLOAT),
    ],
);
const LIGHT_SOURCE: Shape = Shape::Struct(
    "gl_LightSourceParameters",
    &[
        ("ambient", Type::VEC4),
        ("diffuse", Type::VEC4),
        ("specular", Type::VEC4),
        ("position", Type::VEC4),
        ("halfVector", Type::VEC4),
        ("spotDirection", Type::vector(Scalar::Float, 3)),
        ("spotExponent", Type::FLOAT),
        ("spotCutoff", Type::FLOAT),
        ("spotCosCutoff", Type::FLOAT),
        ("constantAttenuation", Type::FLOAT),
        ("linearAttenuation", Type::FLOAT),
        ("quadraticAttenuation", Type::FLOAT),
    ],
);
const LIGHT_MODEL: Shape = Shape::Struct("gl_LightModelParameters", &[("ambient", Type::VEC4)]);
const LIGHT_MODEL_PRODUCTS: Shape = Shape::Struct("gl_LightModelProducts", &[("sceneColor", Type::VEC4)]);
const LIGHT_PRODUCTS: Shape =
    Shape::Struct("gl_LightProducts", &[("ambient", Type::VEC4), ("diffuse", Type::VEC4), ("specular", Type::VEC4)]);
const FOG: Shape = Shape::Struct(
    "gl_FogParameters",
    &[
        ("color", Type::VEC4),
        ("density", Type::FLOAT),
        ("start", Type::FLOAT),
        ("end", Type::FLOAT),
        ("scale", Type::FLOAT),
    ],
);

const VERTEX: &[Stage] = &[Stage::Vertex];
const CONTROL: &[Stage] = &[Stage::TessControl];
const EVALUATION: &[Stage] = &[Stage::TessEvaluation];
const TESSELLATORS: &[Stage] = &[Stage::TessControl, Stage::TessEvaluation];
const FRAGMENT: &[Stage] = &[Stage::Fragment];
/// The stages whose `gl_PerVertex` outputs have no instance name.
const BEFORE_RASTER: &[Stage] = &[Stage::Vertex, Stage::TessEvaluation, Stage::Geometry];

pub const ES_DRAW_BUFFERS: Feature = since(110, 300, &[EXT_draw_buffers]);
const INSTANCE_ID: Feature = since(140, 300, &[ARB_draw_instanced, EXT_draw_instanced, EXT_gpu_shader4]);
const DRAW_PARAMETERS: Feature = only_with(&[ARB_shader_draw_parameters]);
/// ANGLE first had these variables in the extension of the draw calls, and then gave them one of their own.
const DRAW_BASES: Feature =
    since(460, NEVER, &[ANGLE_base_vertex_base_instance, ANGLE_base_vertex_base_instance_shader_builtin]);
const VERTEX_VIEWPORT: Feature = only_with(&[AMD_vertex_shader_viewport_index, ARB_shader_viewport_layer_array]);
const FRAGMENT_PRIMITIVE: Feature = since(150, 320, &[EXT_geometry_shader, OES_geometry_shader, EXT_gpu_shader4]);
const FRAGMENT_LAYER: Feature =
    since(430, 320, &[ARB_fragment_layer_viewport, EXT_geometry_shader, OES_geometry_shader]);
const FRAGMENT_VIEWPORT: Feature = since(430, NEVER, &[ARB_fragment_layer_viewport, OES_viewport_array]);
const SAMPLE_MASK_IN: Feature = since(400, 320, &[ARB_gpu_shader5, OES_sample_variables]);
const DUAL_SOURCE: Feature = only_with(&[EXT_blend_func_extended]);
const DEPTH_STENCIL_FETCH: Feature = only_with(&[ARM_shader_framebuffer_fetch_depth_stencil]);
const BALLOT: Feature = only_with(&[ARB_shader_ballot]);

const PER_VERTEX_MEMBERS: usize = 11;

#[rustfmt::skip]
static ROWS: &[Predeclared] = &[
    // The members of `gl_PerVertex` come first.
    row("gl_Position", VEC4, BEFORE_RASTER, Output, Some(Builtin::Position), ALWAYS),
    row("gl_PointSize", FLOAT, BEFORE_RASTER, Output, Some(Builtin::PointSize), ALWAYS),
    row("gl_ClipDistance", FLOAT, BEFORE_RASTER, Output, Some(Builtin::ClipDistance), CLIP_DISTANCES).array(UpTo(Limit::ClipDistances)),
    row("gl_CullDistance", FLOAT, BEFORE_RASTER, Output, Some(Builtin::CullDistance), CULL_DISTANCES).array(UpTo(Limit::CullDistances)),
    row("gl_ClipVertex", VEC4, BEFORE_RASTER, Output, Some(Builtin::ClipVertex), ALWAYS).compatibility(),
    row("gl_FrontColor", VEC4, BEFORE_RASTER, Output, Some(Builtin::FrontColor), ALWAYS).compatibility(),
    row("gl_BackColor", VEC4, BEFORE_RASTER, Output, Some(Builtin::BackColor), ALWAYS).compatibility(),
    row("gl_FrontSecondaryColor", VEC4, BEFORE_RASTER, Output, Some(Builtin::FrontSecondaryColor), ALWAYS).compatibility(),
    row("gl_BackSecondaryColor", VEC4, BEFORE_RASTER, Output, Some(Builtin::BackSecondaryColor), ALWAYS).compatibility(),
    row("gl_TexCoord", VEC4, BEFORE_RASTER, Output, Some(Builtin::TexCoord), ALWAYS).array(UpTo(Limit::TextureCoords)).compatibility(),
    row("gl_FogFragCoord", FLOAT, BEFORE_RASTER, Output, Some(Builtin::FogFragCoord), ALWAYS).compatibility(),
    // Vertex shaders.
    row("gl_Vertex", VEC4, VERTEX, Input, Some(Builtin::Vertex), ALWAYS).compatibility(),
    row("gl_Normal", VEC3, VERTEX, Input, Some(Builtin::Normal), ALWAYS).compatibility(),
    row("gl_Color", VEC4, VERTEX, Input, Some(Builtin::Color), ALWAYS).compatibility(),
    row("gl_SecondaryColor", VEC4, VERTEX, Input, Some(Builtin::SecondaryColor), ALWAYS).compatibility(),
    row("gl_FogCoord", FLOAT, VERTEX, Input, Some(Builtin::FogCoord), ALWAYS).compatibility(),
    row("gl_MultiTexCoord0", VEC4, VERTEX, Input, Some(Builtin::MultiTexCoord0), ALWAYS).compatibility(),
    row("gl_MultiTexCoord1", VEC4, VERTEX, Input, Some(Builtin::MultiTexCoord1), ALWAYS).compatibility(),
    row("gl_MultiTexCoord2", VEC4, VERTEX, Input, Some(Builtin::MultiTexCoord2), ALWAYS).compatibility(),
    row("gl_MultiTexCoord3", VEC4, VERTEX, Input, Some(Builtin::MultiTexCoord3), ALWAYS).compatibility(),
    row("gl_MultiTexCoord4", VEC4, VERTEX, Input, Some(Builtin::MultiTexCoord4), ALWAYS).compatibility(),
    row("gl_MultiTexCoord5", VEC4, VERTEX, Input, Some(Builtin::MultiTexCoord5), ALWAYS).compatibility(),
    row("gl_MultiTexCoord6", VEC4, VERTEX, Input, Some(Builtin::MultiTexCoord6), ALWAYS).compatibility(),
    row("gl_MultiTexCoord7", VEC4, VERTEX, Input, Some(Builtin::MultiTexCoord7), ALWAYS).compatibility(),
    row("gl_VertexID", INT, VERTEX, SystemValue, Some(Builtin::VertexID), INTEGERS),
    row("gl_InstanceID", INT, VERTEX, SystemValue, Some(Builtin::InstanceID), INSTANCE_ID),
    row("gl_InstanceIDARB", INT, VERTEX, SystemValue, Some(Builtin::InstanceID), only_with(&[ARB_draw_instanced])),
    row("gl_BaseVertex", INT, VERTEX, SystemValue, Some(Builtin::BaseVertex), DRAW_BASES),
    row("gl_BaseVertexARB", INT, VERTEX, SystemValue, Some(Builtin::BaseVertex), DRAW_PARAMETERS),
    row("gl_BaseInstance", INT, VERTEX, SystemValue, Some(Builtin::BaseInstance), DRAW_BASES),
    row("gl_BaseInstanceARB", INT, VERTEX, SystemValue, Some(Builtin::BaseInstance), DRAW_PARAMETERS),
    row("gl_DrawID", INT, VERTEX, SystemValue, Some(Builtin::DrawID), since(460, NEVER, &[ANGLE_multi_draw])),
    row("gl_DrawIDARB", INT, VERTEX, SystemValue, Some(Builtin::DrawID), DRAW_PARAMETERS),
    row("gl_Layer", INT, VERTEX, Output, Some(Builtin::Layer), only_with(&[AMD_vertex_shader_layer, ARB_shader_viewport_layer_array])),
    row("gl_ViewportIndex", INT, VERTEX, Output, Some(Builtin::ViewportIndex), VERTEX_VIEWPORT),
    row("gl_ViewID_OVR", UINT, &[Stage::Vertex, Stage::Fragment], SystemValue, Some(Builtin::ViewID), MULTIVIEW),
    // Tessellation shaders.
    row("gl_PatchVerticesIn", INT, TESSELLATORS, SystemValue, Some(Builtin::PatchVerticesIn), ALWAYS),
    row("gl_PrimitiveID", INT, TESSELLATORS, SystemValue, Some(Builtin::PrimitiveID), ALWAYS),
    row("gl_InvocationID", INT, CONTROL, SystemValue, Some(Builtin::InvocationID), ALWAYS),
    row("gl_TessCoord", VEC3, EVALUATION, SystemValue, Some(Builtin::TessCoord), ALWAYS),
    row("gl_TessLevelOuter", FLOAT, CONTROL, Output, Some(Builtin::TessLevelOuter), ALWAYS).array(Fixed(4)),
    row("gl_TessLevelOuter", FLOAT, EVALUATION, Input, Some(Builtin::TessLevelOuter), ALWAYS).array(Fixed(4)),
    row("gl_TessLevelInner", FLOAT, CONTROL, Output, Some(Builtin::TessLevelInner), ALWAYS).array(Fixed(2)),
    row("gl_TessLevelInner", FLOAT, EVALUATION, Input, Some(Builtin::TessLevelInner), ALWAYS).array(Fixed(2)),
    row("gl_BoundingBox", VEC4, CONTROL, Output, Some(Builtin::BoundingBox), since(NEVER, 320, &[ARB_ES3_2_compatibility])).array(Fixed(2)),
    row("gl_BoundingBoxEXT", VEC4, CONTROL, Output, Some(Builtin::BoundingBox), only_with(&[EXT_primitive_bounding_box])).array(Fixed(2)),
    row("gl_BoundingBoxOES", VEC4, CONTROL, Output, Some(Builtin::BoundingBox), only_with(&[OES_primitive_bounding_box])).array(Fixed(2)),
    row("gl_Layer", INT, EVALUATION, Output, Some(Builtin::Layer), only_with(&[ARB_shader_viewport_layer_array])),
    row("gl_ViewportIndex", INT, EVALUATION, Output, Some(Builtin::ViewportIndex), only_with(&[ARB_shader_viewport_layer_array])),
    // Geometry shaders.
    row("gl_PrimitiveIDIn", INT, &[Stage::Geometry], SystemValue, Some(Builtin::PrimitiveID), ALWAYS),
    row("gl_InvocationID", INT, &[Stage::Geometry], SystemValue, Some(Builtin::InvocationID), since(400, 310, &[ARB_gpu_shader5])),
    row("gl_PrimitiveID", INT, &[Stage::Geometry], Output, Some(Builtin::PrimitiveID), ALWAYS),
    row("gl_Layer", INT, &[Stage::Geometry], Output, Some(Builtin::Layer), ALWAYS),
    row("gl_ViewportIndex", INT, &[Stage::Geometry], Output, Some(Builtin::ViewportIndex), VIEWPORTS),
    // Fragment shaders.
    row("gl_FragCoord", VEC4, FRAGMENT, SystemValue, Some(Builtin::FragCoord), ALWAYS),
    row("gl_FrontFacing", BOOL, FRAGMENT, SystemValue, Some(Builtin::FrontFacing), ALWAYS),
    row("gl_PointCoord", VEC2, FRAGMENT, SystemValue, Some(Builtin::PointCoord), ALWAYS),
    row("gl_ClipDistance", FLOAT, FRAGMENT, Input, Some(Builtin::ClipDistance), CLIP_DISTANCES).array(UpTo(Limit::ClipDistances)),
    row("gl_CullDistance", FLOAT, FRAGMENT, Input, Some(Builtin::CullDistance), CULL_DISTANCES).array(UpTo(Limit::CullDistances)),
    row("gl_Color", VEC4, FRAGMENT, Input, Some(Builtin::FrontColor), ALWAYS).compatibility(),
    row("gl_SecondaryColor", VEC4, FRAGMENT, Input, Some(Builtin::FrontSecondaryColor), ALWAYS).compatibility(),
    row("gl_TexCoord", VEC4, FRAGMENT, Input, Some(Builtin::TexCoord), ALWAYS).array(UpTo(Limit::TextureCoords)).compatibility(),
    row("gl_FogFragCoord", FLOAT, FRAGMENT, Input, Some(Builtin::FogFragCoord), ALWAYS).compatibility(),
    row("gl_PrimitiveID", INT, FRAGMENT, Input, Some(Builtin::PrimitiveID), FRAGMENT_PRIMITIVE),
    row("gl_Layer", INT, FRAGMENT, Input, Some(Builtin::Layer), FRAGMENT_LAYER),
    row("gl_ViewportIndex", INT, FRAGMENT, Input, Some(Builtin::ViewportIndex), FRAGMENT_VIEWPORT),
    row("gl_SampleID", INT, FRAGMENT, SystemValue, Some(Builtin::SampleID), SAMPLES),
    row("gl_SamplePosition", VEC2, FRAGMENT, SystemValue, Some(Builtin::SamplePosition), SAMPLES),
    row("gl_SampleMaskIn", INT, FRAGMENT, SystemValue, Some(Builtin::SampleMaskIn), SAMPLE_MASK_IN).array(Fixed(1)),
    row("gl_SampleMask", INT, FRAGMENT, Output, Some(Builtin::SampleMask), SAMPLES).array(Fixed(1)),
    row("gl_HelperInvocation", BOOL, FRAGMENT, SystemValue, Some(Builtin::HelperInvocation), since(450, 310, &[ARB_ES3_1_compatibility])),
    row("gl_FragColor", VEC4, FRAGMENT, Output, Some(Builtin::FragColor), ALWAYS).deprecated(),
    row("gl_FragData", VEC4, FRAGMENT, Output, Some(Builtin::FragData), ALWAYS).array(Length::Limit(Limit::DrawBuffers)).deprecated(),
    row("gl_LastFragData", VEC4, FRAGMENT, Output, Some(Builtin::FragData), FRAMEBUFFER_FETCH).array(Length::Limit(Limit::DrawBuffers)).deprecated(),
    row("gl_LastFragColorARM", VEC4, FRAGMENT, SystemValue, Some(Builtin::LastFragColor), only_with(&[ARM_shader_framebuffer_fetch])),
    row("gl_LastFragDepthARM", FLOAT, FRAGMENT, SystemValue, Some(Builtin::LastFragDepth), DEPTH_STENCIL_FETCH),
    row("gl_LastFragStencilARM", INT, FRAGMENT, SystemValue, Some(Builtin::LastFragStencil), DEPTH_STENCIL_FETCH),
    row("gl_SecondaryFragColorEXT", VEC4, FRAGMENT, Output, Some(Builtin::SecondaryFragColor), DUAL_SOURCE).deprecated(),
    row("gl_SecondaryFragDataEXT", VEC4, FRAGMENT, Output, Some(Builtin::SecondaryFragData), DUAL_SOURCE).array(Fixed(1)).deprecated(),
    row("gl_FragDepth", FLOAT, FRAGMENT, Output, Some(Builtin::FragDepth), since(110, 300, &[])),
    row("gl_FragDepthEXT", FLOAT, FRAGMENT, Output, Some(Builtin::FragDepth), only_with(&[EXT_frag_depth])),
    row("gl_FragStencilRefARB", INT, FRAGMENT, Output, Some(Builtin::FragStencilRef), only_with(&[ARB_shader_stencil_export])),
    row("gl_FragStencilRefAMD", INT, FRAGMENT, Output, Some(Builtin::FragStencilRef), only_with(&[AMD_shader_stencil_export])),
    // Compute shaders, and groups of invocations.
    row("gl_NumWorkGroups", UVEC3, &[Stage::Compute], SystemValue, Some(Builtin::NumWorkGroups), ALWAYS),
    row("gl_WorkGroupID", UVEC3, &[Stage::Compute], SystemValue, Some(Builtin::WorkGroupID), ALWAYS),
    row("gl_LocalInvocationID", UVEC3, &[Stage::Compute], SystemValue, Some(Builtin::LocalInvocationID), ALWAYS),
    row("gl_GlobalInvocationID", UVEC3, &[Stage::Compute], SystemValue, Some(Builtin::GlobalInvocationID), ALWAYS),
    row("gl_LocalInvocationIndex", UINT, &[Stage::Compute], SystemValue, Some(Builtin::LocalInvocationIndex), ALWAYS),
    row("gl_SubGroupSizeARB", UINT, Stage::ALL, SystemValue, Some(Builtin::SubGroupSize), BALLOT),
    row("gl_SubGroupInvocationARB", UINT, Stage::ALL, SystemValue, Some(Builtin::SubGroupInvocation), BALLOT),
    row("gl_SubGroupEqMaskARB", UINT64, Stage::ALL, SystemValue, Some(Builtin::SubGroupEqMask), BALLOT),
    row("gl_SubGroupGeMaskARB", UINT64, Stage::ALL, SystemValue, Some(Builtin::SubGroupGeMask), BALLOT),
    row("gl_SubGroupGtMaskARB", UINT64, Stage::ALL, SystemValue, Some(Builtin::SubGroupGtMask), BALLOT),
    row("gl_SubGroupLeMaskARB", UINT64, Stage::ALL, SystemValue, Some(Builtin::SubGroupLeMask), BALLOT),
    row("gl_SubGroupLtMaskARB", UINT64, Stage::ALL, SystemValue, Some(Builtin::SubGroupLtMask), BALLOT),
    row("gl_LocalGroupSizeARB", UVEC3, &[Stage::Compute], SystemValue, Some(Builtin::LocalGroupSize), VARIABLE_GROUP_SIZE),
    row("gl_NumSubgroups", UINT, &[Stage::Compute], SystemValue, Some(Builtin::NumSubgroups), SUBGROUPS),
    row("gl_SubgroupID", UINT, &[Stage::Compute], SystemValue, Some(Builtin::SubgroupID), SUBGROUPS),
    row("gl_SubgroupSize", UINT, Stage::ALL, SystemValue, Some(Builtin::SubGroupSize), SUBGROUPS),
    row("gl_SubgroupInvocationID", UINT, Stage::ALL, SystemValue, Some(Builtin::SubGroupInvocation), SUBGROUPS),
    row("gl_SubgroupEqMask", UVEC4, Stage::ALL, SystemValue, Some(Builtin::SubgroupEqMask), SUBGROUP_BALLOT),
    row("gl_SubgroupGeMask", UVEC4, Stage::ALL, SystemValue, Some(Builtin::SubgroupGeMask), SUBGROUP_BALLOT),
    row("gl_SubgroupGtMask", UVEC4, Stage::ALL, SystemValue, Some(Builtin::SubgroupGtMask), SUBGROUP_BALLOT),
    row("gl_SubgroupLeMask", UVEC4, Stage::ALL, SystemValue, Some(Builtin::SubgroupLeMask), SUBGROUP_BALLOT),
    row("gl_SubgroupLtMask", UVEC4, Stage::ALL, SystemValue, Some(Builtin::SubgroupLtMask), SUBGROUP_BALLOT),
    // State.
    row("gl_DepthRange", DEPTH_RANGE, Stage::ALL, Uniform, None, ALWAYS),
    row("gl_NumSamples", INT, Stage::ALL, Uniform, None, SAMPLES),
    state("gl_ModelViewMatrix", MAT4),
    state("gl_ModelViewMatrixInverse", MAT4),
    state("gl_ModelViewMatrixTranspose", MAT4),
    state("gl_ModelViewMatrixInverseTranspose", MAT4),
    state("gl_ProjectionMatrix", MAT4),
    state("gl_ProjectionMatrixInverse", MAT4),
    state("gl_ProjectionMatrixTranspose", MAT4),
    state("gl_ProjectionMatrixInverseTranspose", MAT4),
    state("gl_ModelViewProjectionMatrix", MAT4),
    state("gl_ModelViewProjectionMatrixInverse", MAT4),
    state("gl_ModelViewProjectionMatrixTranspose", MAT4),
    state("gl_ModelViewProjectionMatrixInverseTranspose", MAT4),
    state("gl_TextureMatrix", MAT4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_TextureMatrixInverse", MAT4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_TextureMatrixTranspose", MAT4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_TextureMatrixInverseTranspose", MAT4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_NormalMatrix", Plain(Type::matrix(Scalar::Float, 3, 3))),
    state("gl_NormalScale", FLOAT),
    state("gl_ClipPlane", VEC4).array(Length::Limit(Limit::ClipPlanes)),
    state("gl_Point", POINT),
    state("gl_Fog", FOG),
    state("gl_LightSource", LIGHT_SOURCE).array(Length::Limit(Limit::Lights)),
    state("gl_LightModel", LIGHT_MODEL),
    state("gl_TextureEnvColor", VEC4).array(Length::Limit(Limit::TextureUnits)),
    state("gl_FrontMaterial", MATERIAL),
    state("gl_FrontLightModelProduct", LIGHT_MODEL_PRODUCTS),
    state("gl_FrontLightProduct", LIGHT_PRODUCTS).array(Length::Limit(Limit::Lights)),
    state("gl_BackMaterial", MATERIAL),
    state("gl_BackLightModelProduct", LIGHT_MODEL_PRODUCTS),
    state("gl_BackLightProduct", LIGHT_PRODUCTS).array(Length::Limit(Limit::Lights)),
    state("gl_EyePlaneS", VEC4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_EyePlaneT", VEC4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_EyePlaneR", VEC4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_EyePlaneQ", VEC4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_ObjectPlaneS", VEC4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_ObjectPlaneT", VEC4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_ObjectPlaneR", VEC4).array(Length::Limit(Limit::TextureCoords)),
    state("gl_ObjectPlaneQ", VEC4).array(Length::Limit(Limit::TextureCoords)),
];

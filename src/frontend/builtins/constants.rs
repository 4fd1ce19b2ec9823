//! The table of built-in constants, each of which reports a limit.

use smallvec::SmallVec;

use crate::Target;
use crate::frontend::language::*;
use crate::target::Extension::*;
use crate::target::Limit;

type Row = (&'static str, Feature, &'static [Limit]);

fn rows(language: &Language) -> impl Iterator<Item = &'static Row> {
    let fixed_function = if language.is_compatibility() { FIXED_FUNCTION } else { &[] };
    let is_removed = |name: &str| name == "gl_MaxVaryingFloats" && language.lacks_deprecated();
    ROWS.iter().chain(fixed_function).filter(move |&&(name, feature, _)| language.has(feature) && !is_removed(name))
}

/// The constants that a dialect has, each with its number of lanes.
pub fn all(language: &Language) -> impl Iterator<Item = (&'static str, u8)> {
    rows(language).map(|&(name, _, limits)| (name, limits.len() as u8))
}

/// The lanes of the constant of this name.
pub fn constant(name: &str, language: &Language, target: &Target) -> Option<SmallVec<[u32; 3]>> {
    let (_, _, limits) = rows(language).find(|(known, ..)| *known == name)?;
    let value = |&limit: &Limit| match target.limit(limit) {
        components if name.ends_with("Vectors") && limit.name().ends_with("COMPONENTS") => components as u32 / 4,
        value => value as u32,
    };
    Some(limits.iter().map(value).collect())
}

pub fn missing_feature(name: &str, language: &Language) -> Option<Feature> {
    ROWS.iter().find(|&&(known, feature, _)| known == name && !language.has(feature)).map(|&(_, feature, _)| feature)
}

#[rustfmt::skip]
static ROWS: &[Row] = &[
    ("gl_MaxVertexAttribs", ALWAYS, &[Limit::VertexAttribs]),
    ("gl_MaxVertexTextureImageUnits", ALWAYS, &[Limit::VertexTextureImageUnits]),
    ("gl_MaxCombinedTextureImageUnits", ALWAYS, &[Limit::CombinedTextureImageUnits]),
    ("gl_MaxTextureImageUnits", ALWAYS, &[Limit::TextureImageUnits]),
    ("gl_MaxDrawBuffers", ALWAYS, &[Limit::DrawBuffers]),
    ("gl_MaxVertexUniformComponents", DESKTOP, &[Limit::VertexUniformComponents]),
    ("gl_MaxFragmentUniformComponents", DESKTOP, &[Limit::FragmentUniformComponents]),
    ("gl_MaxVaryingFloats", DESKTOP, &[Limit::VaryingFloats]),
    ("gl_MaxVertexUniformVectors", since(410, 100, &[]), &[Limit::VertexUniformVectors]),
    ("gl_MaxFragmentUniformVectors", since(410, 100, &[]), &[Limit::FragmentUniformVectors]),
    ("gl_MaxVaryingVectors", since(410, 100, &[]), &[Limit::VaryingVectors]),
    ("gl_MaxVertexOutputVectors", since(NEVER, 300, &[]), &[Limit::VertexOutputComponents]),
    ("gl_MaxFragmentInputVectors", since(NEVER, 300, &[]), &[Limit::FragmentInputComponents]),
    ("gl_MaxDualSourceDrawBuffersEXT", only_with(&[EXT_blend_func_extended]), &[Limit::DualSourceDrawBuffers]),
    ("gl_MinProgramTexelOffset", INTEGERS, &[Limit::MinProgramTexelOffset]),
    ("gl_MaxProgramTexelOffset", INTEGERS, &[Limit::ProgramTexelOffset]),
    ("gl_MaxVaryingComponents", V130_DESKTOP, &[Limit::VaryingComponents]),
    ("gl_MaxClipDistances", CLIP_DISTANCES, &[Limit::ClipDistances]),
    ("gl_MaxCullDistances", CULL_DISTANCES, &[Limit::CullDistances]),
    ("gl_MaxCombinedClipAndCullDistances", CULL_DISTANCES, &[Limit::CombinedClipAndCullDistances]),
    ("gl_MaxVertexOutputComponents", GEOMETRY, &[Limit::VertexOutputComponents]),
    ("gl_MaxFragmentInputComponents", GEOMETRY, &[Limit::FragmentInputComponents]),
    ("gl_MaxGeometryInputComponents", GEOMETRY, &[Limit::GeometryInputComponents]),
    ("gl_MaxGeometryOutputComponents", GEOMETRY, &[Limit::GeometryOutputComponents]),
    ("gl_MaxGeometryTextureImageUnits", GEOMETRY, &[Limit::GeometryTextureImageUnits]),
    ("gl_MaxGeometryOutputVertices", GEOMETRY, &[Limit::GeometryOutputVertices]),
    ("gl_MaxGeometryTotalOutputComponents", GEOMETRY, &[Limit::GeometryTotalOutputComponents]),
    ("gl_MaxGeometryUniformComponents", GEOMETRY, &[Limit::GeometryUniformComponents]),
    ("gl_MaxGeometryVaryingComponents", GEOMETRY, &[Limit::GeometryOutputComponents]),
    ("gl_MaxPatchVertices", TESSELLATION, &[Limit::PatchVertices]),
    ("gl_MaxTessGenLevel", TESSELLATION, &[Limit::TessGenLevel]),
    ("gl_MaxTessPatchComponents", TESSELLATION, &[Limit::TessPatchComponents]),
    ("gl_MaxTessControlTotalOutputComponents", TESSELLATION, &[Limit::TessControlTotalOutputComponents]),
    ("gl_MaxTessControlInputComponents", TESSELLATION, &[Limit::TessControlInputComponents]),
    ("gl_MaxTessControlOutputComponents", TESSELLATION, &[Limit::TessControlOutputComponents]),
    ("gl_MaxTessControlTextureImageUnits", TESSELLATION, &[Limit::TessControlTextureImageUnits]),
    ("gl_MaxTessControlUniformComponents", TESSELLATION, &[Limit::TessControlUniformComponents]),
    ("gl_MaxTessEvaluationInputComponents", TESSELLATION, &[Limit::TessEvaluationInputComponents]),
    ("gl_MaxTessEvaluationOutputComponents", TESSELLATION, &[Limit::TessEvaluationOutputComponents]),
    ("gl_MaxTessEvaluationTextureImageUnits", TESSELLATION, &[Limit::TessEvaluationTextureImageUnits]),
    ("gl_MaxTessEvaluationUniformComponents", TESSELLATION, &[Limit::TessEvaluationUniformComponents]),
    ("gl_MaxVertexAtomicCounters", ATOMIC_COUNTERS, &[Limit::VertexAtomicCounters]),
    ("gl_MaxTessControlAtomicCounters", ATOMIC_COUNTERS, &[Limit::TessControlAtomicCounters]),
    ("gl_MaxTessEvaluationAtomicCounters", ATOMIC_COUNTERS, &[Limit::TessEvaluationAtomicCounters]),
    ("gl_MaxGeometryAtomicCounters", ATOMIC_COUNTERS, &[Limit::GeometryAtomicCounters]),
    ("gl_MaxFragmentAtomicCounters", ATOMIC_COUNTERS, &[Limit::FragmentAtomicCounters]),
    ("gl_MaxCombinedAtomicCounters", ATOMIC_COUNTERS, &[Limit::CombinedAtomicCounters]),
    ("gl_MaxAtomicCounterBindings", ATOMIC_COUNTERS, &[Limit::AtomicCounterBufferBindings]),
    ("gl_MaxVertexAtomicCounterBuffers", since(420, 310, &[]), &[Limit::VertexAtomicCounterBuffers]),
    ("gl_MaxTessControlAtomicCounterBuffers", since(420, 310, &[]), &[Limit::TessControlAtomicCounterBuffers]),
    ("gl_MaxTessEvaluationAtomicCounterBuffers", since(420, 310, &[]), &[Limit::TessEvaluationAtomicCounterBuffers]),
    ("gl_MaxGeometryAtomicCounterBuffers", since(420, 310, &[]), &[Limit::GeometryAtomicCounterBuffers]),
    ("gl_MaxFragmentAtomicCounterBuffers", since(420, 310, &[]), &[Limit::FragmentAtomicCounterBuffers]),
    ("gl_MaxCombinedAtomicCounterBuffers", since(420, 310, &[]), &[Limit::CombinedAtomicCounterBuffers]),
    ("gl_MaxAtomicCounterBufferSize", since(420, 310, &[]), &[Limit::AtomicCounterBufferSize]),
    ("gl_MaxComputeAtomicCounterBuffers", COMPUTE, &[Limit::ComputeAtomicCounterBuffers]),
    ("gl_MaxComputeAtomicCounters", COMPUTE, &[Limit::ComputeAtomicCounters]),
    ("gl_MaxComputeImageUniforms", COMPUTE, &[Limit::ComputeImageUniforms]),
    ("gl_MaxComputeTextureImageUnits", COMPUTE, &[Limit::ComputeTextureImageUnits]),
    ("gl_MaxComputeUniformComponents", COMPUTE, &[Limit::ComputeUniformComponents]),
    ("gl_MaxComputeWorkGroupCount", COMPUTE, &[Limit::ComputeWorkGroupCountX, Limit::ComputeWorkGroupCountY, Limit::ComputeWorkGroupCountZ]),
    ("gl_MaxComputeWorkGroupSize", COMPUTE, &[Limit::ComputeWorkGroupSizeX, Limit::ComputeWorkGroupSizeY, Limit::ComputeWorkGroupSizeZ]),
    ("gl_MaxImageUnits", IMAGES, &[Limit::ImageUnits]),
    ("gl_MaxImageSamples", IMAGES, &[Limit::ImageSamples]),
    ("gl_MaxCombinedImageUnitsAndFragmentOutputs", IMAGES, &[Limit::CombinedImageUnitsAndFragmentOutputs]),
    ("gl_MaxVertexImageUniforms", IMAGES, &[Limit::VertexImageUniforms]),
    ("gl_MaxTessControlImageUniforms", IMAGES, &[Limit::TessControlImageUniforms]),
    ("gl_MaxTessEvaluationImageUniforms", IMAGES, &[Limit::TessEvaluationImageUniforms]),
    ("gl_MaxGeometryImageUniforms", IMAGES, &[Limit::GeometryImageUniforms]),
    ("gl_MaxFragmentImageUniforms", IMAGES, &[Limit::FragmentImageUniforms]),
    ("gl_MaxCombinedImageUniforms", IMAGES, &[Limit::CombinedImageUniforms]),
    ("gl_MaxCombinedShaderOutputResources", since(430, 310, &[ARB_ES3_1_compatibility]), &[Limit::CombinedShaderOutputResources]),
    ("gl_MaxTransformFeedbackBuffers", ENHANCED_LAYOUTS, &[Limit::TransformFeedbackBuffers]),
    ("gl_MaxTransformFeedbackInterleavedComponents", ENHANCED_LAYOUTS, &[Limit::TransformFeedbackInterleavedComponents]),
    ("gl_MaxViewports", VIEWPORTS, &[Limit::Viewports]),
    ("gl_MaxSamples", since(450, 320, &[OES_sample_variables, ARB_ES3_1_compatibility]), &[Limit::Samples]),
];

static FIXED_FUNCTION: &[Row] = &[
    ("gl_MaxLights", DESKTOP, &[Limit::Lights]),
    ("gl_MaxClipPlanes", DESKTOP, &[Limit::ClipPlanes]),
    ("gl_MaxTextureUnits", DESKTOP, &[Limit::TextureUnits]),
    ("gl_MaxTextureCoords", DESKTOP, &[Limit::TextureCoords]),
];
